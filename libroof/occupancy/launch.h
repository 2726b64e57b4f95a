/* Checking a launch, and what one of its blocks takes. Shared by the calculators of this folder. */
#ifndef RF_OCCUPANCY_LAUNCH_H
#define RF_OCCUPANCY_LAUNCH_H

#include "device/device.h"
#include "occupancy/occupancy.h"

/* Fails, and says why, unless rf_has_occupancy(). */
roof_status rf_occupancy_need_device(const roof_device *device, roof_error *error);

/* Fails if a field is out of its range. `threads` may be -1. */
roof_status rf_launch_check(const roof_launch *launch, roof_error *error);

/* Both checks, on a copy of the caller's launch. */
roof_status rf_launch_read(const roof_device *device, const roof_launch *theirs, roof_launch *ours,
                           roof_error *error);

static inline int32_t rf_least(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t rf_most(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline int32_t rf_saturate(int64_t amount) {
    return amount < INT32_MAX ? (int32_t)amount : INT32_MAX;
}

/* Floats divide faster than integers, and in vectors. The floor is exact for a dividend up to
 * RF_SM_MAX_CAPACITY. */
static inline int32_t rf_divide(int32_t dividend, int32_t divisor) {
    return (int32_t)((float)dividend / (float)divisor);
}

static inline const rf_sm_rules *rf_rules_of(const roof_device *device, const roof_launch *launch) {
    return &device->tables.rules[launch->rules];
}

static inline int32_t rf_block_warps(int32_t threads) {
    return (int32_t)(((uint32_t)threads + RF_WARP_SIZE - 1) / RF_WARP_SIZE);
}

static inline int64_t rf_warp_registers(const rf_sm_rules *rules, int32_t registers) {
    return rf_round_up((int64_t)registers * RF_WARP_SIZE, rules->register_unit);
}

static inline rf_register_fit rf_register_fit_of(const rf_sm_rules *rules, int32_t registers) {
    return rules->registers[rf_least(rf_most(registers, 0), RF_SM_MAX_REGISTERS + 1)];
}

static inline int32_t rf_most_shared(const roof_device *device, bool opt_in) {
    return opt_in ? device->limits.shared_per_block_opt_in : device->limits.shared_per_block;
}

/* Static plus dynamic. */
static inline int64_t rf_launch_shared(const roof_launch *launch) {
    return (int64_t)launch->static_shared + launch->dynamic_shared;
}

static inline int64_t rf_allocated_shared(const rf_sm_rules *rules, const roof_launch *launch) {
    return rf_round_up(rf_launch_shared(launch) + rules->shared_reserved, rules->shared_unit);
}

/* The SM's shared memory for this launch. A carveout too small for one block is raised. */
static inline int32_t rf_shared_pool(const roof_device *device, const roof_launch *launch,
                                     int64_t allocated) {
    int32_t preferred = device->tables.preferred_shared[launch->carveout + 1];
    return allocated <= preferred ? preferred : rf_carveout_holding(&device->tables, allocated);
}

#endif
