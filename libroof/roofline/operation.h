/* An operator at one shape, on one device. */
#ifndef RF_ROOFLINE_OPERATION_H
#define RF_ROOFLINE_OPERATION_H

#include <roof/operator.h>

#include "roofline/operator_links.h"
#include "roofline/place.h"
#include "roofline/shape.h"

/* A caller's roof_operator, read and checked. */
typedef struct rf_op_request {
    roof_operator given;
    rf_precision precision;
    rf_op_shape shape;
} rf_op_request;

roof_status rf_op_request_read(const roof_operator *op, rf_op_request *request, roof_error *error);

typedef struct rf_operation {
    rf_scope scope; /* `size`, then each parameter, then the rules that applied */
    bool tiled;     /* the bytes are a textbook kernel's loads, of which caches would serve many */
    rf_place place;
    rf_exchange exchange; /* of a collective, whose two times are also in `place.roofline` */
} rf_operation;

/* `size` is the value of the parameters that sweep. The first needs no device, and fills only the
 * scope. */
roof_status rf_op_evaluate(const rf_op_request *request, double size, rf_scope *scope,
                           roof_error *error);
roof_status rf_operation_compute(const roof_device *device, const rf_op_request *request,
                                 double size, rf_operation *operation, roof_error *error);

/* operator_warnings.c: what would keep a library from the likely time, or from running at all. */
void rf_operation_warn(roof_report *report, const rf_op_request *request,
                       const rf_operation *operation);

#endif
