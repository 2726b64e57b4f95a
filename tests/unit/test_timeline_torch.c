/* Reading PyTorch traces, and the work of their operators, against arithmetic by hand. */
#include "support/torch_fixture.h"

#include <zlib.h>

#define VALUE(text) "\"" text "\","
#define NONE VALUE("")

static void reads_a_trace_of_2021(void **state) {
    (void)state;
    roof_report *report = answer(input_from(TIMELINE_DATA "torch_2021.json"), NULL);
    assert_at(report, "0.gpu", 1);
    assert_at(report, "0.start", 50e-6);
    assert_at(report, "0.span", 1150e-6);
    assert_at(report, "0.steps.0.time", 1200e-6);
    assert_text_at(report, "0.copies.0.host_memory", "pageable");
    assert_at(report, "0.kernels.0.shared", 4096);
    /* The stride of 2 shows only in the input of the norm that follows. */
    assert_text_at(report, "0.operators.0.name", "aten::convolution");
    assert_at(report, "0.matrix_flops", 2.0 * 32 * 128 * 28 * 28 * 64 * 9);
    assert_contains(first_warning(report), "V100 SXM2 32GB");
    assert_contains(text_at(report, "0.findings.0.advice"), "torch.float16");
    roof_report_free(report);
}

static void reads_a_trace_of_rocm(void **state) {
    (void)state;
    roof_report *report = answer(input_from(TIMELINE_DATA "torch_rocm.json"), NULL);
    assert_text_at(report, "0.device", "MI300X");
    assert_at(report, "0.rank", 3);
    assert_at(report, "0.start", 10.001e-6);
    assert_at(report, "0.kernel_time", 750e-6);
    assert_at(report, "0.communication_time", 250e-6);
    assert_at(report, "0.exposed_communication_time", 200e-6);
    assert_text_at(report, "0.findings.0.id", "exposed-communication");
    assert_at(report, "0.findings.0.max_speedup", 700.0 / 500);
    assert_at(report, "0.unplaced.graphs", 300e-6);
    assert_at(report, "0.placed_share", 0.4);
    assert_at(report, "0.operators.0.bytes", 8192.0 * 8192 * 6);
    assert_at(report, "0.operators.1.flops", 4.0 * 8 * 64 * 1024 * 1025 / 2);
    /* The graph may hold any number of products. */
    assert_unknown_at(report, "0.matrix_flops");
    assert_int_equal(roof_report_require(report, "findings!~unaligned-gemm", 0, NULL), ROOF_UNMET);
    roof_report_free(report);
}

#define AS_KERNEL(name, start) \
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"" name "\",\"ts\":" #start ",\"dur\":10},"

static void older_rocm_calls_everything_a_kernel(void **state) {
    (void)state;
    roof_report *report = answer(
        input_of("{\"traceEvents\":[" AS_KERNEL("CopyHostToDevice", 10) AS_KERNEL("Marker", 20)
                     AS_KERNEL("CopyRows", 30) "{\"cat\":\"kernel\",\"args\":{\"stream\":1}}]}"),
        NULL);
    assert_at(report, "0.kernel_time", 10e-6);
    assert_text_at(report, "0.copies.0.direction", "h2d");
    assert_at(report, "0.idle", 10e-6);
    assert_contains(first_warning(report), "unknown category or phase");
    roof_report_free(report);
}

static void reads_a_recorded_trace(void **state) {
    (void)state;
    roof_report *report = answer(input_from("examples/timeline/head.json.gz"), NULL);
    assert_at(report, "0.matrix_flops", 3 * 3 * 2.0 * 4096 * 2048 * 32001);
    assert_int_equal(count_at(report, "0.steps"), 3);
    assert_text_at(report, "0.findings.0.id", "unaligned-gemm");
    assert_null(first_warning(report));
    roof_report_free(report);
}

static const struct {
    const char *name, *dims, *types, *values;
    double flops, bytes;
} works[] = {
    {"aten::addmm", "[30],[10,20],[20,30]", THREE(BF16), NULL, 12000, 2 * (200 + 600 + 300)},
    {"aten::bmm", "[4,10,20],[4,20,30],[4,10,30]", THREE(FP32), NULL, 48000, 4 * 4 * 1100},
    {"aten::mv", "[10,20],[20]", TWO(FP32), NULL, 400, 4 * 230},
    /* An output of (100 + 4 - 5) / 2 + 1 = 50. */
    {"aten::convolution", "[2,8,100],[16,8,5],[],[],[],[],[],[],[]", TWO(FP32),
     NONE NONE NONE VALUE("[2]") VALUE("[2]") VALUE("[1]") VALUE("False") VALUE("[0]") "\"1\"",
     2 * 2 * 50 * 16 * 40, 4 * (1600 + 640 + 1600)},
    /* Transposed, from 8x8 to 16x16. */
    {"aten::convolution", "[1,4,8,8],[4,2,4,4],[],[],[],[],[],[],[]", TWO(FP32),
     NONE NONE NONE VALUE("[2, 2]") VALUE("[1, 1]") VALUE("[1, 1]") VALUE("True")
         VALUE("[0, 0]") "\"1\"",
     2 * 64 * 4 * 32, 4 * (256 + 128 + 512)},
    /* Depthwise, and for the filters alone. */
    {"aten::convolution_backward", "[1,8,6,6],[1,8,6,6],[8,1,3,3],[],[],[],[],[],[],[],[]",
     THREE(FP32),
     NONE NONE NONE NONE NONE NONE NONE VALUE("False") NONE NONE "\"[False, True, False]\"",
     2 * 288 * 9, 4 * (288 + 288 + 72)},
    {"aten::_flash_attention_backward", "[1,16,2,8],[1,16,2,8],[1,16,2,8],[1,16,2,8]",
     TWO(TWO(BF16)), NULL, 10 * 2 * 256 * 8, 8 * 512},
    {"aten::native_layer_norm", "[4,5,10]", FP32, NULL, 1600, 4 * 420},
    {"aten::mul", "[10,1],[1,20]", BF16 "," FP32, NULL, 200, 20 + 80 + 800},
    /* A Python number does not widen the result, and an `out` is not read. */
    {"aten::mul", "[100],[],[100]", BF16 ",\"double\"," BF16, NULL, 100, 408},
    {"aten::gt", "[100],[]", FP32 ",\"Scalar\"", NULL, 100, 500},
    {"aten::sum", "[10,10]", BF16, NULL, 100, 200},
    {"aten::copy_", "[100],[100]", BF16 "," FP32, NULL, 0, 600},
    {"aten::cat", "[[10,2],[10,3]],[]", "\"TensorList\",\"Scalar\"", NULL, 0, 400},
    {"aten::embedding", "[1000,8],[5]", FP32 ",\"long int\"", NULL, 0, 360},
};

static void counts_the_work_of_each_kind_of_operator(void **state) {
    (void)state;
    for (size_t i = 0; i < RF_COUNT(works); i++) {
        trace run = trace_of_rank(0);
        trace_around(&run, 1, works[i].name, works[i].dims, works[i].types, works[i].values);
        trace_launch(&run, "kernel", 10);
        roof_report *report = trace_answer(&run);
        assert_at(report, "0.operators.0.flops", works[i].flops);
        assert_at(report, "0.operators.0.bytes", works[i].bytes);
        roof_report_free(report);
    }
}

static void autocast_counts_once_and_in_the_type_that_ran(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    trace_around(&run, 3, "aten::mm", "[4096,4096],[4096,4096]", TWO(FP32), NULL);
    trace_operator(&run, "aten::copy_", "[4096,4096],[4096,4096]", BF16 "," FP32, "cast", 40);
    trace_operator(&run, "aten::mm", "[4096,4096],[4096,4096]", TWO(BF16), "nvjet", 200);
    roof_report *report = trace_answer(&run);
    assert_at(report, "0.matrix_flops", 2.0 * 4096 * 4096 * 4096);
    assert_text_at(report, "0.operators.0.type", "bf16");
    assert_near(number_at(report, "0.operators.0.roof_share"), 137.44e9 / 989.4e12 / 200e-6, 1e-3);
    assert_text_at(report, "0.operators.1.name", "aten::copy_");
    roof_report_free(report);
}

static void says_why_time_is_not_placed(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    trace_operator(&run, "aten::mm", NULL, NULL, "gemm", 100);
    trace_operator(&run, "aten::sort", "[10]", FP32, "sort", 200);
    /* No GPU moves 8 GB in 300 us, so this reads only a part of its table. */
    trace_operator(&run, "triton_poi_fused_0", "[2000000000],[10]", TWO(FP32), "triton", 300);
    trace_launch(&run, "mine", 400);
    roof_report *report = trace_answer(&run);
    assert_at(report, "0.unplaced.no_shapes", 100e-6);
    assert_at(report, "0.unplaced.no_formula", 200e-6);
    assert_at(report, "0.unplaced.shapes_insufficient", 300e-6);
    assert_at(report, "0.unplaced.no_operator", 400e-6);
    assert_unknown_at(report, "0.operators.0.bytes");
    assert_unknown_at(report, "0.matrix_flops");
    assert_contains(text_at(report, "0.notes.0"), "record_shapes=True");
    roof_report_free(report);
}

static rf_buffer small_trace(void) {
    trace run = trace_of_rank(0);
    for (int i = 0; i < 3; i++)
        trace_operator(&run, "aten::relu", "[64]", FP32, "relu", 10);
    rf_buffer_puts(&run.json, "]}");
    return run.json;
}

static roof_input *input_of_bytes(const void *bytes, size_t size) {
    roof_error error;
    roof_input *input = NULL;
    assert_ok(roof_input_from_memory("test", bytes, size, &input, &error));
    return input;
}

static void a_cut_trace_gives_what_it_holds_and_proves_nothing(void **state) {
    (void)state;
    rf_buffer whole = small_trace();
    size_t answered = 0;
    for (size_t end = 20; end < whole.length; end += 7) {
        roof_report *report = NULL;
        if (ask(input_of_bytes(whole.data, end), NULL, roof_timeline_query_init(), &report, NULL))
            continue;
        answered++;
        assert_contains(first_warning(report), "cut off");
        assert_int_equal(roof_report_require(report, "kernel_time>0s", 0, NULL), ROOF_UNMET);
        roof_report_free(report);
    }
    assert_true(answered > 100);
    assert_timeline_refused(input_of_bytes(whole.data, 400), NULL, "before the first GPU activity");
    memset(whole.data + whole.length - 50, 0, 50);
    roof_report *report = answer(input_of_bytes(whole.data, whole.length), NULL);
    assert_at(report, "0.kernel_time", 20e-6);
    roof_report_free(report);
    rf_buffer_free(&whole);
}

static void bad_traces_are_refused_with_their_cause(void **state) {
    (void)state;
    assert_timeline_refused(input_of("{\"traceEvents\": [\n{\"name\": \"say \"hi\"\"}]}"), NULL,
                            "test:2: invalid JSON at column 16: a comma is missing, or a quote");
    assert_timeline_refused(input_of("{\"traceEvents\": [{\"name\": \"C:\\Users\"}]}"), NULL,
                            "backslash");
    assert_timeline_refused(input_of("{\"traceEvents\": []}"), NULL, "ProfilerActivity.CUDA");
    assert_timeline_refused(input_of("{\"schemaVersion\": 1}"), NULL, "no list 'traceEvents'");
    assert_timeline_refused(input_from(TIMELINE_DATA "torch_rocm.json"),
                            input_from(TIMELINE_DATA "job.log"), "this is no PyTorch trace");
}

static void unknown_events_are_named(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    trace_launch(&run, "bad \xFF\\u001b name", 10);
    trace_event(&run, "novel", "thing", 1000, 1, "");
    roof_report *report = trace_answer(&run);
    assert_contains(first_warning(report), "'novel'");
    char *text = rendered(report, "text");
    assert_lacks(text, "\xFF");
    assert_lacks(text, "\x1b");
    free(text);
    roof_report_free(report);
}

/* `members` of gzip, of a MiB of JSON each, the first of which opens a trace. */
static roof_input *packed_trace(size_t members) {
    enum { MIB = 1 << 20 };
    static unsigned char plain[MIB + 1], packed[2][8192];
    size_t sizes[2];
    for (size_t i = 0; i < 2; i++) {
        const char *start = i ? "{}," : "{\"traceEvents\": [";
        snprintf((char *)plain, sizeof plain, "%-*s", MIB, start);
        z_stream stream = {.next_in = plain,
                           .avail_in = MIB,
                           .next_out = packed[i],
                           .avail_out = sizeof packed[i]};
        assert_int_equal(deflateInit2(&stream, 9, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
        assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
        sizes[i] = stream.total_out;
        deflateEnd(&stream);
    }
    rf_buffer all = {0};
    for (size_t i = 0; i < members; i++)
        rf_buffer_add(&all, (rf_str){(const char *)packed[i > 0], sizes[i > 0]});
    roof_input *input = input_of_bytes(all.data, all.length);
    rf_buffer_free(&all);
    return input;
}

static int32_t note_share(void *context, const char *task, double share) {
    (void)task;
    *(double *)context = share;
    return 0;
}

static int32_t cancel(void *context, const char *task, double share) {
    return !note_share(context, task, share);
}

static void a_trace_past_the_limit_is_refused_early(void **state) {
    (void)state;
    double share = NAN;
    roof_error error;
    roof_report *report = NULL;
    roof_timeline_query query = roof_timeline_query_init();
    query.progress = note_share;
    query.progress_context = &share;
    assert_refused(ask(packed_trace(30000), NULL, query, &report, &error), "the limit is 16 GiB");
    assert_true(share < 0.01);
    query.progress = cancel;
    assert_int_equal(ask(packed_trace(16), NULL, query, &report, &error), ROOF_ERROR_CANCELLED);
    assert_near(share, 0.5, 0.1);
}

static roof_status two_ranks_and_a_baseline(const void *context, roof_report **report,
                                            roof_error *error) {
    roof_timeline_query query = roof_timeline_query_init();
    query.inputs = query.baseline = context;
    query.input_count = 2;
    query.baseline_count = 1;
    return roof_timeline_report(NULL, 0, &query, report, error);
}

static void is_robust(void **state) {
    (void)state;
    rf_buffer json = small_trace();
    roof_input *input = input_of(rf_buffer_text(&json));
    const roof_input *inputs[] = {input, input};
    assert_robust(two_ranks_and_a_baseline, inputs);
    roof_input_free(input);
    rf_buffer_free(&json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_trace_of_2021),
        cmocka_unit_test(reads_a_trace_of_rocm),
        cmocka_unit_test(older_rocm_calls_everything_a_kernel),
        cmocka_unit_test(reads_a_recorded_trace),
        cmocka_unit_test(counts_the_work_of_each_kind_of_operator),
        cmocka_unit_test(autocast_counts_once_and_in_the_type_that_ran),
        cmocka_unit_test(says_why_time_is_not_placed),
        cmocka_unit_test(a_cut_trace_gives_what_it_holds_and_proves_nothing),
        cmocka_unit_test(bad_traces_are_refused_with_their_cause),
        cmocka_unit_test(unknown_events_are_named),
        cmocka_unit_test(a_trace_past_the_limit_is_refused_early),
        cmocka_unit_test(is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
