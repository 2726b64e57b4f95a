/* Assumptions, warnings, names, arguments and bad input. */
#include "predict_support.h"

#define GATHER \
    AT("%a", "%i") "ld.global.u32 %r0, [%d1];" AT("%b", "%r0") "ld.global.f32 %f0, [%d1];"
#define FMA "fma.rn.f32 %f0, %f0, %f0, %f0;"

static bool passes(const roof_report *report, const char *requirement, uint32_t flags) {
    roof_status status = roof_report_require(report, requirement, flags, NULL);
    assert_true(status == ROOF_OK || status == ROOF_UNMET);
    return status == ROOF_OK;
}

static void loaded_addresses_are_assumptions(void **state) {
    (void)state;
    const roof_report *report = PREDICT(GATHER, .args = "index[2^24],f32[2^26],0",
                                        .grid = {65536, 1, 1}, .block = {256, 1, 1});
    assert_contains(text_at(report, "0.assumptions.0"),
                    "test:5: an address depends on loaded data");
    assert_near(number_at(report, "0.global_load_sectors"), (1 << 19) * 36.0, 0.001);
    assert_true(number_at(report, "0.likely_time_low") < number_at(report, "0.likely_time") / 4);
    assert_true(passes(report, "global_load_requests>1", 0));
    const char *doubted[] = {"likely_time<1s",           "global_load_sectors>1", "dram_bytes>1",
                             "findings!~bank-conflicts", "roofline.min_time<1s",  "limits.dram<1s"};
    for (size_t i = 0; i < sizeof doubted / sizeof *doubted; i++) {
        assert_false(passes(report, doubted[i], 0));
        assert_true(passes(report, doubted[i], ROOF_REQUIRE_ACCEPT_ASSUMPTIONS));
    }
    report = PREDICT(GATHER, .args = "i32[32]=2i,_,0");
    assert_int_equal(count_at(report, "0.assumptions"), 0);
    assert_count(report, "global_load_sectors", 4 + 8);
    /* One loaded row, with the lanes side by side in it. */
    report = PREDICT("ld.global.u32 %r0, [%a]; mad.lo.u32 %r0, %r0, 64, %t;" AT(
        "%b", "%r0") "ld.global.f32 %f0, [%d1];");
    assert_count(report, "global_load_sectors", 1 + 4);
}

static void loaded_branches_are_assumptions(void **state) {
    (void)state;
    const roof_report *report = PREDICT(
        AT("%a", "%i") "ld.global.f32 %f0, [%d1]; setp.lt.f32 %p0, %f0, 0.75; @%p0 bra E;" FMA "E:",
        .grid = {200, 1, 1});
    assert_contains(text_at(report, "0.assumptions.0"), "a branch depends on loaded data");
    assert_near(number_at(report, "0.fp32_flops"), 200 * 32 * 2 / 4.0, 0.1);
    assert_false(passes(report, "fp32_flops>1", 0));
    report = PREDICT("mov.u32 %r0, %t; L:" AT(
        "%a", "%r0") "ld.global.u32 %r0, [%d1]; setp.ge.s32 %p0, %r0, 0; @%p0 bra L;");
    assert_contains(text_at(report, "0.assumptions.1"), "assumed to end within 32 trips");
    assert_count(report, "global_load_requests", 32);
    assert_true(isnan(number_at(report, "0.likely_time_high")));
    report = PREDICT("L: ld.volatile.global.u32 %r0, [%a]; setp.ne.s32 %p0, %r0, -1; @%p0 bra L;");
    assert_contains(text_at(report, "0.assumptions.0"), "waits for another thread");
}

static void what_is_not_modelled_is_named(void **state) {
    (void)state;
    const roof_report *report = PREDICT("vadd4.u32.u32.u32 %r0, %t, %t, 0;" FMA);
    assert_string_equal(text_at(report, "0.unmodelled.0"), "vadd4.u32.u32.u32");
    assert_true(passes(report, "fp32_flops=64", 0));
    assert_false(passes(report, "likely_time<1s", 0));
    report = PREDICT(
        "vadd4.u32.u32.u32 %r0, %t, %t, 0;" AT("%a", "%r0") "ld.global.f32 %f0, [%d1];" FMA);
    assert_count(report, "fp32_flops", 64);
    assert_true(isnan(number_at(report, "0.global_load_sectors")));
    assert_false(passes(report, "likely_time<1s", ROOF_REQUIRE_ACCEPT_ASSUMPTIONS));
    assert_false(passes(report, "findings!~uncoalesced-access", ROOF_REQUIRE_ACCEPT_ASSUMPTIONS));
    report = PREDICT("setp.eq.u32 %p0, %smid, 0; @%p0 bra E;" FMA "E:");
    assert_true(isnan(number_at(report, "0.fp32_flops")));
    report = PREDICT("multimem.st.global.f32 [%a], %f0;");
    assert_true(isnan(number_at(report, "0.dram_bytes")));
    report = PREDICT("call.uni free, ();", ".extern .func free();");
    assert_string_equal(text_at(report, "0.unmodelled.0"), "call free");
    assert_int_equal(count_at(PREDICT("bra E; call.uni free, (); E:"), "0.assumptions"), 0);
}

static void faults_are_warnings(void **state) {
    (void)state;
    const char *store = AT("%b", "%i") "st.global.u32 [%d1], %t;";
    assert_string_equal(
        warning_of(PREDICT(store, .args = "_,f32[320000],0", .grid = {10000, 1, 1})), "");
    assert_contains(warning_of(PREDICT(store, .args = "_,f32[319999],0", .grid = {10000, 1, 1})),
                    "test:5: an access past the end of argument 2");
    assert_contains(warning_of(PREDICT("ld.global.u32 %r0, [%a+-4];")),
                    "before the start of argument 1");
    assert_contains(warning_of(PREDICT(store, .args = "_,0,0")), "in no buffer");
    assert_contains(warning_of(PREDICT("st.shared.u32 [s], %t;", ".extern .shared .b8 s[];")),
                    "--dynamic-shared");
    const char *barrier = "setp.ge.u32 %p0, %t, %n; @%p0 bra E; bar.sync 0; E:";
    assert_contains(warning_of(PREDICT(barrier, .args = "_,_,32", .block = {64, 1, 1})),
                    "only some threads");
    assert_contains(warning_of(PREDICT(barrier, .args = "_,_,5")), "only some threads");
    assert_string_equal(warning_of(PREDICT(barrier, .args = "_,_,40", .block = {40, 1, 1})), "");
    const roof_report *both =
        PREDICT("setp.ge.u32 %p0, %t, 5; @%p0 bra E; bar.sync 0; st.global.u32 [%a+4], %t; E:",
                .args = "f32[1],_,0");
    assert_int_equal(roof_value_count(roof_report_warnings(both)), 2);
    assert_contains(warning_of(PREDICT(FMA, .device = "a100")), "this PTX is for sm_90");
}

#define ENTRY(name) ".entry " name "() { ret; }\n"
static const char several[] = HEAD ENTRY("add") ENTRY("add_bias") ENTRY("_ZN2ns5scaleIfEEvPT_")
    ENTRY("_ZN2ns5scaleIdEEvPT_") ENTRY("_Z4normPfi");

static void kernels_go_by_any_name(void **state) {
    (void)state;
    static const char *const names[][2] = {{"add", "add"},
                                           {"bias", "add_bias"},
                                           {"norm", "norm(float*, int)"},
                                           {"_Z4normPfi", "norm(float*, int)"},
                                           {"norm(float *,int)", "norm(float*, int)"},
                                           {"scale<double>", "void ns::scale<double>(double*)"},
                                           {"ns::scale<float>", "void ns::scale<float>(float*)"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(text_at(PREDICT(.ptx = several, .kernel = names[i][0]), "0.kernel"),
                            names[i][1]);
    assert_launch_refused("2 kernels fit that name", .ptx = several, .kernel = "scale");
    assert_launch_refused("choose one with --kernel", .ptx = several);
    assert_launch_refused("did you mean 'add_bias'", .ptx = several, .kernel = "add_bais");
    assert_launch_refused("no kernel (.entry)", .ptx = HEAD);
}

static void a_dump_gives_the_newest_code_that_runs(void **state) {
    (void)state;
#define UNIT(target, body) \
    "\nFatbin ptx code:\n================\narch = " target \
    "\ncode version = [8,0]\n\n.version 8.0\n.target " target \
    "\n.address_size 64\n.entry k() { .reg .f32 %f0;" body " ret; }\n"
    const char *dump = UNIT("sm_70", FMA) UNIT("sm_90", FMA FMA FMA)
        UNIT("sm_80", FMA FMA) "\nFatbin elf code:\n====\n";
    assert_count(PREDICT(.ptx = dump), "fp32_flops", 3 * 64);
    assert_count(PREDICT(.ptx = dump, .device = "a100"), "fp32_flops", 2 * 64);
    assert_count(PREDICT(.ptx = dump, .device = "t4"), "fp32_flops", 64);
}

static const char by_value[] =
    HEAD ".entry k(.param .align 8 .b8 s[24], .param .f32 x, .param .u64 last) {"
         ".reg .b64 %d<4>; .reg .b32 %r<2>; .reg .pred %p; ld.param.u64 %d0, [s+8]; ld.param.u64 "
         "%d1, [s+16];"
         "ld.param.u32 %r0, [s]; mov.u32 %r1, %tid.x; mul.wide.u32 %d2, %r0, %r1; add.s64 %d0, "
         "%d0, %d2; ld.global.u8 %r0, [%d0];"
         "ld.param.f32 %r1, [x]; setp.ne.f32 %p, %r1, -0.5; @%p trap; setp.ne.f64 %p, %d1, 2.0; "
         "@%p trap;"
         "ld.param.u64 %d3, [last]; st.global.u8 [%d3], %r0; ret; }";

static void arguments_are_read_as_typed(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT(.ptx = by_value, .args = " { 0x10, u8[1k], f64:2 } , -0.5f");
    assert_string_equal(warning_of(report), "");
    assert_count(report, "global_load_sectors", 16);
    assert_launch_refused(
        "argument 2: it is missing; the kernel takes (struct of 24 bytes, f32, pointer)",
        .ptx = by_value, .args = "{}");
    assert_launch_refused("fill 16 of the struct's 24", .ptx = by_value, .args = "{1,_},0");
    assert_launch_refused("more than the struct's 24", .ptx = by_value, .args = "{_,_,_,1},0");
    assert_launch_refused("it is a struct", .ptx = by_value, .args = "1,0");
    assert_launch_refused("too many arguments", "", .args = "_,_,1,000");
    assert_launch_refused("argument 3: '0.5' is not an integer", "", .args = "_,_,0.5");
    assert_launch_refused("integer of 32 bits", "", .args = "_,_,2^32");
    assert_launch_refused("a number, not a buffer", "", .args = "_,_,f32[4]");
    assert_launch_refused("unknown type 'f33'", "", .args = "f33[4],_,1");
    assert_launch_refused("lacks its ']'", "", .args = "f32[4");
}

static void bad_ptx_names_its_line(void **state) {
    (void)state;
    assert_launch_refused("test:6: expected ',' or ';'", "\nadd.s32 %r0, %r1, %r2\n");
    assert_launch_refused("test:5: '%r9' is not declared", "mov.u32 %r9, 1;");
    assert_launch_refused("test:5: add.s32 takes at least 3 operands", "add.s32 %r0, 1;");
    assert_launch_refused("test:5: there is no label 'X'", "bra X;");
    assert_launch_refused("must be a register", "mov.u32 %tid.x, 1;");
    assert_launch_refused("expected a number", "mov.u32 %r0, 0f12;");
    assert_launch_refused("test:4: this '{' is never closed", .ptx = HEAD ".entry k() {\nret;");
    assert_launch_refused("test:4: expected a declaration", .ptx = HEAD "kernel");
    assert_launch_refused(".version", .ptx = "hello");
}

static void impossible_launches_say_why(void **state) {
    (void)state;
    assert_launch_refused("at most 1024 threads", "", .block = {64, 32, 1});
    assert_launch_refused("65535", "", .grid = {1, 65536, 1});
    assert_launch_refused("registers", "", .block = {1024, 1, 1}, .registers = 128);
    assert_launch_refused("shared memory", "", .dynamic_shared = 300 << 10);
    assert_launch_refused("requires blocks of 128", .ptx = HEAD ".entry k() .reqntid 128 { ret; }");
    assert_launch_refused("launch bounds allow 16",
                          .ptx = HEAD ".entry k() .maxntid 16, 1, 1 { ret; }");
    assert_launch_refused("name a product", "", .device = "sm_90");
    assert_launch_refused(
        "no BF16 tensor cores",
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%f0}, {%r0}, {%r1}, {%f0};",
        .device = "t4");
    assert_launch_refused("test:6: this loop had run", "\nL: bra L;", .budget = 1e5);
    assert_launch_refused(
        "budget", "mov.u32 %r0, 1; L: add.s32 %r0, %r0, 2; setp.ne.u32 %p0, %r0, 0; @%p0 bra L;",
        .budget = 1e5);
}

/* No trip can be skipped, as the test is not linear, and the budget covers only one block. */
static void a_costly_block_is_run_once(void **state) {
    (void)state;
    const roof_report *report =
        PREDICT("mov.u32 %r0, 0; L: st.global.u32 [%a], %r0; add.s32 %r0, %r0, 1;"
                "shr.u32 %r1, %r0, 2; setp.lt.u32 %p0, %r1, %n; @%p0 bra L;",
                .args = "_,_,300000", .grid = {8, 1, 1});
    assert_count(report, "global_store_requests", 8 * 4 * 300000);
    assert_contains(text_at(report, "0.assumptions.0"), "only one was run");
    assert_true(passes(report, "global_store_requests>0", 0));
}

static void registers_are_estimated_or_read_from_a_log(void **state) {
    (void)state;
    const roof_report *report = PREDICT(FMA, .registers = -1);
    assert_string_equal(text_at(report, "0.registers_from"), "estimate");
    assert_false(passes(report, "occupancy>1%", 0));
    roof_error error;
    roof_device *device;
    assert_ok(roof_device_open("h100", &device, &error));
    roof_input *ptx = input_of(several);
    roof_input *log =
        input_of("ptxas info    : Compiling entry function '_Z4normPfi' for 'sm_90'\n"
                 "ptxas info    : Function properties for _Z4normPfi\n"
                 "    8 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads\n"
                 "ptxas info    : Used 77 registers\n");
    roof_predict_query query = roof_predict_query_init();
    query.ptx = ptx;
    query.kernel = "norm";
    query.grid = query.block = (roof_shape){64, 1, 1};
    query.compiler_logs = (const roof_input *[]){log};
    query.compiler_log_count = 1;
    forget(NULL);
    assert_ok(
        roof_predict_report((const roof_device *[]){device}, 1, &query, &last_report, &error));
    assert_count(last_report, "registers", 77);
    assert_contains(text_at(last_report, "0.assumptions.0"), "spill stores");
    assert_false(passes(last_report, "findings!~register-spills", 0));
    roof_input_free(log);
    roof_input_free(ptx);
    roof_device_free(device);
}

typedef struct scene {
    const roof_device *devices[2];
    size_t device_count;
    roof_predict_query query;
} scene;

static roof_status play(const void *context, roof_report **report, roof_error *error) {
    const scene *s = context;
    return roof_predict_report(s->devices, s->device_count, &s->query, report, error);
}

static void it_is_robust(void **state) {
    (void)state;
    roof_error error;
    roof_device *devices[2];
    assert_ok(roof_device_open("h100", &devices[0], &error));
    assert_ok(roof_device_open("a100", &devices[1], &error));
    char *text = ptx_of(&(launch){LOOP(GATHER "bar.sync 0; call f;"),
                                  ".global .b8 g[4]; .func f() { .reg .b32 %v; vabsdiff %v, 0.5; "
                                  "st.global.u8 [g], %v; ret; }"});
    roof_input *input = input_of(text);
    scene s = {{devices[0], devices[1]}, 0, roof_predict_query_init()};
    s.query.ptx = input;
    assert_robust(play, &s);
    s.query.args = "index[64],f32[1.5k],2";
    s.query.grid = (roof_shape){2, 1, 1};
    s.query.block = (roof_shape){32, 1, 1};
    for (s.device_count = 1; s.device_count <= 2; s.device_count++)
        assert_robust(play, &s);
    roof_input_free(input);
    free(text);
    roof_device_free(devices[0]);
    roof_device_free(devices[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loaded_addresses_are_assumptions),
        cmocka_unit_test(loaded_branches_are_assumptions),
        cmocka_unit_test(what_is_not_modelled_is_named),
        cmocka_unit_test(faults_are_warnings),
        cmocka_unit_test(kernels_go_by_any_name),
        cmocka_unit_test(a_dump_gives_the_newest_code_that_runs),
        cmocka_unit_test(arguments_are_read_as_typed),
        cmocka_unit_test(bad_ptx_names_its_line),
        cmocka_unit_test(impossible_launches_say_why),
        cmocka_unit_test(a_costly_block_is_run_once),
        cmocka_unit_test(registers_are_estimated_or_read_from_a_log),
        cmocka_unit_test(it_is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
