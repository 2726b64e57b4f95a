/* Finding a kernel by any of its names, and listing kernels with the line to type. */
#include "base/demangle.h"
#include "base/names.h"
#include "predict/predict.h"
#include "predict/tuning.h"

enum { MOST_NAMED = 6, NAME_COLUMNS = 120, SHORT_NAME = 60 };
/* A listing reads this much code to tell pointers from numbers, and then goes by declarations. */
enum { MOST_READ_INSTRUCTIONS = 500000 };

typedef enum match { NO_MATCH, PART, PLAIN, SIGNATURE, SYMBOL } match;

/* Whether `typed` is in `name`, spaces aside, and takes whole identifiers of it. */
static bool holds_name(const char *name, rf_str typed) {
    for (const char *start = name; *start; start++) {
        const char *at = start;
        size_t i = 0;
        while (i < typed.length && (typed.data[i] == *at || typed.data[i] == ' ' || *at == ' ')) {
            bool same = typed.data[i] == *at;
            bool space = typed.data[i] == ' ';
            i += same || space;
            at += same || !space;
        }
        bool begins = start == name || start[-1] == ' ' || start[-1] == ':';
        if (i == typed.length && begins && (*at == 0 || *at == '(' || *at == '<'))
            return true;
        if (*start == '(' || *start == '<')
            return start[0] == '(' && strncmp(start, "(anonymous", 10) == 0 &&
                   holds_name(start + 1, typed);
    }
    return false;
}

static match match_of(const rf_function *function, const char *demangled, const char *name) {
    if (!name)
        return PART;
    rf_str typed = rf_str_trim(rf_str_of(name));
    if (typed.length == function->name.length &&
        !memcmp(typed.data, function->name.data, typed.length))
        return SYMBOL;
    if (typed.length > 0 && holds_name(demangled, typed))
        return rf_str_contains(typed, "(") ? SIGNATURE : PLAIN;
    return typed.length > 0 && rf_str_contains(rf_str_of(demangled), name) ? PART : NO_MATCH;
}

typedef struct candidate {
    const rf_function *function;
    const char *demangled;
} candidate;

typedef struct candidates {
    RF_VECTOR(candidate) list;
    rf_map symbols;
    rf_nearest nearest;
    match quality;
    rf_arena arena;
} candidates;

/* Of a kernel that was built for several architectures, the newest that the device can run. */
static bool is_better(const rf_module *module, const rf_function *one, const rf_function *other,
                      int32_t capability) {
    int32_t a = module->units.items[one->unit].capability;
    int32_t b = module->units.items[other->unit].capability;
    return b > capability ? a < b : a > b && a <= capability;
}

static bool add_candidate(const rf_module *module, candidate found, int32_t capability,
                          candidates *all) {
    size_t index = rf_map_add(&all->symbols, found.function->name);
    if (index == RF_NOT_FOUND || (index == all->list.count && !rf_push(&all->list)))
        return false;
    candidate *kept = &all->list.items[index];
    if (!kept->function || is_better(module, found.function, kept->function, capability))
        *kept = found;
    return true;
}

static roof_status find(const rf_module *module, const char *name, int32_t capability,
                        candidates *all, roof_error *error) {
    all->nearest.typed = rf_str_of(name ? name : "");
    for (size_t i = 0; i < module->functions.count; i++) {
        const rf_function *function = &module->functions.items[i];
        if (!function->is_kernel)
            continue;
        candidate found = {function, rf_demangle(&all->arena, function->name)};
        match quality = match_of(function, found.demangled, name);
        if (quality == NO_MATCH)
            rf_nearest_offer(
                &all->nearest,
                rf_arena_copy(&all->arena, rf_function_name(rf_str_of(found.demangled))));
        if (quality > all->quality) {
            all->quality = quality;
            all->list.count = 0;
            rf_map_free(&all->symbols);
            all->symbols = (rf_map){0};
        }
        if (quality != NO_MATCH && quality == all->quality &&
            !add_candidate(module, found, capability, all))
            return rf_fail_memory(error);
    }
    if (all->arena.failed)
        return rf_fail_memory(error);
    if (all->list.count > 0)
        return ROOF_OK;
    const char *file = module->input->name;
    if (!name)
        return rf_fail_at(error, file, 0, "there is no kernel (.entry) in it");
    if (all->nearest.best)
        return rf_fail_at(error, file, 0, "there is no kernel '%s'; did you mean '%s'?", name,
                          all->nearest.best);
    return rf_fail_at(error, file, 0,
                      "there is no kernel '%s'; the file alone, with no other option, lists them",
                      name);
}

static void free_candidates(candidates *all) {
    free(all->list.items);
    rf_map_free(&all->symbols);
    rf_arena_free(&all->arena);
}

static roof_status fail_ambiguous(const rf_module *module, const candidates *all, const char *name,
                                  roof_error *error) {
    rf_buffer names = {0};
    for (size_t i = 0; i < all->list.count && i < MOST_NAMED; i++) {
        rf_str shown = rf_str_fit(rf_str_of(all->list.items[i].demangled), NAME_COLUMNS);
        rf_buffer_printf(&names, "%s%.*s", i ? "; " : "", RF_STR_ARGS(shown));
    }
    rf_buffer_puts(&names, all->list.count > MOST_NAMED ? "; ..." : "");
    roof_status status = ROOF_ERROR_INPUT;
    if (names.failed)
        status = rf_fail_memory(error);
    else
        rf_error_set(error, status, module->input->name, 0,
                     "%zu kernels %s; choose one with --kernel: %s", all->list.count,
                     name ? "fit that name" : "are in it", rf_buffer_text(&names));
    rf_buffer_free(&names);
    return status;
}

roof_status rf_choose_kernel(const rf_module *module, const char *name, int32_t capability,
                             const rf_function **kernel, roof_error *error) {
    candidates all = {0};
    roof_status status = find(module, name, capability, &all, error);
    if (status == ROOF_OK && all.list.count > 1)
        status = fail_ambiguous(module, &all, name, error);
    *kernel = status == ROOF_OK ? all.list.items[0].function : NULL;
    free_candidates(&all);
    return status;
}

rf_kernel_origin rf_function_origin(const rf_module *module, const rf_function *kernel) {
    const rf_ptx_unit *unit = &module->units.items[kernel->unit];
    rf_kernel_origin origin = {kernel->name, unit->target, unit->capability, unit->text, {"", 0}};
    for (const char *at = module->input->text.data; at < unit->text.data; at++)
        origin.lines_before += *at == '\n';
    return origin;
}

bool rf_kernel_origin_of(const roof_input *ptx, const char *name, int32_t capability,
                         rf_kernel_origin *origin) {
    rf_module module;
    const rf_function *kernel;
    bool found = rf_module_read(ptx, &module, NULL) == ROOF_OK &&
                 rf_choose_kernel(&module, name, capability, &kernel, NULL) == ROOF_OK;
    if (found) {
        rf_program program;
        *origin = rf_function_origin(&module, kernel);
        if (rf_program_decode(&module, kernel, &program, NULL) == ROOF_OK)
            origin->source = rf_module_file(&module, kernel->unit, program.code.items[0].file);
        rf_program_free(&program);
    }
    rf_module_free(&module);
    return found;
}

typedef struct listing {
    const roof_predict_query *query;
    const roof_device *device;
    roof_report *report;
    rf_map plain_names;
    size_t *sharers; /* by plain name: the kernels that have it */
    size_t instructions, unread;
} listing;

static void write_command(const listing *l, const rf_program *program, const char *name,
                          const rf_parameter_use *uses, const rf_str *names, rf_buffer *out) {
    roof_shape block = program->kernel->required_block;
    rf_buffer_puts(out, "roofcalc predict ");
    const roof_input *source = l->query->source;
    rf_buffer_shell_word(out, source && rf_input_is(source, "cuda") ? source->name
                                                                    : l->query->ptx->name);
    rf_buffer_puts(out, " -d ");
    rf_buffer_shell_word(out, l->device && l->device->id[0] ? l->device->id : "DEVICE");
    rf_buffer_puts(out, " --kernel ");
    rf_buffer_shell_word(out, name);
    rf_buffer_printf(out, " --grid GRID --block %s", block.x ? rf_shape_show(block).text : "BLOCK");
    if (program->kernel->parameters == 0)
        return;
    rf_buffer_puts(out, " --args '");
    rf_signature(program, uses, names, true, out);
    rf_buffer_putc(out, '\'');
}

/* The shortest name that should pick the kernel: "scale", "scale<float>" or its symbol. */
static rf_str shortest_name(candidate kernel, bool shares_plain_name) {
    rf_str whole = rf_str_of(kernel.demangled);
    rf_str plain = rf_function_name(whole);
    if (!shares_plain_name)
        return plain;
    rf_str rest = rf_str_skip(whole, (size_t)(plain.data - whole.data));
    size_t end = rf_str_find(rest, ">(");
    return end < SHORT_NAME ? rf_str_head(rest, end + 1) : kernel.function->name;
}

static rf_str name_to_type(const listing *l, candidate kernel) {
    rf_str plain = rf_function_name(rf_str_of(kernel.demangled));
    return shortest_name(kernel, l->sharers[rf_map_find(&l->plain_names, plain)] > 1);
}

const char *rf_kernel_name_to_type(const rf_module *module, const rf_function *kernel,
                                   rf_arena *arena) {
    candidate own = {kernel, rf_demangle(arena, kernel->name)};
    candidates all = {0};
    roof_status status =
        find(module, rf_arena_copy(arena, shortest_name(own, false)), INT32_MAX, &all, NULL);
    arena->failed |= status == ROOF_ERROR_MEMORY;
    const char *name = rf_arena_copy(arena, shortest_name(own, all.list.count != 1));
    free_candidates(&all);
    return name;
}

static void describe(listing *l, const rf_program *program, const rf_parameter_use *uses,
                     candidate kernel, rf_arena *scratch) {
    roof_value *result = rf_result(l->report);
    rf_str symbol = kernel.function->name;
    rf_buffer parameters = {0};
    rf_buffer command = {0};
    if (uses) {
        const roof_input *source = l->query->source;
        const rf_str *names = source ? rf_parameter_names(program, source, scratch) : NULL;
        rf_signature(program, uses, names, false, &parameters);
        write_command(l, program, rf_arena_copy(scratch, name_to_type(l, kernel)), uses, names,
                      &command);
    }
    rf_title(result, "%s", kernel.demangled);
    rf_text(result, "kernel", NULL, kernel.demangled);
    rf_textf(result, "symbol", NULL, "%.*s", RF_STR_ARGS(symbol));
    rf_textf(result, "target", NULL, "%s",
             rf_arena_copy(scratch, program->module->units.items[kernel.function->unit].target));
    rf_text(result, "parameters", "Parameters", rf_buffer_text(&parameters));
    rf_str file = rf_module_file(program->module, kernel.function->unit,
                                 program->code.count > 0 ? program->code.items[0].file : 0);
    rf_text(result, "source", NULL, file.length ? rf_arena_copy(scratch, file) : NULL);
    rf_text(result, "command", NULL, rf_buffer_text(&command));
    rf_note(result, " %s", rf_buffer_text(&command));
    scratch->failed |= parameters.failed || command.failed;
    rf_buffer_free(&parameters);
    rf_buffer_free(&command);
}

/* For a kernel whose code is not read: C++ names its pointers, and otherwise any 64-bit integer may
 * be one. */
static const rf_parameter_use *declared_uses(candidate kernel, rf_arena *arena) {
    rf_parameter_use *uses = rf_arena_new(arena, rf_parameter_use, kernel.function->parameters + 1);
    rf_str types = rf_parameter_types(kernel.demangled);
    for (size_t i = 0; uses && i < kernel.function->parameters; i++) {
        rf_str type = rf_take_parameter_type(&types);
        uses[i] =
            type.length == 0 || rf_str_ends(type, "*") ? RF_PARAMETER_POINTER : RF_PARAMETER_NUMBER;
    }
    return uses;
}

static roof_status list_kernel(listing *l, const rf_module *module, candidate kernel,
                               roof_error *error) {
    rf_program program = {0};
    rf_flow flow = {0};
    roof_status status = l->instructions < MOST_READ_INSTRUCTIONS
                             ? rf_program_decode(module, kernel.function, &program, error)
                             : ROOF_ERROR_LIMIT;
    if (status == ROOF_OK)
        status = rf_flow_analyse(&program, &flow, error);
    if (status == ROOF_OK)
        describe(l, &program, rf_parameter_uses(&flow, &flow.arena), kernel, &flow.arena);
    if (status == ROOF_ERROR_LIMIT) {
        describe(l, &(rf_program){.module = module, .kernel = kernel.function},
                 declared_uses(kernel, &flow.arena), kernel, &flow.arena);
        l->unread++;
        status = ROOF_OK;
    }
    if (status == ROOF_OK && flow.arena.failed)
        status = rf_fail_memory(error);
    l->instructions += program.code.count + 100;
    rf_flow_free(&flow);
    rf_program_free(&program);
    return status;
}

static bool count_plain_names(listing *l, const rf_module *module, int32_t capability,
                              candidates *every) {
    if (find(module, NULL, capability, every, NULL) != ROOF_OK)
        return false;
    l->sharers = rf_arena_new(&every->arena, size_t, every->list.count);
    for (size_t i = 0; l->sharers && i < every->list.count; i++) {
        size_t index = rf_map_add(&l->plain_names,
                                  rf_function_name(rf_str_of(every->list.items[i].demangled)));
        if (index == RF_NOT_FOUND)
            return false;
        l->sharers[index]++;
    }
    return l->sharers != NULL;
}

roof_status rf_list_kernels(const rf_module *module, const roof_predict_query *query,
                            const roof_device *device, roof_report *report, roof_error *error) {
    int32_t capability = device ? device->compute_capability : INT32_MAX;
    candidates named = {0};
    candidates every = {0};
    listing l = {query, device, report};
    roof_status status = find(module, query->kernel, capability, &named, error);
    if (status == ROOF_OK && !count_plain_names(&l, module, capability, &every))
        status = rf_fail_memory(error);
    for (size_t i = 0; status == ROOF_OK && i < named.list.count; i++)
        status = list_kernel(&l, module, named.list.items[i], error);
    rf_headline(
        rf_summary(report),
        "To predict a launch, take its command and replace the words in capitals. Each _ is a "
        "buffer; write f32[N] in its place for one of N floats, to have its bounds checked.");
    if (l.unread > 0)
        rf_note(rf_summary(report),
                "The code of %zu of these kernels was not read, so a 64-bit integer among their "
                "parameters may be shown as a pointer. Name one with --kernel to be sure.",
                l.unread);
    rf_map_free(&l.plain_names);
    free_candidates(&named);
    free_candidates(&every);
    return status;
}
