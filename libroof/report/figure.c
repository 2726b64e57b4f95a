/* Figures, one under the other, as an SVG image. */
#include "report/escape.h"
#include "report/tree.h"

enum { MARGIN = 16, TITLE_LEADING = 20, TITLE_COLUMNS = 84, NARROW_TITLE_COLUMNS = 40 };
enum { MOST_FIGURES = 24 };

typedef struct image {
    int width;
    rf_buffer body;
    double height;
    const char *title;
    size_t figures;
} image;

static void add_title(image *picture, const char *title) {
    bool narrow = picture->width < RF_SVG_WIDTH;
    rf_str rest = rf_str_of(title);
    for (int lines = narrow ? 3 : 2; rest.length && lines > 0; lines--) {
        rf_str part = rf_take_wrapped(&rest, narrow ? NARROW_TITLE_COLUMNS : TITLE_COLUMNS);
        char text[4 * TITLE_COLUMNS + 8];
        rf_format(text, sizeof text, "%.*s%s", RF_STR_ARGS(part),
                  lines == 1 && rest.length ? "…" : "");
        picture->height += TITLE_LEADING;
        rf_svg_text(&picture->body, (rf_point){narrow ? 0 : MARGIN, picture->height},
                    (rf_text_style){RF_BOLD, .size = narrow ? 13 : 15}, text);
    }
}

static void add_figure(image *picture, const rf_figure *figure) {
    if (picture->figures++ >= MOST_FIGURES)
        return;
    if (!picture->title)
        picture->title = figure->title;
    picture->height += MARGIN / 2.0;
    add_title(picture, figure->title);
    picture->height += MARGIN / 2.0;
    rf_buffer_printf(&picture->body, "<g transform=\"translate(0 %.0f)\">\n", picture->height);
    picture->height += ceil(figure->kind->draw_svg(figure, &picture->body, picture->width));
    rf_buffer_puts(&picture->body, "</g>\n");
}

static void write_image(image *picture, rf_buffer *out) {
    if (picture->figures > MOST_FIGURES) {
        char text[64];
        rf_format(text, sizeof text, "%zu more figures are left out",
                  picture->figures - MOST_FIGURES);
        add_title(picture, text);
    }
    double height = picture->height + MARGIN / 2.0;
    rf_buffer_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
                     "viewBox=\"0 0 %d %.0f\" role=\"img\" font-size=\"%d\" "
                     "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n<title>",
                     picture->width, height, picture->width, height, RF_SVG_FONT);
    rf_escape_xml(out, rf_str_of(picture->title ? picture->title : ""));
    rf_buffer_puts(out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    rf_buffer_puts(out, rf_buffer_text(&picture->body));
    rf_buffer_puts(out, "</svg>\n");
    out->failed = out->failed || picture->body.failed;
    rf_buffer_free(&picture->body);
}

void rf_figure_html(const rf_figure *figure, rf_buffer *out) {
    image pictures[] = {{RF_SVG_WIDTH}, {RF_SVG_NARROW}};
    rf_buffer_puts(out, "<figure>\n");
    for (image *picture = pictures; picture < pictures + RF_COUNT(pictures); picture++) {
        add_figure(picture, figure);
        write_image(picture, out);
    }
    rf_buffer_puts(out, "</figure>\n");
}

static void add_section(image *picture, const roof_value *section) {
    for (const rf_figure *figure = rf_figures(section); figure; figure = figure->next)
        add_figure(picture, figure);
}

void rf_render_svg(const roof_report *report, uint32_t flags, rf_buffer *out) {
    (void)flags;
    image picture = {RF_SVG_WIDTH};
    add_section(&picture, report->summary);
    for (size_t i = 0; !rf_figures(report->summary) && i < report->results->count; i++)
        if (!(report->results->items[i]->flags & RF_OMITTED))
            add_section(&picture, report->results->items[i]);
    if (picture.figures)
        write_image(&picture, out);
}
