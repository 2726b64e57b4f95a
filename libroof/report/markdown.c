#include "report/document.h"
#include "report/escape.h"

static const char *const ROLES[][2] = {
    [RF_ROLE_TITLE] = {"## ", ""},
    [RF_ROLE_HEADLINE] = {"**", "**"},
    [RF_ROLE_CAPTION] = {"### ", ""},
    [RF_ROLE_NOTE] = {"", ""},
    [RF_ROLE_ADVICE] = {"", ""},
    [RF_ROLE_ASIDE] = {"*", "*"},
    [RF_ROLE_WARNING] = {"> **Warning:** ", ""},
};

static void write_between(rf_buffer *out, const char *before, rf_str text, const char *after) {
    rf_buffer_puts(out, before);
    rf_escape_markdown(out, text);
    rf_buffer_puts(out, after);
}

/* The fence is longer than any run of backticks inside it. */
static void write_code(rf_buffer *out, rf_str code) {
    size_t fence = 3, run = 0;
    for (size_t i = 0; i < code.length; i++) {
        run = code.data[i] == '`' ? run + 1 : 0;
        fence = run >= fence ? run + 1 : fence;
    }
    rf_buffer_repeat(out, "`", fence);
    rf_buffer_putc(out, '\n');
    rf_escape_terminal(out, code);
    rf_buffer_puts(out, rf_str_ends(code, "\n") ? "" : "\n");
    rf_buffer_repeat(out, "`", fence);
    rf_buffer_puts(out, "\n\n");
}

/* `before` and `after` go around the first passage. */
static void write_prose(rf_buffer *out, const char *before, const char *text, const char *after) {
    rf_str rest = rf_str_of(text ? text : ""), passage;
    bool is_code = false;
    for (; rf_take_passage(&rest, &passage, &is_code); before = after = "") {
        if (is_code) {
            write_code(out, passage);
        } else {
            write_between(out, before, passage, after);
            rf_buffer_puts(out, "\n\n");
        }
    }
}

static void write_paragraph(rf_document *document, rf_role role, const char *text) {
    write_prose(document->out, ROLES[role][0], text, ROLES[role][1]);
}

static void write_fields(rf_document *document, const rf_shown_field *fields, size_t count) {
    rf_buffer_puts(document->out, "| | | |\n|---|---|---|\n");
    for (size_t i = 0; i < count; i++) {
        write_between(document->out, "| ", rf_str_of(fields[i].label), " ");
        write_between(document->out, "| ", rf_str_of(fields[i].value), " ");
        write_between(document->out, "| ", rf_str_of(fields[i].remark), " |\n");
    }
    rf_buffer_putc(document->out, '\n');
}

static void write_list(rf_document *document, const char *const *items, size_t count,
                       bool numbered) {
    for (size_t i = 0; i < count; i++)
        write_between(document->out,
                      numbered ? rf_arena_printf(&document->scratch, "%zu. ", i + 1) : "- ",
                      rf_str_trim(rf_str_of(items[i])), "\n");
    rf_buffer_putc(document->out, '\n');
}

static void write_table(rf_document *document, const rf_grid *grid) {
    for (size_t row = 0; row < grid->rows; row++) {
        for (size_t column = 0; column < grid->columns; column++)
            write_between(document->out, "| ", rf_str_of(rf_grid_cell(grid, row, column)), " ");
        rf_buffer_puts(document->out, "|\n");
        for (size_t column = 0; row == 0 && column < grid->columns; column++)
            rf_buffer_printf(document->out, "|---%s%s", grid->numeric[column] ? ":" : "",
                             column + 1 == grid->columns ? "|\n" : "");
    }
    rf_buffer_putc(document->out, '\n');
}

static void write_finding(rf_document *document, const rf_shown_finding *finding) {
    write_prose(document->out, rf_arena_printf(&document->scratch, "#### %zu. ", finding->rank),
                finding->heading, "");
    write_prose(document->out, "", finding->summary, "");
    write_prose(document->out, "*Evidence:* ", finding->evidence, "");
    write_prose(document->out, "*Advice:* ", finding->advice, "");
}

static void write_figure(rf_document *document, const rf_figure *figure) {
    if (figure->svg_only)
        return;
    rf_buffer drawing = {0};
    figure->kind->draw_text(figure, &(rf_terminal){&drawing, false});
    write_paragraph(document, RF_ROLE_CAPTION, figure->title);
    write_code(document->out, rf_buffer_str(&drawing));
    document->out->failed = document->out->failed || drawing.failed;
    rf_buffer_free(&drawing);
}

void rf_render_markdown(const roof_report *report, uint32_t flags, rf_buffer *out) {
    static const rf_markup markup = {write_paragraph, write_fields,  write_list,
                                     write_table,     write_finding, write_figure};
    rf_document_fit(report, &markup, flags, ROLES[RF_ROLE_WARNING][0], out);
    if (rf_str_ends(rf_buffer_str(out), "\n\n")) /* every block ends in a blank line */
        rf_buffer_truncate(out, out->length - 1);
}
