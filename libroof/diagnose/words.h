/* A finding put into words. */
#ifndef RF_DIAGNOSE_WORDS_H
#define RF_DIAGNOSE_WORDS_H

#include "diagnose/roofs.h"
#include "report/report.h"

typedef struct rf_words {
    const rf_profile *profile;
    const rf_diagnosis *diagnosis;
    const roof_device *device; /* may be NULL */
    rf_buffer summary, evidence, advice;
} rf_words;

/* Adds a sentence, after a space if it is not the first. Its first letter is made a capital. */
void rf_say(rf_buffer *text, const char *format, ...) RF_PRINTF(2, 3);

/* Each writes the three texts of one cause. */
typedef void rf_wording(rf_words *words);
rf_wording rf_word_uncoalesced_access, rf_word_bank_conflicts, rf_word_register_spills,
    rf_word_accumulates_in_memory, rf_word_atomic_contention, rf_word_rereads_dram,
    rf_word_low_reuse, rf_word_cache_bound;
rf_wording rf_word_short_kernel, rf_word_shallow_pipeline, rf_word_small_grid, rf_word_tail_effect,
    rf_word_idle_sms, rf_word_low_occupancy, rf_word_latency_stalls;
rf_wording rf_word_fp64_use, rf_word_divergence, rf_word_instruction_overhead, rf_word_near_roof,
    rf_word_at_roof;

typedef struct rf_cause_words {
    rf_wording *write;
    const char *remedy; /* for the headline: "removing the bank conflicts" */
} rf_cause_words;

extern const rf_cause_words rf_causes[RF_CAUSE_COUNT];

/* Evidence that several causes share; nothing where the profile lacks it. */
void rf_say_busiest(rf_words *words);
void rf_say_stall(rf_words *words);

/* Names the source line with the most of `amount`, and returns it; NULL if there is none. */
typedef double rf_line_amount(const rf_source_line *line);
rf_line_amount rf_excess_sectors, rf_excess_wavefronts, rf_local_sectors, rf_line_samples,
    rf_line_instructions;
const rf_source_line *rf_say_line(rf_words *words, rf_line_amount *amount, const char *of_what);

/* "32 consecutive 4-byte values need 4", in the width of the kernel's data. */
const char *rf_ideal_request(const rf_profile *profile);

/* Whether memory is the busiest, with traffic that may or may not be useful. */
bool rf_traffic_unchecked(const rf_diagnosis *diagnosis);

/* The roof_limiter of each limit that equals the blocks per SM. */
uint32_t rf_profile_limiters(const rf_profile *profile);

#endif
