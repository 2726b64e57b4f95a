#include "report/placement.h"

/* Under a cell's side over the square root of 2, so that a turned lattice misses no cell. */
#define SAMPLE_STEP (RF_PLACEMENT_CELL * 0.7)

/* Points that cover a box. */
typedef struct lattice {
    rf_point start, along, up; /* a corner, and the steps from it */
    size_t columns, rows;
} lattice;

static lattice lattice_of(rf_label_box box) {
    double columns = ceil(box.width / SAMPLE_STEP), rows = ceil(box.height / SAMPLE_STEP);
    double along = box.width / fmax(columns, 1), up = box.height / fmax(rows, 1);
    double cosine = cos(box.angle), sine = sin(box.angle);
    return (lattice){box.start,
                     {along * cosine, along * sine},
                     {up * sine, -up * cosine},
                     (size_t)fmax(columns, 0) + 1,
                     (size_t)rows + 1};
}

static bool cell_of(const rf_placement *map, const lattice *points, size_t index, size_t *row,
                    size_t *column) {
    size_t along = index / points->rows, up = index % points->rows;
    double x = points->start.x + (double)along * points->along.x + (double)up * points->up.x;
    double y = points->start.y + (double)along * points->along.y + (double)up * points->up.y;
    rf_box area = map->area;
    if (!(x >= area.x && x <= area.x + area.width && y >= area.y && y <= area.y + area.height))
        return false;
    *row = (size_t)(y / RF_PLACEMENT_CELL);
    *column = (size_t)(x / RF_PLACEMENT_CELL);
    return true;
}

static void claim(rf_placement *map, rf_label_box box, rf_cover cover) {
    lattice points = lattice_of(box);
    for (size_t i = 0, row = 0, column = 0; i < points.columns * points.rows; i++)
        if (cell_of(map, &points, i, &row, &column) && map->cover[row][column] < cover)
            map->cover[row][column] = (unsigned char)cover;
}

void rf_claim_line(rf_placement *map, rf_point from, rf_point to, rf_cover cover) {
    double across = to.x - from.x, down = to.y - from.y;
    claim(map, (rf_label_box){from, hypot(across, down), 0, atan2(down, across)}, cover);
}

void rf_claim_box(rf_placement *map, rf_label_box box) {
    claim(map, box, RF_TEXT);
}

rf_cover rf_box_cover(const rf_placement *map, rf_label_box box, rf_cover enough) {
    lattice points = lattice_of(box);
    rf_cover heaviest = RF_CLEAR;
    for (size_t i = 0, row = 0, column = 0; heaviest < enough && i < points.columns * points.rows;
         i++) {
        rf_cover cover =
            cell_of(map, &points, i, &row, &column) ? (rf_cover)map->cover[row][column] : RF_TEXT;
        heaviest = cover > heaviest ? cover : heaviest;
    }
    return heaviest;
}
