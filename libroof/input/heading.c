#include "input/heading.h"

#include "base/names.h"
#include "base/suffix.h"

enum { LONGEST_HEADING = 100, LONGEST_PREFIX = 3, SHORTEST_MISSPELT = 5, MOST_TYPOS = 2 };

/* Words that change the meaning of no heading. */
static const char NEUTRAL[] = "kernel gpu measured avg average mean median used usage of the in";

/* Words that show a time not to be a kernel's. */
static const char OTHER_TIMES[] =
    "compile compilation build setup init warmup start end finish std "
    "stdev stddev deviation error expected predicted target";

static const char *const REMARKS[] = {"#",    "id",          "index",     "no",         "no.",
                                      "note", "notes",       "comment",   "comments",   "remarks",
                                      "date", "description", "timestamp", "unnamed: 0", NULL};

static bool is_word_char(char c) {
    return rf_is_letter(c) || rf_is_digit(c) || c == '%' || (unsigned char)c >= 0x80;
}

static bool parts_words(char c) {
    return c == ' ' || c == '-' || c == '_' || c == '.' || c == '(' || c == '[';
}

/* Equal but for letter case and what parts their words. A slash counts: FLOP/s are not FLOPs. */
static bool same_words(rf_str one, rf_str other) {
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < one.length && parts_words(one.data[i]))
            i++;
        while (j < other.length && parts_words(other.data[j]))
            j++;
        if (i == one.length || j == other.length)
            return i == one.length && j == other.length;
        if (rf_lower(one.data[i]) != rf_lower(other.data[j]))
            return false;
    }
}

static bool is_among(rf_str word, const char *list, char separator) {
    rf_str rest = rf_str_of(list ? list : ""), item;
    while (rf_str_split(&rest, separator, &item))
        if (same_words(word, item))
            return true;
    return false;
}

/* Words end at punctuation, and before the capital of "kernelTime". */
static bool take_word(rf_str *rest, rf_str *word) {
    while (rest->length && !is_word_char(rest->data[0]))
        *rest = rf_str_skip(*rest, 1);
    size_t end = rest->length > 0;
    for (; end < rest->length && is_word_char(rest->data[end]); end++) {
        char c = rest->data[end], before = rest->data[end - 1];
        if (end > 2 && c != rf_lower(c) && rf_is_letter(before) && before == rf_lower(before))
            break;
    }
    *word = rf_str_head(*rest, end);
    *rest = rf_str_skip(*rest, end);
    return end > 0;
}

static bool is_unit(rf_str text, roof_unit unit) {
    rf_scale scale;
    return text.length && rf_suffix_scale(text, unit, &scale, NULL) == ROOF_OK && scale.has_unit;
}

static bool is_some_unit(rf_str text) {
    for (roof_unit unit = 0; rf_unit_is_valid(unit); unit++)
        if (is_unit(text, unit))
            return true;
    return false;
}

/* "ms" of "ms/iter". */
static rf_str for_one_call(rf_str unit) {
    size_t slash = rf_str_find(unit, "/");
    bool per_call = slash != RF_NOT_FOUND && is_among(rf_str_skip(unit, slash + 1),
                                                      "call launch iteration iter it run", ' ');
    return per_call ? rf_str_head(unit, slash) : unit;
}

/* Takes the "Ms" off "elapsedMs". */
static rf_str take_joined_time_unit(rf_str *heading) {
    static const char *const UNITS[][2] = {{"Ms", "ms"}, {"Us", "us"}, {"Ns", "ns"}, {"Sec", "s"}};
    for (size_t i = 0; i < RF_COUNT(UNITS); i++)
        if (heading->length > strlen(UNITS[i][0]) && rf_str_ends(*heading, UNITS[i][0])) {
            heading->length -= strlen(UNITS[i][0]);
            return rf_str_of(UNITS[i][1]);
        }
    return rf_str_of("");
}

/* Takes "(ms)", "[ms]", "_ms", "/ms" or " ms" off the end. Anything in brackets counts. */
static rf_str take_unit(rf_str *heading) {
    bool bracketed = rf_str_ends(*heading, ")") || rf_str_ends(*heading, "]");
    size_t at = heading->length;
    while (at > 0 && !strchr(bracketed ? "([" : " _,", heading->data[at - 1]))
        at--;
    rf_str unit = rf_str_trim(rf_str_skip(rf_str_head(*heading, heading->length - bracketed), at));
    unit = for_one_call(unit);
    size_t slash = rf_str_find(unit, "/");
    if (!bracketed && !is_some_unit(unit) && slash != RF_NOT_FOUND) {
        at += slash + 1;
        unit = rf_str_skip(*heading, at);
    }
    if (bracketed ? at == 0 : !is_some_unit(unit))
        return take_joined_time_unit(heading);
    *heading = rf_str_head(*heading, at ? at - 1 : 0);
    return unit;
}

static bool qualifies(const rf_column *column, rf_str word) {
    return is_among(word, NEUTRAL, ' ') || is_among(word, column->qualifiers, ' ');
}

static bool only_qualifies(const rf_column *column, rf_str text) {
    for (rf_str word; take_word(&text, &word);)
        if (!qualifies(column, word))
            return false;
    return true;
}

/* Whether a run of its words is a name, and all the others qualify it. */
static bool holds_name(const rf_column *column, rf_str heading) {
    rf_str first, last;
    while (take_word(&heading, &first)) {
        rf_str rest = heading, run = first;
        for (;;) {
            if (is_among(run, column->names, '|') && only_qualifies(column, rest))
                return true;
            if (!take_word(&rest, &last))
                break;
            run.length = (size_t)(last.data - first.data) + last.length;
        }
        if (!qualifies(column, first))
            break;
    }
    return false;
}

rf_str rf_unmarked(rf_str cell) {
    while (cell.length > 2 && strchr("*`", cell.data[0]) &&
           cell.data[cell.length - 1] == cell.data[0])
        cell = (rf_str){cell.data + 1, cell.length - 2};
    return cell;
}

/* GFLOPs are an amount, but GFLOPS are usually a rate. */
static bool stands_for(const rf_column *column, rf_str unit) {
    return column->unit && is_unit(unit, column->unit) && !rf_str_ends(unit, "PS");
}

rf_heading rf_heading_of(rf_str cell) {
    cell = rf_unmarked(cell);
    cell.length -= rf_str_ends(cell, ":");
    if (!cell.length || cell.length > LONGEST_HEADING || rf_is_digit(cell.data[0]))
        cell.length = 0;
    rf_heading heading = {cell, cell, rf_str_of("")};
    if (cell.length)
        heading.tail = take_unit(&heading.name);
    heading.tail_is_unit = heading.tail.length && is_some_unit(heading.tail);
    return heading;
}

static bool has_word(rf_str heading, const char *words) {
    for (rf_str word; take_word(&heading, &word);)
        if (is_among(word, words, ' '))
            return true;
    return false;
}

static rf_match loosely(const rf_heading *heading) {
    if (rf_str_contains_nocase(heading->whole, "total"))
        return RF_MATCH_TOTAL;
    return has_word(heading->whole, "min best median") ? RF_MATCH_STATISTIC : RF_MATCH_QUALIFIED;
}

rf_match rf_heading_match(const rf_column *column, const rf_heading *heading, rf_str *unit) {
    rf_str name = heading->name, tail = heading->tail;
    *unit = rf_str_of(rf_str_equals_nocase(heading->whole, "seconds") ? "s" : "");
    if (!heading->whole.length)
        return RF_MATCH_NONE;
    if (is_among(heading->whole, column->names, '|'))
        return RF_MATCH_EXACT;
    if (column->unit && heading->tail_is_unit && !is_unit(tail, column->unit))
        return RF_MATCH_NONE;                                              /* "Time (%)" */
    bool is_word = !heading->tail_is_unit && tail.length > LONGEST_PREFIX; /* "smem (dynamic)" */
    if (tail.length && is_among(name, column->names, '|') &&
        (!is_word || only_qualifies(column, tail))) {
        *unit = !heading->tail_is_unit && only_qualifies(column, tail) ? *unit : tail;
        return RF_MATCH_EXACT;
    }
    if (heading->tail_is_unit && holds_name(column, name)) {
        *unit = tail;
        return loosely(heading);
    }
    if (holds_name(column, heading->whole))
        return loosely(heading);
    if (!tail.length)
        take_word(&name, &tail);
    *unit = tail;
    return stands_for(column, tail) && only_qualifies(column, name) ? loosely(heading)
                                                                    : RF_MATCH_NONE;
}

bool rf_heading_suggests(const rf_column *column, rf_str heading) {
    rf_str name = heading;
    if (column->unit != ROOF_UNIT_SECONDS)
        return has_word(heading, column->signs);
    return !has_word(heading, OTHER_TIMES) &&
           (is_unit(take_unit(&name), ROOF_UNIT_SECONDS) || has_word(heading, column->signs));
}

bool rf_heading_misspells(const rf_column *column, rf_str heading) {
    char name[LONGEST_HEADING];
    rf_format(name, sizeof name, "%.*s", RF_STR_ARGS(rf_column_name(column)));
    take_unit(&heading);
    rf_nearest nearest = {.typed = heading};
    rf_nearest_offer(&nearest, name);
    return nearest.best &&
           nearest.distance <= (heading.length > SHORTEST_MISSPELT ? MOST_TYPOS : 1);
}

bool rf_heading_is_unit(rf_str *heading) {
    rf_str bare = *heading;
    if (bare.length > 2 && (rf_str_take(&bare, "(") || rf_str_take(&bare, "[")))
        bare.length--;
    if (!is_some_unit(bare))
        return false;
    *heading = bare;
    return true;
}

bool rf_heading_is_remark(rf_str heading) {
    return rf_name_index(heading, REMARKS) != RF_NOT_FOUND;
}
