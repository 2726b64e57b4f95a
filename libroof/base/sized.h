/* Crossing the API with structs whose first field is their size, as the caller compiled them. */
#ifndef RF_BASE_SIZED_H
#define RF_BASE_SIZED_H

#include "base/error.h"

/* Copies the caller's fields over `*ours`, which comes from the struct's `_init` function, so that
 * fields the caller does not know keep their defaults. Refuses NULL, a size never set, and a newer
 * caller's struct in which a field that this release lacks is not zero. */
#define rf_sized_read(ours, theirs, error) rf_sized_copy_in(ours, sizeof *(ours), theirs, error)

/* Copies as much of `*ours` as the caller's struct holds. */
#define rf_sized_write(theirs, ours, error) rf_sized_copy_out(theirs, ours, sizeof *(ours), error)

roof_status rf_sized_copy_in(void *ours, size_t our_size, const void *theirs, roof_error *error);
roof_status rf_sized_copy_out(void *theirs, const void *ours, size_t our_size, roof_error *error);

#endif
