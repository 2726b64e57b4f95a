/* The finding about layouts, which needs only the kernels' names. */
#include "timeline/findings.h"

/* Copies that PyTorch makes to change which dimension is contiguous. */
static rf_activity_sum transposing_copies(const rf_op_table *table) {
    rf_activity_sum copies = {0};
    for (size_t i = 0; table && i < table->ops.count; i++) {
        const rf_op_usage *op = &table->ops.items[i];
        copies.count += op->work.transposes ? op->tally.calls : 0;
        copies.time += op->work.transposes ? op->tally.total : 0;
    }
    return copies;
}

/* Norms and pooling have other kernels for the other layout, which may make up what these lose. */
static double lost_on_images(const rf_op_table *table) {
    double lost = 0;
    for (size_t i = 0; table && i < table->ops.count; i++)
        lost +=
            table->ops.items[i].work.on_images ? fmax(0, rf_op_lost_time(&table->ops.items[i])) : 0;
    return lost;
}

rf_verdict rf_rule_layout_conversions(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    rf_activity_sum copies = transposing_copies(facts->operators), all = copies;
    for (size_t i = 0; i < usage->kernel_count; i++) {
        const rf_time_tally *kernel = &usage->kernels[i].tally;
        bool converts = rf_kernel_converts_layout(rf_str_of(kernel->name));
        all.count += converts ? kernel->calls : 0;
        all.time += converts ? kernel->total : 0;
    }
    if (all.count == 0)
        return (rf_verdict){.unchecked = !usage->has_kernels};
    double gaps = rf_gaps_of_kernels(usage, all.count);
    /* Those alone are no sign of this problem, so they add no more than the conversions take. */
    double lost = fmin(all.time - copies.time, lost_on_images(facts->operators));
    rf_verdict verdict = {
        rf_phrase(facts->section, "%s kernels do nothing but rearrange tensors, and take %s.",
                  RF_SHOW(all.count, COUNT), TIME(all.time)),
        fmin(all.time + lost, usage->busy) + gaps,
        rf_phrase(facts->section,
                  "those kernels %s + the gaps beside them %s + what norms and pooling lose %s",
                  TIME(all.time), TIME(gaps), TIME(lost)),
        .launches_saved = all.count};
    if (copies.time > all.time / 2)
        verdict.advice = "Drop .contiguous() after a transpose or permute, since products take "
                         "strided inputs, and keep one memory format throughout the model. The "
                         "compiler folds what remains into neighbouring kernels:\n"
                         "  model = torch.compile(model)";
    return verdict;
}
