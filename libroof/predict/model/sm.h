/* One SM, simulated by events.
 *
 * A warp is a list of operations. Each may wait for an earlier one to complete, starts something in
 * a unit, and then issues the arithmetic that follows it. Loads, copies, matrix products and groups
 * of them all complete in this one way. Times are in cycles. */
#ifndef RF_PREDICT_MODEL_SM_H
#define RF_PREDICT_MODEL_SM_H

#include "base/map.h"
#include "predict/model/model.h"

enum { RF_PIPES = RF_LIMIT_TENSOR }; /* of a scheduler: its issue slot and its arithmetic */

typedef enum rf_action {
    RF_ACT_NONE,
    RF_ACT_SHARED, /* shared memory and shuffles */
    RF_ACT_LOAD,
    RF_ACT_STORE,
    RF_ACT_ATOMIC,
    RF_ACT_COPY, /* cp.async */
    RF_ACT_BULK,
    RF_ACT_MMA,
    RF_ACT_WGMMA,
    RF_ACT_TCGEN05,
    RF_ACT_BARRIER,
    RF_ACT_MBARRIER,
} rf_action;

/* Within a queue, a warp's operations complete in order. */
typedef enum rf_op_queue {
    RF_QUEUE_NONE,
    RF_QUEUE_SHARED,
    RF_QUEUE_GLOBAL,
    RF_QUEUE_COPY,
    RF_QUEUE_BULK,
    RF_QUEUE_TENSOR,
    RF_QUEUE_COUNT
} rf_op_queue;

/* One execution of an instruction by one warp. */
typedef struct rf_cost {
    float busy[RF_LIMIT_BLOCK_STARTS]; /* of each unit */
    float stalls;                      /* of the scheduler, while operands are read */
    float latency;                     /* to its result; for memory, if it hits L1 */
    float wavefronts;                  /* of L1, for each request */
    float delay;                       /* of the warp before a request: the fence of a release */
    float detour;                      /* of a request's answer, through the texture unit */
    rf_action action;
    rf_op_queue queue;
    bool skips_l1;
} rf_cost;

/* By instruction, or NULL if memory ran out. */
const rf_cost *rf_model_costs(const rf_placed_launch *placement, rf_arena *arena);

typedef struct rf_warp_op {
    uint32_t instruction; /* of its action */
    uint32_t waits_for;   /* an operation, or RF_NONE */
    rf_span lines;
    uint32_t barrier, value, rows; /* as in rf_trace_note */
    uint32_t region;               /* how many of the warp's regions came before its own */
    float weight;
    float cycles; /* that its arithmetic takes with the scheduler to itself */
    float pipes[RF_PIPES];
    uint8_t action; /* an rf_action */
} rf_warp_op;

typedef struct rf_line_use {
    uint32_t line; /* numbered from 0 */
    uint32_t sectors;
} rf_line_use;

/* The blocks that the SM runs, in order. */
typedef struct rf_workload {
    const rf_placed_launch *placement;
    const rf_cost *costs;
    const rf_beyond_l1 *beyond;
    uint32_t warps_per_block, blocks;

    RF_VECTOR(rf_warp_op) operations;
    RF_VECTOR(uint32_t) ends; /* of each warp's operations */
    RF_VECTOR(rf_line_use) uses;
    RF_VECTOR(uint64_t) lines; /* the address of each, over RF_LINE_BYTES */
    uint32_t *numbers;         /* an open table of `lines`, plus 1 */
    size_t table_size;
    struct rf_builder *builder;
    rf_arena arena; /* whose `failed` is set if memory runs out */
} rf_workload;

/* Adds the block that the machine has just traced. */
void rf_workload_add(rf_workload *workload, const rf_machine *machine);
void rf_workload_free(rf_workload *workload);

/* Makes room for so many more lines and uses of them. The second turns lines of the trace into
 * uses. */
bool rf_reserve_lines(rf_workload *w, size_t more);
rf_span rf_number_lines(rf_workload *w, const rf_machine *machine, rf_span lines);

/* A region is the machine code between two branches or barriers. */
typedef struct rf_region_slot {
    uint32_t instruction;
    rf_span notes;
    uint32_t sources; /* where the builder lists what it reads */
    bool bypassed;
} rf_region_slot;

typedef struct rf_scheduler rf_scheduler;
rf_scheduler *rf_scheduler_make(const rf_workload *workload, rf_arena *arena);

/* The order in which ptxas would issue a region's slots, or NULL if memory ran out. */
const uint32_t *rf_order_region(rf_scheduler *scheduler, const rf_region_slot *slots,
                                uint32_t count);

static inline double rf_later(double a, double b) {
    return a > b ? a : b;
}

/* What the other SMs do to the memory that they share with this one. */
typedef struct rf_memory_load {
    double l2_delay, dram_delay; /* cycles that queues add to every access */
    double turnaround_delay;     /* and, on average, that writes add to a read from DRAM */
    double dram_cycles_per_byte; /* at this SM's share; 0 where the SMs have drifted apart */
    double l2_cycles_per_sector; /* read, at this SM's share */

} rf_memory_load;

/* Weighted sums for one instruction. */
typedef struct rf_l1_counts {
    double sectors, l2_sectors, l2_requests;
} rf_l1_counts;

typedef struct rf_block_times {
    double life; /* with skipped trips put back */
    double wait; /* from when its slot was free to its start */
    uint32_t slot;
} rf_block_times;

typedef struct rf_sm_outcome {
    rf_block_times *blocks;
    rf_l1_counts *l1; /* by instruction */

    double warp_cycles, copy_cycles;
    double l2_waits, dram_waits; /* requests that went so far */
    uint32_t stuck;
} rf_sm_outcome;

/* The outcome lives in `arena`, whose `failed` is set if memory runs out. */
void rf_simulate(const rf_workload *workload, rf_memory_load load, rf_sm_outcome *outcome,
                 rf_arena *arena);

#endif
