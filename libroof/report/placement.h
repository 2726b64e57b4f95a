/* Finding room for labels: a coarse map of what has been drawn in a plot. */
#ifndef RF_REPORT_PLACEMENT_H
#define RF_REPORT_PLACEMENT_H

#include "report/svg.h"

enum { RF_PLACEMENT_CELL = 2, RF_PLACEMENT_HEIGHT = 440 };

/* What covers a cell. A label may cross a thin line at need, and nothing else. */
typedef enum rf_cover { RF_CLEAR, RF_THIN_LINE, RF_LINE, RF_TEXT } rf_cover;

/* Start with zeros, and the plot as `area`. */
typedef struct rf_placement {
    rf_box area;
    unsigned char cover[RF_PLACEMENT_HEIGHT / RF_PLACEMENT_CELL][RF_SVG_WIDTH / RF_PLACEMENT_CELL];
} rf_placement;

/* A label's box, from the start of its baseline, turned by `angle` radians clockwise. */
typedef struct rf_label_box {
    rf_point start;
    double width, height, angle;
} rf_label_box;

void rf_claim_line(rf_placement *map, rf_point from, rf_point to, rf_cover cover);
void rf_claim_box(rf_placement *map, rf_label_box box);

/* The heaviest cover under the box, or the first found that reaches `enough`. What lies outside
 * the area counts as text. */
rf_cover rf_box_cover(const rf_placement *map, rf_label_box box, rf_cover enough);

#endif
