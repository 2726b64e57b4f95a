#include "worksheet/form_headings.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/names.h"

#include <math.h>

enum { HIGHEST_QUESTION = 100000 };

static bool take_word(rf_str *text, const char *const *words) {
    while (text->length && strchr(" _-#:.([", text->data[0]))
        *text = rf_str_skip(*text, 1);
    size_t length = 0;
    while (length < text->length && rf_is_letter(text->data[length]))
        length++;
    if (!length || rf_name_index(rf_str_head(*text, length), words) == RF_NOT_FOUND)
        return false;
    *text = rf_str_skip(*text, length);
    return true;
}

static const char *const MARKS[] = {"score", "points",   "pts",     "mark", "marks",
                                    "grade", "feedback", "comment", NULL};

bool rf_heads_marks(rf_str heading) {
    rf_str front = heading, back = heading;
    while (back.length && !rf_is_letter(back.data[back.length - 1]))
        back.length--;
    size_t start = back.length;
    while (start && rf_is_letter(back.data[start - 1]))
        start--;
    back = rf_str_skip(back, start);
    return take_word(&front, MARKS) || (!rf_str_ends(heading, "?") && take_word(&back, MARKS));
}

double rf_heading_question(rf_str heading) {
    static const char *const LEADS[] = {"q",        "question", "answer", "ans", "response",
                                        "your",     "to",       "for",    "no",  "problem",
                                        "exercise", "task",     "item",   NULL};
    uint64_t number = 0;
    if (rf_heads_marks(heading))
        return ROOF_UNKNOWN;
    rf_str_take(&heading, "'");
    while (take_word(&heading, LEADS))
        continue;
    if (!rf_digits_take(&heading, 10, &number) || number < 1 || number > HIGHEST_QUESTION)
        return ROOF_UNKNOWN;
    rf_str_take(&heading, ".0"); /* a spreadsheet's */
    bool runs_on = heading.length &&
                   (rf_is_letter(heading.data[0]) || rf_is_digit(heading.data[0]) ||
                    (heading.length > 1 && heading.data[0] != ' ' && rf_is_digit(heading.data[1])));
    return runs_on ? ROOF_UNKNOWN : (double)number;
}

bool rf_heads_id(rf_str heading) {
    static const char *const NOT_PEOPLE[] = {"submission", "response", "attempt", "question",
                                             "quiz",       "valid",    "section", "course"};
    static const char *const SIGNS[] = {"matr", "enrol", "registration", "candidate", "student n"};
    for (size_t i = 0; i < RF_COUNT(NOT_PEOPLE); i++)
        if (rf_str_contains_nocase(heading, NOT_PEOPLE[i]))
            return false;
    if (!isnan(rf_heading_question(heading)) || heading.length <= 2)
        return false;
    for (size_t i = 0; i < RF_COUNT(SIGNS); i++)
        if (rf_str_contains_nocase(heading, SIGNS[i]))
            return true;
    return rf_str_equals_nocase(rf_str_skip(heading, heading.length - 2), "id");
}

bool rf_heads_answer(rf_str heading) {
    return rf_str_contains_nocase(heading, "answer") || rf_str_contains_nocase(heading, "response");
}
