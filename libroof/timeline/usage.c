/* Unions of the activities: how long anything ran, and how long each kind ran alone. */
#include "timeline/usage.h"

static bool answers_faults(const rf_activity *migration) {
    return migration->host_memory == RF_HOST_FAULTED ||
           (migration->host_memory != RF_HOST_PREFETCHED && migration->bytes < RF_MANAGED_BLOCK);
}

rf_traffic_kind rf_traffic_of(const rf_activity *activity) {
    const rf_work_info *work = &rf_works[activity->work];
    if (!rf_work_is_copy(activity->work))
        return RF_TRAFFIC_KERNELS;
    if (work->managed)
        return answers_faults(activity) ? RF_TRAFFIC_FAULTS : RF_TRAFFIC_LOCAL;
    if (!work->crosses_link)
        return RF_TRAFFIC_LOCAL;
    if (activity->bytes < RF_SMALL_COPY)
        return RF_TRAFFIC_SMALL;
    return activity->host_memory == RF_HOST_PAGEABLE ? RF_TRAFFIC_PAGEABLE : RF_TRAFFIC_PINNED;
}

static void add_flow(rf_activity_sum *flow, const rf_activity *activity) {
    flow->count++;
    flow->time += rf_duration(activity->time);
    flow->bytes += rf_work_is_copy(activity->work) ? activity->bytes : 0;
}

static void measure_traffic(rf_usage *usage) {
    uint16_t streams[RF_TRAFFIC_COUNT] = {0};
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_activity *activity = &usage->activities[i];
        rf_traffic_kind kind = rf_traffic_of(activity);
        rf_traffic_usage *traffic = &usage->traffic[kind];
        traffic->several_streams |= traffic->all.count > 0 && activity->stream != streams[kind];
        streams[kind] = activity->stream;
        add_flow(&traffic->all, activity);
        if (!rf_works[activity->work].crosses_link)
            continue;
        bool in = activity->work == RF_WORK_H2D || activity->work == RF_WORK_MANAGED_H2D;
        add_flow(in ? &traffic->in : &traffic->out, activity);
        usage->size_unknown |= isnan(activity->bytes) != 0;
        if (kind != RF_TRAFFIC_PINNED || activity->time.end == activity->time.start)
            continue;
        usage->memory_unknown |= activity->host_memory == RF_HOST_UNKNOWN;
        usage->fastest_copy =
            fmax(usage->fastest_copy, activity->bytes / rf_duration(activity->time));
    }
}

static void measure_unions(rf_usage *usage) {
    rf_union all = rf_union_init(), kernels = all, computing = all, not_communicating = all;
    rf_union not_nccl = all;
    rf_union without[RF_TRAFFIC_COUNT];
    for (size_t kind = 0; kind < RF_TRAFFIC_COUNT; kind++)
        without[kind] = all;
    for (size_t i = 0; i < usage->activity_count; i++) {
        rf_interval time = usage->activities[i].time;
        rf_traffic_kind own = rf_traffic_of(&usage->activities[i]);
        rf_union_add(&all, time);
        bool communicates = usage->activities[i].work == RF_WORK_COLLECTIVE;
        if (own == RF_TRAFFIC_KERNELS)
            rf_union_add(&kernels, time);
        if (own == RF_TRAFFIC_KERNELS && !communicates)
            rf_union_add(&computing, time);
        if (!communicates)
            rf_union_add(&not_communicating, time);
        if (!communicates || usage->activities[i].communication != RF_COMMUNICATION_NCCL)
            rf_union_add(&not_nccl, time);
        for (rf_traffic_kind kind = 0; kind < RF_TRAFFIC_COUNT; kind++)
            if (kind != own)
                rf_union_add(&without[kind], time);
    }
    usage->interval = (rf_interval){usage->activities[0].time.start, all.reached};
    usage->span = rf_duration(usage->interval);
    usage->busy = rf_seconds(all.length);
    usage->kernel_busy = rf_seconds(kernels.length);
    usage->compute_busy = rf_seconds(computing.length);
    usage->exposed_communication = rf_seconds(all.length - not_communicating.length);
    usage->exposed_nccl = rf_seconds(all.length - not_nccl.length);
    usage->copy_busy = rf_seconds(without[RF_TRAFFIC_KERNELS].length);
    for (size_t kind = 0; kind < RF_TRAFFIC_COUNT; kind++)
        usage->traffic[kind].exposed = rf_seconds(all.length - without[kind].length);
}

static double faulting_kernel_time(const rf_usage *usage) {
    rf_union faulting = rf_union_init();
    const rf_activity *running = NULL;
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_activity *activity = &usage->activities[i];
        rf_traffic_kind kind = rf_traffic_of(activity);
        if (kind == RF_TRAFFIC_KERNELS && (!running || activity->time.end > running->time.end))
            running = activity;
        if (kind == RF_TRAFFIC_FAULTS && activity->work != RF_WORK_MANAGED_D2H && running &&
            activity->time.start < running->time.end)
            rf_union_add(&faulting, running->time);
    }
    return rf_seconds(faulting.length);
}

/* Start-up runs from the first CUDA call to the first activity. */
static void measure_startup(rf_usage *usage) {
    const rf_host *host = usage->host;
    rf_interval before = {INT64_MIN / 2, usage->interval.start};
    int64_t first = before.end;
    usage->startup_calls = 0;
    for (size_t thread = 0; thread < host->run->host.threads.keys.count; thread++) {
        if (usage->thread_roles[thread] == RF_THREAD_UNRELATED)
            continue;
        rf_calls calls = rf_host_calls_from(host, thread, INT64_MIN, NULL);
        double in_calls = 0;
        for (const rf_call *call = calls.first; call < calls.end && call->time.start < before.end;
             call++) {
            double time = rf_seconds(rf_shared_time(call->time, before));
            usage->api[call->function].startup += time;
            in_calls += time;
            first = call->time.start < first ? call->time.start : first;
        }
        usage->startup_calls = fmax(usage->startup_calls, in_calls);
    }
    usage->startup = rf_seconds(before.end - first);
}

bool rf_usage_measure(rf_usage *usage, const rf_host *host, const rf_traced_gpu *gpu) {
    *usage = (rf_usage){.host = host,
                        .gpu = gpu,
                        .from_torch = host->run->torch.source != NULL,
                        .compute_busy = NAN,
                        .exposed_communication = NAN,
                        .exposed_nccl = NAN,
                        .steps = {.typical = NAN, .warm_until = INT64_MIN},
                        .span = NAN,
                        .busy = NAN,
                        .kernel_busy = NAN,
                        .copy_busy = NAN,
                        .startup = NAN,
                        .startup_calls = NAN};
    if (gpu) {
        usage->activities = host->run->gpu.activities.items + gpu->first;
        usage->activity_count = gpu->count;
    }
    if (!rf_usage_tally(usage))
        return false;
    if (gpu) {
        measure_unions(usage);
        measure_traffic(usage);
        usage->faulting_kernel_time = faulting_kernel_time(usage);
        if (usage->from_torch && !rf_steps_measure(&usage->steps, host, usage->activities,
                                                   usage->activity_count, &usage->arena))
            return false;
        if (!rf_usage_explain_idle(usage))
            return false;
        /* PyTorch starts its trace in the middle of a run. */
        if (usage->idle.explained && !usage->from_torch)
            measure_startup(usage);
    }
    return rf_usage_rank(usage);
}
