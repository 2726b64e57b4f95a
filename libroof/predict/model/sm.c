/* The events: the warp whose clock is earliest runs its next operation. */
#include "predict/model/sm.h"

enum { MOST_SCHEDULERS = 8, QUEUED_WAVEFRONTS = 32 };

typedef struct simulated_warp {
    double now;
    double life;      /* its time so far, with skipped trips put back */
    uint32_t at, end; /* operations */
    uint32_t slot, scheduler;
    bool acted;                    /* only the arithmetic of its operation is left */
    double queues[RF_QUEUE_COUNT]; /* when the last of each completes */
} simulated_warp;

/* The place of one resident block. */
typedef struct block_slot {
    uint32_t block, live;
    double life, ended;
    rf_barrier named[RF_BARRIER_IDS], mbarriers[RF_MAX_MBARRIERS];
    uint32_t mbarrier_count;
} block_slot;

typedef struct heap_entry {
    double now;
    uint32_t warp;
} heap_entry;

typedef struct simulator {
    const rf_workload *workload;
    const rf_instruction *code;
    rf_simulation *outcome;
    rf_memory_path *memory;
    simulated_warp *warps;
    block_slot *slots;
    double *done;     /* by operation */
    heap_entry *heap; /* of the warps that can run */
    uint32_t heap_size, next_block;
    double pipes[MOST_SCHEDULERS][RF_PIPES], tensor[MOST_SCHEDULERS];
    /* L1 serves the warps' own accesses first, and copies and wgmma in the cycles left over. */
    double l1, l1_all;
    double bulk_unit, last_start;
} simulator;

static void make_ready(simulator *s, uint32_t warp) {
    heap_entry entry = {s->warps[warp].now, warp};
    uint32_t at = s->heap_size++;
    for (; at > 0 && s->heap[(at - 1) / 2].now > entry.now; at = (at - 1) / 2)
        s->heap[at] = s->heap[(at - 1) / 2];
    s->heap[at] = entry;
}

/* Takes the earliest warp off the heap, and puts `entry` on. */
static uint32_t exchange(simulator *s, heap_entry entry) {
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

static void advance(simulator *s, simulated_warp *warp, double to, bool for_copy) {
    double cycles = rf_later(to - warp->now, 0) * s->workload->operations.items[warp->at].weight;
    warp->life += cycles;
    warp->now = rf_later(warp->now, to);
    s->outcome->copy_cycles += for_copy ? cycles : 0;
}

static void start_block(simulator *s, uint32_t index) {
    const rf_workload *workload = s->workload;
    const rf_placed_launch *placement = workload->placement;
    block_slot *slot = &s->slots[index];
    uint32_t block = s->next_block++, warps = workload->warps_per_block;
    double turnover = block < placement->resident ? 0 : rf_ceiling_of(placement, RF_BLOCK_LATENCY);
    double interval = block > 0 ? rf_ceiling_of(placement, RF_BLOCK_INTERVAL) : 0;

    s->last_start = rf_later(slot->ended + turnover, s->last_start + interval);

    s->outcome->blocks[block] = (rf_block_times){0, s->last_start - slot->ended, index};
    memset(slot->named, 0, sizeof slot->named);
    slot->block = block;
    slot->live = warps;
    slot->life = slot->mbarrier_count = 0;
    for (uint32_t i = 0; i < warps; i++) {
        uint32_t own = block * warps + i, warp = index * warps + i;
        s->warps[warp] = (simulated_warp){
            .now = s->last_start,
            .at = own > 0 ? workload->ends.items[own - 1] : 0,
            .end = workload->ends.items[own],
            .slot = index,
            .scheduler =
                warp % (uint32_t)placement->device->limits.sub_partitions % MOST_SCHEDULERS};
        make_ready(s, warp);
    }
}

static void issue_arithmetic(simulator *s, simulated_warp *warp) {
    const rf_warp_op *operation = &s->workload->operations.items[warp->at];
    double end = warp->now + operation->cycles, *pipes = s->pipes[warp->scheduler];
    for (size_t i = 0; i < RF_PIPES; i++)
        if (operation->pipes[i] > 0)
            end = rf_later(end, rf_serve(&pipes[i], warp->now, operation->pipes[i]));
    advance(s, warp, end, false);
    warp->at++;
    warp->acted = false;
}

static void complete_phase(simulator *s, uint32_t slot, rf_barrier *barrier) {
    barrier->phase++;
    barrier->missing = barrier->expected;
    barrier->bytes = 0;
    barrier->completed = barrier->latest;
    uint32_t waiting = barrier->waiting;
    barrier->waiting = 0;
    RF_EACH_LANE(i, waiting) {
        uint32_t index = slot * s->workload->warps_per_block + i;
        simulated_warp *warp = &s->warps[index];
        const rf_warp_op *operation = &s->workload->operations.items[warp->at];
        advance(s, warp, barrier->completed + s->workload->costs[operation->instruction].latency,
                barrier->by_copy);
        make_ready(s, index);
    }
}

static void signal_barrier(simulator *s, uint32_t slot, rf_barrier *barrier, double when,
                           int64_t arrivals, int64_t bytes) {
    barrier->latest = rf_later(barrier->latest, when);
    barrier->missing -= arrivals;
    barrier->bytes += bytes;
    if (barrier->missing <= 0 && barrier->bytes <= 0)
        complete_phase(s, slot, barrier);
}

static uint32_t bit_of(const simulator *s, const simulated_warp *warp) {
    return 1U << (uint32_t)(warp - s->warps) % s->workload->warps_per_block;
}

/* These return whether the warp goes on by itself. */
static bool meet(simulator *s, simulated_warp *warp, const rf_warp_op *operation) {
    block_slot *slot = &s->slots[warp->slot];
    rf_barrier *barrier = &slot->named[operation->barrier];
    bool waits = !RF_HAS(&s->code[operation->instruction], ARRIVE);
    if (barrier->missing <= 0) {
        barrier->address = operation->value;
        barrier->missing = operation->value ? operation->value : slot->live;
    }

    barrier->waiting |= waits ? bit_of(s, warp) : 0;
    signal_barrier(s, warp->slot, barrier, warp->now, 1, 0);
    return !waits;
}

static rf_barrier *find_mbarrier(block_slot *slot, uint32_t address, bool adds) {
    for (uint32_t i = 0; i < slot->mbarrier_count; i++)
        if (slot->mbarriers[i].address == address)
            return &slot->mbarriers[i];
    return adds && slot->mbarrier_count < RF_MAX_MBARRIERS
               ? &slot->mbarriers[slot->mbarrier_count++]
               : NULL;
}

static bool use_mbarrier(simulator *s, simulated_warp *warp, const rf_warp_op *operation) {
    const rf_instruction *instruction = &s->code[operation->instruction];
    rf_opcode opcode = instruction->opcode;
    rf_barrier *barrier =
        find_mbarrier(&s->slots[warp->slot], operation->barrier, opcode == RF_OP_MBARRIER_INIT);
    if (!barrier)
        return true;
    uint32_t own = bit_of(s, warp);
    double when = warp->now + s->workload->costs[operation->instruction].latency;
    int64_t arrivals = 0, bytes = 0, value = operation->value;
    switch (opcode) {
    case RF_OP_MBARRIER_INIT:
        *barrier = (rf_barrier){operation->barrier, value, value};
        return true;
    case RF_OP_MBARRIER_WAIT:
        value = operation->value == RF_NONE ? (barrier->arrived_in & own) != 0 : value;
        if (barrier->phase % 2 == value) {
            barrier->waiting |= own;
            return false;
        }
        advance(s, warp, barrier->completed, barrier->by_copy);
        advance(s, warp, warp->now + s->workload->costs[operation->instruction].latency, false);
        return true;
    case RF_OP_MBARRIER_ARRIVE:
        barrier->arrived_in = (barrier->arrived_in & ~own) | (barrier->phase % 2 ? own : 0);
        arrivals = RF_HAS(instruction, EXPECT) ? operation->rows : value;
        bytes = RF_HAS(instruction, EXPECT) ? value : 0;
        break;
    case RF_OP_COPY_ARRIVE:
        barrier->by_copy = true;
        when = rf_later(when, warp->queues[RF_QUEUE_COPY]);
        arrivals = RF_HAS(instruction, NO_INCREMENT) ? value : 0;
        break;
    case RF_OP_TCGEN05_COMMIT:
        when = rf_later(when, warp->queues[RF_QUEUE_TENSOR]);
        arrivals = value;
        break;
    default:
        bytes = opcode == RF_OP_MBARRIER_EXPECT ? value : -value;
    }
    signal_barrier(s, warp->slot, barrier, when, arrivals, bytes);
    return true;
}

/* The load/store unit takes a short queue of requests before it holds a warp up. */
static double use_l1(simulator *s, simulated_warp *warp, double wavefronts) {
    rf_serve(&s->l1_all, warp->now, wavefronts);
    double served = rf_serve(&s->l1, warp->now, wavefronts);
    advance(s, warp, served - wavefronts - QUEUED_WAVEFRONTS, false);
    return served;
}

/* Writing a line that missed into L1 takes a cycle of it too. */
static double request(simulator *s, simulated_warp *warp, const rf_warp_op *operation) {
    double wavefronts = s->workload->costs[operation->instruction].wavefronts;
    double sent = use_l1(s, warp, wavefronts) - 1;
    rf_memory_reply reply =
        rf_memory_request(s->memory, operation, s->slots[warp->slot].block, sent);
    s->l1 += reply.fills;
    s->l1_all += reply.fills;
    advance(s, warp, reply.accepted - wavefronts - QUEUED_WAVEFRONTS, false);
    return reply.done;
}

static double copy_in_bulk(simulator *s, simulated_warp *warp, const rf_warp_op *operation) {
    const rf_placed_launch *placement = s->workload->placement;
    block_slot *slot = &s->slots[warp->slot];
    double rows = operation->rows * rf_ceiling_of(placement, RF_TENSOR_ROW_INTERVAL);
    double sent = rf_serve(&s->bulk_unit, warp->now, rows);
    double done = rf_memory_request(s->memory, operation, slot->block, sent - rows).done;
    double latency = rf_ceiling_of(placement, RF_BULK_COPY_LATENCY);
    double written = rf_serve(&s->l1_all, warp->now, (double)operation->value / RF_LINE_BYTES);
    if (operation->barrier == RF_NONE)
        return rf_later(rf_later(done, written), sent);
    done = rf_later(done + rf_later(latency - rf_ceiling_of(placement, RF_L2_LATENCY), 0),
                    rf_later(sent + latency, written));
    rf_barrier *barrier = find_mbarrier(slot, operation->barrier, false);
    if (barrier) {
        barrier->by_copy = true;
        signal_barrier(s, warp->slot, barrier, done, 0, -(int64_t)operation->value);
    }
    return 0;
}

static double multiply(simulator *s, simulated_warp *warp, const rf_warp_op *operation) {
    const rf_cost *cost = &s->workload->costs[operation->instruction];
    double *unit = &s->tensor[warp->scheduler], cycles = cost->busy[RF_LIMIT_TENSOR];
    if (operation->action == RF_ACT_TCGEN05) /* one thread keeps all the SM's tensor cores busy */
        return rf_serve(s->tensor, warp->now, operation->value * (double)cost->wavefronts) +
               cost->latency;
    double start = rf_serve(unit, warp->now, cycles) - cycles;
    if (operation->action == RF_ACT_MMA) {
        advance(s, warp, start, false);
        return rf_later(*unit, start + cost->latency);
    }
    *unit = rf_later(*unit, rf_serve(&s->l1_all, warp->now, cost->wavefronts));
    advance(s, warp, start, false); /* a warp cannot queue one wgmma behind another */
    return *unit + cost->latency;
}

static bool act(simulator *s, simulated_warp *warp, const rf_warp_op *operation) {
    const rf_cost *cost = &s->workload->costs[operation->instruction];
    double done;
    switch ((rf_action)operation->action) {
    case RF_ACT_NONE:
        return true;
    case RF_ACT_BARRIER:
        return meet(s, warp, operation);
    case RF_ACT_MBARRIER:
        return use_mbarrier(s, warp, operation);
    case RF_ACT_SHARED:
        done = use_l1(s, warp, cost->wavefronts) - 1 + cost->latency;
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
static void exit_warp(simulator *s, simulated_warp *warp) {
    uint32_t index = warp->slot;
    block_slot *slot = &s->slots[index];
    s->outcome->warp_cycles += warp->life;
    slot->life = rf_later(slot->life, warp->life);
    slot->ended = rf_later(slot->ended, warp->now);
    slot->live--;
    for (rf_barrier *barrier = slot->named; barrier < slot->named + RF_BARRIER_IDS; barrier++)
        if (barrier->missing > 0 && barrier->address == 0)
            signal_barrier(s, index, barrier, warp->now, 1, 0);
    if (slot->live > 0)
        return;
    s->outcome->blocks[slot->block].life = slot->life;

    if (s->next_block < s->workload->blocks)
        start_block(s, index);
}

/* Where all of a block's warps wait for each other, the trace has lost an arrival. Its earliest
 * waiters go on. */
static void unstick(simulator *s, uint32_t index) {
    block_slot *slot = &s->slots[index];
    rf_barrier *chosen = NULL;
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < RF_BARRIER_IDS + slot->mbarrier_count; i++) {
        rf_barrier *barrier =
            i < RF_BARRIER_IDS ? &slot->named[i] : &slot->mbarriers[i - RF_BARRIER_IDS];
        waiting += (uint32_t)__builtin_popcount(barrier->waiting);
        chosen = barrier->waiting ? barrier : chosen;
    }
    if (!chosen || waiting < slot->live)
        return;
    uint32_t first =
        index * s->workload->warps_per_block + (uint32_t)__builtin_ctz(chosen->waiting);
    s->outcome->stuck = s->workload->operations.items[s->warps[first].at].instruction;
    complete_phase(s, index, chosen);
}

/* Runs a warp while it is the earliest. Returns whether it is still able to run. */
static bool run_warp(simulator *s, simulated_warp *warp) {
    const rf_warp_op *operations = s->workload->operations.items;
    double horizon = s->heap_size > 0 ? s->heap[0].now : INFINITY;
    while (warp->now <= horizon) {
        if (warp->at == warp->end) {
            exit_warp(s, warp);
            return false;
        }
        const rf_warp_op *operation = &operations[warp->at];
        if (operation->waits_for != RF_NONE && s->done[operation->waits_for] > warp->now) {
            advance(s, warp, s->done[operation->waits_for],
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

void rf_simulate(const rf_workload *workload, rf_memory_load load, rf_simulation *outcome,
                 rf_arena *arena) {
    const rf_program *program = workload->placement->sample->machine.program;
    uint32_t resident = (uint32_t)fmin(workload->placement->resident, workload->blocks);
    uint32_t warps = resident * workload->warps_per_block;
    *outcome =
        (rf_simulation){rf_arena_new(arena, rf_block_times, workload->blocks),
                        rf_arena_new(arena, rf_l1_counts, program->code.count), .stuck = RF_NONE};
    rf_arena scratch = {0};
    simulator s = {workload,
                   program->code.items,
                   outcome,
                   rf_memory_path_make(workload, load, outcome, &scratch),
                   rf_arena_new(&scratch, simulated_warp, warps),
                   rf_arena_new(&scratch, block_slot, resident),
                   rf_arena_new(&scratch, double, workload->operations.count),
                   rf_arena_new(&scratch, heap_entry, warps + 1)};

    arena->failed |= scratch.failed;
    for (uint32_t i = 0; i < resident && !arena->failed; i++)
        start_block(&s, i);
    while (s.heap_size > 0) {
        s.heap_size--;
        uint32_t warp = exchange(&s, s.heap[s.heap_size]);
        while (run_warp(&s, &s.warps[warp]))
            warp = exchange(&s, (heap_entry){s.warps[warp].now, warp});
        for (uint32_t i = 0; s.heap_size == 0 && i < resident; i++)
            unstick(&s, i);
    }
    rf_arena_free(&scratch);
}
