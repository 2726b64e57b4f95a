#include "command/commands.h"

#include "binary/elf.h"
#include "command/predict_tools.h"
#include "dryrun/dryrun.h"
#include "report/report.h"

static const double DEFAULT_TIMEOUT = 30;

static const rf_cmd_option options[] = {
    {"nvcc", "FLAGS", "flags for building the sources, as in '-O3 -DN=4096 -lcublas'",
     .repeats = true},
    {"timeout", "TIME",
     "stop the program after this long, and answer for the run so far (default: 30s)"},
    {"top", "N", "rows of each table to show (default: 5)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc dry-run -d h100 app.cu -- 4096",
     "build app.cu, and profile its run with the argument 4096"},
    {"roofcalc dry-run -d t4,a100,h100 main.cu kernels.cu --nvcc '-O3 -Iinclude'",
     "compare three GPUs"},
    {"roofcalc dry-run -d a100 ./app",
     "profile a program that was built with -cudart shared -lineinfo"},
    {0},
};

/* CUDA 13 dropped these names, which older programs and many benchmark suites still use. */
static const char *const old_names[] = {"-DcudaThreadSynchronize=cudaDeviceSynchronize",
                                        "-DcudaThreadExit=cudaDeviceReset"};

static bool is_for_nvcc(const char *path) {
    static const char *const endings[] = {".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"};
    for (size_t i = 0; i < RF_COUNT(endings); i++)
        if (rf_str_ends(rf_str_of(path), endings[i]))
            return true;
    return false;
}

/* Returns the program, and adds to `flags` what it took to build it. Lazy binding lets it start
 * although the stand-in lacks some functions, and -g1 gives the lines of its launches. */
static const char *build(rf_cmd_call *call, rf_cmd_words files, const roof_device *device,
                         rf_cmd_words *flags) {
    const char *program = rf_cmd_scratch_path(call, "program");
    rf_cmd_words line =
        RF_CMD_WORDS("nvcc", "-lineinfo", "-Xcompiler=-g1", "-Xlinker=-zlazy", "-o", program);
    for (size_t i = 0; i < files.count; i++)
        line = rf_cmd_joined(call, line, RF_CMD_WORDS(rf_cmd_as_operand(call, files.items[i])));
    line = rf_cmd_joined(call, rf_cmd_joined(call, line, *flags), RF_CMD_WORDS("-cudart=shared"));
    const char *number = rf_nvcc_target(call, device) + strlen("sm_");
    const char *target = rf_cmd_printf(call, "-gencode=arch=compute_%s,code=[sm_%s,compute_%s]",
                                       number, number, number);
    rf_cmd_words targeted =
        rf_names_architecture(*flags) ? line : rf_cmd_joined(call, line, RF_CMD_WORDS(target));
    if (rf_cmd_run(call, targeted.items, "nvcc", true))
        return program;
    rf_cmd_words old = {old_names, RF_COUNT(old_names)};
    *flags = rf_cmd_joined(call, *flags, old);
    /* Failing that, nvcc may not know the architecture. */
    bool built = rf_cmd_run(call, rf_cmd_joined(call, targeted, old).items, "nvcc", true) ||
                 rf_cmd_run(call, rf_cmd_joined(call, line, old).items, "nvcc", false);
    return built ? program : NULL;
}

/* Such a program would not reach the stand-in, and might reach a real GPU. */
static bool links_runtime_statically(const roof_input *program) {
    rf_source source;
    rf_elf elf;
    rf_str names = {"", 0};
    if (rf_source_open(program, &source, NULL) != ROOF_OK)
        return false;
    bool has_code = rf_elf_open(&source, &elf, NULL) == ROOF_OK && rf_elf_find(&elf, ".nv_fatbin");
    if (has_code) {
        rf_section section = rf_elf_section(&elf, rf_elf_find(&elf, ".dynstr"));
        rf_elf_load(&elf, &section, &names, NULL);
    }
    bool is_static = has_code && !rf_str_contains(names, "libcudart.so");
    rf_elf_close(&elf);
    rf_source_close(&source);
    return is_static;
}

static void check_program(rf_cmd_call *call, rf_cmd_words files, const roof_input *program) {
    if (rf_cmd_has(call, "nvcc"))
        rf_cmd_fail(call, "--nvcc is for sources, and %s is not one", files.items[0]);
    else if (!rf_input_is(program, "binary") && !rf_str_starts(program->text, "#!"))
        rf_input_refuse(program, "dry-run", "a .cu file or a program", rf_cmd_error(call));
    else if (links_runtime_statically(program))
        rf_cmd_fail(call,
                    "%s has the CUDA runtime linked statically; rebuild it with nvcc -cudart "
                    "shared, or give its sources",
                    files.items[0]);
}

typedef struct session {
    rf_cmd_call *call;
    const roof_device *device;
    size_t assembled; /* kernels */
    rf_simulation *simulation;
    roof_error error;
    bool failed;
} session;

static const roof_input *open_code(void *context, const char *path) {
    return rf_cmd_input_if_any(((session *)context)->call, path);
}

static bool read_memory(void *context, uint64_t address, void *to, size_t size) {
    const roof_host *host = rf_cmd_host(((session *)context)->call);
    return host->read_program(host->context, address, to, size) != 0;
}

static const char *locate(void *context, const char *path, uint64_t offset) {
    rf_cmd_call *call = ((session *)context)->call;
    const char *argv[] = {
        "addr2line", "-s", "-e", path, rf_cmd_printf(call, "%llx", (unsigned long long)offset),
        NULL};
    const roof_input *output =
        rf_cmd_has_tool(call, argv[0]) ? rf_cmd_run(call, argv, argv[0], true) : NULL;
    rf_str rest =
        output ? rf_str_head(output->text, rf_str_find(output->text, " (")) : rf_str_of("?");
    rest = rf_str_trim(rest);
    return rf_str_contains(rest, "?") || rf_str_contains(rest, "\n")
               ? NULL
               : rf_cmd_printf(call, "%.*s", RF_STR_ARGS(rest));
}

static void assemble(void *context, const struct rf_kernel_origin *origin,
                     roof_predict_query *query) {
    session *s = context;
    if (rf_cmd_has_tool(s->call, "ptxas"))
        rf_ask_ptxas(s->call, origin, (rf_cmd_device_list){&s->device, 1},
                     rf_cmd_printf(s->call, "-%zu", s->assembled++), query);
}

static roof_status take_message(void *state, const void *message, size_t size, const void **reply,
                                size_t *reply_size) {
    session *s = state;
    roof_status status =
        rf_simulation_answer(s->simulation, message, size, reply, reply_size, &s->error);
    s->failed = status != ROOF_OK;
    return status;
}

static roof_status simulate(rf_cmd_call *call, rf_cmd_words files, rf_dry_run_setup setup,
                            double timeout, roof_report *report) {
    const roof_host *host = rf_cmd_host(call);
    session s = {call, setup.device};
    rf_cmd_words flags = {setup.nvcc_flags, setup.nvcc_flag_count};
    RF_TRY(rf_simulation_check(setup.device, rf_cmd_error(call)));
    const char *program =
        is_for_nvcc(files.items[0]) ? build(call, files, setup.device, &flags) : files.items[0];
    rf_cmd_words argv = rf_cmd_joined(call, RF_CMD_WORDS(program), rf_cmd_passed_on(call));
    RF_TRY(rf_cmd_status(call));
    setup.nvcc_flags = flags.items;
    setup.nvcc_flag_count = flags.count;
    setup.context = &s;
    RF_TRY(rf_simulation_new(&setup, &s.simulation, rf_cmd_error(call)));
    int32_t exit_status = 0;
    roof_error error;
    roof_status status = host->run_program(host->context, argv.items, timeout, take_message, &s,
                                           &exit_status, &error);
    if (status == ROOF_OK)
        status = rf_simulation_report(s.simulation, exit_status, report, &error);
    if (status != ROOF_OK)
        *rf_cmd_error(call) = s.failed ? s.error : error;
    rf_simulation_free(s.simulation);
    return rf_cmd_status(call);
}

static rf_dry_run_setup read_setup(rf_cmd_call *call, rf_cmd_words files) {
    rf_dry_run_setup setup = {
        .open = open_code, .read = read_memory, .locate = locate, .assemble = assemble};
    const roof_input **inputs = rf_cmd_inputs(call, files);
    rf_cmd_words flags = rf_nvcc_flags(call);
    int32_t top = rf_cmd_integer(call, "top", ROOF_UNIT_COUNT, 5);
    bool builds = is_for_nvcc(files.items[0]);
    rf_cmd_words typed = rf_cmd_joined(call, RF_CMD_WORDS(builds ? "./PROGRAM" : files.items[0]),
                                       rf_cmd_passed_on(call));
    if (top < 1)
        rf_cmd_fail(call, "--top must be at least 1");
    if (builds && !rf_cmd_has_tool(call, "nvcc"))
        rf_cmd_fail(
            call, "building %s needs nvcc on the PATH; or give a program built with -cudart shared",
            files.items[0]);
    if (rf_cmd_status(call) != ROOF_OK)
        return setup;
    if (!builds)
        check_program(call, files, inputs[0]);
    for (size_t i = 0; builds && i < files.count; i++)
        if (rf_str_ends(rf_str_of(files.items[i]), ".cu"))
            inputs[setup.source_count++] = inputs[i];
    setup.sources = inputs;
    setup.program = typed.items;
    setup.program_count = typed.count;
    setup.nvcc_flags = flags.items;
    setup.nvcc_flag_count = flags.count;
    setup.top = (size_t)top;
    return setup;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words files = rf_cmd_operands(call);
    const roof_host *host = rf_cmd_host(call);
    if (files.count == 0)
        return rf_cmd_fail(
            call, "give a program's CUDA sources, or the program; see `roofcalc dry-run --help`");
    for (size_t i = 0; files.count > 1 && i < files.count; i++)
        if (!is_for_nvcc(files.items[i]))
            return rf_cmd_fail(
                call, "give CUDA sources or one program, and put the program's arguments after --");
    if (!host->run_program || !host->read_program)
        return rf_cmd_fail(
            call, "dry-run runs your program, which cannot be done here; use the command line");
    rf_cmd_device_list devices = rf_cmd_devices(call, true);
    double timeout = rf_cmd_quantity(call, "timeout", ROOF_UNIT_SECONDS, DEFAULT_TIMEOUT);
    if (!(timeout > 0))
        rf_cmd_fail(call, "--timeout must be more than 0");
    rf_dry_run_setup setup = read_setup(call, files);
    RF_TRY(rf_cmd_status(call));
    roof_report *made = rf_report_new("dry-run");
    roof_status status = rf_summary(made) ? ROOF_OK : rf_fail_memory(rf_cmd_error(call));
    for (size_t i = 0; status == ROOF_OK && i < devices.count; i++) {
        setup.device = devices.items[i];
        setup.is_compared = devices.count > 1;
        status = simulate(call, files, setup, timeout, made);
    }
    if (status == ROOF_OK && devices.count > 1)
        rf_dry_run_compare(made);
    return rf_report_finish(made, status, report, rf_cmd_error(call));
}

const rf_command rf_dry_run_command = {
    .name = "dry-run",
    .summary = "profile a whole CUDA program without a GPU",
    .operands = "FILE... [-- ARGUMENTS]",
    .description =
        "Runs your program on this machine, with a stand-in for the CUDA runtime, so use it only "
        "on programs that you trust. It predicts each launch, simulates the streams and copies, "
        "and "
        "answers as timeline does, with each top kernel's findings and the predict command that "
        "repeats it. FILE is CUDA source, which nvcc builds, or a program that was built with "
        "-cudart shared. The program runs once for each device, and its own output goes to "
        "standard error. Its kernels compute nothing, so its check of its results will fail.",
    .options = options,
    .examples = examples,
    .passes_on = true,
    .runs_program = true,
    .run = run,
};
