/* Output of Nsight Systems that tells less than it seems to. */
#include "base/buffer.h"
#include "support/timeline_asking.h"

#define GPU_HEADER "Start (ns),Duration (ns),CorrId,Strm,Name\n"
#define API_HEADER "Start (ns),Duration (ns),Name,CorrID\n"
#define API_SUM "Time (%),Total Time (ns),Num Calls,Name\n"
#define KERNEL_SUM "Time (%),Total Time (ns),Instances,Name\n"
#define COLUMNS \
    " Start (ns)  Duration (ns)  GrdX  Bytes (B)  Strm  Name  \n" \
    " ----------  -------------  ----  ---------  ----  ------\n" \
    "       1000            500     8                7  work()\n"

static void assert_partial(roof_report *report, const char *warning) {
    assert_contains(first_warning(report), warning);
    assert_int_equal(roof_report_require(report, "kernel_time>0s", 0, NULL), ROOF_UNMET);
    roof_report_free(report);
}

static void clipped_cells_are_refused_or_named(void **state) {
    (void)state;
    assert_timeline_refused(
        input_of(COLUMNS " 100000000…            500     8                7  work()\n"), NULL,
        "test:4: nsys has clipped this row");
    assert_timeline_refused(
        input_of(COLUMNS "       2000            500              400     7  [CUDA…\n"), NULL,
        "--format csv");
    assert_partial(
        answer(input_of(COLUMNS "       2000            500     8                7  other…\n"),
               NULL),
        "may count as one");
    roof_report *report = answer(
        input_of(COLUMNS "       2000            900  327…                7  big()\n"), NULL);
    assert_text_at(report, "0.kernels.0.name", "big()");
    assert_unknown_at(report, "0.kernels.0.grid");
    assert_contains(first_warning(report), "shape of a launch");
    roof_report_free(report);
}

static void coarse_times_are_refused_or_named(void **state) {
    (void)state;
#define IN_SECONDS "Start (s),Duration (s),CorrId,Strm,Name\n"
    assert_timeline_refused(input_of(IN_SECONDS "0.5000,0.0000,1,7,f\n0.5001,0.0001,2,7,f\n"), NULL,
                            "rounded to 100 µs");
    assert_timeline_refused(input_of("Total Time (s),Instances,Name\n0.0001,40,f\n"), NULL,
                            "too coarse");
    assert_timeline_refused(input_of(GPU_HEADER "1.23457E+11,900,1,7,f\n"), NULL, "spreadsheet");
    assert_partial(answer(input_of(IN_SECONDS "0.5000,0.2500,1,7,f\n"), NULL), "shorter gaps");
    roof_report *report =
        answer(input_of("Start (ms),Duration (ms),CorrId,Strm,Name\n5.0000,0.0021,1,7,f\n"), NULL);
    assert_null(first_warning(report));
    roof_report_free(report);
}

/* Twenty launches of 5 us, one in each millisecond. */
static roof_report *first_rows(int activities, int calls) {
    rf_buffer gpu = {0}, api = {0};
    rf_buffer_puts(&gpu, GPU_HEADER);
    rf_buffer_puts(&api, API_HEADER);
    for (int i = 1; i <= activities; i++)
        rf_buffer_printf(&gpu, "%d,5000,%d,7,f\n", i * 1000000, i);
    for (int i = 1; i <= calls; i++)
        rf_buffer_printf(&api, "%d,4000,cudaLaunchKernel,%d\n", i * 1000000 - 5000, i);
    roof_report *report = answer(input_of(gpu.data), input_of(api.data));
    rf_buffer_free(&gpu);
    rf_buffer_free(&api);
    return report;
}

static void files_that_stop_short_prove_nothing(void **state) {
    (void)state;
    roof_report *report = first_rows(20, 2);
    assert_int_equal(count_at(report, "0.findings"), 0);
    assert_partial(report, "before the last 18 activities");
    assert_partial(first_rows(15, 20), "the last 5 launches");
    report = answer(input_of(GPU_HEADER "1000,5,1,7,f(int)\n2000,5,2,7,f(in"), NULL);
    assert_int_equal(count_at(report, "0.kernels"), 1);
    assert_partial(report, "the middle of a line");
    assert_partial(answer(input_of(KERNEL_SUM "60.5,605,1,f\n20.0,200,1,g\n"), NULL), "80.5%");
}

static void a_summary_without_its_graphs_shows_no_fault(void **state) {
    (void)state;
    static const char calls[] = API_SUM "99.1,800000000,200,cudaStreamSynchronize\n"
                                        "0.7,6000000,200,cudaGraphLaunch_v10000\n"
                                        "0.2,1200000,200,cudaLaunchKernel\n";
    roof_report *report = answer(input_of(calls), input_of(KERNEL_SUM "100.0,400000,200,f\n"));
    assert_int_equal(count_at(report, "0.findings"), 0);
    assert_partial(report, "CUDA graphs");
    /* Traced by node, the graphs' kernels are there. */
    report = answer(input_of(calls), input_of(KERNEL_SUM "100.0,790000000,2200,f\n"));
    assert_text_at(report, "0.findings.0.id", "gpu-bound");
    roof_report_free(report);
}

static void a_pool_that_empties_allocates_in_the_loop(void **state) {
    (void)state;
    rf_buffer text = {0};
    rf_buffer_puts(&text, GPU_HEADER);
    for (int i = 1; i <= 4; i++)
        rf_buffer_printf(&text, "%d,1000000,%d,7,f\n", i * 2000000 + 990000, i * 10);
    rf_buffer_puts(&text, API_HEADER);
    for (int i = 1; i <= 4; i++)
        rf_buffer_printf(&text,
                         "%d,980000,cudaMallocAsync,%d\n%d,5000,cudaLaunchKernel,%d\n"
                         "%d,3000,cudaFreeAsync,%d\n",
                         i * 2000000, i * 10 - 1, i * 2000000 + 980000, i * 10,
                         i * 2000000 + 990000, i * 10 + 1);
    roof_report *report = answer(input_of(text.data), NULL);
    assert_text_at(report, "0.findings.0.id", "allocation-in-loop");
    assert_at(report, "0.findings.0.max_speedup", 7.0 / 4);
    assert_contains(text_at(report, "0.findings.0.advice"), "ReleaseThreshold");
    roof_report_free(report);
    rf_buffer_free(&text);
}

static void spinning_collectives_are_not_useful_work(void **state) {
    (void)state;
    roof_report *report = answer(
        input_of(GPU_HEADER "1000,4000,1,7,f\n3000,8000,2,8,ncclKernel_AllReduce(int)\n"), NULL);
    assert_at(report, "0.communication_time", 8e-6);
    assert_at(report, "0.exposed_communication_time", 6e-6);
    assert_int_equal(count_at(report, "0.findings"), 1);
    assert_at(report, "0.findings.0.max_speedup", 2.5);
    roof_report_free(report);
}

static void instances_of_a_template_get_commands_of_their_own(void **state) {
    (void)state;
    roof_report *report = answer(input_of("Total Time (ns),Instances,Name\n"
                                          "400,1,void lib::Entry<lib::Big>(P)\n"
                                          "300,1,void lib::Entry<lib::Small>(P)\n"
                                          "200,1,\"void tile<64, 32>(P)\"\n"
                                          "100,1,\"void tile<32, 64>(P)\"\n"),
                                 NULL);
    assert_string_equal(text_at(report, "0.kernels.1.ncu_command"),
                        "ncu --set full --kernel-name-base demangled -k "
                        "'regex:\\bEntry\\b.*\\bSmall\\b' -c 1 -o Entry-2 ./PROGRAM");
    assert_contains(text_at(report, "0.kernels.3.ncu_command"), "\\b32[ul]*\\b.*\\b64[ul]*\\b");
    roof_report_free(report);
}

static void a_database_in_write_ahead_mode_is_read_from_memory(void **state) {
    (void)state;
    sqlite3 *database = fixture_open(":memory:", 4096);
    fixture_run(database, "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, demangledName) "
                          "VALUES (1000, 3000, 10)");
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);
    bytes[18] = bytes[19] = 2;
    roof_error error;
    roof_input *input = NULL;
    assert_ok(roof_input_from_memory("-", bytes, (size_t)size, &input, &error));
    roof_report *report = answer(input, NULL);
    assert_at(report, "0.kernel_time", 2e-6);
    roof_report_free(report);
    sqlite3_free(bytes);
    sqlite3_close(database);
}

static void a_long_list_of_kernels_is_whole(void **state) {
    (void)state;
    rf_buffer text = {0};
    rf_buffer_puts(&text, GPU_HEADER);
    for (int i = 1; i <= 20010; i++)
        rf_buffer_printf(&text, "%d,1000,0,7,k%d\n", i * 1000, i);
    roof_report *report = answer(input_of(text.data), NULL);
    assert_int_equal(count_at(report, "0.kernels"), 20010);
    assert_at(report, "0.kernels.20009.calls", 1);
    assert_unknown_at(report, "0.kernels.20009.waves");
    assert_at(report, "0.kernel_time", 20010e-6);
    assert_null(first_warning(report));
    roof_report_free(report);
    rf_buffer_free(&text);
}

static void profiles_alone_give_their_launches(void **state) {
    (void)state;
    roof_error error;
    roof_input *input = input_from("examples/transpose_tiled.ncu.txt");
    const roof_input *inputs[] = {input};
    roof_profiles *profiles = NULL;
    roof_report *report = NULL;
    assert_ok(roof_profiles_read(inputs, 1, &profiles, &error));
    roof_timeline_query query = roof_timeline_query_init();
    query.profiles = profiles;
    assert_ok(roof_timeline_report(NULL, 0, &query, &report, &error));
    assert_at(report, "0.kernel_time", roof_profiles_fact(profiles, 0, "time"));
    assert_unknown_at(report, "0.span");
    assert_text_at(report, "0.kernel_gains.0.finding", "bank-conflicts");
    roof_report_free(report);
    roof_profiles_free(profiles);
    roof_input_free(input);
}

static void other_libraries_communicate_too(void **state) {
    (void)state;
    roof_report *report =
        answer(input_of(GPU_HEADER "1000,1000,1,7,\"softmax<AllReduce<4>>(deep_ep::Meta)\"\n"
                                   "2000,2000,2,7,ncclDevKernel_SendRecv\n"
                                   "3000,4000,3,8,void deep_ep::internode::combine<8>()\n"
                                   "7000,2000,4,8,_ZN4vllm26cross_device_reduce_1stageIfEEvv\n"),
               NULL);
    assert_at(report, "0.communication_time", 2e-6);
    assert_at(report, "0.exposed_communication_time", 1e-6);
    assert_at(report, "0.other_communication_time", 6e-6);
    assert_at(report, "0.exposed_other_communication_time", 6e-6);
    assert_text_at(report, "0.findings.0.id", "exposed-communication");
    assert_at(report, "0.findings.0.max_speedup", 8);
    roof_report_free(report);
}

static void totals_show_communication_that_nothing_could_hide(void **state) {
    (void)state;
    roof_report *report = answer(
        input_of(KERNEL_SUM "80.0,8000000,9,ncclDevKernel_SendRecv\n20.0,2000000,9,f\n"), NULL);
    assert_text_at(report, "0.findings.0.id", "exposed-communication");
    roof_report_free(report);
    report = answer(
        input_of(KERNEL_SUM "60.0,6000000,9,f\n40.0,4000000,9,ncclDevKernel_SendRecv\n"), NULL);
    assert_int_equal(count_at(report, "0.findings"), 0);
    roof_report_free(report);
}

static roof_report *without_every_other_kernel(const char *first_call) {
    rf_buffer text = {0};
    rf_buffer_puts(&text, GPU_HEADER);
    for (int i = 1; i <= 9; i += 2)
        rf_buffer_printf(&text, "%d,1000000,%d,7,f\n", i * 1000000, i + 1);
    rf_buffer_printf(&text, API_HEADER "1000,1000,%s,1\n", first_call);
    for (int i = 1; i <= 9; i++)
        rf_buffer_printf(&text, "%d,5000,cudaLaunchKernel,%d\n", i * 10000, i + 1);
    roof_report *report = answer(input_of(text.data), NULL);
    rf_buffer_free(&text);
    return report;
}

static void kernels_that_were_filtered_out_are_no_idle_time(void **state) {
    (void)state;
    roof_report *report = without_every_other_kernel("cudaGetDevice");
    assert_int_equal(count_at(report, "0.findings"), 0);
    assert_partial(report, "the kernels of 4 of 9 launches");
    report = without_every_other_kernel("cudaStreamBeginCapture");
    assert_null(first_warning(report));
    roof_report_free(report);
}

static void a_summary_that_lost_its_names_is_named(void **state) {
    (void)state;
    assert_partial(answer(input_of(" ** CUDA API Summary (cuda_api_sum):\n\n"
                                   " Time (%)  Total Time (ns)  Num Calls  Avg (ns)\n"
                                   " --------  ---------------  ---------  --------\n"
                                   "    100.0             9000          1    9000.0\n\n" KERNEL_SUM
                                   "100.0,400000,200,f\n"),
                          NULL),
                   "cut off at the right");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_libraries_communicate_too),
        cmocka_unit_test(totals_show_communication_that_nothing_could_hide),
        cmocka_unit_test(kernels_that_were_filtered_out_are_no_idle_time),
        cmocka_unit_test(a_summary_that_lost_its_names_is_named),
        cmocka_unit_test(clipped_cells_are_refused_or_named),
        cmocka_unit_test(coarse_times_are_refused_or_named),
        cmocka_unit_test(files_that_stop_short_prove_nothing),
        cmocka_unit_test(a_summary_without_its_graphs_shows_no_fault),
        cmocka_unit_test(a_pool_that_empties_allocates_in_the_loop),
        cmocka_unit_test(spinning_collectives_are_not_useful_work),
        cmocka_unit_test(instances_of_a_template_get_commands_of_their_own),
        cmocka_unit_test(a_database_in_write_ahead_mode_is_read_from_memory),
        cmocka_unit_test(a_long_list_of_kernels_is_whole),
        cmocka_unit_test(profiles_alone_give_their_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
