/* What a table of `nsys stats` is about, and what its rows add to a run. */
#include "timeline/read/layout.h"

#include "base/number.h"

enum { MAX_SUMMARY_ROWS = 100000 };

static rf_stats_column count_column(const rf_stats_table *table) {
    if (rf_stats_has(table, RF_STATS_CALLS))
        return RF_STATS_CALLS;
    return rf_stats_has(table, RF_STATS_INSTANCES) ? RF_STATS_INSTANCES : RF_STATS_OPERATIONS;
}

/* Older reports on these have the very header of the kernels' summary. */
static bool is_foreign_title(rf_str title) {
    static const char *const subjects[] = {"NVTX ", "MPI ", "OpenMP ", "OpenACC ", "Vulkan "};
    if (!rf_str_contains_nocase(title, "Statistics") && !rf_str_contains_nocase(title, "Summary"))
        return false;
    for (size_t i = 0; i < RF_COUNT(subjects); i++)
        if (rf_str_contains_nocase(title, subjects[i]))
            return true;
    return false;
}

rf_stats_kind rf_stats_kind_of(const rf_stats_table *table, rf_str title) {
    if (!rf_stats_has(table, RF_STATS_NAME) || rf_stats_has(table, RF_STATS_FOREIGN))
        return RF_STATS_IGNORED;
    if (rf_stats_has(table, RF_STATS_START) && rf_stats_has(table, RF_STATS_DURATION)) {
        if (rf_stats_has(table, RF_STATS_STREAM) || rf_stats_has(table, RF_STATS_GRID_X))
            return RF_STATS_GPU_TRACE;
        if (rf_stats_has(table, RF_STATS_CORRELATION))
            return RF_STATS_API_TRACE;
        return rf_stats_has(table, RF_STATS_LEVEL) ? RF_STATS_NVTX_TRACE : RF_STATS_IGNORED;
    }
    bool sums = rf_stats_has(table, RF_STATS_TOTAL) && rf_stats_has(table, count_column(table));
    return sums && !is_foreign_title(title) ? RF_STATS_SUMMARY : RF_STATS_IGNORED;
}

bool rf_stats_is_row(const rf_stats_table *table, rf_stats_kind kind) {
    bool summary = kind == RF_STATS_SUMMARY;
    if (kind == RF_STATS_GPU_TRACE && rf_stats_has(table, RF_STATS_BYTES) &&
        rf_work_is_copy(rf_work_named(rf_stats_text(table, RF_STATS_NAME))) &&
        isnan(rf_stats_number(table, RF_STATS_BYTES)))
        return false;
    /* No function's name starts with a digit, so then the cells were cut in the wrong places. */
    rf_str name = rf_stats_text(table, RF_STATS_NAME);
    return name.length > 0 && (kind == RF_STATS_NVTX_TRACE || !rf_is_digit(name.data[0])) &&
           rf_stats_number(table, summary ? RF_STATS_TOTAL : RF_STATS_START) >= 0 &&
           rf_stats_number(table, summary ? count_column(table) : RF_STATS_DURATION) >= 0;
}

rf_stats_loss rf_stats_loss_of(const rf_stats_table *table, rf_stats_kind kind) {
    static const rf_stats_column essential[] = {
        RF_STATS_START,     RF_STATS_DURATION,  RF_STATS_CORRELATION, RF_STATS_BYTES,
        RF_STATS_DEVICE,    RF_STATS_STREAM,    RF_STATS_SOURCE,      RF_STATS_DESTINATION,
        RF_STATS_PROCESS,   RF_STATS_THREAD,    RF_STATS_TOTAL,       RF_STATS_CALLS,
        RF_STATS_INSTANCES, RF_STATS_OPERATIONS};
    for (size_t i = 0; i < RF_COUNT(essential); i++)
        if (rf_stats_is_clipped(table, essential[i]))
            return RF_LOSS_ESSENTIAL;
    /* A summary has a row for each name, however much of it is printed. */
    if (rf_stats_is_clipped(table, RF_STATS_NAME) && kind == RF_STATS_API_TRACE)
        return RF_LOSS_ESSENTIAL;
    if (rf_stats_is_clipped(table, RF_STATS_NAME) && kind == RF_STATS_GPU_TRACE)
        return rf_str_starts(rf_stats_text(table, RF_STATS_NAME), "[") ? RF_LOSS_ESSENTIAL
                                                                       : RF_LOSS_NAME;
    for (rf_stats_column column = RF_STATS_GRID_X; column <= RF_STATS_DYNAMIC_SHARED; column++)
        if (rf_stats_is_clipped(table, column))
            return RF_LOSS_DETAIL;
    return RF_LOSS_NONE;
}

/* The summary of the operating system's calls has the same header, and a name such as cuserid. */
static bool is_cuda_function(rf_str name) {
    rf_str_take(&name, "__");
    return rf_str_starts_nocase(name, "cu") && !rf_str_equals_nocase(name, "cuserid");
}

/* RF_SUM_COUNT for a row that is not about CUDA. */
static rf_sum sum_of(const rf_stats_table *table, const rf_run *piece) {
    rf_str name = rf_stats_text(table, RF_STATS_NAME);
    if (rf_work_named(name) != RF_WORK_KERNEL)
        return table->units[RF_STATS_TOTAL].bytes ? RF_SUM_COPY_SIZES : RF_SUM_COPY_TIMES;
    if (table->units[RF_STATS_TOTAL].bytes)
        return RF_SUM_COUNT;
    if (rf_str_equals_nocase(rf_stats_text(table, RF_STATS_CATEGORY), "CUDA_API"))
        return RF_SUM_API;
    if (count_column(table) == RF_STATS_CALLS)
        return piece->sums[RF_SUM_API].source || is_cuda_function(name) ? RF_SUM_API : RF_SUM_COUNT;
    return count_column(table) == RF_STATS_INSTANCES ? RF_SUM_KERNELS : RF_SUM_COUNT;
}

static roof_status add_tally(const rf_stats_table *table, rf_sum_table *sum, roof_error *error) {
    if (sum->rows.count == MAX_SUMMARY_ROWS)
        return rf_fail_as(error, ROOF_ERROR_LIMIT, "a summary of more than %d rows",
                          MAX_SUMMARY_ROWS);
    rf_time_tally *row = rf_push(&sum->rows);
    if (!row)
        return rf_fail_memory(error);
    double per_unit = table->units[RF_STATS_TOTAL].bytes ? 1 : 1e9;
    *row = (rf_time_tally){rf_arena_copy(&sum->arena, rf_stats_text(table, RF_STATS_NAME)),
                           rf_stats_number(table, RF_STATS_TOTAL) / per_unit,
                           rf_stats_number(table, RF_STATS_MAX) / per_unit,
                           round(rf_stats_number(table, count_column(table)))};
    return sum->arena.failed ? rf_fail_memory(error) : ROOF_OK;
}

/* 0 for an empty cell. */
static uint32_t unsigned_in(const rf_stats_table *table, rf_stats_column column) {
    double value = round(rf_stats_number(table, column));
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}

static roof_shape shape_in(const rf_stats_table *table, rf_stats_column x) {
    return (roof_shape){unsigned_in(table, x), unsigned_in(table, x + 1),
                        unsigned_in(table, x + 2)};
}

static rf_interval time_in(const rf_stats_table *table) {
    int64_t start = llround(rf_stats_number(table, RF_STATS_START));
    return (rf_interval){start, start + llround(rf_stats_number(table, RF_STATS_DURATION))};
}

static rf_thread thread_in(const rf_stats_table *table) {
    return (rf_thread){unsigned_in(table, RF_STATS_PROCESS), unsigned_in(table, RF_STATS_THREAD)};
}

/* A size has three decimals, so 400 bytes read 0.000 MB. The throughput holds the lost digits:
 * nsys prints bytes x (10^9 / duration), dividing as integers. */
static double bytes_in(const rf_stats_table *table, rf_interval time) {
    double printed = rf_stats_number(table, RF_STATS_BYTES);
    double rounding = table->units[RF_STATS_BYTES].scale * 0.0005;
    double per_second = floor(1e9 / fmax(1, (double)(time.end - time.start)));
    double implied = rf_stats_number(table, RF_STATS_THROUGHPUT) / fmax(1, per_second);
    return round(fabs(implied - printed) <= rounding ? implied : printed);
}

/* Shared memory is rounded likewise. It nearly always comes in whole KiB, so where the rounding
 * allows one, that is taken. */
static uint32_t shared_in(const rf_stats_table *table, rf_stats_column column) {
    uint32_t printed = unsigned_in(table, column);
    double whole = round(printed / 1024.0) * 1024;
    bool allowed = fabs(whole - printed) <= table->units[column].scale * 0.0005;
    return allowed && whole <= UINT32_MAX ? (uint32_t)whole : printed;
}

/* The cell reads "NVIDIA A100-SXM4-40GB (0)". */
static roof_status gpu_in(const rf_stats_table *table, rf_run *piece, uint32_t *index,
                          roof_error *error) {
    rf_str name = rf_stats_text(table, RF_STATS_DEVICE);
    size_t open = rf_str_find_last(name, '(');
    rf_str number = rf_str_skip(name, open == RF_NOT_FOUND ? 0 : open + 1);
    double id = 0;
    if (rf_number_take(&number, &id) && id >= 0 && id <= UINT32_MAX)
        name = rf_str_trim(rf_str_head(name, open == RF_NOT_FOUND ? 0 : open));
    else
        id = 0;
    RF_TRY(rf_run_gpu(piece, (uint32_t)id, index, error));
    rf_device_facts *facts = &piece->gpu.gpus.items[*index].facts;
    if (facts->name.length == 0 && name.length > 0)
        facts->name = rf_str_of(rf_arena_copy(&piece->gpu.arena, name));
    return piece->gpu.arena.failed ? rf_fail_memory(error) : ROOF_OK;
}

static rf_host_memory host_memory_in(const rf_stats_table *table, rf_work work) {
    rf_str kind =
        rf_stats_text(table, work == RF_WORK_H2D ? RF_STATS_SOURCE : RF_STATS_DESTINATION);
    if (rf_str_equals_nocase(kind, "Pageable"))
        return RF_HOST_PAGEABLE;
    return rf_str_equals_nocase(kind, "Pinned") ? RF_HOST_PINNED : RF_HOST_UNKNOWN;
}

static roof_status add_activity(const rf_stats_table *table, rf_run *piece, roof_error *error) {
    rf_str name = rf_stats_text(table, RF_STATS_NAME);
    rf_activity activity = {.time = time_in(table),
                            .correlation = unsigned_in(table, RF_STATS_CORRELATION),
                            .work = (uint8_t)rf_work_named(name)};
    rf_gpu_stream stream = {.id = unsigned_in(table, RF_STATS_STREAM)};
    RF_TRY(gpu_in(table, piece, &stream.gpu, error));
    RF_TRY(rf_run_stream(piece, stream, &activity.stream, error));
    if (rf_work_is_copy(activity.work)) {
        activity.bytes = bytes_in(table, activity.time);
        activity.host_memory = (uint8_t)host_memory_in(table, activity.work);
    } else {
        rf_kernel_launch launch = {.grid = shape_in(table, RF_STATS_GRID_X),
                                   .block = shape_in(table, RF_STATS_BLOCK_X),
                                   .registers = unsigned_in(table, RF_STATS_REGISTERS),
                                   .static_shared = shared_in(table, RF_STATS_STATIC_SHARED),
                                   .dynamic_shared = shared_in(table, RF_STATS_DYNAMIC_SHARED)};
        for (rf_stats_column column = RF_STATS_GRID_X; column <= RF_STATS_DYNAMIC_SHARED; column++)
            launch = rf_stats_is_clipped(table, column) ? (rf_kernel_launch){0} : launch;
        RF_TRY(rf_run_kernel(piece, name, &launch.kernel, error));
        RF_TRY(rf_run_launch(piece, &launch, &activity.launch, error));
    }
    return rf_run_add_activity(piece, &activity, error);
}

static roof_status add_call(const rf_stats_table *table, rf_run *piece, roof_error *error) {
    rf_call call = {.time = time_in(table),
                    .correlation = unsigned_in(table, RF_STATS_CORRELATION)};
    RF_TRY(rf_run_function(piece, rf_stats_text(table, RF_STATS_NAME), &call.function, error));
    RF_TRY(rf_run_thread(piece, thread_in(table), &call.thread, error));
    return rf_run_add_call(piece, &call, error);
}

roof_status rf_stats_add_row(const rf_stats_table *table, rf_stats_kind *kind, const char *source,
                             rf_run *piece, roof_error *error) {
    if (*kind == RF_STATS_GPU_TRACE) {
        piece->gpu.source = source;
        piece->gpu.is_text = true;
        return add_activity(table, piece, error);
    }
    if (*kind == RF_STATS_API_TRACE) {
        piece->host.source = source;
        return add_call(table, piece, error);
    }
    if (*kind == RF_STATS_NVTX_TRACE) {
        /* The name follows its domain and a colon, and the default domain has no name. */
        rf_str name = rf_stats_text(table, RF_STATS_NAME);
        rf_str_take(&name, ":");
        return rf_run_add_range(piece, time_in(table), thread_in(table), name, error);
    }
    rf_sum sum = sum_of(table, piece);
    if (sum == RF_SUM_COUNT) {
        *kind = RF_STATS_IGNORED;
        return ROOF_OK;
    }
    piece->sums[sum].source = source;
    return add_tally(table, &piece->sums[sum], error);
}
