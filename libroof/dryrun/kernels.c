/* The program's kernels: their code, and what CUDA would tell of them. */
#include "dryrun/simulation.h"

#include "base/demangle.h"
#include "base/warp.h"

/* Of cudaFuncAttribute. */
enum { MOST_DYNAMIC_SHARED = 8, PREFERRED_CARVEOUT = 9 };

static roof_status find_file(rf_simulation *s, rf_str path, rf_code_file **file) {
    for (size_t i = 0; i < s->files.count; i++) {
        *file = s->files.items[i];
        if (rf_str_equals(path, (*file)->path))
            return ROOF_OK;
    }
    *file = rf_arena_new(&s->arena, rf_code_file, 1);
    if (!*file || !rf_push(&s->files)) /* NOLINT(bugprone-sizeof-expression): of pointers */
        return rf_fail_memory(s->error);
    s->files.items[s->files.count - 1] = *file;
    (*file)->path = rf_arena_copy(&s->arena, path);
    const roof_input *binary = s->setup.open(s->setup.context, (*file)->path);
    roof_error cause;
    roof_status status =
        binary ? rf_code_file_read(binary, s->device->compute_capability, *file, &cause)
               : rf_fail(&cause, "%s, which holds it, cannot be read", (*file)->path);
    if (status != ROOF_OK)
        (*file)->obstacle = rf_arena_copy(&s->arena, rf_str_of(cause.message));
    return status == ROOF_ERROR_MEMORY ? rf_fail_memory(s->error) : ROOF_OK;
}

static rf_str base_name(rf_str path) {
    for (rf_str folder; rf_str_contains(path, "/");)
        rf_str_split(&path, '/', &folder);
    return path;
}

/* The source that the kernel's translation unit names, or else the first. */
static const roof_input *source_of(const rf_simulation *s, const rf_program_kernel *kernel) {
    const rf_module *module = &kernel->file->module;
    for (size_t i = 0; i < module->files.count; i++)
        for (size_t k = 0;
             module->files.items[i].unit == kernel->function->unit && k < s->setup.source_count;
             k++)
            if (rf_str_equals(base_name(module->files.items[i].path),
                              base_name(rf_str_of(s->setup.sources[k]->name)).data))
                return s->setup.sources[k];
    return s->setup.source_count > 0 ? s->setup.sources[0] : NULL;
}

/* A kernel that cannot be read is no failure: its time is unknown. */
static roof_status read_kernel(rf_simulation *s, rf_program_kernel *kernel) {
    const rf_module *module = &kernel->file->module;
    const rf_function *function = NULL;
    for (size_t i = 0; !function && i < module->functions.count; i++)
        if (module->functions.items[i].is_kernel &&
            rf_str_equals(module->functions.items[i].name, kernel->symbol))
            function = &module->functions.items[i];
    kernel->obstacle =
        "the program holds no PTX for it; build it with -arch=sm_XX, which includes the PTX";
    if (kernel->file->obstacle)
        kernel->obstacle = kernel->file->obstacle;
    if (!function || kernel->file->obstacle)
        return ROOF_OK;
    roof_error cause;
    roof_status status = rf_program_decode(module, function, &kernel->program, &cause);
    if (status == ROOF_OK && kernel->program.parameter_bytes > RF_MOST_PARAMETER_BYTES)
        status = rf_fail(&cause, "its parameters take more than %d bytes", RF_MOST_PARAMETER_BYTES);
    if (status == ROOF_OK)
        status = rf_flow_analyse(&kernel->program, &kernel->flow, &cause);
    if (status == ROOF_ERROR_MEMORY ||
        (status == ROOF_OK && !rf_effects_of(&kernel->flow, &s->arena, &kernel->effects)))
        return rf_fail_memory(s->error);
    if (status != ROOF_OK) {
        kernel->obstacle = rf_arena_copy(&s->arena, rf_str_of(cause.message));
        return ROOF_OK;
    }
    kernel->function = function;
    kernel->source = source_of(s, kernel);
    return ROOF_OK;
}

roof_launch rf_kernel_resources(const rf_program_kernel *kernel, double threads,
                                double dynamic_shared) {
    roof_launch launch = roof_launch_init();
    launch.threads = (int32_t)fmin(threads, INT32_MAX);
    launch.registers = kernel->compiled.registers;
    launch.static_shared = kernel->compiled.static_shared;
    launch.dynamic_shared = (int32_t)fmin(dynamic_shared, INT32_MAX);
    launch.barriers = kernel->compiled.barriers;
    launch.carveout = kernel->attributes.carveout;
    return launch;
}

static int32_t blocks_per_sm(const rf_simulation *s, const rf_program_kernel *kernel,
                             double threads, double dynamic_shared) {
    roof_launch launch = rf_kernel_resources(kernel, threads, dynamic_shared);
    roof_occupancy_result result = roof_occupancy_result_init();
    return roof_occupancy_compute(s->device, &launch, &result, NULL) == ROOF_OK
               ? result.blocks_per_sm
               : 0;
}

static void set_attributes(rf_simulation *s, rf_program_kernel *kernel) {
    const rf_function *function = kernel->function;
    size_t index = rf_map_find(&kernel->file->symbols, rf_str_of(kernel->symbol));
    int32_t capability = s->device->compute_capability;
    rf_compiled_kernel unknown = {
        -1, (int32_t)fmin((double)kernel->program.shared_bytes, INT32_MAX), 1, NAN, NAN, NAN};
    kernel->compiled = index != RF_NOT_FOUND ? kernel->file->compiled.items[index] : unknown;
    rf_kernel_attributes *a = &kernel->attributes;
    *a = (rf_kernel_attributes){
        .static_shared = (uint64_t)kernel->compiled.static_shared,
        .constant_bytes = kernel->program.constant_bytes,
        .local_bytes = (uint64_t)fmax(kernel->compiled.stack, 0),
        .most_threads = s->device->limits.threads_per_block,
        .registers = kernel->compiled.registers > 0 || !function ? kernel->compiled.registers
                                                                 : rf_flow_registers(&kernel->flow),
        .ptx_version =
            function ? kernel->file->module.units.items[function->unit].capability : capability,
        .binary_version = capability,
        .most_dynamic_shared = s->device->limits.shared_per_block - kernel->compiled.static_shared,
        .carveout = -1};
    s->arena.failed |= function && a->registers < 0;
    a->registers = a->registers > 0 ? a->registers : 0;
    if (function && function->most_threads > 0 &&
        function->most_threads < (uint32_t)a->most_threads)
        a->most_threads = (int32_t)function->most_threads;
    while (a->most_threads > RF_WARP_SIZE && blocks_per_sm(s, kernel, a->most_threads, 0) == 0)
        a->most_threads -= RF_WARP_SIZE;
}

/* The payload's symbol, and the file that its path names. */
static roof_status read_names(rf_simulation *s, rf_str *symbol, rf_code_file **file) {
    const char *names = rf_arena_copy(&s->arena, s->payload);
    *symbol = rf_str_of(names);
    rf_str path = rf_str_skip(s->payload, symbol->length + 1);
    return find_file(s, rf_str_head(path, path.length - 1), file);
}

roof_status rf_on_first_value(rf_simulation *s) {
    rf_str symbol;
    rf_code_file *file;
    RF_TRY(read_names(s, &symbol, &file));
    const rf_declaration *variable = NULL;
    for (uint32_t unit = 0; !variable && !file->obstacle && unit < file->module.units.count; unit++)
        variable = rf_module_variable(&file->module, unit, symbol);
    rf_arena arena = {0};
    const uint8_t *value = variable ? rf_first_value(variable, &arena) : NULL;
    uint64_t offset = s->call.values[0];
    if (value && offset < variable->bytes)
        rf_buffer_add(&s->answer, rf_str_head((rf_str){(const char *)value + offset,
                                                       (size_t)(variable->bytes - offset)},
                                              RF_MOST_VALUE_BYTES));
    s->arena.failed |= arena.failed;
    rf_arena_free(&arena);
    return ROOF_OK;
}

roof_status rf_on_kernel(rf_simulation *s) {
    rf_program_kernel *kernel = rf_arena_new(&s->arena, rf_program_kernel, 1);
    if (!kernel || !rf_push(&s->kernels)) /* NOLINT(bugprone-sizeof-expression): of pointers */
        return rf_fail_memory(s->error);
    s->reply.values[0] = s->kernels.count - 1;
    s->kernels.items[s->kernels.count - 1] = kernel;
    rf_str symbol;
    rf_code_file *file;
    RF_TRY(read_names(s, &symbol, &file));
    *kernel = (rf_program_kernel){symbol.data, rf_demangle(&s->arena, symbol), file,
                                  .in_run = RF_NONE, .footprint = NAN};
    RF_TRY(read_kernel(s, kernel));
    set_attributes(s, kernel);
    for (size_t i = 0; kernel->function && i < kernel->function->parameters; i++) {
        rf_parameter_place place = {
            (uint32_t)kernel->program.parameter_offsets[i],
            (uint32_t)rf_parameter(&kernel->file->module, kernel->function, i)->bytes};
        rf_buffer_add(&s->answer, RF_BYTES_OF(place));
    }
    return ROOF_OK;
}

/* CUDA loads a kernel when it is first used. */
rf_program_kernel *rf_called_kernel(rf_simulation *s) {
    if (s->call.values[0] >= s->kernels.count) {
        s->reply.status = RF_CUDA_INVALID_FUNCTION;
        return NULL;
    }
    rf_program_kernel *kernel = s->kernels.items[s->call.values[0]];
    if (!kernel->loaded)
        rf_spend(s, rf_cost(s, kernel->file->loaded ? RF_KERNEL_LOAD_TIME : RF_MODULE_LOAD_TIME));
    kernel->loaded = kernel->file->loaded = true;
    return kernel;
}

roof_status rf_on_attributes(rf_simulation *s) {
    const rf_program_kernel *kernel = rf_called_kernel(s);
    if (kernel)
        rf_buffer_add(&s->answer, RF_BYTES_OF(kernel->attributes));
    return ROOF_OK;
}

roof_status rf_on_set_attribute(rf_simulation *s) {
    rf_program_kernel *kernel = rf_called_kernel(s);
    uint64_t attribute = s->call.values[1];
    int64_t value = (int64_t)s->call.values[2];
    if (!kernel)
        return ROOF_OK;
    int32_t most = s->device->limits.shared_per_block_opt_in - kernel->compiled.static_shared;
    if (attribute == MOST_DYNAMIC_SHARED && (value < 0 || value > most))
        return rf_refuse(s, RF_CUDA_INVALID_VALUE,
                         "cudaFuncSetAttribute asks for %lld bytes of dynamic shared memory, and "
                         "%s allows this kernel %d",
                         (long long)value, s->device->name, most);
    if (attribute == MOST_DYNAMIC_SHARED)
        kernel->attributes.most_dynamic_shared = (int32_t)value;
    if (attribute == PREFERRED_CARVEOUT && value >= -1 && value <= 100)
        kernel->attributes.carveout = (int32_t)value;
    return ROOF_OK;
}

roof_status rf_on_occupancy(rf_simulation *s) {
    const rf_program_kernel *kernel = rf_called_kernel(s);
    double threads = (double)s->call.values[1], shared = (double)s->call.values[2];
    if (kernel && shared <= kernel->attributes.most_dynamic_shared)
        s->reply.values[0] = (uint64_t)blocks_per_sm(s, kernel, threads, shared);
    return ROOF_OK;
}

void rf_kernels_free(rf_simulation *s) {
    for (size_t i = 0; i < s->kernels.count; i++) {
        rf_flow_free(&s->kernels.items[i]->flow);
        rf_program_free(&s->kernels.items[i]->program);
        free(s->kernels.items[i]->predictions.items);
    }
    for (size_t i = 0; i < s->files.count; i++)
        rf_code_file_free(s->files.items[i]);
    free(s->kernels.items);
    free(s->files.items);
}
