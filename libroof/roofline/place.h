/* A kernel's place under a device's roofs. */
#ifndef RF_ROOFLINE_PLACE_H
#define RF_ROOFLINE_PLACE_H

#include <roof/roofline.h>

#include "roofline/likely.h"

enum { RF_LEVEL_COUNT = ROOF_LEVEL_L1 + 1 };

extern const char *const rf_level_labels[RF_LEVEL_COUNT]; /* "DRAM" */

/* One level of memory. All is unknown for a cache whose bytes were not given. */
typedef struct rf_level {
    double bytes, bandwidth, intensity, time;
    bool assumed; /* the bandwidth was not measured on this product */
} rf_level;

/* It points to the device and to the kernel's texts. */
typedef struct rf_place {
    const roof_device *device;
    roof_kernel kernel;
    rf_precision precision;
    rf_peak peak;
    rf_level levels[RF_LEVEL_COUNT]; /* by roof_level */
    roof_roofline_result roofline;
    double working_set; /* the bytes, unless an operator knows better */
    rf_effort effort;   /* these two are behind roofline.likely_time */
    rf_likely likely;
} rf_place;

/* roof_roofline_compute(), with all that it found on the way. */
roof_status rf_place_compute(const roof_device *device, const roof_kernel *kernel, rf_place *place,
                             roof_error *error);

/* Models the likely time anew, for a kernel of which more is known than its FLOPs and bytes. */
void rf_place_model(rf_place *place, const rf_effort *effort);

/* The level of memory that takes longest. */
static inline const rf_level *rf_slowest_level(const rf_place *place) {
    return &place->levels[place->roofline.level];
}

/* Whether the measured time is under the floor by more than rounding. */
static inline bool rf_above_roof(const rf_place *place) {
    return place->roofline.roof_share > 1 + 1e-9;
}

/* How far above its rated clock an RTX board may run. */
#define RF_MOST_RTX_BOOST 1.3

/* Whether neither a boosted clock nor data left in L2 could explain the measured time. */
static inline bool rf_time_is_impossible(const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    double floor = place->working_set > place->device->l2_size ? r->min_time : r->compute_time;
    return floor > RF_MOST_RTX_BOOST * place->kernel.time;
}

/* Fails unless `value` is 0 or within the range in which no quotient of two overflows. */
roof_status rf_check_amount(const char *name, double value, roof_error *error);

#endif
