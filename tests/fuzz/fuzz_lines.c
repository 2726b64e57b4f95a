/* A cubin's tables of source lines and of PTX lines. */
#include "fuzz/fuzz.h"

#include "binary/lines.h"

static void look_up_rows(const rf_line_table *table) {
    for (size_t i = 0; i < table->rows.count && i < 100; i++) {
        const rf_line_row *row = &table->rows.items[i];
        const rf_line_row *found =
            rf_line_table_find(table, table->functions.keys.items[row->function], row->offset);
        if (row->file && (!found || found->offset != row->offset))
            abort();
    }
}

void fuzz_one(const uint8_t *data, size_t size) {
    const rf_str cubin = {(const char *)data, size};
    rf_line_table table = {0};
    if (rf_line_table_read(cubin, "fuzz", &table, NULL) == ROOF_OK)
        look_up_rows(&table);
    rf_line_table_free(&table);
    if (rf_ptx_line_table_read(cubin, "fuzz", &table, NULL) == ROOF_OK)
        look_up_rows(&table);
    rf_line_table_free(&table);
}
