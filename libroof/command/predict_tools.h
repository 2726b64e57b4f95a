/* Having nvcc and ptxas prepare what predict and dry-run need. */
#ifndef RF_COMMAND_PREDICT_TOOLS_H
#define RF_COMMAND_PREDICT_TOOLS_H

#include <roof/predict.h>

#include "command/command.h"

struct rf_kernel_origin;

#define RF_CMD_WORDS(...) \
    ((rf_cmd_words){(const char *const[]){__VA_ARGS__}, \
                    sizeof(const char *const[]){__VA_ARGS__} / sizeof(const char *)})

/* One list after the other, followed by NULL; empty after a failure. */
rf_cmd_words rf_cmd_joined(rf_cmd_call *call, rf_cmd_words first, rf_cmd_words second);

/* The values of --nvcc, split at white space outside quotes. predict also takes those after "--".
 */
rf_cmd_words rf_nvcc_flags(rf_cmd_call *call);
rf_cmd_words rf_predict_flags(rf_cmd_call *call);

/* Whether nvcc's flags choose an architecture. */
bool rf_names_architecture(rf_cmd_words flags);

/* What to build for, with all of the device's instructions: "sm_80", "sm_90a". */
const char *rf_nvcc_target(rf_cmd_call *call, const roof_device *device);

bool rf_is_cuda_source(const roof_input *input);

/* In these, `tag` tells the temporary files from those of other launches. */

/* Sets the query's logs and cubins. */
void rf_ask_ptxas(rf_cmd_call *call, const struct rf_kernel_origin *origin,
                  rf_cmd_device_list devices, const char *tag, roof_predict_query *query);

/* Sets the query's `ptx` from a file of PTX, a binary, or CUDA source that nvcc builds with
 * `flags`. */
void rf_predict_load(rf_cmd_call *call, const char *path, rf_cmd_words flags,
                     rf_cmd_device_list devices, const char *tag, roof_predict_query *query);

/* For a launch, adds what ptxas says and, unless it is set, the source that lies beside the file.
 */
void rf_predict_look_into(rf_cmd_call *call, const char *path, rf_cmd_device_list devices,
                          const char *tag, roof_predict_query *query);

#endif
