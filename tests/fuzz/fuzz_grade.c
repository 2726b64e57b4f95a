/* Keys and tables of answers, each beside a sound file of the other kind. */
#include <roof/worksheet.h>

#include "base/str.h"
#include "fuzz/fuzz.h"

static void grade(const roof_input *key, const roof_input *answers, const char *by) {
    roof_grade_query query = roof_grade_query_init();
    query.key = key;
    query.answers = answers;
    query.by = by;
    roof_report *report;
    roof_grade_report(&query, &report, NULL);
    fuzz_render(report);
}

static const char KEY[] =
    "key_format,variant,number,topic,answer,unit,asked_unit,tolerance,accepted,slip_1,feedback_1\n"
    "1,1,1,intensity,0.25,FLOP/B,FLOP/B,0.02,,0.5,Forgot the store.\n"
    "1,1,2,roofline,memory,choice,choice,0,b|memory|DRAM,a|compute,Too low.\n"
    "1,1,3,roofline,0.00514,s,ms,0.02,,,\n"
    "1,1,5,occupancy,0.25,share,%,0.02,,,\n"
    "1,1,7,sectors,8,sectors,sectors,0,,,\n";

static const char ANSWERS[] = "student,variant,1,2,3,4,5\nAda,1,0.33,(b) memory,5.1 ms,8-way,25%\n";

void fuzz_one(const uint8_t *data, size_t size) {
    static roof_input *key, *answers;
    if (!key) {
        key = fuzz_input((const uint8_t *)KEY, sizeof KEY - 1);
        answers = fuzz_input((const uint8_t *)ANSWERS, sizeof ANSWERS - 1);
    }
    roof_input *input = fuzz_input(data, size);
    if (!input)
        return;
    if (rf_str_contains((rf_str){(const char *)data, size}, "key_format"))
        grade(input, answers, size % 2 ? NULL : "topic");
    else
        grade(key, input, size % 2 ? NULL : "student");
    roof_input_free(input);
}
