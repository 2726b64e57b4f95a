#include "roofline/formula.h"

#include <math.h>

void rf_scope_set(rf_scope *scope, rf_variable variable) {
    if (scope->count < RF_MAX_VARIABLES)
        scope->variables[scope->count++] = variable;
}

/* A model's answer looks up some 100,000 names, and most differ in their first letter. */
static bool is_named(const char *known, rf_str name) {
    size_t same = 0;
    while (same < name.length && known[same] == name.data[same])
        same++;
    return same == name.length && !known[same];
}

const rf_variable *rf_scope_find(const rf_scope *scope, rf_str name) {
    for (size_t i = 0; i < scope->count; i++)
        if (is_named(scope->variables[i].name, name))
            return &scope->variables[i];
    return NULL;
}

double rf_scope_value(const rf_scope *scope, const char *name, double fallback) {
    const rf_variable *variable = rf_scope_find(scope, rf_str_of(name));
    return variable ? variable->value : fallback;
}

typedef struct reader {
    const char *at;
    const rf_scope *scope;
    bool failed;
} reader;

static bool take(reader *in, char symbol) {
    while (*in->at == ' ')
        in->at++;
    bool found = *in->at == symbol;
    in->at += found;
    return found;
}

static rf_str take_name(const char **at) {
    const char *start = *at;
    while (rf_is_letter(**at) || **at == '_')
        ++*at;
    return (rf_str){start, (size_t)(*at - start)};
}

static double sum(reader *in);

static double sum_before(reader *in, char symbol) {
    double value = sum(in);
    in->failed |= !take(in, symbol);
    return value;
}

static double call(reader *in, rf_str name) {
    static const struct {
        const char *name;
        double (*of_one)(double), (*of_two)(double, double);
    } functions[] = {{"ceil", ceil},
                     {"floor", floor},
                     {"min", NULL, fmin},
                     {"max", NULL, fmax},
                     {"pow", NULL, pow}};
    for (size_t i = 0; i < RF_COUNT(functions); i++) {
        if (!is_named(functions[i].name, name))
            continue;
        if (functions[i].of_one)
            return functions[i].of_one(sum_before(in, ')'));
        double first = sum_before(in, ',');
        return functions[i].of_two(first, sum_before(in, ')'));
    }
    in->failed = true;
    return ROOF_UNKNOWN;
}

static double operand(reader *in) {
    if (take(in, '('))
        return sum_before(in, ')');
    if (rf_is_digit(*in->at)) {
        double number = 0;
        while (rf_is_digit(*in->at))
            number = 10 * number + (*in->at++ - '0');
        return number;
    }
    rf_str name = take_name(&in->at);
    if (take(in, '('))
        return call(in, name);
    const rf_variable *variable = rf_scope_find(in->scope, name);
    in->failed |= !variable;
    return variable ? variable->value : ROOF_UNKNOWN;
}

static double product(reader *in) {
    double value = operand(in);
    for (;;) {
        if (take(in, '*'))
            value *= operand(in);
        else if (take(in, '/'))
            value /= operand(in);
        else if (take(in, '%'))
            value = fmod(value, operand(in));
        else
            return value;
    }
}

static double sum(reader *in) {
    double value = product(in);
    for (;;) {
        if (take(in, '+'))
            value += product(in);
        else if (take(in, '-'))
            value -= product(in);
        else
            return value;
    }
}

static double comparison(reader *in) {
    double left = sum(in);
    if (take(in, '<'))
        return take(in, '=') ? left <= sum(in) : left < sum(in);
    if (take(in, '>'))
        return take(in, '=') ? left >= sum(in) : left > sum(in);
    if (!take(in, '='))
        return left;
    in->failed |= !take(in, '=');
    return left == sum(in);
}

double rf_formula_value(const char *formula, const rf_scope *scope) {
    reader in = {formula, scope, false};
    double value = comparison(&in);
    return in.failed || *in.at ? ROOF_UNKNOWN : value;
}

void rf_formula_write(rf_buffer *out, const char *formula, const rf_scope *scope) {
    while (*formula) {
        rf_str name = take_name(&formula);
        const rf_variable *variable = scope ? rf_scope_find(scope, name) : NULL;
        if (variable)
            rf_buffer_printf(out, "%.15g", variable->value);
        else if (name.length)
            rf_buffer_add(out, name);
        else if (*formula++ == '*')
            rf_buffer_puts(out, "×");
        else
            rf_buffer_putc(out, formula[-1]);
    }
}
