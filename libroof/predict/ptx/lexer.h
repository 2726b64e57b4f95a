/* The tokens of PTX. A lexer may be copied, to come back to a place later. */
#ifndef RF_PREDICT_PTX_LEXER_H
#define RF_PREDICT_PTX_LEXER_H

#include "base/error.h"
#include "base/str.h"

typedef enum rf_token_kind {
    RF_TOKEN_END,
    RF_TOKEN_WORD,      /* a name, or an opcode with its suffixes: %tid.x, ld.global.f32 */
    RF_TOKEN_DIRECTIVE, /* .reg */
    RF_TOKEN_NUMBER,
    RF_TOKEN_STRING, /* without its quotes */
    RF_TOKEN_MARK,   /* any other character */
} rf_token_kind;

typedef struct rf_lexer {
    const char *name; /* of the file */
    roof_error *error;
    rf_str rest;
    rf_token_kind kind; /* of the current token */
    rf_str text;
    uint32_t line;
} rf_lexer;

/* A number as written. `bits` is an integer, or the pattern of a float given in hexadecimal. */
typedef struct rf_literal {
    uint64_t bits;
    double real;
    bool is_real;
} rf_literal;

rf_lexer rf_lexer_of(const char *name, rf_str text, roof_error *error);
void rf_lex(rf_lexer *lexer);

bool rf_lex_is(const rf_lexer *lexer, const char *text);

/* Each moves past the token if it is the one asked for. */
bool rf_lex_take(rf_lexer *lexer, const char *text);
roof_status rf_lex_expect(rf_lexer *lexer, const char *text);
roof_status rf_lex_word(rf_lexer *lexer, rf_str *word);
roof_status rf_lex_literal(rf_lexer *lexer, rf_literal *literal); /* with its sign */
roof_status rf_lex_expression(rf_lexer *lexer, rf_literal *value);
roof_status rf_lex_count(rf_lexer *lexer, uint32_t *count);

/* "expected <wanted>, found ...", with the line. */
roof_status rf_lex_unexpected(const rf_lexer *lexer, const char *wanted);

void rf_lex_skip_line(rf_lexer *lexer);
/* Moves past the next ';'. */
roof_status rf_lex_skip_statement(rf_lexer *lexer);
/* Moves from a '{' to past its '}'. */
roof_status rf_lex_skip_braces(rf_lexer *lexer);

#endif
