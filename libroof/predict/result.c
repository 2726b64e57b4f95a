/* One device's result, and the summary of several. */
#include "base/demangle.h"
#include "diagnose/diagnose.h"
#include "predict/predict.h"
#include "report/bars.h"
#include "roofline/section.h"

/* The factor either way that the model's own error is given; see docs/predict.md. On a device that
 * is not verified it is squared. Each kind of thing that is modelled only roughly widens it. */
static const double MODEL_RANGE = 1.3, APPROXIMATION = 1.15;
static const double WORTH_SHOWING = 0.05; /* of the time, for a limit */

static const char *const limit_ids[RF_LIMIT_COUNT + 1] = {
    "issue",        "integer", "fp32", "fp64",    "fp16",    "sfu",    "tensor", "lsu", "l1",
    "block-starts", "l2",      "dram", "atomics", "latency", "launch", "printf", NULL};

static const char *const limit_keys[RF_LIMIT_COUNT] = {
    "issue", "integer",      "fp32", "fp64", "fp16",    "sfu",     "tensor", "lsu",
    "l1",    "block_starts", "l2",   "dram", "atomics", "latency", "launch", "printf"};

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
                                                     "the launch",
                                                     "printf"};

typedef struct writer {
    const rf_prediction *prediction;
    const rf_forecast *forecast;
    const rf_profile *profile;
    roof_value *result;
} writer;

/* The model has been checked against Hopper alone, whatever else a device's file has measured. */
static bool is_verified(const roof_device *device) {
    return device->compute_capability == 90 && device->ceilings[RF_DRAM_LATENCY].measured;
}

static roof_value *on_registers(const writer *w, roof_value *field) {
    if (w->forecast->registers_from == RF_REGISTERS_ESTIMATED)
        return rf_assumed(field, "the registers are an estimate; give --registers");
    return field;
}

static roof_value *on_everything(const writer *w, roof_value *field) {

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
    const rf_launch_timing *timing = &w->forecast->timing;
    double time = rf_profile_get(w->profile, RF_TIME);
    double range = is_verified(w->forecast->device) ? MODEL_RANGE : MODEL_RANGE * MODEL_RANGE;
    range *= 1 + 2 * prediction->sample->sampling_error;
    bool guessed_spills = w->forecast->spills.stores > 0 && w->forecast->machine_code.count == 0;
    range *= pow(APPROXIMATION, __builtin_popcount(prediction->approximations) +
                                    2 * guessed_spills + 2 * (timing->stuck != RF_NONE));
    double low = isnan(time) ? NAN
                             : fmax(w->forecast->fastest / range,
                                    prediction->rests_on_data ? 0 : w->forecast->floor);
    double high = isnan(time) || prediction->unbounded ? NAN : w->forecast->slowest * range;
    const char *span = isnan(high) ? rf_phrase(w->result, "%s or more", RF_SHOW(low, SECONDS))
                                   : rf_phrase(w->result, "%s to %s", RF_SHOW(low, SECONDS),
                                               RF_SHOW(high, SECONDS));
    if (isnan(time))
        rf_headline(w->result, "The time is unknown: it depends on what is not modelled.");
    else if (alone && prediction->idle)
        rf_headline(w->result,
                    "This launch does no work: no thread stores anything. Check its arguments.");
    else if (alone)
        rf_headline(w->result, "Likely %s (%s), limited by %s.", RF_SHOW(time, SECONDS), span,
                    rf_limit_labels[timing->bottleneck]);
    on_everything(w, rf_number(w->result, "likely_time", alone ? NULL : "Likely time",
                               ROOF_UNIT_SECONDS, time));
    on_everything(w, rf_number(w->result, "likely_time_low", alone ? NULL : "  from",
                               ROOF_UNIT_SECONDS, low));
    on_everything(w, rf_number(w->result, "likely_time_high", alone ? NULL : "  to",
                               ROOF_UNIT_SECONDS, high));
    const char *bottleneck = isnan(time) ? NULL : limit_ids[timing->bottleneck];
    roof_value *field = rf_text(w->result, "bottleneck", alone ? NULL : "Bottleneck", bottleneck);
    on_everything(w, rf_vocabulary(field, limit_ids));
    if (bottleneck)
        rf_shown_as(field, rf_limit_labels[timing->bottleneck]);
    roof_value *limits = on_everything(w, rf_record(w->result, "limits", NULL));
    for (size_t i = 0; i < RF_LIMIT_COUNT; i++)
        rf_number(limits, limit_keys[i], NULL, ROOF_UNIT_SECONDS,
                  isnan(time) ? NAN : timing->limits[i]);
}

static void draw_limits(const writer *w) {
    const rf_launch_timing *timing = &w->forecast->timing;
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
    static const char *const schedules[] = {"estimate", "cubin", NULL};
    rf_vocabulary(
        rf_text(result, "instructions_from", NULL, schedules[forecast->machine_code.count > 0]),
        schedules);
    const char *spilled = forecast->spills.stores > 0 ? "Spill stores" : NULL;
    bool told = forecast->registers_from == RF_REGISTERS_COMPILED || spilled;
    rf_number(result, "spill_stores", spilled, ROOF_UNIT_BYTES,
              told ? forecast->spills.stores : NAN);
    rf_number(result, "spill_loads", spilled ? "Spill loads" : NULL, ROOF_UNIT_BYTES,
              told ? forecast->spills.loads : NAN);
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

static void write_roofline(const writer *w) {
    roof_kernel kernel = rf_predicted_kernel(w->prediction, w->forecast);
    rf_resting_on(w->prediction, rf_grounds_of(RF_TOTAL_SECTORS),
                  rf_roofline_add(w->result, w->forecast->device, &kernel, 0));
}

static void write_assumptions(const writer *w, bool alone) {
    const rf_prediction *prediction = w->prediction;
    roof_value *list =
        rf_optional(rf_bullets(rf_list(w->result, "assumptions", alone ? "Assumptions" : NULL)));
    for (size_t i = 0; i < prediction->assumptions.count; i++)
        rf_text(list, NULL, NULL, prediction->assumptions.items[i]);
    if (w->forecast->spills.stores > 0 && w->forecast->machine_code.count == 0)
        rf_textf(list, NULL, NULL,
                 "half of the %s of spill stores is assumed to lie in the loop that needs the most "
                 "registers",
                 RF_SHOW(w->forecast->spills.stores, BYTES));
    if (w->forecast->timing.stuck != RF_NONE)
        rf_textf(list, NULL, NULL,
                 "%s: nothing that was simulated ends this wait; assumed to end when the other "
                 "warps wait too",
                 rf_where(prediction,
                          &prediction->flow->program->code.items[w->forecast->timing.stuck]));
    roof_value *names = rf_list(w->result, "unmodelled", NULL);
    for (size_t i = 0; i < prediction->unmodelled.count; i++)
        rf_text(names, NULL, NULL, prediction->unmodelled.items[i]);
}

static void warn_unverified(roof_report *report, const roof_device *device) {
    if (!is_verified(device))
        rf_warn(report, "the time on %s is unverified: %s", device->name,
                device->ceilings[RF_DRAM_LATENCY].measured
                    ? "the model has been checked only against Hopper GPUs"
                    : "its latencies and ceilings are assumed from another GPU's, and `roofcalc "
                      "calibrate` measures them");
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
    if (forecast->timing.bottleneck == RF_LIMIT_PRINTF) { /* which hides every other cause */
        profile = (rf_profile){.kernel = profile.kernel, .device = profile.device};
        rf_advice(w.result, "%s", RF_PRINTF_ADVICE);
    }
    rf_diagnosis diagnosis = rf_diagnose(&profile);
    on_everything(
        &w, rf_vocabulary(rf_text(w.result, "verdict", NULL, rf_verdict_names[diagnosis.verdict]),
                          rf_verdict_names));
    if (!alone)
        rf_text(w.result, NULL, "First finding",
                diagnosis.count ? rf_cause_ids[diagnosis.findings[0].cause] : "none");
    write_assumptions(&w, alone);
    on_everything(&w, rf_diagnosis_findings(w.result, forecast->device, &profile, &diagnosis));
    rf_write_lines(prediction, w.result);
    if (alone)
        rf_show_lines(prediction, w.result);
    warn_unverified(prediction->report, forecast->device);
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
               is_verified(forecast->device) ? NULL : "unverified");
}
