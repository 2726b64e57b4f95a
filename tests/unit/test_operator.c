#include "roofline/operation.h"
#include "roofline/operator_cost.h"
#include "support/support.h"

#include <stdlib.h>

static roof_device *round_gpu, *v100;
static roof_error error;

static int open_devices(void **state) {
    (void)state;
    return roof_device_open("tests/data/roofline/round.yaml", &round_gpu, NULL) != ROOF_OK ||
           roof_device_open("v100", &v100, NULL) != ROOF_OK;
}

static int close_devices(void **state) {
    (void)state;
    roof_device_free(round_gpu);
    roof_device_free(v100);
    return 0;
}

static roof_operator operator_of(const char *name, const char *shape, const char *precision) {
    roof_operator op = roof_operator_init();
    op.name = name;
    op.shape = shape;
    op.precision = precision;
    return op;
}

static roof_operator_result cost_of(const roof_device *device, const char *name, const char *shape,
                                    const char *precision) {
    roof_operator op = operator_of(name, shape, precision);
    roof_operator_result cost = roof_operator_result_init();
    assert_ok(roof_operator_compute(device, &op, &cost, &error));
    return cost;
}

static roof_status ask(size_t device_count, roof_operator op, roof_report **report,
                       roof_error *failure) {
    const roof_device *devices[] = {round_gpu, v100};
    return roof_operator_report(devices, device_count, &op, report, failure);
}

static void flops_and_bytes_are_those_counted_by_hand(void **state) {
    (void)state;
    static const struct {
        const char *name, *shape;
        double flops, bytes;
    } cases[] = {
        {"copy", "n=10", 0, 80},
        {"add", "n=10", 10, 120},
        {"saxpy", "n=10", 20, 120},
        {"elementwise", "n=10 inputs=3 outputs=2 flops=7", 70, 200},
        {"dot", "n=10", 20, 84},
        {"reduce", "n=10", 10, 44},
        {"softmax", "rows=2 cols=5", 50, 80},
        {"layernorm", "rows=2 cols=5", 80, 120},
        {"rmsnorm", "rows=2 cols=5", 40, 100},
        {"gemv", "m=2 n=5", 20, 68},
        {"gemm", "m=2 n=3 k=5", 60, 124},
        {"gemm", "m=2 n=3 k=5 batch=2", 120, 248},
        {"gemm", "m=2 n=4 k=5 weights=int4", 80, 40 + 10 + 32},
        {"gemm", "m=n=k=8 tile=1", 1024, 4 * (1024 + 64)},
        {"gemm", "m=n=k=8 tile=4", 1024, 4 * (256 + 64)},
        {"gemm", "m=n=k=8 tile=32", 1024, 4 * 192},
        /* ResNet-50's first layer: 118 million multiply-adds. */
        {"conv2d", "c=3 k=64 h=224 kernel=7 stride=2", 2 * 118013952.0,
         4 * (150528 + 9408 + 802816)},
        {"conv2d", "c=k=groups=4 h=5 kernel=3 padding=0", 2 * 9 * 9 * 4, 4 * (100 + 36 + 36)},
        {"conv2d", "c=k=1 h=8 kernel=1 stride=2", 32, 4 * (16 + 1 + 16)},
        {"attention", "heads=2 seq=4 dim=8", 1024, 4 * 256},
        {"attention", "heads=2 seq=4 dim=8 causal", 4 * 2 * 10 * 8, 4 * 256},
        {"attention", "heads=2 seq=4 dim=8 fused=no", 1024, 4 * (256 + 4 * 32)},
        {"attention", "heads=4 kv_heads=1 seq=1 cache=100 dim=8 causal=1", 12800, 4 * (64 + 1600)},
        {"attention", "heads=1 seq=1 cache=100 dim=8 kv_precision=fp8", 3200, 64 + 1600},
        /* Queries see 1, 2, 2 and 2 keys. */
        {"attention", "heads=1 seq=4 dim=8 window=2", 4 * 7 * 8, 4 * 128},
        {"attention", "heads=1 seq=1 cache=100 dim=8 window=10", 4 * 10 * 8, 4 * (16 + 160)},
        {"attention", "heads=1 seq=4 dim=8 value_dim=2", 2 * 16 * 10, 4 * 80},
        {"attention", "heads=2 seq=4 dim=8 backward", 2.5 * 1024, 4 * 512},
        {"gemm", "m=2 n=3 k=5 backward", 120, 4 * (10 + 15 + 6 + 10 + 15)},
        {"conv2d", "c=k=1 h=1 w=8 kernel=1 kernel_width=3 pad=0", 36, 4 * (8 + 3 + 6)},
        {"conv2d", "c=k=1 h=4 kernel=1 backward", 64, 4 * (17 + 16 + 17)},
        {"softmax", "rows=2 cols=5 backward", 40, 120},
        {"layernorm", "rows=2 cols=5 backward", 130, 4 * (25 + 20)},
        {"latent_attention", "heads=2 cache=10 rank=4 rope=1", 2 * 20 * 9, 4 * (10 + 50 + 8)},
        /* Two tokens touch 3.5 of 8 experts on average. */
        {"experts", "tokens=2 experts=8 active=2 n=4 k=10", 320, 4 * (140 + 20 + 16)},
        {"scan", "seq=1 width=4 state=64", 256, 4 * 2 * 68},
        {"stencil", "n=10 points=7", 130, 80},
        {"transpose", "rows=2 cols=5", 0, 80},
        {"spmv", "rows=4 nnz=10", 20, 80 + 20 + 16 + 16},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_operator_result cost = cost_of(round_gpu, cases[i].name, cases[i].shape, NULL);
        if (cost.flops != cases[i].flops || cost.bytes != cases[i].bytes)
            fail_msg("%s %s: %g FLOPs, %g bytes", cases[i].name, cases[i].shape, cost.flops,
                     cost.bytes);
    }
}

static void every_row_of_the_table_is_sound(void **state) {
    (void)state;
    for (const rf_operator *op = rf_operators; op->name; op++) {
        roof_operator given = operator_of(op->name, op->example, NULL);
        rf_op_request request;
        rf_operation operation;
        assert_ok(rf_op_request_read(&given, &request, &error));
        assert_ok(rf_operation_compute(v100, &request, NAN, &operation, &error));
        assert_true(operation.scope.count < RF_MAX_VARIABLES);
        assert_true(operation.place.roofline.likely_time > operation.place.roofline.min_time);
        assert_non_null(op->advice);
        for (const rf_rule *rule = op->rules; rule->name; rule++) {
            if (!rule->when)
                assert_true(!isnan(rf_formula_value(rule->formula, &operation.scope)));
            assert_false(rule->when && isnan(rf_formula_value(rule->when, &operation.scope)));
        }
    }
}

static void formulas_keep_the_usual_precedence(void **state) {
    (void)state;
    rf_scope scope = {{{"n", NULL, 7}}, 1};
    assert_near(rf_formula_value("20 - n - 2 * 3 + 8 / 2 / 2", &scope), 9, 0);
    assert_near(rf_formula_value("ceil(n / 2) * floor(n / 2) + max(n % 4, 1)", &scope), 15, 0);
    assert_near(rf_formula_value("min(n, 3) + 4 >= n", &scope), 1, 0);
    assert_true(isnan(rf_formula_value("min(m, 3)", &scope)));
    assert_true(isnan(rf_formula_value("(n + 1", &scope)));
    assert_true(isnan(rf_formula_value("n n", &scope)));
}

/* NVIDIA's guide to matrix multiplication gives these for a V100. */
static void intensities_match_the_vendors_guide(void **state) {
    (void)state;
    roof_operator_result wide = cost_of(v100, "gemm", "m=512 n=4096 k=1024", "fp16");
    assert_near(wide.flops / wide.bytes, 315, 1e-3);
    assert_int_equal(wide.bound, ROOF_BOUND_COMPUTE);
    roof_operator_result thin = cost_of(v100, "gemm", "m=8192 n=128 k=8192", "fp16");
    assert_near(thin.flops / thin.bytes, 124.1, 1e-3);
    assert_int_equal(thin.bound, ROOF_BOUND_MEMORY);
}

static void only_matrix_products_take_tensor_cores(void **state) {
    (void)state;
    roof_device *mi300x;
    assert_ok(roof_device_open("mi300x", &mi300x, &error));
    assert_int_equal(cost_of(mi300x, "gemm", "m=n=k=64", "fp64").cores, ROOF_CORES_TENSOR);
    assert_int_equal(cost_of(mi300x, "gemm", "m=n=k=64", "fp32").cores, ROOF_CORES_CUDA);
    assert_int_equal(cost_of(v100, "gemm", "m=n=k=64", "fp64").cores, ROOF_CORES_CUDA);
    assert_int_equal(cost_of(v100, "add", "n=64", "fp16").cores, ROOF_CORES_CUDA);
    roof_device_free(mi300x);
}

static void likely_times_follow_the_ceilings(void **state) {
    (void)state;
    /* Two thirds of the 30 MiB of L2, times the root of the share that a copy writes. */
    double lingering = 20 * 1024 * 1024 * sqrt(0.5), ramp = 100 * 65536 / 1e12;
    assert_near(cost_of(round_gpu, "reduce", "n=225M", NULL).likely_time, 10e-6 + 1e-3, 1e-6);
    assert_near(cost_of(round_gpu, "add", "n=9000", NULL).likely_time,
                5e-6 + 72e3 / 900e9 + 36e3 / 4e12, 1e-9);
    assert_near(cost_of(round_gpu, "copy", "n=250M", NULL).likely_time,
                5e-6 + (2e9 - lingering) / 800e9 + lingering / 4e12, 1e-9);
    /* 2,500 tiles are whole waves on 100 SMs; 450 leave half of the fifth idle. */
    assert_near(cost_of(round_gpu, "gemm", "m=n=k=6400", "bf16").likely_time,
                5e-6 + 2 * pow(6400, 3) / 80e12 + ramp, 1e-9);
    assert_near(cost_of(round_gpu, "gemm", "m=1152 n=k=6400", "bf16").likely_time,
                5e-6 + 2 * 1152 * pow(6400, 2) / 80e12 / 0.9 + ramp, 1e-9);
    /* One tile, padded to 64 x 64, keeps one SM busy, after its 8 KiB of operands. */
    assert_near(cost_of(round_gpu, "gemm", "m=n=8 k=256", "bf16").likely_time,
                5e-6 + 100 * 2 * 64 * 64 * 256 / 80e12 + 8192 / 800e9 + 128 / 4e12, 1e-9);
    assert_true(isnan(cost_of(round_gpu, "gemm", "m=n=k=64 tile=1", "bf16").likely_time));
}

static void the_internal_call_agrees_and_needs_no_device(void **state) {
    const rf_op_argument *shape = RF_OP_ARGUMENTS({"m", 64}, {"n", 512}, {"k", 256});
    roof_operator_result typed = cost_of(v100, "gemm", "m=64 n=512 k=256", "fp16");
    rf_op_cost cost;
    assert_ok(rf_operator_cost(v100, "gemm", RF_FP16, ROOF_CORES_DEFAULT, shape, &cost, &error));
    assert_near(cost.likely_time, typed.likely_time, 0);
    assert_ok(rf_operator_cost(NULL, "gemm", RF_FP16, ROOF_CORES_DEFAULT, shape, &cost, &error));
    assert_near(cost.bytes, typed.bytes, 0);
    assert_true(isnan(cost.min_time));
    assert_refused(
        rf_operator_cost(v100, "gemv", RF_FP16, ROOF_CORES_DEFAULT, shape, &cost, &error),
        "cannot take k");
    assert_near(rf_stream_cost(round_gpu, RF_BF16, 1, 2e9, 1e9).min_time, 3e-3, 1e-12);
}

static void collectives_take_the_link_that_joins_the_gpus(void **state) {
    static const struct {
        const char *device, *name, *shape;
        double floor, likely;
    } cases[] = {
        {"h100", "allreduce", "n=225M gpus=8", 2e-3, 51e-6 + 3.5e-3 / 0.7},
        {"h100", "allgather", "n=225 gpus=2", 1e-9, 8e-6 + 1e-9 / 0.3},
        {"l40s", "reducescatter", "n=1e9 gpus=4", 3e9 / 31.5e9, 10e-6 + 2 * 3e9 / 31.5e9 / 0.7},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_device *device;
        assert_ok(roof_device_open(cases[i].device, &device, &error));
        roof_operator_result cost = cost_of(device, cases[i].name, cases[i].shape, NULL);
        assert_near(cost.min_time, cases[i].floor, 1e-3);
        assert_near(cost.likely_time, cases[i].likely, 1e-3);
        roof_device_free(device);
    }
}

static void advice_never_names_a_wider_type(void **state) {
    static const char *const cases[][4] = {
        {"gemv", "m=n=4096", "fp16", "(weights=int8)"},
        {"gemv", "m=n=4096 weights=fp8", "fp16", "(weights=int4)"},
        {"gemv", "m=n=4096 weights=int4", "fp16", NULL},
        {"attention", "heads=1 seq=1 cache=4096 dim=64 kv_precision=fp8", "fp16", NULL},
        {"add", "n=1e6", "fp32", "(--precision bf16)"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report;
        assert_ok(ask(2, operator_of(cases[i][0], cases[i][1], cases[i][2]), &report, &error));
        char *json = rendered(report, "json");
        if (cases[i][3])
            assert_contains(json, cases[i][3]);
        else
            assert_lacks(json, "in a narrower type");
        free(json);
        roof_report_free(report);
    }
}

static double summary_number(const roof_report *report, const char *path) {
    return roof_value_number(roof_value_find(roof_report_summary(report), path));
}

static void a_sweep_finds_the_exact_flip(void **state) {
    (void)state;
    roof_report *report;
    /* The intensity is n / 6, and the ridges are 10 and 17.44. */
    assert_ok(ask(2, operator_of("gemm", "m=n=k=1..1000", NULL), &report, &error));
    assert_int_equal(roof_value_count(roof_report_results(report)), 2 * 11);
    assert_string_equal(text_at(report, "21.shape"), "m=1000 n=1000 k=1000");
    assert_near(summary_number(report, "flips.0.size"), 60, 0);
    assert_near(summary_number(report, "flips.1.size"), 105, 0);
    roof_report_free(report);

    /* The intensity is 25 heads / (heads + 200), which is 10 at 133.3; heads come in fours. */
    assert_ok(ask(1, operator_of("attention", "heads=4..256 kv_heads=4 seq=1 cache=50 dim=8", NULL),
                  &report, &error));
    assert_near(summary_number(report, "flips.0.size"), 136, 0);
    roof_report_free(report);

    assert_ok(ask(1, operator_of("add", "n=10..35:10", NULL), &report, &error));
    assert_near(number_at(report, "2.size"), 30, 0);
    assert_near(number_at(report, "3.parameters.n"), 35, 0);
    assert_true(isnan(summary_number(report, "flips.0.size")));
    roof_report_free(report);
}

static void bad_shapes_are_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"sofmax", "m=1", "softmax"},
        {"gemm", "m=1 n=1", "needs k"},
        {"gemm", "m=n=k=1 bach=2", "batch"},
        {"gemm", "m=n=k=1 m=2", "m: it is given twice"},
        {"gemm", "m=0 n=k=1", "m: 0 is outside"},
        {"gemm", "m=1.5 n=k=1", "m: "},
        {"gemm", "m= 1 n=k=1", "value is missing"},
        {"gemm", "16 16 16", "has no name"},
        {"gemm", "m=n=k=1 weights=int3", "weights: "},
        {"gemm", "m=8..2 n=k=1", "must rise"},
        {"gemm", "m=1..8 n=1..16 k=1", "one range"},
        {"gemm", "m=1..1e9:1 n=k=1", "at most 1000"},
        {"gemm", "m=n=k=1e15", "flops is"},
        {"attention", "heads=8 kv_heads=3 seq=dim=1", "must divide"},
        {"attention", "heads=seq=dim=8 causal=2", "neither"},
        {"conv2d", "c=k=1 h=2 kernel=5 pad=0", "larger than"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report;
        assert_refused(ask(1, operator_of(cases[i][0], cases[i][1], NULL), &report, &error),
                       cases[i][2]);
    }
    roof_operator op = operator_of("add", "n=1..4", NULL);
    roof_operator_result cost = roof_operator_result_init();
    assert_refused(roof_operator_compute(v100, &op, &cost, &error), "range");
    op.name = NULL;
    assert_int_equal(roof_operator_compute(v100, &op, &cost, NULL), ROOF_ERROR_ARGUMENT);
}

static roof_status products(const void *shape, roof_report **report, roof_error *failure) {
    return ask(2, operator_of("gemm", shape, NULL), report, failure);
}

static roof_status listing(const void *name, roof_report **report, roof_error *failure) {
    return roof_operator_list_report(name, report, failure);
}

static void reports_are_robust(void **state) {
    (void)state;
    assert_robust(products, "m=n=k=100 weights=INT4");
    assert_robust(products, "m=n=k=50..120");
    assert_robust(listing, "ATTENTION");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flops_and_bytes_are_those_counted_by_hand),
        cmocka_unit_test(every_row_of_the_table_is_sound),
        cmocka_unit_test(formulas_keep_the_usual_precedence),
        cmocka_unit_test(intensities_match_the_vendors_guide),
        cmocka_unit_test(only_matrix_products_take_tensor_cores),
        cmocka_unit_test(likely_times_follow_the_ceilings),
        cmocka_unit_test(the_internal_call_agrees_and_needs_no_device),
        cmocka_unit_test(collectives_take_the_link_that_joins_the_gpus),
        cmocka_unit_test(advice_never_names_a_wider_type),
        cmocka_unit_test(a_sweep_finds_the_exact_flip),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(reports_are_robust),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
