#include <roof/worksheet.h>

#include "command/commands.h"

static const rf_cmd_option options[] = {
    {"by", "answer|student|topic",
     "whether CSV and JSON have a row for each answer, student or topic (default: answer)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc grade examples/worksheet/key.csv examples/worksheet/answers.csv",
     "see the totals and the common mistakes"},
    {"roofcalc grade examples/worksheet/key.csv examples/worksheet/answers.csv -o feedback.csv",
     "write a row of feedback for each answer"},
    {"roofcalc grade examples/worksheet/key.csv examples/worksheet/answers.csv --by student "
     "--format csv",
     "list the marks for a gradebook"},
    {0},
};

static roof_status run(rf_cmd_call *call, roof_report **report) {
    static const char *const UNUSED[] = {"device", "peak-flops", "peak-bandwidth"};
    for (size_t i = 0; i < RF_COUNT(UNUSED); i++)
        if (rf_cmd_has(call, UNUSED[i]))
            return rf_cmd_fail(call, "--%s has no bearing on marks; the key holds them", UNUSED[i]);
    rf_cmd_words files = rf_cmd_operands(call);
    if (files.count != 2)
        return rf_cmd_fail(call, "grade takes two files: the key, and then the answers");
    roof_grade_query query = roof_grade_query_init();
    query.key = rf_cmd_input(call, files.items[0]);
    query.answers = rf_cmd_input(call, files.items[1]);
    query.by = rf_cmd_text(call, "by", NULL);
    RF_TRY(rf_cmd_status(call));
    return roof_grade_report(&query, report, rf_cmd_error(call));
}

const rf_command rf_grade_command = {
    .name = "grade",
    .summary = "marks for a spreadsheet of answers to a worksheet",
    .operands = "KEY.csv ANSWERS.csv",
    .description =
        "Marks answers as people type them (25%, 0,25, 5.1 ms, Memory bound) against the key that "
        "`roofcalc worksheet` wrote, explains common mistakes, and gives totals by student and by "
        "topic. The answers have the columns student, variant, number and answer; or student, "
        "variant and Q1, Q2 and so on. What cannot be read is listed.",
    .options = options,
    .examples = examples,
    .run = run,
};
