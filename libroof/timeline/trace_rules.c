/* The findings of a trace. Each saving is what its fix removes if everything else stays as it is.
 */
#include "timeline/findings.h"

static rf_verdict idle_in(const rf_run_case *facts, rf_idle_share blamed, const char *where,
                          const char *more) {
    if (blamed.gaps == 0)
        return (rf_verdict){0};
    return (rf_verdict){
        rf_phrase(facts->section, "The GPU is idle for %s (%s of the span) in %s %s %s.%s",
                  TIME(blamed.time), RF_SHOW(blamed.time / facts->usage->span, SHARE),
                  RF_SHOW(blamed.gaps, COUNT), blamed.gaps == 1 ? "gap" : "gaps", where, more),
        blamed.time, "its gaps"};
}

static rf_verdict allocation_in_loop(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    if (!usage->idle.explained)
        return (rf_verdict){.unchecked = true};
    rf_verdict verdict =
        idle_in(facts, usage->idle.allocation, "in which the host allocates or frees",
                rf_phrase(facts->section, " It allocates, submits work and frees %s times.",
                          RF_SHOW(usage->allocation_rounds, COUNT)));
    verdict.advice = rf_pool_advice(usage);
    return verdict;
}

static const char *mean_kernel(const rf_run_case *facts) {
    rf_activity_sum kernels = facts->usage->traffic[RF_TRAFFIC_KERNELS].all;
    if (kernels.count == 0)
        return "";
    return rf_phrase(facts->section, " A kernel runs for %s on average.",
                     TIME(kernels.time / kernels.count));
}

/* Without its waits the host also runs ahead by their length, which closes later gaps. */
static rf_verdict excess_torch_sync(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    rf_activity_sum reads = usage->traffic[RF_TRAFFIC_SMALL].out;
    rf_time_tally waits = rf_usage_calls(usage, RF_CALL_SYNC);
    double later = fmin(usage->idle.launch.time, waits.total - waits.max);
    if (usage->idle.sync.gaps < RF_MANY / 2.0)
        return (rf_verdict){0};
    rf_verdict verdict =
        idle_in(facts, usage->idle.sync, "around waits of the host",
                rf_phrase(facts->section, " It waits %s times, and reads %s small results back.",
                          RF_SHOW(waits.calls, COUNT), RF_SHOW(reads.count, COUNT)));
    verdict.working = rf_phrase(facts->section,
                                "its gaps %s + reading back %s + gaps that running ahead closes %s",
                                TIME(verdict.saving), TIME(reads.time), TIME(later));
    if (later > verdict.saving / 4)
        verdict.evidence = rf_phrase(facts->section,
                                     "%s Without the waits it would run ahead of the GPU, which "
                                     "could close another %s of gaps between launches.",
                                     verdict.evidence, TIME(later));
    verdict.saving += reads.time + later;
    verdict.launches_saved = reads.count;
    return verdict;
}

static rf_verdict excess_sync(const rf_run_case *facts) {
    const rf_idle *idle = &facts->usage->idle;
    if (idle->explained && facts->usage->from_torch)
        return excess_torch_sync(facts);
    if (!idle->explained || idle->sync.gaps < RF_MANY)
        return (rf_verdict){.unchecked = !idle->explained};
    const char *more = mean_kernel(facts);
    if (idle->causes[RF_IDLE_LAUNCHING] > facts->usage->kernel_busy)
        more = rf_phrase(
            facts->section,
            "%s Launches alone leave it idle for %s, which takes a graph or fusing to remove.",
            more, TIME(idle->causes[RF_IDLE_LAUNCHING]));
    return idle_in(facts, idle->sync, "in which the host ends a wait and only then submits more",
                   more);
}

static rf_verdict launch_bound(const rf_run_case *facts) {
    const rf_idle *idle = &facts->usage->idle;
    if (idle->launch.gaps < RF_MANY)
        return (rf_verdict){0};
    rf_verdict verdict = idle_in(facts, idle->launch,
                                 rf_phrase(facts->section, "of %s on average between launches",
                                           TIME(idle->launch.time / idle->launch.gaps)),
                                 mean_kernel(facts));
    /* A graph also does away with the pauses and allocations between the launches. */
    double pauses = idle->host.time - idle->loading + idle->queue.time + idle->setup.time;
    if (facts->usage->from_torch && pauses > 0 && pauses < idle->launch.time / 2) {
        verdict.saving += pauses;
        verdict.evidence = rf_phrase(facts->section, "%s Longer pauses among the launches add %s.",
                                     verdict.evidence, TIME(pauses));
        verdict.working = rf_phrase(facts->section, "its gaps %s + longer pauses among them %s",
                                    TIME(idle->launch.time), TIME(pauses));
    }
    if (idle->between_graphs > idle->launch.time / 2)
        verdict.advice = "The work is in CUDA graphs already, and the gaps lie between them. "
                         "Capture more of the step in one graph, or give each graph more work.";
    return verdict;
}

static rf_verdict host_bound(const rf_run_case *facts) {
    const rf_idle *idle = &facts->usage->idle;
    if (!idle->explained)
        return idle_in(
            facts, idle->host, "too long for a launch to explain",
            " Only the API trace can tell whether the host is in CUDA or in its own code.");
    if (idle->loading > idle->host.time / 2) {
        rf_verdict verdict = idle_in(
            facts, idle->host, "in which the host runs its own code",
            rf_phrase(facts->section, " The data loader takes %s of that.", TIME(idle->loading)));
        verdict.summary = "The GPU waits for the data loader";
        verdict.advice =
            "Load batches ahead in other processes, with more workers if you have some already, "
            "and move decoding or augmentation to the GPU if that is not enough:\n"
            "  DataLoader(..., num_workers=8, pin_memory=True, persistent_workers=True)";
        return verdict;
    }
    const rf_gap *longest = &idle->longest[0];
    bool named = longest->range && longest->cause == RF_IDLE_OWN_WORK;
    /* The host's own page faults look like its code, and go with the other faults. */
    rf_idle_share pauses = idle->host;
    pauses.time -= facts->found[RF_PAGE_FAULTS] ? idle->pauses_beside[RF_TRAFFIC_FAULTS] : 0;
    rf_verdict verdict =
        idle_in(facts, pauses, "in which the host runs its own code",
                named ? rf_phrase(facts->section, " The longest is in the %srange '%s'.",
                                  facts->usage->from_torch ? "" : "NVTX ", longest->range)
                      : "");
    if (facts->usage->from_torch && idle->before_uploads > idle->host.time / 2)
        verdict.advice = "The gaps end with copies to the GPU, so the host is probably preparing "
                         "inputs. Prepare the next batch in other processes while the GPU works on "
                         "this one:\n  DataLoader(..., num_workers=8, pin_memory=True)";
    return verdict;
}

static rf_verdict queue_waits(const rf_run_case *facts) {
    const rf_idle *idle = &facts->usage->idle;
    if (!idle->explained)
        return (rf_verdict){.unchecked = true};
    return idle_in(facts, idle->queue, "although the host has submitted the next work", "");
}

static const char *share_of_steady(const rf_run_case *facts, const char *what, double busy) {
    double steady = rf_steady_time(facts->usage);
    return rf_phrase(facts->section, "%s run for %s, %s of the span%s.", what, TIME(busy),
                     RF_SHOW(fmin(1, busy / steady), SHARE),
                     steady < 0.999 * facts->usage->span ? " without its set-up" : "");
}

static bool copies_set_the_pace(const rf_usage *usage) {
    return usage->copy_busy > fmax(usage->kernel_busy, rf_steady_time(usage) / 2);
}

/* Most of the kernels' time is hidden behind copies, and the GPU seldom rests. */
static bool is_pipeline(const rf_usage *usage) {
    double overlap = usage->kernel_busy + usage->copy_busy - usage->busy;
    return overlap > usage->kernel_busy / 2 && usage->busy >= RF_ROOF_SHARE * rf_steady_time(usage);
}

/* A pipeline has a slowest stage too, but that is no fault. */
static rf_verdict copy_bound(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    if (rf_case_found(facts, RF_PAGEABLE_COPIES, RF_COPY_BOUND) || !copies_set_the_pace(usage) ||
        (usage->kernel_busy > 0 && is_pipeline(usage)))
        return (rf_verdict){0};
    return (rf_verdict){share_of_steady(facts, "Copies", usage->copy_busy),
                        usage->busy - usage->kernel_busy, "copying alone"};
}

/* A simulation knows the faults inside its kernels, so the best of their fixes is the verdict's. */
static void add_kernel_fix(const rf_run_case *facts, rf_verdict *verdict) {
    const roof_value *best = roof_value_find(facts->section, "kernel_gains.0");
    const char *finding = roof_value_text(roof_value_find(best, "finding"));
    double saving = roof_value_number(roof_value_find(best, "max_saving"));
    if (!finding || !(saving > verdict->saving))
        return;
    verdict->evidence =
        rf_phrase(facts->section, "%s Fixing %s in one of them would save at most %s.",
                  verdict->evidence, finding, TIME(saving));
    verdict->saving = saving;
    verdict->working = "that of the best fix of a kernel";
    verdict->has_fix = true;
}

/* Kernels fill the time, or they do with the copies and nothing is wrong. */
static rf_verdict gpu_bound(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    double steady = rf_steady_time(usage);
    double busy = rf_case_found(facts, 0, RF_GPU_BOUND)
                      ? usage->compute_busy
                      : usage->busy - usage->exposed_communication;
    /* A finding about operators says more than that they keep the GPU busy. */
    if (rf_case_found(facts, 0, RF_EXPOSED_COMMUNICATION) && facts->operators)
        return (rf_verdict){0};
    if (facts->found[RF_PAGE_FAULTS] || usage->compute_busy == 0 || busy < RF_ROOF_SHARE * steady)
        return (rf_verdict){0};
    rf_verdict verdict = {
        share_of_steady(facts, usage->communication_time > 0 ? "Kernels that compute" : "Kernels",
                        usage->compute_busy),
        fmax(0, steady - usage->compute_busy), "all time but the kernels' and the set-up"};
    if (copies_set_the_pace(usage) && is_pipeline(usage)) {
        verdict.summary = "Copies and kernels overlap, and keep the GPU busy";
        verdict.evidence = rf_phrase(facts->section, "%s %s", verdict.evidence,
                                     share_of_steady(facts, "Copies", usage->copy_busy));
        verdict.advice =
            "The pipeline works, and the copies set its pace. To go faster, move "
            "fewer bytes: keep data on the GPU between steps, or send a narrower type.";
    } else if (facts->operators && !rf_case_found(facts, 0, RF_GPU_BOUND)) {
        rf_add_operator_losses(facts, &verdict);
    } else if (usage->simulated) {
        add_kernel_fix(facts, &verdict);
    }
    return verdict;
}

static rf_verdict late_setup(const rf_run_case *facts) {
    const rf_idle *idle = &facts->usage->idle;
    if (!idle->explained)
        return (rf_verdict){.unchecked = true};
    return idle_in(facts, idle->setup,
                   facts->usage->steps.warm_up
                       ? "in which the host warms up"
                       : "in which the host loads modules or makes first allocations",
                   "");
}

rf_run_rule *const rf_trace_rules[RF_PROBLEM_COUNT] = {
    [RF_TENSOR_CORES_UNUSED] = rf_rule_tensor_cores_unused,
    [RF_UNALIGNED_GEMM] = rf_rule_unaligned_gemm,
    [RF_UNFUSED_ATTENTION] = rf_rule_unfused_attention,
    [RF_UNFUSED_POINTWISE] = rf_rule_unfused_pointwise,
    [RF_LAYOUT_CONVERSIONS] = rf_rule_layout_conversions,
    [RF_EXPOSED_COMMUNICATION] = rf_rule_exposed_communication,
    [RF_PAGEABLE_COPIES] = rf_rule_pageable_copies,
    [RF_SMALL_COPIES] = rf_rule_small_copies,
    [RF_NO_OVERLAP] = rf_rule_no_overlap,
    [RF_PAGE_FAULTS] = rf_rule_page_faults,
    [RF_ALLOCATION_IN_LOOP] = allocation_in_loop,
    [RF_EXCESS_SYNC] = excess_sync,
    [RF_LAUNCH_BOUND] = launch_bound,
    [RF_HOST_BOUND] = host_bound,
    [RF_QUEUE_WAITS] = queue_waits,
    [RF_GPU_BOUND] = gpu_bound,
    [RF_COPY_BOUND] = copy_bound,
    [RF_LATE_SETUP] = late_setup,
};
