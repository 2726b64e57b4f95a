/* From a sample of a launch to bytes and a time on one device. docs/predict.md explains the model.
 */
#ifndef RF_PREDICT_MODEL_MODEL_H
#define RF_PREDICT_MODEL_MODEL_H

#include "device/device.h"
#include "predict/run/sample.h"
#include "profile/profile.h"

enum { RF_MOST_RESIDENT = 64 }; /* blocks on an SM */

/* A launch, placed on a device. */
typedef struct rf_placed_launch {
    rf_sample *sample;
    const roof_device *device;
    double registers;
    double resident;   /* blocks on the fullest SM at once */
    double concurrent; /* on the device */
    double l1_size;    /* what shared memory leaves */
    bool warm;         /* the buffers are in L2 at the start */
    bool serial_wgmma; /* ptxas makes each wgmma wait for the one before */
} rf_placed_launch;

static inline double rf_ceiling_of(const rf_placed_launch *placement, rf_ceiling_id id) {
    return placement->device->ceilings[id].value;
}

/* What becomes of one instruction's sectors beyond L1. */
typedef struct rf_beyond_l1 {
    /* The chance that a miss in L1 waits for DRAM, where it is the block's first use of the sector
     * and where it is a later one. */
    float first_from_dram, again_from_dram;
    float dram_bytes;       /* read and written, for each sector that it touches */
    float merged;           /* the share of its reads that reach L2 together with another SM's */
    bool scattered;         /* its lines hit and miss independently */
    bool apart;             /* each of them lies in a row of DRAM of its own */
    double repeated_stores; /* requests in the launch to where the same warp stored before */
} rf_beyond_l1;

typedef struct rf_traffic {
    rf_beyond_l1 *beyond; /* by instruction */
    double l1_bytes;
    double l2_read_sectors, l2_read_requests, l2_write_sectors, l2_write_requests;
    double atomic_sectors;
    double atomic_cycles; /* that the busiest line or page of L2 spends on atomics */
    double dram_read, dram_written;
    double repeated_stores;
    double ideal_bytes; /* if no global sector were read twice or written twice */
    /* The parts that lie at random, and the accesses that they take. */
    double scattered_read, scattered_written, scattered_accesses;
} rf_traffic;

/* Fills in all but the traffic between L1 and L2. `traffic->beyond` lives in `arena`, whose
 * `failed` is set if memory runs out. */
void rf_model_traffic(const rf_placed_launch *placement, rf_traffic *traffic, rf_arena *arena);

/* What can bound a kernel's time. Those up to RF_LIMIT_BLOCK_STARTS belong to each SM, and those
 * before RF_LIMIT_LSU to each of its schedulers. */
typedef enum rf_limit {
    RF_LIMIT_ISSUE,
    RF_LIMIT_INTEGER,
    RF_LIMIT_FP32,
    RF_LIMIT_FP64,
    RF_LIMIT_FP16,
    RF_LIMIT_SFU,
    RF_LIMIT_TENSOR,
    RF_LIMIT_LSU,
    RF_LIMIT_L1,
    RF_LIMIT_BLOCK_STARTS,
    RF_LIMIT_L2,
    RF_LIMIT_DRAM,
    RF_LIMIT_ATOMICS,
    RF_LIMIT_LATENCY,
    RF_LIMIT_LAUNCH,
    RF_LIMIT_PRINTF,
    RF_LIMIT_COUNT
} rf_limit;

typedef struct rf_launch_timing {
    double time;
    double limits[RF_LIMIT_COUNT]; /* the time that each alone would allow */
    rf_limit bottleneck;
    double busy[RF_LIMIT_BLOCK_STARTS]; /* the seconds of each on the average SM */
    double blocks, simulated;           /* on the fullest SM, and how many of them were simulated */
    double block_time;                  /* of the average one, among the others */
    double memory_delay;                /* cycles that load adds to an access to DRAM */
    double resident;                    /* blocks on an SM, on average while it has any */
    double copy_wait;                   /* the share of the warps' time spent waiting for copies */
    uint32_t stuck; /* an instruction at which warps waited for what never came, or RF_NONE */
} rf_launch_timing;

/* Simulates one SM, and completes `traffic`. Fails if the budget is spent. */
roof_status rf_model_time(const rf_placed_launch *placement, rf_traffic *traffic,
                          rf_launch_timing *timing, roof_error *error);

/* services.c: of the whole launch. */
double rf_printed_lines(const rf_sample *sample);
double rf_printf_cycles(const rf_sample *sample);
double rf_grid_barrier_cycles(const rf_sample *sample); /* in which nothing else runs */

/* The reads of shared memory that one warp's wgmma makes; 0 for any other instruction. */
double rf_wgmma_wavefronts(const rf_program *program, const rf_instruction *instruction);

#endif
