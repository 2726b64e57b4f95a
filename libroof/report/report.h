/* Building a report.
 *
 * No call here needs checking: if memory runs out they return NULL, all of them accept NULL, and
 * rf_report_finish() fails. Keys and labels must outlive the report (literals, or text from its
 * arena); every other text is copied. Text is plain, and each renderer escapes it. */
#ifndef RF_REPORT_REPORT_H
#define RF_REPORT_REPORT_H

#include <roof/report.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "input/ledger.h"

roof_report *rf_report_new(const char *command);

/* Ends every `_report` function: stores the report if `status` is ROOF_OK and nothing failed, and
 * otherwise frees it and stores NULL. */
roof_status rf_report_finish(roof_report *report, roof_status status, roof_report **out,
                             roof_error *error);

/* The arena behind a node, for texts and figures that must live as long. NULL for NULL. */
rf_arena *rf_value_arena(const roof_value *value);

/* Formats into that arena, for a label or a text to be passed on. Never NULL. */
const char *rf_phrase(const roof_value *value, const char *format, ...) RF_PRINTF(2, 3);

/* Moves a buffer's text, or its failure, into that arena, and frees the buffer. Never NULL. */
const char *rf_take_phrase(const roof_value *value, rf_buffer *text);

/* The text in at most `columns`, ending in an ellipsis if it had to be cut. Never NULL. */
const char *rf_shortened(const roof_value *value, rf_str text, size_t columns);

/* Both make rf_report_finish() fail, when an allocation of the caller's own has. */
void rf_report_out_of_memory(roof_report *report);
void rf_value_out_of_memory(const roof_value *value);

/* A warning that is already there is not repeated. What concerns a place in a file goes in the
 * ledger instead, which counts repeats. */
void rf_warn(roof_report *report, const char *format, ...) RF_PRINTF(2, 3);

/* Where readers enter what they left out or found missing. NULL for NULL. */
rf_ledger *rf_report_ledger(roof_report *report);

/* Sections: the results, and the summary. People see the answer first: a section's title, headline,
 * first finding and advice. Then come its fields, tables, other findings, notes, figures and steps.
 * The summary comes before the results, and borrows their first finding or advice if it has none.
 * Under a table of results, its answer comes before the table and the rest after. */

roof_value *rf_result(roof_report *report);
roof_value *rf_summary(roof_report *report);

/* What the section is about, and the answer in a sentence or two. JSON has the first headline. */
void rf_title(roof_value *section, const char *format, ...) RF_PRINTF(2, 3);
void rf_headline(roof_value *section, const char *format, ...) RF_PRINTF(2, 3);

/* A paragraph under `notes`: what to do, which follows the headline; or a caveat, which follows the
 * detail. A line that starts with a space is code to paste, and is neither wrapped nor reflowed. */
void rf_advice(roof_value *section, const char *format, ...) RF_PRINTF(2, 3);
void rf_note(roof_value *section, const char *format, ...) RF_PRINTF(2, 3);

/* A formula with its numbers put in, shown with ROOF_RENDER_EXPLAIN. It goes under `steps`, or
 * under `explanation` where the section has steps of another kind. */
void rf_step(roof_value *section, const char *format, ...) RF_PRINTF(2, 3);

/* Leaves a result out of the formats for people, where a summary table stands for it. */
void rf_omit(roof_value *result);

/* Makes this the result whose answer comes first, in place of the first that is not omitted. */
void rf_feature(roof_value *result);

/* How people see two or more results; by default each in full. `keys` is separated by spaces. With
 * either, a result's notes and figures are not shown, so put those in the summary. */
void rf_layout_rows(roof_report *report, const char *keys); /* a table with a row for each */
void rf_layout_side_by_side(roof_report *report);           /* a column for each, under its title */

/* Fields of a record, or items of a list (key and label NULL). A field with no label is for
 * programs only; one with no key is for people only. A number that is not finite and a NULL text
 * are unknown, which is null in JSON. People see a list of records as a table, a list of labelled
 * texts marked rf_bullets() as a list, and any other list on one line. */

roof_value *rf_number(roof_value *parent, const char *key, const char *label, roof_unit unit,
                      double number);
roof_value *rf_text(roof_value *parent, const char *key, const char *label, const char *text);
roof_value *rf_textf(roof_value *parent, const char *key, const char *label, const char *format,
                     ...) RF_PRINTF(4, 5);
roof_value *rf_boolean(roof_value *parent, const char *key, const char *label, bool truth);
roof_value *rf_list(roof_value *parent, const char *key, const char *label);
roof_value *rf_record(roof_value *parent, const char *key, const char *label);

/* For very many results. The first does not copy `text`, which must outlive the report. The second
 * appends `count` fields of `from`, from its `first` on, so that both hold the same nodes. */
roof_value *rf_text_kept(roof_value *parent, const char *key, const char *label, const char *text);
void rf_share_fields(roof_value *record, const roof_value *from, size_t first, size_t count);

/* These describe a field further, and return it. */

/* A few words that people see beside the value: "default", "CUDA cores". */
roof_value *rf_remark(roof_value *field, const char *format, ...) RF_PRINTF(2, 3);
/* What people see in place of an id, or of a list of ids: "L1 cache" for "l1". */
roof_value *rf_shown_as(roof_value *field, const char *words);
/* People do not see the field while it is unknown or an empty list. */
roof_value *rf_optional(roof_value *field);
/* People see a list's items one under the other, wrapped, with their remarks. */
roof_value *rf_bullets(roof_value *list);
/* People see at most `rows` of a table, and how many more there are. */
roof_value *rf_at_most(roof_value *list, size_t rows);
/* In a terminal's table, a text is cut to `columns` and kept on one line. */
roof_value *rf_clipped(roof_value *field, size_t columns);

/* All that a text or list can hold, ending in NULL and living as long as the report, so that a
 * requirement on a mistyped word is refused rather than passed. */
roof_value *rf_vocabulary(roof_value *field, const char *const *words);
/* The value, and all below it, rests on an assumption and so does not pass a requirement. */
roof_value *rf_assumed(roof_value *field, const char *why);

/* Findings. Add them ranked, the one to act on first. */

typedef struct rf_finding {
    const char *id, *summary, *evidence, *advice; /* advice may hold code lines, as a note does */
    double max_speedup;
} rf_finding;

/* Adds the `findings` list, which may stay empty. `ids` is as for rf_vocabulary(). */
roof_value *rf_findings(roof_value *result, const char *const *ids);
/* Returns the finding's record, to which fields may be added. */
roof_value *rf_finding_add(roof_value *findings, const rf_finding *finding);
/* The input lacks what it takes to rule `id` out: it goes under `unchecked_findings`, and
 * "findings!~id" does not pass. On any other list it has only the second effect. */
void rf_finding_unchecked(roof_value *findings, const char *id);

/* A report with a look of its own replaces or adds formats, and may lay out the others that people
 * read with a `walk` of its own (report/document.h). `formats` is static and ends in {0}. `context`
 * lives in the report's arena. */
typedef struct rf_format_entry {
    const char *name;
    void (*render)(const roof_report *report, uint32_t flags, rf_buffer *out);
} rf_format_entry;

typedef struct rf_document rf_document;
typedef void rf_walk(rf_document *document, const roof_report *report);

void rf_report_formats(roof_report *report, const rf_format_entry *formats, rf_walk *walk,
                       const void *context);
const void *rf_report_context(const roof_report *report);

#endif
