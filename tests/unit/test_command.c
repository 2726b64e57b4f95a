/* roof_command() with hosts that have little or nothing. The transcripts cover the POSIX host. */
#include "support/support.h"

#include <roof/command.h>

#include "base/number.h"
#include "command/call.h"

#include <pthread.h>

#define WORDS(...) \
    (const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)
#define MAIN_JOB "-d", "a100", "--flops", "2e9", "--bytes", "8e9"

typedef struct memory_host {
    char printed[4096], told[1024], written[256];
} memory_host;

static const char *const FILES[][2] = {
    {"kernels.csv", "flops,bytes\n1,4\n"},
    {"lab/mine.yaml", "extends: base.yaml\n"},
    {"lab/base.yaml", "extends: a100\npeak_bandwidth: 1TB/s\n"},
};

static roof_file_kind look(void *context, const char *path, roof_file_id *id) {
    for (id->number = 0; id->number < RF_COUNT(FILES); id->number++)
        if (strcmp(FILES[id->number][0], path) == 0)
            return ROOF_FILE_REGULAR;
    return ROOF_FILE_ABSENT;
}

static roof_status open_file(void *context, const char *path, roof_input **input,
                             roof_error *error) {
    roof_file_id id;
    if (look(context, path, &id) == ROOF_FILE_ABSENT)
        return rf_fail_as(error, ROOF_ERROR_IO, "no %s", path);
    const char *text = FILES[id.number][1];
    return roof_input_from_memory(path, text, strlen(text), input, error);
}

static roof_status write_files(void *context, const roof_output *outputs, size_t count,
                               roof_error *error) {
    memory_host *host = context;
    for (size_t i = 0, at = 0; i < count; i++)
        at += rf_format(host->written + at, sizeof host->written - at, "%s ", outputs[i].path);
    return ROOF_OK;
}

static roof_status print(void *context, const char *text, roof_error *error) {
    rf_format(((memory_host *)context)->printed, sizeof(((memory_host *)0)->printed), "%s", text);
    return ROOF_OK;
}

static void tell(void *context, const char *line) {
    rf_format(((memory_host *)context)->told, sizeof(((memory_host *)0)->told), "%s", line);
}

static roof_host host_in(memory_host *memory) {
    roof_host host = roof_host_init();
    host.context = memory;
    host.look = look;
    host.open = open_file;
    host.write = write_files;
    host.print = print;
    host.tell = tell;
    return host;
}

static void no_host_answers_and_says_what_it_lacks(void **state) {
    roof_report *report;
    roof_error error;
    assert_ok(roof_command(NULL, WORDS(MAIN_JOB), &report, &error));
    assert_near(number_at(report, "0.intensity"), 0.25, 0);
    roof_report_free(report);
    assert_refused(roof_command(NULL, WORDS(MAIN_JOB, "-o", "a.json"), &report, &error),
                   "files cannot be written here");
    assert_null(report);
    assert_refused(roof_command(NULL, WORDS("worksheet"), &report, &error), "--seed");
    assert_refused(roof_command(NULL, WORDS("predict", "examples/transpose.cu"), &report, &error),
                   "nvcc");
    assert_int_equal(roof_command(NULL, WORDS("op", NULL), &report, &error), ROOF_ERROR_ARGUMENT);
}

static void files_come_from_the_host_and_inputs_are_kept(void **state) {
    memory_host memory = {0};
    roof_host host = host_in(&memory);
    host.device = "lab/mine.yaml";
    roof_report *report;
    roof_error error;
    assert_ok(roof_command(&host, WORDS("kernels.csv", "--plot", "a.svg"), &report, &error));
    assert_near(number_at(report, "0.min_time"), 4e-12, 1e-9);
    assert_contains(memory.printed, "1 is memory-bound");
    assert_string_equal(memory.written, "a.svg ");
    roof_report_free(report);
    for (size_t i = 0; i < RF_COUNT(FILES); i++)
        assert_refused(
            roof_command(&host, WORDS("kernels.csv", "--json", "-o", FILES[i][0]), &report, &error),
            "it is an input");
    assert_string_equal(memory.written, "a.svg ");
}

static void an_unmet_requirement_still_gives_the_report(void **state) {
    memory_host memory = {0};
    roof_host host = host_in(&memory);
    roof_report *report;
    roof_error error;
    assert_int_equal(
        roof_command(&host, WORDS(MAIN_JOB, "--require", "bound=compute"), &report, &error),
        ROOF_UNMET);
    assert_string_equal(text_at(report, "0.bound"), "memory");
    assert_string_equal(memory.told, error.message);
    roof_report_free(report);
}

static void a_newer_host_is_refused_only_if_it_uses_what_is_new(void **state) {
    struct {
        roof_host known;
        uint64_t newer;
    } host = {roof_host_init(), 0};
    host.known.size = sizeof host;
    roof_report *report;
    roof_error error;
    assert_ok(roof_command(&host.known, WORDS(MAIN_JOB), &report, &error));
    roof_report_free(report);
    host.newer = 1;
    assert_int_equal(roof_command(&host.known, WORDS(MAIN_JOB), &report, &error),
                     ROOF_ERROR_ARGUMENT);
}

static void help_describes_options_as_data(void **state) {
    roof_report *report;
    roof_error error;
    assert_ok(roof_command(NULL, WORDS("help", "transfer"), &report, &error));
    assert_string_equal(text_at(report, "0.options.1.name"), "direction");
    assert_string_equal(text_at(report, "0.options.1.kind"), "choice");
    assert_string_equal(text_at(report, "0.options.1.choices.1"), "d2h");
    roof_report_free(report);
}

typedef struct half {
    roof_job *job;
    void *state;
    size_t first, count;
} half;

static void *run_half(void *context) {
    const half *own = context;
    for (size_t i = own->first; i < own->count; i += 2)
        own->job(own->state, i);
    return NULL;
}

static void run_on_two_threads(void *context, roof_job *job, void *state, size_t count) {
    half even = {job, state, 0, count}, odd = {job, state, 1, count};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, run_half, &odd), 0);
    run_half(&even);
    pthread_join(other, NULL);
}

static void fail_from_the_tenth(rf_cmd_call *call, void *state, size_t index) {
    ((bool *)state)[index] = true;
    if (index >= 9)
        rf_cmd_fail(call, "%s", rf_cmd_printf(call, "job %zu", index));
}

static int32_t cancel(void *context, const char *task, double share) {
    return share > 0;
}

static void jobs_are_robust_to_failing_and_cancelling(void **state) {
    roof_host host = roof_host_init();
    host.run_jobs = run_on_two_threads;
    bool ran[100] = {false};
    rf_cmd_call call = {.host = &host};
    assert_int_equal(rf_cmd_run_jobs(&call, "", fail_from_the_tenth, ran, 100), ROOF_ERROR_INPUT);
    assert_string_equal(call.error.message, "job 9");
    assert_true(ran[8] && !ran[99]);
    rf_cmd_release(&call);
    host.progress = cancel;
    call = (rf_cmd_call){.host = &host};
    assert_int_equal(rf_cmd_run_jobs(&call, "", fail_from_the_tenth, ran, 5), ROOF_ERROR_CANCELLED);
    rf_cmd_release(&call);
}

static roof_status table_on_a_device_file(const void *context, roof_report **report,
                                          roof_error *error) {
    memory_host memory = {0};
    roof_host host = host_in(&memory);
    return roof_command(&host,
                        WORDS("kernels.csv", "-d", "lab/mine.yaml", "--cores", "cuda", "--plot",
                              "a.svg", "--require", "bound=memory"),
                        report, error);
}

static roof_status help(const void *context, roof_report **report, roof_error *error) {
    return roof_command(NULL, WORDS("help", "grade"), report, error);
}

static void robust(void **state) {
    assert_robust(table_on_a_device_file, NULL);
    assert_robust(help, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_host_answers_and_says_what_it_lacks),
        cmocka_unit_test(files_come_from_the_host_and_inputs_are_kept),
        cmocka_unit_test(an_unmet_requirement_still_gives_the_report),
        cmocka_unit_test(a_newer_host_is_refused_only_if_it_uses_what_is_new),
        cmocka_unit_test(help_describes_options_as_data),
        cmocka_unit_test(jobs_are_robust_to_failing_and_cancelling),
        cmocka_unit_test(robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
