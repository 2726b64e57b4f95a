/* Textures, printf, grid.sync(), clocks and variables. */
#include "predict_support.h"

#define TEX(geometry, at) "tex." geometry " {%f0,%f1,%f2,%f3}, [%a, {" at "}];"
#define KEEP AT("%b", "%i") "st.global.f32 [%d1], %f0;"
#define PRINT "call.uni vprintf, ();"
#define FMA "fma.rn.f32 %f0, %f0, %f0, %f0;"

static double time_of(const roof_report *report) {
    return number_at(report, "0.likely_time");
}

static void a_texture_is_read_where_its_coordinates_point(void **state) {
    (void)state;
    static const struct {
        const char *body, *args;
        double sectors;
    } cases[] = {
        {TEX("1d.v4.f32.s32", "%t"), "texture(f32[64]),_,0", 4},
        {TEX("1d.v4.f32.s32", "%t"), "texture(f32[64],channels=4),_,0", 16},
        {TEX("1d.v4.f32.s32", "%t"), "texture(u8[64]),_,0", 1},
        {TEX("1d.v4.f32.s32", "%t"), "texture(f32[8]),_,0", 1},
        {TEX("2d.v4.f32.s32", "%t,0"), "texture(f32[64x64],pitched),_,0", 4},
        {TEX("2d.v4.f32.s32", "0,%t"), "texture(f32[64x64],pitched),_,0", 32},
        {TEX("2d.v4.f32.s32", "%t,0"), "texture(f32[64x64]),_,0", 8},
        {TEX("2d.v4.f32.s32", "0,%t"), "texture(f32[64x64]),_,0", 16},
        {TEX("a2d.v4.f32.s32", "%t,0,0,0"), "texture(f32[4x64x64]),_,0", 4},
        {TEX("1d.v4.f32.f32", "%f4"), "texture(f32[1024]),_,0", 1},
        {TEX("1d.v4.f32.f32", "%f4"), "texture(f32[1024],normalized),_,0", 17},
        {TEX("1d.v4.f32.f32", "%f4"), "texture(f32[128],normalized,wrap),_,0", 16},
        {"suld.b.1d.b32.trap {%r0}, [%a, {%t}];", "texture(f32[64]),_,0", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char body[256];
        snprintf(body, sizeof body, "cvt.rn.f32.u32 %%f4, %%t; div.rn.f32 %%f4, %%f4, 16.0; %s",
                 cases[i].body);
        const roof_report *report = PREDICT(body, .args = cases[i].args);
        assert_count(report, "global_load_sectors", cases[i].sectors);
        assert_count(report, "global_ideal_sectors", cases[i].sectors);
        assert_int_equal(count_at(report, "0.assumptions"), 1);
    }
    assert_launch_refused("write a texture as", FMA, .args = "texture(f32[64],channels=3),_,0");
    assert_launch_refused("write a texture as", FMA, .args = "texture(f32[2x2x2x2]),_,0");
}

static void a_texture_streams_as_a_buffer_does(void **state) {
    (void)state;
    launch l = {AT("%a", "%i") "ld.global.f32 %f0, [%d1];" KEEP, .grid = {1 << 18, 1, 1},
                .block = {256, 1, 1}};
    double plain = time_of(predicted(l));
    l.body = TEX("1d.v4.f32.s32", "%i") KEEP;
    const roof_report *report = predicted(l);
    assert_near(time_of(report), plain, 0.1);
    assert_near(number_at(report, "0.dram_read_bytes"), 1 << 28, 0.01);
    assert_contains(text_at(report, "0.assumptions.1"), "this texture is not described");
}

static void a_surface_is_written(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("shl.b32 %r0, %t, 2; sust.b.2d.b32.trap [%a, {%r0,0}], {%t};",
                .args = "texture(f32[64x64]),_,0");
    assert_count(report, "global_store_sectors", 8);
    assert_string_equal(warning_of(report), "");
}

static void printf_costs_only_where_it_runs(void **state) {
    (void)state;
    launch l = {KEEP "setp.lt.u32 %p0, %i, %n; @!%p0 bra E;" PRINT "E:", .args = "_,_,0",
                .grid = {128, 1, 1}, .block = {256, 1, 1}};
    double never = time_of(predicted(l));
    assert_int_equal(count_at(last_report, "0.assumptions"), 0);
    l.args = "_,_,1";
    double once = time_of(predicted(l));
    assert_contains(text_at(last_report, "0.assumptions.0"), "printf");
    l.args = "_,_,32768";
    assert_true(once > 5 * never && time_of(predicted(l)) > 5 * once);
    assert_string_equal(text_at(last_report, "0.bottleneck"), "printf");
    assert_int_equal(count_at(last_report, "0.findings"), 0);
    l.args = "_,_,2^20";
    l.grid.x = 4096;
    assert_true(isnan(time_of(predicted(l))));
    l.grid.x = 128;
    l.body = KEEP;
    assert_near(time_of(predicted(l)), never, 0.02);
}

static void a_printf_behind_a_check_of_data_is_silent(void **state) {
    (void)state;
#define CHECK AT("%a", "%i") "ld.global.f32 %f0, [%d1]; setp.lt.f32 %p0, %f0, 0.5; @%p0 bra E;"
    const roof_report *report = PREDICT(CHECK PRINT "E:" KEEP);
    assert_contains(text_at(report, "0.assumptions.0"), "assumed to print nothing");
    assert_true(time_of(report) < 5e-6);
    assert_true(time_of(PREDICT(CHECK FMA "E:" PRINT)) > 1e-5);
    assert_count(last_report, "divergent_branches", 1);
    assert_true(time_of(PREDICT("E:" CHECK PRINT)) > 1e-5);
}

static void a_grid_meets_at_its_barrier(void **state) {
    (void)state;
    launch l = {"mov.u32 %r0, %envreg2; mov.u32 %r1, %envreg1; mov.b64 %d2, {%r0,%r1};"
                "setp.eq.u64 %p0, %d2, 0; @%p0 trap; setp.ne.u32 %p1, %t, 0;" LOOP(
                    "bar.sync 0; @%p1 bra E; atom.add.release.gpu.u32 %r2, [%d2+4], 1;"
                    "W: ld.acquire.gpu.u32 %r3, [%d2+4]; xor.b32 %r3, %r3, %r2;"
                    "setp.gt.s32 %p2, %r3, -1; @%p2 bra W; E: bar.sync 0;"),
                .args = "_,_,1000", .grid = {132, 1, 1}, .block = {256, 1, 1}};
    const roof_report *report = predicted(l);
    assert_near(time_of(report), 1e-3, 0.3);
    assert_true(isfinite(number_at(report, "0.likely_time_high")));
    assert_int_equal(count_at(report, "0.assumptions"), 1);
    assert_contains(text_at(report, "0.assumptions.0"), "grid.sync()");
}

static void a_clock_is_data_unless_a_loop_waits_for_it(void **state) {
    (void)state;
    assert_true(time_of(PREDICT("mov.u32 %r0, %clock; setp.eq.u32 %p0, %r0, 5; @%p0 bra E;" KEEP
                                "E:")) > 0);
    assert_true(isnan(time_of(PREDICT("mov.u32 %r0, %clock; W: mov.u32 %r1, %clock;"
                                      "sub.u32 %r1, %r1, %r0; setp.lt.u32 %p0, %r1, 9999;"
                                      "@%p0 bra W;"))));
}

static void a_variable_has_its_first_value_unless_it_is_stored(void **state) {
    (void)state;
    const char *variable = ".global .u32 trips = 100;";
    const roof_report *report = PREDICT("ld.global.u32 %n, [trips];" LOOP(FMA) KEEP, variable);
    assert_count(report, "fp32_flops", 6400);
    assert_int_equal(count_at(report, "0.assumptions"), 0);
    report = PREDICT("st.global.u32 [trips], %t; ld.global.u32 %n, [trips];" LOOP(FMA), variable);
    assert_true(count_at(report, "0.assumptions") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_texture_is_read_where_its_coordinates_point),
        cmocka_unit_test(a_texture_streams_as_a_buffer_does),
        cmocka_unit_test(a_surface_is_written),
        cmocka_unit_test(printf_costs_only_where_it_runs),
        cmocka_unit_test(a_printf_behind_a_check_of_data_is_silent),
        cmocka_unit_test(a_grid_meets_at_its_barrier),
        cmocka_unit_test(a_clock_is_data_unless_a_loop_waits_for_it),
        cmocka_unit_test(a_variable_has_its_first_value_unless_it_is_stored),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
