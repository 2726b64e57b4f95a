/* A column for each bank and a row for each wavefront, so a conflict is a tall stack. */
#include "access/picture.h"

#include "access/warp.h"

#include <inttypes.h>

enum { TEXT_ROWS = 8 };
enum { ROW = 20, HEADING = 24 };

static uint32_t banks_per_lane(const roof_warp_access *warp) {
    return (warp->width + RF_BANK_BYTES - 1) / RF_BANK_BYTES;
}

static uint32_t lanes_in_bank(const roof_warp_access *warp, uint32_t served, uint32_t bank) {
    uint32_t lanes = 0;
    RF_EACH_LANE(lane, served) {
        lanes |= (uint32_t)(rf_bank_of(warp->addresses[lane]) == bank) << lane;
    }
    return lanes;
}

/* Returns whether lanes share a word. */
static bool draw_text_wavefront(rf_terminal *terminal, const roof_warp_access *warp,
                                uint32_t served, uint32_t number, rf_color color) {
    bool any_shared = false;
    uint32_t span = banks_per_lane(warp);
    rf_terminal_printf(terminal, RF_MUTED, "%3" PRIu32 ":", number);
    for (uint32_t bank = 0; bank < RF_BANKS; bank += span) {
        uint32_t lanes = lanes_in_bank(warp, served, bank);
        bool shared = lanes & (lanes - 1);
        any_shared |= shared;
        if (lanes)
            rf_terminal_printf(terminal, color, "%2d%c", __builtin_ctz(lanes), shared ? '+' : ' ');
        for (uint32_t i = lanes != 0; i < span; i++)
            rf_terminal_printf(terminal, lanes ? color : RF_FAINT, "%s", lanes ? "── " : " · ");
    }
    rf_terminal_newline(terminal);
    return any_shared;
}

static void draw_text(const rf_figure *figure, rf_terminal *terminal) {
    const roof_warp_access *warp = &((const rf_warp_picture *)figure)->warp;
    rf_phase phases[RF_MAX_PHASES];
    size_t count = rf_schedule(warp, phases);
    rf_terminal_printf(terminal, RF_MUTED, "Bank");
    for (int bank = 0; bank < RF_BANKS; bank++)
        rf_terminal_printf(terminal, RF_MUTED, "%2d ", bank);
    rf_terminal_newline(terminal);

    uint32_t number = 0, room = count > 1 ? TEXT_ROWS / (uint32_t)count : TEXT_ROWS;
    bool any_shared = false;
    for (const rf_phase *phase = phases; phase < phases + count; phase++) {
        uint32_t shown = phase->wavefronts > room + 1 ? room : phase->wavefronts;
        for (uint32_t i = 0; i < shown; i++)
            any_shared |= draw_text_wavefront(terminal, warp, phase->served[i], number + i + 1,
                                              i ? RF_RED : RF_BLUE);
        number += phase->wavefronts;
        if (shown == phase->wavefronts)
            continue;
        rf_terminal_printf(terminal, RF_MUTED, "     and %" PRIu32 " more wavefronts",
                           phase->wavefronts - shown);
        rf_terminal_newline(terminal);
    }
    rf_terminal_printf(terminal, RF_MUTED,
                       "A row is a wavefront, with the lane that each bank serves%s.",
                       any_shared ? "; + means that lanes share the word" : "");
    rf_terminal_newline(terminal);
}

/* The banks that stand side by side: all of them, or on a phone one half above the other. */
typedef struct band {
    uint32_t first, count;
    double left, column;
} band;

static uint32_t lanes_in_band(const roof_warp_access *warp, uint32_t served, band banks) {
    uint32_t lanes = 0;
    for (uint32_t bank = banks.first; bank < banks.first + banks.count; bank++)
        lanes |= lanes_in_bank(warp, served, bank);
    return lanes;
}

static void draw_svg_lanes(rf_buffer *svg, const roof_warp_access *warp, uint32_t lanes,
                           rf_box cell, uint32_t number, bool waits) {
    uint64_t address = warp->addresses[__builtin_ctz(lanes)];
    uint32_t bank = rf_bank_of(address), span = banks_per_lane(warp);
    char banks[32], tooltip[256];
    rf_format(banks, sizeof banks, span > 1 ? "banks %" PRIu32 " to %" PRIu32 : "bank %" PRIu32,
              bank, bank + span - 1);
    rf_format(tooltip, sizeof tooltip, "%s\n%s, for byte %s\n%s wavefront %" PRIu32,
              rf_lanes_show(lanes).text, banks, rf_address_show((int64_t)address).text,
              waits ? "waits for" : "served in", number);
    rf_svg_fill(svg, cell, waits ? RF_RED : RF_BLUE, tooltip);
    rf_svg_lanes(svg, cell, lanes);
}

static void draw_svg_wavefront(rf_buffer *svg, const roof_warp_access *warp, band banks,
                               uint32_t served, double y, uint32_t number, bool waits) {
    uint32_t span = banks_per_lane(warp);
    for (uint32_t i = 0; i < banks.count; i += span) {
        uint32_t lanes = lanes_in_bank(warp, served, banks.first + i);
        rf_box cell = {banks.left + i * banks.column, y, span * banks.column, ROW - 2};
        if (lanes)
            draw_svg_lanes(svg, warp, lanes, cell, number, waits);
        else
            rf_svg_rect(svg, (rf_box){cell.x + 1, y, cell.width - 2, cell.height}, RF_FAINT, 0.3,
                        NULL);
    }
}

/* Returns where the band ends. Wavefronts that use none of its banks are left out. */
static double draw_svg_band(rf_buffer *svg, const roof_warp_access *warp, band banks, double y) {
    const rf_text_style label = {RF_MUTED, RF_END, 11};
    rf_phase phases[RF_MAX_PHASES];
    size_t count = rf_schedule(warp, phases);
    char text[160];
    y += HEADING;
    rf_svg_text(svg, (rf_point){banks.left - 5, y - 7}, label, "Bank");
    for (uint32_t i = 0; i < banks.count; i++)
        rf_svg_text(svg, (rf_point){banks.left + (i + 0.5) * banks.column, y - 7},
                    (rf_text_style){RF_MUTED, RF_MIDDLE, 11}, RF_SHOW(banks.first + i, COUNT));
    uint32_t number = 0;
    for (size_t p = 0; p < count; p++) {
        if (count > 1 && lanes_in_band(warp, phases[p].lanes, banks)) {
            rf_format(text, sizeof text, "Phase %zu: %s", p + 1,
                      rf_lanes_show(phases[p].lanes).text);
            y += HEADING;
            rf_svg_text(svg, (rf_point){banks.left, y - 7}, (rf_text_style){.size = 11}, text);
        }
        for (uint32_t i = 0; i < phases[p].wavefronts; i++) {
            number++;
            if (!lanes_in_band(warp, phases[p].served[i], banks))
                continue;
            rf_format(text, sizeof text, "%s%" PRIu32,
                      number == 1 && banks.count == RF_BANKS ? "Wavefront " : "", number);
            rf_svg_text(svg, (rf_point){banks.left - 5, y + 13}, label, text);
            draw_svg_wavefront(svg, warp, banks, phases[p].served[i], y, number, i > 0);
            y += ROW;
        }
    }
    return y;
}

static double draw_svg(const rf_figure *figure, rf_buffer *svg, double width) {
    const roof_warp_access *warp = &((const rf_warp_picture *)figure)->warp;
    bool narrow = width < RF_SVG_WIDTH;
    band banks = narrow ? (band){0, RF_BANKS / 2, 36, 19} : (band){0, RF_BANKS, 84, 22};
    double y = 0;
    for (; banks.first < RF_BANKS; banks.first += banks.count)
        if (lanes_in_band(warp, warp->active, banks))
            y = draw_svg_band(svg, warp, banks, y);
    rf_legend legend = {narrow ? 0 : banks.left, width, y + 6};
    rf_svg_key(svg, &legend, RF_BLUE, "lane served at once (+ is a broadcast)");
    rf_svg_key(svg, &legend, RF_RED, "lane that waits for a later wavefront");
    return legend.bottom + 6;
}

rf_figure *rf_bank_picture(roof_value *section, const char *title, const roof_warp_access *warp) {
    static const rf_figure_kind kind = {draw_text, draw_svg};
    return rf_warp_picture_add(section, &kind, title, warp);
}
