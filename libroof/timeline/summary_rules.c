/* The findings that totals allow. They hold no order of events, so there is no span and no ceiling;
 * a saving only ranks. A function's longest call is never blamed, as it may hold the start-up. */
#include "timeline/findings.h"

static const rf_verdict UNCHECKED = {.unchecked = true};

/* Pinned copies reach some 80% of a link's nominal rate, and pageable ones rarely half. */
static const double PAGEABLE_LINK_SHARE = 0.4;
/* A launch that takes longer on average was waiting for room in the queue. */
static const double SLOWEST_LAUNCH = 50e-6;
/* Copies that take longer on average are large, even at 2 GB/s. */
static const double SLOWEST_SMALL_COPY = RF_SMALL_COPY / 2e9;

static double repeated_time(const rf_usage *usage, rf_api_purpose purpose) {
    rf_time_tally calls = rf_usage_calls(usage, purpose);
    return calls.total - calls.max;
}

/* The time for which the host may have waited for kernels in other calls than a synchronise. */
static double hidden_waits(const rf_usage *usage) {
    return fmax(0, usage->kernel_time - rf_usage_calls(usage, RF_CALL_SYNC).total);
}

/* The kinds of copy over the link whose average size lies in a range. An unknown size is in all. */
static rf_activity_sum copies_sized(const rf_usage *usage, bool managed, double least,
                                    double most) {
    rf_activity_sum flow = {0};
    for (size_t i = 0; i < usage->copy_count; i++) {
        const rf_copy_usage *copy = &usage->copies[i];
        double size = copy->bytes / copy->count;
        if (!rf_works[copy->work].crosses_link || rf_works[copy->work].managed != managed ||
            size < least || size >= most)
            continue;
        flow.count += copy->count;
        flow.time += copy->time;
        flow.bytes += copy->bytes;
    }
    return flow;
}

/* Of the copies that are large or of an unknown size. */
static bool surely_large(rf_activity_sum copies) {
    return copies.bytes > 0 || copies.time > copies.count * SLOWEST_SMALL_COPY;
}

static double asynchronous_copy_calls(const rf_usage *usage) {
    double time = 0;
    for (size_t i = 0; i < usage->api_count; i++)
        if (usage->api[i].purpose == RF_CALL_COPY &&
            rf_str_contains(rf_str_of(usage->api[i].tally.name), "Async"))
            time += usage->api[i].tally.total;
    return time;
}

static rf_verdict pageable_copies(const rf_run_case *facts) {
    rf_activity_sum copies = copies_sized(facts->usage, false, RF_SMALL_COPY, INFINITY);
    double blocked = asynchronous_copy_calls(facts->usage), rate = copies.bytes / copies.time;
    rf_verdict verdict = {.saving = copies.time - fmax(0, copies.bytes / facts->link),
                          .unchecked = !facts->usage->has_copies || copies.count > 0};
    if (surely_large(copies) && blocked >= RF_ROOF_SHARE * copies.time)
        verdict.evidence =
            rf_phrase(facts->section,
                      "Probably so: asynchronous copy calls hold the host for %s, and "
                      "the copies take %s%s%s. With pinned memory they return at once.",
                      TIME(blocked), TIME(copies.time), rate > 0 ? ", at " : "",
                      rate > 0 ? RF_SHOW(rate, BYTES_PER_SECOND) : "");
    else if (rate < PAGEABLE_LINK_SHARE * facts->link)
        verdict.evidence =
            rf_phrase(facts->section,
                      "Probably so, unless the slot is slower than the GPU: %s move at "
                      "%s, %s of the link.",
                      RF_SHOW(copies.bytes, BYTES), RF_SHOW(rate, BYTES_PER_SECOND),
                      RF_SHOW(rate / facts->link, SHARE));
    return verdict;
}

static rf_verdict small_copies(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    rf_activity_sum small = copies_sized(usage, false, 0, RF_SMALL_COPY);
    rf_activity_sum large = copies_sized(usage, false, RF_SMALL_COPY, INFINITY);
    rf_time_tally calls = rf_usage_calls(usage, RF_CALL_COPY);
    /* A blocking copy's call also holds the wait for the kernels before it. */
    double in_calls = calls.total - calls.max - hidden_waits(usage);
    rf_verdict verdict = {.unchecked = !usage->has_copies || small.count + large.count >= RF_MANY};
    if (small.count >= RF_MANY && small.bytes > 0) {
        verdict.saving = fmax(small.time, in_calls - large.time);
        verdict.evidence =
            rf_phrase(facts->section, "%s copies of %s on average cost about %s.",
                      RF_SHOW(small.count, COUNT), RF_SHOW(round(small.bytes / small.count), BYTES),
                      TIME(verdict.saving));
    } else if (calls.calls >= RF_MANY * RF_MANY && !surely_large(large)) {
        verdict.saving = in_calls;
        verdict.evidence = rf_phrase(
            facts->section,
            "%s copy calls take %s, %s each. Their sizes are not known, and "
            "a blocking copy also waits for the kernels before it.",
            RF_SHOW(calls.calls, COUNT), TIME(calls.total), TIME(calls.total / calls.calls));
    }
    return verdict;
}

static rf_verdict no_overlap(const rf_run_case *facts) {
    return (rf_verdict){.unchecked = !facts->usage->has_copies ||
                                     copies_sized(facts->usage, false, 0, INFINITY).count > 0};
}

static rf_verdict page_faults(const rf_run_case *facts) {
    /* Prefetches are whole blocks, but for the ends of an allocation. */
    rf_activity_sum pages = copies_sized(facts->usage, true, 0, RF_MANAGED_BLOCK / 2.0);
    if (pages.count < RF_MANY || !(pages.bytes > 0))
        return (rf_verdict){.unchecked = !facts->usage->has_copies || pages.count > 0};
    return (rf_verdict){rf_phrase(facts->section, "%s migrations of %s on average take %s.",
                                  RF_SHOW(pages.count, COUNT),
                                  RF_SHOW(round(pages.bytes / pages.count), BYTES),
                                  TIME(pages.time)),
                        pages.time, .unchecked = true};
}

static rf_verdict allocation_in_loop(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    rf_time_tally allocations = rf_usage_calls(usage, RF_CALL_ALLOCATE);
    rf_time_tally frees = rf_usage_calls(usage, RF_CALL_FREE);
    double submissions =
        rf_usage_calls(usage, RF_CALL_LAUNCH).calls + rf_usage_calls(usage, RF_CALL_COPY).calls;
    double rounds = fmin(fmin(allocations.calls, frees.calls), submissions);
    if (rounds < RF_MANY)
        return (rf_verdict){.unchecked = !usage->has_api || allocations.calls > 2};
    /* A free also waits for the kernels before it. */
    double time = repeated_time(usage, RF_CALL_ALLOCATE) +
                  fmax(0, repeated_time(usage, RF_CALL_FREE) - hidden_waits(usage));
    return (rf_verdict){rf_phrase(facts->section,
                                  "Probably so: %s allocations and %s frees take %s, without the "
                                  "longest of each. Only a trace tells them from a long set-up.",
                                  RF_SHOW(allocations.calls, COUNT), RF_SHOW(frees.calls, COUNT),
                                  TIME(time)),
                        time, .unchecked = true, .advice = rf_pool_advice(usage)};
}

/* A synchronise costs only the time by which it outlasts the GPU's work. */
static rf_verdict excess_sync(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    rf_time_tally syncs = rf_usage_calls(usage, RF_CALL_SYNC);
    rf_time_tally launches = rf_usage_calls(usage, RF_CALL_LAUNCH);
    double work = usage->kernel_time + fmax(0, usage->copy_time);
    if (syncs.calls < RF_MANY || syncs.calls < launches.calls / 2 || launches.calls < RF_MANY ||
        isnan(work))
        return (rf_verdict){.unchecked = !usage->has_api || syncs.calls >= RF_MANY};
    return (rf_verdict){
        rf_phrase(facts->section,
                  "%s synchronises for %s launches take %s, while the GPU works for %s.",
                  RF_SHOW(syncs.calls, COUNT), RF_SHOW(launches.calls, COUNT), TIME(syncs.total),
                  TIME(work)),
        fmax(0, syncs.total - work) + repeated_time(usage, RF_CALL_LAUNCH), .unchecked = true};
}

static rf_verdict launch_bound(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    rf_time_tally launches = rf_usage_calls(usage, RF_CALL_LAUNCH);
    double time = repeated_time(usage, RF_CALL_LAUNCH);
    if (launches.calls < RF_MANY || time / launches.calls > SLOWEST_LAUNCH || !usage->has_kernels ||
        facts->found[RF_EXCESS_SYNC])
        return (rf_verdict){.unchecked = !usage->has_api || launches.calls >= RF_MANY};
    return (rf_verdict){
        rf_phrase(facts->section,
                  "%s launches take the host %s, and their kernels run for only %s.",
                  RF_SHOW(launches.calls, COUNT), TIME(time), TIME(usage->kernel_time)),
        time - usage->kernel_time, .unchecked = true};
}

/* A host that waits for nearly all of the kernels' time has submitted them well ahead. */
static rf_verdict gpu_bound(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    double waits = rf_usage_calls(usage, RF_CALL_SYNC).total;
    double work = usage->kernel_time + fmax(0, usage->copy_time);
    double computing = usage->kernel_time - usage->communication_time;
    if (rf_case_found(facts, 0, RF_GPU_BOUND) || !(computing >= RF_ROOF_SHARE * work) ||
        !(waits >= RF_ROOF_SHARE * usage->kernel_time) || waits == 0)
        return UNCHECKED;
    return (rf_verdict){.evidence =
                            rf_phrase(facts->section,
                                      "As far as totals show: kernels run for %s, and the host "
                                      "waits %s for them, which is no cost. Its own work "
                                      "between calls cannot be seen.",
                                      TIME(usage->kernel_time), TIME(waits))};
}

static rf_verdict copy_bound(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    if (rf_case_found(facts, RF_PAGEABLE_COPIES, RF_COPY_BOUND) ||
        !(usage->copy_time > usage->kernel_time) || usage->copy_time <= rf_steady_time(usage) / 2)
        return UNCHECKED;
    return (rf_verdict){
        rf_phrase(facts->section,
                  "Copies take %s, and kernels %s. Totals do not show whether they overlap.",
                  TIME(usage->copy_time), TIME(usage->kernel_time)),
        usage->copy_time, .unchecked = true};
}

rf_run_rule *const rf_summary_rules[RF_PROBLEM_COUNT] = {
    [RF_LAYOUT_CONVERSIONS] = rf_rule_layout_conversions,
    [RF_EXPOSED_COMMUNICATION] = rf_rule_exposed_communication,
    [RF_PAGEABLE_COPIES] = pageable_copies,
    [RF_SMALL_COPIES] = small_copies,
    [RF_NO_OVERLAP] = no_overlap,
    [RF_PAGE_FAULTS] = page_faults,
    [RF_ALLOCATION_IN_LOOP] = allocation_in_loop,
    [RF_EXCESS_SYNC] = excess_sync,
    [RF_LAUNCH_BOUND] = launch_bound,
    [RF_GPU_BOUND] = gpu_bound,
    [RF_COPY_BOUND] = copy_bound,
};
