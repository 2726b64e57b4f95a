/* Many launches: a row for each kernel or, if there is only one, for each launch. */
#include "base/known.h"
#include "base/map.h"
#include "diagnose/section.h"

enum { MOST_ROWS = 30, NAME_COLUMNS = 30 };

typedef struct group {
    rf_standing *best; /* the launch with the most to save */
    double calls, time, saving;
    double time_before, time_after; /* of the launches that have a baseline */
} group;

typedef RF_VECTOR(group) groups;

static void join(group *into, rf_standing *launch) {
    double calls = fmax((double)launch->profile->invocations, 1);
    double time = calls * rf_profile_get(launch->profile, RF_TIME);
    if (!into->best)
        *into = (group){launch, 0, NAN, NAN, 0, 0};
    if (launch->saving > fmax(into->best->saving, 0))
        into->best = launch;
    into->calls += calls;
    rf_add_known(&into->time, time);
    rf_add_known(&into->saving, launch->saving);
    double before = launch->baseline ? calls * rf_profile_get(launch->baseline, RF_TIME) : NAN;
    if (!isnan(before + time)) {
        into->time_before += before;
        into->time_after += time;
    }
}

static bool gather(groups *rows, rf_standing *standings, size_t count, bool by_kernel) {
    rf_map stems = {0};
    bool whole = true;
    rows->count = 0;
    for (size_t i = 0; i < count && whole; i++) {
        size_t at = by_kernel ? rf_map_add(&stems, rf_profile_stem(standings[i].profile)) : i;
        whole = at != RF_NOT_FOUND && (at < rows->count || rf_push(rows));
        if (whole)
            join(&rows->items[at], &standings[i]);
    }
    rf_map_free(&stems);
    return whole;
}

/* Where the saving is not known, as of a very short kernel, the time decides. */
static int by_saving(const void *left, const void *right) {
    const group *a = left, *b = right;
    int order = rf_larger_first(rf_known_or(a->saving, 0), rf_known_or(b->saving, 0));
    return order ? order : rf_larger_first(a->time, b->time);
}

static void add_row(roof_value *table, const group *row, bool by_kernel, bool compared) {
    const rf_standing *best = row->best;
    const rf_profile *profile = best->profile;
    roof_value *record = rf_record(table, NULL, NULL);
    rf_text(record, "kernel", NULL, profile->kernel);
    if (by_kernel)
        rf_text(record, NULL, "Kernel", rf_kernel_label(table, profile, NAME_COLUMNS));
    rf_number(record, "launch", by_kernel ? NULL : "Launch", ROOF_UNIT_COUNT, (double)best->launch);
    if (!by_kernel)
        rf_optional(rf_number(record, NULL, "Blocks", ROOF_UNIT_COUNT, FACT(BLOCKS)));
    rf_number(record, "calls", by_kernel ? "Calls" : NULL, ROOF_UNIT_COUNT, row->calls);
    rf_number(record, "time", "Time", ROOF_UNIT_SECONDS, row->time);
    if (compared)
        rf_number(record, "speedup", "Speedup", ROOF_UNIT_FACTOR,
                  row->time_before / row->time_after);
    rf_text(record, "verdict", compared ? NULL : "Verdict", rf_verdict_names[best->verdict]);
    rf_optional(rf_text(record, "finding", "First finding", rf_cause_ids[best->cause]));
    rf_optional(rf_number(record, "max_speedup", "Ceiling", ROOF_UNIT_FACTOR, best->max_speedup));
    rf_optional(rf_number(record, "max_saving", "Could save", ROOF_UNIT_SECONDS, row->saving));
}

static void add_summary(roof_value *summary, const groups *rows, bool by_kernel) {
    group all = {NULL, 0, NAN, NAN, 0, 0};
    for (size_t i = 0; i < rows->count; i++) {
        all.calls += rows->items[i].calls;
        rf_add_known(&all.time, rows->items[i].time);
        rf_add_known(&all.saving, rows->items[i].saving);
        all.time_before += rows->items[i].time_before;
        all.time_after += rows->items[i].time_after;
    }
    const group *first = &rows->items[0];
    const char *count = rf_phrase(summary, "%s launches of %zu kernel%s", RF_SHOW(all.calls, COUNT),
                                  by_kernel ? rows->count : 1, by_kernel ? "s" : "");
    if (first->saving > 0)
        rf_headline(summary, "%s take %s. The largest possible saving is in %s, at up to %s.",
                    count, RF_SHOW(all.time, SECONDS),
                    by_kernel ? rf_kernel_label(summary, first->best->profile, 2 * NAME_COLUMNS)
                              : rf_phrase(summary, "launch %zu", first->best->launch),
                    RF_SHOW(first->saving, SECONDS));
    else
        rf_headline(summary, "%s. The profile does not show how much could be gained.", count);
    rf_number(summary, "time", NULL, ROOF_UNIT_SECONDS, all.time);
    rf_number(summary, "max_saving", NULL, ROOF_UNIT_SECONDS, all.saving);
    if (all.time_after > 0)
        rf_number(summary, "speedup", "Speedup over the baseline", ROOF_UNIT_FACTOR,
                  all.time_before / all.time_after);
    roof_value *table = rf_list(summary, "ranking", "Ranked by the time that could be saved");
    rf_at_most(table, MOST_ROWS);
    for (size_t i = 0; i < rows->count; i++)
        add_row(table, &rows->items[i], by_kernel, all.time_after > 0);
}

void rf_ranking_add(roof_report *report, rf_standing *standings, size_t count, size_t top) {
    groups rows = {0};
    bool whole = gather(&rows, standings, count, true), by_kernel = rows.count > 1;
    if (whole && !by_kernel)
        whole = gather(&rows, standings, count, false);
    if (whole && rows.count && rf_sort(rows.items, rows.count, sizeof *rows.items, by_saving)) {
        add_summary(rf_summary(report), &rows, by_kernel);
        rows.items[0].best->first = true;
        for (size_t i = 0; i < rows.count && i < top; i++)
            rows.items[i].best->shown = true;
        if (top < count)
            rf_note(rf_summary(report),
                    "To see others in full, give --kernel NAME, --launch N or --top N.");
    } else {
        rf_report_out_of_memory(report);
    }
    free(rows.items);
}
