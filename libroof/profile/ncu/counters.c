/* From a launch's counters to its facts. A counter that was not read is NaN and sets nothing, and
 * the first value of a fact stays, so each function goes from its best source to its worst. */
#include "base/known.h"
#include "profile/ncu/reader.h"

#define SLOT(name) ncu->slots[RF_##name]
#define GET(fact) rf_profile_get(&ncu->profile, RF_##fact)
#define DERIVE(fact, value) rf_profile_set(&ncu->profile, RF_##fact, value, ROOF_ORIGIN_DERIVED)
#define ESTIMATE(fact, value) rf_profile_set(&ncu->profile, RF_##fact, value, ROOF_ORIGIN_ESTIMATED)

/* The sum of those that are known, if any is. */
static double sum_known(double a, double b) {
    return rf_known_or(a + b, rf_known_or(a, b));
}

static void make_throughputs(rf_ncu *ncu) {
    DERIVE(TIME, SLOT(NCU_CYCLES) / SLOT(SM_CLOCK));
    DERIVE(SM_CLOCK, SLOT(NCU_CYCLES) / SLOT(TIME));
    double active = SLOT(NCU_ACTIVE_CYCLES) / SLOT(NCU_CYCLES);
    DERIVE(SM_ACTIVE, active > 1 ? 1 : active);
    active = rf_known_or(GET(SM_ACTIVE), 1);
    for (rf_fact fact = RF_MEMORY_THROUGHPUT; fact <= RF_TENSOR_THROUGHPUT; fact++)
        rf_profile_set(&ncu->profile, fact, ncu->slots[RF_NCU_WHILE_ACTIVE + fact] * active,
                       isnan(GET(SM_ACTIVE)) ? ROOF_ORIGIN_ESTIMATED : ROOF_ORIGIN_DERIVED);

    /* The instructions per cycle are coarse, but tell which cycles the issue slots are a share of.
     */
    double slots = SLOT(NCU_ISSUE_SLOTS), coarse = SLOT(NCU_IPC) / 4;
    DERIVE(ISSUE_THROUGHPUT,
           fabs(slots * active - coarse) < fabs(slots - coarse) ? slots * active : slots);
    ESTIMATE(LSU_THROUGHPUT, SLOT(NCU_MEMORY_PIPES));
}

static void make_traffic(rf_ncu *ncu) {
    DERIVE(DRAM_READ_BYTES, 32 * SLOT(NCU_DRAM_READ_SECTORS));
    DERIVE(DRAM_WRITE_BYTES, 32 * SLOT(NCU_DRAM_WRITE_SECTORS));
    DERIVE(DRAM_BYTES, GET(DRAM_READ_BYTES) + GET(DRAM_WRITE_BYTES));
    double rate =
        rf_known_or(SLOT(NCU_DRAM_RATE), SLOT(NCU_DRAM_READ_RATE) + SLOT(NCU_DRAM_WRITE_RATE));
    DERIVE(DRAM_BYTES, rate * GET(TIME));
    DERIVE(DRAM_THROUGHPUT, SLOT(NCU_DRAM_READ_SHARE) + SLOT(NCU_DRAM_WRITE_SHARE));
    DERIVE(L2_BYTES, 32 * SLOT(NCU_L2_SECTORS));
    DERIVE(L2_BYTES, 32 * (SLOT(NCU_L2_READ_SECTORS) + SLOT(NCU_L2_WRITE_SECTORS)));
    DERIVE(L1_BYTES, 32 * (SLOT(GLOBAL_LOAD_SECTORS) + SLOT(GLOBAL_STORE_SECTORS)));
    DERIVE(LOCAL_REQUESTS, SLOT(NCU_LOCAL_LOADS) + SLOT(NCU_LOCAL_STORES));
    ESTIMATE(LOCAL_REQUESTS, SLOT(NCU_SPILL_REQUESTS));

    DERIVE(PEAK_BANDWIDTH, SLOT(NCU_DRAM_BYTES_PER_CYCLE) * SLOT(NCU_DRAM_CLOCK));
    /* Two decimals of a percentage are too few below half a percent. */
    if (GET(DRAM_THROUGHPUT) >= 0.005)
        ESTIMATE(PEAK_BANDWIDTH, rate / GET(DRAM_THROUGHPUT));
}

/* Of the add, multiply and FMA instructions that start at `first`. */
static void count_flops(const rf_ncu *ncu, size_t first, double cycles, double flops[3]) {
    for (size_t i = first; i < first + 3; i++) {
        double count = rf_known_or(ncu->slots[RF_NCU_OPERATIONS + i],
                                   ncu->slots[RF_NCU_OPERATION_RATES + i] * cycles);
        flops[i - first] = rf_known_or(count * rf_ncu_operations[i].flops,
                                       ncu->slots[RF_NCU_FLOP_RATES + i] * cycles);
    }
}

static void make_flops(rf_ncu *ncu) {
    enum { PACKED = RF_NCU_OPERATION_COUNT - 3 };
    double cycles = rf_known_or(SLOT(NCU_CYCLES), GET(TIME) * GET(SM_CLOCK)), plain[3], packed[3];
    count_flops(ncu, PACKED, cycles, packed);
    double pairs = sum_known(sum_known(packed[0], packed[1]), packed[2]);
    for (size_t first = 0; first < PACKED; first += 3) {
        rf_fact work = rf_ncu_operations[first].work;
        count_flops(ncu, first, cycles, plain);
        /* Only compute capability 10 has the packed instructions. */
        bool partial = work == RF_FP32_WORK && isnan(pairs) && ncu->profile.capability / 10 == 10;
        rf_profile_set(&ncu->profile, work,
                       plain[0] + plain[1] + plain[2] + (work == RF_FP32_WORK ? fmax(pairs, 0) : 0),
                       partial ? ROOF_ORIGIN_ESTIMATED : ROOF_ORIGIN_DERIVED);
    }
    rf_ncu_make_tensor_work(ncu, cycles);
    DERIVE(PEAK_FP32_FLOPS,
           rf_known_or(2 * SLOT(NCU_FP32_LANES), SLOT(NCU_FP32_PEAK)) * GET(SM_CLOCK));
    DERIVE(PEAK_FP64_FLOPS,
           rf_known_or(2 * SLOT(NCU_FP64_LANES), SLOT(NCU_FP64_PEAK)) * GET(SM_CLOCK));
}

/* The sectors of a request over the fewest that it needs. Bytes used per sector count a broadcast
 * as waste, though a request needs a sector. Sectors per request depend on the width of an access,
 * so they prove waste only above the 16 of a 16-byte one; the kernel's own type is then assumed. */
static double sector_waste(const rf_ncu *ncu, double efficiency, double per_request) {
    if (efficiency > 0)
        return fmin(1 / efficiency, fmax(rf_known_or(per_request, INFINITY), 1));
    return per_request > 16 ? per_request / (rf_profile_holds_doubles(&ncu->profile) ? 8 : 4) : NAN;
}

static void estimate_sector_ratio(rf_ncu *ncu) {
    double loaded = SLOT(GLOBAL_LOAD_SECTORS), stored = SLOT(GLOBAL_STORE_SECTORS);
    double load =
        sector_waste(ncu, rf_known_or(SLOT(NCU_LOAD_EFFICIENCY), SLOT(NCU_LOAD_SECTOR_BYTES) / 32),
                     rf_known_or(SLOT(NCU_SECTORS_PER_LOAD), loaded / SLOT(GLOBAL_LOAD_REQUESTS)));
    double store = sector_waste(
        ncu, rf_known_or(SLOT(NCU_STORE_EFFICIENCY), SLOT(NCU_STORE_SECTOR_BYTES) / 32),
        rf_known_or(SLOT(NCU_SECTORS_PER_STORE), stored / SLOT(GLOBAL_STORE_REQUESTS)));
    ESTIMATE(SECTOR_RATIO, SLOT(NCU_WORST_SECTORS) / SLOT(NCU_WORST_IDEAL_SECTORS));
    /* Without the sectors, a broadcast would pass for waste. */
    if (isnan(loaded) && isnan(SLOT(NCU_SECTORS_PER_LOAD)) && ncu->has_source_counters)
        return;
    /* Loads that are fine do not clear stores of which nothing is known, nor the other way. */
    bool both = (!isnan(load) || loaded == 0) && (!isnan(store) || stored == 0);
    if (!both && !(fmax(load, store) > 1.2))
        return;
    ESTIMATE(SECTOR_RATIO,
             (loaded + stored) / (loaded / rf_known_or(load, 1) + stored / rf_known_or(store, 1)));
    ESTIMATE(SECTOR_RATIO, fmax(load, store));
}

/* Of a run of slots for all accesses, loads and stores: the total over the same kinds of access as
 * the conflicts were counted for. */
static double matching_total(const double *counts, const double *conflicts) {
    enum { ALL, LOADS, STORES };
    bool loads = !isnan(conflicts[LOADS]), stores = !isnan(conflicts[STORES]);
    double matched =
        loads || stores ? (loads ? counts[LOADS] : 0) + (stores ? counts[STORES] : 0) : NAN;
    return rf_known_or(matched, rf_known_or(counts[ALL], counts[LOADS] + counts[STORES]));
}

static void estimate_wavefront_ratio(rf_ncu *ncu) {
    const double *counts = &SLOT(NCU_CONFLICTS);
    double conflicts = matching_total(counts, counts);
    double wavefronts = rf_known_or(matching_total(&SLOT(NCU_WAVEFRONTS), counts),
                                    matching_total(&SLOT(NCU_SHARED_REQUESTS), counts) + conflicts);
    bool both = !isnan(rf_known_or(counts[0], counts[1] + counts[2]));
    DERIVE(SHARED_CONFLICTS, conflicts);
    if (isnan(GET(SHARED_WAVEFRONTS)) && conflicts < wavefronts &&
        (both || conflicts > wavefronts / 6)) {
        ESTIMATE(SHARED_WAVEFRONTS, wavefronts);
        ESTIMATE(SHARED_IDEAL_WAVEFRONTS, wavefronts - conflicts);
    }
    ESTIMATE(WAVEFRONT_RATIO, SLOT(NCU_WORST_WAVEFRONTS) / SLOT(NCU_WORST_IDEAL_WAVEFRONTS));
    if (both && conflicts == 0)
        ESTIMATE(WAVEFRONT_RATIO, 1);
}

static void make_stalls(rf_ncu *ncu) {
    const double *cycles = &SLOT(NCU_STALL_CYCLES);
    double sum = 0;
    size_t known = 0;
    for (size_t i = 0; i < RF_STALL_COUNT; i++)
        if (!isnan(cycles[i])) {
            sum += cycles[i];
            known++;
        }
    /* A few hand-picked reasons do not add up to the whole. */
    double total = known > RF_STALL_COUNT / 2 ? sum : SLOT(NCU_WARP_CYCLES);
    for (size_t i = 0; i < RF_STALL_COUNT; i++) {
        double share = rf_known_or(cycles[i] / total, ncu->slots[RF_NCU_STALL_SHARES + i]);
        ncu->profile.stalls[i] = share > 0 ? fmin(share, 1) : 0;
    }
}

/* Whatever was stored has gone to DRAM or is still in L2, which bounds the distinct bytes. */
static void estimate_repeated_stores(rf_ncu *ncu) {
    double sectors = GET(GLOBAL_STORE_SECTORS), written = GET(DRAM_WRITE_BYTES);
    double stored =
        sectors * rf_known_or(SLOT(NCU_STORE_SECTOR_BYTES), 32 * SLOT(NCU_STORE_EFFICIENCY));
    double distinct = written + SLOT(NCU_L2_SIZE);
    if (SLOT(NCU_ALLOCATED_BYTES) > 0)
        distinct = fmin(distinct, SLOT(NCU_ALLOCATED_BYTES));
    if (stored >= 4 * distinct || written > 8 * sectors || sectors == 0)
        ESTIMATE(REPEATED_STORES, GET(GLOBAL_STORE_REQUESTS) * fmax(1 - distinct / stored, 0));
}

/* Atomics on a few lines keep one L2 slice far busier than the average. On an H100, a slice that
 * does nothing but add to one float is active for a third of its cycles. */
static void estimate_atomics(rf_ncu *ncu) {
    double queue = fmin(3 * (SLOT(NCU_BUSIEST_ATOMIC_UNIT) - SLOT(NCU_ATOMIC_UNIT)), 1);
    DERIVE(ATOMIC_REQUESTS, SLOT(NCU_ATOMICS) + SLOT(NCU_REDUCTIONS));
    if (!isnan(SLOT(NCU_BUSIEST_ATOMIC_UNIT) + SLOT(NCU_ATOMIC_UNIT)) &&
        (queue < 0.5 || queue > 0.75))
        ESTIMATE(ATOMIC_QUEUE, queue);
}

/* A wait for a copy counts as one for a load, and the warps that did not issue it wait at a
 * barrier. */
static void estimate_copies(rf_ncu *ncu) {
    const double *stalls = ncu->profile.stalls;
    double copied = 32 * (SLOT(NCU_CACHED_COPY_SECTORS) + SLOT(NCU_UNCACHED_COPY_SECTORS));
    double loaded = 32 * GET(GLOBAL_LOAD_SECTORS) - copied, load = stalls[RF_STALL_LONG_SCOREBOARD];
    DERIVE(ASYNC_BYTES, copied + fmax(SLOT(NCU_BULK_COPY_BYTES), 0));
    if (ncu->profile.capability && ncu->profile.capability < 80)
        DERIVE(ASYNC_BYTES, 0);
    if (GET(ASYNC_BYTES) > 0 && GET(ASYNC_BYTES) > 3 * loaded && load > 0)
        ESTIMATE(ASYNC_WAIT, load + fmin(stalls[RF_STALL_BARRIER], load));
}

/* A profile does not know the arrays, but traffic beyond all allocated memory must be repeated. The
 * margin is for the ECC of GDDR memory, whose bits count as traffic. */
static void estimate_ideal_traffic(rf_ncu *ncu) {
    double allocated = SLOT(NCU_ALLOCATED_BYTES);
    if (allocated > 0 && fmax(GET(DRAM_READ_BYTES), GET(DRAM_WRITE_BYTES)) > 1.3 * allocated)
        ESTIMATE(DRAM_IDEAL_BYTES, allocated);
}

static void make_gpu(rf_ncu *ncu) {
    double capability = 10 * SLOT(NCU_CAPABILITY_MAJOR) + SLOT(NCU_CAPABILITY_MINOR);
    if (capability < 1000)
        ncu->profile.capability = (int32_t)capability;
    ncu->profile.gpu =
        (rf_gpu_attributes){1e3 * fmax(SLOT(NCU_BOOST_KHZ), 0), 1e3 * fmax(SLOT(NCU_MEMORY_KHZ), 0),
                            fmax(SLOT(NCU_MEMORY_BUS_BITS), 0), fmax(SLOT(NCU_MEMORY_SIZE), 0),
                            fmax(SLOT(NCU_L2_SIZE), 0),         SLOT(NCU_INTEGRATED) > 0};
}

void rf_ncu_make_facts(rf_ncu *ncu) {
    rf_profile *profile = &ncu->profile;
    roof_origin origin = ncu->sums_lines ? ROOF_ORIGIN_DERIVED : ROOF_ORIGIN_MEASURED;
    for (rf_fact fact = 0; fact < RF_FACT_COUNT; fact++)
        rf_profile_set(profile, fact, ncu->slots[fact], origin);

    DERIVE(ACTIVE_LANES, SLOT(NCU_THREAD_INSTRUCTIONS) / SLOT(WARP_INSTRUCTIONS));
    make_gpu(ncu);
    make_throughputs(ncu);
    make_traffic(ncu);
    make_flops(ncu);
    make_stalls(ncu);
    estimate_repeated_stores(ncu);
    estimate_atomics(ncu);
    estimate_copies(ncu);
    estimate_ideal_traffic(ncu);
    /* With its source counters collected and its rules on, the profiler speaks of any excess. */
    bool silent = ncu->has_source_counters && ncu->has_advice && !ncu->cut_line && !ncu->shorter;
    if (silent && isnan(GET(GLOBAL_IDEAL_SECTORS)) && isnan(SLOT(NCU_WORST_SECTORS)) &&
        !(ncu->hints_at_excess && ncu->may_go_on))
        ESTIMATE(SECTOR_RATIO, 1);
    if (isnan(GET(GLOBAL_IDEAL_SECTORS)))
        estimate_sector_ratio(ncu);
    if (isnan(GET(SHARED_IDEAL_WAVEFRONTS)))
        estimate_wavefront_ratio(ncu);
    if (silent && isnan(GET(SHARED_IDEAL_WAVEFRONTS)))
        ESTIMATE(WAVEFRONT_RATIO, 1);
}
