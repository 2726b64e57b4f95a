/* Values laid out as rows and columns of text, for the formats that people read. */
#ifndef RF_REPORT_GRID_H
#define RF_REPORT_GRID_H

#include "report/tree.h"

enum { RF_GRID_MAX_COLUMNS = 64 };

/* Row 0 is the header. A grid that could not be allocated has no rows. */
typedef struct rf_grid {
    size_t rows, columns;
    const char **cells;
    bool numeric[RF_GRID_MAX_COLUMNS];
    size_t clipped_to[RF_GRID_MAX_COLUMNS]; /* by rf_clipped(); 0 for a column that may wrap */
    size_t rows_left_out;
} rf_grid;

static inline const char *rf_grid_cell(const rf_grid *grid, size_t row, size_t column) {
    const char *cell = grid->cells[row * grid->columns + column];
    return cell ? cell : "";
}

/* Whether people see the field. */
bool rf_is_shown(const roof_value *field);

/* A row for each record of a list. The columns are `keys`, separated by spaces; or if that is NULL
 * the fields that have labels, with their remarks. */
rf_grid rf_grid_of_rows(rf_arena *arena, const roof_value *list, const char *keys);

/* A column for each record, from `first` on, as many as a grid holds. */
rf_grid rf_grid_of_columns(rf_arena *arena, const roof_value *list, size_t first);

/* Whether a field is a list of records, which has a grid of its own. */
bool rf_is_table(const roof_value *field);

#endif
