/* A saved key. It holds all that marking needs, so nothing here draws a question again. */
#ifndef RF_WORKSHEET_KEY_H
#define RF_WORKSHEET_KEY_H

#include "base/map.h"
#include "input/ledger.h"
#include "worksheet/scheme.h"

typedef struct rf_key_entry {
    double variant, number;
    size_t variant_index, topic_index; /* in the key's maps */
    rf_scheme scheme;
} rf_key_entry;

/* Starts as {0}. Free it even if reading fails. */
typedef struct rf_key {
    RF_VECTOR(rf_key_entry) entries;
    rf_map places; /* of the entries, by variant and number */
    rf_map variants, topics;
    rf_arena arena;
} rf_key;

roof_status rf_key_read(const roof_input *input, rf_key *key, rf_ledger *ledger, roof_error *error);

/* The seed in its first row; unknown if it has none. */
double rf_key_seed(const roof_input *input);

/* NULL if there is no such question. */
const rf_key_entry *rf_key_find(const rf_key *key, double variant, double number);

void rf_key_free(rf_key *key);

#endif
