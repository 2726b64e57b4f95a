/* The values of a call's options. */
#include "command/call.h"

const rf_cmd_argument *rf_cmd_arguments(const rf_cmd_call *call, size_t *count) {
    *count = call->argument_count;
    return call->arguments;
}

static bool is_named(const rf_cmd_argument *argument, const char *name) {
    return argument->name && strcmp(argument->name, name) == 0;
}

const char *rf_cmd_text(const rf_cmd_call *call, const char *name, const char *fallback) {
    for (size_t i = 0; i < call->argument_count; i++)
        if (is_named(&call->arguments[i], name))
            return call->arguments[i].value;
    return fallback;
}

bool rf_cmd_has(const rf_cmd_call *call, const char *name) {
    return rf_cmd_text(call, name, NULL) != NULL;
}

rf_cmd_words rf_cmd_texts(rf_cmd_call *call, const char *name) {
    const char **items = rf_cmd_alloc(call, call->argument_count + 1, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; items && i < call->argument_count; i++)
        if (is_named(&call->arguments[i], name))
            items[count++] = call->arguments[i].value;
    return (rf_cmd_words){items, count};
}

rf_cmd_words rf_cmd_operands(const rf_cmd_call *call) {
    return call->operands;
}

rf_cmd_words rf_cmd_passed_on(const rf_cmd_call *call) {
    return call->passed_on;
}

/* NULL if the option is absent or the call has failed. */
static const char *text_to_read(const rf_cmd_call *call, const char *name) {
    return rf_cmd_status(call) == ROOF_OK ? rf_cmd_text(call, name, NULL) : NULL;
}

double rf_cmd_quantity(rf_cmd_call *call, const char *name, roof_unit unit, double fallback) {
    const char *text = text_to_read(call, name);
    if (text && roof_quantity_parse(text, unit, &fallback, rf_cmd_error(call)) != ROOF_OK)
        rf_cmd_blame(call, name);
    return fallback;
}

int32_t rf_cmd_integer(rf_cmd_call *call, const char *name, roof_unit unit, int32_t fallback) {
    double value = rf_cmd_quantity(call, name, unit, fallback);
    if (value == floor(value) && fabs(value) <= INT32_MAX)
        return (int32_t)value;
    rf_cmd_fail(call, "--%s: '%s' is %s", name, rf_cmd_text(call, name, ""),
                value == floor(value) ? "too large" : "not a whole number");
    return fallback;
}

roof_shape rf_cmd_shape(rf_cmd_call *call, const char *name, roof_shape fallback) {
    const char *text = text_to_read(call, name);
    if (text && roof_shape_parse(text, &fallback, rf_cmd_error(call)) != ROOF_OK)
        rf_cmd_blame(call, name);
    return fallback;
}

bool rf_cmd_may_be_share(rf_cmd_call *call, const char *name) {
    return rf_cmd_quantity(call, name, ROOF_UNIT_PERCENT, ROOF_UNKNOWN) < 0.01 &&
           !strchr(rf_cmd_text(call, name, ""), '%');
}

void rf_cmd_needs(rf_cmd_call *call, const char *name, const char *needed) {
    if (rf_cmd_has(call, name) && !rf_cmd_has(call, needed))
        rf_cmd_fail(call, "--%s needs --%s", name, needed);
}

void rf_cmd_excludes(rf_cmd_call *call, const char *name, const char *other) {
    if (rf_cmd_has(call, name) && rf_cmd_has(call, other))
        rf_cmd_fail(call, "give --%s or --%s, not both", name, other);
}
