#include "command/commands.h"

#include "base/quantity.h"

#include <roof/occupancy.h>

static const rf_cmd_option options[] = {
    {"block", "SHAPE",
     "threads per block, such as 256 or 32x8 (default: the kernel's launch bounds, or else the "
     "best size)",
     "threads"},
    {"registers", "N", "registers per thread (default: not counted)", "regs"},
    {"static-shared", "BYTES", "static shared memory per block; here a KB is 1024 bytes", "shared"},
    {"dynamic-shared", "BYTES", "dynamic shared memory per block"},
    {"barriers", "N", "named barriers per block (default: 1)"},
    {"carveout", "PERCENT",
     "the preferred shared memory carveout, as a percentage (default: no preference)"},
    {"no-opt-in", NULL, "keep the limit of 48 KiB of shared memory per block"},
    {"grid", "SHAPE", "blocks in the grid, to count the waves and show the tail effect"},
    {"rules", "hardware|textbook",
     "the textbook's rules do not round allocations up or reserve any shared memory (default "
     "hardware)"},
    {"kernel", "NAME", "show only the kernels whose names contain this"},
    {"baseline", "FILE", "an earlier build, to show the kernels whose occupancy or spills changed"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc occupancy -d a100 --block 256 --registers 64", "find what limits a launch"},
    {"roofcalc occupancy -d h100 --block 32x8 --registers 40 --shared 32KB --grid 1000",
     "count a grid's waves, and see its tail"},
    {"roofcalc occupancy -d sm_75,sm_86,sm_90 --registers 96",
     "find the best block size on three architectures"},
    {"roofcalc occupancy examples/compiled/after.fatbin",
     "list a binary's kernels, the worst first"},
    {"roofcalc occupancy examples/compiled/after.fatbin --baseline examples/compiled/before.fatbin",
     "see which kernels a new build made worse"},
    {"roofcalc occupancy examples/ptxas.log --block 256", "check every kernel in a compiler's log"},
    {"roofcalc occupancy -d h100 examples/launches.csv", "check a table of launches"},
    {0},
};

static double volume(rf_cmd_call *call, const char *name) {
    if (!rf_cmd_has(call, name))
        return ROOF_UNKNOWN;
    return rf_shape_volume(rf_cmd_shape(call, name, (roof_shape){1, 1, 1}));
}

static int32_t read_threads(rf_cmd_call *call) {
    const roof_shape one = {1, 1, 1};
    roof_shape grid = rf_cmd_shape(call, "grid", one), block = rf_cmd_shape(call, "block", one);
    roof_launch_check_shapes(grid, block, rf_cmd_error(call));
    double threads = volume(call, "block");
    if (threads > INT32_MAX)
        rf_cmd_fail(call, "--block: %s is too many threads", rf_cmd_text(call, "block", ""));
    return threads <= INT32_MAX ? (int32_t)threads : -1;
}

static int32_t read_carveout(rf_cmd_call *call) {
    if (strcmp(rf_cmd_text(call, "carveout", "-1"), "-1") == 0)
        return -1;
    double percent = 100 * rf_cmd_quantity(call, "carveout", ROOF_UNIT_PERCENT, 0);
    if (percent > 100 || fabs(percent - round(percent)) > 1e-9) {
        rf_cmd_fail(call, "--carveout takes a whole percentage from 0 to 100, such as 50");
        return -1;
    }
    return (int32_t)round(percent);
}

static roof_launch read_launch(rf_cmd_call *call) {
    roof_launch launch = roof_launch_init();
    launch.threads = read_threads(call);
    launch.registers = rf_cmd_integer(call, "registers", ROOF_UNIT_COUNT, launch.registers);
    launch.static_shared = rf_cmd_integer(call, "static-shared", ROOF_UNIT_BINARY_BYTES, 0);
    launch.dynamic_shared = rf_cmd_integer(call, "dynamic-shared", ROOF_UNIT_BINARY_BYTES, 0);
    launch.barriers = rf_cmd_integer(call, "barriers", ROOF_UNIT_COUNT, launch.barriers);
    launch.carveout = read_carveout(call);
    launch.opt_in = !rf_cmd_has(call, "no-opt-in");
    if (strcmp(rf_cmd_text(call, "rules", "hardware"), "textbook") == 0)
        launch.rules = ROOF_RULES_TEXTBOOK;
    return launch;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words files = rf_cmd_operands(call);
    roof_launch launch = read_launch(call);
    roof_occupancy_query query = roof_occupancy_query_init();
    query.launch = &launch;
    query.grid = volume(call, "grid");
    query.kernel = rf_cmd_text(call, "kernel", NULL);
    if (!files.count && launch.threads < 0 && launch.registers < 0 && !launch.static_shared &&
        !launch.dynamic_shared)
        rf_cmd_fail(
            call,
            "give a launch, such as --block 256 --registers 64, or a binary, a compiler log or a "
            "table; see `roofcalc occupancy --help`");
    if (rf_cmd_has(call, "peak-flops") || rf_cmd_has(call, "peak-bandwidth"))
        rf_cmd_fail(call, "--peak-flops and --peak-bandwidth have no bearing on occupancy");
    rf_cmd_device_list devices = rf_cmd_devices(call, !files.count);

    query.inputs = rf_cmd_inputs(call, files);
    query.input_count = files.count;
    if (rf_cmd_has(call, "baseline"))
        query.baseline = rf_cmd_input(call, rf_cmd_text(call, "baseline", NULL));
    RF_TRY(rf_cmd_status(call));
    return roof_occupancy_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_occupancy_command = {
    .name = "occupancy",
    .summary = "how many blocks and warps fit on an SM, and what limits them",
    .operands = "[FILE...]",
    .description =
        "Counts the blocks of a kernel that one SM holds, as the CUDA runtime does. Give the block "
        "size, registers and shared memory as options, or give compiled code (a program, library, "
        "archive, object, fatbin or cubin), the output of `nvcc -Xptxas -v` or `cuobjdump "
        "-res-usage`, or a table whose columns are named like the options. Options fill in what a "
        "file does not say. Without --device, each kernel uses the architecture that it was built "
        "for. For a check in CI, add --baseline OLD --require regressed=false.",
    .options = options,
    .examples = examples,
    .run = run,
};
