/* Each mechanism of the timing model, against what the device's own constants say it must cost. */
#include "predict_support.h"

static const double CLOCK = 1.98e9, L2_LATENCY = 282, DRAM_LATENCY = 691;

static double time_of(const roof_report *report) {
    return number_at(report, "0.likely_time");
}

/* Without the launch itself. */
static double cycles_of(const roof_report *report) {
    return (time_of(report) - number_at(report, "0.limits.launch")) * CLOCK;
}

static void assert_between(double value, double least, double most) {
    if (!(value >= least && value <= most))
        fail_msg("%g is not from %g to %g", value, least, most);
}

static bool finds(const roof_report *report, const char *id) {
    const roof_value *findings = roof_value_find(roof_report_results(report), "0.findings");
    for (size_t i = 0; i < roof_value_count(findings); i++)
        if (strcmp(roof_value_text(roof_value_find(roof_value_at(findings, i), "id")), id) == 0)
            return true;
    return false;
}

#define SHARED ".shared .align 128 .b8 tile[32768]; .shared .align 8 .b64 full[8];"
#define KEEP AT("%b", "%i") "st.global.f32 [%d1], %f0;"
#define WAIT(barrier, parity) \
    "{ W: mbarrier.try_wait.parity.shared.b64 %p1, [" barrier "], " parity "; @!%p1 bra W; }"

/* Each trip asks for 512 bytes and waits until at most `pending` trips are under way. */
#define ASYNC_LOOP(pending) \
    LOOP("mad.lo.s32 %r0, %r6, 32, %t; mad.wide.s32 %d1, %r0, 16, %a; mov.u32 %r1, tile;" \
         "mad.lo.s32 %r1, %t, 16, %r1; cp.async.cg.shared.global [%r1], [%d1], 16;" \
         "cp.async.commit_group; cp.async.wait_group " pending "; bar.sync 0;") \
    KEEP

static void a_deeper_pipeline_hides_latency(void **state) {
    (void)state;
    const roof_report *report = PREDICT(ASYNC_LOOP("0"), SHARED, .args = "_,_,1000");
    assert_between(cycles_of(report) / 1000, DRAM_LATENCY, 1.4 * DRAM_LATENCY);
    assert_true(finds(report, "shallow-pipeline"));
    report = PREDICT(ASYNC_LOOP("3"), SHARED, .args = "_,_,1000");
    assert_between(cycles_of(report) / 1000, DRAM_LATENCY / 4, 1.5 * DRAM_LATENCY / 4);
}

/* Warp 0 fills a ring of `stages` tiles and warp 1 empties it, each waiting on the other. */
#define RING(stages, shift) \
    "mov.u32 %r0, full; setp.lt.u32 %p0, %t, 8; mad.lo.s32 %r1, %t, 8, %r0;" \
    "@%p0 mbarrier.init.shared.b64 [%r1], 1; bar.sync 0; and.b32 %r5, %t, 31;" \
    "setp.ne.u32 %p0, %r5, 0; @%p0 bra E; setp.eq.u32 %p2, %t, 0;" LOOP( \
        "rem.u32 %r1, %r6, " stages "; mad.lo.s32 %r1, %r1, 8, %r0; bfe.u32 %r2, %r6, " shift \
        ", 1; @!%p2 bra C; xor.b32 %r2, %r2, 1;" WAIT( \
            "%r1+32", "%r2") "mbarrier.arrive.expect_tx.shared.b64 _, [%r1], 512; mad.wide.s32 " \
                             "%d1, %r6, 512, %a;" \
                             "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes " \
                             "[tile], [%d1], 512," \
                             "[%r1]; bra N; C:" WAIT( \
                                 "%r1", "%r2") "mbarrier.arrive.shared.b64 _, [%r1+32]; N:") KEEP \
        "E:"

static void a_producer_and_a_consumer_meet_at_mbarriers(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT(RING("1", "0"), SHARED, .args = "_,_,4000", .block = {64, 1, 1});
    double one_stage = cycles_of(report);
    assert_between(one_stage / 4000, DRAM_LATENCY, 1.7 * DRAM_LATENCY);
    assert_count(report, "global_load_sectors", 4000 * 16);
    assert_int_equal(count_at(report, "0.assumptions"), 0);
    report = PREDICT(RING("4", "2"), SHARED, .args = "_,_,4000", .block = {64, 1, 1});
    assert_between(one_stage / cycles_of(report), 3, 4.2);
    assert_int_equal(count_at(report, "0.assumptions"), 0);
}

static void a_wait_that_nothing_ends_is_named(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("mbarrier.init.shared.b64 [full], 1;" WAIT("full", "0") KEEP, SHARED);
    assert_contains(text_at(report, "0.assumptions.0"),
                    "nothing that was simulated ends this wait");
    assert_true(time_of(report) > 0);
}

/* Warp 0 does a chain of work and arrives; warp 1 waits, or not, and does as much. */
#define CHAIN "fma.rn.f32 %f0, %f0, %f0, %f0;"
#define HAND_OVER(wait) "setp.lt.u32 %p0, %t, 32;" wait LOOP(CHAIN) "@%p0 bar.arrive 1, 64;" KEEP

static void a_named_barrier_orders_only_its_warps(void **state) {
    (void)state;
    double together = cycles_of(PREDICT(HAND_OVER(""), .args = "_,_,12", .block = {64, 1, 1}));
    const roof_report *report =
        PREDICT(HAND_OVER("@!%p0 bar.sync 1, 64;"), .args = "_,_,12", .block = {64, 1, 1});
    assert_between(cycles_of(report) / together, 1.5, 2.3);
    assert_string_equal(warning_of(report), "");
}

#define FIELD(name, value) \
    "tensormap.replace.tile." name ".shared::cta.b1024.b32 [tile], " value ";"
#define BUILD_MAP \
    "tensormap.replace.tile.global_address.shared::cta.b1024.b64 [tile], %a;" \
    "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [tile], 0, 4096;" FIELD( \
        "rank", "1") FIELD("box_dim", "0, 64") FIELD("box_dim", "1, 32") \
        FIELD("global_dim", "0, 2048") FIELD("global_dim", "1, 100") \
            FIELD("elemtype", "10") "tensormap.cp_fenceproxy.global.shared::cta.tensormap::" \
                                    "generic.release.gpu.sync.aligned [%b], [tile], 128;"
#define COPY_BOX(map, row) \
    "mbarrier.init.shared.b64 [full], 1; mbarrier.arrive.expect_tx.shared.b64 _, [full], 4096;" \
    "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [" map \
    ", {0, " row "}], [full];" WAIT("full", "0")

static void tensor_maps_give_the_rows_of_a_copy(void **state) {
    (void)state;
    const roof_report *report = PREDICT(BUILD_MAP COPY_BOX("%b", "0"), SHARED, .block = {1, 1, 1});
    assert_count(report, "global_load_sectors", 32 * 4);
    assert_true(cycles_of(report) > DRAM_LATENCY);
    report = PREDICT(BUILD_MAP COPY_BOX("%b", "90"), SHARED, .block = {1, 1, 1});
    assert_count(report, "global_load_sectors", 10 * 4);
    assert_int_equal(count_at(report, "0.assumptions"), 0);
    report = PREDICT(COPY_BOX("%a", "0"), SHARED, .block = {1, 1, 1},
                     .args = "tensormap(bf16[100x2048],box=32x64),_,0");
    assert_count(report, "global_load_sectors", 32 * 4);
    report = PREDICT(COPY_BOX("%a", "0"), SHARED, .block = {1, 1, 1});
    assert_true(isnan(time_of(report)));
    assert_contains(text_at(report, "0.assumptions.0"), "tensormap(");
}

#define WGMMA \
    "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {%f1}, %d2, %d3, 1, 1, 1, 0, 0;" \
    "wgmma.commit_group.sync.aligned;"
#define CHAIN8 CHAIN CHAIN CHAIN CHAIN CHAIN CHAIN CHAIN CHAIN
#define CHAIN32 CHAIN8 CHAIN8 CHAIN8 CHAIN8
#define WGMMA_WAIT "wgmma.wait_group.sync.aligned 0;"

static void wgmma_overlaps_what_comes_before_its_wait(void **state) {
    (void)state;
    double after = cycles_of(
        PREDICT(LOOP(WGMMA WGMMA_WAIT CHAIN32) KEEP, .args = "_,_,1000", .block = {128, 1, 1}));
    double before = cycles_of(
        PREDICT(LOOP(WGMMA CHAIN32 WGMMA_WAIT) KEEP, .args = "_,_,1000", .block = {128, 1, 1}));
    assert_between((after - before) / 1000, 0.8 * 32 * 4, 1.1 * 32 * 4);
}

static void a_sum_in_memory_hits_l1_and_is_found(void **state) {
    (void)state;
    const roof_report *report = PREDICT(
        AT("%b", "%i")
            LOOP("ld.global.f32 %f0, [%d1]; add.f32 %f0, %f0, %f0; st.global.f32 [%d1], %f0;"),
        .args = "_,_,1000");
    assert_between(cycles_of(report) / 1000, 32, L2_LATENCY / 2);
    assert_true(finds(report, "accumulates-in-memory"));
}

static void warps_that_share_a_sum_keep_it_in_memory_too(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT(LOOP("ld.global.f32 %f0, [%a]; add.f32 %f0, %f0, %f0; st.global.f32 [%a], %f0;"),
                .args = "_,_,1000", .block = {256, 1, 1});
    assert_true(finds(report, "accumulates-in-memory"));
}

#define TERM(offset) "ld.global.f32 %f1, [%d1+" offset "]; add.f32 %f0, %f0, %f1;"

/* Four trips become one, whose 16 loads all use %f1 and are in flight half at a time. */
static void loads_that_share_a_register_in_ptx_overlap(void **state) {
    (void)state;
    const roof_report *report = PREDICT(AT("%a", "%t") LOOP(TERM("0") TERM("128") TERM("256") TERM(
                                            "384") "add.s64 %d1, %d1, 512;") KEEP,
                                        .args = "_,_,4000", .registers = 16);
    assert_between(cycles_of(report) / 1000, 2 * DRAM_LATENCY, 3 * DRAM_LATENCY);
}

static void atomics_on_one_address_take_turns(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("red.global.add.f32 [%a], 1.0;", .grid = {1024, 1, 1}, .block = {256, 1, 1});
    assert_near(cycles_of(report), 1024 * 256 * 3.489, 0.02);
    assert_true(finds(report, "atomic-contention"));
    /* ptxas sums a warp's integers first. */
    report = PREDICT("red.global.add.u32 [%a], 1;", .grid = {1024, 1, 1}, .block = {256, 1, 1});
    assert_near(cycles_of(report), 1024 * 8 * 3.489, 0.02);
}

/* Each block reads its row of n x 256 floats twice. */
#define PASS(label) \
    "mov.u32 %r6, 0;" label ": mad.lo.s32 %r0, %r7, %n, %r6; mad.lo.s32 %r0, %r0, 256, %t;" AT( \
        "%a", "%r0") "ld.global.f32 %f1, [%d1]; add.f32 %f0, %f0, %f1; add.s32 %r6, %r6, 1;" \
                     "setp.lt.s32 %p3, %r6, %n; @%p3 bra " label ";"

static void rows_that_overflow_l2_are_read_again(void **state) {
    (void)state;
    launch twice = {PASS("A") "bar.sync 0;" PASS("B") KEEP, .grid = {4224, 1, 1},
                    .block = {256, 1, 1}, .args = "_,_,8"};
    assert_near(number_at(predicted(twice), "0.dram_read_bytes"), 4224 * 1024 * 8, 0.05);
    assert_false(finds(last_report, "rereads-dram"));
    twice.args = "_,_,128";
    assert_near(number_at(predicted(twice), "0.dram_read_bytes"), 2.0 * 4224 * 1024 * 128, 0.05);
    assert_true(finds(last_report, "rereads-dram"));
    assert_false(finds(last_report, "at-roof"));
}

static void spills_are_local_traffic(void **state) {
    (void)state;
    launch l = {"mov.u32 %r6, 0; L: .pragma \"nounroll\";" CHAIN32
                "add.s32 %r6, %r6, 1; setp.lt.s32 %p3, %r6, %n; @%p3 bra L;" KEEP,
                .args = "_,_,100", .grid = {1056, 1, 1}, .block = {256, 1, 1}};
    double unspilled = time_of(predicted(l));
    l.spills = 80;
    assert_true(time_of(predicted(l)) > 5 * unspilled);
    assert_count(last_report, "local_requests", 1056 * 8 * (100 * 20 + 20));
    assert_true(finds(last_report, "register-spills"));
}

static void asserts_on_loaded_data_do_not_fire(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("ld.global.u32 %r0, [%a]; setp.lt.u32 %p0, %r0, 1; @%p0 bra OK;"
                "call.uni __assertfail, (); OK:" KEEP,
                ".extern .func __assertfail();");
    assert_count(report, "global_store_requests", 1);
    assert_contains(text_at(report, "0.assumptions.0"), "assumed not to fire");
    report = PREDICT("setp.lt.u32 %p0, %n, 1; @!%p0 bra OK; call.uni __assertfail, (); OK:" KEEP,
                     ".extern .func __assertfail();");
    assert_contains(warning_of(report), "traps");
}

static void a_launch_that_stores_nothing_says_so(void **state) {
    (void)state;
    assert_contains(warning_of(PREDICT("setp.ge.s32 %p0, %i, %n; @%p0 bra E;" KEEP "E:")),
                    "does no work");
    const roof_report *search =
        PREDICT(LOOP(CHAIN32) "setp.ge.s32 %p0, %n, 0; @%p0 bra E;" KEEP "E:", .args = "_,_,100");
    assert_int_equal(roof_value_count(roof_report_warnings(search)), 0);
}

static void a_conflict_comes_with_its_fix(void **state) {
    (void)state;
    const roof_report *report = PREDICT(
        "mov.u32 %r0, tile; mad.lo.s32 %r0, %t, 256, %r0; ld.shared.f32 %f0, [%r0];" KEEP, SHARED);
    assert_contains(text_at(report, "0.source_lines.1.bank_fix"), "rows of 256 bytes, and 4 more");
    report = PREDICT(
        "mov.u32 %r0, tile; mad.lo.s32 %r0, %t, 8, %r0; ld.shared.f32 %f0, [%r0];" KEEP, SHARED);
    assert_non_null(text_at(report, "0.source_lines.1.bank_fix"));
}

static void blackwell_is_counted_and_unverified(void **state) {
    (void)state;
    /* A descriptor for M = 128 and N = 256. */
    const roof_report *report = PREDICT(
        "mbarrier.init.shared.b64 [full], 1;" LOOP(
            "tcgen05.mma.cta_group::1.kind::f16 [%r0], %d2, %d3, 0x8400000, "
            "%p0;") "tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 "
                    "[full];" WAIT("full", "0") KEEP,
        SHARED, .device = "b200", .block = {1, 1, 1}, .args = "_,_,10", .grid = {14800, 1, 1});
    assert_count(report, "tensor_flops", 14800 * 10 * 2.0 * 128 * 256 * 16);
    assert_between(time_of(report) / number_at(report, "0.roofline.min_time"), 1, 1.5);
    assert_contains(warning_of(report), "unverified");
    report = PREDICT(KEEP, .device = "rtx4090"); /* after the warning about its target */
    assert_contains(roof_value_text(roof_value_at(roof_report_warnings(report), 1)), "unverified");
}

static void clusters_give_each_block_its_rank(void **state) {
    (void)state;
    launch l = {.ptx = HEAD
                ".entry k(.param .u64 a) .reqnctapercluster 4 { .reg .b64 %a; .reg .pred %p;"
                "ld.param.u64 %a, [a]; barrier.cluster.arrive; barrier.cluster.wait;"
                "setp.eq.u32 %p, %cluster_ctarank, 0; @%p st.global.u64 [%a], %a; ret; }",
                .grid = {16, 1, 1}};
    assert_count(predicted(l), "global_store_requests", 4);
    assert_contains(text_at(last_report, "0.assumptions.0"), "cluster");
    assert_launch_refused("whole clusters", .ptx = l.ptx, .grid = {6, 1, 1});
}

/* Each would trap if %r0 were not 16. */
static void rare_forms_are_worked_out(void **state) {
    (void)state;
    static const char *const forms[] = {
        "mov.u32 %r0, (1 << 3) * 2 + 7 % 7;",
        "mov.u32 %r0, 2 > 1 ? ~(-17) : 0;",
        "mov.f32 %f0, .5; mul.f32 %f0, %f0, 32.0; cvt.rzi.u32.f32 %r0, %f0;",
        "{ .reg .v2 .b32 v; mov.b64 v, 0x1000000001; mov.u32 %r0, v.y; }",
        "st.shared.u32 [full+2*4], 16; ld.shared.u32 %r0, full[1];",
        ("cvt.rn.f32.u32 %f0, %t; sub.f32 %f0, %f0, 15.0; redux.sync.max.f32 %f0, %f0, -1; "
         "cvt.rzi.s32.f32 %r0, %f0;"),
        "mov.b16 %h0, 0x4000; add.rn.f32.f16 %f0, %h0, 14.0; cvt.rzi.s32.f32 %r0, %f0;",
        "cvt.rn.satfinite.f16.f32 %h0, 1e9; cvt.u32.u16 %r0, %h0; sub.s32 %r0, %r0, 0x7BEF;",
        "add.s16x2 %r0, 0xFFFFFFFF, 0x10011;",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        char body[256];
        snprintf(body, sizeof body, "%s setp.ne.u32 %%p0, %%r0, 16; @%%p0 trap;", forms[i]);
        const roof_report *report = PREDICT(body, SHARED);
        if (*warning_of(report) || count_at(report, "0.assumptions") > 0)
            fail_msg("%s: %s", forms[i], warning_of(report));
    }
}

static void a_warp_finds_its_own_maximum_first(void **state) {
    (void)state;
    launch l = {"red.global.add.s32 [%a], %t;", .grid = {4096, 1, 1}, .block = {256, 1, 1}};
    double sum = number_at(predicted(l), "0.likely_time");
    l.body = "red.global.max.s32 [%a], %t;";
    assert_near(number_at(predicted(l), "0.likely_time"), sum, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deeper_pipeline_hides_latency),
        cmocka_unit_test(a_producer_and_a_consumer_meet_at_mbarriers),
        cmocka_unit_test(a_wait_that_nothing_ends_is_named),
        cmocka_unit_test(a_named_barrier_orders_only_its_warps),
        cmocka_unit_test(tensor_maps_give_the_rows_of_a_copy),
        cmocka_unit_test(wgmma_overlaps_what_comes_before_its_wait),
        cmocka_unit_test(a_sum_in_memory_hits_l1_and_is_found),
        cmocka_unit_test(loads_that_share_a_register_in_ptx_overlap),
        cmocka_unit_test(atomics_on_one_address_take_turns),
        cmocka_unit_test(a_warp_finds_its_own_maximum_first),
        cmocka_unit_test(rows_that_overflow_l2_are_read_again),
        cmocka_unit_test(spills_are_local_traffic),
        cmocka_unit_test(warps_that_share_a_sum_keep_it_in_memory_too),
        cmocka_unit_test(asserts_on_loaded_data_do_not_fire),
        cmocka_unit_test(a_launch_that_stores_nothing_says_so),
        cmocka_unit_test(a_conflict_comes_with_its_fix),
        cmocka_unit_test(blackwell_is_counted_and_unverified),
        cmocka_unit_test(clusters_give_each_block_its_rank),
        cmocka_unit_test(rare_forms_are_worked_out),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
