/* The arithmetic in which the table of operators is written. The text that --explain prints is the
 * text that was evaluated, so the two cannot drift apart. */
#ifndef RF_ROOFLINE_FORMULA_H
#define RF_ROOFLINE_FORMULA_H

#include "base/buffer.h"

enum { RF_MAX_VARIABLES = 40 };

typedef struct rf_variable {
    const char *name;
    const char *formula; /* that gave the value; NULL if it was given */
    double value;
} rf_variable;

typedef struct rf_scope {
    rf_variable variables[RF_MAX_VARIABLES];
    size_t count;
} rf_scope;

void rf_scope_set(rf_scope *scope, rf_variable variable);
const rf_variable *rf_scope_find(const rf_scope *scope, rf_str name);
double rf_scope_value(const rf_scope *scope, const char *name, double fallback);

/* Whole numbers, variables, + - * / %, parentheses, ceil(), floor(),  min(,), max(,) and
 * pow(,), and one comparison (< <= > >= ==), which gives 0 or 1. Unknown if the formula is anything
 * else. */
double rf_formula_value(const char *formula, const rf_scope *scope);

/* Writes a formula for people, with the values of `scope` in place of names unless it is NULL. */
void rf_formula_write(rf_buffer *out, const char *formula, const rf_scope *scope);

#endif
