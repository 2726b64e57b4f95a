#include "report/bars.h"

enum { TEXT_BAR = 30, TEXT_LABEL = 32, TEXT_VALUE = 12, SVG_ROW = 24, SVG_BAR = 280, SVG_GAP = 12 };

typedef struct bar {
    const char *label, *remark;
    double value;
    rf_color color;
    struct bar *next;
} bar;

struct rf_bars {
    rf_figure figure;
    rf_arena *arena;
    roof_unit unit;
    double full, largest;
    size_t label_width, value_width;
    bar *first, *last;
};

static double filled_share(const rf_bars *bars, const bar *one) {
    double share = one->value / (isnan(bars->full) ? bars->largest : bars->full);
    return share > 0 ? fmin(share, 1) : 0;
}

static void draw_text(const rf_figure *figure, rf_terminal *terminal) {
    const rf_bars *bars = (const rf_bars *)figure;
    size_t remark_width = RF_COLUMNS - 8 - bars->label_width - bars->value_width - TEXT_BAR;
    for (const bar *one = bars->first; one; one = one->next) {
        size_t filled = (size_t)round(filled_share(bars, one) * TEXT_BAR);
        rf_buffer_puts(terminal->out, "  ");
        rf_terminal_cell(terminal, RF_PLAIN, one->label, bars->label_width + 2, false);
        rf_terminal_cell(terminal, RF_PLAIN, rf_quantity_show(one->value, bars->unit).text,
                         bars->value_width, true);
        rf_buffer_puts(terminal->out, "  ");
        for (size_t i = 0; i < TEXT_BAR; i++) {
            bool has_track = !isnan(one->value) && !isnan(bars->full);
            rf_terminal_printf(terminal, i < filled ? one->color : RF_FAINT, "%s",
                               i < filled  ? "█"
                               : has_track ? "·"
                                           : " ");
        }
        rf_buffer_puts(terminal->out, "  ");
        rf_terminal_cell(terminal, RF_MUTED, one->remark, remark_width, false);
        rf_terminal_newline(terminal);
    }
}

static void draw_bar(rf_buffer *svg, const rf_bars *bars, const bar *one, rf_box track) {
    if (isnan(one->value))
        return;
    rf_svg_rect(svg, track, RF_FAINT, 0.6, NULL);
    track.width *= filled_share(bars, one);
    rf_svg_rect(svg, track, one->color, 1, NULL);
}

static void draw_value(rf_buffer *svg, const rf_bars *bars, const bar *one, rf_point end) {
    rf_svg_text(svg, end, (rf_text_style){.anchor = RF_END},
                rf_quantity_show(one->value, bars->unit).text);
}

/* The label, bar, value and remark side by side. */
static double draw_wide(const rf_bars *bars, rf_buffer *svg) {
    double letter = rf_svg_text_width("n", RF_SVG_FONT), y = 4;
    double left = 2 * SVG_GAP + letter * (double)bars->label_width;
    double values = SVG_GAP + letter * (double)bars->value_width, remarks = 0;
    for (const bar *one = bars->first; one; one = one->next)
        remarks = fmax(remarks, rf_svg_text_width(one->remark, RF_SVG_FONT));
    double length = fmax(SVG_BAR, RF_SVG_WIDTH - left - values - remarks - 2 * SVG_GAP);
    double values_end = left + length + values;
    for (const bar *one = bars->first; one; one = one->next) {
        double baseline = y + RF_SVG_FONT;
        rf_svg_text(svg, (rf_point){left - SVG_GAP / 2.0, baseline},
                    (rf_text_style){.anchor = RF_END},
                    rf_svg_fit(one->label, RF_SVG_FONT, TEXT_LABEL * letter).text);
        draw_bar(svg, bars, one, (rf_box){left, y, length, SVG_ROW - 7});
        draw_value(svg, bars, one, (rf_point){values_end, baseline});
        rf_svg_text(svg, (rf_point){values_end + SVG_GAP, baseline}, (rf_text_style){RF_MUTED},
                    rf_svg_fit(one->remark, RF_SVG_FONT, RF_SVG_WIDTH - values_end).text);
        y += SVG_ROW;
    }
    return y;
}

/* The label and value above the bar, and the remark below it. */
static double draw_narrow(const rf_bars *bars, rf_buffer *svg, double width) {
    double values = rf_svg_text_width("n", RF_SVG_FONT) * (double)(bars->value_width + 1), y = 0;
    for (const bar *one = bars->first; one; one = one->next) {
        rf_svg_text(svg, (rf_point){0, y + 14}, (rf_text_style){RF_PLAIN},
                    rf_svg_fit(one->label, RF_SVG_FONT, width - values).text);
        draw_value(svg, bars, one, (rf_point){width, y + 14});
        draw_bar(svg, bars, one, (rf_box){0, y + 19, width, 9});
        y += 33;
        if (*one->remark) {
            rf_svg_text(svg, (rf_point){0, y + 9}, (rf_text_style){RF_MUTED, .size = 12},
                        rf_svg_fit(one->remark, 12, width).text);
            y += 16;
        }
    }
    return y;
}

static double draw_svg(const rf_figure *figure, rf_buffer *svg, double width) {
    const rf_bars *bars = (const rf_bars *)figure;
    return width < RF_SVG_WIDTH ? draw_narrow(bars, svg, width) : draw_wide(bars, svg);
}

rf_bars *rf_bars_add(roof_value *section, const char *title, roof_unit unit, double full) {
    static const rf_figure_kind kind = {draw_text, draw_svg};
    rf_bars *bars = rf_figure_add(section, &kind, sizeof *bars, title);
    if (bars)
        *bars = (rf_bars){bars->figure, rf_value_arena(section), unit, full};
    return bars;
}

rf_bars *rf_bars_lead(rf_bars *bars) {
    if (bars)
        bars->figure.leads = true;
    return bars;
}

static void widen(size_t *width, const char *text, size_t most) {
    size_t needed = rf_str_width(rf_str_fit(rf_str_of(text), most));
    *width = needed > *width ? needed : *width;
}

void rf_bar(rf_bars *bars, const char *label, double value, rf_color color, const char *remark) {
    bar *one = bars ? rf_arena_new(bars->arena, bar, 1) : NULL;
    if (!one)
        return;
    *one = (bar){rf_arena_copy(bars->arena, rf_str_of(label)),
                 rf_arena_copy(bars->arena, rf_str_of(remark ? remark : "")), value, color};
    *(bars->last ? &bars->last->next : &bars->first) = one;
    bars->last = one;
    bars->largest = fmax(bars->largest, value);
    widen(&bars->label_width, label, TEXT_LABEL);
    widen(&bars->value_width, rf_quantity_show(value, bars->unit).text, TEXT_VALUE);
}
