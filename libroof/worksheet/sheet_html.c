/* A sheet as one page that fetches nothing. Only a key has a script. */
#include "report/document.h"
#include "report/escape.h"
#include "report/html.h"
#include "worksheet/sheet.h"

static const unsigned char STYLE[] = {
#include "worksheet/sheet.css.inc"
};

static const unsigned char SCRIPT[] = {
#include "worksheet/check.js.inc"
};

static void write_element(rf_buffer *out, const char *tag, const char *text) {
    rf_buffer_printf(out, "<%s>", tag);
    rf_escape_xml(out, rf_str_of(text));
    rf_buffer_printf(out, "</%s>", tag);
}

void rf_html_prose(rf_buffer *out, const char *text) {
    rf_str rest = rf_str_of(text), passage, line;
    for (bool is_code = false; rf_take_passage(&rest, &passage, &is_code);) {
        rf_buffer_puts(out, is_code ? "<pre>" : "<p>");
        while (rf_str_split(&passage, '\n', &line)) {
            rf_str_take(&line, "    ");
            rf_escape_xml(out, line);
            rf_buffer_puts(out, passage.length ? "\n" : "");
        }
        rf_buffer_puts(out, is_code ? "</pre>" : "</p>");
    }
}

void rf_html_solution(rf_buffer *out, const rf_question *q, bool lettered) {
    rf_buffer answer = {0};
    if (q->choice_count && !lettered)
        rf_buffer_puts(&answer, q->choices[q->right_choice]);
    else
        rf_write_answer(&answer, q);
    rf_buffer_puts(out, "<p><strong>Answer: ");
    rf_flush_escaped(out, &answer, rf_escape_xml);
    rf_buffer_puts(out, "</strong></p><ol>");
    for (size_t i = 0; i < q->step_count; i++)
        write_element(out, "li", q->steps[i]);
    rf_buffer_puts(out, "</ol>");
    if (q->command) {
        rf_buffer_puts(out, "<p>To check it: ");
        write_element(out, "code", q->command);
        rf_buffer_puts(out, "</p>");
    }
}

static void write_heading(rf_buffer *out, const rf_sheet *sheet, size_t variant) {
    rf_buffer subtitle = {0};
    rf_write_subtitle(&subtitle, sheet, variant);
    rf_buffer_puts(out, "<article>\n<header><div>");
    write_element(out, "h1", sheet->title);
    rf_buffer_puts(out, "<p>");
    rf_flush_escaped(out, &subtitle, rf_escape_xml);
    rf_buffer_printf(out, "</p></div>%s</header>\n",
                     sheet->key ? "" : "<p class=\"name\">Name <span class=\"line\"></span></p>");
    write_element(out, "p", sheet->instructions);
    rf_buffer_puts(out, sheet->fact_count ? "\n<dl>\n" : "\n");
    for (size_t i = 0; i < sheet->fact_count; i++) {
        write_element(out, "dt", sheet->facts[i].label);
        write_element(out, "dd", sheet->facts[i].text);
        rf_buffer_puts(out, i + 1 < sheet->fact_count ? "\n" : "\n</dl>\n");
    }
}

static void write_json_answer(rf_buffer *json, const rf_question *q,
                              const rf_keyed_answer *answer) {
    if (q->choice_count)
        rf_escape_json(json, rf_spelling(answer, 0));
    else
        rf_buffer_puts(json, rf_number_exact(answer->number).text);
}

/* The Scheme of check.js. */
static void write_scheme(rf_buffer *out, const rf_question *q) {
    const rf_scheme *scheme = &q->scheme;
    rf_buffer json = {0};
    rf_buffer_printf(&json,
                     "{\"unit\":\"%s\",\"asked\":\"%s\",\"tolerance\":%s,\"answer\":", scheme->unit,
                     scheme->asked_unit, rf_number_exact(scheme->tolerance).text);
    write_json_answer(&json, q, &scheme->answer);
    rf_buffer_puts(&json, ",\"slips\":[");
    for (size_t i = 0; i < scheme->slip_count; i++) {
        rf_buffer_puts(&json, i ? ",[" : "[");
        write_json_answer(&json, q, &scheme->slips[i].answer);
        rf_buffer_putc(&json, ',');
        rf_escape_json(&json, rf_str_of(scheme->slips[i].feedback));
        rf_buffer_putc(&json, ']');
    }
    rf_buffer_puts(&json, "]}");
    rf_flush_escaped(out, &json, rf_escape_xml);
}

static void write_choices(rf_buffer *out, const rf_sheet_item *item, bool key) {
    const rf_question *q = &item->question;
    rf_buffer_printf(out,
                     "<div class=\"choices\" role=\"%s\" aria-label=\"Choices for question %zu\">",
                     key ? "radiogroup" : "group", item->number);
    for (size_t i = 0; i < q->choice_count; i++) {
        int letter = (int)('a' + i);
        rf_buffer_puts(out, key ? "<label>" : "<p>");
        if (key)
            rf_buffer_printf(out, "<input type=\"radio\" name=\"answer\" value=\"%c\">", letter);
        rf_buffer_printf(out, "<span>(%c)</span> ", letter);
        write_element(out, "span", q->choices[i]);
        rf_buffer_puts(out, key ? "</label>" : "</p>");
    }
    rf_buffer_puts(out, "</div>\n");
}

static void write_blank(rf_buffer *out, const rf_sheet_item *item) {
    const rf_question *q = &item->question;
    if (q->choice_count)
        write_choices(out, item, false);
    /* A choice that is reached by calculating needs room too. */
    bool calculated = !q->choice_count || q->kind->needs & ~(unsigned)RF_GIVEN_PROFILER;
    rf_buffer_printf(out,
                     "<p class=\"answer%s\">Answer <span class=\"line\"></span> "
                     "<span class=\"unit\">%s</span></p>\n",
                     calculated ? " room" : "", q->choice_count ? "" : q->scheme.asked_unit);
}

static void write_form(rf_buffer *out, const rf_sheet_item *item) {
    const rf_question *q = &item->question;
    rf_buffer_puts(out, "<form data-scheme=\"");
    write_scheme(out, q);
    rf_buffer_puts(out, "\">\n");
    if (q->choice_count)
        write_choices(out, item, true);
    rf_buffer_puts(out, "<div class=\"entry\">");
    if (!q->choice_count)
        rf_buffer_printf(out,
                         "<label>Answer <input name=\"answer\" autocomplete=\"off\" "
                         "autocapitalize=\"off\" spellcheck=\"false\" inputmode=\"decimal\" "
                         "aria-label=\"Answer to question %zu, in %s\"> %s</label>",
                         item->number, q->scheme.asked_unit, q->scheme.asked_unit);
    rf_buffer_puts(out, "<button>Check</button></div>\n<output aria-live=\"polite\"></output>\n"
                        "</form>\n");
}

static void write_solution(rf_buffer *out, const rf_question *q) {
    rf_buffer_puts(out, "<details><summary>Solution</summary>\n");
    rf_html_solution(out, q, true);
    for (const rf_figure *figure = rf_figures(q->section); figure; figure = figure->next)
        rf_figure_html(figure, out);
    rf_buffer_puts(out, "</details>\n");
}

static void write_item(rf_buffer *out, const rf_sheet *sheet, const rf_sheet_item *item) {
    rf_buffer_printf(out, "<section>\n<h2><b>%zu</b> %s", item->number, item->topic->title);
    if (sheet->in_class)
        rf_buffer_printf(out, "<small>Variant %zu</small>", item->variant);
    rf_buffer_puts(out, "</h2>\n");
    rf_html_prose(out, item->question.text);
    rf_buffer_putc(out, '\n');
    if (sheet->key) {
        write_form(out, item);
        write_solution(out, &item->question);
    } else {
        write_blank(out, item);
    }
    rf_buffer_puts(out, "</section>\n");
    if (item->number == sheet->per_variant)
        rf_buffer_printf(out, "%s</article>\n",
                         sheet->key ? "<footer><p class=\"score\"></p><button "
                                      "type=\"button\">Clear my answers</button></footer>\n"
                                    : "");
}

void rf_sheet_html(const roof_report *report, uint32_t flags, rf_buffer *out) {
    (void)flags;
    const rf_sheet *sheet = rf_sheet_of(report);
    rf_html_open(out, sheet->title, (rf_str){(const char *)STYLE, sizeof STYLE});
    rf_buffer_puts(out, "<main>\n");
    for (const rf_sheet_item *item = sheet->items; item < sheet->items + sheet->count; item++) {
        if (item->number == 1)
            write_heading(out, sheet, item->variant);
        write_item(out, sheet, item);
    }
    rf_buffer_puts(out, "</main>\n");
    if (sheet->key) {
        rf_buffer_puts(out, "<script>\n");
        rf_buffer_add(out, (rf_str){(const char *)SCRIPT, sizeof SCRIPT});
        rf_buffer_puts(out, "</script>\n");
    }
    rf_buffer_puts(out, "</body>\n</html>\n");
}
