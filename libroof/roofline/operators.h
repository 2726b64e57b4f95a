/* The table of operators. */
#ifndef RF_ROOFLINE_OPERATORS_H
#define RF_ROOFLINE_OPERATORS_H

#include "base/error.h"

enum { RF_MAX_OPERATORS = 64, RF_MAX_PARAMETERS = 14, RF_MAX_RULES = 24, RF_MAX_CONSTRAINTS = 4 };

typedef enum rf_parameter_kind {
    RF_EXTENT, /* a whole number from 1 */
    RF_TALLY,  /* a whole number from 0 */
    RF_OPTION, /* an extent, or 0 if it is left out */
    RF_SWITCH, /* 0 or 1 */
    RF_FORMAT, /* a precision, which formulas see as the bytes of an element */
} rf_parameter_kind;

typedef struct rf_parameter {
    const char *name;
    const char *meaning;
    const char *fallback; /* a formula of earlier parameters; NULL if it must be given */
    rf_parameter_kind kind;
    const char *aliases; /* "cols|k"; may be NULL */
} rf_parameter;

/* name = formula, in the arithmetic of formula.h. A formula sees the parameters, `size` (the bytes
 * of an element) and earlier rules. Of the rules for one name, the first whose `when` holds counts.
 *
 * Every operator defines `flops`, `read` and `written`, and may define `working_set`. For the
 * likely time it may define `launches`, `reread`, `refetched`, `scattered`, `padded_flops`,
 * `tiles`, `pieces` and `instructions`, which rf_effort describes. A collective also defines `sent`
 * and `hops`, and may define `least_sent`. */
typedef struct rf_rule {
    const char *name, *formula;
    const char *when; /* NULL: always */
} rf_rule;

/* A shape is refused with `message` unless the formula `condition` gives 1. */
typedef struct rf_constraint {
    const char *condition, *message;
} rf_constraint;

/* Each array ends at its first NULL. */
typedef struct rf_operator {
    const char *name, *summary, *example;
    rf_parameter parameters[RF_MAX_PARAMETERS + 1];
    rf_rule rules[RF_MAX_RULES + 1];
    rf_constraint constraints[RF_MAX_CONSTRAINTS + 1];
    const char *advice;   /* how to move fewer bytes, other than by a narrower type */
    const char *narrower; /* what its RF_FORMAT parameter stores, if narrowing that is the way */
    bool matrix;          /* a matrix product, which tensor cores can do */
    bool contiguous;      /* as in rf_effort */
    bool collective;      /* it moves data between GPUs */
    double round_trips;   /* as in rf_effort; 0 for the usual two, a load and a store */
    const char *aliases;
} rf_operator;

extern const rf_operator rf_operators[]; /* ends in {0} */

#endif
