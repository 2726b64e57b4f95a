#include "command/access.h"
#include "command/commands.h"

static const rf_cmd_option options[] = {
    {"access", "load|store", "what the operands, the stride or the addresses do (default load)"},
    RF_CMD_ACCESS_OPTIONS,
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc coalesce --stride 2 -d a100", "every other float, and the bandwidth left"},
    {"roofcalc coalesce 'a[threadIdx.x * n + threadIdx.y]' --block 32x8 -D n=4096",
     "an index pasted from a kernel"},
    {"roofcalc coalesce 'out[i] = in[2 * i];' -D i=tx", "each access of a statement"},
    {"roofcalc coalesce 'p[tx].x' --array 'struct { float x, y, z; } p[]'", "an array of structs"},
    {"roofcalc coalesce --addresses '0 4 - 12 256' --width 4", "one warp's addresses"},
    {0},
};

static roof_status run(rf_cmd_call *call, roof_report **report) {
    roof_access_query query = rf_cmd_access_query(call);
    rf_cmd_device_list devices = rf_cmd_devices(call, false);
    if (rf_cmd_status(call) != ROOF_OK)
        return rf_cmd_status(call);
    return roof_coalesce_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_coalesce_command = {
    .name = "coalesce",
    .summary = "the sectors that a global memory access takes, and how to take fewer",
    .operands = "[EXPR...]",
    .description =
        "Counts the 32-byte sectors and 128-byte lines of each request, as Nsight Compute would, "
        "and names the cause of any waste and its fix. An expression is C over threadIdx, "
        "blockIdx, blockDim and gridDim, or tx ty tz bx by bz lane warp for short.",
    .options = options,
    .examples = examples,
    .run = run,
};
