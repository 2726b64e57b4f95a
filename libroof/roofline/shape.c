#include "roofline/shape.h"

#include "base/names.h"
#include "base/quantity.h"
#include "device/precision.h"

/* Whole numbers up to here are exact in a double, with room to halve an interval. */
static const double MOST_EXTENT = 1e15;

static bool goes_by(rf_str typed, const char *name, const char *aliases) {
    rf_str rest = rf_str_of(aliases ? aliases : ""), alias;
    while (rf_str_split(&rest, '|', &alias))
        if (alias.length && rf_name_matches(typed, alias))
            return true;
    return rf_name_matches(typed, rf_str_of(name));
}

roof_status rf_operator_find(const char *name, const rf_operator **op, roof_error *error) {
    const char *names[RF_MAX_OPERATORS + 1] = {0};
    for (size_t i = 0; rf_operators[i].name && i < RF_MAX_OPERATORS; i++) {
        *op = &rf_operators[i];
        if (goes_by(rf_str_of(name), (*op)->name, (*op)->aliases))
            return ROOF_OK;
        names[i] = (*op)->name;
    }
    return rf_fail_unknown(error, "operator", name, names);
}

static roof_status find_parameter(const rf_operator *op, rf_str name, size_t *index,
                                  roof_error *error) {
    const char *names[RF_MAX_PARAMETERS + 1] = {0};
    for (*index = 0; op->parameters[*index].name; ++*index) {
        const rf_parameter *parameter = &op->parameters[*index];
        if (goes_by(name, parameter->name, parameter->aliases))
            return ROOF_OK;
        names[*index] = parameter->name;
    }
    char typed[64];
    rf_format(typed, sizeof typed, "%.*s", RF_STR_ARGS(rf_str_head(name, sizeof typed)));
    return rf_fail_unknown(error, "parameter", typed, names);
}

double rf_range_next(rf_range range, double size) {
    return fmin(range.last, range.step > 0 ? size + range.step : fmax(1, 2 * size));
}

size_t rf_range_count(rf_range range) {
    size_t count = 1;
    double size = range.first;
    for (; size < range.last && count <= RF_MAX_SWEEP; count++)
        size = rf_range_next(range, size);
    return count;
}

static roof_status read_count(rf_str text, double least, double *value, roof_error *error) {
    RF_TRY(rf_quantity_parse(text, ROOF_UNIT_COUNT, '.', NULL, value, error));
    if (*value < least || *value > MOST_EXTENT)
        return rf_fail(error, "%.15g is outside the range of %g to %g", *value, least, MOST_EXTENT);
    return ROOF_OK;
}

static roof_status read_range(rf_str text, double least, rf_op_shape *shape, roof_error *error) {
    size_t dots = rf_str_find(text, ".."), colon = rf_str_find(text, ":");
    rf_range range = {0};
    RF_TRY(read_count(rf_str_head(text, dots), least, &range.first, error));
    RF_TRY(read_count(rf_str_skip(rf_str_head(text, colon), dots + 2), least, &range.last, error));
    if (colon != RF_NOT_FOUND)
        RF_TRY(read_count(rf_str_skip(text, colon + 1), 1, &range.step, error));
    if (range.first >= range.last)
        return rf_fail(error, "a range must rise, as 1..4096 does");
    if (rf_range_count(range) > RF_MAX_SWEEP)
        return rf_fail_limit(error, NULL, 0, "a sweep has at most %d sizes; take a longer step",
                             RF_MAX_SWEEP);
    rf_range other = shape->range;
    if (shape->sweeps &&
        (other.first != range.first || other.last != range.last || other.step != range.step))
        return rf_fail(error, "a shape has one range; parameters that share it move together");
    shape->sweeps = true;
    shape->range = range;
    return ROOF_OK;
}

static roof_status read_switch(rf_str text, double *value, roof_error *error) {
    static const char *const words[] = {"0", "1", "no", "yes", "false", "true", "off", "on", NULL};
    for (size_t i = 0; words[i]; i++) {
        *value = (double)(i % 2);
        if (rf_str_equals_nocase(text, words[i]))
            return ROOF_OK;
    }
    return rf_fail(error, "'%.*s' is neither 0 nor 1", RF_STR_ARGS(rf_str_head(text, 64)));
}

/* INT4 is only stored, never computed in, so it is no precision of a device. */
static roof_status read_format(rf_str text, double *bytes, const char **name, roof_error *error) {
    char typed[64];
    rf_format(typed, sizeof typed, "%.*s", RF_STR_ARGS(rf_str_head(text, sizeof typed)));
    bool int4 = rf_str_equals_nocase(text, "int4");
    rf_precision precision = RF_FP4;
    if (!int4)
        RF_TRY(rf_precision_parse(typed, &precision, error));
    *bytes = rf_precisions[precision].bytes;
    *name = int4 ? "int4" : rf_precision_names[precision];
    return ROOF_OK;
}

static roof_status read_value(rf_op_shape *shape, size_t index, rf_str text, roof_error *error) {
    rf_parameter_kind kind = shape->op->parameters[index].kind;
    double *value = &shape->values[index];
    if (!isnan(*value) || shape->swept[index])
        return rf_fail(error, "it is given twice");
    if (kind == RF_SWITCH)
        return read_switch(text.length ? text : rf_str_of("1"), value, error);
    if (!text.length)
        return rf_fail(error, "its value is missing; write it after = with no space");
    if (kind == RF_FORMAT)
        return read_format(text, value, &shape->formats[index], error);
    double least = kind == RF_TALLY ? 0 : 1;
    shape->swept[index] = rf_str_contains(text, "..");
    return shape->swept[index] ? read_range(text, least, shape, error)
                               : read_count(text, least, value, error);
}

/* "m=16", "m=n=k=4096", or a switch's name alone. */
static roof_status read_word(rf_op_shape *shape, rf_str word, roof_error *error) {
    size_t end = word.length;
    while (end && word.data[end - 1] != '=')
        end--;
    if (!rf_is_letter(word.data[0]))
        return rf_fail(error, "'%.*s' has no name; a shape is written as %s",
                       RF_STR_ARGS(rf_str_head(word, 64)), shape->op->example);
    rf_str names = end ? rf_str_head(word, end - 1) : word, name;
    rf_str value = rf_str_skip(word, end ? end : word.length);
    while (rf_str_split(&names, '=', &name)) {
        size_t index;
        RF_TRY(find_parameter(shape->op, name, &index, error));
        roof_status status = read_value(shape, index, value, error);
        if (status != ROOF_OK) {
            rf_error_prefix(error, "%s", shape->op->parameters[index].name);
            return status;
        }
    }
    return ROOF_OK;
}

roof_status rf_op_shape_parse(const rf_operator *op, const char *text, rf_op_shape *shape,
                              roof_error *error) {
    *shape = (rf_op_shape){.op = op};
    for (size_t i = 0; i < RF_MAX_PARAMETERS; i++)
        shape->values[i] = ROOF_UNKNOWN;
    rf_str rest = rf_str_of(text ? text : ""), word;
    while (rf_str_word(&rest, &word)) {
        if (word.length > 1 && rf_str_ends(word, ","))
            word.length--;
        RF_TRY(read_word(shape, word, error));
    }
    for (size_t i = 0; op->parameters[i].name; i++) {
        const rf_parameter *parameter = &op->parameters[i];
        if (!parameter->fallback && isnan(shape->values[i]) && !shape->swept[i])
            return rf_fail(error, "%s needs %s (%s), as in: %s %s", op->name, parameter->name,
                           parameter->meaning, op->name, op->example);
    }
    return ROOF_OK;
}
