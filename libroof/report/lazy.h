/* Tables that are too long to keep as values, which take about 800 bytes for a row of a dozen
 * fields. Their later rows stay in the builder's own compact form, and become values when read. */
#ifndef RF_REPORT_LAZY_H
#define RF_REPORT_LAZY_H

#include "report/report.h"

/* A builder keeps at least this many rows as values, so that an ordinary table has no lazy part. */
enum { RF_EAGER_ROWS = 1000 };

/* Fills the empty record `row` from `data`. It may be called at any time, from several threads. */
typedef void rf_row_writer(roof_value *row, const void *data);

/* Ends a table with `count` rows of `size` bytes each, which must last as long as the report. The
 * table must already have every row that people see, and at least one. */
void rf_lazy_rows(roof_value *table, rf_row_writer *write, const void *rows, size_t count,
                  size_t size);

/* Reads a list's items in order, without keeping the lazy ones as roof_value_at() must. Starts as
 * {list}, which may be NULL, and ends with rf_cursor_close(). */
typedef struct rf_cursor {
    const roof_value *list;
    size_t next;
    roof_report *batch;
    bool failed;
} rf_cursor;

/* The item lasts until the next call. NULL at the end, or if memory ran out. */
const roof_value *rf_cursor_next(rf_cursor *cursor);

/* False if memory ran out. */
bool rf_cursor_close(rf_cursor *cursor);

/* For report/ itself. */

size_t rf_lazy_count(const roof_value *list);
/* `index` counts from the first lazy row. NULL past the end, or if memory ran out. */
const roof_value *rf_lazy_at(const roof_value *list, size_t index);
void rf_lazy_free(roof_report *report);

#endif
