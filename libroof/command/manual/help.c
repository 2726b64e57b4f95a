#include "command/manual/manual.h"

#include "base/number.h"

enum { COLUMNS = 100, OPTION_COLUMN = 32, COMMAND_COLUMN = 13 };

const char rf_cmd_tagline[] =
    "what limits a GPU kernel, what to do about it, and how much it can gain";

const rf_cmd_topic rf_cmd_topics[] = {
    {"Numbers",
     "Type them as you would say them: 2e9, 2G, 2,000,000, 8GB, 48KiB, 1.5TFLOP, 142.5us, 85%, "
     "2*4096^3. A kB is 1000 bytes and a KiB is 1024, but for shared memory both mean 1024. A time "
     "needs its unit. The shape of a block or a grid is written as 256 or 32x8."},
    {"Files",
     "A file is recognised by its content, whatever its name. Give - to read standard input."},
    {"Environment", "ROOFCALC_DEVICE is the device when none is given. ROOFCALC_DEVICE_PATH lists "
                    "folders of your own device files, with colons between them. NO_COLOR turns "
                    "colour off."},
    {"Exit status", "The status is 0 after an answer, and 1 if a test of --require failed. It is 2 "
                    "after bad usage or input, with one message on standard error."},
    {0},
};

static void start_line(rf_buffer *out, size_t indent) {
    rf_buffer_printf(out, "\n%*s", (int)indent, "");
}

/* Prints `text` from `column` on, wrapped to that column, after `used` columns of the line. */
static void write_wrapped(rf_buffer *out, size_t used, size_t column, const char *text) {
    if (used && used + 2 > column)
        start_line(out, column);
    else
        rf_buffer_printf(out, "%*s", (int)(column - used), "");
    for (size_t at = column; *text;) {
        size_t spaces = strspn(text, " "), length = spaces + strcspn(text + spaces, " \n");
        if (*text == '\n' || (at > column && at + length > COLUMNS)) {
            start_line(out, text[0] == '\n' && text[1] == '\n' ? 0 : column);
            text += *text == '\n' ? 1 : spaces;
            at = column;
            continue;
        }
        rf_buffer_printf(out, "%.*s", (int)length, text);
        text += length;
        at += length;
    }
    rf_buffer_putc(out, '\n');
}

static void write_entry(rf_buffer *out, const char *term, size_t column, const char *text) {
    rf_buffer_printf(out, "  %s", term);
    write_wrapped(out, 2 + strlen(term), column, text);
}

const char *rf_cmd_option_synopsis(const rf_cmd_option *option, char text[RF_CMD_SYNOPSIS_SIZE]) {
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    rf_format(text, RF_CMD_SYNOPSIS_SIZE, "%s--%s%s%s%s%s%s", option->letter ? letter : "",
              option->name, option->alias ? ", --" : "", option->alias ? option->alias : "",
              option->value ? " " : "", option->value ? option->value : "",
              option->repeats ? " ..." : "");
    return text;
}

/* A common option that the command hides keeps only its letter. */
static const char *synopsis_in(const rf_command *command, const rf_cmd_option *option,
                               char text[RF_CMD_SYNOPSIS_SIZE]) {
    if (!command || !rf_cmd_hides(command, option))
        return rf_cmd_option_synopsis(option, text);
    rf_format(text, RF_CMD_SYNOPSIS_SIZE, "-%c %s", option->letter, option->value);
    return text;
}

static void write_options(rf_buffer *out, const rf_command *command, const char *title,
                          const rf_cmd_option *option) {
    char synopsis[RF_CMD_SYNOPSIS_SIZE];
    if (option && option->name)
        rf_buffer_printf(out, "\n%s:\n", title);
    for (; option && option->name; option++)
        write_entry(out, synopsis_in(command, option, synopsis), OPTION_COLUMN, option->help);
}

/* A long command breaks before an option, so that it can still be pasted. */
static void write_example(rf_buffer *out, const rf_cmd_example *example) {
    const char *rest = example->command;
    int indent = 2;
    for (; indent + (int)strlen(rest) > COLUMNS; indent = 4) {
        int length = COLUMNS - indent - 2;
        while (length > 0 && strncmp(rest + length, " --", 3) != 0)
            length--;
        if (!length)
            break;
        rf_buffer_printf(out, "%*s%.*s \\\n", indent, "", length, rest);
        rest += length + 1;
    }
    rf_buffer_printf(out, "%*s%s\n", indent, "", rest);
    write_wrapped(out, 0, 6, example->purpose);
}

void rf_cmd_write_command_help(rf_buffer *out, const rf_command *command) {
    rf_buffer_printf(out, "Usage: roofcalc %s%s%s [OPTION]...\n\n", command->name,
                     command->operands ? " " : "", command->operands ? command->operands : "");
    write_wrapped(out, 0, 0, command->description);
    write_options(out, command, "Options", command->options);
    write_options(out, command, "Options of every command", rf_cmd_common_options);
    rf_buffer_puts(out, "\nExamples:\n");
    for (const rf_cmd_example *example = command->examples; example->command; example++)
        write_example(out, example);
}

void rf_cmd_write_overview(rf_buffer *out) {
    rf_buffer_printf(out,
                     "roofcalc: %s\n\nUsage: roofcalc [COMMAND] [OPTION]...\n\nWith no command, it "
                     "runs roofline:\n",
                     rf_cmd_tagline);
    write_example(out, rf_roofline_command.examples);
    rf_buffer_puts(out, "\nCommands:\n");
    for (size_t i = 0; i < rf_command_count; i++)
        write_entry(out, rf_commands[i]->name, COMMAND_COLUMN, rf_commands[i]->summary);
    write_options(out, NULL, "Options of every command", rf_cmd_common_options);
    for (const rf_cmd_topic *topic = rf_cmd_topics; topic->title; topic++) {
        rf_buffer_printf(out, "\n%s:\n", topic->title);
        write_wrapped(out, 0, 2, topic->text);
    }
    rf_buffer_puts(out, "\n`roofcalc COMMAND --help` has a command's own options and examples.\n");
}
