/* The students' answers, each marked against a key. */
#ifndef RF_WORKSHEET_RESPONSES_H
#define RF_WORKSHEET_RESPONSES_H

#include "worksheet/key.h"

typedef struct rf_response {
    size_t line;
    const char *student, *typed;
    double variant, number;    /* unknown if they cannot be read */
    const rf_key_entry *entry; /* NULL if the row names no question of the key */
    rf_marking marking;        /* if RF_UNREADABLE, its feedback says why */
    const char *id;            /* a number or address beside the name, or NULL */
    bool id_may_be_row;        /* its column is called only "id" */
} rf_response;

/* Starts as {0}. Free it even if reading fails. */
typedef struct rf_responses {
    RF_VECTOR(rf_response) rows;
    rf_arena arena;
} rf_responses;

/* Every row that is not blank gives a response, or in a wide table one for each question. */
roof_status rf_responses_read(const roof_input *input, const rf_key *key, rf_responses *responses,
                              rf_ledger *ledger, roof_error *error);

void rf_responses_free(rf_responses *responses);

#endif
