#include "roofline/advice.h"

/* Shares of the roof: under the first something else holds a kernel back, and tuned code passes the
 * second. */
static const double FAR_FROM_ROOF = 0.5, NEAR_ROOF = 0.75;

/* How far over its rated clock a cool GPU runs. RTX boards are rated far under what they reach. */
static const double MOST_BOOST = 1.15;

static const char *how_to_move_less(const rf_place *place) {
    static const char *const HOW[RF_LEVEL_COUNT] = {
        "Reuse data in registers or shared memory, fuse kernels, or store a narrower type.",
        "Coalesce accesses, and keep what a block reuses in shared memory.",
        "Keep what a thread reuses in registers, and give each thread more outputs.",
    };
    if (place->roofline.level == ROOF_LEVEL_DRAM && place->precision == RF_FP4)
        return "Reuse data in registers or shared memory, or fuse kernels.";
    return HOW[place->roofline.level];
}

roof_status rf_check_devices(const roof_device *const *devices, size_t count, roof_error *error) {
    if (count == 0)
        return rf_fail(error, "a device is needed");
    if (count > RF_MAX_ROOFLINE_DEVICES)
        return rf_fail_limit(error, NULL, 0, "at most %d devices can be compared",
                             RF_MAX_ROOFLINE_DEVICES);
    for (size_t i = 0; i < count; i++)
        if (!devices || !devices[i])
            return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "a device is NULL");
    return ROOF_OK;
}

static const char *position(const roof_value *section, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    bool memory = r->bound == ROOF_BOUND_MEMORY;
    const rf_level *level = memory ? rf_slowest_level(place) : &place->levels[ROOF_LEVEL_DRAM];
    if (place->kernel.flops == 0)
        return "it does no arithmetic";
    if (level->bytes == 0)
        return "it has no DRAM traffic";
    const char *side = r->intensity > r->ridge ? "above" : "at";
    return rf_phrase(section, "%s is %s the ridge of %s", RF_SHOW(level->intensity, FLOPS_PER_BYTE),
                     memory ? "below" : side, RF_SHOW(r->peak_flops / level->bandwidth, NUMBER));
}

static const char *measurement(const roof_value *section, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    if (isnan(place->kernel.time))
        return "";
    if (rf_above_roof(place))
        return rf_phrase(section,
                         "\nThe measured %s is faster than the roof allows; see the warning.",
                         RF_SHOW(place->kernel.time, SECONDS));
    return rf_phrase(section,
                     "\nThe measured %s reaches %s of the roof, so tuning can gain at most %s.",
                     RF_SHOW(place->kernel.time, SECONDS), RF_SHOW(r->roof_share, SHARE),
                     RF_SHOW(r->max_speedup, FACTOR));
}

static void add_headline(roof_value *section, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    const char *bound = rf_bound_phrase(place);
    rf_short_text rate = rf_quantity_show(r->attainable_flops, ROOF_UNIT_FLOPS_PER_SECOND);
    if (place->kernel.flops == 0)
        rate = rf_quantity_show(rf_slowest_level(place)->bandwidth, ROOF_UNIT_BYTES_PER_SECOND);
    rf_headline(section, "%c%s: %s. It takes at least %s (%s).%s", rf_lower(bound[0]) - ('a' - 'A'),
                bound + 1, position(section, place), RF_SHOW(r->min_time, SECONDS), rate.text,
                measurement(section, place));
}

static const char *fewer_bytes_advice(const roof_value *section, const rf_place *place,
                                      const char *how) {
    const roof_roofline_result *r = &place->roofline;
    double next = r->compute_time;
    const char *next_name = "arithmetic";
    for (size_t i = 0; i < RF_LEVEL_COUNT; i++) {
        if (i != r->level && place->levels[i].time > next) {
            next = place->levels[i].time;
            next_name = rf_level_labels[i];
        }
    }
    how = how ? how : how_to_move_less(place);
    if (next == 0)
        return rf_phrase(section, "Only moving fewer bytes would help. %s", how);
    return rf_phrase(section,
                     "Moving fewer bytes%s%s would help; doing fewer FLOPs would not. %s That pays "
                     "until the traffic is down to %s, where %s becomes the limit.",
                     r->level == ROOF_LEVEL_DRAM ? "" : " through ",
                     r->level == ROOF_LEVEL_DRAM ? "" : rf_level_labels[r->level], how,
                     RF_SHOW(next * rf_slowest_level(place)->bandwidth, BYTES), next_name);
}

/* The nearest precision whose peak is at least `rate`, or false. For matrix products, tensor cores
 * come first. */
static bool find_faster_peak(const rf_place *place, double rate, rf_peak *peak) {
    bool matrix = place->effort.matrix;
    const roof_cores cores[] = {matrix ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA,
                                matrix ? ROOF_CORES_CUDA : ROOF_CORES_TENSOR};
    /* FP16 is no narrower than BF16, and older GPUs have tensor cores only for it. */
    size_t first = place->precision == RF_BF16 ? RF_FP16 : place->precision;
    size_t tries = RF_COUNT(cores) * (RF_PRECISION_COUNT - first);
    for (size_t i = 0; i < tries; i++) {
        rf_precision precision = (rf_precision)(first + i / RF_COUNT(cores));
        if (rf_device_peak(place->device, precision, cores[i % RF_COUNT(cores)], RF_FP32, peak,
                           NULL) == ROOF_OK &&
            peak->flops >= rate)
            return true;
    }
    return false;
}

static const char *fewer_flops_advice(const roof_value *section, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    const char *faster = "";
    rf_peak peak;
    if (find_faster_peak(place, 1.5 * r->peak_flops, &peak))
        faster = rf_phrase(section, " The next faster peak is %s (%s), for a least time of %s%s.",
                           RF_SHOW(peak.flops, FLOPS_PER_SECOND), peak.label,
                           RF_SHOW(fmax(r->memory_time, place->kernel.flops / peak.flops), SECONDS),
                           peak.pipe == RF_CUDA_CORES || place->effort.matrix
                               ? ""
                               : " if the work is matrix products");
    return rf_phrase(section,
                     "Doing fewer or cheaper FLOPs would help; moving fewer bytes would not.%s",
                     faster);
}

static const char *roof_advice(const roof_value *section, const rf_place *place, const char *how) {
    return place->roofline.bound == ROOF_BOUND_MEMORY ? fewer_bytes_advice(section, place, how)
                                                      : fewer_flops_advice(section, place);
}

/* What holds the kernel back before its roof does, or NULL. */
static const char *nearer_limit(const roof_value *section, const rf_place *place) {
    if (rf_above_roof(place))
        return "Check the figures before you act on them, since no kernel can beat its roof.";
    bool as_likely = place->kernel.time <= 1.05 * place->roofline.likely_time;
    bool far_over_launch = place->kernel.time > 4 * place->likely.launch;
    if (place->likely.launch > place->roofline.min_time && !far_over_launch)
        return rf_phrase(section,
                         "Launching takes about %s, longer than the work itself. Batch or fuse "
                         "such kernels, or replay them in a CUDA graph.",
                         RF_SHOW(place->likely.launch, SECONDS));
    if (!as_likely && place->roofline.roof_share < FAR_FROM_ROOF)
        return "It runs far under its roof, so something else holds it back first, such as "
               "uncoalesced accesses or too few warps. Give a profile to `roofcalc diagnose` to "
               "find out what.";
    if (as_likely && place->roofline.roof_share >= NEAR_ROOF)
        return "It already runs as a well-tuned kernel would, so tuning has little left to give. "
               "To go faster it must do less.";
    return NULL;
}

void rf_roofline_advise(roof_value *section, const rf_place *place, const char *lead,
                        const char *fewer_bytes) {
    const char *nearer = nearer_limit(section, place);
    if (nearer)
        rf_advice(section, "%s%s", lead, nearer);
    rf_advice(section, "%s%s", nearer ? "" : lead, roof_advice(section, place, fewer_bytes));
}

static bool fits_in_l2(const rf_place *place) {
    return place->working_set > 0 && place->working_set <= place->device->l2_size &&
           isnan(place->kernel.l2_bytes);
}

/* The places of a report go round its devices in turn, so the first round has each of them. */
static size_t count_devices(const rf_place *places, size_t count) {
    size_t devices = 1;
    while (devices < count && places[devices].device != places->device)
        devices++;
    return devices;
}

/* The names of the devices on which some place passes `test`; NULL if there are none. */
static const char *devices_where(const roof_value *section, const rf_place *places, size_t count,
                                 bool (*test)(const rf_place *)) {
    rf_buffer text = {0};
    size_t devices = count_devices(places, count);
    for (size_t device = 0; device < devices; device++) {
        size_t i = device;
        while (i < count && !test(&places[i]))
            i += devices;
        if (i < count)
            rf_buffer_printf(&text, "%s%s", text.length ? ", " : "", places[i].device->name);
    }
    const char *names = rf_take_phrase(section, &text);
    return names[0] ? names : NULL;
}

static void note_l2(roof_value *section, const rf_place *places, size_t count) {
    const char *names = devices_where(section, places, count, fits_in_l2);
    if (!names)
        return;
    rf_note(section, "Its %s fit in the %s%sL2 of %s.%s", RF_SHOW(places->working_set, BYTES),
            count == 1 ? RF_SHOW(places->device->l2_size, BINARY_BYTES) : "", count == 1 ? " " : "",
            names,
            count > 1 || places->roofline.bound == ROOF_BOUND_MEMORY
                ? " Data that is still there, as in a benchmark's loop, need not come from DRAM, "
                  "and can beat a least time that DRAM sets."
                : "");
}

static void note_device(roof_value *section, const roof_device *device) {
    if (device->note[0])
        rf_note(section, "%s: %s", device->name, device->note);
}

void rf_roofline_answer(roof_value *result, const rf_place *place, const char *fewer_bytes) {
    add_headline(result, place);
    rf_roofline_advise(result, place, "", fewer_bytes);
    note_l2(result, place, 1);
    note_device(result, place->device);
    rf_roofline_chart(result, place, 1, RF_ROOFLINE_ROWS);
}

static bool is_memory_bound(const rf_place *place) {
    return place->roofline.bound == ROOF_BOUND_MEMORY;
}

static bool is_compute_bound(const rf_place *place) {
    return !is_memory_bound(place);
}

static void advise_on_each(roof_value *summary, const rf_place *places, size_t count,
                           const char *how) {
    const char *memory = devices_where(summary, places, count, is_memory_bound);
    const char *compute = devices_where(summary, places, count, is_compute_bound);
    const char *text = "";
    while (memory && !is_memory_bound(places))
        places++;
    if (memory)
        text = rf_phrase(summary, "Moving fewer bytes would help%s%s. %s",
                         compute ? " on " : "; doing fewer FLOPs would not", compute ? memory : "",
                         how ? how : how_to_move_less(places));
    if (compute)
        text = rf_phrase(summary, "%s%sDoing fewer or cheaper FLOPs would help%s%s.", text,
                         memory ? " " : "", memory ? " on " : "; moving fewer bytes would not",
                         memory ? compute : "");
    rf_advice(summary, "%s", text);
}

void rf_roofline_compare(roof_report *report, const rf_place *places, size_t count,
                         const char *fewer_bytes) {
    roof_value *summary = rf_summary(report);
    const rf_place *fastest = places, *slowest = places;
    size_t memory_bound = 0;
    for (const rf_place *place = places; place < places + count; place++) {
        fastest = place->roofline.min_time < fastest->roofline.min_time ? place : fastest;
        slowest = place->roofline.min_time > slowest->roofline.min_time ? place : slowest;
        memory_bound += place->roofline.bound == ROOF_BOUND_MEMORY;
    }
    const char *bound =
        rf_phrase(summary, "Memory-bound on %zu of %zu devices", memory_bound, count);
    if (memory_bound == 0 || memory_bound == count)
        bound = memory_bound ? "Memory-bound on each" : "Compute-bound on each";
    double best = fastest->roofline.min_time;
    if (fastest == slowest)
        rf_headline(summary, "%s, with the same least time of %s.", bound, RF_SHOW(best, SECONDS));
    else
        rf_headline(summary, "%s. %s is fastest: it takes at least %s, and is %s as fast as %s.",
                    bound, fastest->device->name, RF_SHOW(best, SECONDS),
                    RF_SHOW(slowest->roofline.min_time / best, FACTOR), slowest->device->name);
    advise_on_each(summary, places, count, fewer_bytes);
    note_l2(summary, places, count);
    rf_roofline_caveats(summary, places, count);
    rf_roofline_chart(summary, places, count, RF_ROOFLINE_ROWS);
    rf_layout_side_by_side(report);
}

static bool borrows_fp32_peak(const rf_place *place) {
    return place->peak.pipe == RF_CUDA_CORES && place->precision > RF_FP32 &&
           isnan(place->device->peak_flops[place->precision][RF_CUDA_CORES]) &&
           isnan(place->device->given_peak_flops);
}

static bool assumes_cache_roof(const rf_place *place) {
    return place->levels[ROOF_LEVEL_L2].assumed || place->levels[ROOF_LEVEL_L1].assumed;
}

static bool assumes_likely_time(const rf_place *place) {
    return place->likely.assumed && !isnan(place->likely.time);
}

void rf_roofline_caveats(roof_value *summary, const rf_place *places, size_t count) {
    static const struct {
        bool (*test)(const rf_place *);
        const char *before, *after;
    } caveats[] = {
        {borrows_fp32_peak, "FP32's peak stands in for a narrower type's on ", "."},
        {assumes_cache_roof, "The bandwidths of the caches are assumed on ", "."},
        {assumes_likely_time, "Likely times rest on rates that were not measured on ",
         ". `roofcalc calibrate` measures your own GPU."},
    };
    for (size_t i = 0, devices = count_devices(places, count); i < devices; i++)
        note_device(summary, places[i].device);
    for (size_t i = 0; i < RF_COUNT(caveats); i++) {
        const char *names = devices_where(summary, places, count, caveats[i].test);
        if (names)
            rf_note(summary, "%s%s%s", caveats[i].before, names, caveats[i].after);
    }
}

static const char *reasons_above(const roof_value *section, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    const char *cache = "", *precision = "";
    rf_peak peak;
    if (r->memory_time > place->kernel.time)
        cache = fits_in_l2(place) ? "the data fits in L2 and was served from that cache; "
                                  : "caches served some of the bytes; ";
    if (r->compute_time > place->kernel.time)
        precision =
            find_faster_peak(place, r->achieved_flops, &peak)
                ? rf_phrase(section, "it ran in another precision or on other cores (%s: %s); ",
                            peak.label, RF_SHOW(peak.flops, FLOPS_PER_SECOND))
                : "the precision is wrong, or the FLOPs are overcounted; ";
    bool is_rtx = rf_str_contains_nocase(rf_str_of(place->device->name), "RTX");
    bool boosted = r->compute_time > place->kernel.time &&
                   r->compute_time < place->kernel.time * (is_rtx ? RF_MOST_RTX_BOOST : MOST_BOOST);
    return rf_phrase(section, "%s%s%s",
                     boosted ? "its clock was above the rated boost clock; " : "", cache,
                     precision);
}

#define LEAST_LIKELY_PEAK 1e5 /* per second */

void rf_warn_of_tiny_peaks(roof_report *report, const rf_place *place) {
    if (place->peak.flops < LEAST_LIKELY_PEAK)
        rf_warn(report, "The peak is only %s. For 19.5 TFLOP/s, write 19.5T.",
                RF_SHOW(place->peak.flops, FLOPS_PER_SECOND));
    if (place->roofline.peak_bandwidth < LEAST_LIKELY_PEAK)
        rf_warn(report, "The bandwidth is only %s. For 900 GB/s, write 900G.",
                RF_SHOW(place->roofline.peak_bandwidth, BYTES_PER_SECOND));
}

void rf_roofline_warnings(roof_report *report, const rf_place *place) {
    rf_warn_of_tiny_peaks(report, place);
    if (!rf_above_roof(place))
        return;
    const char *name = place->kernel.name;
    rf_warn(report,
            "%s is %s above the roof of %s. Likely reasons: %sa unit is wrong (us for ms, GB for "
            "MB); the timer did not wait for the GPU; it ran on another device.",
            name ? name : "The kernel", RF_SHOW(place->roofline.roof_share, FACTOR),
            place->device->name, reasons_above(rf_summary(report), place));
}
