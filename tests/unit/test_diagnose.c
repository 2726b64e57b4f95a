/* The rules, on launches recorded on an H100 and on facts with answers worked by hand. */
#include <roof/diagnose.h>

#include "base/error.h"
#include "base/number.h"
#include "diagnose/diagnose.h"
#include "input/input.h"
#include "support/support.h"

static roof_error error;

static roof_profiles *read_profiles(roof_input *input) {
    roof_profiles *profiles = NULL;
    assert_ok(roof_profiles_read((const roof_input *[]){input}, 1, &profiles, &error));
    roof_input_free(input);
    return profiles;
}

/* From "key=value key=value". */
static roof_profiles *profile_of(const char *facts) {
    char names[24][32];
    const char *keys[24];
    double values[24];
    size_t count = 0;
    for (rf_str rest = rf_str_of(facts), word, key; rf_str_word(&rest, &word); count++) {
        rf_str_split(&word, '=', &key);
        rf_format(names[count], sizeof names[count], "%.*s", RF_STR_ARGS(key));
        keys[count] = names[count];
        assert_true(rf_number_take(&word, &values[count]));
    }
    roof_profiles *profiles = NULL;
    assert_ok(roof_profiles_from_facts(NULL, keys, values, count, &profiles, &error));
    return profiles;
}

/* Frees `profiles`. `device_name` may be NULL. */
static roof_report *report_on(roof_profiles *profiles, const char *device_name) {
    roof_device *device = NULL;
    if (device_name)
        assert_ok(roof_device_open(device_name, &device, &error));
    roof_diagnose_query query = roof_diagnose_query_init();
    query.profiles = profiles;
    roof_report *report = NULL;
    assert_ok(roof_diagnose_report((const roof_device *[]){device}, device != NULL, &query, &report,
                                   &error));
    roof_profiles_free(profiles);
    roof_device_free(device);
    return report;
}

static size_t launch_named(const roof_profiles *profiles, const char *name) {
    size_t launch = 0;
    while (strcmp(roof_profiles_kernel(profiles, launch), name) != 0)
        launch++;
    return launch;
}

/* Model-labelled from each kernel's source. Where a fix was recorded too, the ceiling must lie
 * between its gain and 1.6 times that. */
static void recorded_launches(void **state) {
    (void)state;
    static const struct {
        const char *name, *finding, *fixed_by;
    } cases[] = {
        {"transpose_tiled", "bank-conflicts", "transpose_padded"},
        {"reduce_interleaved", "bank-conflicts", "reduce_sequential"},
        {"transpose_naive", "uncoalesced-access", "transpose_padded"},
        {"gemv_row_per_thread", "uncoalesced-access", "gemv_row_per_warp"},
        {"heat_3d_thin", "uncoalesced-access", "heat_3d"},
        {"copy_stride_2", "uncoalesced-access", "copy_stride_1"},
        {"copy_stride_4", "uncoalesced-access", "copy_stride_1"},
        {"copy_stride_8", "uncoalesced-access", "copy_stride_1"},
        {"copy_stride_16", "uncoalesced-access", "copy_stride_1"},
        {"copy_stride_32", "uncoalesced-access", "copy_stride_1"},
        {"copy_16_blocks", "small-grid", "copy_1056_blocks"},
        {"copy_132_blocks", "small-grid", "copy_1056_blocks"},
        {"copy_528_blocks", "small-grid", "copy_1056_blocks"},
        {"vec_add_block32", "low-occupancy", "vec_add_64M"},
        {"gemm_row_per_lane", "uncoalesced-access"},
        {"move_particles", "uncoalesced-access"},
        {"gemm_naive", "low-reuse"},
        {"gemm_tiled", "low-reuse"},
        {"gemm_register_tiled", "near-roof"},
        {"gemm_register_tiled_small", "small-grid"},
        {"nbody", "near-roof"}, /* a quarter of a wave, but its schedulers are busy */
        {"fma_fp32_tail", "tail-effect"},
        {"fma_fp64", "fp64-use"},
        {"vec_add_10k", "short-kernel"},
        {"copy_stride_1", "latency-stalls"},
        {"fma_fp32", "at-roof"},
        {"copy_float4", "at-roof"},
        {"transpose_padded", "at-roof"},
    };
    roof_profiles *profiles = read_profiles(input_from("tests/data/diagnose/h100.raw.csv"));
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        size_t launch = launch_named(profiles, cases[i].name);
        roof_diagnose_result result = roof_diagnose_result_init();
        assert_ok(roof_diagnose_compute(NULL, profiles, launch, &result, &error));
        assert_string_equal(result.finding, cases[i].finding);
        if (!cases[i].fixed_by)
            continue;
        double gain =
            roof_profiles_fact(profiles, launch, "time") /
            roof_profiles_fact(profiles, launch_named(profiles, cases[i].fixed_by), "time");
        if (!(result.max_speedup >= gain && result.max_speedup <= 1.6 * gain))
            fail_msg("%s: a ceiling of %g for a gain of %g", cases[i].name, result.max_speedup,
                     gain);
    }
    roof_diagnose_result result = roof_diagnose_result_init();
    assert_refused(roof_diagnose_compute(NULL, profiles, 43, &result, &error), "0 to 42");
    roof_profiles_free(profiles);
}

/* As above, but a ceiling need only be no lower than the gain: few fixes reach a roof. */
static void recorded_mechanisms(void **state) {
    (void)state;
    static const struct {
        const char *name, *finding, *fixed_by;
    } cases[] = {
        {"product_in_memory", "accumulates-in-memory", "product_in_register"},
        {"product_in_register", "low-reuse"},
        {"passes_long_rows", "rereads-dram", "normalise_in_shared"},
        {"passes_short_rows", "near-roof"},
        {"total_by_atomics", "atomic-contention", "total_by_blocks"},
        {"columns_by_atomics", "atomic-contention"},
        {"sums_spilled_some", "register-spills", "sums_unspilled"},
        {"sums_spilled_most", "register-spills", "sums_unspilled"},
        {"sums_unspilled", "near-roof"},
        {"async_pipeline_1", "shallow-pipeline"},
    };
    roof_profiles *profiles = read_profiles(input_from("tests/data/diagnose/mechanisms.raw.csv"));
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        size_t launch = launch_named(profiles, cases[i].name);
        size_t fixed = cases[i].fixed_by ? launch_named(profiles, cases[i].fixed_by) : launch;
        roof_diagnose_result result = roof_diagnose_result_init();
        assert_ok(roof_diagnose_compute(NULL, profiles, launch, &result, &error));
        assert_string_equal(result.finding, cases[i].finding);
        assert_true(result.max_speedup >= roof_profiles_fact(profiles, launch, "time") /
                                              roof_profiles_fact(profiles, fixed, "time"));
    }
    roof_profiles_free(profiles);
}

#define LOAD(memory, compute) "memory_throughput=" #memory " compute_throughput=" #compute " "
#define ISSUING \
    LOAD(0.3, 0.9) \
    "dram_throughput=0.125 issue_throughput=0.9 warp_instructions=1000 " \
    "global_load_requests=5 global_store_requests=5 fp16_flops=0 fp64_flops=0 "
#define CLEAN "sector_ratio=1 wavefront_ratio=1 "

static const struct {
    const char *facts, *verdict, *finding;
    double max_speedup;
} worked[] = {
    {LOAD(0.9, 0.1), "memory", "at-roof", 1 / 0.9},
    {LOAD(0.2, 0.7), "compute", "near-roof", 1 / 0.7},
    {LOAD(0.8, 0.7), "balanced", "at-roof", 1.25},
    {LOAD(0.8, 0.69), "memory", "at-roof", 1.25},
    {LOAD(0.61, 0.99), "compute", "at-roof", 1 / 0.99},
    /* Equal throughputs are the load/store pipe, unless DRAM is as busy. */
    {LOAD(0.96, 0.96) "dram_throughput=0.12 l1_throughput=0.963", "balanced", "cache-bound", NAN},
    {LOAD(0.96, 0.96) "l1_throughput=0.963", "balanced", "cache-bound", NAN},
    {LOAD(0.9, 0.9) "dram_throughput=0.9 l1_throughput=0.3", "balanced", "at-roof", 1 / 0.9},
    {LOAD(0.01, 0.005) "blocks=1 achieved_occupancy=0.08", "latency", "small-grid", 100},
    {LOAD(0.05, 0.02) "blocks=8 achieved_occupancy=0.08", "latency", "small-grid", 20},
    /* A third of the accesses go, and the load/store pipe keeps the rest. */
    {LOAD(0.8,
          0.3) "dram_throughput=0.01 l2_throughput=0.8 lsu_throughput=0.3 issue_throughput=0.1 "
               "global_load_requests=2000 global_store_requests=1001 "
               "repeated_stores=1000.3333333333334",
     "memory", "accumulates-in-memory", 5},
    {LOAD(0.02,
          0.01) "dram_throughput=0.02 issue_throughput=0.01 atomic_requests=9 atomic_queue=0.9 "
                "sector_ratio=8",
     "latency", "atomic-contention", 50},
    {LOAD(0.9, 0.1) "dram_throughput=0.9 dram_bytes=300 dram_ideal_bytes=100", "memory",
     "rereads-dram", 1 / 0.3},
    {LOAD(0.99, 0.1) "dram_throughput=0.99 dram_bytes=121 dram_ideal_bytes=100", "memory",
     "rereads-dram", 1.21 / 0.99},
    /* A matrix product reads its tiles again, but DRAM is not what holds it back. */
    {LOAD(0.3, 0.9) "dram_throughput=0.3 dram_bytes=300 dram_ideal_bytes=100", "compute", "at-roof",
     1 / 0.9},
    {LOAD(0.25, 0.05) "async_bytes=9 async_wait=0.9 waves=0.125 theoretical_occupancy=1", "latency",
     "shallow-pipeline", 4},
    {LOAD(0.9, 0.05) "async_bytes=9 async_wait=0.9", "memory", "at-roof", 1 / 0.9},
    /* Heavy spills lead even where the schedulers are full, and a few do not. */
    {LOAD(0.3, 1) "dram_throughput=0.1 issue_throughput=1 warp_instructions=1000 local_requests=40 "
                  "global_load_requests=10 global_store_requests=10",
     "compute", "register-spills", 1 / 0.96},
    {LOAD(0.1,
          0.7) "dram_throughput=0.1 issue_throughput=0.7 warp_instructions=1e6 local_requests=40 "
               "global_load_requests=10 global_store_requests=10",
     "compute", "near-roof", 1 / 0.7},
    {LOAD(0.6, 0.6), "latency", "latency-stalls", 1 / 0.6},
    {LOAD(0.1, 0.1) "achieved_occupancy=0.9", "latency", "latency-stalls", 10},
    /* Five times the warps cannot give ten times the speed. */
    {LOAD(0.1, 0.1) "achieved_occupancy=0.2", "latency", "low-occupancy", 5},
    {LOAD(0.9, 0.1) "achieved_occupancy=0.2", "memory", "at-roof", 1 / 0.9},
    /* The same few warps, for want of blocks. */
    {LOAD(0.1, 0.1) "achieved_occupancy=0.2 theoretical_occupancy=1 waves=0.2", "latency",
     "small-grid", 5},
    {LOAD(0.1, 0.5) "theoretical_occupancy=0.5 waves=1.1", "latency", "tail-effect", 2 / 1.1},
    /* 64 equal blocks would keep 80 SMs working for 0.8 of the time. */
    {LOAD(0.02, 0.01) "time=1e-4 sm_active=0.1 blocks=64 sms=80 waves=0.8 theoretical_occupancy=1",
     "latency", "idle-sms", 10},
    {LOAD(0.5, 0.02) "time=1 sm_active=0.4 blocks=64", "latency", "idle-sms", 2},
    {LOAD(0.5, 0.02) "time=1 sm_active=0.5 blocks=40 sms=80", "latency", "small-grid", 2},
    {LOAD(0.5, 0.02) "time=1.2e-5 sm_active=0.6", "latency", "latency-stalls", 2},
    /* Wasted sectors cost only where DRAM fetches them. */
    {LOAD(0.9,
          0.1) "dram_throughput=0.9 global_sectors=300 global_ideal_sectors=100 dram_bytes=3200",
     "memory", "at-roof", 1 / 0.9},
    {LOAD(0.9,
          0.1) "dram_throughput=0.9 global_sectors=300 global_ideal_sectors=100 dram_bytes=9600",
     "memory", "uncoalesced-access", 1 / 0.3},
    /* A slight misalignment does not explain an idle GPU. */
    {LOAD(0.1, 0.1) "dram_throughput=0.1 sector_ratio=1.25 achieved_occupancy=0.1", "latency",
     "low-occupancy", 10},
    {LOAD(0.4, 0.75) "dram_throughput=0.2 issue_throughput=0.75 sector_ratio=5", "compute",
     "near-roof", 1 / 0.75},
    {LOAD(0.9, 0.1) "dram_throughput=0.4 l1_throughput=0.9 wavefront_ratio=16", "memory",
     "bank-conflicts", 2.5},
    /* A busy L1 is blamed on reuse only once the accesses are known to be clean. */
    {LOAD(0.9, 0.1) "dram_throughput=0.25", "memory", "cache-bound", 4},
    {LOAD(0.9, 0.2) CLEAN "dram_throughput=0.1 l1_throughput=0.9 issue_throughput=0.2", "memory",
     "low-reuse", 5},
    /* Full schedulers are a roof only if they issue the kernel's own work. */
    {ISSUING "fp32_flops=320", "compute", "instruction-overhead", 8},
    {ISSUING "fp32_flops=16000", "compute", "at-roof", 1 / 0.9},
    {ISSUING "fp32_flops=320 tensor_throughput=0.5", "compute", "at-roof", 1 / 0.9},
    {ISSUING "fp32_flops=0 sfu_throughput=0", "compute", "at-roof", 1 / 0.9},
    {ISSUING "fp32_flops=0 sfu_throughput=0.6", "compute", "instruction-overhead", 8},
    {ISSUING, "compute", "at-roof", 1 / 0.9},
    /* Excess sectors take 1e8 of L1's 8e8 busy cycles, or at worst twice that. */
    {LOAD(0.8, 0.1) "dram_throughput=0.01 l2_throughput=0.05 l1_throughput=0.8 time=0.01 sms=100 "
                    "sm_clock=1e9 global_sectors=2e8 global_ideal_sectors=1e8",
     "memory", "uncoalesced-access", 1 / 0.75},
    {LOAD(0.2, 0.9) "active_lanes=8", "compute", "divergence", 4},
    {LOAD(0.1, 0.9) "dram_throughput=0.1 fp64_throughput=0.9 issue_throughput=0.08", "compute",
     "fp64-use", 12.5},
    {LOAD(0.8, 0.1) "dram_throughput=0.1 l1_throughput=0.8 local_requests=300 "
                    "global_load_requests=50 global_store_requests=50",
     "memory", "register-spills", 4},
    {LOAD(0.1, 0.1) "time=3e-6", "latency", "short-kernel", NAN},
    {"wavefront_ratio=8", "unknown", "bank-conflicts", NAN},
    {"shared_conflicts=9000 blocks=100 threads=256", "unknown", "bank-conflicts", NAN},
    {LOAD(0.9, 0.1) "shared_conflicts=700 blocks=100 threads=256", "memory", "at-roof", 1 / 0.9},
};

static void rules_by_hand(void **state) {
    (void)state;
    for (size_t i = 0; i < RF_COUNT(worked); i++) {
        roof_report *report = report_on(profile_of(worked[i].facts), NULL);
        assert_string_equal(text_at(report, "0.verdict"), worked[i].verdict);
        assert_string_equal(text_at(report, "0.findings.0.id"), worked[i].finding);
        if (isnan(worked[i].max_speedup))
            assert_true(isnan(number_at(report, "0.findings.0.max_speedup")));
        else
            assert_near(number_at(report, "0.findings.0.max_speedup"), worked[i].max_speedup, 1e-9);
        char *text = rendered(report, "text");
        assert_lacks(text, "nan");
        assert_lacks(text_at(report, "0.findings.0.evidence"), "unknown");
        roof_text_free(text);
        roof_report_free(report);
    }
}

/* Recorded launches with facts left out at random, as in any list of --metrics. */
static void partial_profiles_speak_only_of_what_they_have(void **state) {
    (void)state;
    static const char *const paths[] = {"tests/data/diagnose/h100.raw.csv",
                                        "tests/data/diagnose/mechanisms.raw.csv"};
    uint64_t seed = 3;
    for (size_t file = 0; file < RF_COUNT(paths); file++) {
        roof_profiles *whole = read_profiles(input_from(paths[file]));
        for (size_t round = 0; round < 600; round++) {
            double values[RF_FACT_COUNT];
            for (size_t i = 0; i < RF_FACT_COUNT; i++) {
                values[i] =
                    roof_profiles_fact(whole, round % roof_profiles_count(whole), rf_fact_keys[i]);
                if (random_below(&seed, 8) < 1 + round % 4 ||
                    (rf_facts[i].unit == ROOF_UNIT_SHARE && values[i] > 1))
                    values[i] = NAN;
            }
            roof_profiles *part = NULL;
            assert_ok(
                roof_profiles_from_facts("k", rf_fact_keys, values, RF_FACT_COUNT, &part, &error));
            roof_report *report = report_on(part, NULL);
            const roof_value *findings = roof_value_find(roof_report_results(report), "0.findings");
            for (size_t i = 0; i < roof_value_count(findings); i++)
                for (size_t field = 1; field <= 3; field++) {
                    const char *text =
                        roof_value_text(roof_value_at(roof_value_at(findings, i), field));
                    assert_lacks(text, "unknown");
                    assert_lacks(text, " nan");
                }
            roof_report_free(report);
        }
        roof_profiles_free(whole);
    }
}

static void what_is_missing_does_not_pass(void **state) {
    (void)state;
    roof_report *report = report_on(profile_of(LOAD(0.9, 0.1) "sector_ratio=1"), NULL);
    assert_ok(roof_report_require(report, "findings!~uncoalesced-access", 0, &error));
    assert_int_equal(roof_report_require(report, "findings!~bank-conflicts", 0, &error),
                     ROOF_UNMET);
    assert_ok(roof_report_require(report, "missing~wavefronts", 0, &error));
    roof_report_free(report);
}

static void names_the_limiter_and_the_cliff(void **state) {
    (void)state;
    /* 256 threads of 136 registers take over half of 65,536, and of 128 just half. */
    roof_report *report =
        report_on(profile_of(LOAD(
                      0.2, 0.2) "threads=256 registers=136 theoretical_occupancy=0.125 "
                                "warps_limit=8 blocks_limit=32 registers_limit=1 shared_limit=32"),
                  "a100");
    assert_contains(text_at(report, "0.findings.0.evidence"), "limited by registers");
    assert_contains(text_at(report, "0.findings.0.advice"), "(128)");
    assert_contains(text_at(report, "0.findings.0.advice"), "__launch_bounds__(256, 2)");
    roof_report_free(report);
}

static char *text_of(const char *facts, const char *device) {
    roof_report *report = report_on(profile_of(facts), device);
    char *text = rendered(report, "json");
    roof_report_free(report);
    return text;
}

static void advice_follows_from_the_evidence(void **state) {
    (void)state;
    static const struct {
        const char *facts, *said, *unsaid;
    } cases[] = {
        /* From 200 registers to 128 would spill. */
        {LOAD(0.2, 0.2) "threads=256 registers=200 theoretical_occupancy=0.125 warps_limit=8 "
                        "blocks_limit=32 registers_limit=1 shared_limit=32",
         "make it spill", "__launch_bounds__"},
        {LOAD(0.9, 0.3) CLEAN "dram_throughput=0.1 l1_throughput=0.9 tensor_throughput=0.3",
         "larger tile", "shuffles"},
        {LOAD(0.9, 0.1) "l1_throughput=0.9 sector_ratio=2 tensor_flops=1e9 static_shared=0 "
                        "dynamic_shared=0",
         "load_matrix_sync", "threadIdx.x"},
        {LOAD(0.9, 0.1) "l1_throughput=0.9 sector_ratio=2 tensor_flops=0", "threadIdx.x", "wmma"},
        /* An idle memory system has nothing to give. */
        {LOAD(0.02, 0.85) "dram_throughput=0.01 issue_throughput=0.04 fp64_throughput=0.85 "
                          "sector_ratio=5",
         "fp64-use", "uncoalesced-access"},
        {LOAD(0.007, 0.85) "l1_throughput=0.008", "cheaper instructions", "load/store"},
        {LOAD(0.1, 0.9) "fp64_throughput=0.9 fp64_flops=1e9 fp32_flops=0", "single precision",
         "0.5f"},
        {LOAD(0.1, 0.9) "fp64_throughput=0.9 fp64_flops=1e9 fp32_flops=1e9", "0.5f", "can bear"},
        {LOAD(0.9, 0.1) "dram_throughput=0.9 fp64_flops=1e9 global_load_requests=1 "
                        "global_load_sectors=32 global_store_requests=1 global_store_sectors=32 "
                        "global_ideal_sectors=16",
         "doubles need 8", "float"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        char *text = text_of(cases[i].facts, "a100");
        assert_contains(text, cases[i].said);
        assert_lacks(text, cases[i].unsaid);
        roof_text_free(text);
    }
}

static void the_device_fills_gaps_but_the_file_wins(void **state) {
    (void)state;
    roof_report *report = report_on(profile_of("time=1e-3 dram_bytes=1.4e9"), "a100");
    assert_near(number_at(report, "0.dram_throughput"), 1.4 / 1.555, 1e-3);
    assert_string_equal(text_at(report, "0.findings.0.id"), "at-roof");
    roof_report_free(report);

    report = report_on(read_profiles(input_from("tests/data/diagnose/h100.raw.csv")), "a100");
    assert_contains(text_at(report, "0.device"), "H100");
    assert_contains(roof_value_text(roof_value_at(roof_report_warnings(report), 0)),
                    "was not used");
    /* gemm_naive multiplies matrices of 2048 x 2048. */
    assert_near(number_at(report, "23.roofline.flops"), 2 * pow(2048, 3), 1e-6);
    assert_true(number_at(report, "23.roofline.l1_bytes") >
                number_at(report, "23.roofline.l2_bytes"));
    const roof_value *first = roof_value_find(roof_report_summary(report), "ranking.0.kernel");
    assert_string_equal(roof_value_text(first), "copy_16_blocks");
    roof_report_free(report);
}

static void tensor_flops_meet_the_peak_of_their_type(void **state) {
    (void)state;
    roof_report *report = report_on(
        read_profiles(input_of("gpu__time_duration.sum ms 1\ndram__bytes.sum Mbyte 10\n"
                               "sm__ops_path_tensor_src_tf32_dst_fp32.sum 78000000000\n")),
        "a100");
    assert_string_equal(text_at(report, "0.roofline.precision"), "tf32");
    assert_near(number_at(report, "0.roofline.roof_share"), 0.5, 0.01);
    roof_report_free(report);
}

/* The findings that a text proves absent, as bits; none if it is refused. */
static uint32_t ruled_out(const char *text, size_t length) {
    roof_input *input = NULL;
    roof_profiles *profiles = NULL;
    uint32_t absent = 0;
    if (roof_input_from_memory("cut", text, length, &input, NULL) == ROOF_OK &&
        roof_profiles_read((const roof_input *[]){input}, 1, &profiles, NULL) == ROOF_OK) {
        roof_report *report = report_on(profiles, NULL);
        for (unsigned cause = 0; cause < RF_CAUSE_COUNT; cause++) {
            char test[64];
            rf_format(test, sizeof test, "findings!~%s", rf_cause_ids[cause]);
            absent |= (uint32_t)(roof_report_require(report, test, 0, NULL) == ROOF_OK) << cause;
        }
        roof_report_free(report);
    }
    roof_input_free(input);
    return absent;
}

/* At the end of every line, where nothing may show the cut, and at some places within lines. */
static void a_cut_file_rules_out_no_fault_of_the_whole(void **state) {
    (void)state;
    static const char *const samples[] = {
        "examples/transpose_tiled.ncu.txt", "examples/transpose_tiled.source.csv",
        "tests/data/diagnose/details.csv", "tests/data/diagnose/summary.txt"};
    uint64_t seed = 12;
    for (size_t i = 0; i < RF_COUNT(samples); i++) {
        roof_input *input = input_from(samples[i]);
        rf_str text = input->text;
        uint32_t whole = ruled_out(text.data, text.length);
        for (size_t end = 1; end < text.length; end++)
            if ((text.data[end - 1] == '\n' || random_below(&seed, (uint32_t)text.length) < 50) &&
                (ruled_out(text.data, end) & ~whole))
                fail_msg("%s, cut at %zu: %x", samples[i], end, ruled_out(text.data, end) & ~whole);
        roof_input_free(input);
    }
}

static void names_stay_text(void **state) {
    (void)state;
    roof_report *report = report_on(
        read_profiles(
            input_of("Kernel Name,Metric Name,Metric Unit,Metric Value\n"
                     "=<script>a|b</script>,SM,%,5\n=<script>a|b</script>,Memory,%,5\nk,SM,%,5\n")),
        NULL);
    static const char *const formats[][2] = {
        {"html", "<script>a"}, {"svg", "<script>"}, {"markdown", "a|b</"}, {"csv", "\n=<"}};
    for (size_t i = 0; i < RF_COUNT(formats); i++) {
        char *text = rendered(report, formats[i][0]);
        assert_lacks(text, formats[i][1]);
        roof_text_free(text);
    }
    roof_report_free(report);
}

static roof_status read_and_compare(const void *context, roof_report **report,
                                    roof_error *failure) {
    const roof_input *const *inputs = context;
    roof_profiles *after = NULL, *before = NULL;
    roof_status status = roof_profiles_read(inputs, 3, &after, failure);
    if (status == ROOF_OK)
        status = roof_profiles_read(inputs, 1, &before, failure);
    roof_diagnose_query query = roof_diagnose_query_init();
    query.profiles = after;
    query.baseline = before;
    if (status == ROOF_OK)
        status = roof_diagnose_report(NULL, 0, &query, report, failure);
    roof_profiles_free(after);
    roof_profiles_free(before);
    return status;
}

static void is_robust(void **state) {
    (void)state;
    roof_input *inputs[] = {input_from("examples/transpose_tiled.ncu.txt"),
                            input_from("examples/transpose_tiled.source.csv"),
                            input_of("ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,_Z1kv,1.5\n")};
    assert_robust(read_and_compare, inputs);
    for (size_t i = 0; i < RF_COUNT(inputs); i++)
        roof_input_free(inputs[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_launches),
        cmocka_unit_test(recorded_mechanisms),
        cmocka_unit_test(rules_by_hand),
        cmocka_unit_test(partial_profiles_speak_only_of_what_they_have),
        cmocka_unit_test(what_is_missing_does_not_pass),
        cmocka_unit_test(names_the_limiter_and_the_cliff),
        cmocka_unit_test(advice_follows_from_the_evidence),
        cmocka_unit_test(the_device_fills_gaps_but_the_file_wins),
        cmocka_unit_test(tensor_flops_meet_the_peak_of_their_type),
        cmocka_unit_test(a_cut_file_rules_out_no_fault_of_the_whole),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
