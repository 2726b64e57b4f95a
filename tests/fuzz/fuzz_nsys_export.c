/* The SQLite export, from memory. Random bytes are never a database, so the input is a list of
 * edits to a valid one: each sets a cell to any number, or overwrites a byte of the file. */
#include <roof/timeline.h>

#include "fuzz/fuzz.h"
#include "support/timeline_fixture.h"

enum { EDIT_SIZE = 12, MOST_EDITS = 24 };

static const char *const tables[] = {"CUPTI_ACTIVITY_KIND_KERNEL",
                                     "CUPTI_ACTIVITY_KIND_MEMCPY",
                                     "CUPTI_ACTIVITY_KIND_MEMSET",
                                     "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                                     "CUPTI_ACTIVITY_KIND_RUNTIME",
                                     "NVTX_EVENTS",
                                     "TARGET_INFO_GPU",
                                     "TARGET_INFO_CUDA_DEVICE"};

static bool edits_a_byte(const uint8_t *edit) {
    return edit[0] >= 0xC0;
}

/* The edit's bytes are a table, a column, a row, a shift and a number. */
static void edit_cell(sqlite3 *database, const uint8_t *edit) {
    const char *table = tables[edit[0] % RF_COUNT(tables)];
    char sql[256];
    sqlite3_stmt *all = NULL;
    int64_t value = 0;
    memcpy(&value, edit + 4, sizeof value);
    snprintf(sql, sizeof sql, "SELECT * FROM %s", table);
    sqlite3_prepare_v2(database, sql, -1, &all, NULL);
    snprintf(sql, sizeof sql, "UPDATE %s SET [%s] = %lld >> %d WHERE rowid = %d", table,
             sqlite3_column_name(all, edit[1] % sqlite3_column_count(all)), (long long)value,
             edit[3] % 64, 1 + edit[2] % 8);
    sqlite3_finalize(all);
    fixture_run(database, sql);
}

void fuzz_one(const uint8_t *data, size_t size) {
    size_t edits = size / EDIT_SIZE < MOST_EDITS ? size / EDIT_SIZE : MOST_EDITS;
    const uint8_t *end = data + edits * EDIT_SIZE;
    sqlite3 *database = fixture_open(":memory:", 512);
    fixture_run_file(database, TIMELINE_DATA "two_gpus.sql");
    for (const uint8_t *edit = data; edit < end; edit += EDIT_SIZE)
        if (!edits_a_byte(edit))
            edit_cell(database, edit);
    sqlite3_int64 length = 0;
    uint8_t *file = sqlite3_serialize(database, "main", &length, 0);
    sqlite3_close(database);
    for (const uint8_t *edit = data; edit < end; edit += EDIT_SIZE)
        if (edits_a_byte(edit))
            file[(edit[1] << 8 | edit[2]) % length] = edit[3];

    roof_input *input = fuzz_input(file, (size_t)length);
    const roof_input *inputs[] = {input};
    roof_timeline_query query = roof_timeline_query_init();
    query.inputs = inputs;
    query.input_count = input ? 1 : 0;
    roof_report *report = NULL;
    roof_timeline_report(NULL, 0, &query, &report, NULL);
    fuzz_render(report);
    roof_input_free(input);
    sqlite3_free(file);
}
