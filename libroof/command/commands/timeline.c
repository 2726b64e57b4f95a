#include <roof/timeline.h>

#include "command/commands.h"
#include "command/ncu.h"

static bool is_kind(const roof_input *input, const char *kind) {
    return strcmp(roof_input_kind(input), kind) == 0;
}

/* Without nsys, or for a report on standard input, the library says how to export it. */
static bool can_export(const rf_cmd_call *call, const char *path) {
    return strcmp(path, "-") != 0 && rf_cmd_has_tool(call, "nsys");
}

static const roof_input *exported(rf_cmd_call *call, const char *path, size_t number) {
    const char *database =
        rf_cmd_scratch_path(call, rf_cmd_printf(call, "export-%zu.sqlite", number + 1));
    if (!database)
        return NULL;
    const char *argv[] = {"nsys", "export", "--type", "sqlite", "--output", database, path, NULL};
    return rf_cmd_run(call, argv, "nsys export", false) ? rf_cmd_input(call, database) : NULL;
}

/* A message about a temporary export names the report that it was made from. */
static roof_status fail_with(rf_cmd_call *call, const roof_error *error,
                             const roof_timeline_query *query, const char *const *origins) {
    for (size_t i = 0; i < query->input_count; i++) {
        const char *name = roof_input_name(query->inputs[i]);
        if (origins[i] && strncmp(error->message, name, strlen(name)) == 0)
            return rf_cmd_fail(call, "%s%s", origins[i], error->message + strlen(name));
    }
    return rf_cmd_fail(call, "%s", error->message);
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words paths = rf_cmd_operands(call), program = rf_cmd_passed_on(call);
    const roof_input **timelines = rf_cmd_alloc(call, paths.count + 1, sizeof(const roof_input *));
    const roof_input **profiles = rf_cmd_alloc(call, paths.count + 1, sizeof(const roof_input *));
    const char **origins = rf_cmd_alloc(call, paths.count + 1, sizeof *origins);
    size_t profile_count = 0;
    roof_timeline_query query = roof_timeline_query_init();
    query.inputs = timelines;
    query.program = program.items;
    query.program_count = program.count;
    query.from = rf_cmd_quantity(call, "from", ROOF_UNIT_SECONDS, query.from);
    query.to = rf_cmd_quantity(call, "to", ROOF_UNIT_SECONDS, query.to);
    query.top = (size_t)rf_cmd_integer(call, "top", ROOF_UNIT_COUNT, (int32_t)query.top);
    query.device_is_fallback = !rf_cmd_has(call, "device");
    if (rf_cmd_has(call, "peak-flops") || rf_cmd_has(call, "peak-bandwidth"))
        rf_cmd_fail(call,
                    "a timeline uses neither --peak-flops nor --peak-bandwidth; --device gives "
                    "the link's bandwidth");
    rf_cmd_device_list devices = rf_cmd_devices(call, false);
    for (size_t i = 0; i < paths.count && rf_cmd_status(call) == ROOF_OK; i++) {
        const roof_input *input = rf_cmd_input(call, paths.items[i]);
        if (input && (is_kind(input, "ncu") || is_kind(input, "ncu-report"))) {
            profiles[profile_count++] = input;
        } else if (input && is_kind(input, "nsys-report") && can_export(call, paths.items[i])) {
            origins[query.input_count] = paths.items[i];
            timelines[query.input_count++] = exported(call, paths.items[i], i);
        } else {
            timelines[query.input_count++] = input;
        }
    }
    if (query.input_count == 0 && profile_count > 0) {
        /* The library names the command that they are meant for. */
        query.inputs = profiles;
        query.input_count = profile_count;
    } else if (profile_count > 0) {
        query.profiles = rf_cmd_ncu_profiles(call, profiles, profile_count);
    }
    if (rf_cmd_status(call) != ROOF_OK)
        return rf_cmd_status(call);
    roof_error error;
    roof_status status = roof_timeline_report(devices.items, devices.count, &query, report, &error);
    return status == ROOF_OK ? ROOF_OK : fail_with(call, &error, &query, origins);
}

static const rf_cmd_option options[] = {
    {"from", "TIME", "leave out what starts earlier, such as a warm-up"},
    {"to", "TIME", "leave out what starts later"},
    {"top", "N", "the rows to show of each table (default 5)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc timeline examples/timeline/pageable_*.csv", "find where a run's time goes"},
    {"roofcalc timeline examples/timeline/serial_*.csv --plot serial.svg", "draw it by stream"},
    {"roofcalc timeline examples/timeline/overlapped_*.csv --require 'busy_share>=90%'",
     "fail if the GPU sits idle"},
    {0},
};

const rf_command rf_timeline_command = {
    .name = "timeline",
    .summary = "where a whole run's time goes, from Nsight Systems",
    .operands = "FILE... [-- PROGRAM ARGUMENT...]",
    .description =
        "Says who waits for whom, what to fix first and the most that the run can gain. The files "
        "are of one run: an .nsys-rep (if nsys is on the PATH), its SQLite export, or the "
        "summaries "
        "and traces of 'nsys stats', as text or CSV. Add Nsight Compute's output to rank the "
        "kernels "
        "by gain. A program after -- is not run; it goes into the ncu commands that are printed.",
    .options = options,
    .examples = examples,
    .passes_on = true,
    .run = run,
};
