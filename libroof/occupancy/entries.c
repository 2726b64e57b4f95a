#include "occupancy/entries.h"

#include "base/demangle.h"
#include "base/number.h"
#include "base/sized.h"
#include "occupancy/launch.h"

const char *const rf_rules_names[] = {"hardware", "textbook", NULL};

static const struct {
    const char *flag;
    size_t offset;
} FIELDS[RF_FIELD_COUNT] = {
    [RF_FIELD_THREADS] = {"--block", offsetof(roof_launch, threads)},
    [RF_FIELD_REGISTERS] = {"--registers", offsetof(roof_launch, registers)},
    [RF_FIELD_STATIC_SHARED] = {"--static-shared", offsetof(roof_launch, static_shared)},
    [RF_FIELD_DYNAMIC_SHARED] = {"--dynamic-shared", offsetof(roof_launch, dynamic_shared)},
    [RF_FIELD_BARRIERS] = {"--barriers", offsetof(roof_launch, barriers)},
    [RF_FIELD_CARVEOUT] = {"--carveout", offsetof(roof_launch, carveout)},
    [RF_FIELD_OPT_IN] = {"--no-opt-in", offsetof(roof_launch, opt_in)},
    [RF_FIELD_RULES] = {"--rules", offsetof(roof_launch, rules)},
    [RF_FIELD_GRID] = {"--grid", 0},
};

roof_status rf_entries_add(rf_entries *entries, const roof_input *input, size_t line,
                           roof_error *error) {
    if (entries->list.count >= RF_OCCUPANCY_MAX_RESULTS)
        return rf_fail_limit(error, input->name, line, "more than the limit of %d launches",
                             RF_OCCUPANCY_MAX_RESULTS);
    rf_entry *entry = rf_push(&entries->list);
    if (!entry)
        return rf_fail_memory(error);
    *entry = entries->typed;
    entry->input = input;
    entry->line = line;
    return ROOF_OK;
}

void rf_entry_set(rf_entry *entry, rf_launch_field field, int32_t value) {
    memcpy((char *)&entry->launch + FIELDS[field].offset, &value, sizeof value);
    entry->from_file |= 1U << field;
}

static bool is_typed(const rf_entry *typed, rf_launch_field field) {
    if (field == RF_FIELD_GRID)
        return !isnan(typed->grid);
    const roof_launch defaults = roof_launch_init();
    size_t at = FIELDS[field].offset;
    return memcmp((const char *)&typed->launch + at, (const char *)&defaults + at,
                  sizeof(int32_t)) != 0;
}

/* A typed value fills in where a file is silent, so one that no entry needs would be lost. */
static roof_status refuse_unused(const rf_entries *entries, roof_error *error) {
    uint32_t always = UINT32_MAX;
    for (size_t i = 0; i < entries->list.count; i++)
        always &= entries->list.items[i].from_file;
    for (rf_launch_field field = 0; field < RF_FIELD_COUNT; field++)
        if (always >> field & 1 && is_typed(&entries->typed, field))
            return rf_fail_at(error, entries->list.items[0].input->name, 0,
                              "%s would be ignored, as the file gives that for every launch",
                              FIELDS[field].flag);
    return ROOF_OK;
}

rf_str rf_entry_function(const rf_entry *entry) {
    rf_str kernel = rf_str_of(entry->kernel);
    /* A table may hold any words, such as "big tile (fp16)". */
    const char *bracket = strrchr(entry->kernel, '(');
    bool signature = bracket && bracket > entry->kernel && bracket[-1] != ' ';
    return entry->compiled || signature ? rf_function_name(kernel) : kernel;
}

void rf_entry_name(rf_entry *entry, rf_arena *arena) {
    enum { LONGEST_ARGUMENTS = 40 };
    if (!entry->kernel) {
        entry->names.full = entry->names.brief = rf_arena_printf(arena, "line %zu", entry->line);
        return;
    }
    rf_str function = rf_entry_function(entry);
    const char *arguments = function.data + function.length, *end = arguments;
    for (int depth = 0; *end && (depth > 0 || *end == '<'); end++)
        depth += (*end == '<') - (*end == '>');
    entry->names.full =
        rf_arena_copy(arena, (rf_str){function.data, (size_t)(end - function.data)});
    entry->names.brief = end - arguments > LONGEST_ARGUMENTS
                             ? rf_arena_printf(arena, "%.*s<…>", RF_STR_ARGS(function))
                             : entry->names.full;
}

static bool is_named(const rf_entry *entry, const char *name) {
    return entry->kernel && rf_str_equals(rf_entry_function(entry), name);
}

/* With the demangler's space after each comma: tile<float,4> is "tile<float, 4>". */
static const char *spaced(rf_arena *arena, const char *name) {
    char *text = rf_arena_new(arena, char, 2 * strlen(name) + 1);
    for (char *end = text; text && *name; name++) {
        *end++ = *name;
        if (name[0] == ',' && name[1] != ' ')
            *end++ = ' ';
    }
    return text ? text : "";
}

/* Separate compilation puts "__nv_static_N_" and N characters before a static kernel's symbol. They
 * change with each build. */
const char *rf_kernel_name(rf_arena *arena, rf_str symbol) {
    rf_str rest = symbol;
    double length;
    if (rf_str_take(&rest, "__nv_static_") && rf_number_take(&rest, &length) && length > 0 &&
        length + 2 < (double)rest.length)
        symbol = rf_str_skip(rest, (size_t)length + 2);
    return rf_demangle(arena, symbol);
}

bool rf_entries_want(rf_entries *entries, const char *kernel) {
    if (!entries->wanted[0])
        return true;
    if (!kernel)
        return false;
    if (strstr(kernel, entries->wanted[0]) || strstr(kernel, entries->wanted[1]))
        return true;
    rf_nearest_offer(&entries->nearest,
                     rf_arena_copy(entries->arena, rf_function_name(rf_str_of(kernel))));
    return false;
}

/* A whole name picks that function alone: "gemm", and not "gemm_tiled" too. */
static roof_status keep_kernels(rf_entries *entries, const char *wanted, roof_error *error) {
    bool whole = false;
    for (size_t i = 0; i < entries->list.count && !whole; i++)
        whole = is_named(&entries->list.items[i], wanted);
    size_t kept = 0;
    for (size_t i = 0; i < entries->list.count; i++) {
        const rf_entry *entry = &entries->list.items[i];
        if (whole ? is_named(entry, wanted) : rf_entries_want(entries, entry->kernel))
            entries->list.items[kept++] = *entry;
    }
    entries->list.count = kept;
    if (kept)
        return ROOF_OK;
    if (entries->nearest.best)
        return rf_fail(error, "no kernel's name holds '%s'; did you mean '%s'?", wanted,
                       entries->nearest.best);
    return rf_fail(error, "no kernel's name holds '%s'; leave out --kernel to list them", wanted);
}

void rf_warn_of_other_builds(roof_report *report, const roof_input *input,
                             const roof_device *device) {
    rf_warn(
        report,
        "%s has no kernel built for %s, so the kernels for other GPUs are shown; a build for that "
        "architecture may use more or fewer registers",
        input->name, device->architecture[0] ? device->architecture : device->name);
}

static roof_status read_binary(rf_entries *entries, const roof_input *input, roof_error *error) {
    rf_binary_tally tally;
    RF_TRY(rf_read_binary(entries, input, &tally, error));
    if (!tally.kernels && tally.uncompiled)
        return rf_fail_at(error, input->name, 0,
                          "its kernels are only PTX or intermediate code, which has no registers "
                          "yet; give a linked build for a real architecture, such as -arch=sm_90");
    if (!tally.kernels)
        return rf_fail_at(
            error, input->name, 0,
            "its CUDA code has no kernel; it may load or compile its kernels at run time");
    if (tally.for_others)
        rf_ledger_doubt(rf_report_ledger(entries->report), input, 0,
                        "it has no code for the device");
    if (tally.uncompiled) {
        const char *why = rf_arena_printf(
            entries->arena,
            "the kernels of %zu source file%s are left out, as they are only PTX or intermediate "
            "code, which has no registers yet",
            tally.uncompiled, rf_plural(tally.uncompiled));
        rf_ledger_skip(rf_report_ledger(entries->report), input, 0, RF_NO_ITEM, "%s", why);
        rf_ledger_doubt(rf_report_ledger(entries->report), input, 0, why);
    }
    return ROOF_OK;
}

static roof_status read_file(rf_entries *entries, const roof_input *input, roof_error *error) {
    if (!input)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "occupancy: an input is NULL");
    if (rf_input_is(input, "binary"))
        return read_binary(entries, input, error);
    return rf_input_is(input, "text") ? rf_read_launch_table(entries, input, error)
                                      : rf_read_compiler_log(entries, input, error);
}

static roof_status read_typed(rf_entry *typed, const roof_occupancy_query *query,
                              roof_error *error) {
    *typed = (rf_entry){.launch = roof_launch_init(),
                        .grid = query->grid,
                        .compute_capability = -1,
                        .spill_stores = ROOF_UNKNOWN,
                        .spill_loads = ROOF_UNKNOWN,
                        .stack = ROOF_UNKNOWN};
    if (query->launch)
        RF_TRY(rf_sized_read(&typed->launch, query->launch, error));
    if (query->grid < 1 || isinf(query->grid) || query->grid > floor(query->grid))
        return rf_fail(error, "the grid must be a whole number of blocks, from 1");
    return rf_launch_check(&typed->launch, error);
}

roof_status rf_entries_read(rf_entries *entries, const roof_occupancy_query *query,
                            roof_error *error) {
    RF_TRY(read_typed(&entries->typed, query, error));
    if (!query->input_count) {
        if (query->kernel)
            return rf_fail(error,
                           "--kernel picks from a binary, a compiler log or a table; give one");
        rf_entry *entry = rf_push(&entries->list);
        if (!entry)
            return rf_fail_memory(error);
        *entry = entries->typed;
        return ROOF_OK;
    }
    if (query->kernel) {
        entries->wanted[0] = rf_kernel_name(entries->arena, rf_str_of(query->kernel));
        entries->wanted[1] = spaced(entries->arena, query->kernel);
        entries->nearest.typed = rf_str_of(query->kernel);
    }
    for (size_t i = 0; i < query->input_count; i++)
        RF_TRY(read_file(entries, query->inputs ? query->inputs[i] : NULL, error));
    if (entries->arena->failed)
        return rf_fail_memory(error);
    if (query->kernel)
        RF_TRY(keep_kernels(entries, query->kernel, error));
    for (size_t i = 0; i < entries->list.count; i++) {
        rf_entry *entry = &entries->list.items[i];
        if (!entry->names.full)
            rf_entry_name(entry, entries->arena);
        if (query->kernel) /* what is left to tell them apart is their template arguments */
            entry->names.brief = entry->names.full;
    }
    return refuse_unused(entries, error);
}
