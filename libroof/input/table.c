#include "input/table.h"

#include "input/table_account.h"

enum { MOST_ROWS_ABOVE_HEADER = 100, MOST_BYTES_TO_HEADER = 1 << 20, MOST_SCORED_CELLS = 2000 };

static const char DELIMITERS[] = ",;\t|";

typedef struct header_score {
    size_t named, required; /* how many of the columns a row heads */
} header_score;

static header_score score_of(const rf_table *table, const rf_csv *row) {
    header_score score = {0, 0};
    bool named[RF_TABLE_MAX_COLUMNS] = {false};
    for (size_t cell = 0; cell < row->cells.count && cell < MOST_SCORED_CELLS; cell++) {
        rf_heading heading = rf_heading_of(row->cells.items[cell]);
        rf_str unit;
        for (size_t column = 0; heading.whole.length && column < table->column_count; column++) {
            if (named[column] || !rf_heading_match(&table->columns[column], &heading, &unit))
                continue;
            named[column] = true;
            score.named++;
            score.required += table->columns[column].required;
        }
    }
    return score;
}

static bool is_full_header(const rf_table *table, header_score score) {
    size_t required = 0;
    for (size_t column = 0; column < table->column_count; column++)
        required += table->columns[column].required;
    return score.required == required && score.named >= 2;
}

/* Sets the delimiter and the header's line: the first full header, or else the
 * nearest thing to one. A required column outweighs all the others. */
static roof_status find_header(rf_table *table, roof_error *error) {
    size_t best = 0, last_line = MOST_ROWS_ABOVE_HEADER;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        rf_csv rows = {.rest = rf_str_head(table->input->text, MOST_BYTES_TO_HEADER),
                       .delimiter = *delimiter};
        while (rows.lines_read < last_line && rf_csv_next(&rows)) {
            header_score score = score_of(table, &rows);
            size_t weight = score.required * RF_TABLE_MAX_COLUMNS + score.named;
            if (rows.cells.count > 1 && is_full_header(table, score))
                last_line = rows.line;
            if (weight > best) {
                best = weight;
                table->csv.delimiter = *delimiter;
                table->header_line = rows.line;
            }
        }
        bool failed = rows.failed;
        rf_csv_free(&rows);
        if (failed)
            return rf_fail_memory(error);
    }
    return ROOF_OK;
}

/* Gives the header's cell to each column that it heads more closely than an earlier one did. A
 * heading that is exactly one column's name goes to no other. `rivals` notes ties. */
static void place_heading(rf_table *table, size_t cell, size_t *rivals) {
    rf_heading heading = rf_heading_of(table->header.cells.items[cell]);
    rf_match matches[RF_TABLE_MAX_COLUMNS] = {RF_MATCH_NONE}, least = RF_MATCH_TOTAL;
    rf_str units[RF_TABLE_MAX_COLUMNS] = {{0}};
    for (size_t column = 0; column < table->column_count; column++) {
        matches[column] = rf_heading_match(&table->columns[column], &heading, &units[column]);
        least = matches[column] == RF_MATCH_EXACT ? RF_MATCH_EXACT : least;
    }
    for (size_t column = 0; column < table->column_count; column++) {
        if (matches[column] < least || matches[column] < table->match[column])
            continue;
        rivals[column] =
            matches[column] == table->match[column] ? table->position[column] : RF_NOT_FOUND;
        table->position[column] = cell;
        table->match[column] = matches[column];
        rf_format(table->header_unit[column], sizeof table->header_unit[column], "%.*s",
                  RF_STR_ARGS(units[column]));
    }
}

static roof_status place_columns(rf_table *table, roof_error *error) {
    size_t rivals[RF_TABLE_MAX_COLUMNS];
    for (size_t column = 0; column < RF_TABLE_MAX_COLUMNS; column++) {
        table->position[column] = rivals[column] = RF_NOT_FOUND;
        table->match[column] = RF_MATCH_NONE;
        table->header_unit[column][0] = '\0';
    }
    for (size_t cell = 0; cell < table->header_cells; cell++)
        place_heading(table, cell, rivals);
    for (size_t column = 0; column < table->column_count; column++)
        if (rivals[column] != RF_NOT_FOUND)
            return rf_fail_at(error, table->input->name, table->header_line,
                              "the columns '%.*s' and '%.*s' both give %.*s; rename one",
                              RF_STR_ARGS(rf_csv_cell(&table->header, rivals[column])),
                              RF_STR_ARGS(rf_csv_cell(&table->header, table->position[column])),
                              RF_STR_ARGS(rf_column_name(&table->columns[column])));
    return ROOF_OK;
}

/* Makes the row at the start of `text` the header. Stores a required column that it lacks. */
static roof_status take_header(rf_table *table, rf_str text, const rf_column **missing,
                               roof_error *error) {
    table->header.rest = text;
    table->header.delimiter = table->csv.delimiter;
    if (table->header_line && !rf_csv_next(&table->header))
        return rf_fail_memory(error);
    table->header_cells = table->header.cells.count;
    *missing = NULL;
    RF_TRY(place_columns(table, error));
    for (size_t column = 0; column < table->column_count; column++) {
        if (!*missing && table->columns[column].required && !rf_table_has(table, column))
            *missing = &table->columns[column];
    }
    return ROOF_OK;
}

static roof_status refuse_header(const rf_table *table, const rf_column *missing,
                                 const char *command, roof_error *error) {
    if (table->header_line && !rf_input_is_foreign(table->input, command))
        return rf_fail_at(error, table->input->name, table->header_line,
                          "the table has no column '%.*s'", RF_STR_ARGS(rf_column_name(missing)));
    char expected[100];
    rf_format(expected, sizeof expected, "a table with a column '%.*s'",
              RF_STR_ARGS(rf_column_name(missing)));
    return rf_input_refuse(table->input, command, expected, error);
}

static rf_str leading_number(rf_str cell) {
    size_t end = 0;
    while (end < cell.length && (rf_is_digit(cell.data[end]) || strchr("+-.,", cell.data[end])))
        end++;
    return rf_str_head(cell, end);
}

/* The numbers that have only one reading vote. Semicolons suggest decimal commas without proving
 * them, so there a tie leaves the mark undecided. */
static roof_status choose_decimal_mark(rf_table *table, roof_error *error) {
    rf_csv rows = {.rest = table->csv.rest, .delimiter = table->csv.delimiter};
    long commas_over_points = 0;
    while (rows.lines_read < RF_TABLE_MAX_ROWS && rf_csv_next(&rows)) {
        for (size_t column = 0; column < table->column_count; column++) {
            char mark =
                rf_number_decimal_mark(leading_number(rf_csv_cell(&rows, table->position[column])));
            commas_over_points += (mark == ',') - (mark == '.');
        }
    }
    table->decimal_mark = commas_over_points > 0 ? ',' : '.';
    table->mark_is_guess = commas_over_points == 0;
    if (table->mark_is_guess && rows.delimiter == ';')
        table->decimal_mark = 0;
    bool failed = rows.failed;
    rf_csv_free(&rows);
    return failed ? rf_fail_memory(error) : ROOF_OK;
}

roof_status rf_table_open(rf_table *table, const roof_input *input, const rf_column *columns,
                          size_t column_count, const char *command, roof_error *error) {
    *table = (rf_table){input, columns, column_count, .csv = {.rest = input->text}};
    RF_TRY(find_header(table, error));
    rf_str from_header = input->text;
    while (table->csv.line < table->header_line) {
        from_header = table->csv.rest;
        if (!rf_csv_next(&table->csv))
            return rf_fail_memory(error);
    }
    const rf_column *missing = NULL;
    RF_TRY(take_header(table, from_header, &missing, error));
    if (missing || !table->header_line)
        return refuse_header(table, missing ? missing : &columns[0], command, error);
    return choose_decimal_mark(table, error);
}

void rf_table_close(rf_table *table) {
    rf_csv_free(&table->csv);
    rf_csv_free(&table->header);
}

/* Cells up to the last that holds anything but the dashes and colons of a Markdown rule. */
static size_t filled_cells(const rf_csv *row) {
    for (size_t count = row->cells.count; count > 0; count--) {
        rf_str cell = row->cells.items[count - 1];
        for (size_t i = 0; i < cell.length; i++)
            if (cell.data[i] != '-' && cell.data[i] != ':')
                return count;
    }
    return 0;
}

/* Joined files have a header each. Most rows show at once that they are none, by a number. */
static bool is_header(const rf_table *table) {
    size_t placed = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        rf_str cell = rf_table_text(table, column);
        if (cell.length && rf_is_digit(cell.data[0]))
            return false;
        placed += rf_table_has(table, column);
    }
    header_score score = score_of(table, &table->csv);
    return is_full_header(table, score) || score.named >= placed;
}

/* Whether the current row, of one cell, stands above a header. */
static bool is_title(rf_table *table) {
    rf_table next = *table;
    next.csv = (rf_csv){.rest = table->csv.rest, .delimiter = table->csv.delimiter};
    while (rf_csv_next(&next.csv) && !filled_cells(&next.csv))
        continue;
    bool titles = next.csv.cells.count > 1 && is_header(&next);
    table->csv.failed = next.csv.failed;
    rf_csv_free(&next.csv);
    return titles;
}

/* Takes the current row as the columns' units, if that is all that it holds. */
static bool take_units(rf_table *table) {
    rf_str units[RF_TABLE_MAX_COLUMNS];
    size_t count = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        units[column] = rf_table_text(table, column);
        if (units[column].length && !rf_heading_is_unit(&units[column]))
            return false;
        count += units[column].length > 0;
    }
    for (size_t column = 0; column < table->column_count; column++)
        if (units[column].length)
            rf_format(table->header_unit[column], sizeof table->header_unit[column], "%.*s",
                      RF_STR_ARGS(units[column]));
    return count > 0;
}

static roof_status change_header(rf_table *table, rf_str text, roof_error *error) {
    const rf_column *missing = NULL;
    table->header_line = table->csv.line;
    RF_TRY(take_header(table, text, &missing, error));
    if (missing)
        return rf_fail_at(error, table->input->name, table->header_line,
                          "this second header has no column '%.*s'",
                          RF_STR_ARGS(rf_column_name(missing)));
    return ROOF_OK;
}

static roof_status check_row(rf_table *table, size_t filled, roof_error *error) {
    const rf_csv *row = &table->csv;
    table->ragged = row->unclosed || filled > table->header_cells;
    if (!table->ragged || table->keep_ragged)
        return ROOF_OK;
    if (row->unclosed)
        return rf_fail_at(error, table->input->name, row->line, "a quote is not closed");
    return rf_fail_at(error, table->input->name, row->line,
                      "the row has %zu cells and the header %zu; quote a cell that holds '%c'",
                      filled, table->header_cells, row->delimiter);
}

static roof_status visit_rows(rf_table *table, rf_table_account *account, rf_row_visitor *visit,
                              void *context, roof_error *error) {
    size_t rows = 0;
    RF_TRY(rf_account_header(account, table, error));
    for (rf_str text = table->csv.rest; rf_csv_next(&table->csv); text = table->csv.rest) {
        size_t filled = filled_cells(&table->csv);
        rf_str first = rf_csv_cell(&table->csv, 0);
        if (!filled || (filled == 1 && (rf_str_starts(first, "#") || rf_str_starts(first, "```"))))
            continue;
        if (++rows > RF_TABLE_MAX_ROWS)
            return rf_fail_limit(error, table->input->name, table->csv.line,
                                 "the table has more than the limit of %d rows", RF_TABLE_MAX_ROWS);
        if (is_header(table)) {
            RF_TRY(change_header(table, text, error));
            RF_TRY(rf_account_header(account, table, error));
            continue;
        }
        if ((filled == 1 && table->header_cells > 1 && is_title(table)) ||
            (table->csv.line == table->header_line + 1 && take_units(table)))
            continue;
        RF_TRY(check_row(table, filled, error));
        RF_TRY(rf_account_row(account, table, error));
        RF_TRY(visit(table, context, error));
    }
    if (table->csv.failed)
        return rf_fail_memory(error);
    if (!account->rows)
        return rf_fail_at(error, table->input->name, table->header_line,
                          "the table has a header and no rows");
    return ROOF_OK;
}

roof_status rf_table_each(rf_table *table, rf_row_visitor *visit, void *context,
                          roof_error *error) {
    rf_table_account account = {0};
    roof_status status = rf_account_preamble(table, error);
    if (status == ROOF_OK)
        status = visit_rows(table, &account, visit, context, error);
    free(account.cells.items);
    return status;
}
