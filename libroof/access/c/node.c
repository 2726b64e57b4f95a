/* Building trees, with the types that C gives them. */
#include "access/c/parser.h"

#include "base/integer.h"

/* The constant 0, which a failed parse goes on with. */
static const rf_c_node placeholder = {.op = RF_C_CONSTANT, .cost = 1, .depth = 1};

static rf_c_integer common_type(const rf_c_node *a, const rf_c_node *b) {
    return a->type > b->type ? a->type : b->type;
}

const rf_c_node *rf_c_node_new(rf_c_parser *parser, rf_c_node node) {
    const rf_c_node *children[] = {node.left, node.right, node.otherwise};
    node.cost = node.depth = 1;
    for (size_t i = 0; i < RF_COUNT(children) && children[i]; i++) {
        node.uses |= children[i]->uses;
        node.cost += children[i]->cost;
        if (children[i]->depth >= node.depth)
            node.depth = children[i]->depth + 1;
    }
    if (node.cost > RF_C_MAX_NODES)
        rf_c_fail_limit(parser, RF_C_MAX_NODES, "operators and operands");
    if (node.depth > RF_C_MAX_DEPTH)
        rf_c_fail_limit(parser, RF_C_MAX_DEPTH, "operators in a chain");
    rf_c_node *stored = rf_arena_new(&parser->scope->arena, rf_c_node, 1);
    if (!rf_c_allocated(parser->scope, stored))
        return &placeholder;
    *stored = node;
    return stored;
}

const rf_c_node *rf_c_constant(rf_c_parser *parser, int64_t value, rf_c_integer type) {
    return rf_c_node_new(parser, (rf_c_node){.op = RF_C_CONSTANT, .type = type, .value = value});
}

const rf_c_node *rf_c_binary(rf_c_parser *parser, rf_c_op op, const rf_c_node *left,
                             const rf_c_node *right) {
    rf_c_node node = {.op = op, .type = common_type(left, right), .left = left, .right = right};
    if (op == RF_C_SHIFT_LEFT || op == RF_C_SHIFT_RIGHT)
        node.type = left->type;
    if (op >= RF_C_LESS)
        node.type = RF_C_INT;
    return rf_c_node_new(parser, node);
}

const rf_c_node *rf_c_choice(rf_c_parser *parser, const rf_c_node *condition,
                             const rf_c_node *taken, const rf_c_node *otherwise) {
    return rf_c_node_new(parser, (rf_c_node){.op = RF_C_CHOICE,
                                             .type = common_type(taken, otherwise),
                                             .left = condition,
                                             .right = taken,
                                             .otherwise = otherwise});
}

const rf_c_node *rf_c_cast(rf_c_parser *parser, const rf_c_node *node, int32_t bits) {
    if (bits == 1)
        return rf_c_binary(parser, RF_C_NOT_EQUAL, node, &placeholder);
    rf_c_integer type = bits == 64 ? RF_C_ULONG : bits == -64 ? RF_C_LONG : RF_C_INT;
    return rf_c_node_new(parser, (rf_c_node){.op = RF_C_CAST,
                                             .type = bits == 32 ? RF_C_UINT : type,
                                             .value = bits,
                                             .left = node});
}

/* The first type that holds the value, among those that its suffix and radix allow. */
static rf_c_integer literal_type(uint64_t value, rf_c_integer least, bool decimal) {
    if (least == RF_C_INT && value <= INT32_MAX)
        return RF_C_INT;
    if (value <= UINT32_MAX && (least == RF_C_UINT || (least == RF_C_INT && !decimal)))
        return RF_C_UINT;
    bool is_signed = least == RF_C_INT || least == RF_C_LONG;
    return is_signed && value <= INT64_MAX ? RF_C_LONG : RF_C_ULONG;
}

const rf_c_node *rf_c_literal(rf_c_parser *parser) {
    static const struct {
        const char *text;
        rf_c_integer type;
    } suffixes[] = {{"", RF_C_INT},      {"u", RF_C_UINT},   {"l", RF_C_LONG},
                    {"ll", RF_C_LONG},   {"ul", RF_C_ULONG}, {"lu", RF_C_ULONG},
                    {"ull", RF_C_ULONG}, {"llu", RF_C_ULONG}};
    rf_str token = parser->token, rest = token;
    uint64_t value = 0;
    unsigned radix = rf_integer_take(&rest, &value);
    rf_c_next(parser);
    for (size_t i = 0; radix && i < RF_COUNT(suffixes); i++)
        if (rf_str_equals_nocase(rest, suffixes[i].text))
            return rf_c_constant(parser, (int64_t)value,
                                 literal_type(value, suffixes[i].type, radix == 10));
    rf_c_fail(parser, token.data, "%.*s is not a C integer of up to 64 bits",
              RF_STR_ARGS(rf_str_fit(token, 40)));
    return &placeholder;
}
