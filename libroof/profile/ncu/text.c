/* The text of the details and raw pages, whole or as people paste and retype it. */
#include "base/number.h"
#include "profile/ncu/reader.h"

enum { MAX_PARAGRAPH = 4096 };

typedef struct text_reader {
    rf_ncu *ncu;
    /* The file has kernel lines, so anything outside a launch is the program's own output. */
    bool strict;
    bool summary;            /* rows have a minimum, a maximum and an average */
    bool in_table;           /* of a section, whose closing line of dashes is still to come */
    bool in_section;         /* its table has had no row yet */
    bool has_speed_of_light; /* the open launch has had that section */
    bool has_sections;
    bool ragged;       /* the last row was narrower than its table */
    size_t rule_width; /* of the last line of dashes */
    int32_t capability;
    rf_str title;   /* a kernel's name on a line of its own, since the last row; may be empty */
    rf_str heading; /* the last line that had words, which may head a table */
    size_t paragraph_length;
    char paragraph[MAX_PARAGRAPH];
} text_reader;

/* Where a kernel line's name and shapes end, or RF_NOT_FOUND. The forms are
 *   name, 2020-Nov-02 19:24:33, Context 1, Stream 7
 *   name (grid)x(block), Context 1, Stream 7, Device 0, CC 9.0
 *   name (grid)x(block), [Device 0, CC 9.0, ]Invocations 4
 *   [Kernel ]name, Block Size 256, Grid Size 32, Device 0, 1 invocations */
static size_t kernel_end(rf_str line) {
    static const char *const fields[] = {", Context ", ", Device ", ", Invocations ",
                                         ", Block Size "};
    for (size_t at = 1; at < line.length; at++) {
        const char *comma = memchr(line.data + at, ',', line.length - at);
        if (!comma)
            break;
        at = (size_t)(comma - line.data);
        if (at + 9 >= line.length || !strchr("CDIB", comma[2]))
            continue;
        for (size_t i = 0; i < RF_COUNT(fields); i++) {
            rf_str rest = rf_str_skip(line, at);
            if (rf_str_take(&rest, fields[i]) && rest.length && rf_is_digit(rest.data[0]) &&
                (rf_str_contains(rest, ", Stream ") ||
                 rf_str_contains(rf_str_skip(line, at), "nvocation")))
                return at;
        }
    }
    return RF_NOT_FOUND;
}

static rf_str after(rf_str text, const char *phrase) {
    size_t at = rf_str_find(text, phrase);
    return rf_str_skip(text, at == RF_NOT_FOUND ? text.length : at + strlen(phrase));
}

static void open_launch(const text_reader *reader, rf_str name, rf_str fields) {
    rf_str grid = after(fields, "Grid Size "), block = after(fields, "Block Size ");
    size_t open = rf_str_find_last(name, '('), comma = rf_str_find_last(name, ',');
    if (open != RF_NOT_FOUND && rf_str_ends(rf_str_head(name, open), ")x")) {
        block = rf_str_skip(name, open);
        name = rf_str_head(name, open);
        grid = rf_str_skip(name, rf_str_find_last(name, '('));
        name = rf_str_head(name, rf_str_find_last(name, '('));
    } else {
        if (grid.length)
            rf_str_take(&name, "Kernel ");
        grid = rf_str_head(grid, rf_str_find(grid, ","));
        block = rf_str_head(block, rf_str_find(block, ","));
        if (comma != RF_NOT_FOUND && rf_str_starts(rf_str_skip(name, comma), ", 20"))
            name = rf_str_head(name, comma);
    }
    rf_ncu_open(reader->ncu, rf_str_trim(name));
    rf_profile *profile = &reader->ncu->profile;
    profile->grid = rf_ncu_shape(grid);
    profile->block = rf_ncu_shape(block);
    profile->capability = rf_ncu_capability(after(fields, ", CC "));
    if (!profile->capability)
        profile->capability = reader->capability;
}

static void read_kernel_line(text_reader *reader, rf_str line, size_t end) {
    rf_str fields = rf_str_skip(line, end);
    open_launch(reader, rf_str_head(line, end), fields);
    reader->title.length = 0;
    reader->summary = rf_str_contains(fields, "nvocation");
    if (reader->summary) {
        rf_str count = after(fields, "Invocations ");
        reader->ncu->profile.invocations =
            rf_ncu_shape(count.length ? count
                                      : rf_str_skip(fields, rf_str_find_last(fields, ',') + 2))
                .x;
    }
    /* The raw page has a table with no section. */
    reader->in_section = true;
    reader->in_table = reader->has_speed_of_light = false;
    reader->rule_width = 0;
}

/* What people keep of a kernel line: "name(parameters)", or that with the shapes. */
static bool is_title(rf_str line) {
    rf_str name = line;
    rf_str_take(&name, "void ");
    size_t end = 0;
    while (end < name.length && !strchr(" (<", name.data[end]))
        end++;
    bool named = end && end < name.length && (rf_is_letter(name.data[0]) || name.data[0] == '_');
    return named && rf_str_ends(line, ")") &&
           (name.data[end] != ' ' || rf_str_contains(line, ")x("));
}

/* Whether a line that is shaped like a row is the profiler's, and of use. */
static bool is_metric(const text_reader *reader, rf_str line, const rf_ncu_row *found) {
    rf_ncu *ncu = reader->ncu;
    if (!found->metric && ncu->by_hand && !reader->has_sections && found->unit.length)
        rf_ncu_skip_row(ncu, found->label);
    if (!found->metric ||
        (found->metric->slot == RF_NCU_DEVICE_NAME && !rf_str_contains(line, "__")))
        return false;
    /* In prose, "SM 80" and "Compute 8.6" are no percentages. */
    if (found->metric->unit == ROOF_UNIT_SHARE && !found->unit.length &&
        !rf_str_contains(line, "%") && !rf_str_contains(line, "pct")) {
        if (ncu->by_hand)
            rf_ledger_skip(&ncu->profiles->ledger, ncu->input, ncu->line, found->label,
                           "a figure without a %% sign is not read as a percentage");
        return false;
    }
    /* The program's own "Block Size: 256" is not the profiler's. */
    if (reader->strict && !reader->in_table && !rf_str_contains(line, "  "))
        if (rf_str_contains(line, ": ") || rf_str_contains(line, "= "))
            return false;
    return true;
}

static void read_row(text_reader *reader, rf_str line) {
    rf_ncu *ncu = reader->ncu;
    rf_ncu_row found;
    if ((reader->strict && !ncu->open) ||
        !rf_ncu_parse_row(reader->ncu, line, reader->summary, &found))
        return;
    reader->ragged = line.length < reader->rule_width;
    if (reader->in_section) {
        reader->in_table = reader->rule_width > 0;
        reader->in_section = false;
    }
    if (ncu->open && !ncu->has_rows && (reader->in_table || rf_str_contains(line, "__")))
        ncu->has_rows = true;
    if (!is_metric(reader, line, &found))
        return;
    if (!ncu->open || (!reader->strict && rf_ncu_repeats(ncu, found.metric)))
        open_launch(reader, reader->title, rf_str_of(""));
    if (!ncu->first_metric)
        ncu->first_metric = found.metric;
    rf_ncu_store(ncu, found.metric, found.unit, found.value);
    if (ncu->by_hand && found.unread.length)
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, found.unread,
                      "a row has a further number that is not used; to compare launches, part "
                      "their columns with bars, tabs or two spaces");
    reader->title.length = 0;
}

/* Where a second metric starts in a pasted line, or RF_NOT_FOUND. The profiler's window has two
 * side by side, parted by tabs, and people list them as "Memory 22%, Compute 9%". */
static size_t second_metric(rf_str line) {
    size_t label = rf_str_find(line, "]\t");
    if (label != RF_NOT_FOUND) {
        size_t value = rf_str_find(rf_str_skip(line, label + 2), "\t");
        return value == RF_NOT_FOUND ? value : label + 2 + value;
    }
    bool has_value = false;
    for (size_t at = 1; at + 2 < line.length; at++) {
        has_value |= rf_is_digit(line.data[at]) && !rf_is_letter(line.data[at - 1]);
        if (has_value && strchr(",;", line.data[at]) && line.data[at + 1] == ' ' &&
            rf_is_letter(line.data[at + 2]))
            return at;
    }
    return RF_NOT_FOUND;
}

static void read_rows(text_reader *reader, rf_str line) {
    for (size_t end; !reader->strict && line.length < MAX_PARAGRAPH &&
                     (end = second_metric(line)) != RF_NOT_FOUND;
         line = rf_str_skip(line, end + 1))
        read_row(reader, rf_str_head(line, end));
    read_row(reader, line);
}

static void add_to_paragraph(text_reader *reader, rf_str line) {
    line = rf_str_head(line, MAX_PARAGRAPH - reader->paragraph_length);
    memcpy(reader->paragraph + reader->paragraph_length, line.data, line.length);
    reader->paragraph_length += line.length;
    if (reader->paragraph_length < MAX_PARAGRAPH)
        reader->paragraph[reader->paragraph_length++] = ' ';
}

static void end_paragraph(text_reader *reader) {
    if (reader->paragraph_length && reader->ncu->open)
        rf_ncu_read_advice(reader->ncu, (rf_str){reader->paragraph, reader->paragraph_length});
    reader->paragraph_length = 0;
}

static bool starts_paragraph(rf_str line) {
    if (line.length <= 4 || line.data[3] != ' ')
        return false;
    static const char *const marks[] = {"OPT ", "INF ", "WRN ", "ERR ", "OK  "};
    for (size_t i = 0; i < RF_COUNT(marks); i++)
        if (memcmp(line.data, marks[i], 4) == 0)
            return true;
    return false;
}

/* A paste may lack a kernel line, or all of them. */
static void read_section(text_reader *reader, rf_str line) {
    rf_ncu *ncu = reader->ncu;
    bool speed_of_light =
        rf_str_ends(line, "Speed Of Light") || rf_str_ends(line, "Speed Of Light Throughput");
    if (!ncu->open || (speed_of_light && reader->has_speed_of_light)) {
        open_launch(reader, reader->title, rf_str_of(""));
        reader->has_speed_of_light = false;
    }
    reader->has_speed_of_light |= speed_of_light;
    reader->in_section = true;
    reader->has_sections = true;
    ncu->has_source_counters |= rf_str_contains(line, "Source Counters");
}

/* Whether the line is part of the layout, not a row or a paragraph's. */
static bool read_layout(text_reader *reader, rf_str line) {
    rf_ncu *ncu = reader->ncu;
    size_t end = RF_NOT_FOUND;
    bool dashes = line.length > 2 && memcmp(line.data, "---", 3) == 0;
    bool section = !dashes && line.length > 8 && rf_str_starts_nocase(line, "Section:");
    bool log = line.length > 4 && memcmp(line.data, "==", 2) == 0;
    if (line.length && !dashes && !section && !log && !starts_paragraph(line) &&
        (end = kernel_end(line)) == RF_NOT_FOUND)
        return false;
    end_paragraph(reader);
    if (dashes) {
        reader->rule_width = line.length;
        reader->in_table = false;
    } else if (section) {
        read_section(reader, line);
    } else if (log) {
        if (reader->strict && rf_str_starts(line, "==PROF== Conn"))
            rf_ncu_close(ncu);
    } else if (end != RF_NOT_FOUND) {
        read_kernel_line(reader, line, end);
    } else if (line.length) {
        add_to_paragraph(reader, rf_str_trim(rf_str_skip(line, 4)));
    } else if (!reader->has_sections) {
        reader->in_table = false;
    }
    return true;
}

static void read_line(text_reader *reader, rf_str line) {
    rf_ncu_row found;
    if (read_layout(reader, line))
        return;
    /* Where lines were filtered, a row may follow a paragraph directly. */
    if (reader->paragraph_length &&
        !(rf_str_contains(line, "  ") &&
          rf_ncu_parse_row(reader->ncu, line, reader->summary, &found) && found.metric)) {
        add_to_paragraph(reader, line);
        return;
    }
    end_paragraph(reader);
    if (rf_str_starts(line, "Metric Name"))
        reader->summary = rf_str_contains(line, "Average");
    else if (rf_str_starts(line, "Device ") && rf_str_contains(line, ", CC "))
        reader->capability = rf_ncu_capability(after(line, ", CC "));
    else if (rf_str_ends(line, ")") && rf_str_contains(line, "Src:"))
        reader->ncu->chart = line;
    else if (!reader->strict && is_title(line) &&
             !(rf_ncu_parse_row(reader->ncu, line, reader->summary, &found) && found.metric))
        reader->title = line;
    else
        read_rows(reader, line);
}

static bool has_kernel_line(rf_str text) {
    for (rf_str line; rf_str_split(&text, '\n', &line) && !rf_ncu_csv_start(rf_str_trim(line));)
        if (kernel_end(line) != RF_NOT_FOUND)
            return true;
    return false;
}

/* The note under --print-summary's tables has no full stop. */
static bool ends_summary(rf_str line) {
    return rf_str_ends(line, "output of nvprof");
}

/* Whether the last line, which has no end, lost some of itself. A paste often lacks only the end.
 */
static bool is_cut(const text_reader *reader, rf_str line, bool indented) {
    if (!line.length || (!reader->strict && !reader->has_sections) || ends_summary(line))
        return false;
    if (line.data[0] == '-')
        return reader->in_section || line.length < reader->rule_width;
    if (reader->paragraph_length || starts_paragraph(line))
        return !rf_str_ends(line, ".") && !rf_str_contains(line, "at PC");
    /* Rows are as wide as their table, so a shorter one has lost the end of its value. */
    if (reader->in_table || reader->in_section || rf_str_contains(line, "__"))
        return line.length < reader->rule_width ? !reader->ragged
                                                : reader->in_section && !reader->ncu->has_rows;
    return indented && reader->rule_width;
}

void rf_ncu_read_text(rf_ncu *ncu, rf_str *rest) {
    text_reader reader = {ncu, has_kernel_line(*rest), .title = {"", 0}, .heading = {"", 0}};
    rf_str ahead = *rest, whole, line = {"", 0};
    while (ncu->status == ROOF_OK && rf_str_split(&ahead, '\n', &whole)) {
        bool unended = whole.data + whole.length == rest->data + rest->length;
        line = rf_str_trim(whole);
        if (line.length && (!ncu->open || line.data[0] == '"') && rf_ncu_csv_start(line))
            break;
        ncu->by_hand = !reader.strict;
        if (ncu->by_hand && !reader.summary && !reader.paragraph_length &&
            rf_ncu_read_table(ncu, rest, reader.heading)) {
            ahead = *rest;
            continue;
        }
        *rest = ahead;
        if (ncu->margin.length)
            line = rf_str_trim(rf_ncu_without_margin(line, ncu->margin));
        ncu->line++;
        if (unended && is_cut(&reader, line, whole.data[0] == ' '))
            ncu->cut_line = ncu->line;
        else
            read_line(&reader, line);
        if (ncu->by_hand)
            reader.heading = rf_ncu_next_heading(reader.heading, whole);
    }
    bool unfinished =
        !ncu->has_rows || (reader.has_sections && (reader.in_table || reader.in_section));
    /* Only a blank line ends the raw page, and a paste may well lack that. */
    if (!rest->length && reader.strict && reader.in_table && !unfinished)
        rf_ledger_doubt(&ncu->profiles->ledger, ncu->input, ncu->line,
                        "no blank line follows its last row, so it may be cut short");
    if (!rest->length && reader.strict && ncu->open && unfinished)
        ncu->cut_line = ncu->line;
    end_paragraph(&reader);
    ncu->may_go_on = !rest->length && line.length;
    ncu->ends_whole = (!reader.strict && !reader.has_sections) || rf_str_starts(line, "---") ||
                      ends_summary(line);
    rf_ncu_close(ncu);
    ncu->by_hand = false;
}
