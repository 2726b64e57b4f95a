/* The batch call with its choice of code laid open, so that tests can hold them all equal. */
#ifndef RF_OCCUPANCY_BATCH_H
#define RF_OCCUPANCY_BATCH_H

#include "occupancy/occupancy.h"

typedef enum rf_vectors { RF_VECTORS_PORTABLE, RF_VECTORS_AVX2, RF_VECTORS_AVX512 } rf_vectors;

/* roof_occupancy_batch() with no later instructions than `most`. */
roof_status rf_occupancy_batch_with(rf_vectors most, const struct roof_device *device,
                                    const roof_launch *their_common,
                                    const roof_launch_batch *their_batch, int32_t *out,
                                    roof_error *error);

#endif
