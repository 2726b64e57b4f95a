#include "report/tree.h"

enum { FIRST_ITEMS = 4 };

static roof_value *new_value(roof_report *report, roof_type type) {
    roof_value *value = report ? rf_arena_new(&report->arena, roof_value, 1) : NULL;
    if (value)
        *value = (roof_value){.report = report, .type = (uint8_t)type};
    return value;
}

/* The array doubles whenever the count reaches a power of two, so no capacity is stored. */
static roof_value *append(roof_value *parent, roof_value *item) {
    if (!parent || !item)
        return NULL;
    size_t count = parent->count;
    if (count == 0 || (count >= FIRST_ITEMS && (count & (count - 1)) == 0)) {
        roof_value **items =
            rf_arena_alloc(rf_value_arena(parent), count ? 2 * count : FIRST_ITEMS, sizeof(void *));
        if (!items)
            return NULL;
        if (count)
            memcpy(items, parent->items, count * sizeof(void *));
        parent->items = items;
    }
    parent->items[parent->count++] = item;
    return item;
}

static roof_value *add(roof_value *parent, const char *key, const char *label, roof_type type) {
    roof_value *value = parent ? append(parent, new_value(parent->report, type)) : NULL;
    if (value) {
        value->key = key;
        value->label = label;
    }
    return value;
}

static rf_details *details(roof_value *value) {
    if (value && !value->details)
        value->details = rf_arena_new(rf_value_arena(value), rf_details, 1);
    return value ? value->details : NULL;
}

static roof_value *flag(roof_value *value, unsigned flags) {
    if (value)
        value->flags |= (uint8_t)flags;
    return value;
}

roof_report *rf_report_new(const char *command) {
    rf_arena arena = {0};
    roof_report *report = rf_arena_new(&arena, roof_report, 1);
    if (!report)
        return NULL;
    *report = (roof_report){.arena = arena, .command = command};
    report->results = new_value(report, ROOF_TYPE_LIST);
    report->summary = new_value(report, ROOF_TYPE_RECORD);
    report->warnings = new_value(report, ROOF_TYPE_LIST);
    return report;
}

void roof_report_free(roof_report *report) {
    if (!report)
        return;
    rf_lazy_free(report);
    rf_ledger_free(&report->ledger);
    rf_arena_free(&report->arena);
}

/* Notes and steps are written at any time, and join the fields last. */
static void attach_prose(roof_value *section, const char *key, roof_value *list, unsigned flags) {
    if (list && !rf_field(section, rf_str_of(key)) && append(section, list)) {
        list->key = key;
        flag(list, flags);
    }
}

static void finish_section(roof_value *section) {
    const rf_details *parts = rf_details_of(section);
    attach_prose(section, "notes", parts->notes, RF_PROSE);
    bool has_steps = rf_field(section, rf_str_of("steps")) != NULL;
    attach_prose(section, has_steps ? "explanation" : "steps", parts->steps,
                 RF_PROSE | RF_EXPLANATION);
}

roof_status rf_report_finish(roof_report *report, roof_status status, roof_report **out,
                             roof_error *error) {
    if (report && report->ledger.failed)
        rf_report_out_of_memory(report);
    if (status == ROOF_OK && report && !report->arena.failed) {
        finish_section(report->summary);
        for (size_t i = 0; i < report->results->count; i++)
            finish_section(report->results->items[i]);
        rf_finish_warnings(report);
    }
    /* A failed allocation may be what made the builder give up, so it is the cause to name. */
    if (report ? report->arena.failed : status == ROOF_OK)
        status = rf_fail_memory(error);
    if (status == ROOF_OK && !out)
        status = rf_fail_as(error, ROOF_ERROR_ARGUMENT, "there is nowhere to store the report");
    if (out)
        *out = status == ROOF_OK ? report : NULL;
    if (status != ROOF_OK)
        roof_report_free(report);
    return status;
}

rf_arena *rf_value_arena(const roof_value *value) {
    return value ? &value->report->arena : NULL;
}

/* Sets `text` from the calling function's `format` and the arguments after it. */
#define FORMAT_INTO(text, value) \
    do { \
        va_list arguments; \
        va_start(arguments, format); \
        (text) = rf_arena_vprintf(rf_value_arena(value), format, arguments); \
        va_end(arguments); \
    } while (0)

const char *rf_phrase(const roof_value *value, const char *format, ...) {
    const char *text = NULL;
    FORMAT_INTO(text, value);
    return text;
}

const char *rf_take_phrase(const roof_value *value, rf_buffer *text) {
    const char *phrase = rf_phrase(value, "%s", rf_buffer_text(text));
    if (text->failed)
        rf_value_out_of_memory(value);
    rf_buffer_free(text);
    return phrase;
}

const char *rf_shortened(const roof_value *value, rf_str text, size_t columns) {
    if (rf_str_width(text) <= columns)
        return rf_arena_copy(rf_value_arena(value), text);
    return rf_phrase(value, "%.*s…", RF_STR_ARGS(rf_str_fit(text, columns - 1)));
}

void rf_report_out_of_memory(roof_report *report) {
    if (report)
        report->arena.failed = true;
}

void rf_value_out_of_memory(const roof_value *value) {
    rf_report_out_of_memory(value ? value->report : NULL);
}

roof_value *rf_result(roof_report *report) {
    return report ? rf_record(report->results, NULL, NULL) : NULL;
}

roof_value *rf_summary(roof_report *report) {
    return report ? report->summary : NULL;
}

void rf_title(roof_value *section, const char *format, ...) {
    if (details(section))
        FORMAT_INTO(section->details->title, section);
}

void rf_headline(roof_value *section, const char *format, ...) {
    if (details(section))
        FORMAT_INTO(section->details->headline, section);
}

static roof_value *add_prose(roof_value *section, roof_value **list) {
    if (!*list)
        *list = new_value(section->report, ROOF_TYPE_LIST);
    return add(*list, NULL, NULL, ROOF_TYPE_TEXT);
}

void rf_note(roof_value *section, const char *format, ...) {
    roof_value *note = details(section) ? add_prose(section, &section->details->notes) : NULL;
    if (note)
        FORMAT_INTO(note->text, section);
}

void rf_advice(roof_value *section, const char *format, ...) {
    roof_value *note = details(section) ? add_prose(section, &section->details->notes) : NULL;
    if (flag(note, RF_LEADS))
        FORMAT_INTO(note->text, section);
}

void rf_step(roof_value *section, const char *format, ...) {
    roof_value *step = details(section) ? add_prose(section, &section->details->steps) : NULL;
    if (step)
        FORMAT_INTO(step->text, section);
}

void rf_omit(roof_value *result) {
    flag(result, RF_OMITTED);
}

void rf_feature(roof_value *result) {
    if (result)
        result->report->featured = result;
}

void rf_layout_rows(roof_report *report, const char *keys) {
    if (report) {
        report->layout = RF_ROWS;
        report->row_keys = rf_arena_copy(&report->arena, rf_str_of(keys));
    }
}

void rf_layout_side_by_side(roof_report *report) {
    if (report)
        report->layout = RF_SIDE_BY_SIDE;
}

roof_value *rf_number(roof_value *parent, const char *key, const char *label, roof_unit unit,
                      double number) {
    roof_value *value =
        add(parent, key, label, isfinite(number) ? ROOF_TYPE_NUMBER : ROOF_TYPE_UNKNOWN);
    if (value) {
        value->number = number;
        value->unit = (uint8_t)unit;
    }
    return value;
}

roof_value *rf_text(roof_value *parent, const char *key, const char *label, const char *text) {
    rf_arena *arena = rf_value_arena(parent);
    return rf_text_kept(parent, key, label,
                        arena && text ? rf_arena_copy(arena, rf_str_of(text)) : NULL);
}

roof_value *rf_text_kept(roof_value *parent, const char *key, const char *label, const char *text) {
    roof_value *value = add(parent, key, label, text ? ROOF_TYPE_TEXT : ROOF_TYPE_UNKNOWN);
    if (value && text)
        value->text = text;
    return value;
}

roof_value *rf_textf(roof_value *parent, const char *key, const char *label, const char *format,
                     ...) {
    roof_value *value = add(parent, key, label, ROOF_TYPE_TEXT);
    if (value)
        FORMAT_INTO(value->text, value);
    return value;
}

roof_value *rf_boolean(roof_value *parent, const char *key, const char *label, bool truth) {
    roof_value *value = add(parent, key, label, ROOF_TYPE_BOOLEAN);
    if (value)
        value->number = truth;
    return value;
}

roof_value *rf_list(roof_value *parent, const char *key, const char *label) {
    return add(parent, key, label, ROOF_TYPE_LIST);
}

roof_value *rf_record(roof_value *parent, const char *key, const char *label) {
    return add(parent, key, label, ROOF_TYPE_RECORD);
}

void rf_share_fields(roof_value *record, const roof_value *from, size_t first, size_t count) {
    if (!record || !from || !count || first + count > from->count)
        return;
    size_t capacity = FIRST_ITEMS; /* as append() expects */
    while (capacity < record->count + count)
        capacity *= 2;
    roof_value **items = rf_arena_alloc(rf_value_arena(record), capacity, sizeof(void *));
    if (!items)
        return;
    if (record->count)
        memcpy(items, record->items, record->count * sizeof(void *));
    memcpy(items + record->count, from->items + first, count * sizeof(void *));
    record->items = items;
    record->count += (uint32_t)count;
}

roof_value *rf_remark(roof_value *field, const char *format, ...) {
    if (field)
        FORMAT_INTO(field->remark, field);
    return field;
}

roof_value *rf_shown_as(roof_value *field, const char *words) {
    if (words && details(field))
        field->details->shown_as = rf_arena_copy(rf_value_arena(field), rf_str_of(words));
    return field;
}

roof_value *rf_optional(roof_value *field) {
    return flag(field, RF_OPTIONAL);
}

roof_value *rf_bullets(roof_value *list) {
    return flag(list, RF_BULLETS);
}

roof_value *rf_at_most(roof_value *list, size_t rows) {
    if (details(list))
        list->details->most_rows = rows;
    return list;
}

roof_value *rf_clipped(roof_value *field, size_t columns) {
    if (details(field))
        field->details->most_columns = columns;
    return field;
}

roof_value *rf_vocabulary(roof_value *field, const char *const *words) {
    if (details(field))
        field->details->vocabulary = words;
    return field;
}

roof_value *rf_assumed(roof_value *field, const char *why) {
    if (why && details(field))
        field->details->assumed = rf_arena_copy(rf_value_arena(field), rf_str_of(why));
    return field;
}

roof_value *rf_findings(roof_value *result, const char *const *ids) {
    roof_value *findings = flag(rf_list(result, "findings", NULL), RF_FINDINGS);
    if (details(rf_vocabulary(findings, ids)))
        findings->details->unchecked =
            rf_vocabulary(rf_list(result, "unchecked_findings", NULL), ids);
    return findings;
}

roof_value *rf_finding_add(roof_value *findings, const rf_finding *finding) {
    roof_value *record = rf_record(findings, NULL, NULL);
    rf_vocabulary(rf_text(record, "id", NULL, finding->id), rf_details_of(findings)->vocabulary);
    rf_text(record, "summary", NULL, finding->summary);
    rf_text(record, "evidence", NULL, finding->evidence);
    rf_text(record, "advice", NULL, finding->advice);
    rf_number(record, "max_speedup", NULL, ROOF_UNIT_FACTOR, finding->max_speedup);
    return record;
}

void rf_finding_unchecked(roof_value *findings, const char *id) {
    if (!details(findings))
        return;
    if (!findings->details->unchecked)
        findings->details->unchecked = new_value(findings->report, ROOF_TYPE_LIST);
    rf_text(findings->details->unchecked, NULL, NULL, id);
}

void *rf_figure_add(roof_value *section, const rf_figure_kind *kind, size_t size,
                    const char *title) {
    rf_details *parts = details(section);
    rf_figure *figure = parts ? rf_arena_alloc(rf_value_arena(section), 1, size) : NULL;
    if (!figure)
        return NULL;
    figure->kind = kind;
    figure->title = rf_arena_copy(rf_value_arena(section), rf_str_of(title ? title : ""));
    *(parts->last_figure ? &parts->last_figure->next : &parts->figures) = figure;
    parts->last_figure = figure;
    return figure;
}

void rf_report_formats(roof_report *report, const rf_format_entry *formats, rf_walk *walk,
                       const void *context) {
    if (report) {
        report->formats = formats;
        report->walk = walk;
        report->context = context;
    }
}
