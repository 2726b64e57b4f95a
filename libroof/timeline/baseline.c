/* What changed since an earlier run. It compares two results, by their keys. */
#include "base/known.h"
#include "timeline/sections.h"

enum { BEFORE, AFTER, LONGEST_SHAPE = 30 };

static const char OTHER_SHAPES[] = "shapes that differ";

typedef struct change {
    const char *name, *shape;
    double totals[2], calls[2];
    bool is_code; /* an operator or a kernel, and not a kind of time */
} change;

typedef struct comparison {
    const roof_value *results[2];
    double steps[2]; /* by which each run's times are divided */
    rf_map index;
    RF_VECTOR(change) changes;
    rf_buffer key;
    bool failed;
} comparison;

/* The changes outlive the baseline's report. */
static const char *kept(const comparison *both, const char *text) {
    return text ? rf_arena_copy(rf_value_arena(both->results[AFTER]), rf_str_of(text)) : NULL;
}

static void add(comparison *both, change item) {
    rf_buffer_truncate(&both->key, 0);
    rf_buffer_printf(&both->key, "%d%s\n%s", item.is_code, item.name, item.shape ? item.shape : "");
    size_t index = rf_map_add(&both->index, rf_buffer_str(&both->key));
    change *row = index < both->changes.count ? &both->changes.items[index] : NULL;
    if (index == both->changes.count && (row = rf_push(&both->changes)))
        *row = (change){kept(both, item.name), kept(both, item.shape), .is_code = item.is_code};
    both->failed |= !row || both->key.failed;
    for (size_t side = BEFORE; row && side <= AFTER; side++) {
        row->totals[side] += item.totals[side];
        row->calls[side] += item.calls[side];
    }
}

static void add_time(comparison *both, size_t side, change item, double total, double calls) {
    item.totals[side] = total / both->steps[side];
    item.calls[side] = calls / both->steps[side];
    if (total > 0 && item.name && !both->failed)
        add(both, item);
}

/* The rows add up to the span where nothing overlaps. */
static void add_side(comparison *both, size_t side) {
    const roof_value *result = both->results[side];
    const roof_value *operators = roof_value_find(result, "operators");
    const roof_value *code = operators ? operators : roof_value_find(result, "kernels");
    const roof_value *copies = roof_value_find(result, "copies");
    rf_cursor rows = {code};
    for (const roof_value *row; (row = rf_cursor_next(&rows));)
        add_time(both, side,
                 (change){rf_text_at(row, "name"), rf_text_at(row, "shape"), .is_code = true},
                 rf_number_at(row, "total"), rf_number_at(row, "calls"));
    both->failed |= !rf_cursor_close(&rows);
    for (size_t i = 0; i < roof_value_count(copies); i++) {
        const roof_value *row = roof_value_at(copies, i);
        const char *direction = rf_text_at(row, "direction"); /* NULL if memory ran out */
        for (rf_work work = RF_WORK_H2D; direction && work < RF_WORK_COUNT; work++) {
            if (strcmp(rf_works[work].direction, direction) != 0)
                continue;
            if (!operators || rf_works[work].crosses_link)
                add_time(both, side, (change){rf_works[work].label}, rf_number_at(row, "time"),
                         rf_number_at(row, "count"));
            break;
        }
    }
    add_time(both, side, (change){"Idle"}, rf_number_at(result, "idle"), NAN);
    if (!operators)
        return;
    add_time(both, side, (change){"Communication"}, rf_communication_of(result), NAN);
    add_time(both, side, (change){"CUDA graphs"}, rf_number_at(result, "unplaced.graphs"), NAN);
    add_time(both, side, (change){"Outside operators"},
             rf_number_at(result, "unplaced.no_operator"), NAN);
}

static bool is_one_sided(const change *row) {
    return row->shape && (row->totals[BEFORE] == 0 || row->totals[AFTER] == 0);
}

/* An operator's shapes that only one run has are compared together, as when a dimension is padded.
 */
static void join_shapes(comparison *both) {
    size_t count = both->changes.count, left = 0;
    for (size_t i = 0; i < count && !both->failed; i++) {
        change item = both->changes.items[i];
        item.shape = OTHER_SHAPES;
        if (is_one_sided(&both->changes.items[i]))
            add(both, item);
    }
    for (size_t i = 0; i < both->changes.count; i++) {
        change row = both->changes.items[i];
        if (i >= count && is_one_sided(&row))
            row.shape = row.totals[AFTER] > 0 ? "new" : "gone";
        if (i >= count || !is_one_sided(&row))
            both->changes.items[left++] = row;
    }
    both->changes.count = left;
}

static double difference(const change *row) {
    return row->totals[AFTER] - row->totals[BEFORE];
}

static int largest_first(const void *left, const void *right) {
    return rf_larger_first(fabs(difference(left)), fabs(difference(right)));
}

static const char *shown_name(const rf_page *page, const change *row) {
    if (!row->is_code)
        return row->name;
    return page->operators ? rf_page_operator_name(page->section, row->name)
                           : rf_page_short_name(page, row->name);
}

/* `page` is NULL for a row that people do not see. */
static void add_row(const rf_page *page, roof_value *row, const change *item) {
    rf_text_kept(row, "name", NULL, item->name);
    if (page)
        rf_text(row, NULL, page->operators ? "Operator" : "Kernel", shown_name(page, item));
    rf_text_kept(row, "shape", NULL, item->shape);
    if (page && page->operators)
        rf_text(row, NULL, "Shape",
                item->shape ? rf_shortened(row, rf_str_of(item->shape), LONGEST_SHAPE) : "");
    rf_number(row, "before", "Before", ROOF_UNIT_SECONDS, item->totals[BEFORE]);
    rf_number(row, "after", "After", ROOF_UNIT_SECONDS, item->totals[AFTER]);
    rf_number(row, "change", "Change", ROOF_UNIT_SECONDS, difference(item));
    rf_number(row, "calls_before", NULL, ROOF_UNIT_COUNT, item->calls[BEFORE]);
    rf_number(row, "calls_after", NULL, ROOF_UNIT_COUNT, item->calls[AFTER]);
}

static void add_lazy_row(roof_value *row, const void *item) {
    add_row(NULL, row, item);
}

static void add_rows(const rf_page *page, roof_value *table, const change *items, size_t count) {
    size_t eager = rf_page_eager_rows(page, count), rest = count - eager;
    for (size_t i = 0; i < eager; i++)
        add_row(page, rf_record(table, NULL, NULL), &items[i]);
    change *later = rest ? rf_arena_new(rf_value_arena(table), change, rest) : NULL;
    if (later)
        rf_lazy_rows(table, add_lazy_row, memcpy(later, items + eager, rest * sizeof *later), rest,
                     sizeof *later);
}

/* Totals have no span, and the kernels' time alone would hide a change in the copies. */
static const char *copies_sentence(const roof_value *record, const comparison *both) {
    double was = rf_number_at(both->results[BEFORE], "copy_time");
    double is = rf_number_at(both->results[AFTER], "copy_time");
    return was + is > 0 ? rf_phrase(record, "The copies take %s against %s. ", TIME(is), TIME(was))
                        : "";
}

/* The first measure that both runs have. */
static const char *add_speedup(const rf_page *page, const comparison *both) {
    static const struct {
        const char *key, *opening;
    } measures[] = {{"step_time", "A step takes"},
                    {"span", "The run takes"},
                    {"kernel_time", "The kernels take"}};
    roof_value *record = rf_record(page->section, "baseline", NULL);
    const char *sentence = NULL;
    double speedup = NAN;
    for (size_t i = 0; i < RF_COUNT(measures); i++) {
        double was = rf_number_at(both->results[BEFORE], measures[i].key);
        double is = rf_number_at(both->results[AFTER], measures[i].key);
        rf_number(record, measures[i].key, NULL, ROOF_UNIT_SECONDS, was);
        if (sentence || !(was > 0 && is > 0))
            continue;
        speedup = was / is;
        const char *verdict =
            rf_phrase(record, "%s %s", RF_SHOW(fmax(speedup, 1 / speedup), FACTOR),
                      speedup > 1 ? "faster" : "slower");
        sentence = rf_phrase(record, "%s %s against the baseline's %s, which is %s. ",
                             measures[i].opening, TIME(is), TIME(was),
                             fabs(speedup - 1) < 0.01 ? "the same to within 1%" : verdict);
        if (i + 1 == RF_COUNT(measures))
            sentence = rf_phrase(record, "%s%s", sentence, copies_sentence(record, both));
    }
    rf_text(record, "device", NULL, rf_text_at(both->results[BEFORE], "device"));
    rf_text(record, "finding", NULL, rf_text_at(both->results[BEFORE], "findings.0.id"));
    rf_number(page->section, "speedup", NULL, ROOF_UNIT_FACTOR, speedup);
    return sentence ? sentence : "The baseline has no time in common with this run. ";
}

/* That of the same rank and GPU, or else of the same rank, or else the first. */
static const roof_value *counterpart(const roof_value *results, const roof_value *section) {
    const roof_value *best = NULL;
    int best_score = -1;
    for (size_t i = 0; i < roof_value_count(results); i++) {
        const roof_value *result = roof_value_at(results, i);
        int score = 2 * (rf_number_at(result, "rank") == rf_number_at(section, "rank")) +
                    (rf_number_at(result, "gpu") == rf_number_at(section, "gpu"));
        best = score > best_score ? result : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

const char *rf_page_baseline(const rf_page *page, roof_value *table) {
    comparison both = {{counterpart(page->baseline, page->section), page->section}};
    bool stepped = rf_number_at(both.results[BEFORE], "step_count") > 0 &&
                   rf_number_at(both.results[AFTER], "step_count") > 0;
    for (size_t side = BEFORE; side <= AFTER; side++) {
        both.steps[side] = stepped ? rf_number_at(both.results[side], "step_count") : 1;
        add_side(&both, side);
    }
    join_shapes(&both);
    if (both.failed ||
        !rf_sort(both.changes.items, both.changes.count, sizeof(change), largest_first))
        rf_report_out_of_memory(page->report);
    add_rows(page, table, both.changes.items, both.changes.count);
    if (page->operators)
        rf_note(page->section, "The changes from the baseline are %s.",
                stepped
                    ? "the means of one step"
                    : "of the whole traces, since not both have steps; call step() on the profiler "
                      "to compare one step with another");
    const char *sentence = add_speedup(page, &both);
    rf_map_free(&both.index);
    free(both.changes.items);
    rf_buffer_free(&both.key);
    return sentence;
}
