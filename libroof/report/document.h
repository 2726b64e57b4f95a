/* One walk over a report for the formats that people read. A format supplies only its markup. */
#ifndef RF_REPORT_DOCUMENT_H
#define RF_REPORT_DOCUMENT_H

#include "report/grid.h"

/* Beside ROOF_RENDER_BRIEF: leaves out a finding's evidence too. */
enum { RF_RENDER_TERSE = 1 << 30 };

/* What a run of text is for. */
typedef enum rf_role {
    RF_ROLE_TITLE,
    RF_ROLE_HEADLINE,
    RF_ROLE_ADVICE,
    RF_ROLE_CAPTION, /* names the table, list or figure after it */
    RF_ROLE_NOTE,
    RF_ROLE_ASIDE, /* follows a table closely: "12 more rows" */
    RF_ROLE_WARNING,
} rf_role;

typedef struct rf_shown_field {
    const char *label, *value, *remark;
} rf_shown_field;

typedef struct rf_shown_finding {
    size_t rank;
    const char *heading, *summary, *evidence, *advice; /* all but the heading may be NULL */
} rf_shown_finding;

typedef struct rf_markup {
    void (*paragraph)(rf_document *document, rf_role role, const char *text);
    void (*fields)(rf_document *document, const rf_shown_field *fields, size_t count);
    void (*list)(rf_document *document, const char *const *items, size_t count, bool numbered);
    void (*table)(rf_document *document, const rf_grid *grid);
    void (*finding)(rf_document *document, const rf_shown_finding *finding);
    void (*figure)(rf_document *document, const rf_figure *figure);
} rf_markup;

struct rf_document {
    const rf_markup *markup;
    rf_buffer *out;
    uint32_t flags;
    bool attached; /* the next block belongs to the one before it, a caption or a title */
    rf_arena scratch;
};

void rf_document_write(const roof_report *report, const rf_markup *markup, uint32_t flags,
                       rf_buffer *out);

/* Takes the next run of lines that are all prose, or all code (they start with a space). */
bool rf_take_passage(rf_str *rest, rf_str *passage, bool *is_code);

/* As rf_document_write(), but holds a brief answer to its lines. Warnings start with the lead. */
void rf_document_fit(const roof_report *report, const rf_markup *markup, uint32_t flags,
                     const char *warning_lead, rf_buffer *out);

/* The start of the first warning, and how many there are. */
const char *rf_brief_warning(rf_arena *arena, const roof_value *warnings);

#endif
