#include <roof/worksheet.h>

#include "base/error.h"
#include "support/support.h"

static roof_error error;

#define HEADER \
    "key_format,variant,number,topic,answer,unit,asked_unit,tolerance,accepted,slip_1,feedback_" \
    "1\n"
#define ANSWERS "student,variant,number,answer\n"

static const char KEY[] =
    HEADER "1,1,1,occupancy,0.25,share,%,0.02,,0.3125,Skipped rounding.\n"
           "1,1,2,roofline,0.00514,s,ms,0.02,,0.00479,Took GB for GiB.\n"
           "1,1,3,roofline,memory,choice,choice,0,b|memory|memory-bound|DRAM,a|compute,Too low.\n"
           "1,1,4,banks,8,ways,ways,0,,32,Counted a broadcast.\n"
           "1,1,5,intensity,0.125,FLOP/B,FLOP/B,0.02,,,\n"
           "1,1,6,intensity,1560000000,B,MB,0.02,,,\n"
           "1,2,1,occupancy,0.5,share,%,0.02,,,\n"
           "1,2,2,roofline,0.00104,s,ms,0.02,,,\n";

static roof_status grade(const char *key, const char *answers, const char *by, roof_report **report,
                         roof_error *cause) {
    roof_input *inputs[2] = {NULL, NULL};
    roof_status status = roof_input_from_memory("key", key, strlen(key), &inputs[0], cause);
    if (status == ROOF_OK)
        status = roof_input_from_memory("answers", answers, strlen(answers), &inputs[1], cause);
    roof_grade_query query = roof_grade_query_init();
    query.key = inputs[0];
    query.answers = inputs[1];
    query.by = by;
    if (status == ROOF_OK)
        status = roof_grade_report(&query, report, cause);
    roof_input_free(inputs[0]);
    roof_input_free(inputs[1]);
    return status;
}

static roof_report *graded(const char *answers, const char *by) {
    roof_report *report = NULL;
    assert_ok(grade(KEY, answers, by, &report, &error));
    return report;
}

static double total(const roof_report *report, const char *path) {
    return roof_value_number(roof_value_find(roof_report_summary(report), path));
}

static const struct {
    const char *question, *outcome, *typed[14];
} TYPED[] = {
    {"1,1",
     "correct",
     {"25%", "25 %", "25", "0.25", "0,25", ".25", "1/4", "16/64", "25 percent", "25,0%", "~25%.",
      "24.6"}},
    {"1,1", "correct", {"16/64 = 25%", "25 per cent", "25% occupancy", "25％", "(8+8)/(64)"}},
    {"1,2",
     "correct",
     {"t = 8/1555 ≈ 5.14 ms", "5.14 (ms)", "5.14 [ms]", "5.14 ms (memory bound)", "5.14 x 10^-3 s",
      "approximately 5.1", "5.14 millisec", "$5.14$"}},
    {"1,2", "correct", {"5.14 milliseconds", "5140 microseconds", "0.00514 seconds", "5.14 msecs"}},
    {"1,2", "slip", {"5.14 (us)", "5.14 s, I think"}},
    {"1,2", "unreadable", {"5.14 (cycles)", "t = 4 or t = 5.14", "5.14 ms, 6 ms", "5.14 ="}},
    {"1,3", "correct", {"Option B", "Answer: b", "memory-bound (b)", "b, because 8 < 12.5"}},
    {"1,3", "unreadable", {"memory (a)", "b or a"}},
    {"1,4",
     "correct",
     {"8 ways (a column)", "8‑way", "x8", "8 Wege", "8 wavefronts", "8 bank conflicts"}},
    {"1,4", "wrong", {"no conflict", "None"}},
    {"1,4", "unreadable", {"8²", "8 %", "8 banks", "8 Warps"}},
    {"1,5", "correct", {"AI = 0.125", "0.125 FLOP / Byte", "0.125 FLOPs/Bytes"}},
    {"1,6", "correct", {"1.56 gigabytes", "1560 mega bytes"}},
    {"1,1", "slip", {"31.25%", "0,31", "31"}},
    {"1,1", "wrong", {"0.25%", "24%", "2.5", "987654321"}},
    {"1,1", "unreadable", {"25 ms", "25 or 50", "a quarter", "-25", "1/0", "1e999"}},
    {"1,1", "blank", {"", " ", "-", "?", "N/A"}},
    {"1,2",
     "correct",
     {"5.1 ms", "5,14ms", "5.14", "5140 µs", "5,140 us", "0.00514", "5.14e-3 s", "about 5.2 MS",
      "5,140"}},
    {"1,2", "slip", {"4.79 ms", "4,8", "5.14 s", "5140"}},
    {"1,2", "wrong", {"5 ms", "5.3"}},
    {"2,2", "correct", {"1.0", "1", "1.04"}},
    {"2,2", "wrong", {"1.01", "1.1"}},
    {"1,3",
     "correct",
     {"Memory bound", "memory", "B", "(b)", "b) memory-bound", "It's memory bound.", "dram"}},
    {"1,3", "wrong", {"a", "Compute bound", "(a) compute"}},
    {"1,3", "unreadable", {"a) memory", "not memory", "memory or compute", "c", "bb", "bound"}},
    {"1,4", "correct", {"8", "8-way", "8 ways", "8.0", "8,0", "8x", "'8", "=8", "32/4"}},
    {"1,4", "wrong", {"7", "8.1"}},
    {"1,4", "unreadable", {"8%", "4 or 8", "eight"}},
    {"1,5",
     "correct",
     {"0.125", "0,125", "1/8", "0.13", "0.12", "0.125 FLOPs per byte", "0.125 flop/B"}},
    {"1,5", "unreadable", {"0.125 B/FLOP"}},
    {"1,6", "correct", {"1560", "1,560", "1.560", "1 560 MB", "1.56 GB", "1.56e9", "1488 MiB"}},
};

static void answers_are_read_as_people_type_them(void **state) {
    (void)state;
    for (size_t i = 0; i < RF_COUNT(TYPED); i++) {
        for (const char *const *typed = TYPED[i].typed; *typed; typed++) {
            char answers[200];
            snprintf(answers, sizeof answers, ANSWERS "s,%s,\"%s\"\n", TYPED[i].question, *typed);
            roof_report *report = graded(answers, NULL);
            if (strcmp(text_at(report, "0.outcome"), TYPED[i].outcome) != 0)
                fail_msg("'%s' is %s, not %s", *typed, text_at(report, "0.outcome"),
                         TYPED[i].outcome);
            roof_report_free(report);
        }
    }
}

static const char CLASS[] = ANSWERS "Ada,1,1,31%\n"
                                    "Ada,1,Q2,5.14\n"
                                    "ada,001,1,0,25\n"
                                    "Ada,1,4,32\n"
                                    "Bo,Variant 2,1.,50\n"
                                    "Bo,2,9,1\n"
                                    "Bo,x,2,1\n"
                                    ",2,2,1.04\n"
                                    "Bo,2,2,\"1.04\n"
                                    "Bo,2,2,1,ms\n";

static void totals_count_every_question_set(void **state) {
    (void)state;
    roof_report *report = graded(CLASS, NULL);
    assert_int_equal(roof_value_count(roof_report_results(report)), 10);
    assert_true(number_at(report, "0.counted") == 0 && number_at(report, "2.counted") == 1);
    assert_string_equal(text_at(report, "2.answer"), "0,25");
    assert_string_equal(text_at(report, "3.feedback"), "Counted a broadcast.");
    assert_true(total(report, "students.0.correct") == 2 &&
                total(report, "students.0.questions") == 6);
    assert_true(total(report, "students.1.score") == 0.5 &&
                total(report, "students.1.variant") == 2);
    assert_true(total(report, "topics.0.correct") == 2 && total(report, "topics.0.questions") == 2);
    assert_true(total(report, "topics.1.correct") == 1 && total(report, "topics.1.questions") == 3);
    assert_true(total(report, "slips.0.count") == 1 && isnan(total(report, "slips.1.count")));
    roof_report_free(report);
    report = graded(CLASS, "student");
    assert_int_equal(roof_value_count(roof_report_results(report)), 2);
    assert_near(number_at(report, "0.score"), 1.0 / 3, 1e-12);
    roof_report_free(report);
}

static void a_student_may_spell_a_name_in_two_ways(void **state) {
    (void)state;
    roof_report *report =
        graded(ANSWERS "Émile  Li,1,1,25\néMILE Li,1,4,8\nBo,2,1,50\nBo.,2,2,1\n", "student");
    assert_int_equal(roof_value_count(roof_report_results(report)), 3);
    assert_true(number_at(report, "0.correct") == 2);
    assert_int_equal(roof_value_count(roof_report_warnings(report)), 1);
    assert_string_equal(roof_value_text(roof_value_at(roof_report_warnings(report), 0)),
                        "'Bo' and 'Bo.' are marked as two students; are they one?");
    roof_report_free(report);
}

static void namesakes_with_other_ids_stay_two(void **state) {
    (void)state;
    static const struct {
        const char *table, *first;
        size_t students;
    } CASES[] = {
        {"student,student id,variant,Q1,Q2\nBo,1001,1,25,9\nBo,1002,1,9,9\n", "Bo (1001)", 2},
        {"name,E-mail,variant,Q1\nBo,a@x.edu,1,25\nbo,b@x.edu,1,9\n", "Bo (a@x.edu)", 2},
        {"name,id,variant,Q1,Q2\nBo,7,1,25,9\nBo,8,1,9,9\n", "Bo (7)", 2},
        {"name,email,variant,Q1\nBo,a@x.edu,1,9\nBo,A@x.edu,1,25\n", "Bo", 1},
        {"id,student,variant,number,answer\n1,Bo,1,1,25\n2,Bo,1,2,9\n", "Bo", 1},
    };
    for (size_t i = 0; i < RF_COUNT(CASES); i++) {
        roof_report *report = graded(CASES[i].table, "student");
        assert_int_equal(roof_value_count(roof_report_results(report)), CASES[i].students);
        assert_string_equal(text_at(report, "0.student"), CASES[i].first);
        assert_true(number_at(report, "0.correct") == 1);
        roof_report_free(report);
    }
}

static void every_column_is_accounted_for(void **state) {
    (void)state;
    roof_report *report = graded("student,variant,Q1,Q2,Q3,The fourth,Q5,Q6\nBo,1,,,,8,,\n", NULL);
    char *text = rendered(report, "text");
    assert_contains(text, "some questions have no column, and so earn no mark: '4'");
    assert_contains(text, "some columns are not used: 'The fourth'");
    roof_text_free(text);
    roof_report_free(report);
    assert_refused(
        grade(KEY, "student,variant,Response 1,Answer 1\nBo,1,2,3\n", NULL, &report, &error),
        "both give question 1");
    report =
        graded("student,variant,Q1,Q4\nBo,1,25,8\nstudent,variant,Q4,Q1\nAl,1,8,25\n", "student");
    assert_true(number_at(report, "1.correct") == 2);
    roof_report_free(report);
}

static void headings_are_read_as_forms_export_them(void **state) {
    (void)state;
    static const char *const TABLES[] = {
        "Timestamp,Email Address,Your name,Variant number,2. Ridge\n9:00,a@b,007,1,5.14\n",
        "Last name,First name,Email address,Variant,Response 2\nLi,Bo,007,1,5.14\n",
        "Name,Student ID,Sheet,Q2 (ms)\nBo,007,variant-001.html,5.14\n",
        "student,variant,Q2 answer,Q2 score\n007,1,5.14,1\n",
        "student,variant,Points - Q2,Answer to question 2\n007,1,0,5.14\n",
        "student,variant,2. Ridge,2. Ridge [Score],2. Ridge [Feedback]\n007,1,5.14,1 / 1,Good\n",
        "name,student,variant,question,answer\nBo,007,1,2,5.14\n",
        "student,variant,number,question,answer\n007,1,2,How long?,5.14\n",
    };
    for (size_t i = 0; i < RF_COUNT(TABLES); i++) {
        roof_report *report = graded(TABLES[i], NULL);
        assert_int_equal(roof_value_count(roof_report_results(report)), 1);
        assert_string_equal(text_at(report, "0.student"), "007");
        assert_string_equal(text_at(report, "0.outcome"), "correct");
        roof_report_free(report);
    }
}

static void unreadable_rows_are_listed(void **state) {
    (void)state;
    static const char *const WHY[] = {"no question 9 in variant 2", "variant 'x'", "no student",
                                      "not closed", "more cells"};
    roof_report *report = graded(CLASS, NULL);
    const roof_value *rows = roof_value_find(roof_report_summary(report), "unreadable");
    assert_int_equal(roof_value_count(rows), RF_COUNT(WHY));
    for (size_t i = 0; i < RF_COUNT(WHY); i++) {
        const roof_value *row = roof_value_at(rows, i);
        assert_contains(roof_value_text(roof_value_find(row, "feedback")), WHY[i]);
        assert_true(roof_value_number(roof_value_find(row, "line")) == (double)i + 7);
    }
    assert_int_equal(roof_value_type(roof_value_find(roof_report_results(report), "5.correct")),
                     ROOF_TYPE_UNKNOWN);
    roof_report_free(report);
}

static void a_form_may_have_a_column_for_each_question(void **state) {
    (void)state;
    roof_report *report =
        graded("Timestamp;Name;Variant;Q2;Question 1\nMonday;Bo;2;1,04;49\n", NULL);
    assert_true(number_at(report, "0.number") == 2 && number_at(report, "0.correct") == 1);
    assert_true(number_at(report, "1.number") == 1 && number_at(report, "1.correct") == 1);
    roof_report_free(report);
}

static void a_key_may_mix_decimal_marks(void **state) {
    (void)state;
    roof_report *report = NULL;
    assert_ok(grade(HEADER "1,1,1,t,0.25,share,%,\"0,1\",,0.5,Twice.\n", ANSWERS "s,1,1,27\n", NULL,
                    &report, &error));
    assert_true(number_at(report, "0.correct") == 1 && number_at(report, "0.expected") == 0.25);
    roof_report_free(report);
}

static void names_stay_text(void **state) {
    (void)state;
    roof_report *report = graded(ANSWERS "=1+1,1,1,@SUM(A1)\n<b>,1,1,25\n", NULL);
    char *csv = rendered(report, "csv"), *html = rendered(report, "html");
    assert_contains(csv, "\"'=1+1\",1,1,occupancy,\"'@SUM(A1)\"");
    assert_lacks(html, "<b>");
    roof_text_free(csv);
    roof_text_free(html);
    roof_report_free(report);
}

static void bad_files_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {CLASS, KEY, "comes before the answers"},
        {HEADER "2,1,1,banks,8,ways,ways,0,,,\n", CLASS, "key:2: key_format is 2"},
        {HEADER "1,1,1,t,8,ways,ways,0,,,\n1,1,1,t,8,ways,ways,0,,,\n", CLASS, "key:3: question 1"},
        {HEADER "1,1,1,t,eight,ways,ways,0,,,\n", CLASS, "key:2: answer"},
        {HEADER "1,1,1,t,8,s,GB,0,,,\n", CLASS, "does not go with"},
        {HEADER "1,1,1,t,compute,choice,choice,0,b|memory,,\n", CLASS, "change both"},
        {HEADER "1,1,1,t,memory,choice,choice,0,b,,\n", CLASS, "letter and name"},
        {KEY, "student,number,answer\ns,1,1\n", "no column 'variant'"},
        {KEY, "student,variant,number\ns,1,1\n", "'number' and 'answer'"},
        {KEY, "variant,number,answer\n1,1,1\n", "no column 'student'"},
        {KEY, ANSWERS, "no rows"},
    };
    roof_report *report = NULL;
    for (size_t i = 0; i < RF_COUNT(CASES); i++)
        assert_refused(grade(CASES[i][0], CASES[i][1], NULL, &report, &error), CASES[i][2]);
    assert_refused(grade(KEY, CLASS, "studnet", &report, &error), "'student'");
}

static roof_status grade_class(const void *answers, roof_report **report, roof_error *cause) {
    return grade(KEY, answers, NULL, report, cause);
}

static void the_report_is_robust(void **state) {
    (void)state;
    assert_robust(grade_class, CLASS);
    assert_robust(grade_class, "student,variant,1,2,3\nI,1,25,4.79,IT IS MEMORY\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_read_as_people_type_them),
        cmocka_unit_test(totals_count_every_question_set),
        cmocka_unit_test(a_student_may_spell_a_name_in_two_ways),
        cmocka_unit_test(namesakes_with_other_ids_stay_two),
        cmocka_unit_test(every_column_is_accounted_for),
        cmocka_unit_test(headings_are_read_as_forms_export_them),
        cmocka_unit_test(unreadable_rows_are_listed),
        cmocka_unit_test(a_form_may_have_a_column_for_each_question),
        cmocka_unit_test(a_key_may_mix_decimal_marks),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(bad_files_are_refused),
        cmocka_unit_test(the_report_is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
