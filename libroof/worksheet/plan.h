/* Which kind of question has which number. All variants share one plan. */
#ifndef RF_WORKSHEET_PLAN_H
#define RF_WORKSHEET_PLAN_H

#include <roof/worksheet.h>

#include "worksheet/topics.h"

enum { RF_MOST_QUESTIONS = 200 };

typedef struct rf_plan_slot {
    const rf_topic *topic;
    const rf_kind *kind;
} rf_plan_slot;

typedef struct rf_plan {
    rf_plan_slot slots[RF_MOST_QUESTIONS];
    size_t count;
    bool left_out[RF_TOPIC_COUNT]; /* for want of the device's figures */
} rf_plan;

roof_status rf_plan_make(const rf_course *course, const roof_worksheet_settings *settings,
                         rf_plan *plan, roof_error *error);

/* What it takes to compare two questions once their texts are gone. */
typedef struct rf_fingerprint {
    uint64_t text, command, answer;
    bool binary; /* a choice of two */
} rf_fingerprint;

/* Draws a question only to see it. ROOF_UNMET if the kind turned the numbers down, or if the
 * question is one of the `count` in `taken`. */
roof_status rf_try_question(const rf_kind *kind, const rf_course *course, uint64_t seed,
                            const rf_fingerprint *taken, size_t count, rf_fingerprint *print);

#endif
