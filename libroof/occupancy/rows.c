/* Many launches as a table, with what they have between them. */
#include "base/map.h"
#include "occupancy/answer.h"
#include "report/bars.h"

enum { MOST_EXPLAINED = 1000, MOST_EXPLAINED_IN_BINARY = 20, MOST_NAMED = 5, MOST_BARS = 100 };

void rf_occupancy_extremes(const rf_answer *answers, size_t count, const rf_answer **lowest,
                           const rf_answer **highest) {
    *lowest = *highest = NULL;
    for (const rf_answer *answer = answers; answer < answers + count; answer++) {
        if (answer->device && (!*lowest || answer->result.occupancy < (*lowest)->result.occupancy))
            *lowest = answer;
        if (answer->device &&
            (!*highest || answer->result.occupancy > (*highest)->result.occupancy))
            *highest = answer;
    }
}

/* What the rows have between them, which decides the columns and the notes. */
typedef struct tally {
    size_t spilling, cannot_run, uncounted, chosen, stated, compiled;
    bool kernels, devices_differ, builds_differ, static_shared, dynamic_shared, solved, unsolved;
    bool binary, stacks, compared, shortened, grids;
} tally;

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static tally tally_of(const rf_answer *answers, size_t count, bool compared) {
    tally all = {.compared = compared};
    for (const rf_answer *answer = answers; answer < answers + count; answer++) {
        const rf_entry *entry = answer->entry;
        all.spilling += entry->spill_stores > 0;
        all.cannot_run += answer->result.blocks_per_sm == 0;
        all.uncounted += answer->launch.registers < 0;
        all.chosen += answer->block_chosen;
        all.stated += answer->launch.threads == entry->stated_threads;
        all.binary |= entry->from_binary;
        all.stacks |=
            compared ? answer->changes & RF_LARGER_STACK : entry->from_binary && entry->stack != 0;
        all.compiled += entry->compiled;
        all.shortened |= entry->names.brief != entry->names.full;
        all.grids |= !isnan(entry->grid);
        all.kernels |= entry->kernel != NULL;
        all.devices_differ |= answer->device != answers->device;
        all.builds_differ |= entry->compiled && !same_text(entry->target, answers->entry->target);
        all.static_shared |= answer->launch.static_shared > 0;
        all.dynamic_shared |= answer->launch.dynamic_shared > 0;
        all.solved |= answer->device != NULL;
        all.unsolved |= !answer->device;
    }
    return all;
}

static const char *counted(const roof_value *summary, size_t count, const char *one,
                           const char *many) {
    return count ? rf_phrase(summary, " Of these, %s %s.", RF_SHOW(count, COUNT),
                             count == 1 ? one : many)
                 : "";
}

static void add_headline(roof_value *summary, const rf_answer *answers, size_t count,
                         const tally *all) {
    const rf_answer *lowest, *highest;
    rf_occupancy_extremes(answers, count, &lowest, &highest);
    const char *range = "is unknown";
    if (lowest && lowest->result.occupancy == highest->result.occupancy)
        range = rf_phrase(summary, "is %s", RF_SHOW(lowest->result.occupancy, SHARE));
    else if (lowest)
        range = rf_phrase(summary, "runs from %s to %s", RF_SHOW(lowest->result.occupancy, SHARE),
                          RF_SHOW(highest->result.occupancy, SHARE));
    bool one_device = answers->device && !all->devices_differ;
    rf_headline(summary, "The occupancy of %s %s%s%s %s%s.%s%s", RF_SHOW(count, COUNT),
                all->compiled ? "compiled kernels" : "launches", one_device ? " on " : "",
                one_device ? answers->device->name : "", range,
                lowest && all->unsolved ? " where it is known" : "",
                counted(summary, all->cannot_run, "cannot run", "cannot run"),
                counted(summary, all->spilling, "spills registers", "spill registers"));
}

static void advise_on_failures(roof_value *summary, const rf_answer *answers, size_t count) {
    size_t cannot_run = 0;
    for (const rf_answer *answer = answers; answer < answers + count; answer++)
        if (answer->result.blocks_per_sm == 0 && cannot_run++ < MOST_NAMED)
            rf_advice(summary, "%s cannot run: %s.", rf_answer_title(summary, answer),
                      rf_launch_obstacle(answer->device, &answer->launch).text);
    if (cannot_run > MOST_NAMED)
        rf_note(summary, "The key cannot_run of --format csv has the reasons for the other %s.",
                RF_SHOW(cannot_run - MOST_NAMED, COUNT));
}

static void advise(roof_value *summary, const rf_answer *answers, size_t count, const tally *all) {
    advise_on_failures(summary, answers, count);
    const rf_answer *spiller = answers, *lowest, *highest;
    for (const rf_answer *answer = answers; answer < answers + count; answer++)
        if (answer->entry->spill_stores > fmax(spiller->entry->spill_stores, 0))
            spiller = answer;
    if (all->spilling)
        rf_advice(summary,
                  "%s spills%s: its code stores %s of registers to local memory. Allow it more "
                  "registers, or keep fewer values live.",
                  rf_answer_title(summary, spiller), all->spilling > 1 ? " the most" : "",
                  RF_SHOW(spiller->entry->spill_stores, BYTES));
    rf_occupancy_extremes(answers, count, &lowest, &highest);
    if (lowest && !all->cannot_run && lowest->result.occupancy < 1)
        rf_advice(summary, "%s has the lowest occupancy, %s, and is limited by %s.%s",
                  rf_answer_title(summary, lowest), RF_SHOW(lowest->result.occupancy, SHARE),
                  rf_answer_limiters(lowest).text,
                  lowest->entry->spill_stores > 0 ? "" : rf_answer_next_block(summary, lowest));
}

static void note_defaults(roof_value *summary, const rf_entry *typed, const tally *all) {
    if (!all->solved)
        return;
    if (all->stated && typed->launch.threads < 0)
        rf_note(summary, "The block size is the one in a kernel's launch bounds%s.",
                all->chosen ? ", or else the one with the best occupancy" : "");
    else if (all->chosen)
        rf_note(summary, "Where no block size was given, the best is shown%s.",
                all->compiled && !all->binary ? "; a kernel's __launch_bounds__ may allow less"
                                              : "");
    if (all->uncounted)
        rf_note(summary, "Where registers are unknown they were not counted, so the occupancy is "
                         "an upper bound.");
    if (all->compiled && !all->dynamic_shared)
        rf_note(summary,
                "A %s does not show dynamic shared memory; give any with --dynamic-shared.",
                all->binary ? "binary" : "log");
    rf_note_settings(summary, &typed->launch, !all->compiled);
    if (all->shortened)
        rf_note(summary, "Long template arguments are shown as <…>. They are given in full with "
                         "--kernel NAME, or with --format csv.");
    if (all->kernels)
        rf_note(summary, "For one kernel's limits, cliffs and charts, add --kernel NAME%s%s.",
                all->devices_differ ? " and one -d" : "",
                all->compared ? ", and leave out --baseline" : "");
}

static void add_bars(roof_value *summary, const rf_answer *answers, size_t count,
                     const tally *all) {
    const char *title = count > MOST_BARS
                            ? rf_phrase(summary, "Occupancy of the first %d", MOST_BARS)
                            : "Occupancy";
    rf_bars *bars = rf_bars_add(summary, title, ROOF_UNIT_SHARE, 1);
    if (bars)
        ((rf_figure *)bars)->svg_only = true;
    for (size_t i = 0; i < count && i < MOST_BARS; i++) {
        const rf_answer *answer = &answers[i];
        const char *label = answer->entry->names.brief;
        if (answer->device && all->devices_differ)
            label = rf_phrase(summary, "%s, %s", answer->device->name, label);
        rf_bar(bars, label, answer->result.occupancy, RF_BLUE,
               answer->device && answer->result.occupancy < 1 ? rf_answer_limiters(answer).text
                                                              : NULL);
    }
}

static const char *columns_of(const roof_value *summary, const tally *all) {
    const struct {
        const char *keys;
        bool shown;
    } columns[] = {
        {"device", all->devices_differ},
        /* Without -d the device is the architecture that the entry was built for. */
        {"built_for", all->builds_differ && !all->devices_differ},
        {"threads", all->solved},
        {"registers", true},
        {"static_shared", all->static_shared},
        {"dynamic_shared", all->dynamic_shared},
        {"spill_store_bytes", all->compiled},
        {"stack_bytes", all->stacks},
        {"blocks_per_sm", all->solved && !all->compared && !all->binary},
        {"occupancy", all->solved && !all->compared},
        {"waves", all->grids && !all->compared},
        {"limiters", all->solved && !all->compared},
        {"occupancy changes", all->compared},
    };
    const char *keys = "name";
    for (size_t i = 0; i < RF_COUNT(columns); i++)
        if (columns[i].shown)
            keys = rf_phrase(summary, "%s %s", keys, columns[i].keys);
    return keys;
}

/* Most kernels of a library have the same figures as some other, so they share its fields. */
typedef struct figure_cache {
    rf_map keys;
    RF_VECTOR(struct { const roof_value *first; }) results;
    size_t field_count;
} figure_cache;

/* The earlier result with the figures of `answer`, or else NULL, and `result` is remembered. */
static const roof_value *find_same_figures(figure_cache *seen, const rf_answer *answer,
                                           const roof_value *result) {
    const rf_entry *entry = answer->entry;
    const double key[] = {(double)(uintptr_t)answer->device,
                          answer->launch.threads,
                          answer->launch.registers,
                          answer->launch.static_shared,
                          answer->launch.barriers,
                          entry->stated_threads,
                          entry->exact_threads,
                          entry->unlinked,
                          entry->stack,
                          entry->spill_stores,
                          entry->spill_loads};
    if (!entry->from_binary || answer->changes)
        return NULL;
    size_t index = rf_map_add(&seen->keys, (rf_str){(const char *)key, sizeof key});
    if (index < seen->results.count)
        return seen->results.items[index].first;
    if (index == seen->results.count && rf_push(&seen->results))
        seen->results.items[index].first = result;
    else
        rf_value_out_of_memory(result);
    return NULL;
}

static void add_row(roof_value *result, const rf_answer *answer, figure_cache *seen) {
    rf_answer_names(result, answer, RF_VIEW_ROWS);
    size_t names = roof_value_count(result);
    const roof_value *same = result ? find_same_figures(seen, answer, result) : NULL;
    if (same) {
        rf_share_fields(result, same, names, seen->field_count);
    } else {
        rf_answer_figures(result, answer, RF_VIEW_ROWS);
        seen->field_count = roof_value_count(result) - names;
    }
}

void rf_occupancy_rows(roof_report *report, const rf_entry *typed, const rf_answer *answers,
                       size_t count, bool compared) {
    roof_value *summary = rf_summary(report);
    const tally all = tally_of(answers, count, compared);
    size_t explained = all.binary ? MOST_EXPLAINED_IN_BINARY : MOST_EXPLAINED;
    figure_cache seen = {0};
    for (const rf_answer *answer = answers; answer < answers + count; answer++) {
        roof_value *result = rf_result(report);
        add_row(result, answer, &seen);
        if (compared)
            rf_baseline_fields(result, answer);
        if (compared && !answer->changes)
            rf_omit(result);
        const char *device = rf_answer_device_name(answer);
        rf_title(result, "%s%s%s", answer->entry->names.brief, device ? " on " : "",
                 device ? device : "");
        if ((size_t)(answer - answers) < explained)
            rf_answer_steps(result, answer);
    }
    rf_map_free(&seen.keys);
    free(seen.results.items);
    if (count > explained)
        rf_step(summary, "Steps are given for the first %zu results.", explained);
    rf_layout_rows(report, columns_of(summary, &all));
    if (compared) {
        rf_baseline_summary(summary, answers, count);
    } else {
        add_headline(summary, answers, count, &all);
        advise(summary, answers, count, &all);
    }
    note_defaults(summary, typed, &all);
    add_bars(summary, answers, count, &all);
}
