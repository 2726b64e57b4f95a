/* Blocks per SM for one launch, and the best block size. The rules come first; then the same for an
 * everyday launch, from tables. */
#include "base/sized.h"
#include "occupancy/launch.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define RARELY(condition) __builtin_expect(condition, 0)

static int32_t shared_limit(const roof_device *device, const roof_launch *launch) {
    const rf_sm_rules *rules = rf_rules_of(device, launch);
    int64_t allocated = rf_allocated_shared(rules, launch);
    if (allocated == 0)
        return ROOF_UNLIMITED;
    if (allocated > rules->block_shared[launch->opt_in])
        return 0;
    return rf_shared_pool(device, launch, allocated) / (int32_t)allocated;
}

static int32_t registers_limit(const roof_device *device, const roof_launch *launch) {
    if (launch->registers <= 0)
        return ROOF_UNLIMITED;
    int32_t warps = rf_block_warps(launch->threads);
    rf_register_fit fit = rf_register_fit_of(rf_rules_of(device, launch), launch->registers);
    return warps <= fit.per_block ? fit.per_sm / warps : 0;
}

int32_t rf_limit_of(const roof_device *device, const roof_launch *launch, roof_limiter resource) {
    return (resource == ROOF_LIMITER_SHARED ? shared_limit : registers_limit)(device, launch);
}

roof_occupancy_result rf_occupancy_of(const roof_device *device, const roof_launch *launch) {
    const rf_sm_rules *rules = rf_rules_of(device, launch);
    int32_t warps = rf_block_warps(launch->threads), registers = launch->registers;
    roof_occupancy_result result = {
        sizeof result,
        .warps_limit = device->tables.warp_blocks[rf_least(warps, RF_SM_MAX_BLOCK_WARPS + 1)],
        .blocks_limit = device->limits.blocks_per_sm,
        .registers_limit = registers_limit(device, launch),
        .shared_limit = shared_limit(device, launch),
        .barriers_limit = device->tables.barrier_blocks[launch->barriers],
        .allocated_registers = registers,
        .allocated_shared = rf_saturate(rf_allocated_shared(rules, launch)),
    };
    if (registers > 0)
        result.allocated_registers = rf_saturate(rf_warp_registers(rules, registers) * warps);
    const int32_t limits[RF_LIMITER_COUNT] = {result.warps_limit, result.blocks_limit,
                                              result.registers_limit, result.shared_limit,
                                              result.barriers_limit};
    result.blocks_per_sm = ROOF_UNLIMITED;
    for (unsigned i = 0; i < RF_LIMITER_COUNT; i++)
        result.blocks_per_sm = rf_least(result.blocks_per_sm, limits[i]);
    for (unsigned i = 0; i < RF_LIMITER_COUNT; i++)
        result.limiters |= (uint32_t)(limits[i] == result.blocks_per_sm) << i;
    result.warps_per_sm = result.blocks_per_sm * warps;
    result.occupancy = (double)result.warps_per_sm / device->limits.warps_per_sm;
    return result;
}

/* Only warps and registers depend on the block's size, and both come down to a number of warps that
 * the SM holds. Of the blocks that fit n at a time the largest is best, so only each n is tried. */
int32_t rf_best_block_size_up_to(const roof_device *device, const roof_launch *launch,
                                 int32_t most_threads) {
    rf_register_fit fit = rf_register_fit_of(rf_rules_of(device, launch), launch->registers);
    int32_t most_blocks = rf_least(
        rf_least(device->limits.blocks_per_sm, device->tables.barrier_blocks[launch->barriers]),
        shared_limit(device, launch));
    int32_t threads = rf_least(device->limits.threads_per_block, most_threads);
    int32_t largest = rf_least(rf_most(threads / RF_WARP_SIZE, 1), fit.per_block);
    int32_t sm_warps = rf_least(device->limits.warps_per_sm, fit.per_sm), best = 0, resident = 0;
    for (int32_t blocks = 1; blocks <= most_blocks && resident < sm_warps; blocks++) {
        int32_t warps = rf_least(largest, sm_warps / blocks);
        best = blocks * warps > resident ? warps : best;
        resident = rf_most(resident, blocks * warps);
    }
    return rf_least(best * RF_WARP_SIZE, most_threads);
}

static OUT_OF_LINE roof_status compute_any(const roof_device *device, const roof_launch *theirs,
                                           roof_occupancy_result *result, roof_error *error) {
    roof_launch launch;
    RF_TRY(rf_launch_read(device, theirs, &launch, error));
    if (launch.threads < 1)
        return rf_fail(error, "occupancy needs the threads per block");
    roof_occupancy_result ours = rf_occupancy_of(device, &launch);
    return rf_sized_write(result, &ours, error);
}

static OUT_OF_LINE roof_status best_size_of_any(const roof_device *device,
                                                const roof_launch *theirs, int32_t *threads,
                                                roof_error *error) {
    if (!threads)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT,
                          "roof_occupancy_best_block_size: a required argument is NULL");
    roof_launch launch = roof_launch_init();
    RF_TRY(rf_sized_read(&launch, theirs, error));
    launch.threads = -1;
    RF_TRY(rf_occupancy_need_device(device, error));
    RF_TRY(rf_launch_check(&launch, error));
    *threads = rf_best_block_size_up_to(device, &launch, INT32_MAX);
    return ROOF_OK;
}

/* A negative amount comes out as a huge one. */
static ALWAYS_INLINE uint64_t shared_bytes(const roof_launch *launch) {
    return (uint64_t)(uint32_t)launch->static_shared + (uint32_t)launch->dynamic_shared;
}

/* `threads` aside, and in this release's struct. */
static ALWAYS_INLINE bool is_everyday(const roof_device *device, const roof_launch *launch) {
    return device && launch && launch->size == sizeof *launch &&
           launch->rules == ROOF_RULES_HARDWARE && launch->opt_in == 1 && launch->barriers == 1 &&
           launch->carveout == -1 && (uint32_t)launch->registers - 1 < RF_SM_MAX_REGISTERS &&
           shared_bytes(launch) < device->tables.everyday.shared_bound;
}

static ALWAYS_INLINE uint32_t allocated_shared(const rf_everyday *sm, const roof_launch *launch) {
    return ((uint32_t)shared_bytes(launch) + sm->shared_rounding) & sm->shared_mask;
}

roof_status roof_occupancy_compute(const roof_device *device, const roof_launch *launch,
                                   roof_occupancy_result *result, roof_error *error) {
    if (RARELY(!is_everyday(device, launch) ||
               (uint32_t)launch->threads - 1 >= RF_SM_MAX_BLOCK_WARPS * RF_WARP_SIZE || !result ||
               result->size != sizeof *result))
        return compute_any(device, launch, result, error);
    const rf_everyday *sm = &device->tables.everyday;
    const rf_everyday_registers *registers = &sm->registers[(uint32_t)launch->registers - 1];
    const rf_everyday_size *size = &sm->sizes[((uint32_t)launch->threads - 1) / RF_WARP_SIZE];
    uint32_t shared = allocated_shared(sm, launch);

    /* Each field is stored as soon as it is known, so that no register has to be saved. */
    result->allocated_shared = (int32_t)shared;
    uint32_t by_shared =
        RARELY(!shared) ? ROOF_UNLIMITED : (uint32_t)device->limits.shared_per_sm / shared;
    result->shared_limit = (int32_t)by_shared;
    result->allocated_registers = (int32_t)(registers->per_warp * size->warps);
    uint32_t by_registers = (uint32_t)((uint64_t)registers->sm_warps * size->reciprocal >> 31);
    result->registers_limit = (int32_t)by_registers;
    memcpy(&result->warps_limit, &size->warps_limit, 2 * sizeof(int32_t)); /* and blocks_limit */
    result->barriers_limit = size->barriers_limit;
    uint32_t blocks = size->slots < by_registers ? size->slots : by_registers;
    blocks = by_shared < blocks ? by_shared : blocks;
    /* The sum has no branch, as which resource is the limit is too irregular to predict. */
    uint32_t spare = 2U * (blocks < size->slots) + (blocks < by_registers);
    result->limiters = size->limiters[2 * spare + (blocks < by_shared)];
    result->blocks_per_sm = (int32_t)blocks;
    uint32_t resident = blocks * size->warps;
    result->warps_per_sm = (int32_t)resident;
    result->occupancy = sm->occupancy[resident];
    return ROOF_OK;
}

/* One block holds all the warps that fit, or else two do if two fit, or else it is the largest. */
roof_status roof_occupancy_best_block_size(const roof_device *device, const roof_launch *launch,
                                           int32_t *threads, roof_error *error) {
    if (RARELY(!threads || !is_everyday(device, launch)))
        return best_size_of_any(device, launch, threads, error);
    const rf_everyday *sm = &device->tables.everyday;
    int32_t warps = rf_least(sm->registers[(uint32_t)launch->registers - 1].sm_warps,
                             device->limits.warps_per_sm);
    if (RARELY(warps % 2 || warps > 2 * RF_SM_MAX_BLOCK_WARPS || sm->sizes[0].slots < 2))
        return best_size_of_any(device, launch, threads, error);
    bool two = (warps > RF_SM_MAX_BLOCK_WARPS) &
               (2 * allocated_shared(sm, launch) <= (uint32_t)device->limits.shared_per_sm);
    *threads = rf_least(warps >> two, RF_SM_MAX_BLOCK_WARPS) * RF_WARP_SIZE;
    return ROOF_OK;
}
