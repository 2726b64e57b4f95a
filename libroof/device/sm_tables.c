#include "device/sm_tables.h"

#include <roof/occupancy.h>

#include "base/error.h"
#include "device/device.h"

static bool within(int32_t value, int32_t low, int32_t high) {
    return value >= low && value <= high;
}

static bool is_unit(int32_t value) {
    return within(value, 1, UINT16_MAX) && (value & (value - 1)) == 0;
}

static bool has_usable_warps(const rf_sm_limits *sm) {
    return sm->warp_size == RF_WARP_SIZE && sm->threads_per_block % RF_WARP_SIZE == 0 &&
           within(sm->threads_per_block / RF_WARP_SIZE, 1, RF_SM_MAX_BLOCK_WARPS) &&
           within(sm->warps_per_sm, 1, RF_SM_MAX_WARPS) &&
           within(sm->blocks_per_sm, 1, RF_SM_MAX_WARPS) && sm->barriers_per_sm >= 0;
}

static bool has_usable_registers(const rf_sm_limits *sm) {
    return within(sm->registers_per_sm, RF_SM_MIN_CAPACITY, RF_SM_MAX_CAPACITY) &&
           within(sm->registers_per_block, 1, RF_SM_MAX_CAPACITY) &&
           within(sm->registers_per_thread, 1, RF_SM_MAX_REGISTERS) && is_unit(sm->register_unit) &&
           is_unit(sm->sub_partitions) && sm->sub_partitions <= RF_SM_MAX_BLOCK_WARPS;
}

static bool has_usable_shared(const rf_sm_limits *sm) {
    const int32_t sizes[] = {sm->shared_per_sm, sm->shared_per_block, sm->shared_per_block_opt_in,
                             sm->shared_reserved};
    for (size_t i = 0; i < RF_COUNT(sizes); i++)
        if (!within(sizes[i], 0, RF_SM_MAX_CAPACITY))
            return false;
    return sm->shared_reserved <= UINT16_MAX && sm->shared_per_sm >= RF_SM_MIN_CAPACITY &&
           is_unit(sm->shared_unit) && within(sm->carveout_count, 0, RF_MAX_CARVEOUTS);
}

static void fill_carveouts(rf_sm_tables *tables, const rf_sm_limits *sm) {
    _Static_assert(RF_COUNT(tables->shared_sizes) >= RF_MAX_CARVEOUTS + 2, "room for the ends");
    int32_t *size = tables->shared_sizes;
    for (int32_t i = 0; i < sm->carveout_count; i++)
        if (within(sm->carveouts[i], i > 0, sm->shared_per_sm - 1))
            *size++ = sm->carveouts[i];
    *size = sm->shared_per_sm;
    tables->preferred_shared[0] = sm->shared_per_sm;
    for (int32_t percent = 0; percent <= 100; percent++)
        tables->preferred_shared[percent + 1] =
            rf_carveout_holding(tables, sm->shared_per_sm * percent / 100);
}

/* A warp's registers come whole from one sub-partition, so each partition's remainder is lost. */
static void fill_rules(rf_sm_rules *rules, const rf_sm_limits *sm) {
    rules->block_shared[0] = sm->shared_per_block + rules->shared_reserved;
    rules->block_shared[1] = sm->shared_per_block_opt_in + rules->shared_reserved;
    rules->registers[0] = (rf_register_fit){INT32_MAX, INT32_MAX};
    int32_t per_partition = sm->registers_per_sm / rules->sub_partitions;
    for (int32_t count = 1; count <= sm->registers_per_thread; count++) {
        int32_t per_warp = (int32_t)rf_round_up(count * RF_WARP_SIZE, rules->register_unit);
        rules->registers[count] = (rf_register_fit){
            .per_sm = per_partition / per_warp * rules->sub_partitions,
            .per_block = (sm->registers_per_block / per_warp) & -rules->launch_warp_unit,
        };
    }
}

static rf_everyday_size everyday_size(const rf_sm_tables *tables, const rf_sm_limits *sm,
                                      uint32_t warps) {
    int32_t limit = tables->warp_blocks[warps], by_barriers = tables->barrier_blocks[1];
    int32_t slots = limit < sm->blocks_per_sm ? limit : sm->blocks_per_sm;
    slots = by_barriers < slots ? by_barriers : slots;
    unsigned own = (limit == slots ? ROOF_LIMITER_WARPS : 0U) |
                   (sm->blocks_per_sm == slots ? ROOF_LIMITER_BLOCKS : 0U) |
                   (by_barriers == slots ? ROOF_LIMITER_BARRIERS : 0U);
    rf_everyday_size size = {limit,       sm->blocks_per_sm,
                             by_barriers, (uint32_t)slots,
                             warps,       ((1U << 31) + warps - 1) / warps};
    for (unsigned spare = 0; spare < sizeof size.limiters; spare++)
        size.limiters[spare] =
            (uint8_t)((spare & 4 ? 0 : own) | (spare & 2 ? 0U : ROOF_LIMITER_REGISTERS) |
                      (spare & 1 ? 0U : ROOF_LIMITER_SHARED));
    return size;
}

/* Only for an SM that admits every block whose registers fit, as all have since Volta. */
static void fill_everyday(rf_sm_tables *tables, const rf_sm_limits *sm) {
    const rf_sm_rules *rules = &tables->rules[0];
    rf_everyday *everyday = &tables->everyday;
    int32_t room = (rules->block_shared[1] & -rules->shared_unit) - rules->shared_reserved;
    if (sm->registers_per_block < sm->registers_per_sm || rules->registers[1].per_sm > UINT16_MAX ||
        room < 0 || sm->warps_per_sm > RF_EVERYDAY_WARPS ||
        rules->launch_warp_unit != rules->sub_partitions ||
        sm->threads_per_block != RF_SM_MAX_BLOCK_WARPS * RF_WARP_SIZE)
        return;
    everyday->shared_bound = (uint64_t)room + 1;
    everyday->shared_rounding = rules->shared_reserved + rules->shared_unit - 1U;
    everyday->shared_mask = -(uint32_t)rules->shared_unit;
    for (int32_t warps = 0; warps <= sm->warps_per_sm; warps++)
        everyday->occupancy[warps] = (double)warps / sm->warps_per_sm;
    for (uint32_t warps = 1; warps <= RF_SM_MAX_BLOCK_WARPS; warps++)
        everyday->sizes[warps - 1] = everyday_size(tables, sm, warps);
    for (int32_t count = 1; count <= RF_SM_MAX_REGISTERS; count++)
        everyday->registers[count - 1] = (rf_everyday_registers){
            (uint16_t)rf_round_up(count * RF_WARP_SIZE, rules->register_unit),
            (uint16_t)rules->registers[count].per_sm};
}

void rf_sm_tables_fill(rf_sm_tables *tables, const rf_sm_limits *limits) {
    memset(tables, 0, sizeof *tables);
    tables->usable =
        has_usable_warps(limits) && has_usable_registers(limits) && has_usable_shared(limits);
    if (!tables->usable)
        return;

    for (int32_t warps = 1; warps <= limits->threads_per_block / RF_WARP_SIZE; warps++)
        tables->warp_blocks[warps] = limits->warps_per_sm / warps;
    for (int32_t used = 0; used <= RF_SM_MAX_BARRIERS; used++)
        tables->barrier_blocks[used] =
            used && limits->barriers_per_sm ? limits->barriers_per_sm / used : INT32_MAX;
    fill_carveouts(tables, limits);

    rf_sm_rules *hardware = &tables->rules[0], *textbook = &tables->rules[1];
    hardware->register_unit = (uint16_t)limits->register_unit;
    hardware->sub_partitions = (uint16_t)limits->sub_partitions;
    /* 6.0 has two partitions, but admits only blocks that would also fit the four of 6.1. */
    hardware->launch_warp_unit = limits->sub_partitions == 2 ? 4 : hardware->sub_partitions;
    hardware->shared_unit = (uint16_t)limits->shared_unit;
    hardware->shared_reserved = (uint16_t)limits->shared_reserved;
    fill_rules(hardware, limits);
    fill_everyday(tables, limits);

    textbook->register_unit = textbook->sub_partitions = 1;
    textbook->launch_warp_unit = textbook->shared_unit = 1;
    fill_rules(textbook, limits);
}
