/* Sectors over a launch, why there are too many, and what would help. */
#ifndef RF_ACCESS_COALESCE_H
#define RF_ACCESS_COALESCE_H

#include "access/pattern.h"

/* Another layout of the array, in rows of `pitch` bytes. {0} is the present one. */
typedef struct rf_relayout {
    int64_t pitch;
    bool transposed;
    int64_t padding; /* bytes after each row */
    int64_t halo;    /* bytes before a row that go with it, as for a[row * n + col - 1] */
    int64_t shift;   /* bytes by which all addresses move down */
} rf_relayout;

/* Sums over requests, each times its weight. Start with {0} or a layout. */
typedef struct rf_sector_tally {
    rf_relayout layout;
    double weight, sectors, ideal_sectors, lines, bytes;
    double half_lines; /* blocks of 64 bytes */
    uint32_t most_sectors;
    rf_warp_request worst; /* the first with the most sectors beyond its ideal */
    rf_sector_count worst_count;
} rf_sector_tally;

rf_request_visitor rf_tally_sectors;

static inline double rf_tally_efficiency(const rf_sector_tally *tally) {
    return tally->ideal_sectors / tally->sectors;
}

typedef enum rf_sector_cause {
    RF_COALESCED,
    RF_STRIDE,
    RF_MISALIGNED,
    RF_COLUMN,
    RF_STRUCTS,
    RF_PITCH,
    RF_SHORT_ROWS,
    RF_SCATTERED,
} rf_sector_cause;

extern const char *const rf_sector_causes[], *const rf_sector_fix_ids[]; /* end in NULL */

typedef struct rf_sector_fix {
    const char *id, *advice;
    double sectors, efficiency; /* recounted */
    roof_shape block;
    bool exchanged, keeps_layout;
} rf_sector_fix;

typedef struct rf_sector_verdict {
    rf_sector_cause cause;
    const char *reason;
    const char *remark; /* advice that has no count, or NULL */
    rf_sector_fix fixes[2];
    size_t fix_count;
} rf_sector_verdict;

/* Texts are whole sentences, in `arena`. */
rf_sector_verdict rf_judge_sectors(const rf_sweep *sweep, const rf_sector_tally *tally,
                                   rf_arena *arena);

#endif
