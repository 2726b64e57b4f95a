/* The report, from typed launches, tables and compiler logs. */
#include <roof/device.h>
#include <roof/occupancy.h>

#include "base/buffer.h"
#include "support/support.h"

#include <stdlib.h>

#define ENTRY(name, target) "ptxas info    : Compiling entry function '" name "' for '" target "'\n"
#define PROPERTIES(name) "ptxas info    : Function properties for " name "\n"
#define SPILLS(bytes) \
    "    8 bytes stack frame, " #bytes " bytes spill stores, 0 bytes spill loads\n"
#define USED(registers) "ptxas info    : Used " #registers " registers, 360 bytes cmem[0]\n"

typedef struct question {
    const char *devices[2];
    const char *text, *path, *kernel;
    int32_t threads, registers, shared; /* 0 leaves each at its default */
    double grid;
} question;

static roof_status ask(const void *context, roof_report **report, roof_error *error) {
    const question *asked = context;
    roof_device *devices[2] = {NULL, NULL};
    roof_input *input = NULL;
    roof_status status = ROOF_OK;
    size_t count = 0;
    for (; count < 2 && asked->devices[count] && status == ROOF_OK; count++)
        status = roof_device_open(asked->devices[count], &devices[count], error);
    if (status == ROOF_OK && asked->path)
        status = roof_input_open(asked->path, &input, error);
    if (status == ROOF_OK && asked->text)
        status = roof_input_from_memory("test", asked->text, strlen(asked->text), &input, error);

    roof_launch launch = roof_launch_init();
    launch.threads = asked->threads ? asked->threads : -1;
    launch.registers = asked->registers ? asked->registers : -1;
    launch.dynamic_shared = asked->shared;
    roof_occupancy_query query = roof_occupancy_query_init();
    query.launch = &launch;
    query.inputs = (const roof_input *[]){input};
    query.input_count = input != NULL;
    query.kernel = asked->kernel;
    query.grid = asked->grid != 0 ? asked->grid : ROOF_UNKNOWN;
    *report = NULL;
    if (status == ROOF_OK)
        status = roof_occupancy_report((const roof_device *[]){devices[0], devices[1]}, count,
                                       &query, report, error);
    roof_input_free(input);
    roof_device_free(devices[0]);
    roof_device_free(devices[1]);
    return status;
}

/* The values of `keys` in each result, as "a,b;c,d", and then the warnings. */
static void check_answer(question asked, const char *keys, const char *wanted,
                         const char *warning) {
    roof_error error;
    roof_report *report;
    assert_ok(ask(&asked, &report, &error));
    rf_buffer got = {0};
    const roof_value *results = roof_report_results(report);
    for (size_t i = 0; i < roof_value_count(results); i++) {
        rf_str rest = rf_str_of(keys), key;
        for (const char *joint = i ? ";" : ""; rf_str_word(&rest, &key); joint = ",") {
            char path[64] = "";
            memcpy(path, key.data, key.length);
            const roof_value *value = roof_value_find(roof_value_at(results, i), path);
            assert_non_null(value);
            if (roof_value_type(value) == ROOF_TYPE_NUMBER)
                rf_buffer_printf(&got, "%s%g", joint, roof_value_number(value));
            else
                rf_buffer_printf(&got, "%s%s", joint,
                                 roof_value_text(value) ? roof_value_text(value) : "null");
        }
    }
    assert_string_equal(rf_buffer_text(&got), wanted);
    const roof_value *warnings = roof_report_warnings(report);
    assert_int_equal(roof_value_count(warnings), warning != NULL);
    if (warning)
        assert_contains(roof_value_text(roof_value_at(warnings, 0)), warning);
    rf_buffer_free(&got);
    roof_report_free(report);
}

static void check_refusal(question asked, const char *words) {
    roof_error error;
    roof_report *report;
    assert_refused(ask(&asked, &report, &error), words);
    assert_null(report);
}

static void a_typed_launch_has_cliffs_and_waves(void **state) {
    (void)state;
    check_answer((question){{"a100"}, .threads = 256, .registers = 64, .grid = 540},
                 "blocks_per_sm occupancy limiters.0 registers_to_gain registers_to_lose "
                 "shared_to_gain shared_to_lose launch_bounds best_block_size waves tail_blocks",
                 "4,0.5,registers,48,65,null,40961,__launch_bounds__(256, 4),1024,1.25,108", NULL);
    check_answer((question){{"sm_86", "sm_90"}, .registers = 96}, "device threads warps_per_sm",
                 "sm_86,640,20;sm_90,640,20", NULL);
    check_answer((question){{"sm_86"}, .threads = 64, .grid = 9}, "registers waves", "null,null",
                 "no count of SMs");
    check_answer((question){{"a100"}, .threads = 1024, .registers = 72}, "blocks_per_sm cannot_run",
                 "0,1024 threads of 72 registers take 73,728, and a block may have 65,536; use at "
                 "most 896 threads, or at most 64 registers",
                 NULL);
}

static void launch_bounds_never_ask_for_spills(void **state) {
    (void)state;
    const char *keys = "blocks_per_sm launch_bounds";
    check_answer((question){{"a100"}, .threads = 256, .registers = 68}, keys,
                 "3,__launch_bounds__(256, 4)", NULL);
    check_answer((question){{"a100"}, .threads = 256, .registers = 200}, keys,
                 "1,__launch_bounds__(256, 1)", NULL);
    check_answer((question){{"a100"}, .threads = 1024, .registers = 128}, keys, "0,null", NULL);
    check_answer(
        (question){.text = ENTRY("a", "sm_80") PROPERTIES("a") SPILLS(8) USED(68), .threads = 256},
        keys, "3,null", NULL);
}

static void check_proves_nothing(const char *text, const char *why) {
    roof_error error;
    roof_report *report;
    assert_ok(ask(&(question){.text = text, .threads = 256}, &report, &error));
    assert_int_equal(roof_report_require(report, "occupancy>=50%", 0, &error), ROOF_UNMET);
    assert_contains(error.message, why);
    roof_report_free(report);
}

static void a_partial_log_proves_nothing(void **state) {
    (void)state;
    check_proves_nothing(ENTRY("a", "sm_80") "ptxas info : Used 10 registers, used 1 barr",
                         "incomplete");
    check_proves_nothing(ENTRY("a", "sm_80") "ptxas info : Used 10 registers", "incomplete");
    check_proves_nothing(ENTRY("a", "sm_80") USED(10) "ptx", "incomplete");
    check_proves_nothing(ENTRY("a", "sm_80") USED(10) ENTRY("b", "sm_80"), "cut short");
    check_proves_nothing(ENTRY("a", "sm_80") USED(10) "ptxas fatal   : Unresolved extern\n",
                         "the build failed");
    check_proves_nothing("arch = sm_80\n Function a:\n  REG:10 STACK:0 SHARED:49", "incomplete");
    check_proves_nothing(ENTRY("a", "sm_80") "ptxas info : Used 10 registers, 8 bytes cmem[0]",
                         "assumption");
}

static void shared_memory_is_read_under_its_usual_headings(void **state) {
    (void)state;
    check_answer((question){{"a100"},
                            .text = "name,Threads per block,Registers per thread,Shared memory per "
                                    "block,Dynamic smem (KB)\na,256,32,40KB,8\n"},
                 "kernel static_shared dynamic_shared", "a,40960,8192", NULL);
    check_answer((question){{"a100"}, .text = "num_warps,n_regs,shared\n4,96,0\n"},
                 "threads registers", "128,96", NULL);
    check_answer((question){{"a100"}, .text = "BlkX,BlkY,BlkZ,Reg/Trd\n32,8,1,40\n"},
                 "threads registers", "256,40", NULL);
    check_answer((question){{"a100"}, .text = "block_x,block_y,regs,shm\n16,16,40,98304\n"},
                 "threads static_shared", "256,98304", "compiler refuses");
    check_refusal((question){{"a100"}, .text = "threads,regs,tile in shared\n256,32,96KB\n"},
                  "tile in shared");
}

static void what_is_assumed_does_not_pass(void **state) {
    (void)state;
    roof_error error;
    roof_report *report;
    assert_ok(ask(&(question){{"a100"}, .threads = 256}, &report, &error));
    assert_int_equal(roof_report_require(report, "occupancy>=50%", 0, &error), ROOF_UNMET);
    assert_contains(error.message, "registers were not counted");
    assert_ok(
        roof_report_require(report, "occupancy>=50%", ROOF_REQUIRE_ACCEPT_ASSUMPTIONS, &error));
    roof_report_free(report);
}

static void the_h100_gave_the_same_answers(void **state) {
    (void)state;
    roof_error error;
    roof_report *report;
    const question asked = {{"h100"}, .path = "tests/data/occupancy/h100.csv"};
    assert_ok(ask(&asked, &report, &error));
    FILE *file = fopen(asked.path, "r");
    assert_non_null(file);
    char line[200];
    assert_non_null(fgets(line, sizeof line, file));
    size_t row = 0;
    for (; fgets(line, sizeof line, file); row++) {
        long cells[10];
        char *at = line;
        for (size_t i = 0; i < 10; i++)
            cells[i] = strtol(at + (i > 0), &at, 10);
        const roof_value *result = roof_value_at(roof_report_results(report), row);
        double best = roof_value_number(roof_value_find(result, "best_block_size"));
        assert_int_equal(roof_value_number(roof_value_find(result, "blocks_per_sm")), cells[7]);
        assert_int_equal(isnan(best) ? 0 : best, cells[9]);
    }
    assert_int_equal(row, 400);
    assert_int_equal(fclose(file), 0);
    roof_report_free(report);
}

static void tables_are_read_as_people_write_them(void **state) {
    (void)state;
    check_answer((question){{"a100"},
                            "My launches\n\nBlock;Regs;Shared (KB);Opt-in;Carveout;Rules\n"
                            "32x8;32;32;TRUE;;\n256;;0,5;no;25%;Textbook\n",
                            .registers = 34},
                 "threads registers static_shared carveout blocks_per_sm",
                 "256,32,32768,null,4;256,34,512,25,7", NULL);
    check_answer((question){.text = "device,threads,registers\nT4,256,32\nsm_90,256,32\n"},
                 "blocks_per_sm", "4;8", NULL);
    check_answer((question){{"a100"}, "threads,registres\n256,64\n"}, "registers", "null",
                 "did you mean 'registers'");
    check_answer((question){{"a100"}, "kernel,regs\nbig tile (fp16),64\n_Z1kPf,32\nTotal,96\n"},
                 "name", "big tile (fp16);k", "test:4: the row of totals");
    static const char *const refusals[][2] = {
        {"threads\n64\n0\n", "test:3: threads must be 1 or more"},
        {"threads,registers\n64,lots\n", "test:2: registers"},
        {"threads,shared\n64,4e9\n", "test:2: static_shared"},
        {"threads,carveout\n64,12.5\n", "whole percentage"},
        {"threads,opt_in\n64,maybe\n", "expected 0 or 1"},
        {"threads,kernel\n,total\n", "test:2: the row gives no threads"},
        {"flops,bytes\n1,2\n", "`roofcalc roofline`"},
        {"kernel,threads\nTotal,64\n", "only a row of totals"},
        {"", "empty"},
    };
    for (size_t i = 0; i < RF_COUNT(refusals); i++)
        check_refusal((question){{"a100"}, refusals[i][0]}, refusals[i][1]);
    check_refusal((question){.text = "threads\n64\n"}, "needs a device");
    check_refusal((question){{"a100"}, "threads\n64\n", .threads = 32}, "--block would be ignored");
}

static void a_log_picks_its_entries_by_device(void **state) {
    (void)state;
    question asked = {.path = "examples/ptxas.log", .threads = 256, .kernel = "histogram"};
    check_answer(asked, "device kernel blocks_per_sm",
                 "sm_86,histogram(unsigned short const*, unsigned int*, int),3;"
                 "sm_90,histogram(unsigned short const*, unsigned int*, int),6",
                 NULL);
    asked.devices[0] = "h100";
    check_answer(asked, "built_for blocks_per_sm", "sm_90,6", NULL);
    asked.devices[0] = "a100";
    check_answer(asked, "built_for blocks_per_sm", "sm_86,4;sm_90,4", "no kernel built for sm_80");
    asked.kernel = "histgram";
    check_refusal(asked, "did you mean 'histogram'");
    check_answer((question){{"h100"}, .path = asked.path, .kernel = "outer"},
                 "name threads spill_store_bytes spill_load_bytes stack_bytes barriers",
                 "outer<12>,512,544,372,200,0;outer<4>,768,0,0,0,0", NULL);
    check_refusal((question){.path = asked.path, .registers = 32}, "--registers would be ignored");
}

static void lines_go_to_the_right_function(void **state) {
    (void)state;
    const char *keys = "name registers spill_store_bytes";
    check_answer((question){.path = "tests/data/occupancy/mixed.log", .threads = 128},
                 "name registers static_shared spill_store_bytes stack_bytes occupancy",
                 "blur,72,0,20,40,0.875;sharpen,21,512,0,0,null", "unknown for sm_52");
    /* A device function's spills are not its neighbour's, and a missing line is not a zero. */
    check_answer((question){.text = PROPERTIES("f") SPILLS(4) ENTRY("a", "sm_80") PROPERTIES("a")
                                USED(10) PROPERTIES("g") SPILLS(8)},
                 keys, "a,10,null", NULL);
    check_answer((question){.text = ENTRY("a", "sm_80") PROPERTIES("a") ENTRY("b", "sm_80")
                                PROPERTIES("b") SPILLS(4) USED(20) ENTRY("c", "sm_80") USED(30)},
                 keys, "b,20,4;c,30,null", "test:1: the log seems cut short");
    check_answer((question){.text = ENTRY("a", "sm_80") ENTRY("b", "sm_80") PROPERTIES("b")
                                SPILLS(4) USED(20) PROPERTIES("a") SPILLS(0) USED(10)},
                 keys, "a,10,0;b,20,4", NULL);
    check_answer((question){.text = ENTRY("a", "sm_80") ENTRY("b", "sm_80") PROPERTIES("a")
                                PROPERTIES("b") SPILLS(0) SPILLS(4) USED(10) USED(20)},
                 keys, "a,10,0;b,20,4", "may be swapped");
    check_answer((question){{"a100"}, PROPERTIES("f") PROPERTIES("a") USED(10) USED(20)}, keys,
                 "a,10,null;line 4,20,null", NULL);
}

static void every_dialect_is_read(void **state) {
    (void)state;
    check_answer(
        (question){.text = "#7 1.52 " ENTRY("void k<4>(int for_x)", "sm_90a") "#7 1.60 " USED(9)},
        "kernel built_for device", "void k<4>(int for_x),sm_90a,sm_90", NULL);
    check_answer((question){.text =
                                "ptxas info : Compiling entry function 'old'\n"
                                "ptxas info : Used 7 registers, 60+0 bytes lmem, 28+16 bytes smem"},
                 "registers static_shared occupancy", "7,44,null", "give -d");
    check_answer((question){{"h100"}, .path = "tests/data/occupancy/cuobjdump.log"},
                 "name registers static_shared spill_store_bytes",
                 "outer<12>,128,0,null;outer<4>,40,0,null;histogram,14,32768,null;scale,8,0,null",
                 "1 KiB that the system reserves");
    check_answer(
        (question){.text = "arch = sm_80\n Function f:\n  REG:0 STACK:0 SHARED:0 TEXTURE:0\n"
                           " Function k:\n  REG:9 STACK:0 SHARED:2048 CONSTANT[0]:8 TEXTURE:0\n"},
        "name static_shared", "k,2048", NULL);
    check_answer((question){.path = "tests/data/occupancy/nvlink.log"},
                 "name registers static_shared spill_store_bytes",
                 "dyn,12,0,0;fixed,12,2048,0;none,24,0,0", "1 KiB that the system reserves");
    check_answer(
        (question){.text = ENTRY("k", "sm_80")
                       USED(10) "nvlink info    : Function properties for 'k': (target: sm_80)\n"
                                "nvlink info    : used 90 registers, 16 stack, 0 bytes smem\n"},
        "registers stack_bytes", "90,16", NULL);
}

static void what_has_no_answer_is_refused(void **state) {
    (void)state;
    check_refusal((question){.text = "ptxas info    : 0 bytes gmem\n"}, "-Xptxas -v");
    check_refusal((question){.text = USED(99999999999)}, "test:1: ");
    check_refusal((question){.text = ".version 8.0\n.target sm_80\n"}, "roofcalc predict");
    check_refusal((question){{"mi300x"}, .threads = 64}, "MI300X");
    check_refusal((question){{"a100"}, .threads = 64, .grid = -3}, "grid");
    check_refusal((question){{"a100"}, .threads = 64, .kernel = "k"}, "--kernel");
    rf_buffer log = {0};
    rf_buffer_repeat(&log, "Used 1 registers\n", 100001);
    check_refusal((question){.text = rf_buffer_text(&log)}, "limit of 100000");
    rf_buffer_free(&log);
}

static void the_report_is_robust(void **state) {
    (void)state;
    assert_robust(ask, &(question){{"a100"}, .threads = 250, .registers = 64, .grid = 540});
    assert_robust(ask, &(question){{"sm_75", "sm_90"}, .registers = 64, .shared = 70000});
    assert_robust(ask, &(question){.path = "tests/data/occupancy/nvlink.log", .kernel = "e"});
    assert_robust(ask, &(question){.text = "device,block,shared\nsm_80,32x8,1.5KB\nsm_80,64,0\n"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_typed_launch_has_cliffs_and_waves),
        cmocka_unit_test(launch_bounds_never_ask_for_spills),
        cmocka_unit_test(a_partial_log_proves_nothing),
        cmocka_unit_test(shared_memory_is_read_under_its_usual_headings),
        cmocka_unit_test(what_is_assumed_does_not_pass),
        cmocka_unit_test(the_h100_gave_the_same_answers),
        cmocka_unit_test(tables_are_read_as_people_write_them),
        cmocka_unit_test(a_log_picks_its_entries_by_device),
        cmocka_unit_test(lines_go_to_the_right_function),
        cmocka_unit_test(every_dialect_is_read),
        cmocka_unit_test(what_has_no_answer_is_refused),
        cmocka_unit_test(the_report_is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
