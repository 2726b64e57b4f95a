/* A warp runs until it waits at a barrier, and the others then get their turns. */
#include "base/quantity.h"
#include "predict/run/machine.h"

uint32_t rf_lanes_in_warp(const rf_machine *machine, uint32_t warp) {
    uint32_t threads = (uint32_t)rf_shape_volume(machine->launch.block) - warp * RF_WARP_SIZE;
    return (uint32_t)rf_low_bits(threads < RF_WARP_SIZE ? threads : RF_WARP_SIZE);
}

void rf_arrive(rf_machine *machine, rf_warp *warp, uint32_t index, uint32_t mask) {
    uint32_t last = machine->flow->blocks[index].code.end - 1;
    rf_execution e = {machine, warp, &machine->program->code.items[last], last, mask};
    if (e.instruction->opcode != RF_OP_BAR)
        return;
    rf_apply_guard(&e);
    if (e.mask == 0)
        return;
    uint32_t lane = (uint32_t)__builtin_ctz(e.mask), id = RF_BARRIER_IDS - 1, warps = 0;
    if (!RF_HAS(e.instruction, CLUSTER))
        id = (uint32_t)(rf_source(&e, 0)->of[lane] % (RF_BARRIER_IDS - 1));
    if (e.instruction->inputs > 1 + RF_HAS(e.instruction, RED))
        warps = (uint32_t)rf_source(&e, 1)->of[lane] / RF_WARP_SIZE;
    rf_trace_note *note = rf_note_execution(&e);
    if (note) {
        note->barrier = id;
        note->value = warps;
    }
    if (RF_HAS(e.instruction, ARRIVE)) {
        machine->arrivals[id]++;
        return;
    }
    warp->barrier = last;
    warp->arrived = e.mask;
    warp->barrier_id = id;
    warp->barrier_warps = warps;
}

/* bar.red gives every thread a sum over the block. */
static void reduce_at_barrier(rf_machine *machine, uint32_t barrier) {
    const rf_instruction *instruction = &machine->program->code.items[barrier];
    uint32_t last = instruction->inputs - 1U;
    rf_lanes result = {0};
    uint64_t holding = 0;
    uint64_t threads = 0;
    for (int write = 0; write < 2; write++) {
        for (uint32_t i = 0; i < machine->warp_count; i++) {
            rf_warp *warp = &machine->warps[i];
            rf_execution e = {machine, warp, instruction, barrier, warp->arrived};
            if (warp->barrier != barrier)
                continue;
            if (write) {
                rf_write(&e, 0, &result);
                continue;
            }
            const rf_lanes *vote = rf_source(&e, last);
            bool negated = last < 32 && instruction->negated >> last & 1;
            holding += (uint64_t)__builtin_popcount(rf_truth(vote, negated) & e.mask);
            threads += (uint64_t)__builtin_popcount(e.mask);
            result.taint |= rf_spread_taint(vote->taint, e.mask);
        }
        for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
            result.of[lane] = RF_HAS(instruction, POPC)  ? holding
                              : RF_HAS(instruction, AND) ? holding == threads
                                                         : holding > 0;
    }
}

/* Lets the warps that wait at a barrier go on. */
static void release(rf_machine *machine, const rf_warp *first) {
    uint32_t barrier = first->barrier, id = first->barrier_id;
    bool all_there = true;
    /* One with a count of threads is meant for only some of them. */
    bool certain = !machine->skipped && machine->purpose == RF_TO_COUNT &&
                   first->barrier_warps == 0 && id + 1 < RF_BARRIER_IDS;
    if (machine->flow->needs[barrier])
        reduce_at_barrier(machine, barrier);
    /* barrier.sync, unlike bar.sync, may be met at different places. */
    bool aligned = !rf_str_starts(machine->program->code.items[barrier].name, "barrier");
    for (uint32_t i = 0; i < machine->warp_count; i++) {
        rf_warp *warp = &machine->warps[i];
        bool waits = warp->barrier != RF_NONE && warp->barrier_id == id;
        all_there &= waits && (warp->barrier == barrier || !aligned) &&
                     warp->arrived == rf_lanes_in_warp(machine, i);
        certain &= !warp->astray;
        warp->barrier = waits ? RF_NONE : warp->barrier;
    }
    if (certain && !all_there)
        machine->doubts[barrier] |= RF_PARTIAL_BARRIER;
    machine->work += machine->warp_count / 4.0;
}

bool rf_release_barrier(rf_machine *machine) {
    uint32_t waiting[RF_BARRIER_IDS] = {0}, live = 0;
    const rf_warp *chosen = NULL, *end = machine->warps + machine->warp_count;
    for (const rf_warp *warp = machine->warps; warp < end; warp++) {
        live += !warp->done;
        waiting[warp->barrier_id] += warp->barrier != RF_NONE;
    }
    for (const rf_warp *warp = machine->warps; warp < end; warp++) {
        if (warp->barrier == RF_NONE)
            continue;
        uint32_t id = warp->barrier_id, wanted = warp->barrier_warps ? warp->barrier_warps : live;
        bool complete = waiting[id] + machine->arrivals[id] >= wanted;
        chosen = complete || !chosen ? warp : chosen;
        if (complete) {
            machine->arrivals[id] -= wanted > waiting[id] ? wanted - waiting[id] : 0;
            break;
        }
    }
    if (chosen)
        release(machine, chosen);
    return chosen != NULL;
}
