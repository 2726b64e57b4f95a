/* Caches, after Che's approximation: an item stays for a lifetime after each use, and the lifetime
 * is that for which the items in use just fill the cache. Time is counted in runs of a block. */
#ifndef RF_PREDICT_MODEL_REUSE_H
#define RF_PREDICT_MODEL_REUSE_H

#include "predict/model/model.h"

enum { RF_GAP_BINS = 128, RF_ATOMIC_PAGE_BYTES = 4096 };

/* Bytes by the time since their last use. The last bin has those that were never used before. */
typedef struct rf_gaps {
    double bytes[RF_GAP_BINS], byte_time[RF_GAP_BINS];
} rf_gaps;

void rf_gaps_add(rf_gaps *gaps, double gap, double bytes);
void rf_gaps_merge(rf_gaps *into, const rf_gaps *gaps, double scale);

/* For one block's gaps and its share of the cache. Infinite if nothing is ever evicted. */
double rf_gaps_lifetime(const rf_gaps *gaps, double capacity);

/* Replacement is not exactly LRU, so the chance rises smoothly around the lifetime. */
static inline double rf_miss_chance(double gap, double lifetime) {
    if (isinf(gap))
        return 1;
    double ratio = gap / lifetime;
    ratio *= ratio;
    return 1 - 1 / (1 + ratio * ratio);
}

/* The bytes that miss. */
double rf_gaps_missed(const rf_gaps *gaps, double lifetime);

/* How one stream's sectors are shared with other blocks, as seen from the typical block. */
typedef struct rf_sharing {
    rf_gaps reads, writes; /* its part of the first uses, and of the uses across blocks */
    rf_gaps held;          /* both, with no sector counted twice */
    double arrivals;       /* its part of the bytes asked for at distinct times */
    double fetched, alone; /* its sectors that are read, and those whose line's other half is read
                              at another time or never */
    double own;            /* its part of each sector, among the blocks that run with it */
    double neighbours;     /* the share of those blocks that use the same sector */
    double line_turns,
        page_turns; /* atomics that the busiest line and page serve one after another */
} rf_sharing;

/* `sharing` starts zeroed. False if memory ran out. */
bool rf_find_sharing(const rf_placed_launch *placement, const rf_access_stream *stream,
                     rf_sharing *sharing);

#endif
