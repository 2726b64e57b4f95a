/* The report of marked answers. */
#include <roof/worksheet.h>

#include "base/sized.h"
#include "report/report.h"
#include "worksheet/tally.h"

enum { BY_ANSWER, BY_STUDENT, BY_TOPIC };
enum { SHOWN_MISTAKES = 40, SHOWN_SLIPS = 5, EXPLAINED_ANSWERS = 50 };

static const char *const GROUPINGS[] = {"answer", "student", "topic", NULL};

/* By rf_outcome. */
static const char *const OUTCOMES[] = {"correct", "slip", "wrong", "blank", "unreadable", NULL};
static const char *const USUAL_FEEDBACK[] = {"Correct.", "", "That is not the expected answer.",
                                             "No answer.", ""};

typedef struct grader {
    roof_report *report;
    roof_value *summary;
    size_t by;
    rf_key key;
    rf_responses responses;
    rf_class_tally tally;
    const char **topics; /* the key's, ending in NULL; the report owns them */
} grader;

static const char *feedback_of(const rf_response *row) {
    return row->marking.feedback ? row->marking.feedback : USUAL_FEEDBACK[row->marking.outcome];
}

static const char *show_expected(const grader *g, const rf_scheme *scheme) {
    if (!rf_is_choice(scheme))
        return rf_phrase(g->summary, "%s", rf_show_as_asked(scheme, scheme->answer.number).text);
    return rf_phrase(g->summary, "(%.*s) %.*s", RF_STR_ARGS(rf_spelling(&scheme->answer, 0)),
                     RF_STR_ARGS(rf_spelling(&scheme->answer, 1)));
}

static void add_answer(grader *g, const rf_response *row, bool counted) {
    const rf_scheme *scheme = row->entry ? &row->entry->scheme : NULL;
    rf_outcome outcome = row->marking.outcome;
    roof_value *result = rf_result(g->report);
    rf_omit(result);
    rf_text(result, "student", NULL, row->student);
    rf_number(result, "variant", NULL, ROOF_UNIT_COUNT, row->variant);
    rf_number(result, "number", NULL, ROOF_UNIT_COUNT, row->number);
    rf_vocabulary(
        rf_text(result, "topic", NULL, row->entry ? g->topics[row->entry->topic_index] : NULL),
        g->topics);
    rf_text(result, "answer", NULL, row->typed);
    if (outcome == RF_UNREADABLE)
        rf_text(result, "correct", NULL, NULL);
    else
        rf_boolean(result, "correct", NULL, outcome == RF_CORRECT);
    rf_vocabulary(rf_text(result, "outcome", NULL, OUTCOMES[outcome]), OUTCOMES);
    if (scheme && rf_is_choice(scheme))
        rf_textf(result, "expected", NULL, "%.*s", RF_STR_ARGS(rf_spelling(&scheme->answer, 1)));
    else
        rf_number(result, "expected", NULL, scheme ? rf_scheme_unit(scheme) : ROOF_UNIT_NUMBER,
                  scheme ? scheme->answer.number : ROOF_UNKNOWN);
    rf_text(result, "unit", NULL, scheme ? scheme->unit : NULL);
    rf_text(result, "feedback", NULL, feedback_of(row));
    rf_boolean(result, "counted", NULL, counted);
    rf_number(result, "line", NULL, ROOF_UNIT_COUNT, (double)row->line);
}

static void add_total(const grader *g, roof_value *record, const rf_score *total, bool is_student) {
    if (is_student)
        rf_text(record, "student", "Student", total->name);
    else
        rf_vocabulary(rf_text(record, "topic", "Topic", total->name), g->topics);
    if (is_student)
        rf_number(record, "variant", g->key.variants.keys.count > 1 ? "Variant" : NULL,
                  ROOF_UNIT_COUNT, total->sheets == 1 ? total->variant : ROOF_UNKNOWN);
    rf_number(record, "correct", "Correct", ROOF_UNIT_COUNT, (double)total->correct);
    rf_number(record, "questions", "Of", ROOF_UNIT_COUNT, (double)total->questions);
    rf_number(record, "score", "Score", ROOF_UNIT_SHARE,
              total->questions ? (double)total->correct / (double)total->questions : ROOF_UNKNOWN);
    rf_number(record, "unreadable", g->tally.all.unreadable ? "Unreadable" : NULL, ROOF_UNIT_COUNT,
              (double)total->unreadable);
}

static void add_totals(grader *g, size_t by, const rf_score *totals, size_t count) {
    bool students = by == BY_STUDENT, shown = g->by == BY_ANSWER || g->by == by;
    const char *label = students ? "By student" : "By topic";
    roof_value *list = rf_list(g->summary, students ? "students" : "topics", shown ? label : NULL);
    for (size_t i = 0; i < count; i++) {
        add_total(g, rf_record(list, NULL, NULL), &totals[i], students);
        if (g->by == by) {
            roof_value *result = rf_result(g->report);
            rf_omit(result);
            add_total(g, result, &totals[i], students);
        }
        if (totals[i].namesake)
            rf_warn(g->report, "'%s' and '%s' are marked as two students; are they one?",
                    totals[i].namesake, totals[i].name);
        if (totals[i].sheets > 1)
            rf_ledger_skip(rf_report_ledger(g->report), NULL, 0, rf_str_of(totals[i].name),
                           "some names answered several variants and are marked on all of them; if "
                           "students share a name, add a column 'student id'");
    }
}

static void add_unreadable(grader *g) {
    roof_value *list = rf_optional(rf_list(g->summary, "unreadable", "To mark by hand"));
    for (size_t i = 0; i < g->responses.rows.count; i++) {
        const rf_response *row = &g->responses.rows.items[i];
        if (row->marking.outcome != RF_UNREADABLE)
            continue;
        roof_value *record = rf_record(list, NULL, NULL);
        rf_number(record, "line", "Line", ROOF_UNIT_COUNT, (double)row->line);
        rf_text(record, "student", "Student", row->student);
        rf_number(record, "number", "No.", ROOF_UNIT_COUNT, row->number);
        rf_text(record, "answer", "Answer", row->typed);
        rf_text(record, NULL, "Expected", row->entry ? show_expected(g, &row->entry->scheme) : "");
        rf_text(record, "feedback", "Why", feedback_of(row));
    }
}

static void add_mistakes(grader *g) {
    roof_value *list =
        rf_at_most(rf_optional(rf_list(g->summary, NULL, "Wrong answers")), SHOWN_MISTAKES);
    for (size_t i = 0; i < g->responses.rows.count; i++) {
        const rf_response *row = &g->responses.rows.items[i];
        rf_outcome outcome = row->marking.outcome;
        if (!g->tally.counted[i] || (outcome != RF_SLIP && outcome != RF_WRONG))
            continue;
        roof_value *record = rf_record(list, NULL, NULL);
        rf_text(record, "student", "Student", row->student);
        rf_number(record, "number", "No.", ROOF_UNIT_COUNT, row->number);
        rf_text(record, "answer", "Answer", row->typed);
        rf_text(record, "expected", "Expected", show_expected(g, &row->entry->scheme));
        rf_text(record, "feedback", "Feedback", feedback_of(row));
    }
}

typedef struct slip_count {
    const char *feedback;
    size_t count;
} slip_count;

static int commoner_first(const void *one, const void *other) {
    size_t a = ((const slip_count *)one)->count, b = ((const slip_count *)other)->count;
    return (a < b) - (a > b);
}

static void add_slips(grader *g) {
    rf_map seen = {0};
    slip_count *slips = rf_arena_new(&g->tally.arena, slip_count, g->responses.rows.count);
    bool failed = !slips;
    for (size_t i = 0; !failed && i < g->responses.rows.count; i++) {
        const rf_marking *marking = &g->responses.rows.items[i].marking;
        if (!g->tally.counted[i] || marking->outcome != RF_SLIP)
            continue;
        size_t index = rf_map_add(&seen, rf_str_of(marking->feedback));
        failed = index == RF_NOT_FOUND;
        if (!failed)
            slips[index] = (slip_count){marking->feedback, slips[index].count + 1};
    }
    size_t count = seen.keys.count;
    rf_map_free(&seen);
    if (failed || !rf_sort(slips, count, sizeof *slips, commoner_first)) {
        rf_report_out_of_memory(g->report);
        return;
    }
    const char *label = count && slips[0].count > 1 ? "The most common mistakes" : NULL;
    roof_value *list = rf_at_most(rf_list(g->summary, "slips", label), SHOWN_SLIPS);
    for (size_t i = 0; i < count; i++) {
        roof_value *record = rf_record(list, NULL, NULL);
        rf_number(record, "count", "Times", ROOF_UNIT_COUNT, (double)slips[i].count);
        rf_text(record, "feedback", "Mistake", slips[i].feedback);
    }
}

static void add_steps(grader *g) {
    size_t explained = 0;
    for (size_t i = 0; i < g->responses.rows.count && explained < EXPLAINED_ANSWERS; i++) {
        const rf_response *row = &g->responses.rows.items[i];
        if (!row->entry || isnan(row->marking.number))
            continue;
        const rf_scheme *scheme = &row->entry->scheme;
        explained++;
        rf_step(g->summary, "%s, %.0f: '%s' reads as %s, which is %s from %s; the tolerance is %s",
                row->student, row->number, row->typed,
                rf_show_as_asked(scheme, row->marking.number).text,
                RF_SHOW(round(1e3 * fabs(row->marking.number / scheme->answer.number - 1)) / 1e3,
                        SHARE),
                show_expected(g, scheme), RF_SHOW(scheme->tolerance, SHARE));
    }
    rf_step(g->summary, "score = correct / questions set = %zu / %zu", g->tally.all.correct,
            g->tally.all.questions);
}

static void add_headline(grader *g) {
    const rf_class_tally *tally = &g->tally;
    const rf_score *all = &tally->all;
    const char *score = "";
    if (all->questions)
        score = rf_phrase(g->summary, " (%s)",
                          RF_SHOW((double)all->correct / (double)all->questions, SHARE));
    rf_headline(g->summary, "%zu student%s: %zu of %zu answers correct%s.", tally->student_count,
                rf_plural(tally->student_count), all->correct, all->questions, score);
    const rf_score *weakest = NULL;
    for (const rf_score *topic = tally->topics; topic < tally->topics + tally->topic_count; topic++)
        if (topic->correct < topic->questions &&
            (!weakest || topic->correct * weakest->questions < weakest->correct * topic->questions))
            weakest = topic;
    if (weakest && tally->topic_count > 1 && weakest->questions > 1)
        rf_advice(g->summary, "The topic to go over first is %s, with %zu of %zu answers correct.",
                  weakest->name, weakest->correct, weakest->questions);
    if (all->unreadable)
        rf_warn(g->report, "%zu answer%s could not be read, and earned no mark", all->unreadable,
                rf_plural(all->unreadable));
    if (tally->replaced)
        rf_warn(g->report, "%zu answer%s given again in a later row; the last one counts",
                tally->replaced, tally->replaced == 1 ? " is" : "s are");
}

static roof_status list_topics(grader *g, roof_error *error) {
    rf_arena *arena = rf_value_arena(g->summary);
    g->topics = arena ? rf_arena_new(arena, const char *, g->tally.topic_count + 1) : NULL;
    if (!g->topics)
        return rf_fail_memory(error);
    for (size_t i = 0; i < g->tally.topic_count; i++)
        g->topics[i] = rf_arena_copy(arena, rf_str_of(g->tally.topics[i].name));
    g->topics[g->tally.topic_count] = NULL;
    return ROOF_OK;
}

static roof_status grade(grader *g, const roof_grade_query *query, roof_error *error) {
    if (query->by)
        RF_TRY(roof_name_parse(query->by, "grouping", GROUPINGS, &g->by, error));
    RF_TRY(rf_key_read(query->key, &g->key, rf_report_ledger(g->report), error));
    RF_TRY(rf_responses_read(query->answers, &g->key, &g->responses, rf_report_ledger(g->report),
                             error));
    RF_TRY(rf_tally_count(&g->key, &g->responses, &g->tally, error));
    RF_TRY(list_topics(g, error));
    add_headline(g);
    for (size_t i = 0; g->by == BY_ANSWER && i < g->responses.rows.count; i++)
        add_answer(g, &g->responses.rows.items[i], g->tally.counted[i]);
    add_totals(g, BY_STUDENT, g->tally.students, g->tally.student_count);
    add_totals(g, BY_TOPIC, g->tally.topics, g->tally.topic_count);
    add_slips(g);
    if (g->by == BY_ANSWER)
        add_mistakes(g);
    add_unreadable(g);
    add_steps(g);
    return ROOF_OK;
}

roof_status roof_grade_report(const roof_grade_query *query, roof_report **report,
                              roof_error *error) {
    if (report)
        *report = NULL;
    roof_grade_query ours = roof_grade_query_init();
    RF_TRY(rf_sized_read(&ours, query, error));
    if (!ours.key || !ours.answers || !report)
        return rf_fail_null(error);
    grader g = {rf_report_new("grade")};
    g.summary = rf_summary(g.report);
    roof_status status = grade(&g, &ours, error);
    rf_arena_free(&g.tally.arena);
    rf_responses_free(&g.responses);
    rf_key_free(&g.key);
    return rf_report_finish(g.report, status, report, error);
}
