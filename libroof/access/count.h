/* The counters for one warp instruction. They check nothing and allocate nothing.
 *
 * `addresses` has 32 entries in bytes, of which those outside `active` are ignored. `width` is a
 * power of two, up to 32 for sectors and 16 for banks. A misaligned address counts as the aligned
 * one below it. With no active lane every count is 0. */
#ifndef RF_ACCESS_COUNT_H
#define RF_ACCESS_COUNT_H

#include <roof/access.h>

#include "base/warp.h"

#include <stdbool.h>

enum {
    RF_SECTOR_BYTES = 32,
    RF_LINE_BYTES = 128,
    RF_BANKS = 32,
    RF_BANK_BYTES = 4,
    RF_MATRIX_ROW_BYTES = 16,
};

typedef struct rf_sector_count {
    uint32_t sectors, ideal_sectors, lines;
    uint32_t bytes; /* distinct */
} rf_sector_count;

typedef struct rf_bank_count {
    uint32_t wavefronts, ideal_wavefronts;
} rf_bank_count;

rf_sector_count rf_count_sectors(const uint64_t *addresses, uint32_t active, uint32_t width);

/* For ldmatrix, `width` is 16 and the active lanes are those that give rows. */
rf_bank_count rf_count_banks(const uint64_t *addresses, uint32_t active, uint32_t width,
                             roof_access_kind access);

/* The lanes that shared memory serves together: 32, 16 or 8. */
uint32_t rf_phase_lanes(const uint64_t *addresses, uint32_t active, uint32_t width,
                        roof_access_kind access);

/* What the two counters fall back on without AVX2, or for lanes over 1 GiB apart. */
rf_sector_count rf_count_sectors_portable(const uint64_t *addresses, uint32_t active,
                                          uint32_t width);
rf_bank_count rf_count_banks_portable(const uint64_t *addresses, uint32_t active, uint32_t width,
                                      roof_access_kind access);

static inline uint32_t rf_ideal_sectors(uint32_t bytes) {
    return (bytes + RF_SECTOR_BYTES - 1) / RF_SECTOR_BYTES;
}

static inline bool rf_lane_active(uint32_t active, uint32_t lane) {
    return (active >> lane & 1) != 0;
}

#define RF_EACH_LANE(lane, active) \
    for (uint32_t rf_rest = (active), lane; \
         rf_rest && ((lane) = (uint32_t)__builtin_ctz(rf_rest), true); rf_rest &= rf_rest - 1)

#endif
