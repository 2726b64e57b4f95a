/* One device's result, and the summary of several. */
#include "base/demangle.h"
#include "diagnose/diagnose.h"
#include "predict/predict.h"
#include "report/bars.h"
#include "roofline/section.h"

/* The factor either way that the model's own error is given; see docs/predict.md. Where the
 * device's ceilings were not measured it is squared. */
static const double MODEL_RANGE = 1.35;
static const double WORTH_SHOWING = 0.05; /* of the time, for a limit */

const char *const rf_limit_ids[RF_LIMIT_COUNT + 1] = {
    "issue", "integer",      "fp32", "fp64", "fp16",    "sfu",     "tensor", "lsu",
    "l1",    "block-starts", "l2",   "dram", "atomics", "latency", "launch", NULL};

static const char *const limit_keys[RF_LIMIT_COUNT] = {
    "issue", "integer",      "fp32", "fp64", "fp16",    "sfu",     "tensor", "lsu",
    "l1",    "block_starts", "l2",   "dram", "atomics", "latency", "launch"};

const char *const rf_limit_labels[RF_LIMIT_COUNT] = {"instruction issue",
                                                     "the integer pipe",
                                                     "the FMA pipe",
                                                     "the FP64 pipe",
                                                     "the FP16 pipe",
                                                     "special functions",
                                                     "the tensor cores",
                                                     "the load/store unit",
                                                     "L1 and shared memory",
                                                     "starting blocks",
                                                     "L2",
                                                     "DRAM",
                                                     "atomics",
                                                     "latency",
                                                     "the launch"};

typedef struct writer {
    const rf_prediction *prediction;
    const rf_forecast *forecast;
    const rf_profile *profile;
    roof_value *result;
} writer;

static bool is_measured(const roof_device *device) {
    return device->ceilings[RF_DRAM_LATENCY].measured;
}

static roof_value *on_registers(const writer *w, roof_value *field) {
    if (w->forecast->registers_from == RF_REGISTERS_ESTIMATED)
        return rf_assumed(field, "the registers are an estimate; give --registers");
    return field;
}

static roof_value *on_everything(const writer *w, roof_value *field) {
    if (w->forecast->spilled > 0)
        rf_assumed(field, "the registers that ptxas spills are not modelled");
    return rf_resting_on(w->prediction, RF_ON_ALL, on_registers(w, field));
}

static const char *title_of(const rf_prediction *prediction) {
    rf_str name = rf_function_name(rf_str_of(prediction->name));
    return rf_arena_printf(prediction->arena, "%.*s<<<%s, %s>>>", RF_STR_ARGS(name),
                           rf_shape_show(prediction->setup.grid).text,
                           rf_shape_show(prediction->setup.block).text);
}

static void write_time(const writer *w, bool alone) {
    const rf_prediction *prediction = w->prediction;
    const rf_timing *timing = &w->forecast->timing;
    double time = rf_profile_get(w->profile, RF_TIME);
    double range = is_measured(w->forecast->device) ? MODEL_RANGE : MODEL_RANGE * MODEL_RANGE;
    range *= 1 + 2 * prediction->sample->sampling_error;
    double low = isnan(time) ? NAN : w->forecast->fastest / range;
    double high = isnan(time) || prediction->unbounded ? NAN : w->forecast->slowest * range;
    const char *span = isnan(high) ? rf_phrase(w->result, "%s or more", RF_SHOW(low, SECONDS))
                                   : rf_phrase(w->result, "%s to %s", RF_SHOW(low, SECONDS),
                                               RF_SHOW(high, SECONDS));
    if (isnan(time))
        rf_headline(w->result, "The time is unknown: it depends on what is not modelled.");
    else if (alone)
        rf_headline(w->result, "Likely %s (%s), limited by %s.", RF_SHOW(time, SECONDS), span,
                    rf_limit_labels[timing->bottleneck]);
    on_everything(w, rf_number(w->result, "likely_time", alone ? NULL : "Likely time",
                               ROOF_UNIT_SECONDS, time));
    on_everything(w, rf_number(w->result, "likely_time_low", alone ? NULL : "  from",
                               ROOF_UNIT_SECONDS, low));
    on_everything(w, rf_number(w->result, "likely_time_high", alone ? NULL : "  to",
                               ROOF_UNIT_SECONDS, high));
    const char *bottleneck = isnan(time) ? NULL : rf_limit_ids[timing->bottleneck];
    on_everything(
        w, rf_vocabulary(rf_text(w->result, "bottleneck", alone ? NULL : "Bottleneck", bottleneck),
                         rf_limit_ids));
    roof_value *limits = on_everything(w, rf_record(w->result, "limits", NULL));
    for (size_t i = 0; i < RF_LIMIT_COUNT; i++)
        rf_number(limits, limit_keys[i], NULL, ROOF_UNIT_SECONDS,
                  isnan(time) ? NAN : timing->limits[i]);
}

static void draw_limits(const writer *w) {
    const rf_timing *timing = &w->forecast->timing;
    rf_bars *bars = rf_bars_add(w->result, "The time that each limit alone would allow",
                                ROOF_UNIT_SECONDS, timing->time);
    bool shown[RF_LIMIT_COUNT] = {false};
    for (;;) {
        size_t next = RF_LIMIT_COUNT;
        for (size_t i = 0; i < RF_LIMIT_COUNT; i++)
            if (!shown[i] && (next == RF_LIMIT_COUNT || timing->limits[i] > timing->limits[next]))
                next = i;
        if (next == RF_LIMIT_COUNT || !(timing->limits[next] >= WORTH_SHOWING * timing->time))
            return;
        shown[next] = true;
        rf_str label = rf_str_of(rf_limit_labels[next]);
        rf_str_take(&label, "the ");
        rf_bar(bars, label.data, timing->limits[next],
               next == timing->bottleneck ? RF_ORANGE : RF_BLUE, NULL);
    }
}

static void write_launch(const writer *w) {
    static const char *const origins[] = {"given", "ptxas", "estimate", NULL};
    static const char *const remarks[] = {"given", "from ptxas", "estimated"};
    const rf_forecast *forecast = w->forecast;
    roof_value *result = w->result;
    rf_text(result, "grid", NULL, rf_shape_show(w->prediction->setup.grid).text);
    rf_text(result, "block", NULL, rf_shape_show(w->prediction->setup.block).text);
    roof_value *registers =
        rf_number(result, "registers", "Registers", ROOF_UNIT_COUNT, forecast->launch.registers);
    on_registers(w, rf_remark(registers, "%s", remarks[forecast->registers_from]));
    rf_vocabulary(rf_text(result, "registers_from", NULL, origins[forecast->registers_from]),
                  origins);
    rf_number(result, "static_shared", NULL, ROOF_UNIT_BINARY_BYTES,
              forecast->launch.static_shared);
    rf_number(result, "dynamic_shared", NULL, ROOF_UNIT_BINARY_BYTES,
              forecast->launch.dynamic_shared);
    roof_value *occupancy =
        rf_number(result, "occupancy", "Occupancy", ROOF_UNIT_SHARE, forecast->occupancy.occupancy);
    on_registers(w, rf_remark(occupancy, "%d block%s per SM", forecast->occupancy.blocks_per_sm,
                              forecast->occupancy.blocks_per_sm == 1 ? "" : "s"));
    on_registers(w, rf_number(result, "blocks_per_sm", NULL, ROOF_UNIT_COUNT,
                              forecast->occupancy.blocks_per_sm));
    on_registers(w, rf_number(result, "waves", "Waves", ROOF_UNIT_NUMBER,
                              rf_profile_get(w->profile, RF_WAVES)));
}

static void write_bytes(const writer *w) {
    static const struct {
        const char *key, *label;
        rf_fact fact;
    } levels[] = {{"l1_bytes", "Bytes at L1", RF_L1_BYTES},
                  {"l2_bytes", "Bytes at L2", RF_L2_BYTES},
                  {"dram_bytes", "Bytes at DRAM", RF_DRAM_BYTES},
                  {"dram_read_bytes", NULL, RF_DRAM_READ_BYTES},
                  {"dram_write_bytes", NULL, RF_DRAM_WRITE_BYTES}};
    for (size_t i = 0; i < RF_COUNT(levels); i++)
        rf_resting_on(w->prediction, rf_grounds_of(RF_TOTAL_SECTORS),
                      rf_number(w->result, levels[i].key, levels[i].label, ROOF_UNIT_BYTES,
                                rf_profile_get(w->profile, levels[i].fact)));
}

/* The kernel is placed by the kind of arithmetic that keeps its unit busiest. */
static void write_roofline(const writer *w) {
    static const struct {
        rf_fact work;
        rf_limit unit;
        rf_precision precision;
    } kinds[] = {{RF_FP32_WORK, RF_LIMIT_FP32, RF_FP32},
                 {RF_FP64_WORK, RF_LIMIT_FP64, RF_FP64},
                 {RF_FP16_WORK, RF_LIMIT_FP16, RF_FP16},
                 {RF_TENSOR_WORK, RF_LIMIT_TENSOR}};
    const double *limits = w->forecast->timing.limits;
    size_t best = 0;
    for (size_t i = 1; i < RF_COUNT(kinds); i++)
        if (rf_profile_get(w->profile, kinds[i].work) > 0 &&
            (limits[kinds[i].unit] > limits[kinds[best].unit] ||
             rf_profile_get(w->profile, kinds[best].work) == 0))
            best = i;
    bool tensor = kinds[best].unit == RF_LIMIT_TENSOR;
    roof_kernel kernel = roof_kernel_init();
    kernel.name =
        rf_arena_copy(w->prediction->arena, rf_function_name(rf_str_of(w->prediction->name)));
    kernel.precision =
        rf_precision_names[tensor ? w->prediction->tensor_precision : kinds[best].precision];
    kernel.cores = tensor ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA;
    kernel.flops = rf_profile_get(w->profile, kinds[best].work);
    kernel.bytes = rf_profile_get(w->profile, RF_DRAM_BYTES);
    kernel.l2_bytes = rf_profile_get(w->profile, RF_L2_BYTES);
    kernel.l1_bytes = rf_profile_get(w->profile, RF_L1_BYTES);
    rf_resting_on(w->prediction, rf_grounds_of(RF_TOTAL_SECTORS),
                  rf_roofline_add(w->result, w->forecast->device, &kernel, 0));
}

static void write_assumptions(const writer *w, bool alone) {
    const rf_prediction *prediction = w->prediction;
    roof_value *list =
        rf_optional(rf_bullets(rf_list(w->result, "assumptions", alone ? "Assumptions" : NULL)));
    for (size_t i = 0; i < prediction->assumptions.count; i++)
        rf_text(list, NULL, NULL, prediction->assumptions.items[i]);
    if (w->forecast->spilled > 0)
        rf_textf(list, NULL, NULL,
                 "ptxas spills %s a thread, which is not in the PTX and is not counted",
                 RF_SHOW(w->forecast->spilled, BYTES));
    roof_value *names = rf_list(w->result, "unmodelled", NULL);
    for (size_t i = 0; i < prediction->unmodelled.count; i++)
        rf_text(names, NULL, NULL, prediction->unmodelled.items[i]);
}

static void note_unverified(roof_value *section, const roof_device *device) {
    if (!is_measured(device))
        rf_note(section,
                "The time on %s is unverified: its latencies and ceilings are assumed from another "
                "GPU's. `roofcalc calibrate` measures them.",
                device->name);
}

void rf_write_result(const rf_prediction *prediction, const rf_forecast *forecast, bool alone) {
    rf_profile profile = rf_predicted_profile(prediction, forecast);
    writer w = {prediction, forecast, &profile, rf_result(prediction->report)};
    if (alone)
        rf_title(w.result, "%s on %s", title_of(prediction), forecast->device->name);
    else
        rf_title(w.result, "%s", forecast->device->name);
    rf_text(w.result, "kernel", NULL, prediction->name);
    rf_text(w.result, "device", NULL, forecast->device->name);
    write_time(&w, alone);
    write_launch(&w);
    rf_write_counts(prediction, w.result);
    write_bytes(&w);
    if (alone && !prediction->unknown)
        draw_limits(&w);
    rf_write_steps(prediction, forecast, w.result);
    write_roofline(&w);
    rf_diagnosis diagnosis = rf_diagnose(&profile);
    diagnosis.unchecked[RF_REGISTER_SPILLS] |= forecast->spilled > 0;
    on_everything(
        &w, rf_vocabulary(rf_text(w.result, "verdict", NULL, rf_verdict_names[diagnosis.verdict]),
                          rf_verdict_names));
    if (!alone)
        rf_text(w.result, NULL, "First finding",
                diagnosis.count ? rf_cause_ids[diagnosis.findings[0].cause] : "none");
    write_assumptions(&w, alone);
    on_everything(&w, rf_diagnosis_findings(w.result, forecast->device, &profile, &diagnosis));
    rf_write_lines(prediction, w.result);
    if (alone) {
        rf_show_lines(prediction, w.result);
        note_unverified(w.result, forecast->device);
    }
}

void rf_write_comparison(const rf_prediction *prediction, const rf_forecast *forecasts,
                         size_t count) {
    roof_value *summary = rf_summary(prediction->report);
    rf_layout_side_by_side(prediction->report);
    rf_title(summary, "%s", title_of(prediction));
    const rf_forecast *fastest = forecasts;
    for (const rf_forecast *forecast = forecasts; forecast < forecasts + count; forecast++)
        fastest = forecast->timing.time < fastest->timing.time ? forecast : fastest;
    if (!isnan(rf_if_known(prediction, RF_ON_ALL, fastest->timing.time)))
        rf_headline(summary, "Likely fastest on %s, at %s.", fastest->device->name,
                    RF_SHOW(fastest->timing.time, SECONDS));
    roof_value *list = rf_optional(rf_bullets(rf_list(summary, NULL, "Assumptions")));
    for (size_t i = 0; i < prediction->assumptions.count; i++)
        rf_text(list, NULL, NULL, prediction->assumptions.items[i]);
    rf_show_lines(prediction, summary);
    rf_bars *bars = rf_bars_add(summary, "Likely time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    for (const rf_forecast *forecast = forecasts; forecast < forecasts + count; forecast++)
        rf_bar(bars, forecast->device->name,
               rf_if_known(prediction, RF_ON_ALL, forecast->timing.time), RF_BLUE,
               is_measured(forecast->device) ? NULL : "unverified");
}
