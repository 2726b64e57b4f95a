/* The GPUs that Nsight Compute's output describes. */
#ifndef RF_PROFILE_GPUS_H
#define RF_PROFILE_GPUS_H

#include "base/memory.h"
#include "device/device.h"
#include "input/input.h"

/* Stores each distinct GPU of a report or a page, up to `capacity`, with its name in `arena`. A
 * details page tells only the compute capability, the SMs and the bandwidth. `*count` may be 0. */
roof_status rf_ncu_gpus(const roof_input *input, rf_device_facts *facts, size_t capacity,
                        size_t *count, rf_arena *arena, roof_error *error);

#endif
