/* Finds the accesses of an assignment. Its arithmetic may be any C, so it is skimmed, not parsed.
 */
#include "access/c/parser.h"

static const char *const COMPOUND[] = {"+=", "-=", "*=", "/=", NULL};
static const char *const BEFORE_EQUALS[] = {"%", "&", "|", "^", "<<", ">>", NULL};

static const char *const INCREMENTS[] = {"++", "--", NULL};

static bool at_any(rf_c_parser parser, const char *const *tokens) {
    return rf_c_take_any(&parser, tokens);
}

static bool updates(rf_c_parser parser) {
    return rf_c_take_any(&parser, COMPOUND) ||
           (rf_c_take_any(&parser, BEFORE_EQUALS) && rf_c_at(&parser, "="));
}

static bool has_assignment(rf_c_parser parser) {
    for (; !rf_c_at_end(&parser); rf_c_next(&parser))
        if (rf_c_at(&parser, "=") || updates(parser))
            return true;
    return false;
}

static bool skip_group(rf_c_parser *parser, const char *open, const char *close) {
    if (!rf_c_take(parser, open))
        return false;
    do
        rf_c_skip_item(parser);
    while (rf_c_take(parser, ","));
    rf_c_expect(parser, close);
    return true;
}

static bool skip_cast(rf_c_parser *parser) {
    static const char *const suffixes[] = {"*", "&", NULL};
    rf_c_parser after = *parser;
    if (!rf_c_take(&after, "(") || !rf_c_take_type(&after))
        return false;
    rf_c_take_any(&after, suffixes);
    if (!rf_c_take(&after, ")"))
        return false;
    *parser = after;
    return true;
}

/* Skips an operand, and says whether it is an object in memory. */
static bool skip_operand(rf_c_parser *parser) {
    bool in_memory = rf_c_take(parser, "*");
    while (in_memory && (skip_cast(parser) || rf_c_take(parser, "&")))
        continue;
    if (rf_str_ends(parser->token, "_cast")) {
        while (!rf_c_at_end(parser) && !rf_c_take(parser, ">")) {
            in_memory |= rf_c_at(parser, "&");
            rf_c_next(parser);
        }
    } else if (parser->kind == RF_C_NAME) {
        in_memory |= rf_c_take(parser, "__ldg");
        if (!rf_c_at(parser, "("))
            rf_c_next(parser);
    } else if (!rf_c_at(parser, "(")) {
        return in_memory;
    }
    for (;;) {
        in_memory |= rf_c_at(parser, "[") || rf_c_at(parser, "->");
        if (rf_c_take(parser, ".") || rf_c_take(parser, "->"))
            rf_c_next(parser);
        else if (!skip_group(parser, "[", "]") && !skip_group(parser, "(", ")"))
            return in_memory;
    }
}

/* The first name that is no type or keyword. */
static rf_str array_name(rf_c_scope *scope, const char *source, rf_str access) {
    rf_c_parser parser = rf_c_parser_of(scope, source, access);
    while (!rf_c_at_end(&parser)) {
        if (rf_c_take_type(&parser))
            continue;
        if (parser.kind == RF_C_NAME && !rf_str_ends(parser.token, "_cast") &&
            !rf_c_at(&parser, "__ldg"))
            break;
        rf_c_next(&parser);
    }
    return parser.token;
}

/* These make an access conditional, or take an address that may never be used. */
static void refuse_uncertain(rf_c_parser *parser, bool at_operand) {
    static const char *const tokens[] = {"?", "&&", "||", "{", "if", "else", "for", "while", NULL};
    rf_c_parser after = *parser;
    if (at_any(*parser, tokens) || (at_operand && rf_c_at(parser, "&")) ||
        (rf_c_take(&after, ";") && !rf_c_at_end(&after)))
        rf_c_fail(parser, parser->token.data,
                  "a statement with '%.*s' cannot be split into its accesses; give each by "
                  "itself, as in --store 'c[i]' --load 'if (i < n) a[i]'",
                  RF_STR_ARGS(parser->token));
}

/* `before` and `after` are the tokens around the access. A macro may have put it in parentheses. */
static void set_direction(rf_c_mention *access, rf_c_parser before, rf_c_parser after) {
    while (rf_c_take(&after, ")"))
        continue;
    bool assigned = rf_c_at(&after, "=");
    access->loads = !assigned;
    access->stores =
        assigned || updates(after) || at_any(after, INCREMENTS) || at_any(before, INCREMENTS);
}

bool rf_c_split_statement(rf_c_scope *scope, const char *text, rf_c_access_visitor *visit,
                          void *context) {
    rf_c_parser parser = rf_c_open(scope, text, true);
    if (!has_assignment(parser))
        return false;
    const char *start = parser.token.data;
    if (rf_c_take(&parser, "if"))
        skip_group(&parser, "(", ")");
    rf_str guard = {start, (size_t)(parser.token.data - start)};
    rf_c_parser previous = parser; /* the last token that is no opening parenthesis */
    for (bool at_operand = true; !rf_c_at_end(&parser);) {
        refuse_uncertain(&parser, at_operand);
        if (at_operand && skip_cast(&parser))
            continue;
        rf_c_parser after = parser;
        if ((at_operand || parser.kind == RF_C_NAME) && skip_operand(&after)) {
            rf_str own = rf_c_since(&after, parser.token.data);
            rf_c_mention access = {
                .text = rf_arena_printf(&scope->arena, "%.*s%.*s", RF_STR_ARGS(guard),
                                        RF_STR_ARGS(own)),
                .array = rf_c_find_array(scope, array_name(scope, parser.source, own))};
            set_direction(&access, previous, after);
            if (rf_c_allocated(scope, scope))
                visit(&access, context);
            previous = parser;
            parser = after;
            at_operand = false;
        } else {
            at_operand = parser.kind == RF_C_SYMBOL && !rf_c_at(&parser, ")");
            previous = rf_c_at(&parser, "(") ? previous : parser;
            rf_c_next(&parser);
        }
    }
    return true;
}
