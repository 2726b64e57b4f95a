/* Lays the answers out: one in full, a launch across devices, or a row for each. */
#include "base/known.h"
#include "base/sized.h"
#include "occupancy/answer.h"

static void add_one(roof_report *report, const rf_answer *answer) {
    roof_value *result = rf_result(report);
    const char *device = rf_answer_device_name(answer);
    const char *kernel = answer->entry->kernel;
    rf_title(result, "%s on %s", kernel ? answer->entry->names.full : "Occupancy",
             device ? device : "an unknown device");
    rf_answer_headline(result, answer);
    rf_answer_names(result, answer, RF_VIEW_ONE);
    rf_answer_figures(result, answer, RF_VIEW_ONE);
    rf_answer_advice(result, answer);
    rf_answer_steps(result, answer);
    if (answer->device) {
        rf_answer_limits_table(result, answer);
        rf_occupancy_charts(result, answer, 1);
    }
}

static void add_devices(roof_report *report, const rf_answer *answers, size_t count) {
    roof_value *summary = rf_summary(report);
    const rf_answer *lowest, *highest;
    rf_occupancy_extremes(answers, count, &lowest, &highest);
    if (lowest == highest || !lowest || !highest)
        rf_headline(summary, "Occupancy is %s on each device.",
                    RF_SHOW(answers->result.occupancy, SHARE));
    else
        rf_headline(summary, "Occupancy runs from %s on %s to %s on %s.",
                    RF_SHOW(lowest->result.occupancy, SHARE), lowest->device->name,
                    RF_SHOW(highest->result.occupancy, SHARE), highest->device->name);
    for (const rf_answer *answer = answers; answer < answers + count; answer++) {
        roof_value *result = rf_result(report);
        rf_title(result, "%s", answer->device->name);
        rf_answer_names(result, answer, RF_VIEW_DEVICES);
        rf_answer_figures(result, answer, RF_VIEW_DEVICES);
        rf_answer_steps(result, answer);
        rf_clause obstacle = rf_launch_obstacle(answer->device, &answer->launch);
        bool shared = answer->result.limiters == ROOF_LIMITER_SHARED;
        rf_clause cliffs = rf_cliffs_show(answer->device, &answer->launch,
                                          shared ? ROOF_LIMITER_SHARED : ROOF_LIMITER_REGISTERS);
        if (obstacle.text[0])
            rf_advice(summary, "On %s the launch cannot run, as %s.", answer->device->name,
                      obstacle.text);
        else if (cliffs.text[0] && answer == lowest)
            rf_advice(summary, "On %s, %s.", answer->device->name, cliffs.text);
        else if (cliffs.text[0])
            rf_note(summary, "On %s, %s.", answer->device->name, cliffs.text);
    }
    rf_note_settings(summary, &answers->launch, true);
    rf_layout_side_by_side(report);
    rf_occupancy_charts(summary, answers, count);
}

/* What got worse comes first, then what else changed. */
static int change_rank(const rf_answer *answer) {
    return !(answer->changes & RF_REGRESSIONS) + !answer->changes;
}

/* Within a rank, the lowest occupancy comes first and an unknown one last; then the most spills. */
static int compare_answers(const void *left, const void *right) {
    const rf_answer *a = left, *b = right;
    if (change_rank(a) != change_rank(b))
        return change_rank(a) - change_rank(b);
    int by_occupancy = rf_larger_first(-a->result.occupancy, -b->result.occupancy);
    if (by_occupancy)
        return by_occupancy;
    return rf_larger_first(rf_known_or(a->entry->spill_stores, 0),
                           rf_known_or(b->entry->spill_stores, 0));
}

/* The launches of some files, and their answers. */
typedef struct build {
    rf_entries entries;
    rf_answers answers;
} build;

static roof_status read_build(build *read, const roof_occupancy_query *query, roof_error *error) {
    RF_TRY(rf_entries_read(&read->entries, query, error));
    return rf_answers_find(&read->answers, &read->entries, error);
}

static roof_status fill(build *now, build *before, const roof_occupancy_query *query,
                        roof_error *error) {
    roof_report *report = now->answers.report;
    RF_TRY(read_build(now, query, error));
    if (query->baseline) {
        roof_occupancy_query earlier = *query;
        earlier.inputs = &query->baseline;
        earlier.input_count = 1;
        RF_TRY(read_build(before, &earlier, error));
        RF_TRY(rf_baseline_pair(&now->answers, &before->answers, error));
    }
    rf_answer *answers = now->answers.list.items;
    size_t count = now->answers.list.count;
    /* A log or a table keeps its own order, but a binary's means nothing to its author. */
    if ((query->baseline || answers->entry->from_binary) &&
        !rf_sort(answers, count, sizeof *answers, compare_answers))
        return rf_fail_memory(error);
    if (count == 1 && !query->baseline)
        add_one(report, answers);
    else if (!query->input_count)
        add_devices(report, answers, count);
    else
        rf_occupancy_rows(report, &now->entries.typed, answers, count, query->baseline);
    return ROOF_OK;
}

static roof_status check_and_fill(roof_report *report, const roof_device *const *devices,
                                  size_t device_count, const roof_occupancy_query *query,
                                  roof_error *error) {
    for (size_t d = 0; d < device_count; d++)
        RF_TRY(rf_occupancy_need_device(devices ? devices[d] : NULL, error));
    if (query->baseline && !query->input_count)
        return rf_fail(error, "--baseline compares two builds; give the newer one too");
    build now = {{.report = report,
                  .arena = rf_value_arena(rf_summary(report)),
                  .devices = devices,
                  .device_count = device_count},
                 {.report = report}};
    build before = now;
    if (!now.entries.arena)
        return rf_fail_memory(error);
    roof_status status = fill(&now, &before, query, error);
    free(now.answers.list.items);
    free(now.entries.list.items);
    free(before.answers.list.items);
    free(before.entries.list.items);
    return status;
}

roof_status roof_occupancy_report(const roof_device *const *devices, size_t device_count,
                                  const roof_occupancy_query *query, roof_report **report,
                                  roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    roof_occupancy_query ours = roof_occupancy_query_init();
    roof_report *made = rf_report_new("occupancy");
    roof_status status = rf_sized_read(&ours, query, error);
    if (status == ROOF_OK)
        status = check_and_fill(made, devices, device_count, &ours, error);
    return rf_report_finish(made, status, report, error);
}
