/* Why the GPU sat idle. A gap ends when some activity starts, so it is explained by the thread that
 * submitted that activity: by what it was doing until the submitting call returned. */
#include "base/known.h"
#include "timeline/usage.h"

/* A kernel's first launch loads its module if it takes longer than this. */
static const double MODULE_LOAD = 200e-6;
/* In nanoseconds: no driver holds work back from an idle GPU for longer than this. */
static const int64_t PROMPT = 5000000;

enum { LOOP_ROUNDS = 3, MATCH_SAMPLE = 1000 };

static const rf_idle_cause cause_of_purpose[RF_PURPOSE_COUNT] = {
    [RF_CALL_OTHER] = RF_IDLE_OTHER_CALLS, [RF_CALL_LAUNCH] = RF_IDLE_LAUNCHING,
    [RF_CALL_COPY] = RF_IDLE_COPYING,      [RF_CALL_ALLOCATE] = RF_IDLE_ALLOCATING,
    [RF_CALL_FREE] = RF_IDLE_ALLOCATING,   [RF_CALL_SYNC] = RF_IDLE_SYNCHRONISING,
    [RF_CALL_SETUP] = RF_IDLE_SETUP,
};

typedef struct idle_gap {
    rf_gap shown;
    const rf_activity *previous;
    bool first_launch, before_kernels;
    bool in_loader;    /* PyTorch's data loader runs for most of it */
    bool before_graph; /* it ends with the work of a CUDA graph */
    double causes[RF_IDLE_CAUSE_COUNT];
} idle_gap;

/* Allocations before the first kernel are set-up, and so is one far longer than its like, which
 * is where a library initialises itself. */
static rf_idle_cause cause_of(const rf_usage *usage, const idle_gap *gap, const rf_call *call,
                              const rf_call *submitter) {
    rf_idle_cause cause = cause_of_purpose[rf_call_purpose(usage->host, call)];
    const rf_time_tally *function = &usage->api[call->function].tally;
    double duration = rf_duration(call->time);
    if (cause == RF_IDLE_ALLOCATING && duration == function->max && rf_tally_has_outlier(function))
        return RF_IDLE_SETUP;
    if (cause == RF_IDLE_ALLOCATING && gap->before_kernels)
        return RF_IDLE_SETUP;
    return call == submitter && gap->first_launch && duration > MODULE_LOAD ? RF_IDLE_SETUP : cause;
}

static void explain(rf_usage *usage, idle_gap *gap, size_t thread, const rf_call *submitter) {
    const rf_host *host = usage->host;
    rf_interval left = gap->shown.time;
    if (submitter && submitter->time.end < left.end)
        left.end = submitter->time.end > left.start ? submitter->time.end : left.start;
    gap->causes[RF_IDLE_QUEUED] = rf_seconds(gap->shown.time.end - left.end);
    gap->shown.thread = rf_thread_at(host->run, thread);
    if (left.end == left.start)
        return;
    int64_t own = left.end - left.start, longest = 0;
    rf_calls calls = rf_host_calls_from(host, thread, left.start, submitter);
    for (const rf_call *call = calls.first; call < calls.end && call->time.start < left.end;
         call++) {
        int64_t time = rf_shared_time(call->time, left);
        left.start = call->time.end;
        own -= time;
        gap->causes[cause_of(usage, gap, call, submitter)] += rf_seconds(time);
        usage->api[call->function].idle += rf_seconds(time);
        if (time > longest) {
            longest = time;
            gap->shown.call = rf_call_name(host, call);
        }
    }
    gap->causes[RF_IDLE_OWN_WORK] = rf_seconds(own);
}

static void blame(rf_idle_share *share, double time) {
    share->time += time;
    share->gaps += time > 0;
}

static bool is_bulk(rf_traffic_kind traffic) {
    return traffic == RF_TRAFFIC_PAGEABLE || traffic == RF_TRAFFIC_PINNED;
}

static bool stays_on_gpu(rf_traffic_kind traffic) {
    return traffic == RF_TRAFFIC_KERNELS || traffic == RF_TRAFFIC_LOCAL;
}

/* The nodes of a graph share its launch, so the host has no part in the gaps between them. */
static bool is_inside_graph(const idle_gap *gap) {
    return gap->before_graph && gap->previous->correlation == gap->shown.next->correlation;
}

/* The overhead of a gap goes with whatever keeps the host from running ahead: a copy beside it, a
 * synchronise in it, a small result read back before the next kernel, or else the launch itself. */
static void blame_overhead(rf_idle *idle, const idle_gap *gap, double overhead) {
    rf_traffic_kind before = rf_traffic_of(gap->previous), after = rf_traffic_of(gap->shown.next);
    blame(&idle->beside[before], overhead);
    if (after != before)
        blame(&idle->beside[after], overhead);
    bool reads_back = before == RF_TRAFFIC_SMALL && gap->previous->work == RF_WORK_D2H &&
                      after == RF_TRAFFIC_KERNELS && gap->causes[RF_IDLE_COPYING] > 0;
    bool waits = reads_back || gap->causes[RF_IDLE_SYNCHRONISING] > 0;
    if (waits && (stays_on_gpu(before) || stays_on_gpu(after)) && !is_bulk(before) &&
        !is_bulk(after))
        blame(&idle->sync, overhead);
    else if (stays_on_gpu(before) && stays_on_gpu(after) && !is_inside_graph(gap)) {
        blame(&idle->launch, overhead);
        idle->between_graphs += gap->before_graph ? overhead : 0;
    }
}

static bool is_read_back(const rf_activity *activity) {
    return activity->work == RF_WORK_D2H && rf_traffic_of(activity) == RF_TRAFFIC_SMALL;
}

static double at_least(double least, double time) {
    return time >= least ? time : 0;
}

static void judge(rf_usage *usage, const idle_gap *gap) {
    rf_idle *idle = &usage->idle;
    double length = rf_duration(gap->shown.time);
    double pause =
        at_least(usage->from_torch && !gap->in_loader ? RF_LONG_TORCH_PAUSE : RF_LONG_PAUSE,
                 idle->explained ? gap->causes[RF_IDLE_OWN_WORK] : length);
    double queued = at_least(RF_LONG_PAUSE, gap->causes[RF_IDLE_QUEUED]);
    double setup = gap->causes[RF_IDLE_SETUP], allocating = gap->causes[RF_IDLE_ALLOCATING];
    double overhead = fmax(0, length - pause - queued - setup - allocating);
    if (gap->shown.time.start < usage->steps.warm_until && !gap->in_loader) {
        setup += pause + allocating;
        pause = allocating = 0;
    }
    idle->loading += gap->in_loader ? pause : 0;
    idle->before_uploads += gap->shown.next->work == RF_WORK_H2D ? pause : 0;
    blame(&idle->queue, queued);
    blame(&idle->host, pause > overhead ? pause + overhead : pause);
    rf_traffic_kind before = rf_traffic_of(gap->previous), after = rf_traffic_of(gap->shown.next);
    idle->pauses_beside[before] += pause;
    idle->pauses_beside[after] += after != before ? pause : 0;
    if (usage->allocation_rounds < LOOP_ROUNDS) {
        setup += allocating;
    } else if (allocating > overhead) {
        /* A free waits for the GPU as a synchronise does, which exposes the next launch too. */
        blame(&idle->allocation, allocating + overhead);
        overhead = 0;
    } else {
        blame(&idle->allocation, allocating);
    }
    blame(&idle->setup, setup);
    /* In PyTorch a small copy to the host is .item() or its like, which is a wait above all. */
    if (usage->from_torch && (is_read_back(gap->previous) || is_read_back(gap->shown.next)))
        blame(&idle->sync, overhead);
    else
        blame_overhead(idle, gap, overhead);
}

static void keep_if_long(rf_idle *idle, const idle_gap *gap, bool explained) {
    double length = rf_duration(gap->shown.time);
    size_t place = idle->longest_count;
    while (place > 0 && length > rf_duration(idle->longest[place - 1].time))
        place--;
    if (place == RF_LONGEST_GAPS)
        return;
    idle->longest_count += idle->longest_count < RF_LONGEST_GAPS;
    rf_gap *kept = &idle->longest[place];
    memmove(kept + 1, kept, (idle->longest_count - 1 - place) * sizeof *kept);
    *kept = gap->shown;
    kept->cause = explained ? (rf_idle_cause)rf_largest_above(gap->causes, RF_IDLE_CAUSE_COUNT, -1)
                            : RF_IDLE_CAUSE_COUNT;
}

/* The shortest range that covers most of the gap: on its thread, or failing that in its process. */
static const char *range_of(const rf_nvtx_trace *nvtx, const rf_gap *gap) {
    const rf_nvtx_range *best = NULL;
    bool best_is_own = false;
    for (size_t i = 0; i < nvtx->ranges.count; i++) {
        const rf_nvtx_range *range = &nvtx->ranges.items[i];
        if (rf_shared_time(range->time, gap->time) <= (gap->time.end - gap->time.start) / 2 ||
            (gap->thread.process && range->thread.process != gap->thread.process))
            continue;
        bool own = range->thread.id == gap->thread.id;
        if (!best || own > best_is_own ||
            (own == best_is_own && rf_duration(range->time) < rf_duration(best->time))) {
            best = range;
            best_is_own = own;
        }
    }
    return best ? nvtx->names.keys.items[best->name].data : NULL;
}

/* The thread behind the first activities, or RF_NOT_FOUND if two files do not belong together. In
 * one run most activities have their calls, and some start promptly after them, unless the trace
 * begins with work already queued. */
static size_t first_thread(rf_usage *usage) {
    const rf_host *host = usage->host;
    if (host->count == 0)
        return RF_NOT_FOUND;
    size_t thread = host->calls[0].thread, sampled = 0, matched = 0;
    size_t stride = usage->activity_count / MATCH_SAMPLE + 1;
    bool prompt = !rf_host_submitter(host, usage->activities);
    for (size_t i = 0; i < usage->activity_count; i += stride) {
        const rf_activity *activity = &usage->activities[i];
        const rf_call *call = rf_host_submitter(host, activity);
        sampled += activity->correlation != 0 && !rf_host_ends_before(host, activity);
        if (!call)
            continue;
        thread = matched++ ? thread : call->thread;
        usage->thread_roles[call->thread] = RF_THREAD_SUBMITS;
        prompt = prompt || activity->time.start - call->time.end < PROMPT;
    }
    bool one_file = host->run->host.source == host->run->gpu.source;
    return one_file || (prompt && matched > 0 && matched * 2 >= sampled) ? thread : RF_NOT_FOUND;
}

static void add_gap(rf_usage *usage, idle_gap *gap, size_t *thread) {
    rf_idle *idle = &usage->idle;
    if (idle->explained && rf_host_ends_before(usage->host, gap->shown.next) &&
        !usage->from_torch) {
        idle->unjudged += rf_duration(gap->shown.time);
        keep_if_long(idle, gap, false);
        return;
    }
    if (idle->explained) {
        /* A migration has no call. The thread of the gap before stands in. */
        const rf_call *submitter = rf_host_submitter(usage->host, gap->shown.next);
        *thread = submitter ? submitter->thread : *thread;
        if (submitter)
            usage->thread_roles[*thread] = RF_THREAD_SUBMITS;
        gap->before_graph = submitter && rf_call_launches_graph(usage->host, submitter);
        explain(usage, gap, *thread, submitter);
    }
    for (size_t cause = 0; cause < RF_IDLE_CAUSE_COUNT; cause++)
        idle->causes[cause] += gap->causes[cause];
    if (usage->host->work_is_missing)
        idle->unjudged += rf_duration(gap->shown.time);
    else
        judge(usage, gap);
    keep_if_long(idle, gap, idle->explained);
}

bool rf_usage_explain_idle(rf_usage *usage) {
    const rf_run *run = usage->host->run;
    rf_idle *idle = &usage->idle;
    bool *launched = rf_arena_new(&usage->arena, bool, run->gpu.kernels.keys.count + 1);
    if (!launched)
        return false;
    size_t thread = first_thread(usage);
    idle->explained = thread != RF_NOT_FOUND;
    for (size_t i = 0; idle->explained && i < usage->api_count; i++)
        usage->api[i].startup = usage->api[i].idle = 0;

    const rf_activity *last = usage->activities; /* the one that reaches furthest */
    bool before_kernels = usage->traffic[RF_TRAFFIC_KERNELS].all.count > 0;
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_activity *next = &usage->activities[i];
        bool *seen =
            rf_work_is_copy(next->work) ? NULL : &launched[rf_launch_at(run, next->launch).kernel];
        if (next->time.start > last->time.end) {
            idle_gap gap = {{.time = {last->time.end, next->time.start}, .next = next},
                            last,
                            seen && !*seen,
                            before_kernels};
            gap.in_loader = rf_steps_load_during(&usage->steps, gap.shown.time);
            add_gap(usage, &gap, &thread);
        }
        if (seen) {
            *seen = true;
            before_kernels = false;
        }
        last = next->time.end >= last->time.end ? next : last;
    }
    for (size_t i = 0; i < idle->longest_count; i++)
        idle->longest[i].range = range_of(&run->nvtx, &idle->longest[i]);
    return true;
}
