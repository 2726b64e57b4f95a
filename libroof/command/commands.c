#include "command/commands.h"

const rf_command *const rf_commands[] = {
    &rf_roofline_command,  &rf_op_command,        &rf_model_command,   &rf_transfer_command,
    &rf_occupancy_command, &rf_coalesce_command,  &rf_banks_command,   &rf_timeline_command,
    &rf_diagnose_command,  &rf_predict_command,   &rf_dry_run_command, &rf_devices_command,
    &rf_calibrate_command, &rf_worksheet_command, &rf_grade_command,   &rf_help_command,
};

const size_t rf_command_count = RF_COUNT(rf_commands);

const rf_cmd_option rf_cmd_common_options[] = {
    {"device", "DEVICE",
     "a GPU's name or YAML file, or several separated by commas; `roofcalc devices` lists the "
     "names",
     .letter = 'd', .repeats = true},
    {"peak-flops", "RATE", "a peak FLOP rate to use in place of the GPU's, such as 19.5TFLOP/s"},
    {"peak-bandwidth", "RATE", "a peak bandwidth to use in place of the GPU's, such as 900GB/s"},
    {"format", "FORMAT", "text, json, csv, markdown, html or svg; for a worksheet also gift"},
    {"json", NULL, "the same as --format json"},
    {"output", "FILE", "write the answer to this file, in the format of its extension",
     .letter = 'o'},
    {"plot", "FILE", "also save the answer's figure, as SVG"},
    {"brief", NULL, "give only the headline and the first finding, in at most 12 lines"},
    {"explain", NULL, "show each formula with its numbers put in"},
    {"require", "TEST", "exit with 1 unless every result passes, as in 'occupancy>=50%'",
     .repeats = true},
    {"accept-assumptions", NULL, "let --require pass a value that rests on an assumption"},
    {"help", NULL, "show the command's help", .letter = 'h'},
    {"version", NULL, "show the version"},
    {0},
};

bool rf_cmd_hides(const rf_command *command, const rf_cmd_option *option) {
    for (const rf_cmd_option *own = command->options; own && own->name; own++)
        if (own != option && strcmp(own->name, option->name) == 0)
            return true;
    return false;
}

bool rf_cmd_has_choices(const rf_cmd_option *option) {
    return option->value && strchr(option->value, '|') &&
           rf_lower(*option->value) == *option->value;
}

const rf_command *rf_cmd_find(rf_cmd_call *call, const char *name) {
    const char *names[RF_COUNT(rf_commands) + 1] = {NULL};
    for (size_t i = 0; i < rf_command_count; i++)
        names[i] = rf_commands[i]->name;
    size_t index = 0;
    if (roof_name_parse(name, "command", names, &index, rf_cmd_error(call)) != ROOF_OK)
        return NULL;
    return rf_commands[index];
}
