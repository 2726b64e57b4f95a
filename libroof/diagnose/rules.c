/* Runs the rules, and ranks what they find. */
#include "diagnose/rules.h"

const char *const rf_cause_ids[RF_CAUSE_COUNT + 1] = {
    [RF_SHORT_KERNEL] = "short-kernel",
    [RF_UNCOALESCED_ACCESS] = "uncoalesced-access",
    [RF_BANK_CONFLICTS] = "bank-conflicts",
    [RF_REGISTER_SPILLS] = "register-spills",
    [RF_ACCUMULATES_IN_MEMORY] = "accumulates-in-memory",
    [RF_ATOMIC_CONTENTION] = "atomic-contention",
    [RF_REREADS_DRAM] = "rereads-dram",
    [RF_FP64_USE] = "fp64-use",
    [RF_DIVERGENCE] = "divergence",
    [RF_SHALLOW_PIPELINE] = "shallow-pipeline",
    [RF_SMALL_GRID] = "small-grid",
    [RF_TAIL_EFFECT] = "tail-effect",
    [RF_IDLE_SMS] = "idle-sms",
    [RF_LOW_OCCUPANCY] = "low-occupancy",
    [RF_LOW_REUSE] = "low-reuse",
    [RF_CACHE_BOUND] = "cache-bound",
    [RF_INSTRUCTION_OVERHEAD] = "instruction-overhead",
    [RF_LATENCY_STALLS] = "latency-stalls",
    [RF_NEAR_ROOF] = "near-roof",
    [RF_AT_ROOF] = "at-roof",
};

const char *const rf_verdict_names[] = {"unknown", "memory",   "compute",
                                        "latency", "balanced", NULL};

static const double WORTH_LISTING = 1.05;

void rf_scale_roofs(rf_remains *after, rf_fact first, rf_fact last, double factor) {
    for (rf_fact fact = first; fact <= last; fact++)
        after->load.shares[fact] *= factor;
}

void rf_keep_instructions(const rf_profile *profile, rf_remains *after) {
    SHARE(MEMORY) = NAN;
    if (!isnan(SHARE(ISSUE)))
        SHARE(COMPUTE) = NAN;
    if (profile->origins[RF_LSU_THROUGHPUT] == ROOF_ORIGIN_ESTIMATED)
        SHARE(LSU) = NAN;
    after->unbounded |= isnan(SHARE(DRAM));
}

bool rf_diagnosis_has(const rf_diagnosis *diagnosis, rf_cause cause) {
    for (size_t i = 0; i < diagnosis->count; i++)
        if (diagnosis->findings[i].cause == cause)
            return true;
    return false;
}

/* A fault is ranked by its gain. A state describes the kernel as a whole: it follows the faults
 * that are worth leading with, and comes before the rest. A caveat comes first. */
typedef enum role { FAULT, STATE, CAVEAT } role;

/* Rules run in this order, and may look at what earlier ones found. */
static const struct {
    rf_rule *test;
    role role;
} rules[RF_CAUSE_COUNT] = {
    [RF_SHORT_KERNEL] = {rf_test_short_kernel, CAVEAT},
    [RF_UNCOALESCED_ACCESS] = {rf_test_uncoalesced_access, FAULT},
    [RF_BANK_CONFLICTS] = {rf_test_bank_conflicts, FAULT},
    [RF_REGISTER_SPILLS] = {rf_test_register_spills, FAULT},
    [RF_ACCUMULATES_IN_MEMORY] = {rf_test_accumulates_in_memory, FAULT},
    [RF_ATOMIC_CONTENTION] = {rf_test_atomic_contention, FAULT},
    [RF_REREADS_DRAM] = {rf_test_rereads_dram, FAULT},
    [RF_FP64_USE] = {rf_test_fp64_use, FAULT},
    [RF_DIVERGENCE] = {rf_test_divergence, FAULT},
    [RF_SHALLOW_PIPELINE] = {rf_test_shallow_pipeline, FAULT},
    [RF_SMALL_GRID] = {rf_test_small_grid, FAULT},
    [RF_TAIL_EFFECT] = {rf_test_tail_effect, FAULT},
    [RF_IDLE_SMS] = {rf_test_idle_sms, FAULT},
    [RF_LOW_OCCUPANCY] = {rf_test_low_occupancy, FAULT},
    [RF_LOW_REUSE] = {rf_test_low_reuse, FAULT},
    [RF_CACHE_BOUND] = {rf_test_cache_bound, FAULT},
    [RF_INSTRUCTION_OVERHEAD] = {rf_test_instruction_overhead, FAULT},
    [RF_LATENCY_STALLS] = {rf_test_latency_stalls, STATE},
    [RF_NEAR_ROOF] = {rf_test_near_roof, STATE},
    [RF_AT_ROOF] = {rf_test_at_roof, STATE},
};

/* From the two throughputs, as shares of their peaks. */
static roof_verdict verdict_of(double memory, double compute) {
    if (isnan(memory + compute))
        return ROOF_VERDICT_UNKNOWN;
    if (fmax(memory, compute) <= RF_BUSY)
        return ROOF_VERDICT_LATENCY;
    /* The margin keeps a gap of exactly 10 points within, whichever way it was rounded. */
    if (fmin(memory, compute) > RF_BUSY && fabs(memory - compute) < 0.1 + 1e-9)
        return ROOF_VERDICT_BALANCED;
    return memory > compute ? ROOF_VERDICT_MEMORY : ROOF_VERDICT_COMPUTE;
}

/* The gain is infinite where nothing that is known bounds it. */
static rf_diagnosed ceiling_of(rf_cause cause, const rf_remains *after) {
    rf_fact roof = rf_load_peak(&after->load);
    double share = roof == RF_FACT_COUNT ? 0 : after->load.shares[roof];
    double time = fmax(after->time, after->queue);
    if (time > share)
        return (rf_diagnosed){cause, 1 / fmin(time, 1), RF_FACT_COUNT};
    return (rf_diagnosed){cause, share > 0 ? 1 / fmin(share, 1) : INFINITY, roof};
}

static void insert(rf_diagnosis *diagnosis, double *ranks, rf_diagnosed finding, double rank) {
    size_t at = diagnosis->count++;
    for (; at > 0 && ranks[at - 1] < rank; at--) {
        diagnosis->findings[at] = diagnosis->findings[at - 1];
        ranks[at] = ranks[at - 1];
    }
    diagnosis->findings[at] = finding;
    ranks[at] = rank;
}

/* The gain by which a fault is ranked. In a compute-bound kernel, the slack of a unit that the fix
 * leaves alone is no gain of the fix's own. */
static double merit_of(const rf_diagnosis *diagnosis, const rf_diagnosed *fault,
                       const rf_remains *after) {
    if (after->insist)
        return fmax(fault->max_speedup, RF_WORTH_LEADING);
    bool aside = diagnosis->verdict == ROOF_VERDICT_COMPUTE && fault->cause <= RF_REREADS_DRAM &&
                 fault->next_roof == diagnosis->busiest;
    return aside ? fmin(fault->max_speedup, WORTH_LISTING) : fault->max_speedup;
}

rf_diagnosis rf_diagnose(const rf_profile *profile) {
    rf_diagnosis diagnosis = {.verdict =
                                  verdict_of(rf_memory_share(profile), FACT(COMPUTE_THROUGHPUT))};
    rf_inquiry now = {profile, &diagnosis, rf_load_of(profile), NAN, 0};
    diagnosis.busiest = rf_load_peak(&now.load);
    if (diagnosis.busiest != RF_FACT_COUNT)
        now.busiest = now.load.shares[diagnosis.busiest];
    bool one_sided = isnan(fmax(FACT(MEMORY_THROUGHPUT), FACT(DRAM_THROUGHPUT)) +
                           fmax(FACT(COMPUTE_THROUGHPUT), FACT(ISSUE_THROUGHPUT)));
    /* An estimate of the queue is too rough to bound the other findings. */
    double queue =
        profile->origins[RF_ATOMIC_QUEUE] == ROOF_ORIGIN_ESTIMATED ? NAN : FACT(ATOMIC_QUEUE);

    double ranks[RF_CAUSE_COUNT];
    for (rf_cause cause = 0; cause < RF_CAUSE_COUNT; cause++) {
        rf_remains after = {now.load, .queue = queue, .unbounded = one_sided};
        rf_sign seen = rules[cause].test(&now, &after);
        diagnosis.unchecked[cause] = seen == RF_UNCHECKED;
        rf_diagnosed finding = ceiling_of(cause, &after);
        role part = rules[cause].role;
        double rank = part == FAULT   ? merit_of(&diagnosis, &finding, &after)
                      : part == STATE ? RF_WORTH_LEADING
                                      : INFINITY;
        if (seen != RF_PRESENT || rank < WORTH_LISTING)
            continue;
        if (part == FAULT)
            now.best = fmax(now.best, rank);
        if (after.unbounded || isinf(finding.max_speedup))
            finding = (rf_diagnosed){cause, NAN, RF_FACT_COUNT};
        insert(&diagnosis, ranks, finding, rank);
    }
    return diagnosis;
}
