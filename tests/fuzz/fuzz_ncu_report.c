/* Nsight Compute's binary reports, from their bytes to a diagnosis. */
#include <roof/diagnose.h>

#include "fuzz/fuzz.h"

#include <string.h>

void fuzz_one(const uint8_t *data, size_t size) {
    if (size < 4 || memcmp(data, "NVR", 4) != 0)
        return;
    roof_input *input = fuzz_input(data, size);
    roof_profiles *profiles = NULL;
    if (input && roof_profiles_read((const roof_input *[]){input}, 1, &profiles, NULL) == ROOF_OK) {
        roof_diagnose_query query = roof_diagnose_query_init();
        query.profiles = profiles;
        roof_report *report = NULL;
        /* Opening the profile's own device takes longer than the diagnosis. */
        roof_diagnose_report(fuzz_devices(), fuzz_takes_turn(8) ? 0 : 1, &query, &report, NULL);
        fuzz_render(report);
    }
    roof_profiles_free(profiles);
    roof_input_free(input);
}
