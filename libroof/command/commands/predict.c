#include "command/commands.h"

#include "command/predict_tools.h"
#include "command/sweep.h"
#include "predict/tuning.h"

static const rf_cmd_option options[] = {
    {"kernel", "NAME", "the kernel's name, mangled or not, if the file has more than one"},
    {"grid", "SHAPE",
     "blocks in the grid, such as 4096 or 128x128; without a grid, the kernels are listed"},
    {"block", "SHAPE", "threads per block, such as 256 or 32x8", "threads"},
    {"args", "LIST",
     "the kernel's arguments, in order or as name=value. For a pointer write _, or f32[N] to have "
     "its bounds checked, or index[N] if it holds indices. A struct goes in braces, and a tensor "
     "map is written as tensormap(bf16[4096x4096],box=128x64)"},
    {"registers", "N", "registers per thread (default: from ptxas, or else an estimate)", "regs"},
    {"spill-stores", "BYTES",
     "the bytes of spill stores that ptxas -v reports (default: from ptxas)"},
    {"spill-loads", "BYTES",
     "the bytes of spill loads that ptxas -v reports (default: from ptxas)"},
    {"dynamic-shared", "BYTES", "dynamic shared memory per block; here a KB is 1024 bytes"},
    {"source", "FILE", "the kernel's source, to quote its lines (default: the one beside the PTX)"},
    {"baseline", "FILE",
     "compare with an earlier PTX, source or binary at the same launch, or with a saved JSON "
     "answer"},
    {"sweep", "TABLE",
     "a table of launches to predict and rank; a column is named after an option, or is ptx for a "
     "file, or -DNAME for a macro"},
    {"nvcc", "FLAGS", "flags for compiling CUDA source, as in '-DTILE=32'; they may also follow --",
     .repeats = true},
    {"headers", NULL,
     "show inlined code from headers at its own lines, not at the line that calls it"},
    {"budget", "STEPS", "the most work to spend on running the kernel (default: 25M)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc predict examples/transpose.ptx", "list the kernels, with a command for each"},
    {"roofcalc predict examples/transpose.ptx -d h100 --kernel transpose_naive --grid 128x512 "
     "--block 32x8 --args _,_,4096",
     "predict one launch"},
    {"roofcalc predict examples/transpose.ptx -d t4,a100,h100 --kernel transpose_padded "
     "--grid 128x128 --block 32x8 --args 'f32[4096^2],f32[4096^2],4096'",
     "compare GPUs, and check the buffers' bounds"},
    {"roofcalc predict examples/transpose.ptx -d h100 --args _,_,n=4096 --sweep "
     "examples/transpose-sweep.csv",
     "rank several launches"},
    {0},
};

static roof_predict_query read_query(rf_cmd_call *call) {
    static const char *const of_a_launch[] = {"block",          "args",    "registers",
                                              "dynamic-shared", "budget",  "spill-stores",
                                              "spill-loads",    "headers", "baseline"};
    for (size_t i = 0; i < RF_COUNT(of_a_launch) && !rf_cmd_has(call, "sweep"); i++)
        rf_cmd_needs(call, of_a_launch[i], "grid");
    roof_predict_query query = roof_predict_query_init();
    query.kernel = rf_cmd_text(call, "kernel", NULL);
    query.args = rf_cmd_text(call, "args", NULL);
    query.grid = rf_cmd_shape(call, "grid", query.grid);
    query.block = rf_cmd_shape(call, "block", query.block);
    query.registers = rf_cmd_integer(call, "registers", ROOF_UNIT_COUNT, query.registers);
    query.dynamic_shared = rf_cmd_integer(call, "dynamic-shared", ROOF_UNIT_BINARY_BYTES, 0);
    query.spill_stores = rf_cmd_integer(call, "spill-stores", ROOF_UNIT_BYTES, query.spill_stores);
    query.spill_loads = rf_cmd_integer(call, "spill-loads", ROOF_UNIT_BYTES, query.spill_loads);
    query.headers = rf_cmd_has(call, "headers");
    query.budget = rf_cmd_quantity(call, "budget", ROOF_UNIT_COUNT, query.budget);
    if (rf_cmd_has(call, "source"))
        query.source = rf_cmd_input(call, rf_cmd_text(call, "source", NULL));
    return query;
}

/* The baseline's answer as JSON. Its registers and its source are its own. A file with one kernel
 * is paired with this one, whatever that is called. */
static const char *predict_baseline(rf_cmd_call *call, const char *path, rf_cmd_device_list devices,
                                    roof_predict_query query) {
    const roof_input *input = rf_cmd_input(call, path);
    if (!input || rf_str_starts(rf_str_trim(input->text), "{"))
        return input ? input->text.data : NULL;
    roof_report *report = NULL;
    const roof_input *source = query.source;
    query.source = NULL;
    query.registers = query.spill_stores = query.spill_loads = -1;
    bool compiles = rf_is_cuda_source(input);
    rf_predict_load(call, path, compiles ? rf_predict_flags(call) : (rf_cmd_words){0}, devices,
                    "-baseline", &query);
    rf_kernel_origin only;
    if (query.ptx &&
        rf_kernel_origin_of(query.ptx, NULL, devices.items[0]->compute_capability, &only))
        query.kernel = NULL;
    rf_predict_look_into(call, path, devices, "-baseline", &query);
    query.source = query.source ? query.source : source;
    if (rf_cmd_status(call) == ROOF_OK)
        roof_predict_report(devices.items, devices.count, &query, &report, rf_cmd_error(call));
    const char *text = rf_cmd_render(call, report, "json");
    roof_report_free(report);
    return text;
}

static roof_status compare(rf_cmd_call *call, rf_cmd_device_list devices, roof_predict_query query,
                           roof_report **report) {
    const char *path = rf_cmd_text(call, "baseline", NULL);
    const char *answer = predict_baseline(call, path, devices, query);
    if (rf_cmd_status(call) == ROOF_OK)
        rf_predict_compare(*report, path, rf_str_of(answer), rf_cmd_error(call));
    if (rf_cmd_status(call) == ROOF_OK)
        return ROOF_OK;
    rf_cmd_blame(call, "baseline");
    roof_report_free(*report);
    *report = NULL;
    return rf_cmd_status(call);
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words files = rf_cmd_operands(call);
    bool sweeps = rf_cmd_has(call, "sweep");
    if (files.count > 1 || (files.count == 0 && !sweeps))
        return rf_cmd_fail(
            call,
            "give one file of PTX, CUDA source or compiled code; see `roofcalc predict --help`");
    rf_cmd_excludes(call, "sweep", "baseline");
    roof_predict_query query = read_query(call);
    rf_cmd_device_list devices = rf_cmd_devices(call, sweeps || rf_cmd_has(call, "grid"));
    if (sweeps)
        return rf_cmd_sweep(call, files.count ? files.items[0] : NULL, devices, &query, report);
    rf_predict_load(call, files.items[0], rf_predict_flags(call), devices, "", &query);
    rf_predict_look_into(call, files.items[0], devices, "", &query);
    RF_TRY(rf_cmd_status(call));
    RF_TRY(roof_predict_report(devices.items, devices.count, &query, report, rf_cmd_error(call)));
    query.compiler_log_count = query.cubin_count = 0;
    return rf_cmd_has(call, "baseline") ? compare(call, devices, query, report) : ROOF_OK;
}

const rf_command rf_predict_command = {
    .name = "predict",
    .summary = "a kernel's counts, time and findings from its PTX, without a GPU",
    .operands = "FILE [-- NVCC-FLAGS]",
    .description =
        "Runs a sample of a launch's blocks through an interpreter, and answers with what Nsight "
        "Compute would show: FLOPs, sectors, bank conflicts and divergence for each source line, "
        "bytes at each level, a likely time with its bottleneck, and findings. FILE is PTX from "
        "nvcc, clang, Triton or cuobjdump -ptx, an object file, library or executable that holds "
        "PTX, or CUDA source if nvcc is on the PATH. What "
        "depends on the contents of a buffer is listed as an assumption.",
    .options = options,
    .examples = examples,
    .passes_on = true,
    .run = run,
};
