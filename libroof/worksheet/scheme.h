/* How one question is marked. A saved key must mark the same in every release, so for
 * RF_KEY_FORMAT 1 these functions change only to correct a wrong mark. check.js does the same in
 * the browser. */
#ifndef RF_WORKSHEET_SCHEME_H
#define RF_WORKSHEET_SCHEME_H

#include "base/quantity.h"

enum { RF_KEY_FORMAT = 1, RF_MOST_SLIPS = 4 };

#define RF_CHOICE "choice"

/* A number in base units; or the spellings of a choice, its letter first: "b|memory|DRAM". */
typedef struct rf_keyed_answer {
    double number;
    const char *spellings;
} rf_keyed_answer;

/* A wrong answer with a known cause. Of a choice, every wrong option is one. */
typedef struct rf_slip {
    rf_keyed_answer answer;
    const char *feedback;
} rf_slip;

typedef struct rf_scheme {
    const char *unit;       /* "s", "share", "FLOP/B", a noun such as "blocks", or RF_CHOICE */
    const char *asked_unit; /* the one that the question names: "ms", "%" */
    rf_keyed_answer answer;
    double tolerance; /* a share of the answer; unless 0, two right digits pass as well */
    rf_slip slips[RF_MOST_SLIPS];
    size_t slip_count;
} rf_scheme;

static inline bool rf_is_choice(const rf_scheme *scheme) {
    return strcmp(scheme->unit, RF_CHOICE) == 0;
}

/* ROOF_UNIT_NUMBER for a noun. */
roof_unit rf_scheme_unit(const rf_scheme *scheme);

/* A number of base units in the asked unit, or ROOF_UNKNOWN if that is no unit of its kind. */
double rf_in_asked_unit(const rf_scheme *scheme, double number);

/* The same with the unit, as a student would write it: "5.14 ms". */
rf_short_text rf_show_as_asked(const rf_scheme *scheme, double number);

/* The worth of a finite number's second digit: 0.1 for 5.14. */
double rf_two_digit_step(double number);

/* A choice's letter is spelling 0, and its name spelling 1. Empty past the end. */
rf_str rf_spelling(const rf_keyed_answer *answer, size_t index);

/* Whether `text` is any of the spellings, alone or beside the letter. */
bool rf_names_choice(const rf_keyed_answer *choice, rf_str text);

typedef enum rf_outcome { RF_CORRECT, RF_SLIP, RF_WRONG, RF_BLANK, RF_UNREADABLE } rf_outcome;

typedef struct rf_marking {
    rf_outcome outcome;
    double number;        /* as it was read; unknown for a choice */
    const char *feedback; /* of a slip */
} rf_marking;

rf_marking rf_mark_answer(const rf_scheme *scheme, rf_str typed);

#endif
