/* Nsight Compute's binary reports, from their bytes to a diagnosis. */
#include <roof/diagnose.h>

#include "fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4 || memcmp(data, "NVR", 4) != 0)
        return -1;
    roof_input *input = fuzz_input(data, size);
    roof_profiles *profiles = NULL;
    if (input && roof_profiles_read((const roof_input *[]){input}, 1, &profiles, NULL) == ROOF_OK) {
        roof_diagnose_query query = roof_diagnose_query_init();
        query.profiles = profiles;
        roof_report *report = NULL;
        roof_diagnose_report(NULL, 0, &query, &report, NULL);
        /* Rendering costs far more than reading, and so takes turns. */
        if (data[size - 1] % 8 == 1)
            fuzz_render(report);
        else
            roof_report_free(report);
    }
    roof_profiles_free(profiles);
    roof_input_free(input);
    return 0;
}
