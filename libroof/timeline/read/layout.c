#include "timeline/read/layout.h"

#include "base/names.h"
#include "base/number.h"

static const char *const headings[RF_STATS_COLUMN_COUNT] = {
    [RF_STATS_PERCENT] = "Time|Time%",
    [RF_STATS_TOTAL] = "Total Time|Total",
    [RF_STATS_CALLS] = "Num Calls|Calls",
    [RF_STATS_INSTANCES] = "Instances",
    [RF_STATS_OPERATIONS] = "Count|Operations",
    [RF_STATS_MAX] = "Max|Maximum",
    [RF_STATS_NAME] = "Name|Operation",
    [RF_STATS_CATEGORY] = "Category",
    [RF_STATS_START] = "Start|Start Time",
    [RF_STATS_DURATION] = "Duration",
    [RF_STATS_CORRELATION] = "CorrId",
    [RF_STATS_GRID_X] = "GrdX",
    [RF_STATS_GRID_Y] = "GrdY",
    [RF_STATS_GRID_Z] = "GrdZ",
    [RF_STATS_BLOCK_X] = "BlkX",
    [RF_STATS_BLOCK_Y] = "BlkY",
    [RF_STATS_BLOCK_Z] = "BlkZ",
    [RF_STATS_REGISTERS] = "Reg/Trd",
    [RF_STATS_STATIC_SHARED] = "StcSMem",
    [RF_STATS_DYNAMIC_SHARED] = "DymSMem",
    [RF_STATS_BYTES] = "Bytes",
    [RF_STATS_THROUGHPUT] = "Throughput|Thru",
    [RF_STATS_SOURCE] = "SrcMemKd",
    [RF_STATS_DESTINATION] = "DstMemKd",
    [RF_STATS_DEVICE] = "Device",
    [RF_STATS_STREAM] = "Strm",
    [RF_STATS_PROCESS] = "Pid",
    [RF_STATS_THREAD] = "Tid",
    [RF_STATS_LEVEL] = "Lvl",
    [RF_STATS_FOREIGN] = "Range|Style|Source|Event Class|Event Type|NVTX Range",
};

static const struct {
    const char *names;
    rf_stats_unit unit;
} units[] = {
    {"ns|nsec|nanoseconds", {1, false}},
    {"us|usec|µs|μs|microseconds", {1e3, false}},
    {"ms|msec|milliseconds", {1e6, false}},
    {"s|sec|seconds", {1e9, false}},
    {"B|bytes|B/s|Bps", {1, true}},
    {"KB|KB/s|KBps", {1e3, true}},
    {"MB|MB/s|MBps", {1e6, true}},
    {"GB|GB/s|GBps", {1e9, true}},
    {"KiB|KiB/s|by size in KiB", {1024, true}},
    {"MiB|MiB/s|by size in MiB", {1024 * 1024, true}},
    {"GiB|GiB/s", {1024 * 1024 * 1024, true}},
};

void rf_stats_free(rf_stats_table *table) {
    rf_csv_free(&table->csv);
}

static bool is_one_of(rf_str text, const char *names) {
    rf_str rest = rf_str_of(names), name;
    while (rf_str_split(&rest, '|', &name))
        if (rf_name_matches(text, name))
            return true;
    return false;
}

static rf_stats_unit unit_named(rf_str name) {
    for (size_t i = 0; i < RF_COUNT(units); i++)
        if (is_one_of(name, units[i].names))
            return units[i].unit;
    return (rf_stats_unit){0};
}

/* Takes the "(ns)" off a heading. */
static rf_stats_unit take_unit(rf_str *heading) {
    size_t open = rf_str_find(*heading, "(");
    if (open == RF_NOT_FOUND)
        return (rf_stats_unit){0};
    rf_str inside = rf_str_skip(*heading, open + 1);
    inside = rf_str_head(inside, rf_str_find(inside, ")"));
    *heading = rf_str_trim(rf_str_head(*heading, open));
    return unit_named(inside);
}

bool rf_stats_is_ruler(rf_str line) {
    size_t first = rf_str_find(line, "---");
    if (first == RF_NOT_FOUND)
        return false;
    for (size_t i = first; i < line.length; i++)
        if (!strchr("-+|: ", line.data[i]))
            return false;
    return true;
}

bool rf_stats_may_be_header(rf_str line) {
    if (rf_str_contains_nocase(line, "Duration"))
        return rf_str_contains_nocase(line, "Start");
    return rf_str_contains_nocase(line, "Total") &&
           (rf_str_contains_nocase(line, "Calls") || rf_str_contains_nocase(line, "Instances") ||
            rf_str_contains_nocase(line, "Count") || rf_str_contains_nocase(line, "Operations"));
}

static void add_cell(rf_stats_table *table, rf_str cell) {
    if (table->cell_count < RF_STATS_MAX_CELLS)
        table->cells[table->cell_count++] = rf_str_trim(cell);
}

/* The offset of a column of the terminal. An ellipsis takes one, in three bytes. */
static size_t offset_of(rf_str line, size_t column, bool is_ascii) {
    return is_ascii ? column : rf_str_fit(line, column).length;
}

/* Each run of dashes marks a column, and the last takes the rest. The line has lost `lost` spaces
 * of indentation. False if it does not keep to the columns, as when it was edited by hand. */
static bool split_by_ruler(rf_stats_table *table, rf_str line, size_t lost) {
    rf_str rest = table->ruler, dashes;
    bool in_table = false, is_ascii = !memchr(line.data, "…"[0], line.length);
    size_t end = 0;
    table->cell_count = 0;
    while (rf_str_word(&rest, &dashes)) {
        if (!rf_str_starts(dashes, "--"))
            continue;
        size_t first = (size_t)(dashes.data - table->ruler.data);
        size_t start = offset_of(line, first > lost ? first - lost : 0, is_ascii);
        if (in_table && rf_str_trim(rf_str_skip(rf_str_head(line, start), end)).length > 0)
            return false;
        if (!in_table && start > 0 && start <= line.length && line.data[start - 1] != ' ')
            return false;
        in_table = true;
        end = rf_str_trim(rest).length > 0 ? offset_of(line, first + dashes.length - lost, is_ascii)
                                           : line.length;
        add_cell(table, rf_str_skip(rf_str_head(line, end), start));
    }
    return in_table;
}

/* Numbers end where their column does, which tells what a line that was trimmed has lost. */
static size_t lost_indentation(const rf_stats_table *table, rf_str line) {
    rf_str rest = table->ruler, dashes;
    if (!rf_str_word(&rest, &dashes) || !rf_str_starts(dashes, "--"))
        return 0;
    size_t column_end = (size_t)(dashes.data - table->ruler.data) + dashes.length;
    rf_str number = rf_str_trim(line);
    size_t end = rf_str_find(number, "  ");
    if (end == RF_NOT_FOUND)
        return 0;
    end += (size_t)(number.data - line.data);
    return end < column_end ? column_end - end : 0;
}

/* The last of `most` cells takes the rest. */
static void split_by_spaces(rf_stats_table *table, rf_str line, const char *gap, size_t most) {
    table->cell_count = 0;
    for (line = rf_str_trim(line); line.length > 0 && table->cell_count < most;) {
        size_t end = table->cell_count + 1 < most ? rf_str_find(line, gap) : line.length;
        add_cell(table, rf_str_head(line, end));
        line = rf_str_trim(rf_str_skip(line, end));
    }
}

static void split_delimited(rf_stats_table *table, rf_str line) {
    table->cell_count = 0;
    table->csv.rest = line;
    table->csv.delimiter = table->delimiter;
    if (!rf_csv_next(&table->csv) || table->csv.unclosed)
        return;
    for (size_t i = 0; i < table->csv.cells.count; i++)
        add_cell(table, table->csv.cells.items[i]);
}

/* A header whose spaces were squeezed, as by a web page: a unit or a second word joins the first.
 */
static void split_squeezed_header(rf_stats_table *table, rf_str header) {
    rf_str word;
    table->cell_count = 0;
    while (rf_str_word(&header, &word)) {
        rf_str *last = table->cell_count ? &table->cells[table->cell_count - 1] : NULL;
        if (last && (word.data[0] == '(' || rf_str_equals_nocase(*last, "Num") ||
                     (rf_str_equals_nocase(*last, "Total") && rf_str_starts_nocase(word, "Time"))))
            last->length = (size_t)(word.data + word.length - last->data);
        else
            add_cell(table, word);
    }
}

static char delimiter_of(rf_str header) {
    for (const char *candidate = ",;\t|"; *candidate; candidate++) {
        size_t count = 0;
        for (size_t i = 0; i < header.length; i++)
            count += header.data[i] == *candidate;
        if (count >= 2)
            return *candidate;
    }
    return 0;
}

static void split_header(rf_stats_table *table, rf_str header) {
    if (table->delimiter) {
        split_delimited(table, header);
    } else if (!split_by_ruler(table, header, 0)) {
        /* A paste often loses the indentation of its first line alone. */
        size_t columns = split_by_ruler(table, table->ruler, 0) ? table->cell_count : 0;
        split_squeezed_header(table, header);
        if (table->cell_count != columns)
            table->ruler.length = 0;
    }
}

void rf_stats_start(rf_stats_table *table, rf_str title, rf_str header, rf_str next) {
    table->delimiter = delimiter_of(header);
    table->ruler = rf_str_head(next, rf_stats_is_ruler(next) ? next.length : 0);
    split_header(table, header);
    table->width = table->cell_count;
    for (size_t column = 0; column < RF_STATS_COLUMN_COUNT; column++) {
        table->position[column] = RF_NOT_FOUND;
        table->units[column] = (rf_stats_unit){0};
        for (size_t i = table->width; i-- > 0;) {
            rf_str heading = table->cells[i];
            rf_stats_unit unit = take_unit(&heading);
            if (is_one_of(heading, headings[column])) {
                table->position[column] = i;
                table->units[column] = unit;
            }
        }
    }
    /* Until 2021 only the title told the unit, and a CSV of sizes was in KiB without a word. */
    rf_stats_unit *total = &table->units[RF_STATS_TOTAL];
    if (total->scale == 0)
        *total = take_unit(&title);
    if (total->scale == 0 && rf_stats_has(table, RF_STATS_TOTAL) &&
        rf_str_equals_nocase(table->cells[table->position[RF_STATS_TOTAL]], "Total"))
        *total = (rf_stats_unit){1024, true};
    if (table->units[RF_STATS_MAX].scale == 0)
        table->units[RF_STATS_MAX] = *total;
}

bool rf_stats_split(rf_stats_table *table, rf_str line) {
    if (table->delimiter) {
        split_delimited(table, line);
        /* A spreadsheet may drop empty cells at the end, or add some. */
        size_t name = table->position[RF_STATS_NAME];
        for (size_t i = table->width; i < table->cell_count; i++)
            if (table->cells[i].length > 0)
                return false;
        return table->cell_count > name;
    }
    if (split_by_ruler(table, line, 0) ||
        split_by_ruler(table, line, lost_indentation(table, line)))
        return true;
    split_by_spaces(table, line, "  ", table->width);
    if (table->cell_count < table->width)
        split_by_spaces(table, line, " ", table->width);
    return table->cell_count == table->width;
}

bool rf_stats_has(const rf_stats_table *table, rf_stats_column column) {
    return table->position[column] != RF_NOT_FOUND;
}

rf_str rf_stats_text(const rf_stats_table *table, rf_stats_column column) {
    size_t position = table->position[column];
    return position < table->cell_count ? table->cells[position] : rf_str_of("");
}

/* 1,234 could be either. Nanoseconds and counts are whole, so there the sign groups digits; in a
 * larger unit nsys always prints decimals. A row's percentage settles it where there is one. */
static char decimal_mark(const rf_stats_table *table, rf_stats_column column, rf_str cell,
                         rf_stats_unit unit) {
    char mark = rf_number_decimal_mark(cell);
    bool comma = rf_str_contains(cell, ",");
    if (mark)
        return mark;
    if (unit.scale <= 1 && !(unit.bytes && rf_str_ends(cell, "000") && column == RF_STATS_TOTAL))
        return comma ? '.' : ',';
    mark = rf_number_decimal_mark(rf_stats_text(table, RF_STATS_PERCENT));
    if (mark)
        return mark;
    return comma ? ',' : '.';
}

/* Most of a trace's millions of cells are digits alone, which read the same in every locale. */
static bool read_digits(rf_str cell, double *value) {
    enum { FITTING_DIGITS = 19 };
    uint64_t whole = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (!rf_is_digit(cell.data[i]) || i == FITTING_DIGITS)
            return false;
        whole = whole * 10 + (uint64_t)(cell.data[i] - '0');
    }
    *value = (double)whole;
    return true;
}

/* The profiler's window puts a unit in each cell, as in "10.650 ms", and none in the header. */
static rf_stats_unit take_cell_unit(rf_str *cell, rf_stats_unit fallback) {
    size_t end = cell->length;
    while (end > 0 && !rf_is_digit(cell->data[end - 1]))
        end--;
    if (end == cell->length)
        return fallback;
    rf_stats_unit unit = unit_named(rf_str_trim(rf_str_skip(*cell, end)));
    if (unit.scale == 0 || (fallback.scale > 0 && unit.bytes != fallback.bytes))
        return fallback;
    cell->length = end;
    return unit;
}

double rf_stats_number(const rf_stats_table *table, rf_stats_column column) {
    rf_str cell = rf_stats_text(table, column);
    rf_stats_unit unit = table->units[column];
    double value = 0;
    if (cell.length == 0)
        return ROOF_UNKNOWN;
    if (!read_digits(cell, &value)) {
        unit = take_cell_unit(&cell, unit);
        if (!rf_number_read(cell, decimal_mark(table, column, cell, unit), &value))
            return ROOF_UNKNOWN;
    }
    value *= unit.scale > 0 ? unit.scale : 1;
    return value >= 0 && value < 4e18 ? value : ROOF_UNKNOWN;
}

bool rf_stats_is_clipped(const rf_stats_table *table, rf_stats_column column) {
    rf_str cell = rf_stats_text(table, column);
    return cell.length >= 3 && !rf_is_digit(cell.data[cell.length - 1]) &&
           (rf_str_ends(cell, "…") || rf_str_ends(cell, "..."));
}

double rf_stats_resolution(const rf_stats_table *table, rf_stats_column column) {
    rf_str cell = rf_stats_text(table, column);
    rf_stats_unit unit = table->units[column];
    double exponent = 0;
    if (read_digits(cell, &exponent))
        return fmax(1, unit.scale);
    unit = take_cell_unit(&cell, unit);
    /* A spreadsheet saves a long number as it shows it: 1.23457E+11. */
    size_t end = rf_str_find_nocase(cell, "e");
    rf_str power = rf_str_skip(cell, end == RF_NOT_FOUND ? cell.length : end + 1);
    if (!rf_number_take(&power, &exponent))
        exponent = 0;
    rf_str digits = rf_str_head(cell, end);
    const char *mark = memchr(digits.data, decimal_mark(table, column, cell, unit), digits.length);
    double decimals = mark ? (double)(digits.data + digits.length - mark - 1) : 0;
    return fmax(1, unit.scale) * pow(10, exponent - decimals);
}
