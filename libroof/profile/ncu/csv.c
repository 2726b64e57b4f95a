/* The CSV pages. Details and summaries have a row for each metric, and the raw page a column. */
#include "base/names.h"
#include "base/number.h"
#include "profile/ncu/reader.h"

#define INSTRUCTION_CELLS "\",\"-\",\"-\",\""

typedef enum column {
    /* These tell launches apart. */
    ID,
    PROCESS,
    KERNEL,
    BLOCK,
    GRID,
    CAPABILITY,
    INVOCATIONS,
    SECTION,
    NAME,
    UNIT,
    VALUE,
    AVERAGE,
    ADVICE,
    FUNCTION,
    CHART,
    COLUMN_COUNT
} column;

static const char *const column_names[] = {"ID",
                                           "Process ID",
                                           "Kernel Name",
                                           "Block Size",
                                           "Grid Size",
                                           "CC",
                                           "Invocations",
                                           "Section Name",
                                           "Metric Name",
                                           "Metric Unit",
                                           "Metric Value",
                                           "Average",
                                           "Rule Description",
                                           "Function Name",
                                           "Body Item Label",
                                           NULL};

/* Several times the names that are known, so only repeated columns reach it. */
enum { MAX_RAW_COLUMNS = 1024 };

/* A column of the raw page that is of use. */
typedef struct raw_column {
    size_t index;
    const rf_metric *metric;
    char unit[24];
} raw_column;

typedef enum page { NO_PAGE, DETAILS, RAW, SOURCE } page;

typedef struct csv_reader {
    rf_ncu *ncu;
    rf_csv row;
    page page;
    size_t columns[COLUMN_COUNT], width;
    RF_VECTOR(raw_column) raw;
    bool units_next;
    rf_buffer identity; /* the cells that the open launch's rows share */
    rf_source_page source;
    rf_buffer mended;
} csv_reader;

static rf_str cell(const csv_reader *reader, column which) {
    return rf_csv_cell(&reader->row, reader->columns[which]);
}

static void set_unit(raw_column *raw, rf_str unit) {
    rf_format(raw->unit, sizeof raw->unit, "%.*s", RF_STR_ARGS(unit));
}

static bool read_header(csv_reader *reader) {
    const rf_csv *row = &reader->row;
    size_t columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        columns[i] = RF_NOT_FOUND;
    for (size_t i = row->cells.count; i-- > 0;) {
        rf_str name = row->cells.items[i];
        rf_ncu_take_unit(&name);
        size_t which = rf_name_index(name, column_names);
        if (which != RF_NOT_FOUND)
            columns[which] = i;
    }
    if (columns[VALUE] == RF_NOT_FOUND)
        columns[VALUE] = columns[AVERAGE];
    if (columns[KERNEL] == RF_NOT_FOUND)
        columns[KERNEL] = columns[FUNCTION];
    bool details = columns[NAME] != RF_NOT_FOUND && columns[VALUE] != RF_NOT_FOUND;
    if (!details && columns[KERNEL] == RF_NOT_FOUND)
        return false;

    rf_ncu_close(reader->ncu);
    memcpy(reader->columns, columns, sizeof columns);
    reader->page = details ? DETAILS : RAW;
    reader->width = row->cells.count;
    reader->units_next = true;
    reader->raw.count = 0;
    for (size_t i = 0; !details && i < row->cells.count; i++) {
        rf_str name = row->cells.items[i], unit = rf_ncu_take_unit(&name);
        const rf_metric *metric = rf_ncu_find_metric(reader->ncu, name, unit);
        if (!metric && unit.length)
            rf_ncu_skip_row(reader->ncu, name);
        if (!metric || reader->raw.count == MAX_RAW_COLUMNS || i == columns[BLOCK] ||
            i == columns[GRID])
            continue;
        raw_column *added = rf_push(&reader->raw);
        if (!added) {
            rf_ncu_out_of_memory(reader->ncu);
            break;
        }
        *added = (raw_column){i, metric};
        set_unit(added, unit);
    }
    return true;
}

static void open_launch(csv_reader *reader) {
    rf_ncu_open(reader->ncu, cell(reader, KERNEL));
    rf_profile *profile = &reader->ncu->profile;
    profile->grid = rf_ncu_shape(cell(reader, GRID));
    profile->block = rf_ncu_shape(cell(reader, BLOCK));
    profile->capability = rf_ncu_capability(cell(reader, CAPABILITY));
    double invocations = rf_ncu_number(reader->ncu, cell(reader, INVOCATIONS), true);
    profile->invocations = invocations > 0 && invocations < 1e9 ? (size_t)invocations : 0;
    rf_buffer_truncate(&reader->identity, 0);
    for (column which = ID; which <= GRID; which++) {
        rf_buffer_add(&reader->identity, cell(reader, which));
        rf_buffer_putc(&reader->identity, '\n');
    }
}

static bool is_open_launch(const csv_reader *reader) {
    rf_str rest = rf_buffer_str(&reader->identity);
    for (column which = ID; reader->ncu->open && which <= GRID; which++) {
        rf_str text = cell(reader, which);
        if (rest.length <= text.length || rest.data[text.length] != '\n' ||
            (text.length && memcmp(rest.data, text.data, text.length) != 0))
            return false;
        rest = rf_str_skip(rest, text.length + 1);
    }
    return reader->ncu->open;
}

static void refuse_row(const csv_reader *reader) {
    rf_ncu *ncu = reader->ncu;
    if (ncu->cut_line != ncu->line)
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, RF_NO_ITEM,
                      "a row's cells do not match the header, so it is left out; a number with "
                      "the delimiter in it needs quotes");
}

static void read_details_row(csv_reader *reader) {
    rf_ncu *ncu = reader->ncu;
    ncu->chart = cell(reader, CHART);
    const rf_metric *metric = rf_ncu_find_metric(ncu, cell(reader, NAME), cell(reader, UNIT));
    ncu->chart = rf_str_of("");
    rf_str surplus = rf_csv_cell(&reader->row, reader->columns[VALUE] + 1);
    bool too_few = reader->row.cells.count <= reader->columns[VALUE];
    bool too_many =
        surplus.length && rf_is_digit(surplus.data[0]) &&
        (reader->row.cells.count > reader->width || reader->columns[ADVICE] != RF_NOT_FOUND);
    if (metric && (too_few || too_many))
        refuse_row(reader);
    if (too_few || too_many || (!cell(reader, NAME).length && !cell(reader, ADVICE).length))
        return;
    if (!is_open_launch(reader) ||
        (metric && reader->columns[KERNEL] == RF_NOT_FOUND && rf_ncu_repeats(ncu, metric)))
        open_launch(reader);
    ncu->has_rows = true;
    ncu->has_source_counters |= rf_str_equals_nocase(cell(reader, SECTION), "Source Counters");
    if (!ncu->first_metric)
        ncu->first_metric = metric;
    if (metric)
        rf_ncu_store(ncu, metric, cell(reader, UNIT), cell(reader, VALUE));
    else if (cell(reader, ADVICE).length)
        rf_ncu_read_advice(ncu, cell(reader, ADVICE));
}

static void read_raw_row(csv_reader *reader) {
    bool named = cell(reader, KERNEL).length;
    if (reader->row.cells.count < 2 || (!named && !reader->units_next))
        return;
    if (named && rf_csv_cell(&reader->row, reader->width).length) {
        refuse_row(reader);
        return;
    }
    if (named && reader->row.cells.count < reader->width &&
        reader->ncu->cut_line != reader->ncu->line)
        rf_ledger_gap(&reader->ncu->profiles->ledger, reader->ncu->input, reader->ncu->line,
                      RF_NO_ITEM, "a row has fewer cells than the header");
    if (named)
        open_launch(reader);
    for (size_t i = 0; i < reader->raw.count; i++) {
        raw_column *raw = &reader->raw.items[i];
        rf_str text = rf_csv_cell(&reader->row, raw->index);
        if (named && text.length) {
            rf_ncu_store(reader->ncu, raw->metric, rf_str_of(raw->unit), text);
        } else if (text.length && rf_ncu_is_unit(text)) {
            set_unit(raw, text);
        }
    }
    reader->units_next &= !named;
}

/* The window's export of one launch: its function's name, then a name and a value on each row. */
static void read_pair(csv_reader *reader) {
    rf_ncu *ncu = reader->ncu;
    rf_str name = rf_csv_cell(&reader->row, 0), value = rf_csv_cell(&reader->row, 1);
    rf_str unit = rf_ncu_take_unit(&name);
    const rf_metric *metric = rf_ncu_find_metric(ncu, name, unit);
    if (!ncu->open || !metric)
        return;
    if (rf_str_equals_nocase(name, "Grid Size"))
        ncu->profile.grid = rf_ncu_shape(value);
    else if (rf_str_equals_nocase(name, "Block Size"))
        ncu->profile.block = rf_ncu_shape(value);
    else
        rf_ncu_store(ncu, metric, unit, value);
}

/* Most rows start with a number and name a kernel, which spares looking at all their cells. */
static bool may_be_heading(const csv_reader *reader) {
    rf_str first = rf_csv_cell(&reader->row, 0);
    if (reader->page == NO_PAGE)
        return true;
    if (first.length && !rf_is_digit(first.data[0]))
        return true;
    return reader->page != SOURCE && rf_str_equals_nocase(cell(reader, KERNEL), "Kernel Name");
}

static void read_row(csv_reader *reader) {
    if (may_be_heading(reader)) {
        if (rf_ncu_source_heading(reader->ncu, &reader->source, &reader->row)) {
            reader->page = SOURCE;
            return;
        }
        if (read_header(reader))
            return;
    }
    if (reader->page == DETAILS)
        read_details_row(reader);
    else if (reader->page == RAW)
        read_raw_row(reader);
    else if (reader->page == SOURCE && reader->row.cells.count == 2)
        read_pair(reader);
    else if (reader->page == SOURCE)
        rf_ncu_source_row(reader->ncu, &reader->source, &reader->row);
}

/* Whether the last row of the file is cut short. Its last cell may have lost digits. */
static bool is_cut(const csv_reader *reader, rf_str text) {
    size_t cells = reader->row.cells.count;
    bool ended = rf_str_ends(text, "\n"),
         rule = reader->page == DETAILS && !cell(reader, NAME).length;
    size_t least = reader->page == SOURCE                        ? reader->source.width
                   : reader->page != DETAILS || (rule && !ended) ? reader->width
                                                                 : reader->columns[VALUE] + 1;
    /* The profiler quotes every cell, so after a comma at the end, a value is still to come. */
    bool quoted = text.data[0] == '"' && !ended;
    if (quoted && rf_str_ends(text, ",") && cells <= least)
        return true;
    return reader->row.unclosed || (cells < least && (cells > 1 || quoted));
}

static bool needs_mending(const csv_reader *reader) {
    rf_str first = rf_csv_cell(&reader->row, 0);
    return reader->page == SOURCE && first.length && rf_is_digit(first.data[0]) &&
           (reader->row.unclosed || reader->row.cells.count > reader->source.width);
}

/* The profiler does not escape the quotes in a line of source. Its cell ends where the two empty
 * cells of an instruction begin, at most one line further on. Parses the row at `start` again. */
static void mend_source_row(csv_reader *reader, rf_str start) {
    rf_str rest = start, line = {0};
    for (int i = 0; i < 2 && !rf_str_contains(line, INSTRUCTION_CELLS); i++)
        if (!rf_str_split(&rest, '\n', &line))
            return;
    rf_str whole = {start.data, (size_t)(line.data - start.data) + line.length};
    size_t first = rf_str_find(whole, "\",\""), last = rf_str_find(whole, INSTRUCTION_CELLS);
    if (last == RF_NOT_FOUND || first + 3 > last)
        return;
    rf_buffer_truncate(&reader->mended, 0);
    for (size_t i = 0; i < whole.length; i++) {
        if (whole.data[i] == '"' && i >= first + 3 && i < last)
            rf_buffer_putc(&reader->mended, '"');
        rf_buffer_putc(&reader->mended, whole.data[i]);
    }
    reader->row.rest = rf_buffer_str(&reader->mended);
    reader->row.lines_read = reader->row.line - 1;
    rf_csv_next(&reader->row);
    reader->row.rest = rest;
}

void rf_ncu_read_csv(rf_ncu *ncu, rf_str *rest, char delimiter) {
    csv_reader reader = {ncu, {.delimiter = delimiter}};
    size_t lines_before = ncu->line, cells = 0, cells_above = 0;
    reader.row.rest = *rest;
    while (ncu->status == ROOF_OK && rf_csv_next(&reader.row)) {
        if (needs_mending(&reader))
            mend_source_row(&reader, *rest);
        ncu->line = lines_before + reader.row.line;
        cells_above = cells;
        cells = reader.row.cells.count;
        rf_str text = *rest;
        *rest = reader.row.rest;
        if (!rest->length && is_cut(&reader, text)) {
            ncu->cut_line = ncu->line;
            reader.row.cells.count--;
        }
        read_row(&reader);
        /* Text from another run follows, under its line of "[pid] program@host". */
        rf_str first = rf_csv_cell(&reader.row, 0);
        if (rf_str_starts(first, "[") && rf_str_contains(first, "@"))
            break;
    }
    ncu->may_go_on = !rest->length;
    /* A quote shows that the last value is whole, and the row above how many cells are due. */
    rf_str all = ncu->input->text;
    ncu->ends_whole = reader.page != SOURCE && cells >= cells_above &&
                      (rf_str_ends(all, "\"") || rf_str_ends(all, ","));
    /* A page of source, or the raw page's header, with no row after it. */
    if (!rest->length && (reader.page == SOURCE ? reader.source.awaits_rows
                                                : reader.units_next && reader.page == RAW))
        ncu->cut_line = ncu->line;
    rf_ncu_close(ncu);
    if (reader.row.failed || reader.identity.failed || reader.mended.failed)
        rf_ncu_out_of_memory(ncu);
    rf_csv_free(&reader.row);
    rf_buffer_free(&reader.identity);
    rf_buffer_free(&reader.mended);
    rf_map_free(&reader.source.files);
    free(reader.raw.items);
}
