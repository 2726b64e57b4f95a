/* Help, the man page and completion, all written from the commands' tables. */
#ifndef RF_COMMAND_MANUAL_MANUAL_H
#define RF_COMMAND_MANUAL_MANUAL_H

#include "base/buffer.h"
#include "command/commands.h"

typedef struct rf_cmd_topic {
    const char *title, *text;
} rf_cmd_topic;

extern const char rf_cmd_tagline[];

/* What holds for every command. Ends in {0}. */
extern const rf_cmd_topic rf_cmd_topics[];

void rf_cmd_write_overview(rf_buffer *out);
void rf_cmd_write_command_help(rf_buffer *out, const rf_command *command);
void rf_cmd_write_man_page(rf_buffer *out);
void rf_cmd_write_bash_completion(rf_buffer *out);

/* A report whose results describe `command`, or every command if it is NULL. Its text is what
 * `write` writes or, with that NULL, the help. */
roof_status rf_cmd_help_report(const rf_command *command, void (*write)(rf_buffer *out),
                               roof_report **out, roof_error *error);

enum { RF_CMD_SYNOPSIS_SIZE = 160 };

/* "-d, --device DEVICE" */
const char *rf_cmd_option_synopsis(const rf_cmd_option *option, char text[RF_CMD_SYNOPSIS_SIZE]);

#endif
