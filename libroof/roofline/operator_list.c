/* The table of operators, for people. */
#include "roofline/operation.h"

static const char *formula_text(const roof_value *section, const char *formula) {
    rf_buffer text = {0};
    if (!formula)
        return NULL;
    rf_formula_write(&text, formula, NULL);
    return rf_take_phrase(section, &text);
}

static const char *fallback_text(const roof_value *section, const rf_parameter *parameter) {
    if (parameter->kind == RF_FORMAT)
        return "the precision";
    return parameter->kind == RF_OPTION ? "none" : formula_text(section, parameter->fallback);
}

static void add_details(roof_value *result, const rf_operator *op, bool seen) {
    roof_value *parameters = rf_list(result, "parameters", seen ? "Parameters" : NULL);
    for (const rf_parameter *parameter = op->parameters; parameter->name; parameter++) {
        roof_value *row = rf_record(parameters, NULL, NULL);
        const char *fallback = fallback_text(result, parameter);
        rf_text(row, "name", "Name", parameter->name);
        rf_text(row, "meaning", "Meaning", parameter->meaning);
        rf_text(row, "default", NULL, fallback);
        rf_text(row, NULL, "Default", fallback ? fallback : "required");
    }
    roof_value *formulas = rf_bullets(rf_list(result, "formulas", seen ? "Formulas" : NULL));
    for (const rf_rule *rule = op->rules; rule->name; rule++) {
        const char *when = "";
        if (rule->when)
            when = rf_phrase(result, ", if %s", formula_text(result, rule->when));
        else if (rule > op->rules && strcmp(rule[-1].name, rule->name) == 0)
            when = " otherwise";
        rf_textf(formulas, NULL, NULL, "%s = %s%s", rule->name, formula_text(result, rule->formula),
                 when);
    }
}

static roof_value *add_operator(roof_report *report, const rf_operator *op, bool alone) {
    roof_value *result = rf_result(report);
    rf_title(result, "%s", op->name);
    rf_text(result, "operator", alone ? NULL : "Operator", op->name);
    rf_text(result, "summary", alone ? NULL : "Computes", op->summary);
    rf_text(result, "example", alone ? NULL : "Example", op->example);
    add_details(result, op, alone);
    return result;
}

static const char *hardware_of(const rf_operator *op) {
    if (op->collective)
        return "the links between GPUs";
    return op->matrix ? "tensor cores where the precision has them" : "CUDA cores";
}

static roof_status build(const char *name, roof_report *report, roof_error *error) {
    const rf_operator *op;
    if (name) {
        RF_TRY(rf_operator_find(name, &op, error));
        roof_value *result = add_operator(report, op, true);
        rf_headline(result, "Computes %s, on %s.", op->summary, hardware_of(op));
        rf_note(result,
                "`size` is the bytes of an element. For example:\n roofcalc op %s %s -d h100",
                op->name, op->example);
        return ROOF_OK;
    }
    for (op = rf_operators; op->name; op++)
        add_operator(report, op, false);
    rf_note(rf_summary(report), "`roofcalc op NAME` shows an operator's parameters and formulas.");
    rf_layout_rows(report, "operator summary example");
    return ROOF_OK;
}

roof_status roof_operator_list_report(const char *name, roof_report **report, roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    roof_report *built = rf_report_new("op");
    return rf_report_finish(built, build(name, built, error), report, error);
}
