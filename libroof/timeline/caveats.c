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
