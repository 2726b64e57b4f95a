#include "command/access.h"
#include "command/commands.h"

static const rf_cmd_option options[] = {
    {"access", "load|store", "the kind of any access that does not say which it is (default load)"},
    RF_CMD_ACCESS_OPTIONS,
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc coalesce --stride 2 -d a100", "see what a stride of 2 costs in bandwidth"},
    {"roofcalc coalesce 'a[threadIdx.x * n + threadIdx.y]' --block 32x8 -D n=4096",
     "check an index pasted from a kernel"},
    {"roofcalc coalesce 'out[i] = in[2 * i];' -D i=tx", "check each access of a statement"},
    {"roofcalc coalesce 'p[tx].x' --array 'struct { float x, y, z; } p[]'",
     "load one field of an array of structs"},
    {"roofcalc coalesce --addresses '0 4 - 12 256' --width 4", "give one warp's addresses"},
    {0},
};

static roof_status run(rf_cmd_call *call, roof_report **report) {
    roof_access_query query = rf_cmd_access_query(call);
    rf_cmd_device_list devices = rf_cmd_devices(call, false);
    RF_TRY(rf_cmd_status(call));
    return roof_coalesce_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_coalesce_command = {
    .name = "coalesce",
    .summary = "whether a global memory access is coalesced, and how to fix it",
    .operands = "[EXPR...]",
    .description = "Counts the 32-byte sectors and 128-byte lines of each request, as Nsight "
                   "Compute would, and names the cause of any waste and its fix. Write an access "
                   "in C, as the kernel has it. It may use threadIdx, blockIdx, blockDim and "
                   "gridDim, and the short names tx, ty, tz, bx, by, bz, lane and warp.",
    .options = options,
    .examples = examples,
    .run = run,
};
