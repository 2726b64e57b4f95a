/* The names of the facts, and a caller's access to them. */
#include "profile/profile.h"

/* clang-format off */
#define EACH_FACT(FACT) \
    FACT(TIME, "time", SECONDS) \
    FACT(SM_ACTIVE, "sm_active", SHARE) \
    FACT(MEMORY_THROUGHPUT, "memory_throughput", SHARE) \
    FACT(COMPUTE_THROUGHPUT, "compute_throughput", SHARE) \
    FACT(DRAM_THROUGHPUT, "dram_throughput", SHARE) \
    FACT(L2_THROUGHPUT, "l2_throughput", SHARE) \
    FACT(L1_THROUGHPUT, "l1_throughput", SHARE) \
    FACT(SHARED_THROUGHPUT, "shared_throughput", SHARE) \
    FACT(ISSUE_THROUGHPUT, "issue_throughput", SHARE) \
    FACT(LSU_THROUGHPUT, "lsu_throughput", SHARE) \
    FACT(FMA_THROUGHPUT, "fma_throughput", SHARE) \
    FACT(ALU_THROUGHPUT, "alu_throughput", SHARE) \
    FACT(SFU_THROUGHPUT, "sfu_throughput", SHARE) \
    FACT(FP64_THROUGHPUT, "fp64_throughput", SHARE) \
    FACT(TENSOR_THROUGHPUT, "tensor_throughput", SHARE) \
    FACT(BLOCKS, "blocks", COUNT) \
    FACT(THREADS, "threads", COUNT) \
    FACT(REGISTERS, "registers", COUNT) \
    FACT(STATIC_SHARED, "static_shared", BINARY_BYTES) \
    FACT(DYNAMIC_SHARED, "dynamic_shared", BINARY_BYTES) \
    FACT(BLOCKS_PER_SM, "blocks_per_sm", COUNT) \
    FACT(WAVES, "waves", NUMBER) \
    FACT(THEORETICAL_OCCUPANCY, "theoretical_occupancy", SHARE) \
    FACT(ACHIEVED_OCCUPANCY, "achieved_occupancy", SHARE) \
    FACT(WARPS_LIMIT, "warps_limit", COUNT) \
    FACT(BLOCKS_LIMIT, "blocks_limit", COUNT) \
    FACT(REGISTERS_LIMIT, "registers_limit", COUNT) \
    FACT(SHARED_LIMIT, "shared_limit", COUNT) \
    FACT(BARRIERS_LIMIT, "barriers_limit", COUNT) \
    FACT(WARP_INSTRUCTIONS, "warp_instructions", COUNT) \
    FACT(ACTIVE_LANES, "active_lanes", NUMBER) \
    FACT(FP16_WORK, "fp16_flops", FLOPS) \
    FACT(FP32_WORK, "fp32_flops", FLOPS) \
    FACT(FP64_WORK, "fp64_flops", FLOPS) \
    FACT(TENSOR_WORK, "tensor_flops", FLOPS) \
    FACT(GLOBAL_LOAD_REQUESTS, "global_load_requests", COUNT) \
    FACT(GLOBAL_LOAD_SECTORS, "global_load_sectors", COUNT) \
    FACT(GLOBAL_STORE_REQUESTS, "global_store_requests", COUNT) \
    FACT(GLOBAL_STORE_SECTORS, "global_store_sectors", COUNT) \
    FACT(GLOBAL_SECTORS, "global_sectors", COUNT) \
    FACT(GLOBAL_IDEAL_SECTORS, "global_ideal_sectors", COUNT) \
    FACT(SECTOR_RATIO, "sector_ratio", FACTOR) \
    FACT(SHARED_WAVEFRONTS, "shared_wavefronts", COUNT) \
    FACT(SHARED_IDEAL_WAVEFRONTS, "shared_ideal_wavefronts", COUNT) \
    FACT(WAVEFRONT_RATIO, "wavefront_ratio", FACTOR) \
    FACT(SHARED_CONFLICTS, "shared_conflicts", COUNT) \
    FACT(LOCAL_REQUESTS, "local_requests", COUNT) \
    FACT(L1_BYTES, "l1_bytes", BYTES) \
    FACT(L2_BYTES, "l2_bytes", BYTES) \
    FACT(DRAM_BYTES, "dram_bytes", BYTES) \
    FACT(DRAM_READ_BYTES, "dram_read_bytes", BYTES) \
    FACT(DRAM_WRITE_BYTES, "dram_write_bytes", BYTES) \
    FACT(L1_HIT_RATE, "l1_hit_rate", SHARE) \
    FACT(L2_HIT_RATE, "l2_hit_rate", SHARE) \
    FACT(SMS, "sms", COUNT) \
    FACT(SM_CLOCK, "sm_clock", HERTZ) \
    FACT(PEAK_BANDWIDTH, "peak_bandwidth", BYTES_PER_SECOND) \
    FACT(PEAK_FP32_FLOPS, "peak_fp32_flops", FLOPS_PER_SECOND) \
    FACT(PEAK_FP64_FLOPS, "peak_fp64_flops", FLOPS_PER_SECOND) \
    FACT(DRAM_IDEAL_BYTES, "dram_ideal_bytes", BYTES) \
    FACT(REPEATED_STORES, "repeated_stores", COUNT) \
    FACT(ATOMIC_REQUESTS, "atomic_requests", COUNT) \
    FACT(ATOMIC_QUEUE, "atomic_queue", SHARE) \
    FACT(ASYNC_BYTES, "async_bytes", BYTES) \
    FACT(ASYNC_STAGES, "async_stages", NUMBER) \
    FACT(ASYNC_WAIT, "async_wait", SHARE) \
    FACT(SPILL_BYTES, "spill_bytes", BYTES)
/* clang-format on */
#define INFO(id, key, unit) [RF_##id] = {key, ROOF_UNIT_##unit},
#define KEY(id, key, unit) [RF_##id] = (key),

const rf_fact_info rf_facts[RF_FACT_COUNT] = {EACH_FACT(INFO)};
const char *const rf_fact_keys[RF_FACT_COUNT + 1] = {EACH_FACT(KEY)};

static rf_fact fact_of(const char *key) {
    rf_fact fact = 0;
    while (fact < RF_FACT_COUNT && strcmp(key, rf_facts[fact].key) != 0)
        fact++;
    return fact;
}

static roof_status give(rf_profile *profile, const char *key, double value, roof_error *error) {
    if (!key)
        return rf_fail_null(error);
    rf_fact fact = fact_of(key);
    if (fact == RF_FACT_COUNT)
        return rf_fail_unknown(error, "fact", key, rf_fact_keys);
    if (rf_profile_has(profile, fact))
        return rf_fail(error, "%s is given twice", key);
    if (value < 0 || isinf(value))
        return rf_fail(error, "%s must be finite and not negative", key);
    if (rf_facts[fact].unit == ROOF_UNIT_SHARE && value > 1)
        return rf_fail(error, "%s is a share, and cannot be above 100%%", key);
    if (fact == RF_TIME && value == 0)
        return rf_fail(error, "time must be above 0");
    rf_profile_set(profile, fact, value, ROOF_ORIGIN_GIVEN);
    return ROOF_OK;
}

/* Catches two numbers typed in each other's place. Counters are sampled in separate passes, so a
 * real profile may be off by a little. */
static roof_status check_order(const rf_profile *profile, rf_fact part, rf_fact whole,
                               roof_error *error) {
    if (rf_profile_get(profile, part) > 1.05 * rf_profile_get(profile, whole) + 0.01)
        return rf_fail(error, "%s cannot be above %s; are they swapped?", rf_facts[part].key,
                       rf_facts[whole].key);
    return ROOF_OK;
}

roof_status roof_profiles_from_facts(const char *kernel, const char *const *keys,
                                     const double *values, size_t count, roof_profiles **profiles,
                                     roof_error *error) {
    if (profiles)
        *profiles = NULL;
    if (!profiles || (count && (!keys || !values)))
        return rf_fail_null(error);
    rf_profile profile = {0};
    for (size_t i = 0; i < count; i++)
        RF_TRY(give(&profile, keys[i], values[i], error));
    RF_TRY(check_order(&profile, RF_DRAM_THROUGHPUT, RF_MEMORY_THROUGHPUT, error));
    RF_TRY(check_order(&profile, RF_ACHIEVED_OCCUPANCY, RF_THEORETICAL_OCCUPANCY, error));
    rf_profile_derive(&profile);

    roof_profiles *made = calloc(1, sizeof *made);
    if (made && kernel)
        profile.kernel = rf_arena_copy(&made->arena, rf_str_of(kernel));
    if (!made || made->arena.failed || !rf_push(&made->launches)) {
        roof_profiles_free(made);
        return rf_fail_memory(error);
    }
    made->launches.items[0] = profile;
    *profiles = made;
    return ROOF_OK;
}

void roof_profiles_free(roof_profiles *profiles) {
    if (!profiles)
        return;
    free(profiles->launches.items);
    rf_ledger_free(&profiles->ledger);
    rf_arena_free(&profiles->arena);
    free(profiles);
}

size_t roof_profiles_count(const roof_profiles *profiles) {
    return profiles ? profiles->launches.count : 0;
}

const char *roof_profiles_kernel(const roof_profiles *profiles, size_t launch) {
    return launch < roof_profiles_count(profiles) ? profiles->launches.items[launch].kernel : NULL;
}

roof_origin roof_profiles_origin(const roof_profiles *profiles, size_t launch, const char *key) {
    if (launch >= roof_profiles_count(profiles) || !key || fact_of(key) == RF_FACT_COUNT)
        return ROOF_ORIGIN_MISSING;
    return (roof_origin)profiles->launches.items[launch].origins[fact_of(key)];
}

double roof_profiles_fact(const roof_profiles *profiles, size_t launch, const char *key) {
    if (roof_profiles_origin(profiles, launch, key) == ROOF_ORIGIN_MISSING)
        return ROOF_UNKNOWN;
    return profiles->launches.items[launch].values[fact_of(key)];
}

const char *roof_profiles_key(size_t index) {
    return index < RF_FACT_COUNT ? rf_facts[index].key : NULL;
}

rf_str rf_profile_stem(const rf_profile *profile) {
    rf_str name = rf_str_of(profile->kernel ? profile->kernel : "");
    rf_str_take(&name, "void ");
    if (!rf_str_ends(name, ")"))
        return name;
    size_t depth = 0;
    for (size_t i = name.length - 1; i > 0; i--) {
        depth += name.data[i] == ')';
        if (name.data[i] == '(' && --depth == 0)
            return rf_str_trim(rf_str_head(name, i));
    }
    return name;
}

const char *rf_source_file_name(const char *path) {
    const char *name = path;
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\')
            name = c + 1;
    return name;
}
