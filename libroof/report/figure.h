/* A picture in a report. It is kept as data, and drawn only for the format asked for.
 *
 * A kind of figure is a struct that starts with an rf_figure and lives in the report's arena. */
#ifndef RF_REPORT_FIGURE_H
#define RF_REPORT_FIGURE_H

#include "report/report.h"
#include "report/svg.h"

typedef struct rf_figure rf_figure;

/* Neither function draws the title. One that runs out of memory sets its buffer's `failed`. */
typedef struct rf_figure_kind {
    void (*draw_text)(const rf_figure *figure, rf_terminal *terminal);
    /* Draws from y = 0 at a `width` of RF_SVG_WIDTH or RF_SVG_NARROW, and returns the height. */
    double (*draw_svg)(const rf_figure *figure, rf_buffer *svg, double width);
} rf_figure_kind;

struct rf_figure {
    const rf_figure_kind *kind;
    const char *title;
    bool svg_only; /* left out of text and Markdown */
    bool leads;    /* comes before the section's tables and findings */
    rf_figure *next;
};

/* Adds a zeroed figure of `size` bytes to a section, or gives NULL. "svg" renders the summary's
 * figures if it has any, and otherwise those of the results that are not omitted. */
void *rf_figure_add(roof_value *section, const rf_figure_kind *kind, size_t size,
                    const char *title);

/* The first of a section's figures, or NULL. */
const rf_figure *rf_figures(const roof_value *section);

/* A <figure> element with an <svg> for each width, of which theme.css shows the one that fits. */
void rf_figure_html(const rf_figure *figure, rf_buffer *out);

#endif
