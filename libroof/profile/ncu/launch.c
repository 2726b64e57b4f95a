/* The start and end of a launch, whatever the layout. */
#include "base/demangle.h"
#include "profile/ncu/reader.h"

void rf_ncu_out_of_memory(rf_ncu *ncu) {
    ncu->status = rf_fail_memory(ncu->error);
}

void rf_ncu_open(rf_ncu *ncu, rf_str kernel) {
    rf_ncu_close(ncu);
    const char *previous = ncu->profile.kernel;
    ncu->profile = (rf_profile){0};
    if (previous && rf_str_equals(kernel, previous))
        ncu->profile.kernel = previous;
    else if (kernel.length)
        ncu->profile.kernel = rf_demangle(&ncu->profiles->arena, kernel);
    for (size_t i = 0; i < RF_NCU_SLOT_COUNT; i++)
        ncu->slots[i] = NAN;
    ncu->first_metric = NULL;
    ncu->has_rows = ncu->has_advice = ncu->has_source_counters = false;
    ncu->hints_at_excess = ncu->may_go_on = ncu->sums_lines = false;
    ncu->lines.count = ncu->stored = 0;
    ncu->open = true;
}

bool rf_ncu_repeats(rf_ncu *ncu, const rf_metric *metric) {
    if (!ncu->open)
        return false;
    return metric == ncu->first_metric || (metric->slot == RF_TIME && !isnan(ncu->slots[RF_TIME]));
}

static void keep_lines(rf_ncu *ncu) {
    if (!ncu->lines.count)
        return;
    rf_source_line *lines = rf_arena_new(&ncu->profiles->arena, rf_source_line, ncu->lines.count);
    if (!lines)
        return;
    memcpy(lines, ncu->lines.items, ncu->lines.count * sizeof *lines);
    ncu->profile.lines = lines;
    ncu->profile.line_count = ncu->lines.count;
}

void rf_ncu_close(rf_ncu *ncu) {
    bool wanted = ncu->open && ncu->has_rows && ncu->status == ROOF_OK;
    if (ncu->open)
        rf_ncu_end_listing(ncu);
    ncu->open = false;
    if (!wanted)
        return;
    if (ncu->profiles->launches.count - ncu->first_launch == RF_PROFILE_MAX_LAUNCHES) {
        ncu->status = rf_fail_limit(ncu->error, ncu->input->name, ncu->line,
                                    "more than %d launches; export with --print-summary "
                                    "per-kernel, or profile fewer with --launch-count",
                                    RF_PROFILE_MAX_LAUNCHES);
        return;
    }
    ncu->shorter = ncu->first_metric && ncu->first_metric == ncu->earlier_first_metric &&
                   ncu->stored < ncu->earlier_stored;
    ncu->earlier_first_metric = ncu->first_metric;
    ncu->earlier_stored = ncu->stored;
    /* What a failed launch prints besides NaN is zeros that measure nothing. */
    ncu->profile.failed |= ncu->slots[RF_BLOCKS] == 0 || ncu->slots[RF_TIME] == 0;
    ncu->profile.failed &= !(ncu->slots[RF_MEMORY_THROUGHPUT] > 0 && ncu->slots[RF_TIME] != 0);
    if (!ncu->profile.failed) {
        rf_ncu_make_facts(ncu);
        keep_lines(ncu);
    }
    rf_profile *launch = rf_push(&ncu->profiles->launches);
    if (launch)
        *launch = ncu->profile;
    else
        rf_ncu_out_of_memory(ncu);
}
