#include <roof/timeline.h>

#include "command/commands.h"
#include "command/ncu.h"
#include "input/input.h"

/* Without nsys, or for a report on standard input, the library says how to export it. */
static bool can_export(const rf_cmd_call *call, const char *path) {
    return strcmp(path, "-") != 0 && rf_cmd_has_tool(call, "nsys");
}

static const roof_input *exported(rf_cmd_call *call, const char *path, size_t number) {
    const char *database =
        rf_cmd_scratch_path(call, rf_cmd_printf(call, "export-%zu.sqlite", number + 1));
    if (!database)
        return NULL;
    const char *argv[] = {
        "nsys", "export", "--type", "sqlite", "--output", database, rf_cmd_as_operand(call, path),
        NULL};
    return rf_cmd_run(call, argv, "nsys export", false) ? rf_cmd_input(call, database) : NULL;
}

/* The files of one run. */
typedef struct files {
    const roof_input **timelines, **profiles;
    const char **origins; /* by timeline: the report that it was exported from, or NULL */
    size_t timeline_count, profile_count;
} files;

static files open_files(rf_cmd_call *call, rf_cmd_words paths, size_t first_number) {
    files run = {rf_cmd_alloc(call, paths.count + 1, sizeof(const roof_input *)),
                 rf_cmd_alloc(call, paths.count + 1, sizeof(const roof_input *)),
                 rf_cmd_alloc(call, paths.count + 1, sizeof(const char *))};
    for (size_t i = 0; i < paths.count && rf_cmd_status(call) == ROOF_OK; i++) {
        const roof_input *input = rf_cmd_input(call, paths.items[i]);
        if (input && (rf_input_is(input, "ncu") || rf_input_is(input, "ncu-report"))) {
            run.profiles[run.profile_count++] = input;
        } else if (input && rf_input_is(input, "nsys-report") && can_export(call, paths.items[i])) {
            run.origins[run.timeline_count] = paths.items[i];
            run.timelines[run.timeline_count++] = exported(call, paths.items[i], first_number + i);
        } else {
            run.timelines[run.timeline_count++] = input;
        }
    }
    return run;
}

/* A message about a temporary export names the report that it was made from. */
static void name_origin(rf_cmd_call *call, const roof_error *error, const files *run) {
    for (size_t i = 0; i < run->timeline_count; i++) {
        const char *name = roof_input_name(run->timelines[i]);
        if (run->origins[i] && strncmp(error->message, name, strlen(name)) == 0)
            rf_cmd_fail(call, "%s%s", run->origins[i], error->message + strlen(name));
    }
}

static void set_files(rf_cmd_call *call, const files *now, const files *before,
                      roof_timeline_query *query) {
    query->inputs = now->timelines;
    query->input_count = now->timeline_count;
    query->baseline = before->timelines;
    query->baseline_count = before->timeline_count;
    if (before->profile_count > 0)
        rf_cmd_fail(call, "--baseline takes a timeline; 'roofcalc diagnose --baseline' compares "
                          "the output of Nsight Compute");
    if (now->profile_count == 0)
        return;
    if (now->timeline_count > 0 || rf_input_is(now->profiles[0], "ncu-report")) {
        query->profiles = rf_cmd_ncu_profiles(call, now->profiles, now->profile_count);
    } else {
        /* The library names the command that they are meant for. */
        query->inputs = now->profiles;
        query->input_count = now->profile_count;
    }
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words paths = rf_cmd_operands(call), program = rf_cmd_passed_on(call);
    bool has_peaks = rf_cmd_has(call, "peak-flops") || rf_cmd_has(call, "peak-bandwidth");
    roof_timeline_query query = roof_timeline_query_init();
    query.program = program.items;
    query.program_count = program.count;
    query.from = rf_cmd_quantity(call, "from", ROOF_UNIT_SECONDS, query.from);
    query.to = rf_cmd_quantity(call, "to", ROOF_UNIT_SECONDS, query.to);
    query.top = (size_t)rf_cmd_integer(call, "top", ROOF_UNIT_COUNT, (int32_t)query.top);
    query.device_is_fallback = !rf_cmd_has(call, "device") && !has_peaks;
    query.progress = rf_cmd_progress(call).report;
    query.progress_context = rf_cmd_progress(call).context;
    files now = open_files(call, paths, 0);
    files before = open_files(call, rf_cmd_texts(call, "baseline"), paths.count);
    RF_TRY(rf_cmd_status(call));
    if (has_peaks && !(now.timeline_count > 0 && rf_input_is(now.timelines[0], "torch-trace")))
        rf_cmd_fail(call, "a timeline uses neither --peak-flops nor --peak-bandwidth, unless it is "
                          "PyTorch's; --device gives the link's bandwidth");
    rf_cmd_device_list devices = rf_cmd_devices(call, false);
    set_files(call, &now, &before, &query);
    RF_TRY(rf_cmd_status(call));
    roof_error error;
    roof_status status = roof_timeline_report(devices.items, devices.count, &query, report, &error);
    if (status == ROOF_OK)
        return ROOF_OK;
    name_origin(call, &error, &now);
    name_origin(call, &error, &before);
    if (rf_cmd_status(call) == ROOF_OK)
        *rf_cmd_error(call) = error;
    return status;
}

static const rf_cmd_option options[] = {
    {"baseline", "FILE", "a file of an earlier run, to compare with", .repeats = true},
    {"from", "TIME", "leave out what starts before this time, such as a warm-up"},
    {"to", "TIME", "leave out what starts after this time"},
    {"top", "N", "the rows to show of each table (default 5)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc timeline examples/timeline/pageable_*.csv", "find where a run's time goes"},
    {"roofcalc timeline examples/timeline/head.json.gz", "put PyTorch's operators on the roofline"},
    {"roofcalc timeline examples/timeline/head_padded.json.gz --baseline "
     "examples/timeline/head.json.gz",
     "see what a change did"},
    {"roofcalc timeline examples/timeline/serial_*.csv --plot serial.svg",
     "draw the timeline of each stream"},
    {"roofcalc timeline examples/timeline/overlapped_*.csv --require 'busy_share>=90%'",
     "fail if the GPU sits idle"},
    {0},
};

const rf_command rf_timeline_command = {
    .name = "timeline",
    .summary = "where a whole run's time goes, from PyTorch or Nsight Systems",
    .operands = "FILE... [-- PROGRAM ARGUMENT...]",
    .description =
        "Says where the time goes, what to fix first and the most that the run can gain. Give a "
        "trace of PyTorch's profiler, plain or gzipped, or one for each rank. Or give the files of "
        "one run of Nsight Systems: an .nsys-rep (if nsys is on the PATH), its SQLite export, or "
        "the summaries and traces of 'nsys stats', as text or CSV. Add Nsight Compute's output to "
        "rank the kernels by gain. A program after -- is not run; it goes into the ncu commands "
        "that are printed.",
    .options = options,
    .examples = examples,
    .passes_on = true,
    .run = run,
};
