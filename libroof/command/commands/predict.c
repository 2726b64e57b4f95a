#include "command/commands.h"

#include <roof/predict.h>

static const rf_cmd_option options[] = {
    {"kernel", "NAME", "a plain, mangled or demangled name; not needed for a single kernel"},
    {"grid", "SHAPE", "blocks in the grid, as 4096 or 128x128; without it the kernels are listed"},
    {"block", "SHAPE", "threads per block, as 256 or 32x8"},
    {"args", "LIST", "the arguments: numbers, buffers (_, f32[N], index[N]) and {structs}"},
    {"registers", "N", "registers per thread (default: from ptxas, or else an estimate)"},
    {"dynamic-shared", "BYTES", "dynamic shared memory per block; 48KB is 48 KiB"},
    {"source", "FILE", "the kernel's source, to quote its lines (default: the one beside the PTX)"},
    {"budget", "STEPS", "the most work to spend on running the kernel (default: 25M)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc predict examples/transpose.ptx", "the kernels, and the line to type for each"},
    {"roofcalc predict examples/transpose.ptx -d h100 --kernel transpose_naive --grid 128x512 "
     "--block 32x8 --args _,_,4096",
     "counts by line, a likely time, findings"},
    {"roofcalc predict examples/transpose.ptx -d t4,a100,h100 --kernel transpose_padded "
     "--grid 128x128 --block 32x8 --args 'f32[4096^2],f32[4096^2],4096'",
     "on several GPUs, with the buffers' bounds checked"},
    {0},
};

static bool names_architecture(rf_cmd_words flags) {
    static const char *const names[] = {"-arch", "--gpu-architecture", "-gencode",
                                        "--generate-code"};
    for (size_t i = 0; i < flags.count; i++)
        for (size_t k = 0; k < sizeof names / sizeof *names; k++)
            if (strncmp(flags.items[i], names[k], strlen(names[k])) == 0)
                return true;
    return false;
}

/* Returns the path of the PTX. It is for the first device, if nvcc knows that architecture. */
static const char *compile(rf_cmd_call *call, const char *path, rf_cmd_device_list devices) {
    rf_cmd_words flags = rf_cmd_passed_on(call);
    if (strcmp(path, "-") == 0 || !rf_cmd_has_tool(call, "nvcc")) {
        rf_cmd_fail(
            call,
            "%s is CUDA source, which needs a file and nvcc on the PATH; or give the output "
            "of nvcc -ptx -lineinfo",
            path);
        return NULL;
    }
    const char *output = rf_cmd_scratch_path(call, "kernel.ptx");
    const char *start[] = {"nvcc",      "-x", "cu",   "-ptx",
                           "-lineinfo", "-o", output, rf_cmd_as_operand(call, path)};
    size_t count = sizeof start / sizeof *start;
    const char **argv = rf_cmd_alloc(call, count + flags.count + 2, sizeof *argv);
    if (rf_cmd_status(call) != ROOF_OK)
        return NULL;
    memcpy(argv, start, sizeof start);
    for (size_t i = 0; i < flags.count; i++)
        argv[count++] = flags.items[i];
    if (devices.count > 0 && !names_architecture(flags)) {
        const char *architecture = roof_device_architecture(devices.items[0]);
        argv[count] = rf_cmd_printf(call, "-arch=%s%s", architecture,
                                    strcmp(architecture, "sm_90") == 0 ? "a" : "");
        if (rf_cmd_run(call, argv, "nvcc", true))
            return output;
        argv[count] = NULL;
    }
    return rf_cmd_run(call, argv, "nvcc", false) ? output : NULL;
}

static const char *listed(const roof_report *listing, const char *path) {
    const roof_value *results = roof_report_results(listing);
    return roof_value_count(results) == 1 ? roof_value_text(roof_value_find(results, path)) : NULL;
}

static const roof_input *assemble(rf_cmd_call *call, const char *path, const char *symbol,
                                  const char *target) {
    const char *argv[] = {"ptxas",
                          "-v",
                          rf_cmd_printf(call, "--gpu-name=%s", target),
                          rf_cmd_printf(call, "--entry=%s", symbol),
                          "-o",
                          rf_cmd_scratch_path(call, "kernel.cubin"),
                          rf_cmd_as_operand(call, path),
                          NULL};
    return rf_cmd_status(call) == ROOF_OK ? rf_cmd_run(call, argv, "ptxas", true) : NULL;
}

/* Asks ptxas once for each architecture, and for the PTX's own if it refuses them all. */
static void ask_ptxas(rf_cmd_call *call, const char *path, const roof_report *listing,
                      rf_cmd_device_list devices, roof_predict_query *query) {
    const char *symbol = listed(listing, "0.symbol");
    const roof_input **logs = rf_cmd_alloc(call, devices.count + 1, sizeof(const roof_input *));
    if (!symbol || !logs || query->registers > 0 || !rf_cmd_has_tool(call, "ptxas"))
        return;
    size_t count = 0;
    for (size_t i = 0; i < devices.count; i++) {
        const char *architecture = roof_device_architecture(devices.items[i]);
        size_t first = 0;
        while (strcmp(roof_device_architecture(devices.items[first]), architecture) != 0)
            first++;
        logs[count] = first == i ? assemble(call, path, symbol, architecture) : NULL;
        count += logs[count] != NULL;
    }
    if (count == 0) {
        logs[0] = assemble(call, path, symbol, listed(listing, "0.target"));
        count = logs[0] != NULL;
    }
    query->compiler_logs = logs;
    query->compiler_log_count = count;
}

/* The source that the PTX names, if it lies in the same folder. */
static const roof_input *source_beside(rf_cmd_call *call, const char *path,
                                       const roof_report *listing) {
    static const char *const endings[] = {".cu", ".cuh", ".cpp", ".py"};
    const char *named = listed(listing, "0.source");
    const char *ending = named ? strrchr(named, '.') : NULL;
    bool is_source = false;
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++)
        is_source |= strcmp(ending, endings[i]) == 0;
    if (!is_source)
        return NULL;
    const char *slash = strrchr(path, '/');
    const char *name = strrchr(named, '/') ? strrchr(named, '/') + 1 : named;
    const char *beside =
        rf_cmd_printf(call, "%.*s%s", slash ? (int)(slash - path + 1) : 0, path, name);
    return rf_cmd_input_if_any(call, beside);
}

static void ask_tools(rf_cmd_call *call, const char *path, rf_cmd_device_list devices,
                      roof_predict_query *query) {
    roof_predict_query names = *query;
    names.grid = (roof_shape){0, 0, 0};
    roof_report *listing;
    if (strcmp(path, "-") == 0 ||
        roof_predict_report(devices.items, devices.count, &names, &listing, NULL) != ROOF_OK)
        return;
    ask_ptxas(call, path, listing, devices, query);
    if (!query->source)
        query->source = source_beside(call, path, listing);
    roof_report_free(listing);
}

static roof_predict_query read_query(rf_cmd_call *call) {
    static const char *const of_a_launch[] = {"block",          "args",   "registers",
                                              "dynamic-shared", "source", "budget"};
    for (size_t i = 0; i < sizeof of_a_launch / sizeof *of_a_launch; i++)
        rf_cmd_needs(call, of_a_launch[i], "grid");
    roof_predict_query query = roof_predict_query_init();
    query.kernel = rf_cmd_text(call, "kernel", NULL);
    query.args = rf_cmd_text(call, "args", NULL);
    query.grid = rf_cmd_shape(call, "grid", query.grid);
    query.block = rf_cmd_shape(call, "block", query.block);
    query.registers = rf_cmd_integer(call, "registers", ROOF_UNIT_COUNT, query.registers);
    query.dynamic_shared = rf_cmd_integer(call, "dynamic-shared", ROOF_UNIT_BINARY_BYTES, 0);
    query.budget = rf_cmd_quantity(call, "budget", ROOF_UNIT_COUNT, query.budget);
    if (rf_cmd_has(call, "source"))
        query.source = rf_cmd_input(call, rf_cmd_text(call, "source", NULL));
    return query;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words files = rf_cmd_operands(call);
    if (files.count != 1)
        return rf_cmd_fail(call,
                           "give one file of PTX or CUDA source; see `roofcalc predict --help`");
    roof_predict_query query = read_query(call);
    rf_cmd_device_list devices = rf_cmd_devices(call, rf_cmd_has(call, "grid"));
    const char *path = files.items[0];
    query.ptx = rf_cmd_input(call, path);
    const char *ending = strrchr(path, '.');
    if (query.ptx && (strcmp(roof_input_kind(query.ptx), "cuda") == 0 ||
                      (ending && strcmp(ending, ".cu") == 0))) {
        query.source = query.source ? query.source : query.ptx;
        path = compile(call, path, devices);
        query.ptx = path ? rf_cmd_input(call, path) : NULL;
    } else if (rf_cmd_passed_on(call).count > 0) {
        rf_cmd_fail(call, "the flags after -- are for nvcc, but %s is not CUDA source", path);
    }
    if (path && rf_cmd_status(call) == ROOF_OK && rf_cmd_has(call, "grid"))
        ask_tools(call, path, devices, &query);
    if (rf_cmd_status(call) != ROOF_OK)
        return rf_cmd_status(call);
    return roof_predict_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_predict_command = {
    .name = "predict",
    .summary = "a kernel's counts, time and findings from its PTX, without a GPU",
    .operands = "FILE [-- NVCC-FLAGS]",
    .description =
        "Runs a sample of a launch's blocks through an interpreter, and answers with what Nsight "
        "Compute would show: FLOPs, sectors, bank conflicts and divergence for each source line, "
        "bytes at each level, a likely time with its bottleneck, and findings. FILE is PTX from "
        "nvcc, clang, Triton or cuobjdump -ptx, or CUDA source if nvcc is on the PATH. What "
        "depends on the contents of a buffer is listed as an assumption.",
    .options = options,
    .examples = examples,
    .passes_on = true,
    .run = run,
};
