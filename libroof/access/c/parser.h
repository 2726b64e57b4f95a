/* What the files of the C front end share. After a failure the next token is always the end, so
 * no caller needs to check. */
#ifndef RF_ACCESS_C_PARSER_H
#define RF_ACCESS_C_PARSER_H

#include "access/c/scope.h"

typedef enum rf_c_token_kind { RF_C_END, RF_C_NAME, RF_C_NUMBER, RF_C_SYMBOL } rf_c_token_kind;

/* A copy is a bookmark to go back to. */
typedef struct rf_c_parser {
    rf_c_scope *scope;
    const char *source; /* columns count from here */
    rf_str rest;        /* after `token` */
    rf_str token;
    rf_c_token_kind kind;
    const char *taken;  /* the end of the token before */
    bool wants_pointer; /* an unknown name here is an array */
} rf_c_parser;

/* token.c */

/* Reads `part` of `source`. */
rf_c_parser rf_c_parser_of(rf_c_scope *scope, const char *source, rf_str part);
/* Reads a trimmed copy of a user's text, with its macros expanded if asked. */
rf_c_parser rf_c_open(rf_c_scope *scope, const char *text, bool expand);
void rf_c_next(rf_c_parser *parser);
bool rf_c_at(const rf_c_parser *parser, const char *token);
bool rf_c_at_end(const rf_c_parser *parser);
bool rf_c_take(rf_c_parser *parser, const char *token);
bool rf_c_take_any(rf_c_parser *parser, const char *const *tokens); /* which end in NULL */
void rf_c_expect(rf_c_parser *parser, const char *token);
const char *rf_c_expect_name(rf_c_parser *parser, const char *what);
/* Takes what follows a name in `params.ld` or `args->in`, and returns the whole. */
rf_str rf_c_take_members(rf_c_parser *parser, rf_str name);
void rf_c_expect_end(rf_c_parser *parser); /* after an optional semicolon */
/* Skips to a `,`, `;`, `#` or closing bracket at this level, and returns what it passed. */
rf_str rf_c_skip_item(rf_c_parser *parser);
/* From `start` to the end of the last token taken. */
rf_str rf_c_since(const rf_c_parser *parser, const char *start);

void rf_c_fail(rf_c_parser *parser, const char *at, const char *format, ...) RF_PRINTF(3, 4);
void rf_c_fail_expected(rf_c_parser *parser, const char *what);
/* "more than <limit> <what>" */
void rf_c_fail_limit(rf_c_parser *parser, int64_t limit, const char *what);
/* False, having failed, if `pointer` is NULL or any text could not be allocated. */
bool rf_c_allocated(rf_c_scope *scope, const void *pointer);
/* False, having failed, past RF_C_MAX_NESTING. If true, decrement `scope->nesting` afterwards. */
bool rf_c_descend(rf_c_parser *parser);

/* node.c: these never return NULL. */

const rf_c_node *rf_c_node_new(rf_c_parser *parser, rf_c_node node);
const rf_c_node *rf_c_constant(rf_c_parser *parser, int64_t value, rf_c_integer type);
const rf_c_node *rf_c_binary(rf_c_parser *parser, rf_c_op op, const rf_c_node *left,
                             const rf_c_node *right);
const rf_c_node *rf_c_choice(rf_c_parser *parser, const rf_c_node *condition,
                             const rf_c_node *taken, const rf_c_node *otherwise);
const rf_c_node *rf_c_cast(rf_c_parser *parser, const rf_c_node *node, int32_t bits);
const rf_c_node *rf_c_literal(rf_c_parser *parser);

/* expression.c */

rf_c_operand rf_c_expression(rf_c_parser *parser);
const rf_c_node *rf_c_integer_of(rf_c_parser *parser, const rf_c_operand *operand);
/* An expression that is the same for every thread, such as "an array's extent". */
int64_t rf_c_constant_expression(rf_c_parser *parser, const char *what);
/* The same for one that was read at `start`. */
int64_t rf_c_constant_of(rf_c_parser *parser, const rf_c_node *node, const char *start,
                         const char *what);

/* primary.c */

rf_c_operand rf_c_unary(rf_c_parser *parser);

/* names.c */

rf_c_operand rf_c_name(rf_c_parser *parser);
/* Converts a value as for a variable of that type. With none, it is read as in
 * `int i = threadIdx.x`, unless its own suffixes or casts make it unsigned or wide. */
void rf_c_assign(rf_c_parser *parser, rf_c_operand *operand, const rf_c_type *type);
rf_c_define *rf_c_find_define(const rf_c_scope *scope, rf_str name);
rf_c_array *rf_c_find_array(const rf_c_scope *scope, rf_str name);
/* Fails if a definition, loop or array has the name. */
void rf_c_claim_name(rf_c_parser *parser, const char *at, const char *name);

/* place.c: each changes its operand. */

void rf_c_subscript(rf_c_parser *parser, rf_c_operand *operand, const rf_c_operand *index);
void rf_c_advance(rf_c_parser *parser, rf_c_operand *operand, const rf_c_operand *elements,
                  bool backwards);
void rf_c_dereference(rf_c_parser *parser, rf_c_operand *operand);
void rf_c_member(rf_c_parser *parser, rf_c_operand *operand);
void rf_c_convert(rf_c_parser *parser, rf_c_operand *operand, const rf_c_type *type, char suffix);
rf_c_operand rf_c_whole_array(rf_c_parser *parser, rf_c_array *array);
bool rf_c_is_address(const rf_c_operand *operand); /* a pointer, or an array that decays to one */

/* types.c */

/* A type with its qualifiers, or NULL with the parser unmoved. */
const rf_c_type *rf_c_take_type(rf_c_parser *parser);
const rf_c_type *rf_c_expect_type(rf_c_parser *parser);
/* Returns the alignment that they ask for, or 1. */
int64_t rf_c_skip_qualifiers(rf_c_parser *parser);

/* declare.c */

/* After the word "struct". */
const rf_c_type *rf_c_struct(rf_c_parser *parser);
const rf_c_type *rf_c_find_type_name(const rf_c_scope *scope, rf_str name);
/* A flat array of the default type and of unknown length, or NULL. */
rf_c_array *rf_c_assume_array(rf_c_parser *parser, rf_str name);

/* define.c */

/* `text` in the arena, with each call of a macro replaced as the preprocessor would. */
const char *rf_c_expand(rf_c_scope *scope, rf_str text);
/* NULL for `auto` and for none, as in half=16. */
const rf_c_type *rf_c_take_variable_type(rf_c_parser *parser);

#endif
