/* The cells of a table's current row. */
#include "input/table.h"

#include "base/names.h"
#include "base/suffix.h"

static const char *const BLANKS[] = {"",     "n/a",  "na", "#n/a", "nan",
                                     "null", "none", "–",  "—",    NULL};

bool rf_table_has(const rf_table *table, size_t column) {
    return table->position[column] != RF_NOT_FOUND;
}

rf_str rf_table_text(const rf_table *table, size_t column) {
    rf_str cell = rf_csv_cell(&table->csv, table->position[column]);
    return table->csv.delimiter == '|' ? rf_unmarked(cell) : cell;
}

bool rf_is_total(rf_str label) {
    static const char *const WORDS[] = {"total", "totals", "total:", "grand total", NULL};
    return rf_name_index(label, WORDS) != RF_NOT_FOUND;
}

bool rf_table_skips_total(const rf_table *table, rf_str label) {
    bool is_total = rf_is_total(label);
    if (is_total)
        rf_ledger_skip(table->ledger, table->input, table->csv.line, RF_NO_ITEM,
                       "the row of totals is left out");
    return is_total;
}

bool rf_is_blank_cell(rf_str cell) {
    return rf_name_index(cell, BLANKS) != RF_NOT_FOUND;
}

/* 2026-10-05, 10/5/26 or 5-10, which would otherwise be read as arithmetic. Spreadsheets turn what
 * is typed as 5.10 into a date. */
static bool is_date_or_range(rf_str cell) {
    size_t dashes = 0, points = 0, slashes = 0, digits = 0, longest = 0, at = 0;
    for (; at < cell.length && (rf_is_digit(cell.data[at]) || strchr("-/.", cell.data[at])); at++) {
        dashes += at && cell.data[at] == '-';
        points += cell.data[at] == '.';
        slashes += cell.data[at] == '/';
        digits = rf_is_digit(cell.data[at]) ? digits + 1 : 0;
        longest = digits > longest ? digits : longest;
    }
    bool ends = at == cell.length || cell.data[at] == ' ' || rf_is_letter(cell.data[at]);
    return ends && (dashes || (slashes && longest <= 2 * slashes && !points));
}

/* Whether a fraction would make no sense, so that a comma can only group thousands. */
static bool must_be_whole(rf_str cell, roof_unit unit, const char *header_unit) {
    rf_scale scale = {1, 0, false};
    size_t end = cell.length;
    while (end && !rf_is_digit(cell.data[end - 1]))
        end--;
    rf_str suffix = rf_str_trim(rf_str_skip(cell, end));
    suffix = suffix.length ? suffix : rf_str_of(header_unit);
    if (suffix.length && rf_suffix_scale(suffix, unit, &scale, NULL) != ROOF_OK)
        return false;
    if (unit == ROOF_UNIT_SECONDS)
        return scale.exponent == -9;
    return scale.times == 1 && scale.exponent == 0 &&
           (unit == ROOF_UNIT_COUNT || unit == ROOF_UNIT_BYTES || unit == ROOF_UNIT_BINARY_BYTES ||
            unit == ROOF_UNIT_FLOPS);
}

/* Where nothing shows the table's decimal mark, 5,125 has two readings. Between commas it is nearly
 * always thousands; between tabs or bars it is as often a fraction. */
static roof_status check_comma(const rf_table *table, size_t column, rf_str cell, roof_unit unit,
                               roof_error *error) {
    const char *header_unit = table->header_unit[column];
    double as_thousands = 0, as_fraction = 0;
    if (!table->mark_is_guess || table->decimal_mark != '.' || !rf_str_contains(cell, ",") ||
        must_be_whole(cell, unit, header_unit) ||
        rf_quantity_parse(cell, unit, ',', header_unit, &as_fraction, NULL) != ROOF_OK ||
        rf_quantity_parse(cell, unit, '.', header_unit, &as_thousands, NULL) != ROOF_OK)
        return ROOF_OK;
    if (table->csv.delimiter != ',')
        return rf_fail(error,
                       "'%.*s' could be %s or %s; write it with a decimal point, or without the "
                       "comma",
                       RF_STR_ARGS(cell), rf_quantity_show(as_fraction, unit).text,
                       rf_quantity_show(as_thousands, unit).text);
    rf_ledger_skip(table->ledger, table->input, table->csv.line, cell,
                   "a comma is taken to group thousands, not to mark decimals");
    return ROOF_OK;
}

static roof_status read_quantity(const rf_table *table, size_t column, rf_str cell, roof_unit unit,
                                 double *value, roof_error *error) {
    /* Spreadsheets keep a number as text by writing '123 or ="123". */
    if (rf_str_ends(cell, "\"") && cell.length > 2 && rf_str_take(&cell, "=\""))
        cell.length--;
    rf_str_take(&cell, "'");
    if (is_date_or_range(cell))
        return rf_fail(error, "'%.*s' is a date or a range, not one number",
                       RF_STR_ARGS(rf_str_fit(cell, 40)));
    RF_TRY(check_comma(table, column, cell, unit, error));
    const char *header_unit = table->header_unit[column];
    char mark = table->decimal_mark;
    if (table->mark_is_guess && table->csv.delimiter == '\t' && !rf_str_contains(cell, ",") &&
        unit != ROOF_UNIT_SECONDS && must_be_whole(cell, unit, header_unit))
        mark = 0; /* 8.192 bytes are more likely thousands */
    return rf_quantity_parse(cell, unit, mark, header_unit, value, error);
}

roof_status rf_table_quantity(const rf_table *table, size_t column, roof_unit unit, double *value,
                              roof_error *error) {
    rf_str cell = rf_table_text(table, column), name = rf_column_name(&table->columns[column]);
    if (rf_is_blank_cell(cell)) {
        if (!table->columns[column].required)
            return ROOF_OK;
        return rf_fail_at(error, table->input->name, table->csv.line, "%.*s has no value",
                          RF_STR_ARGS(name));
    }
    roof_status status = read_quantity(table, column, cell, unit, value, error);
    if (status != ROOF_OK) {
        rf_error_prefix(error, "%.*s", RF_STR_ARGS(name));
        rf_error_locate(error, table->input->name, table->csv.line);
    }
    return status;
}
