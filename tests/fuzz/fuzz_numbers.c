/* Quantities, shapes and requirements. */
#include "fuzz/fuzz.h"

#include "base/suffix.h"
#include "report/report.h"

static void require(const char *text) {
    static const char *const ids[] = {"at-roof", "divergence", NULL};
    roof_report *report = rf_report_new("fuzz");
    roof_value *result = rf_result(report);
    rf_number(result, "time", text, ROOF_UNIT_SECONDS, 1);
    rf_text(result, "kernel", "Kernel", text);
    rf_finding_add(rf_findings(result, ids), &(rf_finding){"at-roof", text, text, text, 1});
    if (rf_report_finish(report, ROOF_OK, &report, NULL) != ROOF_OK)
        abort();
    roof_error error;
    roof_report_require(report, text, 0, &error);
    fuzz_render(report);
}

void fuzz_one(const uint8_t *data, size_t size) {
    static const char MARKS[] = {'.', ',', 0};
    char *text = fuzz_text(data, size < 400 ? size : 400);
    roof_error error;
    for (roof_unit unit = 0; rf_unit_is_valid(unit); unit++) {
        double value = 0;
        rf_quantity_parse(rf_str_of(text), unit, MARKS[size % 3], NULL, &value, &error);
        if (!isfinite(value) || !*rf_quantity_show(value, unit).text)
            abort();
    }
    roof_shape shape;
    roof_shape_parse(text, &shape, &error);
    require(text);
    free(text);
}
