/* The source line of each instruction of a cubin that was built with -lineinfo or -G. */
#ifndef RF_BINARY_LINES_H
#define RF_BINARY_LINES_H

#include "base/map.h"

enum { RF_MAX_LINE_ROWS = 1 << 23 };

typedef struct rf_line_row {
    const char *file; /* the path that the compiler saw; NULL where a function's code ends */
    uint64_t offset;  /* from the start of the function's section */
    uint32_t function, line;
} rf_line_row;

/* Starts as {0}. It does not point into the cubin. */
typedef struct rf_line_table {
    RF_VECTOR(rf_line_row) rows; /* by function, then by offset */
    rf_map functions;
    rf_arena arena;
} rf_line_table;

/* A cubin without line information gives an empty table. Messages call it `name`. Free the table
 * even if this fails. */
roof_status rf_line_table_read(rf_str cubin, const char *name, rf_line_table *table,
                               roof_error *error);
/* The same for the lines of the PTX, whose `file` may be empty. */
roof_status rf_ptx_line_table_read(rf_str cubin, const char *name, rf_line_table *table,
                                   roof_error *error);
void rf_line_table_free(rf_line_table *table);

/* The row of the instruction at `offset` in the function of that symbol, or NULL. Where several
 * rows share an address it is the last, which is the innermost of inlined calls. */
const rf_line_row *rf_line_table_find(const rf_line_table *table, rf_str function, uint64_t offset);

#endif
