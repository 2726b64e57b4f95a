/* From a sample to bytes and a time on one device. docs/predict.md explains the model. */
#ifndef RF_PREDICT_MODEL_MODEL_H
#define RF_PREDICT_MODEL_MODEL_H

#include "device/device.h"
#include "predict/model/factors.h"
#include "predict/run/sample.h"

/* A launch, placed on a device. */
typedef struct rf_placement {
    const rf_sample *sample;
    const roof_device *device;
    double registers;
    double resident;   /* blocks on the fullest SM at once */
    double concurrent; /* on the device */
    double l1_size;    /* what shared memory leaves */
} rf_placement;

/* Of one instruction's sectors or requests. */
typedef struct rf_misses {
    float l2_sectors, l2_requests; /* for each sector that it touches */
    float past_l1, past_l2;        /* the shares of its requests that wait for L2, and for DRAM */
} rf_misses;

typedef struct rf_traffic {
    rf_misses *misses; /* by instruction */
    double l1_bytes;
    double l2_read_sectors, l2_read_requests, l2_write_sectors, l2_write_requests;
    double atomic_sectors;
    double hottest; /* atomic operations on the sector that has most */
    double dram_read, dram_written;

    /* The parts that lie at random, and the accesses that they take. */
    double scattered_read, scattered_written, scattered_accesses;
} rf_traffic;

/* `traffic->misses` lives in `arena`, whose `failed` is set if memory runs out. */
void rf_model_traffic(const rf_placement *placement, rf_traffic *traffic, rf_arena *arena);

/* What can bound a kernel's time. Those up to RF_LIMIT_BLOCK_STARTS belong to each SM. */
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
    RF_LIMIT_COUNT
} rf_limit;

/* The units that warps queue for. An SM has one of each, or one for each scheduler. */
typedef enum rf_station {
    RF_STATION_SCHEDULER, /* with its arithmetic pipes */
    RF_STATION_TENSOR,
    RF_STATION_L1,
    RF_STATION_PORT, /* to L2 */
    RF_STATION_COUNT
} rf_station;

/* One execution of an instruction by one warp, in cycles. */
typedef struct rf_service {
    float busy[RF_LIMIT_BLOCK_STARTS]; /* of one scheduler's pipes, and of L1 */
    float stalls;                      /* of the scheduler, while operands are read */
    float port;
    float lines;   /* that it sends to L2 */
    bool overlaps; /* it is asynchronous, so that no warp queues for its L1 and port */
    float latency; /* with memory unloaded */
} rf_service;

typedef struct rf_timing {
    double time;
    double limits[RF_LIMIT_COUNT]; /* the time that each alone would allow */
    rf_limit bottleneck;
    double busy[RF_LIMIT_BLOCK_STARTS]; /* the seconds of each on the average SM */
    double block_time;                  /* of the typical block, alone on an idle device */
    double rounds;                      /* of blocks, on the fullest SM */
    double memory_delay;                /* cycles that load adds to an access to DRAM */
    double resident;                    /* blocks on an SM, on average while it has any */
} rf_timing;

void rf_model_time(const rf_placement *placement, const rf_traffic *traffic, rf_timing *timing,
                   rf_arena *arena);

/* The parts of the time model. */

/* By instruction, or NULL if memory ran out. */
const rf_service *rf_model_services(const rf_placement *placement, const rf_traffic *traffic,
                                    rf_arena *arena);

double rf_wgmma_wavefronts(const rf_program *program, const rf_instruction *instruction);

typedef struct rf_path rf_path;

rf_path *rf_path_make(const rf_placement *placement, const rf_traffic *traffic,
                      const rf_service *services, rf_arena *arena);

/* The cycles of the typical block alone on its SM, with these delays added to what misses L1 and
 * L2. Without `contention` its warps do not delay each other. */
double rf_path_cycles(rf_path *path, double l2_delay, double dram_delay, bool contention);

/* How long each of several customers takes if it would take `alone` with no others. It holds
 * station s for `demands[s]`, and `customers[s]` share that station. */
double rf_share_stations(double alone, const double demands[RF_STATION_COUNT],
                         const double customers[RF_STATION_COUNT]);

/* The cycles that warps wait on each unit for. */
typedef struct rf_sm_load {
    double busy[RF_LIMIT_BLOCK_STARTS], port;
} rf_sm_load;

void rf_load_add(rf_sm_load *load, const rf_service *service, double times);
void rf_station_demands(const rf_sm_load *load, double demands[RF_STATION_COUNT]);

/* Two units that are both nearly full get in each other's way. */
static inline double rf_together(double a, double b, double power) {
    double larger = fmax(a, b);
    return larger > 0 ? larger * pow(1 + pow(fmin(a, b) / larger, power), 1 / power) : 0;
}

static inline double rf_ceiling_of(const rf_placement *placement, rf_ceiling_id id) {
    return placement->device->ceilings[id].value;
}

#endif
