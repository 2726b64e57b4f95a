#include "command/manual/manual.h"

static const char OPENING[] =
    "# bash completion for roofcalc\n"
    "_roofcalc() {\n"
    "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
    "    local command=roofline word words=\n"
    "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n";

static const char CLOSING[] =
    "    esac\n"
    "    # With no match, bash offers file names.\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
    "}\n"
    "complete -o default -F _roofcalc roofcalc\n";

static void write_command_names(rf_buffer *out, const char *separator) {
    for (size_t i = 0; i < rf_command_count; i++)
        rf_buffer_printf(out, "%s%s", i ? separator : "", rf_commands[i]->name);
}

static void write_option_names(rf_buffer *out, const rf_cmd_option *option) {
    for (; option && option->name; option++)
        rf_buffer_printf(out, " --%s", option->name);
}

static void write_choices(rf_buffer *out, const rf_command *command) {
    for (const rf_cmd_option *option = command->options; option && option->name; option++) {
        if (!rf_cmd_has_choices(option))
            continue;
        rf_buffer_printf(out, "    %s,--%s,*) words='", command->name, option->name);
        for (const char *c = option->value; *c; c++)
            rf_buffer_putc(out, (char)(*c == '|' ? ' ' : *c));
        rf_buffer_puts(out, "' ;;\n");
    }
}

void rf_cmd_write_bash_completion(rf_buffer *out) {
    rf_buffer_printf(out, "%s        case $word in ", OPENING);
    write_command_names(out, "|");
    rf_buffer_puts(
        out, ") command=$word; break ;; esac\n    done\n    case $command,$previous,$current in\n");
    rf_buffer_printf(out, "    *,-d,*|*,--device,*) words='");
    for (size_t i = 0; roof_catalogue_name(i); i++)
        rf_buffer_printf(out, " %s", roof_catalogue_name(i));
    rf_buffer_puts(out, "' ;;\n");
    rf_buffer_puts(out, "    *,--format,*) words='text json csv markdown html svg gift' ;;\n");
    for (size_t i = 0; i < rf_command_count; i++) {
        write_choices(out, rf_commands[i]);
        rf_buffer_printf(out, "    %s,*,-*) words='", rf_commands[i]->name);
        write_option_names(out, rf_commands[i]->options);
        write_option_names(out, rf_cmd_common_options);
        rf_buffer_puts(out, "' ;;\n");
    }
    rf_buffer_printf(out, "    roofline,\"${COMP_WORDS[0]}\",*|help,*) words='");
    write_command_names(out, " ");
    rf_buffer_printf(out, "' ;;\n%s", CLOSING);
}
