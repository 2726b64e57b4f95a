/* Predicting a launch that the program makes, and the command that repeats it. */
#include "dryrun/simulation.h"

#include "predict/tuning.h"

typedef struct reader {
    rf_simulation *simulation;
    bool has_read;
} reader;

static bool give(const rf_allocation *allocation, rf_recorded_memory *memory) {
    if (allocation)
        *memory = allocation->memory;
    return allocation != NULL;
}

static bool find_allocation(void *context, uint64_t address, rf_recorded_memory *memory) {
    return give(rf_allocation_at(((reader *)context)->simulation, address), memory);
}

static bool find_variable(void *context, rf_str symbol, rf_recorded_memory *memory) {
    return give(rf_variable_named(((reader *)context)->simulation, symbol), memory);
}

static bool read_contents(void *context, uint64_t address, void *to, size_t size) {
    reader *r = context;
    r->has_read = true;
    return rf_read_contents(r->simulation, address, to, size);
}

static void add_option(rf_buffer *line, const char *option, const char *value) {
    rf_buffer_printf(line, " %s ", option);
    rf_buffer_shell_word(line, value);
}

static const char *command_for(rf_simulation *s, const rf_predicted_launch *launch,
                               const rf_arguments *arguments) {
    const rf_program_kernel *kernel = s->kernels.items[launch->kernel];
    const rf_dry_run_setup *setup = &s->setup;
    bool in_program = kernel->file == s->files.items[0] && !strstr(kernel->file->path, ".so");
    rf_buffer line = {0}, text = {0};
    rf_arguments_write(&kernel->program, arguments, &text);
    rf_buffer_puts(&line, "roofcalc");
    add_option(&line, "predict",
               kernel->source ? kernel->source->name
               : in_program   ? setup->program[0]
                              : kernel->file->path);
    add_option(&line, "-d", s->device->id[0] ? s->device->id : "DEVICE");
    add_option(&line, "--kernel",
               rf_kernel_name_to_type(&kernel->file->module, kernel->function, &s->arena));
    add_option(&line, "--grid", rf_shape_show(launch->grid).text);
    add_option(&line, "--block", rf_shape_show(launch->block).text);
    if (launch->dynamic_shared > 0)
        rf_buffer_printf(&line, " --dynamic-shared %u", launch->dynamic_shared);
    if (text.length > 0)
        add_option(&line, "--args", rf_buffer_text(&text));
    for (size_t i = 0; kernel->source && i < setup->nvcc_flag_count; i++) {
        rf_buffer_puts(&line, i == 0 ? " -- " : " ");
        rf_buffer_shell_word(&line, setup->nvcc_flags[i]);
    }
    const char *command = rf_arena_copy(&s->arena, rf_str_of(rf_buffer_text(&line)));
    s->arena.failed |= line.failed || text.failed;
    rf_buffer_free(&line);
    rf_buffer_free(&text);
    return command;
}

/* Only the arguments show which buffers the kernel reaches through others, and so may change. */
static void use_arguments(rf_simulation *s, rf_predicted_launch *launch,
                          const rf_recording *recording) {
    rf_arguments arguments;
    if (rf_arguments_of(&s->kernels.items[launch->kernel]->flow, NULL, recording, &arguments,
                        NULL) == ROOF_OK)
        launch->command = command_for(s, launch, &arguments);
    else
        s->arena.failed = true;
    for (size_t i = 0; i < arguments.buffers.count; i++)
        if (arguments.buffers.items[i].indirect && arguments.buffers.items[i].stored)
            rf_contents_unknown(rf_allocation_at(s, arguments.buffers.items[i].recorded.address));
    rf_arguments_free(&arguments);
}

/* A prediction's hints are about what was typed, and a program's mistakes are others. */
static const char *reworded(rf_simulation *s, const char *warning) {
    static const char *const hints[][2] = {
        {"is a number given for a pointer?",
         "is it null, freed, or a pointer to the host's memory?"},
        {"is --dynamic-shared missing?",
         "does the launch lack its third parameter, the size of shared memory?"},
    };
    for (size_t i = 0; i < RF_COUNT(hints); i++)
        if (rf_str_ends(rf_str_of(warning), hints[i][0]))
            return rf_arena_printf(&s->arena, "%.*s%s",
                                   (int)(strlen(warning) - strlen(hints[i][0])), warning,
                                   hints[i][1]);
    return warning;
}

/* Those that differ only in their numbers are the same warning. */
static void pass_on_warnings(rf_simulation *s, const rf_program_kernel *kernel,
                             const roof_report *report) {
    const roof_value *warnings = roof_report_warnings(report);
    for (size_t i = 0; i < roof_value_count(warnings); i++) {
        const char *text = roof_value_text(roof_value_at(warnings, i));
        rf_str whole = rf_str_of(text);
        if (rf_str_contains(whole, "is unverified")) { /* which is no fault of the kernel's */
            s->unverified = text;
            continue;
        }
        if (rf_str_contains(whole, "does no work") && rf_is_from_library(kernel->name))
            continue;
        rf_incident_add(s, (rf_incident){RF_INCIDENT_WARNING, kernel->name, reworded(s, text)},
                        rf_str_head(whole, rf_str_find(whole, ", at byte")));
    }
}

static const char *reason_for_unknown(const roof_value *assumptions) {
    for (size_t i = 0; i < roof_value_count(assumptions); i++) {
        const char *text = roof_value_text(roof_value_at(assumptions, i));
        if (rf_str_contains(rf_str_of(text), "unknown"))
            return text;
    }
    return NULL;
}

static void learn(rf_simulation *s, rf_program_kernel *kernel, const rf_predicted_launch *launch) {
    const roof_value *result = roof_value_at(roof_report_results(launch->report), 0);
    const char *unmodelled = roof_value_text(roof_value_find(result, "unmodelled.0"));
    pass_on_warnings(s, kernel, launch->report);
    if (!launch->warm)
        kernel->footprint = roof_value_number(roof_value_find(result, "dram_bytes"));
    const char *reason = reason_for_unknown(roof_value_find(result, "assumptions"));
    if (isnan(launch->time) && unmodelled)
        kernel->obstacle =
            rf_arena_printf(&s->arena, "it depends on %s, which is not modelled", unmodelled);
    else if (isnan(launch->time))
        kernel->obstacle = reason ? reason : "it depends on what is not modelled";
}

static int32_t whole_or_unknown(double value) {
    return value >= 0 ? (int32_t)fmin(value, INT32_MAX) : -1;
}

static roof_predict_query query_for(const rf_program_kernel *kernel,
                                    const rf_predicted_launch *launch) {
    roof_predict_query query =
        kernel->assembled.cubin_count > 0 ? kernel->assembled : roof_predict_query_init();
    query.ptx = kernel->file->ptx;
    query.source = kernel->source;
    query.grid = launch->grid;
    query.block = launch->block;
    query.dynamic_shared = (int32_t)launch->dynamic_shared;
    if (query.cubin_count == 0 && kernel->compiled.registers > 0) {
        query.registers = kernel->compiled.registers;
        query.spill_stores = whole_or_unknown(kernel->compiled.spill_stores);
        query.spill_loads = whole_or_unknown(kernel->compiled.spill_loads);
    }
    return query;
}

static roof_status predict(rf_simulation *s, rf_program_kernel *kernel, rf_predicted_launch *launch,
                           rf_stream_launch *in_stream, roof_error *error) {
    roof_predict_query query = query_for(kernel, launch);
    roof_report *report = rf_report_new("predict");
    roof_status status = rf_summary(report)
                             ? rf_predict_kernel(&kernel->file->module, kernel->function,
                                                 &s->device, 1, &query, in_stream, report, error)
                             : rf_fail_memory(error);
    RF_TRY(rf_report_finish(report, status, &launch->report, error));
    double registers =
        roof_value_number(roof_value_find(roof_report_results(launch->report), "0.registers"));
    if (query.cubin_count == 0 || kernel->compiled.registers < 1 ||
        registers == kernel->compiled.registers)
        return ROOF_OK;
    /* The program was built otherwise, as with -maxrregcount, so what ptxas made is not its code.
     */
    kernel->assembled.cubin_count = 0;
    roof_report_free(launch->report);
    return predict(s, kernel, launch, in_stream, error);
}

roof_status rf_predict_launch(rf_simulation *s, rf_predicted_launch launch) {
    rf_program_kernel *kernel = s->kernels.items[launch.kernel];
    reader r = {s};
    rf_recording recording = {(const uint8_t *)s->payload.data, &r, find_allocation, find_variable,
                              read_contents};
    rf_stream_launch in_stream = {&recording, launch.warm, NAN};
    if (kernel->predictions.count == 0 && s->setup.assemble) {
        rf_kernel_origin origin = rf_function_origin(&kernel->file->module, kernel->function);
        kernel->assembled = roof_predict_query_init();
        s->setup.assemble(s->setup.context, &origin, &kernel->assembled);
    }
    memset(s->page_addresses, 0, sizeof s->page_addresses);
    roof_error cause;
    roof_status status = predict(s, kernel, &launch, &in_stream, &cause);
    if (status == ROOF_ERROR_MEMORY || !rf_push(&kernel->predictions) ||
        !rf_push(&s->predictions)) {
        roof_report_free(launch.report);
        return rf_fail_memory(s->error);
    }
    launch.time = status == ROOF_OK ? in_stream.time : NAN;
    launch.has_contents = r.has_read;
    kernel->reads_contents |= r.has_read;
    use_arguments(s, &launch, &recording);
    if (status == ROOF_OK)
        learn(s, kernel, &launch);
    else
        kernel->obstacle = rf_arena_printf(&s->arena, "%s (this repeats the launch: %s)",
                                           cause.message, launch.command ? launch.command : "");
    kernel->predictions.items[kernel->predictions.count - 1] = (uint32_t)s->predictions.count - 1;
    s->predictions.items[s->predictions.count - 1] = launch;
    return ROOF_OK;
}
