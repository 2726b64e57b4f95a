/* A chart while it is drawn as SVG. */
#ifndef RF_REPORT_CHART_PLOT_H
#define RF_REPORT_CHART_PLOT_H

#include "report/chart_data.h"
#include "report/placement.h"

enum { RF_LABEL_FONT = 12, RF_DOT = 5, RF_LEAST_BUBBLE = 4, RF_LARGEST_BUBBLE = 11 };

typedef struct rf_plot {
    const rf_chart *chart;
    rf_buffer *svg;
    double width;  /* of the whole figure */
    double gutter; /* on the right, for the labels of level lines; 0 if they stand inside */
    rf_legend legend;
    rf_placement map;
} rf_plot;

static inline rf_point rf_plot_pixel(const rf_plot *plot, rf_point at) {
    rf_box area = plot->map.area;
    return (rf_point){area.x + at.x * area.width, area.y + (1 - at.y) * area.height};
}

static inline double rf_point_distance(rf_point a, rf_point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static inline double rf_dot_radius(const rf_mark *dot) {
    return dot->area > 0 ? fmax(RF_LEAST_BUBBLE, RF_LARGEST_BUBBLE * sqrt(dot->area)) : RF_DOT;
}

/* The width that the labels of level lines need, if there are too many to stand inside. */
double rf_chart_gutter(const rf_chart *chart);

/* Adds a sample of the line to the legend. */
void rf_plot_legend_line(rf_plot *plot, const rf_mark *line, const char *text);

/* Names each mark, clear of all that the map holds, or else in the legend. */
void rf_plot_labels(rf_plot *plot);

/* Covers the plot with columns whose tooltips give each line's value there. */
void rf_plot_probes(const rf_plot *plot);

#endif
