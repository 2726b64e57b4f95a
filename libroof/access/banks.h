/* Wavefronts over a launch, and the fixes for an array that conflicts. */
#ifndef RF_ACCESS_BANKS_H
#define RF_ACCESS_BANKS_H

#include "access/layout.h"
#include "access/section.h"

/* Sums over requests, each times its weight. Starts as {0}. */
typedef struct rf_bank_tally {
    double weight, wavefronts, ideal_wavefronts;
    uint32_t most_wavefronts;
    rf_warp_request worst; /* the first with the most ways */
    rf_bank_count worst_count;
} rf_bank_tally;

static inline double rf_tally_ways(const rf_bank_tally *tally) {
    return tally->wavefronts / tally->ideal_wavefronts;
}

static inline bool rf_tally_conflicts(const rf_bank_tally *tally) {
    return tally->worst_count.wavefronts > tally->worst_count.ideal_wavefronts;
}

typedef struct rf_counted_access {
    rf_sweep sweep;
    rf_bank_tally tally;
} rf_counted_access;

roof_status rf_count_access(const rf_pattern *pattern, const rf_access *access,
                            rf_counted_access *counted, roof_error *error);

typedef struct rf_rewritten_access {
    size_t index; /* among the pattern's accesses */
    const char *text;
    rf_bank_tally tally;
} rf_rewritten_access;

extern const char *const rf_bank_fix_ids[]; /* ends in NULL */

typedef struct rf_bank_fix {
    const char *id; /* "padding" or "swizzle" */
    rf_layout layout;
    const char *declaration; /* NULL if the array had none */
    int64_t extra_bytes;     /* of what is used, if the array's length is not known */
    bool conflict_free;
    double wavefronts;             /* a mean for each access, summed */
    rf_rewritten_access *accesses; /* every access to the array */
    size_t access_count;
} rf_bank_fix;

/* `index` is that of an access to the fix's array. */
static inline const rf_rewritten_access *rf_rewritten(const rf_bank_fix *fix, size_t index) {
    const rf_rewritten_access *access = fix->accesses;
    while (access->index != index)
        access++;
    return access;
}

typedef struct rf_array_fixes {
    const rf_c_array *array;
    rf_bank_fix items[2]; /* the best first */
    size_t count;
    const char *obstacle; /* why there was no search, or NULL */
} rf_array_fixes;

/* Every fix is counted by parsing the very text that it prints. Texts are in the pattern's arena.
 */
roof_status rf_find_fixes(rf_pattern *pattern, rf_c_array *array, rf_array_fixes *fixes,
                          roof_error *error);

/* The access as it reads under `layout`. With `flat`, its subscripts are worked out from one
 * index, for a pointer that runs past the end of a row. NULL for a field reached by a pointer. */
const char *rf_rewrite_access(rf_arena *arena, const rf_access *access, const rf_layout *layout,
                              bool flat);

/* The records under a result's `fixes`, and the same for people. `device` may be NULL. */
void rf_add_fix_records(rf_access_call *call, roof_value *list, const rf_array_fixes *fixes,
                        size_t access, const roof_device *device);
void rf_add_fix_notes(rf_access_call *call, roof_value *section, const rf_array_fixes *fixes);

#endif
