#include "report/svg.h"

#include "base/number.h"
#include "report/escape.h"

enum { LEGEND_FONT = 12, LEGEND_ROW = 20, LEGEND_GAP = 6, SAMPLE_HEIGHT = 12 };

/* The hues are Okabe and Ito's, which stay apart for colour-blind readers, darkened to be legible
 * as text. theme.css gives each its counterpart on a dark page. */
static const char *const COLORS[] = {
    [RF_PLAIN] = "#1f2328", [RF_BOLD] = "#1f2328",   [RF_MUTED] = "#59636e",
    [RF_FAINT] = "#e1e5ea", [RF_BLUE] = "#0072b2",   [RF_ORANGE] = "#b86e00",
    [RF_GREEN] = "#008a65", [RF_PURPLE] = "#b8589a", [RF_CYAN] = "#3a9fd9",
    [RF_RED] = "#d1400f",
};

static const char *const ANCHORS[] = {
    [RF_START] = "", [RF_MIDDLE] = " text-anchor=\"middle\"", [RF_END] = " text-anchor=\"end\""};

const char *rf_svg_color(rf_color color) {
    return COLORS[color];
}

double rf_svg_text_width(const char *text, double size) {
    return 0.58 * (size > 0 ? size : RF_SVG_FONT) * (double)rf_str_width(rf_str_of(text));
}

static void write_text(rf_buffer *svg, rf_point at, rf_text_style style, const char *paint,
                       const char *text) {
    rf_buffer_printf(svg, "<text x=\"%.1f\" y=\"%.1f\" fill=\"%s\"%s%s%s", at.x, at.y,
                     COLORS[style.color], paint, ANCHORS[style.anchor],
                     style.color == RF_BOLD ? " font-weight=\"bold\"" : "");
    if (style.size > 0)
        rf_buffer_printf(svg, " font-size=\"%g\"", style.size);
    if (style.angle != 0)
        rf_buffer_printf(svg, " transform=\"rotate(%.1f %.1f %.1f)\"", style.angle, at.x, at.y);
    rf_buffer_putc(svg, '>');
    rf_escape_xml(svg, rf_str_of(text));
    rf_buffer_puts(svg, "</text>\n");
}

void rf_svg_text(rf_buffer *svg, rf_point at, rf_text_style style, const char *text) {
    /* A second element, since not every viewer knows paint-order. */
    if (style.halo)
        write_text(
            svg, at, style,
            " stroke=\"#fff\" stroke-width=\"3\" stroke-linejoin=\"round\" aria-hidden=\"true\"",
            text);
    write_text(svg, at, style, "", text);
}

static void end_stroked(rf_buffer *svg, rf_stroke stroke) {
    rf_buffer_printf(svg, " fill=\"none\" stroke=\"%s\" stroke-width=\"%g\"%s/>\n",
                     COLORS[stroke.color], stroke.width > 0 ? stroke.width : 1,
                     stroke.dashed ? " stroke-dasharray=\"5 4\"" : "");
}

void rf_svg_polyline(rf_buffer *svg, const rf_point *points, size_t count, rf_stroke stroke) {
    rf_buffer_puts(svg, "<polyline points=\"");
    for (size_t i = 0; i < count; i++)
        rf_buffer_printf(svg, "%s%.1f,%.1f", i ? " " : "", points[i].x, points[i].y);
    rf_buffer_putc(svg, '"');
    end_stroked(svg, stroke);
}

void rf_svg_line(rf_buffer *svg, rf_point from, rf_point to, rf_stroke stroke) {
    rf_svg_polyline(svg, (rf_point[]){from, to}, 2, stroke);
}

static void open_rect(rf_buffer *svg, rf_box box) {
    rf_buffer_printf(svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"", box.x,
                     box.y, box.width, box.height);
}

void rf_svg_frame(rf_buffer *svg, rf_box box, rf_stroke stroke) {
    open_rect(svg, box);
    end_stroked(svg, stroke);
}

static void end_filled(rf_buffer *svg, const char *element, rf_color fill, const char *tooltip) {
    rf_buffer_printf(svg, " fill=\"%s\"%s", COLORS[fill], tooltip ? "><title>" : "/>\n");
    if (tooltip) {
        rf_escape_xml(svg, rf_str_of(tooltip));
        rf_buffer_printf(svg, "</title></%s>\n", element);
    }
}

void rf_svg_rect(rf_buffer *svg, rf_box box, rf_color fill, double opacity, const char *tooltip) {
    open_rect(svg, box);
    if (opacity < 1)
        rf_buffer_printf(svg, " fill-opacity=\"%.2g\"", opacity);
    end_filled(svg, "rect", fill, tooltip);
}

void rf_svg_dot(rf_buffer *svg, rf_point at, double radius, rf_color fill, const char *tooltip) {
    rf_buffer_printf(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.3g\" stroke=\"#fff\"", at.x, at.y,
                     radius);
    end_filled(svg, "circle", fill, tooltip);
}

void rf_svg_probe(rf_buffer *svg, rf_box box, const char *tooltip) {
    open_rect(svg, box);
    rf_buffer_puts(svg, " class=\"probe\" fill-opacity=\"0\"");
    end_filled(svg, "rect", RF_MUTED, tooltip);
}

rf_fitted_text rf_svg_fit(const char *text, double size, double width) {
    double room = fmax(1, fmin(RF_COLUMNS, width / rf_svg_text_width("n", size) + 1e-6));
    rf_str part = rf_str_fit(rf_str_of(text), (size_t)room);
    if (text[part.length])
        part = rf_str_fit(part, (size_t)room - 1);
    rf_fitted_text fitted;
    rf_format(fitted.text, sizeof fitted.text, "%.*s%s", RF_STR_ARGS(part),
              text[part.length] ? "…" : "");
    return fitted;
}

rf_box rf_legend_add(rf_legend *legend, rf_buffer *svg, double sample_width, const char *text) {
    double indent = sample_width + LEGEND_GAP, room = legend->right - legend->left;
    rf_fitted_text fitted = rf_svg_fit(text, LEGEND_FONT, room - indent);
    double width = indent + rf_svg_text_width(fitted.text, LEGEND_FONT);
    if (legend->used == 0 || legend->used + width > room) {
        legend->used = 0;
        legend->bottom += LEGEND_ROW;
    }
    rf_point start = {legend->left + legend->used, legend->bottom - 4};
    rf_svg_text(svg, (rf_point){start.x + indent, start.y}, (rf_text_style){.size = LEGEND_FONT},
                fitted.text);
    legend->used += width + 3 * LEGEND_GAP;
    return (rf_box){start.x, start.y + 2 - SAMPLE_HEIGHT, sample_width, SAMPLE_HEIGHT};
}
