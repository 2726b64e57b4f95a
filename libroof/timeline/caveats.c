/* What the files leave out, and which export would tell more. */
#include "timeline/sections.h"

#include "profile/profile.h"

static bool has_graph_work(const rf_usage *usage) {
    for (size_t i = 0; i < usage->kernel_count; i++)
        if (rf_str_starts(rf_str_of(usage->kernels[i].tally.name), "[CUDA graph"))
            return true;
    return false;
}

void rf_page_caveats(const rf_page *page) {
    const rf_usage *usage = page->usage;
    const rf_run *run = usage->host->run;
    if (usage->omits_graphs)
        rf_ledger_gap(
            rf_report_ledger(page->report), NULL, 0, RF_NO_ITEM,
            "the host launches CUDA graphs, whose kernels the summary leaves out; give the "
            "SQLite export, or record with --cuda-graph-trace=node");
    if (rf_page_is_of_profiles(page))
        rf_advice(page->section,
                  "Give the report to 'roofcalc diagnose' for each kernel's findings, and "
                  "add a trace from Nsight Systems here for the time between them.");
    else if (usage->from_torch && !run->host.source)
        rf_note(page->section, "The trace has no CUDA calls, so the idle time is not explained.");
    else if (!usage->gpu)
        rf_note(
            page->section,
            "For the span, the idle time and its causes, the ceilings and the picture, give the "
            ".nsys-rep, or its export:\n  nsys export --type sqlite REPORT.nsys-rep");
    else if (!run->host.source)
        rf_note(page->section,
                "These files hold no trace of the CUDA calls. For the causes of the idle time, "
                "give a whole SQLite export, or add:\n"
                "  nsys stats --report cuda_api_trace --format csv --output . REPORT.nsys-rep");
    else if (!usage->idle.explained && run->window.start != INT64_MIN)
        rf_note(page->section,
                "This work was submitted before --from, so its idle time is not explained.");
    else if (!usage->idle.explained)
        rf_ledger_gap(rf_report_ledger(page->report), NULL, 0, RF_NO_ITEM,
                      "the calls in %s did not submit the work in %s, so the idle time is not "
                      "explained; are they of one run?",
                      run->host.source, run->gpu.source);
    if (has_graph_work(usage))
        rf_note(page->section,
                "A CUDA graph counts as one kernel, with any gaps inside it. To see its "
                "nodes, record with --cuda-graph-trace=node.");
}

void rf_warn_of_rows(const rf_page *page, roof_value *list, size_t count, const char *what) {
    if (count <= RF_MOST_ROWS)
        return;
    rf_assumed(list, "the list is cut short");
    rf_warn(page->report, "only the first %s of %s %s are listed; the totals count them all",
            RF_SHOW(RF_MOST_ROWS, COUNT), RF_SHOW(count, COUNT), what);
}

/* Whether the host called a function with `word` in its name, and none of the work is its. */
static bool work_is_missing(const rf_host *host, const char *word) {
    const rf_run *run = host->run;
    bool called = false;
    for (size_t i = 0; !called && i < run->host.functions.keys.count; i++) {
        if (!rf_str_contains(run->host.functions.keys.items[i], word))
            continue;
        for (size_t call = 0; !called && call < host->count; call++)
            called = host->calls[call].function == i;
    }
    for (size_t i = 0; called && i < run->gpu.activities.count; i++) {
        const rf_activity *activity = &run->gpu.activities.items[i];
        const rf_call *call = rf_host_submitter(host, activity);
        if (call ? strstr(rf_call_name(host, call), word) != NULL
                 : activity->work == RF_WORK_KERNEL)
            return false;
    }
    return called && run->gpu.source;
}

/* Correlations rise through a run, so of two traces in text the one that stops sooner shows. */
static void compare_ends(const rf_host *host, rf_ledger *ledger) {
    const rf_run *run = host->run;
    uint32_t last = run->gpu.last_correlation;
    size_t orphans = 0, unanswered = 0;
    for (size_t i = 0; i < run->gpu.activities.count; i++)
        orphans += rf_host_ends_before(host, &run->gpu.activities.items[i]);
    for (size_t i = 0; run->gpu.is_text && i < host->count; i++) {
        const rf_call *call = &host->calls[i];
        unanswered += call->correlation > last && last > 0 &&
                      (rf_call_purpose(host, call) == RF_CALL_COPY ||
                       strstr(rf_call_name(host, call), "LaunchKernel"));
    }
    if (orphans > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the calls in %s end before the last %s activities of the GPU, so the idle "
                      "time among those is not explained; the file may be cut off",
                      run->host.source, RF_SHOW(orphans, COUNT));
    if (unanswered > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the GPU's work in %s ends before that of the last %s launches and copies; "
                      "the file may be cut off",
                      run->gpu.source, RF_SHOW(unanswered, COUNT));
}

/* The reports of `nsys stats` leave out a graph that was traced as a whole. */
void rf_warn_of_missing_work(rf_host *host, roof_report *report) {
    const rf_run *run = host->run;
    rf_ledger *ledger = rf_report_ledger(report);
    if (run->untimed > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM, "events without valid times are left out: %s",
                      RF_SHOW(run->untimed, COUNT));
    bool graphs = work_is_missing(host, "GraphLaunch");
    bool kernels = run->window.end == INT64_MAX && work_is_missing(host, "LaunchKernel");
    host->work_is_missing = graphs || kernels;
    if (graphs)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the host launches CUDA graphs whose work is not in %s, so their time counts "
                      "as idle; %s",
                      run->gpu.source,
                      run->torch.source
                          ? "record a few steps without graphs"
                          : "give the SQLite export, or record with --cuda-graph-trace=node");
    if (kernels)
        rf_ledger_gap(
            ledger, NULL, 0, RF_NO_ITEM,
            "the host launches kernels that are not in %s%s, so their time counts as idle",
            run->gpu.source,
            run->torch.source ? "" : " (in an export, the table CUPTI_ACTIVITY_KIND_KERNEL)");
    if (run->gpu.source && run->host.source && !run->torch.source && !host->work_is_missing)
        compare_ends(host, ledger);
}

void rf_warn_of_profiles(const roof_profiles *profiles, roof_report *report) {
    const roof_value *results = roof_report_results(report);
    size_t joined = 0;
    for (size_t i = 0; i < roof_value_count(results); i++)
        joined += roof_value_count(roof_value_find(roof_value_at(results, i), "kernel_gains"));
    rf_ledger_merge(rf_report_ledger(report), &profiles->ledger);
    if (joined == 0)
        rf_warn(report, "Nsight Compute's output has none of the timeline's top kernels with the "
                        "same registers; is it of the same build of the program?");
}
