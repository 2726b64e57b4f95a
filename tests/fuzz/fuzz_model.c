/* A model's config.json, and through it the JSON reader. */
#include "fuzz/fuzz.h"
#include "model/report.h"

#include <math.h>

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    if (!input)
        return;
    rf_model_query query = {input,
                            .batches = {1, 64},
                            .batch_count = size % 5 ? 1 : 2,
                            .prompt = 9000,
                            .output = 256,
                            .gpus = size % 2 ? 1 : 8,
                            .tokens_per_second = NAN,
                            .train = size % 3 == 0,
                            .zero = 3,
                            .tokens = NAN,
                            .mfu = NAN};
    roof_report *report;
    rf_model_report(fuzz_devices(), 1, &query, &report, NULL);
    roof_input_free(input);
    fuzz_render(report);
}
