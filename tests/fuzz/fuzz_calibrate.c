/* The probe's output and tables of timings. Whatever is fitted must be a number. */
#include "fuzz/fuzz.h"

#include <roof/calibrate.h>

#include <stdlib.h>

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    roof_calibrate_query query = roof_calibrate_query_init();
    query.inputs = (const roof_input *const *)&input;
    query.input_count = 1;
    roof_report *report = NULL;
    roof_calibrate_report(NULL, &query, &report, NULL);
    const roof_value *results = roof_report_results(report);
    for (size_t i = 0; i < roof_value_count(results); i++) {
        const roof_value *result = roof_value_at(results, i);
        if (!(roof_value_number(roof_value_find(result, "low")) <=
              roof_value_number(roof_value_find(result, "high"))))
            abort();
    }
    fuzz_render(report);
    roof_input_free(input);
}
