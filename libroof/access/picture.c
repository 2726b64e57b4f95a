/* What both pictures use. */
#include "access/picture.h"

#include <inttypes.h>

enum { KEY_SIZE = 13 };

rf_figure *rf_warp_picture_add(roof_value *section, const rf_figure_kind *kind, const char *title,
                               const roof_warp_access *warp) {
    rf_warp_picture *added = rf_figure_add(section, kind, sizeof *added, title);
    if (!added)
        return NULL;
    added->warp = *warp;
    return &added->figure;
}

void rf_svg_fill(rf_buffer *svg, rf_box box, rf_color color, const char *tooltip) {
    rf_buffer_printf(svg,
                     "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#fff\"/>\n",
                     box.x, box.y, box.width, box.height);
    rf_svg_rect(svg, (rf_box){box.x + 0.5, box.y, box.width - 1, box.height}, color, 0.4, tooltip);
}

void rf_svg_lanes(rf_buffer *svg, rf_box box, uint32_t lanes) {
    char text[8];
    bool narrow = box.width < 14, shared = (lanes & (lanes - 1)) && !narrow;
    rf_format(text, sizeof text, "%d%s", __builtin_ctz(lanes), shared ? "+" : "");
    rf_svg_text(svg, (rf_point){box.x + box.width / 2, box.y + box.height / 2 + 4},
                (rf_text_style){RF_PLAIN, RF_MIDDLE,
                                narrow   ? 7
                                : shared ? 9
                                         : 11},
                text);
}

void rf_svg_key(rf_buffer *svg, rf_legend *legend, rf_color color, const char *text) {
    rf_box box = rf_legend_add(legend, svg, KEY_SIZE, text);
    if (color == RF_FAINT)
        rf_svg_frame(svg, box, (rf_stroke){RF_FAINT, 1, true});
    else
        rf_svg_fill(svg, box, color, NULL);
}

rf_short_text rf_address_show(int64_t address) {
    rf_short_text shown;
    if (address > -INT64_C(10000000000) && address < INT64_C(10000000000))
        rf_format(shown.text, sizeof shown.text, "%" PRId64, address);
    else
        rf_format(shown.text, sizeof shown.text, "0x%" PRIx64, (uint64_t)address);
    return shown;
}
