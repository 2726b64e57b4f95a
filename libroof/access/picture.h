/* Pictures of one warp's request, for any section of a report. Both copy `warp`, which must be
 * valid, and accept a NULL section. They return the figure, or NULL. */
#ifndef RF_ACCESS_PICTURE_H
#define RF_ACCESS_PICTURE_H

#include <roof/access.h>

#include "report/figure.h"

/* Which lanes land in which sectors, and the bytes that are fetched for nothing. */
rf_figure *rf_sector_picture(roof_value *section, const char *title, const roof_warp_access *warp);

/* Which lanes wait for which bank, a row for each wavefront. */
rf_figure *rf_bank_picture(roof_value *section, const char *title, const roof_warp_access *warp);

/* What follows is for the two pictures themselves. */

typedef struct rf_warp_picture {
    rf_figure figure;
    roof_warp_access warp;
} rf_warp_picture;

rf_figure *rf_warp_picture_add(roof_value *section, const rf_figure_kind *kind, const char *title,
                               const roof_warp_access *warp);

/* An opaque cell, its first lane with "+" if others share it, and a legend's entry. */
void rf_svg_fill(rf_buffer *svg, rf_box box, rf_color color, const char *tooltip);
void rf_svg_lanes(rf_buffer *svg, rf_box box, uint32_t lanes);
void rf_svg_key(rf_buffer *svg, rf_legend *legend, rf_color color, const char *text);

/* Small addresses are shown as offsets, and large ones as pointers. */
rf_short_text rf_address_show(int64_t address);

#endif
