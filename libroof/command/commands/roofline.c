#include <roof/roofline.h>

#include "command/commands.h"
#include "command/kernel.h"
#include "input/input.h"

static const rf_cmd_option options[] = {
    {"flops", "N", "floating-point operations; a fused multiply-add counts as two"},
    {"bytes", "SIZE", "bytes read from and written to DRAM"},
    RF_CMD_KERNEL_OPTIONS,
    {"l2-bytes", "SIZE", "bytes that pass through the L2 cache, to add its roof"},
    {"l1-bytes", "SIZE", "bytes that pass through the L1 cache, to add its roof"},
    {"name", "TEXT", "what to call the kernel in the answer and on the chart", "kernel"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc --device a100 --flops 2e9 --bytes 8e9",
     "find what limits a kernel, and its least time"},
    {"roofcalc -d a100 --flops 2G --bytes 8GB --time 10ms",
     "see how much a timed kernel can still gain"},
    {"roofcalc -d a100,h100 --precision bf16 --flops '2*4096^3' --bytes 100MB", "compare two GPUs"},
    {"roofcalc -d h100 --flops 17G --bytes 48MB --l2-bytes 2.1GB --l1-bytes 43GB",
     "find which level of memory is the limit"},
    {"roofcalc -d h100 examples/kernels.csv --plot kernels.svg", "draw many kernels on one chart"},
    {"roofcalc --peak-flops 200G --peak-bandwidth 100GB/s --flops 36 --bytes 28",
     "use any machine's peak rates"},
    {0},
};

static roof_kernel read_kernel(rf_cmd_call *call) {
    roof_kernel kernel = roof_kernel_init();
    kernel.name = rf_cmd_text(call, "name", NULL);
    kernel.precision = rf_cmd_text(call, "precision", NULL);
    kernel.accumulate = rf_cmd_text(call, "accumulate", NULL);
    kernel.cores = rf_cmd_cores(call);
    kernel.flops = rf_cmd_quantity(call, "flops", ROOF_UNIT_FLOPS, ROOF_UNKNOWN);
    kernel.bytes = rf_cmd_quantity(call, "bytes", ROOF_UNIT_BYTES, ROOF_UNKNOWN);
    kernel.l2_bytes = rf_cmd_quantity(call, "l2-bytes", ROOF_UNIT_BYTES, ROOF_UNKNOWN);
    kernel.l1_bytes = rf_cmd_quantity(call, "l1-bytes", ROOF_UNIT_BYTES, ROOF_UNKNOWN);
    kernel.time = rf_cmd_quantity(call, "time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    return kernel;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    roof_kernel kernel = read_kernel(call);
    roof_roofline_query query = roof_roofline_query_init();
    query.kernel = &kernel;
    rf_cmd_words files = rf_cmd_operands(call);
    if (files.count > 1)
        rf_cmd_fail(call, "'%s' is one operand too many: roofline takes one table of kernels",
                    files.items[1]);
    else if (files.count == 1 && rf_cmd_has(call, "flops") && rf_cmd_has(call, "bytes"))
        rf_cmd_fail(call,
                    "'%s' is out of place: give --flops and --bytes, or a table, but not both",
                    files.items[0]);
    else if (files.count == 1)
        query.table = rf_cmd_input(call, files.items[0]);
    else if (!rf_cmd_has(call, "flops") || !rf_cmd_has(call, "bytes"))
        rf_cmd_fail(call,
                    "%s is missing; give --flops and --bytes, or a table of kernels. `roofcalc "
                    "op` works them out from a shape",
                    rf_cmd_has(call, "flops") ? "--bytes" : "--flops");
    /* A file for another command is told so before it is asked for a device. */
    bool misplaced = query.table && !rf_input_is(query.table, "text");
    rf_cmd_device_list devices = rf_cmd_devices(call, !misplaced);
    RF_TRY(rf_cmd_status(call));
    return roof_roofline_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_roofline_command = {
    .name = "roofline",
    .summary = "whether a kernel is memory-bound or compute-bound, and its least time",
    .operands = "[KERNELS.csv]",
    .description = "Places a kernel on a GPU's roofline, from the FLOPs that it does and the bytes "
                   "that it moves. It is the default command. FP32 and FP64 use the peak of the "
                   "CUDA cores, and other precisions the dense peak of the tensor cores. A table "
                   "of kernels has the columns flops and bytes, and may also have name, time, "
                   "precision, cores, accumulate, l2_bytes, l1_bytes and calls.",
    .options = options,
    .examples = examples,
    .run = run,
};
