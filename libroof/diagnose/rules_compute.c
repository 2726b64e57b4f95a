/* The rules about arithmetic, and about a kernel that has reached a roof. */
#include "diagnose/rules.h"

rf_sign rf_test_fp64_use(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double pipe = SHARE(FP64);
    if (FACT(FP64_WORK) == 0 || FACT(COMPUTE_THROUGHPUT) < RF_BUSY / 2)
        return RF_ABSENT;
    /* Floats halve the bytes, and move the work to the FP32 pipe. */
    rf_scale_roofs(after, RF_DRAM_THROUGHPUT, RF_SHARED_THROUGHPUT, 0.5);
    rf_keep_instructions(profile, after);
    SHARE(FP64) = NAN;
    SHARE(FMA) = fmax(SHARE(FMA), 0) + pipe * FACT(PEAK_FP64_FLOPS) / FACT(PEAK_FP32_FLOPS);
    after->unbounded |= isnan(SHARE(ISSUE));
    after->time = 1 - pipe / RF_ROOF;
    bool other_unit = rf_unit_behind(profile, RF_COMPUTE_THROUGHPUT) != RF_COMPUTE_THROUGHPUT;
    return rf_sign_of(now->found->busiest == RF_FP64_THROUGHPUT, other_unit ? 0 : pipe);
}

rf_sign rf_test_divergence(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double active = FACT(ACTIVE_LANES) / RF_WARP_SIZE;
    rf_scale_roofs(after, RF_ISSUE_THROUGHPUT, RF_TENSOR_THROUGHPUT, active);
    SHARE(COMPUTE) *= active;
    after->time = active;
    return rf_sign_of(active < 0.75, active);
}

static rf_sign roof_sign(const rf_inquiry *now, bool in_range) {
    const rf_profile *profile = now->profile;
    return rf_sign_of(in_range && now->best < RF_WORTH_LEADING,
                      FACT(MEMORY_THROUGHPUT) + FACT(COMPUTE_THROUGHPUT));
}

rf_sign rf_test_near_roof(const rf_inquiry *now, rf_remains *after) {
    after->unbounded = false;
    return roof_sign(now, now->busiest > RF_BUSY && now->busiest < RF_ROOF &&
                              now->found->verdict != ROOF_VERDICT_UNKNOWN);
}

rf_sign rf_test_at_roof(const rf_inquiry *now, rf_remains *after) {
    after->unbounded = false;
    return roof_sign(now, now->busiest >= RF_ROOF);
}
