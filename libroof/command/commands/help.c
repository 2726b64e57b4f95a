#include "command/manual/manual.h"

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words names = rf_cmd_operands(call);
    if (names.count + rf_cmd_has(call, "man") + rf_cmd_has(call, "bash-completion") > 1)
        return rf_cmd_fail(call, "help takes one command, or --man, or --bash-completion");
    const rf_command *command = names.count ? rf_cmd_find(call, names.items[0]) : NULL;
    RF_TRY(rf_cmd_status(call));
    void (*write)(rf_buffer *) = NULL;
    if (rf_cmd_has(call, "man"))
        write = rf_cmd_write_man_page;
    if (rf_cmd_has(call, "bash-completion"))
        write = rf_cmd_write_bash_completion;
    return rf_cmd_help_report(command, write, report, rf_cmd_error(call));
}

const rf_command rf_help_command = {
    .name = "help",
    .summary = "a command's options and examples, the man page, or completion for bash",
    .operands = "[COMMAND]",
    .description = "Prints help for a command, or a list of them all. With --json, gives the "
                   "commands and their options as data.",
    .options =
        (const rf_cmd_option[]){
            {"man", NULL, "print the man page, in roff"},
            {"bash-completion", NULL, "print the completion script for bash"},
            {0},
        },
    .examples =
        (const rf_cmd_example[]){
            {"roofcalc help occupancy", "show the same help as `roofcalc occupancy --help`"},
            {0},
        },
    .run = run,
};
