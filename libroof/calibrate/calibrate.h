/* From measurements to ceilings. */
#ifndef RF_CALIBRATE_CALIBRATE_H
#define RF_CALIBRATE_CALIBRATE_H

#include <roof/calibrate.h>

#include "calibrate/fit.h"
#include "device/device.h"
#include "input/ledger.h"

typedef enum rf_fit_method {
    RF_BY_READINGS, /* their mean */
    RF_BY_SLOPE,    /* of time against work */
    RF_BY_INTERCEPT,
} rf_fit_method;

typedef struct rf_fitted {
    rf_fit_outcome outcome;
    rf_fit_method method;
    double value, low, high; /* in the ceiling's unit */
    double scatter;
    size_t points, outliers;
    bool replaces; /* another file's value for the same ceiling */
} rf_fitted;

typedef struct rf_calibration {
    rf_ledger *ledger; /* for what the tables hold that is not used; may be NULL */
    rf_fitted fitted[RF_CEILING_COUNT];
    size_t measurements;
    size_t cached; /* kernels left out because L2 may have served them */
    bool has_base;
    roof_device base, device;
} rf_calibration;

roof_status rf_calibrate(const roof_device *base, const roof_calibrate_query *query,
                         rf_ledger *ledger, rf_calibration *calibration, roof_error *error);

/* Why a ceiling was not fitted, and what would help. */
const char *rf_why_not_fitted(const rf_fitted *fitted);

#endif
