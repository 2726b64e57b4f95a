/* Joining what several files say about the same launches. */
#ifndef RF_PROFILE_MERGE_H
#define RF_PROFILE_MERGE_H

#include "base/map.h"
#include "profile/profile.h"

/* Pairs the nth launch of a kernel in one list with its nth in another. Starts as {0}. */
typedef struct rf_pairing {
    rf_map stems;
    size_t *first; /* by stem: the first launch that is not yet taken */
    size_t *next;  /* by launch: the next one of its kernel */
} rf_pairing;

/* False if memory ran out. Free the pairing in either case. */
bool rf_pairing_start(rf_pairing *pairing, const rf_profile *launches, size_t count);

/* The index of the next launch of `profile`'s kernel, or RF_NOT_FOUND. */
size_t rf_pairing_take(rf_pairing *pairing, const rf_profile *profile);

void rf_pairing_free(rf_pairing *pairing);

/* Merges each launch from `first` on into the earlier one that it is, if there is one. False if
 * memory ran out. */
bool rf_profiles_merge(roof_profiles *profiles, size_t first);

#endif
