#define ACCESS_REPORT roof_banks_report

#include "access/banks.h"
#include "support/access_asking.h"

static void assert_says(const roof_report *report, const char *words) {
    char *json = rendered(report, "json");
    assert_contains(json, words);
    roof_text_free(json);
}

static void conflicts_are_counted_and_explained(void **state) {
    (void)state;
    static const struct {
        const char *lines;
        double wavefronts, ideal;
        const char *cause;
    } cases[] = {
        {"stride 0", 1, 1, "none"},
        {"type char", 1, 1, "none"},
        {"type float4\naccess store", 4, 4, "none"},
        {"load a[tx / 2]\ntype float4", 2, 2, "none"},
        {"store a[tx / 2]\ntype float4", 4, 4, "none"},
        {"stride 4", 4, 1, "stride"},
        {"stride 2\ntype double", 4, 2, "stride"},
        {"load s[2 * tx << k]\nfor k=0..1", 3, 1, "stride"},
        {"load t[tx][ty]\narray float t[32][32]\nblock 32x8", 32, 1, "column"},
        {"ldmatrix if (lane < 16) s[lane][0]\narray half s[16][32]", 8, 2, "column"},
        {"load p[tx].y\ntype float2", 2, 1, "array-of-structs"},
        {"addresses 0 4 128 20 256", 3, 1, "scattered"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = answer(cases[i].lines);
        assert_near(number_at(report, "0.wavefronts"), cases[i].wavefronts, 0);
        assert_near(number_at(report, "0.ways"), cases[i].wavefronts / cases[i].ideal, 0);
        assert_string_equal(text_at(report, "0.cause"), cases[i].cause);
        roof_report_free(report);
    }
}

static void the_known_fixes_are_found(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"array __shared__ float t[32][32]\nload t[tx][ty]\nstore t[ty][tx]\nblock 32x32\nfix",
         "__shared__ float t[32][33]", "t[tx][ty ^ tx]"},
        {"array half s[16][64]\nldmatrix s[r][c]\nD r=lane%16, c=lane/16*8\nfix",
         "half __align__(16) s[16][72]", "s[r][c ^ ((r & 7) << 3)]"},
        {"array half s[16][32]\nldmatrix s[r][c]\nD r=lane%16, c=lane/16*8\nfix",
         "half __align__(16) s[16][40]", "s[r][c ^ (((r >> 1) & 3) << 3)]"},
        {"array float2 t[32][16]\nload *(float4 *)&t[r][c]\nD r=tx, c=0\nfix",
         "float2 __align__(16) t[32][18]", "*(float4 *)&t[r][c ^ ((r & 7) << 1)]"},
        {"array float s[1024]\nload s[i]\nD i=2*tx<<k\nfor k=0..4\nfix", "float s[1055]",
         "s[i ^ (i >> 5)]"},
        {"array float t[32][32]\nstore if (tx < 16) ((float2 *)t[tx])[0]\nfix",
         "float __align__(8) t[32][34]", "if (tx < 16) *(float2 *)&t[tx][0 ^ ((tx & 15) << 1)]"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report = answer(cases[i][0]);
        assert_string_equal(text_at(report, "0.fixes.0.declaration"), cases[i][1]);
        assert_string_equal(text_at(report, "0.fixes.1.expression"), cases[i][2]);
        assert_near(number_at(report, "0.fixes.0.conflict_free"), 1, 0);
        assert_near(number_at(report, "0.fixes.1.conflict_free"), 1, 0);
        assert_near(number_at(report, "0.fixes.1.extra_shared"), 0, 0);
        roof_report_free(report);
    }
}

/* Two blocks of 113 KiB, with 1 KiB reserved for each, fill an H100's 228 KiB exactly. */
static void padding_can_cost_a_block(void **state) {
    (void)state;
    roof_report *report = answer("array float t[904][32]\nload t[tx][ty]\nblock 32x8\nfix");
    assert_near(number_at(report, "0.fixes.0.extra_shared"), 904 * 4, 0);
    assert_near(number_at(report, "0.fixes.0.blocks_per_sm_before"), 2, 0);
    assert_near(number_at(report, "0.fixes.0.occupancy"), 0.125, 0);
    assert_near(number_at(report, "0.fixes.1.occupancy"), 0.25, 0);
    assert_says(report, "falls from 25% to 12.5%");
    roof_report_free(report);
}

/* Whole vectors leave a column of floats only eight banks. */
static void an_imperfect_fix_says_so(void **state) {
    (void)state;
    roof_report *report = answer(
        "array float s[32][32]\nstore ((float4 *)s)[tx]\nload s[lane][warp]\nblock 256\nfix");
    assert_null(roof_value_find(roof_report_results(report), "0.fixes.0"));
    assert_near(number_at(report, "1.fixes.0.ways"), 4, 0);
    assert_near(number_at(report, "1.fixes.0.accesses.0.ways"), 1, 0);
    assert_near(number_at(report, "1.fixes.0.conflict_free"), 0, 0);
    assert_says(report, "that was tried is free of conflicts.");
    roof_report_free(report);

    report = answer("array float4 s[32][8]\nload ((float *)s)[tx * 32]\nfix");
    assert_says(report, "No fix was searched for s[32][8], because a pointer moves by part");
    roof_report_free(report);
}

static void keep_last(const rf_warp_request *request, void *warp) {
    *(roof_warp_access *)warp = request->warp;
}

static roof_warp_access addresses_of(const char *lines) {
    written_query written;
    rf_pattern pattern;
    roof_warp_access warp = roof_warp_access_init();
    assert_ok(rf_pattern_read(&pattern, write_query(&written, lines), true, &error));
    rf_sweep sweep = rf_sweep_of(&pattern, pattern.accesses, keep_last, &warp);
    assert_ok(rf_sweep_run(&sweep, &error));
    rf_pattern_free(&pattern);
    return warp;
}

typedef struct tile {
    const char *type, *vector_type;
    uint32_t size, vector; /* bytes of an element, and elements of a vector */
    uint32_t rows, columns;
    bool flat;
} tile;

/* Sends every element through the printed declaration and index. No two may meet, none may leave
 * the array, and each vector must stay whole and aligned. */
static void assert_permutes(const tile *t, const char *declaration, const char *expression) {
    uint32_t count = t->rows * t->columns;
    bool *taken = test_calloc(4 * count + 4096, sizeof *taken);
    for (uint32_t first = 0; first < count; first += 32) {
        char lines[1024];
        rf_format(lines, sizeof lines, "array %s\nload %s\nD r=(%u+tx)/%u, c=(%u+tx)%%%u",
                  declaration, expression, first, t->columns, first, t->columns);
        roof_warp_access warp = addresses_of(lines);
        for (uint32_t lane = 0; lane < 32; lane++) {
            uint64_t element = warp.addresses[lane] / t->size;
            assert_false(taken[element]);
            taken[element] = true;
            assert_int_equal(element % t->vector, lane % t->vector);
            assert_int_equal(element / t->vector,
                             warp.addresses[lane - lane % t->vector] / t->size / t->vector);
        }
    }
    test_free(taken);
}

static tile random_tile(uint64_t *seed) {
    static const tile types[] = {{"char", "char", 1, 1},     {"char", "int4", 1, 16},
                                 {"half", "half", 2, 1},     {"half", "half2", 2, 2},
                                 {"half", "uint4", 2, 8},    {"float", "float", 4, 1},
                                 {"float", "float2", 4, 2},  {"float", "float4", 4, 4},
                                 {"double", "double", 8, 1}, {"float4", "float4", 16, 1}};
    tile t = types[random_below(seed, RF_COUNT(types))];
    t.rows = 32;
    t.columns = t.vector *
                (random_below(seed, 3) ? 2U << random_below(seed, 5) : 1 + random_below(seed, 40));
    t.flat = random_below(seed, 4) == 0;
    return t;
}

static void every_proposed_layout_is_a_permutation(void **state) {
    (void)state;
    uint64_t seed = 3;
    size_t swizzles = 0, paddings = 0;
    for (int round = 0; round < 150; round++) {
        tile t = random_tile(&seed);
        char lines[1024], joint[32] = "][", across[64];
        if (t.flat)
            rf_format(joint, sizeof joint, " * %u + ", t.columns);
        rf_format(across, sizeof across, "tx * %u %% %u * %u", random_below(&seed, 9),
                  t.columns / t.vector, t.vector);
        rf_format(lines, sizeof lines,
                  "array %s t[%u%s%u]\nload t[r%sc]\nstore *(%s *)&t[tx / %u%s%s]\nD r=tx*%u%%32, "
                  "c=tx/%u%%%u\nfix",
                  t.type, t.rows, t.flat ? "*" : "][", t.columns, joint, t.vector_type,
                  1U << random_below(&seed, 6), joint, across, 1 + random_below(&seed, 4),
                  1U << random_below(&seed, 6), t.columns);
        roof_report *report = answer(lines);
        double before = number_at(report, "0.wavefronts") + number_at(report, "1.wavefronts");
        const roof_value *fixes = roof_value_find(
            roof_report_results(report), number_at(report, "0.ways") > 1 ? "0.fixes" : "1.fixes");
        for (size_t i = 0; i < roof_value_count(fixes); i++) {
            const roof_value *fix = roof_value_at(fixes, i);
            assert_permutes(&t, roof_value_text(roof_value_find(fix, "declaration")),
                            roof_value_text(roof_value_find(fix, "accesses.0.expression")));
            assert_true(roof_value_number(roof_value_find(fix, "accesses.0.wavefronts")) +
                            roof_value_number(roof_value_find(fix, "accesses.1.wavefronts")) <
                        before);
            *(strcmp(roof_value_text(roof_value_find(fix, "id")), "swizzle") == 0 ? &swizzles
                                                                                  : &paddings) += 1;
        }
        roof_report_free(report);
    }
    assert_true(swizzles > 80 && paddings > 80);
}

static void the_picture_stacks_the_lanes_of_a_bank(void **state) {
    (void)state;
    roof_report *report = answer("addresses 0 128 4 4");
    char *text = rendered(report, "text"), *svg = rendered(report, "svg");
    assert_contains(text, "  1: 0  2+ ·");
    assert_contains(text, "  2: 1  ·  ·");
    assert_contains(svg, "lanes 2-3");
    roof_text_free(text);
    roof_text_free(svg);
    roof_report_free(report);
}

static void reports_are_robust(void **state) {
    (void)state;
    assert_robust(
        ask, "array float t[32][32]\nstore ((float2 *)t)[tx]\nload t[tx][ty]\nblock 32x2\nfix");
    assert_robust(ask, "stride 2\nfix");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conflicts_are_counted_and_explained),
        cmocka_unit_test(the_known_fixes_are_found),
        cmocka_unit_test(padding_can_cost_a_block),
        cmocka_unit_test(an_imperfect_fix_says_so),
        cmocka_unit_test(every_proposed_layout_is_a_permutation),
        cmocka_unit_test(the_picture_stacks_the_lanes_of_a_bank),
        cmocka_unit_test(reports_are_robust),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
