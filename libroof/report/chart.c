#include "report/chart_data.h"

#define SLACK 1e-9

double rf_axis_position(const rf_axis *axis, double value) {
    if (axis->log)
        return log(fmax(value, 1e-300) / axis->low) / log(axis->high / axis->low);
    return (value - axis->low) / (axis->high - axis->low);
}

double rf_axis_value(const rf_axis *axis, double position) {
    if (axis->log)
        return axis->low * pow(axis->high / axis->low, position);
    return axis->low + position * (axis->high - axis->low);
}

static double round_step(double least) {
    double decade = pow(10, floor(log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

size_t rf_axis_ticks(const rf_axis *axis, size_t most, double ticks[RF_MOST_TICKS]) {
    double low = axis->log ? log10(axis->low) : axis->low;
    double high = axis->log ? log10(axis->high) : axis->high;
    double least_step = (high - low) / (double)(most > 1 ? most - 1 : 1);
    double step = axis->log        ? ceil(least_step - SLACK)
                  : axis->tick > 0 ? axis->tick
                                   : round_step(least_step);
    step = axis->log ? fmax(step, 1) : step;
    while (!axis->log && step < least_step * (1 - SLACK))
        step *= 2;
    size_t count = 0;
    for (double first = ceil(low / step - SLACK); count < RF_MOST_TICKS; count++) {
        double at = (first + (double)count) * step;
        if (!(at <= high + SLACK * step))
            break;
        ticks[count] = axis->log ? pow(10, at) : at;
    }
    return count;
}

static const char *copy(rf_arena *arena, const char *text) {
    return text ? rf_arena_copy(arena, rf_str_of(text)) : NULL;
}

static rf_axis usable(rf_arena *arena, rf_axis axis) {
    axis.label = copy(arena, axis.label ? axis.label : "");
    if (!isfinite(axis.low) || (axis.log && axis.low <= 0))
        axis.low = axis.log ? 1 : 0;
    if (!isfinite(axis.high) || axis.high <= axis.low)
        axis.high = axis.log ? 10 * axis.low : axis.low + fmax(1, fabs(axis.low));
    return axis;
}

rf_chart *rf_chart_add(roof_value *section, const char *title, rf_axis x, rf_axis y, size_t rows) {
    static const rf_figure_kind kind = {rf_chart_draw_text, rf_chart_draw_svg};
    rf_chart *chart = rf_figure_add(section, &kind, sizeof *chart, title);
    if (!chart)
        return NULL;
    rf_arena *arena = rf_value_arena(section);
    *chart = (rf_chart){chart->figure, arena, usable(arena, x), usable(arena, y), rows};
    chart->figure.svg_only = rows == 0;
    return chart;
}

/* Gives room for `capacity` points, of which the mark starts with none. */
static rf_point *add_mark(rf_chart *chart, rf_mark_kind kind, rf_line look, size_t capacity) {
    rf_mark *mark = chart ? rf_arena_new(chart->arena, rf_mark, 1) : NULL;
    rf_point *points = mark ? rf_arena_new(chart->arena, rf_point, capacity) : NULL;
    if (!points)
        return NULL;
    look.label = copy(chart->arena, look.label);
    look.legend = copy(chart->arena, look.legend);
    *mark = (rf_mark){kind, look, points};
    *(chart->last ? &chart->last->next : &chart->first) = mark;
    chart->last = mark;
    return points;
}

static rf_point position(const rf_chart *chart, rf_point at) {
    return (rf_point){rf_axis_position(&chart->x, at.x), rf_axis_position(&chart->y, at.y)};
}

/* Narrows the part [*from, *to] of a segment to where one coordinate is within the axis. */
static void clip(double start, double end, double *from, double *to) {
    if (start == end) {
        *to = start < -SLACK || start > 1 + SLACK ? -1 : *to;
        return;
    }
    double at_zero = start / (start - end), at_one = (start - 1) / (start - end);
    *from = fmax(*from, fmin(at_zero, at_one));
    *to = fmin(*to, fmax(at_zero, at_one));
}

static void add_segment(rf_point *kept, size_t *count, rf_point a, rf_point b) {
    double from = 0, to = 1;
    if (!isfinite(a.x + a.y + b.x + b.y))
        return;
    clip(a.x, b.x, &from, &to);
    clip(a.y, b.y, &from, &to);
    if (from > to)
        return;
    if (*count == 0 || from > 0)
        kept[(*count)++] = rf_point_between(a, b, from);
    kept[(*count)++] = rf_point_between(a, b, to);
}

void rf_chart_line(rf_chart *chart, rf_line line, const rf_point *points, size_t count) {
    rf_point *kept = add_mark(chart, RF_MARK_LINE, line, 4 * count);
    for (size_t i = 1; kept && i < count; i++) {
        rf_point from = position(chart, points[i - 1]), to = position(chart, points[i]);
        if (line.style == RF_STEPS && from.y != to.y) {
            add_segment(kept, &chart->last->count, from, (rf_point){from.x, to.y});
            from.y = to.y;
        }
        add_segment(kept, &chart->last->count, from, to);
    }
}

static void add_points(rf_chart *chart, rf_mark_kind kind, const rf_point *points, size_t count,
                       rf_line look) {
    for (size_t i = 0; i < count; i++)
        if (isnan(points[i].x) || isnan(points[i].y))
            return;
    rf_point *kept = add_mark(chart, kind, look, count);
    for (size_t i = 0; kept && i < count; i++) {
        rf_point at = position(chart, points[i]);
        chart->last->value = points[i];
        kept[chart->last->count++] = (rf_point){fmin(fmax(at.x, 0), 1), fmin(fmax(at.y, 0), 1)};
    }
}

void rf_chart_marker(rf_chart *chart, rf_point at, rf_color color, const char *label) {
    add_points(chart, RF_MARK_MARKER, &at, 1, (rf_line){label, NULL, color});
}

void rf_chart_bubble(rf_chart *chart, rf_point at, rf_color color, const char *label, double share,
                     const char *meaning) {
    const rf_mark *before = chart ? chart->last : NULL;
    rf_chart_marker(chart, at, color, label);
    if (chart && chart->last != before) {
        chart->last->area = fmin(fmax(share, SLACK), 1);
        chart->area_meaning = meaning;
    }
}

void rf_chart_waypoint(rf_chart *chart, rf_point at, rf_color color, const char *label) {
    add_points(chart, RF_MARK_MARKER, &at, 1, (rf_line){label, NULL, color, .svg_only = true});
}

void rf_chart_guide(rf_chart *chart, rf_point from, rf_color color, const char *label) {
    add_points(chart, RF_MARK_GUIDE, &from, 1, (rf_line){label, NULL, color});
}

void rf_chart_region(rf_chart *chart, rf_point from, rf_point to, rf_color color,
                     const char *label) {
    add_points(chart, RF_MARK_REGION, (rf_point[]){from, to}, 2, (rf_line){label, NULL, color});
}

bool rf_same_legend(const rf_mark *a, const rf_mark *b) {
    return a->look.legend && b->look.legend && a->look.color == b->look.color &&
           strcmp(a->look.legend, b->look.legend) == 0;
}
