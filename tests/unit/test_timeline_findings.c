/* Each finding on a loop whose step is written out in microseconds, with its ceiling by hand. */
#include "support/timeline_asking.h"

enum { LAUNCH = 1, MEMCPY, MALLOC, FREE, SYNC, LOAD_MODULE = 8 };
enum { KERNEL = 0, H2D = 1, D2H = 2, PAGES_IN = 11, PAGES_OUT = 12 };
enum { STEPS = 100, MOST_EVENTS = 5 };

/* A call, and the work that it submits unless `work_end` is 0. A `function` of 0 is no call. */
typedef struct event {
    int function, start, end;
    int work, work_start, work_end, bytes;
    bool pageable;
} event;

typedef struct loop {
    int period;
    event events[MOST_EVENTS];
} loop;

static void add_event(sqlite3 *database, const event *one, int at, int correlation) {
    char sql[512];
    long long base = 1000000 + 1000LL * at;
    long long start = base + 1000LL * one->work_start, end = base + 1000LL * one->work_end;
    correlation = one->function ? correlation : 0;
    snprintf(sql, sizeof sql,
             "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (%lld, %lld, 1, %d, %d)",
             base + 1000LL * one->start, base + 1000LL * one->end, correlation, one->function);
    if (one->function)
        fixture_run(database, sql);
    if (one->work == KERNEL)
        snprintf(sql, sizeof sql,
                 "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, streamId, correlationId, "
                 "demangledName) VALUES (%lld, %lld, 7, %d, 10)",
                 start, end, correlation);
    else
        snprintf(sql, sizeof sql,
                 "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (%lld, %lld, 0, 7, %d, 0, %d, %d, "
                 "%d, %d)",
                 start, end, correlation, one->bytes, one->work, !one->pageable, !one->pageable);
    if (one->work_end)
        fixture_run(database, sql);
}

static sqlite3 *export_of(const loop *run, int steps) {
    sqlite3 *database = fixture_open(":memory:", 4096);
    for (int i = 0; i < steps * MOST_EVENTS; i++)
        add_event(database, &run->events[i % MOST_EVENTS], i / MOST_EVENTS * run->period, i + 1);
    return database;
}

/* The only findings are `first` and `second`, which may be NULL. */
static void assert_findings(loop run, const char *first, double ceiling, const char *second) {
    roof_report *report = answer(input_of_database(export_of(&run, STEPS)), NULL);
    assert_text_at(report, "0.findings.0.id", first);
    assert_near(number_at(report, "0.findings.0.max_speedup"), ceiling, 1e-3);
    assert_int_equal(count_at(report, "0.findings"), second ? 2 : 1);
    if (second)
        assert_text_at(report, "0.findings.1.id", second);
    roof_report_free(report);
}

static void short_kernels_are_launch_bound(void **state) {
    (void)state;
    assert_findings((loop){10, {{LAUNCH, 0, 5, KERNEL, 6, 8}}}, "launch-bound", 992.0 / 200, NULL);
}

static void a_sync_after_each_launch_takes_the_blame_for_the_launch(void **state) {
    (void)state;
    assert_findings((loop){12, {{LAUNCH, 0, 5, KERNEL, 6, 8}, {SYNC, 5, 11}}}, "excess-sync",
                    1190.0 / 200, NULL);
}

static void a_sync_that_waits_for_a_busy_gpu_is_no_cost(void **state) {
    (void)state;
    assert_findings((loop){1010, {{LAUNCH, 0, 5, KERNEL, 6, 1006}, {SYNC, 5, 1009}}}, "gpu-bound",
                    100990.0 / 100000, NULL);
}

static void a_value_read_back_is_a_sync(void **state) {
    (void)state;
    /* Of the 30 us of a step, 8 lie between the copy and the next kernel, and 1 before the copy. */
    loop run = {30, {{LAUNCH, 0, 5, KERNEL, 6, 26}, {MEMCPY, 5, 30, D2H, 27, 28, 4}}};
    assert_findings(run, "small-copies", 2992.0 / 2000, "excess-sync");
}

static void a_slow_host_is_not_blamed_on_its_sync(void **state) {
    (void)state;
    assert_findings((loop){3000, {{LAUNCH, 0, 5, KERNEL, 6, 1006}, {SYNC, 5, 1009}}}, "host-bound",
                    298000.0 / 100000, NULL);
}

static void allocation_counts_only_with_frees(void **state) {
    (void)state;
    loop run = {300, {{MALLOC, 0, 90}, {LAUNCH, 90, 95, KERNEL, 96, 196}, {FREE, 95, 299}}};
    assert_findings(run, "allocation-in-loop", 29800.0 / 10000, NULL);
    /* A pool that fills up is set-up. */
    run = (loop){1096, {{MALLOC, 0, 1090}, {LAUNCH, 1090, 1095, KERNEL, 1096, 1596}}};
    roof_report *report = answer(input_of_database(export_of(&run, STEPS)), NULL);
    assert_text_at(report, "0.findings.0.id", "gpu-bound");
    assert_text_at(report, "0.findings.1.id", "late-setup");
    roof_report_free(report);
}

static void small_copies_take_their_gaps_with_them(void **state) {
    (void)state;
    /* 6.3 kB take 0.1 us on a link of 63 GB/s. Being pageable is not their problem. */
    assert_findings((loop){10, {{MEMCPY, 0, 9, H2D, 5, 6, 6300, true}}}, "small-copies", 991.0 / 10,
                    NULL);
}

static void pinning_comes_before_overlapping(void **state) {
    (void)state;
    /* 6.3 MB take 100 us at the link's rate. */
    loop run = {
        1500,
        {{MEMCPY, 0, 500, H2D, 0, 500, 6300000, true}, {LAUNCH, 500, 501, KERNEL, 500, 1500}}};
    assert_findings(run, "pageable-copies", 1500.0 / 1100, NULL);
    run.events[0].pageable = false;
    /* The pipeline takes the kernels' time, and one copy to fill. */
    assert_findings(run, "no-overlap", 150000.0 / 100500, NULL);
}

static void a_pipeline_is_healthy_though_copies_set_its_pace(void **state) {
    (void)state;
    loop run = {500, {{MEMCPY, 0, 5, H2D, 6, 506, 25000000}, {LAUNCH, 5, 10, KERNEL, 11, 111}}};
    assert_findings(run, "gpu-bound", 5, NULL);
    /* With next to no kernels there is nothing to overlap, and the copies are the finding. */
    run = (loop){505, {{MEMCPY, 0, 5, H2D, 6, 506, 25000000}, {LAUNCH, 5, 10, KERNEL, 506, 511}}};
    assert_findings(run, "copy-bound", 101, NULL);
}

static void a_kernel_that_waits_for_pages_is_not_gpu_bound(void **state) {
    (void)state;
    loop run = {100, {{LAUNCH, 0, 1, KERNEL, 1, 101}, {0, 0, 0, PAGES_IN, 10, 60, 630000}}};
    assert_findings(run, "page-faults", 10, NULL);
}

static void the_host_s_page_faults_are_not_its_own_work(void **state) {
    (void)state;
    loop run = {400,
                {{LAUNCH, 0, 1, KERNEL, 1, 101},
                 {0, 0, 0, PAGES_IN, 10, 60, 630000},
                 {0, 0, 0, PAGES_OUT, 250, 260, 4096}}};
    roof_report *report = answer(input_of_database(export_of(&run, STEPS)), NULL);
    assert_text_at(report, "0.findings.0.id", "page-faults");
    assert_int_equal(count_at(report, "0.findings"), 1);
    roof_report_free(report);
}

static void queued_work_is_not_the_hosts_fault(void **state) {
    (void)state;
    assert_findings((loop){200, {{LAUNCH, -100, -95, KERNEL, 6, 106}}}, "queue-waits", 1.99, NULL);
}

static void loading_a_module_is_not_blamed_on_the_loop(void **state) {
    (void)state;
    loop run = {100, {{LAUNCH, 0, 1, KERNEL, 1, 101}}};
    sqlite3 *database = export_of(&run, STEPS);
    add_event(database, &(event){LAUNCH, 0, 50000, KERNEL, 50001, 50101}, 10001, 9999);
    add_event(database, &(event){LOAD_MODULE, 10, 49000}, 10001, 10000);
    fixture_run(
        database,
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET demangledName = 11 WHERE correlationId = 9999");
    roof_report *report = answer(input_of_database(database), NULL);
    assert_at(report, "0.idle_causes.setting_up", 0.05);
    assert_text_at(report, "0.api.0.remark", "a rare slow call");
    assert_text_at(report, "0.api.1.name", "cuLibraryLoadData");
    assert_text_at(report, "0.findings.0.id", "gpu-bound");
    assert_text_at(report, "0.findings.1.id", "late-setup");
    roof_report_free(report);
}

static void the_picture_does_not_grow_with_the_run(void **state) {
    (void)state;
    loop run = {10, {{LAUNCH, 0, 5, KERNEL, 6, 8}}};
    sqlite3 *database = export_of(&run, 5000);
    fixture_run(database, "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET streamId = 1 + rowid / 50");
    roof_report *report = answer(input_of_database(database), NULL);
    char *svg = rendered(report, "svg");
    assert_contains(svg, "Stream 15");
    assert_contains(svg, "Other streams");
    assert_true(strlen(svg) < 100000);
    roof_text_free(svg);
    roof_report_free(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_kernels_are_launch_bound),
        cmocka_unit_test(a_sync_after_each_launch_takes_the_blame_for_the_launch),
        cmocka_unit_test(a_sync_that_waits_for_a_busy_gpu_is_no_cost),
        cmocka_unit_test(a_value_read_back_is_a_sync),
        cmocka_unit_test(a_slow_host_is_not_blamed_on_its_sync),
        cmocka_unit_test(allocation_counts_only_with_frees),
        cmocka_unit_test(small_copies_take_their_gaps_with_them),
        cmocka_unit_test(pinning_comes_before_overlapping),
        cmocka_unit_test(a_pipeline_is_healthy_though_copies_set_its_pace),
        cmocka_unit_test(a_kernel_that_waits_for_pages_is_not_gpu_bound),
        cmocka_unit_test(the_host_s_page_faults_are_not_its_own_work),
        cmocka_unit_test(queued_work_is_not_the_hosts_fault),
        cmocka_unit_test(loading_a_module_is_not_blamed_on_the_loop),
        cmocka_unit_test(the_picture_does_not_grow_with_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
