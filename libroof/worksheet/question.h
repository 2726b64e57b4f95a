/* Writing a kind of question.
 *
 * A kind is a row in its topic's table and a function. The function draws numbers, has one of the
 * calculators in calculate.h work out the answer, and words the question, its steps and its slips.
 * It returns false for numbers that make a poor question, and is then run again with others. Every
 * draw should take a student the same steps, as that is what makes variants equally hard. */
#ifndef RF_WORKSHEET_QUESTION_H
#define RF_WORKSHEET_QUESTION_H

#include "base/warp.h"
#include "report/report.h"
#include "worksheet/dice.h"
#include "worksheet/facts.h"
#include "worksheet/scheme.h"

enum { RF_MOST_STEPS = 8, RF_MOST_CHOICES = RF_MOST_SLIPS + 1, RF_MOST_KINDS = 8 };

typedef struct rf_question rf_question;

typedef struct rf_kind {
    const char *name;
    bool (*draw)(rf_question *q);
    unsigned needs;         /* each rf_given that the sheet must state */
    const char *answer_key; /* where the command's result holds the answer; NULL if none does */
    const char *unit;       /* as in rf_scheme */
    const char *asked_unit; /* NULL for `unit` itself */
    bool exact;             /* a count, which has no tolerance */
    bool listed;            /* the command's result holds the answer as a list of one */
} rf_kind;

/* Kinds run from recall to a short case, and end at the first that has no name. */
typedef struct rf_topic {
    const char *name, *title;
    rf_kind kinds[RF_MOST_KINDS];
} rf_topic;

/* What all questions of a worksheet share. */
typedef struct rf_course {
    roof_device device;
    const char *device_argument;
    roof_rules rules;
} rf_course;

struct rf_question {
    const rf_kind *kind;
    const rf_course *course;
    const roof_device *device; /* the course's, or one that the question describes */
    rf_arena *arena;
    rf_dice *dice;
    roof_value *section; /* takes the pictures; NULL unless the solution is wanted */

    const char *text;                     /* a paragraph a line; code starts with a space */
    const char *choices[RF_MOST_CHOICES]; /* from (a) on */
    size_t choice_count, right_choice;
    rf_scheme scheme;
    const char *steps[RF_MOST_STEPS];
    size_t step_count;
    const char *command;
    const char *variety; /* what neighbouring variants should differ in; NULL for the answer */
};

/* The same question for the same seed. False if the kind turned the numbers down, or if `arena`
 * failed. */
bool rf_question_draw(rf_question *q, const rf_kind *kind, const rf_course *course, uint64_t seed,
                      rf_arena *arena, roof_value *section);

/* Draws; see dice.h about their order. */

/* One of low, low + step and so on up to high. */
int rf_between(rf_question *q, int low, int high, int step);

/* One of the integers given. */
#define RF_PICK(q, ...) \
    ((const int[]){__VA_ARGS__})[rf_roll((q)->dice, RF_COUNT(((const int[]){__VA_ARGS__})))]

/* The address of one of an array's items. */
#define RF_ONE_OF(q, array) (&(array)[rf_roll((q)->dice, RF_COUNT(array))])

/* Rounds so that RF_SHOW() gives all of a number that a question states. */
double rf_three_digits(double number);

/* Wording */

const char *rf_words(rf_question *q, const char *format, ...) RF_PRINTF(2, 3);

/* Adds a paragraph, or lines of code. Those fit a phone if they keep within 44 columns. */
void rf_ask(rf_question *q, const char *format, ...) RF_PRINTF(2, 3);

/* Adds a step to the solution. */
void rf_work(rf_question *q, const char *format, ...) RF_PRINTF(2, 3);

/* A slip that gives nearly the right answer, or that of an earlier slip, is dropped. */
void rf_expect(rf_question *q, double answer);
void rf_expect_slip(rf_question *q, double answer, const char *feedback);

typedef struct rf_choice {
    const char *name; /* the answer in JSON */
    const char *label;
    const char *feedback; /* when it is chosen wrongly */
    const char *aliases;  /* other ways to type it: "regs|register"; may be NULL */
} rf_choice;

/* Offers the right choice and up to three others, shuffled. `count` is at most 16. */
void rf_offer(rf_question *q, const rf_choice *choices, size_t count, size_t right);

#define RF_FORGOT_STORE "You forgot the store: bytes written count as well as bytes read."
#define RF_GB_FOR_GIB "You took GB for GiB: a GiB is 1024^3 bytes, 7% more than a GB."
#define RF_FMA_AS_ONE "You counted a fused multiply-add as one FLOP, but it is two."
#define RF_UPSIDE_DOWN "You divided the wrong way round: it is FLOPs divided by bytes."

#endif
