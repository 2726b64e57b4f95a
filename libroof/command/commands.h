/* The commands, each defined in its file under commands/, and the options that they share. */
#ifndef RF_COMMAND_COMMANDS_H
#define RF_COMMAND_COMMANDS_H

#include "command/command.h"

extern const rf_command rf_roofline_command, rf_op_command, rf_model_command, rf_transfer_command,
    rf_occupancy_command, rf_coalesce_command, rf_banks_command, rf_timeline_command,
    rf_diagnose_command, rf_predict_command, rf_dry_run_command, rf_devices_command,
    rf_calibrate_command, rf_worksheet_command, rf_grade_command, rf_help_command;

/* In the order that help lists them. */
extern const rf_command *const rf_commands[];
extern const size_t rf_command_count;

/* Ends in {0}. */
extern const rf_cmd_option rf_cmd_common_options[];

/* Whether `option` is a common one that `command` has a namesake of. */
bool rf_cmd_hides(const rf_command *command, const rf_cmd_option *option);

/* Whether its value is a list of choices, such as "load|store". */
bool rf_cmd_has_choices(const rf_cmd_option *option);

/* Fails the call, with the nearest name, if there is no such command. */
const rf_command *rf_cmd_find(rf_cmd_call *call, const char *name);

#endif
