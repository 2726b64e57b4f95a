/* What each instruction asks of an SM's units, and how warps queue for them. */
#include "predict/model/model.h"

static const double PORT_BYTES = 64; /* a cycle, each way between an SM and L2 */

static double tensor_cycles(const rf_placement *placement, const rf_instruction *instruction,
                            const rf_lowered *lowered) {
    const roof_device *device = placement->device;
    bool half = instruction->type.bits == 16;
    rf_peak peak;
    if (lowered->tensor_flops == 0 ||
        rf_device_peak(device, lowered->precision, ROOF_CORES_TENSOR, half ? RF_FP16 : RF_FP32,
                       &peak, NULL) != ROOF_OK)
        return 0;
    double share = instruction->opcode == RF_OP_WGMMA ? peak.gemm.share
                                                      : device->ceilings[RF_MMA_SYNC_FLOPS].share;
    double rate = peak.flops * (isnan(share) ? 1 : share) / device->sms / device->clock;
    return (double)lowered->tensor_flops * device->limits.sub_partitions / rate;
}

/* wgmma reads B, and A unless that is in registers, from shared memory. A warp pays a quarter. */
double rf_wgmma_wavefronts(const rf_program *program, const rf_instruction *instruction) {
    if (instruction->opcode != RF_OP_WGMMA)
        return 0;
    bool a_is_shared = program->values.items[rf_input(program, instruction, 0)].width == 64;
    double rows = instruction->n + (a_is_shared ? instruction->m : 0);
    return rows * instruction->k * instruction->source_type.bits / 8 / RF_LINE_BYTES / 4;
}

static void serve_arithmetic(const rf_placement *placement, const rf_lowered *lowered,
                             rf_service *service) {
    static const rf_ceiling_id latencies[RF_UNIT_COUNT] = {[RF_UNIT_ALU] = RF_INT32_LATENCY,
                                                           [RF_UNIT_FP32] = RF_FP32_LATENCY,
                                                           [RF_UNIT_FP64] = RF_FP64_LATENCY,
                                                           [RF_UNIT_FP16] = RF_FP32_LATENCY};
    const roof_device *device = placement->device;
    const float *uses = lowered->uses;
    double lanes = RF_LANES * device->limits.sub_partitions;
    double fp16_lanes = device->fp16_lanes > 0 ? device->fp16_lanes / 2 : device->fp32_lanes;
    /* The register file feeds a 64-bit operation in two cycles, and cannot always feed three
     * operands in one: a matrix product's share of the peak says how often. */
    double share = device->ceilings[RF_GEMM_FP32_FLOPS].share;
    double stalls = share > 0 && share < 1 ? 1 / share - 1 : 0;
    service->busy[RF_LIMIT_ISSUE] = uses[RF_UNIT_ISSUE];
    service->stalls =
        (float)(uses[RF_UNIT_FP64] + lowered->dense_fmas * stalls * RF_OPERAND_STALLS);
    service->busy[RF_LIMIT_LSU] = uses[RF_UNIT_LSU];
    service->busy[RF_LIMIT_INTEGER] = (float)(uses[RF_UNIT_ALU] * lanes / device->int32_lanes);
    service->busy[RF_LIMIT_FP32] = (float)(uses[RF_UNIT_FP32] * lanes / device->fp32_lanes +
                                           uses[RF_UNIT_IMAD] * lanes / device->int32_lanes);
    service->busy[RF_LIMIT_FP64] = (float)(uses[RF_UNIT_FP64] * lanes / device->fp64_lanes);
    service->busy[RF_LIMIT_FP16] = (float)(uses[RF_UNIT_FP16] * lanes / fp16_lanes);
    service->busy[RF_LIMIT_SFU] = (float)(uses[RF_UNIT_SFU] * lanes / device->sfu_lanes);
    service->busy[RF_LIMIT_L1] = uses[RF_UNIT_LSU];
    double latency =
        rf_ceiling_of(placement, latencies[lowered->pipe ? lowered->pipe : RF_UNIT_ALU]);
    service->latency = (float)(lowered->chain * latency +
                               uses[RF_UNIT_SFU] * rf_ceiling_of(placement, RF_SFU_LATENCY) +
                               uses[RF_UNIT_LSU] * rf_ceiling_of(placement, RF_SHUFFLE_LATENCY));
}

static void serve_memory(const rf_placement *placement, size_t index, rf_misses misses,
                         rf_service *service) {
    const rf_machine *machine = &placement->sample->machine;
    const rf_instruction *instruction = &machine->program->code.items[index];
    const rf_counts *counts = &machine->tally.counts[index];
    rf_visits visits = rf_issued(placement->sample, index);
    double far_requests = counts->requests + counts->local_requests;
    double requests = far_requests + counts->shared_requests;
    double shared = counts->shared_wavefronts;
    if (rf_is_atomic(instruction) && counts->shared_requests > 0) {
        /* Only integers have shared atomics. Others are a loop of a load and a compare-and-swap. */
        double each = rf_ceiling_of(placement, RF_SHARED_ATOMIC_INTERVAL);
        shared = (shared + counts->replays) * (rf_is_real(instruction->type) ? 2 * each + 1 : each);
    }
    /* An instruction that is predicated off still takes its turn. */
    double idle = fmax(visits.warps * service->busy[RF_LIMIT_L1] - requests, 0);
    double l1 = instruction->opcode == RF_OP_COPY ? fmax(counts->l1_wavefronts, shared)
                                                  : counts->l1_wavefronts + shared;
    double sectors = (counts->sectors + counts->local_sectors) / visits.warps;
    service->lines = (float)(sectors * misses.l2_requests);
    service->busy[RF_LIMIT_L1] = (float)((l1 + idle) / visits.warps);
    service->overlaps = instruction->opcode == RF_OP_COPY || instruction->opcode == RF_OP_BULK_COPY;
    if (instruction->opcode == RF_OP_WMMA_LOAD || instruction->opcode == RF_OP_WMMA_STORE)
        service->busy[RF_LIMIT_ISSUE] = (float)fmax(far_requests / visits.warps, 1);
    if (instruction->space == RF_CONSTANT)
        service->busy[RF_LIMIT_ISSUE] += (float)(counts->replays / visits.warps * 4);
    service->port = (float)(sectors * fmax(misses.l2_sectors * RF_SECTOR_BYTES / PORT_BYTES,
                                           misses.l2_requests));
    double l1_latency = rf_ceiling_of(placement, RF_L1_LATENCY);
    double l2_latency = rf_ceiling_of(placement, RF_L2_LATENCY);
    double latency = l1_latency + misses.past_l1 * (l2_latency - l1_latency) +
                     misses.past_l2 * (rf_ceiling_of(placement, RF_DRAM_LATENCY) - l2_latency);
    service->latency = (float)(far_requests > 0 ? latency
                               : requests > 0   ? rf_ceiling_of(placement, RF_SHARED_LATENCY)
                                                : 0);
}

const rf_service *rf_model_services(const rf_placement *placement, const rf_traffic *traffic,
                                    rf_arena *arena) {
    const rf_program *program = placement->sample->machine.program;
    rf_service *services = rf_arena_new(arena, rf_service, program->code.count);
    for (size_t i = 0; services && i < program->code.count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        const rf_lowered *lowered = &placement->sample->machine.flow->lowered[i];
        rf_service *service = &services[i];
        if (rf_issued(placement->sample, i).warps == 0)
            continue;
        serve_arithmetic(placement, lowered, service);
        if (rf_family_of(instruction) == RF_MEMORY)
            serve_memory(placement, i, traffic->misses[i], service);
        if (lowered->tensor_flops > 0) {
            service->busy[RF_LIMIT_TENSOR] = (float)tensor_cycles(placement, instruction, lowered);
            service->busy[RF_LIMIT_L1] = (float)rf_wgmma_wavefronts(program, instruction);
            service->overlaps = true;
            service->latency = (float)rf_ceiling_of(placement, RF_TENSOR_LATENCY);
        }
        if (instruction->opcode == RF_OP_FENCE && RF_HAS(instruction, DEVICE_WIDE))
            service->latency = (float)(2 * rf_ceiling_of(placement, RF_L2_LATENCY));
    }
    return services;
}

void rf_load_add(rf_sm_load *load, const rf_service *service, double times) {
    for (size_t i = 0; i < RF_LIMIT_BLOCK_STARTS; i++)
        load->busy[i] += service->overlaps && i == RF_LIMIT_L1 ? 0 : times * service->busy[i];
    load->busy[RF_LIMIT_ISSUE] += times * service->stalls;
    load->port += service->overlaps ? 0 : times * service->port;
}

void rf_station_demands(const rf_sm_load *load, double demands[RF_STATION_COUNT]) {
    const double *busy = load->busy;
    double slow = fmax(busy[RF_LIMIT_INTEGER], fmax(busy[RF_LIMIT_SFU], busy[RF_LIMIT_FP16]));
    double issue = fmax(busy[RF_LIMIT_ISSUE] + RF_TENSOR_BLOCKING * busy[RF_LIMIT_TENSOR],
                        busy[RF_LIMIT_FP32]);
    demands[RF_STATION_SCHEDULER] =
        fmax(rf_together(issue, slow, RF_INTERFERENCE), busy[RF_LIMIT_FP64]);
    demands[RF_STATION_TENSOR] = busy[RF_LIMIT_TENSOR];
    demands[RF_STATION_L1] =
        rf_together(busy[RF_LIMIT_L1], busy[RF_LIMIT_LSU], 2 * RF_INTERFERENCE);
    demands[RF_STATION_PORT] = load->port;
}

/* Mean-value analysis, in Schweitzer's form: a customer finds a station busy with the others for a
 * share u of the time, and waits u / (1 - u) of its own service. */
double rf_share_stations(double alone, const double demands[RF_STATION_COUNT],
                         const double customers[RF_STATION_COUNT]) {
    const double variability[RF_STATION_COUNT] = {RF_ARITHMETIC_QUEUEING, RF_ARITHMETIC_QUEUEING, 1,
                                                  1};
    double low = alone;
    double high = alone;
    for (size_t s = 0; s < RF_STATION_COUNT; s++) {
        low = fmax(low, customers[s] * demands[s]);
        high += fmax(customers[s] - 1, 0) * demands[s];
    }
    for (high = fmax(high, low); high - low > 1e-3 * low;) {
        double time = (low + high) / 2;
        double needed = alone;
        for (size_t s = 0; s < RF_STATION_COUNT; s++) {
            double busy = fmax(customers[s] - 1, 0) * demands[s] / time;
            needed += variability[s] * demands[s] * busy / (1 - busy);
        }
        *(needed > time ? &low : &high) = time;
    }
    return low;
}
