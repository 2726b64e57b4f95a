/* An SM's limits, worked out once per device so that an occupancy query is a few lookups. */
#ifndef RF_DEVICE_SM_TABLES_H
#define RF_DEVICE_SM_TABLES_H

#include "base/warp.h"

#include <stdbool.h>
#include <stdint.h>

struct rf_sm_limits;

/* A device whose limits exceed these has no occupancy. */
enum {
    RF_SM_MAX_BLOCK_WARPS = 32,
    RF_SM_MAX_WARPS = 512,
    RF_SM_MAX_REGISTERS = 255,
    RF_SM_MAX_BARRIERS = 16,
    RF_SM_MIN_CAPACITY = 1024,
    RF_SM_MAX_CAPACITY = 1 << 22, /* of registers or shared bytes, so that a float holds it */
};

/* The warps that fit at one count of registers per thread. */
typedef struct rf_register_fit {
    int32_t per_sm, per_block;
} rf_register_fit;

/* How an SM hands out its resources under one set of rules. Units are powers of two, and narrow
 * so that the compiler can tell that sums with them do not overflow. */
typedef struct rf_sm_rules {
    uint16_t register_unit, sub_partitions;
    uint16_t launch_warp_unit; /* a block's warps count in multiples of this when it is admitted */
    uint16_t shared_unit, shared_reserved;
    int32_t block_shared[2];                            /* the most allocated, by opt-in */
    rf_register_fit registers[RF_SM_MAX_REGISTERS + 2]; /* the last stands for too many */
} rf_sm_rules;

/* An everyday launch has the hardware's rules, the opt-in, one barrier, no carveout, and no more of
 * anything than a block may have. These tables answer it with the fewest instructions. */
typedef struct rf_everyday_size {
    int32_t warps_limit, blocks_limit, barriers_limit;
    uint32_t slots;             /* the least of those */
    uint32_t warps, reciprocal; /* n / warps is n x `reciprocal` >> 31 */
    /* The roof_limiter set, by which allow more blocks than fit: 4 for `slots`, 2 for registers and
     * 1 for shared memory. */
    uint8_t limiters[8];
} rf_everyday_size;

typedef struct rf_everyday_registers {
    uint16_t per_warp, sm_warps;
} rf_everyday_registers;

enum { RF_EVERYDAY_WARPS = 64 };

typedef struct rf_everyday {
    uint64_t shared_bound; /* a launch's bytes are under this; 0 if the SM has no such launches */
    uint32_t shared_rounding, shared_mask;   /* to add and to mask with, for what is allocated */
    double occupancy[RF_EVERYDAY_WARPS + 1]; /* by the warps on an SM */
    rf_everyday_size sizes[RF_SM_MAX_BLOCK_WARPS];        /* by a block's warps less 1 */
    rf_everyday_registers registers[RF_SM_MAX_REGISTERS]; /* by a thread's less 1 */
} rf_everyday;

typedef struct rf_sm_tables {
    bool usable;                                    /* false unless the limits are a CUDA SM's */
    int32_t warp_blocks[RF_SM_MAX_BLOCK_WARPS + 2]; /* by a block's warps; the last is too many */
    int32_t barrier_blocks[RF_SM_MAX_BARRIERS + 1];
    int32_t preferred_shared[102]; /* per SM, by the carveout percentage plus 1 */
    int32_t shared_sizes[18];      /* rising, and ending in 0 */
    rf_sm_rules rules[2];          /* by roof_rules */
    rf_everyday everyday;
} rf_sm_tables;

/* Call whenever `limits` has changed, even if some or all of it is unknown. */
void rf_sm_tables_fill(rf_sm_tables *tables, const struct rf_sm_limits *limits);

/* The smallest size of an SM's shared memory that holds `bytes`, or else the largest. */
static inline int32_t rf_carveout_holding(const rf_sm_tables *tables, int64_t bytes) {
    const int32_t *size = tables->shared_sizes;
    while (*size < bytes && size[1])
        size++;
    return *size;
}

/* `unit` is a power of two. */
static inline int64_t rf_round_up(int64_t amount, int32_t unit) {
    return (amount + unit - 1) & -(int64_t)unit;
}

#endif
