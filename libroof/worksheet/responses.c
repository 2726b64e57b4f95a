#include "worksheet/responses.h"

#include "input/table.h"
#include "worksheet/form_headings.h"

enum {
    STUDENT,
    STUDENT_ID,
    NAME,
    EMAIL,
    SURNAME,
    OTHER_ID,
    LOGIN,
    FIRST_NAME,
    ID,
    VARIANT,
    NUMBER,
    QUESTION,
    ANSWER
};
enum { MOST_RESPONSES = 100000, MOST_COLUMNS = 2000, KEPT_COLUMNS = 240 };
enum { ADDRESS_COLUMNS = 16 }; /* an e-mail address is looked for in so many */

#define ASKING "what is please enter your"

/* Of STUDENT to LOGIN, and of NUMBER and QUESTION, the first that a table has is read. */
static const rf_column COLUMNS[] = {
    [STUDENT] = {"student"},
    [STUDENT_ID] = {"student id|student number", .qualifiers = ASKING},
    [NAME] = {"name|student name|full name|your name", .qualifiers = ASKING},
    [EMAIL] = {"email|email address|student email", .qualifiers = ASKING},
    [SURNAME] = {"last name|surname|family name"},
    [FIRST_NAME] = {"first name|given name"},
    [OTHER_ID] = {"id number|sis user id|matriculation number|roll number|roll no"},
    [LOGIN] = {"username|login"},
    [ID] = {"id"}, /* a student's, or only a row's */
    [VARIANT] = {"variant|variant number|variant no|your variant|sheet|sheet number"},
    [NUMBER] = {"number|question number"},
    [QUESTION] = {"question"},
    [ANSWER] = {"answer|response"},
};

typedef struct reader {
    const rf_key *key;
    rf_responses *responses;
    size_t student, number; /* the columns that give these */
    size_t id_cell;         /* under a heading of another kind of id, or RF_NOT_FOUND */
    double *numbers;        /* in a wide table, the question of each column, or unknown */
    size_t header_line;     /* of the header that these were found in */
} reader;

/* "7", "007", "7.", "Q7", "#7", "Variant 7" or "variant-007.html"; else unknown. */
static double read_ordinal(rf_str text) {
    static const char *const WORDS[] = {"'", "question", "variant", "answer", "response",
                                        "q", "v",        "#",       "-",      "_"};
    for (size_t i = 0; i < RF_COUNT(WORDS); i++)
        if (rf_str_starts_nocase(text, WORDS[i]))
            text = rf_str_trim(rf_str_skip(text, strlen(WORDS[i])));
    text = rf_str_head(text, rf_str_find(text, ".html"));
    text.length -= rf_str_ends(text, ")") || rf_str_ends(text, ":");
    double number = ROOF_UNKNOWN;
    if (!rf_number_read(text, '.', &number))
        rf_number_read(text, ',', &number);
    return number >= 1 && number < 1e15 && number == floor(number) ? number : ROOF_UNKNOWN;
}

/* Long enough that what is cut is too long to be read as an answer. */
static const char *keep(reader *r, rf_str text) {
    return rf_arena_copy(&r->responses->arena, rf_str_fit(text, KEPT_COLUMNS));
}

static const char *fault_of_row(reader *r, const rf_table *table, const rf_response *row) {
    rf_arena *arena = &r->responses->arena;
    if (table->csv.unclosed)
        return "A quote in this row is not closed.";
    if (!*row->student)
        return "The row names no student.";
    if (isnan(row->variant) || isnan(row->number)) {
        size_t column = isnan(row->variant) ? VARIANT : r->number;
        return rf_arena_printf(arena, "The %s '%.*s' is not a whole number.",
                               column == VARIANT ? "variant" : "question's number",
                               RF_STR_ARGS(rf_str_fit(rf_table_text(table, column), 20)));
    }
    if (!row->entry)
        return rf_arena_printf(arena, "The key has no question %.0f in variant %.0f.", row->number,
                               row->variant);
    return NULL;
}

static bool is_address(rf_str cell) {
    size_t at = rf_str_find(cell, "@");
    return at && at != RF_NOT_FOUND && rf_str_contains(rf_str_skip(cell, at), ".") &&
           !rf_str_contains(cell, " ");
}

/* What tells the row's student from a namesake; empty if nothing does, or nothing need. */
static rf_str id_of(const reader *r, const rf_table *table, bool *may_be_row) {
    static const size_t IDS[] = {STUDENT_ID, OTHER_ID, EMAIL, LOGIN};
    if (r->student != STUDENT && r->student != NAME && r->student != SURNAME)
        return rf_str_of("");
    for (size_t i = 0; i < RF_COUNT(IDS); i++)
        if (rf_table_text(table, IDS[i]).length)
            return rf_table_text(table, IDS[i]);
    if (rf_csv_cell(&table->csv, r->id_cell).length)
        return rf_csv_cell(&table->csv, r->id_cell);
    for (size_t cell = 0; cell < table->csv.cells.count && cell < ADDRESS_COLUMNS; cell++)
        if (cell != table->position[r->student] && is_address(table->csv.cells.items[cell]))
            return table->csv.cells.items[cell];
    *may_be_row = true;
    return rf_table_text(table, ID);
}

static const char *student_of(reader *r, const rf_table *table) {
    const char *name = keep(r, rf_table_text(table, r->student));
    rf_str first = rf_table_text(table, FIRST_NAME);
    if (r->student != SURNAME || !first.length)
        return name;
    return rf_arena_printf(&r->responses->arena, "%s%s%s", keep(r, first), *name ? " " : "", name);
}

static roof_status add_response(reader *r, const rf_table *table, double number, rf_str typed,
                                const char *fault, roof_error *error) {
    if (r->responses->rows.count == MOST_RESPONSES)
        return rf_fail_limit(error, table->input->name, table->csv.line,
                             "there are more than the limit of %d answers", MOST_RESPONSES);
    rf_response *row = rf_push(&r->responses->rows);
    if (!row)
        return rf_fail_memory(error);
    rf_str variant = rf_table_text(table, VARIANT);
    *row = (rf_response){table->csv.line, student_of(r, table), keep(r, typed),
                         read_ordinal(variant), number};
    rf_str id = id_of(r, table, &row->id_may_be_row);
    row->id = id.length ? keep(r, id) : NULL;
    if (!variant.length && r->key->variants.keys.count == 1)
        row->variant = r->key->entries.items[0].variant;
    row->entry = rf_key_find(r->key, row->variant, number);
    fault = fault ? fault : fault_of_row(r, table, row);
    if (fault || !row->entry) {
        row->marking = (rf_marking){RF_UNREADABLE, ROOF_UNKNOWN, fault};
        return ROOF_OK;
    }
    const rf_scheme *scheme = &row->entry->scheme;
    row->marking = rf_mark_answer(scheme, typed);
    if (row->marking.outcome == RF_UNREADABLE && rf_is_choice(scheme))
        row->marking.feedback = "It is not one of the choices.";
    else if (row->marking.outcome == RF_UNREADABLE)
        row->marking.feedback =
            rf_arena_printf(&r->responses->arena, "It is not one number (%s).", scheme->asked_unit);
    return ROOF_OK;
}

static const char *fault_of_ragged(const rf_table *table) {
    return table->ragged && !table->csv.unclosed ? "The row has more cells than the header." : NULL;
}

/* An unquoted 0,25 in the last column spills into one more cell, and has only one reading. */
static roof_status read_long_row(reader *r, const rf_table *table, roof_error *error) {
    rf_str typed = rf_table_text(table, ANSWER),
           spilt = rf_csv_cell(&table->csv, table->header_cells);
    double number = read_ordinal(rf_table_text(table, r->number));
    bool split =
        table->csv.delimiter == ',' && table->position[ANSWER] + 1 == table->header_cells &&
        table->csv.cells.count == table->header_cells + 1 && typed.length &&
        rf_is_digit(typed.data[typed.length - 1]) && spilt.length && rf_is_digit(spilt.data[0]);
    if (!split)
        return add_response(r, table, number, typed, fault_of_ragged(table), error);
    const char *first = keep(r, typed), *second = keep(r, spilt);
    typed = rf_str_of(rf_arena_printf(&r->responses->arena, "%s,%s", first, second));
    return add_response(r, table, number, typed, NULL, error);
}

static roof_status read_wide_row(reader *r, const rf_table *table, roof_error *error) {
    for (size_t cell = 0; cell < table->header_cells; cell++)
        if (!isnan(r->numbers[cell]))
            RF_TRY(add_response(r, table, r->numbers[cell], rf_csv_cell(&table->csv, cell),
                                fault_of_ragged(table), error));
    return ROOF_OK;
}

static size_t column_of(const reader *r, size_t cells, double number) {
    for (size_t cell = 0; cell < cells; cell++)
        if (r->numbers[cell] == number)
            return cell;
    return RF_NOT_FOUND;
}

static bool is_known(const rf_table *table, size_t cell) {
    for (size_t column = 0; column < table->column_count; column++)
        if (table->position[column] == cell)
            return true;
    rf_str heading = rf_csv_cell(&table->header, cell);
    return !heading.length || rf_heads_id(heading) || rf_heads_marks(heading) ||
           rf_heading_is_remark(heading);
}

/* Moodle has "Question 1" beside "Response 1". Of two such, the one that says so is the answer. */
static roof_status settle_duplicate(reader *r, const rf_table *table, size_t cell,
                                    roof_error *error) {
    size_t earlier = column_of(r, cell, r->numbers[cell]);
    if (earlier == RF_NOT_FOUND)
        return ROOF_OK;
    rf_str first = rf_csv_cell(&table->header, earlier), second = rf_csv_cell(&table->header, cell);
    if (rf_heads_answer(first) == rf_heads_answer(second))
        return rf_fail_at(error, table->input->name, table->header_line,
                          "the columns '%.*s' and '%.*s' both give question %.0f; remove one",
                          RF_STR_ARGS(rf_str_fit(first, 40)), RF_STR_ARGS(rf_str_fit(second, 40)),
                          r->numbers[cell]);
    r->numbers[rf_heads_answer(first) ? cell : earlier] = ROOF_UNKNOWN;
    return ROOF_OK;
}

static roof_status place_questions(reader *r, const rf_table *table, roof_error *error) {
    size_t cells = table->header_cells, found = 0;
    if (cells > MOST_COLUMNS)
        return rf_fail_limit(error, table->input->name, table->header_line,
                             "the table has more than the limit of %d columns", MOST_COLUMNS);
    r->numbers = rf_arena_new(&r->responses->arena, double, cells);
    if (!r->numbers)
        return rf_fail_memory(error);
    for (size_t cell = 0; cell < cells; cell++) {
        r->numbers[cell] = rf_heading_question(rf_csv_cell(&table->header, cell));
        RF_TRY(settle_duplicate(r, table, cell, error));
    }
    for (size_t cell = 0; cell < cells; cell++) {
        rf_str heading = rf_csv_cell(&table->header, cell);
        found += isnan(r->numbers[cell]) ? 0 : 1;
        if (isnan(r->numbers[cell]) && !is_known(table, cell))
            rf_ledger_skip(table->ledger, table->input, table->header_line, heading,
                           "some columns are not used");
    }
    if (!found)
        return rf_fail_at(error, table->input->name, table->header_line,
                          "the table needs the columns 'number' and 'answer', or else Q1, Q2 and "
                          "so on");
    const rf_key_entry *first = r->key->entries.items, *end = first + r->key->entries.count;
    for (const rf_key_entry *entry = first; entry < end && entry->variant == first->variant;
         entry++)
        if (column_of(r, cells, entry->number) == RF_NOT_FOUND)
            rf_ledger_gap(table->ledger, table->input, table->header_line,
                          rf_str_of(RF_SHOW(entry->number, COUNT)),
                          "some questions have no column, and so earn no mark");
    return ROOF_OK;
}

static bool is_long(const rf_table *table) {
    return rf_table_has(table, ANSWER) &&
           (rf_table_has(table, NUMBER) || rf_table_has(table, QUESTION));
}

static roof_status read_header(reader *r, const rf_table *table, roof_error *error) {
    const char *name = table->input->name;
    r->header_line = table->header_line;
    for (r->student = STUDENT; r->student <= LOGIN && !rf_table_has(table, r->student);)
        r->student++;
    if (r->student > LOGIN)
        return rf_fail_at(error, name, table->header_line,
                          "the table has no column 'student', 'name' or 'email'");
    r->id_cell = RF_NOT_FOUND;
    for (size_t cell = table->header_cells; cell-- > 0;)
        r->id_cell = rf_heads_id(rf_csv_cell(&table->header, cell)) ? cell : r->id_cell;
    r->number = rf_table_has(table, NUMBER) ? NUMBER : QUESTION;
    if (!rf_table_has(table, VARIANT) && r->key->variants.keys.count > 1)
        return rf_fail_at(error, name, table->header_line,
                          "the table has no column 'variant', and the key has %zu variants; give "
                          "that heading to the column in which students name theirs",
                          r->key->variants.keys.count);
    return is_long(table) ? ROOF_OK : place_questions(r, table, error);
}

static roof_status read_row(const rf_table *table, void *context, roof_error *error) {
    reader *r = context;
    if (table->header_line != r->header_line)
        RF_TRY(read_header(r, table, error));
    if (rf_table_skips_total(table, rf_table_text(table, r->student)))
        return ROOF_OK;
    return (is_long(table) ? read_long_row : read_wide_row)(r, table, error);
}

roof_status rf_responses_read(const roof_input *input, const rf_key *key, rf_responses *responses,
                              rf_ledger *ledger, roof_error *error) {
    reader r = {key, responses};
    rf_table table;
    roof_status status = rf_table_open(&table, input, COLUMNS, RF_COUNT(COLUMNS), "grade", error);
    table.ledger = ledger;
    table.keep_ragged = true;
    table.knows_others = !is_long(&table);
    if (status == ROOF_OK)
        status = read_header(&r, &table, error);
    if (status == ROOF_OK)
        status = rf_table_each(&table, read_row, &r, error);
    rf_table_close(&table);
    return responses->arena.failed ? rf_fail_memory(error) : status;
}

void rf_responses_free(rf_responses *responses) {
    free(responses->rows.items);
    rf_arena_free(&responses->arena);
}
