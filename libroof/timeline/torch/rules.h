/* What the rules about operators share. */
#ifndef RF_TIMELINE_TORCH_RULES_H
#define RF_TIMELINE_TORCH_RULES_H

#include "timeline/findings.h"

static inline const rf_op_usage *rf_ops_end(const rf_op_table *table) {
    return table->ops.count ? table->ops.items + table->ops.count : table->ops.items;
}

static inline double rf_op_size(const rf_op_usage *op, const char *name) {
    rf_op_work work = op->work;
    return *rf_op_work_argument(&work, name);
}

/* The least that one call could take. NaN if the device cannot do the work. */
double rf_op_best_time(const rf_op_table *table, const rf_op_work *work);

/* For operators that take `time` and could take `best`. The problem stays unchecked where much work
 * has no known shapes. */
rf_verdict rf_operator_verdict(const rf_run_case *facts, double time, double best,
                               double kernels_saved, const char *evidence);

enum { RF_MOST_ATTENTIONS = 64 }; /* shapes of it */

/* Attention that is written out: a product that makes scores, a softmax of them, and a product that
 * uses them. */
typedef struct rf_written_attention {
    double batch, seq, cache, dim, value_dim, forward_calls;
    rf_precision precision;
} rf_written_attention;

/* Fills up to RF_MOST_ATTENTIONS, and returns how many. */
size_t rf_find_attentions(const rf_op_table *table, rf_written_attention *found);

/* The one whose fused kernel would take this operator's place, or NULL. */
const rf_written_attention *rf_attention_of(const rf_op_usage *op,
                                            const rf_written_attention *found, size_t count);

#endif
