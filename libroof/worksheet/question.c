#include "worksheet/question.h"

enum { OFFERED = 4, MOST_TO_CHOOSE_FROM = 16 };

/* The sheet's figures have three digits, and so have a student's intermediate results. */
static const double TOLERANCE = 0.02;

double rf_three_digits(double number) {
    return rf_number_round(number, 3);
}

int rf_between(rf_question *q, int low, int high, int step) {
    return high < low ? low : low + step * (int)rf_roll(q->dice, (size_t)((high - low) / step) + 1);
}

#define FORMAT_INTO(text, q) \
    do { \
        va_list arguments; \
        va_start(arguments, format); \
        (text) = rf_arena_vprintf((q)->arena, format, arguments); \
        va_end(arguments); \
    } while (0)

const char *rf_words(rf_question *q, const char *format, ...) {
    const char *text = NULL;
    FORMAT_INTO(text, q);
    return text;
}

void rf_ask(rf_question *q, const char *format, ...) {
    const char *text = NULL;
    FORMAT_INTO(text, q);
    q->text = q->text ? rf_words(q, "%s\n%s", q->text, text) : text;
}

void rf_work(rf_question *q, const char *format, ...) {
    if (q->section && q->step_count < RF_MOST_STEPS)
        FORMAT_INTO(q->steps[q->step_count++], q);
}

void rf_expect(rf_question *q, double answer) {
    q->scheme.answer.number = answer;
    q->scheme.tolerance = q->kind->exact ? 0 : TOLERANCE;
}

static bool overlap(double one, double other, double tolerance) {
    return fabs(one - other) <= tolerance * (one + other);
}

void rf_expect_slip(rf_question *q, double answer, const char *feedback) {
    rf_scheme *scheme = &q->scheme;
    bool dropped = scheme->slip_count == RF_MOST_SLIPS || !isfinite(answer) || answer <= 0 ||
                   overlap(answer, scheme->answer.number, scheme->tolerance);
    for (size_t i = 0; i < scheme->slip_count; i++)
        dropped |= overlap(answer, scheme->slips[i].answer.number, scheme->tolerance);
    if (!dropped)
        scheme->slips[scheme->slip_count++] = (rf_slip){{answer}, feedback};
}

void rf_offer(rf_question *q, const rf_choice *choices, size_t count, size_t right) {
    size_t order[MOST_TO_CHOOSE_FROM], offered = count < OFFERED ? count : OFFERED;
    if (count > MOST_TO_CHOOSE_FROM || right >= count)
        return;
    rf_shuffle(q->dice, order, count);
    for (size_t i = offered; i < count; i++)
        if (order[i] == right)
            order[rf_roll(q->dice, offered)] = right;
    for (size_t i = 0; i < offered; i++) {
        const rf_choice *choice = &choices[order[i]];
        rf_keyed_answer answer = {ROOF_UNKNOWN,
                                  rf_words(q, "%c|%s|%s%s%s", (int)('a' + i), choice->name,
                                           choice->label, choice->aliases ? "|" : "",
                                           choice->aliases ? choice->aliases : "")};
        q->choices[q->choice_count++] = choice->label;
        if (order[i] == right) {
            q->right_choice = i;
            q->scheme.answer = answer;
        } else {
            q->scheme.slips[q->scheme.slip_count++] = (rf_slip){answer, choice->feedback};
        }
    }
}

/* Outside this range an answer is awkward to write in the unit that the question names. */
static bool is_workable(const rf_scheme *scheme) {
    double asked = rf_in_asked_unit(scheme, scheme->answer.number);
    return asked >= 0.02 && asked < 1e5;
}

bool rf_question_draw(rf_question *q, const rf_kind *kind, const rf_course *course, uint64_t seed,
                      rf_arena *arena, roof_value *section) {
    *q = (rf_question){kind, course, &course->device, arena, rf_dice_new(arena, seed), section};
    q->scheme = (rf_scheme){kind->unit, kind->asked_unit ? kind->asked_unit : kind->unit};
    if (!q->dice || !kind->draw(q) || arena->failed)
        return false;
    if (!kind->answer_key)
        q->command = NULL;
    return rf_is_choice(&q->scheme) ? q->choice_count > 0 : is_workable(&q->scheme);
}
