/* A chart's axes, lines and dots as SVG. */
#include "report/chart_plot.h"

enum { STEP_SPACING = 3, RING_WIDTH = 3, MOST_RINGS = 4, X_TICK_ROOM = 70, Y_TICK_ROOM = 36 };

static bool is_narrow(const rf_plot *plot) {
    return plot->width < RF_SVG_WIDTH;
}

static size_t ticks_of(const rf_plot *plot, bool is_x, double ticks[RF_MOST_TICKS]) {
    double room = is_x ? plot->map.area.width / X_TICK_ROOM : plot->map.area.height / Y_TICK_ROOM;
    return rf_axis_ticks(is_x ? &plot->chart->x : &plot->chart->y, (size_t)fmin(room + 2, 10),
                         ticks);
}

/* Decades need more height than a linear axis does. */
static void lay_out(rf_plot *plot) {
    const rf_axis *y = &plot->chart->y;
    bool narrow = is_narrow(plot);
    rf_box *area = &plot->map.area;
    *area = (rf_box){.y = narrow ? 26 : 12, .height = !y->log ? 210 : narrow ? 280 : 380};
    double ticks[RF_MOST_TICKS], widest = 0;
    for (size_t i = ticks_of(plot, false, ticks); i-- > 0;)
        widest = fmax(widest,
                      rf_svg_text_width(rf_quantity_show(ticks[i], y->unit).text, RF_LABEL_FONT));
    plot->gutter = narrow ? 0 : rf_chart_gutter(plot->chart);
    area->x = ceil(fmin(widest, plot->width / 3)) + (narrow ? 11 : 42);
    area->width = plot->width - area->x - fmax(plot->gutter, narrow ? 8 : 28);
    plot->legend = (rf_legend){narrow ? 0 : area->x, plot->width - (narrow ? 8 : 0),
                               area->y + area->height + 46};
}

static void draw_grid_line(const rf_plot *plot, bool is_x, double position, double width) {
    rf_point from = {is_x ? position : 0, is_x ? 0 : position};
    rf_point to = {is_x ? position : 1, is_x ? 1 : position};
    if (position > 0 && position < 1)
        rf_svg_line(plot->svg, rf_plot_pixel(plot, from), rf_plot_pixel(plot, to),
                    (rf_stroke){RF_FAINT, width});
}

static void draw_tick(const rf_plot *plot, const rf_axis *axis, bool is_x, double value) {
    double position = rf_axis_position(axis, value);
    rf_point at = rf_plot_pixel(plot, (rf_point){is_x ? position : 0, is_x ? 0 : position});
    rf_short_text shown = rf_quantity_show(value, axis->unit);
    double last = plot->width - rf_svg_text_width(shown.text, RF_LABEL_FONT) / 2 - 1;
    draw_grid_line(plot, is_x, position, 1);
    rf_svg_text(plot->svg,
                is_x ? (rf_point){fmin(at.x, last), at.y + 19} : (rf_point){at.x - 7, at.y + 4},
                (rf_text_style){RF_MUTED, is_x ? RF_MIDDLE : RF_END, RF_LABEL_FONT}, shown.text);
}

static void draw_axis(const rf_plot *plot, bool is_x) {
    const rf_axis *axis = is_x ? &plot->chart->x : &plot->chart->y;
    double ticks[RF_MOST_TICKS], decades = axis->log ? log10(axis->high / axis->low) : 0;
    for (int decade = 0; !is_narrow(plot) && decades > 0 && decades <= 8 && decade <= decades + 1;
         decade++)
        for (int digit = 2; digit < 10; digit++)
            draw_grid_line(
                plot, is_x,
                rf_axis_position(axis, digit * pow(10, floor(log10(axis->low)) + decade)), 0.4);
    for (size_t i = 0, count = ticks_of(plot, is_x, ticks); i < count; i++)
        draw_tick(plot, axis, is_x, ticks[i]);
    rf_point foot = rf_plot_pixel(plot, (rf_point){0.5, 0});
    if (is_x)
        rf_svg_text(plot->svg, (rf_point){foot.x, foot.y + 39},
                    (rf_text_style){.anchor = RF_MIDDLE}, axis->label);
    else if (is_narrow(plot))
        rf_svg_text(plot->svg, (rf_point){0, 12}, (rf_text_style){RF_PLAIN}, axis->label);
    else
        rf_svg_text(plot->svg, (rf_point){24, foot.y - plot->map.area.height / 2},
                    (rf_text_style){.anchor = RF_MIDDLE, .angle = -90}, axis->label);
}

static rf_stroke stroke_of(const rf_mark *mark) {
    if (mark->kind == RF_MARK_GUIDE)
        return (rf_stroke){mark->look.color, 1, true};
    bool dashed = mark->look.style == RF_DASHED;
    return (rf_stroke){mark->look.color, dashed ? 1.5 : 2.2, dashed};
}

/* Lines that end together mostly run together, as two devices' equal peaks do. */
static bool is_covered(const rf_mark *line) {
    for (const rf_mark *later = line->next; later && line->count; later = later->next) {
        if (later->kind != RF_MARK_LINE || !later->count || later->look.color == line->look.color)
            continue;
        rf_point ours = line->points[line->count - 1], theirs = later->points[later->count - 1];
        if (ours.x > 0.9 && rf_point_distance(ours, theirs) < 0.002)
            return true;
    }
    return false;
}

/* Staircases share many of their steps, so they run side by side, centred on their true place. */
static double sidestep(const rf_chart *chart, const rf_mark *line) {
    double count = 0, before = 0;
    for (const rf_mark *mark = chart->first; mark; mark = mark->next) {
        before = mark == line ? count : before;
        count += mark->kind == RF_MARK_LINE && mark->look.style == RF_STEPS;
    }
    return (before - (count - 1) / 2) * fmin(STEP_SPACING, 4.0 * STEP_SPACING / count);
}

static void draw_line(rf_plot *plot, const rf_mark *mark) {
    rf_point *points = calloc(mark->count + 1, sizeof *points);
    plot->svg->failed = plot->svg->failed || !points;
    bool is_guide = mark->kind == RF_MARK_GUIDE, steps = mark->look.style == RF_STEPS;
    double shift = steps ? sidestep(plot->chart, mark) : 0;
    size_t count = 0;
    for (; points && count < mark->count; count++) {
        rf_point at = rf_plot_pixel(plot, mark->points[count]);
        points[count] = (rf_point){at.x - shift, at.y + shift};
    }
    if (points && is_guide)
        points[count++] = rf_plot_pixel(plot, (rf_point){mark->points->x, 0});
    rf_stroke stroke = stroke_of(mark);
    for (size_t i = 1; i < count; i++)
        rf_claim_line(&plot->map, points[i - 1], points[i], is_guide ? RF_THIN_LINE : RF_LINE);
    if (!is_guide && !steps && is_covered(mark))
        stroke.width *= 2.2;
    if (count)
        rf_svg_polyline(plot->svg, points, count, stroke);
    free(points);
}

static void draw_region(const rf_plot *plot, const rf_mark *mark) {
    rf_point from = rf_plot_pixel(plot, mark->points[0]), to = rf_plot_pixel(plot, mark->points[1]);
    double foot = plot->map.area.y + plot->map.area.height;
    rf_buffer_printf(plot->svg,
                     "<polygon points=\"%.1f,%.1f %.1f,%.1f %.1f,%.1f %.1f,%.1f\" fill=\"%s\" "
                     "fill-opacity=\"0.07\"/>\n",
                     from.x, foot, from.x, from.y, to.x, to.y, to.x, foot,
                     rf_svg_color(mark->look.color));
}

/* A dot that later ones of other colours would hide grows, and shows as a ring around them. */
static double radius_of(const rf_plot *plot, const rf_mark *dot) {
    rf_point at = rf_plot_pixel(plot, *dot->points);
    unsigned colors = 0;
    for (const rf_mark *later = dot->next; later; later = later->next)
        if (later->kind == RF_MARK_MARKER && later->look.color != dot->look.color &&
            rf_point_distance(at, rf_plot_pixel(plot, *later->points)) < RING_WIDTH)
            colors |= 1U << later->look.color;
    return rf_dot_radius(dot) + RING_WIDTH * fmin(__builtin_popcount(colors), MOST_RINGS);
}

static void draw_dot(rf_plot *plot, const rf_mark *mark) {
    const rf_axis *x = &plot->chart->x, *y = &plot->chart->y;
    const char *label = mark->look.label;
    char tooltip[1024];
    rf_format(tooltip, sizeof tooltip, "%s%s%s: %s\n%s: %s",
              rf_svg_fit(label ? label : "", 0, RF_SVG_WIDTH).text, label ? "\n" : "", x->label,
              rf_quantity_show(mark->value.x, x->unit).text, y->label,
              rf_quantity_show(mark->value.y, y->unit).text);
    rf_point at = rf_plot_pixel(plot, *mark->points);
    double radius = radius_of(plot, mark);
    rf_svg_dot(plot->svg, at, radius, mark->look.color, tooltip);
    rf_claim_box(&plot->map,
                 (rf_label_box){{at.x - radius, at.y + radius}, 2 * radius, 2 * radius, 0});
}

void rf_plot_legend_line(rf_plot *plot, const rf_mark *line, const char *text) {
    rf_box box = rf_legend_add(&plot->legend, plot->svg, 20, text);
    double y = box.y + box.height / 2;
    rf_svg_line(plot->svg, (rf_point){box.x, y}, (rf_point){box.x + box.width, y}, stroke_of(line));
}

static void draw_legend(rf_plot *plot) {
    for (const rf_mark *mark = plot->chart->first; mark; mark = mark->next) {
        const rf_mark *first = plot->chart->first;
        while (mark->look.legend && !rf_same_legend(first, mark))
            first = first->next;
        if (mark->look.legend && first == mark)
            rf_plot_legend_line(plot, mark, mark->look.legend);
    }
    if (plot->chart->area_meaning) {
        rf_box box = rf_legend_add(&plot->legend, plot->svg, 2 * RF_DOT, plot->chart->area_meaning);
        rf_svg_dot(plot->svg, (rf_point){box.x + RF_DOT, box.y + box.height / 2}, RF_DOT, RF_MUTED,
                   NULL);
    }
}

static void draw_marks(rf_plot *plot) {
    const rf_mark *first = plot->chart->first;
    for (const rf_mark *mark = first; mark; mark = mark->next)
        if (mark->kind == RF_MARK_REGION)
            draw_region(plot, mark);
    draw_axis(plot, true);
    draw_axis(plot, false);
    rf_svg_frame(plot->svg, plot->map.area, (rf_stroke){RF_MUTED, 0.6});
    for (const rf_mark *mark = first; mark; mark = mark->next)
        if (mark->kind == RF_MARK_LINE || mark->kind == RF_MARK_GUIDE)
            draw_line(plot, mark);
    rf_plot_probes(plot);
    /* Large dots go first, so as to hide no small one. */
    for (int radius = RF_LARGEST_BUBBLE; radius >= RF_LEAST_BUBBLE; radius--)
        for (const rf_mark *mark = first; mark; mark = mark->next)
            if (mark->kind == RF_MARK_MARKER && (int)rf_dot_radius(mark) == radius)
                draw_dot(plot, mark);
}

double rf_chart_draw_svg(const rf_figure *figure, rf_buffer *svg, double width) {
    rf_plot *plot = calloc(1, sizeof *plot);
    if (!plot) {
        svg->failed = true;
        return 0;
    }
    plot->chart = (const rf_chart *)figure;
    plot->svg = svg;
    plot->width = width;
    lay_out(plot);
    draw_marks(plot);
    draw_legend(plot);
    rf_plot_labels(plot);
    double height = plot->legend.bottom + 4;
    free(plot);
    return height;
}
