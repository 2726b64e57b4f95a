#include <roof/timeline.h>

#include "base/sized.h"
#include "timeline/findings.h"
#include "timeline/read/read.h"
#include "timeline/sections.h"

static void add_share_of_span(const rf_page *page, const char *key, const char *label,
                              double time) {
    /* A difference of unions is whole nanoseconds. */
    time = round(time * 1e9) / 1e9 + 0.0;
    roof_value *field = rf_optional(rf_number(page->section, key, label, ROOF_UNIT_SECONDS, time));
    if (time > 0)
        rf_remark(field, "%s", RF_SHOW(time / page->usage->span, SHARE));
}

static void add_span(const rf_page *page) {
    const rf_usage *usage = page->usage;
    roof_value *section = page->section;
    bool traced = usage->gpu != NULL, cut = !isnan(page->query->from);
    rf_number(section, "start", NULL, ROOF_UNIT_SECONDS,
              traced ? rf_seconds(usage->interval.start) : NAN);
    rf_remark(rf_optional(rf_number(section, "span", "Span", ROOF_UNIT_SECONDS, usage->span)),
              "first GPU activity to last");
    add_share_of_span(page, "kernels_only", "Kernels only", usage->busy - usage->copy_busy);
    add_share_of_span(page, "copies_only", "Copies only", usage->busy - usage->kernel_busy);
    add_share_of_span(page, "overlap", "Both at once",
                      usage->kernel_busy + usage->copy_busy - usage->busy);
    add_share_of_span(page, "idle", "Idle", usage->span - usage->busy);
    rf_number(section, "busy", NULL, ROOF_UNIT_SECONDS, usage->busy);
    rf_number(section, "busy_share", NULL, ROOF_UNIT_SHARE, usage->busy / usage->span);
    rf_number(section, "kernel_time", traced ? NULL : "Kernel time", ROOF_UNIT_SECONDS,
              usage->kernel_time);
    rf_number(section, "copy_time", traced ? NULL : "Copy time", ROOF_UNIT_SECONDS,
              usage->copy_time);
    rf_remark(rf_optional(rf_number(section, "startup", "Start-up", ROOF_UNIT_SECONDS,
                                    cut ? NAN : usage->startup)),
              "before the span; %s of it in CUDA calls", RF_SHOW(usage->startup_calls, SECONDS));
    roof_value *link = rf_number(section, "link_bandwidth", usage->copy_count ? "Link" : NULL,
                                 ROOF_UNIT_BYTES_PER_SECOND, page->link);
    if (page->device && isfinite(page->link))
        rf_remark(link, "%s, one way", page->device->link[0] ? page->device->link : "the device's");
    else
        rf_remark(link, "give --device for each copy's share of it");
    if (!traced)
        return;
    rf_step(section, "span = end of the last activity - start of the first = %.9f s - %.9f s = %s",
            rf_seconds(usage->interval.end), rf_seconds(usage->interval.start),
            RF_SHOW(usage->span, SECONDS));
    rf_step(section, "busy = union of %s activities = %s; idle = span - busy = %s",
            RF_SHOW(usage->activity_count, COUNT), RF_SHOW(usage->busy, SECONDS),
            RF_SHOW(usage->span - usage->busy, SECONDS));
}

static void add_headline(const rf_page *page, const char *lead) {
    const rf_usage *usage = page->usage;
    const char *prefix = page->extras->headline_prefix;
    if (usage->span > 0)
        rf_headline(page->section, "%s%sThe GPU is busy for %s of %s, and runs kernels for %s. %s",
                    prefix ? prefix : "", prefix ? " " : "",
                    RF_SHOW(usage->busy / usage->span, SHARE), RF_SHOW(usage->span, SECONDS),
                    RF_SHOW(usage->kernel_busy / usage->span, SHARE), lead);
    else if (!usage->gpu)
        rf_headline(page->section, "%s", lead);
}

static const char *name_of(roof_value *section, const rf_traced_gpu *gpu,
                           const roof_device *given) {
    if (gpu && gpu->facts.name.length > 0)
        return rf_phrase(section, "%.*s", RF_STR_ARGS(gpu->facts.name));
    return given ? given->name : NULL;
}

static void add_result(rf_page *page, const roof_device *given) {
    const rf_traced_gpu *gpu = page->usage->gpu;
    const char *name = name_of(page->section, gpu, given);
    if (page->extras->simulated && name)
        rf_title(page->section, "%s", name);
    else if (gpu)
        rf_title(page->section, "GPU %u%s%s", gpu->id, name ? ": " : "", name ? name : "");
    else
        rf_title(page->section, "The whole run%s%s, from its totals", name ? " on " : "",
                 name ? name : "");
    rf_text(page->section, "device", NULL, name);
    rf_number(page->section, "gpu", NULL, ROOF_UNIT_COUNT, gpu ? (double)gpu->id : NAN);
    if (given && gpu && !page->extras->simulated)
        rf_remark(rf_text(page->section, NULL, "Taken as", given->name),
                  "for the link and occupancy");
    add_span(page);
    rf_page_idle(page);
    rf_page_copies(page);
    rf_page_api(page);
    if (!page->extras->simulated)
        rf_page_caveats(page);
    rf_page_kernels(page);
    add_headline(page, rf_timeline_findings(page->section, page->usage, page->link));
    rf_page_strip(page);
    if (page->extras->result)
        page->extras->result(page->extras->context, page->section);
}

static roof_status report_gpu(rf_page page, const rf_host *host, const rf_traced_gpu *gpu,
                              roof_error *error) {
    const roof_device *given = page.device;
    roof_device named;
    if (page.query->device_is_fallback && gpu && gpu->facts.name.length > 0)
        given = NULL;
    if (gpu && !given)
        RF_TRY(rf_device_from_facts(&gpu->facts, &named, error));
    const roof_device *device = gpu && !given ? &named : given;
    rf_usage usage;
    bool measured = rf_usage_measure(&usage, host, gpu);
    if (measured) {
        page.section = rf_result(page.report);
        page.usage = &usage;
        page.device = device;
        page.link = device && device->link_bandwidth > 0 ? device->link_bandwidth : NAN;
        add_result(&page, given);
    }
    rf_arena_free(&usage.arena);
    return measured ? ROOF_OK : rf_fail_memory(error);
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

static roof_status report_gpus(rf_page page, const rf_host *host, roof_error *error) {
    const rf_traced_gpu *gpu = next_gpu(&host->run->gpu, NULL);
    if (isnan(page.query->from) && isnan(page.query->to))
        rf_warn_of_missing_work(host, page.report);
    if (!gpu)
        return report_gpu(page, host, NULL, error);
    for (; gpu; gpu = next_gpu(&host->run->gpu, gpu))
        RF_TRY(report_gpu(page, host, gpu, error));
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

roof_status rf_timeline_add_results(roof_report *report, rf_run *run, const roof_device *device,
                                    const roof_timeline_query *query,
                                    const rf_timeline_extras *extras, roof_error *error) {
    static const rf_timeline_extras none = {0};
    rf_page page = {
        .report = report, .query = query, .extras = extras ? extras : &none, .device = device};
    RF_TRY(cut(run, query, error));
    rf_host host;
    roof_status status =
        rf_host_index(&host, run) ? report_gpus(page, &host, error) : rf_fail_memory(error);
    rf_host_free(&host);
    return status;
}

static roof_status check_query(const roof_timeline_query *query, size_t device_count,
                               roof_error *error) {
    if (query->input_count == 0)
        return rf_fail(error,
                       "no output of Nsight Systems: give an .nsys-rep, its SQLite export or "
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
    return ROOF_OK;
}

roof_status roof_timeline_report(const roof_device *const *devices, size_t device_count,
                                 const roof_timeline_query *query, roof_report **report,
                                 roof_error *error) {
    roof_timeline_query asked = roof_timeline_query_init();
    if (!report)
        return rf_fail_null(error);
    *report = NULL;
    RF_TRY(rf_sized_read(&asked, query, error));
    if ((device_count > 0 && (!devices || !devices[0])) || (asked.input_count > 0 && !asked.inputs))
        return rf_fail_null(error);
    RF_TRY(check_query(&asked, device_count, error));
    roof_report *made = rf_report_new("timeline");
    rf_run run = {0};
    roof_status status = rf_run_read(&run, asked.inputs, asked.input_count, made, error);
    if (status == ROOF_OK)
        status = rf_timeline_add_results(made, &run, device_count ? devices[0] : NULL, &asked, NULL,
                                         error);
    rf_run_free(&run);
    if (status == ROOF_OK && asked.profiles)
        rf_warn_of_profiles(asked.profiles, made);
    return rf_report_finish(made, status, report, error);
}
