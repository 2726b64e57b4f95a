#include "timeline/read/database.h"

#include "base/buffer.h"
#include "base/number.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    LONGEST_VALUE = 16 << 20,
    STEPS_PER_CHECK = 10000,
    /* Reading a real export takes under one step of SQLite's machine for each of its bytes. */
    STEPS_PER_BYTE = 8,
    FIRST_STEPS = 1000000,
};

static roof_status fail(const rf_database *database, roof_error *error) {
    int code = sqlite3_errcode(database->handle);
    if (code == SQLITE_NOMEM)
        return rf_fail_memory(error);
    if (code == SQLITE_INTERRUPT)
        return rf_fail_as(error, ROOF_ERROR_LIMIT,
                          "reading it takes far more work than an export of its size does");
    if (code == SQLITE_CANTOPEN || code == SQLITE_IOERR)
        return rf_fail_as(error, ROOF_ERROR_IO, "%s", sqlite3_errmsg(database->handle));
    return rf_fail(error, "the database is damaged or cut short (%s); export it again",
                   sqlite3_errmsg(database->handle));
}

static int spend_work(void *context) {
    rf_database *database = context;
    database->work_left -= STEPS_PER_CHECK;
    return database->work_left < 0;
}

/* The file alone would lack whatever is still in its write-ahead log. */
static roof_status refuse_pending_log(const char *path, roof_error *error) {
    rf_buffer log = {0};
    struct stat facts;
    rf_buffer_printf(&log, "%s-wal", path);
    bool failed = log.failed, pending = !failed && stat(log.data, &facts) == 0 && facts.st_size > 0;
    rf_buffer_free(&log);
    if (pending)
        return rf_fail(error,
                       "part of this database is still in the -wal file beside it; close the "
                       "program that has it open, or run 'PRAGMA wal_checkpoint(TRUNCATE)' on it");
    return failed ? rf_fail_memory(error) : ROOF_OK;
}

/* Without "immutable", even a reader takes locks and may leave a -shm file beside the input. */
static roof_status open_path(rf_database *database, const char *path, roof_error *error) {
    RF_TRY(refuse_pending_log(path, error));
    rf_buffer uri = {0};
    rf_buffer_puts(&uri, path[0] == '/' ? "file:" : "file:./");
    for (const char *c = path; *c; c++)
        rf_buffer_printf(&uri, "%%%02x", (unsigned char)*c);
    rf_buffer_puts(&uri, "?immutable=1");
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    int code =
        uri.failed ? SQLITE_NOMEM : sqlite3_open_v2(uri.data, &database->handle, flags, NULL);
    rf_buffer_free(&uri);
    return code == SQLITE_OK ? ROOF_OK : fail(database, error);
}

/* SQLite opens no database in memory whose header asks for a write-ahead log, so such a one is
 * copied, and the copy marked as having the usual journal. */
static bool drop_log_mode(rf_database *database, rf_str *bytes) {
    enum { WRITE_VERSION = 18, READ_VERSION = 19, JOURNAL = 1, WRITE_AHEAD = 2 };
    if (bytes->length <= READ_VERSION || bytes->data[READ_VERSION] != WRITE_AHEAD)
        return true;
    if (!(database->copy = malloc(bytes->length)))
        return false;
    bytes->data = memcpy(database->copy, bytes->data, bytes->length);
    database->copy[WRITE_VERSION] = database->copy[READ_VERSION] = JOURNAL;
    return true;
}

static roof_status open_bytes(rf_database *database, rf_str bytes, roof_error *error) {
    if (!drop_log_mode(database, &bytes))
        return rf_fail_memory(error);
    /* SQLite takes a pointer to writable bytes, which a read-only database leaves alone. */
    union {
        const char *given;
        unsigned char *taken;
    } data = {bytes.data};
    sqlite3_int64 size = (sqlite3_int64)bytes.length;
    if (sqlite3_open_v2(":memory:", &database->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK ||
        sqlite3_deserialize(database->handle, "main", data.taken, size, size,
                            SQLITE_DESERIALIZE_READONLY) != SQLITE_OK)
        return fail(database, error);
    return ROOF_OK;
}

static roof_status number_of(const rf_database *database, const char *sql, int64_t *number,
                             roof_error *error) {
    sqlite3_stmt *row = NULL;
    bool found = sqlite3_prepare_v2(database->handle, sql, -1, &row, NULL) == SQLITE_OK &&
                 sqlite3_step(row) == SQLITE_ROW;
    *number = found ? sqlite3_column_int64(row, 0) : 0;
    roof_status status = found ? ROOF_OK : fail(database, error);
    sqlite3_finalize(row);
    return status;
}

roof_status rf_database_open(rf_database *database, const roof_input *input, roof_error *error) {
    RF_TRY(input->on_disk ? open_path(database, input->name, error)
                          : open_bytes(database, input->bytes, error));
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(database->handle, NULL);
    sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    database->work_left = FIRST_STEPS;
    sqlite3_progress_handler(database->handle, STEPS_PER_CHECK, spend_work, database);

    /* The first query also reads the schema, and so finds a file that is no database. */
    int64_t tables = 0, pages = 0, page_size = 0;
    RF_TRY(number_of(database, "SELECT count(*) FROM sqlite_master", &tables, error));
    RF_TRY(number_of(database, "PRAGMA page_count", &pages, error));
    RF_TRY(number_of(database, "PRAGMA page_size", &page_size, error));
    database->work_left += pages * page_size * STEPS_PER_BYTE;
    return ROOF_OK;
}

void rf_database_close(rf_database *database) {
    sqlite3_finalize(database->string_lookup);
    sqlite3_close(database->handle);
    free(database->copy);
}

static bool has_column(const rf_database *database, const char *table, const char *column) {
    return sqlite3_table_column_metadata(database->handle, "main", table, column, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

bool rf_database_has(const rf_database *database, const char *table) {
    return has_column(database, table, NULL);
}

roof_status rf_database_count(const rf_database *database, const char *table, size_t *count,
                              roof_error *error) {
    int64_t rows = 0;
    char sql[128];
    rf_format(sql, sizeof sql, "SELECT count(*) FROM %s", table);
    if (rf_database_has(database, table))
        RF_TRY(number_of(database, sql, &rows, error));
    *count = (size_t)rows;
    return ROOF_OK;
}

/* Every name in the statement is one of our own literals. */
static roof_status write_select(const rf_database *database, const char *table, const char *columns,
                                rf_buffer *sql, roof_error *error) {
    rf_str rest = rf_str_of(columns), word;
    while (rf_str_word(&rest, &word)) {
        bool optional = rf_str_take(&word, "?");
        char name[64];
        rf_format(name, sizeof name, "%.*s", RF_STR_ARGS(word));
        bool present = has_column(database, table, name);
        if (!present && !optional)
            return rf_fail(error,
                           "the table %s has no column '%s'; export the report again with "
                           "Nsight Systems 2022 or later",
                           table, name);
        rf_buffer_puts(sql, sql->length ? ", " : "SELECT visit(");
        if (present)
            rf_buffer_printf(sql, "[%s]", name);
        else
            rf_buffer_puts(sql, "NULL");
    }
    rf_buffer_printf(sql, ") FROM %s", table);
    return sql->failed ? rf_fail_memory(error) : ROOF_OK;
}

typedef struct visiting {
    rf_sql_visitor *visit;
    void *context;
    roof_error *error;
    roof_status status;
} visiting;

static void visit_row(sqlite3_context *call, int count, sqlite3_value **row) {
    (void)count;
    visiting *rows = sqlite3_user_data(call);
    rows->status = rows->visit(row, rows->context, rows->error);
    if (rows->status != ROOF_OK)
        sqlite3_result_error_code(call, SQLITE_ABORT);
}

static void end_visit(sqlite3_context *call) {
    (void)call;
}

/* The rows come as the arguments of an aggregate function, which spares a return from SQLite's
 * machine for each row and a checked call for each cell. */
roof_status rf_database_each(const rf_database *database, const char *table, const char *columns,
                             rf_sql_visitor *visit, void *context, roof_error *error) {
    if (!rf_database_has(database, table))
        return ROOF_OK;
    rf_buffer sql = {0};
    visiting rows = {visit, context, error, write_select(database, table, columns, &sql, error)};
    if (rows.status == ROOF_OK) {
        /* A function cannot be redefined while any statement is under way. */
        sqlite3_reset(database->string_lookup);
        int code =
            sqlite3_create_function(database->handle, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                    &rows, NULL, visit_row, end_visit);
        if (code == SQLITE_OK)
            code = sqlite3_exec(database->handle, sql.data, NULL, NULL, NULL);
        if (code != SQLITE_OK && rows.status == ROOF_OK)
            rows.status = fail(database, error);
    }
    rf_buffer_free(&sql);
    return rows.status;
}

rf_str rf_sql_text(sqlite3_value *value) {
    const char *text = (const char *)sqlite3_value_text(value);
    return rf_str_of(text ? text : "");
}

roof_status rf_database_string(rf_database *database, int64_t id, rf_str *text, roof_error *error) {
    if (!database->string_lookup) {
        if (!has_column(database, "StringIds", "id") || !has_column(database, "StringIds", "value"))
            return rf_fail(error, "the table StringIds, which holds all names, is missing; export "
                                  "the report again with all its tables");
        if (sqlite3_prepare_v2(database->handle, "SELECT value FROM StringIds WHERE id = ?", -1,
                               &database->string_lookup, NULL) != SQLITE_OK)
            return fail(database, error);
    }
    sqlite3_reset(database->string_lookup);
    sqlite3_bind_int64(database->string_lookup, 1, id);
    int code = sqlite3_step(database->string_lookup);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        return fail(database, error);
    const unsigned char *found =
        code == SQLITE_ROW ? sqlite3_column_text(database->string_lookup, 0) : NULL;
    *text = rf_str_of(found ? (const char *)found : "");
    return ROOF_OK;
}
