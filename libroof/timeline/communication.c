/* Kernels that communicate. They spin until every rank has arrived, so they look busy while they
 * wait. */
#include "timeline/findings.h"

/* Parts of names, mangled or not. A plain "AllReduce" is none, since it also names reductions
 * within a block. Kernels that fuse a product with its collective count as computing. */
static const char *const other_libraries[] = {
    /* DeepEP, and DeepSeek's own build of it */
    "deep_ep",
    "dpsk::ep::",
    "4dpsk2ep",
    /* vLLM, SGLang and AITER */
    "cross_device_reduce",
    "quickreduce",
    /* TensorRT-LLM and FlashInfer */
    "ShotAllReduceKernel",
    "allreduce_fusion_kernel",
    "shot_allreduce_kernel",
    /* PyTorch's symmetric memory */
    "shot_all_reduce_kernel",
    "multimem_all_reduce_kernel",
    "multimem_all_gather_kernel",
    /* Transformer Engine, MSCCL++ and NVSHMEM */
    "userbuffers_",
    "mscclpp",
    "nvshmemi_",
    "barrier_on_stream_kernel",
};

rf_communication rf_kernel_communication(rf_str name) {
    rf_str_take(&name, "void ");
    /* Mangled names have the length of each part before it. */
    if (rf_str_take(&name, "_Z")) {
        rf_str_take(&name, "N");
        name = rf_str_skip(name, rf_str_digits(name));
    }
    if (rf_str_starts(name, "nccl") || rf_str_starts(name, "rccl") ||
        rf_str_starts(name, "mscclKernel"))
        return RF_COMMUNICATION_NCCL;
    /* A kernel that computes may take a library's types as arguments. */
    for (size_t i = 1; i < name.length; i++)
        if (name.data[i] == '<' || (name.data[i] == '(' && name.data[i - 1] != ':'))
            name = rf_str_head(name, i);
    for (size_t i = 0; i < RF_COUNT(other_libraries); i++)
        if (rf_str_contains(name, other_libraries[i]))
            return RF_COMMUNICATION_OTHER;
    return RF_COMMUNICATION_NONE;
}

/* Totals do not show what overlaps, but the other work cannot hide more than its own length. */
static rf_verdict exposed_in_totals(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    double other = usage->kernel_time - usage->communication_time + fmax(0, usage->copy_time);
    if (!(usage->communication_time > other))
        return (rf_verdict){.unchecked = usage->communication_time != 0};
    return (rf_verdict){
        rf_phrase(facts->section,
                  "Kernels that communicate take %s, and all other work %s, which is too little "
                  "to hide them. That includes their waiting for other ranks.",
                  TIME(usage->communication_time), TIME(other)),
        usage->communication_time - other, .unchecked = true};
}

rf_verdict rf_rule_exposed_communication(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    if (!usage->gpu)
        return exposed_in_totals(facts);
    if (usage->exposed_communication == 0)
        return (rf_verdict){0};
    rf_verdict verdict = {
        rf_phrase(facts->section,
                  "Kernels that communicate run for %s, and for %s (%s of the span) nothing "
                  "else does. That includes their waiting for other ranks.",
                  TIME(usage->communication_time), TIME(usage->exposed_communication),
                  RF_SHOW(usage->exposed_communication / usage->span, SHARE)),
        usage->exposed_communication, "communicating alone"};
    /* The other libraries carry activations, which no hook on gradients shrinks. */
    if (usage->exposed_nccl < usage->exposed_communication / 2)
        verdict.advice =
            "Compare all ranks first, since they may be waiting for a slow one, or for one with "
            "busier experts. Then split the batch in two, so that one half computes while the "
            "other communicates, or spread the model over fewer GPUs.";
    return verdict;
}
