/* From the query to runs, and from each run to a result for each of its GPUs. */
#include <roof/timeline.h>

#include "base/sized.h"
#include "timeline/read/read.h"
#include "timeline/sections.h"

typedef struct reporting {
    rf_page page; /* what all results share */
    RF_VECTOR(roof_value *) sections;
} reporting;

static roof_status report_gpu(reporting *all, const rf_host *host, const rf_traced_gpu *gpu,
                              roof_error *error) {
    rf_page page = all->page;
    roof_device named;
    bool overruled = page.query->device_is_fallback && gpu && gpu->facts.name.length > 0;
    page.device_is_given = page.device && !overruled;
    if (gpu && !page.device_is_given) {
        RF_TRY(rf_run_device(host->run, gpu, &named, &page.device_is_substitute, error));
        page.device = &named;
    }
    page.link = page.device && page.device->link_bandwidth > 0 ? page.device->link_bandwidth : NAN;
    rf_usage usage;
    rf_op_table operators = {0};
    bool measured = rf_usage_measure(&usage, host, gpu) &&
                    (!usage.from_torch || rf_op_table_measure(&operators, &usage, page.device));
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    roof_value **section = measured ? rf_push(&all->sections) : NULL;
    if (section) {
        *section = page.section = rf_result(page.report);
        usage.simulated = page.extras->simulated;
        page.usage = &usage;
        page.operators = usage.from_torch ? &operators : NULL;
        rf_page_result(&page);
    }
    rf_op_table_free(&operators);
    rf_arena_free(&usage.arena);
    return section ? ROOF_OK : rf_fail_memory(error);
}

/* The GPU with work whose number comes next after `previous`, which may be NULL. */
static const rf_traced_gpu *next_gpu(const rf_gpu_trace *trace, const rf_traced_gpu *previous) {
    const rf_traced_gpu *next = NULL;
    for (size_t i = 0; i < trace->gpus.count; i++) {
        const rf_traced_gpu *gpu = &trace->gpus.items[i];
        if (gpu->count > 0 && (!previous || gpu->id > previous->id) &&
            (!next || gpu->id < next->id))
            next = gpu;
    }
    return next;
}

static roof_status report_gpus(reporting *all, rf_host *host, roof_error *error) {
    const rf_traced_gpu *gpu = next_gpu(&host->run->gpu, NULL);
    rf_check_records(host, all->page.report);
    if (!gpu)
        return report_gpu(all, host, NULL, error);
    for (; gpu; gpu = next_gpu(&host->run->gpu, gpu))
        RF_TRY(report_gpu(all, host, gpu, error));
    return ROOF_OK;
}

static int64_t nanoseconds_or(double seconds, int64_t open_end) {
    return isnan(seconds) ? open_end : llround(fmax(-4e18, fmin(4e18, seconds * 1e9)));
}

static roof_status cut(rf_run *run, const roof_timeline_query *query, roof_error *error) {
    bool cuts = !isnan(query->from) || !isnan(query->to);
    rf_interval window = {nanoseconds_or(query->from, INT64_MIN),
                          nanoseconds_or(query->to, INT64_MAX)};
    rf_interval all = {INT64_MAX, INT64_MIN};
    if (cuts && run->gpu.activities.count == 0)
        return rf_fail(error,
                       "--from and --to need a trace of the GPU's work, and these files hold "
                       "none; give the SQLite export");
    for (size_t i = 0; cuts && i < run->gpu.activities.count; i++) {
        rf_interval time = run->gpu.activities.items[i].time;
        all = (rf_interval){time.start < all.start ? time.start : all.start,
                            time.end > all.end ? time.end : all.end};
    }
    if (!rf_run_order(run, window))
        return rf_fail_memory(error);
    if (cuts && run->gpu.activities.count == 0)
        return rf_fail(error,
                       "no GPU work starts between --from and --to; it runs from %.6f s to %.6f s",
                       rf_seconds(all.start), rf_seconds(all.end));
    return ROOF_OK;
}

static roof_status report_run(reporting *all, rf_run *run, roof_error *error) {
    RF_TRY(cut(run, all->page.query, error));
    rf_host host;
    roof_status status =
        rf_host_index(&host, run) ? report_gpus(all, &host, error) : rf_fail_memory(error);
    rf_host_free(&host);
    return status;
}

static const rf_timeline_extras NO_EXTRAS = {0};

roof_status rf_timeline_add_results(roof_report *report, rf_run *run, const roof_device *device,
                                    const roof_timeline_query *query,
                                    const rf_timeline_extras *extras, roof_error *error) {
    reporting all = {{.report = report,
                      .query = query,
                      .extras = extras ? extras : &NO_EXTRAS,
                      .device = device}};
    roof_status status = report_run(&all, run, error);
    free(all.sections.items);
    return status;
}

static bool is_trace(const roof_input *input) {
    return rf_input_is(input, "torch-trace");
}

/* Each PyTorch trace is a run of its own, and only one is in memory at a time. */
static roof_status report_files(rf_page page, roof_error *error) {
    const roof_timeline_query *query = page.query;
    bool traces = query->input_count > 0 && is_trace(query->inputs[0]);
    size_t runs = traces ? query->input_count : 1;
    reporting all = {page};
    roof_status status = ROOF_OK;
    for (size_t i = 0; i < runs && status == ROOF_OK; i++) {
        rf_run run = {0};
        rf_progress progress = {query->progress, query->progress_context};
        if (traces)
            status = rf_read_torch(&run, query->inputs[i], progress, page.report, error);
        else if (query->input_count > 0)
            status = rf_run_read(&run, query->inputs, query->input_count, page.report, error);
        else
            status = rf_read_launches(&run, query->profiles, error);
        if (status == ROOF_OK)
            status = report_run(&all, &run, error);
        rf_run_free(&run);
    }
    if (status == ROOF_OK)
        rf_compare_ranks(page.report, all.sections.items, all.sections.count, runs == 1);
    free(all.sections.items);
    return status;
}

/* The baseline gets a report of its own, of which only the results and the warnings are used. */
static roof_status report_both(rf_page page, roof_error *error) {
    if (page.query->baseline_count == 0)
        return report_files(page, error);
    roof_timeline_query earlier = *page.query;
    earlier.inputs = earlier.baseline;
    earlier.input_count = earlier.baseline_count;
    earlier.profiles = NULL;
    rf_page before = {.report = rf_report_new("timeline"),
                      .query = &earlier,
                      .extras = &NO_EXTRAS,
                      .device = page.device};
    roof_status status = report_files(before, error);
    if (before.report)
        rf_ledger_merge(rf_report_ledger(page.report), rf_report_ledger(before.report));
    roof_report *baseline = NULL;
    RF_TRY(rf_report_finish(before.report, status, &baseline, error));
    page.baseline = roof_report_results(baseline);
    status = report_files(page, error);
    roof_report_free(baseline);
    return status;
}

static roof_status check_inputs(const roof_timeline_query *query, roof_error *error) {
    for (size_t i = 0; i < query->input_count + query->baseline_count; i++) {
        const roof_input *input =
            i < query->input_count ? query->inputs[i] : query->baseline[i - query->input_count];
        if (!input)
            return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "an input of the timeline is NULL");
        bool first_is_trace = query->input_count > 0 && is_trace(query->inputs[0]);
        if (is_trace(input) != first_is_trace)
            return rf_fail_at(error, input->name, 0,
                              "this is %s PyTorch trace, unlike the first file; give either traces "
                              "or the output of Nsight Systems",
                              first_is_trace ? "no" : "a");
    }
    return ROOF_OK;
}

static roof_status check_query(const roof_timeline_query *query, size_t device_count,
                               roof_error *error) {
    if (query->input_count == 0 && !query->profiles)
        return rf_fail(error, "no output of Nsight Systems or of PyTorch's profiler: give a trace, "
                              "an .nsys-rep, its SQLite export or "
                              "what 'nsys stats' printed");
    if (device_count > 1)
        return rf_fail(error, "a timeline was recorded on its GPU, so give at most one device");
    if (query->top == 0)
        return rf_fail(error, "--top must be at least 1");
    if (query->from >= query->to)
        return rf_fail(error, "--from must be before --to");
    for (size_t i = 0; i < query->program_count; i++)
        if (!query->program || !query->program[i])
            return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "a word of the program is NULL");
    return check_inputs(query, error);
}

roof_status roof_timeline_report(const roof_device *const *devices, size_t device_count,
                                 const roof_timeline_query *query, roof_report **report,
                                 roof_error *error) {
    roof_timeline_query asked = roof_timeline_query_init();
    if (!report)
        return rf_fail_null(error);
    *report = NULL;
    RF_TRY(rf_sized_read(&asked, query, error));
    if ((device_count > 0 && (!devices || !devices[0])) ||
        (asked.input_count > 0 && !asked.inputs) || (asked.baseline_count > 0 && !asked.baseline))
        return rf_fail_null(error);
    RF_TRY(check_query(&asked, device_count, error));
    roof_report *made = rf_report_new("timeline");
    rf_page page = {.report = made,
                    .query = &asked,
                    .extras = &NO_EXTRAS,
                    .device = device_count ? devices[0] : NULL};
    roof_status status = report_both(page, error);
    if (status == ROOF_OK && asked.profiles)
        rf_warn_of_profiles(asked.profiles, made);
    return rf_report_finish(made, status, report, error);
}
