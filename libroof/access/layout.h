/* Paddings and XOR swizzles of an array in shared memory, and the search for the best of each. */
#ifndef RF_ACCESS_LAYOUT_H
#define RF_ACCESS_LAYOUT_H

#include "access/pattern.h"
#include "base/map.h"

/* column ^= (source >> shift & (2^bits - 1)) << base, where the source is the row or the column.
 * No swizzle reads a bit that any swizzle changes, so applying them twice undoes them. */
typedef struct rf_swizzle {
    bool by_row;
    uint32_t shift, bits, base;
} rf_swizzle;

enum { RF_MAX_SWIZZLES = 2, RF_MAX_STEPS = 4 };

/* In elements. A flat array is one row. */
typedef struct rf_layout {
    int64_t columns; /* the new length of a row */
    int64_t period,
        padding; /* a flat array gets `padding` after every `period`, if that is not 0 */
    rf_swizzle swizzles[RF_MAX_SWIZZLES];
    size_t swizzle_count;
} rf_layout;

/* The distinct requests to one array. Start with {.array = ...}. */
typedef struct rf_layout_search {
    const rf_c_array *array;
    RF_VECTOR(struct rf_layout_sample) samples;
    rf_map seen;
    int64_t granule; /* elements that must stay together and aligned */
    int64_t outermost, rows,
        columns;                 /* the first and the last two extents, as far as they are used */
    int64_t steps[RF_MAX_STEPS]; /* elements between lanes, which hint at a flat array's rows */
    size_t step_count;
    const char *obstacle; /* why no layout can be searched for, or NULL */
    bool failed;          /* memory ran out */
} rf_layout_search;

roof_status rf_search_add(rf_layout_search *search, const rf_pattern *pattern,
                          const rf_access *access, roof_error *error);

/* Each stores the layout with the fewest wavefronts, and of those the smallest. False if none
 * beats the present one. */
bool rf_search_padding(const rf_layout_search *search, rf_layout *layout);
bool rf_search_swizzle(const rf_layout_search *search, rf_layout *layout);

void rf_search_free(rf_layout_search *search);

#endif
