/* The tensor cores' operation counters. Each architecture has its own, and they overlap, so their
 * names are parsed: sm__ops_path_tensor_[op_hmma_]src_fp16[_dst_fp32][_sparsity_off]. */
#include "base/number.h"
#include "profile/ncu/reader.h"

enum { FP16, BF16, TF32, FP64, FP8, FP6, FP4, INT8, INT4, INT1, WIDE, NARROW, SOURCE_COUNT };

/* The last two count several of the others together. */
static const struct {
    const char *name, *precision;
    unsigned includes;
} sources[SOURCE_COUNT] = {
    [FP16] = {"fp16", "fp16"},
    [BF16] = {"bf16", "bf16"},
    [TF32] = {"tf32", "tf32"},
    [FP64] = {"fp64", "fp64"},
    [FP8] = {"fp8", "fp8"},
    [FP6] = {"fp4_fp6", "fp8"}, /* these run at FP8's rate */
    [FP4] = {"fp4", "fp4"},
    [INT8] = {"int8", "int8"},
    [INT4] = {"int4", "int4"},
    [INT1] = {"int1", "int1"},
    [WIDE] = {"fp16_bf16_tf32", "fp16", 1U << FP16 | 1U << BF16 | 1U << TF32},
    [NARROW] = {"fp4_fp6_fp8", "fp8", 1U << FP8 | 1U << FP6},
};

/* Counters that split a type's operations in the same way add up, and each way gives the whole. */
enum { BY_INSTRUCTION, WHOLE, BY_ACCUMULATOR = 1, BY_SPARSITY = 2, SPLIT_COUNT = 5 };

static bool classify(rf_str name, rf_tensor_counter *counter) {
    size_t at = rf_str_find(name, "src_");
    if (at == RF_NOT_FOUND)
        return false;
    rf_str type = rf_str_skip(name, at + strlen("src_"));
    size_t accumulator = rf_str_find(type, "_dst_"), sparsity = rf_str_find(type, "_sparsity_");
    type = rf_str_head(rf_str_head(type, accumulator), sparsity);
    counter->split = at > 0 ? BY_INSTRUCTION
                            : WHOLE + (accumulator != RF_NOT_FOUND ? BY_ACCUMULATOR : 0) +
                                  (sparsity != RF_NOT_FOUND ? BY_SPARSITY : 0);
    for (counter->source = 0; counter->source < SOURCE_COUNT; counter->source++)
        if (rf_str_equals(type, sources[counter->source].name))
            return true;
    return false;
}

static const rf_metric *counter_named(rf_ncu *ncu, rf_str name, bool per_cycle) {
    size_t index = rf_map_find(&ncu->tensor_names, name);
    rf_tensor_counter counter;
    if (index != RF_NOT_FOUND)
        return &ncu->tensor_counters[index].forms[per_cycle];
    if (!classify(name, &counter) || ncu->tensor_names.keys.count == RF_NCU_MAX_TENSOR_COUNTERS) {
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, 0, name,
                      "a tensor counter of an unknown type is left out of the FLOPs");
        return NULL;
    }
    index = rf_map_add(&ncu->tensor_names, name);
    if (index == RF_NOT_FOUND) {
        rf_ncu_out_of_memory(ncu);
        return NULL;
    }
    counter.forms[0] = (rf_metric){(uint16_t)(RF_NCU_TENSOR_COUNTS + index), ROOF_UNIT_COUNT};
    counter.forms[1] = (rf_metric){(uint16_t)(RF_NCU_TENSOR_RATES + index), ROOF_UNIT_NUMBER};
    ncu->tensor_counters[index] = counter;
    return &ncu->tensor_counters[index].forms[per_cycle];
}

const rf_metric *rf_ncu_tensor_metric(rf_ncu *ncu, rf_str name) {
    if (!rf_str_take(&name, "sm__ops_path_tensor_") &&
        !rf_str_take(&name, "smsp__ops_path_tensor_"))
        return NULL;
    size_t dot = rf_str_find(name, ".");
    rf_str form = rf_str_skip(name, dot);
    bool per_cycle = rf_str_equals(form, ".sum.per_cycle_elapsed");
    return per_cycle || rf_str_equals(form, ".sum")
               ? counter_named(ncu, rf_str_head(name, dot), per_cycle)
               : NULL;
}

const rf_metric *rf_ncu_tensor_chart_metric(rf_ncu *ncu) {
    size_t open = rf_str_find(ncu->chart, "(");
    if (open == RF_NOT_FOUND || !rf_str_ends(ncu->chart, ")") ||
        !rf_str_contains(ncu->chart, "Src:"))
        return NULL;
    char name[96];
    size_t length = 0;
    for (size_t i = open + 1; i + 1 < ncu->chart.length && length < sizeof name; i++) {
        char c = rf_lower(ncu->chart.data[i]);
        name[length++] = (char)(rf_is_letter(c) || rf_is_digit(c) ? c : '_');
    }
    return counter_named(ncu, (rf_str){name, length}, true);
}

/* Each type's operations; NaN for a type that has no counter. */
static void count_by_source(const rf_ncu *ncu, double cycles, double totals[SOURCE_COUNT]) {
    double sums[SOURCE_COUNT][SPLIT_COUNT] = {{0}};
    for (size_t source = 0; source < SOURCE_COUNT; source++)
        totals[source] = NAN;
    for (size_t i = 0; i < ncu->tensor_names.keys.count; i++) {
        const rf_tensor_counter *counter = &ncu->tensor_counters[i];
        double count = ncu->slots[RF_NCU_TENSOR_COUNTS + i];
        if (isnan(count))
            count = ncu->slots[RF_NCU_TENSOR_RATES + i] * cycles;
        if (isnan(count))
            continue;
        sums[counter->source][counter->split] += count;
        totals[counter->source] =
            fmax(totals[counter->source], sums[counter->source][counter->split]);
    }
    for (size_t group = WIDE; group < SOURCE_COUNT; group++)
        for (size_t source = 0; source < WIDE; source++)
            if (sources[group].includes >> source & 1 && totals[source] > 0)
                totals[group] -= fmin(totals[source], totals[group]);
}

void rf_ncu_make_tensor_work(rf_ncu *ncu, double cycles) {
    rf_profile *profile = &ncu->profile;
    double totals[SOURCE_COUNT], work = 0, most = 0;
    count_by_source(ncu, cycles, totals);
    /* Volta has one tensor instruction, of 512 FLOPs. */
    if (profile->capability == 70 && isnan(totals[FP16]))
        totals[FP16] = 512 * fmax(ncu->slots[RF_NCU_TENSOR_INSTRUCTIONS],
                                  ncu->slots[RF_NCU_TENSOR_INSTRUCTION_RATE] * cycles);
    int counted = 0;
    for (size_t source = 0; source < SOURCE_COUNT; source++) {
        if (totals[source] > most)
            profile->tensor_type = sources[source].precision;
        most = fmax(most, totals[source]);
        work += fmax(totals[source], 0);
        counted += !isnan(totals[source]);
    }
    /* Counters that are all 0 may be those of types that the kernel does not use. */
    double pipe = rf_profile_get(profile, RF_TENSOR_THROUGHPUT);
    bool complete = !isnan(totals[FP16]) && (counted > 2 || profile->capability < 80);
    if (work > 0 || (counted && (pipe == 0 || (complete && !(pipe > 0.01)))))
        rf_profile_set(profile, RF_TENSOR_WORK, work, ROOF_ORIGIN_DERIVED);
}
