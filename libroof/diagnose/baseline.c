/* A launch beside the same one before a change. */
#include "diagnose/section.h"

static const struct {
    rf_fact fact;
    const char *label;
} compared[] = {
    {RF_TIME, "Duration"},
    {RF_MEMORY_THROUGHPUT, "Memory"},
    {RF_COMPUTE_THROUGHPUT, "Compute"},
    {RF_DRAM_THROUGHPUT, "DRAM"},
    {RF_ACHIEVED_OCCUPANCY, "Occupancy"},
    {RF_REGISTERS, "Registers"},
    {RF_SECTOR_RATIO, "Sectors over the ideal"},
    {RF_WAVEFRONT_RATIO, "Wavefronts over the ideal"},
    {RF_DRAM_BYTES, "DRAM traffic"},
};

static void add_row(roof_value *table, const char *label, const char *before, const char *after) {
    roof_value *row = rf_record(table, NULL, NULL);
    rf_text(row, NULL, "Figure", label);
    rf_text(row, NULL, "Before", before);
    rf_text(row, NULL, "After", after);
}

static const char *leading(const rf_diagnosis *diagnosis) {
    return diagnosis->count ? rf_cause_ids[diagnosis->findings[0].cause] : NULL;
}

/* A finding that the new profile cannot check is not known to be gone. */
static void add_fixed(roof_value *record, const rf_diagnosis *after, const rf_diagnosis *before,
                      rf_buffer *headline) {
    roof_value *fixed = rf_vocabulary(rf_list(record, "fixed", NULL), rf_cause_ids);
    for (size_t i = 0; i < before->count; i++) {
        rf_cause cause = before->findings[i].cause;
        if (cause >= RF_NEAR_ROOF || rf_diagnosis_has(after, cause) || after->unchecked[cause])
            continue;
        rf_text(fixed, NULL, NULL, rf_cause_ids[cause]);
        rf_say(headline, "The finding %s is gone.", rf_cause_ids[cause]);
    }
}

void rf_baseline_add(roof_value *result, const rf_case *after, const rf_case *before,
                     rf_buffer *headline) {
    double was = rf_profile_get(&before->profile, RF_TIME);
    double is = rf_profile_get(&after->profile, RF_TIME), speedup = was / is;
    rf_number(result, "speedup", NULL, ROOF_UNIT_FACTOR, speedup);
    if (fabs(speedup - 1) < 0.01)
        rf_say(headline, "The kernel is as fast as the baseline, to within 1%%.");
    else if (!isnan(speedup))
        rf_say(headline, "The kernel is %s %s than the baseline.",
               RF_SHOW(fmax(speedup, 1 / speedup), FACTOR), speedup > 1 ? "faster" : "slower");
    if (!isnan(speedup))
        rf_step(result, "speedup = time before / time after = %s / %s = %s", RF_SHOW(was, SECONDS),
                RF_SHOW(is, SECONDS), RF_SHOW(speedup, FACTOR));

    roof_value *record = rf_record(result, "baseline", NULL);
    roof_value *table = rf_list(result, NULL, "Against the baseline");
    rf_text(record, "kernel", NULL, before->profile.kernel);
    for (size_t i = 0; i < RF_COUNT(compared); i++) {
        const rf_fact_info *info = &rf_facts[compared[i].fact];
        was = rf_profile_get(&before->profile, compared[i].fact);
        is = rf_profile_get(&after->profile, compared[i].fact);
        rf_number(record, info->key, NULL, info->unit, was);
        if (!isnan(fmax(was, is)))
            add_row(table, compared[i].label, rf_quantity_show(was, info->unit).text,
                    rf_quantity_show(is, info->unit).text);
    }
    rf_vocabulary(rf_text(record, "verdict", NULL, rf_verdict_names[before->diagnosis.verdict]),
                  rf_verdict_names);
    rf_vocabulary(rf_text(record, "finding", NULL, leading(&before->diagnosis)), rf_cause_ids);
    add_row(table, "Leading finding", leading(&before->diagnosis), leading(&after->diagnosis));
    add_fixed(record, &after->diagnosis, &before->diagnosis, headline);
}
