#include "roofline/advice.h"
#include "roofline/kernels.h"

/* Over all kernels and calls on one device. A sum with an unknown part is unknown. */
typedef struct totals {
    const roof_device *device;
    double flops, bytes, min_time, likely_time, time;
    size_t memory_bound;
    const rf_place *longest, *most_to_gain;
    double longest_time, gain;
} totals;

static totals add_up(const rf_kernel_table *kernels, size_t device, size_t device_count) {
    totals sum = {.device = kernels->places.items[device].device};
    for (size_t row = 0; row < kernels->calls.count; row++) {
        const rf_place *place = &kernels->places.items[row * device_count + device];
        double calls = kernels->calls.items[row], floor = calls * place->roofline.min_time;
        sum.flops += calls * place->kernel.flops;
        sum.bytes += calls * place->kernel.bytes;
        sum.min_time += floor;
        sum.likely_time += calls * place->roofline.likely_time;
        sum.time += calls * place->kernel.time;
        sum.memory_bound += place->roofline.bound == ROOF_BOUND_MEMORY;
        if (floor > sum.longest_time) {
            sum.longest = place;
            sum.longest_time = floor;
        }
        if (calls * place->kernel.time - floor > sum.gain) {
            sum.most_to_gain = place;
            sum.gain = calls * place->kernel.time - floor;
        }
    }
    return sum;
}

static void add_totals(roof_value *list, const totals *sum) {
    roof_value *row = rf_record(list, NULL, NULL);
    rf_text(row, "device", "Device", sum->device->name);
    rf_number(row, "flops", "Work", ROOF_UNIT_FLOPS, sum->flops);
    rf_number(row, "bytes", "Traffic", ROOF_UNIT_BYTES, sum->bytes);
    rf_number(row, "min_time", "Least time", ROOF_UNIT_SECONDS, sum->min_time);
    rf_optional(rf_number(row, "likely_time", "Likely time", ROOF_UNIT_SECONDS, sum->likely_time));
    rf_optional(rf_number(row, "time", "Measured", ROOF_UNIT_SECONDS, sum->time));
    rf_optional(
        rf_number(row, "roof_share", "Of roof", ROOF_UNIT_SHARE, sum->min_time / sum->time));
}

static void headline_of_one(roof_value *summary, const totals *sum, size_t count) {
    const char *measured = "", *focus = "";
    if (!isnan(sum->time))
        measured = rf_phrase(summary, ", and were measured at %s", RF_SHOW(sum->time, SECONDS));
    if (sum->most_to_gain)
        focus = rf_phrase(summary, "\n%s has the most to gain: tuning it can save up to %s.",
                          sum->most_to_gain->kernel.name, RF_SHOW(sum->gain, SECONDS));
    else if (sum->longest)
        focus = rf_phrase(summary, "\nThe largest part is %s, with %s.", sum->longest->kernel.name,
                          RF_SHOW(sum->longest_time / sum->min_time, SHARE));
    rf_title(summary, "%zu kernel%s on %s", count, rf_plural(count), sum->device->name);
    rf_headline(
        summary,
        "%zu %s memory-bound and %zu %s compute-bound. Together their calls take at least %s%s.%s",
        sum->memory_bound, sum->memory_bound == 1 ? "is" : "are", count - sum->memory_bound,
        count - sum->memory_bound == 1 ? "is" : "are", RF_SHOW(sum->min_time, SECONDS), measured,
        focus);
}

static void add_summary(roof_value *summary, const rf_kernel_table *kernels, size_t device_count) {
    roof_value *list = rf_list(summary, "totals", "Totals");
    totals fastest = {0};
    for (size_t i = 0; i < device_count; i++) {
        totals sum = add_up(kernels, i, device_count);
        add_totals(list, &sum);
        if (i == 0 || sum.min_time < fastest.min_time)
            fastest = sum;
    }
    if (device_count == 1)
        headline_of_one(summary, &fastest, kernels->calls.count);
    else
        rf_headline(summary, "%s is fastest: all the kernels take at least %s on it.",
                    fastest.device->name, RF_SHOW(fastest.min_time, SECONDS));
    const rf_place *first = fastest.most_to_gain ? fastest.most_to_gain : fastest.longest;
    if (first)
        rf_roofline_advise(summary, first,
                           rf_phrase(summary, "Start with %s. ", first->kernel.name), NULL);
    if (kernels->has_calls)
        rf_note(summary, "A row is one call; the totals count every call.");
}

static void choose_columns(roof_report *report, const rf_kernel_table *kernels,
                           size_t device_count) {
    bool timed = false, levels = false;
    for (size_t i = 0; i < kernels->places.count; i++) {
        const roof_kernel *kernel = &kernels->places.items[i].kernel;
        timed |= !isnan(kernel->time);
        levels |= !isnan(kernel->l2_bytes) || !isnan(kernel->l1_bytes);
    }
    const char *times = timed ? "time roof_share" : "likely_time";
    rf_layout_rows(
        report, rf_phrase(rf_summary(report), "kernel %s%s intensity bound%s min_time %s",
                          device_count > 1 ? "device" : "precision",
                          kernels->has_calls ? " calls" : "", levels ? " bound_level" : "", times));
}

void rf_kernel_table_report(roof_report *report, const rf_kernel_table *kernels,
                            size_t device_count) {
    const rf_place *places = kernels->places.items;
    size_t count = kernels->places.count, above = 0;
    for (size_t i = 0; i < count; i++) {
        roof_value *result = rf_result(report);
        rf_title(result, "%s on %s", places[i].kernel.name, places[i].device->name);
        rf_roofline_fields(result, &places[i], count > 1 ? RF_VIEW_ROW : RF_VIEW_ALONE);
        rf_number(result, "calls", kernels->has_calls ? "Calls" : NULL, ROOF_UNIT_COUNT,
                  kernels->calls.items[i / device_count]);
        rf_roofline_steps(result, &places[i]);
        rf_likely_steps(result, &places[i]);
        rf_warn_of_tiny_peaks(report, &places[i]);
        if (rf_above_roof(&places[i]) && !above++)
            rf_roofline_warnings(report, &places[i]);
        else if (rf_above_roof(&places[i]))
            rf_ledger_skip(rf_report_ledger(report), NULL, 0, rf_str_of(places[i].kernel.name),
                           "Other results are above the roof of %s too", places[i].device->name);
    }
    roof_value *summary = rf_summary(report);
    add_summary(summary, kernels, device_count);
    rf_roofline_caveats(summary, places, count);
    rf_roofline_chart(summary, places, count, RF_ROOFLINE_ROWS + 4);
    choose_columns(report, kernels, device_count);
}
