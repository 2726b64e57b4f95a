/* Expressions and declarations, with the C compiler as the oracle. */
#include "access/pattern.h"
#include "base/buffer.h"
#include "support/access_query.h"
#include "support/support.h"

static roof_error error;

static void keep_last(const rf_warp_request *request, void *warp) {
    *(roof_warp_access *)warp = request->warp;
}

/* The last request of the first access. */
static roof_status evaluate(const char *lines, roof_warp_access *warp) {
    written_query written;
    rf_pattern pattern;
    roof_status status = rf_pattern_read(&pattern, write_query(&written, lines), true, &error);
    if (status == ROOF_OK) {
        rf_sweep sweep = rf_sweep_of(&pattern, pattern.accesses, keep_last, warp);
        status = rf_sweep_run(&sweep, &error);
    }
    rf_pattern_free(&pattern);
    return status;
}

static int64_t address_of(const char *lines, size_t lane) {
    roof_warp_access warp = roof_warp_access_init();
    assert_ok(evaluate(lines, &warp));
    return (int64_t)warp.addresses[lane];
}

static void assert_fails(const char *lines, const char *words) {
    roof_warp_access warp;
    assert_refused(evaluate(lines, &warp), words);
}

/* The point of these is C's own precedence and conversions. */
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"

#define AS_IN_C(expression) \
    for (int tx = 0; tx < 32; tx++) { \
        struct { \
            unsigned x; \
        } threadIdx = {(unsigned)tx}; \
        (void)threadIdx; \
        assert_int_equal(address_of("type char\nload a[(long)(" #expression ")]", (size_t)tx), \
                         (long)(expression)); \
    }

static void precedence_is_that_of_c(void **state) {
    (void)state;
    AS_IN_C(1 + tx * 3 % 7 - 20 / (tx + 1) - 2)
    AS_IN_C(tx << 1 + 2 >> 1 & 0x3c ^ tx | 64)
    AS_IN_C(tx & 3 == 3)
    AS_IN_C(tx<9 == tx >= 20 != tx <= 4> 0)
    AS_IN_C(tx > 20 || tx > 3 && tx < 7)
    AS_IN_C(tx < 8 ? 1 : tx < 16 ? 2 : 3 + tx)
    AS_IN_C(-tx * ~tx + !tx - +tx - -3)
    AS_IN_C(tx && 64 / tx > 4)
    AS_IN_C(tx ? 100 % tx : -1)
}

static void conversions_are_those_of_c(void **state) {
    (void)state;
    AS_IN_C((tx - 5) / 2 + (tx - 9) % 4 + ((tx - 16) >> 1))
    AS_IN_C((threadIdx.x - 1) % 32 + (threadIdx.x - 4) / 3)
    AS_IN_C((tx - 1) % 32u)
    AS_IN_C(threadIdx.x - 5 < 10)
    AS_IN_C(threadIdx.x - 5L < 10)
    AS_IN_C((int)threadIdx.x - 5 < 10)
    AS_IN_C(tx * 2654435761U >> 27)
    AS_IN_C(tx * 2654435761 >> 27)
    AS_IN_C((tx - 3) * 0x9E3779B97F4A7C15ULL >> 50)
    AS_IN_C(~threadIdx.x >> 28)
    AS_IN_C(-tx & 0xffffffff)
    AS_IN_C((unsigned char)(tx * 37) + (short)(tx * 5000) + (signed char)(tx * 9) + (bool)tx)
    AS_IN_C((size_t)tx * 3000000000 % 1000 + 017 + (uint16_t)-tx)
    AS_IN_C((tx - 2) / sizeof(double) % 1000 + sizeof(unsigned long long))
    AS_IN_C(tx < 4 ? -1 : 1U)
}

static void cuda_and_cpp_spellings_are_read(void **state) {
    (void)state;
    assert_int_equal(address_of("load a[min(tx, 5) + std::max(tx, 9) + abs(threadIdx.x - 9)];", 7),
                     64);
    assert_int_equal(address_of("load a[static_cast<int>(tx) * int(1'024) + 0b11] // row", 1),
                     4108);
    assert_int_equal(address_of("load a[lane + /* all */ warp * warpSize]\nblock 64", 1), 132);
    assert_int_equal(address_of("load a[tz * 100 + ty * 10 + tx]\nblock 4x2x4", 13), 444);
    assert_int_equal(address_of("load a[blockIdx.y * gridDim.x + blockDim.x]\ngrid 3x5", 0), 176);
    assert_int_equal(address_of("load 3 * tx", 2), 24);
}

static void pointers_and_casts_end_in_the_same_bytes(void **state) {
    (void)state;
    static const char *const forms[] = {
        "load reinterpret_cast<const float4 *>(a)[tx]",
        "load reinterpret_cast<float4 *>(&a[4 * tx])[0]",
        "load reinterpret_cast<float4 &>(a[4 * tx])",
        "load *(float4 *)(a + 4 * tx)",
        "load __ldg((const uint4 *__restrict__)a + tx + 1 - 1)",
        "load a[4 * tx]\narray float *a\ntype float4",
        "load ((int4 *)t[tx / 2])[tx % 2]\narray half t[16][16]",
        "load V(a[AT(tx, 0)])\nD #define V(p) (*(float4 *)&(p))\nD AT(r,c)=((r) * 4 + (c))",
        "load p[tx]\nD float4 *p = (float4 *)a",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        roof_warp_access warp = roof_warp_access_init();
        assert_ok(evaluate(forms[i], &warp));
        assert_int_equal(warp.width, 16);
        assert_int_equal(warp.addresses[5], 80);
    }
}

#define TEXT_OF(...) #__VA_ARGS__
#define BODY(...) \
    __VA_ARGS__; \
    static const char body_text[] = TEXT_OF(__VA_ARGS__)
BODY(typedef struct {
    char tag;
    double mass;
    short id[3];
    struct {
        char kind;
        int *next;
    } link;
    float x, y;
} body);

static void structs_are_laid_out_as_the_compiler_does(void **state) {
    (void)state;
    const struct {
        const char *access;
        size_t offset;
    } fields[] = {{"p[tx].mass", offsetof(body, mass)},
                  {"p[tx].id[2]", offsetof(body, id[2])},
                  {"(p + tx)->link.next", offsetof(body, link.next)},
                  {"p[tx].y", offsetof(body, y)}};
    for (size_t i = 0; i < RF_COUNT(fields); i++) {
        rf_buffer lines = {0};
        rf_buffer_printf(&lines, "array %s; body *p\nload %s", body_text, fields[i].access);
        assert_int_equal(address_of(rf_buffer_text(&lines), 3),
                         3 * sizeof(body) + fields[i].offset);
        rf_buffer_free(&lines);
    }
    assert_int_equal(
        address_of("array struct __align__(16) S { float3 v; } p[]\nload p[tx].v.z", 1), 24);
    assert_int_equal(
        address_of("array __shared__ half a[2][N][N + 8], b[4];\nD N=8\nload a[1][2][tx % 4]", 3),
        326);
}

static void definitions_and_loops_are_read(void **state) {
    (void)state;
    assert_int_equal(address_of("load a[i]\nD i=row*n\nD n=1e3\nD row=tx+1", 1), 8000);
    assert_int_equal(
        address_of("load a[tx + ty]\nD const int t = threadIdx.x, tx = t % 4, ty = t / 4;", 7), 16);
    assert_int_equal(address_of("load a[i - 1 < 0]\nD i=threadIdx.x", 0), 4);
    assert_int_equal(address_of("load a[i - 1 < 0]\nD unsigned i=threadIdx.x", 0), 0);
    assert_int_equal(address_of("load a[n]\nD n=1,024", 0), 4096);
    assert_int_equal(address_of("load a[n]\nD n=1000000u", 0), 4000000);
    assert_int_equal(address_of("load a[M * N]\nD #define M 2\r#define N (M + 1)", 0), 24);
    assert_int_equal(address_of("load (args->in + p.ld)[tx]\nD p.ld=8", 1), 36);
    assert_int_equal(address_of("load a[half]\nD half=010", 0), 32);
    assert_int_equal(address_of("load a[TWICE(1 + tx)]\nD TWICE(x)=2 * x", 5), 28);
    assert_int_equal(address_of("load a[k]\nfor k=0..n-1\nD n=32", 0), 124);
    assert_int_equal(address_of("load a[k]\nfor k=0..31:8", 0), 96);
    assert_int_equal(address_of("load a[k]\nfor for (int k = 0; k < 32; k += 8) {", 0), 96);
    assert_int_equal(address_of("load a[k]\nfor k = 9; k > 2; --k", 0), 12);
}

static void a_directive_is_expanded_as_the_preprocessor_would(void **state) {
    (void)state;
    assert_int_equal(address_of("load a[tx * N]\nD #define N 32 + 1", 2), 4 * 65);
    assert_int_equal(address_of("load a[tx * N]\nD #define N (32 + 1)", 2), 4 * 66);
    assert_int_equal(address_of("load a[tx * N]\nD N=32 + 1", 2), 4 * 66);
    assert_int_equal(address_of("load a[i]\nD i=tx*N\nD #define N (M) - 1\nD M=8", 2), 4 * 15);
    assert_int_equal(address_of("load a[tx-N]\nD #define N -1", 2), 4 * 3);
    assert_int_equal(address_of("load A(tx, 2)\nD #define A(i, j) A[(i) + (j) * 64]", 1), 4 * 129);
    assert_int_equal(address_of("load A(tx)\nD #define A(i) A[2 * (i)]\narray half A[64]", 1), 4);
    assert_fails("load A(tx)\nD A(i)=A[i]\narray int A[64], A[64]", "defined twice");
    assert_fails("load a[A]\nD A(i)=i", "needs its arguments");
    assert_fails("load a[N]\nD #define N N + 1", "does one call itself?");
}

static void a_loop_may_start_and_end_at_the_thread(void **state) {
    (void)state;
    roof_warp_access warp = roof_warp_access_init();
    assert_ok(evaluate("load a[i]\nfor int i = threadIdx.x; i < 70; i += blockDim.x", &warp));
    assert_int_equal(warp.active, 0x3f);
    assert_int_equal(warp.addresses[5], 4 * 69);
    assert_ok(evaluate("load a[k]\nfor k = 0; k < tx; k++", &warp));
    assert_int_equal(warp.active, 1U << 31);
    assert_int_equal(address_of("load a[i]\nfor i = 64 + tx; i >= 0; i -= 32", 3), 4 * 3);
    assert_int_equal(address_of("load a[k]\nfor j=0..3\nfor k=0..j*8+bx\ngrid 2", 0), 4 * 25);
    assert_fails("load a[i]\nfor i = tx; i < 64; i += tx", "step must be the same");
    assert_fails("load a[i]\nfor i = tx; i < 64; i *= 2", "a loop that scales must be the same");
    assert_fails("load a[i]\nfor i = tx; i < 64; i += 0", "never ends");
    assert_fails("load a[i]\nfor i = tx; i < 0; i++", "none of the threads");
    assert_fails("load a[i]\nfor i = 0; i < 64 / tx; i++", "in thread (0, 0, 0)");
    assert_fails("load a[i]\nfor i = tx; i < 2000000; i++", "1048576 iterations");
}

static void conditions_mask_lanes_before_the_index_is_checked(void **state) {
    (void)state;
    roof_warp_access warp = roof_warp_access_init();
    assert_ok(
        evaluate("array int t[8]\nload if (tx % 2) t[8 / tx - 1]\nif tx < 9\nif if (tx)", &warp));
    assert_int_equal(warp.active, 0xaa);
    assert_ok(evaluate("load a[tx]\nblock 35", &warp));
    assert_int_equal(warp.active, 7);
}

static void a_syntax_error_has_its_column(void **state) {
    (void)state;
    assert_fails("load a[tx + ]",
                 "column 8: expected a name, a number or '(', not ']'\n    a[tx + ]\n           ^");
    assert_int_equal(error.column, 8);
    assert_fails("load a[(tx]", "column 6: expected ')'");
    assert_fails("load a[tx] b", "column 7: expected an operator or the end");
    assert_fails("load a[n]\nD n=4 4", "column 5");
    assert_fails("load a[tx × 2]", "not '×'");
}

static void what_has_no_certain_meaning_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"load a[tx * n]", "pass -D n=VALUE"},
        {"load a[threadidx.x]", "did you mean threadIdx?"},
        {"load a[tx * p.n]", "pass -D p.n=VALUE"},
        {"load a[tx]\nD blockDim.x=8", "follows from --block"},
        {"load a[threadIdx.w]", "expected x, y or z"},
        {"load a[tx * n]\nD n=4*2^10", "XOR"},
        {"load a[tx * 0.5f]", "0.5f is not a C integer"},
        {"load a[(float)tx]", "not a float"},
        {"load a[b[tx]]", "b[tx] is in memory"},
        {"load c[tx] = tx < 9 ? a[tx] : 0;", "statement with '?'"},
        {"load c[tx] = tx < 9 && a[tx];", "statement with '&&'"},
        {"load if (tx) c[tx] = 0; a[tx] = 0;", "statement with ';'"},
        {"load old = atomicAdd(&c[tx], 1);", "statement with '&'"},
        {"load c[tx] = a[b[tx]];", "b[tx] is in memory"},
        {"load int i = tx * 2;", "has no access"},
        {"store c[tx] = a[tx];", "says itself"},
        {"load a[k]\nfor k = 0; k < 8; k *= 2", "factors of 2 do not lead from 0 to 7"},
        {"load a[k]\nfor k = 8; k >= 0; k >>= 1", "do not lead from 8 to 0"},
        {"load a[k]\nfor k = 0; k > 32; k++", "moves away from its end"},
        {"load a[k]\nfor k = tx; k < 32; k--", "moves away from its end"},
        {"load a[k]\nfor k = 16; k < 32; k >>= 1", "moves away from its end"},
        {"load a[k]\nfor k = 1; k < 8; k *= 1", "by 2 to 1024"},
        {"load a[f(tx)]", "unknown function f"},
        {"load a[x]\nD x=y+1\nD y=x", "in terms of itself"},
        {"load a[x]\nD x=1\nfor x=0..1", "defined twice"},
        {"load a[F(1, 2)]\nD F(x)=x", "takes 1 argument"},
        {"load a[tx][ty]", "declare the shape"},
        {"load t[tx]\narray float t[32][32]", "another subscript"},
        {"load tile[tx]\narray float t[32]", "tile is not declared"},
        {"load p[tx].mas\narray struct { float mass; } p[]", "the nearest is mass"},
        {"load t[tx]\narray flaot t[32]", "did you mean float?"},
        {"load t[tx]\narray float t[tx]", "the same for every thread"},
        {"load t[tx]\narray float t[0]", "at least 1"},
        {"load t[tx]\narray float *t[4]", "array of pointers"},
        {"load t[tx]\narray double t[32]\ntype float", "does not cover"},
        {"load a[k]\nfor k=5..0", "do not lead from 5 to 0"},
        {"load a[k]\nfor k=0..5:0", "steps of 0"},
        {"load a[tx]\nif tx > 99", "none of the threads"},
        {"load a[tx]\nblock 64x32", "1,024 threads"},
        {"ldmatrix s[lane * 64]", "--type half"},
        {"ldmatrix if (lane < 5) s[lane * 8]\ntype half", "not lanes 0-4"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_fails(cases[i][0], cases[i][1]);
}

static void a_fault_names_its_thread(void **state) {
    (void)state;
    assert_fails("load a[9 / (tx + ty - 33)]\nblock 32x4",
                 "division by zero, in thread (31, 2, 0)");
    assert_fails("load a[tx % (k - bx - 1)]\nfor k=2..3\ngrid 2",
                 "thread (0, 0, 0) of block (1, 0, 0) at k=2");
    assert_fails("load t[0][tx + 1]\narray float t[32][32]",
                 "index 32 is outside the bound 32 of t[32][32], in thread (31, 0, 0)");
    assert_fails("load t[threadIdx.x - 1]\narray float t[32]", "index -1 is outside");
    assert_fails("load *(float4 *)&t[tx / 16 * 4]\narray float t[6]",
                 "bytes 16 to 31 are outside the 24 of t[6], in thread (16, 0, 0)");
    assert_fails("load *(float2 *)&a[tx]", "byte 4 is misaligned");
    assert_fails("load a[1 << (tx + 1)]", "shift");
    assert_fails("load a[tx * 0x7fffffffffffffff / 0x7fffffffffffffff]",
                 "overflows 64 bits, in thread (2, 0, 0)");
}

static void assert_past_limit(const char *head, const char *repeated, size_t times,
                              const char *tail, const char *words) {
    rf_buffer lines = {0};
    rf_buffer_puts(&lines, head);
    rf_buffer_repeat(&lines, repeated, times);
    rf_buffer_puts(&lines, tail);
    assert_fails(rf_buffer_text(&lines), words);
    assert_int_equal(error.status, ROOF_ERROR_LIMIT);
    rf_buffer_free(&lines);
}

static void limits_are_stated(void **state) {
    (void)state;
    assert_past_limit("load a[", "(", 2000, "", "64 levels of nesting");
    assert_past_limit("load a[", "-~", 1000, "tx]", "64 levels of nesting");
    assert_past_limit("load a[", "1?1:", 500, "1]", "64 levels of nesting");
    assert_past_limit("array ", "struct{", 500, "\nload a[0]", "64 levels of nesting");
    assert_past_limit("load a[", "1+", 300, "1]", "256 operators in a chain");
    assert_past_limit("load a[", " ", 5000, "1]", "4096 characters");
    assert_past_limit("load a[d]\nD a1=tx+tx+tx+tx+tx+tx+tx+tx+tx, b=a1+a1+a1+a1+a1+a1+a1+a1+a1, "
                      "c=b+b+b+b+b+b+b+b, d=c",
                      "+c", 8, "", "4096 operators and operands");
    assert_past_limit("D F(x)=x+x\nload a[", "F(", 14, "1))))))))))))))]", "limit");
    assert_past_limit("load a[F(1)]\nD F(x)=F(x)", "", 0, "", "call itself");
    assert_past_limit("load a[k]\nfor k=0..2000000", "", 0, "", "1048576 iterations");
    assert_past_limit("load t[0]\narray char t", "[2]", 7, "", "6 dimensions");
    assert_past_limit("for i=0..9\nfor j=0..9\nfor k=0..9\nfor l=0..9\nfor m=0..9\nfor "
                      "n=0..9\ngrid 9x9x9\nblock 1024\nload a[i+j+k+l+m+n+bx+by+bz",
                      "+tx", 30, "]", "limit on work");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(precedence_is_that_of_c),
        cmocka_unit_test(conversions_are_those_of_c),
        cmocka_unit_test(cuda_and_cpp_spellings_are_read),
        cmocka_unit_test(pointers_and_casts_end_in_the_same_bytes),
        cmocka_unit_test(structs_are_laid_out_as_the_compiler_does),
        cmocka_unit_test(definitions_and_loops_are_read),
        cmocka_unit_test(a_directive_is_expanded_as_the_preprocessor_would),
        cmocka_unit_test(a_loop_may_start_and_end_at_the_thread),
        cmocka_unit_test(conditions_mask_lanes_before_the_index_is_checked),
        cmocka_unit_test(a_syntax_error_has_its_column),
        cmocka_unit_test(what_has_no_certain_meaning_is_refused),
        cmocka_unit_test(a_fault_names_its_thread),
        cmocka_unit_test(limits_are_stated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
