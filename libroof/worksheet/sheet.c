/* From a worksheet to its report. */
#include "worksheet/sheet.h"

#include "base/sized.h"
#include "worksheet/worksheet.h"

static const rf_format_entry FORMATS[] = {
    {"html", rf_sheet_html},
    {"gift", rf_sheet_gift},
    {"csv", rf_sheet_csv},
    {0},
};

void rf_write_subtitle(rf_buffer *out, const rf_sheet *sheet, size_t variant) {
    if (sheet->in_class)
        rf_buffer_printf(out, "Variant %zu · ", variant);
    rf_buffer_printf(out, "GPU: %s", sheet->device);
    rf_buffer_puts(out, sheet->key ? " · Key" : "");
    if (!isnan(sheet->seed))
        rf_buffer_printf(out, ", seed %.0f", sheet->seed);
}

void rf_write_question(rf_buffer *out, const rf_question *q) {
    rf_buffer_puts(out, q->text);
    for (size_t i = 0; i < q->choice_count; i++)
        rf_buffer_printf(out, "\n(%c) %s", (int)('a' + i), q->choices[i]);
}

void rf_write_answer(rf_buffer *out, const rf_question *q) {
    if (q->choice_count)
        rf_buffer_printf(out, "(%c) %s", (int)('a' + q->right_choice), q->choices[q->right_choice]);
    else
        rf_buffer_puts(out, rf_show_as_asked(&q->scheme, q->scheme.answer.number).text);
}

void rf_flush_escaped(rf_buffer *out, rf_buffer *text, void (*escape)(rf_buffer *, rf_str)) {
    escape(out, rf_str_of(rf_buffer_text(text)));
    out->failed |= text->failed;
    rf_buffer_free(text);
    *text = (rf_buffer){0};
}

static void add_answer(roof_value *parent, const char *key, const rf_scheme *scheme,
                       const rf_keyed_answer *answer) {
    if (rf_is_choice(scheme))
        rf_textf(parent, key, NULL, "%.*s", RF_STR_ARGS(rf_spelling(answer, 1)));
    else
        rf_number(parent, key, NULL, rf_scheme_unit(scheme), answer->number);
}

static void add_key(roof_value *result, const rf_question *q) {
    const rf_scheme *scheme = &q->scheme;
    if (q->kind->listed)
        add_answer(rf_list(result, "answer", NULL), NULL, scheme, &scheme->answer);
    else
        add_answer(result, "answer", scheme, &scheme->answer);
    rf_text(result, "unit", NULL, scheme->unit);
    rf_number(result, "tolerance", NULL, ROOF_UNIT_SHARE, scheme->tolerance);
    roof_value *steps = rf_list(result, "steps", NULL);
    for (size_t i = 0; i < q->step_count; i++)
        rf_text(steps, NULL, NULL, q->steps[i]);
    rf_text(result, "command", NULL, q->command);
    rf_text(result, "answer_key", NULL, q->kind->answer_key);
    roof_value *slips = rf_list(result, "slips", NULL);
    for (size_t i = 0; i < scheme->slip_count; i++) {
        roof_value *slip = rf_record(slips, NULL, NULL);
        add_answer(slip, "answer", scheme, &scheme->slips[i].answer);
        rf_text(slip, "feedback", NULL, scheme->slips[i].feedback);
    }
}

static void add_item(roof_report *report, const roof_worksheet *worksheet, size_t index, bool key,
                     const char *const *topics, rf_sheet_item *item) {
    const rf_plan_slot *slot = &worksheet->plan.slots[index % worksheet->plan.count];
    *item = (rf_sheet_item){index / worksheet->plan.count + 1, index % worksheet->plan.count + 1,
                            slot->topic};
    roof_value *result = rf_result(report);
    rf_question *q = &item->question;
    /* The seed gave a question before, so only memory can fail it now. */
    if (!result || !rf_question_draw(q, slot->kind, &worksheet->course, worksheet->seeds[index],
                                     rf_value_arena(result), key ? result : NULL)) {
        rf_report_out_of_memory(report);
        return;
    }
    rf_number(result, "variant", NULL, ROOF_UNIT_COUNT, (double)item->variant);
    rf_number(result, "number", NULL, ROOF_UNIT_COUNT, (double)item->number);
    rf_vocabulary(rf_text(result, "topic", NULL, slot->topic->name), topics);
    rf_text(result, "kind", NULL, slot->kind->name);
    rf_buffer text = {0};
    rf_write_question(&text, q);
    rf_text_kept(result, "question", NULL, rf_take_phrase(result, &text));
    rf_text(result, "asked_unit", NULL, q->scheme.asked_unit);
    roof_value *choices = rf_list(result, "choices", NULL);
    for (size_t i = 0; i < q->choice_count; i++)
        rf_text(choices, NULL, NULL, q->choices[i]);
    if (key)
        add_key(result, q);
}

static void add_heading(roof_report *report, const roof_worksheet *worksheet, rf_sheet *sheet) {
    roof_value *summary = rf_summary(report);
    const rf_course *course = &worksheet->course;
    bool textbook = course->rules == ROOF_RULES_TEXTBOOK;
    unsigned needs =
        textbook && rf_can_give(&course->device, RF_GIVEN_LIMITS) ? RF_GIVEN_LIMITS : 0;
    for (size_t i = 0; i < worksheet->plan.count; i++)
        needs |= worksheet->plan.slots[i].kind->needs;
    sheet->title = rf_phrase(summary, "%s", worksheet->title);
    sheet->device = rf_phrase(summary, "%s", course->device.name);
    sheet->instructions = "Give counts exactly, other numbers to three significant digits, and a "
                          "choice by its letter.";
    sheet->fact_count =
        rf_give(rf_value_arena(summary), &course->device, course->rules, needs, sheet->facts);
    rf_text(summary, "title", NULL, sheet->title);
    rf_text(summary, "device", NULL, sheet->device);
    rf_text(summary, "rules", NULL, textbook ? "textbook" : "hardware");
    if (!isnan(sheet->seed))
        rf_number(summary, "seed", NULL, ROOF_UNIT_COUNT, sheet->seed);
    roof_value *facts = rf_list(summary, "facts", NULL);
    for (size_t i = 0; i < sheet->fact_count; i++)
        rf_textf(facts, NULL, NULL, "%s: %s", sheet->facts[i].label, sheet->facts[i].text);
    const char *missing = "";
    for (size_t i = 0; i < RF_TOPIC_COUNT; i++)
        if (worksheet->plan.left_out[i])
            missing =
                rf_phrase(summary, "%s%s%s", missing, *missing ? ", " : "", rf_topics[i]->name);
    if (*missing)
        rf_warn(report, "%s lacks the figures for these topics, which are left out: %s",
                sheet->device, missing);
}

static void fill(roof_report *report, const roof_worksheet_query *query) {
    const roof_worksheet *worksheet = query->worksheet;
    rf_arena *arena = rf_value_arena(rf_summary(report));
    size_t each = worksheet->plan.count, count = query->variant ? each : each * worksheet->students;
    size_t first = query->variant ? each * (size_t)(query->variant - 1) : 0;
    rf_sheet *sheet = arena ? rf_arena_new(arena, rf_sheet, 1) : NULL;
    rf_sheet_item *items = sheet ? rf_arena_new(arena, rf_sheet_item, count) : NULL;
    const char **topics = items ? rf_arena_new(arena, const char *, RF_TOPIC_COUNT + 1) : NULL;
    if (!topics)
        return;
    for (size_t i = 0; i < RF_TOPIC_COUNT; i++)
        topics[i] = rf_topics[i]->name;
    *sheet =
        (rf_sheet){.key = query->key,
                   .seed = query->key && !query->variant ? (double)worksheet->seed : ROOF_UNKNOWN,
                   .in_class = worksheet->students > 1,
                   .per_variant = each,
                   .items = items,
                   .count = count};
    add_heading(report, worksheet, sheet);
    for (size_t i = 0; i < count && !arena->failed; i++)
        add_item(report, worksheet, first + i, sheet->key, topics, &items[i]);
    rf_report_formats(report, FORMATS, rf_sheet_document, sheet);
}

roof_status roof_worksheet_report(const roof_worksheet_query *query, roof_report **report,
                                  roof_error *error) {
    if (report)
        *report = NULL;
    roof_worksheet_query ours = roof_worksheet_query_init();
    RF_TRY(rf_sized_read(&ours, query, error));
    if (!ours.worksheet || !report)
        return rf_fail_null(error);
    if (ours.variant < 0 || (size_t)ours.variant > ours.worksheet->students)
        return rf_fail(error, "there is no variant %d; the last is %zu", ours.variant,
                       ours.worksheet->students);
    roof_report *made = rf_report_new("worksheet");
    fill(made, &ours);
    return rf_report_finish(made, ROOF_OK, report, error);
}
