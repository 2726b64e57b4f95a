/* In the terminal, a row for each sector and a character for each byte. In SVG, a row for each
 * cache line, or on a phone for each half of one. */
#include "access/picture.h"

#include "access/warp.h"

#include <inttypes.h>

enum { TEXT_ROWS = 8, LINE_SECTORS = RF_LINE_BYTES / RF_SECTOR_BYTES };
enum { TOP = 26, ROW = 24, CELL = 20, SECTOR_GAP = 5 };

static uint32_t used_bytes(const roof_warp_access *warp, uint64_t sector) {
    uint32_t used = 0;
    for (uint64_t at = 0; at < RF_SECTOR_BYTES; at += warp->width)
        used += rf_lanes_within(warp, sector + at, 1) ? warp->width : 0;
    return used;
}

static void draw_text_element(rf_terminal *terminal, uint32_t lanes, int width) {
    if (!lanes)
        for (int byte = 0; byte < width; byte++)
            rf_terminal_printf(terminal, RF_RED, "·");
    else if (width < RF_BANK_BYTES)
        rf_terminal_printf(terminal, RF_BLUE, "%.*s", width, "##");
    else
        rf_terminal_printf(terminal, RF_BLUE, "[%*d%*s]", width / 2, __builtin_ctz(lanes),
                           width / 2 - 2, "");
}

static void draw_text_sector(rf_terminal *terminal, const roof_warp_access *warp, int64_t start,
                             size_t margin) {
    uint64_t sector = (uint64_t)start;
    rf_terminal_cell(terminal, RF_MUTED, rf_address_show(start).text, margin, true);
    rf_terminal_printf(terminal, RF_PLAIN, "  ");
    for (uint64_t at = 0; at < RF_SECTOR_BYTES; at += warp->width)
        draw_text_element(terminal, rf_lanes_within(warp, sector + at, 1), (int)warp->width);
    rf_terminal_printf(terminal, RF_PLAIN, "  %4" PRIu32 "  ", used_bytes(warp, sector));
    rf_terminal_cell(terminal, RF_PLAIN,
                     rf_lanes_show(rf_lanes_within(warp, sector, RF_SECTOR_BYTES)).text,
                     RF_COLUMNS - margin - RF_SECTOR_BYTES - 12, false);
    rf_terminal_newline(terminal);
}

static void draw_text(const rf_figure *figure, rf_terminal *terminal) {
    const roof_warp_access *warp = &((const rf_warp_picture *)figure)->warp;
    int64_t starts[RF_WARP_SIZE];
    size_t count = rf_touched_blocks(warp, RF_SECTOR_BYTES, starts), margin = 6;
    size_t shown = count > TEXT_ROWS + 1 ? TEXT_ROWS : count;
    for (size_t i = 0; i < shown; i++) {
        size_t needed = strlen(rf_address_show(starts[i]).text) + 2;
        margin = needed > margin ? needed : margin;
    }
    rf_terminal_printf(terminal, RF_MUTED, "%*s  %s  Used", (int)margin, "Byte",
                       warp->width < RF_BANK_BYTES ? "# is used, · is wasted          "
                                                   : "[lane] is used, · is wasted     ");
    rf_terminal_newline(terminal);
    uint32_t hidden_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < shown)
            draw_text_sector(terminal, warp, starts[i], margin);
        else
            hidden_bytes += used_bytes(warp, (uint64_t)starts[i]);
    }
    if (shown == count)
        return;
    rf_terminal_printf(terminal, RF_MUTED,
                       "%*s  and %zu more sectors, with %" PRIu32 " of %zu bytes used", (int)margin,
                       "", count - shown, hidden_bytes, (count - shown) * RF_SECTOR_BYTES);
    rf_terminal_newline(terminal);
}

static void draw_svg_sector(rf_buffer *svg, const roof_warp_access *warp, uint64_t sector,
                            rf_box box) {
    if (!rf_lanes_within(warp, sector, RF_SECTOR_BYTES)) {
        rf_svg_frame(svg, box, (rf_stroke){RF_FAINT, 1, true});
        return;
    }
    char name[160], tooltip[384];
    rf_format(name, sizeof name,
              "sector %" PRIu64 " of the line at byte %s\n%" PRIu32 " of its %d bytes are used",
              sector / RF_SECTOR_BYTES % LINE_SECTORS,
              rf_address_show((int64_t)(sector - sector % RF_LINE_BYTES)).text,
              used_bytes(warp, sector), RF_SECTOR_BYTES);
    bool wastes = used_bytes(warp, sector) < RF_SECTOR_BYTES;
    rf_svg_fill(svg, box, wastes ? RF_RED : RF_BLUE, wastes ? name : NULL);
    double scale = box.width / RF_SECTOR_BYTES;
    for (uint32_t at = 0; at < RF_SECTOR_BYTES; at += warp->width) {
        uint32_t lanes = rf_lanes_within(warp, sector + at, 1);
        if (!lanes)
            continue;
        rf_box cell = {box.x + at * scale, box.y, warp->width * scale, box.height};
        rf_format(tooltip, sizeof tooltip, "%s, at byte %s\n%s", rf_lanes_show(lanes).text,
                  rf_address_show((int64_t)(sector + at)).text, name);
        rf_svg_fill(svg, cell, RF_BLUE, tooltip);
        if (cell.width >= 10)
            rf_svg_lanes(svg, cell, lanes);
    }
    rf_svg_frame(svg, box, (rf_stroke){RF_MUTED, 1});
}

static double draw_svg_legend(rf_buffer *svg, const roof_warp_access *warp, rf_legend legend) {
    rf_sector_count count = rf_count_sectors(warp->addresses, warp->active, warp->width);
    char text[64];
    rf_format(text, sizeof text, "%" PRIu32 " bytes used, by lane", count.bytes);
    rf_svg_key(svg, &legend, RF_BLUE, text);
    rf_format(text, sizeof text, "%" PRIu32 " bytes moved but wasted",
              count.sectors * RF_SECTOR_BYTES - count.bytes);
    rf_svg_key(svg, &legend, RF_RED, text);
    rf_svg_key(svg, &legend, RF_FAINT, "sector not touched");
    return legend.bottom + 6;
}

static double draw_svg(const rf_figure *figure, rf_buffer *svg, double width) {
    const roof_warp_access *warp = &((const rf_warp_picture *)figure)->warp;
    bool narrow = width < RF_SVG_WIDTH;
    uint32_t across = narrow ? LINE_SECTORS / 2 : LINE_SECTORS;
    int64_t rows[RF_WARP_SIZE];
    size_t count = rf_touched_blocks(warp, across * RF_SECTOR_BYTES, rows);
    rf_text_style label = {RF_MUTED, RF_END, 11};
    double left = narrow ? 36 : 104;
    for (size_t row = 0; row < count; row++)
        left = fmax(left, 8 + rf_svg_text_width(rf_address_show(rows[row]).text, label.size));
    double pitch = (width - left - (narrow ? -4 : 12)) / across;
    rf_svg_text(svg, (rf_point){left - 6, TOP - 8}, label, narrow ? "Byte" : "Address");
    for (uint32_t sector = 0; sector < across; sector++) {
        char text[32];
        rf_format(text, sizeof text, "sector at +%" PRIu32, sector * RF_SECTOR_BYTES);
        rf_svg_text(svg, (rf_point){left + sector * pitch, TOP - 8},
                    (rf_text_style){RF_MUTED, RF_START, 11}, text);
    }
    for (size_t row = 0; row < count; row++) {
        double y = TOP + (double)row * ROW;
        rf_svg_text(svg, (rf_point){left - 6, y + 14}, label, rf_address_show(rows[row]).text);
        for (uint32_t sector = 0; sector < across; sector++)
            draw_svg_sector(svg, warp, (uint64_t)rows[row] + (uint64_t)sector * RF_SECTOR_BYTES,
                            (rf_box){left + sector * pitch, y, pitch - SECTOR_GAP, CELL});
    }
    return draw_svg_legend(svg, warp,
                           (rf_legend){narrow ? 0 : left, width, TOP + (double)count * ROW + 4});
}

rf_figure *rf_sector_picture(roof_value *section, const char *title, const roof_warp_access *warp) {
    static const rf_figure_kind kind = {draw_text, draw_svg};
    return rf_warp_picture_add(section, &kind, title, warp);
}
