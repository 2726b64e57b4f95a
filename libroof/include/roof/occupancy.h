/* How many blocks of a kernel one SM holds at once, exactly as the CUDA runtime counts them.
 *
 * Every call needs a device that describes an NVIDIA SM: a product such as "a100" or an
 * architecture such as "sm_86". Any other gives ROOF_ERROR_INPUT. Only the report allocates. */
#ifndef ROOF_OCCUPANCY_H
#define ROOF_OCCUPANCY_H

#include <roof/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum roof_rules {
    ROOF_RULES_HARDWARE = 0,
    /* Plain division, as in course exercises: no allocation units, sub-partitions or reserved
     * shared memory. A block still takes whole warps. */
    ROOF_RULES_TEXTBOOK = 1,
} roof_rules;

/* What one block of a kernel asks for. Asking for too much is no error: 0 blocks fit. */
typedef struct roof_launch {
    size_t size;
    int32_t threads;        /* per block, from 1; -1 if not chosen */
    int32_t registers;      /* per thread; -1 leaves them uncounted */
    int32_t static_shared;  /* bytes per block */
    int32_t dynamic_shared; /* bytes per block */
    int32_t barriers;       /* named barriers, 0 to 16; __syncthreads() alone is 1 */
    int32_t carveout;       /* the preferred percentage of shared memory; -1 for no preference */
    int32_t opt_in;         /* 1 if the kernel's limit of 48 KiB of shared memory is lifted, or 0 */
    int32_t rules;          /* a roof_rules */
} roof_launch;

static inline roof_launch roof_launch_init(void) {
    roof_launch launch = {sizeof launch, -1, -1, 0, 0, 1, -1, 1, ROOF_RULES_HARDWARE};
    return launch;
}

/* Refuses a shape that no GPU launches whatever its volume: a block over 64 along z, or a grid over
 * 2147483647x65535x65535. */
ROOF_API roof_status roof_launch_check_shapes(roof_shape grid, roof_shape block, roof_error *error);

typedef enum roof_limiter {
    ROOF_LIMITER_WARPS = 1,
    ROOF_LIMITER_BLOCKS = 2,
    ROOF_LIMITER_REGISTERS = 4,
    ROOF_LIMITER_SHARED = 8,
    ROOF_LIMITER_BARRIERS = 16,
} roof_limiter;

/* The limit of a resource that the launch does not use, or that the device does not ration. */
#define ROOF_UNLIMITED INT32_MAX

typedef struct roof_occupancy_result {
    size_t size;
    double occupancy;      /* warps_per_sm as a share of the most that an SM holds */
    int32_t blocks_per_sm; /* the least of the five limits; 0 if the launch cannot run */
    int32_t warps_per_sm;
    uint32_t limiters; /* each roof_limiter whose limit equals blocks_per_sm */
    /* The blocks that each resource alone would allow. */
    int32_t warps_limit, blocks_limit, registers_limit, shared_limit, barriers_limit;
    /* What a block is given, after rounding and with what the system reserves. They stop at
     * INT32_MAX. Registers that were not counted are -1. */
    int32_t allocated_registers, allocated_shared;
} roof_occupancy_result;

static inline roof_occupancy_result roof_occupancy_result_init(void) {
    roof_occupancy_result result = {
        sizeof result, ROOF_UNKNOWN, -1, -1, 0, -1, -1, -1, -1, -1, -1, -1};
    return result;
}

ROOF_API roof_status roof_occupancy_compute(const roof_device *device, const roof_launch *launch,
                                            roof_occupancy_result *result, roof_error *error);

/* Stores the largest block size that keeps the most threads on an SM, as
 * cudaOccupancyMaxPotentialBlockSize does, or 0 if none can run. `launch->threads` is not read,
 * and the shared memory per block is taken to be the same at every size. */
ROOF_API roof_status roof_occupancy_best_block_size(const roof_device *device,
                                                    const roof_launch *launch, int32_t *threads,
                                                    roof_error *error);

/* Many launches as parallel arrays of `count` items. An array that is NULL stands for the common
 * launch's value. */
typedef struct roof_launch_batch {
    size_t size;
    size_t count;
    const int32_t *threads, *registers, *dynamic_shared;
} roof_launch_batch;

static inline roof_launch_batch roof_launch_batch_init(void) {
    roof_launch_batch batch = {sizeof batch, 0, NULL, NULL, NULL};
    return batch;
}

/* Stores the `blocks_per_sm` of each launch in an array of `batch->count` items, which must not
 * overlap the others. What the batch does not give comes from `common`. If an item is invalid, the
 * error names its index and the array's contents are unspecified. */
ROOF_API roof_status roof_occupancy_batch(const roof_device *device, const roof_launch *common,
                                          const roof_launch_batch *batch, int32_t *blocks_per_sm,
                                          roof_error *error);

typedef struct roof_occupancy_query {
    size_t size;
    /* NULL stands for the defaults. With `threads` -1, the best block size is taken. With files,
     * it supplies what they do not say. */
    const roof_launch *launch;
    /* Binaries, compiler logs (ptxas -v, cuobjdump -res-usage) or tables of launches. */
    const roof_input *const *inputs;
    size_t input_count;
    const char *kernel; /* keeps the files' kernels whose name holds this text; NULL keeps all */
    double grid;        /* blocks in the grid, for the waves; ROOF_UNKNOWN if not given */
    /* An earlier build of the same kernels, as any of those kinds of file; may be NULL. */
    const roof_input *baseline;
} roof_occupancy_query;

static inline roof_occupancy_query roof_occupancy_query_init(void) {
    roof_occupancy_query query = {sizeof query, NULL, NULL, 0, NULL, ROOF_UNKNOWN, NULL};
    return query;
}

/* A result for each launch and device, with its limits, the nearest cliffs, the best block size and
 * the charts. For compiler logs `device_count` may be 0, and each entry then uses the architecture
 * that it was built for. docs/occupancy.md lists the keys. */
ROOF_API roof_status roof_occupancy_report(const roof_device *const *devices, size_t device_count,
                                           const roof_occupancy_query *query, roof_report **report,
                                           roof_error *error);

#ifdef __cplusplus
}
#endif
#endif
