/* The report as renderers see it. Features build one through report.h. */
#ifndef RF_REPORT_TREE_H
#define RF_REPORT_TREE_H

#include "base/map.h"
#include "input/ledger.h"
#include "report/figure.h"
#include "report/lazy.h"

enum rf_value_flag {
    RF_OPTIONAL = 1,
    RF_BULLETS = 2,
    RF_FINDINGS = 4,
    RF_OMITTED = 8,
    RF_EXPLANATION = 16, /* rendered only with ROOF_RENDER_EXPLAIN */
    RF_PROSE = 32,       /* notes and steps, which a CSV leaves out unless they are asked for */
    RF_LEADS = 64,       /* a note that is advice, or a warning of a gap: shown by the headline */
};

/* What few values have, kept apart so that the rest stay small. */
typedef struct rf_details {
    const char *const *vocabulary;
    const char *assumed, *shown_as;
    size_t most_rows, most_columns;
    roof_value *unchecked; /* of a findings list */
    struct rf_lazy *lazy;  /* of a table: the rows that follow its `items` */
    /* Of a section: */
    const char *title, *headline;
    roof_value *notes, *steps;
    rf_figure *figures, *last_figure;
} rf_details;

struct roof_value {
    roof_report *report;
    const char *key, *label, *remark;
    union {
        double number;
        const char *text;
        roof_value **items;
    };
    rf_details *details;
    uint32_t count;
    uint8_t type, unit, flags;
};

typedef enum rf_results_layout { RF_SECTIONS, RF_ROWS, RF_SIDE_BY_SIDE } rf_results_layout;

struct roof_report {
    rf_arena arena; /* holds the report itself too */
    const char *command;
    roof_value *results, *summary, *warnings;
    const roof_value *featured;
    struct rf_lazy *lazy;
    rf_ledger ledger;  /* becomes the warnings when the report is finished */
    const char *gap;   /* the first warning of a gap in the input, or NULL */
    const char *doubt; /* the ledger's */
    rf_results_layout layout;
    const char *row_keys;
    const rf_format_entry *formats;
    rf_walk *walk;
    const void *context;
};

/* Turns the ledger into the warnings, and frees it. */
void rf_finish_warnings(roof_report *report);

/* Never NULL. */
const rf_details *rf_details_of(const roof_value *value);

/* A record's field, or NULL. */
const roof_value *rf_field(const roof_value *record, rf_str key);

/* Takes the first key or index off `*path` and follows it; NULL if it leads nowhere. */
const roof_value *rf_follow(const roof_value *value, rf_str *path);

/* Whether programs get the field with these render flags. */
bool rf_is_data(const roof_value *field, uint32_t flags);

/* The word that stands for an item of a list: a text itself, or a record's first text. */
const char *rf_item_name(const roof_value *item);

/* The parts of the answer that come first. Each is NULL if there is none. */
const roof_value *rf_findings_of(const roof_value *section);
const roof_value *rf_first_finding(const roof_value *section);
const char *rf_first_advice(const roof_value *section);
const roof_value *rf_first_shown(const roof_report *report); /* a result */
const char *rf_first_headline(const roof_report *report);

/* Whether people see the results in one table, as rows or as columns. */
static inline bool rf_results_are_tabled(const roof_report *report) {
    return report->layout != RF_SECTIONS && report->results->count > 1;
}

/* A value on one line, as people read it. */
const char *rf_value_show(rf_arena *arena, const roof_value *value);

void rf_render_text(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_render_markdown(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_render_html(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_render_json(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_render_csv(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_render_svg(const roof_report *report, uint32_t flags, rf_buffer *out);

#endif
