/* The part of a CUDA kernel that decides its addresses: names, loops, arrays and accesses. */
#ifndef RF_ACCESS_C_SCOPE_H
#define RF_ACCESS_C_SCOPE_H

#include "access/c/tree.h"
#include "base/memory.h"

enum {
    RF_C_MAX_TEXT = 4096, /* bytes of any one text, also with its macros expanded */
    RF_C_MAX_NESTING = 64,
    RF_C_MAX_DEPTH = 256, /* of a tree, with its names put in */
    RF_C_MAX_NODES = 4096,
    RF_C_MAX_NAMES = 256, /* of each kind */
    RF_C_MAX_DIMENSIONS = 6,
    RF_C_MAX_ITERATIONS = 1 << 20, /* of one loop */
};
#define RF_C_MAX_BYTES (INT64_C(1) << 48) /* of an array, and of an offset either way */

typedef struct rf_c_field {
    const char *name;
    const struct rf_c_type *type;
    int64_t offset;
    struct rf_c_field *next;
} rf_c_field;

typedef struct rf_c_type {
    const char *name;
    int64_t size, alignment;         /* the size is 0 for an array of unknown length */
    int32_t bits;                    /* of an integer, negative if it is signed; otherwise 0 */
    const struct rf_c_type *element; /* of an array */
    const rf_c_field *fields;        /* of a struct or a vector */
} rf_c_type;

typedef struct rf_c_array {
    const char *name;
    const char *label; /* "t[32][33]" */
    rf_str specifiers; /* "__shared__ float" */
    const rf_c_type *type, *element;
    int64_t extents[RF_C_MAX_DIMENSIONS]; /* the first is 0 if it is not known */
    size_t dimensions;
    bool declared, used;
} rf_c_array;

/* An object in an array, or a pointer to one. */
typedef struct rf_c_place {
    const rf_c_array *array;
    const rf_c_type *type;
    const rf_c_node *offset; /* in bytes */
    bool in_member;          /* of an element */

    /* How it was written, so that a fix can rewrite it: the array's own subscripts, then the
     * elements added by pointer arithmetic (NULL if none). */
    rf_str subscripts[RF_C_MAX_DIMENSIONS];
    size_t subscript_count;
    const char *added;
    bool is_cast;
    bool irregular; /* it moved by part of an element, or within a member, through a pointer */

    /* Of a whole access that starts with `if (lane < 16)`; otherwise NULL and empty. */
    const rf_c_node *guard;
    rf_str guard_text;
} rf_c_place;

typedef struct rf_c_operand {
    const rf_c_node *value; /* an integer; if NULL, it is a place */
    rf_c_place place;
    bool is_pointer;
    rf_str text;
} rf_c_operand;

typedef struct rf_c_define {
    const char *name;
    const char *source;         /* the whole definition, for messages */
    rf_str body, parameters;    /* within `source`; `parameters.data` is NULL unless a macro */
    const rf_c_type *type;      /* NULL unless one was written */
    const rf_c_operand *parsed; /* once it has been used */
    bool parsing, used;
    bool is_text;    /* like `#define N 32 + 1`, whose operators mix with those around its uses */
    bool had_prefix; /* it was typed like 4K, which is 4000 here */
} rf_c_define;

typedef struct rf_c_loop {
    const char *name;
    int64_t first, count;
    int64_t step;   /* added each time; 0 if the loop scales its variable */
    int64_t factor; /* then it multiplies by this, or if it is negative, divides */
    /* NULL unless the bounds differ between threads, blocks or outer iterations. The loop's
     * variable then counts from 0, and is added to `start` while it is within `span`. */
    const rf_c_node *start, *span;
} rf_c_loop;

static inline int64_t rf_c_loop_value(const rf_c_loop *loop, int64_t iteration) {
    int64_t value = loop->first + loop->step * iteration;
    for (int64_t i = 0; loop->factor && i < iteration; i++)
        value = loop->factor > 0 ? value * loop->factor : value / -loop->factor;
    return value;
}

typedef struct rf_c_type_name {
    const char *name;
    const rf_c_type *type;
} rf_c_type_name;

/* Starts zeroed but for `error` and `launch`; free its arena. The first failure is kept in
 * `status`, and every function below then does nothing and returns something harmless. */
typedef struct rf_c_scope {
    roof_status status;
    roof_error *error;
    rf_c_warp launch;              /* blockDim and gridDim, for constant expressions */
    const rf_c_type *default_type; /* of the elements of an array that is not declared */

    rf_arena arena;
    rf_c_define *defines[RF_C_MAX_NAMES];
    rf_c_array *arrays[RF_C_MAX_NAMES];
    rf_c_type_name type_names[RF_C_MAX_NAMES];
    rf_c_loop loops[RF_C_MAX_LOOPS];
    size_t define_count, array_count, type_name_count, loop_count, nesting;
} rf_c_scope;

/* Add all definitions first: they may use each other and the loops, in any order. */
void rf_c_add_defines(rf_c_scope *scope, const char *text);
void rf_c_add_loop(rf_c_scope *scope, const char *text);
void rf_c_add_arrays(rf_c_scope *scope, const char *text);

const rf_c_type *rf_c_read_type(rf_c_scope *scope, const char *text);
const rf_c_node *rf_c_read_condition(rf_c_scope *scope, const char *text);

/* The object that `text` names or points at. `*expanded` is the text that the place's subscripts
 * lie in, unless they came from a definition. */
rf_c_place rf_c_read_access(rf_c_scope *scope, const char *text, rf_str *expanded);

/* One access of a statement, with the statement's `if`. */
typedef struct rf_c_mention {
    const char *text;
    rf_c_array *array; /* NULL if the scope does not know it */
    bool loads, stores;
} rf_c_mention;

typedef void rf_c_access_visitor(const rf_c_mention *access, void *context);

/* Visits the accesses of `c[i] += a[i] * x;` from left to right. False if nothing is assigned. */
bool rf_c_split_statement(rf_c_scope *scope, const char *text, rf_c_access_visitor *visit,
                          void *context);

/* A type of `width` bytes that is aligned to them. */
const rf_c_type *rf_c_type_of_width(rf_c_scope *scope, uint32_t width);

/* `text` in parentheses, unless it is one name or number. */
const char *rf_c_grouped(rf_arena *arena, rf_str text);

/* Sets the array's type and label from its name, element and extents. */
void rf_c_shape_array(rf_c_scope *scope, rf_c_array *array);

#endif
