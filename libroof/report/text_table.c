#include "report/text_table.h"

enum { GAP = 2, NARROWEST_TEXT = 18, MOST_CELL_LINES = 4, CELL_BYTES = 4 * RF_COLUMNS + 1 };

typedef struct column {
    size_t index;
    size_t width, widest_cell, least;
} column;

typedef struct column_set {
    column columns[RF_GRID_MAX_COLUMNS];
    size_t count;
} column_set;

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static column measure(const rf_grid *grid, size_t index) {
    rf_str header = rf_str_of(rf_grid_cell(grid, 0, index)), rest = header, word;
    size_t widest_word = 1, widest_cell = 0;
    while (rf_str_word(&rest, &word))
        widest_word = larger(widest_word, rf_str_width(word));
    for (size_t row = 1; row < grid->rows; row++)
        widest_cell = larger(widest_cell, rf_str_width(rf_str_of(rf_grid_cell(grid, row, index))));
    if (grid->clipped_to[index])
        widest_cell = smaller(widest_cell, grid->clipped_to[index]);
    size_t width = smaller(larger(widest_cell, larger(rf_str_width(header), 1)), RF_COLUMNS);
    return (column){index, width, larger(widest_cell, widest_word),
                    smaller(larger(widest_cell, widest_word), NARROWEST_TEXT)};
}

/* Headers wrap before any cell does; then the widest column gives way. */
static column *next_to_narrow(column_set *set) {
    column *best = NULL;
    size_t best_urge = 0;
    for (column *c = set->columns; c < set->columns + set->count; c++) {
        size_t urge = c->width > c->widest_cell ? RF_COLUMNS + c->width - c->widest_cell : c->width;
        if (c->width > c->least && urge > best_urge) {
            best = c;
            best_urge = urge;
        }
    }
    return best;
}

static void narrow_to_fit(column_set *set) {
    size_t total = 0;
    for (size_t i = 0; i < set->count; i++)
        total += GAP + set->columns[i].width;
    for (column *c = NULL; total > RF_COLUMNS && (c = next_to_narrow(set)); total--)
        c->width--;
}

static void write_row(rf_terminal *terminal, const rf_grid *grid, const column_set *set,
                      size_t row) {
    rf_str rests[RF_GRID_MAX_COLUMNS];
    for (size_t i = 0; i < set->count; i++)
        rests[i] = rf_str_of(rf_grid_cell(grid, row, set->columns[i].index));
    bool more = true;
    for (size_t line = 1; more && line <= MOST_CELL_LINES; line++) {
        more = false;
        for (size_t i = 0; i < set->count; i++) {
            const column *c = &set->columns[i];
            rf_str part = rests[i];
            bool is_short = part.length <= c->width && !memchr(part.data, '\n', part.length);
            if (!is_short && line < MOST_CELL_LINES && !(row && grid->clipped_to[c->index]))
                part = rf_take_wrapped(&rests[i], c->width);
            else
                rests[i].length = 0;
            char text[CELL_BYTES];
            part = rf_str_head(part, sizeof text - 1);
            memcpy(text, part.data, part.length);
            text[part.length] = '\0';
            rf_buffer_repeat(terminal->out, " ", GAP);
            rf_terminal_cell(terminal, row ? RF_PLAIN : RF_MUTED, text, c->width,
                             grid->numeric[c->index]);
            more = more || rests[i].length;
        }
        rf_terminal_newline(terminal);
    }
}

void rf_text_table(rf_terminal *terminal, const rf_grid *grid) {
    size_t next = 1;
    do {
        column_set set = {{measure(grid, 0)}, 1};
        size_t least = GAP + set.columns[0].least;
        if (next > 1)
            rf_terminal_newline(terminal);
        for (; next < grid->columns; next++) {
            column candidate = measure(grid, next);
            least += GAP + candidate.least;
            if (least > RF_COLUMNS)
                break;
            set.columns[set.count++] = candidate;
        }
        narrow_to_fit(&set);
        for (size_t row = 0; row < grid->rows; row++)
            write_row(terminal, grid, &set, row);
    } while (next < grid->columns);
}
