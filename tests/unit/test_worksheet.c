#include <roof/worksheet.h>

#include "base/map.h"
#include "report/figure.h"
#include "support/support.h"
#include "worksheet/sheet.h"
#include "worksheet/topics.h"

static roof_device *a100;
static roof_error error;

static int open_device(void **state) {
    (void)state;
    return roof_device_open("a100", &a100, NULL) != ROOF_OK;
}

static int close_device(void **state) {
    (void)state;
    roof_device_free(a100);
    return 0;
}

static roof_worksheet_settings settings_of(uint64_t seed, int32_t questions, int32_t students) {
    roof_worksheet_settings settings = roof_worksheet_settings_init();
    settings.seed = seed;
    settings.questions = questions;
    settings.students = students;
    return settings;
}

static roof_status ask(const roof_device *device, roof_worksheet_settings settings, int32_t variant,
                       bool key, roof_report **report, roof_error *cause) {
    roof_worksheet *worksheet = NULL;
    *report = NULL;
    RF_TRY(roof_worksheet_draw(device, &settings, &worksheet, cause));
    roof_worksheet_query query = roof_worksheet_query_init();
    query.worksheet = worksheet;
    query.variant = variant;
    query.key = key;
    roof_status status = roof_worksheet_report(&query, report, cause);
    roof_worksheet_free(worksheet);
    return status;
}

static roof_report *key_of(const roof_device *device, roof_worksheet_settings settings) {
    roof_report *report = NULL;
    assert_ok(ask(device, settings, 0, true, &report, &error));
    return report;
}

static void assert_well_worded(const char *text) {
    static const char *const ACCIDENTS[] = {"nan",        "infinite", " inf ", "unknown",  "(null)",
                                            "2147483647", "e+",       " -1",   " 1 arrays"};
    for (size_t i = 0; i < RF_COUNT(ACCIDENTS); i++)
        assert_lacks(text, ACCIDENTS[i]);
    rf_str rest = rf_str_of(text), line;
    while (rf_str_split(&rest, '\n', &line))
        assert_true(!rf_str_starts(line, " ") || rf_str_width(line) <= 48);
}

static void assert_marked(const rf_question *q, rf_str typed, rf_outcome outcome,
                          const char *feedback) {
    rf_marking marking = rf_mark_answer(&q->scheme, typed);
    if (marking.outcome != outcome || marking.feedback != feedback)
        fail_msg("'%.*s' is outcome %d, not %d, for: %s", RF_STR_ARGS(typed), marking.outcome,
                 outcome, q->text);
}

/* No way of naming one choice names another. */
static void assert_one_right_choice(const rf_question *q) {
    const rf_scheme *scheme = &q->scheme;
    assert_int_equal(scheme->slip_count + 1, q->choice_count);
    for (size_t i = 0; rf_spelling(&scheme->answer, i).length; i++)
        assert_marked(q, rf_spelling(&scheme->answer, i), RF_CORRECT, NULL);
    for (const rf_slip *slip = scheme->slips; slip < scheme->slips + scheme->slip_count; slip++)
        for (size_t i = 0; rf_spelling(&slip->answer, i).length; i++)
            assert_marked(q, rf_spelling(&slip->answer, i), RF_WRONG, slip->feedback);
}

static void assert_one_right_number(const rf_question *q) {
    const rf_scheme *scheme = &q->scheme;
    double answer = scheme->answer.number;
    assert_true(answer > 0 && (!q->kind->exact || answer == floor(answer)));
    assert_true(rf_scheme_unit(scheme) != ROOF_UNIT_SHARE || answer < 1);
    assert_marked(q, rf_str_of(rf_number_exact(answer).text), RF_CORRECT, NULL);
    assert_marked(q, rf_str_of(rf_show_as_asked(scheme, answer).text), RF_CORRECT, NULL);
    for (const rf_slip *slip = scheme->slips; slip < scheme->slips + scheme->slip_count; slip++) {
        double asked = rf_in_asked_unit(scheme, slip->answer.number);
        assert_marked(q, rf_str_of(rf_number_exact(asked).text), RF_SLIP, slip->feedback);
    }
}

static void assert_sound(const rf_question *q) {
    assert_well_worded(q->text);
    assert_contains(q->text, "?");
    assert_in_range(q->step_count, 1, RF_MOST_STEPS - 1);
    for (size_t i = 0; i < q->step_count; i++)
        assert_well_worded(q->steps[i]);
    assert_true(!q->command == !q->kind->answer_key);
    (q->choice_count ? assert_one_right_choice : assert_one_right_number)(q);
}

/* Returns how many of the sheet's questions have a command. */
static size_t assert_no_repeats(const rf_sheet_item *items, size_t count) {
    rf_map seen = {0};
    size_t commands = 0;
    for (size_t i = 0; i < count; i++) {
        const rf_question *q = &items[i].question;
        rf_map_add(&seen, rf_str_of(q->text));
        commands += q->command != NULL;
        if (q->command)
            rf_map_add(&seen, rf_str_of(q->command));
    }
    assert_int_equal(seen.keys.count, count + commands);
    rf_map_free(&seen);
    return commands;
}

static void assert_another_variant(const rf_question *q, const rf_question *neighbour) {
    assert_ptr_equal(q->kind, neighbour->kind);
    if (q->variety)
        assert_string_not_equal(q->variety, neighbour->variety);
    else if (q->choice_count > 2)
        assert_string_not_equal(q->choices[q->right_choice],
                                neighbour->choices[neighbour->right_choice]);
    else if (!q->choice_count)
        assert_true(q->scheme.answer.number != neighbour->scheme.answer.number);
}

static void assert_good_class(const roof_device *device, roof_worksheet_settings settings) {
    roof_report *report = key_of(device, settings);
    const rf_sheet *sheet = rf_sheet_of(report);
    size_t each = sheet->per_variant;
    assert_int_equal(sheet->count, each * (size_t)settings.students);
    for (size_t i = 0; i < sheet->count; i++) {
        assert_sound(&sheet->items[i].question);
        if (i >= each)
            assert_another_variant(&sheet->items[i].question, &sheet->items[i - each].question);
        if (sheet->items[i].number == 1 && settings.topics)
            assert_no_repeats(&sheet->items[i], each);
        else if (sheet->items[i].number == 1)
            assert_true(3 * assert_no_repeats(&sheet->items[i], each) >= 2 * each);
    }
    roof_report_free(report);
}

static void thousands_of_sheets_are_sound(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++)
        assert_good_class(a100, settings_of(seed, 1 + (int32_t)(seed % 24), 1));
    size_t sheets = 0;
    for (size_t i = 0; roof_catalogue_name(i); i++) {
        roof_device *device = NULL;
        assert_ok(roof_device_open(roof_catalogue_name(i), &device, &error));
        roof_worksheet_settings settings = settings_of(i, 12, 18);
        settings.rules = (int32_t)(i % 2);
        assert_good_class(device, settings);
        settings.questions = 60;
        settings.students = 2;
        assert_good_class(device, settings);
        sheets += 20;
        roof_device_free(device);
    }
    assert_true(sheets >= 2000);
}

static void the_longest_sheet_has_every_kind(void **state) {
    (void)state;
    roof_worksheet_settings settings = settings_of(1, 200, 3);
    settings.topics = "all";
    assert_good_class(a100, settings);
    settings.students = 1;
    roof_report *report = key_of(a100, settings);
    const rf_sheet *sheet = rf_sheet_of(report);
    size_t at = 0, pictures = 0;
    for (size_t topic = 0; topic < RF_TOPIC_COUNT; topic++) {
        assert_non_null(rf_topics[topic]->kinds[2].name);
        for (const rf_kind *kind = rf_topics[topic]->kinds; kind->name; kind++) {
            assert_ptr_equal(sheet->items[at].question.kind, kind);
            for (; at < sheet->count && sheet->items[at].question.kind == kind; at++)
                pictures += rf_figures(sheet->items[at].question.section) != NULL;
        }
    }
    assert_int_equal(at, 200);
    assert_true(pictures > 120);
    roof_report_free(report);
}

static void one_topic_fills_a_sheet_or_says_how_much(void **state) {
    (void)state;
    for (size_t i = 0; roof_worksheet_topic(i); i++) {
        roof_worksheet_settings settings = settings_of(i, 24, 4);
        settings.topics = roof_worksheet_topic(i);
        roof_report *report = key_of(a100, settings);
        const rf_sheet *sheet = rf_sheet_of(report);
        assert_string_equal(text_at(report, "0.topic"), settings.topics);
        assert_string_equal(text_at(report, "95.topic"), settings.topics);
        assert_no_repeats(&sheet->items[72], 24);
        roof_report_free(report);
        settings.questions = 200;
        assert_refused(ask(a100, settings, 0, true, &report, &error), "holds at most");
    }
}

static void every_named_topic_has_a_question(void **state) {
    (void)state;
    roof_worksheet_settings settings = settings_of(3, 2, 1);
    settings.topics = "tools,roofline";
    roof_report *report = key_of(a100, settings);
    assert_string_equal(text_at(report, "0.topic"), "roofline");
    assert_string_equal(text_at(report, "1.topic"), "tools");
    roof_report_free(report);
}

static void a_late_student_changes_no_other_sheet(void **state) {
    (void)state;
    char *texts[3];
    const roof_worksheet_settings cases[] = {settings_of(9, 12, 5), settings_of(9, 12, 40),
                                             settings_of(9 + (1ULL << 32), 12, 5)};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = NULL;
        assert_ok(ask(a100, cases[i], 5, true, &report, &error));
        texts[i] = rendered(report, "html");
        roof_report_free(report);
    }
    assert_string_equal(texts[0], texts[1]);
    assert_string_not_equal(texts[0], texts[2]);
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        roof_text_free(texts[i]);
}

static void a_students_sheet_gives_nothing_away(void **state) {
    (void)state;
    static const char *const FORMATS[] = {"text", "markdown", "html", "json", "csv", "gift"};
    static const char *const SECRETS[] = {"seed",    "987654321987", "roofcalc",
                                          "<script", "<svg",         "tolerance"};
    roof_worksheet_settings settings = settings_of(987654321987, 60, 2);
    roof_report *key = key_of(a100, settings), *sheet = NULL;
    assert_ok(ask(a100, settings, 0, false, &sheet, &error));
    for (size_t i = 0; i < RF_COUNT(FORMATS); i++) {
        char *text = NULL;
        assert_ok(roof_report_render(sheet, FORMATS[i], ROOF_RENDER_EXPLAIN, &text, &error));
        for (size_t j = 0; j < RF_COUNT(SECRETS); j++)
            assert_lacks(text, SECRETS[j]);
        for (size_t j = 0; j < 120; j++) {
            const rf_question *q = &rf_sheet_of(key)->items[j].question;
            assert_string_equal(q->text, rf_sheet_of(sheet)->items[j].question.text);
            assert_lacks(text, q->steps[0]);
            if (q->scheme.slip_count)
                assert_lacks(text, q->scheme.slips[0].feedback);
        }
        roof_text_free(text);
    }
    char *picture = NULL;
    assert_refused(roof_report_render(sheet, "svg", 0, &picture, &error), "no figure");
    assert_null(roof_value_find(roof_report_results(sheet), "0.answer"));
    roof_report_free(sheet);
    assert_ok(ask(a100, settings, 2, true, &sheet, &error));
    assert_null(roof_value_find(roof_report_summary(sheet), "seed"));
    assert_true(roof_value_number(roof_value_find(roof_report_summary(key), "seed")) ==
                987654321987);
    roof_report_free(sheet);
    roof_report_free(key);
}

static void bad_settings_are_refused(void **state) {
    (void)state;
    roof_report *report = NULL;
    assert_refused(ask(a100, settings_of(1, 0, 1), 0, false, &report, &error), "at least 1");
    assert_refused(ask(a100, settings_of(1, 201, 1), 0, false, &report, &error), "at most 200");
    assert_refused(ask(a100, settings_of(1, 5, 0), 0, false, &report, &error), "at least 1");
    assert_refused(ask(a100, settings_of(1, 5, INT32_MAX), 0, false, &report, &error),
                   "2000 students");
    assert_refused(ask(a100, settings_of(1, 11, 2000), 0, false, &report, &error), "20,000");
    assert_refused(ask(a100, settings_of(UINT64_MAX, 5, 1), 0, false, &report, &error),
                   "15 digits");
    assert_refused(ask(a100, settings_of(1, 5, 2), 3, false, &report, &error), "no variant 3");
    assert_refused(ask(NULL, settings_of(1, 5, 2), 0, false, &report, &error), "NULL");
    roof_worksheet_settings settings = settings_of(1, 5, 1);
    settings.topics = "banks, ocupancy";
    assert_refused(ask(a100, settings, 0, false, &report, &error), "'occupancy'");
    roof_device *amd = NULL;
    assert_ok(roof_device_open("mi300x", &amd, &error));
    settings.topics = "Occupancy";
    assert_refused(ask(amd, settings, 0, false, &report, &error), "lacks the figures");
    roof_device_free(amd);
}

static roof_status draw_short_sheet(const void *topics, roof_report **report, roof_error *cause) {
    roof_worksheet_settings settings = settings_of(4, 4, 1);
    settings.topics = topics;
    RF_TRY(ask(a100, settings, 0, true, report, cause));
    char *gift = NULL;
    roof_status status = roof_report_render(*report, "gift", 0, &gift, cause);
    roof_text_free(gift);
    return status;
}

static void the_report_is_robust(void **state) {
    (void)state;
    assert_robust(draw_short_sheet, "precision");
    assert_robust(draw_short_sheet, "speed-of-light,banks");
    assert_robust(draw_short_sheet, "timeline");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thousands_of_sheets_are_sound),
        cmocka_unit_test(the_longest_sheet_has_every_kind),
        cmocka_unit_test(one_topic_fills_a_sheet_or_says_how_much),
        cmocka_unit_test(every_named_topic_has_a_question),
        cmocka_unit_test(a_late_student_changes_no_other_sheet),
        cmocka_unit_test(a_students_sheet_gives_nothing_away),
        cmocka_unit_test(bad_settings_are_refused),
        cmocka_unit_test(the_report_is_robust),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
