/* A launch's counters by instruction, added up by line of source. Each instruction counts once, for
 * its innermost line. */
#include "profile/report/report.h"

enum { MAX_INSTRUCTIONS = 1 << 20, INSTANCES = 3 };

/* A line of source or, where there is none, an instruction. */
typedef struct place {
    const char *file; /* NULL for an instruction */
    uint64_t number;  /* the line's, or the instruction's offset */
    rf_source_counts counts;
} place;

typedef struct function {
    uint64_t address;
    rf_str symbol;
} function;

typedef struct tally {
    rf_ncu_report *report;
    const rf_ncu_module *module;
    function kernel;
    RF_VECTOR(function) functions; /* by address */
    rf_map addresses;
    RF_VECTOR(size_t) place_at; /* by the index in `addresses` */
    rf_map keys;
    RF_VECTOR(place) places; /* by the index in `keys` */
    bool collected[RF_COUNTER_COUNT];
    bool failed;
} tally;

/* Takes the next instance of a metric: what it is of, and its value. */
static bool next_instance(rf_wire *metric, rf_str *key, rf_str *value) {
    while (rf_wire_next(metric))
        if (metric->number == INSTANCES) {
            *key = *value = rf_str_of("");
            for (rf_wire part = {metric->bytes, metric->damaged}; rf_wire_next(&part);)
                if (part.number <= 2)
                    *(part.number == 1 ? key : value) = part.bytes;
            return true;
        }
    return false;
}

/* The launch lists the addresses of its functions. The kernel's is `loaded_at` if that is among
 * them, and else the first. */
static uint64_t entry_point(rf_ncu_report *report, uint64_t loaded_at) {
    uint64_t first = 0, lowest = UINT64_MAX;
    rf_str key, value;
    for (size_t i = 0; i < report->readings.count; i++) {
        rf_wire metric = {report->readings.items[i].message, &report->damaged};
        while (report->readings.items[i].name->is_entry_point &&
               next_instance(&metric, &key, &value)) {
            uint64_t address = rf_ncu_report_address(report, value);
            first = !first || address == loaded_at ? address : first;
        }
    }
    if (first || loaded_at)
        return first ? first : loaded_at;
    /* A kernel's first instruction always runs. */
    for (size_t i = 0; i < report->readings.count; i++) {
        rf_wire metric = {report->readings.items[i].message, &report->damaged};
        while (report->readings.items[i].name->counter == RF_COUNTER_INSTRUCTIONS &&
               next_instance(&metric, &key, &value)) {
            uint64_t address = rf_ncu_report_address(report, key);
            lowest = address < lowest ? address : lowest;
        }
    }
    return lowest;
}

static int by_address(const void *left, const void *right) {
    const function *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* The kernel, and the functions with code of their own, as under -rdc, that it may call. */
static void list_functions(tally *work, rf_str symbol) {
    const rf_ncu_module *module = work->module;
    size_t own = module ? rf_map_find(&module->symbols, symbol) : RF_NOT_FOUND;
    uint64_t loaded_at = own == RF_NOT_FOUND ? 0 : module->loaded_at.items[own];
    work->kernel = (function){entry_point(work->report, loaded_at), symbol};
    for (size_t i = 0; module && i < module->loaded_at.count && !work->failed; i++) {
        function *added = rf_push(&work->functions);
        work->failed = !added;
        if (added)
            *added = (function){module->loaded_at.items[i], module->symbols.keys.items[i]};
    }
    work->failed |=
        !rf_sort(work->functions.items, work->functions.count, sizeof(function), by_address);
}

static const rf_line_row *row_at(const tally *work, uint64_t address) {
    if (!work->module)
        return NULL;
    const rf_line_table *table = &work->module->table;
    const rf_line_row *row =
        address < work->kernel.address
            ? NULL
            : rf_line_table_find(table, work->kernel.symbol, address - work->kernel.address);
    size_t low = 0, high = work->functions.count;
    while (!row && low < high) {
        size_t middle = low + (high - low) / 2;
        if (work->functions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (row || !low)
        return row;
    const function *callee = &work->functions.items[low - 1];
    return rf_line_table_find(table, callee->symbol, address - callee->address);
}

static place *place_of(tally *work, uint64_t address) {
    size_t index = rf_map_add(&work->addresses, (rf_str){(const char *)&address, sizeof address});
    if (index < work->place_at.count)
        return &work->places.items[work->place_at.items[index]];
    const rf_line_row *row = row_at(work, address);
    place found = {NULL, address - work->kernel.address};
    if (row && row->file && row->line && row->line < INT32_MAX)
        found = (place){row->file, row->line};
    uint64_t key[] = {(uintptr_t)found.file, found.number};
    size_t at = rf_map_add(&work->keys, (rf_str){(const char *)key, sizeof key});
    if (index == RF_NOT_FOUND || at == RF_NOT_FOUND || !rf_push(&work->place_at))
        return NULL;
    work->place_at.items[index] = at;
    if (at == work->places.count) {
        if (!rf_push(&work->places))
            return NULL;
        work->places.items[at] = found;
    }
    return &work->places.items[at];
}

static void count(tally *work, const rf_reading *reading) {
    rf_ncu_report *report = work->report;
    rf_counter counter = reading->name->counter;
    rf_str key, value;
    if (counter == RF_COUNTER_COUNT || work->collected[counter])
        return;
    for (rf_wire metric = {reading->message, &report->damaged};
         !work->failed && !report->damaged && next_instance(&metric, &key, &value);) {
        double amount = rf_ncu_report_number(report, value);
        work->collected[counter] = true;
        if (!(amount > 0 && amount < 1e30))
            continue;
        place *at = place_of(work, rf_ncu_report_address(report, key));
        work->failed = !at;
        report->damaged |= work->addresses.keys.count > MAX_INSTRUCTIONS;
        if (at)
            at->counts.values[counter] += amount;
    }
}

/* A counter that was not collected is unknown. Those of shared memory are left out of a report,
 * though, where the kernel has no access to count. */
static void complete(const tally *work, rf_source_counts *counts) {
    const bool *collected = work->collected;
    bool sampled = collected[RF_COUNTER_SAMPLES];
    for (size_t i = RF_COUNTER_STALLS; !collected[RF_COUNTER_SAMPLES] && i < RF_COUNTER_COUNT;
         i++) {
        counts->values[RF_COUNTER_SAMPLES] += counts->values[i];
        sampled |= collected[i];
    }
    bool no_shared = collected[RF_COUNTER_SECTORS] && !collected[RF_COUNTER_WAVEFRONTS];
    for (size_t i = 0; i < RF_COUNTER_COUNT; i++)
        if (!collected[i] && !(i == RF_COUNTER_SAMPLES && sampled) &&
            !(no_shared && (i == RF_COUNTER_WAVEFRONTS || i == RF_COUNTER_IDEAL_WAVEFRONTS)))
            counts->values[i] = NAN;
}

static int by_place(const void *left, const void *right) {
    const place *a = left, *b = right;
    int order = a->file == b->file ? 0 : !a->file ? 1 : !b->file ? -1 : strcmp(a->file, b->file);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Walks a file's text once, as the lines come in order. */
typedef struct cursor {
    const char *file, *shown; /* the path in the cubin, and a clean copy */
    rf_str rest;
    uint64_t line; /* of the last one taken */
} cursor;

static void describe(const tally *work, cursor *at, const place *where, rf_source_line *line) {
    rf_ncu_report *report = work->report;
    if (!where->file) {
        line->text = rf_arena_printf(&report->ncu->profiles->arena, "at offset 0x%llx",
                                     (unsigned long long)where->number);
        return;
    }
    if (at->file != where->file) {
        *at = (cursor){where->file, rf_ncu_report_text(report, rf_str_of(where->file)),
                       rf_ncu_module_text(work->module, where->file)};
    }
    rf_str text = {"", 0};
    while (at->line < where->number && rf_str_split(&at->rest, '\n', &text))
        at->line++;
    text = rf_str_fit(rf_str_trim(text), RF_NCU_MAX_SOURCE_COLUMNS);
    line->file = at->shown;
    line->line = (int32_t)where->number;
    if (at->line == where->number && text.length)
        line->text = rf_ncu_report_text(report, text);
}

static void add_lines(tally *work) {
    rf_ncu *ncu = work->report->ncu;
    double measured[RF_NCU_SLOT_COUNT];
    memcpy(measured, ncu->slots, sizeof measured);
    for (size_t i = 0; i < RF_NCU_SLOT_COUNT; i++)
        ncu->slots[i] = NAN;
    bool room = ncu->source_lines + work->places.count <= RF_NCU_MAX_SOURCE_LINES;
    cursor at = {0};
    for (size_t i = 0; i < work->places.count; i++) {
        place *where = &work->places.items[i];
        complete(work, &where->counts);
        rf_ncu_add_to_totals(ncu, &where->counts);
        rf_source_line *line = room ? rf_ncu_add_line(ncu, &where->counts) : NULL;
        if (line)
            describe(work, &at, where, line);
    }
    if (!room)
        rf_ledger_skip(&ncu->profiles->ledger, ncu->input, 0, RF_NO_ITEM,
                       "only the first %d source lines are kept, so later launches have none",
                       RF_NCU_MAX_SOURCE_LINES);
    /* The sums stand in for what was not measured of the launch as a whole. Stalls in samples and
     * in cycles do not mix. */
    bool has_stalls = !isnan(measured[RF_NCU_STALL_CYCLES + RF_STALL_SELECTED]);
    for (size_t i = 0; i < RF_NCU_SLOT_COUNT; i++) {
        bool stall = i >= RF_NCU_STALL_CYCLES && i < RF_NCU_STALL_SHARES;
        if (stall && work->collected[RF_COUNTER_STALLS + RF_STALL_SELECTED] ? has_stalls
                                                                            : !isnan(measured[i]))
            ncu->slots[i] = measured[i];
    }
}

void rf_ncu_report_lines(rf_ncu_report *report, const rf_ncu_module *module, rf_str symbol) {
    tally work = {report, module};
    bool wanted = false;
    for (size_t i = 0; i < report->readings.count; i++)
        wanted |= report->readings.items[i].name->counter != RF_COUNTER_COUNT;
    if (!wanted || report->ncu->status != ROOF_OK)
        return;
    list_functions(&work, symbol);
    for (size_t i = 0; i < report->readings.count; i++)
        count(&work, &report->readings.items[i]);
    if (work.failed || !rf_sort(work.places.items, work.places.count, sizeof(place), by_place))
        rf_ncu_out_of_memory(report->ncu);
    else if (!report->damaged)
        add_lines(&work);
    free(work.functions.items);
    free(work.place_at.items);
    free(work.places.items);
    rf_map_free(&work.addresses);
    rf_map_free(&work.keys);
}
