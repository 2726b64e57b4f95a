/* The backward slice from addresses and predicates. The rest of a kernel, which is most of its
 * arithmetic, is counted without being worked out. */
#include "predict/flow/flow.h"

enum { ALL = 1 << RF_NEED_ALL, BOTH = ALL | 1 << RF_NEED_GLOBAL };

typedef struct slicer {
    rf_flow *flow;
    uint32_t *stack;
    size_t depth;
} slicer;

/* A value's needs grow at most twice, which bounds the stack. */
static void need(slicer *s, uint32_t value, uint8_t needs) {
    if (value == RF_NONE || value == RF_SINK || (s->flow->values[value].needs & needs) == needs)
        return;
    s->flow->values[value].needs |= needs;
    s->stack[s->depth++] = value;
}

static void need_instruction(slicer *s, uint32_t index, uint8_t needs) {
    const rf_program *program = s->flow->program;
    const rf_instruction *instruction = &program->code.items[index];
    if ((s->flow->needs[index] & needs) == needs)
        return;
    s->flow->needs[index] |= needs;
    need(s, instruction->guard, needs);
    bool follows = rf_family_of(instruction) != RF_OPAQUE && rf_family_of(instruction) != RF_SIGNAL;
    for (uint32_t i = 0; follows && i < instruction->inputs; i++)
        need(s, rf_input(program, instruction, i), needs);
    uint32_t contents[2];
    for (uint32_t i = rf_contents_of(instruction, contents); instruction->outputs > 0 && i > 0; i--)
        need(s, contents[i - 1], needs);
    /* The bytes of a parameter whose address is taken may be reached as local memory. */
    if (instruction->frame != RF_NONE && rf_family_of(instruction) != RF_MEMORY)
        need(s, instruction->frame, needs);
}

/* Why a run must look at the instruction even if its result is of no use. */
static uint8_t own_needs(const rf_instruction *instruction) {
    if (rf_family_of(instruction) == RF_CONTROL || instruction->opcode == RF_OP_MAP_REPLACE ||
        instruction->opcode == RF_OP_MAP_COPY)
        return BOTH;
    if (rf_family_of(instruction) == RF_SIGNAL)
        return ALL;
    if (rf_family_of(instruction) != RF_MEMORY || instruction->space == RF_PARAMETER ||
        instruction->space == RF_FRAME)
        return instruction->guard == RF_NONE ? 0 : ALL;
    bool global = instruction->space == RF_GLOBAL || instruction->space == RF_GENERIC;
    return global || rf_is_copy(instruction) ? BOTH : ALL;
}

/* After the source come a size or coordinates, and then what concerns shared memory. */
static bool places_bulk_copy(const rf_instruction *copy, uint32_t input) {
    size_t at = rf_str_find(copy->name, "d.");
    bool tensor = copy->opcode == RF_OP_TENSOR_COPY;
    uint32_t sizes = tensor && at != RF_NOT_FOUND ? (uint32_t)(copy->name.data[at - 1] - '0') : 1;
    bool stores_box = tensor && copy->space == RF_GLOBAL;
    return input <= sizes + !stores_box;
}

/* What a run needs an input for, if it looks at the instruction for `needs`. */
static uint8_t input_needs(const rf_instruction *instruction, uint32_t input, uint8_t needs) {
    rf_opcode opcode = instruction->opcode;
    bool last = input + 1 == instruction->inputs;
    if (opcode == RF_OP_BAR)
        return last && RF_HAS(instruction, RED) ? 0 : needs;
    if (opcode == RF_OP_TCGEN05_MMA)
        return input == 3 + (uint32_t)RF_HAS(instruction, SPARSE) ? needs : 0;
    if (rf_family_of(instruction) == RF_SIGNAL)
        return opcode != RF_OP_ASYNC_STORE || last ? needs : 0;
    if (rf_family_of(instruction) != RF_MEMORY)
        return 0;
    if (input == 0)
        return instruction->space == RF_SHARED ? ALL : needs;
    if (RF_HAS(instruction, TEXTURE))
        return input <= rf_coordinates(instruction) ? needs : 0;
    if (rf_is_bulk(instruction))
        return places_bulk_copy(instruction, input) ? needs : ALL;
    bool strided = opcode == RF_OP_WMMA_LOAD || opcode == RF_OP_WMMA_STORE;
    return opcode == RF_OP_COPY || (strided && last) ? needs : 0;
}

static void seed(slicer *s, const rf_instruction *instruction) {
    const rf_program *program = s->flow->program;
    uint8_t needs = own_needs(instruction);
    if (needs == 0)
        return;
    need(s, instruction->guard, needs);
    for (uint32_t i = 0; i < instruction->inputs; i++)
        need(s, rf_input(program, instruction, i), input_needs(instruction, i, needs));
}

static void list_steps(rf_flow *flow) {
    uint32_t count = 0;
    for (uint32_t pair = 0; pair < RF_NEED_COUNT * flow->block_count; pair++) {
        rf_basic_block *block = &flow->blocks[pair / RF_NEED_COUNT];
        uint32_t level = pair % RF_NEED_COUNT;
        block->steps[level].first = count;
        for (uint32_t i = block->code.first; i < block->code.end; i++) {
            const rf_instruction *instruction = &flow->program->code.items[i];
            bool wanted = (flow->needs[i] | own_needs(instruction)) >> level & 1;
            if (wanted && rf_family_of(instruction) != RF_CONTROL)
                flow->steps[count++] = i;
        }
        block->steps[level].end = count;
    }
}

void rf_flow_slice(rf_flow *flow) {
    const rf_program *program = flow->program;
    slicer s = {flow, rf_arena_new(&flow->arena, uint32_t, 2 * program->values.count), 0};
    flow->needs = rf_arena_new(&flow->arena, uint8_t, program->code.count);
    flow->steps = rf_arena_new(&flow->arena, uint32_t, RF_NEED_COUNT * program->code.count);
    if (flow->arena.failed)
        return;
    for (size_t i = 0; i < program->code.count; i++)
        if (flow->block_of[i] != RF_NONE)
            seed(&s, &program->code.items[i]);
    while (s.depth > 0) {
        const rf_value_facts *value = &flow->values[s.stack[--s.depth]];
        for (uint32_t i = value->writers.first; i < value->writers.end; i++)
            need_instruction(&s, flow->writers[i], value->needs);
    }
    list_steps(flow);
}
