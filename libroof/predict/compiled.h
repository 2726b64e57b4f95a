/* Predicting from compiled code: its PTX gives the instructions, and its cubins the registers. */
#ifndef RF_PREDICT_COMPILED_H
#define RF_PREDICT_COMPILED_H

#include "input/input.h"

#include <stdint.h>

/* The PTX in a binary that a GPU would get, as one text with the binary's name. With a compute
 * capability of -1 it is the newest. If `kernel` is not NULL, source files that it cannot need are
 * left out. The caller frees `*ptx`.
 *
 * For the registers, stack and spills, give the binary to rf_read_compiler_log(). */
roof_status rf_binary_ptx(const roof_input *binary, int32_t compute_capability, const char *kernel,
                          roof_input **ptx, roof_error *error);

#endif
