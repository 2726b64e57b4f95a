/* The events: the warp whose clock is earliest runs its next operation. */
#include "predict/model/simulator.h"

enum { QUEUED_WAVEFRONTS = 32, LONGEST_RUN = 16 };

void rf_sm_make_ready(rf_simulator *s, uint32_t warp) {
    rf_heap_entry entry = {s->warps[warp].now, warp};
    uint32_t at = s->heap_size++;
    for (; at > 0 && s->heap[(at - 1) / 2].now > entry.now; at = (at - 1) / 2)
        s->heap[at] = s->heap[(at - 1) / 2];
    s->heap[at] = entry;
}

/* Takes the earliest warp off the heap, and puts `entry` on. */
static uint32_t exchange(rf_simulator *s, rf_heap_entry entry) {
    uint32_t earliest = s->heap[0].warp, at = 0;
    for (uint32_t child; (child = 2 * at + 1) < s->heap_size; at = child) {
        child += child + 1 < s->heap_size && s->heap[child + 1].now < s->heap[child].now;
        if (s->heap[child].now >= entry.now)
            break;
        s->heap[at] = s->heap[child];
    }
    s->heap[at] = entry;
    return earliest;
}

static void start_block(rf_simulator *s, uint32_t index) {
    const rf_workload *workload = s->workload;
    const rf_placed_launch *placement = workload->placement;
    rf_block_slot *slot = &s->slots[index];
    uint32_t block = s->next_block++, warps = workload->warps_per_block;
    double turnover = block < placement->resident ? 0 : rf_ceiling_of(placement, RF_BLOCK_LATENCY);
    double interval = block > 0 ? rf_ceiling_of(placement, RF_BLOCK_INTERVAL) : 0;

    s->last_start = rf_later(slot->ended + turnover, s->last_start + interval);

    s->outcome->blocks[block] = (rf_block_times){0, s->last_start - slot->ended, index};
    memset(slot->named, 0, sizeof slot->named);
    slot->block = block;
    slot->live = warps;
    slot->started = s->last_start;
    slot->skipped = slot->skipped_squares = slot->mbarrier_count = 0;
    for (uint32_t i = 0; i < warps; i++) {
        uint32_t own = block * warps + i, warp = index * warps + i;
        s->warps[warp] = (rf_simulated_warp){
            .now = s->last_start,
            .at = own > 0 ? workload->ends.items[own - 1] : 0,
            .end = workload->ends.items[own],
            .slot = index,
            .scheduler =
                warp % (uint32_t)placement->device->limits.sub_partitions % RF_MOST_SCHEDULERS};
        rf_sm_make_ready(s, warp);
    }
}

static void issue_arithmetic(rf_simulator *s, rf_simulated_warp *warp) {
    const rf_warp_op *operation = &s->workload->operations.items[warp->at];
    double end = warp->now + operation->cycles, *pipes = s->pipes[warp->scheduler];
    for (size_t i = 0; i < RF_PIPES; i++)
        if (operation->pipes[i] > 0)
            end = rf_later(end, rf_serve(&pipes[i], warp->now, operation->pipes[i]));
    rf_sm_advance(s, warp, end, false);
    warp->at++;
    warp->acted = false;
}

/* The load/store unit takes a short queue of requests before it holds a warp up. A scheduler stays
 * with one warp while it can, so a run of accesses goes in together. */
static void hold_up(rf_simulator *s, rf_simulated_warp *warp, double until) {
    const rf_warp_op *next = &s->workload->operations.items[warp->at + 1];
    bool goes_on = warp->at + 1 < warp->end && next->waits_for == RF_NONE &&
                   next->action == next[-1].action && ++warp->run % LONGEST_RUN != 0;
    if (!goes_on)
        rf_sm_advance(s, warp, until - QUEUED_WAVEFRONTS, false);
}

static double use_l1(rf_simulator *s, rf_simulated_warp *warp, double wavefronts) {
    rf_serve(&s->l1_all, warp->now, wavefronts);
    return rf_serve(&s->l1, warp->now, wavefronts);
}

/* Writing a line that missed into L1 takes a cycle of it too. */
static double request(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation) {
    double wavefronts = s->workload->costs[operation->instruction].wavefronts;
    double sent = use_l1(s, warp, wavefronts) - 1;
    rf_memory_reply reply =
        rf_memory_request(s->memory, operation, s->slots[warp->slot].block, sent);
    s->l1 += reply.fills;
    s->l1_all += reply.fills;
    hold_up(s, warp, reply.accepted - wavefronts);
    return reply.done + s->workload->costs[operation->instruction].detour;
}

static double copy_in_bulk(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation) {
    const rf_placed_launch *placement = s->workload->placement;
    rf_block_slot *slot = &s->slots[warp->slot];
    double rows = operation->rows * rf_ceiling_of(placement, RF_TENSOR_ROW_INTERVAL);
    double sent = rf_serve(&s->bulk_unit, warp->now, rows);
    double done = rf_memory_request(s->memory, operation, slot->block, sent - rows).done;
    double latency =
        rf_ceiling_of(placement, s->code[operation->instruction].opcode == RF_OP_TENSOR_COPY
                                     ? RF_TENSOR_COPY_LATENCY
                                     : RF_BULK_COPY_LATENCY);
    double written = rf_serve(&s->l1_all, warp->now, (double)operation->value / RF_LINE_BYTES);

    if (operation->barrier == RF_NONE)
        return rf_later(rf_later(done, written), sent);
    done = rf_later(done + rf_later(latency - rf_ceiling_of(placement, RF_L2_LATENCY), 0) + rows,
                    rf_later(sent + latency, written));
    rf_barrier *barrier = rf_sm_find_mbarrier(slot, operation->barrier, false);
    if (barrier) {
        barrier->by_copy = true;
        rf_sm_signal_barrier(s, warp->slot, barrier, done, 0, -(int64_t)operation->value);
    }
    return 0;
}

static double multiply(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation) {
    const rf_cost *cost = &s->workload->costs[operation->instruction];
    double *unit = &s->tensor[warp->scheduler], cycles = cost->busy[RF_LIMIT_TENSOR];
    if (operation->action == RF_ACT_TCGEN05) /* one thread keeps all the SM's tensor cores busy */
        return rf_serve(s->tensor, warp->now, operation->value * (double)cost->wavefronts) +
               cost->latency;
    double start = rf_serve(unit, warp->now, cycles) - cycles;
    if (operation->action == RF_ACT_MMA) {
        rf_sm_advance(s, warp, start, false);
        return rf_later(*unit, start + cost->latency);
    }
    *unit = rf_later(*unit, rf_serve(&s->l1_all, warp->now, cost->wavefronts));
    rf_sm_advance(s, warp, start, false); /* a warp cannot queue one wgmma behind another */
    return *unit + cost->latency;
}

static bool act(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation) {
    const rf_cost *cost = &s->workload->costs[operation->instruction];
    double done;
    switch ((rf_action)operation->action) {
    case RF_ACT_NONE:
        return true;
    case RF_ACT_BARRIER:
        return rf_sm_meet(s, warp, operation);
    case RF_ACT_MBARRIER:
        return rf_sm_use_mbarrier(s, warp, operation);
    case RF_ACT_SHARED:
        done = use_l1(s, warp, cost->wavefronts) - 1 + cost->latency;
        hold_up(s, warp, s->l1 - cost->wavefronts);
        break;
    case RF_ACT_BULK:
        done = copy_in_bulk(s, warp, operation);
        break;
    case RF_ACT_MMA:
    case RF_ACT_WGMMA:
    case RF_ACT_TCGEN05:
        done = multiply(s, warp, operation);
        break;
    default:
        done = request(s, warp, operation);
    }
    s->done[warp->at] = warp->queues[cost->queue] = rf_later(warp->queues[cost->queue], done);
    return true;
}

/* A warp that exits counts as having arrived at every barrier of the whole block. */
static void exit_warp(rf_simulator *s, rf_simulated_warp *warp) {
    uint32_t index = warp->slot;
    rf_block_slot *slot = &s->slots[index];
    s->outcome->warp_cycles += warp->life;
    double skipped = rf_later(warp->life - (warp->now - slot->started), 0);
    slot->skipped += skipped;
    slot->skipped_squares += skipped * skipped;
    slot->ended = rf_later(slot->ended, warp->now);
    slot->live--;
    for (rf_barrier *barrier = slot->named; barrier < slot->named + RF_BARRIER_IDS; barrier++)
        if (barrier->missing > 0 && barrier->address == 0)
            rf_sm_signal_barrier(s, index, barrier, warp->now, 1, 0);
    if (slot->live > 0)
        return;
    /* Over many trips the warps' luck evens out, so the slowest of a few trips does not set the
     * pace. Warps count by their share of the time. */
    s->outcome->blocks[slot->block].life =
        slot->ended - slot->started +
        (slot->skipped > 0 ? slot->skipped_squares / slot->skipped : 0);

    if (s->next_block < s->workload->blocks)
        start_block(s, index);
}

/* Runs a warp while it is the earliest. Returns whether it is still able to run. */
static bool run_warp(rf_simulator *s, rf_simulated_warp *warp) {
    const rf_warp_op *operations = s->workload->operations.items;
    double horizon = s->heap_size > 0 ? s->heap[0].now : INFINITY;
    while (warp->now <= horizon) {
        if (warp->at == warp->end) {

            exit_warp(s, warp);
            return false;
        }
        const rf_warp_op *operation = &operations[warp->at];
        if (operation->waits_for != RF_NONE && s->done[operation->waits_for] > warp->now) {
            rf_sm_advance(s, warp, s->done[operation->waits_for],
                          operations[operation->waits_for].action == RF_ACT_COPY);
            continue;
        }
        if (warp->acted) {
            issue_arithmetic(s, warp);
            continue;
        }
        warp->acted = true;
        if (!act(s, warp, operation))
            return false;
        horizon = s->heap_size > 0 ? s->heap[0].now : INFINITY;
    }
    return true;
}

void rf_simulate(const rf_workload *workload, rf_memory_load load, rf_sm_outcome *outcome,
                 rf_arena *arena) {
    const rf_program *program = workload->placement->sample->machine.program;
    uint32_t resident = (uint32_t)fmin(workload->placement->resident, workload->blocks);
    uint32_t warps = resident * workload->warps_per_block;
    *outcome =
        (rf_sm_outcome){rf_arena_new(arena, rf_block_times, workload->blocks),
                        rf_arena_new(arena, rf_l1_counts, program->code.count), .stuck = RF_NONE};
    rf_arena scratch = {0};
    rf_simulator s = {workload,
                      program->code.items,
                      outcome,
                      rf_memory_path_make(workload, load, outcome, &scratch),
                      rf_arena_new(&scratch, rf_simulated_warp, warps),
                      rf_arena_new(&scratch, rf_block_slot, resident),
                      rf_arena_new(&scratch, double, workload->operations.count),
                      rf_arena_new(&scratch, rf_heap_entry, warps + 1)};

    arena->failed |= scratch.failed;
    for (uint32_t i = 0; i < resident && !arena->failed; i++)
        start_block(&s, i);
    while (s.heap_size > 0) {
        s.heap_size--;
        uint32_t warp = exchange(&s, s.heap[s.heap_size]);
        while (run_warp(&s, &s.warps[warp]))
            warp = exchange(&s, (rf_heap_entry){s.warps[warp].now, warp});
        for (uint32_t i = 0; s.heap_size == 0 && i < resident; i++)
            rf_sm_unstick(&s, i);
    }
    rf_arena_free(&scratch);
}
