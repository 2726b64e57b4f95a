/* When the work in streams runs. Each task gets its time as it is submitted, so that a program can
 * be told at once how long it waits. */
#include "dryrun/simulation.h"

/* A graph's branches run in streams of their own, under handles that no program has. */
static const uint64_t BRANCH_HANDLE = UINT64_C(1) << 63;

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

double rf_signal_time(const rf_simulation *s) {
    return fmax(rf_cost(s, RF_LAUNCH_ROUND_TRIP) - rf_cost(s, RF_LAUNCH_INTERVAL) -
                    rf_cost(s, RF_EMPTY_KERNEL_TIME),
                0) /
           2;
}

void rf_wait_until(rf_simulation *s, int64_t time) {
    s->now = later(s->now, time);
    rf_spend(s, rf_signal_time(s));
}

roof_status rf_stream_index(rf_simulation *s, uint64_t handle, uint32_t *index) {
    rf_schedule *all = &s->schedule;
    size_t found = rf_map_add(&all->stream_handles, RF_BYTES_OF(handle));
    if (found == RF_NOT_FOUND || (found == all->streams.count && !rf_push(&all->streams)))
        return rf_fail_memory(s->error);
    *index = (uint32_t)found;
    return ROOF_OK;
}

static roof_status event_index(rf_simulation *s, uint64_t handle, uint32_t *index) {
    rf_schedule *all = &s->schedule;
    size_t found = rf_map_add(&all->event_handles, RF_BYTES_OF(handle));
    if (found == all->events.count && rf_push(&all->events))
        all->events.items[found].time = -1;
    *index = (uint32_t)found;
    return found < all->events.count ? ROOF_OK : rf_fail_memory(s->error);
}

/* The default stream and those that depend on it wait for each other. */
static int64_t ready_of(const rf_schedule *all, uint32_t stream) {
    const rf_stream_state *queue = &all->streams.items[stream];
    if (stream == 0)
        return all->dependent_ready;
    return queue->independent ? queue->ready : later(queue->ready, all->streams.items[0].ready);
}

static void set_ready(rf_schedule *all, uint32_t stream, int64_t time) {
    rf_stream_state *queue = &all->streams.items[stream];
    queue->ready = time;
    all->all_ready = later(all->all_ready, time);
    if (!queue->independent)
        all->dependent_ready = later(all->dependent_ready, time);
}

/* A kernel starts once those of other streams leave it enough SMs. `running` has each stream's
 * last. */
static int64_t claim_sms(rf_simulation *s, const rf_task *task, int64_t start, int64_t duration) {
    rf_schedule *all = &s->schedule;
    size_t count = 0;
    for (size_t i = 0; i < all->running_count; i++)
        if (all->running[i].end > s->now && all->running[i].stream != task->stream)
            all->running[count++] = all->running[i];
    for (;;) {
        double taken = task->share;
        size_t next = count;
        for (size_t i = 0; i < count; i++) {
            taken += all->running[i].end > start ? all->running[i].share : 0;
            if ((all->running[i].end > start || count == RF_MOST_CONCURRENT_KERNELS) &&
                (next == count || all->running[i].end < all->running[next].end))
                next = i;
        }
        if (next == count || (taken <= 1 && count < RF_MOST_CONCURRENT_KERNELS))
            break;
        start = later(start, all->running[next].end);
        if (count == RF_MOST_CONCURRENT_KERNELS)
            all->running[next] = all->running[--count];
    }
    all->running[count] = (rf_running_kernel){start + duration, task->share, task->stream};
    all->running_count = count + 1;
    return start;
}

static roof_status do_work(rf_simulation *s, const rf_task *task, int64_t start) {
    rf_activity activity = task->activity;
    int64_t duration = later(rf_nanoseconds(task->duration), 1);
    if (task->share > 0) {
        start = claim_sms(s, task, start, duration);
    } else {
        bool inward = activity.work == RF_WORK_H2D || activity.work == RF_WORK_MANAGED_H2D;
        int64_t *link = &s->schedule.link_ready[inward ? ROOF_HOST_TO_DEVICE : ROOF_DEVICE_TO_HOST];
        start = later(start, *link);
        *link = start + duration;
    }
    if (activity.work == RF_WORK_KERNEL) {
        s->predictions.items[task->prediction].total += task->duration;
        s->predictions.items[task->prediction].count++;
    }
    activity.time = (rf_interval){start, start + duration};
    activity.correlation = s->correlation;
    set_ready(&s->schedule, task->stream, activity.time.end);
    /* A timeline tells only so many streams apart. */
    rf_gpu_stream stream = {0, 1, task->stream % RF_RUN_MAX_LANES};
    RF_TRY(rf_run_stream(&s->run, stream, &activity.stream, s->error));
    return rf_run_add_activity(&s->run, &activity, s->error);
}

/* `gap` passes between one task of a stream and the next. */
static roof_status perform(rf_simulation *s, const rf_task *task, double gap) {
    rf_schedule *all = &s->schedule;
    int64_t ready = ready_of(all, task->stream);
    int64_t start = later(s->now + rf_nanoseconds(rf_signal_time(s)), ready + rf_nanoseconds(gap));
    if (task->kind == RF_TASK_WORK)
        return do_work(s, task, start);
    rf_marker *event = &all->events.items[task->event];
    if (task->kind == RF_TASK_RECORD)
        *event = (rf_marker){start};
    set_ready(all, task->stream, later(ready, event->time));
    return ROOF_OK;
}

static roof_status capture(rf_simulation *s, size_t graph, const rf_task *task) {
    rf_task *added = rf_push(&s->schedule.graphs.items[graph - 1].tasks);
    if (!added)
        return rf_fail_memory(s->error);
    *added = *task;
    if (task->kind == RF_TASK_RECORD)
        s->schedule.events.items[task->event].graph = graph;
    return ROOF_OK;
}

roof_status rf_submit(rf_simulation *s, rf_task task) {
    rf_stream_state *stream = &s->schedule.streams.items[s->stream];
    task.stream = s->stream;
    /* Waiting for a captured event draws a stream into the capture. */
    if (task.kind == RF_TASK_WAIT && !stream->graph)
        stream->graph = s->schedule.events.items[task.event].graph;
    if (stream->graph)
        return capture(s, stream->graph, &task);
    rf_spend(s, rf_cost(s, RF_LAUNCH_INTERVAL));
    return perform(s, &task,
                   rf_cost(s, RF_QUEUED_LAUNCH_INTERVAL) - rf_cost(s, RF_EMPTY_KERNEL_TIME));
}

roof_status rf_on_new_stream(rf_simulation *s) {
    s->schedule.streams.items[s->stream].independent = s->stream > 0 && s->call.values[0];
    rf_spend(s, rf_cost(s, RF_LAUNCH_INTERVAL));
    return ROOF_OK;
}

roof_status rf_on_sync_device(rf_simulation *s) {
    rf_wait_until(s, s->schedule.all_ready);
    return ROOF_OK;
}

/* A program that polls would take a message for each microsecond, so each answer takes longer the
 * further off the work is. */
static roof_status wait_or_ask(rf_simulation *s, int64_t time, bool only_asks) {
    enum { POLLS_TO_GO = 64 };
    bool waits = only_asks && time > s->now;
    s->reply.status = waits ? RF_CUDA_NOT_READY : 0;
    rf_wait_until(s, waits ? s->now + (time - s->now) / POLLS_TO_GO : time);
    return ROOF_OK;
}

roof_status rf_on_sync_stream(rf_simulation *s) {
    if (s->schedule.streams.items[s->stream].graph)
        return rf_refuse(s, RF_CUDA_NOT_WHILE_CAPTURING, "its stream is being captured");
    return wait_or_ask(s, ready_of(&s->schedule, s->stream), s->call.values[0]);
}

static roof_status submit_for_event(rf_simulation *s, rf_task task) {
    if (s->call.values[0] == 0)
        return rf_refuse(s, RF_CUDA_INVALID_HANDLE, "its event was never created");
    RF_TRY(event_index(s, s->call.values[0], &task.event));
    return rf_submit(s, task);
}

roof_status rf_on_record(rf_simulation *s) {
    return submit_for_event(s, (rf_task){RF_TASK_RECORD});
}

roof_status rf_on_wait(rf_simulation *s) {
    return submit_for_event(s, (rf_task){RF_TASK_WAIT});
}

roof_status rf_on_sync_event(rf_simulation *s) {
    uint32_t event;
    RF_TRY(event_index(s, s->call.values[0], &event));
    return wait_or_ask(s, s->schedule.events.items[event].time, s->call.values[1]);
}

roof_status rf_on_elapsed(rf_simulation *s) {
    uint32_t first, second;
    RF_TRY(event_index(s, s->call.values[0], &first));
    RF_TRY(event_index(s, s->call.values[1], &second));
    int64_t start = s->schedule.events.items[first].time,
            end = s->schedule.events.items[second].time;
    s->reply.values[0] = (uint64_t)(end - start);
    if (start < 0 || end < 0)
        return rf_refuse(s, RF_CUDA_INVALID_HANDLE,
                         "cudaEventElapsedTime is given an event that was never recorded");
    if (later(start, end) > s->now + rf_nanoseconds(rf_cost(s, RF_LAUNCH_ROUND_TRIP)))
        return rf_refuse(
            s, RF_CUDA_NOT_READY,
            "cudaEventElapsedTime comes before its event; call cudaEventSynchronize first");
    return ROOF_OK;
}

roof_status rf_on_begin_capture(rf_simulation *s) {
    rf_schedule *all = &s->schedule;
    if (s->stream == 0 || all->streams.items[s->stream].graph)
        return rf_refuse(s, s->stream ? RF_CUDA_ILLEGAL_STATE : RF_CUDA_NOT_WHILE_CAPTURING,
                         "its stream is the default one, or is being captured already");
    if (!rf_push(&all->graphs))
        return rf_fail_memory(s->error);
    all->streams.items[s->stream].graph = all->graphs.count;
    return ROOF_OK;
}

roof_status rf_on_end_capture(rf_simulation *s) {
    rf_schedule *all = &s->schedule;
    size_t graph = all->streams.items[s->stream].graph;
    if (!graph)
        return rf_refuse(s, RF_CUDA_ILLEGAL_STATE, "its stream is not being captured");
    all->streams.items[s->stream].graph = 0;
    const rf_graph *ended = &all->graphs.items[graph - 1];
    for (size_t i = 0; i < ended->tasks.count; i++) {
        all->streams.items[ended->tasks.items[i].stream].graph = 0;
        if (ended->tasks.items[i].kind == RF_TASK_RECORD)
            all->events.items[ended->tasks.items[i].event].graph = 0;
    }
    s->reply.values[0] = graph;
    return ROOF_OK;
}

roof_status rf_on_capturing(rf_simulation *s) {
    s->reply.values[0] = s->schedule.streams.items[s->stream].graph;
    return ROOF_OK;
}

/* A graph costs the host one launch, and leaves no gaps between its nodes. */
roof_status rf_on_launch_graph(rf_simulation *s) {
    rf_schedule *all = &s->schedule;
    uint64_t graph = s->call.values[0];
    if (graph == 0 || graph > all->graphs.count || all->streams.items[s->stream].graph)
        return rf_refuse(s, RF_CUDA_INVALID_VALUE,
                         "it has no graph, or its stream is being captured");
    rf_spend(s, rf_cost(s, RF_LAUNCH_INTERVAL));
    int64_t start = ready_of(all, s->stream), end = start;
    const rf_graph *launched = &all->graphs.items[graph - 1];
    all->replays++;
    for (size_t i = 0; i < launched->tasks.count; i++) {
        rf_task task = launched->tasks.items[i];
        RF_TRY(rf_stream_index(s, BRANCH_HANDLE | task.stream, &task.stream));
        rf_stream_state *branch = &all->streams.items[task.stream];
        if (branch->replay != all->replays)
            *branch = (rf_stream_state){start, true, 0, all->replays};
        RF_TRY(perform(s, &task, 0));
        end = later(end, branch->ready);
    }
    set_ready(all, s->stream, end);
    return ROOF_OK;
}

void rf_schedule_free(rf_schedule *schedule) {
    for (size_t i = 0; i < schedule->graphs.count; i++)
        free(schedule->graphs.items[i].tasks.items);
    free(schedule->graphs.items);
    free(schedule->streams.items);
    free(schedule->events.items);
    rf_map_free(&schedule->stream_handles);
    rf_map_free(&schedule->event_handles);
}
