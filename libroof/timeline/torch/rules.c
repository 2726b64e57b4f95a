/* The findings about operators. Each saving is their time less the best that the fix could take. */
#include "timeline/torch/rules.h"

/* The best kernels beat the likely time by up to this much, but never the floor. */
static const double BEST_OVER_LIKELY = 0.85;
/* Where a product is less than this much slower than a tuned one, alignment is not shown to matter.
 */
static const double CLEARLY_SLOW = 1.3;

enum {
    VECTOR_BYTES = 16, /* the fast kernels load rows in pieces of this size */
    PADDING = 64,
    LONGEST_CHAIN = 32,
};

double rf_op_best_time(const rf_op_table *table, const rf_op_work *work) {
    rf_op_cost cost;
    if (!rf_op_work_cost(table->device, work, &cost) || isnan(cost.min_time))
        return NAN;
    return fmax(cost.min_time, BEST_OVER_LIKELY * rf_op_profiled_time(table->device, &cost));
}

rf_verdict rf_operator_verdict(const rf_run_case *facts, double time, double best,
                               double kernels_saved, const char *evidence) {
    double gaps = rf_gaps_of_kernels(facts->usage, kernels_saved);
    const rf_op_table *table = facts->operators;
    double unseen = table->total - table->times[RF_PLACED] - table->times[RF_UNPLACED_NO_FORMULA];
    return (rf_verdict){
        time > 0 ? evidence : NULL, fmin(time, facts->usage->busy) - best + gaps,
        rf_phrase(facts->section, "their time %s - at best %s + the gaps of kernels that go %s",
                  TIME(time), TIME(best), TIME(gaps)),
        unseen > rf_steady_time(facts->usage) / 10, .launches_saved = kernels_saved};
}

/* A device that has no tensor cores has a peak of 0 for them. */
static bool lacks_tensor_peaks(const roof_device *device) {
    return isnan(device->peak_flops[RF_FP16][RF_TENSOR_CORES]);
}

/* Without its shapes, a product whose kernel is known to use FP32 cores gains as the peaks do. */
static double best_on_tensor_cores(const rf_op_table *table, const rf_op_usage *op,
                                   rf_precision precision) {
    rf_op_work work = op->work;
    if (op->status == RF_PLACED) {
        bool stuck =
            work.precision == RF_FP32 && !work.depthwise && op->cost.bound == ROOF_BOUND_COMPUTE;
        work.precision = precision;
        return stuck ? op->tally.calls * rf_op_best_time(table, &work) : NAN;
    }
    const roof_device *device = table->device;
    double ratio =
        device->peak_flops[RF_FP32][RF_CUDA_CORES] / device->peak_flops[precision][RF_TENSOR_CORES];
    bool stuck = (op->marks & ~(unsigned)RF_MARK_NARROW_LOADS) == RF_MARK_FP32_CORES;
    return stuck ? op->tally.total * ratio : NAN;
}

rf_verdict rf_rule_tensor_cores_unused(const rf_run_case *facts) {
    const rf_op_table *table = facts->operators;
    rf_precision precision = rf_device_has_tensor(table->device, RF_TF32) ? RF_TF32 : RF_FP16;
    double time = 0, best = 0, calls = 0;
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++) {
        if (op->family > RF_FAMILY_CONVOLUTION || !rf_device_has_tensor(table->device, precision))
            continue;
        double least = best_on_tensor_cores(table, op, precision);
        if (!(least < op->tally.total))
            continue;
        time += op->tally.total;
        best += least;
        calls += op->tally.calls;
    }
    rf_verdict verdict = rf_operator_verdict(
        facts, time, best, 0,
        rf_phrase(facts->section,
                  "%s matrix products and convolutions take %s on the FP32 cores. On tensor cores, "
                  "in %s, they could take %s.",
                  RF_SHOW(calls, COUNT), TIME(time), rf_precisions[precision].label, TIME(best)));
    verdict.unchecked |= lacks_tensor_peaks(table->device);
    if (precision == RF_FP16)
        verdict.advice = "This GPU's tensor cores have no TF32, so use mixed precision, with a "
                         "torch.amp.GradScaler for training:\n"
                         "  with torch.autocast(\"cuda\", dtype=torch.float16): loss = model(x)";
    return verdict;
}

/* Pads the product's contiguous dimensions that are not whole vectors, and returns the largest of
 * them; or 0. Rows count only where the left matrix is transposed. */
static double pad(const rf_op_usage *op, rf_op_work *work) {
    static const char *const names[] = {"n", "k", "m"};
    double multiple = VECTOR_BYTES / rf_precisions[work->precision].bytes, largest = 0;
    for (size_t i = 0; i < RF_COUNT(names); i++) {
        double *size = rf_op_work_argument(work, names[i]);
        bool contiguous = i == 0 || (i == 1 ? !work->k_is_strided : work->left_transposed);
        bool counts = contiguous || (i == 2 && largest == 0 && (op->marks & RF_MARK_NARROW_LOADS));
        if (!counts || *size < multiple || fmod(*size, multiple) == 0)
            continue;
        largest = fmax(largest, *size);
        *size = multiple * ceil(*size / multiple);
    }
    return largest;
}

rf_verdict rf_rule_unaligned_gemm(const rf_run_case *facts) {
    const rf_op_table *table = facts->operators;
    const rf_op_usage *worst = NULL;
    double time = 0, best = 0, odd = 0;
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++) {
        rf_op_work work = op->work;
        if (op->family != RF_FAMILY_PRODUCT || op->status != RF_PLACED ||
            work.precision == RF_FP32 || !rf_device_has_tensor(table->device, work.precision) ||
            op->tally.total < CLEARLY_SLOW * op->tally.calls * op->likely_time)
            continue;
        double size = pad(op, &work), least = op->tally.calls * rf_op_best_time(table, &work);
        if (size == 0 || !(least < op->tally.total))
            continue;
        time += op->tally.total;
        best += least;
        if (!worst || rf_op_lost_time(op) > rf_op_lost_time(worst)) {
            worst = op;
            odd = size;
        }
    }
    if (!worst)
        return lacks_tensor_peaks(table->device) ? (rf_verdict){.unchecked = true}
                                                 : rf_operator_verdict(facts, 0, 0, 0, NULL);
    double padded = PADDING * ceil(odd / PADDING);
    rf_verdict verdict = rf_operator_verdict(
        facts, time, best, 0,
        rf_phrase(
            facts->section,
            "Products whose rows are not a multiple of %d bytes take %s, and could take %s if "
            "they were. The worst is %s of %s, where %.0f is not a multiple of %.0f.",
            VECTOR_BYTES, TIME(time), TIME(best), worst->tally.name, worst->shape, odd,
            VECTOR_BYTES / rf_precisions[worst->work.precision].bytes));
    verdict.advice = rf_phrase(
        facts->section,
        "Pad that dimension from %.0f to %.0f, a multiple of %d. For a vocabulary in Transformers, "
        "resize_token_embeddings(%.0f) does it. For a layer of your own:\n"
        "  nn.Linear(width, %.0f)  # in place of %.0f",
        odd, padded, PADDING, padded, padded, odd);
    /* A batch of products multiplies activations, so no layer has that size. */
    if (rf_op_size(worst, "batch") > 1)
        verdict.advice = rf_phrase(
            facts->section,
            "Pad that dimension from %.0f to %.0f, a multiple of %d. In a batch of products it is "
            "usually the sequence's length or a head's width. Where it comes last:\n"
            "  x = torch.nn.functional.pad(x, (0, %.0f))",
            odd, padded, PADDING, padded - odd);
    return verdict;
}

/* Kernels that run one after another over tensors of about one size. */
typedef struct chain {
    double elements;      /* of its first tensor */
    double read, written; /* by its first kernel, and by its last that writes so large a tensor */
    double time;
    size_t links, calls; /* the kernels of that size, and all of them */
} chain;

typedef struct chains {
    double count, calls, time, best;
} chains;

/* Fused, a chain must still read what its first kernel reads and write what its last one writes. */
static void end_chain(const rf_op_table *table, chain *open, chains *all) {
    rf_op_work fused = {.precision = RF_FP32, .read = open->read, .written = open->written};
    double best = open->links >= 2 ? rf_op_best_time(table, &fused) : NAN;
    if (best < open->time)
        *all = (chains){all->count + 1, all->calls + (double)open->calls, all->time + open->time,
                        all->best + best};
    *open = (chain){0};
}

static bool can_fuse(const rf_op_usage *op) {
    return op->status == RF_PLACED &&
           (op->family == RF_FAMILY_POINTWISE || op->family == RF_FAMILY_REDUCTION ||
            (op->family == RF_FAMILY_COPY && op->work.converts));
}

/* Statistics of rows are far smaller than the chain's tensors, and ride along. Halves of a tensor,
 * as in a gate or a rotation, belong to it too. */
static void extend_chain(const rf_op_table *table, const rf_op_call *call, chain *open,
                         chains *all) {
    enum { FAR_SMALLER = 16 };
    const rf_op_work *work = &table->ops.items[call->op].work;
    double ratio = open->elements / work->elements;
    bool rides = ratio >= FAR_SMALLER;
    if ((!rides && ratio != 1 && ratio != 2 && ratio != 0.5) || open->calls == LONGEST_CHAIN) {
        end_chain(table, open, all);
        *open = (chain){work->elements, work->distinct_read};
        rides = false;
    }
    open->time += call->time;
    open->calls++;
    open->links += !rides;
    open->written = rides ? open->written : work->written;
}

rf_verdict rf_rule_unfused_pointwise(const rf_run_case *facts) {
    const rf_op_table *table = facts->operators;
    rf_written_attention found[RF_MOST_ATTENTIONS];
    size_t count = rf_find_attentions(table, found);
    chain open = {0};
    chains all = {0};
    for (size_t i = 0; i < table->calls.count; i++) {
        const rf_op_call *call = &table->calls.items[i];
        const rf_op_usage *op = &table->ops.items[call->op];
        bool fuses = can_fuse(op) && !rf_attention_of(op, found, count);
        if (call->after_break || !fuses)
            end_chain(table, &open, &all);
        if (fuses)
            extend_chain(table, call, &open, &all);
    }
    end_chain(table, &open, &all);
    return rf_operator_verdict(
        facts, all.time, all.best, all.calls - all.count,
        rf_phrase(facts->section,
                  "%s elementwise operators and reductions run in %s chains, and take "
                  "%s. As one kernel for each chain they could take %s.",
                  RF_SHOW(all.calls, COUNT), RF_SHOW(all.count, COUNT), TIME(all.time),
                  TIME(all.best)));
}

void rf_add_operator_losses(const rf_run_case *facts, rf_verdict *verdict) {
    const rf_op_table *table = facts->operators;
    const rf_op_usage *worst = NULL;
    double lost = 0;
    for (const rf_op_usage *op = table->ops.items; op != rf_ops_end(table); op++) {
        lost += fmax(0, rf_op_lost_time(op));
        if (rf_op_lost_time(op) > (worst ? rf_op_lost_time(worst) : 0))
            worst = op;
    }
    if (table->times[RF_PLACED] < table->total / 2) {
        verdict->saving = NAN;
        verdict->advice = "What is left to gain lies inside the kernels. Start with those that "
                          "take the most time.";
        if (table->times[RF_UNPLACED_NO_ROOF] > table->total / 2)
            verdict->advice = "The GPU's peaks are not known, so its operators were not judged. "
                              "Name the GPU with --device to see what they lose.";
        if (table->times[RF_UNPLACED_NO_SHAPES] > table->total / 2)
            verdict->advice =
                "The trace has no shapes, so its operators were not judged. Record them to see "
                "what the operators lose:\n  torch.profiler.profile(..., record_shapes=True)";
    } else if (worst) {
        verdict->evidence = rf_phrase(
            facts->section, "%s Operators lose %s against %s, and %s of %s loses the most, %s.",
            verdict->evidence, TIME(lost),
            isnan(worst->cost.likely_time) ? "their floors" : "well-tuned ones", worst->tally.name,
            worst->shape ? worst->shape : "one element", TIME(rf_op_lost_time(worst)));
        verdict->working = rf_phrase(facts->section, "%s, %s, + what operators lose %s",
                                     verdict->working, TIME(verdict->saving), TIME(lost));
        verdict->saving += lost;
    }
}
