/* One GPU's result, from its parts. */
#include "profile/profile.h"
#include "timeline/findings.h"
#include "timeline/sections.h"

static void add_share_of_span(const rf_page *page, const char *key, const char *label,
                              double time) {
    /* A difference of unions is whole nanoseconds. */
    time = round(time * 1e9) / 1e9 + 0.0;
    roof_value *field = rf_optional(rf_number(page->section, key, label, ROOF_UNIT_SECONDS, time));
    if (time > page->usage->span * 1e-5)
        rf_remark(field, "%s", RF_SHOW(time / page->usage->span, SHARE));
}

/* Programs get NCCL's part and the rest apart, and people their sum. */
static void add_communication(const rf_page *page) {
    const rf_usage *usage = page->usage;
    rf_number(page->section, "communication_time", NULL, ROOF_UNIT_SECONDS, usage->nccl_time);
    add_share_of_span(page, "exposed_communication_time", NULL, usage->exposed_nccl);
    rf_number(page->section, "other_communication_time", NULL, ROOF_UNIT_SECONDS,
              usage->communication_time - usage->nccl_time);
    add_share_of_span(page, "exposed_other_communication_time", NULL,
                      usage->exposed_communication - usage->exposed_nccl);
    if (!(usage->communication_time > 0))
        return;
    roof_value *all = rf_number(page->section, NULL, "Communication", ROOF_UNIT_SECONDS,
                                usage->communication_time);
    if (usage->communication_time > usage->nccl_time)
        rf_remark(all, "%s of it outside NCCL and RCCL",
                  RF_SHOW(usage->communication_time - usage->nccl_time, SECONDS));
    add_share_of_span(page, NULL, "Communication only", usage->exposed_communication);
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
    add_communication(page);
    rf_number(section, "busy", NULL, ROOF_UNIT_SECONDS, usage->busy);
    rf_number(section, "busy_share", NULL, ROOF_UNIT_SHARE, usage->busy / usage->span);
    rf_number(section, "kernel_time", traced ? NULL : "Kernel time", ROOF_UNIT_SECONDS,
              usage->kernel_time);
    rf_number(section, "copy_time", traced ? NULL : "Copy time", ROOF_UNIT_SECONDS,
              usage->copy_time);
    rf_remark(rf_optional(rf_number(section, "startup", "Start-up", ROOF_UNIT_SECONDS,
                                    cut ? NAN : usage->startup)),
              "before the span; %s of it in CUDA calls", RF_SHOW(usage->startup_calls, SECONDS));
    bool copies_matter =
        usage->from_torch ? usage->copy_time > usage->span / 100 : usage->copy_count > 0;
    roof_value *link = rf_number(section, "link_bandwidth", copies_matter ? "Link" : NULL,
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

static const char *usage_sentence(const rf_page *page) {
    const rf_usage *usage = page->usage;
    if (!(usage->span > 0))
        return "";
    const char *waits = usage->exposed_communication < usage->span / 100
                            ? ""
                            : rf_phrase(page->section, " For %s it only communicates.",
                                        RF_SHOW(usage->exposed_communication / usage->span, SHARE));
    return rf_phrase(page->section, "The GPU is busy for %s of %s, and %s for %s.%s ",
                     RF_SHOW(usage->busy / usage->span, SHARE), RF_SHOW(usage->span, SECONDS),
                     usage->communication_time > 0 ? "computes" : "runs kernels",
                     RF_SHOW(usage->compute_busy / usage->span, SHARE), waits);
}

static const char *launches_sentence(const rf_page *page) {
    const rf_usage *usage = page->usage;
    const rf_time_tally *top = &usage->kernels[0].tally;
    return rf_phrase(page->section,
                     "The profiled launches take %s, of which %s takes %s. Nsight Compute does not "
                     "record what happens between them.",
                     RF_SHOW(usage->kernel_time, SECONDS), rf_page_short_name(page, top->name),
                     RF_SHOW(top->total / usage->kernel_time, SHARE));
}

static const char *device_name(const rf_page *page) {
    const rf_traced_gpu *gpu = page->usage->gpu;
    if (gpu && gpu->facts.name.length > 0)
        return rf_phrase(page->section, "%.*s", RF_STR_ARGS(gpu->facts.name));
    if (page->device_is_given || page->device_is_substitute)
        return page->device->name;
    return rf_page_is_of_profiles(page) ? page->query->profiles->launches.items[0].device : NULL;
}

static void add_title(const rf_page *page, const char *name) {
    const rf_traced_gpu *gpu = page->usage->gpu;
    const rf_torch_trace *torch = &page->usage->host->run->torch;
    roof_value *section = page->section;
    if (page->extras->simulated && name)
        rf_title(section, "%s", name);
    else if (gpu)
        rf_title(section, "%sGPU %u%s%s",
                 torch->source && torch->world_size > 1 && !isnan(torch->rank)
                     ? rf_phrase(section, "Rank %.0f of %.0f, ", torch->rank, torch->world_size)
                     : "",
                 gpu->id, name ? ": " : "", name ? name : "");
    else if (rf_page_is_of_profiles(page))
        rf_title(section, "The launches in the report%s%s", name ? ", on " : "", name ? name : "");
    else
        rf_title(section, "The whole run%s%s, from its totals", name ? " on " : "",
                 name ? name : "");
}

static void add_identity(const rf_page *page) {
    const rf_traced_gpu *gpu = page->usage->gpu;
    const rf_torch_trace *torch = &page->usage->host->run->torch;
    roof_value *section = page->section;
    const char *name = device_name(page);
    add_title(page, name);
    rf_text(section, "device", NULL, name);
    rf_number(section, "gpu", NULL, ROOF_UNIT_COUNT, gpu ? (double)gpu->id : NAN);
    if (torch->source) {
        rf_text(section, "file", NULL, torch->source);
        rf_number(section, "rank", NULL, ROOF_UNIT_COUNT, torch->rank);
    }
    if (page->device_is_substitute)
        rf_warn(page->report,
                "the trace does not name a known GPU, so its roofs are those of the %s, which has "
                "the same SMs and memory; give --device if it is another",
                page->device->name);
    else if (page->device_is_given && gpu && !page->extras->simulated)
        rf_remark(rf_text(section, NULL, "Taken as", page->device->name),
                  "for the %slink and occupancy", torch->source ? "roofs, the " : "");
}

void rf_page_result(const rf_page *page) {
    const rf_timeline_extras *extras = page->extras;
    roof_value *section = page->section;
    add_identity(page);
    if (page->operators)
        rf_page_steps(page);
    add_span(page);
    roof_value *changes =
        page->baseline ? rf_list(section, "changes", "Changes from the baseline") : NULL;
    rf_at_most(changes, page->query->top);
    if (page->operators)
        rf_page_operators(page);
    rf_page_idle(page);
    rf_page_copies(page);
    rf_page_api(page);
    if (!extras->simulated)
        rf_page_caveats(page);
    rf_page_kernels(page);
    const char *lead = rf_timeline_findings(section, page->usage, page->operators, page->link);
    if (rf_page_is_of_profiles(page))
        lead = launches_sentence(page);
    rf_headline(section, "%s%s%s%s%s", extras->headline_prefix ? extras->headline_prefix : "",
                extras->headline_prefix ? " " : "",
                page->baseline ? rf_page_baseline(page, changes) : "", usage_sentence(page), lead);
    rf_page_strip(page);
    if (extras->result)
        extras->result(extras->context, section);
}
