/* Many launches' predictions, ranked. */
#include "predict/tuning.h"

#include "input/ledger.h"

enum { SHOWN_ROWS = 20, TIMED_ROWS = 3, LABEL_COLUMNS = 60 };

typedef struct standing {
    const rf_sweep_row *row;
    const roof_value *result; /* NULL if the launch cannot run */
    double time;
} standing;

/* Unknown times come last. */
static int by_time(const void *left, const void *right) {
    double a = fmin(((const standing *)left)->time, INFINITY),
           b = fmin(((const standing *)right)->time, INFINITY);
    return (a > b) - (a < b);
}

static const char *text_of(const standing *s, const char *path) {
    return roof_value_text(roof_value_find(s->result, path));
}

static double number_of(const standing *s, const char *path) {
    return roof_value_number(roof_value_find(s->result, path));
}

static void add_result(roof_report *report, const standing *s, const roof_device *device,
                       size_t place, double best) {
    roof_value *result = rf_result(report);
    rf_omit(result);
    rf_text(result, "case", NULL, s->row->label);
    rf_number(result, "rank", NULL, ROOF_UNIT_COUNT, isnan(s->time) ? NAN : (double)place + 1);
    rf_number(result, "slowdown", NULL, ROOF_UNIT_FACTOR, s->time / best);
    rf_text(result, "failure", NULL, s->row->failure);
    if (!s->result) {
        rf_text(result, "device", NULL, device->name);
        rf_number(result, "likely_time", NULL, ROOF_UNIT_SECONDS, NAN);
    }
    for (size_t i = 0; i < roof_value_count(s->result); i++) {
        const char *key = roof_value_key(roof_value_at(s->result, i));
        if (key && strcmp(key, "unchecked_findings") != 0 && strcmp(key, "steps") != 0)
            rf_copy_predicted(result, key, roof_value_at(s->result, i));
    }
}

static void add_ranking(roof_value *table, const standing *ranked, size_t count,
                        const roof_device *device, bool alone) {
    for (size_t i = 0; i < count && !isnan(ranked[i].time); i++) {
        const standing *s = &ranked[i];
        roof_value *row = rf_record(table, NULL, NULL);
        rf_number(row, "rank", "Rank", ROOF_UNIT_COUNT, (double)i + 1);
        rf_shown_as(rf_text(row, "case", "Launch", s->row->label),
                    rf_phrase(row, "%.*s",
                              RF_STR_ARGS(rf_str_fit(rf_str_of(s->row->label), LABEL_COLUMNS))));
        rf_text(row, "device", alone ? NULL : "Device", device->name);
        rf_number(row, "likely_time", "Likely time", ROOF_UNIT_SECONDS, s->time);
        rf_number(row, "slowdown", "Slower by", ROOF_UNIT_FACTOR, s->time / ranked[0].time);
        rf_number(row, "occupancy", "Occupancy", ROOF_UNIT_SHARE, number_of(s, "occupancy"));
        rf_text(row, "finding", "First finding", text_of(s, "findings.0.id"));
    }
}

static void advise(roof_value *summary, const standing *ranked, size_t count) {
    size_t close = 1;
    while (close < count && ranked[close].time <= number_of(ranked, "likely_time_high"))
        close++;
    if (close > 1)
        rf_advice(
            summary,
            "The first %zu are too close for a prediction to tell apart, so time %s on the GPU.",
            close, close > TIMED_ROWS ? "at least the first three" : "them");
    if (text_of(ranked, "findings.0.id"))
        rf_advice(summary, "In the fastest: %s %s", text_of(ranked, "findings.0.summary"),
                  text_of(ranked, "findings.0.advice"));
}

static void pass_on_warnings(const rf_sweep_row *row, const roof_input *table,
                             roof_report *report) {
    const roof_value *warnings = roof_report_warnings(row->report);
    rf_ledger *ledger = rf_report_ledger(report);
    if (row->failure)
        rf_ledger_skip(ledger, table, row->line, RF_NO_ITEM, "this row is not ranked: %s",
                       row->failure);
    else if (isnan(roof_value_number(
                 roof_value_find(roof_report_results(row->report), "0.likely_time"))))
        rf_ledger_skip(ledger, table, row->line, RF_NO_ITEM,
                       "this row is not ranked: its time depends on what is not modelled");
    for (size_t i = 0; i < roof_value_count(warnings); i++)
        rf_ledger_skip(ledger, table, row->line, RF_NO_ITEM, "%s",
                       roof_value_text(roof_value_at(warnings, i)));
}

static standing standing_of(const rf_sweep_row *row, size_t device) {
    standing s = {row,
                  row->report ? roof_value_at(roof_report_results(row->report), device) : NULL};
    s.time = number_of(&s, "likely_time");
    return s;
}

roof_status rf_sweep_report(const rf_sweep_row *rows, size_t count, const roof_input *table,
                            const roof_device *const *devices, size_t device_count,
                            roof_report *report, roof_error *error) {
    roof_value *summary = rf_summary(report);
    rf_arena *arena = rf_value_arena(summary);
    standing *ranked = arena ? rf_arena_new(arena, standing, count) : NULL;
    size_t *places = arena ? rf_arena_new(arena, size_t, count) : NULL;
    if (!ranked || !places)
        return rf_fail_memory(error);
    roof_value *ranking = rf_at_most(rf_optional(rf_list(summary, "ranking", "Ranking")),
                                     device_count == 1 ? SHOWN_ROWS : SIZE_MAX);
    const char *headline = "";
    for (size_t d = 0; d < device_count; d++) {
        for (size_t i = 0; i < count; i++)
            ranked[i] = standing_of(&rows[i], d);
        if (!rf_sort(ranked, count, sizeof *ranked, by_time))
            return rf_fail_memory(error);
        for (size_t i = 0; i < count; i++)
            places[ranked[i].row - rows] = i;
        for (size_t i = 0; i < count; i++)
            add_result(report, &ranked[places[i]], devices[d], places[i], ranked[0].time);
        add_ranking(ranking, ranked, count, devices[d], device_count == 1);
        if (isnan(ranked[0].time))
            continue;
        headline = rf_phrase(summary, "%s%sOn %s, the fastest is likely %s, at %s.", headline,
                             headline[0] ? " " : "", devices[d]->name, ranked[0].row->label,
                             RF_SHOW(ranked[0].time, SECONDS));
        if (d == 0)
            advise(summary, ranked, count);
    }
    rf_title(summary, "%zu launch%s from %s", count, count == 1 ? "" : "es", table->name);
    rf_headline(summary, "%s", headline[0] ? headline : "The time of every launch is unknown.");
    for (size_t i = 0; i < count; i++)
        pass_on_warnings(&rows[i], table, report);
    return ROOF_OK;
}
