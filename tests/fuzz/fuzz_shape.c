/* Operators' shapes: the operator's name, a space, and the shape. */
#include <roof/operator.h>

#include "fuzz/fuzz.h"

#include <stdlib.h>

void fuzz_one(const uint8_t *data, size_t size) {
    char *text = fuzz_text(data, size), *space = text ? strchr(text, ' ') : NULL;
    if (space) {
        *space = '\0';
        roof_operator op = roof_operator_init();
        op.name = text;
        op.shape = space + 1;
        op.precision = size % 2 ? "bf16" : NULL;
        roof_operator_result cost = roof_operator_result_init();
        if (roof_operator_compute(fuzz_devices()[0], &op, &cost, NULL) == ROOF_OK &&
            (!(cost.min_time > 0) || cost.likely_time < cost.min_time))
            abort();
        roof_report *report;
        roof_operator_report(fuzz_devices(), 1, &op, &report, NULL);
        fuzz_render(report);
    }
    free(text);
}
