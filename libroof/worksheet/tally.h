/* The totals of marked answers. */
#ifndef RF_WORKSHEET_TALLY_H
#define RF_WORKSHEET_TALLY_H

#include "worksheet/responses.h"

/* `questions` counts all that were set, answered or not. */
typedef struct rf_score {
    const char *name;
    size_t correct, questions, unreadable;
    size_t sheets;        /* of a student: the variants that they answered */
    double variant;       /* the last of those */
    const char *namesake; /* an earlier student whose name differs only in punctuation, or NULL */
} rf_score;

/* Starts as {0}. Free it even if counting fails. It points into the key and the responses. */
typedef struct rf_class_tally {
    rf_score all, *students, *topics;
    size_t student_count, topic_count;
    bool *counted; /* by response: it names a question, and no later row answers that again */
    size_t replaced;
    rf_arena arena;
} rf_class_tally;

/* Where students share a name, it adds their ids to the name in `responses`. */
roof_status rf_tally_count(const rf_key *key, rf_responses *responses, rf_class_tally *tally,
                           roof_error *error);

#endif
