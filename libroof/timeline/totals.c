#include "timeline/totals.h"

#include "timeline/findings.h"

static bool add_total(rf_sum_table *table, rf_call_total total) {
    rf_time_tally *row = rf_push(&table->rows);
    if (row)
        *row = (rf_time_tally){total.name, total.time, total.time / total.calls, total.calls};
    table->source = "totals";
    return row != NULL;
}

roof_status rf_totals_rank_first(const rf_call_total *api, size_t api_count, rf_call_total kernel,
                                 const char *finding, bool *is_first) {
    rf_run run = {0};
    bool done = add_total(&run.sums[RF_SUM_KERNELS], kernel);
    for (size_t i = 0; i < api_count; i++)
        done = done && add_total(&run.sums[RF_SUM_API], api[i]);
    rf_host host = {0};
    rf_usage usage = {0};
    roof_report *draft = rf_report_new("timeline"), *report = NULL;
    done = done && rf_host_index(&host, &run) && rf_usage_measure(&usage, &host, NULL);
    if (done)
        rf_timeline_findings(rf_result(draft), &usage, NULL, ROOF_UNKNOWN);
    roof_status status = rf_report_finish(draft, done ? ROOF_OK : ROOF_ERROR_MEMORY, &report, NULL);
    const char *first =
        roof_value_text(roof_value_find(roof_report_results(report), "0.findings.0.id"));
    *is_first = first && strcmp(first, finding) == 0;
    roof_report_free(report);
    rf_arena_free(&usage.arena);
    rf_host_free(&host);
    rf_run_free(&run);
    return status;
}
