/* --for: a range, or the head of a C loop. */
#include "access/c/parser.h"

#include <inttypes.h>

enum { MAX_FACTOR = 1024 };

/* A loop's start or end, which may differ between threads. */
typedef struct bound {
    const rf_c_node *node;
    const char *at;
    int64_t beside; /* the last value lies this far from it: -1 after `<` */
} bound;

static bound read_bound(rf_c_parser *parser, const rf_c_type *type) {
    const char *at = parser->token.data;
    rf_c_operand operand = rf_c_expression(parser);
    rf_c_assign(parser, &operand, type);
    return (bound){rf_c_integer_of(parser, &operand), at};
}

/* Reads "*= 2", "/= 2", "<<= 1" or ">>= 1", if that is next. */
static bool take_factor(rf_c_parser *parser, rf_c_loop *loop) {
    int64_t sign = rf_c_at(parser, "/=") || rf_c_at(parser, ">>") ? -1 : 1;
    bool shifts = rf_c_take(parser, "<<") || rf_c_take(parser, ">>");
    if (shifts)
        rf_c_expect(parser, "=");
    else if (!rf_c_take(parser, "*=") && !rf_c_take(parser, "/="))
        return false;
    const char *start = parser->token.data;
    int64_t factor = rf_c_constant_expression(parser, "a loop's step");
    if (shifts)
        factor = factor > 0 && factor < 32 ? INT64_C(1) << factor : 0;
    if (factor < 2 || factor > MAX_FACTOR)
        rf_c_fail(parser, start, "a loop may multiply or divide by 2 to %d", MAX_FACTOR);
    else
        *loop = (rf_c_loop){loop->name, .factor = sign * factor};
    return true;
}

/* Reads "++", "--", "+= 8" or "-= 8". */
static void read_step(rf_c_parser *parser, rf_c_loop *loop) {
    int64_t sign = rf_c_at(parser, "--") || rf_c_at(parser, "-=") ? -1 : 1;
    if (rf_c_take(parser, "+=") || rf_c_take(parser, "-="))
        loop->step = rf_c_constant_expression(parser, "a loop's step");
    else if (!rf_c_take(parser, "++") && !rf_c_take(parser, "--"))
        rf_c_fail_expected(parser, "++, --, +=, -=, *=, /=, <<= or >>=");
    rf_c_take(parser, loop->name);
    loop->step *= sign;
}

/* Reads "k < 32; k += 8" and returns its end. */
static bound read_c_loop(rf_c_parser *parser, rf_c_loop *loop) {
    static const char *const comparisons[] = {"<", "<=", ">", ">=", NULL};
    if (!rf_c_take(parser, loop->name))
        rf_c_fail_expected(parser, "the loop's variable");
    const rf_str comparison = parser->token;
    if (!rf_c_take_any(parser, comparisons))
        rf_c_fail_expected(parser, "<, <=, > or >=");
    int64_t toward_end = rf_str_starts(comparison, "<") ? 1 : -1;
    bound last = read_bound(parser, NULL);
    last.beside = rf_str_ends(comparison, "=") ? 0 : -toward_end;
    rf_c_expect(parser, ";");
    rf_c_take(parser, loop->name);
    if (!take_factor(parser, loop))
        read_step(parser, loop);
    if ((loop->step + loop->factor) * toward_end < 0)
        rf_c_fail(parser, comparison.data,
                  "the loop moves away from its end, so it never starts or never ends");
    return last;
}

static bound read_range(rf_c_parser *parser, rf_c_loop *loop) {
    if (!rf_c_take(parser, ".."))
        rf_c_fail_expected(parser, "a range such as k=0..31");
    bound last = read_bound(parser, NULL);
    if (rf_c_take(parser, ":"))
        loop->step = rf_c_constant_expression(parser, "a loop's step");
    return last;
}

/* 0 if the loop never starts or never ends. */
static int64_t count_iterations(const rf_c_loop *loop, int64_t last) {
    bool rises = loop->step > 0 || loop->factor > 0;
    if (rises ? last < loop->first : last > loop->first)
        return 0;
    if (!loop->factor)
        return loop->step ? (last - loop->first) / loop->step + 1 : 0;
    if (loop->first < 1 || last < 1)
        return 0;
    int64_t count = 1;
    while (rises ? rf_c_loop_value(loop, count) <= last : rf_c_loop_value(loop, count) >= last)
        count++;
    return count;
}

static void set_constant_bounds(rf_c_parser *parser, rf_c_loop *loop, bound start, bound end) {
    loop->first = rf_c_constant_of(parser, start.node, start.at, "the start of a loop that scales");
    int64_t last =
        rf_c_constant_of(parser, end.node, end.at, "the end of a loop that scales") + end.beside;
    loop->count = count_iterations(loop, last);
    if (!loop->count)
        rf_c_fail(parser, start.at, "%s of %" PRId64 " do not lead from %" PRId64 " to %" PRId64,
                  loop->factor ? "factors" : "steps",
                  loop->factor ? imaxabs(loop->factor) : loop->step, loop->first, last);
    else if (loop->count > RF_C_MAX_ITERATIONS)
        rf_c_fail_limit(parser, RF_C_MAX_ITERATIONS, "iterations");
}

static void set_varying_bounds(rf_c_parser *parser, rf_c_loop *loop, bound start, bound end) {
    const rf_c_node *first = rf_c_cast(parser, start.node, -64);
    const rf_c_node *last = rf_c_binary(parser, RF_C_ADD, rf_c_cast(parser, end.node, -64),
                                        rf_c_constant(parser, end.beside, RF_C_LONG));
    loop->start = start.node;
    loop->span = loop->step > 0 ? rf_c_binary(parser, RF_C_SUBTRACT, last, first)
                                : rf_c_binary(parser, RF_C_SUBTRACT, first, last);
    loop->count = RF_C_MAX_ITERATIONS;
    if (!loop->step)
        rf_c_fail(parser, start.at, "a loop with steps of 0 never ends");
}

void rf_c_add_loop(rf_c_scope *scope, const char *text) {
    rf_c_parser parser = rf_c_open(scope, text, true);
    rf_c_take(&parser, "for");
    bool grouped = rf_c_take(&parser, "(");
    const rf_c_type *type = rf_c_take_variable_type(&parser);
    const char *name = parser.token.data;
    rf_c_loop loop = {.name = rf_c_expect_name(&parser, "a range such as k=0..31"), .step = 1};
    rf_c_claim_name(&parser, name, loop.name);
    rf_c_expect(&parser, "=");
    bound start = read_bound(&parser, type);
    bound end = rf_c_take(&parser, ";") ? read_c_loop(&parser, &loop) : read_range(&parser, &loop);
    if (grouped)
        rf_c_expect(&parser, ")");
    rf_c_take(&parser, "{");
    rf_c_expect_end(&parser);

    if ((start.node->uses | end.node->uses) & RF_C_VARYING && !loop.factor)
        set_varying_bounds(&parser, &loop, start, end);
    else
        set_constant_bounds(&parser, &loop, start, end);
    if (scope->loop_count == RF_C_MAX_LOOPS)
        rf_c_fail_limit(&parser, RF_C_MAX_LOOPS, "loops");
    if (scope->status == ROOF_OK)
        scope->loops[scope->loop_count++] = loop;
}
