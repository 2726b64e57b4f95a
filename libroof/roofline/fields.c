#include "roofline/section.h"

const char *const rf_bound_names[] = {"memory", "compute", NULL};
const char *const rf_cores_names[] = {"cuda", "tensor", NULL};

static const char *const ORIGINS[] = {"peak", "measured", "assumed", NULL};
static const char *const LEVEL_NAMES[] = {"dram", "l2", "l1", NULL};

const char *rf_bound_phrase(const rf_place *place) {
    static const char *const phrases[] = {"memory-bound", "L2-bound", "L1-bound"};
    return place->roofline.bound == ROOF_BOUND_COMPUTE ? "compute-bound"
                                                       : phrases[place->roofline.level];
}

static bool has_caches(const rf_place *place) {
    return !isnan(place->kernel.l2_bytes) || !isnan(place->kernel.l1_bytes);
}

typedef struct writer {
    roof_value *record;
    const rf_place *place;
    rf_view view;
} writer;

static const char *shown(const writer *out, const char *label) {
    return out->view == RF_VIEW_HIDDEN ? NULL : label;
}

/* For what a title or a headline says, and a table must. */
static const char *in_rows(const writer *out, const char *label) {
    return out->view == RF_VIEW_ROW ? label : NULL;
}

static roof_value *number(const writer *out, const char *key, const char *label, roof_unit unit,
                          double value) {
    return rf_number(out->record, key, shown(out, label), unit, value);
}

static void add_truth(roof_value *record, const char *key, bool known, bool truth) {
    if (known)
        rf_boolean(record, key, NULL, truth);
    else
        rf_text(record, key, NULL, NULL);
}

/* What follows from the floor is no surer than the cache's bandwidth that sets it. */
static roof_value *on_floor(const writer *out, roof_value *field) {
    const rf_place *place = out->place;
    if (place->roofline.bound == ROOF_BOUND_MEMORY && rf_slowest_level(place)->assumed)
        rf_assumed(field, "the cache's bandwidth was not measured on this product");
    return field;
}

static void add_question(const writer *out) {
    const rf_place *place = out->place;
    rf_text(out->record, "kernel", in_rows(out, "Kernel"), place->kernel.name);
    rf_text(out->record, "device", in_rows(out, "Device"), place->device->name);
    roof_value *precision = rf_text(out->record, "precision", in_rows(out, "Precision"),
                                    rf_precision_names[place->precision]);
    rf_shown_as(rf_vocabulary(precision, rf_precision_names),
                rf_precisions[place->precision].label);
    bool tensor = place->peak.pipe != RF_CUDA_CORES;
    roof_value *cores = rf_text(out->record, "cores", out->view == RF_VIEW_COLUMN ? "Cores" : NULL,
                                rf_cores_names[tensor]);
    rf_shown_as(rf_vocabulary(cores, rf_cores_names), tensor ? "tensor cores" : "CUDA cores");
    rf_text(out->record, "peak", NULL, place->peak.label);
}

static void add_work(const writer *out) {
    const roof_kernel *kernel = &out->place->kernel;
    double intensity = out->place->roofline.intensity;
    number(out, "flops", "Work", ROOF_UNIT_FLOPS, kernel->flops);
    number(out, "bytes", "Traffic", ROOF_UNIT_BYTES, kernel->bytes);
    number(out, "l2_bytes", NULL, ROOF_UNIT_BYTES, kernel->l2_bytes);
    number(out, "l1_bytes", NULL, ROOF_UNIT_BYTES, kernel->l1_bytes);
    rf_optional(number(out, "intensity", "Intensity", ROOF_UNIT_FLOPS_PER_BYTE, intensity));
}

static void add_roof(const writer *out) {
    const rf_place *place = out->place;
    const roof_roofline_result *r = &place->roofline;
    roof_value *peak =
        number(out, "peak_flops", "Peak rate", ROOF_UNIT_FLOPS_PER_SECOND, r->peak_flops);
    if (out->view == RF_VIEW_ALONE)
        rf_remark(peak, "%s", place->peak.label);
    number(out, "peak_bandwidth", "Peak bandwidth", ROOF_UNIT_BYTES_PER_SECOND, r->peak_bandwidth);
    number(out, "ridge", "Ridge", ROOF_UNIT_FLOPS_PER_BYTE, r->ridge);
}

static void add_floor(const writer *out) {
    const rf_place *place = out->place;
    const roof_roofline_result *r = &place->roofline;
    bool memory = r->bound == ROOF_BOUND_MEMORY;
    roof_value *bound =
        rf_text(out->record, "bound", shown(out, "Bound"), rf_bound_names[r->bound]);
    on_floor(out, rf_vocabulary(bound, rf_bound_names));
    if (memory && has_caches(place))
        rf_remark(bound, "by %s%s", rf_level_labels[r->level],
                  rf_slowest_level(place)->assumed ? ", at an assumed bandwidth" : "");
    roof_value *level = rf_text(out->record, "bound_level", in_rows(out, "Level"),
                                memory ? LEVEL_NAMES[r->level] : NULL);
    rf_shown_as(level, memory ? rf_level_labels[r->level] : NULL);
    on_floor(out, rf_optional(rf_vocabulary(level, LEVEL_NAMES)));
    roof_value *rate = on_floor(out, number(out, "attainable_flops", "Attainable",
                                            ROOF_UNIT_FLOPS_PER_SECOND, r->attainable_flops));
    if (out->view == RF_VIEW_ALONE && memory && r->attainable_flops > 0)
        rf_remark(rate, "%s of the peak", RF_SHOW(r->attainable_flops / r->peak_flops, SHARE));
    number(out, "compute_time", NULL, ROOF_UNIT_SECONDS, r->compute_time);
    on_floor(out, number(out, "memory_time", NULL, ROOF_UNIT_SECONDS, r->memory_time));
    on_floor(out, number(out, "min_time", "Least time", ROOF_UNIT_SECONDS, r->min_time));
}

static void add_likely(const writer *out) {
    const rf_likely *likely = &out->place->likely;
    roof_value *time =
        rf_optional(number(out, "likely_time", "Likely time", ROOF_UNIT_SECONDS, likely->time));
    add_truth(out->record, "ceilings_assumed", !isnan(likely->time), likely->assumed);
    if (likely->assumed)
        rf_assumed(time, "the achievable rates were not measured on this product");
    if (out->view == RF_VIEW_ALONE)
        rf_remark(time, "%s; from %s rates",
                  isnan(out->place->effort.written) ? "if well tuned" : "with a library",
                  likely->assumed ? "assumed" : "measured");
}

roof_value *rf_timed(roof_value *record, const char *key, const char *label, roof_unit unit,
                     double value, bool impossible) {
    roof_value *field = rf_optional(rf_number(record, key, label, unit, value));
    return impossible ? rf_assumed(field, "the time is right, although it is under the floor")
                      : field;
}

static roof_value *measured(const writer *out, const char *key, const char *label, roof_unit unit,
                            double value) {
    return rf_timed(out->record, key, shown(out, label), unit, value,
                    rf_time_is_impossible(out->place));
}

static void add_measured(const writer *out) {
    const roof_roofline_result *r = &out->place->roofline;
    measured(out, "time", "Measured", ROOF_UNIT_SECONDS, out->place->kernel.time);
    measured(out, "achieved_flops", "Achieved rate", ROOF_UNIT_FLOPS_PER_SECOND, r->achieved_flops);
    measured(out, "achieved_bandwidth", "Achieved bandwidth", ROOF_UNIT_BYTES_PER_SECOND,
             r->achieved_bandwidth);
    bool row = out->view == RF_VIEW_ROW;
    on_floor(out, measured(out, "roof_share", row ? "Of roof" : "Share of the roof",
                           ROOF_UNIT_SHARE, r->roof_share));
    on_floor(out, measured(out, "max_speedup", row ? "To gain" : "Most to gain", ROOF_UNIT_FACTOR,
                           r->max_speedup));
}

static void add_levels(const writer *out) {
    const rf_place *place = out->place;
    bool seen = out->view == RF_VIEW_ALONE && has_caches(place);
    roof_value *list = rf_vocabulary(
        rf_list(out->record, "levels", seen ? "Levels of memory" : NULL), LEVEL_NAMES);
    for (size_t i = 0; i < RF_LEVEL_COUNT; i++) {
        const rf_level *level = &place->levels[i];
        if (isnan(level->bytes))
            continue;
        roof_value *row = rf_record(list, NULL, NULL);
        rf_vocabulary(rf_text(row, "level", NULL, LEVEL_NAMES[i]), LEVEL_NAMES);
        rf_text(row, NULL, "Level", rf_level_labels[i]);
        rf_number(row, "bytes", "Traffic", ROOF_UNIT_BYTES, level->bytes);
        rf_number(row, "intensity", "Intensity", ROOF_UNIT_FLOPS_PER_BYTE, level->intensity);
        rf_number(row, "bandwidth", "Roof", ROOF_UNIT_BYTES_PER_SECOND, level->bandwidth);
        const char *origin = level->assumed ? "assumed" : "measured";
        rf_vocabulary(rf_text(row, "origin", "Source", i == ROOF_LEVEL_DRAM ? "peak" : origin),
                      ORIGINS);
        rf_number(row, "min_time", "Least time", ROOF_UNIT_SECONDS, level->time);
        rf_optional(rf_number(row, "roof_share", "Of its roof", ROOF_UNIT_SHARE,
                              level->time / place->kernel.time));
    }
}

void rf_roofline_fields(roof_value *record, const rf_place *place, rf_view view) {
    const writer out = {record, place, view};
    add_question(&out);
    add_work(&out);
    add_roof(&out);
    add_floor(&out);
    add_likely(&out);
    add_measured(&out);
    double l2_size = place->device->l2_size;
    add_truth(record, "fits_in_l2", !isnan(l2_size), place->working_set <= l2_size);
    add_levels(&out);
}

static bool find_place(const roof_device *device, const roof_kernel *kernel, rf_place *place) {
    if (!device)
        return false;
    roof_kernel known = *kernel;
    if (!(device->ceilings[RF_L2_BANDWIDTH].value > 0))
        known.l2_bytes = ROOF_UNKNOWN;
    if (!(device->ceilings[RF_L1_BANDWIDTH].value > 0))
        known.l1_bytes = ROOF_UNKNOWN;
    return rf_place_compute(device, &known, place, NULL) == ROOF_OK;
}

roof_value *rf_roofline_add(roof_value *section, const roof_device *device,
                            const roof_kernel *kernel, size_t rows) {
    rf_place place;
    if (!find_place(device, kernel, &place)) {
        rf_text(section, "roofline", NULL, NULL);
        return NULL;
    }
    const roof_roofline_result *r = &place.roofline;
    roof_value *record = rf_record(section, "roofline", NULL);
    rf_roofline_fields(record, &place, RF_VIEW_HIDDEN);
    roof_value *line =
        rf_textf(section, NULL, "Roofline floor", "%s", RF_SHOW(r->min_time, SECONDS));
    if (isfinite(r->intensity) && r->intensity > 0)
        rf_remark(line, "%s; %s, %s ridge at %s", rf_bound_phrase(&place),
                  RF_SHOW(r->intensity, FLOPS_PER_BYTE), rf_precisions[place.precision].label,
                  RF_SHOW(r->ridge, NUMBER));
    else
        rf_remark(line, "%s", rf_bound_phrase(&place));
    rf_roofline_steps(section, &place);
    if (kernel->flops > 0)
        rf_roofline_chart(section, &place, 1, rows);
    return record;
}
