/* What ptxas saves across instructions: it folds pairs into one, unrolls counted loops further,
 * and turns short branches into predicates. */
#include "predict/flow/flow.h"

enum {
    MOST_PREDICATED = 7, /* machine instructions */
    UNROLL = 4,
    MOST_UNROLLED = 256, /* machine instructions in a loop after unrolling */
    MOST_LINKS = 8,
    PROLOGUE = 3, /* machine instructions that load the stack pointer and descriptors */
};

static void scale(rf_lowered *lowered, float factor) {
    for (size_t i = 0; i < RF_UNIT_COUNT; i++)
        lowered->uses[i] *= factor;
    lowered->chain *= factor;
}

static bool is_logic(const rf_instruction *instruction) {
    return instruction->opcode >= RF_OP_AND && instruction->opcode <= RF_OP_NOT;
}

static bool is_sum(const rf_instruction *instruction) {
    return instruction->opcode == RF_OP_ADD || instruction->opcode == RF_OP_SUB;
}

static bool has_literal(const rf_program *program, const rf_instruction *instruction) {
    return rf_is_literal(program, rf_input(program, instruction, 1));
}

static bool is_free_move(const rf_flow *flow, const rf_instruction *move) {
    const rf_operand *source = &flow->program->values.items[rf_input(flow->program, move, 0)];
    if (source->role == RF_LITERAL)
        return rf_only_writer(flow, rf_output(flow->program, move, 0)) != NULL;
    return source->role == RF_REGISTER || source->special == RF_NTID ||
           source->special == RF_NCTAID;
}

/* Whether `reader` does the work of `writer` too: FFMA, IMAD, LEA, LOP3 or an address's offset. */
static bool absorbs(const rf_flow *flow, const rf_instruction *reader,
                    const rf_instruction *writer) {
    const rf_program *program = flow->program;
    uint32_t value = rf_output(program, writer, 0);
    bool only_reader = flow->values[value].readers == 1;
    if (rf_is_real(writer->type))
        return only_reader && writer->opcode == RF_OP_MUL && is_sum(reader) &&
               !RF_HAS(writer, ROUNDED) && !RF_HAS(reader, ROUNDED);
    if (writer->opcode == RF_OP_MUL)
        return is_sum(reader) && (only_reader || RF_HAS(writer, WIDE));
    if (writer->opcode == RF_OP_SHL)
        return is_sum(reader) && has_literal(program, writer);
    if (is_sum(writer) && has_literal(program, writer) && rf_family_of(reader) == RF_MEMORY)
        return rf_input(program, reader, 0) == value;
    return only_reader && ((is_logic(writer) && is_logic(reader)) ||
                           (is_sum(writer) && is_sum(reader) && writer->type.bits == 32));
}

static void fold_instruction(rf_flow *flow, uint32_t index, bool *absorbed) {
    const rf_program *program = flow->program;
    const rf_instruction *instruction = &program->code.items[index];
    uint32_t result = rf_output(program, instruction, 0);
    const rf_value_facts *value = &flow->values[result];
    if (rf_family_of(instruction) != RF_ARITHMETIC)
        return;
    /* A value that the next instruction replaces is as good as never read. */
    const rf_instruction *next = instruction + 1;
    bool replaced = instruction->opcode == RF_OP_MOV && next->guard == RF_NONE &&
                    rf_output(program, next, 0) == result &&
                    rf_is_literal(program, rf_input(program, instruction, 0)) &&
                    rf_family_of(next) != RF_ARITHMETIC;
    bool dead = instruction->outputs == 1 && (value->readers == 0 || replaced);
    if (dead || (instruction->opcode == RF_OP_MOV && is_free_move(flow, instruction)) ||
        (is_logic(instruction) && instruction->type.kind == RF_PREDICATE)) {
        scale(&flow->lowered[index], 0);
        flow->lowered[index].flops = 0;
    } else if (value->readers > 0 && rf_only_writer(flow, result) && !absorbed[index] &&
               !absorbed[value->reader] &&
               absorbs(flow, &program->code.items[value->reader], instruction)) {
        scale(&flow->lowered[index], 0);
        absorbed[value->reader] = true;
    }
    const rf_instruction *product = rf_only_writer(flow, rf_input(program, instruction, 1));
    if (is_sum(instruction) && product && product->opcode == RF_OP_MUL && RF_HAS(product, WIDE))
        flow->lowered[index] = (rf_lowered){.uses = {[RF_UNIT_ISSUE] = 1, [RF_UNIT_IMAD] = 1},
                                            .pipe = RF_UNIT_ALU,
                                            .chain = 1,
                                            .leader = RF_NONE};
}

/* The reciprocal behind an integer division is worked out once for a divisor that stays the same,
 * which leaves two products and their corrections. */
static void share_reciprocal(rf_flow *flow, uint32_t index, bool *inverted) {
    const rf_instruction *division = &flow->program->code.items[index];
    if ((division->opcode != RF_OP_DIV && division->opcode != RF_OP_REM) ||
        rf_is_real(division->type) || division->type.bits > 32)
        return;
    uint32_t divisor = rf_input(flow->program, division, 1);
    const rf_instruction *writer = rf_only_writer(flow, divisor);
    uint32_t loop = flow->blocks[flow->block_of[index]].loop;
    bool hoisted =
        writer && loop != RF_NONE &&
        !rf_in_span(flow->loops[loop].blocks, flow->block_of[writer - flow->program->code.items]);
    if (hoisted || (writer && inverted[divisor]))
        flow->lowered[index] =
            (rf_lowered){.uses = {[RF_UNIT_ISSUE] = 8, [RF_UNIT_ALU] = 5, [RF_UNIT_IMAD] = 3},
                         .pipe = RF_UNIT_ALU,
                         .chain = 7,
                         .leader = RF_NONE};
    inverted[divisor] = true;
}

static float size_of(const rf_flow *flow, rf_span blocks) {
    float size = 0;
    for (uint32_t b = blocks.first; b < blocks.end; b++)
        for (uint32_t i = flow->blocks[b].code.first; i < flow->blocks[b].code.end; i++)
            size += flow->lowered[i].uses[RF_UNIT_ISSUE];
    return size;
}

static void predicate(rf_flow *flow, uint32_t index) {
    const rf_basic_block *before = &flow->blocks[index - 1];
    rf_basic_block *block = &flow->blocks[index];
    const rf_instruction *code = flow->program->code.items;
    if (before->next != index || before->taken != index + 1 || block->next != index + 1 ||
        rf_family_of(&code[block->code.end - 1]) == RF_CONTROL || before->loop != block->loop ||
        size_of(flow, (rf_span){index, index + 1}) > MOST_PREDICATED)
        return;
    block->predicated = true;
    scale(&flow->lowered[before->code.end - 1], 0);
}

/* Whether the instruction adds a literal to a register that is carried from trip to trip. */
static bool is_literal_step(const rf_flow *flow, const rf_instruction *instruction) {
    const rf_program *program = flow->program;
    rf_span writers = flow->values[rf_input(program, instruction, 0)].writers;
    return is_sum(instruction) && !rf_is_real(instruction->type) &&
           has_literal(program, instruction) && writers.end - writers.first > 1;
}

/* The comparison that ends a loop after a count of trips that is known on entry, or NULL. */
static const rf_instruction *counted_test(const rf_flow *flow, const rf_loop *loop) {
    const rf_program *program = flow->program;
    const rf_instruction *code = program->code.items;
    uint32_t guard = code[flow->blocks[loop->blocks.end - 1].code.end - 1].guard;
    const rf_instruction *test = guard == RF_NONE ? NULL : rf_only_writer(flow, guard);
    for (uint32_t side = 0; test && test->opcode == RF_OP_SETP && side < 2; side++) {
        rf_span writers = flow->values[rf_input(program, test, side)].writers;
        for (uint32_t i = writers.first; i < writers.end && i < writers.first + MOST_LINKS; i++)
            if (rf_in_span(loop->blocks, flow->block_of[flow->writers[i]]) &&
                is_literal_step(flow, &code[flow->writers[i]]))
                return test;
    }
    return NULL;
}

static void unroll(rf_flow *flow, rf_loop *loop) {
    const rf_instruction *code = flow->program->code.items;
    for (uint32_t b = loop->blocks.first; b + 1 < loop->blocks.end; b++)
        if (!flow->blocks[b].predicated && !flow->blocks[b + 1].predicated)
            return;
    const rf_instruction *test = counted_test(flow, loop);
    bool unrolls = test && !RF_HAS(&code[flow->blocks[loop->blocks.first].code.first], NO_UNROLL);
    float size = size_of(flow, loop->blocks);
    while (unrolls && loop->unroll < UNROLL && 2 * size * (float)loop->unroll <= MOST_UNROLLED)
        loop->unroll *= 2;
    loop->unroll = loop->compiled_unroll ? loop->compiled_unroll : loop->unroll;
    for (uint32_t b = loop->blocks.first; b < loop->blocks.end; b++)
        for (uint32_t i = flow->blocks[b].code.first; i < flow->blocks[b].code.end; i++)
            if (&code[i] == test || code[i].opcode == RF_OP_BRA || is_literal_step(flow, &code[i]))
                scale(&flow->lowered[i], 1 / (float)loop->unroll);
}

void rf_flow_fold(rf_flow *flow) {
    uint32_t count = (uint32_t)flow->program->code.count;
    bool *absorbed = rf_arena_new(&flow->arena, bool, count);
    bool *inverted = rf_arena_new(&flow->arena, bool, flow->program->values.count);
    for (uint32_t i = 0; absorbed && inverted && i < count; i++) {
        if (flow->block_of[i] == RF_NONE)
            continue;
        share_reciprocal(flow, i, inverted);
        fold_instruction(flow, i, absorbed);
    }
    flow->lowered[0].uses[RF_UNIT_ISSUE] += PROLOGUE;
    for (uint32_t b = 1; b < flow->block_count; b++)
        predicate(flow, b);
    for (uint32_t l = 0; l < flow->loop_count; l++)
        unroll(flow, &flow->loops[l]);
}
