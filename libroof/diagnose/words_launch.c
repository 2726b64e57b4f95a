/* The findings about too little work in flight. */
#include "diagnose/words.h"
#include "occupancy/occupancy.h"

#define COUNTED(fact) RF_SHOW(FACT(fact), COUNT)

void rf_word_short_kernel(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "The kernel is too short for its percentages to be trusted.");
    rf_say(&words->evidence, "It runs for %s, and any kernel takes about 2 µs to start and finish.",
           RF_SHOW(FACT(TIME), SECONDS));
    rf_say(
        &words->advice,
        "Fuse it with the kernels around it, give each launch more work, or replay the launches as "
        "a CUDA graph. `roofcalc timeline` shows whether short kernels matter to the whole "
        "program.");
}

void rf_word_shallow_pipeline(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "Too few asynchronous copies are in flight to hide their latency.");
    rf_say(&words->evidence, "Warps spend %s%s of their time waiting for copies to shared memory.",
           profile->origins[RF_ASYNC_WAIT] == ROOF_ORIGIN_ESTIMATED ? "about " : "",
           RF_SHOW(FACT(ASYNC_WAIT), SHARE));
    if (FACT(ASYNC_STAGES) > 0)
        rf_say(&words->evidence, "Each block has %.2g stage%s in flight at a time.",
               FACT(ASYNC_STAGES), FACT(ASYNC_STAGES) < 1.05 ? "" : "s");
    rf_say_busiest(words);
    rf_say(&words->advice,
           "Add stages to the pipeline, so that the copies of several later tiles start before the "
           "kernel waits for the current one. In Triton, raise num_stages. Larger tiles or more "
           "blocks per SM also put more bytes in flight.");
}

void rf_word_small_grid(rf_words *words) {
    const rf_profile *profile = words->profile;
    double wave = FACT(SMS) * FACT(BLOCKS_PER_SM);
    rf_say(&words->summary, "The grid is too small to fill the GPU.");
    if (FACT(BLOCKS) < FACT(SMS))
        rf_say(&words->evidence, "Only %s of the %s SMs can get a block.", COUNTED(BLOCKS),
               COUNTED(SMS));
    if (!isnan(FACT(WAVES)))
        rf_say(&words->evidence, "The grid has %s of the blocks that the GPU can run at once.",
               RF_SHOW(FACT(WAVES), SHARE));
    else if (isnan(FACT(SMS)) && FACT(BLOCKS) >= RF_FEWEST_SMS)
        rf_say(&words->evidence,
               "The grid has %s blocks. A block runs on one SM, and every whole GPU of this "
               "architecture has more SMs than that.",
               COUNTED(BLOCKS));
    else if (isnan(FACT(SMS)))
        rf_say(&words->evidence,
               "The grid has %s block%s. A block runs on one SM, and most GPUs have dozens.",
               COUNTED(BLOCKS), rf_plural(FACT(BLOCKS)));
    rf_say_busiest(words);
    if (wave > 0)
        rf_say(&words->advice, "Launch at least %s blocks.", RF_SHOW(wave, COUNT));
    rf_say(&words->advice,
           "Split the work more finely: give each thread less to do, use a warp or a block for "
           "each row, or split a reduction over several blocks. If the problem itself is small, "
           "batch several together or run them in parallel streams.");
}

void rf_word_tail_effect(rf_words *words) {
    const rf_profile *profile = words->profile;
    bool waves = FACT(WAVES) > 1;
    double round = waves ? FACT(SMS) * FACT(BLOCKS_PER_SM) : FACT(SMS);
    rf_say(&words->summary, "The last blocks leave much of the GPU unused.");
    if (waves)
        rf_say(&words->evidence,
               "The blocks run in %.3g waves, which take as long as %.0f full waves.", FACT(WAVES),
               ceil(FACT(WAVES)));
    else
        rf_say(&words->evidence, "With %s blocks on %s SMs, some SMs get %.0f and the rest %.0f.",
               COUNTED(BLOCKS), COUNTED(SMS), ceil(FACT(BLOCKS) / round),
               floor(FACT(BLOCKS) / round));
    if (FACT(SM_ACTIVE) < 0.9)
        rf_say(&words->evidence, "The average SM has work for %s of the time.",
               RF_SHOW(FACT(SM_ACTIVE), SHARE));
    if (round > 0)
        rf_say(&words->advice, "Launch a multiple of %s blocks, and use a grid-stride loop.",
               RF_SHOW(round, COUNT));
    rf_say(&words->advice, "Using many more and smaller blocks also shortens the tail.");
}

void rf_word_idle_sms(rf_words *words) {
    const rf_profile *profile = words->profile;
    double balance = rf_grid_balance(profile);
    rf_say(&words->summary, "SMs sit idle while others still work.");
    rf_say(&words->evidence, "The average SM has work for only %s of the time.",
           RF_SHOW(FACT(SM_ACTIVE), SHARE));
    if (!isnan(balance))
        rf_say(&words->evidence, "Blocks of equal length would keep it working for %s or more.",
               RF_SHOW(balance, SHARE));
    else if (!isnan(FACT(BLOCKS)))
        rf_say(&words->evidence, "The grid has %s blocks.", COUNTED(BLOCKS));
    if (isnan(balance))
        rf_say(&words->advice, "First check that the grid has several blocks for each SM.");
    rf_say(&words->advice,
           "Look for a few blocks that run much longer than the rest, such as those with the "
           "longest rows. Split their work over several blocks, start the longest first, or let "
           "blocks take small pieces from a shared counter.");
    if (isnan(FACT(BLOCKS)))
        rf_say(&words->advice, "In a range or a graph, SMs also idle between kernels, which "
                               "`roofcalc timeline` explains.");
}

uint32_t rf_profile_limiters(const rf_profile *profile) {
    uint32_t limiters = 0;
    for (unsigned i = 0; i < RF_LIMITER_COUNT; i++)
        if (rf_profile_get(profile, (rf_fact)(RF_WARPS_LIMIT + i)) == FACT(BLOCKS_PER_SM))
            limiters |= 1U << i;
    return limiters;
}

static int32_t whole(double value, int32_t fallback) {
    return value <= INT32_MAX ? (int32_t)value : fallback;
}

/* Only where the calculator agrees with the profile, which it may not under a carveout. */
static void say_cliff(rf_words *words, roof_limiter resource) {
    const rf_profile *profile = words->profile;
    roof_launch launch = roof_launch_init();
    launch.threads = whole(FACT(THREADS), -1);
    launch.registers = whole(FACT(REGISTERS), -1);
    launch.static_shared = whole(FACT(STATIC_SHARED), 0);
    launch.dynamic_shared = whole(FACT(DYNAMIC_SHARED), 0);
    roof_occupancy_result occupancy = roof_occupancy_result_init();
    if (!words->device ||
        roof_occupancy_compute(words->device, &launch, &occupancy, NULL) != ROOF_OK ||
        occupancy.blocks_per_sm != FACT(BLOCKS_PER_SM))
        return;
    rf_cliff gain = rf_cliffs_of(words->device, &launch, resource).gain;
    if (gain.at < 0)
        return;
    rf_say(&words->advice, "%s.", rf_cliffs_show(words->device, &launch, resource).text);
    if (resource != ROOF_LIMITER_REGISTERS)
        return;
    if (FACT(LOCAL_REQUESTS) > 0 || FACT(SPILL_BYTES) > 0 ||
        rf_bound_would_spill(launch.registers, gain.at))
        rf_say(&words->advice, "Forcing that limit on the compiler would probably make it spill, "
                               "so use smaller tiles or less unrolling instead.");
    else
        rf_say(&words->advice,
               "Ask the compiler for that with %s, and check that it does not spill.",
               rf_launch_bounds(launch.threads, gain.blocks_per_sm).text);
}

static void advise_on_limit(rf_words *words, uint32_t limiters) {
    if (limiters & ROOF_LIMITER_BLOCKS)
        rf_say(&words->advice, "Use blocks of 128 to 256 threads, because an SM holds a limited "
                               "number of blocks and starts them at a limited rate.");
    if (limiters & ROOF_LIMITER_REGISTERS) {
        rf_say(&words->advice, "Use fewer registers per thread.");
        say_cliff(words, ROOF_LIMITER_REGISTERS);
    }
    if (limiters & ROOF_LIMITER_SHARED) {
        rf_say(&words->advice, "Use less shared memory per block, or more threads to share it.");
        say_cliff(words, ROOF_LIMITER_SHARED);
    }
    if (limiters & ROOF_LIMITER_BARRIERS)
        rf_say(&words->advice, "Use fewer named barriers.");
    if (!limiters)
        rf_say(&words->advice,
               "`roofcalc occupancy` names the resource that limits the occupancy.");
}

void rf_word_low_occupancy(rf_words *words) {
    const rf_profile *profile = words->profile;
    double allowed = FACT(THEORETICAL_OCCUPANCY), achieved = FACT(ACHIEVED_OCCUPANCY);
    uint32_t limiters = rf_profile_limiters(profile);
    rf_say(&words->summary, "Each SM has too few warps to hide their latency.");
    if (!isnan(allowed))
        rf_say(&words->evidence, "The launch allows %s occupancy%s%s.", RF_SHOW(allowed, SHARE),
               limiters ? ", limited by " : "", limiters ? rf_limiters_show(limiters).text : "");
    if (!isnan(achieved))
        rf_say(&words->evidence, "The kernel achieves %s%s.", RF_SHOW(achieved, SHARE),
               isnan(allowed) ? " occupancy" : "");
    rf_say_busiest(words);

    if (FACT(TENSOR_THROUGHPUT) > 0.1 ||
        (FACT(DYNAMIC_SHARED) > 96 * 1024 && FACT(REGISTERS) > 128))
        rf_say(&words->advice,
               "Kernels for the tensor cores often trade occupancy for large tiles on purpose, so "
               "first try other tile sizes and numbers of stages.");
    if (!(allowed > 0.75))
        advise_on_limit(words, limiters);
    if (achieved < 0.75 * allowed)
        rf_say(&words->advice, "Achieved occupancy falls short when blocks finish very quickly, "
                               "when their warps finish at different times, or when there are too "
                               "few blocks. Give each warp more work, and the same amount.");
    else
        rf_say(&words->advice, "Giving each thread more independent loads also hides latency.");
}

void rf_word_latency_stalls(rf_words *words) {
    const rf_profile *profile = words->profile;
    double occupancy = fmin(FACT(ACHIEVED_OCCUPANCY), FACT(THEORETICAL_OCCUPANCY));
    rf_stall stall = rf_main_stall(profile);
    rf_say(&words->summary, "Warps spend their time waiting, and no unit is busy.");
    rf_say_busiest(words);
    if (occupancy > 0.5)
        rf_say(&words->evidence, "Occupancy is %s, so adding warps will not help much.",
               RF_SHOW(occupancy, SHARE));
    rf_say_stall(words);
    rf_say_line(words, rf_line_samples, "the time");
    if (isnan(occupancy))
        rf_say(&words->advice, "First check whether the occupancy is low.");
    if (words->diagnosis->unchecked[RF_UNCOALESCED_ACCESS])
        rf_say(&words->advice, "Check that the accesses are coalesced.");
    if (stall != RF_STALL_COUNT && rf_stalls[stall].advice)
        rf_say(&words->advice, "%s", rf_stalls[stall].advice);
    else
        rf_say(&words->advice,
               "Look at the reasons why warps stall. Most often each thread has only one load in "
               "flight, so let it load several elements before it uses any.");
}
