#include "worksheet/scheme.h"

#include "base/names.h"
#include "base/suffix.h"
#include "worksheet/reading.h"

/* Lets a count, whose tolerance is 0, be typed as 0.1 * 30. */
static const double ROUNDING = 1e-9;

static const struct {
    const char *name;
    roof_unit unit;
} UNITS[] = {
    {"s", ROOF_UNIT_SECONDS},
    {"share", ROOF_UNIT_SHARE},
    {"B", ROOF_UNIT_BYTES},
    {"B/s", ROOF_UNIT_BYTES_PER_SECOND},
    {"FLOP/s", ROOF_UNIT_FLOPS_PER_SECOND},
    {"FLOP/B", ROOF_UNIT_FLOPS_PER_BYTE},
};

static const char *const BLANKS[] = {"", "?", "n/a", "–", "—", NULL};
static const char *const FILLERS[] = {"bound", "limited", "by",     "the",    "it",
                                      "is",    "s",       "option", "answer", NULL};

roof_unit rf_scheme_unit(const rf_scheme *scheme) {
    for (size_t i = 0; i < RF_COUNT(UNITS); i++)
        if (strcmp(scheme->unit, UNITS[i].name) == 0)
            return UNITS[i].unit;
    return ROOF_UNIT_NUMBER;
}

double rf_in_asked_unit(const rf_scheme *scheme, double number) {
    roof_unit unit = rf_scheme_unit(scheme);
    rf_scale scale;
    if (unit == ROOF_UNIT_NUMBER)
        return number;
    if (!*scheme->asked_unit ||
        rf_suffix_scale(rf_str_of(scheme->asked_unit), unit, &scale, NULL) != ROOF_OK)
        return ROOF_UNKNOWN;
    return rf_number_shift(number / scale.times, -scale.exponent);
}

rf_short_text rf_show_as_asked(const rf_scheme *scheme, double number) {
    rf_short_text out;
    const char *unit = scheme->asked_unit;
    bool attached = strcmp(unit, "%") == 0 || strcmp(unit, "x") == 0;
    bool singular = number == 1 && rf_scheme_unit(scheme) == ROOF_UNIT_NUMBER &&
                    rf_str_ends(rf_str_of(unit), "s");
    rf_str shown = rf_str_fit(rf_str_head(rf_str_of(unit), strlen(unit) - singular), 16);
    rf_format(out.text, sizeof out.text, "%s%s%.*s",
              RF_SHOW(rf_in_asked_unit(scheme, number), NUMBER), attached ? "" : " ",
              RF_STR_ARGS(shown));
    return out;
}

rf_str rf_spelling(const rf_keyed_answer *answer, size_t index) {
    rf_str rest = rf_str_of(answer->spellings), spelling;
    while (rf_str_split(&rest, '|', &spelling))
        if (index-- == 0)
            return spelling;
    return rf_str_of("");
}

/* Choices */

typedef struct line {
    char text[RF_LONGEST_ANSWER + 1];
    size_t length;
} line;

static bool is_word_char(char c) {
    return rf_is_letter(c) || rf_is_digit(c);
}

/* The letters and digits of the words that count: "It's memory-bound." is "memory". */
static line gist_of(rf_str text) {
    line gist = {"", 0};
    for (text = rf_str_head(text, RF_LONGEST_ANSWER); text.length;) {
        rf_str word = {text.data, 0};
        while (word.length < text.length && is_word_char(text.data[word.length]))
            word.length++;
        bool counts = rf_name_index(word, FILLERS) == RF_NOT_FOUND;
        for (size_t i = 0; counts && i < word.length; i++)
            gist.text[gist.length++] = rf_lower(word.data[i]);
        text = rf_str_skip(text, word.length + 1);
    }
    return gist;
}

bool rf_names_choice(const rf_keyed_answer *choice, rf_str text) {
    line typed = gist_of(text), letter = gist_of(rf_spelling(choice, 0));
    rf_str after_letter = {typed.text, typed.length};
    rf_str before_letter = after_letter;
    rf_str_take(&after_letter, letter.text);
    before_letter.length -= rf_str_ends(before_letter, letter.text) ? letter.length : 0;
    rf_str rest = rf_str_of(choice->spellings), spelling;
    while (rf_str_split(&rest, '|', &spelling)) {
        line gist = gist_of(spelling);
        bool is_letter = gist.length == 1;
        if (gist.length && (strcmp(typed.text, gist.text) == 0 ||
                            (!is_letter && (rf_str_equals(after_letter, gist.text) ||
                                            rf_str_equals(before_letter, gist.text)))))
            return true;
    }
    return false;
}

static rf_marking mark_choice(const rf_scheme *scheme, rf_str typed) {
    typed = rf_str_head(typed, rf_str_find_nocase(typed, " because "));
    if (rf_names_choice(&scheme->answer, typed))
        return (rf_marking){RF_CORRECT, ROOF_UNKNOWN};
    for (const rf_slip *slip = scheme->slips; slip < scheme->slips + scheme->slip_count; slip++)
        if (rf_names_choice(&slip->answer, typed))
            return (rf_marking){RF_WRONG, ROOF_UNKNOWN, slip->feedback};
    return (rf_marking){RF_UNREADABLE, ROOF_UNKNOWN};
}

/* Numbers */

static bool is_near(double reading, double number, double tolerance) {
    return fabs(reading - number) <= (tolerance + ROUNDING) * fabs(number);
}

double rf_two_digit_step(double number) {
    double step = 1;
    for (double size = fabs(number); size > 0 && size < 10 * step;)
        step /= 10;
    while (fabs(number) >= 100 * step)
        step *= 10;
    return step;
}

/* A half may go either way. */
static bool is_rounding(double reading, double number) {
    double step = rf_two_digit_step(number);
    return is_near(reading, step * round(reading / step), 0) &&
           fabs(reading - number) <= step * (0.5 + ROUNDING);
}

static rf_marking mark_number(const rf_scheme *scheme, rf_str typed) {
    double readings[RF_MOST_READINGS], right = scheme->answer.number, tolerance = scheme->tolerance;
    size_t count = rf_read_number(scheme, typed, readings);
    if (!count)
        return (rf_marking){RF_UNREADABLE, ROOF_UNKNOWN};
    for (size_t i = 0; i < count; i++)
        if (is_near(readings[i], right, tolerance) ||
            (tolerance > 0 && is_rounding(readings[i], right)))
            return (rf_marking){RF_CORRECT, readings[i]};
    for (size_t i = 0; i < count; i++)
        for (const rf_slip *slip = scheme->slips; slip < scheme->slips + scheme->slip_count; slip++)
            if (is_near(readings[i], slip->answer.number, tolerance))
                return (rf_marking){RF_SLIP, readings[i], slip->feedback};
    if (is_near(readings[0] * 1000, right, tolerance) ||
        is_near(readings[0] / 1000, right, tolerance))
        return (rf_marking){RF_SLIP, readings[0],
                            "That is off by a factor of 1000, so check the prefixes of the units."};
    return (rf_marking){RF_WRONG, readings[0]};
}

rf_marking rf_mark_answer(const rf_scheme *scheme, rf_str typed) {
    typed = rf_str_trim(typed);
    if (typed.length > RF_LONGEST_ANSWER)
        return (rf_marking){RF_UNREADABLE, ROOF_UNKNOWN};
    if (rf_name_index(typed, BLANKS) != RF_NOT_FOUND)
        return (rf_marking){RF_BLANK, ROOF_UNKNOWN};
    return rf_is_choice(scheme) ? mark_choice(scheme, typed) : mark_number(scheme, typed);
}
