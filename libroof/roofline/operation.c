#include "roofline/operation.h"

#include "base/sized.h"

roof_status rf_op_request_read(const roof_operator *op, rf_op_request *request, roof_error *error) {
    request->given = roof_operator_init();
    RF_TRY(rf_sized_read(&request->given, op, error));
    if (!request->given.name)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "the operator's name is NULL");
    const rf_operator *found;
    RF_TRY(rf_operator_find(request->given.name, &found, error));
    RF_TRY(rf_precision_parse(request->given.precision, &request->precision, error));
    return rf_op_shape_parse(found, request->given.shape, &request->shape, error);
}

static void define(rf_scope *scope, const char *name, const char *formula) {
    rf_scope_set(scope, (rf_variable){name, formula, rf_formula_value(formula, scope)});
}

roof_status rf_op_evaluate(const rf_op_request *request, double size, rf_scope *scope,
                           roof_error *error) {
    const rf_op_shape *shape = &request->shape;
    const rf_operator *op = shape->op;
    scope->count = 0;
    rf_scope_set(scope, (rf_variable){"size", NULL, rf_precisions[request->precision].bytes});
    for (size_t i = 0; op->parameters[i].name; i++) {
        double value = shape->swept[i] ? size : shape->values[i];
        if (isnan(value))
            define(scope, op->parameters[i].name, op->parameters[i].fallback);
        else
            rf_scope_set(scope, (rf_variable){op->parameters[i].name, NULL, value});
    }
    for (const rf_constraint *constraint = op->constraints; constraint->condition; constraint++)
        if (rf_formula_value(constraint->condition, scope) != 1)
            return rf_fail(error, "%s: %s", op->name, constraint->message);
    for (const rf_rule *rule = op->rules; rule->name; rule++)
        if (!rf_scope_find(scope, rf_str_of(rule->name)) &&
            (!rule->when || rf_formula_value(rule->when, scope) > 0))
            define(scope, rule->name, rule->formula);
    return ROOF_OK;
}

static roof_cores cores_of(const roof_device *device, const rf_op_request *request) {
    if (request->given.cores != ROOF_CORES_DEFAULT)
        return request->given.cores;
    if (!request->shape.op->matrix || request->precision == RF_FP32)
        return ROOF_CORES_CUDA;
    /* A GPU whose tensor peak is not known may well have one, so CUDA cores give it no floor. */
    bool unknown = isnan(device->peak_flops[request->precision][RF_TENSOR_CORES]) &&
                   device->architecture[0] && request->precision != RF_FP64;
    return unknown || rf_device_has_tensor(device, request->precision) ? ROOF_CORES_TENSOR
                                                                       : ROOF_CORES_CUDA;
}

static rf_effort effort_of(const rf_scope *scope, const rf_operator *op) {
    return (rf_effort){
        .launches = rf_scope_value(scope, "launches", 1),
        .read = rf_scope_value(scope, "read", ROOF_UNKNOWN),
        .written = rf_scope_value(scope, "written", ROOF_UNKNOWN),
        .reread = rf_scope_value(scope, "reread", 0),
        .flops = rf_scope_value(scope, "padded_flops", rf_scope_value(scope, "flops", 0)),
        .instructions = rf_scope_value(scope, "instructions", 0),
        .tiles = rf_scope_value(scope, "tiles", 0),
        .pieces = rf_scope_value(scope, "pieces", 0),
        .refetched = rf_scope_value(scope, "refetched", 0),
        .scattered = rf_scope_value(scope, "scattered", 0),
        .round_trips = op->round_trips > 0 ? op->round_trips : 2,
        .matrix = op->matrix,
        .contiguous = op->contiguous,
    };
}

roof_status rf_operation_compute(const roof_device *device, const rf_op_request *request,
                                 double size, rf_operation *operation, roof_error *error) {
    const rf_scope *scope = &operation->scope;
    RF_TRY(rf_op_evaluate(request, size, &operation->scope, error));
    rf_effort effort = effort_of(scope, request->shape.op);
    roof_kernel kernel = roof_kernel_init();
    kernel.name = request->shape.op->name;
    kernel.precision = request->given.precision;
    kernel.accumulate = request->given.accumulate;
    kernel.cores = cores_of(device, request);
    kernel.flops = rf_scope_value(scope, "flops", ROOF_UNKNOWN);
    kernel.bytes = effort.read + effort.written;
    kernel.time = request->given.time;
    RF_TRY(rf_place_compute(device, &kernel, &operation->place, error));

    operation->place.working_set = rf_scope_value(scope, "working_set", kernel.bytes);
    operation->tiled = rf_scope_value(scope, "tile", 0) > 0;
    if (operation->tiled)
        effort.read = ROOF_UNKNOWN; /* how many of the loads reach DRAM */
    rf_place_model(&operation->place, &effort);
    if (!request->shape.op->collective)
        return ROOF_OK;
    RF_TRY(rf_exchange_compute(device, scope, &operation->exchange, error));
    roof_roofline_result *roofline = &operation->place.roofline;
    roofline->min_time = fmax(roofline->min_time, operation->exchange.min_time);
    roofline->likely_time = fmax(roofline->min_time, operation->exchange.likely_time);
    return ROOF_OK;
}

roof_status roof_operator_compute(const roof_device *device, const roof_operator *op,
                                  roof_operator_result *cost, roof_error *error) {
    if (!device)
        return rf_fail_null(error);
    rf_op_request request;
    rf_operation operation;
    RF_TRY(rf_op_request_read(op, &request, error));
    if (request.shape.sweeps)
        return rf_fail(error, "a range has many costs; use roof_operator_report()");
    RF_TRY(rf_operation_compute(device, &request, ROOF_UNKNOWN, &operation, error));

    const rf_place *place = &operation.place;
    roof_operator_result ours = roof_operator_result_init();
    ours.bound = place->roofline.bound;
    ours.cores = place->kernel.cores;
    ours.flops = place->kernel.flops;
    ours.bytes = place->kernel.bytes;
    ours.working_set = place->working_set;
    ours.min_time = place->roofline.min_time;
    ours.likely_time = place->roofline.likely_time;
    return rf_sized_write(cost, &ours, error);
}
