/* SVG shapes, in pixels from the figure's top left corner. Text is escaped. */
#ifndef RF_REPORT_SVG_H
#define RF_REPORT_SVG_H

#include "report/terminal.h"

/* A page holds each figure at both widths, so that its text keeps its size on a phone. */
enum { RF_SVG_WIDTH = 800, RF_SVG_NARROW = 340, RF_SVG_FONT = 13 };

typedef struct rf_point {
    double x, y;
} rf_point;

typedef struct rf_box {
    double x, y, width, height;
} rf_box;

typedef enum rf_anchor { RF_START, RF_MIDDLE, RF_END } rf_anchor;

/* {0} is plain text of RF_SVG_FONT pixels that starts at its point. */
typedef struct rf_text_style {
    rf_color color;
    rf_anchor anchor;
    double size;
    double angle; /* degrees, clockwise */
    bool halo;    /* a white outline, to stay legible over lines */
} rf_text_style;

typedef struct rf_stroke {
    rf_color color;
    double width;
    bool dashed;
} rf_stroke;

/* `at` is on the baseline. */
void rf_svg_text(rf_buffer *svg, rf_point at, rf_text_style style, const char *text);
void rf_svg_line(rf_buffer *svg, rf_point from, rf_point to, rf_stroke stroke);
void rf_svg_polyline(rf_buffer *svg, const rf_point *points, size_t count, rf_stroke stroke);
void rf_svg_frame(rf_buffer *svg, rf_box box, rf_stroke stroke);
/* `tooltip` may be NULL. */
void rf_svg_rect(rf_buffer *svg, rf_box box, rf_color fill, double opacity, const char *tooltip);
void rf_svg_dot(rf_buffer *svg, rf_point at, double radius, rf_color fill, const char *tooltip);

/* An unseen box that only shows its tooltip, for reading values off what lies beneath. */
void rf_svg_probe(rf_buffer *svg, rf_box box, const char *tooltip);

/* The text, cut with an ellipsis where it is wider than `width` pixels. */
typedef struct rf_fitted_text {
    char text[4 * RF_COLUMNS + 4];
} rf_fitted_text;

rf_fitted_text rf_svg_fit(const char *text, double size, double width);

/* The entries of a legend, set from left to right in as many rows as they need. Start with
 * {left, right, top}; `bottom` then moves down as rows are added. */
typedef struct rf_legend {
    double left, right, bottom, used;
} rf_legend;

/* Writes an entry's text, and returns the box before it in which to draw its sample. */
rf_box rf_legend_add(rf_legend *legend, rf_buffer *svg, double sample_width, const char *text);

/* A generous estimate, since the viewer chooses the font. */
double rf_svg_text_width(const char *text, double size);

/* "#rrggbb" */
const char *rf_svg_color(rf_color color);

#endif
