#include "report/document.h"

enum { MOST_ADVISED = 3 };

bool rf_take_passage(rf_str *rest, rf_str *passage, bool *is_code) {
    if (!rf_str_split(rest, '\n', passage))
        return false;
    *is_code = rf_str_starts(*passage, " ");
    rf_str line;
    while (*is_code && rf_str_starts(*rest, " ") && rf_str_split(rest, '\n', &line))
        passage->length += 1 + line.length;
    return true;
}

static void write_paragraph(rf_document *document, rf_role role, const char *text) {
    if (text && *text)
        document->markup->paragraph(document, role, text);
}

static void write_left_out(rf_document *document, size_t count) {
    if (count)
        write_paragraph(
            document, RF_ROLE_ASIDE,
            rf_arena_printf(&document->scratch, "The JSON answer has %zu more.", count));
}

static void write_grid(rf_document *document, rf_grid grid) {
    if (grid.rows > 1)
        document->markup->table(document, &grid);
    write_left_out(document, grid.rows_left_out);
}

static bool stands_alone(const roof_value *field) {
    return rf_is_table(field) || field->type == ROOF_TYPE_RECORD ||
           (field->count && (field->flags & RF_BULLETS));
}

static void write_fields(rf_document *document, const roof_value *record) {
    rf_shown_field *shown = rf_arena_new(&document->scratch, rf_shown_field, record->count);
    size_t count = 0;
    for (size_t i = 0; shown && i < record->count; i++) {
        const roof_value *field = record->items[i];
        if (rf_is_shown(field) && !stands_alone(field))
            shown[count++] =
                (rf_shown_field){field->label, rf_value_show(&document->scratch, field),
                                 field->remark ? field->remark : ""};
    }
    if (count)
        document->markup->fields(document, shown, count);
}

static void write_list(rf_document *document, const roof_value *list, bool numbered) {
    size_t most = rf_details_of(list)->most_rows;
    size_t count = most && most < list->count ? most : list->count;
    const char **items = rf_arena_new(&document->scratch, const char *, count);
    if (!items)
        return;
    for (size_t i = 0; i < count; i++) {
        const roof_value *item = list->items[i];
        items[i] = rf_value_show(&document->scratch, item);
        if (item->remark)
            items[i] = rf_arena_printf(&document->scratch, "%s (%s)", items[i], item->remark);
    }
    document->markup->list(document, items, count, numbered);
    write_left_out(document, list->count - count);
}

static void write_figures(rf_document *document, const roof_value *section, bool leading) {
    for (const rf_figure *figure = rf_figures(section); figure; figure = figure->next)
        if (figure->leads == leading)
            document->markup->figure(document, figure);
}

static void write_record(rf_document *document, const roof_value *record) {
    write_fields(document, record);
    write_figures(document, record, true);
    for (size_t i = 0; i < record->count; i++) {
        const roof_value *field = record->items[i];
        if (!rf_is_shown(field) || !stands_alone(field))
            continue;
        write_paragraph(document, RF_ROLE_CAPTION,
                        field->remark ? rf_arena_printf(&document->scratch, "%s (%s)", field->label,
                                                        field->remark)
                                      : field->label);
        if (field->type == ROOF_TYPE_RECORD)
            write_record(document, field);
        else if (field->flags & RF_BULLETS)
            write_list(document, field, false);
        else
            write_grid(document, rf_grid_of_rows(&document->scratch, field, NULL));
    }
}

static const char *text_of(const roof_value *record, const char *key) {
    return roof_value_text(roof_value_find(record, key));
}

/* `place` names the results that it concerns, or is "". */
static void write_finding(rf_document *document, const roof_value *record, size_t rank,
                          const char *place) {
    double gain = roof_value_number(roof_value_find(record, "max_speedup"));
    const char *worth = "";
    if (gain < 1.005)
        worth = ": nothing to gain here";
    else if (!isnan(gain))
        worth = rf_arena_printf(&document->scratch, ": a speedup of at most %s is possible",
                                RF_SHOW(gain, FACTOR));
    bool terse = document->flags & RF_RENDER_TERSE;
    rf_shown_finding finding = {
        rank,
        rf_arena_printf(&document->scratch, "%s%s%s%s%s", rf_item_name(record), *place ? " (" : "",
                        place, *place ? ")" : "", worth),
        text_of(record, "summary"), terse ? NULL : text_of(record, "evidence"),
        text_of(record, "advice")};
    document->markup->finding(document, &finding);
}

static void write_steps(rf_document *document, const roof_value *section, const char *caption) {
    const roof_value *steps = rf_details_of(section)->steps;
    if (steps && (document->flags & ROOF_RENDER_EXPLAIN)) {
        write_paragraph(document, RF_ROLE_CAPTION, caption);
        write_list(document, steps, true);
    }
}

static void write_opening(rf_document *document, const roof_value *section) {
    write_paragraph(document, RF_ROLE_TITLE, rf_details_of(section)->title);
    write_paragraph(document, RF_ROLE_HEADLINE, rf_details_of(section)->headline);
}

static void write_advice(rf_document *document, const char *advice, const char *place) {
    write_paragraph(
        document, RF_ROLE_ADVICE,
        rf_arena_printf(&document->scratch, "%s%s%s", place, *place ? ": " : "", advice));
}

/* The first finding and the advice. A brief answer has only the first of these. */
static void write_lead(rf_document *document, const roof_value *section, const char *place) {
    const roof_value *finding = rf_first_finding(section), *notes = rf_details_of(section)->notes;
    bool brief = document->flags & ROOF_RENDER_BRIEF, said = finding != NULL;
    if (finding)
        write_finding(document, finding, 1, place);
    for (size_t i = 0; i < roof_value_count(notes) && !(brief && said); i++) {
        if (!(notes->items[i]->flags & RF_LEADS))
            continue;
        write_advice(document, notes->items[i]->text, place);
        said = true;
    }
}

static void write_detail(rf_document *document, const roof_value *section) {
    const roof_value *findings = rf_findings_of(section), *notes = rf_details_of(section)->notes;
    write_record(document, section);
    if (roof_value_count(findings) > 1)
        write_paragraph(document, RF_ROLE_CAPTION, "Other findings");
    for (size_t i = 1; i < roof_value_count(findings); i++)
        write_finding(document, findings->items[i], i + 1, "");
    for (size_t i = 0; i < roof_value_count(notes); i++)
        if (!(notes->items[i]->flags & RF_LEADS))
            write_paragraph(document, RF_ROLE_NOTE, notes->items[i]->text);
    write_figures(document, section, false);
    write_steps(document, section, "Steps");
}

static bool is_blank(const roof_value *section) {
    const rf_details *parts = rf_details_of(section);
    bool blank = !parts->notes && !parts->figures;
    for (size_t i = 0; i < section->count; i++)
        blank = blank && !rf_is_shown(section->items[i]);
    return blank;
}

/* Of the results that came before, those whose advice was written. */
typedef struct advised {
    const roof_value *results[MOST_ADVISED];
    size_t count;
} advised;

static bool repeats_advice(const advised *before, const char *advice) {
    for (size_t i = 0; i < before->count; i++)
        if (strcmp(advice, rf_first_advice(before->results[i])) == 0)
            return true;
    return false;
}

static bool repeats_finding(const advised *before, const roof_value *result) {
    const char *id = text_of(rf_first_finding(result), "id");
    for (size_t i = 0; id && i < before->count; i++) {
        const char *earlier = text_of(rf_first_finding(before->results[i]), "id");
        if (earlier && strcmp(id, earlier) == 0)
            return true;
    }
    return false;
}

/* Above a table of results: the advice of the first few, each once. A finding is written in full
 * for the first result that has it, and the others add only their own advice. */
static void write_results_advice(rf_document *document, const roof_report *report) {
    const roof_value *results = report->results;
    bool only_one = report->layout == RF_ROWS || (document->flags & ROOF_RENDER_BRIEF);
    advised before = {0};
    for (size_t i = 0; i < results->count && before.count < (only_one ? 1 : MOST_ADVISED); i++) {
        const roof_value *result = results->items[i];
        const char *advice = rf_first_advice(result), *title = rf_details_of(result)->title;
        if ((result->flags & RF_OMITTED) || !advice || repeats_advice(&before, advice))
            continue;
        if (repeats_finding(&before, result))
            write_advice(document, advice, title ? title : "");
        else
            write_lead(document, result, title ? title : "");
        before.results[before.count++] = result;
    }
}

/* Returns the result whose own opening and lead it wrote, if any. */
static const roof_value *write_answer(rf_document *document, const roof_report *report) {
    const roof_value *summary = report->summary, *first = rf_first_shown(report);
    write_opening(document, summary);
    if (rf_first_advice(summary)) {
        write_lead(document, summary, "");
    } else if (rf_results_are_tabled(report)) {
        write_results_advice(document, report);
    } else if (first && (rf_first_advice(first) || is_blank(summary))) {
        write_opening(document, first);
        write_lead(document, first, "");
        return first;
    }
    return NULL;
}

static void write_warnings(rf_document *document, const roof_value *warnings, unsigned leads) {
    for (size_t i = 0; i < warnings->count; i++)
        if ((warnings->items[i]->flags & RF_LEADS) == leads)
            write_paragraph(document, RF_ROLE_WARNING, warnings->items[i]->text);
}

/* A list like `list`, without the items that are omitted. */
static roof_value without_omitted(rf_document *document, const roof_value *list) {
    roof_value shown = *list;
    shown.items = rf_arena_alloc(&document->scratch, list->count, sizeof(void *));
    shown.count = 0;
    for (size_t i = 0; shown.items && i < list->count; i++)
        if (!(list->items[i]->flags & RF_OMITTED))
            shown.items[shown.count++] = list->items[i];
    return shown;
}

static void write_results_together(rf_document *document, const roof_report *report) {
    const roof_value shown = without_omitted(document, report->results), *results = &shown;
    if (report->layout == RF_ROWS && results->count)
        write_grid(document, rf_grid_of_rows(&document->scratch, results, report->row_keys));
    else
        for (size_t i = 0; i < results->count; i += RF_GRID_MAX_COLUMNS - 1)
            write_grid(document, rf_grid_of_columns(&document->scratch, results, i));
    write_detail(document, report->summary);
    for (size_t i = 0; i < results->count; i++) {
        const char *title = rf_details_of(results->items[i])->title;
        write_steps(document, results->items[i],
                    title ? rf_arena_printf(&document->scratch, "Steps for %s", title)
                          : rf_arena_printf(&document->scratch, "Steps for row %zu", i + 1));
    }
}

/* `begun` is the result whose answer is already written. */
static void write_results_in_turn(rf_document *document, const roof_report *report,
                                  const roof_value *begun) {
    bool summary_follows = begun && !rf_details_of(report->summary)->headline;
    bool interrupted = !summary_follows && !is_blank(report->summary);
    if (!summary_follows)
        write_detail(document, report->summary);
    for (size_t i = 0; i < report->results->count; i++) {
        const roof_value *result = report->results->items[i];
        if (result->flags & RF_OMITTED)
            continue;
        if (result != begun) {
            write_opening(document, result);
            write_lead(document, result, "");
        } else if (interrupted) {
            write_paragraph(document, RF_ROLE_TITLE, rf_details_of(result)->title);
        }
        write_detail(document, result);
        interrupted = true;
    }
    if (summary_follows)
        write_detail(document, report->summary);
}

static void write_whole(rf_document *document, const roof_report *report) {
    const roof_value *begun = write_answer(document, report);
    write_warnings(document, report->warnings, RF_LEADS);
    if (rf_results_are_tabled(report))
        write_results_together(document, report);
    else
        write_results_in_turn(document, report, begun);
    write_warnings(document, report->warnings, 0);
}

static void write_brief(rf_document *document, const roof_report *report) {
    write_answer(document, report);
    if (report->warnings->count)
        write_paragraph(document, RF_ROLE_WARNING,
                        rf_brief_warning(&document->scratch, report->warnings));
}

void rf_document_write(const roof_report *report, const rf_markup *markup, uint32_t flags,
                       rf_buffer *out) {
    rf_document document = {markup, out, flags, .attached = true};
    if (report->walk)
        report->walk(&document, report);
    else if ((flags & ROOF_RENDER_BRIEF) && rf_first_headline(report))
        write_brief(&document, report);
    else
        write_whole(&document, report);
    out->failed = out->failed || document.scratch.failed;
    rf_arena_free(&document.scratch);
}
