/* What the parts of rf_program_decode() share. */
#ifndef RF_PREDICT_PTX_DECODER_H
#define RF_PREDICT_PTX_DECODER_H

#include "predict/ptx/program.h"

typedef enum rf_symbol_kind {
    RF_SYMBOL_VALUE,     /* a register, or the address of a variable */
    RF_SYMBOL_REGISTERS, /* %r<8>, whose members become symbols when first used */
    RF_SYMBOL_LABEL,
} rf_symbol_kind;

typedef struct rf_ptx_symbol {
    rf_symbol_kind kind;
    uint32_t index; /* a value, a count of registers, or an instruction */
    uint32_t frame; /* as in rf_instruction */
    uint8_t width;
    uint8_t parts; /* of a vector register, which are the values from `index` on; otherwise 0 */
    rf_space space;
    rf_str targets; /* the text after .branchtargets */
} rf_ptx_symbol;

/* A branch whose label may be yet to come. */
typedef struct rf_jump {
    uint32_t instruction, scope;
    rf_str label;
} rf_jump;

typedef struct rf_decoder {
    rf_program *program;
    rf_lexer lexer;
    roof_error *error;
    rf_map names; /* scoped; scope 0 is the module */
    RF_VECTOR(rf_ptx_symbol) symbols;
    RF_VECTOR(uint32_t) parents; /* by scope */
    rf_map literals;
    RF_VECTOR(uint32_t) literal_values;
    RF_VECTOR(rf_jump) jumps;
    const rf_function *callers[RF_PTX_MAX_NESTING];
    uint32_t scope, nesting, calls;
    size_t text_read;
    uint32_t dynamic_shared; /* the literal for its address, which is known only at the end */
    uint64_t frame_top;
    uint32_t home_file, file, line, inner_file, inner_line;
    bool no_unroll;
} rf_decoder;

/* symbols.c */

roof_status rf_scope_open(rf_decoder *decoder, uint32_t parent);
roof_status rf_symbol_define(rf_decoder *decoder, rf_str name, rf_ptx_symbol symbol);

/* Looks outwards from `scope`. NULL if the name is not there; valid until the next definition. */
const rf_ptx_symbol *rf_symbol_find(const rf_decoder *decoder, uint32_t scope, rf_str name);

/* A name in an operand: a symbol, a special register or one of the module's. */
roof_status rf_symbol_resolve(rf_decoder *decoder, rf_str name, rf_ptx_symbol *symbol);

/* Gives a variable its address, or registers their names, in the current scope. */
roof_status rf_declare(rf_decoder *decoder, const rf_declaration *declaration);
roof_status rf_declare_parameters(rf_decoder *decoder);

roof_status rf_value_add(rf_decoder *decoder, rf_operand operand, uint32_t *value);
roof_status rf_value_literal(rf_decoder *decoder, uint64_t bits, uint32_t *value);

/* Fails once `count` of `what` is too many. */
roof_status rf_decoder_room(const rf_decoder *decoder, size_t count, size_t most, const char *what);

/* operands.c */

/* An instruction with no guard or operands, at the current source line. */
rf_instruction rf_instruction_begin(const rf_decoder *decoder, rf_str name, uint32_t ptx_line);
roof_status rf_instruction_use(rf_decoder *decoder, rf_instruction *instruction, uint32_t value,
                               bool output);
roof_status rf_instruction_emit(rf_decoder *decoder, const rf_instruction *instruction);

/* One register, literal or name. */
roof_status rf_read_value(rf_decoder *decoder, rf_type type, rf_ptx_symbol *symbol);

/* All the operands, and the ';'. */
roof_status rf_read_operands(rf_decoder *decoder, rf_instruction *instruction);

/* body.c and calls.c */

roof_status rf_read_block(rf_decoder *decoder);
roof_status rf_read_call(rf_decoder *decoder, rf_instruction *instruction);

/* The label that `ret` jumps to in an inlined function. No name in PTX has a space. */
#define RF_RETURN_LABEL " return"

#endif
