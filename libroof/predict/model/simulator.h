/* What the parts of rf_simulate() share. */
#ifndef RF_PREDICT_MODEL_SIMULATOR_H
#define RF_PREDICT_MODEL_SIMULATOR_H

#include "predict/model/sm.h"

/* A unit that serves in order of arrival. Returns when this service ends. */
static inline double rf_serve(double *free_at, double now, double cycles) {
    return *free_at = rf_later(*free_at, now) + cycles;
}

typedef struct rf_memory_path rf_memory_path;
rf_memory_path *rf_memory_path_make(const rf_workload *workload, rf_memory_load load,
                                    rf_sm_outcome *outcome, rf_arena *arena);

typedef struct rf_memory_reply {
    double done;
    double accepted; /* when the path has room for the warp's next request */
    uint32_t fills;  /* lines that it brings into L1 */
} rf_memory_reply;

/* Sends a request that leaves the load/store unit at `now`. */
rf_memory_reply rf_memory_request(rf_memory_path *path, const rf_warp_op *operation, uint32_t block,
                                  double now);

enum { RF_MAX_MBARRIERS = 128 }; /* of a block; waits on any further ones end at once */

/* Both kinds count arrivals, and complete a phase when none is missing. */
typedef struct rf_barrier {
    uint32_t address;
    int64_t expected, missing, bytes;
    uint32_t phase;
    uint32_t arrived_in; /* by warp of the block: the parity of the phase of its last arrival */
    uint32_t waiting;    /* warps of the block */
    double latest;       /* of this phase's arrivals */
    double completed;    /* the last phase */
    bool by_copy;        /* a copy was among what the last phase waited for */
} rf_barrier;

enum { RF_MOST_SCHEDULERS = 8 };

typedef struct rf_simulated_warp {
    double now;
    double life;      /* its time so far, with skipped trips put back */
    uint32_t at, end; /* operations */
    uint32_t slot, scheduler;
    uint32_t run;                  /* accesses that went in without holding it up */
    bool acted;                    /* only the arithmetic of its operation is left */
    double queues[RF_QUEUE_COUNT]; /* when the last of each completes */
} rf_simulated_warp;

/* The place of one resident block. */
typedef struct rf_block_slot {
    uint32_t block, live;
    double started, ended;
    double skipped, skipped_squares; /* sums over its warps of the time of their skipped trips */
    rf_barrier named[RF_BARRIER_IDS], mbarriers[RF_MAX_MBARRIERS];
    uint32_t mbarrier_count;
} rf_block_slot;

typedef struct rf_heap_entry {
    double now;
    uint32_t warp;
} rf_heap_entry;

typedef struct rf_simulator {
    const rf_workload *workload;
    const rf_instruction *code;
    rf_sm_outcome *outcome;
    rf_memory_path *memory;
    rf_simulated_warp *warps;
    rf_block_slot *slots;
    double *done;        /* by operation */
    rf_heap_entry *heap; /* of the warps that can run */
    uint32_t heap_size, next_block;
    double pipes[RF_MOST_SCHEDULERS][RF_PIPES], tensor[RF_MOST_SCHEDULERS];
    /* L1 serves the warps' own accesses first, and copies and wgmma in the cycles left over. */
    double l1, l1_all;
    double bulk_unit, last_start;
} rf_simulator;

/* Moves a warp's clock on, if `to` is later. */
static inline void rf_sm_advance(rf_simulator *s, rf_simulated_warp *warp, double to,
                                 bool for_copy) {
    double cycles = rf_later(to - warp->now, 0) * s->workload->operations.items[warp->at].weight;
    warp->life += cycles;
    warp->now = rf_later(warp->now, to);
    s->outcome->copy_cycles += for_copy ? cycles : 0;
}

void rf_sm_make_ready(rf_simulator *s, uint32_t warp);

/* barriers.c. The first two return whether the warp goes on by itself. */
bool rf_sm_meet(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation);
bool rf_sm_use_mbarrier(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation);
/* NULL if the block has none at that address, and none is added. */
rf_barrier *rf_sm_find_mbarrier(rf_block_slot *slot, uint32_t address, bool adds);
void rf_sm_signal_barrier(rf_simulator *s, uint32_t slot, rf_barrier *barrier, double when,
                          int64_t arrivals, int64_t bytes);
/* Where all of a block's warps wait for each other, the trace has lost an arrival. This lets some
 * of them go on. */
void rf_sm_unstick(rf_simulator *s, uint32_t index);

#endif
