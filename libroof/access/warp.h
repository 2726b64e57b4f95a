/* One warp's addresses: checking, reading and describing them. */
#ifndef RF_ACCESS_WARP_H
#define RF_ACCESS_WARP_H

#include "access/count.h"
#include "base/error.h"

enum { RF_MAX_WIDTH = 16 };

/* "load", "store", "ldmatrix", NULL */
extern const char *const rf_access_names[4];

roof_status rf_check_width(uint32_t width, roof_error *error);
roof_status rf_check_kind(uint32_t access, bool shared, roof_error *error);
roof_status rf_check_warp(const roof_warp_access *warp, bool shared, roof_error *error);

/* Whether the lanes are those that give rows to ldmatrix.x1, .x2 or .x4. */
bool rf_gives_matrix_rows(uint32_t active);

/* Fills `addresses` and `active` from "0 4 - 0x10". */
roof_status rf_read_addresses(const char *text, roof_warp_access *warp, roof_error *error);

/* The distance in bytes between most neighbouring lanes that differ, or 0 if there is none. */
int64_t rf_lane_step(const roof_warp_access *warp);

/* Whether that is the distance between all of them. */
bool rf_lanes_are_even(const roof_warp_access *warp);

/* The active lanes with an address in the `bytes` from `start`. */
uint32_t rf_lanes_within(const roof_warp_access *warp, uint64_t start, uint64_t bytes);

/* Stores the start of each block of `bytes` that is touched, rising as signed numbers, and returns
 * how many there are. */
size_t rf_touched_blocks(const roof_warp_access *warp, uint32_t bytes, int64_t *starts);

/* The order in which shared memory could serve a request. */
typedef struct rf_phase {
    uint32_t lanes;      /* the active ones */
    uint32_t wavefronts; /* which is the busiest bank's queue */
    uint32_t busiest_bank;
    uint32_t busiest_lanes;
    uint32_t served[RF_WARP_SIZE]; /* the lanes of each wavefront */
} rf_phase;

enum { RF_MAX_PHASES = 4 };

/* Stores the phases that have an active lane, and returns how many there are. */
size_t rf_schedule(const roof_warp_access *warp, rf_phase *phases);

static inline uint32_t rf_bank_of(uint64_t address) {
    return (uint32_t)(address / RF_BANK_BYTES % RF_BANKS);
}

typedef struct rf_lane_list {
    char text[112];
} rf_lane_list;

/* "lane 3", "lanes 0-7, 16" or "lanes 0, 4, ..., 28" */
rf_lane_list rf_lanes_show(uint32_t lanes);

#endif
