/* Facts that follow from others. A missing input makes the result NaN, which sets nothing. */
#include "base/quantity.h"
#include "profile/profile.h"

#define GET(fact) rf_profile_get(profile, RF_##fact)
#define DERIVE(fact, value) rf_profile_set(profile, RF_##fact, value, ROOF_ORIGIN_DERIVED)

static double extreme(const rf_profile *profile, rf_fact first, rf_fact last,
                      double (*pick)(double, double)) {
    double found = NAN;
    for (rf_fact fact = first; fact <= last; fact++)
        found = pick(found, rf_profile_get(profile, fact));
    return found;
}

static void derive_launch(rf_profile *profile) {
    if (profile->grid.x)
        DERIVE(BLOCKS, rf_shape_volume(profile->grid));
    if (profile->block.x)
        DERIVE(THREADS, rf_shape_volume(profile->block));
    if (!isnan(GET(WARPS_LIMIT) + GET(BLOCKS_LIMIT) + GET(REGISTERS_LIMIT) + GET(SHARED_LIMIT)))
        DERIVE(BLOCKS_PER_SM, extreme(profile, RF_WARPS_LIMIT, RF_BARRIERS_LIMIT, fmin));

    /* The profiler rounds waves to two decimals, which is coarse for a small grid. */
    double waves = GET(BLOCKS) / (GET(SMS) * GET(BLOCKS_PER_SM));
    if (fabs(waves - GET(WAVES)) < 0.006)
        profile->values[RF_WAVES] = waves;
    DERIVE(WAVES, waves);
}

static void derive_ratio(rf_profile *profile, rf_fact ratio, rf_fact actual, rf_fact ideal) {
    double count = rf_profile_get(profile, actual);
    bool estimated = profile->origins[ideal] == ROOF_ORIGIN_ESTIMATED;
    /* Counts outrank a ratio that was only estimated, perhaps from another file. */
    if (profile->origins[ratio] == ROOF_ORIGIN_ESTIMATED && rf_profile_has(profile, ideal))
        profile->origins[ratio] = ROOF_ORIGIN_MISSING;
    rf_profile_set(profile, ratio, count == 0 ? 1 : count / rf_profile_get(profile, ideal),
                   estimated ? ROOF_ORIGIN_ESTIMATED : ROOF_ORIGIN_DERIVED);
}

/* A share above the whole means that the peak is another GPU's, so it says nothing. */
static double share_of(double amount, double most) {
    return amount <= 1.05 * most ? fmin(amount / most, 1) : NAN;
}

static void derive_throughputs(rf_profile *profile) {
    /* An SM's data pipe moves one wavefront a cycle, and its four schedulers each issue one
     * instruction. */
    double sm_cycles = GET(TIME) * GET(SM_CLOCK) * GET(SMS);
    DERIVE(SHARED_THROUGHPUT,
           GET(SHARED_WAVEFRONTS) == 0 ? 0 : share_of(GET(SHARED_WAVEFRONTS), sm_cycles));
    DERIVE(ISSUE_THROUGHPUT, share_of(GET(WARP_INSTRUCTIONS), 4 * sm_cycles));
    DERIVE(DRAM_THROUGHPUT, share_of(GET(DRAM_BYTES), GET(TIME) * GET(PEAK_BANDWIDTH)));

    if (!isnan(GET(DRAM_THROUGHPUT) + GET(L2_THROUGHPUT) + GET(L1_THROUGHPUT)))
        DERIVE(MEMORY_THROUGHPUT, extreme(profile, RF_DRAM_THROUGHPUT, RF_L1_THROUGHPUT, fmax));
    double pipes = extreme(profile, RF_LSU_THROUGHPUT, RF_TENSOR_THROUGHPUT, fmax);
    if (!isnan(GET(ISSUE_THROUGHPUT) + pipes))
        DERIVE(COMPUTE_THROUGHPUT, fmax(GET(ISSUE_THROUGHPUT), pipes));
}

/* Both throughputs count the requests that the load/store pipe sends to L1, so they are equal
 * exactly when that pipe is the busiest unit of each. */
static void derive_load_store_pipe(rf_profile *profile) {
    double memory = GET(MEMORY_THROUGHPUT), compute = GET(COMPUTE_THROUGHPUT);
    bool l1 = GET(L1_THROUGHPUT) >= 0.9 * memory ||
              (isnan(GET(L1_THROUGHPUT)) &&
               fmax(GET(DRAM_THROUGHPUT), GET(L2_THROUGHPUT)) < 0.9 * memory);
    if (l1 && fabs(memory - compute) <= 0.01 * memory)
        rf_profile_set(profile, RF_LSU_THROUGHPUT, compute, ROOF_ORIGIN_ESTIMATED);
}

void rf_profile_derive(rf_profile *profile) {
    derive_launch(profile);
    DERIVE(DRAM_BYTES, GET(DRAM_READ_BYTES) + GET(DRAM_WRITE_BYTES));
    DERIVE(GLOBAL_SECTORS, GET(GLOBAL_LOAD_SECTORS) + GET(GLOBAL_STORE_SECTORS));
    derive_ratio(profile, RF_SECTOR_RATIO, RF_GLOBAL_SECTORS, RF_GLOBAL_IDEAL_SECTORS);
    derive_ratio(profile, RF_WAVEFRONT_RATIO, RF_SHARED_WAVEFRONTS, RF_SHARED_IDEAL_WAVEFRONTS);
    derive_throughputs(profile);
    derive_load_store_pipe(profile);
}

/* "double" or "double2" as a type, and not as part of a name such as gemm_double_buffer. */
static bool names_double(rf_str name) {
    for (size_t at; (at = rf_str_find(name, "double")) != RF_NOT_FOUND;) {
        bool starts = at == 0 || strchr("<(, ", name.data[at - 1]);
        name = rf_str_skip(name, at + strlen("double"));
        if (starts && name.length && name.data[0] != '_' && !rf_is_letter(name.data[0]))
            return true;
    }
    return false;
}

bool rf_profile_holds_doubles(const rf_profile *profile) {
    rf_str name = rf_str_of(profile->kernel ? profile->kernel : "");
    if (rf_str_contains(name, "float *") || rf_str_contains(name, "float*") ||
        rf_str_contains(name, "float const*"))
        return false;
    if (names_double(name))
        return true;
    /* A warp's 32 doubles fill 8 sectors, and its floats 4. */
    double requests = GET(GLOBAL_LOAD_REQUESTS) + GET(GLOBAL_STORE_REQUESTS);
    return GET(FP64_WORK) > 10 * fmax(GET(FP32_WORK), 0) &&
           !(GET(GLOBAL_IDEAL_SECTORS) / requests <= 4);
}
