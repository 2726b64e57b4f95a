#include "report/terminal.h"

#include "base/utf8.h"
#include "report/escape.h"

enum { NARROWEST_WRAP = 20 };

/* The sixteen basic colours, which follow the user's theme. */
static const char *const ANSI[] = {
    [RF_PLAIN] = NULL,  [RF_BOLD] = "1",   [RF_MUTED] = "2",   [RF_FAINT] = "2", [RF_BLUE] = "34",
    [RF_ORANGE] = "33", [RF_GREEN] = "32", [RF_PURPLE] = "35", [RF_CYAN] = "36", [RF_RED] = "31",
};

rf_color rf_series_color(size_t index) {
    return (rf_color)(RF_BLUE + index % (RF_RED - RF_BLUE + 1));
}

static void write_text(rf_terminal *terminal, rf_color color, rf_str text) {
    bool colored = terminal->color && ANSI[color] && rf_str_trim(text).length;
    if (colored)
        rf_buffer_printf(terminal->out, "\033[%sm", ANSI[color]);
    rf_escape_terminal(terminal->out, text);
    if (colored)
        rf_buffer_puts(terminal->out, "\033[0m");
}

void rf_terminal_printf(rf_terminal *terminal, rf_color color, const char *format, ...) {
    rf_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    rf_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    write_text(terminal, color, rf_buffer_str(&text));
    terminal->out->failed = terminal->out->failed || text.failed;
    rf_buffer_free(&text);
}

void rf_terminal_cell(rf_terminal *terminal, rf_color color, const char *text, size_t width,
                      bool align_right) {
    rf_str whole = rf_str_of(text), line = {text, strcspn(text, "\n")};
    rf_str shown = line.length <= width ? line : rf_str_fit(line, width);
    bool cut = shown.length < whole.length && width > 0;
    if (cut)
        shown = rf_str_fit(line, width - 1);
    size_t padding = width - rf_str_width(shown) - cut;
    rf_buffer_repeat(terminal->out, " ", align_right ? padding : 0);
    write_text(terminal, color, shown);
    if (cut)
        write_text(terminal, color, rf_str_of("…"));
    rf_buffer_repeat(terminal->out, " ", align_right ? 0 : padding);
}

/* A number stays on the line of its unit. */
static bool may_break_at(rf_str text, size_t at) {
    return text.data[at] == ' ' && !rf_is_digit(text.data[at - 1]);
}

rf_str rf_take_wrapped(rf_str *text, size_t width) {
    rf_str fitting = rf_str_fit(*text, width), line = fitting;
    size_t at = rf_str_find(fitting, "\n");
    if (at == RF_NOT_FOUND && fitting.length < text->length) {
        at = fitting.length;
        while (at > 0 && !may_break_at(*text, at))
            at--;
        for (size_t space = fitting.length; at == 0 && space > 0; space--)
            at = text->data[space] == ' ' ? space : 0;
        at = at ? at : RF_NOT_FOUND;
    }
    if (at != RF_NOT_FOUND)
        line.length = at;
    rf_str rest = rf_str_skip(*text, line.length + (at != RF_NOT_FOUND));
    if (rest.length == text->length && rest.length) {
        rf_utf8_take(&rest); /* a character wider than the column */
        line.length = text->length - rest.length;
    }
    while (rf_str_take(&rest, " "))
        continue;
    *text = rest;
    return line;
}

void rf_terminal_wrap(rf_terminal *terminal, rf_color color, const char *lead, const char *text) {
    size_t indent = rf_str_width(rf_str_of(lead));
    size_t width = indent + NARROWEST_WRAP < RF_COLUMNS ? RF_COLUMNS - indent : NARROWEST_WRAP;
    rf_str rest = rf_str_of(text), line;
    write_text(terminal, RF_PLAIN, rf_str_of(lead));
    if (!rest.length)
        rf_terminal_newline(terminal);
    for (bool first = true; rf_str_split(&rest, '\n', &line);) {
        bool is_code = rf_str_starts(line, " ");
        do {
            rf_buffer_repeat(terminal->out, " ", first ? 0 : indent);
            write_text(terminal, color, is_code ? line : rf_take_wrapped(&line, width));
            rf_terminal_newline(terminal);
            first = false;
        } while (!is_code && line.length);
    }
}

void rf_terminal_newline(rf_terminal *terminal) {
    rf_buffer *out = terminal->out;
    size_t length = out->length;
    while (length && out->data[length - 1] == ' ')
        length--;
    rf_buffer_truncate(out, length);
    rf_buffer_putc(out, '\n');
}
