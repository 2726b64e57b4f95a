/* One line of ptxas -v, nvlink -v or cuobjdump -res-usage, whatever a build tool put before it. */
#ifndef RF_OCCUPANCY_LOG_LINE_H
#define RF_OCCUPANCY_LOG_LINE_H

#include "base/str.h"

#include <stdint.h>

typedef enum rf_log_line_kind {
    RF_LOG_OTHER,
    RF_LOG_ENTRY,         /* Compiling entry function 'NAME' for 'sm_80' */
    RF_LOG_PROPERTIES,    /* Function properties for NAME */
    RF_LOG_FRAME,         /* 8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads */
    RF_LOG_USED,          /* Used 32 registers, used 1 barriers, 4096 bytes smem */
    RF_LOG_DUMP_ARCH,     /* arch = sm_80 */
    RF_LOG_DUMP_FUNCTION, /* Function NAME: */
    RF_LOG_DUMP_USAGE,    /* REG:32 STACK:0 SHARED:4096 */
    RF_LOG_FAILURE,       /* ptxas error   : Entry function uses too much shared data */
    RF_LOG_LOSS,          /* Potential Performance Loss: WHAT in the function 'NAME' */
    RF_LOG_KIND_COUNT,
} rf_log_line_kind;

/* What the line does not say is empty or NaN. */
typedef struct rf_log_line {
    rf_log_line_kind kind;
    uint32_t job; /* the 3 of MSBuild's "3>" or BuildKit's "#3"; 0 if there is none */
    rf_str name, target;
    double registers, barriers, shared, stack, spill_stores, spill_loads;
    bool linker;          /* nvlink wrote it */
    bool device_function; /* cuobjdump lists these beside the kernels */
    rf_str loss;          /* ptxas's words, up to the function's name */
} rf_log_line;

rf_log_line rf_log_line_read(rf_str text);

/* Reads the shared memory of a "Used" line again if a console wrapped it onto `next`. */
void rf_log_line_unwrap(rf_log_line *line, rf_str text, rf_str next);

/* Whether it is the start of one of those tools' lines, and may lack its end. */
bool rf_log_line_is_cut(rf_str text);

/* 90 for "sm_90a"; -1 if `target` is empty. */
int32_t rf_target_capability(rf_str target);

#endif
