/* Blocks per SM for many launches. One formula, free of branches and lookups, is compiled for
 * any processor and for AVX2, and the compiler vectorises each. AVX-512 has a shorter way. */
#include "occupancy/batch.h"

#include "base/sized.h"
#include "occupancy/launch.h"

#if defined(__x86_64__) || defined(__i386__)
#include <immintrin.h>
#define HAS_X86_VECTORS 1
#else
#define HAS_X86_VECTORS 0
#endif

/* A fixed count lets compilers vectorise at -O2, with no loop for a remainder. */
enum { CHUNK = 256 };
/* The hardware gives a thread its registers in steps of 8, so 32 steps cover all it may have. */
enum { REGISTER_STEP_BITS = 3, REGISTER_STEPS = 32 };
enum { THREADS, REGISTERS, DYNAMIC_SHARED, COLUMNS };

/* What all the launches have in common. */
typedef struct constants {
    int32_t most_threads, most_registers, most_dynamic_shared, most_warps, most_blocks;
    int32_t register_unit, partition_registers, partition_shift;
    int32_t fixed_shared, shared_unit;
    bool has_steps;
    int32_t twice_warps[REGISTER_STEPS]; /* the warps that fit at each step, times 2 */
} constants;

/* Rounds up to a power of two. An amount that is not used becomes 1, which limits nothing. One that
 * wraps around belongs to a launch that is refused anyway. */
static inline int32_t allocate(uint32_t amount, int32_t unit) {
    return rf_most((int32_t)((amount + (uint32_t)(unit - 1)) & (uint32_t)-unit), 1);
}

/* The warps that registers allow. False if an item is invalid. */
static inline __attribute__((always_inline)) bool
divide_registers(const constants *common, const int32_t *restrict registers,
                 int32_t *restrict sm_warps) {
    const constants sm = *common;
    int32_t least = 0;
    for (size_t i = 0; i < CHUNK; i++) {
        int32_t per_warp = allocate((uint32_t)registers[i] * RF_WARP_SIZE, sm.register_unit);
        int32_t warps = rf_divide(sm.partition_registers, per_warp) << sm.partition_shift;
        sm_warps[i] = rf_least(warps, sm.most_warps) & ~-(registers[i] > sm.most_registers);
        least = rf_least(least, registers[i]);
    }
    return least >= -1;
}

/* The blocks that those warps and shared memory allow. False if an item is invalid. */
static inline __attribute__((always_inline)) bool
count_blocks(const constants *common, const int32_t *restrict threads,
             const int32_t *restrict sm_warps, const int32_t *restrict dynamic,
             const int32_t *restrict pools, int32_t *restrict out) {
    const constants sm = *common;
    int32_t least_threads = 1, least_dynamic = 0;
    for (size_t i = 0; i < CHUNK; i++) {
        float warps = (float)(int32_t)((((uint32_t)threads[i] - 1) / RF_WARP_SIZE) + 1);
        float shared =
            (float)allocate((uint32_t)dynamic[i] + (uint32_t)sm.fixed_shared, sm.shared_unit);
        /* Division is what takes the time, so only the smaller of two quotients is worked out. */
        float held = (float)sm_warps[i], pool = (float)pools[i];
        bool by_warps = held * shared < pool * warps;
        int32_t blocks = (int32_t)((by_warps ? held : pool) / (by_warps ? warps : shared));
        bool refused = (threads[i] > sm.most_threads) | (dynamic[i] > sm.most_dynamic_shared);
        out[i] = rf_least(blocks, sm.most_blocks) & ~-refused;
        least_dynamic = rf_least(least_dynamic, dynamic[i]);
        least_threads = rf_least(least_threads, threads[i]);
    }
    return least_threads >= 1 && least_dynamic >= 0;
}

typedef bool chunk_kernel(const constants *sm, const int32_t *const *columns, const int32_t *pools,
                          int32_t *out);

static bool chunk_portable(const constants *sm, const int32_t *const *columns, const int32_t *pools,
                           int32_t *out) {
    int32_t warps[CHUNK];
    return divide_registers(sm, columns[REGISTERS], warps) &&
           count_blocks(sm, columns[THREADS], warps, columns[DYNAMIC_SHARED], pools, out);
}

#if HAS_X86_VECTORS
__attribute__((target("avx2"))) static bool
chunk_avx2(const constants *sm, const int32_t *const *columns, const int32_t *pools, int32_t *out) {
    int32_t warps[CHUNK];
    return divide_registers(sm, columns[REGISTERS], warps) &&
           count_blocks(sm, columns[THREADS], warps, columns[DYNAMIC_SHARED], pools, out);
}

/* By a block's warps less 1: 2^15 over the warps, rounded up. The upper 16 bits of its product with
 * 2n are n / warps, for n up to RF_SM_MAX_WARPS. */
static const int32_t HALF_RECIPROCALS[RF_SM_MAX_BLOCK_WARPS] = {
    32768, 16384, 10923, 8192, 6554, 5462, 4682, 4096, 3641, 3277, 2979,
    2731,  2521,  2341,  2185, 2048, 1928, 1821, 1725, 1639, 1561, 1490,
    1425,  1366,  1311,  1261, 1214, 1171, 1130, 1093, 1058, 1024};

/* Two registers hold a table of 32, so permutations replace the divisions by registers and by
 * warps. A chunk with an item outside those tables, or an invalid one, is done again without them.
 */
__attribute__((target("avx512bw"))) static bool chunk_avx512(const constants *sm,
                                                             const int32_t *const *columns,
                                                             const int32_t *pools, int32_t *out) {
    enum { LANES = 16, WARP_BITS = 5 };
    if (!sm->has_steps)
        return chunk_avx2(sm, columns, pools, out);
    const __m512i steps[] = {_mm512_loadu_si512(sm->twice_warps),
                             _mm512_loadu_si512(sm->twice_warps + LANES)};
    const __m512i halves[] = {_mm512_loadu_si512(HALF_RECIPROCALS),
                              _mm512_loadu_si512(HALF_RECIPROCALS + LANES)};
    const __m512i one = _mm512_set1_epi32(1), mask = _mm512_set1_epi32(-sm->shared_unit);
    const __m512i rounding = _mm512_set1_epi32(sm->fixed_shared + sm->shared_unit - 1);
    const __m512i room = _mm512_set1_epi32(sm->most_dynamic_shared);
    const __m512i slots = _mm512_set1_epi32(sm->most_blocks);
    const int32_t *all_threads = columns[THREADS], *all_registers = columns[REGISTERS];
    const int32_t *all_dynamic = columns[DYNAMIC_SHARED];
    __m512i top_threads = _mm512_setzero_si512(), top_registers = top_threads, signs = top_threads;
    for (size_t i = 0; i < CHUNK; i += LANES) {
        __m512i threads = _mm512_sub_epi32(_mm512_loadu_si512(all_threads + i), one);
        __m512i registers = _mm512_sub_epi32(_mm512_loadu_si512(all_registers + i), one);
        __m512i dynamic = _mm512_loadu_si512(all_dynamic + i);
        __m512i step = _mm512_srli_epi32(registers, REGISTER_STEP_BITS);
        __m512i by_warps = _mm512_mulhi_epu16(
            _mm512_permutex2var_epi32(steps[0], step, steps[1]),
            _mm512_permutex2var_epi32(halves[0], _mm512_srli_epi32(threads, WARP_BITS), halves[1]));
        __m512i shared =
            _mm512_max_epi32(_mm512_and_si512(_mm512_add_epi32(dynamic, rounding), mask), one);
        __m512i by_shared = _mm512_cvttps_epi32(_mm512_div_ps(
            _mm512_cvtepi32_ps(_mm512_loadu_si512(pools + i)), _mm512_cvtepi32_ps(shared)));
        _mm512_storeu_si512(out + i,
                            _mm512_maskz_min_epi32(_mm512_cmple_epi32_mask(dynamic, room),
                                                   _mm512_min_epi32(by_warps, slots), by_shared));
        top_threads = _mm512_max_epu32(top_threads, threads);
        top_registers = _mm512_max_epu32(top_registers, registers);
        signs = _mm512_or_si512(signs, dynamic);
    }
    bool unusual = _mm512_cmpge_epu32_mask(top_threads, _mm512_set1_epi32(sm->most_threads)) |
                   _mm512_cmpge_epu32_mask(top_registers, _mm512_set1_epi32(sm->most_registers)) |
                   _mm512_cmplt_epi32_mask(signs, _mm512_setzero_si512());
    return !unusual || chunk_avx2(sm, columns, pools, out);
}
#endif

static chunk_kernel *kernel_for(rf_vectors most) {
#if HAS_X86_VECTORS
    if (most >= RF_VECTORS_AVX512 && __builtin_cpu_supports("avx512bw"))
        return chunk_avx512;
    if (most >= RF_VECTORS_AVX2 && __builtin_cpu_supports("avx2"))
        return chunk_avx2;
#endif
    (void)most;
    return chunk_portable;
}

static constants constants_of(const roof_device *device, const roof_launch *common) {
    const rf_sm_limits *limits = &device->limits;
    const rf_sm_rules *rules = rf_rules_of(device, common);
    int32_t room =
        (rules->block_shared[common->opt_in] & -rules->shared_unit) - rules->shared_reserved;
    int32_t static_shared = rf_least(common->static_shared, rf_most(room, 0) + 1);
    constants sm = {
        .most_threads = limits->threads_per_block,
        .most_registers = limits->registers_per_thread,
        .most_dynamic_shared = room - static_shared,
        .most_warps = limits->warps_per_sm,
        .most_blocks =
            rf_least(limits->blocks_per_sm, device->tables.barrier_blocks[common->barriers]),
        .register_unit = rules->register_unit,
        .partition_registers = limits->registers_per_sm / rules->sub_partitions,
        .partition_shift = __builtin_ctz((unsigned)rules->sub_partitions),
        .fixed_shared = rules->shared_reserved + static_shared,
        .shared_unit = rules->shared_unit,
        .has_steps = rules->register_unit >= RF_WARP_SIZE << REGISTER_STEP_BITS,
    };
    for (int32_t step = 0; step < REGISTER_STEPS; step++)
        sm.twice_warps[step] =
            2 * rf_least(rules->registers[(step << REGISTER_STEP_BITS) + 1].per_sm, sm.most_warps);
    return sm;
}

/* With a carveout, the SM's shared memory depends on the block's. */
static void choose_pools(const roof_device *device, roof_launch launch, const int32_t *dynamic,
                         int32_t *pools) {
    for (size_t i = 0; i < CHUNK; i++) {
        launch.dynamic_shared = dynamic[i];
        int64_t allocated = rf_allocated_shared(rf_rules_of(device, &launch), &launch);
        pools[i] = allocated > 0 ? rf_shared_pool(device, &launch, allocated) : RF_SM_MAX_CAPACITY;
    }
}

/* On most SMs a block's registers are admitted whenever they fit, so the formula leaves this out.
 */
static void refuse_unadmitted(const roof_device *device, const rf_sm_rules *rules,
                              const int32_t *const *columns, int32_t *out) {
    if (device->limits.registers_per_block >= device->limits.registers_per_sm &&
        rules->launch_warp_unit == rules->sub_partitions)
        return;
    for (size_t i = 0; i < CHUNK; i++)
        out[i] &= -(rf_block_warps(columns[THREADS][i]) <=
                    rf_register_fit_of(rules, columns[REGISTERS][i]).per_block);
}

static void fill(int32_t *chunk, int32_t value) {
    for (size_t i = 0; i < CHUNK; i++)
        chunk[i] = value;
}

/* Says what is wrong with the first invalid item of a chunk. */
static roof_status refuse_item(roof_launch launch, const int32_t *const *columns, size_t start,
                               roof_error *error) {
    size_t i = 0;
    while (columns[THREADS][i] >= 1 && columns[REGISTERS][i] >= -1 &&
           columns[DYNAMIC_SHARED][i] >= 0)
        i++;
    launch.threads = columns[THREADS][i];
    launch.registers = columns[REGISTERS][i];
    launch.dynamic_shared = columns[DYNAMIC_SHARED][i];
    if (rf_launch_check(&launch, error) == ROOF_OK)
        return rf_fail(error, "item %zu: occupancy needs the threads per block", start + i);
    rf_error_prefix(error, "item %zu", start + i);
    return ROOF_ERROR_INPUT;
}

static roof_status run(chunk_kernel *kernel, const roof_device *device, const roof_launch *common,
                       const roof_launch_batch *batch, int32_t *out, roof_error *error) {
    const constants sm = constants_of(device, common);
    const int32_t *const arrays[COLUMNS] = {batch->threads, batch->registers,
                                            batch->dynamic_shared};
    const int32_t fallbacks[COLUMNS] = {common->threads, common->registers, common->dynamic_shared};
    /* These stand in for an absent array, and hold the last chunk if it is short. */
    _Alignas(64) int32_t spare[COLUMNS][CHUNK], spare_out[CHUNK], pools[CHUNK];
    for (size_t c = 0; c < COLUMNS; c++)
        fill(spare[c], arrays[c] ? 1 : fallbacks[c]);
    fill(pools, device->limits.shared_per_sm);

    for (size_t start = 0; start < batch->count; start += CHUNK) {
        size_t count = batch->count - start < CHUNK ? batch->count - start : CHUNK;
        const int32_t *columns[COLUMNS];
        for (size_t c = 0; c < COLUMNS; c++) {
            columns[c] = arrays[c] && count == CHUNK ? arrays[c] + start : spare[c];
            if (arrays[c] && count < CHUNK)
                memcpy(spare[c], arrays[c] + start, count * sizeof(int32_t));
        }
        if (common->carveout >= 0)
            choose_pools(device, *common, columns[DYNAMIC_SHARED], pools);
        int32_t *blocks = count == CHUNK ? out + start : spare_out;
        if (!kernel(&sm, columns, pools, blocks))
            return refuse_item(*common, columns, start, error);
        refuse_unadmitted(device, rf_rules_of(device, common), columns, blocks);
        if (count < CHUNK)
            memcpy(out + start, spare_out, count * sizeof(int32_t));
    }
    return ROOF_OK;
}

roof_status rf_occupancy_batch_with(rf_vectors most, const roof_device *device,
                                    const roof_launch *their_common,
                                    const roof_launch_batch *their_batch, int32_t *out,
                                    roof_error *error) {
    roof_launch common;
    roof_launch_batch batch = roof_launch_batch_init();
    RF_TRY(rf_launch_read(device, their_common, &common, error));
    RF_TRY(rf_sized_read(&batch, their_batch, error));
    if (!out && batch.count > 0)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "occupancy: the array of results is NULL");
    return run(kernel_for(most), device, &common, &batch, out, error);
}

roof_status roof_occupancy_batch(const roof_device *device, const roof_launch *common,
                                 const roof_launch_batch *batch, int32_t *blocks_per_sm,
                                 roof_error *error) {
    return rf_occupancy_batch_with(RF_VECTORS_AVX512, device, common, batch, blocks_per_sm, error);
}
