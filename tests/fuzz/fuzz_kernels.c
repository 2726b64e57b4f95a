/* Tables of kernels. */
#include <roof/roofline.h>

#include "fuzz/fuzz.h"

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    if (!input)
        return;
    roof_roofline_query query = roof_roofline_query_init();
    query.table = input;
    roof_report *report;
    roof_roofline_report(fuzz_devices(), 1 + size % 3, &query, &report, NULL);
    roof_input_free(input);
    fuzz_render(report);
}
