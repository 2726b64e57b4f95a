/* From the counters of instructions to a launch's lines and totals. */
#include "base/known.h"
#include "profile/ncu/reader.h"

void rf_source_line_add(rf_source_line *line, const rf_source_counts *counts) {
    const double *values = counts->values;
    rf_add_known(&line->samples, values[RF_COUNTER_SAMPLES]);
    rf_add_known(&line->warp_instructions, values[RF_COUNTER_INSTRUCTIONS]);
    rf_add_known(&line->global_sectors, values[RF_COUNTER_SECTORS]);
    rf_add_known(&line->global_ideal_sectors, values[RF_COUNTER_IDEAL_SECTORS]);
    rf_add_known(&line->shared_wavefronts, values[RF_COUNTER_WAVEFRONTS]);
    rf_add_known(&line->shared_ideal_wavefronts, values[RF_COUNTER_IDEAL_WAVEFRONTS]);
    rf_add_known(&line->local_sectors, values[RF_COUNTER_LOCAL]);
}

rf_source_line *rf_ncu_add_line(rf_ncu *ncu, const rf_source_counts *counts) {
    const double *values = counts->values;
    if (!(values[RF_COUNTER_SAMPLES] > 0 || values[RF_COUNTER_INSTRUCTIONS] > 0 ||
          values[RF_COUNTER_SECTORS] > 0))
        return NULL;
    rf_source_line *line = rf_push(&ncu->lines);
    if (!line) {
        rf_ncu_out_of_memory(ncu);
        return NULL;
    }
    ncu->source_lines++;
    *line = rf_source_line_init();
    rf_source_line_add(line, counts);
    size_t stall = rf_largest_above(values + RF_COUNTER_STALLS, RF_STALL_COUNT, 0);
    line->stall = stall == RF_NOT_FOUND ? RF_STALL_COUNT : (rf_stall)stall;
    return line;
}

void rf_ncu_add_to_totals(rf_ncu *ncu, const rf_source_counts *counts) {
    const double *values = counts->values;
    rf_add_known(&ncu->slots[RF_WARP_INSTRUCTIONS], values[RF_COUNTER_INSTRUCTIONS]);
    rf_add_known(&ncu->slots[RF_NCU_THREAD_INSTRUCTIONS], values[RF_COUNTER_LANES]);
    rf_add_known(&ncu->slots[RF_GLOBAL_SECTORS], values[RF_COUNTER_SECTORS]);
    rf_add_known(&ncu->slots[RF_GLOBAL_IDEAL_SECTORS], values[RF_COUNTER_IDEAL_SECTORS]);
    rf_add_known(&ncu->slots[RF_SHARED_WAVEFRONTS], values[RF_COUNTER_WAVEFRONTS]);
    rf_add_known(&ncu->slots[RF_SHARED_IDEAL_WAVEFRONTS], values[RF_COUNTER_IDEAL_WAVEFRONTS]);
    for (size_t stall = 0; stall < RF_STALL_COUNT; stall++)
        rf_add_known(&ncu->slots[RF_NCU_STALL_CYCLES + stall], values[RF_COUNTER_STALLS + stall]);
}
