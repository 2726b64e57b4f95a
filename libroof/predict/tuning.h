/* What serves the loop of tuning a kernel. */
#ifndef RF_PREDICT_TUNING_H
#define RF_PREDICT_TUNING_H

#include "predict/predict.h"

/* kernels.c: the shortest name that picks the kernel, in the arena. */
const char *rf_kernel_name_to_type(const rf_module *module, const rf_function *kernel,
                                   rf_arena *arena);

/* Where a kernel's code comes from. It points into the PTX. */
typedef struct rf_kernel_origin {
    rf_str symbol, target;
    int32_t capability;
    rf_str unit;   /* the PTX that it was compiled with */
    rf_str source; /* the path of its first line; empty if not known */
} rf_kernel_origin;

/* False unless `name` picks one kernel. */
bool rf_kernel_origin_of(const roof_input *ptx, const char *name, int32_t capability,
                         rf_kernel_origin *origin);

#endif
