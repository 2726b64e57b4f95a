/* The commands and their options as a report, from which hosts make functions and forms. */
#include "command/manual/manual.h"
#include "report/report.h"

typedef struct help_text {
    const rf_command *command;
    void (*write)(rf_buffer *out);
} help_text;

static void render_text(const roof_report *report, uint32_t flags, rf_buffer *out) {
    const help_text *help = rf_report_context(report);
    (void)flags;
    if (help->write)
        help->write(out);
    else if (help->command)
        rf_cmd_write_command_help(out, help->command);
    else
        rf_cmd_write_overview(out);
}

static const char *kind_of(const rf_cmd_option *option) {
    static const struct {
        const char *value, *kind;
    } KINDS[] = {
        {"FILE", "file"},       {"TABLE", "file"},    {"PATH", "file"},      {"DEVICE", "device"},
        {"SHAPE", "shape"},     {"LIST", "list"},     {"N", "quantity"},     {"SIZE", "quantity"},
        {"BYTES", "quantity"},  {"RATE", "quantity"}, {"STEPS", "quantity"}, {"TIME", "time"},
        {"PERCENT", "percent"},
    };
    if (!option->value)
        return "flag";
    for (size_t i = 0; i < RF_COUNT(KINDS); i++)
        if (strcmp(option->value, KINDS[i].value) == 0)
            return KINDS[i].kind;
    return rf_cmd_has_choices(option) ? "choice" : "text";
}

static void describe_option(roof_value *options, const rf_command *command,
                            const rf_cmd_option *option, bool common) {
    roof_value *record = rf_record(options, NULL, NULL);
    char letter[] = {option->letter, '\0'};
    rf_text(record, "name", "Option", option->name);
    rf_text(record, "kind", NULL, kind_of(option));
    rf_text(record, "value", "Value", option->value);
    roof_value *choices = rf_list(record, "choices", NULL);
    rf_str rest = rf_str_of(rf_cmd_has_choices(option) ? option->value : ""), choice;
    while (rf_str_split(&rest, '|', &choice))
        rf_textf(choices, NULL, NULL, "%.*s", RF_STR_ARGS(choice));
    rf_text(record, "help", "Meaning", option->help);
    rf_text(record, "alias", NULL, option->alias);
    rf_text(record, "letter", NULL, option->letter ? letter : NULL);
    rf_boolean(record, "repeats", NULL, option->repeats);
    rf_boolean(record, "common", NULL, common);
    rf_boolean(record, "letter_only", NULL, rf_cmd_hides(command, option));
}

static void describe(roof_report *report, const rf_command *command) {
    roof_value *result = rf_result(report);
    rf_title(result, "roofcalc %s", command->name);
    rf_headline(result, "%s", command->description);
    rf_text(result, "name", NULL, command->name);
    rf_text(result, "summary", NULL, command->summary);
    rf_text(result, "description", NULL, command->description);
    rf_optional(rf_text(result, "operands", "Operands", command->operands));
    rf_boolean(result, "passes_on", NULL, command->passes_on);
    rf_boolean(result, "runs_program", NULL, command->runs_program);
    roof_value *options = rf_list(result, "options", "Options");
    for (const rf_cmd_option *option = command->options; option && option->name; option++)
        describe_option(options, command, option, false);
    for (const rf_cmd_option *option = rf_cmd_common_options; option->name; option++)
        describe_option(options, command, option, true);
    roof_value *examples = rf_list(result, "examples", "Examples");
    for (const rf_cmd_example *example = command->examples; example->command; example++) {
        roof_value *record = rf_record(examples, NULL, NULL);
        rf_text(record, "command", "Command", example->command);
        rf_text(record, "purpose", "Purpose", example->purpose);
    }
}

roof_status rf_cmd_help_report(const rf_command *command, void (*write)(rf_buffer *out),
                               roof_report **out, roof_error *error) {
    static const rf_format_entry FORMATS[] = {{"text", render_text}, {0}};
    roof_report *report = rf_report_new("help");
    rf_arena *arena = rf_value_arena(roof_report_results(report));
    help_text *help = arena ? rf_arena_new(arena, help_text, 1) : NULL;
    if (help)
        *help = (help_text){command, write};
    rf_report_formats(report, FORMATS, NULL, help);
    for (size_t i = 0; i < rf_command_count; i++)
        if (!command || command == rf_commands[i])
            describe(report, rf_commands[i]);
    return rf_report_finish(report, ROOF_OK, out, error);
}
