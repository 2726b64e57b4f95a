#include "report/escape.h"
#include "report/tree.h"

enum { SCHEMA = 1 };

typedef struct writer {
    rf_buffer *out;
    uint32_t flags;
} writer;

static void write_value(const writer *json, const roof_value *value, size_t depth);

static void new_line(const writer *json, size_t depth) {
    rf_buffer_putc(json->out, '\n');
    rf_buffer_repeat(json->out, "  ", depth);
}

static void write_key(const writer *json, const char *key) {
    rf_escape_json(json->out, rf_str_of(key));
    rf_buffer_puts(json->out, ": ");
}

static void write_items(const writer *json, const roof_value *parent, size_t depth) {
    bool is_record = parent->type == ROOF_TYPE_RECORD, any = false;
    rf_buffer_putc(json->out, is_record ? '{' : '[');
    rf_cursor items = {parent};
    for (const roof_value *item; (item = rf_cursor_next(&items));) {
        if (is_record && !rf_is_data(item, json->flags))
            continue;
        rf_buffer_puts(json->out, any ? "," : "");
        new_line(json, depth + 1);
        if (is_record)
            write_key(json, item->key);
        write_value(json, item, depth + 1);
        any = true;
    }
    json->out->failed |= !rf_cursor_close(&items);
    if (any)
        new_line(json, depth);
    rf_buffer_putc(json->out, is_record ? '}' : ']');
}

static void write_value(const writer *json, const roof_value *value, size_t depth) {
    switch (roof_value_type(value)) {
    case ROOF_TYPE_UNKNOWN:
        rf_buffer_puts(json->out, "null");
        break;
    case ROOF_TYPE_BOOLEAN:
        rf_buffer_puts(json->out, value->number != 0 ? "true" : "false");
        break;
    case ROOF_TYPE_NUMBER:
        rf_buffer_puts(json->out, rf_number_exact(value->number).text);
        break;
    case ROOF_TYPE_TEXT:
        rf_escape_json(json->out, rf_str_of(value->text));
        break;
    default:
        write_items(json, value, depth);
    }
}

static void write_member(const writer *json, const char *key, const roof_value *value) {
    rf_buffer_putc(json->out, ',');
    new_line(json, 1);
    write_key(json, key);
    write_value(json, value, 1);
}

static void write_text_member(const writer *json, const char *key, const char *text) {
    roof_value value = {.type = text ? ROOF_TYPE_TEXT : ROOF_TYPE_UNKNOWN, .text = text};
    write_member(json, key, &value);
}

static bool has_data(const roof_value *record, uint32_t flags) {
    for (size_t i = 0; i < record->count; i++)
        if (rf_is_data(record->items[i], flags))
            return true;
    return false;
}

void rf_render_json(const roof_report *report, uint32_t flags, rf_buffer *out) {
    writer json = {out, flags};
    rf_buffer_printf(out, "{\n  \"schema\": %d,\n  \"command\": \"%s\"", SCHEMA, report->command);
    const char *advice = rf_first_advice(report->summary);
    write_text_member(&json, "headline", rf_first_headline(report));
    write_text_member(&json, "advice", advice ? advice : rf_first_advice(rf_first_shown(report)));
    write_member(&json, "results", report->results);
    if (has_data(report->summary, flags))
        write_member(&json, "summary", report->summary);
    write_member(&json, "warnings", report->warnings);
    rf_buffer_puts(out, "\n}\n");
}
