/* The readers of compiler logs and launch tables alone, which run many times faster than a report
 * with its devices. */
#include "fuzz/fuzz.h"
#include "occupancy/entries.h"
#include "occupancy/launch.h"

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    if (!input)
        return;
    roof_occupancy_query query = roof_occupancy_query_init();
    query.inputs = (const roof_input *[]){input};
    query.input_count = 1;
    roof_report *report = rf_report_new("occupancy");
    rf_entries entries = {.report = report, .arena = rf_value_arena(rf_summary(report))};
    if (entries.arena && rf_entries_read(&entries, &query, NULL) == ROOF_OK) {
        /* The calculation indexes its tables with whatever a reader lets through. */
        for (size_t i = 0; i < entries.list.count; i++)
            if (rf_launch_check(&entries.list.items[i].launch, NULL) != ROOF_OK)
                abort();
        if (!entries.list.count)
            abort();
    }
    free(entries.list.items);
    roof_report_free(report);
    roof_input_free(input);
}
