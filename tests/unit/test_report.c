#include "support/support.h"

#include "report/bars.h"
#include "report/chart.h"

static const char HOSTILE[] = "=cmd|<script>\033[2J\"*";
static const char *const IDS[] = {"bank-conflicts", "divergence", "at-roof", NULL};
static const char *const BOUNDS[] = {"memory", "compute", NULL};

static void add_result(roof_report *report, const char *name, double share) {
    roof_value *result = rf_result(report);
    rf_title(result, "%s", name);
    rf_headline(result, "The headline.");
    rf_text(result, "kernel", "Kernel", name);
    rf_remark(rf_number(result, "occupancy", "Occupancy", ROOF_UNIT_SHARE, share), "of the warps");
    rf_vocabulary(rf_text(result, "bound", "Bound", "memory"), BOUNDS);
    rf_assumed(rf_number(result, "likely_time", "Likely", ROOF_UNIT_SECONDS, 2e-3), "loaded data");
    rf_optional(rf_number(result, "time", "Time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN));
    rf_text(result, NULL, "For people", "only");
    rf_boolean(rf_record(result, "launch", NULL), "fits", NULL, true);
    rf_vocabulary(rf_text(result, "limit", NULL, NULL), BOUNDS);
    roof_value *lines = rf_list(result, "lines", "Lines"), *row = rf_record(lines, NULL, NULL);
    rf_finding_unchecked(lines, "unread");
    rf_text(row, "source", "Source", name);
    rf_text(rf_list(result, "kernels", NULL), NULL, NULL, "void smooth_a<4>(float *)");
    roof_value *findings = rf_findings(result, IDS);
    rf_finding_add(findings,
                   &(rf_finding){"at-roof", name, name, "Run `a<b`, or paste:\n  ``` code", 1.1});
    rf_finding_unchecked(findings, "divergence");
    rf_note(result, "%s", name);
    rf_step(result, "1 + 1 = 2");
    rf_bar(rf_bars_add(result, name, ROOF_UNIT_SHARE, 1), name, share, RF_BLUE, name);
    rf_axis axis = {name, ROOF_UNIT_NUMBER, 1, 100, true};
    rf_chart_marker(rf_chart_add(result, name, axis, axis, 8), (rf_point){5, 5}, RF_RED, name);
    rf_warn(report, "said once");
}

static roof_status build(const void *name, roof_report **out, roof_error *error) {
    roof_report *report = rf_report_new("test");
    add_result(report, name, 0.5);
    add_result(report, "second", 0.25);
    return rf_report_finish(report, ROOF_OK, out, error);
}

static int set_up(void **state) {
    return build(HOSTILE, (roof_report **)state, NULL) != ROOF_OK;
}

static int tear_down(void **state) {
    roof_report_free(*state);
    return 0;
}

static void test_values_are_found_by_path(void **state) {
    const roof_value *results = roof_report_results(*state), *first = roof_value_at(results, 0);
    assert_int_equal(roof_value_count(results), 2);
    assert_int_equal(roof_value_count(roof_report_warnings(*state)), 1);
    assert_near(number_at(*state, "1.findings.0.max_speedup"), 1.1, 0);
    assert_string_equal(roof_value_key(roof_value_at(first, 5)), "launch");
    assert_int_equal(roof_value_type(roof_value_find(first, "time")), ROOF_TYPE_UNKNOWN);
    assert_null(roof_value_find(results, "2.kernel"));
    assert_null(roof_value_find(results, "0.kernel.0"));
    assert_true(isnan(roof_value_number(NULL)));
}

static void test_users_text_stays_text(void **state) {
    static const char *const cases[][3] = {
        {"text", "=cmd|<script>\xEF\xBF\xBD[2J", "\033"},
        {"json", "=cmd|\\u003cscript>", "\033"},
        {"csv", "\n\"'=cmd|<script>", "\n=cmd"},
        {"markdown", "=cmd\\|&lt;script&gt;", "| =cmd|"},
        {"html", "=cmd|&lt;script&gt;", "<script"},
        {"html", "Run <code>a&lt;b</code>, or", "<code></code>"},
        {"svg", "=cmd|&lt;script&gt;", "<script"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        char *text = rendered(*state, cases[i][0]);
        assert_contains(text, cases[i][1]);
        assert_lacks(text, cases[i][2]);
        roof_text_free(text);
    }
}

static void test_steps_appear_only_when_asked_for(void **state) {
    static const char *const formats[] = {"text", "json", "csv", "markdown", "html"};
    roof_error error;
    for (size_t i = 0; i < RF_COUNT(formats); i++) {
        char *plain = NULL, *explained = rendered(*state, formats[i]);
        assert_ok(roof_report_render(*state, formats[i], 0, &plain, &error));
        assert_lacks(plain, "1 + 1");
        assert_contains(explained, "1 + 1");
        roof_text_free(plain);
        roof_text_free(explained);
    }
}

static void test_requirements(void **state) {
    static const struct {
        const char *text;
        roof_status status;
        const char *words;
    } cases[] = {
        {"occupancy >= 25%", ROOF_OK},
        {"bound=Memory", ROOF_OK},
        {"findings~at-roof", ROOF_OK},
        {"findings!~bank-conflicts", ROOF_OK},
        {"findings.0.max_speedup<1.2x", ROOF_OK},
        {"launch.fits=yes", ROOF_OK},
        {"occupancy>0.25", ROOF_UNMET,
         "occupancy is 25% in result 2 (second); 1 of 2 results fail"},
        {"findings!~at-roof", ROOF_UNMET, "findings is at-roof"},
        {"findings!~divergence", ROOF_UNMET, "lacks what it takes to judge divergence"},
        {"time<1s", ROOF_UNMET, "time is unknown"},
        {"time!=1s", ROOF_UNMET, "time is unknown"},
        {"findings.1.id!=at-roof", ROOF_UNMET, "unknown"},
        {"likely_time<1s", ROOF_UNMET, "rests on an assumption (loaded data)"},
        {"occupancy>=50", ROOF_ERROR_INPUT, "write 50%"},
        {"likely_time<5", ROOF_ERROR_INPUT, "needs its unit"},
        {"ocupancy>=50%", ROOF_ERROR_INPUT, "did you mean 'occupancy'?"},
        {"findings!~bank-conflict", ROOF_ERROR_INPUT, "did you mean 'bank-conflicts'?"},
        {"bound!=memroy", ROOF_ERROR_INPUT, "did you mean 'memory'?"},
        {"launch.fist=yes", ROOF_ERROR_INPUT, "did you mean 'fits'?"},
        {"findings.id!=at-roof", ROOF_ERROR_INPUT, "choose an item first"},
        {"occupancy.0>1%", ROOF_ERROR_INPUT, "has no fields"},
        {"limit!=memroy", ROOF_ERROR_INPUT, "did you mean 'memory'?"},
        {"lines!~unread", ROOF_UNMET, "lacks what it takes"},
        {"kernels!~smooth_a", ROOF_UNMET, "kernels is void smooth_a"},
        {"kernels!~smoth_a", ROOF_ERROR_INPUT, "did you mean 'smooth_a'?"},
        {"kernels!~smooth_b", ROOF_OK},
        {"bound>memory", ROOF_ERROR_INPUT, "not a number"},
        {"findings!=at-roof", ROOF_ERROR_INPUT, "is a list"},
        {"occupancy", ROOF_ERROR_INPUT, "all in quotes"},
    };
    roof_error error;
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        assert_int_equal(roof_report_require(*state, cases[i].text, 0, &error), cases[i].status);
        if (cases[i].words)
            assert_contains(error.message, cases[i].words);
    }
    assert_ok(
        roof_report_require(*state, "likely_time<1s", ROOF_REQUIRE_ACCEPT_ASSUMPTIONS, &error));
}

static void test_wide_tables_fit_the_terminal(void **state) {
    roof_error error;
    roof_report *report = rf_report_new("test");
    rf_layout_side_by_side(report);
    for (int i = 0; i < 70; i++)
        add_result(report, rf_phrase(rf_summary(report), "%0300d 漢字", i), i / 100.0);
    assert_ok(rf_report_finish(report, ROOF_OK, &report, &error));
    char *text = rendered(report, "text");
    assert_contains(text, "69% (of the warps)");
    for (rf_str rest = rf_str_of(text), line; rf_str_split(&rest, '\n', &line);)
        assert_in_range(rf_str_width(line), 0, RF_COLUMNS);
    roof_text_free(text);
    roof_report_free(report);
}

static void test_the_answer_comes_before_the_detail(void **state) {
    static const char *const formats[] = {"text", "json", "markdown", "html"};
    for (size_t i = 0; i < RF_COUNT(formats); i++) {
        char *text = rendered(*state, formats[i]);
        const char *headline = strstr(text, "The headline."), *advice = strstr(text, "or paste:");
        assert_true(headline && advice > headline && strstr(text, "ccupancy") > advice);
        roof_text_free(text);
    }
}

static void test_a_brief_answer_keeps_to_twelve_lines_and_its_warning(void **state) {
    roof_error error;
    for (int words = 0; words < 400; words += 7) {
        roof_report *report = rf_report_new("test");
        roof_value *result = rf_result(report);
        const char *advice = "Do this.";
        for (int i = 0; i < words; i++)
            advice = rf_phrase(result, "%s word", advice);
        rf_headline(result, "The headline.");
        rf_number(result, "time", "Detail", ROOF_UNIT_SECONDS, 1);
        roof_value *findings = rf_findings(result, IDS);
        rf_finding_add(findings, &(rf_finding){"at-roof", "First.", advice, advice, 2});
        rf_finding_add(findings, &(rf_finding){"divergence", "Second.", "", "", 2});
        rf_warn(report, "minor");
        rf_ledger_gap(rf_report_ledger(report), NULL, 0, RF_NO_ITEM, "cut short %s", advice);
        assert_ok(rf_report_finish(report, ROOF_OK, &report, &error));
        char *text = NULL;
        assert_ok(roof_report_render(report, "text", ROOF_RENDER_BRIEF, &text, &error));
        size_t lines = 0;
        for (rf_str rest = rf_str_of(text), line; rf_str_split(&rest, '\n', &line);)
            lines++;
        assert_in_range(lines, 5, 12);
        assert_contains(text, "Advice:   Do this.");
        assert_contains(text, "Warning: cut short");
        assert_contains(text, "warnings)");
        assert_lacks(text, "Second");
        assert_lacks(text, "Detail");
        roof_text_free(text);
        roof_report_free(report);
    }
}

static void test_a_featured_result_is_answered_first(void **state) {
    roof_error error;
    roof_report *report = rf_report_new("test");
    add_result(report, "earlier", 0.5);
    roof_value *result = rf_result(report);
    rf_title(result, "later");
    rf_headline(result, "Start here.");
    rf_number(result, "time", "Detail", ROOF_UNIT_SECONDS, 1);
    rf_feature(result);
    assert_ok(rf_report_finish(report, ROOF_OK, &report, &error));
    char *text = rendered(report, "text");
    assert_contains(text, "later\nStart here.\n\nearlier\n");
    assert_contains(text, "later\n  Detail");
    roof_text_free(text);
    roof_report_free(report);
}

static void test_robust(void **state) {
    assert_robust(build, HOSTILE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values_are_found_by_path),
        cmocka_unit_test(test_users_text_stays_text),
        cmocka_unit_test(test_steps_appear_only_when_asked_for),
        cmocka_unit_test(test_requirements),
        cmocka_unit_test(test_wide_tables_fit_the_terminal),
        cmocka_unit_test(test_the_answer_comes_before_the_detail),
        cmocka_unit_test(test_a_brief_answer_keeps_to_twelve_lines_and_its_warning),
        cmocka_unit_test(test_a_featured_result_is_answered_first),
        cmocka_unit_test(test_robust),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
