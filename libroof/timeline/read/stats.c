/* Finds the tables of `nsys stats` in a text, among whatever else a job printed. */
#include "timeline/read/layout.h"
#include "timeline/read/read.h"

static const char MISFIT[] =
    "this row does not fit the table's header: a name, time or size is missing or is no number";

static const char USE_CSV[] = "run 'nsys stats' with --format csv, or give the SQLite export";

/* What the rows of a table say about the table as a whole. Times are in nanoseconds. */
typedef struct table_totals {
    size_t first_line;
    double rows, time, percent;
    double finest, coarsest_start; /* resolutions; the second only of numbers with an exponent */
} table_totals;

typedef struct scanner {
    const roof_input *input;
    rf_run *run;
    roof_report *report;
    rf_stats_table table;
    rf_stats_kind kind;
    rf_run piece; /* the rows of the current table */
    table_totals totals;
    rf_str title; /* the last line that was neither blank nor a row */
    size_t line, rows;
    bool adjacent; /* the line before belongs to the table */
    bool saw_table;
    bool under_header; /* only blank lines have followed the table's header */
    size_t broken_row; /* the line of the first that did not fit */
    size_t odd_header; /* the line of the last header that is no known report's */
} scanner;

/* Rounding of the times must not show in their sum, nor in a trace hide or invent short gaps. */
static roof_status check_resolution(const scanner *scan, roof_error *error) {
    static const double TOLERATED = 0.02, SHORT_GAP = 1000;
    const table_totals *totals = &scan->totals;
    double resolution = fmax(totals->finest, totals->coarsest_start);
    if (totals->rows == 0 || resolution <= 1)
        return ROOF_OK;
    if (totals->rows * resolution / 2 > TOLERATED * totals->time && resolution > SHORT_GAP / 2)
        return rf_fail_at(
            error, scan->input->name, totals->first_line,
            "these times are rounded to %s, which is too coarse for them; run 'nsys "
            "stats' with --format csv and no unit of time, and do not save it from a spreadsheet",
            RF_SHOW(resolution / 1e9, SECONDS));
    if (scan->kind != RF_STATS_SUMMARY && resolution > SHORT_GAP)
        rf_ledger_gap(rf_report_ledger(scan->report), scan->input, totals->first_line, RF_NO_ITEM,
                      "times are rounded to %s, so shorter gaps are not to be trusted; leave them "
                      "in nanoseconds",
                      RF_SHOW(resolution / 1e9, SECONDS));
    return ROOF_OK;
}

/* A share has one decimal, and older versions cut it down to a whole number. */
static void check_shares(const scanner *scan) {
    const table_totals *totals = &scan->totals;
    bool whole = totals->percent == round(totals->percent);
    if (scan->kind == RF_STATS_SUMMARY && totals->rows > 0 &&
        totals->percent + totals->rows * (whole ? 1 : 0.1) < 99.9)
        rf_ledger_gap(rf_report_ledger(scan->report), scan->input, totals->first_line, RF_NO_ITEM,
                      "the rows of this summary make up only %s of its time, so some are missing",
                      RF_SHOW(totals->percent / 100, SHARE));
}

/* The names come last, so a paste from a narrow terminal loses them. */
static void check_names(const scanner *scan) {
    if (scan->kind == RF_STATS_IGNORED && rf_str_contains_nocase(scan->title, "cuda") &&
        rf_stats_has(&scan->table, RF_STATS_TOTAL) && !rf_stats_has(&scan->table, RF_STATS_NAME))
        rf_ledger_gap(rf_report_ledger(scan->report), scan->input, scan->line, RF_NO_ITEM,
                      "this summary has no column Name or Operation, and is left out; its lines "
                      "may be cut off at the right");
}

static roof_status end_table(scanner *scan, roof_error *error) {
    check_shares(scan);
    roof_status status = check_resolution(scan, error);
    if (status == ROOF_OK)
        status = rf_run_merge(scan->run, &scan->piece, scan->report, error);
    scan->totals = (table_totals){0};
    rf_run_free(&scan->piece);
    scan->kind = RF_STATS_IGNORED;
    return status;
}

static bool is_blank(rf_str line) {
    for (size_t i = 0; i < line.length; i++)
        if (!strchr(" \t,;\"", line.data[i]))
            return false;
    return true;
}

/* Rows start with a number, and so does little else. */
static bool starts_with_number(const rf_stats_table *table, rf_str line) {
    rf_str rest = rf_str_trim(line);
    rf_str_take(&rest, "\"");
    if (rest.length == 0 || !rf_is_digit(rest.data[0]))
        return false;
    if (table->delimiter)
        return memchr(rest.data, table->delimiter, rest.length) != NULL || rest.length < 20;
    rf_str first, second;
    return rf_str_word(&rest, &first) && rf_str_word(&rest, &second) &&
           rf_is_digit(first.data[first.length - 1]) && rf_is_digit(second.data[0]) &&
           rf_is_digit(second.data[second.length - 1]) && !memchr(second.data, ':', second.length);
}

/* A trace with a hole would show idle time that never was. A summary only lacks the row. */
static roof_status broken_row(scanner *scan, roof_error *error) {
    scan->broken_row = scan->broken_row ? scan->broken_row : scan->line;
    if (scan->kind != RF_STATS_SUMMARY)
        return rf_fail_at(error, scan->input->name, scan->line, "%s", MISFIT);
    rf_ledger_gap(rf_report_ledger(scan->report), scan->input, scan->line, RF_NO_ITEM,
                  "this row does not fit the table's header, and is left out");
    return ROOF_OK;
}

static roof_status account_for_clipping(scanner *scan, roof_error *error) {
    rf_ledger *ledger = rf_report_ledger(scan->report);
    rf_stats_loss loss = rf_stats_loss_of(&scan->table, scan->kind);
    if (loss == RF_LOSS_ESSENTIAL)
        return rf_fail_at(error, scan->input->name, scan->line,
                          "nsys has clipped this row with an ellipsis, as it does to whatever is "
                          "wider than the first 100 rows; %s",
                          USE_CSV);
    if (loss == RF_LOSS_NAME)
        rf_ledger_gap(ledger, scan->input, scan->line, RF_NO_ITEM,
                      "nsys has clipped a kernel's name, so different kernels may count as one; %s",
                      USE_CSV);
    if (loss == RF_LOSS_DETAIL)
        rf_ledger_skip(ledger, scan->input, scan->line, RF_NO_ITEM,
                       "nsys has clipped the shape of a launch, which is left unknown; %s",
                       USE_CSV);
    return ROOF_OK;
}

static void add_to_totals(scanner *scan) {
    const rf_stats_table *table = &scan->table;
    table_totals *totals = &scan->totals;
    bool summary = scan->kind == RF_STATS_SUMMARY;
    rf_stats_column column = summary ? RF_STATS_TOTAL : RF_STATS_DURATION;
    if (scan->kind == RF_STATS_IGNORED || scan->kind == RF_STATS_NVTX_TRACE ||
        table->units[column].bytes)
        return;
    double resolution = rf_stats_resolution(table, column);
    totals->first_line = totals->rows == 0 ? scan->line : totals->first_line;
    totals->finest = totals->rows == 0 ? resolution : fmin(totals->finest, resolution);
    totals->rows++;
    totals->time += rf_stats_number(table, column);
    if (summary) {
        rf_str share = rf_stats_text(table, RF_STATS_PERCENT);
        double percent = NAN;
        share.length -= rf_str_ends(share, "%");
        totals->percent += rf_number_read(share, rf_str_contains(share, ",") ? ',' : '.', &percent)
                               ? percent
                               : NAN;
    } else if (rf_str_contains(rf_stats_text(table, RF_STATS_START), "+")) {
        totals->coarsest_start =
            fmax(totals->coarsest_start, rf_stats_resolution(table, RF_STATS_START));
    }
}

/* A name is the last cell of most rows, and a whole one closes the brackets that it opens. */
static bool looks_whole(const rf_stats_table *table) {
    rf_str name = rf_stats_text(table, RF_STATS_NAME);
    int depth = 0;
    for (size_t i = 0; i < name.length; i++)
        depth += (strchr("([<", name.data[i]) != NULL) - (strchr(")]>", name.data[i]) != NULL);
    return table->cell_count >= table->width &&
           (depth <= 0 || rf_stats_is_clipped(table, RF_STATS_NAME));
}

/* For a last line that has no end. True if it is the stump of a row, and so is to be left out. */
static bool is_cut_off(scanner *scan, rf_str line, bool is_row) {
    rf_ledger *ledger = rf_report_ledger(scan->report);
    rf_str start = rf_str_trim(line);
    rf_str_take(&start, "\"");
    bool stump = is_row ? !looks_whole(&scan->table)
                        : scan->kind != RF_STATS_IGNORED && scan->adjacent && start.length > 0 &&
                              rf_is_digit(start.data[0]);
    if (stump)
        rf_ledger_check_end(ledger, scan->input);
    else
        rf_ledger_doubt(ledger, scan->input, scan->line,
                        "the last line has no end, so the file may be cut off");
    return stump;
}

static roof_status add_row(scanner *scan, roof_error *error) {
    roof_status status =
        rf_stats_add_row(&scan->table, &scan->kind, scan->input->name, &scan->piece, error);
    if (status == ROOF_ERROR_LIMIT)
        rf_error_locate(error, scan->input->name, scan->line);
    scan->rows += scan->kind != RF_STATS_IGNORED;
    add_to_totals(scan);
    scan->adjacent = true;
    return status;
}

/* A paste may have a blank line after each of its own. */
static rf_str next_line(rf_str rest) {
    rf_str line = {"", 0};
    if (rf_str_split(&rest, '\n', &line) && is_blank(line))
        rf_str_split(&rest, '\n', &line);
    return line;
}

static roof_status scan_line(scanner *scan, rf_str line, rf_str rest, roof_error *error) {
    bool adjacent = scan->adjacent, in_table = scan->kind != RF_STATS_IGNORED;
    bool splits = in_table && !is_blank(line) && rf_stats_split(&scan->table, line);
    bool is_row = splits && rf_stats_is_row(&scan->table, scan->kind);
    bool is_last = line.data + line.length == scan->input->text.data + scan->input->text.length;
    if (is_last && line.length > 0 && is_cut_off(scan, line, is_row))
        return ROOF_OK;
    /* A blank line ends a table in columns, but a spreadsheet leaves some between its rows. */
    scan->adjacent = adjacent && scan->table.delimiter && is_blank(line);
    if (is_blank(line))
        return ROOF_OK;
    adjacent = adjacent || scan->under_header;
    scan->under_header = false;
    if (splits && scan->table.delimiter != ',' && (is_row || adjacent))
        RF_TRY(account_for_clipping(scan, error));
    if (is_row)
        return add_row(scan, error);
    if (rf_stats_is_ruler(line)) {
        /* Under a line that was no header of ours, it starts the table of some other report. */
        scan->adjacent = adjacent;
        return in_table && !adjacent ? end_table(scan, error) : ROOF_OK;
    }
    if (rf_stats_may_be_header(line)) {
        RF_TRY(end_table(scan, error));
        rf_stats_start(&scan->table, scan->title, line, next_line(rest));
        scan->kind = rf_stats_kind_of(&scan->table, scan->title);
        scan->saw_table = scan->saw_table || scan->kind != RF_STATS_IGNORED;
        if (scan->kind == RF_STATS_IGNORED && scan->table.width > 3)
            scan->odd_header = scan->line;
        check_names(scan);
        scan->adjacent = scan->under_header = true;
        scan->title.length = 0;
        return ROOF_OK;
    }
    if (in_table && adjacent &&
        ((splits && scan->table.delimiter) || starts_with_number(&scan->table, line))) {
        scan->adjacent = true;
        return broken_row(scan, error);
    }
    scan->title = line;
    /* `nsys stats` announces each report, and one of them may have a header unlike any of ours. */
    bool announces = rf_str_contains(line, "Processing [") || rf_str_contains(line, "stats report");
    return in_table && announces ? end_table(scan, error) : ROOF_OK;
}

static roof_status scan_text(scanner *scan, roof_error *error) {
    for (rf_str rest = scan->input->text, line; rf_str_split(&rest, '\n', &line);) {
        scan->line++;
        RF_TRY(scan_line(scan, line, rest, error));
        if (scan->table.csv.failed)
            return rf_fail_memory(error);
    }
    return end_table(scan, error);
}

/* What other profilers print. */
static const struct {
    const char *sign, *reason;
} OTHER_TABLES[] = {
    {"== Profiling result:", "this is nvprof's output; 'nsys nvprof' takes the same command line, "
                             "and prints what can be read here"},
    {"Self CPU %", "this is PyTorch's table of averages, which has no order of events; give the "
                   "file that the profiler's export_chrome_trace(\"trace.json.gz\") writes"},
};

static roof_status refuse(const scanner *scan, roof_error *error) {
    const roof_input *input = scan->input;
    bool ours = rf_input_is(input, "nsys");
    bool no_cuda = rf_str_contains(input->text, "does not contain CUDA");
    if (scan->broken_row)
        return rf_fail_at(error, input->name, scan->broken_row, "%s", MISFIT);
    for (size_t i = 0; i < RF_COUNT(OTHER_TABLES); i++)
        if (rf_str_contains(input->text, OTHER_TABLES[i].sign))
            return rf_fail_at(error, input->name, 0, "%s", OTHER_TABLES[i].reason);
    if (ours && rf_str_contains(input->text, "[{\""))
        return rf_fail_at(error, input->name, 0,
                          "the JSON of 'nsys stats' is not read; run it with --format csv, or give "
                          "the SQLite export");
    if (!scan->saw_table && scan->odd_header && !no_cuda)
        return rf_fail_at(
            error, input->name, scan->odd_header,
            "no CUDA activity under this header: a summary has the columns Name or Operation, "
            "Total and a count, and a trace has Name, Start, Duration and CorrId");
    if (scan->saw_table || ours || no_cuda)
        return rf_fail_at(error, input->name, 0,
                          "no CUDA activity in these reports; record with 'nsys profile "
                          "--trace=cuda,nvtx' and give the SQLite export, or the default "
                          "reports of 'nsys stats'");
    return rf_input_refuse(
        input, "timeline",
        "a SQLite database from 'nsys export', the output of 'nsys stats' or a PyTorch trace",
        error);
}

roof_status rf_read_stats(rf_run *run, const roof_input *input, roof_report *report,
                          roof_error *error) {
    scanner scan = {.input = input, .run = run, .report = report, .title = {"", 0}};
    roof_status status = scan_text(&scan, error);
    if (status == ROOF_OK && scan.rows == 0)
        status = refuse(&scan, error);
    rf_run_free(&scan.piece);
    rf_stats_free(&scan.table);
    return status;
}
