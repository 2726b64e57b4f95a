/* Named barriers and mbarriers. When a copy or a product will complete is known as it starts, so a
 * phase can be closed ahead of time, with its waiters woken for that time. */
#include "predict/model/simulator.h"

static void complete_phase(rf_simulator *s, uint32_t slot, rf_barrier *barrier) {
    barrier->phase++;
    barrier->missing = barrier->expected;
    barrier->bytes = 0;
    barrier->completed = barrier->latest;
    uint32_t waiting = barrier->waiting;
    barrier->waiting = 0;
    RF_EACH_LANE(i, waiting) {
        uint32_t index = slot * s->workload->warps_per_block + i;
        rf_simulated_warp *warp = &s->warps[index];
        const rf_warp_op *operation = &s->workload->operations.items[warp->at];
        rf_sm_advance(s, warp,
                      barrier->completed + s->workload->costs[operation->instruction].latency,
                      barrier->by_copy);
        rf_sm_make_ready(s, index);
    }
}

void rf_sm_signal_barrier(rf_simulator *s, uint32_t slot, rf_barrier *barrier, double when,
                          int64_t arrivals, int64_t bytes) {
    barrier->latest = rf_later(barrier->latest, when);
    barrier->missing -= arrivals;
    barrier->bytes += bytes;
    if (barrier->missing <= 0 && barrier->bytes <= 0)
        complete_phase(s, slot, barrier);
}

static uint32_t bit_of(const rf_simulator *s, const rf_simulated_warp *warp) {
    return 1U << (uint32_t)(warp - s->warps) % s->workload->warps_per_block;
}

bool rf_sm_meet(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation) {
    rf_block_slot *slot = &s->slots[warp->slot];
    rf_barrier *barrier = &slot->named[operation->barrier];
    bool waits = !RF_HAS(&s->code[operation->instruction], ARRIVE);
    if (barrier->missing <= 0) {
        barrier->address = operation->value;
        barrier->missing = operation->value ? operation->value : slot->live;
    }

    barrier->waiting |= waits ? bit_of(s, warp) : 0;
    rf_sm_signal_barrier(s, warp->slot, barrier, warp->now, 1, 0);
    return !waits;
}

rf_barrier *rf_sm_find_mbarrier(rf_block_slot *slot, uint32_t address, bool adds) {
    for (uint32_t i = 0; i < slot->mbarrier_count; i++)
        if (slot->mbarriers[i].address == address)
            return &slot->mbarriers[i];
    return adds && slot->mbarrier_count < RF_MAX_MBARRIERS
               ? &slot->mbarriers[slot->mbarrier_count++]
               : NULL;
}

bool rf_sm_use_mbarrier(rf_simulator *s, rf_simulated_warp *warp, const rf_warp_op *operation) {
    const rf_instruction *instruction = &s->code[operation->instruction];
    rf_opcode opcode = instruction->opcode;
    rf_barrier *barrier = rf_sm_find_mbarrier(&s->slots[warp->slot], operation->barrier,
                                              opcode == RF_OP_MBARRIER_INIT);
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
        rf_sm_advance(s, warp, barrier->completed, barrier->by_copy);
        rf_sm_advance(s, warp, warp->now + s->workload->costs[operation->instruction].latency,
                      false);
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
    rf_sm_signal_barrier(s, warp->slot, barrier, when, arrivals, bytes);
    return true;
}

void rf_sm_unstick(rf_simulator *s, uint32_t index) {
    rf_block_slot *slot = &s->slots[index];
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
