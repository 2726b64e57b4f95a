/* A rule looks for the signs of one cause, and says what remains once that is fixed.
 * docs/diagnose.md has the table. */
#ifndef RF_DIAGNOSE_RULES_H
#define RF_DIAGNOSE_RULES_H

#include "diagnose/roofs.h"

/* The gain from which a fault comes before the description of the kernel as a whole. */
#define RF_WORTH_LEADING (1 / RF_ROOF)

typedef enum rf_sign { RF_ABSENT, RF_PRESENT, RF_UNCHECKED } rf_sign;

/* A launch as the rules see it, with what the earlier rules have found. */
typedef struct rf_inquiry {
    const rf_profile *profile;
    const rf_diagnosis *found;
    rf_load load;
    double busiest; /* the largest share of a roof */
    double best;    /* the largest gain so far */
} rf_inquiry;

/* What a fix leaves. A roof that the fix relieves by an unknown amount is NaN. */
typedef struct rf_remains {
    rf_load load;
    double time;    /* the least share of it, since a fix cannot save more than the fault costs */
    double queue;   /* the share of the time that atomics on one line take in turn */
    bool unbounded; /* the profile lacks a roof that may be reached next */
    bool insist;    /* the fault is so grave that it leads, however small its ceiling */
} rf_remains;

/* For the rules, each of which calls what remains `after`. */
#define SHARE(unit) after->load.shares[RF_##unit##_THROUGHPUT]

typedef rf_sign rf_rule(const rf_inquiry *now, rf_remains *after);
rf_rule rf_test_uncoalesced_access, rf_test_bank_conflicts, rf_test_register_spills,
    rf_test_accumulates_in_memory, rf_test_atomic_contention, rf_test_rereads_dram,
    rf_test_low_reuse, rf_test_cache_bound;
rf_rule rf_test_short_kernel, rf_test_shallow_pipeline, rf_test_small_grid, rf_test_tail_effect,
    rf_test_idle_sms, rf_test_low_occupancy, rf_test_latency_stalls;
rf_rule rf_test_fp64_use, rf_test_divergence, rf_test_instruction_overhead, rf_test_near_roof,
    rf_test_at_roof;

/* A cause is ruled out only if there is `evidence`, which is NaN where the profile lacks it. */
static inline rf_sign rf_sign_of(bool present, double evidence) {
    return present ? RF_PRESENT : isnan(evidence) ? RF_UNCHECKED : RF_ABSENT;
}

void rf_scale_roofs(rf_remains *after, rf_fact first, rf_fact last, double factor);

/* A fix keeps the instructions, but not all else that the SM's broader figures count. */
void rf_keep_instructions(const rf_profile *profile, rf_remains *after);

#endif
