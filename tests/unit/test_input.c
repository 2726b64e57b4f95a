#include "support/support.h"

#include "input/table.h"
#include "report/report.h"

#include <zstd.h>

#define BYTES(text) text, sizeof(text) - 1

static void test_every_encoding_gives_the_same_text(void **state) {
    static const struct {
        const char *bytes;
        size_t size;
    } forms[] = {
        {BYTES("5 µs\nb\n")},
        {BYTES("\xEF\xBB\xBF"
               "5 µs\r\nb\r\n")},
        {BYTES("5 µs\rb\r\r\n\x1A")},
        {BYTES("5\xA0\xB5s\nb\n")},
        {BYTES("\033[1;31m5\033(B\033[m µs\n\033]0;title\ab\n")},
        {BYTES("\xFF\xFE"
               "5\0 \0\xB5\0s\0\r\0\n\0b\0\n\0")},
        {BYTES("\xFE\xFF\0"
               "5\0 \0\xB5\0s\0\n\0b\0\n")},
        {BYTES("5\0 \0\xB5\0s\0\n\0b\0\n\0")},
    };
    roof_error error;
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        roof_input *input = NULL;
        assert_ok(roof_input_from_memory("test", forms[i].bytes, forms[i].size, &input, &error));
        assert_string_equal(input->text.data, "5 µs\nb\n");
        roof_input_free(input);
    }
}

static void test_what_is_not_text_is_named(void **state) {
    roof_error error;
    roof_input *input = NULL;
    assert_refused(roof_input_from_memory("a", BYTES("PK\3\4...."), &input, &error),
                   "save it as CSV");
    assert_refused(roof_input_from_memory("a", BYTES("ab\0\0cd\1"), &input, &error), "binary data");
    assert_refused(roof_input_from_memory("a", BYTES("{\n \"cells\": ["), &input, &error),
                   "notebook");
    assert_refused(roof_input_open("tests/absent", &input, &error), "tests/absent: No such file");
    assert_refused(roof_input_open("tests", &input, &error), "Is a directory");
    assert_refused(roof_input_open("/dev/zero", &input, &error), "limit of 256 MiB");
    assert_null(input);
}

static void test_a_file_for_another_command_is_sent_there(void **state) {
    static const char *const cases[][3] = {
        {".version 8.0\n.target sm_80\n", "ptx", "`roofcalc predict`"},
        {"Time (%),Total Time (ns),Num Calls,Name\n", "nsys", "`roofcalc timeline`"},
        {"ptxas info : Used 8 registers\n==PROF== Connected\n", "ncu", "`roofcalc diagnose`"},
        {"ptxas info : Used 8 registers\n", "compiler-log", "`roofcalc occupancy`"},
        {"\177ELF\2", "binary", "`roofcalc occupancy`"},
        {"\xEF\xBB\xBF {\"traceEvents\": [\"__global__\"", "torch-trace", "`roofcalc timeline`"},
        {"{\"model_type\": \"llama\"}", "model-config", "`roofcalc model`"},
        {"Dear reader\n", "text", "this is not a table"},
        {" \n", "text", "the file is empty"},
    };
    roof_error error;
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_input *input = input_of(cases[i][0]);
        assert_string_equal(roof_input_kind(input), cases[i][1]);
        assert_refused(rf_input_refuse(input, "roofline", "a table", &error), cases[i][2]);
        roof_input_free(input);
    }
}

enum { NAME, SIZE, TIME };

static roof_status add_row(const rf_table *table, void *report, roof_error *error) {
    double bytes = ROOF_UNKNOWN, time = ROOF_UNKNOWN;
    RF_TRY(rf_table_quantity(table, SIZE, ROOF_UNIT_BYTES, &bytes, error));
    RF_TRY(rf_table_quantity(table, TIME, ROOF_UNIT_SECONDS, &time, error));
    roof_value *row = rf_result(report);
    rf_textf(row, "name", "Name", "%.*s", RF_STR_ARGS(rf_table_text(table, NAME)));
    rf_number(row, "bytes", "Bytes", ROOF_UNIT_BYTES, bytes);
    rf_number(row, "time", "Time", ROOF_UNIT_SECONDS, time);
    return ROOF_OK;
}

static roof_status read_table(const void *text, roof_report **out, roof_error *error) {
    static const rf_column columns[] = {
        {"name|kernel"},
        {RF_BYTES_NAMES, true, RF_BYTES_QUALIFIERS, .unit = ROOF_UNIT_BYTES},
        RF_TIME_COLUMN(false)};
    roof_input *input = NULL;
    RF_TRY(roof_input_from_memory("test", text, strlen(text), &input, error));
    roof_report *report = rf_report_new("test");
    rf_table table;
    roof_status status = rf_table_open(&table, input, columns, RF_COUNT(columns), "test", error);
    table.ledger = rf_report_ledger(report);
    if (status == ROOF_OK)
        status = rf_table_each(&table, add_row, report, error);
    rf_table_close(&table);
    roof_input_free(input);
    return rf_report_finish(report, status, out, error);
}

static void test_tables_as_people_save_them_robustly(void **state) {
    static const char *const forms[] = {
        "name,bytes,time\n\"a \"\"b\"\"\",1500000,2.5ms\nc,8,\n",
        "My kernels, measured\n\n KERNEL , Note, Bytes ,Time (ms)\n,,,\na "
        "\"b\",\"x,\ny\",\"1,500,000\",2.5\nc,,8",
        "sep=;\r\nName;Bytes;time_ms\r\na \"b\";1.500.000;2,5\r\n# "
        "note\r\nName;Bytes;time_ms\r\nc;8;n/a\r\n",
        "seconds\tname\tbytes\n0.0025\ta \"b\"\t1.5 MB\n-\tc\t'8\n",
        "| name | bytes | time |\n|---|--:|--:|\n| a \"b\" | 1.5e6 | 2500 us |\n| c | 8 | |\n```\n",
    };
    roof_error error;
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        roof_report *report = NULL;
        assert_ok(read_table(forms[i], &report, &error));
        char *csv = rendered(report, "csv");
        assert_string_equal(csv, "name,bytes,time\n\"a \"\"b\"\"\",1500000,0.0025\nc,8,\n");
        roof_text_free(csv);
        roof_report_free(report);
    }
    assert_robust(read_table, forms[0]);
    assert_robust(read_table, forms[2]);
}

static void test_bad_tables_name_the_line(void **state) {
    static const char *const cases[][2] = {
        {"name,time\na,1s\n", "test:1: the table has no column 'bytes'"},
        {"name,byte/s\na,1\n", "the table has no column 'bytes'"},
        {"bytes,time (host)\n8,1s\n", "'time (host)' may give time"},
        {"name,bytes\n", "a header and no rows"},
        {"name,bytes\n\na,1,500\n", "test:3: the row has 3 cells and the header 2"},
        {"name,bytes\n\"a,1\nb,2\n", "test:2: a quote is not closed"},
        {"name,bytes\n\"a\nb\",1\nc,\n", "test:4: bytes has no value"},
        {"name;bytes\na;1.500\n", "test:2: bytes: '1.500' could be 1.5 or 1500"},
        {"bytes,time\n1,5\n", "needs its unit"},
        {"bytes\ttime (ms)\n8\t5,125\n", "'5,125' could be 5.13 ms or 5.13 s"},
        {"|bytes (MB)|time|\n|1,024|1s|\n", "'1,024' could be"},
        {"bytes,time (ms)\n8,2026-10-05\n", "'2026-10-05' is a date"},
        {"bytes,time (ms)\n8,10/5/26\n", "'10/5/26' is a date"},
        {"bytes,time (ms)\n8,10/5\n", "'10/5' is a date"},
        {"bytes\tname\n8.192\ta\n", "could be 8.192 or 8192"},
        {"bytes,Time (%)\n8,10\n", "'Time (%)' may give time"},
        {"bytes,time\n8,7-5 ms\n", "or a range"},
        {"bytes,CPU time (ms)\n8,1\n", "test:1: the column 'CPU time (ms)' may give time"},
        {"bytes,best of 5 (us)\n8,1\n", "'best of 5 (us)' may give time"},
        {"bytes,Mean (us),Average (us)\n8,1,1\n", "both give time"},
        {"name,bytes,time\na,8,1s\nname,size,time\n", "test:3: bytes: 'size' is not"},
        {"bytes,time,seconds\n1,1s,2\n", "'time' and 'seconds' both give time"},
    };
    roof_error error;
    roof_report *report = NULL;
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(read_table(cases[i][0], &report, &error), cases[i][1]);
}

static roof_report *table_of(const char *text) {
    roof_error error;
    roof_report *report = NULL;
    assert_ok(read_table(text, &report, &error));
    return report;
}

static const char *warning_of(const roof_report *report, size_t index) {
    return roof_value_text(roof_value_at(roof_report_warnings(report), index));
}

static void test_the_usual_spellings_give_the_same_row(void **state) {
    static const char *const forms[] = {
        "bytes,Kernel time (ms)\n8e6,2.5\n",
        "DRAM traffic [MB],Avg (ns)\n8,\"2,500,000\"\n",
        "Bytes moved,GPU time in µs\n8’000’000,2'500\n",
        "MB,ms\n8,2.5\n",
        "totalBytes,elapsedTime/ms\n8e6,2.5\n",
        "bytes,mean_latency_us\n8e6,2500\n",
        "bytes\tExecution Time (ms)\n8,000,000\t2.5\n",
        "bytes\ttime (ms)\n8.000.000\t2,500\n",
        "bytes (total),Total time (s),Avg time (ms)\n8e6,,2.5\n",
        "name,bytes,time\n,MB,[ms]\na,８,２．５\n",
        "| **bytes** | **Self CUDA time (ms)** |\n| `8e6` | **2.5** |\n",
        ",bytes,time,Notes\n0,8e6,2.5ms,slow\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        roof_report *report = table_of(forms[i]);
        assert_near(number_at(report, "0.bytes"), 8e6, 0);
        assert_near(number_at(report, "0.time"), 2.5e-3, 0);
        assert_null(warning_of(report, 0));
        roof_report_free(report);
    }
}

static void test_a_later_header_moves_columns_and_units(void **state) {
    roof_report *report = table_of("name,bytes\na,1\n\nSecond run\n\ntime (us),bytes,name\n10,2,b\n"
                                   "name,bytes,time (ms)\nc,3,10\n");
    char *csv = rendered(report, "csv");
    assert_string_equal(csv, "name,bytes,time\na,1,\nb,2,1e-05\nc,3,0.01\n");
    roof_text_free(csv);
    roof_report_free(report);
}

static void test_what_is_not_read_is_named_robustly(void **state) {
    static const struct {
        const char *table, *warning;
        roof_status gate;
    } cases[] = {
        {"bytes,grid,block,empty\n1,2,3,\n1,2,3,\n",
         "test:1: some columns are not used: 'grid', 'block'", ROOF_OK},
        {"bytes,time (ms)\n1,\"1,500\"\n2,\"2,500\"\n",
         "test:2: a comma is taken to group thousands, not to mark decimals: '1,500', '2,500' (on "
         "2 lines, up to line 3)",
         ROOF_OK},
        {"bytes,tiem\n1,2s\n", "test:1: the column 'tiem' is ignored; did you mean 'time'?",
         ROOF_UNMET},
        {"1,2s\nbytes,time\n1,2s\n", "test:1: a row of numbers above the header is not read",
         ROOF_UNMET},
        {"bytes,time\n1,2s\n10", "test:3: the file stops in the middle of a line", ROOF_UNMET},
        {"bytes,time\n1,2s\nbytes,time\n", "test:3: no rows follow this header", ROOF_UNMET},
        {"name,bytes\na,10", NULL, ROOF_OK},
        {"name,bytes\na,10\nb,20\nc,30", NULL, ROOF_OK},
        {"name,bytes\na,10\nb,20\nc,3", NULL, ROOF_UNMET},
        {"name,bytes\na,10 B", NULL, ROOF_OK},
        {"name,bytes\na,\"10\"", NULL, ROOF_OK},
        {"bytes,name\n10,a1", NULL, ROOF_OK},
        {"bytes,note\n10,slo", NULL, ROOF_OK},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = table_of(cases[i].table);
        if (cases[i].warning)
            assert_contains(warning_of(report, 0), cases[i].warning);
        assert_null(warning_of(report, cases[i].warning != NULL));
        assert_int_equal(roof_report_require(report, "bytes<100", 0, NULL), cases[i].gate);
        assert_int_equal(
            roof_report_require(report, "bytes<100", ROOF_REQUIRE_ACCEPT_ASSUMPTIONS, NULL),
            cases[i].warning ? cases[i].gate : ROOF_OK);
        roof_report_free(report);
    }
    assert_robust(read_table, cases[0].table);
}

static void test_packed_text_is_unpacked(void **state) {
    static const char text[] = "name,bytes\na,1\n";
    char packed[100];
    size_t size = ZSTD_compress(packed, sizeof packed, BYTES(text), 1);
    roof_error error;
    roof_input *input = NULL;
    assert_ok(roof_input_from_memory("a", packed, size, &input, &error));
    assert_string_equal(input->text.data, text);
    roof_input_free(input);
    assert_refused(roof_input_from_memory("a", packed, size - 1, &input, &error), "cut short");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_encoding_gives_the_same_text),
        cmocka_unit_test(test_what_is_not_text_is_named),
        cmocka_unit_test(test_a_file_for_another_command_is_sent_there),
        cmocka_unit_test(test_tables_as_people_save_them_robustly),
        cmocka_unit_test(test_bad_tables_name_the_line),
        cmocka_unit_test(test_the_usual_spellings_give_the_same_row),
        cmocka_unit_test(test_a_later_header_moves_columns_and_units),
        cmocka_unit_test(test_what_is_not_read_is_named_robustly),
        cmocka_unit_test(test_packed_text_is_unpacked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
