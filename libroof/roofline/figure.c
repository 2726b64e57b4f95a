/* Roofs and points, as lines and markers of a chart. */
#include "report/chart.h"
#include "roofline/section.h"

enum { MAX_ROOFS = 16, MAX_GUIDES = 3, MAX_POINTS = 500, MAX_NAMES = 24, MAX_SWEEP_NAMES = 14 };

/* A device's roofs for one peak. */
typedef struct roof {
    const rf_place *place; /* the first under it */
    size_t device;         /* numbered in the order seen */
} roof;

typedef struct plot {
    roof_value *section;
    const rf_place *places;
    size_t count;
    bool likely; /* points stand at their likely rate */
    roof roofs[MAX_ROOFS];
    size_t roof_count, device_count;
    double bandwidths[MAX_ROOFS][RF_LEVEL_COUNT]; /* by device; 0 for a level not in use */
    bool caches;
    double longest; /* the longest time, where several kernels are drawn and all are measured */
    rf_axis x, y;
    rf_chart *chart;
} plot;

static size_t device_number(const plot *p, const rf_place *place) {
    for (size_t i = 0; i < p->roof_count; i++)
        if (p->roofs[i].place->device == place->device)
            return p->roofs[i].device;
    return p->device_count;
}

static size_t roof_number(const plot *p, const rf_place *place) {
    for (size_t i = 0; i < p->roof_count; i++) {
        const rf_place *other = p->roofs[i].place;
        if (other->device == place->device && other->peak.flops == place->peak.flops)
            return i;
    }
    return p->roof_count;
}

static void find_roofs(plot *p) {
    for (const rf_place *place = p->places; place < p->places + p->count; place++) {
        size_t device = device_number(p, place);
        if (roof_number(p, place) == p->roof_count) {
            if (p->roof_count == MAX_ROOFS)
                continue;
            p->roofs[p->roof_count++] = (roof){place, device};
            p->device_count += device == p->device_count;
        }
        for (size_t level = 0; level < RF_LEVEL_COUNT; level++) {
            if (!isnan(place->levels[level].bytes)) {
                p->bandwidths[device][level] = place->levels[level].bandwidth;
                p->caches |= level != ROOF_LEVEL_DRAM;
            }
        }
    }
}

static double rate_of(const plot *p, const rf_place *place) {
    if (!isnan(place->kernel.time))
        return place->roofline.achieved_flops;
    if (p->likely && !isnan(place->roofline.likely_time))
        return place->kernel.flops / place->roofline.likely_time;
    return place->roofline.attainable_flops;
}

static void include(rf_axis *axis, double value, double margin) {
    if (value > 0 && isfinite(value)) {
        axis->low = fmin(axis->low, value / margin);
        axis->high = fmax(axis->high, value * margin);
    }
}

/* An end moves to a power of ten if one is near, and inward only by less than any margin. */
static void snap_to_decades(rf_axis *axis) {
    double below = pow(10, floor(log10(axis->low))), above = pow(10, ceil(log10(axis->high / 1.3)));
    axis->low = axis->low < 2.5 * below ? below : axis->low;
    axis->high = above < 1.6 * axis->high ? above : axis->high;
}

/* Leaves room for the labels along each roof. */
static void fit_axes(plot *p) {
    p->x = (rf_axis){"Arithmetic intensity (FLOP/B)", ROOF_UNIT_NUMBER, INFINITY, 0, true, 0};
    p->y = (rf_axis){"Performance", ROOF_UNIT_FLOPS_PER_SECOND, INFINITY, 0, true, 0};
    for (const roof *r = p->roofs; r < p->roofs + p->roof_count; r++) {
        include(&p->y, r->place->peak.flops, 2);
        for (size_t level = 0; level < RF_LEVEL_COUNT; level++)
            include(&p->x, r->place->peak.flops / p->bandwidths[r->device][level], 12);
    }
    for (const rf_place *place = p->places; place < p->places + p->count; place++) {
        include(&p->y, rate_of(p, place), 2);
        for (size_t level = 0; level < RF_LEVEL_COUNT; level++)
            include(&p->x, place->levels[level].intensity, 2);
    }
    for (const roof *r = p->roofs; r < p->roofs + p->roof_count; r++) {
        double ridge = r->place->roofline.ridge;
        p->x.high = fmax(p->x.high, ridge * pow(ridge / p->x.low, 0.4));
    }
    snap_to_decades(&p->x);
    for (size_t device = 0; device < p->device_count; device++)
        include(&p->y, p->x.low * p->bandwidths[device][ROOF_LEVEL_DRAM], 1);
    p->y.high *= pow(p->y.high / p->y.low, 0.03);
    snap_to_decades(&p->y);
}

/* Colour tells apart the first of these that there are several of: devices, levels, peaks. */
static rf_color color_of(const plot *p, const rf_place *place, size_t level) {
    static const rf_color levels[RF_LEVEL_COUNT] = {RF_BLUE, RF_GREEN, RF_PURPLE};
    if (p->device_count > 1)
        return rf_series_color(device_number(p, place));
    return p->caches ? levels[level] : rf_series_color(roof_number(p, place));
}

static bool colors_peaks(const plot *p) {
    return p->device_count == 1 && !p->caches && p->roof_count > 1;
}

static void draw_slopes(const plot *p, const roof *highest) {
    const rf_place *place = highest->place;
    for (size_t level = 0; level < RF_LEVEL_COUNT; level++) {
        double bandwidth = p->bandwidths[highest->device][level];
        if (bandwidth == 0)
            continue;
        bool assumed =
            level != ROOF_LEVEL_DRAM &&
            !place->device->ceilings[level == ROOF_LEVEL_L2 ? RF_L2_BANDWIDTH : RF_L1_BANDWIDTH]
                 .measured;
        rf_line line = {rf_phrase(p->section, "%s %s%s", rf_level_labels[level],
                                  RF_SHOW(bandwidth, BYTES_PER_SECOND), assumed ? ", assumed" : ""),
                        NULL, colors_peaks(p) ? RF_PLAIN : color_of(p, place, level),
                        level ? RF_DASHED : RF_SOLID};
        if (p->device_count > 1)
            line.legend = place->device->name;
        rf_point points[] = {{p->x.low, p->x.low * bandwidth},
                             {place->peak.flops / bandwidth, place->peak.flops}};
        rf_chart_line(p->chart, line, points, RF_COUNT(points));
    }
}

static void draw_peak(const plot *p, const roof *r) {
    const rf_place *place = r->place;
    const double *bandwidths = p->bandwidths[r->device];
    double peak = place->peak.flops;
    double widest = fmax(bandwidths[ROOF_LEVEL_DRAM],
                         fmax(bandwidths[ROOF_LEVEL_L2], bandwidths[ROOF_LEVEL_L1]));
    rf_color color = color_of(p, place, ROOF_LEVEL_DRAM);
    rf_line line = {rf_phrase(p->section, "%s%s %s", rf_precisions[place->precision].label,
                              place->peak.pipe == RF_CUDA_CORES ? "" : " tensor",
                              RF_SHOW(peak, FLOPS_PER_SECOND)),
                    NULL, color, RF_SOLID};
    if (p->device_count > 1)
        line.legend = place->device->name;
    rf_point points[] = {{peak / widest, peak}, {p->x.high, peak}};
    rf_chart_line(p->chart, line, points, RF_COUNT(points));
    if (p->roof_count <= MAX_GUIDES)
        rf_chart_guide(p->chart, (rf_point){place->roofline.ridge, peak},
                       p->roof_count > 1 ? color : RF_MUTED,
                       rf_phrase(p->section, "ridge %s", RF_SHOW(place->roofline.ridge, NUMBER)));
}

static void draw_roofs(plot *p, const char *title, size_t rows) {
    p->chart = rf_chart_add(p->section, title, p->x, p->y, rows);
    for (size_t device = 0; device < p->device_count; device++) {
        const roof *highest = NULL, *end = p->roofs + p->roof_count;
        for (const roof *r = p->roofs; r < end; r++)
            if (r->device == device &&
                (!highest || r->place->peak.flops > highest->place->peak.flops))
                highest = r;
        if (highest)
            draw_slopes(p, highest);
        for (const roof *r = p->roofs; r < end; r++)
            if (r->device == device)
                draw_peak(p, r);
    }
}

/* Comes last, so that its labels yield to all others. */
static void tint_bounds(const plot *p) {
    const roof_roofline_result *r = &p->places->roofline;
    rf_point ridge = {r->ridge, r->peak_flops};
    if (p->roof_count > 1 || p->caches)
        return;
    rf_chart_region(p->chart, (rf_point){p->x.low, p->x.low * r->peak_bandwidth}, ridge, RF_BLUE,
                    "memory-bound");
    rf_chart_region(p->chart, ridge, (rf_point){p->x.high, ridge.y}, RF_GREEN, "compute-bound");
}

static const char *label_of(const plot *p, const rf_place *place) {
    const char *name = place->kernel.name;
    if (p->count > p->device_count)
        return place->device == p->places->device ? name : NULL;
    if (p->count > 1 && isnan(place->kernel.time))
        return rf_phrase(p->section, "%s", RF_SHOW(rate_of(p, place), FLOPS_PER_SECOND));
    const char *rate =
        rf_phrase(p->section, "%s %s", isnan(place->kernel.time) ? "at best" : "measured",
                  RF_SHOW(rate_of(p, place), FLOPS_PER_SECOND));
    return name && p->count == 1 ? rf_phrase(p->section, "%s, %s", name, rate) : rate;
}

static void draw_point(const plot *p, const rf_place *place, const char *label) {
    bool everywhere = p->device_count > 1 && !isnan(place->kernel.time);
    for (size_t level = 0; level < RF_LEVEL_COUNT; level++) {
        double intensity = place->levels[level].intensity;
        if (isnan(intensity))
            continue;
        const char *text = level == ROOF_LEVEL_DRAM ? label : NULL;
        if (p->caches && p->count == 1)
            text = rf_level_labels[level];
        if (text && isinf(intensity))
            text = rf_phrase(p->section, "%s (no traffic)", text);
        rf_color color = p->caches || p->roof_count > 1 ? color_of(p, place, level) : RF_ORANGE;
        color = everywhere ? RF_PLAIN : color;
        rf_point at = {fmin(intensity, p->x.high), rate_of(p, place)};
        if (p->longest > 0)
            rf_chart_bubble(p->chart, at, color, text, place->kernel.time / p->longest,
                            "a dot's area shows its time");
        else
            rf_chart_marker(p->chart, at, color, text);
    }
}

/* A dashed line up to the roof: what is left to gain. */
static void draw_headroom(const plot *p, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    double x = fmin(rf_slowest_level(place)->intensity, p->x.high);
    rf_point points[] = {{x, r->achieved_flops}, {x, r->attainable_flops}};
    if (r->max_speedup > 1)
        rf_chart_line(p->chart, (rf_line){.color = RF_ORANGE, .style = RF_DASHED}, points,
                      RF_COUNT(points));
}

typedef struct candidate {
    double time;
    const rf_place *place;
    bool named;
} candidate;

static int as_given(const void *a, const void *b) {
    const rf_place *first = ((const candidate *)a)->place, *second = ((const candidate *)b)->place;
    return (first > second) - (first < second);
}

static int longest_first(const void *a, const void *b) {
    double first = ((const candidate *)a)->time, second = ((const candidate *)b)->time;
    return first == second ? as_given(a, b) : (first < second) - (first > second);
}

/* The kernels that take longest get the points, and the longest of those the names. */
static void draw_points(plot *p, candidate *candidates) {
    size_t count = 0, names = 0;
    for (const rf_place *place = p->places; place < p->places + p->count; place++) {
        bool measured = !isnan(place->kernel.time);
        /* A measured point is the same on every device. */
        if (place->kernel.flops > 0 && (!measured || place->device == p->places->device))
            candidates[count++] =
                (candidate){measured ? place->kernel.time : place->roofline.min_time, place, false};
    }
    qsort(candidates, count, sizeof *candidates, longest_first);
    if (count > MAX_POINTS) {
        rf_note(p->section, "The chart shows the %d points that take longest.", MAX_POINTS);
        count = MAX_POINTS;
    }
    bool all_measured = count > 1;
    for (size_t i = 0; i < count; i++)
        all_measured = all_measured && !isnan(candidates[i].place->kernel.time);
    p->longest = all_measured ? candidates->time : 0;
    for (size_t i = 0; i < count && names < MAX_NAMES; i++) {
        candidates[i].named = true;
        names += candidates[i].place->device == p->places->device;
    }
    qsort(candidates, count, sizeof *candidates, as_given);
    for (const candidate *c = candidates; c < candidates + count; c++)
        draw_point(p, c->place, c->named ? label_of(p, c->place) : NULL);
}

void rf_roofline_chart(roof_value *section, const rf_place *places, size_t count, size_t rows) {
    candidate *candidates =
        section && count ? rf_arena_new(rf_value_arena(section), candidate, count) : NULL;
    if (!candidates)
        return;
    plot p = {.section = section, .places = places, .count = count};
    find_roofs(&p);
    fit_axes(&p);
    size_t without = 0;
    for (size_t i = 0; i < count; i++)
        without += places[i].kernel.flops == 0;
    const char *title = rf_phrase(section, "Rooflines of %zu devices", p.device_count);
    if (p.device_count == 1)
        title = rf_phrase(section, "Roofline of %s", places->device->name);
    draw_roofs(&p, title, without == count ? 0 : rows);
    if (count == 1 && without == 0)
        draw_headroom(&p, places);
    draw_points(&p, candidates);
    tint_bounds(&p);
    if (without > 0 && without < count)
        rf_note(section, "A kernel with no FLOPs has no point on the chart's logarithmic axes.");
}

void rf_sweep_chart(roof_value *section, const char *title, const rf_place *places, size_t count,
                    size_t device_count) {
    plot p = {.section = section, .places = places, .count = count, .likely = true};
    size_t sizes = count / device_count, every = sizes / MAX_SWEEP_NAMES + 1;
    rf_point *path = section ? rf_arena_new(rf_value_arena(section), rf_point, sizes) : NULL;
    if (!path)
        return;
    find_roofs(&p);
    fit_axes(&p);
    draw_roofs(&p, title, places[count - 1].kernel.flops > 0 ? RF_ROOFLINE_ROWS + 4 : 0);
    for (size_t device = 0; device < device_count; device++) {
        size_t length = 0;
        rf_color color = p.device_count > 1 ? rf_series_color(device) : RF_ORANGE;
        for (size_t i = 0; i < sizes; i++) {
            const rf_place *place = &places[i * device_count + device];
            if (place->kernel.flops == 0)
                continue;
            path[length++] = (rf_point){place->roofline.intensity, rate_of(&p, place)};
            const char *name = device == 0 ? place->kernel.name : NULL;
            if (length == 1 || i + 1 == sizes)
                rf_chart_marker(p.chart, path[length - 1], color, name);
            else if (i % every == 0)
                rf_chart_waypoint(p.chart, path[length - 1], color, name);
        }
        bool likely = device == 0 && !isnan(places->roofline.likely_time);
        rf_line line = {NULL, likely ? "at the likely time" : NULL, color, RF_DASHED,
                        .svg_only = true};
        rf_chart_line(p.chart, line, path, length);
    }
    tint_bounds(&p);
}
