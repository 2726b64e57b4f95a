/* Attention that is written out, found by the shapes of its operators. */
#include "timeline/torch/rules.h"

static double scores_of(const rf_written_attention *found) {
    return found->batch * found->seq * found->cache;
}

static bool is_placed_product(const rf_op_usage *op) {
    return op->family == RF_FAMILY_PRODUCT && op->status == RF_PLACED;
}

static bool streams_scores(const rf_op_usage *op, const rf_written_attention *found) {
    return op->has_work && !rf_family_is_matrix(op->family) &&
           op->work.elements == scores_of(found) && op->work.columns == found->cache;
}

static bool is_softmax(const rf_op_usage *op) {
    const char *name = op->tally.name;
    return op->has_work && op->forward_calls > 0 && !strstr(name, "log_softmax") &&
           (strstr(name, "softmax") || strcmp(name, "aten::exp") == 0);
}

/* The forward product whose result, or whose left matrix, is what `softmax` works on. */
static const rf_op_usage *product_beside(const rf_op_table *table, const rf_op_usage *softmax,
                                         const char *columns) {
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++)
        if (is_placed_product(op) && op->forward_calls > 0 &&
            rf_op_size(op, columns) == softmax->work.columns &&
            rf_op_size(op, "batch") * rf_op_size(op, "m") * softmax->work.columns ==
                softmax->work.elements)
            return op;
    return NULL;
}

size_t rf_find_attentions(const rf_op_table *table, rf_written_attention *found) {
    size_t count = 0, tried = 0;
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++) {
        bool known = !is_softmax(op);
        for (size_t i = 0; !known && i < count; i++)
            known = streams_scores(op, &found[i]);
        if (known || tried++ >= RF_MOST_ATTENTIONS)
            continue;
        const rf_op_usage *makes = product_beside(table, op, "n");
        const rf_op_usage *uses = product_beside(table, op, "k");
        if (makes && uses && rf_op_size(makes, "m") == rf_op_size(uses, "m"))
            found[count++] = (rf_written_attention){
                rf_op_size(makes, "batch"), rf_op_size(makes, "m"), op->work.columns,
                rf_op_size(makes, "k"),     rf_op_size(uses, "n"),  op->tally.calls,
                uses->work.precision};
    }
    return count;
}

/* Forward or backward, each product has the queries, the keys and a head's width as its sizes. */
static bool multiplies_for(const rf_op_usage *op, const rf_written_attention *found) {
    if (!is_placed_product(op) || rf_op_size(op, "batch") != found->batch)
        return false;
    double m = rf_op_size(op, "m"), n = rf_op_size(op, "n"), k = rf_op_size(op, "k");
    double width = m + n + k - found->seq - found->cache;
    return (width == found->dim || width == found->value_dim) &&
           m * n * k == found->seq * found->cache * width;
}

/* The fused kernels read queries, keys and values as they lie, so copies of those go too. */
static bool belongs_to(const rf_op_usage *op, const rf_written_attention *found) {
    double rows = op->work.elements / found->batch / found->dim;
    bool rearranges = op->family == RF_FAMILY_COPY && op->has_work && !op->work.converts &&
                      (rows == found->seq || rows == found->cache);
    return rearranges || streams_scores(op, found) || multiplies_for(op, found);
}

const rf_written_attention *rf_attention_of(const rf_op_usage *op,
                                            const rf_written_attention *found, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (belongs_to(op, &found[i]))
            return &found[i];
    return NULL;
}

/* A mask of queries by keys may be causal, which halves the fused kernel's work. */
static double best_fused(const rf_op_table *table, const rf_written_attention *found) {
    enum { BACKWARD_PRODUCTS = 4 };
    rf_op_work work = {.precision = found->precision,
                       .formula = "attention",
                       .arguments = {{"heads", found->batch},
                                     {"seq", found->seq},
                                     {"cache", found->cache},
                                     {"dim", found->dim},
                                     {"value_dim", found->value_dim},
                                     {"causal", 0},
                                     {"backward", 0}}};
    double backward_calls = 0;
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++) {
        if (multiplies_for(op, found))
            backward_calls += (op->tally.calls - op->forward_calls) / BACKWARD_PRODUCTS;
        if (!streams_scores(op, found))
            continue;
        if (op->work.masks && found->seq == found->cache)
            *rf_op_work_argument(&work, "causal") = 1;
        /* PyTorch's own slow path widens half precision to FP32, and narrows the scores again. */
        if (op->work.converts && op->work.written == 2 * op->work.elements &&
            rf_precisions[work.precision].bytes > 2)
            work.precision = RF_FP16;
    }
    double forward = found->forward_calls * rf_op_best_time(table, &work);
    *rf_op_work_argument(&work, "backward") = 1;
    return forward + backward_calls * rf_op_best_time(table, &work);
}

rf_verdict rf_rule_unfused_attention(const rf_run_case *facts) {
    const rf_op_table *table = facts->operators;
    rf_written_attention found[RF_MOST_ATTENTIONS];
    size_t count = rf_find_attentions(table, found);
    if (count == 0)
        return rf_operator_verdict(facts, 0, 0, 0, NULL);
    double time = 0, best = 0, calls = 0;
    const rf_written_attention *largest = found;
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++) {
        if (!rf_attention_of(op, found, count))
            continue;
        time += op->tally.total;
        calls += op->tally.calls;
    }
    for (size_t i = 0; i < count; i++) {
        best += best_fused(table, &found[i]);
        calls -= found[i].forward_calls;
        largest = scores_of(&found[i]) > scores_of(largest) ? &found[i] : largest;
    }
    return rf_operator_verdict(
        facts, time, best, calls,
        rf_phrase(facts->section,
                  "Separate kernels make, scale and use %s matrices of %.0fx%.0f scores, and take "
                  "%s. Fused attention could take %s.",
                  RF_SHOW(largest->batch, COUNT), largest->seq, largest->cache, TIME(time),
                  TIME(best)));
}
