/* How long the host needs to launch the run's work, however fast the GPU is. */
#include "timeline/findings.h"

/* The host's time varies by about this much between two runs of one program. */
static const double FASTEST_HOST = 0.8;

/* The time of a thread that is not spent waiting. A launch that takes long is waiting for room in
 * the queue, and a long stretch without calls may be a wait that the trace does not show, so
 * each counts only up to a limit. */
static double working_time(const rf_host *host, const rf_call *launch, rf_interval between) {
    double own = rf_duration(between), in_calls = 0;
    rf_calls calls = rf_host_calls_from(host, launch->thread, between.start, launch);
    for (const rf_call *call = calls.first; call < calls.end && call->time.start < between.end;
         call++) {
        double time = rf_seconds(rf_shared_time(call->time, between));
        own -= time;
        in_calls += rf_call_purpose(host, call) == RF_CALL_LAUNCH ? fmin(time, RF_LONG_PAUSE) : 0;
        /* A thread that polls is waiting too. */
        if (call - calls.first > RF_MANY * RF_MANY)
            return 0;
    }
    return in_calls + fmin(fmax(0, own), RF_LONG_TORCH_PAUSE);
}

static double launching_time(const rf_usage *usage) {
    double time = 0;
    int64_t reached = INT64_MIN;
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_call *launch = rf_host_submitter(usage->host, &usage->activities[i]);
        if (!launch || launch->time.start <= reached)
            continue;
        /* The host may have run ahead before the span began, which a faster run can do too. */
        if (reached >= usage->interval.start)
            time += working_time(usage->host, launch, (rf_interval){reached, launch->time.start});
        reached = launch->time.start;
    }
    return time;
}

void rf_limit_by_host(const rf_run_case *facts, rf_verdict *verdict) {
    const rf_usage *usage = facts->usage;
    if (!usage->from_torch || !usage->idle.explained || !(verdict->saving > 0))
        return;
    double staying = fmax(0, 1 - verdict->launches_saved / (double)usage->activity_count);
    double least = FASTEST_HOST * staying * launching_time(usage);
    if (usage->span - verdict->saving >= least)
        return;
    verdict->evidence = rf_phrase(
        facts->section,
        "%s The host would still need about %s to launch the work, which limits the gain.",
        verdict->evidence, TIME(least));
    if (verdict->saving < usage->span)
        verdict->evidence = rf_phrase(
            facts->section,
            "%s It launches faster without the profiler, and then the gain may reach %s.",
            verdict->evidence, RF_SHOW(usage->span / (usage->span - verdict->saving), FACTOR));
    verdict->working = rf_phrase(facts->section, "min(%s, span - the host's launches %s)",
                                 verdict->working, TIME(least));
    verdict->saving = usage->span - least;
}
