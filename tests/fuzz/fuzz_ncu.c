/* Nsight Compute's output, merged with itself and compared with itself. */
#include <roof/diagnose.h>

#include "fuzz/fuzz.h"

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    const roof_input *twice[] = {input, input};
    roof_profiles *profiles = NULL;
    if (input && roof_profiles_read(twice, 1 + size % 2, &profiles, NULL) == ROOF_OK) {
        roof_diagnose_query query = roof_diagnose_query_init();
        query.profiles = profiles;
        query.baseline = size % 3 ? NULL : profiles;
        query.kernel = size % 7 ? NULL : "transpose";
        roof_report *report = NULL;
        /* Opening the profile's own device takes longer than the diagnosis. */
        roof_diagnose_report(fuzz_devices(), fuzz_takes_turn(8) ? 0 : 1, &query, &report, NULL);
        fuzz_render(report);
    }
    roof_profiles_free(profiles);
    roof_input_free(input);
}
