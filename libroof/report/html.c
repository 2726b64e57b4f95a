/* One self-contained page: no script, and nothing fetched. */
#include "report/html.h"

#include "report/document.h"
#include "report/escape.h"

enum { TAB_COLUMNS = 80, PHONE_COLUMNS = 46, CELL_GAP = 2, SHORT_CELL = 24 };

static const unsigned char THEME[] = {
#include "report/theme.css.inc"
};

static const unsigned char STYLE[] = {
#include "report/page.css.inc"
};

static const char *const ROLES[][2] = {
    [RF_ROLE_TITLE] = {"<h2>", "</h2>\n"},
    [RF_ROLE_HEADLINE] = {"<p class=\"headline\">", "</p>\n"},
    [RF_ROLE_ADVICE] = {"<p class=\"advice\">", "</p>\n"},
    [RF_ROLE_CAPTION] = {"<h3>", "</h3>\n"},
    [RF_ROLE_NOTE] = {"<p>", "</p>\n"},
    [RF_ROLE_ASIDE] = {"<p class=\"aside\">", "</p>\n"},
    [RF_ROLE_WARNING] = {"<p class=\"warning\">", "</p>\n"},
};

static void write_between(rf_buffer *out, const char *before, rf_str text, const char *after) {
    rf_buffer_puts(out, before);
    rf_escape_xml(out, text);
    rf_buffer_puts(out, after);
}

/* Messages mark a command with backticks. */
static void write_marked(rf_buffer *out, rf_str text) {
    for (;;) {
        size_t open = rf_str_find(text, "`");
        size_t length = open == RF_NOT_FOUND ? open : rf_str_find(rf_str_skip(text, open + 1), "`");
        if (length == RF_NOT_FOUND)
            break;
        rf_escape_xml(out, rf_str_head(text, open));
        write_between(out, "<code>", rf_str_head(rf_str_skip(text, open + 1), length), "</code>");
        text = rf_str_skip(text, open + length + 2);
    }
    rf_escape_xml(out, text);
}

/* Without the indent that marks it as code. */
static void write_code(rf_buffer *out, rf_str code) {
    rf_str indent = rf_str_head(code, strspn(code.data, " ")), line;
    while (rf_str_split(&code, '\n', &line)) {
        for (size_t i = 0; i < indent.length; i++)
            rf_str_take(&line, " ");
        rf_escape_xml(out, line);
        rf_buffer_puts(out, code.length ? "\n" : "");
    }
}

/* `before` and `after` go around the first passage, and around each of a headline's. */
static void write_prose(rf_buffer *out, const char *before, const char *text, const char *after) {
    const char *later = before == ROLES[RF_ROLE_HEADLINE][0] ? before : "<p>";
    rf_str rest = rf_str_of(text ? text : ""), passage;
    bool is_code = false;
    for (; rf_take_passage(&rest, &passage, &is_code); before = later, after = "</p>\n") {
        rf_buffer_puts(out, is_code ? "<pre>" : before);
        (is_code ? write_code : write_marked)(out, passage);
        rf_buffer_puts(out, is_code ? "</pre>\n" : after);
    }
}

static void write_paragraph(rf_document *document, rf_role role, const char *text) {
    write_prose(document->out, ROLES[role][0], text, ROLES[role][1]);
}

static void write_fields(rf_document *document, const rf_shown_field *fields, size_t count) {
    rf_buffer *out = document->out;
    rf_buffer_puts(out, "<div class=\"scroll\"><table class=\"fields\">\n");
    for (size_t i = 0; i < count; i++) {
        write_between(out, "<tr><th scope=\"row\">", rf_str_of(fields[i].label), "</th>");
        write_between(out, "<td>", rf_str_of(fields[i].value), "</td>");
        write_between(out, "<td class=\"remark\">", rf_str_of(fields[i].remark), "</td></tr>\n");
    }
    rf_buffer_puts(out, "</table></div>\n");
}

static void write_list(rf_document *document, const char *const *items, size_t count,
                       bool numbered) {
    rf_buffer_puts(document->out, numbered ? "<ol>\n" : "<ul>\n");
    for (size_t i = 0; i < count; i++) {
        rf_buffer_puts(document->out, "<li>");
        write_prose(document->out, "", items[i], "");
        rf_buffer_puts(document->out, "</li>\n");
    }
    rf_buffer_puts(document->out, numbered ? "</ol>\n" : "</ul>\n");
}

/* Whether it is too wide for a phone, even with its headings wrapped. */
static bool is_wide(const rf_grid *grid) {
    size_t total = 0;
    for (size_t column = 0; column < grid->columns; column++) {
        size_t widest = 0;
        rf_str heading = rf_str_of(rf_grid_cell(grid, 0, column)), word;
        while (rf_str_word(&heading, &word))
            widest = word.length > widest ? word.length : widest;
        for (size_t row = 1; row < grid->rows; row++) {
            size_t width = rf_str_width(rf_str_of(rf_grid_cell(grid, row, column)));
            widest = width > widest ? width : widest;
        }
        total += widest + CELL_GAP;
    }
    return total > PHONE_COLUMNS;
}

/* On a phone a wide table becomes a card for each row, where a cell needs its column's name. */
static void write_cell(rf_buffer *out, const rf_grid *grid, size_t row, size_t column, bool wide) {
    rf_str text = rf_str_of(rf_grid_cell(grid, row, column));
    rf_buffer_puts(out, row ? "<td" : "<th scope=\"col\"");
    if (row && wide)
        write_between(out, " data-label=\"", rf_str_of(rf_grid_cell(grid, 0, column)), "\"");
    write_between(out,
                  grid->numeric[column]             ? " class=\"number\">"
                  : rf_str_width(text) > SHORT_CELL ? " class=\"long\">"
                                                    : ">",
                  text, row ? "</td>" : "</th>");
}

static void write_table(rf_document *document, const rf_grid *grid) {
    rf_buffer *out = document->out;
    bool wide = is_wide(grid);
    rf_buffer_printf(out, "<div class=\"scroll\"><table%s>\n", wide ? " class=\"wide\"" : "");
    for (size_t row = 0; row < grid->rows; row++) {
        rf_buffer_puts(out, "<tr>");
        for (size_t column = 0; column < grid->columns; column++)
            write_cell(out, grid, row, column, wide);
        rf_buffer_puts(out, "</tr>\n");
    }
    rf_buffer_puts(out, "</table></div>\n");
}

static void write_finding(rf_document *document, const rf_shown_finding *finding) {
    rf_buffer *out = document->out;
    rf_buffer_printf(out, "<div class=\"finding\"><h4>%zu. ", finding->rank);
    write_between(out, "", rf_str_of(finding->heading), "</h4>\n");
    write_prose(out, "<p>", finding->summary, "</p>\n");
    write_prose(out, "<p><em>Evidence:</em> ", finding->evidence, "</p>\n");
    write_prose(out, "<p><em>Advice:</em> ", finding->advice, "</p>\n");
    rf_buffer_puts(out, "</div>\n");
}

static void write_figure(rf_document *document, const rf_figure *figure) {
    rf_figure_html(figure, document->out);
}

void rf_html_open(rf_buffer *out, const char *title, rf_str style) {
    rf_buffer_puts(out,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    write_between(out, "<title>", rf_str_of(title), "</title>\n<style>\n");
    rf_buffer_add(out, (rf_str){(const char *)THEME, sizeof THEME});
    rf_buffer_add(out, style);
    rf_buffer_puts(out, "</style>\n</head>\n<body>\n");
}

void rf_render_html(const roof_report *report, uint32_t flags, rf_buffer *out) {
    static const rf_markup markup = {write_paragraph, write_fields,  write_list,
                                     write_table,     write_finding, write_figure};
    const char *title = rf_details_of(report->summary)->title;
    title = title ? title : rf_details_of(rf_first_shown(report))->title;
    char tab[4 * TAB_COLUMNS + 64];
    rf_format(tab, sizeof tab, "%.*s%sroofcalc %s",
              RF_STR_ARGS(rf_str_fit(rf_str_of(title ? title : ""), TAB_COLUMNS)),
              title ? " · " : "", report->command);
    rf_html_open(out, tab, (rf_str){(const char *)STYLE, sizeof STYLE});
    rf_buffer_puts(out, "<main class=\"report\">\n");
    rf_document_write(report, &markup, flags, out);
    rf_buffer_printf(out, "<footer>roofcalc %s</footer>\n</main>\n</body>\n</html>\n",
                     report->command);
}
