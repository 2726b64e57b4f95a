/* The kernels in a file of the running program. */
#ifndef RF_DRYRUN_CODE_FILE_H
#define RF_DRYRUN_CODE_FILE_H

#include "predict/ptx/module.h"

typedef struct rf_compiled_kernel {
    int32_t registers, static_shared, barriers;
    double stack, spill_stores, spill_loads; /* bytes; NaN if not known */
} rf_compiled_kernel;

/* An executable or a shared library, with the code that this device would run. */
typedef struct rf_code_file {
    const char *path;
    const char *obstacle; /* why it could not be read, or NULL */
    bool loaded;          /* onto the simulated GPU */
    roof_input *ptx;
    rf_module module;
    rf_map symbols;
    RF_VECTOR(rf_compiled_kernel) compiled; /* by symbol */
} rf_code_file;

/* Fills a zeroed file, all but its path. Free it even if this fails. */
roof_status rf_code_file_read(const roof_input *binary, int32_t compute_capability,
                              rf_code_file *file, roof_error *error);
void rf_code_file_free(rf_code_file *file);

#endif
