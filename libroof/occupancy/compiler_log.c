/* Gathers the lines of a compiler's log into an entry for each kernel and architecture.
 *
 * Only the first lines about a function name it. The rest go to a function that is still open in
 * the same job of the build. */
#include "base/demangle.h"
#include "occupancy/entries.h"
#include "occupancy/launch.h"
#include "occupancy/log_line.h"

enum { MOST_OPEN = 64, LONGEST_NAME = 65536, MOST_LINES = 10 * RF_OCCUPANCY_MAX_RESULTS };

typedef struct open_function {
    rf_log_line named; /* the line that named it */
    rf_log_line frame;
    rf_log_line_kind reached; /* the kind of its latest line */
    size_t entry;             /* RF_NOT_FOUND unless it is known to be a kernel */
} open_function;

typedef struct reader {
    rf_entries *entries;
    const roof_input *input;
    size_t line, first_entry;
    bool has_linked;
    size_t counts[RF_LOG_KIND_COUNT];
    RF_VECTOR(open_function) open; /* by the time of their latest line */
    rf_log_line dumped;            /* cuobjdump's current architecture and function */
} reader;

static open_function take(reader *log, size_t index) {
    open_function *open = log->open.items, taken = open[index];
    memmove(&open[index], &open[index + 1], (--log->open.count - index) * sizeof *open);
    return taken;
}

static roof_status keep_open(reader *log, open_function function, roof_error *error) {
    if (log->open.count == MOST_OPEN)
        take(log, 0);
    open_function *kept = rf_push(&log->open);
    if (!kept)
        return rf_fail_memory(error);
    *kept = function;
    return ROOF_OK;
}

static rf_entry *entry_of(const reader *log, size_t index) {
    return &log->entries->list.items[index];
}

static roof_status add_entry(reader *log, const rf_log_line *named, size_t *index,
                             roof_error *error) {
    if (named->name.length > LONGEST_NAME)
        return rf_fail_limit(error, log->input->name, log->line,
                             "a kernel's name is longer than the limit of %d bytes", LONGEST_NAME);
    RF_TRY(rf_entries_add(log->entries, log->input, log->line, error));
    *index = log->entries->list.count - 1;
    rf_entry *entry = entry_of(log, *index);
    entry->compiled = true;
    entry->kernel = named->name.length ? rf_kernel_name(log->entries->arena, named->name) : NULL;
    entry->symbol = rf_arena_copy(log->entries->arena, named->name);
    entry->compute_capability = rf_target_capability(named->target);
    if (named->target.length) {
        char variant = rf_lower(named->target.data[named->target.length - 1]);
        entry->target = rf_arena_printf(log->entries->arena, "sm_%d%.*s", entry->compute_capability,
                                        rf_is_letter(variant), &variant);
    }
    return ROOF_OK;
}

/* Whether `function` may be what the line is about. A higher rank is a better fit, and 0 none. */
static int rank(const open_function *function, const rf_log_line *line) {
    const rf_log_line *named = &function->named;
    if (named->job != line->job || named->linker != line->linker)
        return 0;
    if (line->kind == RF_LOG_PROPERTIES)
        return function->reached == RF_LOG_ENTRY && rf_str_same(named->name, line->name);
    if (line->kind == RF_LOG_FRAME)
        return function->reached == RF_LOG_PROPERTIES;
    return function->entry == RF_NOT_FOUND ? 1 : 1 + (int)function->reached;
}

/* Several functions are open when a parallel build mixes its jobs' lines, and then the one that has
 * waited longest is the best guess. They are also open when a log lacks lines, and then the latest
 * is right. The totals tell which it is. */
static size_t find_owner(reader *log, const rf_log_line *line) {
    rf_log_line_kind opener = line->kind == RF_LOG_FRAME ? RF_LOG_PROPERTIES : RF_LOG_ENTRY;
    bool whole = log->counts[line->kind] >= log->counts[opener];
    size_t owner = RF_NOT_FOUND;
    int best = 0;
    for (size_t i = 0; i < log->open.count; i++) {
        const open_function *function = &log->open.items[i];
        int fit = rank(function, line);
        bool kernel = function->entry != RF_NOT_FOUND;
        if (!whole && fit > 2)
            fit = 2;
        if (fit > best ||
            (fit && fit == best && (!whole || (!kernel && line->kind == RF_LOG_USED))))
            owner = i;
        best = rf_most(best, fit);
    }
    return owner;
}

/* Marks the kernels that a line could equally be about. */
static void mark_doubt(reader *log, size_t owner, const rf_log_line *line) {
    const open_function *chosen = &log->open.items[owner];
    for (size_t i = owner + 1; i < log->open.count; i++) {
        const open_function *other = &log->open.items[i];
        if (rank(other, line) != rank(chosen, line))
            continue;
        if (chosen->entry != RF_NOT_FOUND)
            entry_of(log, chosen->entry)->doubtful = true;
        if (other->entry != RF_NOT_FOUND)
            entry_of(log, other->entry)->doubtful = true;
    }
}

/* Takes the line's function off the open ones. If there is none, the line starts one. */
static open_function take_owner(reader *log, const rf_log_line *line) {
    size_t owner = find_owner(log, line);
    if (owner == RF_NOT_FOUND)
        return (open_function){.named = *line, .entry = RF_NOT_FOUND};
    mark_doubt(log, owner, line);
    return take(log, owner);
}

/* Device functions get no count, so nothing else closes them. */
static void close_device_functions(reader *log, const rf_log_line *line) {
    for (size_t i = log->open.count; i-- > 0;) {
        const open_function *function = &log->open.items[i];
        if (function->entry == RF_NOT_FOUND && function->named.job == line->job &&
            (line->kind == RF_LOG_USED || function->reached == RF_LOG_FRAME))
            take(log, i);
    }
}

static roof_status set_usage(const reader *log, rf_entry *entry, const rf_log_line *line,
                             roof_error *error) {
    if (line->registers > INT32_MAX || line->shared > INT32_MAX ||
        line->barriers > RF_SM_MAX_BARRIERS || isnan(line->shared))
        return rf_fail_at(error, log->input->name, log->line,
                          "the kernel's registers, barriers or shared memory are missing or "
                          "beyond what a compiler gives; is the line damaged?");
    rf_entry_set(entry, RF_FIELD_REGISTERS, (int32_t)line->registers);
    rf_entry_set(entry, RF_FIELD_STATIC_SHARED, (int32_t)line->shared);
    if (!isnan(line->barriers))
        rf_entry_set(entry, RF_FIELD_BARRIERS, (int32_t)line->barriers);
    entry->stack = line->stack;
    return ROOF_OK;
}

static roof_status read_used(reader *log, const rf_log_line *line, roof_error *error) {
    open_function function = take_owner(log, line);
    close_device_functions(log, line);
    if (function.entry == RF_NOT_FOUND)
        RF_TRY(add_entry(log, &function.named, &function.entry, error));
    rf_entry *entry = entry_of(log, function.entry);
    RF_TRY(set_usage(log, entry, line, error));
    if (function.reached == RF_LOG_FRAME) {
        entry->spill_stores = function.frame.spill_stores;
        entry->spill_loads = function.frame.spill_loads;
        entry->stack = fmax(entry->stack, function.frame.stack);
    }
    entry->linked = line->linker;
    log->has_linked |= line->linker;
    return ROOF_OK;
}

static roof_status read_dump_usage(reader *log, const rf_log_line *line, roof_error *error) {
    rf_log_line named = log->dumped;
    log->dumped.name.length = 0;
    if (line->device_function)
        return ROOF_OK;
    size_t index;
    RF_TRY(add_entry(log, &named, &index, error));
    entry_of(log, index)->holds_reserve = true;
    return set_usage(log, entry_of(log, index), line, error);
}

static void pass_on_loss(const reader *log, const rf_log_line *line) {
    if (!log->entries->omits_losses)
        rf_ledger_skip(rf_report_ledger(log->entries->report), log->input, log->line,
                       rf_function_name(rf_str_of(rf_kernel_name(log->entries->arena, line->name))),
                       "ptxas warns of a loss of performance: %.*s", RF_STR_ARGS(line->loss));
}

static roof_status read_line(reader *log, const rf_log_line *line, roof_error *error) {
    open_function function = {.named = *line};
    switch (line->kind) {
    case RF_LOG_ENTRY:
        RF_TRY(add_entry(log, line, &function.entry, error));
        break;
    case RF_LOG_PROPERTIES:
        close_device_functions(log, line);
        function = take_owner(log, line);
        break;
    case RF_LOG_FRAME:
        function = take_owner(log, line);
        function.frame = *line;
        break;
    case RF_LOG_USED:
        return read_used(log, line, error);
    case RF_LOG_DUMP_ARCH:
        log->dumped.target = line->target;
        return ROOF_OK;
    case RF_LOG_FAILURE:
        rf_ledger_gap(rf_report_ledger(log->entries->report), log->input, log->line, RF_NO_ITEM,
                      "the build failed here, so the log may lack kernels");
        return ROOF_OK;
    case RF_LOG_LOSS:
        pass_on_loss(log, line);
        return ROOF_OK;
    case RF_LOG_DUMP_FUNCTION:
        log->dumped.name = line->name;
        return ROOF_OK;
    case RF_LOG_DUMP_USAGE:
        return read_dump_usage(log, line, error);
    default:
        return ROOF_OK;
    }
    function.reached = line->kind;
    return keep_open(log, function, error);
}

/* A pasted log loses its last line end too, so that alone is only a doubt. */
static void check_end(const reader *log, rf_str last_line) {
    rf_ledger *ledger = rf_report_ledger(log->entries->report);
    if (rf_str_ends(log->input->text, "\n"))
        return;
    if (rf_log_line_is_cut(last_line))
        rf_ledger_check_end(ledger, log->input);
    else
        rf_ledger_doubt(ledger, log->input, log->line, "the last line has no end");
}

static roof_status read_lines(reader *log, roof_error *error) {
    rf_str rest = log->input->text, text, last = {"", 0};
    for (size_t known = 0; rf_str_split(&rest, '\n', &text);) {
        rf_log_line line = rf_log_line_read(text);
        log->counts[line.kind] += !line.linker;
        known += line.kind != RF_LOG_OTHER;
        if (known > MOST_LINES)
            return rf_fail_limit(error, log->input->name, 0,
                                 "more than the limit of %d lines about functions", MOST_LINES);
    }
    for (rest = log->input->text; rf_str_split(&rest, '\n', &text);) {
        log->line++;
        rf_log_line line = rf_log_line_read(text);
        rf_str after = rest, next;
        if (rf_str_split(&after, '\n', &next))
            rf_log_line_unwrap(&line, text, next);
        RF_TRY(read_line(log, &line, error));
        last = text;
    }
    check_end(log, last);
    return ROOF_OK;
}

/* Drops the entries that never got their counts, or gave them to another. */
static void drop_incomplete(reader *log) {
    size_t kept = log->first_entry, doubtful = 0;
    for (size_t i = kept; i < log->entries->list.count; i++) {
        const rf_entry *entry = entry_of(log, i);
        doubtful += entry->doubtful;
        if (entry->from_file)
            *entry_of(log, kept++) = *entry;
        else if (!entry->linked)
            rf_ledger_gap(rf_report_ledger(log->entries->report), log->input, entry->line,
                          entry->kernel ? rf_entry_function(entry) : RF_NO_ITEM,
                          "the log seems cut short, so kernels with no count of registers are left "
                          "out");
    }
    log->entries->list.count = kept;
    if (doubtful)
        rf_warn(log->entries->report,
                "%s: a parallel build mixed the lines of several kernels, so the figures of %zu "
                "are matched by their order and may be swapped; build with `make -O` or one job",
                log->input->name, doubtful);
}

static roof_status refuse(const roof_input *input, roof_error *error) {
    bool log = rf_input_is(input, "compiler-log") || rf_str_contains(input->text, "ptxas") ||
               rf_str_contains(input->text, "Fatbin");
    if (log && (rf_input_is(input, "compiler-log") || rf_input_is(input, "text")))
        return rf_fail_at(error, input->name, 0,
                          "the log gives no kernel's registers; compile with `nvcc -Xptxas -v`, "
                          "and see that the build succeeds");
    return rf_input_refuse(
        input, "occupancy",
        "compiled code, a table with a column 'threads' or 'registers', or the output of "
        "`nvcc -Xptxas -v ... 2>&1` or `cuobjdump -res-usage`",
        error);
}

roof_status rf_read_compiler_log(rf_entries *entries, const roof_input *input, roof_error *error) {
    if (rf_input_is(input, "binary"))
        return rf_read_binary(entries, input, &(rf_binary_tally){0}, error);
    reader log = {entries, input, .first_entry = entries->list.count};
    roof_status status = read_lines(&log, error);
    free(log.open.items);
    RF_TRY(status);
    if (log.has_linked)
        RF_TRY(rf_merge_linked(entry_of(&log, log.first_entry),
                               entries->list.count - log.first_entry, error));
    drop_incomplete(&log);
    return entries->list.count > log.first_entry ? ROOF_OK : refuse(input, error);
}
