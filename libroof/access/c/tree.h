/* C integer expressions as trees, and their value in each lane of a warp. */
#ifndef RF_ACCESS_C_TREE_H
#define RF_ACCESS_C_TREE_H

#include "access/count.h"

enum { RF_C_MAX_LOOPS = 8 };

typedef enum rf_c_variable {
    /* These differ between lanes. */
    RF_C_THREAD_X,
    RF_C_THREAD_Y,
    RF_C_THREAD_Z,
    RF_C_LANE,
    RF_C_WARP,
    /* These do not. */
    RF_C_BLOCK_X,
    RF_C_BLOCK_Y,
    RF_C_BLOCK_Z,
    RF_C_FIRST_LOOP,
    /* These are the same throughout a launch. */
    RF_C_BLOCK_DIM_X = RF_C_FIRST_LOOP + RF_C_MAX_LOOPS,
    RF_C_GRID_DIM_X = RF_C_BLOCK_DIM_X + 3,
    RF_C_VARIABLE_COUNT = RF_C_GRID_DIM_X + 3,
} rf_c_variable;

/* Sets of variables. */
#define RF_C_BIT(variable) (UINT32_C(1) << (variable))
#define RF_C_PER_LANE (RF_C_BIT(RF_C_WARP) - 1)
#define RF_C_BLOCK_INDEX (RF_C_BIT(RF_C_FIRST_LOOP) - RF_C_BIT(RF_C_BLOCK_X))
#define RF_C_VARYING (RF_C_BIT(RF_C_BLOCK_DIM_X) - 1)

/* In the order of C's usual conversions: an operator works in the later of its operands' types. */
typedef enum rf_c_integer {
    RF_C_INT,
    RF_C_BUILTIN_UINT, /* unsigned only because threadIdx and its kin are */
    RF_C_UINT,
    RF_C_LONG,
    RF_C_ULONG,
} rf_c_integer;

typedef enum rf_c_op {
    RF_C_CONSTANT, /* `value` */
    RF_C_VARIABLE, /* number `value` */
    RF_C_CHOICE,   /* left ? right : otherwise */
    RF_C_CAST,     /* to `value` bits, negative for a signed type */
    RF_C_BOUND,    /* `left`, which must lie below `value` if that is not 0 */
    RF_C_ADD,
    RF_C_SUBTRACT,
    RF_C_MULTIPLY,
    RF_C_DIVIDE,
    RF_C_REMAINDER,
    RF_C_SHIFT_LEFT,
    RF_C_SHIFT_RIGHT,
    RF_C_AND,
    RF_C_OR,
    RF_C_XOR,
    RF_C_MIN,
    RF_C_MAX,
    /* These give an int. */
    RF_C_LESS,
    RF_C_LESS_EQUAL,
    RF_C_GREATER,
    RF_C_GREATER_EQUAL,
    RF_C_EQUAL,
    RF_C_NOT_EQUAL,
} rf_c_op;

typedef struct rf_c_node {
    rf_c_op op;
    rf_c_integer type;
    int64_t value;
    const struct rf_c_node *left, *right, *otherwise;
    const char *name; /* of what a bound belongs to: "t[32][33]" */
    uint32_t uses;    /* the variables at or below it */
    uint32_t cost;    /* nodes, with shared ones counted each time */
    uint32_t depth;
} rf_c_node;

/* The variables of one warp at one moment. */
typedef struct rf_c_warp {
    int32_t thread[RF_C_WARP][RF_WARP_SIZE];
    int64_t value[RF_C_VARIABLE_COUNT]; /* from RF_C_WARP on */
} rf_c_warp;

typedef struct rf_c_outcome {
    char fault[200]; /* why evaluation stopped */
    uint32_t lane;   /* and where */
    /* Likely slips that still leave a count. They are only ever set. */
    bool int_overflowed; /* the exact value was used */
    bool index_wrapped;  /* an unsigned index just below 2^32 was taken as negative */
} rf_c_outcome;

/* Stores the value of each `active` lane, and leaves the others unspecified. False on a fault. */
bool rf_c_evaluate(const rf_c_node *node, const rf_c_warp *warp, uint32_t active, int64_t *values,
                   rf_c_outcome *outcome);

/* The `active` lanes whose value is not 0. */
uint32_t rf_c_true_lanes(const int64_t *values, uint32_t active);

#endif
