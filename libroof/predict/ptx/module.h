/* What a PTX file declares. The bodies of its functions are only skimmed here. */
#ifndef RF_PREDICT_PTX_MODULE_H
#define RF_PREDICT_PTX_MODULE_H

#include <roof/quantity.h>

#include "base/map.h"
#include "input/input.h"
#include "predict/ptx/lexer.h"
#include "predict/ptx/types.h"

enum { RF_PTX_MAX_DECLARATIONS = 500000, RF_PTX_MAX_PARAMETERS = 8192 };

/* A variable, a parameter or a run of registers. */
typedef struct rf_declaration {
    rf_str name;
    rf_space space; /* RF_GENERIC for registers */
    rf_type type;
    uint32_t alignment;
    uint32_t registers; /* 8 of %r<8>; otherwise 0 */
    uint64_t bytes;     /* 0 for an array of no stated size */
    bool is_array, is_pointer;
    rf_str initialiser; /* the text after '='; empty if there is none */
} rf_declaration;

typedef struct rf_function {
    rf_str name;
    uint32_t unit;
    bool is_kernel;
    size_t first, results, parameters; /* in `declarations`, the results first */
    roof_shape required_block;         /* .reqntid; zeros if there is none */
    roof_shape cluster;                /* .reqnctapercluster; ones if there is none */
    uint32_t most_threads, most_registers, least_blocks; /* 0 if not stated */
    rf_lexer body;                                       /* at its '{' */
} rf_function;

typedef struct rf_source_file {
    uint32_t unit, number;
    rf_str path;
} rf_source_file;

/* One compiler's output, from its `.version`. A dump of an executable has several. */
typedef struct rf_ptx_unit {
    rf_str target;      /* "sm_90a" */
    int32_t capability; /* 90 */
    rf_str text;
} rf_ptx_unit;

/* It points into the input. */
typedef struct rf_module {
    const roof_input *input;
    RF_VECTOR(rf_ptx_unit) units;
    RF_VECTOR(rf_function) functions; /* those with a body */
    RF_VECTOR(rf_declaration) declarations;
    RF_VECTOR(rf_source_file) files;
    rf_map names;              /* of variables and functions, scoped by unit */
    RF_VECTOR(size_t) meaning; /* by name: twice an index, plus 1 for a function */
} rf_module;

/* Free the module even if this fails. */
roof_status rf_module_read(const roof_input *input, rf_module *module, roof_error *error);
void rf_module_free(rf_module *module);

/* NULL if there is none. */
const rf_function *rf_module_function(const rf_module *module, uint32_t unit, rf_str name);
const rf_declaration *rf_module_variable(const rf_module *module, uint32_t unit, rf_str name);

/* Empty if the unit has no such `.file`. */
rf_str rf_module_file(const rf_module *module, uint32_t unit, uint32_t number);

/* A declaration is read in two parts, since one list of directives may serve several names. */
roof_status rf_declaration_kind(rf_lexer *lexer, rf_declaration *kind);
roof_status rf_declaration_name(rf_lexer *lexer, rf_declaration *declaration);

/* A key for an rf_map that holds the names of many scopes. */
typedef struct rf_scoped_name {
    char bytes[252];
    uint32_t length;
} rf_scoped_name;

rf_str rf_scoped(rf_scoped_name *key, uint32_t scope, rf_str name);

#endif
