#include "diagnose/roofs.h"
#include "base/known.h"

const char *const rf_roof_ids[RF_ROOF_END + 1] = {
    [RF_MEMORY_THROUGHPUT] = "memory", [RF_COMPUTE_THROUGHPUT] = "compute",
    [RF_DRAM_THROUGHPUT] = "dram",     [RF_L2_THROUGHPUT] = "l2",
    [RF_L1_THROUGHPUT] = "l1",         [RF_SHARED_THROUGHPUT] = "shared",
    [RF_ISSUE_THROUGHPUT] = "issue",   [RF_LSU_THROUGHPUT] = "lsu",
    [RF_FMA_THROUGHPUT] = "fma",       [RF_ALU_THROUGHPUT] = "alu",
    [RF_SFU_THROUGHPUT] = "sfu",       [RF_FP64_THROUGHPUT] = "fp64",
    [RF_TENSOR_THROUGHPUT] = "tensor",
};

const char *const rf_roof_names[RF_ROOF_END] = {
    [RF_MEMORY_THROUGHPUT] = "the memory system",
    [RF_COMPUTE_THROUGHPUT] = "the SM",
    [RF_DRAM_THROUGHPUT] = "DRAM",
    [RF_L2_THROUGHPUT] = "L2",
    [RF_L1_THROUGHPUT] = "L1",
    [RF_SHARED_THROUGHPUT] = "shared memory",
    [RF_ISSUE_THROUGHPUT] = "instruction issue",
    [RF_LSU_THROUGHPUT] = "the load/store pipe",
    [RF_FMA_THROUGHPUT] = "the FP32 pipe",
    [RF_ALU_THROUGHPUT] = "the integer pipe",
    [RF_SFU_THROUGHPUT] = "the special-function pipe",
    [RF_FP64_THROUGHPUT] = "the FP64 pipe",
    [RF_TENSOR_THROUGHPUT] = "the tensor pipe",
};

/* The profiler's breakdown has more units than ours, and some of ours are rescaled from rounded
 * figures. So a unit explains its side if it comes close. */
static const double CLOSE = 0.9;

rf_fact rf_unit_behind(const rf_profile *profile, rf_fact side) {
    bool memory = side == RF_MEMORY_THROUGHPUT;
    rf_fact first = memory ? RF_DRAM_THROUGHPUT : RF_ISSUE_THROUGHPUT;
    rf_fact last = memory ? RF_L1_THROUGHPUT : RF_TENSOR_THROUGHPUT;
    double whole = memory ? rf_memory_share(profile) : FACT(COMPUTE_THROUGHPUT), nearest = INFINITY;
    rf_fact unit = side;
    for (rf_fact fact = first; fact <= last; fact++) {
        double share = rf_profile_get(profile, fact);
        if (share >= CLOSE * whole && fabs(share - whole) < nearest) {
            nearest = fabs(share - whole);
            unit = fact;
        }
    }
    return unit;
}

rf_load rf_load_of(const rf_profile *profile) {
    rf_load load;
    for (rf_fact fact = 0; fact <= RF_TENSOR_THROUGHPUT; fact++) {
        rf_fact side = fact < RF_ISSUE_THROUGHPUT ? RF_MEMORY_THROUGHPUT : RF_COMPUTE_THROUGHPUT;
        double share = fact < RF_MEMORY_THROUGHPUT ? NAN : rf_profile_get(profile, fact);
        double whole = rf_profile_get(profile, side);
        /* L2's own figure counts internal links that the memory throughput leaves out. */
        load.shares[fact] = fact > RF_COMPUTE_THROUGHPUT && share > whole ? whole : share;
    }
    for (rf_fact side = RF_MEMORY_THROUGHPUT; side <= RF_COMPUTE_THROUGHPUT; side++) {
        rf_fact unit = rf_unit_behind(profile, side);
        double whole = load.shares[side];
        load.shares[side] = NAN;
        if (!isnan(whole))
            load.shares[unit] = whole;
    }
    /* All of DRAM's traffic passes through L2, which is a roof of its own only well beyond that. */
    if (rf_unit_behind(profile, RF_MEMORY_THROUGHPUT) != RF_L2_THROUGHPUT &&
        load.shares[RF_L2_THROUGHPUT] < 1.25 * load.shares[RF_DRAM_THROUGHPUT])
        load.shares[RF_L2_THROUGHPUT] = NAN;
    return load;
}

rf_fact rf_load_peak(const rf_load *load) {
    size_t peak = rf_largest_above(load->shares, RF_ROOF_END, -1);
    return peak == RF_NOT_FOUND ? RF_FACT_COUNT : (rf_fact)peak;
}

double rf_memory_share(const rf_profile *profile) {
    double level = fmax(FACT(DRAM_THROUGHPUT), fmax(FACT(L2_THROUGHPUT), FACT(L1_THROUGHPUT)));
    return isnan(FACT(MEMORY_THROUGHPUT)) && level > RF_BUSY ? level : FACT(MEMORY_THROUGHPUT);
}

double rf_grid_balance(const rf_profile *profile) {
    double rounds = FACT(WAVES) > 1 ? FACT(WAVES) : FACT(BLOCKS) / FACT(SMS);
    return rounds / ceil(rounds);
}

double rf_local_share(const rf_profile *profile) {
    double global = FACT(GLOBAL_LOAD_REQUESTS) + FACT(GLOBAL_STORE_REQUESTS);
    double others = global + fmax(FACT(SHARED_IDEAL_WAVEFRONTS), 0);
    /* Without those counts, take one instruction in four to be an access. */
    if (isnan(others))
        return FACT(LOCAL_REQUESTS) / (FACT(LOCAL_REQUESTS) + FACT(WARP_INSTRUCTIONS) / 4);
    return FACT(LOCAL_REQUESTS) / (FACT(LOCAL_REQUESTS) + others);
}

double rf_needed_instructions(const rf_profile *profile) {
    double flops = FACT(FP16_WORK) + FACT(FP32_WORK) + FACT(FP64_WORK);
    double accesses = FACT(GLOBAL_LOAD_REQUESTS) + FACT(GLOBAL_STORE_REQUESTS);
    return (flops / RF_WARP_SIZE + accesses) / FACT(WARP_INSTRUCTIONS);
}

rf_stall rf_main_stall(const rf_profile *profile) {
    size_t stall = rf_largest_above(profile->stalls, RF_STALL_NOT_SELECTED, RF_NOTABLE_STALL);
    return stall == RF_NOT_FOUND ? RF_STALL_COUNT : (rf_stall)stall;
}
