/* A sheet as text or Markdown, in the markup that every other answer has. */
#include "report/document.h"
#include "worksheet/sheet.h"

/* Writes `text` as a paragraph, and empties it. */
static void flush(rf_document *document, rf_role role, rf_buffer *text) {
    document->markup->paragraph(document, role, rf_buffer_text(text));
    document->out->failed |= text->failed;
    rf_buffer_truncate(text, 0);
}

static void write_heading(rf_document *document, const rf_sheet *sheet, size_t variant,
                          rf_buffer *text) {
    document->markup->paragraph(document, RF_ROLE_TITLE, sheet->title);
    rf_write_subtitle(text, sheet, variant);
    rf_buffer_printf(text, "\n%s", sheet->instructions);
    flush(document, RF_ROLE_NOTE, text);
    rf_shown_field facts[RF_MOST_FACTS];
    for (size_t i = 0; i < sheet->fact_count; i++)
        facts[i] = (rf_shown_field){sheet->facts[i].label, sheet->facts[i].text, ""};
    if (sheet->fact_count)
        document->markup->fields(document, facts, sheet->fact_count);
}

static void write_solution(rf_document *document, const rf_question *q, rf_buffer *text) {
    rf_buffer_puts(text, "Answer: ");
    rf_write_answer(text, q);
    flush(document, RF_ROLE_HEADLINE, text);
    document->attached = true;
    document->markup->list(document, q->steps, q->step_count, true);
    if (q->command) {
        rf_buffer_printf(text, "To check it:\n    %s", q->command);
        flush(document, RF_ROLE_NOTE, text);
    }
    for (const rf_figure *figure = rf_figures(q->section); figure; figure = figure->next)
        document->markup->figure(document, figure);
}

static void write_item(rf_document *document, const rf_sheet *sheet, const rf_sheet_item *item,
                       rf_buffer *text) {
    const rf_question *q = &item->question;
    rf_buffer_printf(text, "%zu. %s", item->number, item->topic->title);
    flush(document, RF_ROLE_CAPTION, text);
    rf_write_question(text, q);
    flush(document, RF_ROLE_NOTE, text);
    if (sheet->key) {
        write_solution(document, q, text);
    } else {
        rf_buffer_printf(text, "Answer: ____________%s%s", q->choice_count ? "" : " ",
                         q->choice_count ? "" : q->scheme.asked_unit);
        flush(document, RF_ROLE_NOTE, text);
    }
}

void rf_sheet_document(rf_document *document, const roof_report *report) {
    const rf_sheet *sheet = rf_sheet_of(report);
    rf_buffer text = {0};
    for (const rf_sheet_item *item = sheet->items; item < sheet->items + sheet->count; item++) {
        if (item->number == 1)
            write_heading(document, sheet, item->variant, &text);
        write_item(document, sheet, item, &text);
    }
    rf_buffer_free(&text);
}
