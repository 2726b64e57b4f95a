/* Timings and readings, gathered from any number of files. */
#ifndef RF_CALIBRATE_MEASUREMENTS_H
#define RF_CALIBRATE_MEASUREMENTS_H

#include "base/memory.h"
#include "calibrate/fit.h"
#include "device/device.h"
#include "input/ledger.h"

enum { RF_MAX_MEASUREMENTS = 100000 };

typedef RF_VECTOR(rf_timing) rf_timings;

/* Starts as {0}. */
typedef struct rf_measurements {
    /* Repeated readings of a ceiling itself, each as the time of an amount of 1. */
    rf_timings readings[RF_CEILING_COUNT];
    /* Copies or streams of several sizes, which have a fixed cost of their own. */
    rf_timings sweeps[RF_CEILING_COUNT];
    /* Users' kernels, which share the launch cost. Bytes come first, then FLOPs. */
    rf_timings kernels;
    size_t count;

    const roof_input *probe; /* the last that described a GPU, or NULL */
    rf_device_facts gpu;
    rf_arena arena;
} rf_measurements;

/* `precision` is that of the kernels whose row does not say. */
roof_status rf_measurements_read(rf_measurements *measurements, const roof_input *input,
                                 rf_precision precision, rf_ledger *ledger, roof_error *error);
void rf_measurements_free(rf_measurements *measurements);

#endif
