/* The picture of a run. Time is cut into a fixed number of slices, so its size does not depend on
 * the number of events. The terminal has a row for each kind of work, and SVG one for each stream.
 */
#include "timeline/sections.h"

#include "report/chart_data.h"

enum {
    TEXT_SLICES = 80,
    TEXT_LABEL = 17,
    SVG_SLICES = 660,
    SVG_LEFT = 125,
    SVG_ROW = 22,
    THREAD_ROWS = 4,
    STREAM_ROWS = 16,
    MOST_ROWS = THREAD_ROWS + STREAM_ROWS,
    LEVELS = 4,
};

/* What a part of the picture shows, which sets its colour and its letter. */
typedef enum ink {
    KERNEL,
    COLLECTIVE,
    COPY_IN,
    COPY_OUT,
    COPY_OTHER,
    CALL_LAUNCH,
    CALL_COPY,
    CALL_SYNC,
    CALL_ALLOCATE,
    CALL_OTHER,
    INK_COUNT
} ink;

static const struct {
    const char *label, *letter;
    rf_color color;
} inks[INK_COUNT] = {
    [KERNEL] = {"kernel or launch", NULL, RF_BLUE},
    [COLLECTIVE] = {NULL, NULL, RF_ORANGE},
    [COPY_IN] = {"copy in", NULL, RF_GREEN},
    [COPY_OUT] = {"copy out", NULL, RF_PURPLE},
    [COPY_OTHER] = {"other copy or copy call", NULL, RF_CYAN},
    [CALL_LAUNCH] = {NULL, "l", RF_BLUE},
    [CALL_COPY] = {NULL, "c", RF_CYAN},
    [CALL_SYNC] = {"synchronise or collective", "s", RF_ORANGE},
    [CALL_ALLOCATE] = {"allocate", "a", RF_RED},
    [CALL_OTHER] = {"other call", "o", RF_MUTED},
};

static const ink ink_of_purpose[RF_PURPOSE_COUNT] = {
    [RF_CALL_OTHER] = CALL_OTHER,       [RF_CALL_LAUNCH] = CALL_LAUNCH,
    [RF_CALL_COPY] = CALL_COPY,         [RF_CALL_SYNC] = CALL_SYNC,
    [RF_CALL_ALLOCATE] = CALL_ALLOCATE, [RF_CALL_FREE] = CALL_ALLOCATE,
    [RF_CALL_SETUP] = CALL_OTHER,
};

static ink ink_of_work(rf_work work) {
    if (!rf_work_is_copy(work))
        return work == RF_WORK_COLLECTIVE ? COLLECTIVE : KERNEL;
    if (!rf_works[work].crosses_link)
        return COPY_OTHER;
    return work == RF_WORK_H2D || work == RF_WORK_MANAGED_H2D ? COPY_IN : COPY_OUT;
}

/* What fills most of a slice, and how full it is, from 0 to LEVELS. */
typedef struct slice {
    uint8_t ink, level;
} slice;

typedef struct row {
    const char *label;
    slice slices[SVG_SLICES];
} row;

typedef struct rows {
    row items[MOST_ROWS];
    size_t count;
} rows;

typedef struct strip {
    rf_figure figure;
    double span;
    rows text, svg;
} strip;

/* The share of each slice that each ink covers, while a set of rows is being made. */
typedef struct canvas {
    rf_interval interval;
    int slices;
    double scale; /* slices a nanosecond */
    float cover[MOST_ROWS][SVG_SLICES][INK_COUNT];
} canvas;

static void cut_into(canvas *sheet, int slices) {
    sheet->slices = slices;
    sheet->scale = slices / (double)(sheet->interval.end - sheet->interval.start);
}

static void paint(canvas *sheet, size_t line, ink color, rf_interval time) {
    if (rf_shared_time(time, sheet->interval) == 0)
        return;
    int64_t start = time.start - sheet->interval.start;
    double from = start > 0 ? (double)start * sheet->scale : 0;
    double to = (double)(time.end - sheet->interval.start) * sheet->scale;
    for (int i = (int)from; i < to && i < sheet->slices; i++) {
        double left = from > i ? from : i, right = i + 1;
        sheet->cover[line][i][color] += (float)((to < right ? to : right) - left);
    }
}

/* Appends the rows that have a label, and clears the canvas. */
static void append_rows(canvas *sheet, const char *const *labels, size_t count, rows *out) {
    for (size_t line = 0; line < count; line++) {
        if (!labels[line])
            continue;
        row *made = &out->items[out->count++];
        made->label = labels[line];
        for (int i = 0; i < sheet->slices; i++) {
            const float *cover = sheet->cover[line][i];
            float full = 0;
            for (size_t color = 0; color < INK_COUNT; color++) {
                full += cover[color];
                if (cover[color] > cover[made->slices[i].ink])
                    made->slices[i].ink = (uint8_t)color;
            }
            made->slices[i].level =
                (uint8_t)(full > 0 ? fmax(1, fmin(LEVELS, roundf(full * LEVELS))) : 0);
        }
    }
    memset(sheet->cover, 0, sizeof sheet->cover);
}

/* Gives rows to threads or streams as they turn up. The last row takes all that are left over. */
typedef struct row_owners {
    size_t lanes[STREAM_ROWS], count, most;
    const char *labels[STREAM_ROWS];
} row_owners;

/* The lane's row, whose label is NULL if it is new. */
static size_t row_for(row_owners *owners, size_t lane, const char *overflow) {
    for (size_t i = 0; i < owners->count; i++)
        if (owners->lanes[i] == lane)
            return i;
    if (owners->count == owners->most) {
        owners->labels[owners->most - 1] = overflow;
        return owners->most - 1;
    }
    owners->lanes[owners->count] = lane;
    return owners->count++;
}

static void draw_calls(const rf_page *page, canvas *sheet, size_t most, rows *out) {
    const rf_host *host = page->usage->host;
    row_owners owners = {.most = most};
    for (size_t i = 0; page->usage->idle.explained && i < host->count; i++) {
        const rf_call *call = &host->calls[i];
        if (page->usage->thread_roles[call->thread] != RF_THREAD_SUBMITS ||
            rf_shared_time(call->time, sheet->interval) == 0)
            continue;
        size_t line = row_for(&owners, call->thread, most > 1 ? "Other threads" : "CUDA calls");
        uint32_t id = owners.labels[line] ? 0 : rf_thread_at(host->run, call->thread).id;
        if (!owners.labels[line])
            owners.labels[line] =
                id && most > 1 ? rf_phrase(page->section, "Thread %u", id) : "CUDA calls";
        paint(sheet, line, ink_of_purpose[rf_call_purpose(host, call)], call->time);
    }
    append_rows(sheet, owners.labels, owners.count, out);
}

static void draw_kinds(const rf_usage *usage, canvas *sheet, rows *out) {
    const char *labels[RF_WORK_COUNT] = {NULL};
    rf_union covered[RF_WORK_COUNT];
    for (size_t i = 0; i < RF_WORK_COUNT; i++)
        covered[i] = rf_union_init();
    for (size_t i = 0; i < usage->activity_count; i++) {
        rf_work work = usage->activities[i].work;
        labels[work] = rf_works[work].label;
        paint(sheet, work, ink_of_work(work),
              rf_union_add(&covered[work], usage->activities[i].time));
    }
    append_rows(sheet, labels, RF_WORK_COUNT, out);
}

static void draw_streams(const rf_page *page, canvas *sheet, rows *out) {
    const rf_usage *usage = page->usage;
    row_owners owners = {.most = STREAM_ROWS};
    rf_union covered[STREAM_ROWS];
    for (size_t i = 0; i < STREAM_ROWS; i++)
        covered[i] = rf_union_init();
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_activity *activity = &usage->activities[i];
        size_t line = row_for(&owners, activity->stream, "Other streams");
        uint32_t id = rf_stream_at(usage->host->run, activity->stream).id;
        if (!owners.labels[line])
            owners.labels[line] = id ? rf_phrase(page->section, "Stream %u", id) : "No stream";
        paint(sheet, line, ink_of_work(activity->work),
              rf_union_add(&covered[line], activity->time));
    }
    append_rows(sheet, owners.labels, owners.count, out);
}

static void draw_text(const rf_figure *figure, rf_terminal *terminal) {
    static const char *const shades[LEVELS + 1] = {"·", "░", "▒", "▓", "█"};
    const strip *picture = (const strip *)figure;
    bool has_calls = false;
    for (const row *line = picture->text.items; line < picture->text.items + picture->text.count;
         line++) {
        rf_terminal_cell(terminal, RF_PLAIN, line->label, TEXT_LABEL, false);
        for (const slice *at = line->slices; at < line->slices + TEXT_SLICES; at++) {
            const char *letter = at->level ? inks[at->ink].letter : NULL;
            has_calls = has_calls || letter;
            rf_terminal_printf(terminal, at->level ? inks[at->ink].color : RF_FAINT, "%s",
                               letter ? letter : shades[at->level]);
        }
        rf_terminal_newline(terminal);
    }
    rf_terminal_cell(terminal, RF_MUTED, "", TEXT_LABEL, false);
    rf_terminal_cell(terminal, RF_MUTED, "0", TEXT_SLICES / 2, false);
    rf_terminal_cell(terminal, RF_MUTED, RF_SHOW(picture->span, SECONDS), TEXT_SLICES / 2, true);
    rf_terminal_newline(terminal);
    rf_terminal_cell(terminal, RF_MUTED, "", TEXT_LABEL, false);
    rf_terminal_printf(terminal, RF_MUTED, "%s░▒▓█ how busy",
                       has_calls ? "l launch  c copy  s synchronise  a allocate  o other  " : "");
    rf_terminal_newline(terminal);
}

/* A bar's height tells how full its slices are. */
static void draw_svg_row(const row *line, rf_box box, rf_buffer *svg) {
    double scale = box.width / SVG_SLICES;
    rf_svg_rect(svg, box, RF_FAINT, 0.35, NULL);
    for (size_t i = 0, end = 0; i < SVG_SLICES; i = end) {
        slice first = line->slices[i];
        while (end < SVG_SLICES && line->slices[end].level == first.level &&
               line->slices[end].ink == first.ink)
            end++;
        double filled = box.height * first.level / LEVELS;
        if (first.level > 0)
            rf_svg_rect(svg,
                        (rf_box){box.x + scale * (double)i, box.y + box.height - filled,
                                 scale * (double)(end - i), filled},
                        inks[first.ink].color, 1, NULL);
    }
}

static void draw_svg_axis(const strip *picture, rf_box box, rf_buffer *svg) {
    rf_axis axis = {.high = picture->span};
    double ticks[RF_MOST_TICKS];
    size_t count = rf_axis_ticks(&axis, (size_t)(box.width / 66) + 1, ticks);
    for (size_t i = 0; i < count; i++) {
        double along = box.width * ticks[i] / picture->span, x = box.x + along;
        rf_text_style style = {RF_MUTED, i == 0 ? RF_START : RF_MIDDLE, 12};
        style.anchor = along > box.width - 25 ? RF_END : style.anchor;
        rf_svg_line(svg, (rf_point){x, box.y}, (rf_point){x, box.y + 4},
                    (rf_stroke){RF_MUTED, 1, false});
        rf_svg_text(svg, (rf_point){x, box.y + 18}, style, i ? RF_SHOW(ticks[i], SECONDS) : "0");
    }
}

/* A row's name stands to its left, or on a phone above it. */
static double draw_svg(const rf_figure *figure, rf_buffer *svg, double width) {
    const strip *picture = (const strip *)figure;
    bool narrow = width < RF_SVG_WIDTH;
    rf_box box = {narrow ? 0 : SVG_LEFT, 4, narrow ? width : SVG_SLICES, SVG_ROW - 6};
    for (const row *line = picture->svg.items; line < picture->svg.items + picture->svg.count;
         line++) {
        rf_svg_text(svg, (rf_point){narrow ? 0 : box.x - 8, box.y + (narrow ? 11 : 13)},
                    (rf_text_style){.anchor = narrow ? RF_START : RF_END}, line->label);
        box.y += narrow ? 16 : 0;
        draw_svg_row(line, box, svg);
        box.y += SVG_ROW;
    }
    box.y -= 4;
    draw_svg_axis(picture, box, svg);
    rf_legend legend = {box.x, width, box.y + 26};
    for (size_t color = 0; color < INK_COUNT; color++)
        if (inks[color].label)
            rf_svg_rect(svg, rf_legend_add(&legend, svg, 12, inks[color].label), inks[color].color,
                        1, NULL);
    return legend.bottom + 4;
}

void rf_page_strip(const rf_page *page) {
    static const rf_figure_kind kind = {draw_text, draw_svg};
    const rf_usage *usage = page->usage;
    if (!(usage->span > 0))
        return;
    const char *title = rf_phrase(page->section, "Timeline of GPU %u, from %.6f s", usage->gpu->id,
                                  rf_seconds(usage->interval.start));
    strip *picture = rf_figure_add(page->section, &kind, sizeof *picture, title);
    canvas *sheet = calloc(1, sizeof *sheet);
    if (picture && sheet) {
        picture->span = usage->span;
        sheet->interval = usage->interval;
        cut_into(sheet, TEXT_SLICES);
        draw_calls(page, sheet, 1, &picture->text);
        draw_kinds(usage, sheet, &picture->text);
        cut_into(sheet, SVG_SLICES);
        draw_calls(page, sheet, THREAD_ROWS, &picture->svg);
        draw_streams(page, sheet, &picture->svg);
    } else {
        rf_report_out_of_memory(page->report);
    }
    free(sheet);
}
