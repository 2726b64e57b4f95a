/* The text and CSV of `nsys stats`. */
#include "support/timeline_asking.h"

#define EXAMPLE(run, trace) input_from("examples/timeline/" run "_cuda_" trace "_trace.csv")
#define API_HEADER "Time (%),Total Time (ns),Num Calls,Max (ns),Name\n"
#define KERNEL_HEADER "Time (%),Total Time (ns),Instances,Max (ns),Name\n"

static void reads_the_layout_of_2020(void **state) {
    (void)state;
    roof_report *report = answer(input_from(TIMELINE_DATA "stats_2020.txt"), NULL);
    assert_int_equal(count_at(report, "0.api"), 2);
    assert_at(report, "0.api.0.max", 0.199);
    assert_text_at(report, "0.api.0.remark", "probably start-up");
    assert_at(report, "0.kernel_time", 0.004);
    assert_at(report, "0.copies.0.bandwidth", 256e6 / 0.04);
    assert_unknown_at(report, "0.span");
    assert_unknown_at(report, "0.idle");
    assert_null(first_warning(report));
    assert_int_equal(roof_report_require(report, "findings!~host-bound", 0, NULL), ROOF_UNMET);
    roof_report_free(report);
}

static void reads_a_job_log_with_decimal_commas(void **state) {
    (void)state;
    roof_report *report = answer(input_from(TIMELINE_DATA "job.log"), NULL);
    assert_text_at(report, "0.api.0.name", "cudaMemcpy");
    assert_at(report, "0.api.0.calls", 1000);
    assert_at(report, "0.api.0.max", 0.0009);
    assert_at(report, "0.copies.0.bytes", 960e6);
    assert_contains(text_at(report, "0.kernels.0.ncu_command"), "-k blur ");
    assert_contains(text_at(report, "0.kernels.1.ncu_command"),
                    "regex:^gemm_f16_tile128x128_stage'");
    /* A thousand copies of 0.5 ms outrank ten allocations of 45 ms. */
    assert_text_at(report, "0.findings.0.id", "copy-bound");
    assert_text_at(report, "0.findings.1.id", "allocation-in-loop");
    assert_unknown_at(report, "0.findings.0.max_speedup");
    assert_null(first_warning(report));
    roof_report_free(report);
}

static void reads_traces_in_columns(void **state) {
    (void)state;
    roof_report *report = answer(input_from(TIMELINE_DATA "trace.txt"), NULL);
    assert_at(report, "0.gpu", 1);
    assert_at(report, "0.span", 0.003);
    assert_at(report, "0.copies.0.bytes", 400);
    assert_at(report, "0.kernels.0.dynamic_shared", 48 * 1024);
    /* Three blocks of 49 KiB fit in 164 KiB, and 324 blocks are then one wave on 108 SMs. */
    assert_at(report, "0.kernels.0.waves", 1);
    assert_at(report, "0.idle_causes.own_work", 0.001989);
    assert_text_at(report, "0.gaps.0.nvtx_range", "decode");
    roof_report_free(report);
}

static void reads_a_trace_whose_indentation_was_trimmed(void **state) {
    (void)state;
    roof_report *report =
        answer(input_of("Start (ns)  Duration (ns)  GrdX  Bytes (B)  Strm  Name\n"
                        " ----------  -------------  ----  ---------  ----  ------------------\n"
                        "      1,000            500              400     7  [CUDA memcpy HtoD]\n"
                        "12,000          1,000    64                7  f\n"),
               NULL);
    assert_at(report, "0.span", 12e-6);
    assert_at(report, "0.copies.0.bytes", 400);
    assert_at(report, "0.kernel_time", 1e-6);
    roof_report_free(report);
}

static void every_form_of_a_summary_gives_the_same(void **state) {
    (void)state;
    static const char *const forms[] = {
        "Time\tTotal Time\tInstances\tMax\tName\n100.0%\t1.234 ms\t1200\t2.000 μs\tf(int, int)\n",
        "Total Time (ns)  Instances  Max (ns)  Name\n\n---------------  ---------  --------  ----\n"
        "\n      1,234,000      1,200     2,000  f(int, int)\n",
        KERNEL_HEADER "100.0,1234000,1200,2000,\"f(int, int)\"\n",
        "my run\n\ntime (%);total time (ns);instances;max "
        "(ns);name\n;;;;\n100,0;1.234.000;1.200;2.000;f(int, int)\n",
        "Time (%)\tTotal Time (us)\tInstances\tMax (us)\tName\n100.0\t1,234\t1,200\t2.0\tf(int, "
        "int)\n",
        "Time (%),Total Time (ms),Instances,Max (ms),Name\n100.0,1.234,1200,0.002,\"f(int, "
        "int)\"\n",
        "+--+\n| Time (%) | Total Time (ns) | Instances | Max (ns) | Name |\n+----+----+\n"
        "| 100.0 | 1 234 000 | 1 200 | 2 000 | f(int, int) |\n+----+----+\n",
        "Time (%) Total Time (ns) Instances Max (ns) Name\n---- ---- ---- ---- ----\n"
        "100.0 1,234,000 1,200 2,000 f(int, int)\n",
        "Time (%),Total Time (ns),Instances,Max (ns),Category,Operation\n"
        "60.0,9000000,4,5000000,CUDA_API,cudaMalloc\n40.0,1234000,1200,2000,CUDA_KERNEL,\"f(int, "
        "int)\"\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        roof_report *report = answer(input_of(forms[i]), NULL);
        assert_text_at(report, "0.kernels.0.name", "f(int, int)");
        assert_at(report, "0.kernel_time", 1.234e-3);
        assert_at(report, "0.kernels.0.calls", 1200);
        assert_at(report, "0.kernels.0.max", 2e-6);
        assert_unknown_at(report, "0.copy_time");
        roof_report_free(report);
    }
}

static const char *finding_of(const char *api, const char *kernels, char *id, size_t size) {
    roof_report *report = answer(input_of(api), kernels ? input_of(kernels) : NULL);
    const char *first =
        roof_value_text(roof_value_find(roof_report_results(report), "0.findings.0.id"));
    snprintf(id, size, "%s", first ? first : "none");
    roof_report_free(report);
    return id;
}

static void totals_are_judged(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {API_HEADER "52,500000000,1000,900000,cudaMemcpy\n47,450000000,10,46000000,cudaMalloc\n"
                    "1,20000,10,3000,cudaFree\n",
         NULL, "small-copies"},
        /* With no sizes, half a millisecond on the GPU still shows that a copy is large. */
        {API_HEADER "100,510000000,1000,900000,cudaMemcpyAsync\n",
         "Time (%),Total Time (ns),Count,Max (ns),Operation\n"
         "100,500000000,1000,800000,[CUDA memcpy Host-to-Device]\n",
         "pageable-copies"},
        /* A synchronise after each long kernel costs nothing. */
        {API_HEADER
         "99,1001000000,100,11000000,cudaDeviceSynchronize\n1,500000,100,9000,cudaLaunchKernel\n",
         KERNEL_HEADER "100,1000000000,100,11000000,f\n", "gpu-bound"},
        {API_HEADER
         "60,700000,100,9000,cudaDeviceSynchronize\n40,500000,100,9000,cudaLaunchKernel\n",
         KERNEL_HEADER "100,100000,100,1100,f\n", "excess-sync"},
        {API_HEADER "100,500000,100,9000,cudaLaunchKernel\n",
         KERNEL_HEADER "100,100000,100,1100,f\n", "launch-bound"},
        /* Start-up in the first allocation, and frees that wait for kernels. */
        {API_HEADER "80,1000000000,20,55000000,cudaFree\n20,201000000,20,200000000,cudaMalloc\n"
                    "0,100000,20,9000,cudaLaunchKernel\n",
         KERNEL_HEADER "100,995000000,20,55000000,f\n", "none"},
    };
    char id[32];
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_string_equal(finding_of(cases[i][0], cases[i][1], id, sizeof id), cases[i][2]);
}

static void ceilings_lie_between_the_real_gain_and_twice_it(void **state) {
    (void)state;
    roof_report *runs[] = {answer(EXAMPLE("pageable", "gpu"), EXAMPLE("pageable", "api")),
                           answer(EXAMPLE("serial", "api"), EXAMPLE("serial", "gpu")),
                           answer(EXAMPLE("overlapped", "gpu"), EXAMPLE("overlapped", "api"))};
    assert_text_at(runs[0], "0.findings.0.id", "pageable-copies");
    assert_text_at(runs[1], "0.findings.0.id", "no-overlap");
    assert_int_equal(roof_report_require(runs[2], "findings!~no-overlap", 0, NULL), ROOF_OK);
    for (size_t i = 0; i < 2; i++) {
        double real = number_at(runs[i], "0.span") / number_at(runs[i + 1], "0.span");
        double ceiling = number_at(runs[i], "0.findings.0.max_speedup");
        assert_true(real <= ceiling && ceiling <= 2 * real);
    }
    for (size_t i = 0; i < RF_COUNT(runs); i++)
        roof_report_free(runs[i]);
}

static void runs_are_not_mixed(void **state) {
    (void)state;
    assert_timeline_refused(EXAMPLE("serial", "gpu"), EXAMPLE("pageable", "gpu"), "different runs");
    const char *const others[][2] = {{"serial", "pageable"}, {"serial", "overlapped"}};
    for (size_t i = 0; i < RF_COUNT(others); i++) {
        char gpu[80], api[80];
        snprintf(gpu, sizeof gpu, "examples/timeline/%s_cuda_gpu_trace.csv", others[i][0]);
        snprintf(api, sizeof api, "examples/timeline/%s_cuda_api_trace.csv", others[i][1]);
        roof_report *report = answer(input_from(gpu), input_from(api));
        assert_contains(first_warning(report), "of one run?");
        assert_unknown_at(report, "0.idle_causes.copying");
        roof_report_free(report);
    }
    roof_report *report =
        answer(input_of(KERNEL_HEADER "100,5,1,5,f\n" KERNEL_HEADER "100,9,1,9,f\n"), NULL);
    assert_at(report, "0.kernel_time", 5e-9);
    assert_contains(first_warning(report), "more than one run");
    roof_report_free(report);
}

static void bad_text_is_refused(void **state) {
    (void)state;
    assert_timeline_refused(input_of("Start,Duration,Bytes,Strm,Name\n1,2,n/a,7,[CUDA memset]\n"),
                            NULL, "test:2: this row does not fit");
    assert_timeline_refused(input_of("Start,Duration,CorrID,Name\n#VALUE!,2,3,cudaFree\n"), NULL,
                            "test:2: this row does not fit");
    assert_timeline_refused(input_of("Time (%),Total Time (ns),Num Calls,Max (ns)\n1,2,3,4\n"),
                            NULL, "the columns Name");
    assert_timeline_refused(input_of("a,b\n1,2\n"), NULL, "a SQLite database from 'nsys export'");
    assert_timeline_refused(input_of(API_HEADER "100.0,900,3,300,poll\n"), NULL,
                            "no CUDA activity");
    /* Digits grouped by spaces cannot be told from columns once the spaces are squeezed. */
    assert_timeline_refused(input_of("Total Time (ns) Instances Name\n1 234 000 1 200 f\n"), NULL,
                            "test:2: this row does not fit");
    assert_timeline_refused(input_of("==12== Profiling result:\n"), NULL, "nsys nvprof");
    assert_timeline_refused(input_of("PID,Count,KAvg (ns),API Name,Kernel Name\n"), NULL,
                            "default reports");
    assert_timeline_refused(input_of("Name  Self CPU %  CUDA total  # of Calls\n"), NULL,
                            "export_chrome_trace");
    assert_timeline_refused(input_of("[{\"Num Calls\":1}]"), NULL, "--format csv");
    assert_timeline_refused(
        input_of("Start (ns),Duration (ns),CorrId,Strm,Name\n1,2,3,7,f\n\n5,2\n"), NULL,
        "test:4: this row does not fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_layout_of_2020),
        cmocka_unit_test(reads_a_job_log_with_decimal_commas),
        cmocka_unit_test(reads_traces_in_columns),
        cmocka_unit_test(reads_a_trace_whose_indentation_was_trimmed),
        cmocka_unit_test(every_form_of_a_summary_gives_the_same),
        cmocka_unit_test(totals_are_judged),
        cmocka_unit_test(ceilings_lie_between_the_real_gain_and_twice_it),
        cmocka_unit_test(runs_are_not_mixed),
        cmocka_unit_test(bad_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
