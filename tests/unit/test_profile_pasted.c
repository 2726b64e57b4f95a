/* Reading profiles as people paste and retype them. */
#include "profile_support.h"

static void reads_fragments(void **state) {
    (void)state;
    static const char *const forms[] = {
        "Memory Throughput  [%]  21.5  |====  |\nDuration  [us]  310.0\n",
        "| Memory [%] | % | 21.5 |\n| Duration | usecond | 310 |\n",
        "- Memory Throughput: 21.5%\n- Duration: 310 µs\n",
        "Memory Throughput 21.5%\nDuration 310 microseconds\n",
        "Memory Throughput,21.5%\nDuration,310’000 ns\n",
        "// memory throughput % 21.5\n// duration ms 0.31",
        "Metric Name\tMetric Unit\tMetric Value\nMemory Throughput\t%\t21,5\nDuration\tus\t310\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        assert_ok(read_text(forms[i]));
        assert_launches(1);
        assert_fact(0, "memory_throughput", 0.215);
        assert_fact(0, "time", 310e-6);
    }
    assert_ok(read_text("Duration us 1\nSM [%] % 5\nDuration us 2\nSM [%] % 6\n"));
    assert_launches(2);
    assert_fact(1, "compute_throughput", 0.06);
}

static void reads_past_the_margin_of_a_log(void **state) {
    (void)state;
    assert_ok(read_text("9:59 [rank 0]" KERNEL_LINE "9:59 [rank 0]  Section: Launch Statistics\n"
                        "10:00 [rank 12]  Duration  us  5\n10:00 [rank 12]  # SMs  SM  82\n"));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "k(float *)");
    assert_fact(0, "time", 5e-6);
    assert_fact(0, "sms", 82);
    /* A heading in Markdown is no margin. */
    assert_ok(read_text("# Section: Launch Statistics\nDuration  us  5\n# SMs  SM  82\n"));
    assert_fact(0, "sms", 82);
}

static void reads_what_people_keep_of_a_profile(void **state) {
    (void)state;
    assert_ok(read_text("rows(float *, int)\nDuration  ms  6.5\n\n"
                        "columns (8, 1, 1)x(64, 1, 1)\n| **Duration** | ms | **2.5** |\n"));
    assert_launches(2);
    assert_string_equal(roof_profiles_kernel(profiles, 0), "rows(float *, int)");
    assert_string_equal(roof_profiles_kernel(profiles, 1), "columns");
    assert_fact(1, "time", 2.5e-3);
    assert_fact(1, "threads", 64);

    assert_ok(read_text("Compute (SM) Throughput [%]\t12.5\tDuration [usecond]\t45\n"));
    assert_fact(0, "compute_throughput", 0.125);
    assert_fact(0, "time", 45e-6);
}

static void reads_tables_of_several_launches(void **state) {
    (void)state;
    static const char *const forms[] = {
        "| Metric | before | after |\n|---|---|---|\n| Duration | 4.10 ms | 1200 us |\n"
        "| Memory Throughput | 22.0% | **88.0%** |\n",
        "| | Unit | before | after |\n| Duration | ms | 4,10 | 1,20 |\n| Memory [%] | % | 22 | 88 "
        "|\n",
        "Metric\tbefore\tafter\nDuration [ms]\t4.1\t1.2\nMemory Throughput (%)\t22\t88\n",
        "Metric Name,Metric Unit,before,after\nDuration,ms,4.1,1.2\nMemory Throughput,%,22,88\n",
        "                   before   after\nDuration    ms     4.1      1.2\nGrid Size   8   8\n\n"
        "Memory Throughput  %  22  88\n",
        "| Kernel | Duration (ms) | Memory Throughput |\n|--|--|--|\n| before | 4.1 | 22% |\n"
        "| after | 1.2 | 88% |\n",
        "Version;Duration [us];Memory [%]\nbefore;4100;22\nafter;1200;88\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        assert_ok(read_text(forms[i]));
        assert_launches(2);
        assert_string_equal(roof_profiles_kernel(profiles, 1), "after");
        assert_fact(0, "time", 4.1e-3);
        assert_fact(1, "time", 1.2e-3);
        assert_fact(1, "memory_throughput", 0.88);
        assert_int_equal(profiles->ledger.entries.count, 0);
    }
    assert_ok(read_text("Duration: 4.1 ms -> 1.2 ms\nMemory Throughput: 22% -> 88%\n"));
    assert_fact(1, "memory_throughput", 0.88);
    assert_ok(read_text("|Metric|a|b|c|Speedup|\n|Duration|4 ms|2 ms|1 ms|4x|\n|SM|5%|-|7%||\n"));
    assert_launches(3);
    assert_missing(1, "compute_throughput");
    assert_fact(2, "compute_throughput", 0.07);
    assert_warned("'Speedup'");
    /* The first rows may be of no use, or incomplete. */
    assert_ok(read_text("|Metric|a|b|\n|-|-|-|\n|Loops|3|4|\n|SM|n/a|7%|\n|Duration|4 ms|2 ms|\n"));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "a");
    assert_fact(0, "time", 4e-3);
    assert_fact(1, "compute_throughput", 0.07);
    assert_ok(read_text("|Metric|Value|Why|\n|Duration|4 ms|too slow|\n|SM|5%|idle|\n"));
    assert_launches(1);
    assert_int_equal(profiles->ledger.entries.count, 0);
}

static void drops_nothing_in_silence(void **state) {
    (void)state;
    static const struct {
        const char *text, *warning;
        bool is_gap;
    } cases[] = {
        {"Duration us 5\nMem. busy 40%\n", "uses: 'Mem. busy'"},
        {"Duration us 5\nMemory Throughput 40\n", "without a % sign"},
        {"Duration us 5 7\n", "further number that is not used", true},
        {"Duration us 5\nSM % 4\nSM % 40\n", "two values of one metric", true},
        {"Duration us 5.5\nGrid Size 4.096\n", "three decimals", true},
        {"Duration s 0.00\nSM % 4\n", "rounded to 0", true},
        {DETAILS_HEADER "0,k,SM,%,5\n0,k,Duration,ns,85,000\n", "do not match the header", true},
        {DETAILS_HEADER "0,k,SM,%,5\n0,k,Duration,ns,8x5\n", "not a number", true},
        {"Kernel Name,Duration [us],SM [%]\na,5\nb,6,7\n", "fewer cells", true},
        {"Kernel Name,Duration [us],Busy [%]\na,5,6\n", "'Busy'"},
        {SOURCE_HEADER "7,x,-,-,9,5,6 4,8,8,1\n", "is not a number", true},
        {SOURCE_HEADER "7,x,-,-,9\n8,x,-,-,9,5,64,8,8,1\n", "does not match its header", true},
        {"Duration us 5\nsm__ops_path_tensor_src_fp2.sum 5\n", "unknown type", true},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        assert_ok(read_text(cases[i].text));
        assert_warned(cases[i].warning);
        assert_int_equal(rf_ledger_has_gap(&profiles->ledger), cases[i].is_gap);
    }
    assert_refused(read_text("Duration\tms\t5,125\n"), "could be a decimal mark");
    assert_ok(read_text("Duration\tms\t5,125\nSM\t%\t4,5\n"));
    assert_fact(0, "time", 5.125e-3);
    assert_ok(read_text(SOURCE_HEADER "7,x,-,-,9,5,8’192,1'024,8,1\n"));
    assert_fact(0, "sector_ratio", 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_fragments),
        cmocka_unit_test(reads_past_the_margin_of_a_log),
        cmocka_unit_test(reads_what_people_keep_of_a_profile),
        cmocka_unit_test(reads_tables_of_several_launches),
        cmocka_unit_test(drops_nothing_in_silence),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    roof_profiles_free(profiles);
    return failed;
}
