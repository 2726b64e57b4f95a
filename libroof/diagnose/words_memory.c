/* The findings about how memory is accessed. */
#include "diagnose/words.h"

#define COUNTED(fact) RF_SHOW(round(FACT(fact)), COUNT)

static bool is_estimate(const rf_profile *profile, rf_fact fact) {
    return profile->origins[fact] == ROOF_ORIGIN_ESTIMATED;
}

static const char *about(const rf_profile *profile, rf_fact fact) {
    return is_estimate(profile, fact) ? "about " : "";
}

const char *rf_ideal_request(const rf_profile *profile) {
    return rf_profile_holds_doubles(profile) ? "32 consecutive doubles need 8"
                                             : "32 consecutive 4-byte values need 4";
}

static void say_sectors(rf_words *words) {
    const rf_profile *profile = words->profile;
    if (is_estimate(profile, RF_SECTOR_RATIO))
        rf_say(&words->evidence, "This is an estimate, since the profile lacks the ideal number "
                                 "of sectors for each access.");
    else if (!isnan(FACT(GLOBAL_SECTORS) + FACT(GLOBAL_IDEAL_SECTORS)))
        rf_say(&words->evidence,
               "They touch %s sectors of 32 bytes, where coalesced accesses would touch %s.",
               COUNTED(GLOBAL_SECTORS), COUNTED(GLOBAL_IDEAL_SECTORS));
    double load = FACT(GLOBAL_LOAD_SECTORS) / FACT(GLOBAL_LOAD_REQUESTS);
    double store = FACT(GLOBAL_STORE_SECTORS) / FACT(GLOBAL_STORE_REQUESTS);
    /* The example guesses the width of the accesses, which the ideal sectors may refute. */
    double ideal =
        FACT(GLOBAL_IDEAL_SECTORS) / (FACT(GLOBAL_LOAD_REQUESTS) + FACT(GLOBAL_STORE_REQUESTS));
    double guess = rf_profile_holds_doubles(profile) ? 8 : 4;
    bool refuted =
        !is_estimate(profile, RF_SECTOR_RATIO) && (ideal < guess / 2 || ideal > guess * 1.5);
    if (isfinite(load + store))
        rf_say(&words->evidence,
               "On average, a warp touches %.3g sectors for each load and %.3g for each store%s%s.",
               load, store, refuted ? "" : "; ", refuted ? "" : rf_ideal_request(profile));
    double fetched = FACT(DRAM_BYTES) / (32 * FACT(GLOBAL_IDEAL_SECTORS));
    if (fetched > 1.2)
        rf_say(&words->evidence, "DRAM moves %s as many bytes as the kernel uses.",
               RF_SHOW(fetched, FACTOR));
    else if (fetched <= 1.2)
        rf_say(&words->evidence, "The caches absorb the excess, so it does not reach DRAM.");
}

void rf_word_uncoalesced_access(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "Global memory accesses touch %s%s as many sectors as they need.",
           about(profile, RF_SECTOR_RATIO), RF_SHOW(FACT(SECTOR_RATIO), FACTOR));
    say_sectors(words);
    rf_say_line(words, rf_excess_sectors, "the excess");
    /* The hardware chooses which lane holds which element of a fragment. */
    if (FACT(TENSOR_WORK) > 0 || (isnan(FACT(TENSOR_WORK)) && FACT(TENSOR_THROUGHPUT) > 0.01)) {
        bool direct = FACT(STATIC_SHARED) + FACT(DYNAMIC_SHARED) == 0;
        rf_say(&words->advice,
               "%s as with wmma::load_matrix_sync, each request takes short "
               "pieces of many rows. Copy whole tiles through shared memory, 16 bytes a thread, "
               "and load and store the fragments there.",
               direct ? "Since tensor core fragments move straight to and from global memory,"
                      : "Where tensor core fragments move straight to or from global memory,");
        if (direct)
            return;
        rf_say(&words->advice, "The rest applies to other accesses.");
    }
    if (profile->block.x && profile->block.x < 8 && profile->block.y > 1)
        rf_say(&words->advice,
               "The block is only %u thread%s wide, so each warp spans many rows. Make it 32 wide.",
               profile->block.x, rf_plural(profile->block.x));
    rf_say(&words->advice,
           "Make neighbouring threads access neighbouring addresses: index the last dimension with "
           "threadIdx.x, turn an array of structs into a struct of arrays, sort indirect indices, "
           "or stage the data in shared memory. `roofcalc coalesce` checks an index expression.");
}

void rf_word_bank_conflicts(rf_words *words) {
    const rf_profile *profile = words->profile;
    if (isnan(FACT(WAVEFRONT_RATIO))) {
        rf_say(&words->summary, "Shared memory has %s bank conflicts.", COUNTED(SHARED_CONFLICTS));
        rf_say(&words->evidence,
               "This comes from the hardware's conflict counter, which also counts some other "
               "delays. The profile lacks the wavefronts, which would show what they cost.");
    } else {
        rf_say(&words->summary,
               "Bank conflicts make shared memory accesses take %s%s as many passes as they need.",
               about(profile, RF_WAVEFRONT_RATIO), RF_SHOW(FACT(WAVEFRONT_RATIO), FACTOR));
    }
    if (!isnan(FACT(SHARED_WAVEFRONTS) + FACT(SHARED_IDEAL_WAVEFRONTS)))
        rf_say(&words->evidence,
               "They take %s passes (wavefronts), and would take %s without conflicts.",
               COUNTED(SHARED_WAVEFRONTS), COUNTED(SHARED_IDEAL_WAVEFRONTS));
    if (is_estimate(profile, RF_WAVEFRONT_RATIO))
        rf_say(&words->evidence, "This is estimated from the hardware's conflict counter, which "
                                 "also counts some other delays.");
    if (FACT(SHARED_THROUGHPUT) > 0)
        rf_say(&words->evidence, "Shared memory keeps L1 busy for %s of the time.",
               RF_SHOW(FACT(SHARED_THROUGHPUT), SHARE));
    const rf_source_line *worst = rf_say_line(words, rf_excess_wavefronts, "the excess");
    rf_say(&words->advice,
           "Spread each warp's addresses over the 32 banks: pad each row by one element, as in "
           "tile[32][33], swizzle the column with the row, or index with a stride of 1.");
    if (!worst || !worst->bank_fix)
        rf_say(&words->advice, "`roofcalc banks --fix` finds a padding or a swizzle that works.");
    else
        rf_buffer_printf(&words->advice, "%s%s", worst->bank_fix[0] == '\n' ? "" : " ",
                         worst->bank_fix);
}

void rf_word_register_spills(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "Values that belong in registers are kept in local memory.");
    rf_say(&words->evidence,
           "The kernel makes %s local loads and stores, about %s of all its memory accesses.",
           COUNTED(LOCAL_REQUESTS), RF_SHOW(rf_local_share(profile), SHARE));
    if (FACT(REGISTERS) > 0)
        rf_say(&words->evidence, "Each thread has %s registers.", COUNTED(REGISTERS));
    if (FACT(SPILL_BYTES) > 0)
        rf_say(&words->evidence, "The compiler reports %s bytes of spill stores.",
               COUNTED(SPILL_BYTES));
    rf_say_line(words, rf_local_sectors, "the local traffic");

    const char *spills = FACT(REGISTERS) >= 255
                             ? "keep fewer values live in each thread, for example with a smaller "
                               "tile or less unrolling, since it cannot have more registers"
                             : "allow more registers by loosening __launch_bounds__ or "
                               "-maxrregcount, or keep fewer values live in each thread";
    const char *array = "an array is probably indexed by a variable. Unroll the loop that indexes "
                        "it, or move it to shared memory";
    if (FACT(SPILL_BYTES) > 0)
        rf_say(&words->advice, "%s.", spills);
    else if (FACT(SPILL_BYTES) == 0)
        rf_say(&words->advice, "The compiler reports no spills, so %s.", array);
    else
        rf_say(&words->advice,
               "If `nvcc -Xptxas -v` reports spills, %s. If it reports only a stack frame, %s.",
               spills, array);
}

static double repeated_stores(const rf_source_line *line) {
    return line->repeated_stores;
}

void rf_word_accumulates_in_memory(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "The kernel stores to the same global addresses over and over.");
    rf_say(&words->evidence, "Of its %s global stores, %s%s overwrite an earlier one.",
           COUNTED(GLOBAL_STORE_REQUESTS),
           is_estimate(profile, RF_REPEATED_STORES) ? "at least " : "",
           RF_SHOW(FACT(REPEATED_STORES) / FACT(GLOBAL_STORE_REQUESTS), SHARE));
    rf_say(&words->evidence, "Each store travels to L2, and the compiler cannot move later loads "
                             "ahead of it unless it knows that the arrays do not overlap.");
    rf_say_line(words, repeated_stores, "the repeated stores");
    rf_say(&words->advice,
           "Accumulate in a local variable and store it once after the loop, instead of writing "
           "out[i] += x inside it. Marking the pointers __restrict__ often lets the compiler do "
           "this for you.");
}

static double atomic_requests(const rf_source_line *line) {
    return line->atomic_requests;
}

void rf_word_atomic_contention(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "Many threads update the same few addresses with atomics.");
    if (FACT(ATOMIC_REQUESTS) > 0)
        rf_say(&words->evidence, "The warps execute %s atomic instructions on global memory.",
               COUNTED(ATOMIC_REQUESTS));
    rf_say(&words->evidence,
           "L2 applies the atomics on one cache line one after another, and the busiest line has "
           "some waiting for %s%s of the time.",
           about(profile, RF_ATOMIC_QUEUE), RF_SHOW(FACT(ATOMIC_QUEUE), SHARE));
    rf_say_line(words, atomic_requests, "the atomics");
    rf_say(
        &words->advice,
        "Combine the values before they reach global memory: first within each thread, then "
        "across the warp with shuffles, then across the block in shared memory, so that a block "
        "makes one atomic for each address. For a histogram, keep a private copy in each block.");
}

void rf_word_rereads_dram(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_say(&words->summary, "The same data passes through DRAM more than once.");
    rf_say(&words->evidence,
           is_estimate(profile, RF_DRAM_IDEAL_BYTES)
               ? "DRAM moves %s, although all of the program's device memory is only %s."
               : "DRAM moves %s, where reading and writing each element once would move %s.",
           RF_SHOW(FACT(DRAM_BYTES), BYTES), RF_SHOW(FACT(DRAM_IDEAL_BYTES), BYTES));
    rf_say(&words->evidence, "The data leaves L2 before the kernel returns to it.");
    rf_say(&words->advice,
           "Keep the data in registers or shared memory between passes, or merge the passes into "
           "one. If it is too large for that, work on smaller pieces, or order the blocks so that "
           "those running together share their data and it fits in L2.");
}

static void say_cache(rf_words *words) {
    const rf_profile *profile = words->profile;
    rf_fact unit = words->diagnosis->busiest;
    rf_say(&words->evidence, "%s is at %s of its peak",
           unit == RF_MEMORY_THROUGHPUT ? "L1 or L2" : rf_roof_names[unit],
           RF_SHOW(rf_load_of(profile).shares[unit], SHARE));
    if (!isnan(FACT(DRAM_THROUGHPUT)))
        rf_buffer_printf(&words->evidence, ", while DRAM is at only %s",
                         RF_SHOW(FACT(DRAM_THROUGHPUT), SHARE));
    rf_buffer_putc(&words->evidence, '.');
    if (rf_unit_behind(profile, RF_COMPUTE_THROUGHPUT) == RF_LSU_THROUGHPUT &&
        FACT(COMPUTE_THROUGHPUT) > RF_BUSY)
        rf_say(&words->evidence, "The compute throughput is high because it includes the "
                                 "load/store pipe, and not because of arithmetic.");
}

void rf_word_low_reuse(rf_words *words) {
    const rf_profile *profile = words->profile;
    bool l2 = words->diagnosis->busiest == RF_L2_THROUGHPUT;
    bool shared =
        !l2 && (isnan(FACT(SHARED_THROUGHPUT)) ? FACT(STATIC_SHARED) + FACT(DYNAMIC_SHARED) > 0
                                               : FACT(SHARED_THROUGHPUT) > FACT(L1_THROUGHPUT) / 2);
    rf_say(&words->summary, "The kernel does too little work for each access to %s.",
           l2       ? "L2"
           : shared ? "shared memory"
                    : "L1");
    say_cache(words);
    rf_say(&words->evidence, "The cause is the number of accesses, rather than their pattern.");
    rf_say_line(words, rf_line_samples, "the time");
    if (FACT(TENSOR_THROUGHPUT) > 0.05) {
        rf_say(&words->advice,
               "Give each %s a larger tile of the output, so that every operand that is loaded "
               "feeds more tensor core instructions.",
               l2 ? "block" : "warp");
    } else if (l2) {
        rf_say(&words->advice, "Load each tile into shared memory once per block, and make the "
                               "tiles larger.");
        if (!(FACT(ATOMIC_REQUESTS) == 0))
            rf_say(&words->advice, "Combine any atomics within the block first.");
    } else {
        rf_say(&words->advice,
               "Keep values in registers: let each thread compute several outputs from what it "
               "loads, load 16 bytes at a time, and %s.",
               shared ? "exchange values within a warp with shuffles"
                      : "share tiles through shared memory");
    }
}

void rf_word_cache_bound(rf_words *words) {
    rf_say(&words->summary, "Traffic in the caches limits the kernel, rather than DRAM.");
    say_cache(words);
    rf_say_stall(words);
    rf_say(&words->advice,
           "Look for uncoalesced accesses, for bank conflicts, and for values that are loaded "
           "again and again instead of being kept in registers. Nsight Compute's SourceCounters "
           "section shows which of these it is.");
}
