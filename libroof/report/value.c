/* Reading a finished report. */
#include "report/tree.h"

const roof_value *roof_report_results(const roof_report *report) {
    return report ? report->results : NULL;
}

const roof_value *roof_report_summary(const roof_report *report) {
    return report ? report->summary : NULL;
}

const roof_value *roof_report_warnings(const roof_report *report) {
    return report ? report->warnings : NULL;
}

const void *rf_report_context(const roof_report *report) {
    return report->context;
}

const rf_details *rf_details_of(const roof_value *value) {
    static const rf_details none;
    return value && value->details ? value->details : &none;
}

const rf_figure *rf_figures(const roof_value *section) {
    return rf_details_of(section)->figures;
}

roof_type roof_value_type(const roof_value *value) {
    return value ? (roof_type)value->type : ROOF_TYPE_UNKNOWN;
}

const char *roof_value_key(const roof_value *value) {
    return value ? value->key : NULL;
}

double roof_value_number(const roof_value *value) {
    roof_type type = roof_value_type(value);
    return type == ROOF_TYPE_NUMBER || type == ROOF_TYPE_BOOLEAN ? value->number : ROOF_UNKNOWN;
}

roof_unit roof_value_unit(const roof_value *value) {
    return value ? (roof_unit)value->unit : ROOF_UNIT_NUMBER;
}

const char *roof_value_text(const roof_value *value) {
    return roof_value_type(value) == ROOF_TYPE_TEXT ? value->text : NULL;
}

size_t roof_value_count(const roof_value *value) {
    if (roof_value_type(value) != ROOF_TYPE_RECORD)
        return value ? value->count + rf_lazy_count(value) : 0;
    size_t keyed = 0;
    for (size_t i = 0; i < value->count; i++)
        keyed += value->items[i]->key != NULL;
    return keyed;
}

const roof_value *roof_value_at(const roof_value *value, size_t index) {
    if (!value)
        return NULL;
    if (value->type != ROOF_TYPE_RECORD)
        return index < value->count ? value->items[index] : rf_lazy_at(value, index - value->count);
    for (size_t i = 0; i < value->count; i++)
        if (value->items[i]->key && index-- == 0)
            return value->items[i];
    return NULL;
}

const roof_value *rf_field(const roof_value *record, rf_str key) {
    for (size_t i = 0; record && i < record->count; i++)
        if (record->items[i]->key && rf_str_equals(key, record->items[i]->key))
            return record->items[i];
    return NULL;
}

const roof_value *rf_follow(const roof_value *value, rf_str *path) {
    rf_str part;
    double index = 0;
    if (!rf_str_split(path, '.', &part))
        return value;
    if (roof_value_type(value) != ROOF_TYPE_LIST)
        return rf_field(value, part);
    bool whole = rf_number_read(part, '.', &index) && index == floor(index);
    bool within = whole && index >= 0 && index < (double)roof_value_count(value);
    return within ? roof_value_at(value, (size_t)index) : NULL;
}

const roof_value *roof_value_find(const roof_value *value, const char *path) {
    if (!path)
        return NULL;
    for (rf_str rest = rf_str_of(path); value && rest.length;)
        value = rf_follow(value, &rest);
    return value;
}

bool rf_is_data(const roof_value *field, uint32_t flags) {
    return field->key && (!(field->flags & RF_EXPLANATION) || (flags & ROOF_RENDER_EXPLAIN));
}

const char *rf_item_name(const roof_value *item) {
    for (size_t i = 0; item->type == ROOF_TYPE_RECORD && i < item->count; i++)
        if (item->items[i]->type == ROOF_TYPE_TEXT)
            return item->items[i]->text;
    return roof_value_text(item);
}

const roof_value *rf_findings_of(const roof_value *section) {
    const roof_value *findings = rf_field(section, rf_str_of("findings"));
    return findings && (findings->flags & RF_FINDINGS) ? findings : NULL;
}

const roof_value *rf_first_finding(const roof_value *section) {
    return roof_value_at(rf_findings_of(section), 0);
}

const char *rf_first_advice(const roof_value *section) {
    const roof_value *finding = rf_first_finding(section), *notes = rf_details_of(section)->notes;
    if (finding) {
        const char *advice = roof_value_text(roof_value_find(finding, "advice"));
        return advice ? advice : "";
    }
    for (size_t i = 0; i < roof_value_count(notes); i++)
        if (notes->items[i]->flags & RF_LEADS)
            return notes->items[i]->text;
    return NULL;
}

const roof_value *rf_first_shown(const roof_report *report) {
    if (report->featured)
        return report->featured;
    for (size_t i = 0; i < report->results->count; i++)
        if (!(report->results->items[i]->flags & RF_OMITTED))
            return report->results->items[i];
    return NULL;
}

const char *rf_first_headline(const roof_report *report) {
    const char *headline = rf_details_of(report->summary)->headline;
    if (headline || rf_results_are_tabled(report))
        return headline;
    return rf_details_of(rf_first_shown(report))->headline;
}

static const char *show_items(rf_arena *arena, const roof_value *list) {
    rf_buffer line = {0};
    for (size_t i = 0; i < list->count; i++) {
        const roof_value *item = list->items[i];
        const char *name = rf_details_of(item)->shown_as ? NULL : rf_item_name(item);
        if (list->type == ROOF_TYPE_LIST || item->label)
            rf_buffer_printf(&line, "%s%s%s%s", line.length ? ", " : "",
                             item->label ? item->label : "", item->label ? " " : "",
                             name ? name : rf_value_show(arena, item));
    }
    const char *text = rf_arena_copy(arena, rf_buffer_str(&line));
    arena->failed = arena->failed || line.failed;
    rf_buffer_free(&line);
    return *text ? text : "none";
}

const char *rf_value_show(rf_arena *arena, const roof_value *value) {
    if (rf_details_of(value)->shown_as)
        return value->details->shown_as;
    switch (roof_value_type(value)) {
    case ROOF_TYPE_UNKNOWN:
        return "unknown";
    case ROOF_TYPE_BOOLEAN:
        return value->number != 0 ? "yes" : "no";
    case ROOF_TYPE_NUMBER:
        return rf_arena_copy(arena, rf_str_of(rf_quantity_show(value->number, value->unit).text));
    case ROOF_TYPE_TEXT:
        return value->text;
    default:
        return show_items(arena, value);
    }
}
