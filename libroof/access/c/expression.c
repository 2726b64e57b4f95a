/* Binary operators and ?:, by precedence climbing. */
#include "access/c/parser.h"

typedef struct binary_operator {
    const char *symbol;
    int precedence;
    rf_c_op op; /* RF_C_CHOICE for the two that short-circuit */
} binary_operator;

static const binary_operator operators[] = {
    {"*", 10, RF_C_MULTIPLY},
    {"/", 10, RF_C_DIVIDE},
    {"%", 10, RF_C_REMAINDER},
    {"+", 9, RF_C_ADD},
    {"-", 9, RF_C_SUBTRACT},
    {"<<", 8, RF_C_SHIFT_LEFT},
    {">>", 8, RF_C_SHIFT_RIGHT},
    {"<", 7, RF_C_LESS},
    {"<=", 7, RF_C_LESS_EQUAL},
    {">", 7, RF_C_GREATER},
    {">=", 7, RF_C_GREATER_EQUAL},
    {"==", 6, RF_C_EQUAL},
    {"!=", 6, RF_C_NOT_EQUAL},
    {"&", 5, RF_C_AND},
    {"^", 4, RF_C_XOR},
    {"|", 3, RF_C_OR},
    {"&&", 2, RF_C_CHOICE},
    {"||", 1, RF_C_CHOICE},
};

const rf_c_node *rf_c_integer_of(rf_c_parser *parser, const rf_c_operand *operand) {
    if (operand->value)
        return operand->value;
    rf_str text = rf_str_fit(operand->text, 80);
    if (rf_c_is_address(operand))
        rf_c_fail(parser, text.data, "%.*s is an address, where a number is needed",
                  RF_STR_ARGS(text));
    else
        rf_c_fail(parser, text.data,
                  "the value of %.*s is in memory and not known; give each access by itself, and "
                  "for an index that is loaded, a formula or the warp's --addresses",
                  RF_STR_ARGS(text));
    return rf_c_constant(parser, 0, RF_C_INT);
}

static const binary_operator *next_operator(const rf_c_parser *parser, int least) {
    for (size_t i = 0; i < RF_COUNT(operators); i++)
        if (operators[i].precedence >= least && rf_c_at(parser, operators[i].symbol))
            return &operators[i];
    return NULL;
}

/* People write 2^10 for a power, and C's precedence makes 4*2^10 no better. So the tokens on
 * either side decide, and (2)^10 remains a way to mean XOR. */
static void refuse_power(rf_c_parser *parser, const rf_c_operand *left) {
    rf_c_parser after = *parser, before = rf_c_parser_of(parser->scope, parser->source, left->text);
    rf_c_next(&after);
    rf_c_token_kind last = RF_C_END;
    for (; !rf_c_at_end(&before); rf_c_next(&before))
        last = before.kind;
    if (last == RF_C_NUMBER && after.kind == RF_C_NUMBER && left->value &&
        !(left->value->uses & RF_C_VARYING))
        rf_c_fail(parser, parser->token.data,
                  "^ is C's XOR here, not a power; write the number out, or 1<<10 for 2 to the 10");
}

static const rf_c_node *combine(rf_c_parser *parser, const binary_operator *operator,
                                const rf_c_node * left, const rf_c_node *right) {
    if (operator->op != RF_C_CHOICE)
        return rf_c_binary(parser, operator->op, left, right);
    bool is_or = operator->symbol[0] == '|';
    const rf_c_node *decided = rf_c_constant(parser, is_or, RF_C_INT);
    const rf_c_node *rest = rf_c_cast(parser, right, 1);
    return rf_c_choice(parser, left, is_or ? decided : rest, is_or ? rest : decided);
}

static rf_c_operand climb(rf_c_parser *parser, int least) {
    const char *start = parser->token.data;
    rf_c_operand left = rf_c_unary(parser);
    for (const binary_operator *found; (found = next_operator(parser, least));) {
        if (found->op == RF_C_XOR)
            refuse_power(parser, &left);
        rf_c_next(parser);
        rf_c_operand right = climb(parser, found->precedence + 1);
        if (rf_c_is_address(&left) && (found->op == RF_C_ADD || found->op == RF_C_SUBTRACT)) {
            rf_c_advance(parser, &left, &right, found->op == RF_C_SUBTRACT);
        } else {
            const rf_c_node *first = rf_c_integer_of(parser, &left);
            left.value = combine(parser, found, first, rf_c_integer_of(parser, &right));
        }
        left.text = rf_c_since(parser, start);
    }
    return left;
}

static const rf_c_node *integer_expression(rf_c_parser *parser) {
    rf_c_operand operand = rf_c_expression(parser);
    return rf_c_integer_of(parser, &operand);
}

rf_c_operand rf_c_expression(rf_c_parser *parser) {
    const char *start = parser->token.data;
    rf_c_operand operand = climb(parser, 1);
    if (!rf_c_take(parser, "?") || !rf_c_descend(parser))
        return operand;
    const rf_c_node *condition = rf_c_integer_of(parser, &operand);
    const rf_c_node *taken = integer_expression(parser);
    rf_c_expect(parser, ":");
    operand.value = rf_c_choice(parser, condition, taken, integer_expression(parser));
    operand.text = rf_c_since(parser, start);
    parser->scope->nesting--;
    return operand;
}

int64_t rf_c_constant_of(rf_c_parser *parser, const rf_c_node *node, const char *start,
                         const char *what) {
    int64_t values[RF_WARP_SIZE];
    rf_c_outcome outcome = {0};
    if (node->uses & RF_C_VARYING)
        rf_c_fail(parser, start, "%s must be the same for every thread, block and iteration", what);
    else if (!rf_c_evaluate(node, &parser->scope->launch, 1, values, &outcome))
        rf_c_fail(parser, start, "%s", outcome.fault);
    else if (values[0] < -RF_C_MAX_BYTES || values[0] > RF_C_MAX_BYTES)
        rf_c_fail_limit(parser, RF_C_MAX_BYTES, "for a constant");
    else if (parser->scope->status == ROOF_OK)
        return values[0];
    return 1;
}

int64_t rf_c_constant_expression(rf_c_parser *parser, const char *what) {
    const char *start = parser->token.data;
    return rf_c_constant_of(parser, integer_expression(parser), start, what);
}

const rf_c_node *rf_c_read_condition(rf_c_scope *scope, const char *text) {
    rf_c_parser parser = rf_c_open(scope, text, true);
    rf_c_take(&parser, "if");
    const rf_c_node *condition = integer_expression(&parser);
    rf_c_expect_end(&parser);
    return condition;
}
