/* The values that pointing at a chart shows. */
#include "report/chart_plot.h"

enum { MOST_COLUMNS = 200, MOST_LINES = 12, COLUMN_WIDTH = 20 };

#define SLACK 1e-9

/* The height of the line at `x`, or NaN where it does not pass. */
static double height_at(const rf_mark *line, double x) {
    for (size_t i = 1; i < line->count; i++) {
        rf_point a = line->points[i - 1], b = line->points[i];
        if (a.x <= x && x <= b.x && a.x < b.x)
            return rf_point_between(a, b, (x - a.x) / (b.x - a.x)).y;
    }
    return NAN;
}

static void write_values(const rf_chart *chart, double x, rf_buffer *text) {
    size_t lines = 0;
    for (const rf_mark *mark = chart->first; mark && lines < MOST_LINES; mark = mark->next) {
        double y = mark->kind == RF_MARK_LINE ? height_at(mark, x) : NAN;
        if (isnan(y))
            continue;
        const char *legend = mark->look.legend, *label = mark->look.label;
        rf_short_text value = rf_quantity_show(rf_axis_value(&chart->y, y), chart->y.unit);
        rf_buffer_printf(text, "\n%s%s%s", legend ? legend : "", legend && label ? ", " : "",
                         label    ? label
                         : legend ? ""
                                  : chart->y.label);
        if (!label || !strstr(label, value.text))
            rf_buffer_printf(text, ": %s", value.text);
        lines++;
    }
}

/* The column from `from` to `to` shows the values at `x`, under `heading`. */
static void draw_column(const rf_plot *plot, double from, double to, double x,
                        const char *heading) {
    rf_buffer text = {0};
    rf_buffer_printf(&text, "%s: %s", plot->chart->x.label, heading);
    size_t bare = text.length;
    write_values(plot->chart, x, &text);
    rf_box area = plot->map.area;
    if (text.length > bare)
        rf_svg_probe(
            plot->svg,
            (rf_box){area.x + from * area.width, area.y, (to - from) * area.width, area.height},
            rf_buffer_text(&text));
    plot->svg->failed = plot->svg->failed || text.failed;
    rf_buffer_free(&text);
}

/* Where the next step of any staircase ends, or infinity. */
static double next_corner(const rf_chart *chart, double after) {
    double next = INFINITY;
    for (const rf_mark *mark = chart->first; mark; mark = mark->next)
        for (size_t i = 0; mark->look.style == RF_STEPS && i < mark->count; i++)
            if (mark->points[i].x > after + SLACK)
                next = fmin(next, mark->points[i].x);
    return next;
}

static rf_short_text corner_show(const rf_axis *axis, double position) {
    return rf_quantity_show(round(rf_axis_value(axis, position) * 1e6) / 1e6, axis->unit);
}

static void probe_steps(const rf_plot *plot) {
    double from = 0, to = next_corner(plot->chart, 0);
    for (size_t i = 0; i < MOST_COLUMNS && isfinite(to); i++) {
        char heading[128];
        rf_short_text end = corner_show(&plot->chart->x, to);
        if (i == 0)
            rf_format(heading, sizeof heading, "up to %s", end.text);
        else
            rf_format(heading, sizeof heading, "over %s and up to %s",
                      corner_show(&plot->chart->x, from).text, end.text);
        draw_column(plot, from, to, (from + to) / 2, heading);
        from = to;
        to = next_corner(plot->chart, to);
    }
}

/* Each column is read at its middle, rounded to two digits. */
static void probe_evenly(const rf_plot *plot) {
    const rf_axis *axis = &plot->chart->x;
    size_t count = (size_t)(plot->map.area.width / COLUMN_WIDTH);
    for (size_t i = 0; i < count; i++) {
        double from = (double)i / (double)count, to = (double)(i + 1) / (double)count;
        double middle = rf_axis_value(axis, (from + to) / 2);
        double digit = middle == 0 ? 1 : pow(10, floor(log10(fabs(middle))) - 1);
        double value = round(middle / digit) * digit;
        draw_column(plot, from, to, rf_axis_position(axis, value),
                    rf_quantity_show(value, axis->unit).text);
    }
}

void rf_plot_probes(const rf_plot *plot) {
    if (isfinite(next_corner(plot->chart, 0)))
        probe_steps(plot);
    else
        probe_evenly(plot);
}
