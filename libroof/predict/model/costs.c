/* What each instruction asks of an SM's units. */
#include "predict/model/sm.h"

/* Cycles that a hit takes beyond a plain load's, by index and by real coordinates; of Hopper. */
enum { FETCH_DETOUR = 60, SAMPLER_DETOUR = 95 };

static double flops_per_cycle(const rf_placed_launch *placement, const rf_instruction *instruction,
                              rf_precision precision) {
    const roof_device *device = placement->device;
    bool half = instruction->type.bits == 16;
    rf_peak peak;
    if (rf_device_peak(device, precision, ROOF_CORES_TENSOR, half ? RF_FP16 : RF_FP32, &peak,
                       NULL) != ROOF_OK)
        return INFINITY;
    bool synchronous = instruction->opcode == RF_OP_MMA || instruction->opcode == RF_OP_WMMA;
    double share = device->ceilings[synchronous ? RF_MMA_SYNC_FLOPS : RF_WGMMA_FLOPS].share;
    return peak.flops * (isnan(share) ? 1 : share) / device->sms / device->clock;
}

/* wgmma reads B, and A unless that is in registers, from shared memory. A warp pays a quarter. */
double rf_wgmma_wavefronts(const rf_program *program, const rf_instruction *instruction) {
    if (instruction->opcode != RF_OP_WGMMA)
        return 0;
    bool a_is_shared = program->values.items[rf_input(program, instruction, 0)].width == 64;
    double rows = instruction->n + (a_is_shared ? instruction->m : 0);
    return rows * instruction->k * instruction->source_type.bits / 8 / RF_LINE_BYTES / 4;
}

static void cost_arithmetic(const rf_placed_launch *placement, const rf_lowered *lowered,
                            rf_cost *cost) {
    static const rf_ceiling_id latencies[RF_UNIT_COUNT] = {[RF_UNIT_ISSUE] = RF_INT32_LATENCY,
                                                           [RF_UNIT_ALU] = RF_INT32_LATENCY,
                                                           [RF_UNIT_FP32] = RF_FP32_LATENCY,
                                                           [RF_UNIT_FP64] = RF_FP64_LATENCY,
                                                           [RF_UNIT_FP16] = RF_FP32_LATENCY};
    const roof_device *device = placement->device;
    const float *uses = lowered->uses;
    double lanes = RF_WARP_SIZE * device->limits.sub_partitions;
    double fp16_lanes = device->fp16_lanes > 0 ? device->fp16_lanes / 2 : device->fp32_lanes;
    /* The register file feeds a 64-bit operation in two cycles, and cannot always feed the operands
     * of an FMA or an integer instruction in one: a matrix product's share of the peak says how
     * often. */
    double share = device->ceilings[RF_GEMM_FP32_FLOPS].share;
    double stalls = share > 0 && share < 1 ? 1 / share - 1 : 0;
    cost->stalls = (float)(uses[RF_UNIT_FP64] + (lowered->dense_fmas + uses[RF_UNIT_ALU]) * stalls);
    cost->busy[RF_LIMIT_ISSUE] = uses[RF_UNIT_ISSUE];
    cost->busy[RF_LIMIT_INTEGER] = (float)(uses[RF_UNIT_ALU] * lanes / device->int32_lanes);
    cost->busy[RF_LIMIT_FP32] = (float)(uses[RF_UNIT_FP32] * lanes / device->fp32_lanes +
                                        uses[RF_UNIT_IMAD] * lanes / device->int32_lanes);
    cost->busy[RF_LIMIT_FP64] = (float)(uses[RF_UNIT_FP64] * lanes / device->fp64_lanes);
    cost->busy[RF_LIMIT_FP16] = (float)(uses[RF_UNIT_FP16] * lanes / fp16_lanes);
    cost->busy[RF_LIMIT_SFU] = (float)(uses[RF_UNIT_SFU] * lanes / device->sfu_lanes);
    cost->busy[RF_LIMIT_LSU] = cost->busy[RF_LIMIT_L1] = cost->wavefronts = uses[RF_UNIT_LSU];
    cost->latency = (float)(lowered->chain * rf_ceiling_of(placement, latencies[lowered->pipe]) +
                            fmin(uses[RF_UNIT_SFU], 3) * rf_ceiling_of(placement, RF_SFU_LATENCY));
    if (uses[RF_UNIT_LSU] > 0) {
        cost->action = RF_ACT_SHARED;
        cost->latency = (float)rf_ceiling_of(placement, RF_SHUFFLE_LATENCY);
    }
}

static rf_action memory_action(const rf_instruction *instruction) {
    if (rf_is_copy(instruction))
        return rf_is_bulk(instruction) ? RF_ACT_BULK : RF_ACT_COPY;
    return rf_is_atomic(instruction) ? RF_ACT_ATOMIC
           : rf_loads(instruction)   ? RF_ACT_LOAD
                                     : RF_ACT_STORE;
}

static void cost_memory(const rf_placed_launch *placement, size_t index, rf_cost *cost) {
    const rf_machine *machine = &placement->sample->machine;
    const rf_instruction *instruction = &machine->program->code.items[index];
    const rf_counts *counts = &machine->tally.counts[index];
    double warps = fmax(rf_issued(placement->sample, index).warps, 1e-9);
    double far = counts->requests + counts->local_requests;
    double shared = counts->shared_wavefronts;
    if (rf_is_atomic(instruction) && counts->shared_requests > 0) {
        /* Only integers have shared atomics. Others are a loop of a load and a compare-and-swap. */
        double each = rf_ceiling_of(placement, RF_SHARED_ATOMIC_INTERVAL);
        shared = (shared + counts->replays) * (rf_is_real(instruction->type) ? 2 * each + 1 : each);
    }
    /* An instruction that is predicated off still takes its turn. */
    double idle = fmax(warps * cost->busy[RF_LIMIT_L1] - far - counts->shared_requests, 0);
    double l1 = rf_is_copy(instruction) ? fmax(counts->l1_wavefronts, shared)
                                        : counts->l1_wavefronts + shared;
    cost->busy[RF_LIMIT_L1] = cost->wavefronts = (float)((l1 + idle) / warps);
    if (instruction->opcode == RF_OP_WMMA_LOAD || instruction->opcode == RF_OP_WMMA_STORE)
        cost->busy[RF_LIMIT_ISSUE] = (float)fmax(far / warps, 1);
    if (instruction->space == RF_CONSTANT)
        cost->busy[RF_LIMIT_ISSUE] += (float)(counts->replays / warps * 4);
    cost->skips_l1 =
        RF_HAS(instruction, SKIPS_L1) || rf_is_atomic(instruction) || rf_is_bulk(instruction);
    if (far > 0 || rf_is_copy(instruction) || instruction->space == RF_GLOBAL) {
        cost->action = memory_action(instruction);
        cost->wavefronts = (float)fmax(
            l1 / fmax(far + counts->shared_requests * !rf_is_copy(instruction), 1e-9), 1);
        cost->latency = (float)rf_ceiling_of(placement, RF_L1_LATENCY);
        if (RF_HAS(instruction, RELEASE) && RF_HAS(instruction, DEVICE_WIDE))
            cost->delay = (float)rf_ceiling_of(placement, RF_FENCE_LATENCY);
        if (RF_HAS(instruction, TEXTURE))
            cost->detour = rf_is_real(instruction->source_type) ? SAMPLER_DETOUR : FETCH_DETOUR;
    } else if (cost->action == RF_ACT_SHARED) {
        /* Another block's shared memory is about as far away as L2. */
        cost->latency = (float)rf_ceiling_of(
            placement, RF_HAS(instruction, CLUSTER) ? RF_L2_LATENCY : RF_SHARED_LATENCY);
    }
}

static void cost_product(const rf_placed_launch *placement, size_t index, rf_cost *cost) {
    const rf_machine *machine = &placement->sample->machine;
    const rf_instruction *instruction = &machine->program->code.items[index];
    const rf_lowered *lowered = &machine->flow->lowered[index];
    double flops = lowered->tensor_flops;
    cost->action = instruction->opcode == RF_OP_WGMMA ? RF_ACT_WGMMA : RF_ACT_MMA;
    if (instruction->opcode == RF_OP_TCGEN05_MMA) {
        cost->action = RF_ACT_TCGEN05;
        flops = machine->tally.counts[index].tensor_flops /
                fmax(rf_issued(placement->sample, index).warps, 1e-9);
    }
    double rate = flops_per_cycle(placement, instruction, lowered->precision);
    cost->busy[RF_LIMIT_TENSOR] = (float)(flops * placement->device->limits.sub_partitions / rate);
    cost->busy[RF_LIMIT_L1] = cost->wavefronts =
        (float)rf_wgmma_wavefronts(machine->program, instruction);
    cost->latency = (float)rf_ceiling_of(placement, cost->action == RF_ACT_MMA ? RF_TENSOR_LATENCY
                                                                               : RF_WGMMA_LATENCY);
    if (cost->action == RF_ACT_TCGEN05) /* the simulator multiplies it by each product's FLOPs */
        cost->wavefronts = (float)(1 / rate);
}

static void cost_control(const rf_placed_launch *placement, const rf_instruction *instruction,
                         rf_cost *cost) {
    rf_opcode opcode = instruction->opcode;
    bool fences = opcode == RF_OP_FENCE || opcode == RF_OP_MAP_COPY;
    if (opcode == RF_OP_BAR) {
        cost->action = RF_ACT_BARRIER;
        cost->latency = (float)rf_ceiling_of(
            placement, RF_HAS(instruction, CLUSTER) ? RF_L2_LATENCY : RF_BARRIER_LATENCY);
    } else if (fences) {
        cost->action = RF_ACT_NONE;
        cost->latency = (float)rf_ceiling_of(
            placement, RF_HAS(instruction, DEVICE_WIDE) ? RF_FENCE_LATENCY : RF_SHARED_LATENCY);
    } else if (rf_family_of(instruction) == RF_SIGNAL && opcode != RF_OP_MAP_REPLACE) {
        /* The probe times an arrival and a wait together, with the branch after it. */
        double both = rf_ceiling_of(placement, RF_MBARRIER_LATENCY) -
                      rf_ceiling_of(placement, RF_BRANCH_LATENCY);
        cost->action = RF_ACT_MBARRIER;
        cost->latency = (float)fmax(both / 2, 1);
    }
}

const rf_cost *rf_model_costs(const rf_placed_launch *placement, rf_arena *arena) {
    static const rf_op_queue queues[RF_ACT_MBARRIER + 1] = {
        [RF_ACT_SHARED] = RF_QUEUE_SHARED, [RF_ACT_LOAD] = RF_QUEUE_GLOBAL,
        [RF_ACT_ATOMIC] = RF_QUEUE_GLOBAL, [RF_ACT_COPY] = RF_QUEUE_COPY,
        [RF_ACT_BULK] = RF_QUEUE_BULK,     [RF_ACT_MMA] = RF_QUEUE_TENSOR,
        [RF_ACT_WGMMA] = RF_QUEUE_TENSOR,  [RF_ACT_TCGEN05] = RF_QUEUE_TENSOR};
    const rf_machine *machine = &placement->sample->machine;
    const rf_program *program = machine->program;
    rf_cost *costs = rf_arena_new(arena, rf_cost, program->code.count);
    for (size_t i = 0; costs && i < program->code.count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        const rf_lowered *lowered = &machine->flow->lowered[i];
        rf_cost *cost = &costs[i];
        cost_arithmetic(placement, lowered, cost);
        if (rf_family_of(instruction) == RF_MEMORY)
            cost_memory(placement, i, cost);
        else if (lowered->tensor_flops > 0 || instruction->opcode == RF_OP_TCGEN05_MMA)
            cost_product(placement, i, cost);
        else
            cost_control(placement, instruction, cost);

        bool returns = instruction->opcode == RF_OP_ATOM &&
                       machine->flow->values[rf_output(program, instruction, 0)].readers > 0;
        cost->queue =
            cost->action == RF_ACT_ATOMIC && !returns ? RF_QUEUE_NONE : queues[cost->action];
    }
    return costs;
}
