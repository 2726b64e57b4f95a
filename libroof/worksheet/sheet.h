/* A worksheet's report as its renderers see it. */
#ifndef RF_WORKSHEET_SHEET_H
#define RF_WORKSHEET_SHEET_H

#include "worksheet/question.h"

typedef struct rf_sheet_item {
    size_t variant, number; /* from 1 */
    const rf_topic *topic;
    rf_question question; /* its course, device and dice are gone */
} rf_sheet_item;

typedef struct rf_sheet {
    const char *title, *device;
    const char *instructions;
    rf_given_fact facts[RF_MOST_FACTS];
    size_t fact_count;
    bool key;    /* without it, a renderer may use only a question's text, choices and asked unit */
    double seed; /* unknown on one student's sheet, since it would give the others away */
    bool in_class; /* there are other variants, so each says which it is */
    size_t per_variant;
    rf_sheet_item *items;
    size_t count;
} rf_sheet;

static inline const rf_sheet *rf_sheet_of(const roof_report *report) {
    return rf_report_context(report);
}

/* "Variant 7 · GPU: A100 SXM4 40GB · Key, seed 42" */
void rf_write_subtitle(rf_buffer *out, const rf_sheet *sheet, size_t variant);

/* The text with a line for each choice. */
void rf_write_question(rf_buffer *out, const rf_question *q);

/* "5.14 ms" or "(b) memory-bound". */
void rf_write_answer(rf_buffer *out, const rf_question *q);

/* Adds `text`, through `escape`, and empties it. */
void rf_flush_escaped(rf_buffer *out, rf_buffer *text, void (*escape)(rf_buffer *, rf_str));

/* The parts of HTML that GIFT holds too. The solution has no pictures, and names a choice by its
 * letter too if `lettered`. */
void rf_html_prose(rf_buffer *out, const char *text);
void rf_html_solution(rf_buffer *out, const rf_question *q, bool lettered);

void rf_sheet_document(rf_document *document, const roof_report *report);
void rf_sheet_html(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_sheet_gift(const roof_report *report, uint32_t flags, rf_buffer *out);
void rf_sheet_csv(const roof_report *report, uint32_t flags, rf_buffer *out);

#endif
