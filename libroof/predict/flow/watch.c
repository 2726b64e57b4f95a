/* For each loop, the registers and comparisons that say how many more trips will be alike. */
#include "predict/flow/flow.h"

enum { MOST_STEPS = 64 }; /* back from a register, in deciding that it is linear */

typedef struct watcher {
    rf_flow *flow;
    rf_loop *loop;
    uint32_t *watch_of; /* by value: its latest place in `watches`, plus 1 */
    size_t work;
} watcher;

static bool is_inside(const watcher *w, uint32_t instruction) {
    return rf_in_span(w->loop->blocks, w->flow->block_of[instruction]);
}

static uint32_t writers_inside(watcher *w, uint32_t value) {
    rf_span writers = w->flow->values[value].writers;
    uint32_t count = 0;
    for (uint32_t i = writers.first; i < writers.end; i++)
        count += is_inside(w, w->flow->writers[i]);
    w->work += writers.end - writers.first;
    return count;
}

static bool keeps_linear(const rf_instruction *instruction) {
    static const bool linear[RF_OPCODE_COUNT] = {
        [RF_OP_MOV] = 1, [RF_OP_ADD] = 1, [RF_OP_SUB] = 1, [RF_OP_MUL] = 1,  [RF_OP_MAD] = 1,
        [RF_OP_SHL] = 1, [RF_OP_CVT] = 1, [RF_OP_NEG] = 1, [RF_OP_CVTA] = 1,
    };
    return linear[instruction->opcode] && !rf_is_real(instruction->type) &&
           !rf_is_real(instruction->source_type);
}

static bool is_linear(watcher *w, uint32_t value) {
    const rf_program *program = w->flow->program;
    uint32_t seen[MOST_STEPS] = {value};
    size_t count = 1;
    for (size_t at = 0; at < count; at++) {
        rf_span writers = w->flow->values[seen[at]].writers;
        w->work += writers.end - writers.first;
        for (uint32_t i = writers.first; i < writers.end; i++) {
            const rf_instruction *writer = &program->code.items[w->flow->writers[i]];
            if (!is_inside(w, w->flow->writers[i]))
                continue;
            if (!keeps_linear(writer) || count + writer->inputs > MOST_STEPS)
                return false;
            for (uint32_t k = 0; k < writer->inputs; k++) {
                size_t place = 0;
                for (seen[count] = rf_input(program, writer, k); seen[place] != seen[count];)
                    place++;
                count += place == count;
            }
        }
    }
    return true;
}

/* Its place among the loop's watches, or RF_NONE if the loop does not change it. */
static uint32_t watch(watcher *w, uint32_t value, bool only_if_carried) {
    rf_flow *flow = w->flow;
    if (w->watch_of[value] > w->loop->watches.first)
        return w->watch_of[value] - 1 - w->loop->watches.first;
    uint32_t inside = writers_inside(w, value);
    /* Compilers write PTX from SSA form, where a carried value is also set before its loop. */
    bool carried = inside < flow->values[value].writers.end - flow->values[value].writers.first;
    if (value < RF_FIXED_VALUES || inside == 0 || (only_if_carried && !carried))
        return RF_NONE;
    rf_watch *added = rf_push(&flow->watches);
    if (!added) {
        flow->arena.failed = true;
        return RF_NONE;
    }
    *added = (rf_watch){value, carried, is_linear(w, value)};
    w->watch_of[value] = (uint32_t)flow->watches.count;
    return w->watch_of[value] - 1 - w->loop->watches.first;
}

static void watch_instruction(watcher *w, uint32_t index, bool directly_inside) {
    rf_flow *flow = w->flow;
    const rf_instruction *instruction = &flow->program->code.items[index];
    if (!flow->needs[index])
        return;
    w->loop->keeps_locals |= rf_stores(instruction) && instruction->space == RF_LOCAL &&
                             flow->needs[index] >> RF_NEED_GLOBAL & 1;
    const rf_operand *source =
        &flow->program->values.items[rf_input(flow->program, instruction, 0)];
    w->loop->reads_clock |= source->role == RF_SPECIAL && source->special == RF_CLOCK;
    w->loop->polls |= directly_inside && rf_family_of(instruction) == RF_MEMORY &&
                      (RF_HAS(instruction, POLLS) || instruction->opcode == RF_OP_ATOM);
    for (uint32_t i = 0; i < instruction->outputs; i++)
        if (flow->values[rf_output(flow->program, instruction, i)].needs)
            watch(w, rf_output(flow->program, instruction, i), true);
    if (!directly_inside || instruction->opcode != RF_OP_SETP || rf_is_real(instruction->type))
        return;
    rf_test test = {index};
    for (uint32_t i = 0; i < 2; i++)
        test.watches[i] = watch(w, rf_input(flow->program, instruction, i), false);
    rf_test *added = rf_push(&flow->tests);
    if (added)
        *added = test;
    flow->arena.failed |= !added;
}

roof_status rf_flow_watch(rf_flow *flow, roof_error *error) {
    const rf_program *program = flow->program;
    watcher w = {flow, NULL, rf_arena_new(&flow->arena, uint32_t, program->values.count), 0};
    for (uint32_t l = 0; l < flow->loop_count && !flow->arena.failed; l++) {
        w.loop = &flow->loops[l];
        w.loop->watches.first = (uint32_t)flow->watches.count;
        w.loop->tests.first = (uint32_t)flow->tests.count;
        for (uint32_t b = w.loop->blocks.first; b < w.loop->blocks.end; b++) {
            rf_span code = flow->blocks[b].code;
            for (uint32_t i = code.first; i < code.end && w.work++ < RF_FLOW_MAX_WORK; i++)
                watch_instruction(&w, i, flow->blocks[b].loop == l);
        }
        w.loop->watches.end = (uint32_t)flow->watches.count;
        w.loop->tests.end = (uint32_t)flow->tests.count;
        if (w.work >= RF_FLOW_MAX_WORK || flow->watches.count > RF_PTX_MAX_INSTRUCTIONS)
            return rf_fail_limit(error, program->module->input->name, program->kernel->body.line,
                                 "the kernel's loops are too tangled to analyse");
    }
    return ROOF_OK;
}
