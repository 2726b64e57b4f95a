/* The time of a collective over the links between GPUs, and its part of a report. */
#ifndef RF_ROOFLINE_OPERATOR_LINKS_H
#define RF_ROOFLINE_OPERATOR_LINKS_H

#include "roofline/formula.h"
#include "roofline/section.h"

typedef enum rf_route {
    RF_ROUTE_GPU_LINK, /* NVLink or its like */
    RF_ROUTE_PCIE,
    RF_ROUTE_NETWORK, /* more GPUs than one machine has */
} rf_route;

/* What each GPU sends in one collective, over which link, and how long that takes. */
typedef struct rf_exchange {
    rf_route route;
    const char *link; /* its name, which may point into the device */
    double gpus;
    double bandwidth;  /* the peak for each GPU, one way */
    double achievable; /* by the protocol that suits this size */
    double sent, least_sent;
    double latency, min_time, likely_time;
} rf_exchange;

/* The route, link, GPUs and bandwidth alone. The bandwidth is unknown if the device has none. */
rf_exchange rf_exchange_route(const roof_device *device, double gpus);

/* `scope` holds a collective's parameters and rules. */
roof_status rf_exchange_compute(const roof_device *device, const rf_scope *scope,
                                rf_exchange *exchange, roof_error *error);

/* Warns where the route rests on an assumption about the machine. */
void rf_exchange_warn(roof_report *report, const roof_device *device, const rf_exchange *exchange);

void rf_exchange_fields(roof_value *result, const rf_place *place, const rf_exchange *exchange,
                        rf_view view);
void rf_exchange_steps(roof_value *section, const rf_exchange *exchange);

/* The headline, which goes on from `lead` ("It"), and the advice. */
void rf_exchange_answer(roof_value *section, const char *lead, const rf_place *place,
                        const rf_exchange *exchange, const char *advice);

#endif
