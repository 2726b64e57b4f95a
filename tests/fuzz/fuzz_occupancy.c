/* Compiler logs and tables of launches, on the entries' own devices and on two given ones. */
#include <roof/device.h>
#include <roof/occupancy.h>

#include "fuzz/fuzz.h"

#include <stdlib.h>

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
    roof_report *report;
    roof_occupancy_report(fuzz_devices() + 2, size % 3, &query, &report, NULL);
    fuzz_render(report);
    roof_input_free(input);
}
