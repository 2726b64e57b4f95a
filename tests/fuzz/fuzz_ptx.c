/* The PTX parser with the interpreter and the models behind it, and the reader of arguments. */
#include <roof/predict.h>

#include "fuzz/fuzz.h"

#include <stdlib.h>

/* What stands for each kind of parameter in a listing. */
static void fill_in(const char *parameters, size_t seed, char *args, size_t capacity) {
    static const char *const numbers[] = {"64", "3", "100000", "-1"};
    size_t length = 0;
    for (const char *at = parameters; at && *at && length + 16 < capacity; at = strchr(at, ',')) {
        at += *at == ',' ? 2 : 0;
        const char *word = *at == 'p'   ? (seed % 2 ? "_" : "f32[4096]")
                           : *at == 's' ? "{}"
                                        : numbers[seed++ % 4];
        length +=
            (size_t)snprintf(args + length, capacity - length, "%s%s", length ? "," : "", word);
    }
}

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    char *text = fuzz_text(data, size);
    roof_predict_query query = roof_predict_query_init();
    query.ptx = input;
    roof_report *listing = NULL;
    if (input && text && roof_predict_report(NULL, 0, &query, &listing, NULL) == ROOF_OK) {
        /* The length picks the launch, so that every seed stays a plain file. */
        const roof_value *kernels = roof_report_results(listing);
        const roof_value *kernel = roof_value_at(kernels, size % roof_value_count(kernels));
        char args[256] = "";
        fill_in(roof_value_text(roof_value_find(kernel, "parameters")), size, args, sizeof args);
        const char *typed = strstr(text, "// args:");
        if (typed)
            snprintf(args, sizeof args, "%.*s", (int)strcspn(typed + 8, "\n"), typed + 8);
        query.kernel = roof_value_text(roof_value_find(kernel, "symbol"));
        query.args = args;
        query.grid = size % 3 ? (roof_shape){2, 1, 1} : (roof_shape){7, 5, 1};
        query.block = (roof_shape){size % 5 ? 32 : 40, 1, 1};
        query.dynamic_shared = 1024;
        query.budget = 60000;
        roof_report *report;
        roof_predict_report(fuzz_devices(), 1, &query, &report, NULL);
        fuzz_render(report);
    }
    roof_report_free(listing);
    roof_input_free(input);
    free(text);
}
