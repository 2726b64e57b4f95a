#include "command/commands.h"
#include "command/devices.h"
#include "input/input.h"

#include <roof/calibrate.h>

/* The probe's output names its own GPU, so a default device does not apply to it. */
static const roof_device *choose_base(rf_cmd_call *call, const roof_calibrate_query *query) {
    bool probed = false;
    for (size_t i = 0; i < query->input_count; i++)
        probed |= rf_input_is(query->inputs[i], "probe");
    rf_cmd_device_list devices = probed ? rf_cmd_devices_named(call, rf_cmd_texts(call, "device"))
                                        : rf_cmd_devices(call, false);
    if (devices.count > 1)
        rf_cmd_fail(call, "calibrate takes one device, not %zu", devices.count);
    return devices.count ? devices.items[0] : NULL;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words paths = rf_cmd_operands(call);
    const roof_input **inputs = rf_cmd_inputs(call, paths);
    roof_calibrate_query query = roof_calibrate_query_init();
    query.inputs = inputs;
    query.input_count = paths.count;
    query.precision = rf_cmd_text(call, "precision", NULL);
    query.name = rf_cmd_text(call, "name", NULL);
    rf_cmd_needs(call, "name", "save");
    const roof_device *base = rf_cmd_status(call) == ROOF_OK ? choose_base(call, &query) : NULL;
    RF_TRY(rf_cmd_status(call));

    if (rf_cmd_has(call, "save")) {
        roof_device *device = NULL;
        roof_status status = roof_calibrate_device(base, &query, &device, rf_cmd_error(call));
        if (status != ROOF_OK)
            return status;
        rf_cmd_save_device(call, rf_cmd_own_device(call, device), rf_cmd_text(call, "save", NULL));
    }
    RF_TRY(rf_cmd_status(call));
    return roof_calibrate_report(base, &query, report, rf_cmd_error(call));
}

const rf_command rf_calibrate_command = {
    .name = "calibrate",
    .summary = "fit what your GPU really achieves, from the probe or your own timings",
    .operands = "FILE...",
    .description =
        "Fits achievable bandwidths, FLOP rates, launch cost and link speeds, each with a 95% "
        "confidence interval, and can save them as a device for --device. A file is the output of "
        "the probe (`make probe`), a table of kernels (flops, bytes, time; optionally precision, "
        "cores, level) or a table of copies (direction, bytes, time; optionally host_memory). For "
        "a table, --device names the GPU that it was timed on.",
    .options =
        (const rf_cmd_option[]){
            {"save", "FILE", "write the calibrated device to this YAML file"},
            {"name", "TEXT", "the name of the saved device"},
            {"precision", "TYPE",
             "the precision of kernels whose row does not give one (default fp32)"},
            {0},
        },
    .examples =
        (const rf_cmd_example[]){
            {"roofcalc calibrate examples/probe-h100.csv --save my-gpu.yaml",
             "calibrate from the probe's output, to use as --device my-gpu.yaml"},
            {"roofcalc calibrate examples/timings.csv --device h100",
             "calibrate from the times of your own kernels"},
            {0},
        },
    .run = run,
};
