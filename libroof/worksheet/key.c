#include "worksheet/key.h"

#include "input/table.h"

enum { FORMAT, VARIANT, NUMBER, TOPIC, ANSWER, UNIT, ASKED_UNIT, TOLERANCE, ACCEPTED, FIRST_SLIP };
enum { LONGEST_CELL = 1000 };

static const rf_column COLUMNS[FIRST_SLIP + 2 * RF_MOST_SLIPS] = {
    {"key_format", true}, {"variant", true}, {"number", true},     {"topic", true},
    {"answer", true},     {"unit", true},    {"asked_unit", true}, {"tolerance", true},
    {"accepted", true},   {"slip_1"},        {"feedback_1"},       {"slip_2"},
    {"feedback_2"},       {"slip_3"},        {"feedback_3"},       {"slip_4"},
    {"feedback_4"},
};

#define fail_here(table, ...) \
    rf_fail_at(error, (table)->input->name, (table)->csv.line, __VA_ARGS__)

static rf_str bytes_of(const double *numbers, size_t count) {
    return (rf_str){(const char *)numbers, count * sizeof *numbers};
}

/* A spreadsheet may change the decimal mark in the columns of numbers and leave it in those that
 * mix numbers with choices, so a cell that shows its own mark is read with that. */
static roof_status read_decimal(const rf_table *table, size_t column, roof_unit unit, double *value,
                                roof_error *error) {
    rf_table view = *table;
    char mark = rf_number_decimal_mark(rf_table_text(table, column));
    if (mark)
        view.decimal_mark = mark;
    return rf_table_quantity(&view, column, unit, value, error);
}

static roof_status read_answer(const rf_table *table, size_t column, rf_key *key, bool is_choice,
                               rf_keyed_answer *answer, roof_error *error) {
    *answer = (rf_keyed_answer){ROOF_UNKNOWN};
    if (!is_choice)
        return read_decimal(table, column, ROOF_UNIT_NUMBER, &answer->number, error);
    answer->spellings = rf_arena_copy(&key->arena, rf_table_text(table, column));
    if (!rf_spelling(answer, 1).length)
        return fail_here(table, "%s must hold a choice's letter and name, as in b|memory",
                         COLUMNS[column].names);
    return ROOF_OK;
}

static roof_status check_scheme(const rf_table *table, const rf_scheme *scheme, roof_error *error) {
    if (!rf_is_choice(scheme) && isnan(rf_in_asked_unit(scheme, 1)))
        return fail_here(table, "asked_unit '%s' does not go with unit '%s'", scheme->asked_unit,
                         scheme->unit);
    /* Marking goes by `accepted`, so an edit of `answer` alone would be lost. */
    rf_str name = rf_table_text(table, ANSWER);
    if (rf_is_choice(scheme) && !rf_names_choice(&scheme->answer, name))
        return fail_here(table, "the answer '%.*s' is not among those in accepted; change both",
                         RF_STR_ARGS(rf_str_fit(name, 40)));
    return ROOF_OK;
}

static roof_status read_scheme(const rf_table *table, rf_key *key, rf_scheme *scheme,
                               roof_error *error) {
    scheme->unit = rf_arena_copy(&key->arena, rf_table_text(table, UNIT));
    scheme->asked_unit = rf_arena_copy(&key->arena, rf_table_text(table, ASKED_UNIT));
    bool is_choice = rf_is_choice(scheme);
    RF_TRY(read_decimal(table, TOLERANCE, ROOF_UNIT_SHARE, &scheme->tolerance, error));
    RF_TRY(
        read_answer(table, is_choice ? ACCEPTED : ANSWER, key, is_choice, &scheme->answer, error));
    for (size_t column = FIRST_SLIP; column < RF_COUNT(COLUMNS); column += 2) {
        if (!rf_table_text(table, column).length)
            continue;
        rf_slip *slip = &scheme->slips[scheme->slip_count++];
        slip->feedback = rf_arena_copy(&key->arena, rf_table_text(table, column + 1));
        RF_TRY(read_answer(table, column, key, is_choice, &slip->answer, error));
    }
    return check_scheme(table, scheme, error);
}

static roof_status read_row(const rf_table *table, void *context, roof_error *error) {
    rf_key *key = context;
    double format = 0, place[2] = {0, 0};
    RF_TRY(rf_table_quantity(table, FORMAT, ROOF_UNIT_COUNT, &format, error));
    if (format != RF_KEY_FORMAT)
        return fail_here(table, "key_format is %.0f, and this release reads %d; use a later one",
                         format, RF_KEY_FORMAT);
    for (size_t column = 0; column < RF_COUNT(COLUMNS); column++)
        if (rf_table_text(table, column).length > LONGEST_CELL)
            return rf_fail_limit(error, table->input->name, table->csv.line,
                                 "%s is longer than %d bytes", COLUMNS[column].names, LONGEST_CELL);
    RF_TRY(rf_table_quantity(table, VARIANT, ROOF_UNIT_COUNT, &place[0], error));
    RF_TRY(rf_table_quantity(table, NUMBER, ROOF_UNIT_COUNT, &place[1], error));
    if (rf_key_find(key, place[0], place[1]))
        return fail_here(table, "question %.0f of variant %.0f is in the key twice", place[1],
                         place[0]);
    rf_key_entry *entry = rf_push(&key->entries);
    if (!entry)
        return rf_fail_memory(error);
    *entry = (rf_key_entry){place[0], place[1], rf_map_add(&key->variants, bytes_of(place, 1)),
                            rf_map_add(&key->topics, rf_table_text(table, TOPIC))};
    if (entry->variant_index == RF_NOT_FOUND || entry->topic_index == RF_NOT_FOUND ||
        rf_map_add(&key->places, bytes_of(place, 2)) == RF_NOT_FOUND)
        return rf_fail_memory(error);
    return read_scheme(table, key, &entry->scheme, error);
}

roof_status rf_key_read(const roof_input *input, rf_key *key, rf_ledger *ledger,
                        roof_error *error) {
    rf_table table;
    roof_status status = rf_table_open(&table, input, COLUMNS, RF_COUNT(COLUMNS), "grade", error);
    table.ledger = ledger;
    table.knows_others = true;
    if (status == ROOF_OK)
        status = rf_table_each(&table, read_row, key, error);
    else if (status == ROOF_ERROR_INPUT && !rf_str_contains_nocase(input->text, "key_format"))
        status = rf_input_refuse(input, "grade",
                                 "a key, which `roofcalc worksheet --key -o KEY.csv` writes and "
                                 "which comes before the answers",
                                 error);
    rf_table_close(&table);
    return key->arena.failed ? rf_fail_memory(error) : status;
}

static roof_status read_seed(const rf_table *table, void *seed, roof_error *error) {
    RF_TRY(rf_table_quantity(table, 1, ROOF_UNIT_COUNT, seed, error));
    return ROOF_UNMET; /* one row is enough */
}

double rf_key_seed(const roof_input *input) {
    static const rf_column SEED_COLUMNS[] = {{"key_format", true}, {"seed", true}};
    double seed = ROOF_UNKNOWN;
    rf_table table;
    if (rf_table_open(&table, input, SEED_COLUMNS, RF_COUNT(SEED_COLUMNS), "grade", NULL) ==
        ROOF_OK)
        rf_table_each(&table, read_seed, &seed, NULL);
    rf_table_close(&table);
    return seed;
}

const rf_key_entry *rf_key_find(const rf_key *key, double variant, double number) {
    size_t index = rf_map_find(&key->places, bytes_of((double[]){variant, number}, 2));
    return index == RF_NOT_FOUND ? NULL : &key->entries.items[index];
}

void rf_key_free(rf_key *key) {
    free(key->entries.items);
    rf_map_free(&key->places);
    rf_map_free(&key->variants);
    rf_map_free(&key->topics);
    rf_arena_free(&key->arena);
}
