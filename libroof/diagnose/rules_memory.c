/* The rules about how memory is accessed. */
#include "diagnose/rules.h"

static const double WASTEFUL = 1.2;        /* sectors, wavefronts or bytes, over the ideal */
static const double SURELY_WASTEFUL = 1.5; /* from counters that include broadcasts and noise */
static const double NOTABLE = 0.1;         /* of all accesses */

static rf_sign waste_sign(const rf_profile *profile, rf_fact fact) {
    double ratio = rf_profile_get(profile, fact);
    if (profile->origins[fact] == ROOF_ORIGIN_ESTIMATED && ratio > WASTEFUL)
        return ratio > SURELY_WASTEFUL ? RF_PRESENT : RF_UNCHECKED;
    return rf_sign_of(ratio > WASTEFUL, ratio);
}

/* The share of the time for which excess sectors can occupy a level of memory, if they are `part`
 * of its traffic. Each may cost twice an ordinary one. What is unknown is taken at its worst. */
static double excess_load(const rf_inquiry *now, rf_fact level, double part) {
    const rf_profile *profile = now->profile;
    double load = fmin(fmin(rf_profile_get(profile, level), FACT(MEMORY_THROUGHPUT)), now->busiest);
    return load * fmin(2 * part, 1);
}

/* Where a unit binds, coalescing saves no more than the excess weighs beside that unit's work. */
static double time_without_excess(const rf_inquiry *now, double useful) {
    const rf_profile *profile = now->profile;
    double excess = FACT(GLOBAL_SECTORS) - FACT(GLOBAL_IDEAL_SECTORS);
    double l1_cycles = FACT(L1_THROUGHPUT) * FACT(TIME) * FACT(SM_CLOCK) * FACT(SMS);
    double l1 = excess_load(now, RF_L1_THROUGHPUT, excess / l1_cycles);
    double l2 = excess_load(now, RF_L2_THROUGHPUT, 32 * excess / FACT(L2_BYTES));
    double dram = excess_load(now, RF_DRAM_THROUGHPUT, 1 - useful);
    return now->busiest > RF_BUSY ? 1 - fmax(l1, fmax(l2, dram)) / now->busiest : 0;
}

rf_sign rf_test_uncoalesced_access(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double useful = 32 * FACT(GLOBAL_IDEAL_SECTORS) / FACT(DRAM_BYTES);
    rf_keep_instructions(profile, after);
    SHARE(L1) = SHARE(L2) = NAN;
    SHARE(DRAM) *= isnan(useful) ? 1 / FACT(SECTOR_RATIO) : fmin(useful, 1);
    /* At worst each excess sector is in a cache line of its own, and costs as much as four. */
    after->time = fmax(1 / (1 + 4 * (FACT(SECTOR_RATIO) - 1)), time_without_excess(now, useful));
    return waste_sign(profile, RF_SECTOR_RATIO);
}

rf_sign rf_test_bank_conflicts(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double kept = 1 / FACT(WAVEFRONT_RATIO), excess = SHARE(SHARED) * (1 - kept);
    rf_keep_instructions(profile, after);
    SHARE(L1) = isnan(excess) ? SHARE(L1) * kept : SHARE(L1) - excess;
    SHARE(SHARED) *= kept;
    /* An excess wavefront takes one cycle of the pipe, and delays its own warp by two. */
    after->time = fmax(kept, 1 - 2 * excess / fmin(FACT(SM_ACTIVE), 1));
    if (!isnan(kept))
        return waste_sign(profile, RF_WAVEFRONT_RATIO);
    /* The conflict counter alone gives no ceiling, and counts some without any fault. Fewer than
     * one for each warp or global load, or for twenty cycles, are not worth a finding. */
    double warps = FACT(BLOCKS) * ceil(FACT(THREADS) / RF_WARP_SIZE);
    double cycles = FACT(TIME) * FACT(SM_CLOCK) * FACT(SMS);
    double noise = fmax(fmax(warps, cycles / 20), FACT(GLOBAL_LOAD_REQUESTS));
    after->unbounded = true;
    return FACT(SHARED_CONFLICTS) > fmax(noise, 0) ? RF_PRESENT : RF_UNCHECKED;
}

rf_sign rf_test_register_spills(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double local = FACT(LOCAL_REQUESTS) == 0 ? 0 : rf_local_share(profile);
    double global_bytes = 32 * FACT(GLOBAL_SECTORS);
    rf_keep_instructions(profile, after);
    rf_scale_roofs(after, RF_L2_THROUGHPUT, RF_L1_THROUGHPUT, 1 - local);
    SHARE(LSU) *= 1 - local;
    SHARE(DRAM) *= fmin(global_bytes / FACT(DRAM_BYTES), 1);
    SHARE(ISSUE) *= 1 - FACT(LOCAL_REQUESTS) / FACT(WARP_INSTRUCTIONS);
    after->time = 1 - local;
    after->insist = local > 0.25 && !(FACT(LOCAL_REQUESTS) < FACT(WARP_INSTRUCTIONS) / 50);
    return rf_sign_of(local > NOTABLE, local);
}

/* A value that is stored four times or more belongs in a register. */
rf_sign rf_test_accumulates_in_memory(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double stores = FACT(GLOBAL_STORE_REQUESTS), accesses = stores + FACT(GLOBAL_LOAD_REQUESTS);
    double repeated = FACT(REPEATED_STORES) / accesses;
    if (stores <= NOTABLE * accesses)
        return RF_ABSENT;
    /* L1 passes every store on to L2, and a load of the same address waits for it. */
    rf_keep_instructions(profile, after);
    SHARE(L1) = SHARE(L2) = NAN;
    SHARE(LSU) *= 1 - repeated;
    SHARE(ISSUE) *= 1 - fmax(FACT(REPEATED_STORES) / FACT(WARP_INSTRUCTIONS), 0);
    return rf_sign_of(repeated > NOTABLE && FACT(REPEATED_STORES) >= 0.75 * stores, repeated);
}

rf_sign rf_test_atomic_contention(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    rf_keep_instructions(profile, after);
    SHARE(L1) = SHARE(L2) = NAN;
    after->queue = 0;
    return FACT(ATOMIC_REQUESTS) == 0 ? RF_ABSENT
                                      : rf_sign_of(FACT(ATOMIC_QUEUE) > 0.5, FACT(ATOMIC_QUEUE));
}

rf_sign rf_test_rereads_dram(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double ratio = FACT(DRAM_BYTES) / FACT(DRAM_IDEAL_BYTES);
    /* Spills and scattered accesses cause such traffic too, and have findings of their own. */
    bool explained =
        rf_diagnosis_has(now->found, RF_REGISTER_SPILLS) ||
        (rf_diagnosis_has(now->found, RF_UNCOALESCED_ACCESS) && now->best >= RF_WORTH_LEADING);
    if (explained || SHARE(DRAM) < 0.9 * now->busiest)
        return RF_ABSENT;
    rf_keep_instructions(profile, after);
    SHARE(L2) = NAN;
    SHARE(DRAM) /= ratio;
    after->insist = SHARE(DRAM) * ratio > RF_BUSY;
    return rf_sign_of(ratio > WASTEFUL, ratio);
}

/* L1, L2 or the pipe that feeds them binds, and no fault found so far explains it. */
static bool caches_bind(const rf_inquiry *now) {
    const rf_profile *profile = now->profile;
    rf_fact unit = now->found->busiest;
    /* DRAM's traffic loads L2 too, so L2 is to blame only beside DRAM's figure. A Jetson has none.
     */
    bool cache = unit == RF_L1_THROUGHPUT || unit == RF_LSU_THROUGHPUT ||
                 ((unit == RF_L2_THROUGHPUT || unit == RF_MEMORY_THROUGHPUT) &&
                  !isnan(FACT(DRAM_THROUGHPUT)));
    return cache && now->busiest > RF_BUSY && now->best < RF_WORTH_LEADING &&
           !(FACT(DRAM_THROUGHPUT) >= RF_ROOF * now->busiest) &&
           !(FACT(ISSUE_THROUGHPUT) >= RF_ROOF);
}

static bool accesses_checked(const rf_inquiry *now) {
    const bool *unchecked = now->found->unchecked;
    return !unchecked[RF_UNCOALESCED_ACCESS] && !unchecked[RF_BANK_CONFLICTS];
}

/* Reuse removes loads with their address arithmetic, and leaves DRAM and the FLOPs. */
rf_sign rf_test_low_reuse(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    double fp32 = FACT(FP32_WORK) / (FACT(TIME) * FACT(PEAK_FP32_FLOPS));
    double arithmetic = fmax(fp32, fmax(SHARE(FP64), SHARE(TENSOR)));
    rf_scale_roofs(after, RF_MEMORY_THROUGHPUT, RF_COMPUTE_THROUGHPUT, NAN);
    rf_scale_roofs(after, RF_L2_THROUGHPUT, RF_SHARED_THROUGHPUT, NAN);
    SHARE(LSU) = NAN;
    if (arithmetic > 0) {
        SHARE(ISSUE) = SHARE(ALU) = NAN;
        SHARE(FMA) = fp32;
    }
    after->unbounded |= !(arithmetic > 0) && isnan(SHARE(ISSUE));
    if (caches_bind(now))
        return accesses_checked(now) ? RF_PRESENT : RF_UNCHECKED;
    return rf_sign_of(false, FACT(MEMORY_THROUGHPUT) <= RF_BUSY ? 0 : FACT(DRAM_THROUGHPUT));
}

rf_sign rf_test_cache_bound(const rf_inquiry *now, rf_remains *after) {
    const rf_profile *profile = now->profile;
    rf_scale_roofs(after, RF_L2_THROUGHPUT, RF_SHARED_THROUGHPUT, NAN);
    SHARE(MEMORY) = SHARE(LSU) = NAN;
    /* The SM's figure may be the load/store pipe's, which falls with the traffic. */
    after->unbounded |= isnan(SHARE(ISSUE)) && !(SHARE(DRAM) > FACT(COMPUTE_THROUGHPUT));
    SHARE(COMPUTE) = NAN;
    return rf_sign_of(caches_bind(now) && !accesses_checked(now),
                      FACT(MEMORY_THROUGHPUT) <= RF_BUSY ? 0 : FACT(DRAM_THROUGHPUT));
}
