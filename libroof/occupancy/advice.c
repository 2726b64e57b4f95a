/* The answer in words: the headline, the cliffs, the tail and the caveats. */
#include "occupancy/answer.h"

rf_clause rf_answer_limiters(const rf_answer *answer) {
    uint32_t limiters = answer->result.limiters;
    if (limiters & ROOF_LIMITER_BLOCKS && answer->launch.barriers == 1)
        limiters &= ~(uint32_t)ROOF_LIMITER_BARRIERS;
    return rf_limiters_show(limiters);
}

/* The blocks that fewer registers would fit, if the kernel can spare them; else those that fit now.
 */
static int32_t blocks_to_ask_for(const rf_answer *answer) {
    rf_cliff gain = rf_cliffs_of(answer->device, &answer->launch, ROOF_LIMITER_REGISTERS).gain;
    bool can_spare = gain.at >= 0 && !(answer->entry->spill_stores > 0) &&
                     !rf_bound_would_spill(answer->launch.registers, gain.at);
    return can_spare ? gain.blocks_per_sm : answer->result.blocks_per_sm;
}

rf_clause rf_answer_launch_bounds(const rf_answer *answer) {
    int32_t blocks = blocks_to_ask_for(answer);
    if (answer->launch.registers < 0 || blocks == 0 || answer->entry->spill_stores > 0)
        return (rf_clause){""};
    return rf_launch_bounds(answer->launch.threads, blocks);
}

const char *rf_answer_next_block(const roof_value *section, const rf_answer *answer) {
    rf_cliff registers = rf_cliffs_of(answer->device, &answer->launch, ROOF_LIMITER_REGISTERS).gain;
    rf_cliff shared = rf_cliffs_of(answer->device, &answer->launch, ROOF_LIMITER_SHARED).gain;
    if (registers.at >= 0)
        return rf_phrase(
            section, " With %d registers in place of %d, it would reach %s%s.", registers.at,
            answer->launch.registers, RF_SHOW(registers.occupancy, SHARE),
            rf_bound_would_spill(answer->launch.registers, registers.at)
                ? ", but forcing so large a cut on the compiler would probably make it spill"
                : "");
    if (shared.at >= 0)
        return rf_phrase(
            section, " With %s bytes of shared memory in place of %s, it would reach %s.",
            RF_SHOW(shared.at, COUNT), RF_SHOW(rf_launch_shared(&answer->launch), COUNT),
            RF_SHOW(shared.occupancy, SHARE));
    return "";
}

void rf_answer_headline(roof_value *result, const rf_answer *answer) {
    const roof_occupancy_result *found = &answer->result;
    if (!answer->device) {
        rf_headline(
            result,
            "The kernel uses %d registers a thread. Its occupancy is unknown without a device.",
            answer->launch.registers);
    } else if (!rf_answer_runs(answer)) {
        rf_headline(result, "The launch cannot run: %s.",
                    rf_launch_obstacle(answer->device, &answer->launch).text);
    } else {
        bool full = found->warps_per_sm == answer->device->limits.warps_per_sm;
        rf_headline(result, "%s%s occupancy: %d block%s per SM, %d of %d warps%s%s.",
                    answer->launch.registers < 0 ? "At most " : "",
                    RF_SHOW(found->occupancy, SHARE), found->blocks_per_sm,
                    rf_plural(found->blocks_per_sm), found->warps_per_sm,
                    answer->device->limits.warps_per_sm, full ? "" : ", limited by ",
                    full ? "" : rf_answer_limiters(answer).text);
    }
}

static bool has_gain(const rf_answer *answer, roof_limiter resource) {
    return rf_cliffs_of(answer->device, &answer->launch, resource).gain.at >= 0;
}

static void advise_on_registers(roof_value *section, const rf_answer *answer) {
    if (answer->launch.registers < 0) {
        roof_launch fewest = rf_launch_with(answer->launch, ROOF_LIMITER_REGISTERS, 0);
        int32_t loss = rf_cliffs_of(answer->device, &fewest, ROOF_LIMITER_REGISTERS).loss.at;
        rf_note(section,
                "Registers were not counted: the answer holds up to %d a thread. Give --registers, "
                "or the output of `nvcc -Xptxas -v`.",
                loss > 0 ? loss - 1 : answer->device->limits.registers_per_thread);
        return;
    }
    rf_clause cliffs = rf_cliffs_show(answer->device, &answer->launch, ROOF_LIMITER_REGISTERS);
    if (!cliffs.text[0])
        return;
    rf_clause bounds = rf_answer_launch_bounds(answer);
    if (!bounds.text[0])
        rf_note(section, "%s.", cliffs.text);
    else if (blocks_to_ask_for(answer) > answer->result.blocks_per_sm)
        rf_advice(section,
                  "%s. To make the compiler use fewer, add this to the kernel, and check that it "
                  "does not spill:\n    %s",
                  cliffs.text, bounds.text);
    else if (has_gain(answer, ROOF_LIMITER_REGISTERS))
        rf_advice(section,
                  "%s. Forcing so large a cut on the compiler would probably make it spill, so use "
                  "smaller tiles or less unrolling instead.",
                  cliffs.text);
    else
        rf_note(section, "%s. To keep the compiler from crossing that line:\n    %s", cliffs.text,
                bounds.text);
}

static void advise_on_shared(roof_value *section, const rf_answer *answer) {
    const roof_launch *launch = &answer->launch;
    rf_clause cliffs = rf_cliffs_show(answer->device, launch, ROOF_LIMITER_SHARED);
    if (has_gain(answer, ROOF_LIMITER_SHARED))
        rf_advice(section, "%s.", cliffs.text);
    else if (cliffs.text[0])
        rf_note(section, "%s.", cliffs.text);
    if (rf_launch_shared(launch) > answer->device->limits.shared_per_block &&
        launch->dynamic_shared > 0)
        rf_note(
            section,
            "A block with more than %s of shared memory needs an opt-in before the launch:\n"
            "    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, %d);",
            RF_SHOW(answer->device->limits.shared_per_block, BINARY_BYTES), launch->dynamic_shared);
    roof_launch free_to_choose = *launch;
    free_to_choose.carveout = -1;
    int32_t blocks = rf_occupancy_of(answer->device, &free_to_choose).blocks_per_sm;
    if (blocks > answer->result.blocks_per_sm)
        rf_note(section,
                "Without the carveout %d blocks would fit. It is only a hint, so the hardware may "
                "run more than the runtime counts here.",
                blocks);
}

/* Where registers and shared memory tie, neither has a cliff of its own to gain at. */
static void advise_on_tie(roof_value *section, const rf_answer *answer) {
    if (answer->result.limiters != (ROOF_LIMITER_REGISTERS | ROOF_LIMITER_SHARED))
        return;
    roof_launch no_shared = rf_launch_with(answer->launch, ROOF_LIMITER_SHARED, 0);
    roof_launch no_registers = rf_launch_with(answer->launch, ROOF_LIMITER_REGISTERS, 0);
    int32_t registers = rf_cliffs_of(answer->device, &no_shared, ROOF_LIMITER_REGISTERS).gain.at;
    int32_t shared = rf_cliffs_of(answer->device, &no_registers, ROOF_LIMITER_SHARED).gain.at;
    if (registers >= 0 && shared >= 0)
        rf_advice(section,
                  "To fit another block, cut both the registers to %d and the shared memory to %s "
                  "bytes.",
                  registers, RF_SHOW(shared, COUNT));
}

static void advise_on_block(roof_value *section, const rf_answer *answer) {
    int32_t threads = answer->launch.threads;
    int32_t idle = rf_block_warps(threads) * RF_WARP_SIZE - threads;
    roof_launch best = rf_launch_with(answer->launch, ROOF_LIMITER_WARPS, answer->best_block_size);
    double reached = answer->best_block_size ? rf_occupancy_of(answer->device, &best).occupancy : 0;
    if (answer->result.limiters & ROOF_LIMITER_BLOCKS && reached > answer->result.occupancy)
        rf_advice(
            section,
            "Use larger blocks: an SM holds at most %d, so blocks of %d threads cannot fill it.",
            answer->device->limits.blocks_per_sm, threads);
    if (idle)
        rf_advice(section,
                  "%d threads leave %d lane%s of the last warp idle; use a multiple of 32.",
                  threads, idle, rf_plural(idle));
}

static void advise_on_waves(roof_value *section, const rf_answer *answer) {
    const rf_waves *waves = &answer->waves;
    double grid = answer->entry->grid, sms = answer->device->sms;
    if (grid < sms && waves->waves < 1)
        rf_advice(section, "The grid leaves %s of the %s SMs idle. One full wave is %s blocks.",
                  RF_SHOW(sms - grid, COUNT), RF_SHOW(sms, COUNT),
                  RF_SHOW(waves->wave_blocks, COUNT));
    else if (waves->waves < 1)
        rf_advice(section,
                  "The grid fills %s of one wave of %s blocks, so it reaches %s occupancy at most.",
                  RF_SHOW(waves->waves, SHARE), RF_SHOW(waves->wave_blocks, COUNT),
                  RF_SHOW(waves->waves * answer->result.occupancy, SHARE));
    else if (waves->efficiency < 0.95)
        rf_advice(
            section,
            "The last wave has %s of %s blocks. A grid of %s or %s blocks would leave no tail.",
            RF_SHOW(waves->tail_blocks, COUNT), RF_SHOW(waves->wave_blocks, COUNT),
            RF_SHOW(grid - waves->tail_blocks, COUNT),
            RF_SHOW(grid - waves->tail_blocks + waves->wave_blocks, COUNT));
}

void rf_answer_advice(roof_value *section, const rf_answer *answer) {
    if (answer->entry->spill_stores > 0)
        rf_advice(
            section,
            "The kernel spills: its code stores %s of registers to local memory. Allow it more "
            "registers, or keep fewer values live.",
            RF_SHOW(answer->entry->spill_stores, BYTES));
    if (!answer->device)
        return;
    if (!rf_answer_runs(answer)) {
        rf_clause bounds = rf_answer_launch_bounds(answer);
        if (bounds.text[0])
            rf_advice(section, "To have the compiler keep to the registers that fit:\n    %s",
                      bounds.text);
        return;
    }
    advise_on_tie(section, answer);
    advise_on_registers(section, answer);
    advise_on_shared(section, answer);
    advise_on_block(section, answer);
    advise_on_waves(section, answer);
}
