/* One table of `nsys stats`, from any year, in columns or delimited. */
#ifndef RF_TIMELINE_READ_LAYOUT_H
#define RF_TIMELINE_READ_LAYOUT_H

#include "base/csv.h"
#include "timeline/run.h"

enum { RF_STATS_MAX_CELLS = 64 };

typedef enum rf_stats_column {
    RF_STATS_PERCENT,
    RF_STATS_TOTAL,
    RF_STATS_CALLS,
    RF_STATS_INSTANCES,
    RF_STATS_OPERATIONS,
    RF_STATS_MAX,
    RF_STATS_NAME,
    RF_STATS_CATEGORY,
    RF_STATS_START,
    RF_STATS_DURATION,
    RF_STATS_CORRELATION,
    RF_STATS_GRID_X,
    RF_STATS_GRID_Y,
    RF_STATS_GRID_Z,
    RF_STATS_BLOCK_X,
    RF_STATS_BLOCK_Y,
    RF_STATS_BLOCK_Z,
    RF_STATS_REGISTERS,
    RF_STATS_STATIC_SHARED,
    RF_STATS_DYNAMIC_SHARED,
    RF_STATS_BYTES,
    RF_STATS_THROUGHPUT,
    RF_STATS_SOURCE,
    RF_STATS_DESTINATION,
    RF_STATS_DEVICE,
    RF_STATS_STREAM,
    RF_STATS_PROCESS,
    RF_STATS_THREAD,
    RF_STATS_LEVEL,
    RF_STATS_FOREIGN, /* a column that only reports on other things than CUDA have */
    RF_STATS_COLUMN_COUNT
} rf_stats_column;

typedef struct rf_stats_unit {
    double scale; /* in nanoseconds or bytes; 0 if none is given */
    bool bytes;
} rf_stats_unit;

/* Starts as {0}. */
typedef struct rf_stats_table {
    char delimiter; /* 0 for columns */
    size_t width;   /* the header's cells */
    size_t position[RF_STATS_COLUMN_COUNT];
    rf_stats_unit units[RF_STATS_COLUMN_COUNT];
    rf_str ruler; /* the dashes under a header in columns; may be empty */
    rf_str cells[RF_STATS_MAX_CELLS];
    size_t cell_count;
    rf_csv csv; /* `csv.failed` tells that memory ran out */
} rf_stats_table;

void rf_stats_free(rf_stats_table *table);

/* A line of dashes, perhaps after a job log's prefix. */
bool rf_stats_is_ruler(rf_str line);

/* Whether the line could be the header of a report. Quick, and changes nothing. */
bool rf_stats_may_be_header(rf_str line);

/* Starts a table at a header. `title` is the line before, which in 2020 held the unit. */
void rf_stats_start(rf_stats_table *table, rf_str title, rf_str header, rf_str next);

/* Cuts a line into cells. False unless it has the header's. */
bool rf_stats_split(rf_stats_table *table, rf_str line);

bool rf_stats_has(const rf_stats_table *table, rf_stats_column column);

/* Empty for a column that the table lacks. */
rf_str rf_stats_text(const rf_stats_table *table, rf_stats_column column);

/* A number that is not negative, in nanoseconds or bytes where the column has a unit, and as
 * printed where it has none. NaN for anything else. */
double rf_stats_number(const rf_stats_table *table, rf_stats_column column);

/* Whether `nsys stats` ended the cell with an ellipsis. In columns it does so to whatever is wider
 * than the first hundred rows. */
bool rf_stats_is_clipped(const rf_stats_table *table, rf_stats_column column);

/* The nanoseconds that the last digit of a time stands for. */
double rf_stats_resolution(const rf_stats_table *table, rf_stats_column column);

/* Rows, in rows.c. */

typedef enum rf_stats_kind {
    RF_STATS_IGNORED,
    RF_STATS_SUMMARY,
    RF_STATS_GPU_TRACE,
    RF_STATS_API_TRACE,
    RF_STATS_NVTX_TRACE
} rf_stats_kind;

rf_stats_kind rf_stats_kind_of(const rf_stats_table *table, rf_str title);

/* Whether the cells that every row of this kind has are there. */
bool rf_stats_is_row(const rf_stats_table *table, rf_stats_kind kind);

typedef enum rf_stats_loss {
    RF_LOSS_NONE,
    RF_LOSS_DETAIL,    /* a launch's shape */
    RF_LOSS_NAME,      /* the end of a kernel's name, so that two may look alike */
    RF_LOSS_ESSENTIAL, /* what the row cannot do without */
} rf_stats_loss;

/* What the row has lost in clipped cells. */
rf_stats_loss rf_stats_loss_of(const rf_stats_table *table, rf_stats_kind kind);

/* Adds such a row to `piece`, which holds this table alone. Sets `*kind` to RF_STATS_IGNORED if
 * the first row shows that the table is not about CUDA. */
roof_status rf_stats_add_row(const rf_stats_table *table, rf_stats_kind *kind, const char *source,
                             rf_run *piece, roof_error *error);

#endif
