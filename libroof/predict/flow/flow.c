#include "predict/flow/flow.h"

static void visit_operands(rf_flow *flow, uint32_t index, bool store) {
    const rf_program *program = flow->program;
    const rf_instruction *instruction = &program->code.items[index];
    uint32_t contents[2];
    uint32_t count = rf_stores(instruction) ? rf_contents_of(instruction, contents) : 0;
    for (uint32_t i = 0; i < instruction->outputs + count; i++) {
        uint32_t value = i < count ? contents[i] : rf_output(program, instruction, i - count);
        if (store)
            flow->writers[flow->values[value].writers.end] = index;
        flow->values[value].writers.end++;
    }
    for (uint32_t i = 0; store && i <= instruction->inputs; i++) {
        uint32_t value =
            i < instruction->inputs ? rf_input(program, instruction, i) : instruction->guard;
        if (value != RF_NONE) {
            flow->values[value].readers++;
            flow->values[value].reader = index;
        }
    }
}

static void link_values(rf_flow *flow) {
    const rf_program *program = flow->program;
    flow->values = rf_arena_new(&flow->arena, rf_value_facts, program->values.count);
    flow->writers =
        rf_arena_new(&flow->arena, uint32_t, program->uses.count + 2 * program->code.count);
    for (int pass = 0; pass < 2 && !flow->arena.failed; pass++) {
        for (uint32_t i = 0; i < program->code.count; i++)
            if (flow->block_of[i] != RF_NONE)
                visit_operands(flow, i, pass == 1);
        for (uint32_t i = 0, total = 0; pass == 0 && i < program->values.count; i++) {
            uint32_t count = flow->values[i].writers.end;
            flow->values[i].writers = (rf_span){total, total};
            total += count;
        }
    }
}

roof_status rf_flow_analyse(const rf_program *program, rf_flow *flow, roof_error *error) {
    static void (*const before[])(rf_flow *) = {link_values, rf_flow_slice};
    static void (*const after[])(rf_flow *) = {rf_flow_lower, rf_flow_merge, rf_flow_match,
                                               rf_flow_fold, rf_flow_rescale};
    *flow = (rf_flow){.program = program};
    RF_TRY(rf_flow_order(flow, error));
    for (size_t i = 0; i < RF_COUNT(before) && !flow->arena.failed; i++)
        before[i](flow);
    if (!flow->arena.failed)
        RF_TRY(rf_flow_watch(flow, error));
    for (size_t i = 0; i < RF_COUNT(after) && !flow->arena.failed; i++)
        after[i](flow);
    if (flow->arena.failed)
        return rf_fail_memory(error);
    return ROOF_OK;
}

void rf_flow_free(rf_flow *flow) {
    free(flow->watches.items);
    free(flow->tests.items);
    rf_arena_free(&flow->arena);
}

uint32_t rf_contents_of(const rf_instruction *instruction, uint32_t contents[2]) {
    if (rf_family_of(instruction) != RF_MEMORY || RF_HAS(instruction, SPILL))
        return 0;
    uint32_t count = 0;
    if (instruction->frame != RF_NONE) {
        contents[count++] = instruction->frame;
        return count;
    }
    if (instruction->space == RF_SHARED || instruction->space == RF_GENERIC)
        contents[count++] = RF_SHARED_CONTENTS;
    if (instruction->space == RF_LOCAL || instruction->space == RF_GENERIC)
        contents[count++] = RF_LOCAL_CONTENTS;
    return count;
}
