/* The machine instructions that ptxas makes of each instruction of PTX on its own. The counts are
 * those of its fast paths, read off the disassembly for sm_90. */
#include "predict/flow/flow.h"

typedef enum operand_class { I32 = 1, I64 = 2, F16 = 4, F32 = 8, F64 = 16 } operand_class;
enum { INT = I32 | I64, REAL = F16 | F32 | F64, ANY = INT | REAL };

typedef struct expansion {
    rf_opcode opcode;
    unsigned classes;
    uint64_t suffixes; /* all of these must be there */
    /* Machine instructions. `real` ones run in the pipe of the operands' precision. */
    float alu, imad, real, sfu, lsu, other;
    float chain, flops;
} expansion;

#define S RF_SUFFIX
/* The first row that fits is taken. With none, an instruction is one ALU operation a word. */
/* clang-format off */
static const expansion expansions[] = {
    {RF_OP_FMA, REAL, .real = 1, .chain = 1, .flops = 2},
    {RF_OP_MAD, REAL, .real = 1, .chain = 1, .flops = 2},
    {RF_OP_ADD, REAL, .real = 1, .chain = 1, .flops = 1},
    {RF_OP_SUB, REAL, .real = 1, .chain = 1, .flops = 1},
    {RF_OP_MUL, REAL, .real = 1, .chain = 1, .flops = 1},
    {RF_OP_ABS, F32, S(FTZ), .real = 1, .chain = 1}, {RF_OP_NEG, REAL}, {RF_OP_ABS, REAL},
    {RF_OP_SETP, F64, .real = 1, .chain = 1},
    {RF_OP_MIN, F64, .real = 1, .alu = 3, .chain = 2},
    {RF_OP_MAX, F64, .real = 1, .alu = 3, .chain = 2},
    {RF_OP_DIV, F32, S(APPROX), .real = 1, .sfu = 1, .alu = 1, .other = 2, .chain = 3, .flops = 1},
    {RF_OP_DIV, F32, S(FULL), .real = 1, .sfu = 0.5F, .alu = 0.5F, .other = 1, .chain = 3, .flops = 1},
    {RF_OP_DIV, F32, .real = 5, .sfu = 2, .other = 3, .chain = 9, .flops = 10},
    {RF_OP_DIV, F64, .real = 8, .sfu = 1, .alu = 3, .other = 4, .chain = 10, .flops = 15},
    {RF_OP_RCP, REAL, S(APPROX), .sfu = 1},
    {RF_OP_RCP, F32, .real = 3, .sfu = 1, .alu = 3, .other = 4, .chain = 10, .flops = 5},
    {RF_OP_RCP, F64, .real = 5, .sfu = 1, .alu = 2, .other = 3, .chain = 7, .flops = 10},
    {RF_OP_SQRT, REAL, S(APPROX), .sfu = 1},
    {RF_OP_SQRT, F32, .real = 4, .sfu = 1, .alu = 2, .other = 4, .chain = 8, .flops = 6},
    {RF_OP_SQRT, F64, .real = 8, .sfu = 1, .alu = 3, .other = 4, .chain = 10, .flops = 13},
    {RF_OP_RSQRT, ANY, S(FTZ), .sfu = 1}, {RF_OP_EX2, ANY, S(FTZ), .sfu = 1},
    {RF_OP_LG2, ANY, S(FTZ), .sfu = 1}, {RF_OP_EX2, F16, .sfu = 1}, {RF_OP_TANH, ANY, .sfu = 1},
    {RF_OP_RSQRT, F64, .real = 5, .sfu = 1, .alu = 2, .other = 3, .chain = 6, .flops = 8},
    /* A test for subnormal numbers, and two scalings that are predicated off. */
    {RF_OP_RSQRT, F32, .sfu = 1, .alu = 1, .other = 2, .chain = 4},
    {RF_OP_EX2, F32, .sfu = 1, .alu = 1, .other = 2, .chain = 4},
    {RF_OP_LG2, F32, .sfu = 1, .alu = 1, .other = 2, .chain = 4},
    {RF_OP_SIN, ANY, .real = 1, .sfu = 1, .chain = 1, .flops = 1},
    {RF_OP_COS, ANY, .real = 1, .sfu = 1, .chain = 1, .flops = 1},
    /* Sums go to whichever of the two integer pipes is free. */
    {RF_OP_ADD, I32, .alu = 0.6F, .imad = 0.4F, .chain = 1},
    {RF_OP_SUB, I32, .alu = 0.6F, .imad = 0.4F, .chain = 1},
    {RF_OP_SHL, I32, .alu = 0.2F, .imad = 0.8F, .chain = 1},
    {RF_OP_MOV, I32 | F32 | F16, .alu = 0.5F, .imad = 0.5F, .chain = 1},
    {RF_OP_ADD, I64, .alu = 1.5F, .imad = 0.5F, .chain = 2},
    {RF_OP_SUB, I64, .alu = 1.5F, .imad = 0.5F, .chain = 2},
    {RF_OP_MUL, I32, .imad = 1, .chain = 1}, {RF_OP_MAD, I32, .imad = 1, .chain = 1},
    {RF_OP_MUL, I64, S(HI), .imad = 5, .alu = 3, .chain = 5},
    {RF_OP_MUL, I64, .imad = 3, .alu = 1, .chain = 3},
    {RF_OP_MAD, I64, .imad = 3, .alu = 1, .chain = 3},
    {RF_OP_DP4A, ANY, .imad = 1, .chain = 1}, {RF_OP_DP2A, ANY, .imad = 1, .chain = 1},
    {RF_OP_DIV, I32, .alu = 11, .imad = 6, .sfu = 3, .chain = 14},
    {RF_OP_REM, I32, .alu = 9, .imad = 6, .sfu = 3, .chain = 13},
    {RF_OP_DIV, I64, .alu = 45, .imad = 30, .sfu = 3, .other = 4, .chain = 50},
    {RF_OP_REM, I64, .alu = 45, .imad = 30, .sfu = 3, .other = 4, .chain = 50},
    {RF_OP_POPC, I64, .sfu = 2, .alu = 1, .chain = 1}, {RF_OP_POPC, I32, .sfu = 1},
    {RF_OP_CLZ, INT, .sfu = 1, .alu = 1, .chain = 1},
    {RF_OP_BFIND, INT, .sfu = 1}, {RF_OP_BREV, INT, .sfu = 1},
    {RF_OP_SHFL, ANY, .lsu = 1}, {RF_OP_MOVMATRIX, ANY, .lsu = 1}, {RF_OP_MBARRIER, ANY, .lsu = 1},
    {RF_OP_MATCH, ANY, .lsu = 1}, {RF_OP_REDUX, ANY, .lsu = 1},
    {RF_OP_CVTA, ANY}, {RF_OP_POLICY, ANY},
};
/* clang-format on */

static operand_class class_of(rf_type type) {
    if (!rf_is_real(type))
        return type.bits > 32 ? I64 : I32;
    unsigned bits = type.bits / type.parts;
    return bits == 64 ? F64 : bits == 32 ? F32 : F16;
}

static expansion conversion(const rf_instruction *instruction) {
    operand_class to = class_of(instruction->type);
    operand_class from = class_of(instruction->source_type);
    if ((to | from) == F32 && RF_HAS(instruction, SAT)) /* a suffix of the instruction before */
        return (expansion){0};
    if (((to | from) & REAL) == 0) {
        bool extends = instruction->source_type.kind == RF_SIGNED &&
                       instruction->type.bits > instruction->source_type.bits;
        return (expansion){.alu = (float)extends, .chain = (float)extends};
    }
    if ((to | from) == (F16 | F32) || (from == I32 && to == F32))
        return (expansion){.alu = 1, .chain = 1};
    return (expansion){.sfu = 1};
}

static expansion expand(const rf_instruction *instruction) {
    operand_class class = class_of(instruction->type);
    if (RF_HAS(instruction, MADE_UP))
        return (expansion){0};
    if (instruction->opcode == RF_OP_CVT)
        return conversion(instruction);
    for (const expansion *row = expansions; row < expansions + RF_COUNT(expansions); row++)
        if (row->opcode == instruction->opcode && (row->classes & class) &&
            (instruction->suffixes & row->suffixes) == row->suffixes)
            return *row;
    if (rf_family_of(instruction) == RF_MEMORY) {
        /* Parameters and constants are operands, or are loaded once for several uses. */
        if (instruction->space == RF_PARAMETER || instruction->space == RF_CONSTANT)
            return (expansion){.other = instruction->space == RF_PARAMETER ? 1 : 0.5F};
        return (expansion){.lsu = instruction->space == RF_FRAME ? 0 : 1};
    }
    if (rf_family_of(instruction) == RF_SIGNAL || instruction->opcode == RF_OP_TCGEN05_LOAD)
        return (expansion){.lsu = 1};
    if (rf_family_of(instruction) != RF_ARITHMETIC)
        return (expansion){.other = 1, .chain = 1};
    float words = class & (I64 | F64) ? 2 : 1;
    return (expansion){.alu = words, .chain = words};
}

static rf_precision matrix_precision(rf_type type) {
    if (!rf_is_real(type))
        return RF_INT8;
    if (type.kind == RF_BRAIN_FLOAT)
        return type.bits == 32 ? RF_TF32 : RF_BF16;
    return type.bits == 64 ? RF_FP64 : type.bits == 8 ? RF_FP8 : type.bits == 4 ? RF_FP4 : RF_FP16;
}

static void lower_matrix(const rf_instruction *instruction, rf_lowered *lowered) {
    /* A warp does a quarter of its group's product, and the zeros of a sparse one are skipped. */
    float parts = (instruction->opcode == RF_OP_WGMMA ? 4.F : 1.F) *
                  (RF_HAS(instruction, SPARSE) ? 2.F : 1.F);
    lowered->tensor_flops =
        2.F * (float)instruction->m * (float)instruction->n * (float)instruction->k / parts;
    /* In Volta's FP16 m8n8k4, each quarter of the warp does a product of its own. */
    if (instruction->opcode == RF_OP_MMA && instruction->k == 4 &&
        instruction->source_type.bits == 16)
        lowered->tensor_flops *= 4;
    lowered->precision = matrix_precision(instruction->source_type);
    lowered->uses[RF_UNIT_ISSUE] = instruction->opcode == RF_OP_WMMA ? 2 : 1;
}

static bool reads_three_registers(const rf_program *program, const rf_instruction *instruction) {
    for (uint32_t i = 0; i < 3; i++)
        if (rf_is_literal(program, rf_input(program, instruction, i)) ||
            rf_input(program, instruction, i) == rf_input(program, instruction, (i + 1) % 3))
            return false;
    return true;
}

static rf_lowered lower(const rf_program *program, const rf_instruction *instruction) {
    expansion e = expand(instruction);
    /* A thread's or a block's index is fetched by the load/store unit, often two at once. */
    if (program->values.items[rf_input(program, instruction, 0)].role == RF_SPECIAL)
        e = (expansion){.lsu = 0.5F, .other = 0.5F, .chain = 4};
    operand_class class = class_of(instruction->type);
    rf_unit_kind real = class == F64 ? RF_UNIT_FP64 : class == F16 ? RF_UNIT_FP16 : RF_UNIT_FP32;
    rf_lowered lowered = {
        .uses = {[RF_UNIT_ISSUE] = e.alu + e.imad + e.real + e.sfu + e.lsu + e.other,
                 [RF_UNIT_ALU] = e.alu,
                 [RF_UNIT_IMAD] = e.imad,
                 [RF_UNIT_SFU] = e.sfu,
                 [RF_UNIT_LSU] = e.lsu},
        .pipe = e.real > 0 ? real : RF_UNIT_ALU,
        .chain = e.chain,
        .flops = e.flops * (float)instruction->type.parts,
        .precision = class == F64   ? RF_FP64
                     : class == F16 ? RF_FP16
                                    : RF_FP32,
        .leader = RF_NONE,
    };
    lowered.uses[real] = e.real;
    if (class == F32 && instruction->type.parts == 2) /* one instruction, two turns of the pipe */
        lowered.uses[real] *= 2;
    if (instruction->opcode == RF_OP_TCGEN05_MMA)
        lowered.precision = matrix_precision(instruction->source_type);
    lowered.single_flops = instruction->opcode == RF_OP_DIV && class == F64 ? 2 : 0;
    bool is_fma = class == F32 && instruction->opcode == RF_OP_FMA;
    lowered.dense_fmas = is_fma && reads_three_registers(program, instruction) ? 1 : 0;
    if (rf_family_of(instruction) == RF_MEMORY) {
        lowered.width = rf_type_bytes(instruction->type) * instruction->vector;
        lowered.width = lowered.width > 32 ? 32 : lowered.width;
    }
    if (instruction->opcode >= RF_OP_MMA && instruction->opcode <= RF_OP_WGMMA)
        lower_matrix(instruction, &lowered);
    return lowered;
}

void rf_flow_lower(rf_flow *flow) {
    const rf_program *program = flow->program;
    flow->lowered = rf_arena_new(&flow->arena, rf_lowered, program->code.count);
    for (size_t i = 0; flow->lowered && i < program->code.count; i++)
        flow->lowered[i] = lower(program, &program->code.items[i]);
}
