/* The findings about arithmetic, and about a kernel that has reached a roof. */
#include "diagnose/words.h"

void rf_word_fp64_use(rf_words *words) {
    const rf_profile *profile = words->profile;
    double slowdown = FACT(PEAK_FP32_FLOPS) / FACT(PEAK_FP64_FLOPS);
    rf_say(&words->summary, "Double-precision arithmetic limits the kernel.");
    rf_say(&words->evidence, "The FP64 pipe is at %s of its peak.",
           RF_SHOW(FACT(FP64_THROUGHPUT), SHARE));
    if (isfinite(slowdown))
        rf_say(&words->evidence, "This GPU runs FP32 %.0f times as fast.", slowdown);
    if (rf_profile_holds_doubles(profile))
        rf_say(&words->advice,
               "Move the steps that can bear it to single precision. Where double precision is "
               "needed, only fewer operations will help, above all fewer divisions and roots.");
    else
        rf_say(&words->advice,
               "If single precision is enough, look for doubles that crept in, such as 0.5 instead "
               "of 0.5f, sqrt instead of sqrtf, or M_PI. If double precision is needed, only fewer "
               "operations will help.");
}

void rf_word_divergence(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "Many of the threads in each warp are inactive.");
    rf_say(&words->evidence, "On average, an instruction runs on %.3g of a warp's %d threads.",
           FACT(ACTIVE_LANES), RF_WARP_SIZE);
    if (fmod(FACT(THREADS), RF_WARP_SIZE) > 0)
        rf_say(&words->advice,
               "A block of %s threads leaves part of a warp empty, so use a multiple of %d.",
               RF_SHOW(FACT(THREADS), COUNT), RF_WARP_SIZE);
    rf_say(&words->advice,
           "Make the threads of a warp take the same branches and loop the same number of times: "
           "sort or compact the work, and branch on the warp's index rather than the thread's.");
}

void rf_word_instruction_overhead(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "The kernel is busy with instructions that do little of its work.");
    rf_say_busiest(words);
    rf_say(&words->evidence,
           "Full warps would need only %s of its %s instructions for the FLOPs and the global "
           "loads and stores.",
           RF_SHOW(rf_needed_instructions(profile), SHARE),
           RF_SHOW(round(FACT(WARP_INSTRUCTIONS)), COUNT));
    rf_say_line(words, rf_line_instructions, "the instructions");
    rf_say(&words->advice,
           "Replace %% and / by a variable with masks and shifts, give the work to neighbouring "
           "threads so that whole warps can skip it, unroll short loops, and let each thread "
           "handle several elements. If integer work is the kernel's purpose, only a cheaper "
           "algorithm will help.");
}

/* What still helps once a unit is the limit. */
static const char *const ways_past[RF_ROOF_END] = {
    [RF_MEMORY_THROUGHPUT] = "move fewer bytes, with narrower types or by fusing kernels",
    [RF_COMPUTE_THROUGHPUT] = "execute fewer or cheaper instructions",
    [RF_DRAM_THROUGHPUT] = ("move fewer bytes: fuse the kernel with those around it, use narrower "
                            "types, or reuse data while it is on the chip"),
    [RF_L2_THROUGHPUT] = "reuse more data within each block",
    [RF_L1_THROUGHPUT] = "reuse more data in registers",
    [RF_SHARED_THROUGHPUT] = "reuse more data in registers",
    [RF_ISSUE_THROUGHPUT] =
        ("execute fewer instructions: use a cheaper algorithm, unroll loops, or "
         "move matrix products to the tensor cores"),
    [RF_LSU_THROUGHPUT] = "make fewer and wider loads and stores",
    [RF_FMA_THROUGHPUT] = "do fewer FLOPs, or move them to packed FP16 or to the tensor cores",
    [RF_ALU_THROUGHPUT] = ("do less integer work: move index arithmetic out of loops, and use "
                           "32-bit indices"),
    [RF_SFU_THROUGHPUT] = "use fewer divisions, special functions and conversions between types",
    [RF_FP64_THROUGHPUT] = "do fewer operations in double precision",
    [RF_TENSOR_THROUGHPUT] = "use a narrower type, or structured sparsity",
};

bool rf_traffic_unchecked(const rf_diagnosis *diagnosis) {
    return diagnosis->busiest <= RF_L1_THROUGHPUT && diagnosis->busiest != RF_COMPUTE_THROUGHPUT &&
           diagnosis->unchecked[RF_UNCOALESCED_ACCESS];
}

static void say_roof(rf_words *words) {
    rf_fact unit = words->diagnosis->busiest;
    rf_say(&words->evidence, "%s is at %s of its peak.", rf_roof_names[unit],
           RF_SHOW(rf_load_of(words->profile).shares[unit], SHARE));
    if (unit == RF_DRAM_THROUGHPUT)
        rf_say(&words->evidence, "The best kernels reach about 90%%.");
    if (rf_traffic_unchecked(words->diagnosis))
        rf_say(&words->advice, "First check that the accesses are coalesced, because wasted bytes "
                               "count as throughput too.");
}

/* Where the profile does not say which unit of a side is the busy one. */
static void say_likely_unit(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_fact unit = words->diagnosis->busiest;
    if (unit == RF_MEMORY_THROUGHPUT && isnan(FACT(DRAM_THROUGHPUT)))
        rf_say(&words->advice, "The DRAM throughput would show whether DRAM or a cache is busy.");
    if (unit != RF_COMPUTE_THROUGHPUT)
        return;
    /* Whatever the load/store pipe does, L1 does too. */
    double l1 = fmin(FACT(L1_THROUGHPUT), FACT(MEMORY_THROUGHPUT));
    if (isnan(FACT(LSU_THROUGHPUT)) && !(l1 < 0.9 * FACT(COMPUTE_THROUGHPUT)))
        rf_say(&words->advice, "The busy unit may be the load/store pipe, and not arithmetic.");
    else if (isnan(FACT(FP64_THROUGHPUT)) && rf_profile_holds_doubles(profile))
        rf_say(&words->advice,
               "The kernel works on doubles, so the busy unit may be the FP64 pipe.");
    rf_say(&words->advice, "Nsight Compute's ComputeWorkloadAnalysis section names the busy pipe.");
}

void rf_word_near_roof(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_fact unit = words->diagnosis->busiest;
    rf_stall stall = rf_main_stall(profile);
    rf_say(&words->summary, "The kernel is near the limit of %s.", rf_roof_names[unit]);
    say_roof(words);
    if (stall != RF_STALL_COUNT && profile->stalls[stall] > 0.3 && rf_stalls[stall].advice) {
        rf_say_stall(words);
        rf_say(&words->advice, "%s", rf_stalls[stall].advice);
    } else if (unit == RF_DRAM_THROUGHPUT) {
        rf_say(&words->advice, "%s", rf_stalls[RF_STALL_LONG_SCOREBOARD].advice);
    }
    rf_say(&words->advice, "To gain more than the ceiling, %s.", ways_past[unit]);
    say_likely_unit(words);
}

void rf_word_at_roof(rf_words *words) {
    rf_fact unit = words->diagnosis->busiest;
    rf_say(&words->summary, "The kernel is at the limit of %s.", rf_roof_names[unit]);
    say_roof(words);
    rf_say(&words->advice, "To go much faster, %s.", ways_past[unit]);
    say_likely_unit(words);
}
