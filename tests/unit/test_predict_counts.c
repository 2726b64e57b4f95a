/* Counts, bytes and times, against hand arithmetic. */
#include "predict_support.h"

#define LOAD "ld.global.f32 %f0, [%d1];"
#define STORE "st.global.f32 [%d1], %f0;"
#define FMA "fma.rn.f32 %f0, %f0, %f0, %f0;"
#define COPY AT("%a", "%i") LOAD AT("%b", "%i") STORE
#define TILE ".shared .align 16 .b8 s[8192]; mov.u32 %r2, s;"

static void sectors_follow_the_stride(void **state) {
    (void)state;
    const char *body = "mul.lo.s32 %r0, %i, %n;" AT("%a", "%r0") LOAD;
    assert_count(PREDICT(body, .args = "_,_,1"), "global_load_sectors", 4);
    assert_count(PREDICT(body, .args = "_,_,0"), "global_load_sectors", 1);
    /* Two broadcast words are no waste, though they lie in two sectors. */
    assert_count(PREDICT("and.b32 %r0, %t, 16;" AT("%a", "%r0") LOAD), "global_ideal_sectors", 2);
    const roof_report *report =
        PREDICT(body, .args = "_,_,8", .grid = {1000, 1, 1}, .block = {64, 1, 1});
    assert_count(report, "global_load_requests", 2000);
    assert_count(report, "global_load_sectors", 64000);
    assert_count(report, "global_ideal_sectors", 8000);
    assert_count(report, "source_lines.1.global_sectors", 64000);
    assert_count(report, "source_lines.1.line", 5);
}

static void the_edge_of_a_huge_grid_counts(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("setp.ge.s32 %p0, %i, %n; @%p0 bra E;" FMA "E:", .args = "_,_,1999999901",
                .grid = {7812500, 1, 1}, .block = {256, 1, 1});
    assert_count(report, "fp32_flops", 2 * 1999999901.0);
    assert_count(report, "divergent_branches", 1);
    assert_count(PREDICT(FMA, .grid = {INT32_MAX, 65535, 65535}), "fp32_flops",
                 64.0 * INT32_MAX * 65535 * 65535);
}

static void uneven_blocks_are_an_assumption(void **state) {
    (void)state;
    /* One block in 16, at random, makes 1000 trips. */
    const roof_report *report =
        PREDICT("mul.lo.u32 %r0, %r7, %r7; mul.lo.u32 %r0, %r0, 0x9E3779B1; setp.ge.u32 %p0, %r0, "
                "0x10000000; @%p0 bra E;" LOOP(FMA) "E:",
                .args = "_,_,1000", .grid = {1000000, 1, 1});
    assert_contains(text_at(report, "0.assumptions.0"), "the blocks differ");
    assert_near(number_at(report, "0.fp32_flops"), 1e6 / 16 * 64000, 0.3);
    assert_true(number_at(report, "0.likely_time_high") >
                1.45 * number_at(report, "0.likely_time"));
}

static void banks_conflict_and_neighbouring_loads_merge(void **state) {
    (void)state;
    const char *strided = TILE "mad.lo.u32 %r0, %t, %n, %r2; ld.shared.f32 %f0, [%r0];";
    assert_count(PREDICT(strided, .args = "_,_,128"), "shared_excess_wavefronts", 31);
    assert_count(PREDICT(strided, .args = "_,_,132"), "shared_wavefronts", 1);
    /* One 16-byte load of 4 wavefronts, where four 4-byte loads would take 4 each. */
    const roof_report *report = PREDICT(
        TILE
        "mad.lo.u32 %r0, %t, 16, %r2; ld.shared.f32 %f0, [%r0];"
        "ld.shared.f32 %f1, [%r0+4]; ld.shared.f32 %f2, [%r0+8]; ld.shared.f32 %f3, [%r0+12];");
    assert_count(report, "shared_wavefronts", 4);
    assert_count(report, "shared_excess_wavefronts", 0);
}

static void lanes_part_and_meet_again(void **state) {
    (void)state;
    /* The cold side lies after the join, as nvcc places it. */
    const roof_report *report =
        PREDICT("and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra C;" FMA "J:" AT("%a", "%t")
                    STORE "ret; C:" FMA FMA "bra J;");
    assert_count(report, "fp32_flops", 16 * 2 + 16 * 4);
    assert_count(report, "global_store_requests", 1);
    assert_count(report, "divergent_branches", 1);
    /* Lane t makes t + 1 trips. */
    report = PREDICT("add.s32 %n, %t, 1;" LOOP(FMA) AT("%a", "%t") STORE);
    assert_count(report, "fp32_flops", 32 * 33);
    assert_count(report, "global_store_requests", 1);
}

static void long_loops_are_extrapolated(void **state) {
    (void)state;
    assert_count(PREDICT(LOOP(FMA), .args = "_,_,2000000011"), "fp32_flops", 64 * 2000000011.0);
    const roof_report *report =
        PREDICT(LOOP("setp.lt.s32 %p0, %r6, 1000003; @%p0 " FMA), .args = "_,_,1e9");
    assert_count(report, "fp32_flops", 64 * 1000003.0);
    assert_int_equal(count_at(report, "0.assumptions"), 0);
    /* A triangle: the inner loop makes i + 1 trips. */
    report = PREDICT(LOOP("mov.u32 %r1, 0; M:" FMA
                          "add.s32 %r1, %r1, 1; setp.le.s32 %p0, %r1, %r6; @%p0 bra M;"),
                     .args = "_,_,100000");
    assert_near(number_at(report, "0.fp32_flops"), 64 * 100000.0 * 100001 / 2, 1e-3);
    /* A counter in local memory, as in a debug build, cannot be carried forward. */
    report = PREDICT(".local .b32 l; st.local.u32 [l], 0; L:" FMA
                     "ld.local.u32 %r0, [l]; add.s32 %r0, %r0, 1;"
                     "st.local.u32 [l], %r0; setp.lt.s32 %p0, %r0, 3000; @%p0 bra L;");
    assert_count(report, "fp32_flops", 64 * 3000);
    /* The last trip is run, so an overrun by one is seen. */
    report = PREDICT(LOOP(AT("%a", "%r6") LOAD), .args = "f32[99999999],_,1e8");
    assert_contains(warning_of(report), "past the end of argument 1, at byte 399999996");
}

static void every_kind_of_access_is_counted(void **state) {
    (void)state;
    const roof_report *report = PREDICT(
        TILE
        "mad.lo.u32 %r0, %t, 16, %r2; mad.wide.u32 %d1, %t, 16, %a;"
        "cp.async.cg.shared.global [%r0], [%d1], 16; cp.async.cg.shared.global [%r0], [%d1], 16, 0;"
        "cp.async.wait_all; ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r3, %r4}, [%r0];");
    assert_count(report, "global_load_sectors", 16);
    assert_count(report, "shared_wavefronts", 4 + 4 + 2);
    report = PREDICT(
        TILE "setp.lt.u32 %p0, %t, 8; cvta.shared.u64 %d0, s; selp.b64 %d0, %d0, %a, %p0;" AT(
            "%d0", "%t") "ld.f32 %f0, [%d1];");
    assert_count(report, "global_load_sectors", 3);
    assert_count(report, "shared_wavefronts", 1);
    report = PREDICT(".local .b32 l[8]; st.local.u32 [l+4], %t; red.global.add.f32 [%a], 1.0;");
    assert_count(report, "local_sectors", 4);
    assert_count(report, "global_atomic_requests", 1);
    assert_count(report, "global_store_requests", 0);
    report = PREDICT(TILE "setp.eq.u32 %p0, %t, 0; @%p0 "
                          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], "
                          "[%a], 4096, [s+8000];");
    assert_count(report, "global_load_sectors", 128);
}

static void matrix_products_are_counted(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("wmma.load.a.sync.aligned.row.m16n16k16.global.f16 "
                "{%r0,%r1,%r2,%r3,%r0,%r1,%r2,%r3}, [%a], 1024;"
                "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%f0,%f1,%f2,%f3}, "
                "{%r0,%r1,%r2,%r3}, {%r4,%r5}, {%f0,%f1,%f2,%f3};");
    assert_count(report, "global_load_requests", 4);
    assert_count(report, "global_load_sectors", 32);
    assert_count(report, "tensor_flops", 2 * 16 * 8 * 16);
    assert_string_equal(text_at(report, "0.roofline.precision"), "bf16");
    report = PREDICT("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0,%f1,%f2,%f3}, %d0, "
                     "%d1, 1, 1, 1, 0, 0;",
                     .block = {128, 1, 1});
    assert_count(report, "tensor_flops", 2 * 64 * 8 * 16);
    assert_count(report, "shared_wavefronts", (64 + 8) * 16 * 2 / 128.0);
}

static void reuse_keeps_bytes_from_dram(void **state) {
    (void)state;
    const roof_shape grid = {1 << 20, 1, 1};
    const roof_shape block = {256, 1, 1};
    const double gib = 1 << 30;
    /* Twice in one thread: L1. */
    const roof_report *report = PREDICT(AT("%a", "%i") LOAD LOAD, .grid = grid, .block = block);
    assert_near(number_at(report, "0.l1_bytes"), 2 * gib, 1e-6);
    assert_near(number_at(report, "0.l2_bytes"), gib, 0.01);
    /* Again by the block that is n elements on: L2 if it comes soon enough. */
    const char *twice = AT("%a", "%i") LOAD "add.s32 %r0, %i, %n;" AT("%a", "%r0") LOAD;
    report = PREDICT(twice, .args = "_,_,65536", .grid = grid, .block = block);
    assert_near(number_at(report, "0.l2_bytes"), 2 * gib, 0.01);
    assert_near(number_at(report, "0.dram_bytes"), gib, 0.01);
    report = PREDICT(twice, .args = "_,_,2^26", .grid = grid, .block = block);
    assert_near(number_at(report, "0.dram_bytes"), 2 * gib, 0.01);
    /* A lone word costs a fetch of 64 bytes. */
    report = PREDICT("mad.wide.u32 %d1, %i, 256, %a;" LOAD, .grid = grid, .block = block);
    assert_near(number_at(report, "0.dram_read_bytes"), 16 * gib, 0.01);
    /* Blocks that take their rows in a scrambled order still share them in pairs. */
    report = PREDICT("xor.b32 %r0, %r7, 37; shr.u32 %r0, %r0, 1; mad.lo.u32 %r0, %r0, 256, %t;" AT(
                         "%a", "%r0") LOAD,
                     .grid = grid, .block = block);
    assert_near(number_at(report, "0.dram_bytes"), gib / 2, 0.01);
}

static void assert_limited(const roof_report *report, const char *bottleneck, double seconds) {
    assert_string_equal(text_at(report, "0.bottleneck"), bottleneck);
    assert_near(number_at(report, "0.likely_time"), seconds, 0.1);
}

static void each_limit_binds_where_it_should(void **state) {
    (void)state;
    const double clock = 1.98e9;
    const double sms = 132;
    const roof_shape many = {132 << 13, 1, 1};
    assert_limited(
        PREDICT("mad.wide.u32 %d1, %i, 16, %a; ld.global.v4.f32 {%f0,%f1,%f2,%f3}, [%d1];"
                "mad.wide.u32 %d1, %i, 16, %b; st.global.v4.f32 [%d1], {%f0,%f1,%f2,%f3};",
                .grid = many, .block = {256, 1, 1}),
        "dram", many.x * 256.0 * 32 / 3.05e12);
    assert_limited(PREDICT(COPY, .grid = many), "block-starts", 8192 * 157 / clock);
    /* 32 dependent FMAs a trip, of 4 cycles each. */
#define TIMES_8(code) code code code code code code code code
    assert_limited(PREDICT(LOOP(TIMES_8(FMA FMA FMA FMA)), .args = "_,_,1e5"), "latency",
                   32e5 * 4 / clock);
    assert_limited(PREDICT(LOOP(TIMES_8("rsqrt.approx.ftz.f32 %f0, %f0;")), .args = "_,_,1000",
                           .grid = many, .block = {128, 1, 1}),
                   "sfu", many.x * 128.0 * 8000 / (sms * 16 * clock));
    assert_limited(PREDICT(TILE "mad.lo.u32 %r0, %t, 128, %r2;" LOOP("st.shared.f32 [%r0], %f0;"),
                           .args = "_,_,100", .grid = many),
                   "l1", 8192 * 100 * 32 / clock);
    assert_limited(PREDICT("red.global.add.f32 [%a], 1.0;", .grid = {1 << 16, 1, 1}), "atomics",
                   (1 << 21) * 3.49 / clock);
    assert_string_equal(text_at(PREDICT(COPY), "0.bottleneck"), "launch");
    /* A loop that cannot be shortened is timed from its start. */
    assert_limited(
        PREDICT("mov.f32 %f1, 0.0; L:" TIMES_8(
            FMA FMA FMA FMA) "add.f32 %f1, %f1, 1.0; setp.lt.f32 %p0, %f1, 2e5; @%p0 bra L;"),
        "latency", 2e5 * 34 * 4 / clock);
    /* One block more than fills the GPU takes a second round. */
    double full = number_at(PREDICT(LOOP(FMA), .args = "_,_,1e5", .grid = {132, 1, 1},
                                    .block = {1024, 1, 1}, .registers = 64),
                            "0.likely_time");
    assert_near(number_at(PREDICT(LOOP(FMA), .args = "_,_,1e5", .grid = {133, 1, 1},
                                  .block = {1024, 1, 1}, .registers = 64),
                          "0.likely_time"),
                2 * full, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sectors_follow_the_stride),
        cmocka_unit_test(the_edge_of_a_huge_grid_counts),
        cmocka_unit_test(banks_conflict_and_neighbouring_loads_merge),
        cmocka_unit_test(lanes_part_and_meet_again),
        cmocka_unit_test(uneven_blocks_are_an_assumption),
        cmocka_unit_test(long_loops_are_extrapolated),
        cmocka_unit_test(every_kind_of_access_is_counted),
        cmocka_unit_test(matrix_products_are_counted),
        cmocka_unit_test(reuse_keeps_bytes_from_dram),
        cmocka_unit_test(each_limit_binds_where_it_should),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
