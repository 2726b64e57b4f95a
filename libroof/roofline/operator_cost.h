/* What an operator costs, for the parts of the library that know work by its shape. */
#ifndef RF_ROOFLINE_OPERATOR_COST_H
#define RF_ROOFLINE_OPERATOR_COST_H

#include <roof/roofline.h>

#include "device/device.h"

/* A parameter by its full name in operators.c. A precision is given as the bytes of an element. */
typedef struct rf_op_argument {
    const char *name;
    double value;
} rf_op_argument;

/* RF_OP_ARGUMENTS({"m", 16}, {"n", 8192}, {"k", 8192}) */
#define RF_OP_ARGUMENTS(...) ((const rf_op_argument[]){__VA_ARGS__, {NULL, 0}})

/* All but `flops` and `bytes` is unknown, and `bound` means nothing, without a device that has the
 * precision. */
typedef struct rf_op_cost {
    double flops, bytes;
    double min_time;
    double likely_time; /* of one call between two events, from a cold cache */
    double launch_time; /* the part of that which is launching, and which a profiler mostly omits */
    double graph_time;  /* likely, as one of many kernels in a CUDA graph */
    double graph_latency; /* the part of that which no amount of work changes */
    double peak_flops;
    roof_bound bound;
    bool assumed; /* a ceiling behind the likely time was not measured on this product */
} rf_op_cost;

/* `device` may be NULL. Fails only for a shape that the operator refuses. Allocates nothing, and
 * takes a few microseconds. */
roof_status rf_operator_cost(const roof_device *device, const char *name, rf_precision precision,
                             roof_cores cores, const rf_op_argument *arguments, rf_op_cost *cost,
                             roof_error *error);

/* The same for any kernel that streams its bytes once and computes on CUDA cores. */
rf_op_cost rf_stream_cost(const roof_device *device, rf_precision precision, double flops,
                          double read, double written);

#endif
