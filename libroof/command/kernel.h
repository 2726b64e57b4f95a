/* What `roofline` and `op` both take. */
#ifndef RF_COMMAND_KERNEL_H
#define RF_COMMAND_KERNEL_H

#include <roof/device.h>

#include "command/command.h"

/* clang-format off */
#define RF_CMD_KERNEL_OPTIONS \
    {"precision", "NAME", "fp64, fp32 (default), tf32, fp16, bf16, fp8, fp4 or int8"}, \
    {"cores", "tensor|cuda", "whether tensor cores or CUDA cores do the arithmetic"}, \
    {"accumulate", "fp32|fp16", "the type in which tensor cores add up; fp16 doubles a GeForce's peak (default fp32)"}, \
    {"time", "TIME", "the measured time, such as 2ms, to see how near it is to the roof"}
/* clang-format on */

static inline roof_cores rf_cmd_cores(const rf_cmd_call *call) {
    const char *cores = rf_cmd_text(call, "cores", NULL);
    if (!cores)
        return ROOF_CORES_DEFAULT;
    return strcmp(cores, "tensor") == 0 ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA;
}

#endif
