/* The simulation, fed the messages that the stand-in runtime would send. */
#include "dryrun/dryrun.h"
#include "dryrun/protocol.h"
#include "report/report.h"
#include "roofline/transfer.h"
#include "support/support.h"

static const char PTX[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".entry pick(.param .u64 index, .param .u64 out) {\n"
    ".reg .b32 %r<4>; .reg .b64 %rd<8>;\n"
    "ld.param.u64 %rd1, [index]; ld.param.u64 %rd2, [out];\n"
    "mov.u32 %r1, %tid.x; mul.wide.u32 %rd3, %r1, 4; add.s64 %rd4, %rd1, %rd3;\n"
    "ld.global.u32 %r2, [%rd4]; mul.wide.u32 %rd5, %r2, 4; add.s64 %rd6, %rd2, %rd5;\n"
    "st.global.u32 [%rd6], %r1; ret; }\n";

/* Addresses in the pretended program. Each of its words holds `word`. */
enum { HOST = 0x1000, PINNED = 0x10000000, INDEX = 0x20000000, OUT = 0x40000000, MIB = 1 << 20 };

typedef struct program {
    roof_device device;
    roof_input *binary;
    rf_simulation *simulation;
    uint32_t word;
    rf_reply_message reply;
    roof_status status; /* the first failure */
    roof_error error;
} program;

static const roof_input *open_code(void *context, const char *path) {
    return ((program *)context)->binary;
}

static bool read_memory(void *context, uint64_t address, void *to, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = (uint8_t)(((program *)context)->word >> 8 * ((address + i) % 4));
    return true;
}

static const char *locate(void *context, const char *path, uint64_t offset) {
    return offset == 7 ? "app.cu:7" : NULL;
}

/* Returns the status for the program. The host spends no time between calls. */
static int64_t send(program *p, rf_call_message call, const void *payload, size_t size) {
    char message[sizeof call + 256];
    const void *reply;
    size_t reply_size;
    memcpy(message, &call, sizeof call);
    memcpy(message + sizeof call, payload, size);
    if (p->status == ROOF_OK)
        p->status = rf_simulation_answer(p->simulation, message, sizeof call + size, &reply,
                                         &reply_size, &p->error);
    if (p->status == ROOF_OK)
        memcpy(&p->reply, reply, sizeof p->reply);
    return p->reply.status;
}

#define CALL(p, name, ask, stream, ...) \
    send(p, (rf_call_message){ask, 1, 0, stream, {__VA_ARGS__}, name}, "", 0)

static int64_t copy(program *p, uint64_t stream, uint64_t to, uint64_t from, uint64_t bytes) {
    return CALL(p, "cudaMemcpy", RF_ASK_COPY, stream, to, from, bytes, bytes, bytes, stream != 0,
                4);
}

static int64_t launch(program *p, uint64_t stream, uint64_t blocks, uint64_t threads) {
    uint64_t parameters[] = {INDEX, OUT};
    rf_call_message call = {
        RF_ASK_LAUNCH, 1, 0, stream, {0, blocks, 1, 1, threads, 1, 1, 0, 0, 7}, "cudaLaunchKernel"};
    return send(p, call, parameters, sizeof parameters);
}

static double synchronise(program *p) {
    CALL(p, "cudaDeviceSynchronize", RF_ASK_SYNC_DEVICE, 0, 0);
    return (double)p->reply.time / 1e9;
}

static void start(program *p) {
    static const char *const words[] = {"./app"};
    enum { PADDED = (sizeof PTX + 7) / 8 * 8 };
    uint32_t fatbin[20 + PADDED / 4] = {0xBA55ED50, 0x100001, 64 + PADDED, 0,
                                        1,          64,       PADDED,      [11] = 80};
    memcpy(fatbin + 20, PTX, sizeof PTX);
    *p = (program){0};
    rf_dry_run_setup setup = {&p->device,   words,     1,           .top = 5,
                              .context = p, open_code, read_memory, locate};
    p->status = rf_device_builtin(rf_str_of("h100"), &p->device, &p->error);
    if (p->status == ROOF_OK)
        p->status = roof_input_from_memory("app", fatbin, sizeof fatbin, &p->binary, &p->error);
    if (p->status == ROOF_OK)
        p->status = rf_simulation_new(&setup, &p->simulation, &p->error);
    CALL(p, "cudaMallocHost", RF_ASK_ALLOCATE, 0, PINNED, 64 * MIB, RF_MEMORY_PINNED);
    CALL(p, "cudaMalloc", RF_ASK_ALLOCATE, 0, INDEX, 64 * MIB, RF_MEMORY_DEVICE);
    CALL(p, "cudaMalloc", RF_ASK_ALLOCATE, 0, OUT, 4096, RF_MEMORY_DEVICE);
    send(p, (rf_call_message){RF_ASK_KERNEL}, "pick\0app", sizeof "pick\0app");
    CALL(p, "", RF_ASK_ATTRIBUTES, 0, 0);
}

static roof_status finish(program *p, int32_t exit_status, roof_report **report) {
    roof_report *made = rf_report_new("dry-run");
    if (p->status == ROOF_OK)
        p->status = rf_simulation_report(p->simulation, exit_status, made, &p->error);
    rf_simulation_free(p->simulation);
    roof_input_free(p->binary);
    return rf_report_finish(made, p->status, report, &p->error);
}

/* Returns the answer as JSON. */
static char *answer_of(program *p, int32_t exit_status) {
    roof_report *report;
    check_ok(finish(p, exit_status, &report), &p->error, __FILE__, __LINE__);
    char *text = rendered(report, "json");
    roof_report_free(report);
    return text;
}

static void a_blocking_copy_takes_what_transfer_says(void **state) {
    program p;
    start(&p);
    for (uint64_t bytes = 1024; bytes <= 64 * MIB; bytes *= 16)
        for (int pageable = 0; pageable < 2; pageable++) {
            double before = synchronise(&p);
            assert_int_equal(copy(&p, 0, INDEX, pageable ? HOST : PINNED, bytes), 0);
            assert_near(
                (double)p.reply.time / 1e9 - before,
                rf_path_time(rf_path_of(&p.device, ROOF_HOST_TO_DEVICE, pageable), (double)bytes),
                0.001);
        }
    free(answer_of(&p, 0));
}

/* The time of a copy in one stream and of another in a second. */
static double two_copies(program *p, uint64_t first, uint64_t second, bool opposite, bool waits) {
    double before = synchronise(p);
    CALL(p, "cudaMemcpyAsync", RF_ASK_COPY, first, INDEX, PINNED, 64 * MIB, 64 * MIB, 64 * MIB,
         true);
    CALL(p, "cudaEventRecord", RF_ASK_RECORD, first, 99);
    if (waits)
        CALL(p, "cudaStreamWaitEvent", RF_ASK_WAIT, second, 99);
    copy(p, second, opposite ? PINNED : INDEX, opposite ? INDEX : PINNED, 64 * MIB);
    return synchronise(p) - before;
}

static void streams_overlap_only_where_cuda_lets_them(void **state) {
    enum { ONE = 16, OTHER, INDEPENDENT };
    program p;
    start(&p);
    CALL(&p, "cudaStreamCreateWithFlags", RF_ASK_NEW_STREAM, INDEPENDENT, true);
    double each = 64 * MIB / p.device.ceilings[RF_H2D_BANDWIDTH].value;
    assert_near(two_copies(&p, ONE, OTHER, true, false), each, 0.05);
    assert_near(two_copies(&p, 0, INDEPENDENT, true, false), each, 0.05);
    assert_near(two_copies(&p, ONE, OTHER, false, false), 2 * each, 0.05); /* one link */
    assert_near(two_copies(&p, ONE, ONE, true, false), 2 * each, 0.05);
    assert_near(two_copies(&p, 0, OTHER, true, false), 2 * each, 0.05);
    assert_near(two_copies(&p, ONE, OTHER, true, true), 2 * each, 0.05);
    free(answer_of(&p, 0));
}

static void polling_an_event_ends(void **state) {
    program p;
    start(&p);
    copy(&p, 16, INDEX, PINNED, 64 * MIB);
    CALL(&p, "cudaEventRecord", RF_ASK_RECORD, 16, 99);
    size_t polls = 0;
    while (CALL(&p, "cudaEventQuery", RF_ASK_SYNC_EVENT, 0, 99, true) == RF_CUDA_NOT_READY &&
           polls < 1000)
        polls++;
    assert_in_range(polls, 10, 999);
    free(answer_of(&p, 0));
}

static void a_launch_reads_what_the_host_copied_in(void **state) {
    for (uint32_t word = 1023; word <= 1024; word++) {
        program p;
        start(&p);
        p.word = word;
        copy(&p, 0, INDEX, HOST, 128);
        launch(&p, 0, 1, 32);
        char *json = answer_of(&p, 0);
        check_contains(json, "past the end of argument 2, at byte 4096 of 4096", word == 1024,
                       __FILE__, __LINE__);
        assert_lacks(json, "depends on loaded data");
        assert_contains(json,
                        "--kernel pick --grid 1 --block 32 --args 'bytes[67108864],bytes[4096]'");
        free(json);
    }
}

static void like_launches_are_predicted_once(void **state) {
    program p;
    roof_report *report;
    start(&p);
    for (int i = 0; i < 100; i++)
        launch(&p, 0, 1, 32);
    check_ok(finish(&p, 0, &report), &p.error, __FILE__, __LINE__);
    assert_near(number_at(report, "0.kernels.0.calls"), 100, 0);
    assert_near(number_at(report, "0.predicted_launches"), 2, 0); /* cold, and then warm */
    assert_contains(text_at(report, "0.kernels.0.assumptions.0"), "depends on loaded data");
    roof_report_free(report);
}

static void what_cuda_would_refuse_is_refused(void **state) {
    program p;
    start(&p);
    assert_int_equal(launch(&p, 0, 1, 1025), RF_CUDA_INVALID_CONFIGURATION);
    assert_int_equal(copy(&p, 0, OUT + 1, HOST, 4096), RF_CUDA_INVALID_VALUE);
    assert_int_equal(CALL(&p, "cudaFree", RF_ASK_FREE, 0, OUT, RF_MEMORY_DEVICE), 0);
    assert_int_equal(CALL(&p, "cudaFree", RF_ASK_FREE, 0, OUT, RF_MEMORY_DEVICE),
                     RF_CUDA_INVALID_VALUE);
    assert_int_equal(
        CALL(&p, "cudaMalloc", RF_ASK_ALLOCATE, 0, OUT, UINT64_C(1) << 37, RF_MEMORY_DEVICE),
        RF_CUDA_OUT_OF_MEMORY);
    char *json = answer_of(&p, 0);
    assert_contains(json, "app.cu:7: pick");
    assert_contains(json, "would fail on H100 SXM5: a block has at most 1024 threads");
    assert_contains(json, "its destination ends at byte 4097 of a buffer of 4096");
    free(json);
}

static void a_partial_run_meets_no_requirement(void **state) {
    for (int trouble = 0; trouble < 3; trouble++) {
        program p;
        roof_report *report;
        start(&p);
        copy(&p, 0, INDEX, HOST, 128);
        if (trouble == 1)
            CALL(&p, "cublasSgemm_v2", RF_ASK_UNSERVED, 0, 0);
        check_ok(finish(&p, trouble == 2 ? -11 : 0, &report), &p.error, __FILE__, __LINE__);
        assert_int_equal(roof_report_require(report, "span<1s", 0, NULL),
                         trouble ? ROOF_UNMET : ROOF_OK);
        assert_near(number_at(report, "0.partial"), trouble == 2, 0);
        roof_report_free(report);
    }
}

/* A program may pass anything to CUDA. */
static void any_calls_give_an_answer(void **state) {
    static const uint64_t values[] = {0,   0,          0,      1,          1,         1,
                                      2,   3,          32,     99,         4096,      INDEX,
                                      OUT, OUT + 4096, PINNED, UINT32_MAX, UINT64_MAX};
    uint64_t seed = 1;
    for (int run = 0; run < 20; run++) {
        program p;
        start(&p);
        for (int i = 0; i < 300; i++) {
            rf_call_message call = {random_below(&seed, RF_ASK_COUNT), 1,   0,
                                    16 * random_below(&seed, 3),       {0}, "cudaAny"};
            for (size_t k = 0; k < RF_COUNT(call.values); k++)
                call.values[k] = values[random_below(&seed, RF_COUNT(values))];
            if (call.ask == RF_ASK_LAUNCH)
                launch(&p, call.stream, call.values[0], call.values[1]);
            else if (call.ask != RF_ASK_KERNEL)
                send(&p, call, "", 0);
        }
        free(answer_of(&p, 0));
    }
}

static roof_status small_run(const void *context, roof_report **report, roof_error *error) {
    program p;
    start(&p);
    copy(&p, 0, INDEX, HOST, 128);
    CALL(&p, "cudaStreamBeginCapture", RF_ASK_BEGIN_CAPTURE, 16, 0);
    launch(&p, 16, 1, 32);
    CALL(&p, "cudaStreamEndCapture", RF_ASK_END_CAPTURE, 16, 0);
    CALL(&p, "cudaGraphLaunch", RF_ASK_LAUNCH_GRAPH, 16, 1);
    launch(&p, 0, 0, 32);
    roof_status status = finish(&p, 0, report);
    if (status != ROOF_OK)
        *error = p.error;
    return status;
}

static void a_dry_run_is_robust(void **state) {
    assert_robust(small_run, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocking_copy_takes_what_transfer_says),
        cmocka_unit_test(streams_overlap_only_where_cuda_lets_them),
        cmocka_unit_test(polling_an_event_ends),
        cmocka_unit_test(a_launch_reads_what_the_host_copied_in),
        cmocka_unit_test(like_launches_are_predicted_once),
        cmocka_unit_test(what_cuda_would_refuse_is_refused),
        cmocka_unit_test(a_partial_run_meets_no_requirement),
        cmocka_unit_test(any_calls_give_an_answer),
        cmocka_unit_test(a_dry_run_is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
