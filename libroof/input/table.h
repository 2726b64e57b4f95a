/* A table as a person or a spreadsheet saves it: commas, semicolons, tabs or bars, decimal points
 * or commas, titles above the header, blank rows, headers in any case and with units. */
#ifndef RF_INPUT_TABLE_H
#define RF_INPUT_TABLE_H

#include "base/csv.h"
#include "input/heading.h"
#include "input/ledger.h"

enum { RF_TABLE_MAX_COLUMNS = 32, RF_TABLE_MAX_ROWS = 100000 };

/* Columns are addressed by their index in `columns`. A later header, as in joined files, may move
 * them or change their units, so ask about them at each row. */
typedef struct rf_table {
    const roof_input *input;
    const rf_column *columns;
    size_t column_count;
    rf_csv csv;    /* csv.line is the current row's */
    rf_csv header; /* the one in force */
    char decimal_mark;
    bool mark_is_guess; /* no number in the table shows which mark it uses */
    size_t position[RF_TABLE_MAX_COLUMNS];
    rf_match match[RF_TABLE_MAX_COLUMNS];
    char header_unit[RF_TABLE_MAX_COLUMNS][16]; /* "ms" of "time (ms)"; "s" for "seconds" */
    size_t header_cells, header_line;
    bool ragged; /* the current row has too many cells or an open quote */

    /* The reader sets these between opening the table and visiting its rows. */
    rf_ledger *ledger; /* takes the columns that are not read, and signs of a cut */
    bool knows_others; /* the reader accounts for the other columns itself */
    bool keep_ragged;  /* to be given ragged rows, which are otherwise an error */
} rf_table;

/* Finds the header. `command` is as for rf_input_refuse(). Close the table even if this fails. */
roof_status rf_table_open(rf_table *table, const roof_input *input, const rf_column *columns,
                          size_t column_count, const char *command, roof_error *error);
void rf_table_close(rf_table *table);

/* Calls `visit` on each row that is not blank, until it fails. A table with no rows is an error. */
typedef roof_status rf_row_visitor(const rf_table *table, void *context, roof_error *error);
roof_status rf_table_each(rf_table *table, rf_row_visitor *visit, void *context, roof_error *error);

bool rf_table_has(const rf_table *table, size_t column);

/* The current row's cell; empty if the column is absent. */
rf_str rf_table_text(const rf_table *table, size_t column);

/* Whether a row's label marks it as a spreadsheet's sum of the others. */
bool rf_is_total(rf_str label);

/* The same for the current row, which is then entered in the ledger as left out. */
bool rf_table_skips_total(const rf_table *table, rf_str label);

/* Whether a cell says that it has no value: "", "-", "n/a". */
bool rf_is_blank_cell(rf_str cell);

/* Leaves `*value` alone if the cell is blank and the column is not required. The
 * message of a failure has the file, the line and the column's name. */
roof_status rf_table_quantity(const rf_table *table, size_t column, roof_unit unit, double *value,
                              roof_error *error);

#endif
