#include "worksheet/facts.h"

#include "base/quantity.h"
#include "occupancy/occupancy.h"

const rf_precision rf_given_precisions[RF_GIVEN_PRECISIONS] = {RF_TF32, RF_FP16, RF_FP8};

typedef struct giver {
    rf_arena *arena;
    const roof_device *device;
    roof_rules rules;
} giver;

double rf_given_peak(const roof_device *device, rf_precision precision) {
    rf_peak peak;
    if (precision != RF_FP32 && !rf_device_has_tensor(device, precision))
        return ROOF_UNKNOWN;
    roof_status status =
        rf_device_peak(device, precision, ROOF_CORES_DEFAULT, RF_FP32, &peak, NULL);
    return status == ROOF_OK ? peak.flops : ROOF_UNKNOWN;
}

static bool has_roofs(const roof_device *device) {
    return rf_given_peak(device, RF_FP32) > 0 && device->peak_bandwidth > 0;
}

static bool has_tensor(const roof_device *device) {
    return rf_given_peak(device, RF_FP16) > rf_given_peak(device, RF_FP32);
}

static bool has_sms(const roof_device *device) {
    return device->sms >= 1 && device->sms <= 1e4 && rf_has_occupancy(device);
}

static bool has_link(const roof_device *device) {
    return !device->integrated && device->link_bandwidth > 0;
}

static const char *word_roofs(const giver *g) {
    return rf_arena_printf(g->arena, "%s in FP32 on its plain cores, and %s from DRAM.",
                           RF_SHOW(rf_given_peak(g->device, RF_FP32), FLOPS_PER_SECOND),
                           RF_SHOW(g->device->peak_bandwidth, BYTES_PER_SECOND));
}

static const char *word_tensor(const giver *g) {
    const char *text = "";
    for (size_t i = 0; i < RF_GIVEN_PRECISIONS; i++) {
        double peak = rf_given_peak(g->device, rf_given_precisions[i]);
        if (!(peak > 0))
            continue;
        text = rf_arena_printf(g->arena, "%s%s%s: %s", text, *text ? ". " : "",
                               rf_precisions[rf_given_precisions[i]].label,
                               RF_SHOW(peak, FLOPS_PER_SECOND));
        if (rf_has_sparsity(g->device))
            text = rf_arena_printf(g->arena, "%s (%s with sparsity)", text,
                                   RF_SHOW(2 * peak / 1e12, NUMBER));
    }
    return rf_arena_printf(g->arena, "%s.", text);
}

static const char *word_sms(const giver *g) {
    return rf_arena_printf(g->arena, "%.0f, running warps of 32 threads.", g->device->sms);
}

static const char *word_limits(const giver *g) {
    const rf_sm_limits *sm = &g->device->limits;
    return rf_arena_printf(
        g->arena,
        "At most %d warps of 32 threads, %d blocks, %s registers and %s of shared memory.",
        sm->warps_per_sm, sm->blocks_per_sm, RF_SHOW(sm->registers_per_sm, COUNT),
        RF_SHOW(sm->shared_per_sm, BINARY_BYTES));
}

static const char *word_rules(const giver *g) {
    const rf_sm_rules *rules = &g->device->tables.rules[g->rules];
    if (g->rules == ROOF_RULES_TEXTBOOK)
        return "The textbook's rules: a block takes whole warps, but registers and shared memory "
               "are not rounded and none is reserved.";
    const char *reserved = "";
    if (rules->shared_reserved)
        reserved = rf_arena_printf(g->arena, ", plus %s that the driver reserves,",
                                   RF_SHOW(rules->shared_reserved, BINARY_BYTES));
    return rf_arena_printf(
        g->arena,
        "The hardware's rules: a block takes whole warps. A warp's registers are rounded up to a "
        "multiple of %d, and all come from one of the register file's %d equal parts. A block's "
        "shared memory%s is rounded up to a multiple of %d bytes.",
        rules->register_unit, rules->sub_partitions, reserved, rules->shared_unit);
}

static const char *word_link(const giver *g) {
    return rf_arena_printf(g->arena, "%s%s%s each way.", g->device->link,
                           *g->device->link ? ", " : "",
                           RF_SHOW(g->device->link_bandwidth, BYTES_PER_SECOND));
}

static const struct {
    unsigned given;
    const char *label;
    const char *text; /* or else: */
    const char *(*word)(const giver *g);
    bool (*known)(const roof_device *device);
} FACTS[] = {
    {RF_GIVEN_ROOFS, "Peaks", NULL, word_roofs, has_roofs},
    {RF_GIVEN_TENSOR, "Tensor cores", NULL, word_tensor, has_tensor},
    {RF_GIVEN_SMS, "SMs", NULL, word_sms, has_sms},
    {RF_GIVEN_LIMITS, "One SM", NULL, word_limits, rf_has_occupancy},
    {RF_GIVEN_LIMITS, "Occupancy", NULL, word_rules, rf_has_occupancy},
    {RF_GIVEN_LINK, "Host link", NULL, word_link, has_link},
    {RF_GIVEN_SECTORS, "Global memory",
     "A CUDA warp of 32 threads fetches whole, aligned sectors of 32 bytes. Arrays start at a "
     "multiple of 256 bytes."},
    {RF_GIVEN_BANKS, "Shared memory",
     "Consecutive 4-byte words lie in 32 banks in turn. An n-way conflict takes a warp of 32 "
     "threads n passes, so 1-way is no conflict."},
    {RF_GIVEN_PROFILER, "Profiles",
     "Count a throughput as high above 60% of its peak, and as at its roof from 80%. A kernel is "
     "balanced if both are high and within 10 points."},
    {RF_GIVEN_COUNTING, "Counting",
     "An add or a multiply is 1 FLOP, so a fused multiply-add is 2. Unless a question says "
     "otherwise, an element is read from DRAM at most once and written at most once."},
    {RF_GIVEN_SIZES, "Sizes",
     "A double is 8 bytes, a float (FP32, TF32) 4, a half (FP16) 2 and FP8 1. MB and GB are powers "
     "of 1000; KiB, MiB and GiB are powers of 1024."},
};

bool rf_can_give(const roof_device *device, unsigned needs) {
    for (size_t i = 0; i < RF_COUNT(FACTS); i++)
        if ((needs & FACTS[i].given) && FACTS[i].known && !FACTS[i].known(device))
            return false;
    return true;
}

size_t rf_give(rf_arena *arena, const roof_device *device, roof_rules rules, unsigned needs,
               rf_given_fact facts[RF_MOST_FACTS]) {
    _Static_assert(RF_COUNT(FACTS) <= RF_MOST_FACTS, "raise RF_MOST_FACTS");
    giver g = {arena, device, rules};
    size_t count = 0;
    for (size_t i = 0; i < RF_COUNT(FACTS); i++)
        if (needs & FACTS[i].given)
            facts[count++] = (rf_given_fact){FACTS[i].given, FACTS[i].label,
                                             FACTS[i].text ? FACTS[i].text : FACTS[i].word(&g)};
    return count;
}
