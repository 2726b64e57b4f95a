/* How a reader accounts for its input. Each row, column and number is used, known to be irrelevant,
 * or entered here, and then comes out as a warning. Entries that differ only in their line or item
 * become one warning, with a count.
 *
 * No call needs checking: all accept a NULL ledger, and `failed` stays set if memory runs out. */
#ifndef RF_INPUT_LEDGER_H
#define RF_INPUT_LEDGER_H

#include "base/buffer.h"
#include "base/map.h"
#include "input/input.h"

enum { RF_LEDGER_NAMED_ITEMS = 5 };

typedef struct rf_ledger_entry {
    const char *source, *text; /* `source` is "" for a warning that concerns no file */
    const char *items[RF_LEDGER_NAMED_ITEMS];
    size_t item_count, unnamed_items;
    size_t first_line, last_line, lines;
    bool is_gap;
} rf_ledger_entry;

/* Starts as {0}. A report has one: rf_report_ledger(). */
typedef struct rf_ledger {
    RF_VECTOR(rf_ledger_entry) entries;
    const char *doubt; /* the first, with its place; or NULL */
    rf_map index;
    rf_arena arena;
    bool failed;
} rf_ledger;

#define RF_NO_ITEM ((rf_str){"", 0})

/* Both give "FILE:LINE: text: 'item', 'item' and 3 more". `line` may be 0, and `item` RF_NO_ITEM.
 * Keep what varies from row to row in `item`, so that the rows share one warning. */

/* Something was left out that cannot change the answer, such as a row of totals. */
void rf_ledger_skip(rf_ledger *ledger, const roof_input *input, size_t line, rf_str item,
                    const char *format, ...) RF_PRINTF(5, 6);

/* Something is missing or unreadable that could change the answer. The warning comes next to the
 * headline, and the report meets no requirement. */
void rf_ledger_gap(rf_ledger *ledger, const roof_input *input, size_t line, rf_str item,
                   const char *format, ...) RF_PRINTF(5, 6);

/* The input may well be whole, but does not prove it. There is no warning, and a requirement is met
 * only where assumptions are accepted. */
void rf_ledger_doubt(rf_ledger *ledger, const roof_input *input, size_t line, const char *text);

/* For text whose writer ends every line: enters a gap, and returns true, if the last has no end.
 * Call it only if that line is not whole on other evidence, since pasting drops a final newline. */
bool rf_ledger_check_end(rf_ledger *ledger, const roof_input *input);

/* A warning that concerns no place in a file. */
void rf_ledger_vwarn(rf_ledger *ledger, const char *format, va_list arguments) RF_PRINTF(2, 0);

/* Copies the entries of `from`, for a reader whose result outlives any one report. */
void rf_ledger_merge(rf_ledger *ledger, const rf_ledger *from);

bool rf_ledger_has_gap(const rf_ledger *ledger);

/* Appends an entry's warning. */
void rf_ledger_describe(const rf_ledger_entry *entry, rf_buffer *out);

void rf_ledger_free(rf_ledger *ledger);

#endif
