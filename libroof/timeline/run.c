#include "timeline/run.h"

#include "base/quantity.h"

/* Times since 1970 fit, and no difference of two overflows. */
static const int64_t LATEST_TIME = INT64_MAX / 2;

static void free_sum(rf_sum_table *sum) {
    free(sum->rows.items);
    rf_arena_free(&sum->arena);
}

void rf_run_free(rf_run *run) {
    free(run->gpu.activities.items);
    free(run->gpu.gpus.items);
    rf_map_free(&run->gpu.kernels);
    rf_map_free(&run->gpu.launches);
    rf_map_free(&run->gpu.streams);
    rf_arena_free(&run->gpu.arena);
    free(run->host.calls.items);
    free(run->host.purposes.items);
    rf_map_free(&run->host.functions);
    rf_map_free(&run->host.threads);
    free(run->nvtx.ranges.items);
    rf_map_free(&run->nvtx.names);
    free(run->torch.operators.items);
    rf_map_free(&run->torch.signatures);
    for (size_t i = 0; i < RF_SUM_COUNT; i++)
        free_sum(&run->sums[i]);
    *run = (rf_run){0};
}

static roof_status too_many(size_t limit, const char *what, roof_error *error) {
    return rf_fail_as(error, ROOF_ERROR_LIMIT,
                      "more than %s %s; record a shorter run, or export a part of this one with "
                      "'nsys export --times'",
                      RF_SHOW(limit, COUNT), what);
}

roof_status rf_run_room(const rf_run *run, size_t more, roof_error *error) {
    size_t events = run->gpu.activities.count + run->host.calls.count + run->nvtx.ranges.count +
                    run->torch.operators.count;
    return more > RF_RUN_MAX_EVENTS - events ? too_many(RF_RUN_MAX_EVENTS, "events", error)
                                             : ROOF_OK;
}

static roof_status intern(rf_map *map, rf_str key, size_t limit, const char *what, uint32_t *index,
                          roof_error *error) {
    size_t found = rf_map_add(map, key);
    if (found == RF_NOT_FOUND)
        return rf_fail_memory(error);
    if (found >= limit)
        return too_many(limit, what, error);
    *index = (uint32_t)found;
    return ROOF_OK;
}

static roof_status intern_lane(rf_map *map, rf_str key, const char *what, uint16_t *index,
                               roof_error *error) {
    uint32_t wide = 0;
    RF_TRY(intern(map, key, RF_RUN_MAX_LANES, what, &wide, error));
    *index = (uint16_t)wide;
    return ROOF_OK;
}

roof_status rf_run_gpu(rf_run *run, uint32_t id, uint32_t *index, roof_error *error) {
    for (*index = 0; *index < run->gpu.gpus.count; ++*index)
        if (run->gpu.gpus.items[*index].id == id)
            return ROOF_OK;
    if (*index == RF_RUN_MAX_GPUS)
        return rf_fail_as(error, ROOF_ERROR_LIMIT, "more than %d GPUs", RF_RUN_MAX_GPUS);
    rf_traced_gpu *gpu = rf_push(&run->gpu.gpus);
    if (!gpu)
        return rf_fail_memory(error);
    *gpu = (rf_traced_gpu){id, id, rf_device_facts_init(), 0, 0};
    return ROOF_OK;
}

roof_status rf_run_stream(rf_run *run, rf_gpu_stream stream, uint16_t *index, roof_error *error) {
    return intern_lane(&run->gpu.streams, RF_BYTES_OF(stream), "streams", index, error);
}

roof_status rf_run_kernel(rf_run *run, rf_str name, uint32_t *index, roof_error *error) {
    return intern(&run->gpu.kernels, name, RF_RUN_MAX_NAMES, "different kernels", index, error);
}

roof_status rf_run_launch(rf_run *run, const rf_kernel_launch *launch, uint32_t *index,
                          roof_error *error) {
    return intern(&run->gpu.launches, RF_BYTES_OF(*launch), RF_RUN_MAX_NAMES, "shapes of launch",
                  index, error);
}

/* CUPTI appends the CUDA release, as in cudaMalloc_v3020. The _v2 of cuMemAlloc_v2 is the name's.
 */
static rf_str without_release(rf_str name) {
    size_t end = name.length;
    while (end > 0 && rf_is_digit(name.data[end - 1]))
        end--;
    bool suffixed = name.length - end >= 4 && rf_str_ends(rf_str_head(name, end), "_v");
    return suffixed ? rf_str_head(name, end - 2) : name;
}

roof_status rf_run_function(rf_run *run, rf_str name, uint16_t *index, roof_error *error) {
    rf_host_trace *host = &run->host;
    RF_TRY(intern_lane(&host->functions, without_release(name), "CUDA functions", index, error));
    if (*index < host->purposes.count)
        return ROOF_OK;
    rf_api_purpose *purpose = rf_push(&host->purposes);
    if (!purpose)
        return rf_fail_memory(error);
    *purpose = rf_purpose_of(host->functions.keys.items[*index].data);
    return ROOF_OK;
}

roof_status rf_run_thread(rf_run *run, rf_thread thread, uint16_t *index, roof_error *error) {
    return intern_lane(&run->host.threads, RF_BYTES_OF(thread), "host threads", index, error);
}

/* CUPTI writes two zeros where it could not take the times. */
static bool is_timed(rf_run *run, rf_interval time) {
    bool timed = time.start <= time.end && time.start > -LATEST_TIME && time.end < LATEST_TIME &&
                 (time.start != 0 || time.end != 0);
    run->untimed += !timed;
    return timed;
}

roof_status rf_run_add_activity(rf_run *run, const rf_activity *activity, roof_error *error) {
    if (!is_timed(run, activity->time))
        return ROOF_OK;
    RF_TRY(rf_run_room(run, 1, error));
    rf_activity *added = rf_push(&run->gpu.activities);
    if (!added)
        return rf_fail_memory(error);
    *added = *activity;
    if (activity->correlation > run->gpu.last_correlation)
        run->gpu.last_correlation = activity->correlation;
    return ROOF_OK;
}

roof_status rf_run_add_call(rf_run *run, const rf_call *call, roof_error *error) {
    if (!is_timed(run, call->time))
        return ROOF_OK;
    RF_TRY(rf_run_room(run, 1, error));
    rf_call *added = rf_push(&run->host.calls);
    if (!added)
        return rf_fail_memory(error);
    *added = *call;
    if (call->correlation > run->host.last_correlation)
        run->host.last_correlation = call->correlation;
    return ROOF_OK;
}

roof_status rf_run_add_range(rf_run *run, rf_interval time, rf_thread thread, rf_str name,
                             roof_error *error) {
    if (!is_timed(run, time))
        return ROOF_OK;
    uint32_t index = 0;
    RF_TRY(rf_run_room(run, 1, error));
    RF_TRY(intern(&run->nvtx.names, name, RF_RUN_MAX_NAMES, "names of NVTX ranges", &index, error));
    rf_nvtx_range *added = rf_push(&run->nvtx.ranges);
    if (!added)
        return rf_fail_memory(error);
    *added = (rf_nvtx_range){time, thread, index};
    return ROOF_OK;
}

roof_status rf_run_add_operator(rf_run *run, rf_interval time, uint16_t thread, rf_str signature,
                                roof_error *error) {
    if (!is_timed(run, time))
        return ROOF_OK;
    uint32_t index = 0;
    RF_TRY(rf_run_room(run, 1, error));
    RF_TRY(intern(&run->torch.signatures, signature, RF_RUN_MAX_NAMES, "shapes of operators",
                  &index, error));
    rf_operator_event *added = rf_push(&run->torch.operators);
    if (!added)
        return rf_fail_memory(error);
    *added = (rf_operator_event){time, index, thread};
    return ROOF_OK;
}

/* For any events that start with their interval. */
static void shift(void *events, size_t count, size_t size, int64_t nanoseconds) {
    for (size_t i = 0; i < count; i++) {
        rf_interval *time = (void *)((char *)events + i * size);
        *time = (rf_interval){time->start + nanoseconds, time->end + nanoseconds};
    }
}

void rf_run_shift(rf_run *run, int64_t nanoseconds) {
    shift(run->gpu.activities.items, run->gpu.activities.count, sizeof(rf_activity), nanoseconds);
    shift(run->host.calls.items, run->host.calls.count, sizeof(rf_call), nanoseconds);
    shift(run->nvtx.ranges.items, run->nvtx.ranges.count, sizeof(rf_nvtx_range), nanoseconds);
    shift(run->torch.operators.items, run->torch.operators.count, sizeof(rf_operator_event),
          nanoseconds);
}

bool rf_tally_has_outlier(const rf_time_tally *tally) {
    static const double NOTICEABLE = 1e-3, TIMES_THE_REST = 20;
    return tally->calls >= 2 && tally->max >= NOTICEABLE &&
           tally->max >= TIMES_THE_REST * (tally->total - tally->max) / (tally->calls - 1);
}
