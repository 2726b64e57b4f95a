/* Index expressions, declarations, loops and address lists, as the lines of a query. */
#include <roof/device.h>

#include "base/str.h"
#include "fuzz/fuzz.h"
#include "support/access_query.h"

void fuzz_one(const uint8_t *data, size_t size) {
    static written_query written;
    char *text = fuzz_text(data, size);
    if (!text)
        return;
    const roof_access_query *query = write_query(&written, text);
    roof_report *report;
    roof_error error;
    if (!query->fix) {
        if (roof_coalesce_report(fuzz_devices(), 1, query, &report, NULL) == ROOF_OK &&
            roof_report_require(report, "efficiency<=100%", 0, NULL) != ROOF_OK)
            abort();
        fuzz_render(report);
    }
    /* A fix that cannot be read back, or that leaves its array, is a fault of the library's; but
     * a message may also start with the input's own words. */
    if (roof_banks_report(fuzz_devices(), 1, query, &report, &error) == ROOF_ERROR_INPUT &&
        strncmp(error.message, "recounting", 10) == 0 &&
        !rf_str_contains((rf_str){(const char *)data, size}, "recounting"))
        abort();
    fuzz_render(report);
    free(text);
}
