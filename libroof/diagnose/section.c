/* One launch, in the order that an expert reads a profile. */
#include "diagnose/section.h"

#include "base/demangle.h"
#include "base/known.h"
#include "device/device.h"
#include "occupancy/occupancy.h"
#include "report/bars.h"
#include "roofline/section.h"

enum { TOP_STALLS = 3, TITLE_COLUMNS = 60 };

const char *rf_kernel_label(const roof_value *owner, const rf_profile *profile, size_t columns) {
    rf_str name = rf_profile_stem(profile);
    if (!name.length)
        return "unnamed kernel";
    if (rf_str_width(name) > columns && rf_function_name(name).length)
        name = rf_function_name(name);
    return rf_shortened(owner, name, columns);
}

static void say_side(rf_buffer *text, const rf_profile *profile, rf_fact side, bool alone) {
    rf_fact unit = rf_unit_behind(profile, side);
    bool memory = side == RF_MEMORY_THROUGHPUT;
    double share = memory ? rf_memory_share(profile) : FACT(COMPUTE_THROUGHPUT);
    bool cache = memory && unit != RF_DRAM_THROUGHPUT && FACT(DRAM_THROUGHPUT) < 0.9 * share;
    rf_buffer_printf(text, "%s is at %s of its peak",
                     cache && unit == side ? "L1 or L2" : rf_roof_names[unit],
                     RF_SHOW(share, SHARE));
    if (cache && alone)
        rf_buffer_printf(text, ", and DRAM at %s", RF_SHOW(FACT(DRAM_THROUGHPUT), SHARE));
    if (unit == RF_LSU_THROUGHPUT)
        rf_buffer_puts(text, " (memory accesses, not arithmetic)");
}

static void say_verdict(rf_buffer *text, const rf_case *launch) {
    static const char *const openings[] = {
        [ROOF_VERDICT_MEMORY] = "Memory-bound: ",
        [ROOF_VERDICT_COMPUTE] = "Compute-bound: ",
        [ROOF_VERDICT_BALANCED] = "Balanced: ",
    };
    const rf_profile *profile = &launch->profile;
    roof_verdict verdict = launch->diagnosis.verdict;
    if (profile->failed) {
        rf_say(text, "The launch failed, so nothing was measured");
    } else if (verdict == ROOF_VERDICT_UNKNOWN) {
        rf_say(text, "There is no verdict, because the profile lacks %s",
               rf_missing_throughputs(profile));
    } else if (verdict == ROOF_VERDICT_LATENCY) {
        rf_say(text, "Latency-bound: neither memory nor compute is above 60%% of its peak");
    } else {
        rf_say(text, "%s", openings[verdict]);
        if (verdict != ROOF_VERDICT_COMPUTE)
            say_side(text, profile, RF_MEMORY_THROUGHPUT, verdict == ROOF_VERDICT_MEMORY);
        if (verdict == ROOF_VERDICT_BALANCED)
            rf_buffer_puts(text, ", and ");
        if (verdict != ROOF_VERDICT_MEMORY)
            say_side(text, profile, RF_COMPUTE_THROUGHPUT, verdict == ROOF_VERDICT_COMPUTE);
    }
    rf_buffer_putc(text, '.');
}

static void say_lead(rf_buffer *text, const rf_diagnosis *diagnosis) {
    if (!diagnosis->count)
        return;
    const rf_diagnosed *lead = &diagnosis->findings[0];
    const char *remedy = rf_causes[lead->cause].remedy;
    const char *doubt =
        lead->cause >= RF_NEAR_ROOF && rf_traffic_unchecked(diagnosis)
            ? ", unless some of its traffic is wasted, which this profile cannot show"
            : "";
    if (!remedy)
        rf_say(text, "The kernel is too short for its percentages to be trusted, though.");
    else if (isnan(lead->max_speedup))
        rf_say(text, "Start by %s. This profile does not show how much that can gain.", remedy);
    else if (lead->max_speedup < 1.005)
        rf_say(text, "%s cannot make the kernel faster%s.", remedy, doubt);
    else
        rf_say(text, "%s can make the kernel at most %s faster%s.", remedy,
               RF_SHOW(lead->max_speedup, FACTOR), doubt);
}

static void add_bar(rf_bars *bars, const rf_profile *profile, const char *label, rf_fact fact,
                    const char *remark) {
    double share = rf_profile_get(profile, fact);
    bool binds = fact != RF_ACHIEVED_OCCUPANCY && share > RF_BUSY;
    rf_bar(bars, label, share, binds ? RF_ORANGE : RF_BLUE, remark);
}

static const char *unit_remark(const rf_profile *profile, rf_fact side) {
    rf_fact unit = rf_unit_behind(profile, side);
    return unit == side ? NULL : rf_roof_names[unit];
}

static void add_speed_of_light(roof_value *result, const rf_profile *profile) {
    if (isnan(fmax(fmax(FACT(MEMORY_THROUGHPUT), FACT(COMPUTE_THROUGHPUT)),
                   fmax(FACT(DRAM_THROUGHPUT), FACT(ACHIEVED_OCCUPANCY)))))
        return;
    double rate = FACT(DRAM_BYTES) / FACT(TIME), allowed = FACT(THEORETICAL_OCCUPANCY);
    uint32_t limiters = allowed < 1 ? rf_profile_limiters(profile) : 0;
    rf_bars *bars = rf_bars_add(result, "Speed of light", ROOF_UNIT_SHARE, 1);
    rf_bars_lead(bars);
    add_bar(bars, profile, "Memory", RF_MEMORY_THROUGHPUT,
            unit_remark(profile, RF_MEMORY_THROUGHPUT));
    add_bar(bars, profile, "Compute", RF_COMPUTE_THROUGHPUT,
            unit_remark(profile, RF_COMPUTE_THROUGHPUT));
    add_bar(bars, profile, "DRAM", RF_DRAM_THROUGHPUT,
            isnan(rate) ? NULL : RF_SHOW(rate, BYTES_PER_SECOND));
    add_bar(bars, profile, "Occupancy", RF_ACHIEVED_OCCUPANCY,
            isnan(allowed) ? NULL
                           : rf_phrase(result, "achieved, of %s allowed%s%s",
                                       RF_SHOW(allowed, SHARE), limiters ? " by " : "",
                                       limiters ? rf_limiters_show(limiters).text : ""));
}

static void add_stalls(roof_value *result, const rf_profile *profile, bool shown) {
    roof_value *list = rf_vocabulary(rf_list(result, "stalls", NULL), rf_stall_vocabulary);
    double unexplained = 1;
    for (rf_stall stall = 0; stall < RF_STALL_COUNT; stall++)
        unexplained -= profile->stalls[stall];
    for (rf_stall stall = 0; unexplained > RF_NOTABLE_STALL && stall < RF_STALL_COUNT; stall++)
        if (profile->stalls[stall] == 0)
            rf_finding_unchecked(list, rf_stalls[stall].id);
    roof_value *bullets =
        shown ? rf_bullets(rf_optional(rf_list(result, NULL, "Why warps wait"))) : NULL;
    double left[RF_STALL_SELECTED]; /* that last one is no stall */
    memcpy(left, profile->stalls, sizeof left);
    for (size_t rank = 0; rank < TOP_STALLS; rank++) {
        size_t top = rf_largest_above(left, RF_COUNT(left), RF_NOTABLE_STALL);
        if (top == RF_NOT_FOUND)
            return;
        left[top] = 0;
        roof_value *record = rf_record(list, NULL, NULL);
        rf_vocabulary(rf_text(record, "id", NULL, rf_stalls[top].id), rf_stall_vocabulary);
        rf_number(record, "share", NULL, ROOF_UNIT_SHARE, profile->stalls[top]);
        rf_text(record, "meaning", NULL, rf_stalls[top].meaning);
        rf_textf(bullets, NULL, NULL, "%s %s: %s", RF_SHOW(profile->stalls[top], SHARE),
                 rf_stalls[top].name, rf_stalls[top].meaning);
    }
}

/* A cache's bandwidth that is only assumed may be too low, and so seem to bind. The profile shows
 * the least that it can be. */
static void raise_assumed(rf_ceiling *ceiling, const rf_profile *profile, rf_fact bytes,
                          rf_fact throughput) {
    double least =
        rf_profile_get(profile, bytes) / FACT(TIME) / rf_profile_get(profile, throughput);
    if (!ceiling->measured && isfinite(least) && least > ceiling->value)
        ceiling->value = least;
}

/* In the type that does most of the work. */
static void add_roofline(roof_value *result, const rf_case *launch, bool shown) {
    const rf_profile *profile = &launch->profile;
    const char *precisions[] = {"fp16", "fp32", "fp64",
                                profile->tensor_type ? profile->tensor_type : "fp16"};
    roof_kernel kernel = roof_kernel_init();
    for (rf_fact fact = RF_FP16_WORK; fact <= RF_TENSOR_WORK; fact++)
        if (rf_profile_get(profile, fact) > fmax(kernel.flops, 0)) {
            kernel.flops = rf_profile_get(profile, fact);
            kernel.precision = precisions[fact - RF_FP16_WORK];
            kernel.cores = fact == RF_TENSOR_WORK ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA;
        }
    /* Without the tensor cores' count, the FLOPs of a kernel that uses them are far too few. */
    if (FACT(TENSOR_THROUGHPUT) > 0.01 && isnan(FACT(TENSOR_WORK)))
        kernel.flops = ROOF_UNKNOWN;
    kernel.bytes = FACT(DRAM_BYTES);
    kernel.l2_bytes = FACT(L2_BYTES);
    kernel.l1_bytes = FACT(L1_BYTES);
    kernel.time = FACT(TIME);
    roof_device device;
    if (launch->device) {
        device = *launch->device;
        raise_assumed(&device.ceilings[RF_L2_BANDWIDTH], profile, RF_L2_BYTES, RF_L2_THROUGHPUT);
        raise_assumed(&device.ceilings[RF_L1_BANDWIDTH], profile, RF_L1_BYTES, RF_L1_THROUGHPUT);
    }
    rf_roofline_add(result, launch->device ? &device : NULL, &kernel, shown ? RF_ROOFLINE_ROWS : 0);
}

static void add_identity(roof_value *result, const rf_case *launch) {
    const rf_profile *profile = &launch->profile;
    const char *device =
        launch->device && launch->device->name[0] ? launch->device->name : profile->device;
    if (profile->kernel || device)
        rf_title(result, "%s%s%s",
                 profile->kernel ? rf_kernel_label(result, profile, TITLE_COLUMNS) : "A kernel",
                 device ? " on " : "", device ? device : "");
    rf_text(result, "kernel", NULL, profile->kernel);
    rf_text(result, "device", NULL, device);
    rf_number(result, "launch", NULL, ROOF_UNIT_COUNT, (double)launch->launch);
    rf_number(result, "invocations", NULL, ROOF_UNIT_COUNT, fmax((double)profile->invocations, 1));
    rf_text(result, "grid", NULL, profile->grid.x ? rf_shape_show(profile->grid).text : NULL);
    rf_text(result, "block", NULL, profile->block.x ? rf_shape_show(profile->block).text : NULL);
}

static void add_facts(roof_value *result, const rf_profile *profile) {
    roof_value *time =
        rf_optional(rf_number(result, "time", "Duration", ROOF_UNIT_SECONDS, FACT(TIME)));
    if (profile->invocations > 1)
        rf_remark(time, "average of %zu launches", profile->invocations);
    for (rf_fact fact = RF_TIME + 1; fact < RF_FACT_COUNT; fact++)
        rf_number(result, rf_facts[fact].key, NULL, rf_facts[fact].unit,
                  rf_profile_get(profile, fact));
    roof_value *estimated = rf_vocabulary(rf_list(result, "estimated", NULL), rf_fact_keys);
    for (rf_fact fact = 0; fact < RF_FACT_COUNT; fact++)
        if (profile->origins[fact] == ROOF_ORIGIN_ESTIMATED)
            rf_text(estimated, NULL, NULL, rf_facts[fact].key);
}

/* For people. A list of --metrics often holds nothing else. */
static void add_traffic(roof_value *result, const rf_profile *profile) {
    static const struct {
        const char *label, *ideal;
        rf_fact ratio, count;
    } kinds[] = {{"Global accesses", "sectors", RF_SECTOR_RATIO, RF_GLOBAL_SECTORS},
                 {"Shared accesses", "wavefronts", RF_WAVEFRONT_RATIO, RF_SHARED_WAVEFRONTS}};
    double load = FACT(GLOBAL_LOAD_SECTORS) / FACT(GLOBAL_LOAD_REQUESTS);
    if (isnan(FACT(DRAM_THROUGHPUT)) && !isnan(FACT(DRAM_BYTES))) {
        roof_value *traffic =
            rf_number(result, NULL, "DRAM traffic", ROOF_UNIT_BYTES, FACT(DRAM_BYTES));
        if (FACT(TIME) > 0)
            rf_remark(traffic, "%s; with --device, also as a share of the peak",
                      RF_SHOW(FACT(DRAM_BYTES) / FACT(TIME), BYTES_PER_SECOND));
    }
    if (isnan(FACT(SECTOR_RATIO)) && isfinite(load))
        rf_textf(result, NULL, "Global loads", "%.3g sectors per request; %s", load,
                 rf_ideal_request(profile));
    for (size_t i = 0; i < RF_COUNT(kinds); i++) {
        double ratio = rf_profile_get(profile, kinds[i].ratio);
        if (ratio > 1 || (ratio > 0 && rf_profile_get(profile, kinds[i].count) > 0))
            rf_textf(result, NULL, kinds[i].label, "%s%s the ideal %s",
                     profile->origins[kinds[i].ratio] == ROOF_ORIGIN_ESTIMATED ? "about " : "",
                     RF_SHOW(ratio, FACTOR), kinds[i].ideal);
    }
}

static void add_launch(roof_value *result, const rf_profile *profile) {
    if (isnan(FACT(BLOCKS) + FACT(THREADS)))
        return;
    rf_textf(result, NULL, "Launch", "%s block%s of %s threads%s%s%s", RF_SHOW(FACT(BLOCKS), COUNT),
             rf_plural(FACT(BLOCKS)),
             profile->block.x ? rf_shape_show(profile->block).text : RF_SHOW(FACT(THREADS), COUNT),
             isnan(FACT(REGISTERS)) ? "" : ", ",
             isnan(FACT(REGISTERS)) ? "" : RF_SHOW(FACT(REGISTERS), COUNT),
             isnan(FACT(REGISTERS)) ? "" : " registers each");
}

static void add_verdict(roof_value *result, const rf_case *launch) {
    const rf_profile *profile = &launch->profile;
    const rf_diagnosis *diagnosis = &launch->diagnosis;
    bool judged = diagnosis->verdict != ROOF_VERDICT_UNKNOWN;
    rf_vocabulary(rf_text(result, "verdict", NULL, rf_verdict_names[diagnosis->verdict]),
                  rf_verdict_names);
    rf_vocabulary(
        rf_text(result, "busiest_unit", NULL, judged ? rf_roof_ids[diagnosis->busiest] : NULL),
        RF_ROOF_VOCABULARY);
    rf_step(result,
            "verdict: memory %s and compute %s, each against 60%% and against the other = %s",
            RF_SHOW(FACT(MEMORY_THROUGHPUT), SHARE), RF_SHOW(FACT(COMPUTE_THROUGHPUT), SHARE),
            rf_verdict_names[diagnosis->verdict]);
    rf_number(result, "max_speedup", NULL, ROOF_UNIT_FACTOR,
              diagnosis->count ? diagnosis->findings[0].max_speedup : ROOF_UNKNOWN);
}

void rf_case_add(roof_value *result, const rf_case *launch, const rf_case *before, bool shown) {
    const rf_profile *profile = &launch->profile;
    rf_buffer headline = {0};
    if (!shown)
        rf_omit(result);
    else
        add_speed_of_light(result, profile);
    add_identity(result, launch);
    add_verdict(result, launch);
    add_facts(result, profile);
    if (shown) {
        add_launch(result, profile);
        add_traffic(result, profile);
    }
    if (before)
        rf_baseline_add(result, launch, before, &headline);
    say_verdict(&headline, launch);
    say_lead(&headline, &launch->diagnosis);
    rf_headline(result, "%s", rf_take_phrase(result, &headline));

    rf_diagnosis_findings(result, launch->device, profile, &launch->diagnosis);
    add_stalls(result, profile, shown);
    add_roofline(result, launch, shown);
    rf_diagnosis_lines(result, profile);
    rf_missing_add(result, launch, shown);
}
