#include "timeline/steps.h"

/* Steps vary by less than this, while compiling, autotuning and first allocations cost more. */
static const double WARM_UP_FACTOR = 1.5;

static int by_start(const void *left, const void *right) {
    const rf_interval *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How many of the items, which start with their intervals, start no later than `time`. */
static size_t started_by(const void *items, size_t count, size_t size, int64_t time) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        const rf_interval *interval = (const void *)((const char *)items + middle * size);
        if (interval->start <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

size_t rf_step_at(const rf_steps *steps, int64_t time) {
    size_t started = started_by(steps->items, steps->count, sizeof *steps->items, time);
    return started && time <= steps->items[started - 1].host.end ? started - 1 : RF_NOT_FOUND;
}

bool rf_steps_load_during(const rf_steps *steps, rf_interval time) {
    int64_t shared = 0;
    for (size_t i = started_by(steps->loads, steps->load_count, sizeof *steps->loads, time.end);
         i > 0 && steps->loads[i - 1].end > time.start && shared <= time.end - time.start; i--)
        shared += rf_shared_time(steps->loads[i - 1], time);
    return shared > (time.end - time.start) / 3;
}

/* A step that --from or --to cuts through is left out. */
static bool collect(rf_steps *steps, const rf_run *run, rf_arena *arena) {
    const rf_nvtx_trace *nvtx = &run->nvtx;
    size_t step_count = 0, load_count = 0;
    for (size_t i = 0; i < nvtx->ranges.count; i++) {
        rf_str name = nvtx->names.keys.items[nvtx->ranges.items[i].name];
        step_count += rf_is_step_name(name);
        load_count += rf_is_loader_name(name);
    }
    steps->items = rf_arena_new(arena, rf_step_usage, step_count + 1);
    steps->loads = rf_arena_new(arena, rf_interval, load_count + 1);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < nvtx->ranges.count; i++) {
        rf_interval time = nvtx->ranges.items[i].time;
        rf_str name = nvtx->names.keys.items[nvtx->ranges.items[i].name];
        if (rf_is_step_name(name) && time.start >= run->window.start && time.end <= run->window.end)
            steps->items[steps->count++] = (rf_step_usage){time, name.data, rf_union_init(), 0};
        if (rf_is_loader_name(name))
            steps->loads[steps->load_count++] = time;
    }
    return rf_sort(steps->items, steps->count, sizeof *steps->items, by_start) &&
           rf_sort(steps->loads, steps->load_count, sizeof *steps->loads, by_start);
}

static int64_t end_of(const rf_step_usage *step) {
    return step->work.reached > step->host.end ? step->work.reached : step->host.end;
}

/* Of the working steps from `first` on. `times` has room for all. */
static double median_time(const rf_steps *steps, size_t first, double *times) {
    size_t count = 0;
    for (size_t i = first; i < steps->count; i++)
        if (steps->items[i].work.reached != INT64_MIN)
            times[count++] = steps->items[i].time;
    qsort(times, count, sizeof *times, ascending);
    return count ? (times[(count - 1) / 2] + times[count / 2]) / 2 : NAN;
}

bool rf_steps_measure(rf_steps *steps, const rf_host *host, const rf_activity *activities,
                      size_t count, rf_arena *arena) {
    double *times =
        collect(steps, host->run, arena) ? rf_arena_new(arena, double, steps->count + 1) : NULL;
    if (!times)
        return false;
    for (size_t i = 0; steps->count > 0 && i < count; i++) {
        const rf_call *launch = rf_host_submitter(host, &activities[i]);
        size_t step = rf_step_at(steps, launch ? launch->time.start : activities[i].time.start);
        if (step != RF_NOT_FOUND)
            rf_union_add(&steps->items[step].work, activities[i].time);
    }
    int64_t over = INT64_MIN;
    for (rf_step_usage *step = steps->items; step < steps->items + steps->count; step++) {
        int64_t start = step->host.start > over ? step->host.start : over;
        over = end_of(step) > start ? end_of(step) : start;
        step->time = rf_seconds(over - start);
        steps->working += step->work.reached != INT64_MIN;
    }
    double later = median_time(steps, steps->working / 2, times);
    while (steps->warm_up < steps->working / 2 &&
           steps->items[steps->warm_up].time > WARM_UP_FACTOR * later)
        steps->warm_until = end_of(&steps->items[steps->warm_up++]);
    steps->typical = median_time(steps, steps->warm_up, times);
    return true;
}
