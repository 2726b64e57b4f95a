/* The source page's CSV: lines of source, each followed by its instructions, or instructions
 * alone. */
#include "base/names.h"
#include "profile/ncu/reader.h"

enum { LINE, TEXT, ADDRESS, COUNTERS /* by rf_counter */ };

_Static_assert(COUNTERS + RF_COUNTER_COUNT == RF_SOURCE_COLUMNS, "reader.h sizes the columns");

#define STALLS (COUNTERS + RF_COUNTER_STALLS)

static const char *const names[RF_SOURCE_COLUMNS] = {
    [LINE] = "Line No|#",
    [TEXT] = "Source",
    [ADDRESS] = "Address",
    [COUNTERS + RF_COUNTER_SAMPLES] = ("# Samples|Warp Stall Sampling (All Samples)|"
                                       "Warp Stall Sampling (All Cycles)|Sampling Data (All)"),
    [COUNTERS + RF_COUNTER_INSTRUCTIONS] = "Instructions Executed|inst_executed",
    [COUNTERS + RF_COUNTER_LANES] = "Thread Instructions Executed|thread_inst_executed",
    [COUNTERS + RF_COUNTER_SECTORS] =
        "L2 Theoretical Sectors Global|L2 Sectors Global|Memory L2 Transactions Global",
    [COUNTERS + RF_COUNTER_IDEAL_SECTORS] =
        ("L2 Theoretical Sectors Global Ideal|L2 Sectors Global Ideal|"
         "Memory Ideal L2 Transactions Global"),
    [COUNTERS + RF_COUNTER_WAVEFRONTS] = "L1 Wavefronts Shared|Memory L1 Transactions Shared",
    [COUNTERS + RF_COUNTER_IDEAL_WAVEFRONTS] =
        "L1 Wavefronts Shared Ideal|Memory Ideal L1 Transactions Shared",
    [COUNTERS + RF_COUNTER_LOCAL] =
        "L2 Theoretical Sectors Local|L2 Sectors Local|Memory L2 Transactions Local",
    [STALLS + RF_STALL_LONG_SCOREBOARD] = "stall_long_sb",
    [STALLS + RF_STALL_SHORT_SCOREBOARD] = "stall_short_sb",
    [STALLS + RF_STALL_MIO_THROTTLE] = "stall_mio",
    [STALLS + RF_STALL_LG_THROTTLE] = "stall_lg",
    [STALLS + RF_STALL_TEX_THROTTLE] = "stall_tex",
    [STALLS + RF_STALL_MATH_PIPE_THROTTLE] = "stall_math",
    [STALLS + RF_STALL_BARRIER] = "stall_barrier",
    [STALLS + RF_STALL_MEMBAR] = "stall_membar",
    [STALLS + RF_STALL_WAIT] = "stall_wait",
    [STALLS + RF_STALL_NO_INSTRUCTION] = "stall_no_inst",
    [STALLS + RF_STALL_BRANCH_RESOLVING] = "stall_branch_resolving",
    [STALLS + RF_STALL_IMC_MISS] = "stall_imc",
    [STALLS + RF_STALL_DRAIN] = "stall_drain",
    [STALLS + RF_STALL_DISPATCH] = "stall_dispatch",
    [STALLS + RF_STALL_SLEEPING] = "stall_sleep|stall_sleeping",
    [STALLS + RF_STALL_GMMA] = "stall_gmma",
    [STALLS + RF_STALL_MISC] = "stall_misc",
    [STALLS + RF_STALL_NOT_SELECTED] = "stall_not_selected",
    [STALLS + RF_STALL_SELECTED] = "stall_selected",
};

static size_t find_column(const rf_csv *row, const char *aliases) {
    for (rf_str rest = rf_str_of(aliases), name; rf_str_split(&rest, '|', &name);)
        for (size_t i = 0; i < row->cells.count; i++)
            if (rf_name_matches(row->cells.items[i], name))
                return i;
    return RF_NOT_FOUND;
}

static bool is_titled(const rf_csv *row, const char *title) {
    return rf_str_equals_nocase(rf_csv_cell(row, 0), title) && !rf_csv_cell(row, 2).length;
}

/* A launch lists each of its files once, so a file that comes again starts the next launch. */
static void read_function(rf_ncu *ncu, rf_source_page *page, rf_str name) {
    rf_str file = rf_str_of(page->file ? page->file : "");
    bool same = ncu->open && ncu->profile.kernel && rf_str_equals(name, ncu->profile.kernel) &&
                page->files.keys.count && rf_map_find(&page->files, file) == RF_NOT_FOUND;
    page->under_line = false;
    if (!same) {
        rf_ncu_open(ncu, name);
        rf_map_free(&page->files);
        page->files = (rf_map){0};
    }
    if (rf_map_add(&page->files, file) == RF_NOT_FOUND)
        rf_ncu_out_of_memory(ncu);
}

bool rf_ncu_source_heading(rf_ncu *ncu, rf_source_page *page, const rf_csv *row) {
    if (is_titled(row, "File Path") || is_titled(row, "File Name")) {
        page->awaits_rows = true;
        page->file = rf_arena_copy(&ncu->profiles->arena, rf_csv_cell(row, 1));
        return true;
    }
    if (is_titled(row, "Function Name") || is_titled(row, "Kernel Name")) {
        if (is_titled(row, "Kernel Name"))
            page->file = NULL;
        read_function(ncu, page, rf_csv_cell(row, 1));
        return true;
    }
    if (find_column(row, names[TEXT]) == RF_NOT_FOUND)
        return false;
    for (size_t i = 0; i < RF_SOURCE_COLUMNS; i++)
        page->columns[i] = find_column(row, names[i]);
    /* In old versions, # numbers the instructions of a page that has no lines. */
    if (find_column(row, "Line No") == RF_NOT_FOUND && page->columns[ADDRESS] != RF_NOT_FOUND)
        page->columns[LINE] = RF_NOT_FOUND;
    page->width = row->cells.count;
    page->awaits_rows = true;
    page->under_line = false;
    if (!ncu->open || !page->files.keys.count)
        read_function(ncu, page, rf_str_of(""));
    return true;
}

static double figure(rf_ncu *ncu, const rf_source_page *page, const rf_csv *row, size_t which) {
    rf_str text = rf_csv_cell(row, page->columns[which]);
    if (!text.length || rf_str_equals(text, "-"))
        return NAN;
    double value = rf_ncu_number(ncu, text, true);
    if (value >= 0 && value < 1e30)
        return value;
    rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, text,
                  "a count on the source page is not a number, so it is left out");
    return NAN;
}

static rf_source_counts counts_of(rf_ncu *ncu, const rf_source_page *page, const rf_csv *row) {
    rf_source_counts counts;
    for (size_t i = 0; i < RF_COUNTER_COUNT; i++)
        counts.values[i] = figure(ncu, page, row, COUNTERS + i);
    /* The page leaves out the columns of a kind of memory that the kernel does not use. */
    if (page->columns[COUNTERS + RF_COUNTER_SECTORS] != RF_NOT_FOUND &&
        page->columns[COUNTERS + RF_COUNTER_WAVEFRONTS] == RF_NOT_FOUND)
        counts.values[RF_COUNTER_WAVEFRONTS] = counts.values[RF_COUNTER_IDEAL_WAVEFRONTS] = 0;
    return counts;
}

/* Enters an instruction in the listing. Returns the line that last listed it, or RF_NOT_FOUND. */
static size_t list_instruction(rf_ncu *ncu, rf_str address, rf_str text) {
    rf_listing *listing = &ncu->listing;
    size_t known = listing->addresses.keys.count, index = rf_map_add(&listing->addresses, address);
    /* The last two hexadecimal digits, but for the top bit, are the place within a span. */
    char span[24];
    size_t length = address.length - 1;
    memcpy(span, address.data, length);
    span[length - 1] = span[length - 1] < '8' ? '0' : '8';
    if (index == RF_NOT_FOUND || (index == known && !rf_push(&listing->lines)) ||
        rf_map_add(&listing->spans, (rf_str){span, length}) == RF_NOT_FOUND) {
        rf_ncu_out_of_memory(ncu);
        return RF_NOT_FOUND;
    }
    const rf_str *keys = listing->addresses.keys.items;
    if (keys[index].length != keys[listing->highest].length
            ? keys[index].length > keys[listing->highest].length
            : strcmp(keys[index].data, keys[listing->highest].data) >= 0) {
        listing->highest = index;
        listing->has_end = rf_str_starts(text, "NOP") || rf_str_starts(text, "BRA");
    }
    listing->uses_shared |= rf_str_starts(text, "LDS") || rf_str_starts(text, "STS");
    size_t before = index == known ? RF_NOT_FOUND : listing->lines.items[index];
    listing->lines.items[index] = ncu->lines.count;
    return before;
}

/* A function fills whole spans and ends in padding, and a whole page lists all of that. */
void rf_ncu_end_listing(rf_ncu *ncu) {
    rf_listing *listing = &ncu->listing;
    size_t listed = listing->addresses.keys.count;
    if (listed && (listed != 8 * listing->spans.keys.count || !listing->has_end))
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, 0, rf_profile_stem(&ncu->profile),
                      "the source page lacks some instructions of a kernel, so it seems to be cut "
                      "short or edited");
    else if (!listed && ncu->sums_lines && ncu->lines.count)
        rf_ledger_doubt(&ncu->profiles->ledger, ncu->input, ncu->line,
                        "the source page lists no instructions, which would show that it is whole");
    if (listing->uses_shared && ncu->slots[RF_SHARED_WAVEFRONTS] == 0 && !listing->counts_shared)
        ncu->slots[RF_SHARED_WAVEFRONTS] = ncu->slots[RF_SHARED_IDEAL_WAVEFRONTS] = NAN;
    rf_map_free(&listing->addresses);
    rf_map_free(&listing->spans);
    free(listing->lines.items);
    *listing = (rf_listing){0};
}

/* An instruction is listed once for each of its rows of line information, and some versions count
 * it that often. So a line's figures give way to the sum of its distinct instructions. */
static void read_instruction(rf_ncu *ncu, rf_source_page *page, const rf_csv *row) {
    size_t column = page->columns[ADDRESS];
    rf_str address = rf_csv_cell(row, column);
    if (!rf_str_starts(address, "0x") || address.length < 4 || address.length > 20)
        return;
    size_t before = list_instruction(ncu, address, rf_csv_cell(row, column + 1));
    ncu->listing.counts_shared |= page->columns[COUNTERS + RF_COUNTER_WAVEFRONTS] != RF_NOT_FOUND;
    if (!page->under_line || before == ncu->lines.count)
        return;
    rf_source_line *line = &ncu->lines.items[ncu->lines.count - 1];
    rf_source_counts counts = counts_of(ncu, page, row), change = counts;
    for (size_t i = 0; i < RF_COUNTER_COUNT; i++) {
        double stated = page->stated.values[i];
        if (isnan(counts.values[i]) || isnan(stated))
            stated = 0;
        else
            page->stated.values[i] = 0;
        change.values[i] -= stated;
        counts.values[i] =
            before == RF_NOT_FOUND ? change.values[i] : change.values[i] - counts.values[i];
    }
    rf_source_line_add(line, &change);
    rf_ncu_add_to_totals(ncu, &counts);
}

static void read_line(rf_ncu *ncu, rf_source_page *page, const rf_csv *row, double number) {
    rf_source_counts counts = counts_of(ncu, page, row);
    rf_source_line *line = rf_ncu_add_line(ncu, &counts);
    page->under_line = line && !isnan(number);
    page->stated = counts;
    if (!line)
        return;
    rf_str text = rf_str_fit(rf_csv_cell(row, page->columns[TEXT]), RF_NCU_MAX_SOURCE_COLUMNS);
    line->file = page->file;
    line->line = isnan(number) ? -1 : (int32_t)number;
    line->text = text.length ? rf_arena_copy(&ncu->profiles->arena, text) : NULL;
    rf_ncu_add_to_totals(ncu, &counts);
    ncu->has_rows = ncu->sums_lines = true;
    if (ncu->source_lines > RF_NCU_MAX_SOURCE_LINES)
        ncu->status = rf_fail_limit(ncu->error, ncu->input->name, ncu->line,
                                    "more than %d source lines; export one kernel's with "
                                    "--kernel-name",
                                    RF_NCU_MAX_SOURCE_LINES);
}

void rf_ncu_source_row(rf_ncu *ncu, rf_source_page *page, const rf_csv *row) {
    rf_str first = rf_csv_cell(row, 0);
    if (!ncu->open || !page->width || row->cells.count < 2 ||
        (first.length && !rf_is_digit(first.data[0])))
        return;
    page->awaits_rows = false;
    if (row->cells.count < page->width || rf_csv_cell(row, page->width).length) {
        if (ncu->cut_line != ncu->line)
            rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, RF_NO_ITEM,
                          "a row of the source page does not match its header, so it is left out");
        return;
    }
    double number = figure(ncu, page, row, LINE);
    /* Instructions under a line are already in its figures. */
    if (page->columns[LINE] == RF_NOT_FOUND || number < INT32_MAX)
        read_line(ncu, page, row, number);
    read_instruction(ncu, page, row);
}
