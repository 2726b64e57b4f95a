/* Operands that hold Nsight Compute's output. */
#ifndef RF_COMMAND_NCU_H
#define RF_COMMAND_NCU_H

#include <roof/profile.h>

#include "command/command.h"

/* Reads and merges inputs of the kinds "ncu", "text" and "ncu-report". `ncu --import` exports a
 * report that the library cannot read. Owned by the call; NULL after a failure. */
const roof_profiles *rf_cmd_ncu_profiles(rf_cmd_call *call, const roof_input *const *inputs,
                                         size_t count);

/* Has the call free `profiles`, which may be NULL, and returns them. */
const roof_profiles *rf_cmd_own_profiles(rf_cmd_call *call, roof_profiles *profiles);

#endif
