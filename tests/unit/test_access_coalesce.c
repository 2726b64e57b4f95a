#define ACCESS_REPORT roof_coalesce_report

#include "base/buffer.h"
#include "base/error.h"
#include "support/access_asking.h"

static void a_statement_gives_each_of_its_accesses_robustly(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"load out[tx] = in[tx * 2];", "store out[tx] 4, load in[tx * 2] 8, "},
        {"load c[tx] |= 1", "load c[tx] 4, store c[tx] 4, "},
        {"load if (tx < 8) s += fmaf(a[tx], -1.5e-3f, (float)*(b + 2 * tx)) * (x + c[0]);",
         "load if (tx < 8) a[tx] 1, load if (tx < 8) *(b + 2 * tx) 2, load if (tx < 8) c[0] 1, "},
        {"load float4 v = reinterpret_cast<const float4 *>(a)[tx];",
         "load reinterpret_cast<const float4 *>(a)[tx] 16, "},
        {"load *(float2 *)&b[2 * tx] = make_float2(__ldg(a + tx), static_cast<float>(c[0]));",
         "store *(float2 *)&b[2 * tx] 8, load __ldg(a + tx) 4, load c[0] 1, "},
        {"load t[0][tx] = p[tx].y\narray __shared__ float t[4][32]\narray float2 *p",
         "load p[tx].y 8, "},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = answer(cases[i][0]);
        rf_buffer found = {0};
        const roof_value *result;
        for (size_t j = 0; (result = roof_value_at(roof_report_results(report), j)); j++)
            rf_buffer_printf(&found, "%s %s %.0f, ",
                             roof_value_text(roof_value_find(result, "access")),
                             roof_value_text(roof_value_find(result, "expression")),
                             roof_value_number(roof_value_find(result, "sectors")));
        assert_string_equal(rf_buffer_text(&found), cases[i][1]);
        rf_buffer_free(&found);
        roof_report_free(report);
    }
    assert_robust(ask, "load t[tx] += a[tx] * b[0];\narray __shared__ float t[32]");
}

static void each_cause_is_named_with_its_fix(void **state) {
    (void)state;
    static const struct {
        const char *lines;
        double sectors;
        const char *cause, *fix;
        double fixed_sectors;
    } cases[] = {
        {"load a[31 - tx]", 4, "none"},
        {"load a[0]", 1, "none"},
        {"stride 2", 8, "stride", "unit-stride", 4},
        {"stride -3\ntype double\noffset 93", 24, "stride", "unit-stride", 8},
        {"load a[tx]\nif tx % 2", 4, "stride", "unit-stride", 2},
        {"offset 1", 5, "misaligned", "align", 4},
        {"load a[tx * 7 % 32 + 1]", 5, "misaligned", "align", 4},
        {"load a[tx + k]\nfor k=-2..2", 4.8, "misaligned"},
        {"load a[tx * 4096 + ty]\nblock 32x8", 32, "column", "exchange-x-y", 4},
        {"load a[tx * 4096 + ty]\nblock 32x4", 32, "column", "exchange-x-y", 8},
        {"load a[tx * 4096 + k]\nfor k=0..9", 32, "column", "transpose", 4},
        {"load a[tx][5]\narray float a[32][32]", 32, "column", "transpose", 4},
        {"load p[tx].y\narray struct { float x, y, z; } p[]", 12, "array-of-structs",
         "struct-of-arrays", 4},
        {"type float3", 12, "array-of-structs", "struct-of-arrays", 4},
        {"load a[ty * 1001 + tx]\nblock 32x8", 4.875, "row-pitch", "pad-rows", 4},
        {"load a[ty][tx]\narray float a[16][100]\nblock 16x16", 5, "row-pitch", "pad-rows", 4},
        {"load a[ty * 1001 + bx * 32 + tx]\nblock 32x8\ngrid 32", 4.875, "row-pitch", "pad-rows",
         4},
        {"load a[ty * 1001 + tx - 1]\nblock 32x8", 4.875, "row-pitch", "pad-rows", 4},
        {"load a[ty * 1024 + k]\nblock 16x16\nfor k=0..7", 2, "short-rows", "wider-block", 1},
        /* Strides of 1, 2, 4 and 8 take 4, 8, 16 and 32 sectors; laid out for 8, they take 8, 4, 4
           and 4. */
        {"load a[tx * k]\nfor k = 1; k < 16; k *= 2", 15, "stride", "unit-stride", 5},
        {"load a[ty * 1024 + tx]\nblock 4x8", 8, "short-rows", "wider-block", 4},
        {"addresses 0 400 96 4000 - 1024", 5, "scattered"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = answer(cases[i].lines);
        assert_near(number_at(report, "0.sectors"), cases[i].sectors, 1e-12);
        assert_string_equal(text_at(report, "0.cause"), cases[i].cause);
        if (cases[i].fix) {
            assert_string_equal(text_at(report, "0.fixes.0.id"), cases[i].fix);
            assert_near(number_at(report, "0.fixes.0.sectors"), cases[i].fixed_sectors, 0);
        } else {
            assert_null(roof_value_find(roof_report_results(report), "0.fixes.0"));
        }
        roof_report_free(report);
    }
}

static void an_unaligned_struct_moves_in_pieces(void **state) {
    (void)state;
    roof_report *report = answer("load p[tx]\narray struct { float a, b, c, d; } p[]");
    assert_near(number_at(report, "0.pieces"), 4, 0);
    assert_near(number_at(report, "0.efficiency"), 0.25, 0);
    assert_string_equal(text_at(report, "0.fixes.1.id"), "align-struct");
    assert_near(number_at(report, "0.fixes.1.efficiency"), 1, 0);
    roof_report_free(report);
}

/* Rows of 1,001 floats are aligned in one block of eight. */
static void a_sampled_grid_gives_the_mean_and_the_worst(void **state) {
    (void)state;
    roof_report *report = answer("load a[(size_t)bx * 1001 + tx]\ngrid 16777218");
    assert_near(number_at(report, "0.sampled"), 1, 0);
    assert_near(number_at(report, "0.sectors"), 4.875, 1e-6);
    assert_near(number_at(report, "0.worst_sectors"), 5, 0);
    roof_report_free(report);

    report = answer("load a[tx * (bx == gridDim.x - 1 ? 8 : 1)]\ngrid 1000000");
    assert_near(number_at(report, "0.sectors"), 4 + 28e-6, 1e-9);
    assert_near(number_at(report, "0.worst_sectors"), 32, 0);
    roof_report_free(report);
}

static void a_ragged_last_warp_is_no_waste(void **state) {
    (void)state;
    roof_report *report = answer("load a[i]\nD i=bx*256+tx\nif i < 1000\nblock 256\ngrid 4");
    assert_near(number_at(report, "0.sectors"), 125.0 / 32, 0);
    assert_near(number_at(report, "0.efficiency"), 1, 0);
    roof_report_free(report);
}

static void bandwidth_follows_sectors_and_fetches(void **state) {
    (void)state;
    double peak = roof_device_figure(h100, "peak_bandwidth");
    roof_report *report = answer("load a[tx * 2]\nload a[tx * 16]\nload a[tx * 32]");
    assert_near(number_at(report, "0.useful_bandwidth"), peak / 2, 1e-12);
    assert_near(number_at(report, "0.isolated_bandwidth"), peak / 2, 1e-12);
    assert_near(number_at(report, "1.useful_bandwidth"), peak / 8, 1e-12);
    assert_near(number_at(report, "1.isolated_bandwidth"), peak / 16, 1e-12);
    assert_near(number_at(report, "2.isolated_bandwidth"), peak / 16, 1e-12);
    roof_report_free(report);
}

static void likely_slips_are_warned_of(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"load a[threadIdx.x - 1]", "wraps below 0"},
        {"load a[bx * 65536 + tx]\ngrid 40000", "overflows a 32-bit int"},
        {"load a[tx * 64 + ty]", "--block 32x8"},
        {"load a[tx]\nfor k=0..3", "loop variable k"},
        {"load a[tx * n]\nD n=4K", "n is read as 4000"},
        {"load a[tx]\nD n=4", "definition of n"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = answer(cases[i][0]);
        assert_int_equal(roof_value_count(roof_report_warnings(report)), 1);
        assert_contains(roof_value_text(roof_value_at(roof_report_warnings(report), 0)),
                        cases[i][1]);
        roof_report_free(report);
    }
}

static void the_picture_shows_every_wasted_byte(void **state) {
    (void)state;
    roof_report *report = answer("load a[tx * 2 /* <b> */]\nload a[0]");
    char *text = rendered(report, "text"), *svg = rendered(report, "svg");
    assert_contains(text, "32  [ 4]····[ 5]····[ 6]····[ 7]····    16  lanes 4-7");
    assert_contains(svg, "128 bytes moved but wasted");
    assert_contains(svg, "&lt;b&gt;");
    roof_text_free(text);
    roof_text_free(svg);
    roof_report_free(report);
}

static void bad_queries_are_refused(void **state) {
    (void)state;
    roof_report *report;
    assert_refused(ask("ldmatrix a[tx]", &report, &error), "shared memory");
    assert_refused(ask("addresses 0 4\nD n=1", &report, &error), "takes no -D");
    assert_refused(ask("stride 2\narray float t[64]", &report, &error), "--array needs");
    assert_refused(ask("stride 9223372036854775807", &report, &error), "at most 2^36");
    roof_access_query query = roof_access_query_init();
    assert_int_equal(roof_coalesce_report(NULL, 1, &query, &report, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(roof_coalesce_report(NULL, 0, NULL, &report, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(roof_coalesce_report(NULL, 0, &query, NULL, NULL), ROOF_ERROR_ARGUMENT);
    query.expression_count = 1;
    assert_int_equal(roof_coalesce_report(NULL, 0, &query, &report, NULL), ROOF_ERROR_ARGUMENT);
    assert_null(report);
}

static void reports_are_robust(void **state) {
    (void)state;
    assert_robust(ask,
                  "load p[AT(ty, tx)].y\nstore a[tx * n + k]\narray struct I { int x, y; } *p\n"
                  "D AT(r,c)=r*n+c\nD n=1e3\nfor k=0..1\nif tx < 30\nblock 16x4");
    assert_robust(ask, "addresses 0 8 - 64\ntype half");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_statement_gives_each_of_its_accesses_robustly),
        cmocka_unit_test(each_cause_is_named_with_its_fix),
        cmocka_unit_test(an_unaligned_struct_moves_in_pieces),
        cmocka_unit_test(a_sampled_grid_gives_the_mean_and_the_worst),
        cmocka_unit_test(a_ragged_last_warp_is_no_waste),
        cmocka_unit_test(bandwidth_follows_sectors_and_fetches),
        cmocka_unit_test(likely_slips_are_warned_of),
        cmocka_unit_test(the_picture_shows_every_wasted_byte),
        cmocka_unit_test(bad_queries_are_refused),
        cmocka_unit_test(reports_are_robust),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
