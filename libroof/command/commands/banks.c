#include "command/access.h"
#include "command/commands.h"

static const rf_cmd_option options[] = {
    {"access", "load|store|ldmatrix",
     "the kind of any access that does not say which it is (default load)"},
    {"ldmatrix", "EXPR",
     "the first element of the row that each lane gives to ldmatrix; for .x2, write 'if (lane < "
     "16) s[...]'",
     .repeats = true},
    RF_CMD_ACCESS_OPTIONS,
    {"fix", NULL, "search for a padding and a swizzle that suit all the accesses to an array"},
    {"registers", "N", "registers per thread, to work out what a fix costs in occupancy", "regs"},
    {"other-shared", "SIZE",
     "the block's shared memory besides the declared arrays, to work out what a fix costs in "
     "occupancy"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc banks --stride 2", "load every other float"},
    {"roofcalc banks 't[tx][ty]' --array 'float t[32][32]' --block 32x8",
     "read a column of a tile"},
    {"roofcalc banks --array 'float t[32][32]' --store 't[ty][tx]' --load 't[tx][ty]' "
     "--block 32x32 --fix -d h100",
     "find a layout that suits two accesses"},
    {"roofcalc banks --array 'half s[64][64]' --ldmatrix 's[lane % 16][lane / 16 * 8]' --fix",
     "find a swizzle for tensor cores"},
    {0},
};

static roof_status run(rf_cmd_call *call, roof_report **report) {
    roof_access_query query = rf_cmd_access_query(call);
    query.fix = rf_cmd_has(call, "fix");
    query.registers = rf_cmd_integer(call, "registers", ROOF_UNIT_COUNT, -1);
    query.other_shared = rf_cmd_integer(call, "other-shared", ROOF_UNIT_BINARY_BYTES, 0);
    rf_cmd_needs(call, "registers", "fix");
    rf_cmd_needs(call, "other-shared", "fix");
    if (rf_cmd_has(call, "peak-bandwidth"))
        rf_cmd_fail(call, "--peak-bandwidth is DRAM's, and has no bearing on shared memory");
    rf_cmd_device_list devices = rf_cmd_devices(call, rf_cmd_has(call, "registers"));
    RF_TRY(rf_cmd_status(call));
    return roof_banks_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_banks_command = {
    .name = "banks",
    .summary = "the bank conflicts of a shared memory access, and a layout without them",
    .operands = "[EXPR...]",
    .description = "Counts the passes (wavefronts) that shared memory needs for each request of a "
                   "warp, as Nsight Compute would. Write an access in C, as the kernel has it. It "
                   "may use threadIdx, blockIdx, blockDim and gridDim, and the short names tx, ty, "
                   "tz, bx, by, bz, lane and warp. With --fix, give every access to the array, "
                   "since a layout that helps one can hurt another.",
    .options = options,
    .examples = examples,
    .run = run,
};
