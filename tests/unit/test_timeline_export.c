/* The SQLite export. tests/data/timeline/two_gpus.sql draws the run that most of these use. */
#include "support/timeline_asking.h"

#include <unistd.h>

static roof_input *two_gpus(const char *changes) {
    sqlite3 *database = fixture_open(":memory:", 1024);
    fixture_run_file(database, TIMELINE_DATA "two_gpus.sql");
    fixture_run(database, changes);
    return input_of_database(database);
}

static roof_input *empty_export(const char *changes) {
    sqlite3 *database = fixture_open(":memory:", 1024);
    fixture_run(database, changes);
    return input_of_database(database);
}

static void busy_time_is_a_union_over_streams(void **state) {
    (void)state;
    roof_report *report = answer(two_gpus(""), NULL);
    assert_at(report, "0.span", 0.040);
    assert_at(report, "0.busy", 0.015);
    assert_at(report, "0.idle", 0.025);
    assert_at(report, "0.kernels_only", 0.006);
    assert_at(report, "0.copies_only", 0.008);
    assert_at(report, "0.overlap", 0.001);
    assert_at(report, "0.kernel_time", 0.010);
    assert_at(report, "0.copy_time", 0.009);
    assert_at(report, "0.startup", 0.090);
    roof_report_free(report);
}

static void each_process_has_its_own_gpu_0(void **state) {
    (void)state;
    roof_report *report = answer(two_gpus(""), NULL);
    assert_int_equal(roof_value_count(roof_report_results(report)), 2);
    assert_text_at(report, "0.device", "NVIDIA H100 80GB HBM3");
    assert_text_at(report, "1.device", "NVIDIA A100-SXM4-40GB");
    assert_at(report, "1.busy", 0.040);
    assert_at(report, "1.startup", 0.002);
    assert_int_equal(count_at(report, "1.api"), 1);
    assert_int_equal(count_at(report, "1.kernels"), 1);
    assert_text_at(report, "1.kernels.0.name", "[CUDA graph 5]");
    assert_unknown_at(report, "1.kernels.0.ncu_command");
    assert_text_at(report, "1.findings.0.id", "gpu-bound");
    assert_null(first_warning(report));
    roof_report_free(report);
}

static void a_gap_is_explained_by_the_thread_that_ends_it(void **state) {
    (void)state;
    roof_report *report = answer(two_gpus(""), NULL);
    assert_at(report, "0.idle_causes.synchronising", 0.001);
    assert_at(report, "0.idle_causes.own_work", 0.017);
    assert_at(report, "0.idle_causes.launching", 0.001);
    assert_at(report, "0.idle_causes.queued", 0.001);
    assert_at(report, "0.idle_causes.allocating", 0.003);
    assert_at(report, "0.idle_causes.copying", 0.002);
    assert_at(report, "0.gaps.0.time", 0.020);
    assert_text_at(report, "0.gaps.0.cause", "own_work");
    assert_text_at(report, "0.gaps.0.nvtx_range", "load <batch>");
    assert_text_at(report, "0.gaps.1.call", "cudaFree");
    assert_text_at(report, "0.gaps.1.nvtx_range", "step");
    assert_text_at(report, "0.findings.0.id", "host-bound");
    char *html = rendered(report, "html");
    assert_contains(html, "load &lt;batch&gt;");
    roof_text_free(html);
    roof_report_free(report);
}

static void tables_keep_raw_totals(void **state) {
    (void)state;
    roof_report *report = answer(two_gpus(""), NULL);
    assert_text_at(report, "0.api.0.name", "cudaMalloc");
    assert_text_at(report, "0.api.0.remark", "start-up");
    assert_text_at(report, "0.api.1.name", "cudaDeviceSynchronize");
    assert_at(report, "0.api.1.total", 0.049);
    assert_at(report, "0.api.1.calls", 2);
    assert_at(report, "0.api.1.max", 0.040);
    assert_text_at(report, "0.api.1.remark", "waits for a busy GPU");
    assert_text_at(report, "0.copies.0.direction", "h2d");
    assert_at(report, "0.copies.0.bandwidth", 50e9);
    assert_near(number_at(report, "0.copies.0.link_share"), 50.0 / 63, 1e-3);
    assert_text_at(report, "0.copies.0.host_memory", "pinned");
    assert_text_at(report, "0.copies.1.host_memory", "pageable");
    assert_text_at(report, "0.copies.2.direction", "memset");
    assert_unknown_at(report, "0.copies.2.link_share");
    roof_report_free(report);
}

static void kernels_get_occupancy_and_a_command(void **state) {
    (void)state;
    roof_error error;
    roof_report *report = NULL;
    const char *const program[] = {"./my app", "--size=2"};
    roof_timeline_query query = roof_timeline_query_init();
    query.program = program;
    query.program_count = 2;
    assert_ok(ask(two_gpus(""), NULL, query, &report, &error));
    /* 64 registers leave room for 1024 threads: 4 blocks on each of 132 SMs. */
    assert_at(report, "0.kernels.0.theoretical_occupancy", 0.5);
    assert_at(report, "0.kernels.0.waves", 2.5);
    /* Both instances of the template are "scale" to ncu. */
    assert_text_at(report, "0.kernels.1.ncu_command",
                   "ncu --set full -k scale --devices 0 -s 1 -c 1 -o scale-2 './my app' --size=2");
    roof_report_free(report);
}

static void a_profile_ranks_kernels_by_the_runs_gain(void **state) {
    (void)state;
    roof_error error;
    roof_report *report = NULL;
    roof_profiles *profiles = NULL;
    const char *const keys[] = {"registers",      "dram_throughput",      "issue_throughput",
                                "global_sectors", "global_ideal_sectors", "time"};
    const double values[] = {32, 0.8, 0.1, 4e8, 1e8, 0.003};
    assert_ok(roof_profiles_from_facts("scale<double>", keys, values, 6, &profiles, &error));
    roof_timeline_query query = roof_timeline_query_init();
    query.profiles = profiles;
    assert_ok(ask(two_gpus(""), NULL, query, &report, &error));
    assert_int_equal(count_at(report, "0.kernel_gains"), 1);
    assert_contains(text_at(report, "0.kernel_gains.0.name"), "<double>");
    assert_text_at(report, "0.kernel_gains.0.finding", "uncoalesced-access");
    double saving = 0.003 * (1 - 1 / number_at(report, "0.kernel_gains.0.max_speedup"));
    assert_true(saving > 0.001);
    assert_at(report, "0.kernel_gains.0.max_run_speedup", 0.040 / (0.040 - saving));
    assert_null(first_warning(report));
    roof_report_free(report);
    roof_profiles_free(profiles);
}

static void a_window_cuts_the_run(void **state) {
    (void)state;
    roof_error error;
    roof_report *report = NULL;
    roof_timeline_query query = roof_timeline_query_init();
    query.from = 0.125;
    assert_ok(ask(two_gpus(""), NULL, query, &report, &error));
    assert_int_equal(roof_value_count(roof_report_results(report)), 1);
    assert_at(report, "0.span", 0.010);
    assert_at(report, "0.idle_causes.allocating", 0.003);
    assert_unknown_at(report, "0.startup");
    roof_report_free(report);
    query.from = 5;
    assert_refused(ask(two_gpus(""), NULL, query, &report, &error),
                   "from 0.100000 s to 0.140000 s");
}

static void what_is_missing_is_unknown_or_named(void **state) {
    (void)state;
    roof_report *report = answer(two_gpus("DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME;"
                                          "DROP TABLE TARGET_INFO_GPU;"
                                          "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP srcKind"),
                                 NULL);
    assert_at(report, "0.busy", 0.015);
    assert_unknown_at(report, "0.api");
    assert_unknown_at(report, "0.idle_causes.own_work");
    assert_unknown_at(report, "0.copies.0.host_memory");
    assert_unknown_at(report, "0.kernels.0.waves");
    assert_int_equal(roof_report_require(report, "findings!~excess-sync", 0, NULL), ROOF_UNMET);
    roof_report_free(report);

    report = answer(two_gpus("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL"), NULL);
    assert_contains(first_warning(report), "CUPTI_ACTIVITY_KIND_KERNEL");
    roof_report_free(report);
    report = answer(two_gpus("DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE"), NULL);
    assert_contains(first_warning(report), "--cuda-graph-trace=node");
    roof_report_free(report);
    report = answer(two_gpus("UPDATE CUPTI_ACTIVITY_KIND_MEMSET SET start = 0, end = 0"), NULL);
    assert_contains(first_warning(report), "left out: 1");
    assert_at(report, "0.span", 0.040);
    roof_report_free(report);
}

static void bad_exports_are_refused(void **state) {
    (void)state;
    assert_timeline_refused(two_gpus("DROP TABLE StringIds"), NULL, "StringIds");
    assert_timeline_refused(
        two_gpus("ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP bytes"), NULL,
        "test.sqlite: the table CUPTI_ACTIVITY_KIND_MEMCPY has no column 'bytes'");
    assert_timeline_refused(empty_export("CREATE TABLE VULKAN_API AS SELECT 1"), NULL,
                            "no CUDA activity in this graphics capture");
    assert_timeline_refused(
        empty_export("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 2, 1, 1, 1)"), NULL,
        "there are CUDA calls, but");
    assert_timeline_refused(
        empty_export("DROP TABLE StringIds; DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL"), NULL,
        "no export of Nsight Systems");
    assert_timeline_refused(
        empty_export(
            "DROP TABLE CUPTI_ACTIVITY_KIND_MEMSET; CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS "
            "WITH RECURSIVE s(start, end, bytes) AS (SELECT 1, 2, 3 UNION ALL SELECT * FROM s) "
            "SELECT * FROM s"),
        NULL, "no CUDA activity");
    assert_timeline_refused(two_gpus(""), two_gpus("DELETE FROM CUPTI_ACTIVITY_KIND_MEMSET"),
                            "different runs: their copies differ");

    roof_error error;
    roof_input *whole = two_gpus(""), *half = NULL;
    assert_ok(
        roof_input_from_memory("half", whole->bytes.data, whole->bytes.length / 2, &half, &error));
    assert_timeline_refused(half, NULL, "half: the database is damaged or cut short");
    roof_input_free(whole);
}

static void too_many_gpus_are_refused(void **state) {
    (void)state;
    assert_timeline_refused(
        empty_export("WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s LIMIT 257) "
                     "INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET SELECT 1, 2, i, 7, 0, 0, 1 FROM s"),
        NULL, "more than 256 GPUs");
}

/* A plain read-only connection would leave -wal and -shm files beside this one. */
static void a_file_is_left_as_it_was(void **state) {
    (void)state;
    char folder[] = "/tmp/roof-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/50%% of a?run#1.sqlite", folder);
    sqlite3 *database = fixture_open(path, 1024);
    fixture_run_file(database, TIMELINE_DATA "two_gpus.sql");
    fixture_run(database, "PRAGMA journal_mode = WAL");
    sqlite3_close(database);
    roof_report *report = answer(input_from(path), NULL);
    assert_at(report, "0.busy", 0.015);
    roof_report_free(report);
    assert_int_equal(remove(path), 0);
    assert_int_equal(rmdir(folder), 0);
}

static roof_status from_input(const void *context, roof_report **report, roof_error *error) {
    const roof_input *inputs[] = {context};
    roof_timeline_query query = roof_timeline_query_init();
    query.inputs = inputs;
    query.input_count = 1;
    return roof_timeline_report(NULL, 0, &query, report, error);
}

static void is_robust(void **state) {
    (void)state;
    roof_input *inputs[] = {two_gpus(""), input_from(TIMELINE_DATA "job.log"),
                            input_from(TIMELINE_DATA "trace.txt"),
                            input_from("examples/timeline/serial_cuda_gpu_trace.csv")};
    for (size_t i = 0; i < RF_COUNT(inputs); i++) {
        assert_robust(from_input, inputs[i]);
        roof_input_free(inputs[i]);
    }
}

/* Kernel i takes 3000 - i ns times `slowdown`, so it is row i, and has a grid of 1 + i / 7. */
static roof_input *many_kernels(int slowdown) {
    char sql[800];
    snprintf(sql, sizeof sql,
             "CREATE TEMP VIEW n AS WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s"
             " LIMIT 1600) SELECT i FROM s;"
             "INSERT INTO StringIds SELECT 100 + i, CASE i WHEN 1599 THEN 'smallest' ELSE 'k' || i"
             " END FROM n;"
             "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, streamId, demangledName, gridX,"
             " blockX) SELECT 9000 * (i + 1), 9000 * (i + 1) + (3000 - i) * %d, 13, 100 + i,"
             " 1 + i / 7, 256 FROM n;",
             slowdown);
    return empty_export(sql);
}

static void a_long_table_keeps_every_row(void **state) {
    (void)state;
    roof_report *report = answer(many_kernels(1), NULL);
    const roof_value *table = roof_value_find(roof_report_results(report), "0.kernels");
    assert_int_equal(roof_value_count(table), 1600);
    const roof_value *early = roof_value_at(table, 1000);
    for (size_t i = 0; i < 1600; i++) {
        const roof_value *row = roof_value_at(table, i);
        assert_int_equal(lround(roof_value_number(roof_value_find(row, "total")) * 1e9), 3000 - i);
        assert_int_equal(strtol(roof_value_text(roof_value_find(row, "grid")), NULL, 10),
                         1 + i / 7);
        assert_int_equal(roof_value_count(row), roof_value_count(roof_value_at(table, 0)));
    }
    assert_ptr_equal(early, roof_value_at(table, 1000));
    assert_null(roof_value_at(table, 1600));
    assert_text_at(report, "0.kernels.1599.name", "smallest");
    assert_int_equal(roof_report_require(report, "kernels!~smallest", 0, NULL), ROOF_UNMET);
    assert_int_equal(roof_report_require(report, "kernels!~smalest", 0, NULL), ROOF_ERROR_INPUT);
    char *json = rendered(report, "json"), *text = rendered(report, "text");
    assert_contains(json, "-k smallest -c 1");
    assert_contains(text, "has 1595 more");
    roof_text_free(json);
    roof_text_free(text);
    roof_report_free(report);
}

static void a_long_table_is_compared_whole(void **state) {
    (void)state;
    roof_input *before = many_kernels(2);
    roof_timeline_query query = roof_timeline_query_init();
    query.baseline = (const roof_input *const[]){before};
    query.baseline_count = 1;
    roof_error error;
    roof_report *report = NULL;
    assert_ok(ask(many_kernels(1), NULL, query, &report, &error));
    roof_input_free(before);
    assert_int_equal(count_at(report, "0.changes"), 1601); /* with the idle time */
    assert_text_at(report, "0.changes.1600.name", "smallest");
    assert_at(report, "0.changes.1600.change", -1401e-9);
    roof_report_free(report);
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    roof_error error;
    roof_report *report = NULL;
    roof_timeline_query query = roof_timeline_query_init();
    assert_refused(roof_timeline_report(NULL, 0, &query, &report, &error), "no output of Nsight");
    assert_int_equal(roof_timeline_report(NULL, 0, NULL, &report, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(roof_timeline_report(NULL, 1, &query, &report, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(from_input(NULL, &report, NULL), ROOF_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(busy_time_is_a_union_over_streams),
        cmocka_unit_test(each_process_has_its_own_gpu_0),
        cmocka_unit_test(a_gap_is_explained_by_the_thread_that_ends_it),
        cmocka_unit_test(tables_keep_raw_totals),
        cmocka_unit_test(kernels_get_occupancy_and_a_command),
        cmocka_unit_test(a_profile_ranks_kernels_by_the_runs_gain),
        cmocka_unit_test(a_window_cuts_the_run),
        cmocka_unit_test(what_is_missing_is_unknown_or_named),
        cmocka_unit_test(bad_exports_are_refused),
        cmocka_unit_test(too_many_gpus_are_refused),
        cmocka_unit_test(a_file_is_left_as_it_was),
        cmocka_unit_test(a_long_table_keeps_every_row),
        cmocka_unit_test(a_long_table_is_compared_whole),
        cmocka_unit_test(is_robust),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
