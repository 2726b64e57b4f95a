#include "occupancy/launch.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define SKIPPED_ROUNDING \
    "You skipped register rounding: each warp's share is rounded up, and comes from one part of " \
    "the register file."
#define PART_OF_A_BLOCK "You counted part of a block: an SM holds only whole ones."

/* What the launch would give under the rules that the sheet does not follow. */
static roof_occupancy_result under_other_rules(const rf_question *q, roof_launch launch) {
    launch.rules = launch.rules == ROOF_RULES_HARDWARE ? ROOF_RULES_TEXTBOOK : ROOF_RULES_HARDWARE;
    return rf_occupancy_of(q->device, &launch);
}

static const char *rules_slip(const rf_question *q, const char *under_hardware) {
    return q->course->rules == ROOF_RULES_HARDWARE
               ? under_hardware
               : "You rounded as the hardware does, but this sheet follows the textbook's rules.";
}

static bool whole_warps(rf_question *q) {
    int x = rf_between(q, 6, 30, 2);
    int y = rf_between(q, 5, 25, 1);
    roof_launch launch = rf_course_launch(q, x * y, -1, 0);
    roof_occupancy_result result;
    if (x * y % RF_WARP_SIZE == 0 || !rf_use_occupancy(q, &launch, 0, &result))
        return false;
    int warps = rf_block_warps(launch.threads), slots = q->device->limits.warps_per_sm;
    int by_threads = slots * RF_WARP_SIZE / launch.threads;
    rf_ask(q,
           "A kernel has blocks of %d × %d threads. Neither registers nor shared memory limit it. "
           "How many warps does one SM hold at once?",
           x, y);
    rf_work_limits(q, &launch, &result);
    rf_work(q, "warps = %d × %d = %d", result.blocks_per_sm, warps, result.warps_per_sm);
    rf_expect(q, result.warps_per_sm);
    rf_expect_slip(q, by_threads * warps,
                   "You divided by the number of threads, but a block takes whole warps.");
    rf_expect_slip(q, slots, PART_OF_A_BLOCK);
    rf_expect_slip(q, result.blocks_per_sm, "That is the number of blocks, not of warps.");
    return result.limiters == ROOF_LIMITER_WARPS && result.warps_per_sm < slots;
}

/* Only launches on which the two sets of rules disagree, so that all students meet the rounding. */
static bool by_registers(rf_question *q) {
    int threads = rf_between(q, 64, 512, 32);
    roof_launch launch = rf_course_launch(q, threads, rf_between(q, 33, 140, 1), 0);
    roof_occupancy_result result, other = under_other_rules(q, launch);
    if (!rf_use_occupancy(q, &launch, 0, &result))
        return false;
    const rf_sm_limits *sm = &q->device->limits;
    rf_ask(q,
           "A kernel has %d threads per block, %d registers per thread and no shared memory. What "
           "is its theoretical occupancy, in percent?",
           threads, launch.registers);
    rf_work_limits(q, &launch, &result);
    rf_work(q, "occupancy = %d × %d warps / %d = %s", result.blocks_per_sm, rf_block_warps(threads),
            sm->warps_per_sm, RF_SHOW(result.occupancy, SHARE));
    rf_expect(q, result.occupancy);
    rf_expect_slip(q, other.occupancy, rules_slip(q, SKIPPED_ROUNDING));
    bool rules_matter = q->scheme.slip_count == 1;
    rf_expect_slip(q, sm->registers_per_sm / (32.0 * launch.registers) / sm->warps_per_sm,
                   PART_OF_A_BLOCK);
    rf_expect_slip(q, (double)result.warps_limit * rf_block_warps(threads) / sm->warps_per_sm,
                   "You counted only warp slots, but registers run out first.");
    return result.limiters == ROOF_LIMITER_REGISTERS && rules_matter;
}

static bool by_shared(rf_question *q) {
    int threads = RF_PICK(q, 64, 96, 128, 192, 256);
    int shared = rf_between(q, 6000, 40000, 200);
    roof_launch launch = rf_course_launch(q, threads, -1, shared);
    roof_occupancy_result result;
    if (!rf_use_occupancy(q, &launch, 0, &result))
        return false;
    int in_kilobytes = q->device->limits.shared_per_sm / 1024 * 1000 / result.allocated_shared;
    rf_ask(q,
           "A kernel has %d threads and %s bytes of shared memory per block. Registers are no "
           "limit. How many blocks does one SM hold at once?",
           threads, RF_SHOW(shared, COUNT));
    rf_work_limits(q, &launch, &result);
    rf_expect(q, result.blocks_per_sm);
    rf_expect_slip(q, under_other_rules(q, launch).blocks_per_sm,
                   rules_slip(q, "You skipped the reserved shared memory, or its rounding."));
    rf_expect_slip(q, in_kilobytes, "You took kB for KiB: a KiB is 1024 bytes.");
    rf_expect_slip(q, result.blocks_per_sm + 1, "You rounded up: an SM holds only whole blocks.");
    rf_expect_slip(q, result.warps_limit,
                   "You counted only warp slots, but shared memory runs out first.");
    return result.limiters == ROOF_LIMITER_SHARED;
}

static bool limiter(rf_question *q) {
    static const rf_choice LIMITERS[] = {
        {"warps", "warp slots", "The warp slots would hold more blocks than that.",
         "warp|threads|thread slots"},
        {"blocks", "block slots", "The SM has slots for more blocks than that.", "block"},
        {"registers", "registers", "The registers would hold more blocks than that.",
         "register|regs|register file"},
        {"shared", "shared memory", "The shared memory would hold more blocks than that.",
         "smem|shared mem"},
    };
    size_t wanted = rf_roll(q->dice, RF_COUNT(LIMITERS));
    roof_launch launch = roof_launch_init();
    roof_occupancy_result result = roof_occupancy_result_init();
    /* Some limiters are rare among launches, and would otherwise seldom be the answer. */
    for (int tries = 0; tries < 100 && result.limiters != 1U << wanted; tries++) {
        int threads = RF_PICK(q, 32, 64, 128, 192, 256, 384, 512, 768);
        int registers = RF_PICK(q, 24, 32, 40, 48, 64, 80, 96, 128);
        int kibibytes = RF_PICK(q, 1, 2, 3, 4, 8, 12, 16, 24, 32, 40);
        launch = rf_course_launch(q, threads, registers, 1024 * kibibytes);
        result = rf_occupancy_of(q->device, &launch);
    }
    if (result.limiters != 1U << wanted || !rf_use_occupancy(q, &launch, 0, &result))
        return false;
    rf_ask(q,
           "A kernel has %d threads per block, %d registers per thread and %s of shared memory per "
           "block. What limits the number of blocks on an SM?",
           launch.threads, launch.registers, RF_SHOW(launch.static_shared, BINARY_BYTES));
    rf_work_limits(q, &launch, &result);
    rf_offer(q, LIMITERS, RF_COUNT(LIMITERS), wanted);
    return true;
}

static void work_budget(rf_question *q, int threads, int blocks, int registers) {
    const rf_sm_rules *rules = &q->device->tables.rules[q->course->rules];
    int warps = blocks * rf_block_warps(threads), per_sm = q->device->limits.registers_per_sm;
    int parts = rules->sub_partitions, fullest = (warps + parts - 1) / parts;
    if (q->course->rules == ROOF_RULES_TEXTBOOK) {
        rf_work(q, "registers = floor(%d / (%d × %d threads)) = %d", per_sm, blocks, threads,
                registers);
        return;
    }
    rf_work(q, "%d blocks are %d warps, so the fullest of the %d parts holds %d.", blocks, warps,
            parts, fullest);
    rf_work(q, "registers of a warp = floor(%d / %d) = %d, or %d in whole units of %d",
            per_sm / parts, fullest, per_sm / parts / fullest, registers * RF_WARP_SIZE,
            rules->register_unit);
    rf_work(q, "registers of a thread = %d / 32 = %d", registers * RF_WARP_SIZE, registers);
}

static bool register_budget(rf_question *q) {
    int threads = rf_between(q, 128, 512, 64);
    roof_launch launch = rf_course_launch(q, threads, rf_between(q, 41, 160, 1), 0);
    roof_occupancy_result result;
    if (!rf_use_occupancy(q, &launch, 0, &result) || result.limiters != ROOF_LIMITER_REGISTERS)
        return false;
    rf_cliff gain = rf_cliffs_of(q->device, &launch, ROOF_LIMITER_REGISTERS).gain;
    int blocks = result.blocks_per_sm + 1;
    int unrounded = q->device->limits.registers_per_sm / (blocks * threads);
    rf_ask(q,
           "A kernel has %d threads per block and no shared memory. At %d registers per thread, an "
           "SM holds %d of its blocks. What is the most registers per thread at which it holds %d?",
           threads, launch.registers, blocks - 1, blocks);
    work_budget(q, threads, blocks, gain.at);
    rf_work(q, "%s asks the compiler for that.", rf_launch_bounds(threads, blocks).text);
    rf_expect(q, gain.at);
    rf_expect_slip(q, unrounded, SKIPPED_ROUNDING);
    return gain.blocks_per_sm == blocks && launch.registers - gain.at >= 4 &&
           launch.registers - gain.at <= 24;
}

const rf_topic rf_occupancy_topic = {
    "occupancy",
    "Occupancy",
    {
        {"whole-warps", whole_warps, RF_GIVEN_LIMITS, "warps_per_sm", "warps", .exact = true},
        {"by-shared", by_shared, RF_GIVEN_LIMITS, "blocks_per_sm", "blocks", .exact = true},
        {"by-registers", by_registers, RF_GIVEN_LIMITS, "occupancy", "share", "%"},
        {"limiter", limiter, RF_GIVEN_LIMITS, "limiters", RF_CHOICE, .listed = true},
        {"register-budget", register_budget, RF_GIVEN_LIMITS, "registers_to_gain", "registers",
         .exact = true},
    },
};
