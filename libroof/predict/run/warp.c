/* Control flow. Lanes wait at basic blocks, and the earliest block with any runs next. */
#include "predict/run/machine.h"

#define FOUR_BITS(lane) 1ULL << (lane), 2ULL << (lane), 4ULL << (lane), 8ULL << (lane)
const uint64_t rf_lane_bits[RF_WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                             FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                             FOUR_BITS(24), FOUR_BITS(28)};

static void copy_lanes(uint64_t *restrict to, const uint64_t *restrict from, uint64_t width) {
    RF_UNROLLED
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        to[lane] = from[lane] & width;
}

void rf_write(const rf_execution *e, uint32_t output, const rf_lanes *result) {
    const rf_program *program = e->machine->program;
    uint32_t value = rf_output(program, e->instruction, output);
    if (e->machine->slots[value] == 0)
        return;
    rf_lanes *to = rf_lanes_of(e->machine, e->warp, value);
    uint64_t width = rf_low_bits(program->values.items[value].width);
    if (e->mask == e->warp->live) {
        copy_lanes(to->of, result->of, width);
    } else {
        RF_EACH_LANE(lane, e->mask) {
            to->of[lane] = result->of[lane] & width;
        }
    }
    uint64_t written = rf_both_taints(e->mask);
    to->taint = (to->taint & ~written) | (result->taint & written);
}

uint32_t rf_truth(const rf_lanes *predicate, bool negated) {
    uint64_t lanes = 0;
    RF_UNROLLED
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        lanes |= (0 - (predicate->of[lane] & 1)) & rf_lane_bits[lane];
    return (uint32_t)(negated ? ~lanes : lanes);
}

void rf_note_taint(const rf_execution *e, uint64_t taint, bool address) {
    taint &= rf_both_taints(e->mask);
    if (taint & RF_TAINT_LOADED)
        e->machine->doubts[e->index] |= address ? RF_LOADED_ADDRESS : RF_LOADED_BRANCH;
    if (taint & RF_TAINT_UNMODELLED)
        e->machine->doubts[e->index] |= address ? RF_UNMODELLED_ADDRESS : RF_UNMODELLED_BRANCH;
}

rf_counts *rf_counts_of(const rf_execution *e, double *weight) {
    *weight = e->machine->weight * e->warp->weight;
    return e->machine->purpose == RF_TO_COUNT ? &e->machine->tally.counts[e->index] : NULL;
}

/* SplitMix64's finaliser. */
uint64_t rf_scramble(uint64_t key) {
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9U;
    key = (key ^ key >> 27) * 0x94D049BB133111EBU;
    return key ^ key >> 31;
}

rf_trace_note *rf_note_execution(const rf_execution *e) {
    rf_machine *machine = e->machine;
    if (machine->purpose != RF_TO_TRACE)
        return NULL;
    rf_trace_note *note = rf_push(&machine->notes);
    uint32_t lines = (uint32_t)machine->lines.count;
    if (note)
        *note = (rf_trace_note){e->index, {lines, lines}};
    machine->out_of_memory |= !note;
    return note;
}

/* The notes since the last event are this one's. */
static void record_event(rf_machine *machine, const rf_warp *warp, uint32_t block, bool bypassed) {
    if (machine->purpose != RF_TO_TRACE)
        return;
    size_t count = machine->events.count;
    rf_span notes = {count > 0 ? machine->events.items[count - 1].notes.end : 0,
                     (uint32_t)machine->notes.count};
    rf_trace_event *stored = rf_push(&machine->events);
    if (stored)
        *stored = (rf_trace_event){warp->index, block, (float)warp->weight, bypassed, notes};
    machine->out_of_memory |= !stored;
}

uint64_t rf_apply_guard(rf_execution *e) {
    if (e->instruction->guard == RF_NONE)
        return 0;
    const rf_lanes *guard = rf_lanes_of(e->machine, e->warp, e->instruction->guard);
    uint64_t taint = guard->taint & rf_both_taints(e->mask);
    e->mask &= rf_truth(guard, e->instruction->guard_negated);
    return taint;
}

static void step(rf_execution e, rf_need level) {
    rf_machine *machine = e.machine;
    const rf_execution all = e;
    uint64_t taint = rf_apply_guard(&e);
    rf_family family = rf_family_of(e.instruction);
    if (taint && (family == RF_MEMORY || machine->flow->lowered[e.index].flops > 0)) {
        rf_note_taint(&all, taint, false);
        e.warp->astray = true;
    }
    double weight;
    rf_counts *counts = e.mask == all.mask ? NULL : rf_counts_of(&e, &weight);
    if (counts)
        counts->disabled_lanes += weight * __builtin_popcount(all.mask & ~e.mask);
    bool needed = machine->flow->needs[e.index] >> level & 1;
    if (e.mask && family == RF_MEMORY)
        rf_access_memory(&e);
    else if (e.mask && e.instruction->opcode == RF_OP_FENCE)
        rf_note_execution(&e);
    else if (e.mask && family == RF_SIGNAL)
        rf_signal(&e);
    else if (e.mask && needed && family == RF_COLLECTIVE)
        rf_evaluate_collective(&e);
    else if (e.mask && needed)
        rf_evaluate(&e);
    for (uint32_t i = 0; taint && needed && i < e.instruction->outputs; i++)
        rf_lanes_of(machine, e.warp, rf_output(machine->program, e.instruction, i))->taint |= taint;
}

static void send(const rf_flow *flow, rf_warp *warp, uint32_t from, uint32_t to, uint32_t lanes) {
    if (lanes == 0)
        return;
    if (to <= from)
        warp->loops[flow->blocks[to].loop].again |= lanes;
    else
        warp->pending[to] |= lanes;
}

/* The lanes that take a branch, after those that loaded data keeps in a loop are made to leave. */
static uint32_t end_loop(const rf_execution *e, const rf_basic_block *block, uint32_t taken,
                         uint32_t tainted) {
    if (block->loop == RF_NONE)
        return taken;
    const rf_loop *loop = &e->machine->flow->loops[block->loop];
    bool taken_leaves = !rf_in_span(loop->blocks, block->taken);
    if (!taken_leaves && rf_in_span(loop->blocks, block->next))
        return taken;
    rf_loop_state *state = &e->warp->loops[block->loop];
    if (!state->tainted && state->phase == RF_WATCHING)
        state->wait = 0;
    state->tainted = true;
    e->machine->doubts[e->index] |= loop->reads_clock ? RF_UNMODELLED_BRANCH : 0;
    if (!loop->polls && (state->bounded || state->trips + 1 < RF_ASSUMED_TRIPS))
        return taken;
    uint32_t ended = taken_leaves ? taken | tainted : taken & ~tainted;
    if (ended != taken || loop->polls)
        e->machine->doubts[e->index] |= loop->polls ? RF_POLLING_LOOP : RF_CAPPED_LOOP;
    return ended;
}

static void bypass(rf_machine *machine, rf_warp *warp, uint32_t index, uint32_t lanes) {
    bool idle = warp->pending[index] == 0;
    if (idle)
        record_event(machine, warp, index, true);
    if (machine->purpose != RF_TO_COUNT)
        return;
    rf_visits *visits = &machine->tally.visits[index];
    visits->bypassing_warps += idle ? machine->weight * warp->weight : 0;
    visits->bypassing_lanes += machine->weight * warp->weight * __builtin_popcount(lanes);
}

/* RF_ASSERTED or RF_REPORTED if real data seldom leads to a block, and otherwise 0. */
static rf_doubt seldom(const rf_flow *flow, uint32_t block) {
    if (block == RF_NONE)
        return 0;
    return flow->blocks[block].traps ? RF_ASSERTED : flow->blocks[block].reports ? RF_REPORTED : 0;
}

static void finish_block(rf_machine *machine, rf_warp *warp, uint32_t index, uint32_t mask) {
    const rf_flow *flow = machine->flow;
    const rf_basic_block *block = &flow->blocks[index];
    uint32_t last = block->code.end - 1;
    const rf_execution all = {machine, warp, &machine->program->code.items[last], last, mask};
    rf_execution e = all;
    rf_opcode opcode = e.instruction->opcode;
    uint64_t taint = rf_family_of(e.instruction) == RF_CONTROL ? rf_apply_guard(&e) : 0;
    bool branches = opcode == RF_OP_BRA || opcode == RF_OP_EXIT || opcode == RF_OP_TRAP;
    uint32_t taken = branches ? e.mask : 0;
    rf_doubt if_taken = opcode == RF_OP_TRAP ? RF_ASSERTED : seldom(flow, block->taken);
    rf_doubt if_not = branches ? seldom(flow, block->next) : 0;
    if (taint && if_taken != if_not) { /* a check, which real data passes */
        bool avoids_taken = if_taken == RF_ASSERTED || !if_not;
        rf_doubt avoided = avoids_taken ? if_taken : if_not;
        taken = avoids_taken ? taken & ~rf_tainted_lanes(taint) : taken | rf_tainted_lanes(taint);
        machine->doubts[last] |= (uint16_t)avoided;
        if (avoided == RF_REPORTED) /* it may be the only way out of a loop */
            taken = end_loop(&all, block, taken, rf_tainted_lanes(taint));
    } else if (taint) {
        rf_note_taint(&all, taint, false);
        warp->astray = true;
        taken = branches ? end_loop(&all, block, taken, rf_tainted_lanes(taint)) : 0;
    }
    if (opcode == RF_OP_TRAP && taken && !warp->astray)
        machine->doubts[last] |= RF_TRAPS;
    double weight;
    rf_counts *counts = taken && taken != mask ? rf_counts_of(&e, &weight) : NULL;
    if (counts)
        counts->divergent += weight;
    send(flow, warp, index, block->next, mask & ~taken);
    if (opcode == RF_OP_BRA)
        send(flow, warp, index, block->taken, taken);
    else
        warp->live &= ~taken;
    if (taken && block->next != RF_NONE && flow->blocks[block->next].predicated)
        bypass(machine, warp, block->next, taken);
}

static uint32_t block_size(const rf_flow *flow, uint32_t index) {
    return flow->blocks[index].code.end - flow->blocks[index].code.first;
}

static void run_block(rf_machine *machine, rf_warp *warp, uint32_t index, uint32_t mask) {
    const rf_flow *flow = machine->flow;
    rf_need level = rf_level_of(machine);
    rf_span steps = flow->blocks[index].steps[level];
    for (uint32_t i = steps.first; i < steps.end; i++) {
        uint32_t at = flow->steps[i];
        step((rf_execution){machine, warp, &machine->program->code.items[at], at, mask}, level);
    }
    machine->work += 1 + steps.end - steps.first;
    warp->steps += 1 + steps.end - steps.first + (block_size(flow, index) >> 2);
    machine->effort += warp->weight * machine->block_issue[index];
    warp->clock += 1 + machine->block_issue[index];
    rf_arrive(machine, warp, index, mask);
    record_event(machine, warp, index, false);
    if (machine->purpose == RF_TO_COUNT) {
        machine->tally.visits[index].warps += machine->weight * warp->weight;
        machine->tally.visits[index].lanes +=
            machine->weight * warp->weight * __builtin_popcount(mask);
    }
    finish_block(machine, warp, index, mask);
}

/* At the end of a loop's blocks, starts another trip or leaves the loop. */
static void turn(rf_machine *machine, rf_warp *warp) {
    const rf_loop *loop = &machine->flow->loops[warp->loop];
    rf_loop_state *state = &warp->loops[warp->loop];
    if (state->again == 0) {
        warp->weight = state->outer_weight;
        warp->loop = loop->parent;
        return;
    }
    warp->clock += (double)RF_SIMULTANEOUS / loop->unroll; /* a trip waits for its loads */
    rf_loop_repeat(machine, warp, warp->loop);
    warp->at = loop->blocks.first;
    warp->pending[warp->at] = state->again;
    state->again = 0;
    machine->work += (loop->blocks.end - loop->blocks.first) / 16.0;
}

void rf_run_warp(rf_machine *machine, rf_warp *warp) {
    const rf_flow *flow = machine->flow;
    while (warp->barrier == RF_NONE && !rf_is_finished(machine)) {
        if (warp->loop != RF_NONE && warp->at == flow->loops[warp->loop].blocks.end) {
            turn(machine, warp);
            continue;
        }
        /* Where loops cannot be shortened, the start of each warp stands for the rest. */
        bool seen_enough = machine->purpose != RF_TO_COUNT &&
                           (warp->steps * machine->warp_count > machine->most_steps ||
                            (double)machine->lines.count > machine->most_steps);
        if (warp->at == flow->block_count || seen_enough) {
            warp->done = true;
            return;
        }
        uint32_t index = warp->at++;
        uint32_t mask = warp->pending[index];
        if (mask == 0)
            continue;
        warp->pending[index] = 0;
        if (flow->blocks[index].loop != warp->loop)
            rf_loop_enter(machine, warp, flow->blocks[index].loop);
        run_block(machine, warp, index, mask);
    }
}
