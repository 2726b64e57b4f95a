/* Compiler logs and tables of launches, on the entries' own devices and on two given ones. */
#include <roof/device.h>
#include <roof/occupancy.h>

#include "fuzz/fuzz.h"
#include "occupancy/entries.h"
#include "occupancy/launch.h"

#include <stdlib.h>

/* The calculation indexes its tables with whatever a reader lets through. */
static void check_readers(const roof_occupancy_query *query) {
    roof_report *report = rf_report_new("occupancy");
    rf_entries entries = {.report = report, .arena = rf_value_arena(rf_summary(report))};
    if (entries.arena && rf_entries_read(&entries, query, NULL) == ROOF_OK) {
        for (size_t i = 0; i < entries.list.count; i++)
            if (rf_launch_check(&entries.list.items[i].launch, NULL) != ROOF_OK)
                abort();
        if (!entries.list.count)
            abort();
    }
    free(entries.list.items);
    roof_report_free(report);
}

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    if (!input)
        return;
    /* The length picks the options, so that every seed stays a plain file. */
    roof_occupancy_query query = roof_occupancy_query_init();
    query.inputs = (const roof_input *[]){input};
    query.input_count = 1;
    query.grid = size % 5 == 0 ? 1000 : ROOF_UNKNOWN;
    query.kernel = size % 7 == 0 ? "t" : NULL;
    check_readers(&query);
    if (fuzz_takes_turn(8)) {
        roof_report *report;
        roof_occupancy_report(fuzz_devices() + 2, size % 3, &query, &report, NULL);
        fuzz_render(report);
    }
    roof_input_free(input);
}
