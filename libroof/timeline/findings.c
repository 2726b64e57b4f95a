#include "timeline/findings.h"

/* A fault is reported if its fix could gain this much. */
static const double WORTHWHILE = 1.1;

double rf_steady_time(const rf_usage *usage) {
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

double rf_gaps_of_kernels(const rf_usage *usage, double count) {
    /* Traces of an H100 show 1 to 1.5 us between kernels that are queued back to back. */
    static const double SPACING = 1.5e-6;
    return usage->gpu ? fmin(count * SPACING, usage->span - usage->busy) : 0;
}

bool rf_case_found(const rf_run_case *facts, rf_problem first, rf_problem end) {
    for (rf_problem problem = first; problem < end; problem++)
        if (facts->found[problem])
            return true;
    return false;
}

const char *rf_pool_advice(const rf_usage *usage) {
    const char *slowest = rf_usage_calls(usage, RF_CALL_ALLOCATE).name;
    if (!slowest || !strstr(slowest, "Async"))
        return NULL;
    return "The pool behind cudaMallocAsync gives its memory back at every synchronise. Raise its "
           "cudaMemPoolAttrReleaseThreshold with cudaMemPoolSetAttribute, or allocate once and "
           "reuse the buffers.";
}

static bool counts(const rf_usage *usage, rf_problem problem, const rf_verdict *verdict) {
    if (!verdict->evidence || problem == RF_GPU_BOUND)
        return verdict->evidence != NULL;
    return verdict->saving > 0 && verdict->saving >= rf_steady_time(usage) * (1 - 1 / WORTHWHILE);
}

/* The other fixes change the host's own work, as torch.compile and CUDA graphs do, or the time that
 * it spends in calls. */
static bool keeps_launches(rf_problem problem) {
    return problem == RF_TENSOR_CORES_UNUSED || problem == RF_UNALIGNED_GEMM ||
           problem == RF_UNFUSED_ATTENTION || problem == RF_LAYOUT_CONVERSIONS ||
           problem == RF_EXCESS_SYNC;
}

/* The problem to report next, or RF_PROBLEM_COUNT. */
static rf_problem next_in_rank(const rf_run_case *facts, const rf_verdict *verdicts) {
    rf_problem best = RF_PROBLEM_COUNT;
    for (rf_problem problem = 0; problem < RF_PROBLEM_COUNT; problem++)
        if (facts->found[problem] &&
            (best == RF_PROBLEM_COUNT || ((problem < RF_GPU_BOUND || verdicts[problem].has_fix) &&
                                          verdicts[problem].saving > verdicts[best].saving)))
            best = problem;
    return best;
}

static double add_finding(roof_value *list, const rf_run_case *facts, rf_problem problem,
                          const rf_verdict *verdict) {
    double span = facts->usage->span;
    /* Where nothing known remains, there is no ceiling to give. */
    double ceiling = verdict->saving < span * (1 - 1e-9) ? span / (span - verdict->saving) : NAN;
    rf_finding finding = {rf_problem_ids[problem], verdict->summary, verdict->evidence,
                          verdict->advice, ceiling};
    rf_finding_add(list, &finding);
    if (verdict->working && isfinite(ceiling))
        rf_step(facts->section, "%s: saving = %s = %s; ceiling = %s / (%s - %s) = %s",
                rf_problem_ids[problem], verdict->working, RF_SHOW(verdict->saving, SECONDS),
                RF_SHOW(span, SECONDS), RF_SHOW(span, SECONDS), RF_SHOW(verdict->saving, SECONDS),
                RF_SHOW(ceiling, FACTOR));
    return ceiling;
}

static rf_verdict judge(const rf_run_case *facts, rf_problem problem) {
    const rf_usage *usage = facts->usage;
    const rf_problem_words *words = &rf_problem_wording[problem];
    rf_run_rule *rule = usage->gpu ? rf_trace_rules[problem] : rf_summary_rules[problem];
    rf_verdict verdict =
        rule && !usage->omits_graphs ? rule(facts) : (rf_verdict){.unchecked = true};
    if (!verdict.summary)
        verdict.summary = words->summary;
    if (!verdict.advice && usage->simulated)
        verdict.advice = words->simulated_advice;
    if (!verdict.advice)
        verdict.advice =
            facts->operators && words->torch_advice ? words->torch_advice : words->advice;
    return verdict;
}

static const char *lead_with(const rf_run_case *facts, rf_problem problem, const char *summary,
                             double ceiling) {
    if (problem < RF_GPU_BOUND && isfinite(ceiling))
        return rf_phrase(facts->section, "%s, and fixing that would gain at most %s.", summary,
                         RF_SHOW(ceiling, FACTOR));
    return rf_phrase(facts->section, "%s%s.", summary,
                     facts->usage->gpu
                         ? ""
                         : ", as far as totals show. They do not tell how long the GPU sits idle");
}

/* Gaps that are false, or whose calls are not in the files, are blamed on nothing. */
static bool has_unjudged_gaps(const rf_usage *usage) {
    return usage->idle.unjudged > usage->span / 10;
}

static const char *lead_without_findings(const rf_usage *usage) {
    if (has_unjudged_gaps(usage))
        return "Records are missing from the files, so the idle time cannot be explained.";
    if (usage->omits_graphs)
        return "The totals lack the kernels of the CUDA graphs, so they cannot show a fault.";
    if (!usage->gpu && !usage->has_kernels)
        return "These totals show no fault, but they lack the kernels and the GPU's idle time.";
    return usage->gpu
               ? "No single cause takes a tenth of the time."
               : "The totals show no fault, but they do not tell how long the GPU sits idle.";
}

const char *rf_timeline_findings(roof_value *section, const rf_usage *usage,
                                 const rf_op_table *operators, double link) {
    rf_run_case facts = {usage, operators, section, link, {false}};
    rf_verdict verdicts[RF_PROBLEM_COUNT];
    /* Only a PyTorch trace has the first problems, so they are no words of any other's findings. */
    rf_problem first = operators ? 0 : RF_LAYOUT_CONVERSIONS;
    roof_value *list = rf_findings(section, rf_problem_ids + first);
    for (rf_problem problem = first; problem < RF_PROBLEM_COUNT; problem++) {
        verdicts[problem] = judge(&facts, problem);
        facts.found[problem] = counts(usage, problem, &verdicts[problem]);
        if (facts.found[problem] && keeps_launches(problem))
            rf_limit_by_host(&facts, &verdicts[problem]);
        if (!facts.found[problem] && (verdicts[problem].unchecked || has_unjudged_gaps(usage)))
            rf_finding_unchecked(list, rf_problem_ids[problem]);
    }
    const char *lead = NULL;
    for (rf_problem problem; (problem = next_in_rank(&facts, verdicts)) != RF_PROBLEM_COUNT;) {
        double ceiling = add_finding(list, &facts, problem, &verdicts[problem]);
        facts.found[problem] = false;
        lead = lead ? lead : lead_with(&facts, problem, verdicts[problem].summary, ceiling);
    }
    return lead ? lead : lead_without_findings(usage);
}
