/* The facts that follow from a profile's counters and advice. */
#include "profile_support.h"

static void takes_figures_from_the_advice(void **state) {
    (void)state;
    assert_ok(read_text(KERNEL_LINE SECTION(
        "Source Counters",
        "    Duration  us  50\n") "    OPT   Est. Speedup: 40%\n"
                                  "          This kernel has uncoalesced global accesses, for a "
                                  "total of 300 too many (75% of the\n"
                                  "          total 400 sectors). Look.\n\n"
                                  "    WRN   On average, it is being stalled at a CTA barrier. "
                                  "That represents about 45.5% of all.\n\n"));
    assert_fact(0, "sector_ratio", 4);
    assert_fact(0, "wavefront_ratio", 1); /* the rule on shared memory ran, and was silent */
    assert_near(profiles->launches.items[0].stalls[RF_STALL_BARRIER], 0.455, 1e-9);

    assert_ok(read_text(KERNEL_LINE SECTION("Source Counters", "    Duration  us  50\n")));
    assert_missing(0, "wavefront_ratio"); /* the rules may have been off */
}

static void estimates_waste_from_plain_counters(void **state) {
    (void)state;
    assert_ok(
        read_text("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum 3100\n"
                  "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum 3200\n"
                  "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio 8\n"));
    assert_fact(0, "wavefront_ratio", 32);
    assert_int_equal(roof_profiles_origin(profiles, 0, "wavefront_ratio"), ROOF_ORIGIN_ESTIMATED);
    assert_missing(0, "sector_ratio"); /* 32 doubles need 8 */
    assert_ok(
        read_text("l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio 32\n"));
    assert_fact(0, "sector_ratio", 8);
}

static void adds_the_two_directions_of_dram(void **state) {
    (void)state;
    assert_ok(read_text("dram__bytes_read.sum.pct_of_peak_sustained_elapsed % 50\n"
                        "dram__bytes_write.sum.pct_of_peak_sustained_elapsed % 30\n"
                        "dram__bytes_read.sum.per_second Gbyte/s 500\n"
                        "dram__bytes_write.sum.per_second Gbyte/s 300\nDuration ms 2\n"));
    assert_fact(0, "dram_throughput", 0.8);
    assert_fact(0, "dram_bytes", 1.6e9);
    assert_fact(0, "peak_bandwidth", 1e12);
}

#define OPS(name, count) "sm__ops_path_tensor_" name " " #count "\n"
#define CHART(label, unit, value) label "  " unit "  " #value "\n"
#define RATE(name, value) \
    "smsp__sass_thread_inst_executed_op_" name "_pred_on.sum.per_cycle_elapsed " #value "\n"

static void counts_the_flops_of_every_architecture(void **state) {
    (void)state;
    static const struct {
        const char *rows, *key;
        double flops;
    } cases[] = {
        {"device__attribute_compute_capability_major 7\ndevice__attribute_compute_capability_minor "
         "0\n"
         "smsp__inst_executed_pipe_tensor.sum.per_cycle_elapsed 3\n",
         "tensor_flops", 3 * 512 * 1000},
        {OPS("src_fp16_dst_fp16.sum", 5) OPS("src_fp16_dst_fp32.sum", 7) OPS("src_int4.sum", 9),
         "tensor_flops", 21},
        {OPS("src_bf16_dst_fp32_sparsity_off.sum", 5) OPS("src_bf16_dst_fp32_sparsity_on.sum", 7)
             OPS("src_fp16_bf16_tf32_dst_fp32.sum", 12),
         "tensor_flops", 12},
        /* Hopper counts the same operations by type and by instruction. */
        {OPS("src_fp16.sum", 12) OPS("op_hgmma_src_fp16_sparsity_off.sum", 8)
             OPS("op_hmma_src_fp16_dst_fp32_sparsity_off.sum", 4),
         "tensor_flops", 12},
        {OPS("src_fp4_fp6_fp8_dst_fp32.sum", 30)
             OPS("op_utcqmma_src_fp8_dst_fp32_sparsity_off.sum", 20) OPS("src_fp4_dst_fp32.sum", 5),
         "tensor_flops", 35},
        {OPS("src_fp8_sparsity_off.sum.per_cycle_elapsed", 2), "tensor_flops", 2000},
        {"DRAM Achieved Value (Src:int8 Sparsity:off)\n" CHART(
             "Tensor Operations Per Cycle", "",
             3) "L2 Achieved Value (Src:int8 Sparsity:off)\n" CHART("Tensor Operations Per Cycle",
                                                                    "", 3),
         "tensor_flops", 3000},
        /* Unknown is not 0. */
        {OPS("src_fp64.sum", 0), "tensor_flops", NAN},
        {OPS("src_fp16.sum", 0) "SM: Pipe Tensor Cycles Active  %  60\n", "tensor_flops", NAN},
        {RATE("ffma", 4), "fp32_flops", NAN},
        {RATE("fadd", 1) RATE("fmul", 0) RATE("ffma", 1) RATE("fadd2", 10) RATE("ffma2", 100),
         "fp32_flops", 423e3},
        {CHART("Predicated-On DFMA Operations Per Cycle", "inst", 8) CHART(
             "Predicated-On DADD Thread Instructions Executed Per Cycle", "inst/cycle", 1)
             CHART("Predicated-On DMUL Thread Instructions Executed Per Cycle", "inst/cycle", 2),
         "fp64_flops", 11e3},
        {CHART("Predicated-On HFMA Operations Per Cycle", "inst",
               8) CHART("Predicated-On HADD Thread Instructions Executed Per Cycle", "inst", 2)
             CHART("Predicated-On HMUL Thread Instructions Executed Per Cycle", "inst/cycle", 2),
         "fp16_flops", 14e3},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        rf_buffer text = {0};
        rf_buffer_printf(&text, "Elapsed Cycles cycle 1000\n%s", cases[i].rows);
        assert_ok(read_text(rf_buffer_text(&text)));
        rf_buffer_free(&text);
        if (isnan(cases[i].flops))
            assert_missing(0, cases[i].key);
        else
            assert_fact(0, cases[i].key, cases[i].flops);
    }
    for (rf_stall stall = 0; stall < RF_STALL_COUNT; stall++)
        assert_int_equal(rf_name_index(rf_str_of(rf_stalls[stall].id), rf_stall_vocabulary), stall);
}

static roof_status give(const char *first, double a, const char *second, double b) {
    roof_profiles_free(profiles);
    return roof_profiles_from_facts("k", (const char *[]){first, second}, (double[]){a, b}, 2,
                                    &profiles, &error);
}

static void takes_facts_by_key(void **state) {
    (void)state;
    assert_ok(give("global_sectors", 90, "global_ideal_sectors", 30));
    assert_fact(0, "sector_ratio", 3);
    assert_int_equal(roof_profiles_origin(profiles, 0, "global_sectors"), ROOF_ORIGIN_GIVEN);
    for (size_t i = 0; roof_profiles_key(i) || i < RF_FACT_COUNT; i++)
        assert_ok(give(roof_profiles_key(i), 1, i ? "time" : "sms", ROOF_UNKNOWN));
    assert_refused(give("time", 1, "dram_thruput", 1), "dram_throughput");
    assert_refused(give("time", 1, "time", 2), "twice");
    assert_refused(give("time", 0, "sms", 2), "above 0");
    assert_refused(give("time", 1, "memory_throughput", 92), "100%");
    assert_refused(give("memory_throughput", 0.2, "dram_throughput", 0.8), "swapped");
    assert_int_equal(roof_profiles_read(NULL, 1, &profiles, NULL), ROOF_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_figures_from_the_advice),
        cmocka_unit_test(estimates_waste_from_plain_counters),
        cmocka_unit_test(adds_the_two_directions_of_dram),
        cmocka_unit_test(counts_the_flops_of_every_architecture),
        cmocka_unit_test(takes_facts_by_key),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    roof_profiles_free(profiles);
    return failed;
}
