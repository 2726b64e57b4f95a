#include "predict/ptx/lexer.h"

#include "base/integer.h"
#include "base/number.h"

static bool in_name(char c) {
    return rf_is_letter(c) || rf_is_digit(c) || c == '_' || c == '$' || c == '%';
}

static char peek(const rf_lexer *lexer, size_t offset) {
    return (char)(offset < lexer->rest.length ? lexer->rest.data[offset] : 0);
}

static size_t comment_length(const rf_lexer *lexer) {
    if (peek(lexer, 0) != '/' || (peek(lexer, 1) != '/' && peek(lexer, 1) != '*'))
        return 0;
    const char *close = peek(lexer, 1) == '/' ? "\n" : "*/";
    size_t end = rf_str_find(rf_str_skip(lexer->rest, 2), close);
    return end == RF_NOT_FOUND ? lexer->rest.length : 2 + end + strlen(close);
}

static void skip_blanks(rf_lexer *lexer) {
    for (;;) {
        size_t length = rf_is_space(peek(lexer, 0)) ? 1 : comment_length(lexer);
        if (length == 0)
            return;
        for (size_t i = 0; i < length; i++)
            lexer->line += lexer->rest.data[i] == '\n';
        lexer->rest.data += length;
        lexer->rest.length -= length;
    }
}

/* A directive ends at the next dot, since ".ptr.global" is two. A word runs on. */
static size_t name_length(const rf_lexer *lexer, bool dots) {
    size_t length = 1;
    for (;;) {
        char c = peek(lexer, length);
        if (c == ':' && peek(lexer, length + 1) == ':')
            length += 2;
        else if (in_name(c) || (dots && c == '.'))
            length++;
        else
            return length;
    }
}

static size_t number_length(const rf_lexer *lexer) {
    size_t length = name_length(lexer, true);
    bool has_radix = peek(lexer, 0) == '0' && rf_is_letter(peek(lexer, 1));
    bool exponent = rf_lower(peek(lexer, length - 1)) == 'e' && !has_radix;
    if (exponent && (peek(lexer, length) == '-' || peek(lexer, length) == '+'))
        for (length++; rf_is_digit(peek(lexer, length));)
            length++;
    return length;
}

static size_t string_length(const rf_lexer *lexer) {
    size_t length = 1;
    while (peek(lexer, length) && peek(lexer, length) != '"' && peek(lexer, length) != '\n')
        length++;
    return length;
}

void rf_lex(rf_lexer *lexer) {
    skip_blanks(lexer);
    char c = peek(lexer, 0);
    size_t length = 1;
    if (lexer->rest.length == 0) {
        lexer->kind = RF_TOKEN_END;
    } else if (rf_is_digit(c) || (c == '.' && rf_is_digit(peek(lexer, 1)))) {
        lexer->kind = RF_TOKEN_NUMBER;
        length = number_length(lexer);
    } else if (in_name(c) || c == '.') {
        lexer->kind = c == '.' ? RF_TOKEN_DIRECTIVE : RF_TOKEN_WORD;
        length = name_length(lexer, c != '.');
    } else if (c == '"') {
        lexer->kind = RF_TOKEN_STRING;
        length = string_length(lexer);
    } else {
        lexer->kind = RF_TOKEN_MARK;
        while (((unsigned char)peek(lexer, length) & 0xC0) == 0x80)
            length++;
    }
    lexer->text = rf_str_head(lexer->rest, length);
    if (lexer->kind == RF_TOKEN_STRING) {
        lexer->text = rf_str_skip(lexer->text, 1);
        length += peek(lexer, length) == '"';
    }
    lexer->rest = rf_str_skip(lexer->rest, length);
}

rf_lexer rf_lexer_of(const char *name, rf_str text, roof_error *error) {
    rf_lexer lexer = {.name = name, .error = error, .rest = text, .line = 1};
    rf_lex(&lexer);
    return lexer;
}

bool rf_lex_is(const rf_lexer *lexer, const char *text) {
    return lexer->text.length > 0 && lexer->text.data[0] == text[0] &&
           lexer->kind != RF_TOKEN_STRING && rf_str_equals(lexer->text, text);
}

bool rf_lex_take(rf_lexer *lexer, const char *text) {
    bool found = rf_lex_is(lexer, text);
    if (found)
        rf_lex(lexer);
    return found;
}

roof_status rf_lex_unexpected(const rf_lexer *lexer, const char *wanted) {
    if (lexer->kind == RF_TOKEN_END)
        return rf_fail_at(lexer->error, lexer->name, lexer->line,
                          "expected %s, but the file ends; is it cut short?", wanted);
    rf_str found = rf_str_fit(lexer->text, 60);
    return rf_fail_at(lexer->error, lexer->name, lexer->line, "expected %s, found '%.*s'", wanted,
                      RF_STR_ARGS(found));
}

roof_status rf_lex_expect(rf_lexer *lexer, const char *text) {
    if (rf_lex_take(lexer, text))
        return ROOF_OK;
    char wanted[24];
    rf_format(wanted, sizeof wanted, "'%s'", text);
    return rf_lex_unexpected(lexer, wanted);
}

roof_status rf_lex_word(rf_lexer *lexer, rf_str *word) {
    *word = lexer->text;
    if (lexer->kind != RF_TOKEN_WORD)
        return rf_lex_unexpected(lexer, "a name");
    rf_lex(lexer);
    return ROOF_OK;
}

static bool read_float_pattern(rf_str digits, bool single, rf_literal *literal) {
    if (digits.length != (single ? 8 : 16) || !rf_digits_take(&digits, 16, &literal->bits) ||
        digits.length > 0)
        return false;
    uint32_t low = (uint32_t)literal->bits;
    float narrow;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&literal->real, &literal->bits, sizeof literal->real);
    if (single)
        literal->real = narrow;
    literal->is_real = true;
    return true;
}

static bool read_literal(rf_str text, rf_literal *literal) {
    char radix = (char)(text.length > 2 && text.data[0] == '0' ? rf_lower(text.data[1]) : 0);
    if (radix == 'f' || radix == 'd')
        return read_float_pattern(rf_str_skip(text, 2), radix == 'f', literal);
    rf_str digits = rf_str_head(text, text.length - rf_str_ends(text, "U"));
    if (rf_integer_take(&digits, &literal->bits) && digits.length == 0)
        return true;
    literal->is_real = true;
    if (!rf_number_take(&text, &literal->real) || text.length > 0)
        return false;
    memcpy(&literal->bits, &literal->real, sizeof literal->bits);
    return true;
}

roof_status rf_lex_literal(rf_lexer *lexer, rf_literal *literal) {
    *literal = (rf_literal){0};
    bool negative = rf_lex_take(lexer, "-");
    if (lexer->kind != RF_TOKEN_NUMBER || !read_literal(lexer->text, literal))
        return rf_lex_unexpected(lexer, "a number");
    rf_lex(lexer);
    if (negative && !literal->is_real)
        literal->bits = 0 - literal->bits;
    if (negative)
        literal->real = -literal->real;
    return ROOF_OK;
}

roof_status rf_lex_count(rf_lexer *lexer, uint32_t *count) {
    rf_lexer start = *lexer;
    rf_literal literal;
    *count = 0;
    RF_TRY(rf_lex_literal(lexer, &literal));
    if (literal.is_real || literal.bits > INT32_MAX)
        return rf_lex_unexpected(&start, "a whole number below 2^31");
    *count = (uint32_t)literal.bits;
    return ROOF_OK;
}

void rf_lex_skip_line(rf_lexer *lexer) {
    for (uint32_t line = lexer->line; lexer->line == line && lexer->kind != RF_TOKEN_END;)
        rf_lex(lexer);
}

roof_status rf_lex_skip_statement(rf_lexer *lexer) {
    while (lexer->kind != RF_TOKEN_END && !rf_lex_is(lexer, ";"))
        rf_lex(lexer);
    return rf_lex_expect(lexer, ";");
}

roof_status rf_lex_skip_braces(rf_lexer *lexer) {
    uint32_t opened = lexer->line;
    RF_TRY(rf_lex_expect(lexer, "{"));
    for (size_t depth = 1; depth > 0; rf_lex(lexer)) {
        if (lexer->kind == RF_TOKEN_END)
            return rf_fail_at(lexer->error, lexer->name, opened,
                              "this '{' is never closed; is the file cut short?");
        if (lexer->kind == RF_TOKEN_MARK)
            depth = depth + (lexer->text.data[0] == '{') - (lexer->text.data[0] == '}');
    }
    return ROOF_OK;
}
