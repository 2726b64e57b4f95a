/* The counts in a report: for the launch, and line by line. */
#include "predict/predict.h"

enum { SHOWN_LINES = 10 };

static const char *const keys[RF_TOTAL_COUNT] = {
    [RF_TOTAL_WARPS] = "warp_instructions",
    [RF_TOTAL_DIVERGENT] = "divergent_branches",
    [RF_TOTAL_FP16] = "fp16_flops",
    [RF_TOTAL_FP32] = "fp32_flops",
    [RF_TOTAL_FP64] = "fp64_flops",
    [RF_TOTAL_TENSOR] = "tensor_flops",
    [RF_TOTAL_LOAD_REQUESTS] = "global_load_requests",
    [RF_TOTAL_LOAD_SECTORS] = "global_load_sectors",
    [RF_TOTAL_STORE_REQUESTS] = "global_store_requests",
    [RF_TOTAL_STORE_SECTORS] = "global_store_sectors",
    [RF_TOTAL_ATOMIC_REQUESTS] = "global_atomic_requests",
    [RF_TOTAL_SECTORS] = "global_sectors",
    [RF_TOTAL_IDEAL_SECTORS] = "global_ideal_sectors",
    [RF_TOTAL_WAVEFRONTS] = "shared_wavefronts",
    [RF_TOTAL_EXCESS_WAVEFRONTS] = "shared_excess_wavefronts",
    [RF_TOTAL_LOCAL_REQUESTS] = "local_requests",
    [RF_TOTAL_LOCAL_SECTORS] = "local_sectors",
};

/* People see a total only if it is not 0. */
static const char *const labels[RF_TOTAL_COUNT] = {
    [RF_TOTAL_WARPS] = "Warp instructions",
    [RF_TOTAL_FP16] = "FP16 FLOPs",
    [RF_TOTAL_FP32] = "FP32 FLOPs",
    [RF_TOTAL_FP64] = "FP64 FLOPs",
    [RF_TOTAL_TENSOR] = "Tensor FLOPs",
    [RF_TOTAL_LOAD_SECTORS] = "Sectors loaded",
    [RF_TOTAL_STORE_SECTORS] = "Sectors stored",
    [RF_TOTAL_ATOMIC_REQUESTS] = "Atomic requests",
    [RF_TOTAL_WAVEFRONTS] = "Shared wavefronts",
    [RF_TOTAL_LOCAL_REQUESTS] = "Local requests",
};

roof_value *rf_resting_on(const rf_prediction *prediction, uint32_t grounds, roof_value *field) {
    bool doubted =
        (prediction->assumed | prediction->unknown) & grounds && prediction->assumptions.count > 0;
    return doubted ? rf_assumed(field, prediction->assumptions.items[0]) : field;
}

static double active_lanes(const rf_line_totals *totals) {
    return fmin(totals->of[RF_TOTAL_LANES] / totals->of[RF_TOTAL_WARPS], RF_WARP_SIZE);
}

static void remark(const rf_line_totals *totals, rf_total total, roof_value *field) {
    const double *of = totals->of;
    if (total == RF_TOTAL_LOAD_SECTORS || total == RF_TOTAL_STORE_SECTORS)
        rf_remark(field, "%.3g a request", of[total] / of[total - 1]);
    if (total == RF_TOTAL_WAVEFRONTS)
        rf_remark(field, "%s in excess",
                  RF_SHOW(of[RF_TOTAL_EXCESS_WAVEFRONTS] / of[total], SHARE));
    if (total == RF_TOTAL_WARPS)
        rf_remark(field, "%.3g of 32 lanes active", active_lanes(totals));
}

static void write_totals(const rf_prediction *prediction, const rf_line_totals *totals,
                         roof_value *record, bool labelled) {
    for (rf_total total = 0; total < RF_TOTAL_COUNT; total++) {
        if (!keys[total])
            continue;
        bool work = total >= RF_TOTAL_FP16 && total <= RF_TOTAL_TENSOR;
        double value = rf_if_known(prediction, rf_grounds_of(total), totals->of[total]);
        const char *label = labelled && totals->of[total] > 0 ? labels[total] : NULL;
        roof_value *field =
            rf_number(record, keys[total], label, work ? ROOF_UNIT_FLOPS : ROOF_UNIT_COUNT, value);
        rf_resting_on(prediction, rf_grounds_of(total), field);
        if (label && !isnan(value))
            remark(totals, total, field);
    }
    rf_resting_on(prediction, RF_ON_FLOW,
                  rf_number(record, "active_lanes", NULL, ROOF_UNIT_NUMBER,
                            rf_if_known(prediction, RF_ON_FLOW, active_lanes(totals))));
}

void rf_write_counts(const rf_prediction *prediction, roof_value *result) {
    write_totals(prediction, &prediction->total, result, true);
}

static void add_excess(const rf_prediction *prediction, roof_value *record, const char *key,
                       rf_total total, double excess) {
    uint32_t grounds = rf_grounds_of(total);
    rf_resting_on(
        prediction, grounds,
        rf_number(record, key, NULL, ROOF_UNIT_COUNT, rf_if_known(prediction, grounds, excess)));
}

void rf_write_lines(const rf_prediction *prediction, roof_value *result) {
    roof_value *list = rf_list(result, "source_lines", NULL);
    for (size_t i = 0; i < prediction->line_count; i++) {
        roof_value *record = rf_record(list, NULL, NULL);
        rf_text(record, "file", NULL, prediction->source_lines[i].file);
        rf_number(record, "line", NULL, ROOF_UNIT_COUNT, prediction->lines[i].line);
        rf_text(record, "source", NULL, prediction->source_lines[i].text);
        write_totals(prediction, &prediction->lines[i], record, false);
        /* Under the names that a measured profile's lines have. */
        const double *of = prediction->lines[i].of;
        const char *fix = prediction->source_lines[i].bank_fix;
        rf_text(record, "bank_fix", NULL, fix ? rf_str_trim(rf_str_of(fix)).data : NULL);
        add_excess(prediction, record, "excess_sectors", RF_TOTAL_SECTORS,
                   of[RF_TOTAL_SECTORS] - of[RF_TOTAL_IDEAL_SECTORS]);
        add_excess(prediction, record, "excess_wavefronts", RF_TOTAL_WAVEFRONTS,
                   of[RF_TOTAL_EXCESS_WAVEFRONTS]);
    }
}

static double flops_of(const rf_line_totals *totals) {
    return totals->of[RF_TOTAL_FP16] + totals->of[RF_TOTAL_FP32] + totals->of[RF_TOTAL_FP64] +
           totals->of[RF_TOTAL_TENSOR];
}

/* Roughly an SM's cycles: it issues 4 instructions in one, or serves a sector or a wavefront. */
static double weight_of(const rf_line_totals *totals) {
    return totals->of[RF_TOTAL_WARPS] / 4 + totals->of[RF_TOTAL_SECTORS] +
           totals->of[RF_TOTAL_WAVEFRONTS] + totals->of[RF_TOTAL_LOCAL_SECTORS];
}

/* Short, so that the table fits: 4.19M. */
static void add_cell(roof_value *row, const char *label, double count) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t power = 0;
    for (; count >= 999.5 && power + 1 < RF_COUNT(prefixes); power++)
        count /= 1000;
    if (isnan(count))
        rf_text(row, NULL, label, NULL);
    else
        rf_textf(row, NULL, label, "%.3g%s", count, prefixes[power]);
}

static void show_line(const rf_prediction *prediction, size_t index, roof_value *row) {
    const rf_line_totals *line = &prediction->lines[index];
    const rf_source_line *source = &prediction->source_lines[index];
    const double *all = prediction->total.of;
    double global = rf_if_known(prediction, RF_ON_GLOBAL, 1);
    double shared = rf_if_known(prediction, RF_ON_SHARED, 1);
    rf_textf(row, NULL, "Line", "%s:%u", source->file, line->line);
    add_cell(row, "Instr.", line->of[RF_TOTAL_WARPS]);
    if (active_lanes(&prediction->total) < RF_WARP_SIZE - 1)
        add_cell(row, "Lanes", round(active_lanes(line)));
    if (flops_of(&prediction->total) > 0)
        add_cell(row, "FLOPs", flops_of(line));
    if (all[RF_TOTAL_SECTORS] > 0) {
        add_cell(row, "Sectors", global * line->of[RF_TOTAL_SECTORS]);
        add_cell(row, "Ideal", global * line->of[RF_TOTAL_IDEAL_SECTORS]);
    }
    if (all[RF_TOTAL_WAVEFRONTS] > 0) {
        add_cell(row, "Wavefronts", shared * line->of[RF_TOTAL_WAVEFRONTS]);
        add_cell(row, "Excess", shared * line->of[RF_TOTAL_EXCESS_WAVEFRONTS]);
    }
    rf_optional(rf_text(row, NULL, "Source", source->text));
}

void rf_show_lines(const rf_prediction *prediction, roof_value *section) {
    if (prediction->unknown & RF_ON_FLOW)
        return;
    double heaviest[SHOWN_LINES] = {0};
    for (size_t i = 0; i < prediction->line_count; i++) {
        double weight = weight_of(&prediction->lines[i]);
        for (size_t rank = 0; rank < SHOWN_LINES; rank++) {
            double displaced = fmin(weight, heaviest[rank]);
            heaviest[rank] = fmax(weight, heaviest[rank]);
            weight = displaced;
        }
    }
    double least = fmax(heaviest[SHOWN_LINES - 1], weight_of(&prediction->total) / 100);
    roof_value *table = rf_optional(rf_list(section, NULL, "Costliest lines"));
    for (size_t i = 0; i < prediction->line_count; i++)
        if (weight_of(&prediction->lines[i]) >= least)
            show_line(prediction, i, rf_record(table, NULL, NULL));
    rf_at_most(table, SHOWN_LINES + 2);
}
