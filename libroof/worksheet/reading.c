#include "worksheet/reading.h"

#include "base/names.h"

/* No replacement is longer than what it replaces. */
typedef struct respelling {
    const char *typed, *plain;
} respelling;

static const char *const PREAMBLES[] = {
    "'",       "\"",     "$",      "~",       "about", "approximately",
    "approx.", "approx", "around", "roughly", "ca.",   "at least",
    "at most", "x",      "×"};

static const respelling IN_NUMBERS[] = {{"x 10^", "*10^"}, {"x10^", "*10^"}, {0}};

static const respelling IN_UNITS[] = {
    {" per cent", "%"}, {"％", "%"},    {" per ", "/"}, {"bps", "B/s"},   {"/bytes", "/B"},
    {"/ bytes", "/B"},  {"kilo", "k"},  {"mega", "M"},  {"giga", "G"},    {"tera", "T"},
    {"milli", "m"},     {"micro", "u"}, {"nano", "n"},  {"seconds", "s"}, {"second", "s"},
    {"secs", "s"},      {"×", "x"},     {"‑", " "},     {"\u00a0", " "},  {0}};

static const char *const NO_CONFLICT[] = {
    "none", "no conflict", "no conflicts", "no bank conflict", "conflict-free", NULL};

typedef struct line {
    char text[RF_LONGEST_ANSWER + 1];
    size_t length;
} line;

/* Characters in `blanked` become spaces. */
static line respell(rf_str text, const respelling *respellings, const char *blanked) {
    line out = {"", 0};
    while (text.length) {
        const respelling *found = respellings;
        while (found->typed && !rf_str_starts_nocase(text, found->typed))
            found++;
        rf_str plain = found->typed                    ? rf_str_of(found->plain)
                       : strchr(blanked, text.data[0]) ? rf_str_of(" ")
                                                       : rf_str_head(text, 1);
        memcpy(out.text + out.length, plain.data, plain.length);
        out.length += plain.length;
        text = rf_str_skip(text, found->typed ? strlen(found->typed) : 1);
    }
    return out;
}

/* "t = 8 / 1555 ≈ about 5.1 ms" is "5.1 ms". Of two answers, neither is picked. */
static rf_str last_result(rf_str text) {
    bool hedged = rf_str_contains_nocase(text, " or ");
    for (rf_str rest = text; !hedged && rest.length;) {
        if (rf_str_take(&rest, "=") || rf_str_take(&rest, "≈"))
            text = rf_str_trim(rest);
        else
            rest = rf_str_skip(rest, 1);
    }
    for (size_t i = 0; i < RF_COUNT(PREAMBLES); i++)
        if (rf_str_starts_nocase(text, PREAMBLES[i]))
            text = rf_str_trim(rf_str_skip(text, strlen(PREAMBLES[i])));
    return text;
}

/* Where the number ends: after its last digit, and the brackets of its arithmetic. */
static size_t end_of_number(rf_str text) {
    size_t end = text.length;
    while (end && !rf_is_digit(text.data[end - 1]))
        end--;
    while (end && end < text.length && text.data[end] == ')')
        end++;
    return end;
}

static size_t parse(const rf_scheme *scheme, rf_str text, double readings[RF_MOST_READINGS]) {
    roof_unit unit = rf_scheme_unit(scheme);
    const char *bare_units[] = {unit == ROOF_UNIT_NUMBER ? NULL : scheme->asked_unit,
                                unit == ROOF_UNIT_SECONDS ? "s" : NULL};
    size_t count = 0;
    for (size_t i = 0; i < RF_MOST_READINGS; i++)
        count += rf_quantity_parse(text, unit, i % 2 ? ',' : '.', bare_units[i / 2],
                                   &readings[count], NULL) == ROOF_OK;
    return count;
}

/* The index of what a word counts, or RF_NOT_FOUND. A conflict's ways are its wavefronts. */
static size_t countable(rf_str word) {
    static const char *const NOUNS[] = {"way",      "wavefront", "block",  "warp", "thread",
                                        "register", "wave",      "sector", "line", "byte",
                                        "bank",     "sm",        NULL};
    word.length -= word.length && rf_lower(word.data[word.length - 1]) == 's';
    size_t index = rf_name_index(word, NOUNS);
    return index == 1 ? 0 : index;
}

/* As "60 blocks" does where warps are asked for. "8 bank conflicts" counts no banks. */
static bool counts_another_thing(const rf_scheme *scheme, rf_str words) {
    rf_str first = {"", 0}, second = first;
    rf_str_word(&words, &first);
    size_t asked = countable(rf_str_of(scheme->unit)), typed = countable(first);
    bool conflicts = rf_str_word(&words, &second) && rf_str_starts_nocase(second, "conflict");
    bool thread_blocks = rf_str_equals_nocase(first, "thread") && countable(second) == asked;
    return asked != RF_NOT_FOUND && typed != RF_NOT_FOUND && typed != asked && !conflicts &&
           !thread_blocks;
}

size_t rf_read_number(const rf_scheme *scheme, rf_str typed, double readings[RF_MOST_READINGS]) {
    typed = last_result(rf_str_head(typed, RF_LONGEST_ANSWER));
    if (strcmp(scheme->unit, "ways") == 0 && rf_name_index(typed, NO_CONFLICT) != RF_NOT_FOUND)
        typed = rf_str_of("1");
    size_t end = end_of_number(typed), count = 0;
    line text = respell(rf_str_head(typed, end), IN_NUMBERS, "");
    line tail = respell(rf_str_skip(typed, end), IN_UNITS, "()[]\"$!;,.-");
    rf_str words = rf_str_trim((rf_str){tail.text, tail.length}), word;
    if (counts_another_thing(scheme, words))
        return 0;
    /* Words after a count only name what is counted. Other numbers must have their unit first, so
     * that a wrong unit is never taken for a remark. */
    if (!words.length || (rf_scheme_unit(scheme) == ROOF_UNIT_NUMBER && rf_is_letter(*words.data)))
        return parse(scheme, (rf_str){text.text, text.length}, readings);
    while (rf_str_word(&words, &word)) {
        memcpy(text.text + text.length, word.data, word.length);
        text.length += word.length;
        double longer[RF_MOST_READINGS];
        size_t found = parse(scheme, (rf_str){text.text, text.length}, longer);
        memcpy(readings, longer, found * sizeof *longer);
        count = found ? found : count;
    }
    return count;
}
