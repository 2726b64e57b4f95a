/* No label covers a line, a dot or another label. One that finds no room goes to the legend. */
#include "report/chart_plot.h"

enum { LABEL_GAP = 4, DESCENT = 2, LONGEST_LABEL = 280, MOST_LABELS = 80, LINE_POSITIONS = 13 };
enum { DIRECTIONS = 16, RINGS = 7, RING_SPACING = 12 };
enum { FEW_LEVEL_LINES = 3, MOST_IN_GUTTER = 24, GUTTER_ROW = 15, GUTTER_GAP = 16 };

/* Costs of a place for a label, against the 4 of each ring further from its dot. */
enum { CROSSES_THIN_LINE = 12, LEADER_CROSSES_LINE = 6, NO_ROOM = 1000 };

typedef struct label {
    rf_fitted_text fitted;
    rf_label_box box;
    unsigned cost;
} label;

static label label_of(const char *text) {
    label made = {rf_svg_fit(text, RF_LABEL_FONT, LONGEST_LABEL), .cost = NO_ROOM};
    made.box.width = rf_svg_text_width(made.fitted.text, RF_LABEL_FONT);
    made.box.height = RF_LABEL_FONT - 1;
    return made;
}

static void consider(const rf_plot *plot, label *best, rf_point start, double angle,
                     unsigned cost) {
    rf_label_box box = {start, best->box.width, best->box.height, angle};
    rf_cover cover = cost < best->cost ? rf_box_cover(&plot->map, box, RF_LINE) : RF_TEXT;
    cost += cover == RF_THIN_LINE ? CROSSES_THIN_LINE : 0;
    if (cover < RF_LINE && cost < best->cost) {
        best->box = box;
        best->cost = cost;
    }
}

/* Above the segment for choice, and as near its middle as there is room. */
static void search_segment(const rf_plot *plot, label *best, rf_point start, rf_point end) {
    rf_point from = rf_plot_pixel(plot, start), to = rf_plot_pixel(plot, end);
    double angle = atan2(to.y - from.y, to.x - from.x);
    double spare = rf_point_distance(from, to) - best->box.width;
    for (unsigned i = 0; spare > -best->box.width / 2 && i < 2 * LINE_POSITIONS; i++) {
        unsigned nth = i % LINE_POSITIONS, outward = (nth + 1) / 2;
        double along = spare * (0.5 + (nth % 2 ? 1.0 : -1.0) * outward / (LINE_POSITIONS - 1)) - 1;
        double above = i < LINE_POSITIONS ? LABEL_GAP : -LABEL_GAP - best->box.height;
        consider(plot, best,
                 (rf_point){from.x + along * cos(angle) + above * sin(angle),
                            from.y + along * sin(angle) - above * cos(angle)},
                 angle, i / 3);
    }
}

static rf_point nearest_in(rf_label_box box, rf_point to) {
    return (rf_point){fmin(fmax(to.x, box.start.x), box.start.x + box.width),
                      fmin(fmax(to.y, box.start.y - box.height), box.start.y)};
}

static bool needs_leader(rf_label_box box, rf_point dot, double radius) {
    return rf_point_distance(nearest_in(box, dot), dot) > radius + 2 * RF_DOT;
}

/* A label must not be taken for another dot's: by standing nearer to that one, or by a leader that
 * runs through a dot or a text. Dots that overlap count as one. */
static unsigned confusion(const rf_plot *plot, rf_label_box box, rf_point dot, double radius) {
    rf_point end = nearest_in(box, dot);
    double reach = rf_point_distance(end, dot), clear = 1.4 * radius + 3;
    bool leader = needs_leader(box, dot, radius);
    for (const rf_mark *other = plot->chart->first; other; other = other->next) {
        if (other->kind != RF_MARK_MARKER)
            continue;
        rf_point at = rf_plot_pixel(plot, *other->points);
        if (rf_point_distance(at, dot) > RF_DOT &&
            rf_point_distance(nearest_in(box, at), at) < (leader ? 2 * RF_DOT : reach + 3))
            return NO_ROOM;
    }
    if (!leader)
        return 0;
    rf_label_box line = {rf_point_between(dot, end, clear / reach), reach - clear, 0,
                         atan2(end.y - dot.y, end.x - dot.x)};
    rf_cover crossed = rf_box_cover(&plot->map, line, RF_TEXT);
    return crossed == RF_TEXT ? NO_ROOM : crossed == RF_CLEAR ? 0 : LEADER_CROSSES_LINE;
}

static void search_around(const rf_plot *plot, label *best, rf_point at, double radius) {
    /* In sixteenths of a turn: right, left, below, above, and then between those. */
    static const unsigned TURNS[DIRECTIONS] = {0, 8, 4,  12, 2, 10, 14, 6,
                                               1, 9, 15, 7,  3, 11, 13, 5};
    for (unsigned i = 0; i < DIRECTIONS * RINGS && 4 * (i / DIRECTIONS) < best->cost; i++) {
        unsigned ring = i / DIRECTIONS;
        double angle = 2 * M_PI * TURNS[i % DIRECTIONS] / DIRECTIONS;
        rf_point way = {cos(angle), sin(angle)};
        double reach = radius + RF_DOT + 1 + RING_SPACING * ring;
        double left = way.x > 0.1 ? 0 : way.x < -0.1 ? 1 : 0.5, down = (1 + way.y) / 2;
        rf_label_box box = {{at.x + reach * way.x - left * best->box.width,
                             at.y + reach * way.y + down * best->box.height},
                            best->box.width,
                            best->box.height,
                            0};
        consider(plot, best, box.start, 0, 4 * ring + confusion(plot, box, at, radius));
    }
}

static label placed(const rf_plot *plot, const rf_mark *mark, const char *text) {
    label best = label_of(text);
    const rf_point *points = mark->points;
    if (mark->kind == RF_MARK_MARKER)
        search_around(plot, &best, rf_plot_pixel(plot, *points), rf_dot_radius(mark));
    if (mark->kind == RF_MARK_GUIDE)
        search_segment(plot, &best, (rf_point){points->x, 0}, *points);
    if (mark->kind == RF_MARK_REGION)
        search_segment(plot, &best, (rf_point){points[0].x, 0.01}, (rf_point){points[1].x, 0.01});
    for (size_t i = 1; mark->kind == RF_MARK_LINE && i < mark->count; i++)
        search_segment(plot, &best, points[i - 1], points[i]);
    return best;
}

/* A thin line from a dot to a label that had to stand away from it. */
static void draw_leader(rf_plot *plot, rf_point dot, double radius, rf_label_box box) {
    rf_point end = nearest_in(box, dot);
    rf_point start = rf_point_between(dot, end, radius / rf_point_distance(dot, end));
    rf_svg_line(plot->svg, start, end, (rf_stroke){RF_MUTED, 0.7});
    rf_claim_line(&plot->map, start, end, RF_LINE);
}

/* A dot's label is plain, to be easy to read; a line's has its colour, to be told from the next. */
static rf_color ink_of(const rf_mark *mark) {
    if (mark->kind == RF_MARK_MARKER)
        return RF_PLAIN;
    return mark->kind == RF_MARK_REGION ? RF_MUTED : mark->look.color;
}

static void draw_label(rf_plot *plot, const rf_mark *mark, const label *chosen) {
    rf_label_box box = chosen->box;
    rf_point along = {cos(box.angle), sin(box.angle)}, dot = rf_plot_pixel(plot, *mark->points);
    rf_label_box spaced = {{box.start.x - LABEL_GAP * along.x - DESCENT * along.y,
                            box.start.y - LABEL_GAP * along.y + DESCENT * along.x},
                           box.width + 2 * LABEL_GAP,
                           box.height + DESCENT,
                           box.angle};
    rf_claim_box(&plot->map, spaced);
    if (mark->kind == RF_MARK_MARKER && needs_leader(box, dot, rf_dot_radius(mark)))
        draw_leader(plot, dot, rf_dot_radius(mark), box);
    /* The width is an estimate, so the text is held by the side that matters. */
    double held = mark->kind != RF_MARK_MARKER      ? 0.5
                  : box.start.x + box.width < dot.x ? 1
                  : box.start.x > dot.x             ? 0
                                                    : 0.5;
    rf_svg_text(plot->svg,
                (rf_point){box.start.x + held * box.width * along.x,
                           box.start.y + held * box.width * along.y - 1},
                (rf_text_style){ink_of(mark), (rf_anchor)(2 * held), RF_LABEL_FONT,
                                box.angle * 180 / M_PI, true},
                chosen->fitted.text);
}

/* A dot with no room for its name gets a letter, and with none for that only its tooltip. */
static void name_mark(rf_plot *plot, const rf_mark *mark, char *letter) {
    label chosen = placed(plot, mark, mark->look.label);
    if (chosen.cost < NO_ROOM) {
        draw_label(plot, mark, &chosen);
    } else if (mark->kind == RF_MARK_LINE || mark->kind == RF_MARK_GUIDE) {
        rf_plot_legend_line(plot, mark, mark->look.label);
    } else if (mark->kind == RF_MARK_MARKER && *letter <= 'Z') {
        chosen = placed(plot, mark, (char[]){*letter, '\0'});
        if (chosen.cost == NO_ROOM)
            return;
        ++*letter;
        draw_label(plot, mark, &chosen);
        rf_box box = rf_legend_add(&plot->legend, plot->svg, 10, mark->look.label);
        rf_svg_text(plot->svg, (rf_point){box.x + box.width, box.y + box.height - 2},
                    (rf_text_style){RF_BOLD, RF_END, RF_LABEL_FONT}, chosen.fitted.text);
    }
}

/* A labelled line that runs level to the right edge, as a compute roof does. */
static bool is_level(const rf_mark *mark) {
    return mark->kind == RF_MARK_LINE && mark->look.label && mark->count == 2 &&
           mark->points[0].y == mark->points[1].y && mark->points[1].x > 0.999;
}

double rf_chart_gutter(const rf_chart *chart) {
    size_t count = 0;
    double widest = 0;
    for (const rf_mark *mark = chart->first; mark; mark = mark->next) {
        if (is_level(mark)) {
            count++;
            widest = fmax(widest, label_of(mark->look.label).box.width);
        }
    }
    return count > FEW_LEVEL_LINES && count <= MOST_IN_GUTTER ? widest + GUTTER_GAP + 4 : 0;
}

/* From the top down, each label as near its line's end as those around it allow. */
static void draw_gutter(const rf_plot *plot) {
    const rf_mark *lines[MOST_IN_GUTTER];
    double rows[MOST_IN_GUTTER], lowest = plot->map.area.y + plot->map.area.height;
    size_t count = 0;
    for (const rf_mark *mark = plot->chart->first; mark; mark = mark->next) {
        if (!is_level(mark))
            continue;
        size_t at = count++;
        for (; at > 0 && lines[at - 1]->points->y < mark->points->y; at--)
            lines[at] = lines[at - 1];
        lines[at] = mark;
    }
    for (size_t i = 0; i < count; i++) {
        rows[i] = rf_plot_pixel(plot, lines[i]->points[1]).y;
        rows[i] = fmax(rows[i], i ? rows[i - 1] + GUTTER_ROW : 0);
        rows[i] = fmin(rows[i], lowest - (double)(count - 1 - i) * GUTTER_ROW);
        rf_point end = rf_plot_pixel(plot, lines[i]->points[1]);
        rf_color color = lines[i]->look.color;
        rf_svg_line(plot->svg, end, (rf_point){end.x + GUTTER_GAP - 3, rows[i]},
                    (rf_stroke){color, 1});
        rf_svg_text(plot->svg, (rf_point){end.x + GUTTER_GAP, rows[i] + 4},
                    (rf_text_style){color, RF_START, RF_LABEL_FONT, 0, true},
                    label_of(lines[i]->look.label).fitted.text);
    }
}

static bool repeats_label(const rf_chart *chart, const rf_mark *mark) {
    for (const rf_mark *other = chart->first; other != mark; other = other->next)
        if (other->kind == mark->kind && other->look.label && other->count &&
            rf_point_distance(*other->points, *mark->points) == 0 &&
            strcmp(other->look.label, mark->look.label) == 0)
            return true;
    return false;
}

void rf_plot_labels(rf_plot *plot) {
    unsigned labels = 0;
    char letter = 'A';
    if (plot->gutter > 0)
        draw_gutter(plot);
    plot->legend.used = 0;
    for (const rf_mark *mark = plot->chart->first; mark && labels < MOST_LABELS;
         mark = mark->next) {
        if (!mark->look.label || !mark->count || (plot->gutter > 0 && is_level(mark)) ||
            repeats_label(plot->chart, mark))
            continue;
        labels++;
        name_mark(plot, mark, &letter);
    }
}
