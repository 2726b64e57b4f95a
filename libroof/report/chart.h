/* Lines and points on two axes. As in report.h, every call accepts NULL and copies its text. */
#ifndef RF_REPORT_CHART_H
#define RF_REPORT_CHART_H

#include "report/figure.h"

typedef struct rf_axis {
    const char *label;
    roof_unit unit; /* of the ticks */
    double low, high;
    bool log;
    double tick; /* the least distance between a linear axis's ticks; 0 chooses one */
} rf_axis;

typedef enum rf_line_style {
    RF_SOLID,
    RF_DASHED,
    RF_STEPS, /* each point's y holds from the previous x up to its own */
} rf_line_style;

typedef struct rf_chart rf_chart;

/* `rows` is the height in the terminal; 0 leaves the chart to SVG. What lies outside the axes is
 * clipped, but a marker is drawn at the edge. */
rf_chart *rf_chart_add(roof_value *section, const char *title, rf_axis x, rf_axis y, size_t rows);

/* A `label` runs along the line, and a `legend` stands below the chart, once for the lines of one
 * colour that share it. Either may be NULL. */
typedef struct rf_line {
    const char *label, *legend;
    rf_color color;
    rf_line_style style;
    bool svg_only; /* too fine for a terminal */
} rf_line;

void rf_chart_line(rf_chart *chart, rf_line line, const rf_point *points, size_t count);

/* A dot. Its label, which may be NULL, is placed clear of the others. */
void rf_chart_marker(rf_chart *chart, rf_point at, rf_color color, const char *label);

/* A dot whose area is `share` of the largest's, down to a least size.
 * `meaning`, which is static, says in the legend what the area stands for. */
void rf_chart_bubble(rf_chart *chart, rf_point at, rf_color color, const char *label, double share,
                     const char *meaning);

/* A marker on a path, whose label is left to SVG. */
void rf_chart_waypoint(rf_chart *chart, rf_point at, rf_color color, const char *label);

/* A dotted line from a point down to the x axis, with a label. A terminal shows it if it is the
 * only one. */
void rf_chart_guide(rf_chart *chart, rf_point from, rf_color color, const char *label);

/* Tints what lies under a segment, in SVG only. Its label stands at the foot, if there is room. */
void rf_chart_region(rf_chart *chart, rf_point from, rf_point to, rf_color color,
                     const char *label);

#endif
