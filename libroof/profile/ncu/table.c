/* Tables that people make to compare launches, with a column or a row for each. Cells are parted by
 * bars, tabs, semicolons, commas, arrows or wide gaps. */
#include "base/names.h"
#include "profile/ncu/reader.h"

enum { MAX_CELLS = 64, MAX_LINE = 4096, MAX_ROWS = 5000, MAX_OTHER_LINES = 100 };

typedef struct cells {
    rf_str items[MAX_CELLS];
    size_t count;
    bool overflows;
} cells;

/* A comma parts cells only after a label, where it cannot be in a number. */
static char delimiter_of(rf_str line) {
    for (const char *c = "|\t;"; *c; c++)
        if (memchr(line.data, *c, line.length))
            return *c;
    if (rf_str_contains(line, "│"))
        return ' ';
    size_t comma = rf_str_find(line, ","), gap = rf_str_find(line, "  ");
    bool after_label = comma && comma < gap && !rf_is_digit(line.data[comma - 1]);
    return after_label ? ',' : ' ';
}

/* The length of what parts two cells at the start of `text`; 0 if nothing does. */
static size_t parting(rf_str text, char delimiter) {
    static const char *const gaps[] = {"  ", "->", "=>", "→", ": ", " vs ", " vs. ", "│", "┃"};
    for (size_t i = 0; delimiter == ' ' && i < RF_COUNT(gaps); i++)
        if (text.data[0] == gaps[i][0] && rf_str_starts(text, gaps[i]))
            return strlen(gaps[i]);
    return delimiter != ' ' && text.data[0] == delimiter;
}

static void add_cell(cells *row, rf_str cell, bool keep_empty) {
    cell = rf_str_trim(cell);
    while (cell.length && strchr("*`\"~", cell.data[0]))
        cell = rf_str_skip(cell, 1);
    while (cell.length && strchr("*`\"", cell.data[cell.length - 1]))
        cell.length--;
    if (row->count == MAX_CELLS)
        row->overflows = true;
    else if (cell.length || keep_empty)
        row->items[row->count++] = cell;
}

/* `delimiter` is 0 to take the line's own. */
static char split(rf_str line, char delimiter, cells *row) {
    row->count = 0;
    row->overflows = false;
    if (!line.length || line.length > MAX_LINE)
        return ' ';
    if (!delimiter)
        delimiter = delimiter_of(line);
    if (delimiter == '|') {
        line = rf_str_trim(line);
        rf_str_take(&line, "|");
        line.length -= rf_str_ends(line, "|");
    }
    size_t start = 0;
    bool quoted = false;
    for (size_t at = 0; at < line.length;) {
        quoted ^= line.data[at] == '"';
        size_t width = quoted ? 0 : parting(rf_str_skip(line, at), delimiter);
        if (width) {
            add_cell(row, (rf_str){line.data + start, at - start}, delimiter != ' ');
            start = at + width;
        }
        at += width ? width : 1;
    }
    add_cell(row, rf_str_skip(line, start), delimiter != ' ');
    return delimiter;
}

static rf_str cell_at(const cells *row, size_t index) {
    return index < row->count ? row->items[index] : rf_str_of("");
}

static bool is_value(rf_str cell) {
    return cell.length && rf_is_digit(cell.data[0]);
}

/* In a program's own output these could be any time, so only a table may use them. */
static const rf_metric *find_metric(rf_ncu *ncu, rf_str label, rf_str unit) {
    static const char *const times[] = {"time",           "kernel time",  "runtime",
                                        "execution time", "elapsed time", NULL};
    bool is_time = rf_name_index(label, times) != RF_NOT_FOUND && !rf_str_contains(unit, "%");
    return rf_ncu_find_metric(ncu, is_time ? rf_str_of("Duration") : label, unit);
}

/* Stores "4.1", in the unit of its label, or "4.1 ms". */
static void store_cell(rf_ncu *ncu, rf_str label, rf_str unit, rf_str cell) {
    rf_str own = rf_ncu_take_trailing_unit(&cell), given = rf_ncu_take_unit(&label);
    unit = own.length ? own : unit.length ? unit : given;
    const rf_metric *metric = find_metric(ncu, label, unit);
    if (!cell.length)
        return;
    if (!metric)
        rf_ncu_skip_row(ncu, label);
    else if (metric->slot == RF_BLOCKS && !is_value(cell))
        ncu->profile.grid = rf_ncu_shape(cell);
    else if (metric->slot == RF_THREADS && !is_value(cell))
        ncu->profile.block = rf_ncu_shape(cell);
    else
        rf_ncu_store(ncu, metric, unit, cell);
}

static const rf_metric *metric_of(rf_ncu *ncu, rf_str label) {
    rf_str unit = rf_ncu_take_unit(&label);
    return find_metric(ncu, label, unit);
}

/* A line of dashes, under a header or between rows. */
static bool is_rule(rf_str line) {
    for (size_t i = 0; i < line.length; i++)
        if (rf_is_letter(line.data[i]) || rf_is_digit(line.data[i]))
            return false;
    return rf_str_contains(line, "-") || rf_str_contains(line, "─") || rf_str_contains(line, "━");
}

/* Whether a heading is that of a column which is worked out from the others, or comments on them.
 */
static bool is_remark(rf_str heading) {
    static const char *const words[] = {"speedup", "speed-up", "change",  "delta",  "Δ",
                                        "differe", "improvem", "comment", "remark", "meaning"};
    static const char *const whole[] = {"diff",   "ratio", "gain", "note",    "notes",   "peak",
                                        "target", "min",   "max",  "minimum", "maximum", NULL};
    for (size_t i = 0; i < RF_COUNT(words); i++)
        if (rf_str_contains_nocase(heading, words[i]))
            return true;
    return rf_name_index(heading, whole) != RF_NOT_FOUND;
}

/* A table with a column for each launch. */
typedef struct comparison {
    cells header;
    char delimiter;
    size_t width;
    size_t units; /* the column that holds them; 0 if none does */
    rf_str body;  /* from its first row to its last */
    size_t lines;
    bool has_profiler_label;
    bool has_values[MAX_CELLS]; /* by column, from the right */
} comparison;

/* The rows go on, past headings and blank lines, until one has another width or a metric repeats.
 */
static void find_body(rf_ncu *ncu, comparison *table, rf_str text, const rf_metric *first) {
    cells row;
    rf_str rest = text, line;
    for (size_t count = 1; count <= MAX_ROWS && count <= table->lines + MAX_OTHER_LINES &&
                           rf_str_split(&rest, '\n', &line);
         count++) {
        split(line, table->delimiter, &row);
        const rf_metric *metric = metric_of(ncu, cell_at(&row, 0));
        if (!metric)
            continue;
        bool fits = row.count == table->width || (table->delimiter == ' ' && row.count > 2);
        /* One label serves for a share and for a rate. */
        if (!fits || (count > 1 && metric == first && !rf_str_contains(line, "/s")))
            break;
        table->body = rf_str_head(text, text.length - rest.length);
        table->lines = count;
        rf_str label = row.items[0], unit = rf_ncu_take_unit(&label);
        table->has_profiler_label |= rf_ncu_find_metric(ncu, label, unit) != NULL;
        for (size_t i = 1; i < row.count; i++)
            table->has_values[row.count - i] |= is_value(row.items[i]);
    }
}

/* Columns are counted from the right, since a row that is parted by gaps may lack its unit. */
static void read_column(rf_ncu *ncu, const comparison *table, size_t from_right) {
    size_t first_line = ncu->line;
    cells row;
    for (rf_str rest = table->body, line; rf_str_split(&rest, '\n', &line);) {
        ncu->line++;
        split(line, table->delimiter, &row);
        if (row.count < 2 || row.count <= from_right)
            continue;
        rf_str unit = cell_at(&row, table->units), cell = row.items[row.count - from_right];
        bool has_unit = table->units && unit.length && rf_ncu_is_unit(unit);
        size_t values = row.count - 1 - (table->delimiter == ' ' ? has_unit : table->units > 0);
        if (!is_value(cell) && !metric_of(ncu, row.items[0]))
            continue;
        if (values == table->width - 1 - (table->units > 0))
            store_cell(ncu, row.items[0], has_unit ? unit : rf_str_of(""), cell);
        else
            rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, row.items[0],
                          "a row does not have one value for each column, so it is left out");
    }
    ncu->line = first_line;
}

static size_t unit_column(const cells *row, const cells *header) {
    for (size_t i = 1; i < row->count; i++)
        if ((row->items[i].length && !is_value(row->items[i]) && rf_ncu_is_unit(row->items[i])) ||
            (header->count == row->count && rf_str_contains_nocase(header->items[i], "unit")))
            return i;
    return 0;
}

static rf_str heading_of(const comparison *table, size_t from_right) {
    const cells *header = &table->header;
    bool headed =
        header->count + 1 + (table->units > 0) >= table->width && header->count >= from_right;
    return headed ? header->items[header->count - from_right] : rf_str_of("");
}

static bool is_launch(const comparison *table, const cells *row, size_t from_right) {
    rf_str cell = row->items[row->count - from_right];
    return table->has_values[from_right] && !is_remark(heading_of(table, from_right)) &&
           !rf_str_ends(cell, "x") && !rf_str_ends(cell, "×") && !rf_str_starts(cell, "+");
}

static bool read_columns(rf_ncu *ncu, rf_str *rest, const cells *row, char delimiter,
                         rf_str heading) {
    const rf_metric *first = metric_of(ncu, cell_at(row, 0));
    /* A single launch is read row by row, unless only this reader knows its delimiter. */
    size_t fewest = delimiter == ',' || delimiter == ';' ? 1 : 2, filled = 0, launches = 0;
    if (!first)
        return false;
    /* The profiler's window has two metrics side by side. */
    for (size_t i = 1; i < row->count; i++)
        if (!is_value(row->items[i]) && !rf_ncu_is_unit(row->items[i]) &&
            metric_of(ncu, row->items[i]))
            return false;
    comparison table = {.delimiter = delimiter, .width = row->count};
    split(heading, delimiter, &table.header);
    table.units = unit_column(row, &table.header);
    if (row->count - 1 - (table.units > 0) < fewest)
        return false;
    find_body(ncu, &table, *rest, first);
    for (size_t from_right = 1; from_right < row->count; from_right++) {
        filled += table.has_values[from_right];
        launches += is_launch(&table, row, from_right);
    }
    /* A program's own table of times is no profile. */
    if (filled < fewest || !launches || !table.has_profiler_label)
        return false;
    for (size_t from_right = row->count - 1; from_right > 0; from_right--) {
        rf_str name = heading_of(&table, from_right);
        if (is_launch(&table, row, from_right)) {
            rf_ncu_open(ncu, launches > 1 ? name : rf_str_of(""));
            read_column(ncu, &table, from_right);
        } else if (table.has_values[from_right] || is_remark(name)) {
            rf_ledger_skip(&ncu->profiles->ledger, ncu->input, ncu->line, name,
                           "a column is not a launch's own figures, and is not used");
        }
    }
    rf_ncu_close(ncu);
    ncu->line += table.lines;
    *rest = rf_str_skip(*rest, table.body.length);
    return true;
}

rf_str rf_ncu_next_heading(rf_str heading, rf_str line) {
    bool has_letter = false;
    for (size_t i = 0; i < line.length && !has_letter; i++)
        has_letter = rf_is_letter(line.data[i]) || (unsigned char)line.data[i] > 127;
    if (!has_letter || is_rule(line))
        return heading;
    cells row, header;
    split(heading, split(line, 0, &row), &header);
    /* A row of a metric that is not known here leaves the heading in force. */
    bool is_row =
        row.count > 2 && is_value(row.items[row.count - 1]) && is_value(row.items[row.count - 2]);
    return is_row && header.count > 1 && header.count + 2 >= row.count ? heading : line;
}

/* A table whose header names metrics, with a row for each launch. */
static bool read_rows(rf_ncu *ncu, rf_str *rest, const cells *header, char delimiter) {
    size_t known = 0;
    for (size_t i = 0; i < header->count; i++) {
        if (is_value(header->items[i]))
            return false;
        known += metric_of(ncu, header->items[i]) != NULL;
    }
    if (known < 2)
        return false;
    bool named = !metric_of(ncu, header->items[0]);
    rf_str line;
    cells row;
    rf_str_split(rest, '\n', &line);
    ncu->line++;
    for (rf_str ahead = *rest; ncu->status == ROOF_OK && rf_str_split(&ahead, '\n', &line);
         *rest = ahead) {
        split(line, delimiter, &row);
        bool has_value = false;
        for (size_t i = named; i < row.count; i++)
            has_value |= is_value(row.items[i]);
        if (!has_value && !is_rule(line))
            break;
        ncu->line++;
        if (has_value && row.count != header->count)
            rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, row.items[0],
                          "a row does not have one value for each column, so it is left out");
        if (!has_value || row.count != header->count)
            continue;
        rf_ncu_open(ncu, named ? row.items[0] : rf_str_of(""));
        for (size_t i = named; i < row.count; i++)
            store_cell(ncu, header->items[i], rf_str_of(""), row.items[i]);
    }
    rf_ncu_close(ncu);
    return true;
}

bool rf_ncu_read_table(rf_ncu *ncu, rf_str *rest, rf_str heading) {
    cells row;
    char delimiter = split(rf_str_head(*rest, rf_str_find(*rest, "\n")), 0, &row);
    if (row.count < 2)
        return false;
    size_t line = ncu->line + 1;
    bool read =
        read_columns(ncu, rest, &row, delimiter, heading) || read_rows(ncu, rest, &row, delimiter);
    if (read && row.overflows)
        ncu->status = rf_fail_limit(ncu->error, ncu->input->name, line,
                                    "a table has more than %d columns", MAX_CELLS);
    return read;
}
