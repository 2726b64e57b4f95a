#include "timeline/findings.h"

/* A fault is reported if its fix could gain this much. */
static const double WORTHWHILE = 1.1;

static const char *const ids[RF_PROBLEM_COUNT + 1] = {
    [RF_PAGEABLE_COPIES] = "pageable-copies",
    [RF_SMALL_COPIES] = "small-copies",
    [RF_NO_OVERLAP] = "no-overlap",
    [RF_PAGE_FAULTS] = "page-faults",
    [RF_ALLOCATION_IN_LOOP] = "allocation-in-loop",
    [RF_EXCESS_SYNC] = "excess-sync",
    [RF_LAUNCH_BOUND] = "launch-bound",
    [RF_HOST_BOUND] = "host-bound",
    [RF_QUEUE_WAITS] = "queue-waits",
    [RF_GPU_BOUND] = "gpu-bound",
    [RF_COPY_BOUND] = "copy-bound",
    [RF_LATE_SETUP] = "late-setup",
};

static const struct {
    const char *summary, *advice;
} wording[RF_PROBLEM_COUNT] = {
    [RF_PAGEABLE_COPIES] =
        {"Copies go through pageable host memory",
         "Pin the host buffers: allocate them once with cudaMallocHost, or register them with "
         "cudaHostRegister (pin_memory=True in PyTorch). The driver then skips its staging copy, "
         "and cudaMemcpyAsync can overlap with kernels."},
    [RF_SMALL_COPIES] =
        {"Data moves in many separate copies",
         "Batch them: pack the pieces into one pinned buffer and copy that, or keep the data on "
         "the "
         "GPU. Every copy has a fixed cost of several microseconds, whatever its size."},
    [RF_NO_OVERLAP] =
        {"Copies and kernels take turns",
         "Split the work into chunks and deal them out to three or four streams, with "
         "cudaMemcpyAsync on pinned memory. One chunk then comes in while another is computed and "
         "a third goes out."},
    [RF_PAGE_FAULTS] =
        {"Unified memory moves page by page, on demand",
         "Call cudaMemPrefetchAsync before the kernel, and again before the host reads the result, "
         "or initialise the data on the GPU."},
    [RF_ALLOCATION_IN_LOOP] =
        {"Memory is allocated and freed inside the loop",
         "Allocate once and reuse the buffers, or draw on a memory pool with cudaMallocAsync and "
         "cudaFreeAsync. cudaFree also waits for the GPU, so the host cannot run ahead."},
    [RF_EXCESS_SYNC] =
        {"The host waits for the GPU too often",
         "Synchronise only where the host needs a result: work in one stream already runs in "
         "order, and cudaStreamWaitEvent orders two streams. Reading a value back (.item() in "
         "PyTorch) waits too. If the kernels are short, go on to a CUDA graph."},
    [RF_LAUNCH_BOUND] =
        {"Kernels finish faster than they can be launched",
         "Record the sequence as a CUDA graph and launch that, fuse neighbouring kernels, or give "
         "each launch more work."},
    [RF_HOST_BOUND] =
        {"The GPU waits for the host",
         "Prepare the next batch while the GPU works on this one, in another thread if need be, or "
         "move that work to the GPU. NVTX ranges around the host's code give the gaps names."},
    [RF_QUEUE_WAITS] =
        {"Submitted work waits before it starts",
         "Look for a cudaStreamWaitEvent on another GPU, a host function in the stream, or another "
         "process that shares this GPU."},
    [RF_GPU_BOUND] = {"Kernels keep the GPU busy", "The timeline has little more to give. Profile "
                                                   "the top kernels with Nsight Compute and run "
                                                   "'roofcalc diagnose' on its output."},
    [RF_COPY_BOUND] = {"Copies take more time than kernels",
                       "Move fewer bytes: keep data on the GPU between steps, or send a narrower "
                       "type. Faster kernels would gain less."},
    [RF_LATE_SETUP] =
        {"One-off set-up falls inside the span",
         "It is paid once, and is no fault of the loop. To see the steady state, cut it off with "
         "--from, or warm up before cudaProfilerStart and record with "
         "--capture-range=cudaProfilerApi."},
};

double rf_time_at_stake(const rf_usage *usage) {
    if (usage->gpu)
        return usage->span - usage->idle.setup.time;
    double calls = 0;
    for (const rf_call_usage *call = usage->api; call < usage->api + usage->api_count; call++) {
        /* The longest call of any other function may hold the start-up. */
        bool waits = call->purpose == RF_CALL_COPY || call->purpose == RF_CALL_SYNC;
        calls += call->tally.total - (waits ? 0 : fmax(0, call->tally.max));
    }
    return fmax(calls, fmax(usage->kernel_time, usage->copy_time));
}

bool rf_case_found(const rf_run_case *facts, rf_problem first, rf_problem end) {
    for (rf_problem problem = first; problem < end; problem++)
        if (facts->found[problem])
            return true;
    return false;
}

static bool counts(const rf_usage *usage, rf_problem problem, const rf_verdict *verdict) {
    if (!verdict->evidence || problem == RF_GPU_BOUND)
        return verdict->evidence != NULL;
    return verdict->saving > 0 && verdict->saving >= rf_time_at_stake(usage) * (1 - 1 / WORTHWHILE);
}

/* The problem to report next, or RF_PROBLEM_COUNT. */
static rf_problem next_in_rank(const rf_run_case *facts, const rf_verdict *verdicts) {
    rf_problem best = RF_PROBLEM_COUNT;
    for (rf_problem problem = 0; problem < RF_PROBLEM_COUNT; problem++)
        if (facts->found[problem] &&
            (best == RF_PROBLEM_COUNT ||
             (problem < RF_GPU_BOUND && verdicts[problem].saving > verdicts[best].saving)))
            best = problem;
    return best;
}

static double add_finding(roof_value *list, const rf_run_case *facts, rf_problem problem,
                          const rf_verdict *verdict) {
    double span = facts->usage->span;
    /* Where nothing known remains, there is no ceiling to give. */
    double ceiling = verdict->saving < span * (1 - 1e-9) ? span / (span - verdict->saving) : NAN;
    rf_finding finding = {ids[problem], verdict->summary, verdict->evidence, verdict->advice,
                          ceiling};
    rf_finding_add(list, &finding);
    if (verdict->working && isfinite(ceiling))
        rf_step(facts->section, "%s: saving = %s = %s; ceiling = %s / (%s - %s) = %s", ids[problem],
                verdict->working, RF_SHOW(verdict->saving, SECONDS), RF_SHOW(span, SECONDS),
                RF_SHOW(span, SECONDS), RF_SHOW(verdict->saving, SECONDS),
                RF_SHOW(ceiling, FACTOR));
    return ceiling;
}

const char *rf_timeline_findings(roof_value *section, const rf_usage *usage, double link) {
    rf_run_rule *const *rules = usage->gpu ? rf_trace_rules : rf_summary_rules;
    rf_run_case facts = {usage, section, link, {false}};
    rf_verdict verdicts[RF_PROBLEM_COUNT];
    roof_value *list = rf_findings(section, ids);
    for (rf_problem problem = 0; problem < RF_PROBLEM_COUNT; problem++) {
        verdicts[problem] =
            rules[problem] ? rules[problem](&facts) : (rf_verdict){.unchecked = true};
        if (!verdicts[problem].summary) {
            verdicts[problem].summary = wording[problem].summary;
            verdicts[problem].advice = wording[problem].advice;
        }
        facts.found[problem] = counts(usage, problem, &verdicts[problem]);
        if (!facts.found[problem] && verdicts[problem].unchecked)
            rf_finding_unchecked(list, ids[problem]);
    }
    const char *lead = NULL;
    for (rf_problem problem; (problem = next_in_rank(&facts, verdicts)) != RF_PROBLEM_COUNT;) {
        double ceiling = add_finding(list, &facts, problem, &verdicts[problem]);
        facts.found[problem] = false;
        if (!lead && problem < RF_GPU_BOUND && isfinite(ceiling))
            lead = rf_phrase(section, "%s: fixing that gains at most %s.",
                             verdicts[problem].summary, RF_SHOW(ceiling, FACTOR));
        else if (!lead)
            lead = rf_phrase(
                section, "%s%s.", verdicts[problem].summary,
                usage->gpu
                    ? ""
                    : ", as far as totals show. They do not tell how long the GPU sits idle");
    }
    if (lead)
        return lead;
    return usage->gpu
               ? "No one cause takes a tenth of the time."
               : "The totals show no fault, but they do not tell how long the GPU sits idle.";
}
