#include <roof/diagnose.h>

#include "command/commands.h"
#include "command/ncu.h"

#include <string.h>

static const rf_cmd_option options[] = {
    {"kernel", "NAME", "only the kernels of this name, or whose names contain it"},
    {"launch", "N", "only this launch, counted from 0"},
    {"top", "N", "how many kernels to show in full (default 1)"},
    {"baseline", "FILE", "a profile from before a change, to compare with", .repeats = true},
    {"memory", "PERCENT", "memory throughput, instead of a file"},
    {"compute", "PERCENT", "compute (SM) throughput"},
    {"dram", "PERCENT", "DRAM throughput"},
    {"occupancy", "PERCENT", "achieved occupancy"},
    {"theoretical-occupancy", "PERCENT", "theoretical occupancy"},
    {"time", "TIME", "the kernel's duration, such as 310us"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc diagnose examples/transpose_tiled.ncu.txt", "find what to fix first"},
    {"roofcalc diagnose examples/transpose_padded.ncu.txt --baseline "
     "examples/transpose_tiled.ncu.txt",
     "see what the fix gained"},
    {"roofcalc diagnose --memory 15 --compute 12 --occupancy 20",
     "diagnose from percentages alone"},
    {0},
};

static const struct {
    const char *option, *key;
    roof_unit unit;
} typed[] = {
    {"memory", "memory_throughput", ROOF_UNIT_PERCENT},
    {"compute", "compute_throughput", ROOF_UNIT_PERCENT},
    {"dram", "dram_throughput", ROOF_UNIT_PERCENT},
    {"occupancy", "achieved_occupancy", ROOF_UNIT_PERCENT},
    {"theoretical-occupancy", "theoretical_occupancy", ROOF_UNIT_PERCENT},
    {"time", "time", ROOF_UNIT_SECONDS},
};

enum { TYPED_COUNT = RF_COUNT(typed) };

static const roof_profiles *from_options(rf_cmd_call *call) {
    const char *keys[TYPED_COUNT];
    double values[TYPED_COUNT];
    if (!rf_cmd_has(call, "memory") || !rf_cmd_has(call, "compute"))
        rf_cmd_fail(call, "give a file of Nsight Compute output, or both --memory and --compute");
    if (rf_cmd_may_be_share(call, "memory") && rf_cmd_may_be_share(call, "compute"))
        rf_cmd_fail(call,
                    "--memory and --compute are percentages, and both are below 1; write 92 for "
                    "a share of 0.92, or 0.92%% if it is that small");
    rf_cmd_excludes(call, "launch", "memory");
    rf_cmd_excludes(call, "top", "memory");
    for (size_t i = 0; i < TYPED_COUNT; i++) {
        keys[i] = typed[i].key;
        values[i] = rf_cmd_quantity(call, typed[i].option, typed[i].unit, ROOF_UNKNOWN);
    }
    roof_profiles *profiles = NULL;
    if (rf_cmd_status(call) == ROOF_OK)
        roof_profiles_from_facts(rf_cmd_text(call, "kernel", NULL), keys, values, TYPED_COUNT,
                                 &profiles, rf_cmd_error(call));
    return rf_cmd_own_profiles(call, profiles);
}

static const roof_profiles *from_files(rf_cmd_call *call, rf_cmd_words paths) {
    return rf_cmd_ncu_profiles(call, rf_cmd_inputs(call, paths), paths.count);
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words files = rf_cmd_operands(call), baseline = rf_cmd_texts(call, "baseline");
    for (size_t i = 0; files.count && i < TYPED_COUNT; i++)
        if (rf_cmd_has(call, typed[i].option))
            rf_cmd_fail(call, "--%s cannot be combined with a file; give one or the other",
                        typed[i].option);
    rf_cmd_excludes(call, "top", "launch");
    roof_diagnose_query query = roof_diagnose_query_init();
    query.kernel = rf_cmd_text(call, "kernel", NULL);
    query.launch = rf_cmd_integer(call, "launch", ROOF_UNIT_COUNT, query.launch);
    query.top = rf_cmd_integer(call, "top", ROOF_UNIT_COUNT, query.top);
    rf_cmd_device_list devices = rf_cmd_devices(call, false);
    query.profiles = files.count ? from_files(call, files) : from_options(call);
    if (baseline.count)
        query.baseline = from_files(call, baseline);
    RF_TRY(rf_cmd_status(call));
    return roof_diagnose_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_diagnose_command = {
    .name = "diagnose",
    .summary = "what to fix first in a kernel, from Nsight Compute's output",
    .operands = "[FILE...]",
    .description = "Reads an Nsight Compute report (.ncu-rep or .ncu-repz), or its text or CSV "
                   "output. It names the kernel's main fault, says how to fix it, and gives the "
                   "most that the fix can gain. Files that describe the same launches are merged. "
                   "To record a report with all the metrics, run: ncu --set full -o report ./app",
    .options = options,
    .examples = examples,
    .run = run,
};
