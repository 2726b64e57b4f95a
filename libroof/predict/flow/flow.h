/* What can be said of a program before it runs: its blocks and loops, which of its values matter,
 * and what ptxas is likely to make of each instruction. */
#ifndef RF_PREDICT_FLOW_FLOW_H
#define RF_PREDICT_FLOW_FLOW_H

#include "device/precision.h"
#include "predict/flow/machine_code.h"
#include "predict/ptx/program.h"

enum { RF_FLOW_MAX_WORK = 30000000 }; /* blocks and instructions visited in finding loops */

/* Only a value that decides an address or a branch is ever worked out. */
typedef enum rf_need {
    RF_NEED_ALL,    /* for any address or predicate */
    RF_NEED_GLOBAL, /* for a global address or a branch */
    RF_NEED_COUNT
} rf_need;

typedef struct rf_span {
    uint32_t first, end;
} rf_span;

typedef enum rf_unit_kind {
    RF_UNIT_ISSUE,
    RF_UNIT_ALU,  /* integer sums, logic, comparisons */
    RF_UNIT_IMAD, /* integer products, on half of the FP32 lanes */
    RF_UNIT_FP32,
    RF_UNIT_FP64,
    RF_UNIT_FP16,
    RF_UNIT_SFU, /* special functions and conversions */
    RF_UNIT_LSU,
    RF_UNIT_COUNT
} rf_unit_kind;

/* Bytes of spill code for each thread, as ptxas counts them. */
typedef struct rf_spills {
    double stores, loads;
} rf_spills;

enum { RF_MAX_COPIES = 31 };

/* The round of each copy that the machine code has of a global load; see rf_machine_instruction. */
typedef struct rf_load_rounds {
    uint8_t copies; /* 0 if not known */
    uint8_t of[RF_MAX_COPIES];
} rf_load_rounds;

/* A barrier ends a block, as a branch does. */
typedef struct rf_basic_block {
    rf_span code;
    rf_span steps[RF_NEED_COUNT]; /* in `steps`: the instructions that a run must look at */
    uint32_t taken, next;         /* blocks, or RF_NONE */
    uint32_t loop;                /* the innermost one, or RF_NONE */
    bool predicated; /* short enough that ptxas drops the branch around it, in the block before */
    /* What the machine code has here, for one trip. The first counts nothing where that is not
     * known. */
    float compiled[RF_UNIT_COUNT];
    rf_spills spills;
    double reload_rounds; /* batches of its spill loads that wait for each other; 0 if not known */
    bool traps;           /* every path from it does, as after a failed assert */
    bool reports;         /* one branch leads to it, and it calls printf but stores nothing */
} rf_basic_block;

/* A register that is watched, to tell whether a loop's trips behave alike. */
typedef struct rf_watch {
    uint32_t value;
    bool carried; /* from trip to trip; otherwise just compared */
    bool linear;  /* only sums and products lead to it */
} rf_watch;

typedef struct rf_loop {
    rf_span blocks; /* the first is its head */
    uint32_t parent;
    rf_span watches;
    rf_span tests;            /* in `tests`: integer comparisons, as pairs of watches or RF_NONE */
    uint32_t unroll;          /* the trips that ptxas makes one */
    uint32_t compiled_unroll; /* the same, by the machine code; 0 if that does not say */
    bool keeps_locals;        /* it writes local memory that decides a branch or a global address */
    bool polls;               /* it reads memory that another thread is expected to change */
    bool reads_clock;
} rf_loop;

typedef struct rf_test {
    uint32_t instruction;
    uint32_t watches[2]; /* counted from the loop's first; RF_NONE for an unchanging operand */
} rf_test;

/* What one instruction of PTX becomes. */
typedef struct rf_lowered {
    float uses[RF_UNIT_COUNT]; /* machine instructions, all of them and by pipe */
    rf_unit_kind pipe;         /* of the dependent chain */
    float chain;               /* machine instructions from its inputs to its result */
    float flops;               /* for each active lane */
    float single_flops;        /* FP32 FLOPs that an FP64 division spends besides */
    float dense_fmas;          /* FP32 FMAs that read three different registers */
    float tensor_flops;        /* for the warp */
    rf_precision precision;
    uint32_t width;  /* bytes that a lane accesses; 0 if merged into `leader`'s access */
    uint32_t leader; /* an earlier instruction of the same block, or RF_NONE */
    int32_t shift;   /* from its own address to that of the merged access */
} rf_lowered;

typedef struct rf_value_facts {
    rf_span writers; /* in `writers` */
    uint32_t readers;
    uint32_t reader; /* the last instruction to read it */
    uint8_t needs;   /* bit i for rf_need i */
} rf_value_facts;

/* Blocks are in an order in which every edge leads forward, but for those to the head of a loop,
 * and a loop's blocks lie together. Lanes that run the earliest block first meet again as early as
 * they can. Everything lives in `arena`. */
typedef struct rf_flow {
    const rf_program *program;
    rf_basic_block *blocks;
    uint32_t block_count;
    rf_loop *loops; /* outer ones first */
    uint32_t loop_count;
    uint32_t *block_of; /* by instruction; RF_NONE if it cannot be reached */
    uint8_t *needs;     /* by instruction: whether its result is worked out */
    rf_lowered *lowered;
    uint32_t spill_width;   /* bytes of the machine code's usual local access; 0 if not known */
    rf_load_rounds *rounds; /* by instruction */
    rf_value_facts *values;
    uint32_t *writers, *steps;
    RF_VECTOR(rf_watch) watches;
    RF_VECTOR(rf_test) tests;
    rf_arena arena;
} rf_flow;

/* Free the flow even if this fails. */
roof_status rf_flow_analyse(const rf_program *program, rf_flow *flow, roof_error *error);
void rf_flow_free(rf_flow *flow);

/* Its passes, in order. Each leaves `arena.failed` set if memory ran out. */
roof_status rf_flow_order(rf_flow *flow, roof_error *error);
void rf_flow_slice(rf_flow *flow);
roof_status rf_flow_watch(rf_flow *flow, roof_error *error);
void rf_flow_lower(rf_flow *flow);
void rf_flow_merge(rf_flow *flow);
void rf_flow_match(rf_flow *flow);
void rf_flow_fold(rf_flow *flow);
void rf_flow_rescale(rf_flow *flow);

typedef struct rf_pressure {
    /* The most 32-bit registers that are live at once, plus what ptxas keeps for itself; -1 if
     * memory ran out. */
    int32_t registers;
    uint32_t
        block; /* where they are; of blocks that come close, the one that is deepest in loops */
} rf_pressure;

rf_pressure rf_flow_pressure(const rf_flow *flow);

static inline int32_t rf_flow_registers(const rf_flow *flow) {
    return rf_flow_pressure(flow).registers;
}

/* Adds them to the flow's program, which must then be analysed again. False if memory ran out. */
bool rf_add_spills(rf_program *program, rf_flow *flow, rf_spills spills);

/* The one instruction that writes a value, or NULL. */
static inline const rf_instruction *rf_only_writer(const rf_flow *flow, uint32_t value) {
    rf_span writers = flow->values[value].writers;
    return writers.end - writers.first == 1
               ? &flow->program->code.items[flow->writers[writers.first]]
               : NULL;
}

static inline bool rf_is_literal(const rf_program *program, uint32_t value) {
    return program->values.items[value].role == RF_LITERAL;
}

static inline bool rf_in_span(rf_span span, uint32_t index) {
    return index >= span.first && index < span.end;
}

static inline bool rf_is_atomic(const rf_instruction *instruction) {
    return instruction->opcode == RF_OP_ATOM || instruction->opcode == RF_OP_RED;
}

static inline bool rf_is_bulk(const rf_instruction *instruction) {
    return instruction->opcode == RF_OP_BULK_COPY || instruction->opcode == RF_OP_TENSOR_COPY;
}

static inline bool rf_is_copy(const rf_instruction *instruction) {
    return instruction->opcode == RF_OP_COPY || rf_is_bulk(instruction);
}

/* Whether it reads from global memory, if it reaches that at all. */
static inline bool rf_loads(const rf_instruction *instruction) {
    rf_opcode opcode = instruction->opcode;
    return opcode == RF_OP_LD || opcode == RF_OP_WMMA_LOAD || opcode == RF_OP_COPY ||
           (rf_is_bulk(instruction) && instruction->space != RF_GLOBAL);
}

/* Whether it writes to the space of its first address. */
static inline bool rf_stores(const rf_instruction *instruction) {
    return rf_family_of(instruction) == RF_MEMORY && instruction->opcode != RF_OP_LD &&
           instruction->opcode != RF_OP_LDMATRIX && instruction->opcode != RF_OP_WMMA_LOAD;
}

/* The stand-in values for the memory that an instruction may read or write. Returns how many. */
uint32_t rf_contents_of(const rf_instruction *instruction, uint32_t contents[2]);

#endif
