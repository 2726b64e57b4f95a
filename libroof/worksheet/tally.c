#include "worksheet/tally.h"

typedef struct counter {
    const rf_key *key;
    rf_class_tally *tally;
    rf_map names, bare_names, sheets, answers;
    const char **first_called;          /* by index in `bare_names` */
    size_t *latest;                     /* the response that counts, by index in `answers` */
    size_t *student_of;                 /* by response; RF_NOT_FOUND for no name */
    size_t *questions_in, *students_on; /* by variant */
} counter;

/* In lower case, Latin-1's letters too, with no spaces, and with no punctuation if `bare`. */
static rf_str fold(counter *c, const char *name, bool bare) {
    char *folded = rf_arena_alloc(&c->tally->arena, strlen(name) + 1, 1);
    size_t length = 0;
    for (const char *at = name; folded && *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool capital = at > name && at[-1] == '\xc3' && byte < 0x9f && byte != 0x97;
        if (byte != ' ' && (!bare || byte > 0x7f || rf_is_letter(*at) || rf_is_digit(*at)))
            folded[length++] = (char)(capital ? byte + 0x20 : rf_lower(*at));
    }
    return (rf_str){folded ? folded : "", length};
}

/* Names that differ only in letter case and spaces are one student. Punctuation may tell two apart,
 * as in an address, so those are only noted. */
static size_t add_student(counter *c, const char *name) {
    rf_class_tally *tally = c->tally;
    size_t index = rf_map_add(&c->names, fold(c, name, false)), known = c->bare_names.keys.count;
    if (index != tally->student_count)
        return index;
    size_t bare = rf_map_add(&c->bare_names, fold(c, name, true));
    if (bare == RF_NOT_FOUND)
        return RF_NOT_FOUND;
    if (bare == known)
        c->first_called[bare] = name;
    tally->students[tally->student_count++] = (rf_score){
        name, .variant = ROOF_UNKNOWN, .namesake = bare == known ? NULL : c->first_called[bare]};
    return index;
}

static bool same_id(counter *c, const char *one, const char *other) {
    return rf_str_equals(fold(c, one, false), fold(c, other, false).data);
}

/* An id that never repeats from one answer to the next only numbers the rows. */
static bool has_id(const rf_response *row, bool ids_repeat) {
    return row->id && *row->student && (ids_repeat || !row->id_may_be_row);
}

static bool tell_namesakes_apart(counter *c, rf_responses *responses) {
    rf_response *rows = responses->rows.items;
    size_t count = responses->rows.count;
    typedef struct bearer { /* the first student to bear a name */
        const char *id;
        bool has_namesake;
    } bearer;
    bearer *first = rf_arena_new(&c->tally->arena, bearer, count);
    rf_map names = {0};
    bool ids_repeat = false, done = first != NULL;
    for (size_t i = 1; i < count && !ids_repeat; i++)
        ids_repeat = rows[i].id && rows[i - 1].id && strcmp(rows[i].id, rows[i - 1].id) == 0;
    for (size_t i = 0; done && i < count; i++) {
        if (!has_id(&rows[i], ids_repeat))
            continue;
        size_t name = c->student_of[i] = rf_map_add(&names, fold(c, rows[i].student, false));
        done = name != RF_NOT_FOUND;
        if (done && !first[name].id)
            first[name].id = rows[i].id;
        else if (done && !same_id(c, first[name].id, rows[i].id))
            first[name].has_namesake = true;
    }
    for (size_t i = 0; done && i < count; i++)
        if (has_id(&rows[i], ids_repeat) && first[c->student_of[i]].has_namesake)
            rows[i].student =
                rf_arena_printf(&c->tally->arena, "%s (%s)", rows[i].student, rows[i].id);
    rf_map_free(&names);
    return done;
}

static size_t add_pair(rf_map *map, size_t first, size_t second, bool *is_new) {
    size_t pair[] = {first, second}, known = map->keys.count;
    size_t index = rf_map_add(map, (rf_str){(const char *)pair, sizeof pair});
    *is_new = index == known;
    return index;
}

static bool place_response(counter *c, const rf_response *row, size_t index) {
    size_t student = c->student_of[index] =
        *row->student ? add_student(c, row->student) : RF_NOT_FOUND;
    if (student == RF_NOT_FOUND || !row->entry)
        return student != RF_NOT_FOUND || !*row->student;
    bool new_sheet = false, new_answer = false;
    size_t variant = row->entry->variant_index,
           entry = (size_t)(row->entry - c->key->entries.items);
    size_t answer = add_pair(&c->answers, student, entry, &new_answer);
    if (answer == RF_NOT_FOUND ||
        add_pair(&c->sheets, student, variant, &new_sheet) == RF_NOT_FOUND)
        return false;
    if (new_sheet) {
        rf_score *total = &c->tally->students[student];
        total->sheets++;
        total->variant = row->variant;
        total->questions += c->questions_in[variant];
        c->students_on[variant]++;
    }
    if (!new_answer) {
        c->tally->counted[c->latest[answer]] = false;
        c->tally->replaced++;
    }
    c->latest[answer] = index;
    c->tally->counted[index] = true;
    return true;
}

static void add_marks(counter *c, const rf_response *row, size_t index) {
    rf_class_tally *tally = c->tally;
    size_t student = c->student_of[index];
    rf_score *totals[] = {&tally->all, student == RF_NOT_FOUND ? NULL : &tally->students[student],
                          row->entry ? &tally->topics[row->entry->topic_index] : NULL};
    for (size_t i = 0; i < RF_COUNT(totals); i++) {
        if (!totals[i])
            continue;
        totals[i]->correct += tally->counted[index] && row->marking.outcome == RF_CORRECT;
        totals[i]->unreadable += row->marking.outcome == RF_UNREADABLE;
    }
}

static bool count(counter *c, const rf_responses *responses) {
    const rf_key *key = c->key;
    for (size_t i = 0; i < key->entries.count; i++)
        c->questions_in[key->entries.items[i].variant_index]++;
    for (size_t i = 0; i < responses->rows.count; i++)
        if (!place_response(c, &responses->rows.items[i], i))
            return false;
    for (size_t i = 0; i < responses->rows.count; i++)
        add_marks(c, &responses->rows.items[i], i);
    for (size_t i = 0; i < key->entries.count; i++) {
        const rf_key_entry *entry = &key->entries.items[i];
        rf_score *topic = &c->tally->topics[entry->topic_index];
        topic->name = key->topics.keys.items[entry->topic_index].data;
        topic->questions += c->students_on[entry->variant_index];
        c->tally->all.questions += c->students_on[entry->variant_index];
    }
    return true;
}

roof_status rf_tally_count(const rf_key *key, rf_responses *responses, rf_class_tally *tally,
                           roof_error *error) {
    rf_arena *arena = &tally->arena;
    size_t rows = responses->rows.count, variants = key->variants.keys.count;
    tally->topic_count = key->topics.keys.count;
    tally->topics = rf_arena_new(arena, rf_score, tally->topic_count);
    tally->students = rf_arena_new(arena, rf_score, rows);
    tally->counted = rf_arena_new(arena, bool, rows);
    counter c = {key, tally};
    c.first_called = rf_arena_new(arena, const char *, rows);
    c.latest = rf_arena_new(arena, size_t, rows);
    c.student_of = rf_arena_new(arena, size_t, rows);
    c.questions_in = rf_arena_new(arena, size_t, variants);
    c.students_on = rf_arena_new(arena, size_t, variants);
    bool done = !arena->failed && tell_namesakes_apart(&c, responses) && count(&c, responses) &&
                !arena->failed;
    rf_map_free(&c.names);
    rf_map_free(&c.bare_names);
    rf_map_free(&c.sheets);
    rf_map_free(&c.answers);
    return done ? ROOF_OK : rf_fail_memory(error);
}
