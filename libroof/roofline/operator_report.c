#include "report/tree.h"
#include "roofline/advice.h"
#include "roofline/operation.h"

static const char *const FORMATS[] = {"fp64", "fp32", "tf32", "fp16", "bf16",
                                      "fp8",  "fp4",  "int8", "int4", NULL};

typedef struct job {
    const roof_device *const *devices;
    size_t device_count;
    rf_op_request request;
    roof_report *report;
    const char **names; /* of all operators, in the report's arena */
} job;

/* The parameters given; those that sweep at `size`, or as their range if it is unknown. */
static const char *shape_text(const job *j, double size) {
    const rf_op_shape *shape = &j->request.shape;
    rf_buffer text = {0};
    for (size_t i = 0; shape->op->parameters[i].name; i++) {
        double value = shape->swept[i] ? size : shape->values[i];
        if (isnan(value) && !shape->swept[i])
            continue;
        rf_buffer_printf(&text, "%s%s=", text.length ? " " : "", shape->op->parameters[i].name);
        if (shape->formats[i])
            rf_buffer_puts(&text, shape->formats[i]);
        else if (isnan(value))
            rf_buffer_printf(&text, "%.0f..%.0f", shape->range.first, shape->range.last);
        else
            rf_buffer_printf(&text, "%.0f", value);
    }
    return rf_take_phrase(rf_summary(j->report), &text);
}

/* "m", or "m=n=k". */
static const char *swept_names(const job *j) {
    const rf_op_shape *shape = &j->request.shape;
    rf_buffer text = {0};
    for (size_t i = 0; shape->op->parameters[i].name; i++)
        if (shape->swept[i])
            rf_buffer_printf(&text, "%s%s", text.length ? "=" : "", shape->op->parameters[i].name);
    return rf_take_phrase(rf_summary(j->report), &text);
}

static const char *request_title(const job *j) {
    return rf_phrase(rf_summary(j->report), "%s %s, %s%s", j->request.shape.op->name,
                     shape_text(j, ROOF_UNKNOWN), rf_precisions[j->request.precision].label,
                     j->request.given.precision ? "" : " (default)");
}

static void add_parameters(const job *j, roof_value *result, const rf_scope *scope, rf_view view) {
    const rf_op_shape *shape = &j->request.shape;
    roof_value *record = rf_record(result, "parameters", NULL);
    rf_buffer defaults = {0};
    for (size_t i = 0; shape->op->parameters[i].name; i++) {
        const rf_parameter *parameter = &shape->op->parameters[i];
        const rf_variable *variable = rf_scope_find(scope, rf_str_of(parameter->name));
        const char *format = shape->formats[i];
        if (parameter->kind == RF_OPTION && variable->formula) {
            rf_number(record, parameter->name, NULL, ROOF_UNIT_COUNT, ROOF_UNKNOWN);
            continue;
        }
        if (parameter->kind == RF_FORMAT) {
            format = format ? format : rf_precision_names[j->request.precision];
            rf_vocabulary(rf_text(record, parameter->name, NULL, format), FORMATS);
        } else {
            rf_number(record, parameter->name, NULL, ROOF_UNIT_COUNT, variable->value);
        }
        if (variable->formula && strcmp(parameter->name, "backward") != 0)
            rf_buffer_printf(&defaults, "%s%s=%s", defaults.length ? " " : "", parameter->name,
                             format ? format
                                    : rf_phrase(result, "%.15g", round(10 * variable->value) / 10));
    }
    const char *text = rf_take_phrase(rf_summary(j->report), &defaults);
    if (text[0] && view != RF_VIEW_ROW)
        rf_note(view == RF_VIEW_ALONE ? result : rf_summary(j->report), "Defaults: %s.", text);
}

static void add_formulas(const job *j, roof_value *result, const rf_operation *operation) {
    const rf_scope *scope = &operation->scope;
    size_t first_rule = 1;
    while (j->request.shape.op->parameters[first_rule - 1].name)
        first_rule++;
    rf_step(result, "size = the bytes of an element in %s = %g",
            rf_precisions[j->request.precision].label, rf_precisions[j->request.precision].bytes);
    for (size_t i = first_rule; i < scope->count; i++) {
        const rf_variable *rule = &scope->variables[i];
        rf_buffer text = {0};
        rf_formula_write(&text, rule->formula, NULL);
        if (strchr(rule->formula, ' ')) {
            rf_buffer_puts(&text, " = ");
            rf_formula_write(&text, rule->formula, scope);
        }
        if (!rf_is_digit(rule->formula[0]) || rule->formula[1])
            rf_buffer_printf(&text, " = %s", RF_SHOW(rule->value, COUNT));
        rf_step(result, "%s = %s", rule->name, rf_take_phrase(rf_summary(j->report), &text));
    }
    rf_step(result, "bytes = read + written = %s + %s = %s",
            RF_SHOW(rf_scope_value(scope, "read", ROOF_UNKNOWN), BYTES),
            RF_SHOW(rf_scope_value(scope, "written", ROOF_UNKNOWN), BYTES),
            RF_SHOW(operation->place.kernel.bytes, BYTES));
}

static roof_value *add_result(const job *j, const rf_operation *operation, double size,
                              rf_view view) {
    roof_value *result = rf_result(j->report);
    rf_vocabulary(rf_text(result, "operator", NULL, j->request.shape.op->name), j->names);
    rf_text(result, "shape", NULL, shape_text(j, size));
    if (j->request.shape.sweeps)
        rf_number(result, "size", swept_names(j), ROOF_UNIT_COUNT, size);
    if (j->request.shape.op->collective) {
        rf_exchange_fields(result, &operation->place, &operation->exchange, view);
        add_parameters(j, result, &operation->scope, view == RF_VIEW_ALONE ? view : RF_VIEW_ROW);
        add_formulas(j, result, operation);
        rf_exchange_steps(result, &operation->exchange);
        return result;
    }
    rf_roofline_fields(result, &operation->place, view);
    rf_text(result, "ceiling_source", NULL,
            operation->place.device->ceiling_source[0] ? operation->place.device->ceiling_source
                                                       : NULL);
    rf_number(result, "working_set", NULL, ROOF_UNIT_BYTES, operation->place.working_set);
    add_parameters(j, result, &operation->scope,
                   operation->place.device == j->devices[0] ? view : RF_VIEW_ROW);
    add_formulas(j, result, operation);
    rf_roofline_steps(result, &operation->place);
    rf_likely_steps(result, &operation->place);
    rf_roofline_warnings(j->report, &operation->place);
    rf_operation_warn(j->report, &j->request, operation);
    return result;
}

static void note_tiles(roof_value *section, const rf_operation *operation) {
    if (operation->tiled)
        rf_note(section, "As in textbooks, every load of a tile is counted as DRAM traffic. Caches "
                         "serve many of them, so a real kernel can beat the floor; `roofcalc "
                         "predict` models that.");
}

/* The next narrower way to store an element of `bytes`, or NULL. */
static const char *narrower_than(double bytes, bool weights) {
    if (bytes > 2)
        return "bf16";
    if (bytes > 1)
        return weights ? "int8" : "fp8";
    return bytes > 0.5 && weights ? "int4" : NULL;
}

static const char *fewer_bytes(const job *j, const rf_operation *operation) {
    const rf_operator *op = j->request.shape.op;
    const roof_value *summary = rf_summary(j->report);
    if (operation->tiled)
        return "A larger tile loads each element fewer times.";
    const rf_parameter *format = op->parameters;
    while (format->name && format->kind != RF_FORMAT)
        format++;
    const char *name = op->narrower && format->name ? format->name : "size";
    const char *type =
        narrower_than(rf_scope_value(&operation->scope, name, 0), strcmp(name, "weights") == 0);
    if (type && op->narrower)
        return rf_phrase(summary, "%s Or store %s in a narrower type (%s=%s).", op->advice,
                         op->narrower, name, type);
    return type
               ? rf_phrase(summary, "%s Or use a narrower type (--precision %s).", op->advice, type)
               : op->advice;
}

/* Whose measurements stand behind a likely time. */
static void note_ceilings(roof_value *section, const rf_place *place) {
    const roof_device *device = place->device;
    if (!isnan(place->roofline.likely_time) && device->ceiling_source[0])
        rf_note(section, "Source of the achievable rates of %s: %s", device->name,
                device->ceiling_source);
}

static void add_answer(roof_value *result, const rf_place *place, const char *advice) {
    rf_roofline_answer(result, place, advice);
    const char *headline = rf_details_of(result)->headline;
    if (headline && isnan(place->kernel.time) && !isnan(place->roofline.likely_time))
        rf_headline(result, "%s\nA library is likely to take %s.", headline,
                    RF_SHOW(place->roofline.likely_time, SECONDS));
}

static roof_status report_shape(const job *j, roof_error *error) {
    rf_place places[RF_MAX_ROOFLINE_DEVICES];
    bool alone = j->device_count == 1;
    const char *advice = NULL;
    for (size_t i = 0; i < j->device_count; i++) {
        rf_operation operation;
        RF_TRY(rf_operation_compute(j->devices[i], &j->request, ROOF_UNKNOWN, &operation, error));
        places[i] = operation.place;
        roof_value *result =
            add_result(j, &operation, ROOF_UNKNOWN, alone ? RF_VIEW_ALONE : RF_VIEW_COLUMN);
        rf_title(result, "%s%s%s", alone ? request_title(j) : "", alone ? ", on " : "",
                 j->devices[i]->name);
        advice = fewer_bytes(j, &operation);
        if (i == 0)
            note_tiles(alone ? result : rf_summary(j->report), &operation);
        if (alone)
            add_answer(result, &places[i], advice);
        note_ceilings(alone ? result : rf_summary(j->report), &places[i]);
    }
    if (!alone) {
        rf_title(rf_summary(j->report), "%s", request_title(j));
        rf_roofline_compare(j->report, places, j->device_count, advice);
    }
    return ROOF_OK;
}

/* The least size above `low` with the bound of `high`. Sizes that the operator refuses, such as
 * heads that do not divide, count as not having it. */
static double find_flip(const job *j, const rf_place *after, double low, double high) {
    while (high - low > 1) {
        double middle = low + floor((high - low) / 2), valid = middle;
        rf_operation operation;
        roof_status status;
        while ((status = rf_operation_compute(after->device, &j->request, valid, &operation,
                                              NULL)) != ROOF_OK &&
               valid > fmax(low + 1, middle - RF_MAX_SWEEP))
            valid--;
        if (status == ROOF_OK && operation.place.roofline.bound == after->roofline.bound)
            high = valid;
        else
            low = middle;
    }
    return high;
}

/* Adds one device's flips to the list, and says them in `text`. */
static void add_flips(const job *j, const rf_place *place, roof_value *flips, rf_buffer *text) {
    rf_range range = j->request.shape.range;
    const char *names = swept_names(j);
    size_t found = 0;
    rf_buffer_printf(text, "%sOn %s it is %s", text->length ? "\n" : "", place->device->name,
                     rf_bound_phrase(place));
    double size = range.first;
    while (size < range.last) {
        const rf_place *after = place + j->device_count;
        double next = rf_range_next(range, size);
        if (after->roofline.bound != place->roofline.bound) {
            double flip = find_flip(j, after, size, next);
            roof_value *record = rf_record(flips, NULL, NULL);
            rf_text(record, "device", NULL, place->device->name);
            rf_number(record, "size", NULL, ROOF_UNIT_COUNT, flip);
            rf_text(record, "bound", NULL, rf_bound_names[after->roofline.bound]);
            if (++found <= 3)
                rf_buffer_printf(text, ", then %s from %s=%.0f", rf_bound_phrase(after), names,
                                 flip);
        }
        place = after;
        size = next;
    }
    rf_buffer_puts(text, found > 3 ? ", and so on." : found ? "." : " at every size.");
}

static void summarise_sweep(const job *j, const rf_place *places, size_t count) {
    roof_value *summary = rf_summary(j->report), *flips = rf_list(summary, "flips", NULL);
    rf_buffer text = {0};
    for (size_t i = 0; i < j->device_count; i++)
        add_flips(j, &places[i], flips, &text);
    rf_title(summary, "%s", request_title(j));
    rf_headline(summary, "%s", rf_take_phrase(rf_summary(j->report), &text));
    for (size_t i = 0; i < j->device_count; i++)
        rf_note(summary, "%s peaks at %s (%s), with its ridge at %s.", places[i].device->name,
                RF_SHOW(places[i].peak.flops, FLOPS_PER_SECOND), places[i].peak.label,
                RF_SHOW(places[i].roofline.ridge, FLOPS_PER_BYTE));
    rf_roofline_caveats(summary, places, count);
    for (size_t i = 0; i < j->device_count; i++)
        note_ceilings(summary, &places[i]);
    const char *title = request_title(j);
    if (j->device_count == 1)
        title = rf_phrase(summary, "%s, on %s", title, places->device->name);
    rf_sweep_chart(summary, title, places, count, j->device_count);
    rf_layout_rows(j->report, j->device_count > 1
                                  ? "size device intensity bound min_time likely_time"
                                  : "size flops bytes intensity bound min_time likely_time");
}

static roof_status sweep(const job *j, rf_place *places, size_t count, roof_error *error) {
    double size = j->request.shape.range.first;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i % j->device_count == 0)
            size = rf_range_next(j->request.shape.range, size);
        rf_operation operation;
        RF_TRY(rf_operation_compute(j->devices[i % j->device_count], &j->request, size, &operation,
                                    error));
        roof_value *result = add_result(j, &operation, size, RF_VIEW_ROW);
        places[i] = operation.place;
        places[i].kernel.name = rf_phrase(result, "%s=%.0f", swept_names(j), size);
        rf_title(result, "%s on %s", places[i].kernel.name, places[i].device->name);
        if (i == 0)
            note_tiles(rf_summary(j->report), &operation);
    }
    summarise_sweep(j, places, count);
    return ROOF_OK;
}

/* A collective has no place on the roofline, so each size and device is simply a row. */
static roof_status report_collective(const job *j, size_t count, roof_error *error) {
    const rf_op_shape *shape = &j->request.shape;
    roof_value *section = rf_summary(j->report);
    double size = shape->sweeps ? shape->range.first : ROOF_UNKNOWN;
    rf_operation operation, fastest = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i % j->device_count == 0)
            size = rf_range_next(shape->range, size);
        RF_TRY(rf_operation_compute(j->devices[i % j->device_count], &j->request, size, &operation,
                                    error));
        roof_value *result =
            add_result(j, &operation, size, count > 1 ? RF_VIEW_ROW : RF_VIEW_ALONE);
        section = count > 1 ? section : result;
        rf_exchange_warn(j->report, operation.place.device, &operation.exchange);
        if (i % j->device_count == 0 ||
            operation.exchange.likely_time < fastest.exchange.likely_time)
            fastest = operation;
    }
    rf_title(section, "%s%s%s", request_title(j), j->device_count > 1 ? "" : ", on ",
             j->device_count > 1 ? "" : j->devices[0]->name);
    const char *lead =
        shape->sweeps ? rf_phrase(section, "At %s=%.0f it", swept_names(j), size) : "It";
    if (j->device_count > 1)
        lead = rf_phrase(section, "%s is fastest. %s", fastest.place.device->name, lead);
    rf_exchange_answer(section, lead, &fastest.place, &fastest.exchange, shape->op->advice);
    if (count > 1)
        rf_layout_rows(j->report, shape->sweeps ? "size device link sent_bytes min_time likely_time"
                                                : "device link sent_bytes min_time likely_time");
    return ROOF_OK;
}

static const char **operator_names(roof_report *report) {
    rf_arena *arena = rf_value_arena(rf_summary(report));
    const char **names = arena ? rf_arena_new(arena, const char *, RF_MAX_OPERATORS + 1) : NULL;
    for (size_t i = 0; names && rf_operators[i].name && i < RF_MAX_OPERATORS; i++)
        names[i] = rf_operators[i].name;
    return names;
}

static roof_status build(job *j, const roof_operator *op, roof_error *error) {
    RF_TRY(rf_check_devices(j->devices, j->device_count, error));
    RF_TRY(rf_op_request_read(op, &j->request, error));
    j->names = operator_names(j->report);
    bool collective = j->request.shape.op->collective;
    if (!j->request.shape.sweeps)
        return collective ? report_collective(j, j->device_count, error) : report_shape(j, error);
    if (!isnan(j->request.given.time))
        return rf_fail(error, "a measured time belongs to one shape, not to a range");
    size_t count = rf_range_count(j->request.shape.range) * j->device_count;
    if (count > RF_MAX_PLACES)
        return rf_fail_limit(error, NULL, 0, "a report has at most %d results (sizes x devices)",
                             RF_MAX_PLACES);
    if (collective)
        return report_collective(j, count, error);
    rf_place *places = calloc(count, sizeof *places);
    if (!places)
        return rf_fail_memory(error);
    roof_status status = sweep(j, places, count, error);
    free(places);
    return status;
}

roof_status roof_operator_report(const roof_device *const *devices, size_t device_count,
                                 const roof_operator *op, roof_report **report, roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    job j = {devices, device_count, .report = rf_report_new("op")};
    return rf_report_finish(j.report, build(&j, op, error), report, error);
}
