/* The raw totals of calls, kernels and copies, from a trace where there is one and otherwise from
 * a summary. */
#include "timeline/usage.h"

#include "base/demangle.h"
#include "base/known.h"

/* Where a file names no processes, every thread counts. */
static bool assign_thread_roles(rf_usage *usage) {
    const rf_run *run = usage->host->run;
    rf_map processes = {0};
    bool enough = true, all = !usage->gpu;
    for (size_t i = 0; enough && !all && i < run->gpu.streams.keys.count; i++) {
        rf_gpu_stream stream = rf_stream_at(run, i);
        if (&run->gpu.gpus.items[stream.gpu] != usage->gpu)
            continue;
        all = stream.process == 0;
        enough = rf_map_add(&processes, RF_BYTES_OF(stream.process)) != RF_NOT_FOUND;
    }
    for (size_t i = 0; i < run->host.threads.keys.count; i++) {
        uint32_t process = rf_thread_at(run, i).process;
        bool uses =
            all || process == 0 || rf_map_find(&processes, RF_BYTES_OF(process)) != RF_NOT_FOUND;
        usage->thread_roles[i] = uses ? RF_THREAD_SAME_PROCESS : RF_THREAD_UNRELATED;
    }
    rf_map_free(&processes);
    return enough;
}

static void tally_thread(rf_usage *usage, rf_calls calls) {
    enum { NOTHING, ALLOCATED, USED } stage = NOTHING;
    for (const rf_call *call = calls.first; call < calls.end; call++) {
        rf_api_purpose purpose = rf_call_purpose(usage->host, call);
        rf_tally_add(&usage->api[call->function].tally, rf_duration(call->time));
        if (purpose == RF_CALL_ALLOCATE && stage == NOTHING) {
            stage = ALLOCATED;
        } else if ((purpose == RF_CALL_LAUNCH || purpose == RF_CALL_COPY) && stage == ALLOCATED) {
            stage = USED;
        } else if (purpose == RF_CALL_FREE && stage == USED) {
            stage = NOTHING;
            usage->allocation_rounds++;
        }
    }
}

static bool tally_api(rf_usage *usage) {
    const rf_host *host = usage->host;
    const rf_host_trace *trace = &host->run->host;
    const rf_sum_table *sum = &host->run->sums[RF_SUM_API];
    usage->has_api = trace->source || sum->source;
    usage->api_count = trace->source ? trace->functions.keys.count : sum->rows.count;
    usage->api = rf_arena_new(&usage->arena, rf_call_usage, usage->api_count + 1);
    usage->thread_roles =
        rf_arena_new(&usage->arena, rf_thread_role, trace->threads.keys.count + 1);
    if (!usage->api || !usage->thread_roles || !assign_thread_roles(usage))
        return false;
    for (size_t i = 0; i < usage->api_count; i++) {
        rf_time_tally tally = trace->source
                                  ? (rf_time_tally){.name = trace->functions.keys.items[i].data}
                                  : sum->rows.items[i];
        usage->api[i] = (rf_call_usage){tally, rf_purpose_of(tally.name), NAN, NAN};
    }
    for (size_t i = 0; host->count > 0 && i < trace->threads.keys.count; i++)
        if (usage->thread_roles[i] != RF_THREAD_UNRELATED)
            tally_thread(usage, rf_host_calls_from(host, i, INT64_MIN, NULL));
    for (size_t i = 0; i < host->nested.count; i++) {
        const rf_call *call = &host->nested.items[i];
        if (usage->thread_roles[call->thread] != RF_THREAD_UNRELATED)
            rf_tally_add(&usage->api[call->function].tally, rf_duration(call->time));
    }
    return true;
}

/* A summary in columns ends a long name with an ellipsis. */
static void name_function(rf_kernel_usage *kernel, rf_arena *arena) {
    rf_str name = rf_str_of(kernel->tally.name);
    if (rf_str_starts(name, "["))
        return;
    if (rf_str_starts(name, "_Z"))
        name = rf_str_of(rf_demangle(arena, name));
    if (rf_str_ends(name, "…") || rf_str_ends(name, "...")) {
        name = rf_str_head(name, name.length - 3);
        size_t arguments = rf_str_find(name, "("), templates = rf_str_find(name, "<");
        if (templates != RF_NOT_FOUND && rf_str_starts(rf_str_skip(name, templates), "<unnamed>"))
            templates = RF_NOT_FOUND;
        kernel->cut = arguments == RF_NOT_FOUND && templates == RF_NOT_FOUND;
        name = rf_str_head(name, arguments < templates ? arguments : templates);
    }
    kernel->function = rf_function_name(name);
}

typedef struct launch_usage {
    double time;
    size_t skip;
    bool seen;
} launch_usage;

/* `ncu --launch-skip` counts the launches of all kernels whose functions share a name. */
static bool tally_launches(rf_usage *usage, launch_usage *launches, rf_arena *scratch) {
    rf_map functions = {0};
    size_t *function_of = rf_arena_new(scratch, size_t, usage->kernel_count + 1);
    size_t *launched = rf_arena_new(scratch, size_t, usage->kernel_count + 1);
    bool enough = !scratch->failed;
    for (size_t i = 0; enough && i < usage->activity_count; i++) {
        const rf_activity *activity = &usage->activities[i];
        if (rf_work_is_copy(activity->work))
            continue;
        size_t index = rf_launch_at(usage->host->run, activity->launch).kernel;
        rf_kernel_usage *kernel = &usage->kernels[index];
        if (kernel->tally.calls == 0) {
            name_function(kernel, &usage->arena);
            function_of[index] = rf_map_add(&functions, kernel->function);
        }
        enough = function_of[index] != RF_NOT_FOUND;
        if (!enough)
            break;
        launch_usage *launch = &launches[activity->launch];
        if (!launch->seen)
            *launch = (launch_usage){0, launched[function_of[index]], true};
        launched[function_of[index]]++;
        launch->time += rf_duration(activity->time);
        rf_tally_add(&kernel->tally, rf_duration(activity->time));
    }
    rf_map_free(&functions);
    return enough;
}

static bool tally_traced_kernels(rf_usage *usage) {
    const rf_run *run = usage->host->run;
    size_t launch_count = run->gpu.launches.keys.count;
    rf_arena scratch = {0};
    launch_usage *launches = rf_arena_new(&scratch, launch_usage, launch_count + 1);
    bool enough = launches && tally_launches(usage, launches, &scratch);
    for (size_t i = 0; enough && i < launch_count; i++) {
        rf_kernel_launch launch = rf_launch_at(run, i);
        rf_kernel_usage *kernel = &usage->kernels[launch.kernel];
        if (launches[i].seen &&
            (launches[i].time > kernel->launch_time || kernel->launch_time == 0)) {
            kernel->launch = launch;
            kernel->launch_index = (uint32_t)i;
            kernel->launch_time = launches[i].time;
            kernel->skip = launches[i].skip;
        }
    }
    rf_arena_free(&scratch);
    return enough;
}

static bool tally_kernels(rf_usage *usage) {
    const rf_run *run = usage->host->run;
    const rf_sum_table *sum = &run->sums[RF_SUM_KERNELS];
    usage->has_kernels = usage->gpu || sum->source;
    usage->kernel_count = usage->gpu ? run->gpu.kernels.keys.count : sum->rows.count;
    usage->kernels = rf_arena_new(&usage->arena, rf_kernel_usage, usage->kernel_count + 1);
    if (!usage->kernels)
        return false;
    for (size_t i = 0; i < usage->kernel_count; i++) {
        rf_kernel_usage *kernel = &usage->kernels[i];
        kernel->function = rf_str_of("");
        if (usage->gpu) {
            kernel->tally.name = run->gpu.kernels.keys.items[i].data;
        } else {
            kernel->tally = sum->rows.items[i];
            name_function(kernel, &usage->arena);
        }
    }
    return !usage->gpu || tally_traced_kernels(usage);
}

static void tally_traced_copies(rf_usage *usage) {
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_activity *activity = &usage->activities[i];
        if (!rf_work_is_copy(activity->work))
            continue;
        rf_copy_usage *copy = &usage->copies[activity->work];
        copy->count++;
        copy->time += rf_duration(activity->time);
        copy->bytes += activity->bytes;
        copy->pageable_bytes += activity->host_memory == RF_HOST_PAGEABLE ? activity->bytes : 0;
        copy->pinned_bytes += activity->host_memory == RF_HOST_PINNED ? activity->bytes : 0;
    }
}

/* Both NaN if the table has no row of this kind. */
static rf_time_tally rows_of(const rf_sum_table *sum, rf_work work) {
    rf_time_tally all = {NULL, NAN, NAN, NAN};
    for (size_t i = 0; i < sum->rows.count; i++) {
        const rf_time_tally *row = &sum->rows.items[i];
        if (rf_work_named(rf_str_of(row->name)) != work)
            continue;
        rf_add_known(&all.total, row->total);
        rf_add_known(&all.calls, row->calls);
    }
    return all;
}

static void tally_copies(rf_usage *usage) {
    const rf_sum_table *sums = usage->host->run->sums;
    usage->has_copies = usage->gpu || sums[RF_SUM_COPY_TIMES].source;
    for (rf_work work = 0; work < RF_WORK_COUNT; work++) {
        rf_copy_usage *copy = &usage->copies[work];
        copy->work = work;
        if (usage->gpu)
            continue;
        rf_time_tally times = rows_of(&sums[RF_SUM_COPY_TIMES], work);
        rf_time_tally sizes = rows_of(&sums[RF_SUM_COPY_SIZES], work);
        /* A total that was rounded to 0.000 MB tells nothing. */
        *copy = (rf_copy_usage){work,        fmax(0, fmax(times.calls, sizes.calls)),
                                times.total, sizes.total > 0 ? round(sizes.total) : NAN,
                                NAN,         NAN};
    }
    tally_traced_copies(usage);
}

bool rf_usage_tally(rf_usage *usage) {
    tally_copies(usage);
    return tally_api(usage) && tally_kernels(usage) && !usage->arena.failed;
}

/* For the structs that start with a tally. One with no calls belongs to another GPU or window. */
static int by_total(const void *left, const void *right) {
    const rf_time_tally *a = left, *b = right;
    return rf_larger_first(a->calls > 0 ? a->total : NAN, b->calls > 0 ? b->total : NAN);
}

static int by_copy_time(const void *left, const void *right) {
    const rf_copy_usage *a = left, *b = right;
    int order = rf_larger_first(a->time, b->time);
    return order ? order : rf_larger_first(a->bytes, b->bytes);
}

/* A summary has the kernels of a graph only if they were traced one by one, and then they
 * outnumber the launches of single kernels. */
static bool omits_graphs(const rf_usage *usage) {
    double graphs = 0, launches = 0, kernels = 0;
    for (size_t i = 0; i < usage->api_count; i++) {
        const rf_time_tally *calls = &usage->api[i].tally;
        graphs += strstr(calls->name, "GraphLaunch") ? calls->calls : 0;
        launches +=
            strstr(calls->name, "Kernel") && strstr(calls->name, "Launch") ? calls->calls : 0;
    }
    for (size_t i = 0; i < usage->kernel_count; i++)
        kernels += usage->kernels[i].tally.calls;
    return graphs > 0 && kernels < launches + graphs;
}

static bool link_namesakes(rf_usage *usage) {
    rf_map functions = {0};
    uint32_t *firsts = rf_arena_new(&usage->arena, uint32_t, usage->kernel_count + 1);
    bool enough = firsts != NULL;
    for (size_t i = 0; enough && i < usage->kernel_count; i++) {
        rf_kernel_usage *kernel = &usage->kernels[i];
        size_t known = functions.keys.count, function = rf_map_add(&functions, kernel->function);
        enough = function != RF_NOT_FOUND;
        if (function == known) {
            firsts[function] = (uint32_t)i;
        } else if (enough) {
            rf_kernel_usage *first = &usage->kernels[firsts[function]];
            kernel->namesake = first->namesake ? first->namesake : first;
            first->namesake = kernel;
        }
    }
    rf_map_free(&functions);
    return enough;
}

bool rf_usage_rank(rf_usage *usage) {
    for (size_t i = 0; i < RF_WORK_COUNT; i++)
        if (usage->copies[i].count > 0)
            usage->copies[usage->copy_count++] = usage->copies[i];
    if (!rf_sort(usage->api, usage->api_count, sizeof *usage->api, by_total) ||
        !rf_sort(usage->kernels, usage->kernel_count, sizeof *usage->kernels, by_total) ||
        !rf_sort(usage->copies, usage->copy_count, sizeof *usage->copies, by_copy_time))
        return false;
    while (usage->api_count > 0 && usage->api[usage->api_count - 1].tally.calls == 0)
        usage->api_count--;
    while (usage->kernel_count > 0 && usage->kernels[usage->kernel_count - 1].tally.calls == 0)
        usage->kernel_count--;
    usage->kernel_time = usage->communication_time = usage->nccl_time =
        usage->has_kernels ? 0 : NAN;
    for (size_t i = 0; i < usage->kernel_count; i++) {
        const rf_time_tally *tally = &usage->kernels[i].tally;
        usage->kernel_time += tally->total;
        rf_communication kind = rf_kernel_communication(rf_str_of(tally->name));
        usage->communication_time += kind != RF_COMMUNICATION_NONE ? tally->total : 0;
        usage->nccl_time += kind == RF_COMMUNICATION_NCCL ? tally->total : 0;
    }
    usage->omits_graphs = !usage->gpu && omits_graphs(usage);
    usage->copy_time = usage->has_copies ? 0 : NAN;
    for (size_t i = 0; i < usage->copy_count; i++)
        usage->copy_time += fmax(0, usage->copies[i].time);
    return link_namesakes(usage);
}

rf_time_tally rf_usage_calls(const rf_usage *usage, rf_api_purpose purpose) {
    rf_time_tally all = {0};
    for (size_t i = 0; i < usage->api_count; i++) {
        const rf_time_tally *tally = &usage->api[i].tally;
        if (usage->api[i].purpose != purpose)
            continue;
        all.name = all.name ? all.name : tally->name;
        all.total += tally->total;
        all.calls += tally->calls;
        all.max = fmax(all.max, tally->max);
    }
    return all;
}
