#include "input/table_account.h"

static size_t numbers_in(const rf_csv *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->cells.count; i++)
        count += row->cells.items[i].length && rf_is_digit(row->cells.items[i].data[0]);
    return count;
}

/* Titles and settings stand there too, so only a row that is shaped like the table's counts. */
roof_status rf_account_preamble(const rf_table *table, roof_error *error) {
    rf_csv rows = {.rest = table->input->text, .delimiter = table->csv.delimiter};
    while (rf_csv_next(&rows) && rows.line < table->header_line)
        if (rows.cells.count == table->header_cells && numbers_in(&rows) >= 2)
            rf_ledger_gap(table->ledger, table->input, rows.line, RF_NO_ITEM,
                          "a row of numbers above the header is not read");
    bool failed = rows.failed;
    rf_csv_free(&rows);
    return failed ? rf_fail_memory(error) : ROOF_OK;
}

static bool is_read(const rf_table *table, size_t cell) {
    for (size_t column = 0; column < table->column_count; column++)
        if (table->position[column] == cell)
            return true;
    return false;
}

roof_status rf_account_header(rf_table_account *account, const rf_table *table, roof_error *error) {
    account->cells.count = 0;
    for (size_t cell = 0; cell < table->header_cells; cell++) {
        rf_str heading = rf_csv_cell(&table->header, cell);
        bool *settled = rf_push(&account->cells);
        if (!settled)
            return rf_fail_memory(error);
        /* A first column with no heading is the index that pandas and R write. */
        *settled = table->knows_others || is_read(table, cell) || rf_heading_is_remark(heading) ||
                   (cell == 0 && !heading.length);
    }
    if (table->csv.rest.length == 0 && account->rows)
        rf_ledger_gap(table->ledger, table->input, table->header_line, RF_NO_ITEM,
                      "no rows follow this header, so the file seems to be cut short");
    return ROOF_OK;
}

static roof_status enter_column(const rf_table *table, size_t cell, roof_error *error) {
    rf_str heading = rf_csv_cell(&table->header, cell);
    for (size_t i = 0; i < table->column_count; i++) {
        const rf_column *column = &table->columns[i];
        if (rf_table_has(table, i))
            continue;
        if (rf_heading_suggests(column, heading))
            return rf_fail_at(error, table->input->name, table->header_line,
                              "the column '%.*s' may give %.*s; if so, call it that, and if not, "
                              "remove it",
                              RF_STR_ARGS(rf_str_fit(heading, 60)),
                              RF_STR_ARGS(rf_column_name(column)));
        if (rf_heading_misspells(column, heading)) {
            rf_ledger_gap(table->ledger, table->input, table->header_line, RF_NO_ITEM,
                          "the column '%.*s' is ignored; did you mean '%.*s'?",
                          RF_STR_ARGS(heading), RF_STR_ARGS(rf_column_name(column)));
            return ROOF_OK;
        }
    }
    rf_ledger_skip(table->ledger, table->input, table->header_line,
                   heading.length ? heading : rf_str_of("(no heading)"),
                   "some columns are not used");
    return ROOF_OK;
}

/* Whether more characters could make it another number: it is empty, or a number with no unit. */
static bool may_go_on(rf_str cell) {
    return !cell.length || ((rf_is_digit(cell.data[0]) || cell.data[0] == '.') &&
                            !strchr("sSbB%P", cell.data[cell.length - 1]));
}

/* The cells that a row needs, since people leave out a last remark. */
static size_t cells_needed(const rf_table_account *account, const rf_table *table) {
    size_t count = table->header_cells;
    while (count && rf_heading_is_remark(rf_csv_cell(&table->header, count - 1)))
        count--;
    return account->rows && account->fewest_cells < count ? account->fewest_cells : count;
}

/* Editors and Google Sheets leave the last line without an end, so in a table that people keep, it
 * takes a second sign of a cut: a last cell that is shorter than each of several above it. */
static void enter_unended_row(const rf_table_account *account, const rf_table *table) {
    size_t last = table->csv.cells.count - 1;
    rf_str cell = rf_csv_cell(&table->csv, last);
    bool suspect = !rf_input_is(table->input, "text") ||
                   (account->rows >= 2 && cell.length < account->shortest_last_cell);
    if (table->csv.cells.count < cells_needed(account, table) || table->csv.unclosed)
        rf_ledger_check_end(table->ledger, table->input);
    else if (suspect && !rf_str_ends(table->input->text, "\"") &&
             (is_read(table, last) ? may_go_on(cell) : table->knows_others))
        rf_ledger_doubt(table->ledger, table->input, table->csv.line,
                        "its last cell may be cut short; end the file with a newline");
}

roof_status rf_account_row(rf_table_account *account, const rf_table *table, roof_error *error) {
    for (size_t cell = 0; cell < account->cells.count && cell < table->csv.cells.count; cell++) {
        if (account->cells.items[cell] || rf_is_blank_cell(rf_csv_cell(&table->csv, cell)))
            continue;
        account->cells.items[cell] = true;
        RF_TRY(enter_column(table, cell, error));
    }
    if (!table->csv.rest.length && !rf_str_ends(table->input->text, "\n"))
        enter_unended_row(account, table);
    size_t cells = table->csv.cells.count, last = rf_csv_cell(&table->csv, cells - 1).length;
    if (!account->rows || cells < account->fewest_cells)
        account->fewest_cells = cells;
    if (!account->rows || last < account->shortest_last_cell)
        account->shortest_last_cell = last;
    account->rows++;
    return ROOF_OK;
}
