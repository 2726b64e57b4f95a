/* Blocks per SM for one launch, and the best block size. */
#include "base/sized.h"
#include "occupancy/launch.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define RARELY_CALLED __attribute__((noinline, cold))

static ALWAYS_INLINE int32_t shared_limit(const roof_device *device, const roof_launch *launch,
                                          int64_t allocated) {
    if (allocated == 0)
        return ROOF_UNLIMITED;
    if (allocated > rf_rules_of(device, launch)->block_shared[launch->opt_in])
        return 0;
    return rf_divide(rf_shared_pool(device, launch, allocated), (int32_t)allocated);
}

static ALWAYS_INLINE int32_t registers_limit(rf_register_fit fit, int32_t warps) {
    /* A mask, as whether a block fits is too irregular for the branch predictor. */
    return rf_divide(fit.per_sm, warps) & -(warps <= fit.per_block);
}

static ALWAYS_INLINE void evaluate(const roof_device *device, const roof_launch *launch,
                                   roof_occupancy_result *result) {
    const rf_sm_rules *rules = rf_rules_of(device, launch);
    int32_t warps = rf_block_warps(launch->threads), registers = launch->registers;
    int32_t barriers = launch->barriers;

    int64_t shared = rf_allocated_shared(rules, launch);
    int32_t by_shared = result->shared_limit = shared_limit(device, launch, shared);
    result->allocated_shared = rf_saturate(shared);
    int32_t by_registers = ROOF_UNLIMITED;
    if (registers > 0) {
        by_registers = registers_limit(rf_register_fit_of(rules, registers), warps);
        result->allocated_registers = rf_saturate(rf_warp_registers(rules, registers) * warps);
    } else {
        result->allocated_registers = registers;
    }
    result->registers_limit = by_registers;
    int32_t by_warps = result->warps_limit =
        device->tables.warp_blocks[rf_least(warps, RF_SM_MAX_BLOCK_WARPS + 1)];
    int32_t by_barriers = result->barriers_limit = device->tables.barrier_blocks[barriers];
    int32_t by_blocks = result->blocks_limit = device->limits.blocks_per_sm;

    int32_t blocks = rf_least(rf_least(rf_least(by_warps, by_blocks), by_barriers),
                              rf_least(by_registers, by_shared));
    result->limiters = (uint32_t)((by_warps == blocks) * ROOF_LIMITER_WARPS +
                                  (by_blocks == blocks) * ROOF_LIMITER_BLOCKS +
                                  (by_registers == blocks) * ROOF_LIMITER_REGISTERS +
                                  (by_shared == blocks) * ROOF_LIMITER_SHARED +
                                  (by_barriers == blocks) * ROOF_LIMITER_BARRIERS);
    result->blocks_per_sm = blocks;
    result->warps_per_sm = blocks * warps;
    result->occupancy = (double)(blocks * warps) / device->limits.warps_per_sm;
}

roof_occupancy_result rf_occupancy_of(const roof_device *device, const roof_launch *launch) {
    roof_occupancy_result result = roof_occupancy_result_init();
    evaluate(device, launch, &result);
    return result;
}

/* Whether this is an everyday launch, `threads` aside, in this release's struct. It needs no copy,
 * and its narrow ranges let the compiler drop the clamps. */
static ALWAYS_INLINE bool is_ready(const roof_device *device, const roof_launch *launch) {
    return device && launch && launch->size == sizeof *launch && device->tables.usable &&
           launch->rules == ROOF_RULES_HARDWARE && (uint32_t)launch->opt_in <= 1 &&
           (uint32_t)launch->registers + 1 <= RF_SM_MAX_REGISTERS + 1 &&
           (uint32_t)launch->static_shared < RF_SM_MAX_CAPACITY &&
           (uint32_t)launch->dynamic_shared < RF_SM_MAX_CAPACITY &&
           (uint32_t)launch->barriers <= RF_SM_MAX_BARRIERS &&
           (uint32_t)launch->carveout + 1 <= 101;
}

static RARELY_CALLED roof_status compute_with_copies(const roof_device *device,
                                                     const roof_launch *theirs,
                                                     roof_occupancy_result *result,
                                                     roof_error *error) {
    roof_launch launch;
    RF_TRY(rf_launch_read(device, theirs, &launch, error));
    if (launch.threads < 1)
        return rf_fail(error, "occupancy needs the threads per block");
    roof_occupancy_result ours = rf_occupancy_of(device, &launch);
    return rf_sized_write(result, &ours, error);
}

roof_status roof_occupancy_compute(const roof_device *device, const roof_launch *launch,
                                   roof_occupancy_result *result, roof_error *error) {
    if (!is_ready(device, launch) ||
        (uint32_t)launch->threads - 1 >= RF_SM_MAX_BLOCK_WARPS * RF_WARP_SIZE || !result ||
        result->size != sizeof *result)
        return compute_with_copies(device, launch, result, error);
    evaluate(device, launch, result);
    return ROOF_OK;
}

/* n / w is (2n x RECIPROCAL(w)) >> 16 while n x w is under 2^15, which one 16-bit multiply gives.
 */
#define RECIPROCAL(w) (((1 << 15) + (w)-1) / (w))
#define FOUR(f, w) f(w), f((w) + 1), f((w) + 2), f((w) + 3)
#define SIXTEEN(f, w) FOUR(f, w), FOUR(f, (w) + 4), FOUR(f, (w) + 8), FOUR(f, (w) + 12)

static const uint16_t reciprocals[RF_SM_MAX_BLOCK_WARPS] = {SIXTEEN(RECIPROCAL, 1),
                                                            SIXTEEN(RECIPROCAL, 17)};

/* Only warps and registers depend on the block's size, and both come down to a number of warps
 * that the SM holds. All sizes are then tried at once, in 16-bit lanes. */
int32_t rf_best_block_size_up_to(const roof_device *device, const roof_launch *launch,
                                 int32_t most_threads) {
    const rf_sm_rules *rules = rf_rules_of(device, launch);
    rf_register_fit fit = rf_register_fit_of(rules, launch->registers);
    int16_t most_blocks = (int16_t)rf_least(
        rf_least(device->limits.blocks_per_sm, device->tables.barrier_blocks[launch->barriers]),
        shared_limit(device, launch, rf_allocated_shared(rules, launch)));
    uint16_t twice_sm_warps = (uint16_t)(2 * rf_least(device->limits.warps_per_sm, fit.per_sm));
    int16_t largest = (int16_t)rf_least(
        rf_least(device->limits.threads_per_block, rf_most(most_threads, RF_WARP_SIZE)) /
            RF_WARP_SIZE,
        fit.per_block);

    /* A score is the resident warps, with the size below them so that the larger wins a tie. */
    int16_t best = 0, warps = 1;
    for (size_t i = 0; i < RF_SM_MAX_BLOCK_WARPS; i++, warps++) {
        int16_t blocks = (int16_t)((uint32_t)twice_sm_warps * reciprocals[i] >> 16);
        blocks = (int16_t)(blocks < most_blocks ? blocks : most_blocks);
        int16_t score = (int16_t)(blocks * warps * RF_SM_MAX_BLOCK_WARPS + warps - 1);
        score = (int16_t)(warps <= largest ? score : 0);
        best = (int16_t)(score > best ? score : best);
    }
    return best < RF_SM_MAX_BLOCK_WARPS ? 0 : (best % RF_SM_MAX_BLOCK_WARPS + 1) * RF_WARP_SIZE;
}

int32_t rf_best_block_size(const roof_device *device, const roof_launch *launch) {
    return rf_best_block_size_up_to(device, launch, INT32_MAX);
}

roof_status roof_occupancy_best_block_size(const roof_device *device, const roof_launch *launch,
                                           int32_t *threads, roof_error *error) {
    if (!threads)
        return rf_fail_null(error);
    roof_launch copy = roof_launch_init();
    if (!is_ready(device, launch)) {
        RF_TRY(rf_sized_read(&copy, launch, error));
        copy.threads = -1;
        RF_TRY(rf_occupancy_need_device(device, error));
        RF_TRY(rf_launch_check(&copy, error));
        launch = &copy;
    }
    *threads = rf_best_block_size(device, launch);
    return ROOF_OK;
}
