#include "support/support.h"

#include "device/catalogue.h"
#include "input/input.h"

static roof_device builtin(const char *name) {
    roof_error error;
    roof_device device;
    assert_ok(rf_device_builtin(rf_str_of(name), &device, &error));
    return device;
}

static void assert_within(const roof_device *device, const char *what, double got, double want) {
    if (fabs(got - want) > 0.02 * want)
        fail_msg("%s: %s is %g, but its formula gives %g", device->name, what, got, want);
}

static void peaks_are_sms_times_lanes_times_clock(void **state) {
    (void)state;
    for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind == RF_ENTRY_PRODUCTS;
         entry++) {
        roof_device d = builtin(entry->id);
        assert_true(d.sms * d.fp32_lanes * d.clock * d.peak_bandwidth * d.l2_size > 0 &&
                    d.source[0]);
        assert_within(&d, "bandwidth", d.peak_bandwidth,
                      d.memory_clock * 2 * d.memory_bus_bits / 8);
        for (size_t p = 0; p < RF_PRECISION_COUNT; p++) {
            for (size_t pipe = 0; pipe < RF_PIPE_COUNT; pipe++) {
                double clock = pipe == RF_CUDA_CORES || p == RF_FP64 ? d.clock : d.tensor_clock;
                double formula = d.sms * d.flops_per_cycle[p][pipe] * clock;
                assert_within(&d, rf_precision_names[p], d.peak_flops[p][pipe], formula);
                /* A peak that cannot be checked needs a note that says why. */
                if (isnan(formula) && !isnan(d.peak_flops[p][pipe]))
                    assert_contains(d.note, rf_precisions[p].label);
            }
        }
    }
}

static void the_embedded_values_are_what_libyaml_reads(void **state) {
    (void)state;
    for (size_t e = 0; rf_catalogue_at(e); e++) {
        const rf_catalogue_entry *entry = rf_catalogue_at(e);
        roof_error error;
        roof_input *file = input_from(entry->path);
        rf_yaml embedded = {0}, read = {0};
        assert_ok(rf_catalogue_values(entry, &embedded, &error));
        assert_ok(rf_yaml_read(file->text, entry->path, &read, &error));
        assert_int_equal(embedded.values.count, read.values.count);
        for (size_t i = 0; i < read.values.count; i++) {
            const rf_yaml_value *a = &embedded.values.items[i], *b = &read.values.items[i];
            assert_string_equal(a->group ? a->group : "", b->group ? b->group : "");
            assert_string_equal(a->key, b->key);
            assert_string_equal(a->text, b->text);
            assert_int_equal(a->item, b->item);
        }
        rf_yaml_free(&embedded);
        rf_yaml_free(&read);
        roof_input_free(file);
    }
}

static void every_name_leads_to_its_own_device(void **state) {
    (void)state;
    for (size_t i = 0; roof_catalogue_name(i); i++) {
        rf_str names = rf_str_of(rf_catalogue_at(i)->names), name;
        while (rf_str_split(&names, '|', &name))
            assert_ptr_equal(rf_catalogue_find(name), rf_catalogue_at(i));
    }
}

static void ceilings_are_complete_and_under_their_peaks(void **state) {
    (void)state;
    for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind == RF_ENTRY_PRODUCTS;
         entry++) {
        roof_device d = builtin(entry->id);
        assert_true(d.ceilings[RF_DRAM_BANDWIDTH].value > d.peak_bandwidth / 2);
        assert_false(d.ceilings[RF_L2_BANDWIDTH].value < d.peak_bandwidth);
        assert_false(d.ceilings[RF_L1_BANDWIDTH].value < d.ceilings[RF_L2_BANDWIDTH].value);
        assert_int_equal(d.tables.usable, d.compute_capability > 0);
        for (size_t i = 0; i < RF_CEILING_COUNT; i++) {
            if (rf_ceilings[i].basis != RF_BASIS_SM_BYTES)
                assert_false(d.ceilings[i].share > 1);
            if (d.compute_capability > 0 && i != RF_SUSTAINED_GEMM_FLOPS &&
                isnan(d.ceilings[i].value) && isnan(d.ceilings[i].share))
                fail_msg("%s has no %s", d.name, rf_ceilings[i].key);
        }
    }
    assert_true(builtin("h200").ceilings[RF_LAUNCH_COST].measured);
    assert_false(builtin("h100 nvl").ceilings[RF_DRAM_BANDWIDTH].measured);
    assert_false(builtin("h100-mig-1g.10gb").ceilings[RF_LAUNCH_COST].measured);
}

static void names_match_whole_and_as_people_type_them(void **state) {
    (void)state;
    static const char *const NAMES[][2] = {
        {"v100", "V100 SXM2 16GB"},
        {"A100", "A100 SXM4 40GB"},
        {"H-100", "H100 SXM5"},
        {"NVIDIA A100 80GB PCIe", "A100 PCIe 80GB"},
        {"NVIDIA A10", "A10"},
        {"h20", "H20"},
        {"NVIDIA H200", "H200 SXM"},
        {"GeForce RTX 2080 Ti", "RTX 2080 Ti"},
        {"rtx4090", "RTX 4090"},
        {"NVIDIA H100 80GB HBM3 MIG 1g.10gb", "H100 MIG 1g.10gb"},
        {"AMD Instinct MI300X", "MI300X"},
        {"AMD Instinct MI250X/MI250", "MI250X die"},
        {"NVIDIA RTX A6000", "RTX A6000"},
        {"NVIDIA RTX 4000 SFF Ada Generation", "RTX 4000 SFF Ada"},
        {"NVIDIA GeForce RTX 3080", "RTX 3080 10GB"},
        {"4070 ti super", "RTX 4070 Ti SUPER"},
        {"NVIDIA B300 SXM6 AC", "B300"},
        {"A100 (80 GB SXM4)", "A100 SXM4 80GB"},
        {"A100-80G", "A100 SXM4 80GB"},
        {"V100 32GB PCIe", "V100 PCIe 32GB"},
        {"V100 32G", "V100 SXM2 32GB"},
        {"nvidia-h200-141gb", "H200 SXM"},
        {"NVIDIA H100 Tensor Core GPU", "H100 SXM5"},
        {"A10 (24 GB PCIe)", "A10"},
        {"H100 NVL 94GB PCIe", "H100 NVL"},
        {"RTX 4090 24GB", "RTX 4090"},
        {"RTX 2060 6GB", "RTX 2060"},
        {"sm_90a", "sm_90"},
        {"SM100f", "sm_100"},
        {"compute_86", "sm_86"},
        {"12.0", "sm_120"},
        {"sm_101a", "sm_110"},
    };
    for (size_t i = 0; i < RF_COUNT(NAMES); i++)
        assert_string_equal(builtin(NAMES[i][0]).name, NAMES[i][1]);
}

static void other_names_are_refused_with_the_reason(void **state) {
    (void)state;
    static const char *const REFUSED[][2] = {
        {"RTX 3090 SUPER", "did you mean 'rtx-3090'"},
        {"RTX 4090 16GB", "no built-in RTX 4090 has that memory size and form"},
        {"Tesla P100-PCIE-12GB", "no built-in Tesla P100"},
        {"H200 PCIe", "no built-in H200"},
        {"A100 SXM5", "no built-in A100"},
        {"H200 NVL SXM", "no built-in H200 NVL"},
        {"H100 MIG", "a MIG slice"},
        {"a1000", "did you mean 'a100'"},
        {"mi300", "did you mean 'mi300x'"},
        {"v1000", "did you mean 'v100'"},
        {"RTX 4085", "did you mean 'rtx-408"},
        {"dgx-sprk", "did you mean 'dgx-spark'"},
        {"NVIDIA GeForce RTX 4090 Laptop GPU", "not the desktop card"},
        {"Radeon RX 7900 XT/XTX", "unknown device"},
        {"NVIDIA H100 80GB HBM3 MIG 3g.40gb", "unknown device"},
        {"", "unknown device"},
        {"sm_52", "older"},
        {"sm_130", "newer"},
        {"sm_85", "the nearest is sm_86"},
        {"missing.yaml", "missing.yaml"},
    };
    roof_error error;
    roof_device *device = NULL;
    for (size_t i = 0; i < RF_COUNT(REFUSED); i++)
        assert_refused(roof_device_open(REFUSED[i][0], &device, &error), REFUSED[i][1]);
}

static void no_other_generation_is_suggested(void **state) {
    (void)state;
    static const char *const NAMES[] = {
        "Tesla P40", "GTX 980",  "TITAN V",  "A100-SXM4-40GB MIG 1g.5gb",
        "GTX 780",   "RTX 6090", "RTX 4000", "Quadro P6000",
        "RTX 5000",  "MI50",     "MI400",    "Tesla K80",
        "RX 5700",   "M40"};
    for (size_t i = 0; i < RF_COUNT(NAMES); i++) {
        roof_error error;
        roof_device *device = NULL;
        assert_refused(roof_device_open(NAMES[i], &device, &error), "--import");
        if (strcmp(NAMES[i], "Tesla P40") != 0)
            assert_lacks(error.message, "did you mean");
        assert_lacks(error.message, "'a40'");
    }
}

/* The FP32 peaks and bandwidths that NVIDIA publishes, which the files leave to their formulas. */
static void derived_peaks_are_the_published_ones(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double teraflops, gigabytes;
    } CARDS[] = {
        {"RTX 3070", 20.31, 448},  {"RTX 3090 Ti", 40, 1008},   {"RTX 4060", 15.11, 272},
        {"RTX 4070", 29.15, 504},  {"RTX 4080", 48.7, 716.8},   {"RTX 5070 Ti", 43.94, 896},
        {"RTX A6000", 38.7, 768},  {"RTX 5000 Ada", 65.3, 576}, {"L20", 59.35, 864},
        {"RTX A2000", 7.987, 288},
    };
    for (size_t i = 0; i < RF_COUNT(CARDS); i++) {
        roof_device card = builtin(CARDS[i].name);
        assert_near(card.peak_flops[RF_FP32][RF_CUDA_CORES], CARDS[i].teraflops * 1e12, 0.003);
        assert_near(card.peak_bandwidth, CARDS[i].gigabytes * 1e9, 0.003);
    }
}

static void every_product_says_how_it_reaches_other_gpus(void **state) {
    (void)state;
    for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind == RF_ENTRY_PRODUCTS;
         entry++) {
        roof_device d = builtin(entry->id);
        assert_true(d.gpu_link_bandwidth >= 0);
        assert_int_equal(d.gpu_link_bandwidth > 0, d.gpu_link_gpus >= 2);
        assert_int_equal(d.gpu_link_bandwidth == 0, strcmp(d.gpu_link, "none") == 0);
    }
}

typedef struct peak_case {
    const char *device, *precision;
    roof_cores cores;
    const char *accumulate;
    double teraflops;
    const char *refusal;
} peak_case;

static void the_peak_follows_precision_cores_and_accumulator(void **state) {
    (void)state;
    static const peak_case CASES[] = {
        {"h100", NULL, ROOF_CORES_DEFAULT, NULL, 66.9},
        {"h100", "fp64", ROOF_CORES_DEFAULT, NULL, 33.5},
        {"h100", "fp64", ROOF_CORES_TENSOR, NULL, 66.9},
        {"h100", "BF16", ROOF_CORES_DEFAULT, NULL, 989.4},
        {"h100", "half", ROOF_CORES_CUDA, NULL, 133.8},
        {"h100", "fp8", ROOF_CORES_CUDA, NULL, 66.9},
        {"a100", "bf16", ROOF_CORES_CUDA, NULL, 39},
        {"rtx 4090", "fp16", ROOF_CORES_DEFAULT, NULL, 165.2},
        {"rtx 4090", "fp16", ROOF_CORES_DEFAULT, "fp16", 330.3},
        {"rtx 4090", "int8", ROOF_CORES_DEFAULT, NULL, 660.6},
        {"dgx-spark", "fp16", ROOF_CORES_DEFAULT, NULL, 118.8},
        {"gtx 1660", "fp16", ROOF_CORES_DEFAULT, NULL, 10.05},
        {"a10g", "bf16", ROOF_CORES_DEFAULT, NULL, 70},
        {"b300", "fp4", ROOF_CORES_DEFAULT, NULL, 13500},
        {"p100", "fp16", ROOF_CORES_DEFAULT, NULL, 21.2},
        {"mi250x-die", "fp16", ROOF_CORES_DEFAULT, NULL, 191.5},
        {"v100", "fp8", ROOF_CORES_DEFAULT, NULL, 0, "no tensor cores for fp8, only for fp16"},
        {"a100", "fp32", ROOF_CORES_TENSOR, NULL, 0, "tf32"},
        {"a100", "bf16", ROOF_CORES_DEFAULT, "fp16", 0, "only fp16 and fp8"},
        {"h20", "fp64", ROOF_CORES_TENSOR, NULL, 0, "not known"},
        {"sm_86", "fp32", ROOF_CORES_DEFAULT, NULL, 0, "is an architecture"},
        {"a100", "fp61", ROOF_CORES_DEFAULT, NULL, 0, "unknown precision"},
    };
    for (const peak_case *c = CASES; c < CASES + RF_COUNT(CASES); c++) {
        roof_error error;
        roof_device device = builtin(c->device);
        double flops = 0;
        roof_status status =
            roof_device_peak(&device, c->precision, c->cores, c->accumulate, &flops, &error);
        if (c->refusal)
            assert_refused(status, c->refusal);
        else
            assert_near(flops, c->teraflops * 1e12, 1e-3);
    }
}

static void figures_go_by_key(void **state) {
    (void)state;
    roof_device v100 = builtin("v100");
    assert_near(roof_device_figure(&v100, "link_bandwidth"), 15.75e9, 0);
    assert_near(roof_device_figure(&v100, "limits.shared_per_sm"), 96 * 1024, 0);
    assert_near(roof_device_figure(&v100, "compute_capability"), 7, 0);
    assert_true(roof_device_figure(&v100, "peak_flops.tensor_fp8") == 0);
    assert_true(isnan(roof_device_figure(&v100, "no_such_key")));
    assert_string_equal(roof_device_figure_key(1), "sms");
    assert_null(roof_device_figure_key(1000));
}

static roof_status describe_two(const void *context, roof_report **report, roof_error *error) {
    roof_device *opened = NULL;
    RF_TRY(roof_device_search("lab-a100", "tests/data/devices", &opened, error));
    const roof_device *devices[] = {opened, context};
    roof_status status = roof_device_report(devices, 2, report, error);
    roof_device_free(opened);
    return status;
}

static roof_status list(const void *context, roof_report **report, roof_error *error) {
    return roof_catalogue_report(context, report, error);
}

static void reports_are_robust(void **state) {
    (void)state;
    roof_device shared = builtin("mi300x");
    assert_robust(describe_two, &shared);
    assert_robust(list, "tests/data/devices");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_are_sms_times_lanes_times_clock),
        cmocka_unit_test(the_embedded_values_are_what_libyaml_reads),
        cmocka_unit_test(every_name_leads_to_its_own_device),
        cmocka_unit_test(ceilings_are_complete_and_under_their_peaks),
        cmocka_unit_test(names_match_whole_and_as_people_type_them),
        cmocka_unit_test(other_names_are_refused_with_the_reason),
        cmocka_unit_test(no_other_generation_is_suggested),
        cmocka_unit_test(derived_peaks_are_the_published_ones),
        cmocka_unit_test(every_product_says_how_it_reaches_other_gpus),
        cmocka_unit_test(the_peak_follows_precision_cores_and_accumulator),
        cmocka_unit_test(figures_go_by_key),
        cmocka_unit_test(reports_are_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
