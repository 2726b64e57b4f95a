/* A SQLite file that anyone may have written, read without changing it. No message of a failure
 * names the file. */
#ifndef RF_TIMELINE_READ_DATABASE_H
#define RF_TIMELINE_READ_DATABASE_H

#include "input/input.h"

#include <sqlite3.h>

/* Starts as {0}, and must not move while it is open. */
typedef struct rf_database {
    sqlite3 *handle;
    sqlite3_stmt *string_lookup;
    int64_t work_left;
    char *copy; /* of bytes that had to be changed */
} rf_database;

/* Close it even if this fails. */
roof_status rf_database_open(rf_database *database, const roof_input *input, roof_error *error);
void rf_database_close(rf_database *database);

/* Views do not count: one can loop for ever. */
bool rf_database_has(const rf_database *database, const char *table);

/* 0 for a missing table. */
roof_status rf_database_count(const rf_database *database, const char *table, size_t *count,
                              roof_error *error);

/* Calls `visit` on each row, until it fails; a missing table has no rows. `columns` is separated by
 * spaces. One that starts with '?' is NULL where this schema lacks it, and any other is required.
 */
typedef sqlite3_value *const *rf_sql_row;
typedef roof_status rf_sql_visitor(rf_sql_row row, void *context, roof_error *error);
roof_status rf_database_each(const rf_database *database, const char *table, const char *columns,
                             rf_sql_visitor *visit, void *context, roof_error *error);

/* Empty for NULL. Valid until the next row. */
rf_str rf_sql_text(sqlite3_value *value);

/* A text of the table StringIds, empty if it has no such id. Valid until the next call. */
roof_status rf_database_string(rf_database *database, int64_t id, rf_str *text, roof_error *error);

#endif
