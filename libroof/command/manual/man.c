#include "command/manual/manual.h"

/* A line of running text in roff. */
static void write_text(rf_buffer *out, const char *text) {
    static const char *const ESCAPES[256] = {['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq"};
    for (bool line_starts = true; *text; line_starts = *text++ == '\n') {
        if (line_starts && (*text == '.' || *text == '\''))
            rf_buffer_puts(out, "\\&");
        if (ESCAPES[(unsigned char)*text])
            rf_buffer_puts(out, ESCAPES[(unsigned char)*text]);
        else
            rf_buffer_putc(out, *text);
    }
    rf_buffer_putc(out, '\n');
}

static void write_entry(rf_buffer *out, const char *term, const char *text) {
    rf_buffer_puts(out, ".TP\n.B\n");
    write_text(out, term);
    write_text(out, text);
}

static void write_options(rf_buffer *out, const rf_cmd_option *option) {
    char synopsis[RF_CMD_SYNOPSIS_SIZE];
    for (; option && option->name; option++)
        write_entry(out, rf_cmd_option_synopsis(option, synopsis), option->help);
}

static void write_command(rf_buffer *out, const rf_command *command) {
    rf_buffer_printf(out, ".SS roofcalc %s %s\n", command->name,
                     command->operands ? command->operands : "");
    write_text(out, command->description);
    write_options(out, command->options);
    rf_buffer_puts(out, ".PP\nExamples:\n");
    for (const rf_cmd_example *example = command->examples; example->command; example++)
        write_entry(out, example->command, example->purpose);
}

void rf_cmd_write_man_page(rf_buffer *out) {
    rf_buffer_printf(
        out,
        ".TH ROOFCALC 1 \"\" \"roofcalc %s\" \"User Commands\"\n.nh\n.ad l\n"
        ".SH NAME\nroofcalc \\- %s\n"
        ".SH SYNOPSIS\n.B roofcalc\n.RI [ COMMAND \"] [\" OPTION ]...\n"
        ".SH OPTIONS\nWith no command, the command is roofline. Every command takes these:\n",
        roof_version(), rf_cmd_tagline);
    write_options(out, rf_cmd_common_options);
    rf_buffer_puts(out, ".SH COMMANDS\n");
    for (size_t i = 0; i < rf_command_count; i++)
        write_command(out, rf_commands[i]);
    rf_buffer_puts(out, ".SH CONVENTIONS\n");
    for (const rf_cmd_topic *topic = rf_cmd_topics; topic->title; topic++)
        write_entry(out, topic->title, topic->text);
}
