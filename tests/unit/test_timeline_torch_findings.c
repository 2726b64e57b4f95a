/* The findings, steps, ranks and baselines of PyTorch traces. */
#include "support/torch_fixture.h"

#define SQUARE "[8192,8192]"

static const double SQUARE_FLOPS = 2.0 * 8192 * 8192 * 8192, SQUARE_BYTES = 2.0 * 8192 * 8192;
static const double BF16_PEAK = 989.4e12, TF32_PEAK = 494.7e12, BANDWIDTH = 3352e9;

/* No fix beats the floor, and a tuned kernel comes within a third of it. */
static void assert_leads(trace run, const char *id, double span, double floor, const char *advice) {
    roof_report *report = trace_answer(&run);
    assert_text_at(report, "0.findings.0.id", id);
    double remaining = span / number_at(report, "0.findings.0.max_speedup");
    assert_true(remaining >= 0.999 * floor && remaining <= 1.35 * floor);
    assert_contains(text_at(report, "0.findings.0.advice"), advice);
    roof_report_free(report);
}

static void assert_absent(trace run, const char *requirement) {
    roof_report *report = trace_answer(&run);
    assert_int_equal(roof_report_require(report, requirement, 0, NULL), ROOF_OK);
    roof_report_free(report);
}

static trace product(const char *dims, const char *types, const char *kernel, double length) {
    trace run = trace_of_rank(0);
    trace_operator(&run, "aten::mm", dims, types, kernel, length);
    return run;
}

static void fp32_products_could_use_tensor_cores(void **state) {
    (void)state;
    assert_leads(product(TWO(SQUARE), TWO(FP32), "ampere_sgemm", 22000), "tensor-cores-unused",
                 22e-3, SQUARE_FLOPS / TF32_PEAK, "allow_tf32");
    /* Without shapes, the kernel's name and the two peaks tell. */
    assert_leads(product(NULL, NULL, "ampere_sgemm", 22000), "tensor-cores-unused", 22e-3,
                 22e-3 * 66.9e12 / TF32_PEAK, "allow_tf32");
    assert_absent(product(TWO(SQUARE), TWO(FP32), "gemm_tf32", 22000),
                  "findings!~tensor-cores-unused");
    /* Faster than FP32 cores can be, whatever its name. */
    assert_absent(product(TWO(SQUARE), TWO(FP32), "mine", 3000), "findings!~tensor-cores-unused");
    assert_absent(product("[2,8192]," SQUARE, TWO(FP32), "sgemm", 200),
                  "findings!~tensor-cores-unused");
}

static void only_slow_products_of_odd_rows_are_unaligned(void **state) {
    (void)state;
    assert_leads(product(SQUARE ",[8192,8191]", TWO(BF16), "gemm", 9000), "unaligned-gemm", 9e-3,
                 SQUARE_FLOPS / BF16_PEAK, "from 8191 to 8192");
    assert_absent(product(SQUARE ",[8192,8191]", TWO(BF16), "gemm", 1500),
                  "findings!~unaligned-gemm");
    assert_absent(product("[8191,8192]," SQUARE, TWO(BF16), "gemm", 9000),
                  "findings!~unaligned-gemm");
    assert_absent(product(TWO(SQUARE), TWO(BF16), "gemm", 9000), "findings!~unaligned-gemm");
}

static trace scores(const char *between) {
    trace run = trace_of_rank(0);
    trace_operator(&run, "aten::bmm", "[64,4096,128],[64,128,4096]", TWO(BF16), "gemm", 1000);
    trace_operator(&run, "aten::mul", "[4,16,4096,4096]", BF16, "scale", 1500);
    trace_operator(&run, between, "[4,16,4096,4096]", BF16, "rows", 2500);
    trace_operator(&run, "aten::bmm", "[64,4096,4096],[64,4096,128]", TWO(BF16), "gemm", 1000);
    return run;
}

static void attention_is_told_from_an_mlp_and_a_classifier(void **state) {
    (void)state;
    assert_leads(scores("aten::_softmax"), "unfused-attention", 6e-3,
                 4.0 * 64 * 4096 * 4096 * 128 / BF16_PEAK, "scaled_dot_product_attention");
    assert_absent(scores("aten::gelu"), "findings!~unfused-attention");
    trace run = product("[4096,128],[128,4096]", TWO(BF16), "gemm", 100);
    trace_operator(&run, "aten::_softmax", "[4096,4096]", BF16, "rows", 100);
    trace_around(&run, 2, "MmBackward0", NULL, NULL, NULL);
    trace_operator(&run, "aten::mm", "[4096,4096],[4096,128]", TWO(BF16), "gemm", 100);
    assert_absent(run, "findings!~unfused-attention");
}

static void a_chain_reads_and_writes_once_in_each_step(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    for (int step = 0; step < 2; step++) {
        trace_operator(&run, "aten::pow", SQUARE, BF16, "pow", 100);
        trace_operator(&run, "aten::mean", SQUARE, BF16, "mean", 50);
        trace_operator(&run, "aten::rsqrt", "[8192,1]", BF16, "rsqrt", 10);
        trace_operator(&run, "aten::mul", SQUARE ",[8192,1]", TWO(BF16), "mul", 140);
        trace_step(&run);
    }
    assert_leads(run, "unfused-pointwise", 600e-6, 4 * SQUARE_BYTES / BANDWIDTH, "torch.compile");
    /* An optimiser's loop over tensors of different sizes is no chain. */
    run = trace_of_rank(0);
    trace_operator(&run, "aten::add_", TWO(SQUARE), TWO(BF16), "add", 300);
    trace_operator(&run, "aten::add_", TWO("[8192,3000]"), TWO(BF16), "add", 300);
    assert_absent(run, "findings!~unfused-pointwise");
}

static void layout_kernels_are_found_by_name(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    trace_launch(&run, "void cudnn::nchwToNhwcKernel<__half>()", 300);
    trace_launch(&run, "fprop", 400);
    trace_launch(&run, "void cudnn::nhwcToNchwKernel<__half>()", 300);
    assert_leads(run, "layout-conversions", 1e-3, 400e-6, "channels_last");
}

static void the_host_s_faults_speak_pytorch(void **state) {
    (void)state;
    trace reads = trace_of_rank(0), launches = trace_of_rank(0), loads = trace_of_rank(0);
    for (int i = 0; i < 10; i++) {
        trace_launch(&reads, "loss", 50);
        trace_launch(&reads, "Memcpy DtoH (Device -> Pinned)", 2);
        trace_wait(&reads);
        reads.host += 30;
        /* Python and the dispatcher take this long, and are no work of the host's own. */
        launches.host += 100;
        trace_launch(&launches, "tiny", 11);
        trace_event(&loads, "user_annotation", "enumerate(DataLoader)#next", loads.host, 300, "");
        loads.host += 300;
        trace_launch(&loads, "model", 100);
    }
    assert_leads(reads, "excess-sync", 898e-6, 500e-6, "loss.detach()");
    assert_leads(launches, "launch-bound", 1001e-6, 110e-6, "reduce-overhead");
    assert_leads(loads, "host-bound", 2890e-6, 1000e-6, "num_workers");
}

static void a_step_ends_with_its_work_and_warm_up_is_set_aside(void **state) {
    (void)state;
    static const double lengths[] = {9000, 1000, 1200, 1100};
    trace run = trace_of_rank(0);
    for (size_t i = 0; i < RF_COUNT(lengths); i++) {
        trace_launch(&run, "model", lengths[i]);
        trace_step(&run);
    }
    roof_report *report = trace_answer(&run);
    assert_at(report, "0.steps.0.time", 9010e-6);
    assert_at(report, "0.steps.2.host_time", 10e-6);
    assert_at(report, "0.steps.2.busy", 1200e-6);
    assert_at(report, "0.step_time", 1100e-6);
    assert_contains(text_at(report, "0.notes.0"), "--from 0.000010s");
    roof_report_free(report);
}

/* All ranks leave the collective at the same time. */
static roof_input *rank_with(int rank, double work) {
    trace run = trace_of_rank(rank);
    for (int step = 0; step < 2; step++) {
        trace_launch(&run, "model", work);
        trace_launch(&run, "ncclDevKernel_AllReduce_Sum_f32_RING_LL", 2000 - work);
        trace_step(&run);
    }
    return trace_input(&run);
}

static void the_straggler_is_the_rank_that_waits_least(void **state) {
    (void)state;
    roof_report *report = answer(rank_with(1, 1000), rank_with(0, 1900));
    assert_string_equal(roof_value_text(roof_value_find(roof_report_summary(report), "straggler")),
                        "rank 0");
    assert_at(report, "0.exposed_communication_time", 2000e-6);
    assert_text_at(report, "0.findings.0.id", "exposed-communication");
    assert_int_equal(count_at(report, "0.findings"), 1);
    assert_null(first_warning(report));
    roof_report_free(report);
    report = answer(rank_with(0, 1000), rank_with(0, 1050));
    assert_null(roof_value_text(roof_value_find(roof_report_summary(report), "straggler")));
    assert_contains(first_warning(report), "--baseline");
    roof_report_free(report);
}

static roof_input *steps_of(int steps, const char *dims, double length) {
    trace run = trace_of_rank(0);
    for (int step = 0; step < steps; step++) {
        trace_operator(&run, "aten::mm", dims, TWO(BF16), "gemm", length);
        trace_operator(&run, "aten::relu", "[64]", BF16, "relu", 100);
        trace_step(&run);
    }
    return trace_input(&run);
}

static void a_baseline_is_compared_step_by_step(void **state) {
    (void)state;
    roof_input *before = steps_of(5, "[64,64],[64,63]", 900);
    const roof_input *baseline[] = {before};
    roof_timeline_query query = roof_timeline_query_init();
    query.baseline = baseline;
    query.baseline_count = 1;
    roof_error error;
    roof_report *report = NULL;
    assert_ok(ask(steps_of(3, "[64,64],[64,64]", 400), NULL, query, &report, &error));
    assert_at(report, "0.speedup", 2);
    assert_int_equal(count_at(report, "0.changes"), 2);
    assert_text_at(report, "0.changes.0.name", "aten::mm");
    assert_at(report, "0.changes.0.before", 900e-6);
    assert_at(report, "0.changes.0.after", 400e-6);
    assert_text_at(report, "0.changes.1.shape", "64");
    roof_report_free(report);
    roof_input_free(before);
}

/* The host needs 500 for each product, whose tuned kernel would take under 60. */
static void the_host_s_launches_limit_a_ceiling(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    for (int i = 0; i < 42; i++) {
        trace_operator(&run, "aten::mm", TWO("[2048,2048]"), TWO(FP32), "sgemm", 1000);
        run.host += 490;
    }
    roof_report *report = trace_answer(&run);
    assert_text_at(report, "0.findings.0.id", "tensor-cores-unused");
    assert_at(report, "0.findings.0.max_speedup", 42 * 1000 / (0.8 * 40 * 500));
    assert_contains(text_at(report, "0.findings.0.evidence"), "without the profiler");
    roof_report_free(report);
}

static void the_tokens_of_a_weight_s_gradient_need_no_padding(void **state) {
    (void)state;
    trace run = trace_of_rank(0);
    trace_event(
        &run, "cpu_op", "aten::mm", run.host, 9,
        ", \"Input Dims\": [[8192,8191],[8191,8192]], \"Input Strides\": [[1,8192],[8192,1]],"
        " \"Input type\": [" TWO(BF16) "]");
    trace_launch(&run, "gemm", 9000);
    assert_absent(run, "findings!~unaligned-gemm");
    run = trace_of_rank(0);
    trace_operator(&run, "aten::bmm", "[8,4096,4096],[8,4096,4095]", TWO(BF16), "gemm", 9000);
    assert_leads(run, "unaligned-gemm", 9e-3, SQUARE_FLOPS / BF16_PEAK,
                 "functional.pad(x, (0, 1))");
}

static void only_pauses_before_uploads_suggest_a_loader(void **state) {
    (void)state;
    trace uploads = trace_of_rank(0), logs = trace_of_rank(0);
    for (int i = 0; i < 2; i++) {
        trace_launch(&uploads, "Memcpy HtoD (Pinned -> Device)", 10);
        trace_launch(&uploads, "model", 990);
        trace_launch(&logs, "model", 1000);
        uploads.host += 5000;
        logs.host += 5010;
    }
    assert_leads(uploads, "host-bound", 6020e-6, 2000e-6, "DataLoader");
    assert_leads(logs, "host-bound", 6020e-6, 2000e-6, "record_function");
}

static void merged_and_joined_traces_are_named(void **state) {
    (void)state;
    trace merged = trace_of_rank(0), repeated = trace_of_rank(0);
    trace_launch(&merged, "model", 100);
    rf_buffer_puts(
        &merged.json,
        ",{\"ph\": \"X\", \"cat\": \"cuda_runtime\", \"name\": \"cudaLaunchKernel\", "
        "\"pid\": 8, \"tid\": 8, \"ts\": 1000, \"dur\": 4, \"args\": {\"correlation\": 1}}");
    roof_report *report = trace_answer(&merged);
    assert_contains(first_warning(report), "several processes");
    roof_report_free(report);
    trace_launch(&repeated, "model", 100);
    trace_event(&repeated, "kernel", "model", repeated.host, 100, "");
    report = trace_answer(&repeated);
    assert_contains(first_warning(report), "1 of its kernels twice");
    roof_report_free(report);
    assert_timeline_refused(input_of("{\"traceEvents\": []}\n{\"traceEvents\": []}\n"), NULL,
                            "as separate files");
}

static void a_busy_gpu_without_shapes_is_told_to_record_them(void **state) {
    (void)state;
    trace run = product(NULL, NULL, "gemm", 9000);
    roof_report *report = trace_answer(&run);
    assert_text_at(report, "0.findings.0.id", "gpu-bound");
    assert_contains(text_at(report, "0.findings.0.advice"), "record_shapes=True");
    roof_report_free(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_gpu_without_shapes_is_told_to_record_them),
        cmocka_unit_test(the_host_s_launches_limit_a_ceiling),
        cmocka_unit_test(the_tokens_of_a_weight_s_gradient_need_no_padding),
        cmocka_unit_test(only_pauses_before_uploads_suggest_a_loader),
        cmocka_unit_test(merged_and_joined_traces_are_named),
        cmocka_unit_test(fp32_products_could_use_tensor_cores),
        cmocka_unit_test(only_slow_products_of_odd_rows_are_unaligned),
        cmocka_unit_test(attention_is_told_from_an_mlp_and_a_classifier),
        cmocka_unit_test(a_chain_reads_and_writes_once_in_each_step),
        cmocka_unit_test(layout_kernels_are_found_by_name),
        cmocka_unit_test(the_host_s_faults_speak_pytorch),
        cmocka_unit_test(a_step_ends_with_its_work_and_warm_up_is_set_aside),
        cmocka_unit_test(the_straggler_is_the_rank_that_waits_least),
        cmocka_unit_test(a_baseline_is_compared_step_by_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
