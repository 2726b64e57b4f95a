/* Occupancy for the rest of the library. Nothing here allocates or can fail.
 *
 * First call roof_occupancy_compute(), which checks the device and the launch and gives the result.
 * Unless it says otherwise, a function here takes only a pair that passed. */
#ifndef RF_OCCUPANCY_OCCUPANCY_H
#define RF_OCCUPANCY_OCCUPANCY_H

#include <roof/occupancy.h>

#include "base/error.h"

/* For any device: false for AMD's, and for one with only a peak and a bandwidth. */
bool rf_has_occupancy(const struct roof_device *device);

roof_occupancy_result rf_occupancy_of(const struct roof_device *device, const roof_launch *launch);
/* The blocks that ROOF_LIMITER_REGISTERS or ROOF_LIMITER_SHARED alone would allow. */
int32_t rf_limit_of(const struct roof_device *device, const roof_launch *launch,
                    roof_limiter resource);
int32_t rf_best_block_size_up_to(const struct roof_device *device, const roof_launch *launch,
                                 int32_t most_threads);

/* For any launch: the same with another amount of one resource. That is threads for
 * ROOF_LIMITER_WARPS, registers per thread, or all of a block's bytes for ROOF_LIMITER_SHARED. */
roof_launch rf_launch_with(roof_launch launch, roof_limiter resource, int32_t amount);
int32_t rf_launch_amount(const roof_launch *launch, roof_limiter resource);

/* Item i names the roof_limiter 1 << i: "warps", "blocks", "registers", "shared", "barriers". Ends
 * in NULL. */
enum { RF_LIMITER_COUNT = 5 };
extern const char *const rf_limiter_names[RF_LIMITER_COUNT + 1];

/* Text returned by value. It starts in lower case and has no full stop. */
typedef struct rf_clause {
    char text[240];
} rf_clause;

/* Any set of roof_limiter, to follow "limited by": "registers and shared memory". */
rf_clause rf_limiters_show(uint32_t limiters);

/* The one reason why 0 blocks fit, with the way out. Empty if the launch can run. */
rf_clause rf_launch_obstacle(const struct roof_device *device, const roof_launch *launch);

/* Where the blocks per SM next change as one resource alone does. */
typedef struct rf_cliff {
    int32_t at;            /* registers per thread, or static plus dynamic bytes; -1 if nowhere */
    int32_t blocks_per_sm; /* there */
    double occupancy;
} rf_cliff;

typedef struct rf_cliffs {
    rf_cliff gain; /* the most of the resource at which more blocks fit */
    rf_cliff loss; /* the least at which fewer do */
} rf_cliffs;

/* `resource` is ROOF_LIMITER_REGISTERS or ROOF_LIMITER_SHARED. */
rf_cliffs rf_cliffs_of(const struct roof_device *device, const roof_launch *launch,
                       roof_limiter resource);

/* "16 fewer registers (48) would raise occupancy to 62.5%, and 1 more (65) would lower it to
 * 37.5%". Empty if there is no cliff either way. */
rf_clause rf_cliffs_show(const struct roof_device *device, const roof_launch *launch,
                         roof_limiter resource);

/* "__launch_bounds__(256, 5)", which has the compiler keep to the registers that let `blocks` fit.
 * For a gain, pass the cliff's `blocks_per_sm`. */
rf_clause rf_launch_bounds(int32_t threads, int32_t blocks);

/* Whether holding a kernel of `registers` to `bound` would probably make it spill. The compiler can
 * usually recompute its way out of one register in eight, but no more. */
static inline bool rf_bound_would_spill(int32_t registers, int32_t bound) {
    return 8 * (int64_t)bound < 7 * (int64_t)registers;
}

/* A grid runs in waves of as many blocks as the whole GPU holds. */
typedef struct rf_waves {
    double wave_blocks; /* SMs x blocks per SM */
    double waves;       /* grid / wave_blocks, not rounded */
    double tail_blocks; /* in a last wave that is not full; 0 if it is */
    double efficiency;  /* waves / ceil(waves): the share of the block slots that is used */
} rf_waves;

/* For any numbers: all is unknown unless each of the three is positive. */
rf_waves rf_waves_of(double grid, double sms, double blocks_per_sm);

#endif
