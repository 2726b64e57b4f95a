/* A line of text as a label, a unit and a value. */
#include "profile/ncu/reader.h"

enum { MAX_ROW = 400, MAX_WORDS = 40 };

static bool starts_value(rf_str word) {
    if (rf_is_letter(word.data[0]) && word.length != 3)
        return false;
    size_t sign = word.data[0] == '-' || word.data[0] == '~';
    return (sign < word.length && rf_is_digit(word.data[sign])) || rf_str_equals(word, "(!)") ||
           rf_str_equals_nocase(word, "nan") || rf_str_equals_nocase(word, "n/a") ||
           rf_str_equals(word, "-nan");
}

static rf_str span(rf_str first, rf_str last) {
    return (rf_str){first.data, (size_t)(last.data - first.data) + last.length};
}

/* One past the last word of the value that starts at `at`: 23 111 929,56 is one value. */
static size_t value_end(const rf_str *words, size_t count, size_t at) {
    if (rf_str_equals(words[at], "(!)") && at + 1 < count)
        at++;
    while (at + 1 < count && words[at].length <= 3 &&
           rf_str_digits(words[at]) == words[at].length &&
           words[at + 1].data == words[at].data + words[at].length + 1 &&
           rf_str_digits(words[at + 1]) == 3)
        at++;
    return at + 1;
}

/* Bars and stars part words too, for Markdown. */
static size_t split_words(rf_str line, rf_str *words) {
    size_t count = 0;
    const char *at = line.data, *end = at + line.length;
    static const bool parts[256] = {[' '] = true, ['\t'] = true, ['|'] = true, ['*'] = true};
    while (count < MAX_WORDS) {
        while (end - at >= 8 && memcmp(at, "        ", 8) == 0)
            at += 8;
        while (at < end && parts[(unsigned char)*at])
            at++;
        const char *start = at;
        while (at < end && !parts[(unsigned char)*at])
            at++;
        if (at == start)
            break;
        words[count++] = (rf_str){start, (size_t)(at - start)};
    }
    return count;
}

/* Values in brackets, such as a change from a baseline, are only remarks. */
static rf_str next_number(const rf_str *words, size_t count, size_t from) {
    for (size_t i = from;
         i < count && (!strchr("({[", words[i].data[0]) || rf_str_equals(words[i], "(SM)")); i++)
        if (rf_is_digit(words[i].data[0]))
            return words[i];
    return rf_str_of("");
}

bool rf_ncu_parse_row(rf_ncu *ncu, rf_str line, bool summary, rf_ncu_row *row) {
    const rf_str none = {"", 0};
    rf_str words[MAX_WORDS];
    size_t count = line.length <= MAX_ROW ? split_words(line, words) : 0;
    size_t first = count && !rf_is_letter(words[0].data[0]) && !rf_str_equals(words[0], "#") &&
                   words[0].length <= 3; /* a comment's or a list's mark, or a box's side */
    size_t at = first + 1;
    if (at < count && rf_str_ends(words[first], "_display_name")) {
        rf_str name = span(words[at], words[count - 1]);
        *row = (rf_ncu_row){rf_ncu_find_metric(ncu, words[first], none), words[first], none,
                            rf_str_trim(rf_str_head(name, rf_str_find(name, "   "))), none};
        return true;
    }
    while (at < count && !starts_value(words[at]))
        at++;
    if (at >= count)
        return false;

    bool has_unit = at > first + 1 && rf_ncu_is_unit(words[at - 1]);
    size_t start = at, end = value_end(words, count, at);
    for (int column = 0; summary && column < 2 && end < count; column++)
        if (starts_value(words[end]))
            end = value_end(words, count, start = end);
    *row = (rf_ncu_row){NULL, span(words[first], words[at - 1 - has_unit]),
                        has_unit ? words[at - 1] : none, span(words[start], words[end - 1]),
                        next_number(words, count, end)};
    /* As people retype a row: "Duration: 310 us", "Memory Throughput 21.7%". */
    if (ncu->by_hand && !has_unit)
        row->unit = rf_ncu_take_trailing_unit(&row->value);
    if (ncu->by_hand && !row->unit.length && end < count && rf_ncu_is_unit(words[end]))
        row->unit = words[end];
    row->metric = rf_ncu_find_metric(ncu, row->label, row->unit);
    /* The last word of "Waves Per SM" only looks like a unit. */
    if (!row->metric && has_unit &&
        (row->metric = rf_ncu_find_metric(ncu, span(words[first], words[at - 1]), none)))
        row->unit = none;
    return true;
}
