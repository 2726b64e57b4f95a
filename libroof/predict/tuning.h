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
    rf_str unit;         /* the PTX that it was compiled with */
    rf_str source;       /* the path of its first line; empty if not known */
    size_t lines_before; /* the unit, in its file */
} rf_kernel_origin;

/* Without its source. */
rf_kernel_origin rf_function_origin(const rf_module *module, const rf_function *kernel);

/* False unless `name` picks one kernel. */
bool rf_kernel_origin_of(const roof_input *ptx, const char *name, int32_t capability,
                         rf_kernel_origin *origin);

/* tuning.c */

/* Copies a value of another prediction's report for programs to read, with what --require needs. */
void rf_copy_predicted(roof_value *parent, const char *key, const roof_value *value);

/* baseline.c: adds `speedup` and `baseline` to each result of a finished report. `answer` is the
 * JSON of an earlier one, and messages call it `name`. */
roof_status rf_predict_compare(roof_report *report, const char *name, rf_str answer,
                               roof_error *error);

/* sweep.c */

typedef struct rf_sweep_row {
    const char *label;
    size_t line;
    roof_report *report; /* with a result for each device; NULL if the launch cannot be predicted */
    const char *failure; /* why not */
} rf_sweep_row;

/* Adds a result for each row and device, and their ranking. */
roof_status rf_sweep_report(const rf_sweep_row *rows, size_t count, const roof_input *table,
                            const roof_device *const *devices, size_t device_count,
                            roof_report *report, roof_error *error);

#endif
