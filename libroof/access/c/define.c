/* -D. A name is parsed where it is first used; a macro is expanded as text. */
#include "access/c/parser.h"

#include "base/buffer.h"
#include "base/quantity.h"

#include <inttypes.h>

enum { MAX_PARAMETERS = 16, MAX_EXPANSIONS = 256 };

/* Reads "a, b)" and returns the count. */
static size_t read_list(rf_c_parser *parser, rf_str *items) {
    size_t count = 0;
    if (rf_c_take(parser, ")"))
        return 0;
    do {
        if (count == MAX_PARAMETERS)
            rf_c_fail_limit(parser, MAX_PARAMETERS, "arguments");
        else
            items[count++] = rf_c_skip_item(parser);
    } while (rf_c_take(parser, ","));
    rf_c_expect(parser, ")");
    return count;
}

/* The parser is past the call's opening parenthesis. */
static void substitute(rf_c_parser *parser, const rf_c_define *macro, rf_buffer *out) {
    rf_str names[MAX_PARAMETERS], arguments[MAX_PARAMETERS];
    const char *start = parser->token.data;
    rf_c_parser list = rf_c_parser_of(parser->scope, macro->source, macro->parameters);
    size_t count = read_list(&list, names);
    if (read_list(parser, arguments) != count) {
        rf_c_fail(parser, start, "%.60s takes %zu argument%s", macro->name, count,
                  rf_plural(count));
        return;
    }
    rf_c_parser body = rf_c_parser_of(parser->scope, macro->source, macro->body);
    for (; !rf_c_at_end(&body) && out->length <= RF_C_MAX_TEXT; rf_c_next(&body)) {
        rf_str text = body.token;
        for (size_t i = 0; i < count; i++)
            if (rf_str_same(names[i], body.token))
                text = arguments[i];
        rf_buffer_puts(out, body.token.data > body.taken ? " " : "");
        rf_buffer_add(out, text);
    }
}

/* Writes `text` with its first call replaced. False if it has none. */
static bool expand_first(rf_c_scope *scope, const char *text, rf_buffer *out) {
    rf_c_parser parser = rf_c_parser_of(scope, text, rf_str_of(text));
    while (!rf_c_at_end(&parser)) {
        rf_str name = parser.token;
        rf_c_next(&parser);
        rf_c_define *macro = rf_c_find_define(scope, name);
        if (!macro || !(macro->is_text || (macro->parameters.data && rf_c_take(&parser, "("))))
            continue;
        macro->used = true;
        rf_buffer_add(out, (rf_str){text, (size_t)(name.data - text)});
        if (macro->is_text)
            rf_buffer_add(out, macro->body);
        else
            substitute(&parser, macro, out);
        rf_buffer_puts(out, parser.taken);
        if (out->length > RF_C_MAX_TEXT)
            rf_c_fail_limit(&parser, RF_C_MAX_TEXT, "characters, with its macros expanded");
        return rf_c_allocated(scope, out->failed ? NULL : out);
    }
    return false;
}

const char *rf_c_expand(rf_c_scope *scope, rf_str text) {
    const char *original = rf_arena_copy(&scope->arena, text), *current = original;
    rf_buffer turns[2] = {{0}};
    for (size_t done = 0; expand_first(scope, current, &turns[done % 2]); done++) {
        current = rf_buffer_text(&turns[done % 2]);
        rf_buffer_truncate(&turns[(done + 1) % 2], 0);
        if (done == MAX_EXPANSIONS) {
            rf_c_parser parser = rf_c_parser_of(scope, original, rf_str_of(original));
            rf_c_fail_limit(&parser, MAX_EXPANSIONS, "macro calls; does one call itself?");
        }
    }
    if (current != original)
        current = rf_arena_copy(&scope->arena, rf_str_of(current));
    rf_buffer_free(&turns[0]);
    rf_buffer_free(&turns[1]);
    return current;
}

/* Rewrites n=1e6, n=2M or n=1,000,000, which are not C, with plain digits. */
static const char *spell_out(rf_c_scope *scope, const char *text) {
    rf_str value = rf_str_of(text), name;
    if (!rf_str_split(&value, '=', &name))
        return text;
    value = rf_str_trim(value);
    double number = 0;
    if (!value.length || !rf_is_digit(value.data[0]) || value.data[0] == '0' ||
        strpbrk(value.data, "^*/+-(%uUlL") ||
        rf_quantity_parse(value, ROOF_UNIT_COUNT, '.', NULL, &number, NULL) != ROOF_OK ||
        number > (double)RF_C_MAX_BYTES)
        return text;
    return rf_arena_printf(&scope->arena, "%.*s=%" PRId64, RF_STR_ARGS(name), (int64_t)number);
}

/* The type of `float *row = ...` is kept as an array of float. */
static const rf_c_type *with_pointer(rf_c_parser *parser, const rf_c_type *type) {
    if (!rf_c_take(parser, "*") || !type)
        return type;
    rf_c_skip_qualifiers(parser);
    rf_c_array pointer = {.name = "", .element = type, .dimensions = 1};
    rf_c_shape_array(parser->scope, &pointer);
    return pointer.type;
}

/* Whether an operator stands between two operands, outside any brackets. */
static bool has_open_operator(rf_c_parser body) {
    size_t open = 0;
    for (bool after_operand = false; !rf_c_at_end(&body); rf_c_next(&body)) {
        bool opens = rf_c_at(&body, "(") || rf_c_at(&body, "[");
        bool closes = rf_c_at(&body, ")") || rf_c_at(&body, "]");
        if (!open && after_operand && body.kind == RF_C_SYMBOL && !opens && !rf_c_at(&body, "."))
            return true;
        open = open + opens - closes;
        after_operand = closes || body.kind != RF_C_SYMBOL;
    }
    return false;
}

static void read_define(rf_c_parser *parser, const rf_c_type *type, bool is_directive) {
    rf_c_scope *scope = parser->scope;
    rf_c_define define = {.source = parser->source, .type = with_pointer(parser, type)};
    const char *start = parser->token.data;
    rf_str name = parser->token;
    rf_c_expect_name(parser, "NAME=VALUE");
    define.name = rf_arena_copy(&scope->arena, rf_c_take_members(parser, name));
    rf_c_claim_name(parser, start, define.name);
    if (parser->token.data == parser->taken && rf_c_take(parser, "(")) {
        rf_str names[MAX_PARAMETERS];
        start = parser->token.data;
        read_list(parser, names);
        define.parameters = rf_c_since(parser, start);
    }
    if (!is_directive)
        rf_c_expect(parser, "=");
    define.body = rf_c_skip_item(parser);
    if (!define.body.length)
        rf_c_fail_expected(parser, "a value");
    define.is_text = is_directive && !define.parameters.data &&
                     has_open_operator(rf_c_parser_of(scope, define.source, define.body));
    if (scope->define_count == RF_C_MAX_NAMES)
        rf_c_fail_limit(parser, RF_C_MAX_NAMES, "definitions");
    rf_c_define *stored = rf_arena_new(&scope->arena, rf_c_define, 1);
    if (!rf_c_allocated(scope, stored))
        return;
    *stored = define;
    scope->defines[scope->define_count++] = stored;
}

const rf_c_type *rf_c_take_variable_type(rf_c_parser *parser) {
    rf_c_skip_qualifiers(parser);
    rf_c_parser before = *parser;
    if (rf_c_take(parser, "auto"))
        return NULL;
    const rf_c_type *type = rf_c_take_type(parser);
    if (parser->kind == RF_C_NAME || rf_c_at(parser, "*"))
        return type;
    *parser = before;
    return NULL;
}

void rf_c_add_defines(rf_c_scope *scope, const char *text) {
    const char *spelled = spell_out(scope, text);
    rf_c_parser parser = rf_c_open(scope, spelled, false);
    do {
        bool is_directive = rf_c_take(&parser, "#");
        if (is_directive)
            rf_c_expect(&parser, "define");
        const rf_c_type *type = is_directive ? NULL : rf_c_take_variable_type(&parser);
        do
            read_define(&parser, type, is_directive);
        while (rf_c_take(&parser, ","));
        if (!rf_c_at_end(&parser) && !rf_c_at(&parser, "#"))
            rf_c_expect(&parser, ";");
    } while (!rf_c_at_end(&parser));
    if (spelled != text && scope->status == ROOF_OK)
        scope->defines[scope->define_count - 1]->had_prefix =
            strpbrk(strchr(text, '='), "kKMGT") && !strchr(strchr(text, '='), 'i');
}
