/* From a profile to a verdict and ranked findings. */
#ifndef RF_DIAGNOSE_DIAGNOSE_H
#define RF_DIAGNOSE_DIAGNOSE_H

#include <roof/diagnose.h>

#include "profile/profile.h"

/* Of any desktop or data-centre GPU from Volta on: the GTX 1650's. */
enum { RF_FEWEST_SMS = 14 };

typedef enum rf_cause {
    RF_SHORT_KERNEL,
    RF_UNCOALESCED_ACCESS,
    RF_BANK_CONFLICTS,
    RF_REGISTER_SPILLS,
    RF_ACCUMULATES_IN_MEMORY,
    RF_ATOMIC_CONTENTION,
    RF_REREADS_DRAM,
    RF_FP64_USE,
    RF_DIVERGENCE,
    RF_SHALLOW_PIPELINE,
    RF_SMALL_GRID,
    RF_TAIL_EFFECT,
    RF_IDLE_SMS,
    RF_LOW_OCCUPANCY,
    RF_LOW_REUSE,
    RF_CACHE_BOUND,
    RF_INSTRUCTION_OVERHEAD,
    RF_LATENCY_STALLS,
    RF_NEAR_ROOF,
    RF_AT_ROOF,
    RF_CAUSE_COUNT
} rf_cause;

/* "bank-conflicts" and so on, by rf_cause, ending in NULL. */
extern const char *const rf_cause_ids[RF_CAUSE_COUNT + 1];

/* "unknown", "memory" and so on, by roof_verdict, ending in NULL. */
extern const char *const rf_verdict_names[];

typedef struct rf_diagnosed {
    rf_cause cause;
    double max_speedup; /* 1 over the largest share of a roof that remains after the fix, or NaN */
    rf_fact next_roof;  /* the throughput that has it; RF_FACT_COUNT if the fix runs out first */
} rf_diagnosed;

typedef struct rf_diagnosis {
    roof_verdict verdict;
    rf_fact busiest; /* the throughput of the busiest unit; RF_FACT_COUNT if unknown */
    rf_diagnosed findings[RF_CAUSE_COUNT]; /* ranked, the one to act on first */
    size_t count;
    bool unchecked[RF_CAUSE_COUNT]; /* the profile lacks what it takes to rule the cause out */
} rf_diagnosis;

/* `profile` has been through rf_profile_derive(), as those of a roof_profiles have. */
rf_diagnosis rf_diagnose(const rf_profile *profile);

bool rf_diagnosis_has(const rf_diagnosis *diagnosis, rf_cause cause);

/* Adds `findings` (and `unchecked_findings`) to a section, in words, pointing at the profile's
 * source lines, with a step for each ceiling. `device` may be NULL; with one, advice on occupancy
 * names the nearest cliff. Returns the list. */
roof_value *rf_diagnosis_findings(roof_value *section, const roof_device *device,
                                  const rf_profile *profile, const rf_diagnosis *diagnosis);

/* Adds `source_lines`: the costliest of the profile's lines, with their excess sectors and
 * wavefronts. */
void rf_diagnosis_lines(roof_value *section, const rf_profile *profile);

#endif
