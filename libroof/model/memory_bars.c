/* Memory by part, as stacked bars on one scale, each with a mark where its GPU's memory ends. */
#include "model/answer.h"
#include "report/figure.h"

enum {
    MOST_BARS = 24,
    TEXT_BAR = 40,
    TEXT_LABEL = 28,
    SVG_ROW = 42,
    SVG_BAR = 16,
    SVG_MARGIN = 12
};

typedef struct memory_bar {
    const char *label, *amount;
    double bytes[RF_MEMORY_SEGMENTS], usable;
} memory_bar;

struct rf_memory_bars {
    rf_figure figure;
    rf_arena *arena;
    const char *const *names;
    memory_bar bars[MOST_BARS];
    size_t count, label_width;
    double full;
    bool used[RF_MEMORY_SEGMENTS];
};

static const char *const SHADES[RF_MEMORY_SEGMENTS] = {"█", "▓", "▒", "░"};

static void draw_text_bar(const rf_memory_bars *bars, const memory_bar *bar,
                          rf_terminal *terminal) {
    double cell = bars->full / TEXT_BAR, mark = round(bar->usable / cell), end = bar->bytes[0];
    size_t segment = 0;
    for (int i = 0; i <= TEXT_BAR; i++) {
        while (segment < RF_MEMORY_SEGMENTS && end < (i + 0.5) * cell)
            end += ++segment < RF_MEMORY_SEGMENTS ? bar->bytes[segment] : 0;
        if (i == mark)
            rf_terminal_printf(terminal, RF_BOLD, "|");
        else if (segment < RF_MEMORY_SEGMENTS)
            rf_terminal_printf(terminal, rf_series_color(segment), "%s", SHADES[segment]);
        else
            rf_terminal_printf(terminal, RF_FAINT, "%s", i < mark ? "·" : " ");
    }
}

static void draw_text(const rf_figure *figure, rf_terminal *terminal) {
    const rf_memory_bars *bars = (const rf_memory_bars *)figure;
    for (const memory_bar *bar = bars->bars; bar < bars->bars + bars->count; bar++) {
        rf_buffer_puts(terminal->out, "  ");
        rf_terminal_cell(terminal, RF_PLAIN, bar->label, bars->label_width + 2, false);
        draw_text_bar(bars, bar, terminal);
        rf_terminal_printf(terminal, RF_PLAIN, "  %s", bar->amount);
        rf_terminal_newline(terminal);
    }
    for (size_t i = 0; i < RF_MEMORY_SEGMENTS; i++) {
        if (!bars->used[i])
            continue;
        rf_terminal_printf(terminal, rf_series_color(i), "  %s", SHADES[i]);
        rf_terminal_printf(terminal, RF_MUTED, " %s", bars->names[i]);
    }
    rf_terminal_printf(terminal, RF_MUTED, "  | usable memory");
    rf_terminal_newline(terminal);
}

static void draw_mark(rf_buffer *svg, double x, double top, double height) {
    rf_svg_line(svg, (rf_point){x, top - 3}, (rf_point){x, top + height + 3},
                (rf_stroke){RF_PLAIN, 2});
}

static void draw_svg_bar(const rf_memory_bars *bars, const memory_bar *bar, rf_buffer *svg,
                         rf_box box) {
    double scale = box.width / bars->full, x = box.x;
    double room = box.width - rf_svg_text_width(bar->amount, RF_SVG_FONT);
    rf_svg_text(svg, (rf_point){x, box.y - 6}, (rf_text_style){RF_PLAIN},
                rf_svg_fit(bar->label, RF_SVG_FONT, room).text);
    rf_svg_text(svg, (rf_point){x + box.width, box.y - 6}, (rf_text_style){.anchor = RF_END},
                bar->amount);
    if (!isnan(bar->usable))
        rf_svg_rect(svg, (rf_box){x, box.y, bar->usable * scale, box.height}, RF_FAINT, 0.6, NULL);
    for (size_t i = 0; i < RF_MEMORY_SEGMENTS; i++) {
        char tip[96];
        rf_format(tip, sizeof tip, "%s: %s", bars->names[i], RF_SHOW(bar->bytes[i], BYTES));
        if (bar->bytes[i] > 0)
            rf_svg_rect(svg, (rf_box){x, box.y, bar->bytes[i] * scale, box.height},
                        rf_series_color(i), 1, tip);
        x += bar->bytes[i] * scale;
    }
    if (!isnan(bar->usable))
        draw_mark(svg, box.x + bar->usable * scale, box.y, box.height);
}

static double draw_svg(const rf_figure *figure, rf_buffer *svg, double width) {
    const rf_memory_bars *bars = (const rf_memory_bars *)figure;
    rf_box box = {SVG_MARGIN, 20, width - 2 * SVG_MARGIN, SVG_BAR};
    for (size_t i = 0; i < bars->count; i++) {
        draw_svg_bar(bars, &bars->bars[i], svg, box);
        box.y += SVG_ROW;
    }
    rf_legend legend = {SVG_MARGIN, width - SVG_MARGIN, box.y - SVG_BAR};
    for (size_t i = 0; i < RF_MEMORY_SEGMENTS; i++)
        if (bars->used[i])
            rf_svg_rect(svg, rf_legend_add(&legend, svg, 12, bars->names[i]), rf_series_color(i), 1,
                        NULL);
    rf_box sample = rf_legend_add(&legend, svg, 4, "usable memory");
    draw_mark(svg, sample.x + 2, sample.y + 2, sample.height - 4);
    return legend.bottom + 4;
}

rf_memory_bars *rf_memory_bars_add(roof_value *section,
                                   const char *const names[RF_MEMORY_SEGMENTS]) {
    static const rf_figure_kind kind = {draw_text, draw_svg};
    rf_memory_bars *bars = rf_figure_add(section, &kind, sizeof *bars, "Memory on each GPU");
    if (bars) {
        bars->arena = rf_value_arena(section);
        bars->names = names;
    }
    return bars;
}

void rf_memory_bar(rf_memory_bars *bars, const char *label, const double bytes[RF_MEMORY_SEGMENTS],
                   double usable) {
    if (!bars)
        return;
    if (bars->count == MOST_BARS) {
        bars->figure.title = "Memory on each GPU, for the first 24 results";
        return;
    }
    memory_bar *bar = &bars->bars[bars->count++];
    double total = 0;
    for (size_t i = 0; i < RF_MEMORY_SEGMENTS; i++) {
        total += bar->bytes[i] = bytes[i];
        bars->used[i] |= bytes[i] > 0;
    }
    bar->label = rf_arena_copy(bars->arena, rf_str_of(label));
    bar->usable = usable;
    bar->amount =
        rf_arena_printf(bars->arena, "%s%s%s", RF_SHOW(total, BYTES), isnan(usable) ? "" : " of ",
                        isnan(usable) ? "" : RF_SHOW(usable, BYTES));
    bars->full = fmax(bars->full, fmax(total, usable));
    size_t width = rf_str_width(rf_str_fit(rf_str_of(label), TEXT_LABEL));
    bars->label_width = width > bars->label_width ? width : bars->label_width;
}
