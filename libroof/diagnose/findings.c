/* A diagnosis, written into a section of a report. */
#include "diagnose/words.h"

const rf_cause_words rf_causes[RF_CAUSE_COUNT] = {
    [RF_SHORT_KERNEL] = {rf_word_short_kernel, NULL},
    [RF_UNCOALESCED_ACCESS] = {rf_word_uncoalesced_access, "coalescing the global memory accesses"},
    [RF_BANK_CONFLICTS] = {rf_word_bank_conflicts, "removing the bank conflicts"},
    [RF_REGISTER_SPILLS] = {rf_word_register_spills, "keeping values out of local memory"},
    [RF_ACCUMULATES_IN_MEMORY] = {rf_word_accumulates_in_memory, "accumulating in registers"},
    [RF_ATOMIC_CONTENTION] = {rf_word_atomic_contention, "removing the contention between atomics"},
    [RF_REREADS_DRAM] = {rf_word_rereads_dram, "moving the data through DRAM only once"},
    [RF_FP64_USE] = {rf_word_fp64_use, "using single precision"},
    [RF_DIVERGENCE] = {rf_word_divergence, "keeping all threads of each warp active"},
    [RF_SHALLOW_PIPELINE] = {rf_word_shallow_pipeline, "deepening the pipeline of copies"},
    [RF_SMALL_GRID] = {rf_word_small_grid, "launching more blocks"},
    [RF_TAIL_EFFECT] = {rf_word_tail_effect, "filling the last wave of blocks"},
    [RF_IDLE_SMS] = {rf_word_idle_sms, "spreading the work over all SMs"},
    [RF_LOW_OCCUPANCY] = {rf_word_low_occupancy, "raising the occupancy"},
    [RF_LOW_REUSE] = {rf_word_low_reuse, "reusing more of the loaded data"},
    [RF_CACHE_BOUND] = {rf_word_cache_bound, "reducing the traffic in the caches"},
    [RF_INSTRUCTION_OVERHEAD] = {rf_word_instruction_overhead, "executing fewer instructions"},
    [RF_LATENCY_STALLS] = {rf_word_latency_stalls, "hiding the stalls"},
    [RF_NEAR_ROOF] = {rf_word_near_roof, "tuning"},
    [RF_AT_ROOF] = {rf_word_at_roof, "tuning"},
};

void rf_say(rf_buffer *text, const char *format, ...) {
    if (text->length)
        rf_buffer_putc(text, ' ');
    size_t start = text->length;
    va_list arguments;
    va_start(arguments, format);
    rf_buffer_vprintf(text, format, arguments);
    va_end(arguments);
    if (text->length > start && text->data[start] >= 'a' && text->data[start] <= 'z')
        text->data[start] = (char)(text->data[start] - 'a' + 'A');
}

void rf_say_busiest(rf_words *words) {
    rf_fact unit = words->diagnosis->busiest;
    if (unit == RF_FACT_COUNT || words->diagnosis->verdict == ROOF_VERDICT_UNKNOWN)
        return;
    const rf_profile *profile = words->profile;
    if (unit <= RF_COMPUTE_THROUGHPUT)
        rf_say(&words->evidence, "Memory throughput is %s of its peak, and compute throughput %s.",
               RF_SHOW(FACT(MEMORY_THROUGHPUT), SHARE), RF_SHOW(FACT(COMPUTE_THROUGHPUT), SHARE));
    else
        rf_say(&words->evidence, "The busiest unit is %s, at %s of its peak.", rf_roof_names[unit],
               RF_SHOW(rf_load_of(profile).shares[unit], SHARE));
}

void rf_say_stall(rf_words *words) {
    rf_stall stall = rf_main_stall(words->profile);
    if (stall != RF_STALL_COUNT)
        rf_say(&words->evidence, "For %s of its time, a warp is %s.",
               RF_SHOW(words->profile->stalls[stall], SHARE), rf_stalls[stall].meaning);
}

static void explain_ceiling(roof_value *section, rf_words *words, const rf_diagnosed *finding) {
    if (isnan(finding->max_speedup))
        return;
    const rf_profile *profile = words->profile;
    double share = 1 / finding->max_speedup;
    bool roofed = finding->next_roof != RF_FACT_COUNT;
    if (finding->cause == RF_UNCOALESCED_ACCESS && finding->next_roof == RF_DRAM_THROUGHPUT &&
        share < 0.99 * FACT(DRAM_THROUGHPUT))
        rf_step(section,
                "load left on DRAM = DRAM throughput x useful share of its bytes = %s x %s = %s",
                RF_SHOW(FACT(DRAM_THROUGHPUT), SHARE),
                RF_SHOW(share / FACT(DRAM_THROUGHPUT), SHARE), RF_SHOW(share, SHARE));
    rf_step(section, "%s: max_speedup = 1 / (%s%s) = 1 / %s = %s", rf_cause_ids[finding->cause],
            roofed ? "load left on " : "time that the fault does not explain",
            roofed ? rf_roof_names[finding->next_roof] : "", RF_SHOW(share, SHARE),
            RF_SHOW(finding->max_speedup, FACTOR));
    if (roofed && finding->cause < RF_NEAR_ROOF && finding->next_roof > RF_COMPUTE_THROUGHPUT)
        rf_say(&words->evidence,
               finding->next_roof == words->diagnosis->busiest
                   ? "The gain ends when %s reaches its peak."
                   : "Once this is fixed, the next limit is %s.",
               rf_roof_names[finding->next_roof]);
}

roof_value *rf_diagnosis_findings(roof_value *section, const roof_device *device,
                                  const rf_profile *profile, const rf_diagnosis *diagnosis) {
    roof_value *findings = rf_findings(section, rf_cause_ids);
    rf_words words = {profile, diagnosis, device};
    rf_buffer *texts[] = {&words.summary, &words.evidence, &words.advice};
    for (size_t i = 0; i < diagnosis->count; i++) {
        const rf_diagnosed *finding = &diagnosis->findings[i];
        for (size_t t = 0; t < RF_COUNT(texts); t++)
            rf_buffer_truncate(texts[t], 0);
        rf_causes[finding->cause].write(&words);
        explain_ceiling(section, &words, finding);
        rf_finding text = {rf_cause_ids[finding->cause], rf_buffer_text(&words.summary),
                           rf_buffer_text(&words.evidence), rf_buffer_text(&words.advice),
                           finding->max_speedup};
        const char *next =
            finding->next_roof == RF_FACT_COUNT ? NULL : rf_roof_ids[finding->next_roof];
        rf_vocabulary(rf_text(rf_finding_add(findings, &text), "next_roof", NULL, next),
                      RF_ROOF_VOCABULARY);
    }
    for (rf_cause cause = 0; cause < RF_CAUSE_COUNT; cause++)
        if (diagnosis->unchecked[cause])
            rf_finding_unchecked(findings, rf_cause_ids[cause]);
    for (size_t t = 0; t < RF_COUNT(texts); t++) {
        if (texts[t]->failed)
            rf_value_out_of_memory(section);
        rf_buffer_free(texts[t]);
    }
    return findings;
}
