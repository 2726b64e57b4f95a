/* Enters in a table's ledger what its reader does not use. Only table.c calls these. */
#ifndef RF_INPUT_TABLE_ACCOUNT_H
#define RF_INPUT_TABLE_ACCOUNT_H

#include "input/table.h"

/* Starts as {0}; free `cells.items`. */
typedef struct rf_table_account {
    RF_VECTOR(bool) cells; /* by place in the header: read, irrelevant, or already entered */
    size_t fewest_cells, shortest_last_cell; /* of the rows so far */
    size_t rows;
} rf_table_account;

/* The rows above the first header. */
roof_status rf_account_preamble(const rf_table *table, roof_error *error);

roof_status rf_account_header(rf_table_account *account, const rf_table *table, roof_error *error);

/* Refuses a column that seems to hold what the reader lacks. */
roof_status rf_account_row(rf_table_account *account, const rf_table *table, roof_error *error);

#endif
