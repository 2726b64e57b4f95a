/* A chart as its two drawers see it. Positions run from 0 to 1 along each axis. */
#ifndef RF_REPORT_CHART_DATA_H
#define RF_REPORT_CHART_DATA_H

#include "report/chart.h"

enum { RF_MOST_TICKS = 40 };

typedef enum rf_mark_kind {
    RF_MARK_LINE,
    RF_MARK_MARKER,
    RF_MARK_GUIDE,
    RF_MARK_REGION
} rf_mark_kind;

/* A marker or a guide has one point. A line is clipped to the axes, and its steps are corners. */
typedef struct rf_mark {
    rf_mark_kind kind;
    rf_line look;
    const rf_point *points;
    size_t count;
    rf_point value; /* of a marker, in the units of the axes */
    double area;    /* of a bubble, as a share of the largest; 0 for any other mark */
    struct rf_mark *next;
} rf_mark;

struct rf_chart {
    rf_figure figure;
    rf_arena *arena;
    rf_axis x, y;
    size_t rows;
    rf_mark *first, *last;
    const char *area_meaning;
};

static inline rf_point rf_point_between(rf_point a, rf_point b, double share) {
    return (rf_point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

/* Whether both have a legend, and the same one in the same colour. */
bool rf_same_legend(const rf_mark *a, const rf_mark *b);

double rf_axis_position(const rf_axis *axis, double value);
double rf_axis_value(const rf_axis *axis, double position);

/* Round values along the axis, at most `most` of them. */
size_t rf_axis_ticks(const rf_axis *axis, size_t most, double ticks[RF_MOST_TICKS]);

void rf_chart_draw_text(const rf_figure *figure, rf_terminal *terminal);
double rf_chart_draw_svg(const rf_figure *figure, rf_buffer *svg, double width);

#endif
