/* The rules about too little work in flight. */
#include "diagnose/rules.h"

/* Of any whole desktop or data-centre GPU of the architecture: the V100, A30, H20 and B200. */
static double fewest_sms(int32_t capability) {
    static const struct {
        int32_t capability, sms;
    } FEWEST[] = {{70, 80}, {80, 56}, {90, 78}, {100, 148}, {103, 148}};
    for (size_t i = 0; i < RF_COUNT(FEWEST); i++)
        if (FEWEST[i].capability == capability)
            return FEWEST[i].sms;
    return RF_FEWEST_SMS;
}

/* Whether more warps would help. They do not where the SMs are busy for as long as they have
 * blocks, and the averages are low only because some wait for the others. */
static bool starved(const rf_inquiry *now) {
    const rf_profile *profile = now->profile;
    bool uneven = FACT(WAVES) > 1 || FACT(BLOCKS) > FACT(SMS);
    return now->found->verdict == ROOF_VERDICT_LATENCY &&
           !(uneven && now->busiest / rf_grid_balance(profile) > RF_ROOF);
}

/* A kernel that is known to be busy needs no check of its warps. */
static double warps_evidence(const rf_inquiry *now, double evidence) {
    if (now->found->verdict == ROOF_VERDICT_UNKNOWN)
        return NAN;
    return now->found->verdict == ROOF_VERDICT_LATENCY ? evidence : 0;
}

rf_sign rf_test_shallow_pipeline(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    after->time = 1 - FACT(ASYNC_WAIT);
    if (FACT(ASYNC_BYTES) == 0)
        return RF_ABSENT;
    return rf_sign_of(starved(now) && FACT(ASYNC_WAIT) > 0.5,
                      warps_evidence(now, FACT(ASYNC_WAIT)));
}

/* A pipeline keeps its loads in flight with few warps, by design. */
static bool wants_warps(const rf_inquiry *now) {
    return starved(now) && !rf_diagnosis_has(now->found, RF_SHALLOW_PIPELINE);
}

rf_sign rf_test_small_grid(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    after->time = FACT(WAVES) * FACT(THEORETICAL_OCCUPANCY);
    bool small = FACT(BLOCKS) < FACT(SMS) || (FACT(WAVES) < 1 && wants_warps(now));
    if (isnan(FACT(SMS)) && isnan(FACT(WAVES)))
        small = FACT(BLOCKS) == 1 ||
                (FACT(BLOCKS) < fewest_sms(profile->capability) && !(now->busiest > RF_BUSY));
    return rf_sign_of(small, FACT(WAVES) >= 1 ? 0 : warps_evidence(now, FACT(WAVES)));
}

rf_sign rf_test_tail_effect(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    /* Where the warp slots were measured to be fuller than the waves imply, believe that. */
    double filled = FACT(SM_ACTIVE) * FACT(ACHIEVED_OCCUPANCY) / FACT(THEORETICAL_OCCUPANCY);
    after->time = fmax(rf_grid_balance(profile), filled);
    bool has_tail = FACT(WAVES) > 1 || (FACT(BLOCKS) > FACT(SMS) && !starved(now));
    return rf_sign_of(has_tail && after->time < 0.85, now->busiest >= RF_ROOF ? 0 : FACT(WAVES));
}

/* SMs are without work for longer than the kernel's start, its end and its number of blocks
 * explain.
 */
rf_sign rf_test_idle_sms(const rf_inquiry *now, rf_remains *after) {
    static const double START_AND_END = 4e-6, ENOUGH = 0.7;
    const rf_profile *profile = now->profile;
    double balance = rf_grid_balance(profile);
    if (FACT(TIME) < RF_SHORT_TIME || now->busiest >= ENOUGH)
        return RF_ABSENT;
    if (isnan(balance) && rf_diagnosis_has(now->found, RF_SMALL_GRID))
        return RF_UNCHECKED;
    after->time = FACT(SM_ACTIVE);
    double kept_busy = FACT(SM_ACTIVE) / fmin(balance, 1) + START_AND_END / FACT(TIME);
    return rf_sign_of(kept_busy < ENOUGH, kept_busy);
}

rf_sign rf_test_low_occupancy(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double allowed = FACT(THEORETICAL_OCCUPANCY), held = fmin(FACT(ACHIEVED_OCCUPANCY), allowed);
    /* What the grid leaves empty is the grid's fault. */
    double filled = FACT(WAVES) > 1 ? rf_grid_balance(profile) : fmin(FACT(WAVES), 1);
    if (isnan(FACT(WAVES)) && rf_diagnosis_has(now->found, RF_SMALL_GRID))
        return RF_UNCHECKED;
    after->time = held;
    bool low = filled > 0.5 && held / filled <= 0.505;
    return rf_sign_of(wants_warps(now) && (low || (filled > 0.5 && allowed <= 0.505)),
                      warps_evidence(now, held));
}

rf_sign rf_test_latency_stalls(const rf_inquiry *now, rf_remains *after) {
    (void)after;
    static const rf_cause explanations[] = {RF_SHORT_KERNEL,     RF_ATOMIC_CONTENTION,
                                            RF_SHALLOW_PIPELINE, RF_SMALL_GRID,
                                            RF_IDLE_SMS,         RF_LOW_OCCUPANCY};
    bool explained = false;
    for (size_t i = 0; i < RF_COUNT(explanations); i++)
        explained |= rf_diagnosis_has(now->found, explanations[i]);
    return rf_sign_of(starved(now) && !explained, warps_evidence(now, 0));
}

rf_sign rf_test_short_kernel(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    after->unbounded = true;
    return rf_sign_of(FACT(TIME) < RF_SHORT_TIME, FACT(TIME));
}
