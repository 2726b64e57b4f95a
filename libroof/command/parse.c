/* From words to a command and its arguments. getopt_long would accept any unique start of a name,
 * which a new option in a later release could then break. */
#include "base/names.h"
#include "command/call.h"
#include "command/commands.h"

enum { MOST_NAMES = 96 };

typedef struct parser {
    rf_cmd_call *call;
    const char *const *next, *const *end;
} parser;

static bool is_option(const char *word) {
    return word[0] == '-' && (word[1] == '-' || rf_is_letter(word[1]));
}

/* Underscores stand for dashes, as in the option's JSON key. */
static bool spells(const char *word, const char *name) {
    while (name && *name && (*word == *name || (*word == '_' && *name == '-')))
        word++, name++;
    return name && !*name && (!*word || *word == '=');
}

static const rf_cmd_option *find_in(const rf_cmd_option *option, const char *word) {
    for (; option && option->name; option++)
        if (word[1] == '-' ? spells(word + 2, option->name) || spells(word + 2, option->alias)
                           : word[1] == option->letter)
            return option;
    return NULL;
}

static const rf_cmd_option *find_option(const rf_command *command, const char *word) {
    const rf_cmd_option *own = command ? find_in(command->options, word) : NULL;
    return own ? own : find_in(rf_cmd_common_options, word);
}

/* The value in "--name=value" or "-xvalue", or NULL. */
static const char *attached_value(const char *word) {
    if (word[1] != '-')
        return word[2] ? word + 2 + (word[2] == '=') : NULL;
    return strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
}

/* What a command (NULL for any) has in place of an option that users bring from elsewhere. */
static const struct {
    const rf_command *command;
    const char *option, *instead;
} COUNTERPARTS[] = {
    {&rf_model_command, "precision", "use --weights, or --kv for the KV cache"},
    {NULL, "gpu", "name the GPU with --device, or -d"},
    {&rf_roofline_command, "dtype", "use --precision"},
    {&rf_op_command, "dtype", "use --precision"},
    {&rf_occupancy_command, "smem", "use --static-shared or --dynamic-shared"},
    {&rf_op_command, "weights", "write weights=FORMAT after the operator"},
    {&rf_op_command, "kv", "write kv_precision=FORMAT after the operator"},
};

static roof_status refuse_option(rf_cmd_call *call, const char *word) {
    const char *typed = rf_cmd_printf(call, "%.*s", (int)strcspn(word, "="), word);
    const rf_cmd_option *tables[] = {call->command->options, rf_cmd_common_options};
    const char *names[MOST_NAMES + 1] = {NULL};
    size_t count = 0, index = 0;
    for (size_t i = 0; i < RF_COUNT(COUNTERPARTS); i++)
        if ((!COUNTERPARTS[i].command || COUNTERPARTS[i].command == call->command) &&
            word[1] == '-' && spells(word + 2, COUNTERPARTS[i].option))
            return rf_cmd_fail(call, "`roofcalc %s` has no %s; %s", call->command->name, typed,
                               COUNTERPARTS[i].instead);
    rf_nearest nearest = {.typed = rf_str_of(typed)};
    for (size_t i = 0; i < 2; i++)
        for (const rf_cmd_option *option = tables[i]; option && option->name && count < MOST_NAMES;
             option++) {
            names[count] = rf_cmd_printf(call, "--%s", option->name);
            rf_nearest_offer(&nearest, names[count++]);
        }
    if (call->command == &rf_op_command && word[1] == '-' && !nearest.best)
        return rf_cmd_fail(call,
                           "`roofcalc op` has no %s; write the shape after the operator, as in "
                           "`gemm m=n=k=4096`. `roofcalc op OPERATOR` lists its parameters",
                           typed);
    for (size_t i = 0; i < rf_command_count; i++)
        if (word[1] == '-' && find_in(rf_commands[i]->options, word))
            return rf_cmd_fail(call, "%s is an option of `roofcalc %s`, not of `roofcalc %s`",
                               typed, rf_commands[i]->name, call->command->name);
    if (roof_name_parse(typed, "option", names, &index, rf_cmd_error(call)) != ROOF_OK)
        return rf_cmd_status(call);
    return rf_cmd_fail(call, "unknown option '%s'; did you mean '%s'?", typed, names[index]);
}

/* Gives the choice as the option's table spells it. */
static const char *choose(rf_cmd_call *call, const rf_cmd_option *option, const char *value) {
    const char *choices[MOST_NAMES + 1] = {NULL};
    size_t count = 0, index = 0;
    for (rf_str rest = rf_str_of(option->value), choice;
         count < MOST_NAMES && rf_str_split(&rest, '|', &choice);)
        choices[count++] = rf_cmd_printf(call, "%.*s", RF_STR_ARGS(choice));
    if (roof_name_parse(value, "choice", choices, &index, rf_cmd_error(call)) != ROOF_OK)
        rf_cmd_blame(call, option->name);
    return choices[index];
}

/* The shell splits an unquoted 8 GB in two. */
static const char *join_unit(parser *p, const char *number) {
    static const roof_unit UNITS[] = {ROOF_UNIT_BYTES, ROOF_UNIT_BYTES_PER_SECOND, ROOF_UNIT_FLOPS,
                                      ROOF_UNIT_FLOPS_PER_SECOND, ROOF_UNIT_SECONDS};
    if (p->next == p->end || !rf_is_letter(**p->next) ||
        rf_cmd_look(p->call, *p->next) != ROOF_FILE_ABSENT)
        return number;
    const char *joined = rf_cmd_printf(p->call, "%s %s", number, *p->next);
    double value = 0;
    for (size_t i = 0; i < RF_COUNT(UNITS); i++) {
        if (roof_quantity_parse(joined, UNITS[i], &value, NULL) == ROOF_OK) {
            p->next++;
            return joined;
        }
    }
    return number;
}

static roof_status take_option(parser *p, const char *word) {
    rf_cmd_call *call = p->call;
    const rf_cmd_option *option = find_option(call->command, word);
    if (!option || (!option->value && word[1] != '-' && word[2]))
        return refuse_option(call, word);
    const char *value = attached_value(word);
    if (value && !option->value)
        return rf_cmd_fail(call, "--%s takes no value", option->name);
    if (!value && option->value && (p->next == p->end || strncmp(*p->next, "--", 2) == 0))
        return rf_cmd_fail(call, "--%s needs a value", option->name);
    bool hidden = rf_cmd_hides(call->command, option);
    const char *name = hidden ? rf_cmd_printf(call, "%c", option->letter) : option->name;
    if (option->value && !option->repeats && rf_cmd_has(call, name))
        return rf_cmd_fail(call, "%s%s is given twice", hidden ? "-" : "--", name);
    if (option->value)
        value = join_unit(p, value ? value : *p->next++);
    if (rf_cmd_has_choices(option))
        value = choose(call, option, value);
    call->arguments[call->argument_count++] = (rf_cmd_argument){name, value ? value : ""};
    return rf_cmd_status(call);
}

static bool is_file_name(const rf_cmd_call *call, const char *word) {
    for (size_t i = 0; i < rf_command_count; i++)
        if (strcmp(word, rf_commands[i]->name) == 0)
            return false;
    return !rf_is_letter(*word) || strpbrk(word, "./") ||
           rf_cmd_look(call, word) != ROOF_FILE_ABSENT;
}

/* The word that names the command: the first operand, unless it is a file for roofline. Only the
 * options of every command may come before it. */
static const char *const *find_command_word(const parser *p) {
    for (const char *const *word = p->next; word < p->end; word++) {
        if (!is_option(*word))
            return is_file_name(p->call, *word) ? NULL : word;
        const rf_cmd_option *option = find_in(rf_cmd_common_options, *word);
        if (!option)
            return NULL;
        word += option->value && !attached_value(*word) && word + 1 < p->end;
    }
    return NULL;
}

roof_status rf_cmd_parse(rf_cmd_call *call, rf_cmd_words words) {
    parser p = {call, words.items, words.items + words.count};
    const char *const *command_word = find_command_word(&p);
    const char **operands = rf_cmd_alloc(call, words.count + 1, sizeof *operands);
    call->arguments = rf_cmd_alloc(call, words.count, sizeof *call->arguments);
    call->operands.items = operands;
    call->command_named = command_word != NULL;
    call->command = command_word ? rf_cmd_find(call, *command_word) : &rf_roofline_command;
    if (!call->command || !operands || !call->arguments)
        return rf_cmd_status(call);
    for (bool options_ended = false; rf_cmd_status(call) == ROOF_OK && p.next < p.end;) {
        const char *word = *p.next++;
        if (p.next - 1 == command_word)
            continue;
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
            if (call->command->passes_on) {
                call->passed_on = (rf_cmd_words){p.next, (size_t)(p.end - p.next)};
                break;
            }
        } else if (!options_ended && is_option(word)) {
            take_option(&p, word);
        } else if (call->command->operands) {
            operands[call->operands.count++] = word;
            call->arguments[call->argument_count++] = (rf_cmd_argument){NULL, word};
        } else {
            rf_cmd_fail(call, "`roofcalc %s` takes only options, and '%s' is none",
                        call->command->name, word);
        }
    }
    return rf_cmd_status(call);
}
