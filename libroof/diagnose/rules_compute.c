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

/* The schedulers or the integer pipe bind, but with little of the kernel's own work. */
rf_sign rf_test_instruction_overhead(const rf_inquiry *now, rf_remains *after) {
    static const double LITTLE = 0.1;
    const rf_profile *profile = now->profile;
    rf_fact unit = now->found->busiest;
    if (now->best >= RF_WORTH_LEADING || FACT(COMPUTE_THROUGHPUT) <= RF_BUSY)
        return RF_ABSENT;
    if (unit != RF_ISSUE_THROUGHPUT && unit != RF_ALU_THROUGHPUT)
        return rf_sign_of(false, unit == RF_COMPUTE_THROUGHPUT ? NAN : FACT(COMPUTE_THROUGHPUT));
    /* With no FLOPs, integer work is the kernel's purpose, unless much of it is division, which
     * goes through the special-function pipe. */
    bool integer = FACT(FP16_WORK) + FACT(FP32_WORK) + FACT(FP64_WORK) == 0;
    if ((integer && !(SHARE(SFU) > now->busiest / 2)) || SHARE(TENSOR) > LITTLE)
        return RF_ABSENT;
    double needed = rf_needed_instructions(profile);
    /* Accesses to shared memory by part of a warp go with the instructions around them. */
    rf_keep_instructions(profile, after);
    rf_scale_roofs(after, RF_L1_THROUGHPUT, RF_SFU_THROUGHPUT, needed);
    return rf_sign_of(needed < LITTLE && now->busiest > RF_BUSY, needed);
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
