/* Constant expressions, which PTX allows wherever it takes a number. They are C's, on 64 bits. */
#include "predict/ptx/lexer.h"

enum { MOST_DEPTH = 64, UNARY = 11 };

/* Longer marks come before those that they start with. */
static const struct {
    const char *mark;
    int precedence;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
    {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
    {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static double real_of(rf_literal value) {
    return value.is_real ? value.real : (double)(int64_t)value.bits;
}

static rf_literal real_literal(double real) {
    rf_literal literal = {.real = real, .is_real = true};
    memcpy(&literal.bits, &real, sizeof real);
    return literal;
}

static rf_literal calculate(char mark, rf_literal left, rf_literal right) {
    uint64_t a = left.bits, b = right.bits;
    double x = real_of(left), y = real_of(right);
    if (left.is_real || right.is_real)
        return real_literal(mark == '+'   ? x + y
                            : mark == '-' ? x - y
                            : mark == '*' ? x * y
                                          : x / y);
    if (mark == '+' || mark == '-')
        return (rf_literal){mark == '+' ? a + b : a - b};
    /* Dividing by -1 could overflow, and dividing by 0 gives 0. */
    return (rf_literal){mark == '*' || b + 1 <= 1 ? a * b : (uint64_t)((int64_t)a / (int64_t)b)};
}

static rf_literal apply(const char *mark, rf_literal left, rf_literal right) {
    uint64_t a = left.bits, b = right.bits;
    double x = real_of(left), y = real_of(right);
    bool real = left.is_real || right.is_real, twice = mark[1] == mark[0];
    bool less = real ? x < y : (int64_t)a < (int64_t)b, equal = real ? x == y : a == b;
    switch (mark[0]) {
    case '+':
    case '-':
    case '*':
    case '/':
        return calculate(mark[0], left, right);
    case '%':
        return (rf_literal){b ? a % b : 0};
    case '|':
        return (rf_literal){twice ? a || b : a | b};
    case '&':
        return (rf_literal){twice ? a && b : a & b};
    case '^':
        return (rf_literal){a ^ b};
    case '<':
        return (rf_literal){twice ? a << b % 64 : less || (mark[1] && equal)};
    case '>':
        return (rf_literal){twice ? (uint64_t)((int64_t)a >> b % 64)
                                  : !less && (mark[1] || !equal)};
    default:
        return (rf_literal){equal == (mark[0] == '=')};
    }
}

/* The operator that the lexer is at, or -1. */
static int operator_at(const rf_lexer *lexer) {
    if (lexer->kind != RF_TOKEN_MARK && !rf_lex_is(lexer, "%"))
        return -1;
    rf_str ahead = {lexer->text.data, lexer->text.length + lexer->rest.length};
    for (size_t i = 0; i < RF_COUNT(operators); i++)
        if (ahead.data[0] == operators[i].mark[0] && rf_str_starts(ahead, operators[i].mark))
            return (int)i;
    return -1;
}

static roof_status read_from(rf_lexer *lexer, int least, int depth, rf_literal *value);

static roof_status read_operand(rf_lexer *lexer, int depth, rf_literal *value) {
    char mark = (char)(lexer->kind == RF_TOKEN_MARK ? lexer->text.data[0] : 0);
    if (mark == 0 || !strchr("(+-~!", mark))
        return rf_lex_literal(lexer, value);
    rf_lex(lexer);
    bool casts = mark == '(' && (rf_lex_take(lexer, ".s64") || rf_lex_take(lexer, ".u64"));
    if (casts)
        RF_TRY(rf_lex_expect(lexer, ")"));
    RF_TRY(read_from(lexer, mark == '(' && !casts ? 0 : UNARY, depth + 1, value));
    if (mark == '(' && !casts)
        return rf_lex_expect(lexer, ")");
    value->real = mark == '-' ? -value->real : value->real;
    if (!value->is_real && mark != '+' && mark != '(')
        value->bits = mark == '-' ? 0 - value->bits : mark == '~' ? ~value->bits : !value->bits;
    return ROOF_OK;
}

static roof_status read_from(rf_lexer *lexer, int least, int depth, rf_literal *value) {
    if (depth > MOST_DEPTH)
        return rf_fail_limit(lexer->error, lexer->name, lexer->line,
                             "an expression may have at most %d levels", MOST_DEPTH);
    RF_TRY(read_operand(lexer, depth, value));
    for (int at; (at = operator_at(lexer)) >= 0 && operators[at].precedence >= least;) {
        rf_literal right;
        for (size_t i = strlen(operators[at].mark); i > 0; i--)
            rf_lex(lexer);
        RF_TRY(read_from(lexer, operators[at].precedence + 1, depth + 1, &right));
        *value = apply(operators[at].mark, *value, right);
    }
    if (least > 0 || !rf_lex_take(lexer, "?"))
        return ROOF_OK;
    rf_literal choices[2];
    RF_TRY(read_from(lexer, 0, depth + 1, &choices[1]));
    RF_TRY(rf_lex_expect(lexer, ":"));
    RF_TRY(read_from(lexer, 0, depth + 1, &choices[0]));
    *value = choices[value->bits != 0];
    return ROOF_OK;
}

roof_status rf_lex_expression(rf_lexer *lexer, rf_literal *value) {
    return read_from(lexer, 0, 0, value);
}
