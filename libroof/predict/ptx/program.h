/* One kernel, decoded: a list of instructions over numbered values, with its calls inlined. */
#ifndef RF_PREDICT_PTX_PROGRAM_H
#define RF_PREDICT_PTX_PROGRAM_H

#include "predict/ptx/module.h"
#include "predict/ptx/opcodes.h"

enum {
    RF_PTX_MAX_INSTRUCTIONS = 250000, /* of a kernel and all that it calls */
    RF_PTX_MAX_TOKENS = 1000000,      /* operands, declarations and scopes, each */
    RF_PTX_MAX_OPERANDS = 1024,       /* of one instruction */
    RF_PTX_MAX_NESTING = 128,         /* braces and calls */
    RF_PTX_MAX_BUFFERS = 16384,
    RF_LOCAL_START = 0x10000, /* local addresses lie above those of the kernel's parameters */
};

#define RF_NONE UINT32_MAX

/* The values that every program starts with. */
enum {
    RF_ZERO,
    RF_SINK,  /* the operand _ */
    RF_CARRY, /* of add.cc and addc */
    /* Stand-ins through which a load depends on the stores before it. */
    RF_SHARED_CONTENTS,
    RF_LOCAL_CONTENTS,
    RF_FIXED_VALUES
};

typedef enum rf_special {
    RF_TID,
    RF_NTID,
    RF_CTAID,
    RF_NCTAID,
    RF_LANEID,
    RF_WARPID,
    RF_LANEMASK, /* its `bits` are a set of outcomes, as for a comparison */
    RF_DYNAMIC_SHARED_SIZE,
    RF_CLUSTERID,
    RF_NCLUSTERID,
    RF_CLUSTER_CTAID,
    RF_CLUSTER_NCTAID,
    RF_CLUSTER_CTARANK,
    RF_CLUSTER_NCTARANK,
    RF_CLOCK,              /* data, as a random generator's seed is, unless a loop waits for it */
    RF_UNMODELLED_SPECIAL, /* %smid and so on */
} rf_special;

typedef enum rf_operand_role { RF_REGISTER, RF_LITERAL, RF_SPECIAL } rf_operand_role;

typedef struct rf_operand {
    uint64_t bits; /* of a literal; the axis of a special register */
    rf_operand_role role;
    rf_special special;
    uint8_t width; /* in bits */
} rf_operand;

typedef struct rf_instruction {
    rf_str name;
    uint64_t suffixes;
    rf_opcode opcode;
    rf_space space; /* of its first address */
    rf_type type, source_type;
    uint8_t vector; /* 4 of .v4 or .x4 */
    bool guard_negated;
    uint16_t m, n, k; /* of a matrix; a texture's dimensions, and whether it has layers and faces */
    uint16_t outputs, inputs;
    uint32_t first;     /* in `uses`, the outputs first. An address is an input, its base. */
    uint32_t guard;     /* a value, or RF_NONE */
    uint32_t negated;   /* bit i is set for an input written !p */
    uint32_t target;    /* of a branch: an instruction */
    uint32_t frame;     /* the value that stands for the call parameter accessed, or RF_NONE */
    int64_t offsets[3]; /* of the addresses that are its first two inputs, and of a later one */
    uint32_t ptx_line;
    uint32_t file, line;             /* 0 without line information */
    uint32_t inner_file, inner_line; /* the same, or the place in a header that was inlined there */
} rf_instruction;

/* A variable in global or constant memory. */
typedef struct rf_placed {
    const rf_declaration *declaration;
    uint64_t address;
} rf_placed;

/* It points into the module. */
typedef struct rf_program {
    const rf_module *module;
    const rf_function *kernel;
    const struct rf_machine_code *machine_code; /* NULL unless the caller sets it after decoding */
    RF_VECTOR(rf_instruction) code;
    RF_VECTOR(uint32_t) uses;
    RF_VECTOR(rf_operand) values;
    RF_VECTOR(rf_placed) globals; /* item i is buffer i */
    RF_VECTOR(rf_placed) constants;
    uint64_t *parameter_offsets;
    uint64_t parameter_bytes, shared_bytes, constant_bytes;
    uint64_t dynamic_start; /* the address of dynamic shared memory */
    uint64_t local_bytes;   /* with the frames of calls */
    uint64_t grid_barrier;  /* the address of grid.sync()'s variable; 0 if there is none */
    rf_arena arena;
} rf_program;

/* Free the program even if this fails. */
roof_status rf_program_decode(const rf_module *module, const rf_function *kernel,
                              rf_program *program, roof_error *error);
void rf_program_free(rf_program *program);

/* Past the end these give RF_SINK and RF_ZERO, so that no malformed instruction reads astray. */
static inline uint32_t rf_output(const rf_program *program, const rf_instruction *instruction,
                                 uint32_t index) {
    return index < instruction->outputs ? program->uses.items[instruction->first + index] : RF_SINK;
}

static inline uint32_t rf_input(const rf_program *program, const rf_instruction *instruction,
                                uint32_t index) {
    return index < instruction->inputs
               ? program->uses.items[instruction->first + instruction->outputs + index]
               : RF_ZERO;
}

static inline rf_family rf_family_of(const rf_instruction *instruction) {
    return rf_opcodes[instruction->opcode].family;
}

/* Of an access to a texture or a surface, the inputs after its handle that place it. */
static inline uint32_t rf_coordinates(const rf_instruction *instruction) {
    return (uint32_t)instruction->m + instruction->n;
}

static inline const rf_declaration *rf_parameter(const rf_module *module,
                                                 const rf_function *function, size_t index) {
    return &module->declarations.items[function->first + function->results + index];
}

#endif
