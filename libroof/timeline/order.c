/* Puts the events in order. An export is nearly so already, once it is split by GPU or thread. */
#include "timeline/run.h"

/* Activities, calls or operators, all of which start with their interval. */
typedef struct events {
    char *items;
    size_t count, size;
    size_t group_count;
    size_t (*group_of)(const rf_run *run, const void *event);
} events;

static size_t gpu_of(const rf_run *run, const void *activity) {
    return rf_stream_at(run, ((const rf_activity *)activity)->stream).gpu;
}

static size_t thread_of(const rf_run *run, const void *call) {
    (void)run;
    return ((const rf_call *)call)->thread;
}

static size_t operator_thread_of(const rf_run *run, const void *event) {
    (void)run;
    return ((const rf_operator_event *)event)->thread;
}

/* Of two that start together, the outer comes first. */
static int by_start(const void *left, const void *right) {
    const rf_interval *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

static bool sort_group(char *items, size_t count, size_t size) {
    for (size_t i = 1; i < count; i++)
        if (by_start(items + (i - 1) * size, items + i * size) > 0)
            return rf_sort(items, count, size, by_start);
    return true;
}

static bool starts_in(const void *event, rf_interval window) {
    const rf_interval *time = event;
    return time->start >= window.start && time->start <= window.end;
}

/* Moves the events inside `window` to `to`, group by group, and leaves in `ends`, which is zeroed
 * and one longer than the groups, where each group ends. */
static void group(const rf_run *run, events *all, rf_interval window, char *to, size_t *ends) {
    const char *end = all->items + all->count * all->size;
    for (const char *event = all->items; event < end; event += all->size)
        ends[all->group_of(run, event) + 1] += starts_in(event, window);
    for (size_t i = 0; i < all->group_count; i++)
        ends[i + 1] += ends[i];
    for (const char *event = all->items; event < end; event += all->size)
        if (starts_in(event, window))
            memmove(to + ends[all->group_of(run, event)]++ * all->size, event, all->size);
    all->count = ends[all->group_count];
}

static bool order(const rf_run *run, events *all, rf_interval window, size_t *ends) {
    if (all->count == 0)
        return true;
    char *to = all->group_count > 1 ? malloc(all->count * all->size) : all->items;
    if (!to)
        return false;
    group(run, all, window, to, ends);
    if (to != all->items)
        free(all->items);
    all->items = to;
    for (size_t i = 0, first = 0; i < all->group_count; first = ends[i++])
        if (!sort_group(to + first * all->size, ends[i] - first, all->size))
            return false;
    return true;
}

static bool order_activities(rf_run *run, rf_interval window) {
    rf_gpu_trace *trace = &run->gpu;
    events all = {(char *)trace->activities.items, trace->activities.count, sizeof(rf_activity),
                  trace->gpus.count, gpu_of};
    size_t ends[RF_RUN_MAX_GPUS + 1] = {0};
    bool ordered = order(run, &all, window, ends);
    trace->activities.items = (void *)all.items;
    trace->activities.count = trace->activities.capacity = all.count;
    for (size_t i = 0; i < trace->gpus.count; i++) {
        trace->gpus.items[i].first = i ? ends[i - 1] : 0;
        trace->gpus.items[i].count = ends[i] - trace->gpus.items[i].first;
    }
    return ordered;
}

static bool order_calls(rf_run *run, rf_interval window) {
    rf_host_trace *trace = &run->host;
    events all = {(char *)trace->calls.items, trace->calls.count, sizeof(rf_call),
                  trace->threads.keys.count, thread_of};
    size_t *ends = calloc(all.group_count + 1, sizeof *ends);
    bool ordered = ends && order(run, &all, window, ends);
    trace->calls.items = (void *)all.items;
    trace->calls.count = trace->calls.capacity = all.count;
    free(ends);
    return ordered;
}

/* An operator that starts before the window may launch inside it, so all of them stay. */
static bool order_operators(rf_run *run) {
    rf_torch_trace *trace = &run->torch;
    events all = {(char *)trace->operators.items, trace->operators.count, sizeof(rf_operator_event),
                  run->host.threads.keys.count, operator_thread_of};
    size_t *ends = calloc(all.group_count + 1, sizeof *ends);
    bool ordered = ends && order(run, &all, (rf_interval){INT64_MIN, INT64_MAX}, ends);
    trace->operators.items = (void *)all.items;
    trace->operators.capacity = all.count;
    free(ends);
    return ordered;
}

static bool find_collectives(rf_run *run) {
    rf_gpu_trace *trace = &run->gpu;
    uint8_t *kinds = calloc(trace->kernels.keys.count + 1, sizeof *kinds);
    bool any = false;
    if (!kinds)
        return false;
    for (size_t i = 0; i < trace->kernels.keys.count; i++) {
        kinds[i] = (uint8_t)rf_kernel_communication(trace->kernels.keys.items[i]);
        any |= kinds[i] != RF_COMMUNICATION_NONE;
    }
    for (size_t i = 0; any && i < trace->activities.count; i++) {
        rf_activity *activity = &trace->activities.items[i];
        if (activity->work != RF_WORK_KERNEL)
            continue;
        activity->communication = kinds[rf_launch_at(run, activity->launch).kernel];
        if (activity->communication != RF_COMMUNICATION_NONE)
            activity->work = RF_WORK_COLLECTIVE;
    }
    free(kinds);
    return true;
}

bool rf_run_order(rf_run *run, rf_interval window) {
    run->window = window;
    return order_activities(run, window) && order_calls(run, window) && order_operators(run) &&
           find_collectives(run);
}
