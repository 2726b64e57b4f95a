/* Archives, ELF files, fatbins and cubins, through to the answer and to the PTX. */
#include "fuzz/fuzz.h"

#include <roof/occupancy.h>

#include "occupancy/entries.h"
#include "occupancy/launch.h"
#include "predict/compiled.h"

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size), *ptx = NULL;
    if (!input || !rf_input_is(input, "binary")) {
        roof_input_free(input);
        return;
    }
    roof_report *report = rf_report_new("occupancy");
    rf_entries entries = {
        {0}, {.launch = roof_launch_init()}, report, rf_value_arena(rf_summary(report))};
    if (entries.arena && rf_read_binary(&entries, input, &(rf_binary_tally){0}, NULL) == ROOF_OK)
        for (size_t i = 0; i < entries.list.count; i++)
            if (rf_launch_check(&entries.list.items[i].launch, NULL) != ROOF_OK)
                abort();
    free(entries.list.items);
    roof_report_free(report);

    rf_binary_ptx(input, 90, "scale", &ptx, NULL);
    roof_input_free(ptx);
    if (entries.list.count && fuzz_takes_turn(16)) {
        roof_occupancy_query query = roof_occupancy_query_init();
        query.inputs = (const roof_input *[]){input};
        query.input_count = 1;
        query.baseline = data[size - 1] % 2 ? input : NULL;
        roof_occupancy_report(NULL, 0, &query, &report, NULL);
        fuzz_render(report);
    }
    roof_input_free(input);
}
