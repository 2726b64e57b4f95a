/* An estimate of a kernel's registers, for when ptxas is not there to ask. */
#include "predict/flow/flow.h"

enum { RESERVED = 8, FEWEST = 16, MOST = 255 };

typedef struct lifetimes {
    const rf_flow *flow;
    rf_span *of;      /* by value, as positions in the order of the blocks */
    uint32_t *starts; /* by block */
} lifetimes;

/* A value that enters a loop lives to the loop's end. */
static void touch(lifetimes *l, uint32_t value, uint32_t block, uint32_t position) {
    const rf_flow *flow = l->flow;
    if (value == RF_NONE || value < RF_FIXED_VALUES)
        return;
    rf_span *life = &l->of[value];
    if (life->end == 0)
        life->first = position;
    life->end = position + 1 > life->end ? position + 1 : life->end;
    uint32_t loop = flow->blocks[block].loop;
    for (int depth = 0; loop != RF_NONE && depth < RF_PTX_MAX_NESTING; depth++) {
        rf_span blocks = flow->loops[loop].blocks;
        if (l->starts[blocks.first] > life->first && l->starts[blocks.end] > life->end)
            life->end = l->starts[blocks.end];
        loop = flow->loops[loop].parent;
    }
}

/* Parameters, predicates and folded results take no register of their own. */
static int32_t words_of(const rf_flow *flow, uint32_t value) {
    const rf_operand *operand = &flow->program->values.items[value];
    const rf_instruction *writer = rf_only_writer(flow, value);
    if (operand->role != RF_REGISTER || operand->width == 1)
        return 0;
    if (writer && (writer->space == RF_PARAMETER || writer->opcode == RF_OP_CVTA ||
                   writer->opcode == RF_OP_MOV))
        return 0;
    return operand->width > 32 ? 2 : 1;
}

static void count_changes(lifetimes *l, int32_t *change) {
    const rf_flow *flow = l->flow;
    const rf_program *program = flow->program;
    for (uint32_t b = 0; b < flow->block_count; b++)
        l->starts[b + 1] = l->starts[b] + flow->blocks[b].code.end - flow->blocks[b].code.first;
    for (uint32_t b = 0, position = 0; b < flow->block_count; b++) {
        for (uint32_t i = flow->blocks[b].code.first; i < flow->blocks[b].code.end; i++) {
            const rf_instruction *instruction = &program->code.items[i];
            for (uint32_t k = 0; k < (uint32_t)instruction->outputs + instruction->inputs; k++)
                touch(l, program->uses.items[instruction->first + k], b, position);
            position++;
        }
    }
    for (uint32_t value = 0; value < program->values.count; value++) {
        if (l->of[value].end == 0)
            continue;
        change[l->of[value].first] += words_of(flow, value);
        change[l->of[value].end - 1] -= words_of(flow, value);
    }
}

static double claim_of(const rf_flow *flow, uint32_t block) {
    double depth = 0;
    for (uint32_t l = flow->blocks[block].loop; l != RF_NONE && depth < 8;
         l = flow->loops[l].parent)
        depth++;
    return (double)(flow->blocks[block].code.end - flow->blocks[block].code.first) * pow(16, depth);
}

static rf_pressure find_peak(lifetimes *l, int32_t *live) {
    const rf_flow *flow = l->flow;
    count_changes(l, live);
    rf_pressure peak = {live[0]};
    for (uint32_t i = 1; i < l->starts[flow->block_count]; i++) {
        live[i] += live[i - 1];
        peak.registers = live[i] > peak.registers ? live[i] : peak.registers;
    }
    double best = 0;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        for (uint32_t i = l->starts[b]; i < l->starts[b + 1]; i++) {
            if (4 * live[i] < 3 * peak.registers)
                continue;
            double claim = claim_of(flow, b);
            peak.block = claim > best ? b : peak.block;
            best = fmax(best, claim);
            break;
        }
    }
    peak.registers = (int32_t)fmin(fmax(peak.registers + RESERVED, FEWEST), MOST);
    return peak;
}

rf_pressure rf_flow_pressure(const rf_flow *flow) {
    rf_arena arena = {0};
    lifetimes l = {flow, rf_arena_new(&arena, rf_span, flow->program->values.count),
                   rf_arena_new(&arena, uint32_t, flow->block_count + 1)};
    int32_t *change = rf_arena_new(&arena, int32_t, flow->program->code.count);
    rf_pressure peak = arena.failed ? (rf_pressure){-1} : find_peak(&l, change);
    rf_arena_free(&arena);
    return peak;
}
