/* The launches of a Nsight Compute report, as a summary of kernels. It runs each by itself and many
 * times over, so nothing is known of what lies between them. */
#include "profile/profile.h"
#include "timeline/read/read.h"

roof_status rf_read_launches(rf_run *run, const roof_profiles *profiles, roof_error *error) {
    rf_sum_table *sum = &run->sums[RF_SUM_KERNELS];
    rf_map names = {0};
    bool enough = true;
    for (size_t i = 0; enough && i < profiles->launches.count; i++) {
        const rf_profile *launch = &profiles->launches.items[i];
        const char *name = launch->kernel ? launch->kernel : "[unnamed]";
        double time = rf_profile_get(launch, RF_TIME);
        if (isnan(time)) {
            run->untimed++;
            continue;
        }
        size_t index = rf_map_add(&names, rf_str_of(name));
        enough = index < sum->rows.count || (index != RF_NOT_FOUND && rf_push(&sum->rows));
        if (enough) {
            sum->rows.items[index].name = name;
            rf_tally_add(&sum->rows.items[index], time);
        }
    }
    rf_map_free(&names);
    if (!enough)
        return rf_fail_memory(error);
    sum->source = "the report of Nsight Compute";
    return sum->rows.count ? ROOF_OK
                           : rf_fail(error, "no launch in the report of Nsight Compute has a "
                                            "duration; collect the section SpeedOfLight");
}
