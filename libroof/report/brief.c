/* Fits a brief answer into its lines. */
#include "report/document.h"

enum { BRIEF_LINES = 12, WARNING_LINES = 3, WARNING_COLUMNS = 200 };

const char *rf_brief_warning(rf_arena *arena, const roof_value *warnings) {
    rf_str whole = rf_str_of(warnings->items[0]->text), shown = rf_str_fit(whole, WARNING_COLUMNS);
    const char *ending = "";
    /* The last sentence or clause that fits ends it, or failing that the last word. */
    for (size_t at = shown.length; shown.length < whole.length && at-- > 1 && !*ending;)
        if (shown.data[at] == ' ' && strchr(".;", shown.data[at - 1])) {
            shown.length = at - 1;
            ending = shown.data[at - 1] == '.' ? "." : "; …";
        }
    if (shown.length < whole.length && !*ending) {
        while (shown.length > WARNING_COLUMNS / 2 && whole.data[shown.length] != ' ')
            shown.length--;
        shown = rf_str_fit(whole, rf_str_width(shown));
        ending = " …";
    }
    const char *others =
        warnings->count == 1
            ? ""
            : rf_arena_printf(arena, " (the first of %zu warnings)", (size_t)warnings->count);
    return rf_arena_printf(arena, "%.*s%s%s", RF_STR_ARGS(shown), ending, others);
}

/* The bytes of the first `count` lines. */
static size_t length_of_lines(rf_str text, size_t count) {
    rf_str rest = text, line;
    while (count-- && rf_str_split(&rest, '\n', &line))
        continue;
    return text.length - rest.length;
}

static bool fits(rf_str text) {
    return !rf_str_trim(rf_str_skip(text, length_of_lines(text, BRIEF_LINES))).length;
}

/* Drops blank lines, and then the end of what comes before the warning. */
static void write_clipped(rf_str text, const char *warning_lead, rf_buffer *out) {
    char start[32];
    rf_format(start, sizeof start, "\n%s", warning_lead);
    size_t at = rf_str_find(text, start), lines = 0;
    rf_str warning = at == RF_NOT_FOUND ? rf_str_of("") : rf_str_skip(text, at + 1), line;
    warning = rf_str_head(warning, length_of_lines(warning, WARNING_LINES));
    for (rf_str rest = warning; rf_str_split(&rest, '\n', &line);)
        lines += line.length > 0;
    for (rf_str rest = rf_str_head(text, at); rf_str_split(&rest, '\n', &line);) {
        if (!line.length)
            continue;
        if (++lines == BRIEF_LINES && rf_str_trim(rest).length) {
            rf_buffer_puts(out, "(The full answer has the rest.)\n");
            break;
        }
        rf_buffer_printf(out, "%.*s\n", RF_STR_ARGS(line));
    }
    rf_buffer_add(out, warning);
}

void rf_document_fit(const roof_report *report, const rf_markup *markup, uint32_t flags,
                     const char *warning_lead, rf_buffer *out) {
    rf_document_write(report, markup, flags, out);
    if (!(flags & ROOF_RENDER_BRIEF) || fits(rf_buffer_str(out)))
        return;
    rf_buffer terse = {0};
    rf_document_write(report, markup, flags | RF_RENDER_TERSE, &terse);
    rf_buffer_truncate(out, 0);
    if (fits(rf_buffer_str(&terse)))
        rf_buffer_add(out, rf_buffer_str(&terse));
    else
        write_clipped(rf_buffer_str(&terse), warning_lead, out);
    out->failed = out->failed || terse.failed;
    rf_buffer_free(&terse);
}
