#include "base/names.h"
#include "report/tree.h"

enum { LONGEST_REQUIREMENT = 300, MOST_KEYS = 200, NAME_COLUMNS = 80, SHORTEST_MISSPELT = 6 };
enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

typedef struct comparison {
    const char *symbol;
    unsigned passes; /* the outcomes that pass; for words, "not equal" is BELOW */
    bool holds;      /* asks whether a list or text holds a word */
} comparison;

static const comparison COMPARISONS[] = {
    {"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL}, {"==", EQUAL},
    {"!=", BELOW | ABOVE}, {"!~", BELOW, true},   {"<", BELOW},
    {">", ABOVE},          {"=", EQUAL},          {"~", EQUAL, true},
};

typedef struct condition {
    const char *path, *wanted;
    const comparison *comparison;
    uint32_t flags;
    rf_arena *arena;
} condition;

static roof_status parse(const char *text, condition *rule, roof_error *error) {
    rf_str whole = rf_str_of(text);
    if (whole.length > LONGEST_REQUIREMENT)
        return rf_fail_limit(error, NULL, 0, "longer than %d characters", LONGEST_REQUIREMENT);
    size_t at = strcspn(text, "<>=!~");
    rf_str path = rf_str_trim(rf_str_head(whole, at)), rest = rf_str_skip(whole, at);
    for (size_t i = 0; i < RF_COUNT(COMPARISONS) && !rule->comparison; i++)
        if (rf_str_take(&rest, COMPARISONS[i].symbol))
            rule->comparison = &COMPARISONS[i];
    rest = rf_str_trim(rest);
    if (!rule->comparison || !path.length || !rest.length || strchr("<>=!~", rest.data[0]))
        return rf_fail(error, "expected a key, one of < <= > >= = != ~ !~, and a value, all in "
                              "quotes, as in 'occupancy>=50%%'");
    rule->path = rf_arena_copy(rule->arena, path);
    rule->wanted = rf_arena_copy(rule->arena, rest);
    return rule->arena->failed ? rf_fail_memory(error) : ROOF_OK;
}

/* The record in which the path's next key is missing, and that key; NULL if all of it is there, or
 * if it ends at an unknown value or past the end of a list. */
static const roof_value *dead_end(const roof_value *value, rf_str path, rf_str *key) {
    while (path.length) {
        rf_str rest = path;
        rf_str_split(&rest, '.', key);
        const roof_value *next = rf_follow(value, &path);
        bool is_index = value->type == ROOF_TYPE_LIST && key->length && rf_is_digit(key->data[0]);
        if (!next)
            return is_index || value->type == ROOF_TYPE_UNKNOWN ? NULL : value;
        value = next;
    }
    return NULL;
}

/* A key that no result has is a typing slip, not a failed test. */
static roof_status check_key(const roof_value *results, const condition *rule, roof_error *error) {
    const roof_value *parent = NULL;
    rf_str key = {0};
    for (size_t i = results->count; i-- > 0;)
        if (!(parent = dead_end(results->items[i], rf_str_of(rule->path), &key)))
            return ROOF_OK;
    if (roof_value_type(parent) == ROOF_TYPE_LIST)
        return rf_fail(error, "'%.*s' follows a list; choose an item first, as in findings.0.id",
                       RF_STR_ARGS(key));
    if (roof_value_type(parent) != ROOF_TYPE_RECORD)
        return rf_fail(error, "'%.*s' follows a value that has no fields", RF_STR_ARGS(key));
    const char *keys[MOST_KEYS + 1] = {NULL};
    for (size_t i = 0; i < MOST_KEYS; i++)
        keys[i] = roof_value_key(roof_value_at(parent, i));
    return rf_fail_unknown(error, "key", rf_arena_copy(rule->arena, key), keys);
}

static roof_status order_number(const roof_value *value, const condition *rule, unsigned *order,
                                roof_error *error) {
    /* A count may be a mean, so its bound need not be whole. */
    roof_unit unit = value->unit == ROOF_UNIT_COUNT ? ROOF_UNIT_NUMBER : value->unit;
    double wanted = 0;
    if (rule->comparison->holds)
        return rf_fail(error, "%s is a number; compare it with < <= > >= = or !=", rule->path);
    RF_TRY(roof_quantity_parse(rule->wanted, unit == ROOF_UNIT_PERCENT ? ROOF_UNIT_SHARE : unit,
                               &wanted, error));
    if (value->type == ROOF_TYPE_UNKNOWN) /* its bound is checked all the same */
        return ROOF_OK;
    bool equal = fabs(value->number - wanted) <= 1e-12 * fabs(wanted);
    *order = equal ? EQUAL : value->number < wanted ? BELOW : ABOVE;
    return ROOF_OK;
}

/* "scale" of "void scale<4>(float *)". */
static rf_str stem_of(const char *name) {
    rf_str stem = {name, strcspn(name, "<(")};
    rf_str_take(&stem, "void ");
    return stem;
}

static bool lists(const roof_value *list, const condition *rule) {
    rf_str word = rf_str_of(rule->wanted);
    rf_cursor items = {list};
    bool found = false;
    for (const roof_value *item; !found && (item = rf_cursor_next(&items));) {
        const char *name = rf_item_name(item);
        found = name &&
                (rf_name_matches(word, rf_str_of(name)) || rf_name_matches(word, stem_of(name)));
    }
    rule->arena->failed |= !rf_cursor_close(&items);
    return found;
}

/* Names of kernels and functions are an open set, so only a word that is one slip away from a name
 * in the answer can be told to be misspelt. Families such as gemm_a and gemm_b, or tile16x and
 * tile32x, differ at the end or in digits, and are let through. */
static roof_status check_against(const char *name, const condition *rule, roof_error *error) {
    rf_str wanted = rf_str_of(rule->wanted), stem = stem_of(name ? name : "");
    if (stem.length + 1 < wanted.length || stem.length > wanted.length + 1 ||
        stem.data[stem.length - 1] != wanted.data[wanted.length - 1])
        return ROOF_OK;
    rf_nearest nearest = {.typed = wanted};
    rf_nearest_offer(&nearest, rf_arena_copy(rule->arena, stem));
    if (nearest.best && nearest.distance == 1 && stem.data[0] == wanted.data[0])
        return rf_fail(error, "%s has no '%s'; did you mean '%s'?", rule->path, rule->wanted,
                       nearest.best);
    return ROOF_OK;
}

static roof_status check_spelling(const roof_value *value, const condition *rule,
                                  roof_error *error) {
    if (strlen(rule->wanted) < SHORTEST_MISSPELT || strpbrk(rule->wanted, "0123456789"))
        return ROOF_OK;
    if (value->type != ROOF_TYPE_LIST)
        return check_against(rf_item_name(value), rule, error);
    roof_status status = ROOF_OK;
    rf_cursor items = {value};
    for (const roof_value *item; status == ROOF_OK && (item = rf_cursor_next(&items));)
        status = check_against(rf_item_name(item), rule, error);
    rule->arena->failed |= !rf_cursor_close(&items);
    return status;
}

static roof_status order_words(const roof_value *value, const condition *rule, unsigned *order,
                               roof_error *error) {
    static const char *const TRUTHS[] = {"false", "true", "no", "yes", "0", "1", NULL};
    const comparison *test = rule->comparison;
    bool is_list = value->type == ROOF_TYPE_LIST, is_truth = value->type == ROOF_TYPE_BOOLEAN;
    if (is_list && !test->holds)
        return rf_fail(error, "%s is a list; test what it holds with ~ or !~", rule->path);
    if (!test->holds && strchr("<>", test->symbol[0]))
        return rf_fail(error, "%s is not a number; compare it with = or !=", rule->path);
    const char *const *words = is_truth ? TRUTHS : rf_details_of(value)->vocabulary;
    size_t index = words ? rf_name_index(rf_str_of(rule->wanted), words) : 0;
    if (index == RF_NOT_FOUND)
        return rf_fail_unknown(error, "value", rule->wanted, words);
    bool same = false;
    if (is_list)
        same = lists(value, rule);
    else if (is_truth)
        same = (index % 2 == 1) == (value->number != 0);
    else if (test->holds && !words)
        same = rf_str_contains_nocase(rf_str_of(value->text), rule->wanted);
    else
        same = rf_name_matches(rf_str_of(rule->wanted), rf_str_of(value->text));
    *order = same ? EQUAL : BELOW;
    return same || words ? ROOF_OK : check_spelling(value, rule, error);
}

/* Stores why the result fails, or NULL. */
static roof_status judge(const roof_value *result, const condition *rule, const char **why,
                         roof_error *error) {
    const roof_value *value = result;
    const char *assumed = rf_details_of(value)->assumed;
    const roof_value *unchecked = NULL; /* of the nearest list on the path */
    for (rf_str rest = rf_str_of(rule->path); value && rest.length;) {
        value = rf_follow(value, &rest);
        assumed = assumed ? assumed : rf_details_of(value)->assumed;
        unchecked = rf_details_of(value)->unchecked ? rf_details_of(value)->unchecked : unchecked;
    }
    roof_type type = roof_value_type(value);
    const char *const *words = rf_details_of(value)->vocabulary;
    unsigned order = 0;
    if (type == ROOF_TYPE_RECORD)
        return rf_fail(error, "%s has fields; name one after a dot", rule->path);
    /* An unknown number still has its unit, against which the bound is checked. */
    if (value &&
        (type == ROOF_TYPE_NUMBER || (type == ROOF_TYPE_UNKNOWN && !isfinite(value->number))))
        RF_TRY(order_number(value, rule, &order, error));
    else if (value && type != ROOF_TYPE_UNKNOWN)
        RF_TRY(order_words(value, rule, &order, error));
    else if (words && rf_name_index(rf_str_of(rule->wanted), words) == RF_NOT_FOUND)
        return rf_fail_unknown(error, "value", rule->wanted, words);
    *why = NULL;
    if (order != EQUAL && lists(unchecked, rule))
        *why =
            rf_arena_printf(rule->arena, "the input lacks what it takes to judge %s", rule->wanted);
    else if (!(order & rule->comparison->passes))
        *why =
            rf_arena_printf(rule->arena, "%s is %s", rule->path, rf_value_show(rule->arena, value));
    else if (assumed && !(rule->flags & ROOF_REQUIRE_ACCEPT_ASSUMPTIONS))
        *why = rf_arena_printf(rule->arena, "%s rests on an assumption (%s)", rule->path, assumed);
    return ROOF_OK;
}

static const char *describe(const roof_value *results, size_t index, rf_arena *arena) {
    const roof_value *result = results->items[index];
    const char *name = rf_details_of(result)->title;
    if (!name)
        name = rf_item_name(result);
    if (!name)
        return rf_arena_printf(arena, "result %zu", index + 1);
    return rf_arena_printf(arena, "result %zu (%.*s)", index + 1,
                           RF_STR_ARGS(rf_str_fit(rf_str_of(name), NAME_COLUMNS)));
}

static roof_status test_all(const roof_value *results, const condition *rule, roof_error *error) {
    if (!results->count)
        return rf_fail_as(error, ROOF_UNMET, "there is no result to test");
    RF_TRY(check_key(results, rule, error));
    const char *first_why = NULL, *why = NULL;
    size_t first = 0, failures = 0;
    for (size_t i = 0; i < results->count; i++) {
        RF_TRY(judge(results->items[i], rule, &why, error));
        if (why && failures++ == 0) {
            first = i;
            first_why = why;
        }
    }
    if (!failures && results->report->gap)
        return rf_fail_as(error, ROOF_UNMET, "the input is incomplete, so it proves nothing (%s)",
                          results->report->gap);
    if (!failures && results->report->doubt && !(rule->flags & ROOF_REQUIRE_ACCEPT_ASSUMPTIONS))
        return rf_fail_as(error, ROOF_UNMET,
                          "it rests on the assumption that the input is whole (%s)",
                          results->report->doubt);
    if (!failures)
        return ROOF_OK;
    if (results->count == 1)
        return rf_fail_as(error, ROOF_UNMET, "%s", first_why);
    return rf_fail_as(error, ROOF_UNMET, "%s in %s; %zu of %zu results fail", first_why,
                      describe(results, first, rule->arena), failures, (size_t)results->count);
}

roof_status roof_report_require(const roof_report *report, const char *requirement, uint32_t flags,
                                roof_error *error) {
    if (!report || !requirement)
        return rf_fail_null(error);
    rf_arena arena = {0};
    condition rule = {.flags = flags, .arena = &arena};
    roof_status status = parse(requirement, &rule, error);
    if (status == ROOF_OK)
        status = test_all(report->results, &rule, error);
    if (arena.failed)
        status = rf_fail_memory(error);
    if (status != ROOF_OK)
        rf_error_prefix(error, status == ROOF_UNMET ? "'%.*s' is not met" : "requirement '%.*s'",
                        RF_STR_ARGS(rf_str_fit(rf_str_of(requirement), NAME_COLUMNS)));
    rf_arena_free(&arena);
    return status;
}
