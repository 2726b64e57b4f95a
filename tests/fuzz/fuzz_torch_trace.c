/* The JSON of the PyTorch profiler, alone, as two ranks, and as its own baseline. */
#include <roof/timeline.h>

#include "fuzz/fuzz.h"

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    if (!input)
        return;
    const roof_input *inputs[] = {input, input};
    roof_timeline_query query = roof_timeline_query_init();
    query.inputs = inputs;
    query.input_count = size % 8 == 1 ? 2 : 1;
    query.baseline = inputs;
    query.baseline_count = size % 8 == 2;
    roof_report *report = NULL;
    roof_timeline_report(NULL, 0, &query, &report, NULL);
    fuzz_render(report);
    roof_input_free(input);
}
