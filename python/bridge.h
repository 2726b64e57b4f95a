/* The functions and structs that python/roofcalc/_native.py declares again. */
#ifndef PYTHON_BRIDGE_H
#define PYTHON_BRIDGE_H

#include <roof/command.h>

/* A file that Python holds. The words name it as they would a path. */
typedef struct bridge_bytes {
    const char *name, *data;
    size_t size;
} bridge_bytes;

/* Starts as zeros. */
typedef struct bridge_outcome {
    roof_report *report;
    char *remarks;   /* lines, or NULL; for bridge_free() */
    void *raised[3]; /* an exception from a signal handler, for bridge_raise() */
    roof_error error;
} bridge_outcome;

roof_status bridge_command(const char *installed_at, const char *const *words, size_t word_count,
                           const bridge_bytes *inputs, size_t input_count, bridge_outcome *outcome);

/* Call it with the GIL held. */
void bridge_raise(bridge_outcome *outcome);

void bridge_free(void *memory);

/* Integers where their owner keeps them. A stride of 0 repeats one. */
typedef struct bridge_column {
    const char *data;
    ptrdiff_t stride;
    int32_t item_size, is_signed;
} bridge_column;

enum { BRIDGE_COLUMNS = 3 };

typedef struct bridge_batch {
    size_t count;
    bridge_column columns[BRIDGE_COLUMNS]; /* threads, registers and dynamic shared memory */
    int32_t static_shared, barriers, carveout, opt_in;
} bridge_batch;

roof_status bridge_blocks_per_sm(const char *name, const bridge_batch *batch, int32_t *blocks,
                                 roof_error *error);
roof_status bridge_run_batch(const roof_device *device, const bridge_batch *batch, int32_t *blocks,
                             roof_error *error);

#endif
