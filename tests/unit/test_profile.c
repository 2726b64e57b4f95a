/* Reading Nsight Compute's output. Each fixture is written here after a form that it prints. */
#include "profile_support.h"

static void reads_todays_text(void **state) {
    (void)state;
    assert_ok(read_text(
        "==PROF== Connected to process 1\nDuration us 999\nMemory Throughput: 3 %\n" KERNEL_LINE
            SECTION("GPU Speed Of Light Throughput", "    Elapsed Cycles         cycle   2,000\n"
                                                     "    Memory Throughput          %   40.00\n"
                                                     "    Duration                  us    2.07\n"
                                                     "    L1/TEX Cache Throughput    %   80.00\n"
                                                     "    SM Active Cycles       cycle   1,000\n")
                SECTION("Memory Workload Analysis", "    Memory Throughput    Gbyte/s  100.00\n")
                    SECTION("Launch Statistics",
                            "    Static Shared Memory Per Block Kbyte/block 4.22\n"
                            "    Waves Per SM                    0.25\n")));
    assert_launches(1);
    assert_string_equal(roof_profiles_kernel(profiles, 0), "k(float *)");
    assert_true(roof_profiles_fact(profiles, 0, "time") == 2.07e-6);
    assert_fact(0, "memory_throughput", 0.4);
    assert_fact(0, "l1_throughput", 0.4); /* 80% of half the cycles */
    assert_fact(0, "dram_bytes", 207e3);
    assert_fact(0, "static_shared", 4224);
    assert_fact(0, "waves", 0.25);
    assert_fact(0, "blocks", 128);
    assert_int_equal(roof_profiles_origin(profiles, 0, "time"), ROOF_ORIGIN_MEASURED);
    assert_int_equal(roof_profiles_origin(profiles, 0, "dram_bytes"), ROOF_ORIGIN_DERIVED);
    assert_int_equal(roof_profiles_origin(profiles, 0, "registers"), ROOF_ORIGIN_MISSING);
    assert_missing(0, "no_such_fact");
    assert_missing(1, "time");
    assert_int_equal(profiles->ledger.entries.count, 0);
}

static void reads_old_names_in_any_locale(void **state) {
    (void)state;
    assert_ok(read_text("  _Z3addPf, 2020-Mar-01 10:00:00, Context 1, Stream 7\n" SECTION(
        "GPU Speed Of Light", "    Elapsed Cycles         cycle   4.000\n"
                              "    SOL FB                     %   12,50\n"
                              "    SM [%]                     %    7,25\n"
                              "    Memory [%]                 %   12,50\n"
                              "    Duration             msecond    1,50\n"
                              "    SM Active Cycles  cycle  1 000,00\n")));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "add(float*)");
    assert_fact(0, "dram_throughput", 0.125);
    assert_fact(0, "compute_throughput", 0.0725);
    assert_fact(0, "time", 1.5e-3);
    assert_fact(0, "sm_active", 0.25); /* 4.000 came before the comma showed itself */
}

static void a_summary_gives_its_average(void **state) {
    (void)state;
    assert_ok(read_text("  a (2, 1, 1)x(8, 1, 1), Device 0, CC 8.9, Invocations 4\n"
                        "    Duration  us  1.00 1,005.00 3.00\n"
                        "  b, Block Size 256, Grid Size 32, Device 0, 12 invocations\n"
                        "    gpu__time_duration.sum  msecond  1.000000  9.000000  2.500000\n"));
    assert_fact(0, "time", 3e-6);
    assert_fact(1, "time", 2.5e-3);
    assert_fact(1, "threads", 256);
    assert_int_equal(profiles->launches.items[1].invocations, 12);
    assert_ok(read_text("Kernel Name,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
                        "a,9,Duration,us,1,9,4\nb,2,Duration,us,1,9,5\n"));
    assert_fact(1, "time", 5e-6);
}

static void reads_csv_pages(void **state) {
    (void)state;
    assert_ok(read_text("a stray \" quote\n" DETAILS_HEADER
                        "\"0\",\"f<1, 2>(int)\",\"gpu__time_duration.sum\",\"ns\",\"85,000\"\n"
                        "\"0\",\"f<1, 2>(int)\",\"dram__bytes_op_read.sum\",\"Mbyte\",\"1.50\"\n"
                        "\"1\",\"f<1, 2>(int)\",\"gpu__time_duration.sum\",\"ns\",\"n/a\"\n"));
    assert_launches(2);
    assert_fact(0, "time", 85e-6);
    assert_fact(0, "dram_read_bytes", 1.5e6);
    assert_missing(0, "dram_bytes"); /* the writes are not known */
    assert_missing(1, "time");

    assert_ok(read_text("ID;Kernel Name;Grid Size;gpu__time_duration.sum;launch__sm_count\n"
                        ";;;ms;SM\n0;a;(4, 4, 1);0,25;20\n1;a;(8, 1, 1);1,5;20\n"));
    assert_fact(0, "time", 0.25e-3);
    assert_fact(0, "blocks", 16);
    assert_fact(1, "time", 1.5e-3);
}

static void reads_the_windows_exports(void **state) {
    (void)state;
    static const char *const forms[] = {
        "ID,Function Name,Device Name,Duration [usecond],Block Size [block],Memory Throughput [%]\n"
        "0,k,Tesla T4,\"1,250.5\",\"   32,    8,    1\",40\n",
        "ID,0\nFunction Name,k\nDevice Name,Tesla T4\nBlock Size [block],\"   32,    8,    1\"\n"
        "gpu__time_duration.sum [ms],1.2505\ninst_executed [inst],\"1,024 {16}\"\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        assert_ok(read_text(forms[i]));
        assert_launches(1);
        assert_fact(0, "time", 1.2505e-3);
        assert_fact(0, "threads", 256);
        assert_string_equal(profiles->launches.items[0].device, "Tesla T4");
    }
    assert_fact(0, "warp_instructions", 1024);
}

#define SOURCE_PAGE \
    "\"File Path\",\"a.cu\"\n" SOURCE_HEADER \
    "\"7\",\"asm(\"ld\", \"x\");\n\",\"-\",\"-\",\"9\",\"5\",\"64\",\"8\",\"8\",\"1\"\n" \
    "\"\",\"\",\"0x10\",\"LDG R0\",\"9\",\"5\",\"64\",\"8\",\"8\",\"1\"\n" \
    "\"File Path\",\"b.h\"\n" SOURCE_HEADER \
    "\"3\",\"x = y;\",\"-\",\"-\",\"2\",\"5\",\"8\",\"8\",\"0\",\"2\"\n"

static void reads_the_source_page(void **state) {
    (void)state;
    assert_ok(read_text(SOURCE_PAGE SOURCE_PAGE));
    assert_launches(2);
    assert_fact(1, "sector_ratio", 4.5);
    const rf_profile *launch = &profiles->launches.items[0];
    assert_int_equal(launch->line_count, 2);
    assert_string_equal(launch->lines[0].text, "asm(\"ld\", \"x\");");
    assert_int_equal(launch->lines[0].stall, RF_STALL_LONG_SCOREBOARD);
    assert_string_equal(launch->lines[1].file, "b.h");
    assert_int_equal(launch->lines[1].line, 3);
}

static void merges_files_about_one_launch(void **state) {
    (void)state;
    const char *timed = KERNEL_LINE "Duration us 100\n" KERNEL_LINE "Duration us 200\n";
    assert_ok(read_both(timed, SOURCE_PAGE));
    assert_launches(2);
    assert_fact(0, "sector_ratio", 4.5);
    assert_missing(1, "sector_ratio");
    assert_ok(read_both(timed, DETAILS_HEADER "0,void k,Duration,us,102\n0,void k,SM,%,5\n"));
    assert_launches(2);
    assert_fact(0, "compute_throughput", 0.05);
    assert_ok(read_both(SOURCE_PAGE "[1] app@host\n" KERNEL_LINE "Duration us 100\n", SOURCE_PAGE));
    assert_launches(2);
    assert_fact(1, "sector_ratio", 4.5); /* not the first, which has its lines */
    /* The same metrics with another time are another launch, however close. */
    assert_ok(read_both(timed, KERNEL_LINE "Duration us 99\n"));
    assert_launches(3);
}

static void keeps_what_a_damaged_file_holds(void **state) {
    (void)state;
    assert_ok(read_text(KERNEL_LINE "    Section: GPU Speed Of Light\n" RULE
                                    "    SM [%]                     %   12.50\n"
                                    "    Duration                  us   1"));
    assert_fact(0, "compute_throughput", 0.125);
    assert_missing(0, "time");
    assert_warned("test:5: the file is cut short");
    assert_ok(read_text(KERNEL_LINE SECTION(
        "Source Counters", "Duration  us  50\n") "    OPT   This kernel has uncoalesced global "
                                                 "accesses, for a total of 3 too many\n"
                                                 "          of the total 40"));
    assert_missing(0, "sector_ratio");
    assert_warned("the file is cut short");
    assert_ok(read_text(DETAILS_HEADER "0,k,SM,%,5\n\"0\",\"k\",\"Duration\",\"us\",\"12"));
    assert_missing(0, "time");
    assert_warned("test:3: the file is cut short");
    assert_ok(read_text(KERNEL_LINE "Duration nsecond (!) nan\nRegisters Per Thread 0\n"));
    assert_missing(0, "registers");
    assert_warned("a launch failed");
    assert_ok(read_text("SM % 5\nDuration 12\n"));
    assert_missing(0, "time");
    assert_warned("test:2: the unit of a value is missing");
}

static void says_why_there_are_no_metrics(void **state) {
    (void)state;
    assert_refused(read_text("==ERROR== ERR_NVGPUCTRPERM - no\n"), "`roofcalc predict`");
    assert_refused(read_text("==PROF== Connected\n==WARNING== No kernels were profiled.\n"),
                   "profiled no kernels");
    assert_refused(read_text("==PROF== Report: /tmp/a.ncu-rep\n"), "went to the .ncu-rep");
    assert_refused(read_text("==ERROR== The application returned 9.\n"), "returned 9");
    assert_refused(read_text("Time (%)  Total Time (ns)  Num Calls  Name\n"), "timeline");
    assert_refused(read_text("SM 80\nCompute 8.6\n"), "not Nsight Compute output");
    assert_refused(read_text(""), "empty");
    assert_null(profiles);
}

static void refuses_too_many_launches(void **state) {
    (void)state;
    rf_buffer text = {0};
    rf_buffer_repeat(&text, "Duration us 1\n", RF_PROFILE_MAX_LAUNCHES);
    assert_ok(read_text(rf_buffer_text(&text)));
    rf_buffer_puts(&text, "Duration us 1\n");
    assert_int_equal(read_text(rf_buffer_text(&text)), ROOF_ERROR_LIMIT);
    rf_buffer_free(&text);
}

static void notices_a_cut_between_rows(void **state) {
    (void)state;
    assert_ok(read_text(DETAILS_HEADER "0,k,Duration,us,5\n0,k,Memory [%],%,40\n"
                                       "1,k,Duration,us,6\n"));
    assert_launches(2);
    assert_warned("cut short");
    /* Another run with other metrics is whole. */
    assert_ok(read_text(DETAILS_HEADER "0,k,Duration,us,5\n0,k,Memory [%],%,40\n"
                                       "1,k,Grid Size,,6\n"));
    assert_int_equal(profiles->ledger.entries.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_todays_text),
        cmocka_unit_test(reads_old_names_in_any_locale),
        cmocka_unit_test(a_summary_gives_its_average),
        cmocka_unit_test(reads_csv_pages),
        cmocka_unit_test(reads_the_windows_exports),
        cmocka_unit_test(reads_the_source_page),
        cmocka_unit_test(merges_files_about_one_launch),
        cmocka_unit_test(keeps_what_a_damaged_file_holds),
        cmocka_unit_test(says_why_there_are_no_metrics),
        cmocka_unit_test(refuses_too_many_launches),
        cmocka_unit_test(notices_a_cut_between_rows),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    roof_profiles_free(profiles);
    return failed;
}
