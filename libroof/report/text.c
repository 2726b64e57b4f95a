#include "report/document.h"
#include "report/text_table.h"

/* A longer value would push every remark off the line, so its own follows it in brackets. */
enum { WIDEST_ALIGNED_VALUE = 24 };

static const struct {
    const char *lead;
    rf_color color;
    bool joins_previous, joins_next;
} ROLES[] = {
    [RF_ROLE_TITLE] = {"", RF_CYAN, false, true},
    [RF_ROLE_HEADLINE] = {"", RF_BOLD, false, false},
    [RF_ROLE_ADVICE] = {"", RF_PLAIN, false, false},
    [RF_ROLE_CAPTION] = {"", RF_BOLD, false, true},
    [RF_ROLE_NOTE] = {"", RF_PLAIN, false, false},
    [RF_ROLE_ASIDE] = {"  ", RF_MUTED, true, false},
    [RF_ROLE_WARNING] = {"Warning: ", RF_ORANGE, false, false},
};

/* Blocks are a blank line apart. */
static rf_terminal open_block(rf_document *document) {
    if (!document->attached)
        rf_buffer_putc(document->out, '\n');
    document->attached = false;
    return (rf_terminal){document->out, document->flags & ROOF_RENDER_COLOR};
}

static void write_paragraph(rf_document *document, rf_role role, const char *text) {
    document->attached = document->attached || ROLES[role].joins_previous;
    rf_terminal terminal = open_block(document);
    rf_terminal_wrap(&terminal, ROLES[role].color, ROLES[role].lead, text);
    document->attached = ROLES[role].joins_next;
}

static size_t width_of(const char *text) {
    return rf_str_width(rf_str_of(text));
}

static const char *padded(rf_document *document, const char *before, const char *text,
                          size_t width) {
    return rf_arena_printf(&document->scratch, "%s%s%*s  ", before, text,
                           (int)(width - width_of(text)), "");
}

static void write_fields(rf_document *document, const rf_shown_field *fields, size_t count) {
    rf_terminal terminal = open_block(document);
    size_t label_width = 0, value_width = 0;
    for (const rf_shown_field *field = fields; field < fields + count; field++) {
        size_t label = width_of(field->label), value = width_of(field->value);
        label_width = label > label_width ? label : label_width;
        if (value > value_width && value <= WIDEST_ALIGNED_VALUE)
            value_width = value;
    }
    for (const rf_shown_field *field = fields; field < fields + count; field++) {
        const char *lead = padded(document, "  ", field->label, label_width);
        if (!*field->remark)
            rf_terminal_wrap(&terminal, RF_PLAIN, lead, field->value);
        else if (width_of(field->value) <= value_width)
            rf_terminal_wrap(&terminal, RF_MUTED, padded(document, lead, field->value, value_width),
                             field->remark);
        else
            rf_terminal_wrap(
                &terminal, RF_PLAIN, lead,
                rf_arena_printf(&document->scratch, "%s (%s)", field->value, field->remark));
    }
}

static void write_list(rf_document *document, const char *const *items, size_t count,
                       bool numbered) {
    rf_terminal terminal = open_block(document);
    for (size_t i = 0; i < count; i++)
        rf_terminal_wrap(&terminal, RF_PLAIN,
                         numbered ? rf_arena_printf(&document->scratch, "%3zu. ", i + 1) : "  - ",
                         items[i]);
}

static void write_table(rf_document *document, const rf_grid *grid) {
    rf_terminal terminal = open_block(document);
    rf_text_table(&terminal, grid);
}

static void write_finding(rf_document *document, const rf_shown_finding *finding) {
    rf_terminal terminal = open_block(document);
    const char *parts[][2] = {{"     ", finding->summary},
                              {"     Evidence: ", finding->evidence},
                              {"     Advice:   ", finding->advice}};
    rf_terminal_wrap(&terminal, RF_BOLD,
                     rf_arena_printf(&document->scratch, "%3zu. ", finding->rank),
                     finding->heading);
    for (size_t i = 0; i < RF_COUNT(parts); i++)
        if (parts[i][1] && *parts[i][1])
            rf_terminal_wrap(&terminal, RF_PLAIN, parts[i][0], parts[i][1]);
}

static void write_figure(rf_document *document, const rf_figure *figure) {
    if (figure->svg_only)
        return;
    if (*figure->title)
        write_paragraph(document, RF_ROLE_CAPTION, figure->title);
    rf_terminal terminal = open_block(document);
    figure->kind->draw_text(figure, &terminal);
}

void rf_render_text(const roof_report *report, uint32_t flags, rf_buffer *out) {
    static const rf_markup markup = {write_paragraph, write_fields,  write_list,
                                     write_table,     write_finding, write_figure};
    rf_document_fit(report, &markup, flags, ROLES[RF_ROLE_WARNING].lead, out);
}
