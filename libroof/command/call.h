/* One call of roof_command(), as the parts of the frame share it. Commands see only command.h. */
#ifndef RF_COMMAND_CALL_H
#define RF_COMMAND_CALL_H

#include "base/memory.h"
#include "command/command.h"

struct rf_cmd_call {
    const roof_host *host;
    const rf_command *command;
    bool command_named; /* false when roofline is implied */
    rf_cmd_argument *arguments;
    size_t argument_count;
    rf_cmd_words operands, passed_on;
    roof_error error;
    roof_error later_error; /* where failures after the first go */
    rf_arena arena;
    struct rf_cmd_owned *owned;
    RF_VECTOR(roof_file_id) inputs;
    RF_VECTOR(roof_output) outputs;
    const char *closing_remarks; /* from rf_cmd_tell_after() */
    bool read_standard_input;
};

/* Fills the command and its arguments. */
roof_status rf_cmd_parse(rf_cmd_call *call, rf_cmd_words words);

/* Tests the requirements, writes the files and prints. Returns ROOF_UNMET if a requirement failed,
 * having told the host. `report` may be NULL. */
roof_status rf_cmd_deliver(rf_cmd_call *call, const roof_report *report);

/* Renders the report and gives it to the host to print, if it prints. */
roof_status rf_cmd_print(rf_cmd_call *call, const roof_report *report, const char *format);

/* Has the host write the files of rf_cmd_write_file(), unless one would replace an input. */
roof_status rf_cmd_commit_files(rf_cmd_call *call);

/* As the host opens it, for the caller to free. */
roof_status rf_cmd_open(const rf_cmd_call *call, const char *path, roof_input **input,
                        roof_error *error);

/* Keeps any output from replacing the file at `path`. */
void rf_cmd_protect(rf_cmd_call *call, const char *path);

/* Gives the host a remark now. */
void rf_cmd_tell(rf_cmd_call *call, const char *text);

void rf_cmd_release(rf_cmd_call *call);

#endif
