/* A row for each result. A record's fields get columns of their own ("limits.warps"), a list is
 * one cell, and of lists of records only the findings appear, by id. */
#include "report/escape.h"
#include "report/grid.h"

static void collect_columns(const roof_value *record, uint32_t flags, rf_buffer *path,
                            rf_map *columns) {
    size_t prefix = path->length;
    for (size_t i = 0; i < record->count; i++) {
        const roof_value *field = record->items[i];
        bool is_note = (field->flags & (RF_PROSE | RF_EXPLANATION)) == RF_PROSE;
        if (!rf_is_data(field, flags) || is_note || rf_is_table(field))
            continue;
        rf_buffer_puts(path, prefix ? "." : "");
        rf_buffer_puts(path, field->key);
        if (field->type == ROOF_TYPE_RECORD)
            collect_columns(field, flags, path, columns);
        else if (rf_map_add(columns, rf_buffer_str(path)) == RF_NOT_FOUND)
            path->failed = true;
        rf_buffer_truncate(path, prefix);
    }
}

static void write_plain(const roof_value *value, rf_buffer *cell) {
    if (!value)
        return;
    roof_type type = roof_value_type(value);
    if (type == ROOF_TYPE_NUMBER)
        rf_buffer_puts(cell, rf_number_exact(value->number).text);
    else if (type == ROOF_TYPE_BOOLEAN)
        rf_buffer_puts(cell, value->number != 0 ? "true" : "false");
    else if (rf_item_name(value))
        rf_buffer_puts(cell, rf_item_name(value));
    for (size_t i = 0; type == ROOF_TYPE_LIST && i < value->count; i++) {
        rf_buffer_puts(cell, i ? "; " : "");
        write_plain(value->items[i], cell);
    }
}

static void write_row(const roof_value *result, const rf_map *columns, rf_buffer *cell,
                      rf_buffer *out) {
    for (size_t i = 0; i < columns->keys.count; i++) {
        const roof_value *value = roof_value_find(result, columns->keys.items[i].data);
        rf_buffer_puts(out, i ? "," : "");
        if (roof_value_type(value) == ROOF_TYPE_NUMBER) {
            write_plain(value, out);
        } else {
            rf_buffer_truncate(cell, 0);
            write_plain(value, cell);
            rf_escape_csv(out, rf_buffer_str(cell));
        }
    }
    rf_buffer_putc(out, '\n');
}

void rf_render_csv(const roof_report *report, uint32_t flags, rf_buffer *out) {
    const roof_value *results = report->results;
    rf_map columns = {0};
    rf_buffer scratch = {0};
    for (size_t i = 0; i < results->count; i++)
        collect_columns(results->items[i], flags, &scratch, &columns);
    for (size_t i = 0; i < columns.keys.count; i++) {
        rf_escape_csv(out, columns.keys.items[i]);
        rf_buffer_putc(out, i + 1 < columns.keys.count ? ',' : '\n');
    }
    for (size_t i = 0; i < results->count; i++)
        write_row(results->items[i], &columns, &scratch, out);
    out->failed = out->failed || scratch.failed;
    rf_buffer_free(&scratch);
    rf_map_free(&columns);
}
