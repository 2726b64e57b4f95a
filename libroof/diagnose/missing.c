/* What a profile lacks, and the command that would collect it. */
#include "base/demangle.h"
#include "diagnose/section.h"

/* By the fact that stands for each; RF_FACT_COUNT stands for the stalls. */
static const struct {
    rf_fact fact;
    const char *words, *sections;
} needs[] = {
    {RF_MEMORY_THROUGHPUT, NULL, "SpeedOfLight"},
    {RF_DRAM_THROUGHPUT, "DRAM's throughput", "SpeedOfLight"},
    {RF_WAVES, "the number of waves", "LaunchStats"},
    {RF_ACHIEVED_OCCUPANCY, "occupancy", "Occupancy"},
    {RF_SECTOR_RATIO, "coalescing", "SourceCounters"},
    {RF_WAVEFRONT_RATIO, "bank conflicts", "SourceCounters"},
    {RF_LOCAL_REQUESTS, "spills", "MemoryWorkloadAnalysis_Tables"},
    {RF_ACTIVE_LANES, "divergence", "WarpStateStats"},
    {RF_FACT_COUNT, "stall reasons", "WarpStateStats"},
    /* The chart counts FLOPs per cycle, and the other section the cycles. */
    {RF_FP32_WORK, "FLOPs", "SpeedOfLight_RooflineChart --section SpeedOfLight"},
};

static const char *const need_keys[] = {
    "throughputs",  "dram",       "launch", "occupancy", "sectors", "wavefronts",
    "local_memory", "divergence", "stalls", "flops",     NULL};
_Static_assert(RF_COUNT(need_keys) == RF_COUNT(needs) + 1, "a key for each need, in its order");

static bool lacks(const rf_profile *profile, rf_fact fact) {
    if (fact == RF_FACT_COUNT)
        return rf_main_stall(profile) == RF_STALL_COUNT;
    if (fact == RF_MEMORY_THROUGHPUT)
        return isnan(FACT(MEMORY_THROUGHPUT) + FACT(COMPUTE_THROUGHPUT));
    return !rf_profile_has(profile, fact);
}

const char *rf_missing_throughputs(const rf_profile *profile) {
    if (rf_profile_has(profile, RF_COMPUTE_THROUGHPUT))
        return "the memory throughput";
    return rf_profile_has(profile, RF_MEMORY_THROUGHPUT) ? "the compute throughput"
                                                         : "the memory and compute throughputs";
}

/* Past three sections, the full set is shorter to type and not much slower to run. */
static void write_command(rf_buffer *command, const rf_profile *profile, roof_value *result) {
    const char *last = "";
    size_t count = 0;
    rf_buffer_puts(command, "ncu");
    for (size_t i = 0; i < RF_COUNT(needs); i++)
        if (lacks(profile, needs[i].fact) && strcmp(needs[i].sections, last) != 0) {
            last = needs[i].sections;
            rf_buffer_printf(command, " --section %s", last);
            count++;
        }
    if (count > 3) {
        rf_buffer_truncate(command, 0);
        rf_buffer_puts(command, "ncu --set full");
    }
    rf_str name = rf_function_name(rf_profile_stem(profile));
    if (name.length) {
        rf_buffer_puts(command, " -k ");
        rf_buffer_shell_word(command, rf_phrase(result, "%.*s", RF_STR_ARGS(name)));
    }
    rf_buffer_puts(command, " --page raw --csv ./app > more.csv");
}

void rf_missing_add(roof_value *result, const rf_case *launch, bool shown) {
    const rf_profile *profile = &launch->profile;
    roof_value *missing = rf_vocabulary(rf_list(result, "missing", NULL), need_keys);
    rf_buffer words = {0}, command = {0};
    size_t last = RF_COUNT(needs) - 1;
    while (last > 0 && !lacks(profile, needs[last].fact))
        last--;
    for (size_t i = 0; i < RF_COUNT(needs); i++)
        if (lacks(profile, needs[i].fact)) {
            rf_text(missing, NULL, NULL, need_keys[i]);
            rf_buffer_printf(&words, "%s%s",
                             !words.length ? ""
                             : i == last   ? " or "
                                           : ", ",
                             needs[i].words ? needs[i].words : rf_missing_throughputs(profile));
        }
    if (words.length)
        write_command(&command, profile, result);
    rf_text(result, "collect", NULL, words.length ? rf_buffer_text(&command) : NULL);
    if (words.length && shown && !profile->failed)
        rf_note(result,
                "This profile does not show %s. To collect that, run this command and %s:\n  %s",
                rf_buffer_text(&words),
                profile->origins[RF_MEMORY_THROUGHPUT] == ROOF_ORIGIN_GIVEN
                    ? "diagnose its output"
                    : "give its output as a further file",
                rf_buffer_text(&command));
    if (words.failed || command.failed)
        rf_value_out_of_memory(result);
    rf_buffer_free(&words);
    rf_buffer_free(&command);
}
