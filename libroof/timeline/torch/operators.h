/* One GPU's time by PyTorch operator, against what a well-tuned operator would take. */
#ifndef RF_TIMELINE_TORCH_OPERATORS_H
#define RF_TIMELINE_TORCH_OPERATORS_H

#include "timeline/torch/work.h"
#include "timeline/usage.h"

/* Why some of the GPU's time has no place on the roofline. */
typedef enum rf_unplaced {
    RF_UNPLACED_NO_SHAPES,
    RF_UNPLACED_GRAPH,
    RF_UNPLACED_NO_OPERATOR,
    RF_UNPLACED_NO_FORMULA,
    RF_UNPLACED_SHAPES_FALL_SHORT,
    RF_UNPLACED_NO_ROOF,
    RF_PLACED
} rf_unplaced;

/* What the names of an operator's kernels tell. */
enum {
    RF_MARK_TENSOR_CORES = 1,
    RF_MARK_NARROW_LOADS = 2, /* a library's kernel for operands that are not aligned */
    RF_MARK_HALF = 4,
    RF_MARK_FP32_CORES = 8,
};

/* All calls of one operator at one shape. */
typedef struct rf_op_usage {
    rf_time_tally tally;
    const char *shape; /* NULL if it was not recorded */
    rf_op_family family;
    rf_unplaced status;
    unsigned marks;
    double forward_calls;
    bool has_work; /* the next four are known */
    rf_op_work work;
    rf_op_cost cost;     /* of one call */
    double matrix_flops; /* of one call, with a causal mask's products counted too */
    double likely_time;  /* of one call, as a profiler would time it */
} rf_op_usage;

/* One call, in the order in which their first kernels ran. */
typedef struct rf_op_call {
    uint32_t op; /* an index into `ops` */
    uint32_t event;
    double time;
    unsigned marks;
    bool backward;
    bool after_break; /* a new step, or work of no operator, lies between it and the one before */
} rf_op_call;

typedef struct rf_op_table {
    const roof_device *device; /* NULL if nothing is known of the GPU */
    RF_VECTOR(rf_op_usage) ops;
    RF_VECTOR(rf_op_call) calls;
    double times[RF_PLACED + 1]; /* all but communication and copies to or from the host */
    double total;
    rf_arena arena;
} rf_op_table;

/* False if memory ran out. Free the table either way. */
bool rf_op_table_measure(rf_op_table *table, const rf_usage *usage, const roof_device *device);
void rf_op_table_free(rf_op_table *table);

/* The likely time of one call without what a profiler does not see of its launch; or the floor. */
double rf_op_profiled_time(const roof_device *device, const rf_op_cost *cost);

static inline double rf_op_lost_time(const rf_op_usage *op) {
    return op->status == RF_PLACED ? fmax(0, op->tally.total - op->tally.calls * op->likely_time)
                                   : NAN;
}

/* link.c: fills `calls`, but for their `op`, and the times of the work that has no operator. */
bool rf_op_table_link(rf_op_table *table, const rf_usage *usage, const rf_op_kind *const *kinds);

#endif
