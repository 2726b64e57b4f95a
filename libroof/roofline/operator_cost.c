#include "roofline/operator_cost.h"

#include "roofline/operation.h"

static const rf_op_cost UNKNOWN_COST = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

static roof_status fill_shape(const char *name, const rf_op_argument *arguments, rf_op_shape *shape,
                              roof_error *error) {
    const rf_operator *op = rf_operators;
    while (op->name && strcmp(op->name, name) != 0)
        op++;
    if (!op->name)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "there is no operator '%s'", name);
    *shape = (rf_op_shape){.op = op};
    for (size_t i = 0; i < RF_MAX_PARAMETERS; i++)
        shape->values[i] = ROOF_UNKNOWN;
    for (const rf_op_argument *argument = arguments; argument->name; argument++) {
        size_t i = 0;
        while (op->parameters[i].name && strcmp(op->parameters[i].name, argument->name) != 0)
            i++;
        if (!op->parameters[i].name || !(argument->value >= 0))
            return rf_fail(error, "%s cannot take %s=%g", name, argument->name, argument->value);
        shape->values[i] = argument->value;
    }
    for (size_t i = 0; op->parameters[i].name; i++)
        if (isnan(shape->values[i]) && !op->parameters[i].fallback)
            return rf_fail(error, "%s needs %s", name, op->parameters[i].name);
    return ROOF_OK;
}

roof_status rf_operator_cost(const roof_device *device, const char *name, rf_precision precision,
                             roof_cores cores, const rf_op_argument *arguments, rf_op_cost *cost,
                             roof_error *error) {
    *cost = UNKNOWN_COST;
    rf_op_request request = {roof_operator_init(), precision};
    request.given.precision = rf_precision_names[precision];
    request.given.cores = cores;
    RF_TRY(fill_shape(name, arguments, &request.shape, error));

    rf_operation operation;
    const rf_scope *scope = &operation.scope;
    const rf_place *place = &operation.place;
    if (device && rf_operation_compute(device, &request, NAN, &operation, NULL) == ROOF_OK) {
        cost->min_time = place->roofline.min_time;
        cost->likely_time = place->roofline.likely_time;
        cost->graph_time = rf_likely_graph_time(device, &place->effort, &place->likely);
        cost->graph_latency = rf_graph_latency(device, &place->effort);
        if (request.shape.op->collective) {
            cost->graph_time = cost->likely_time;
            cost->graph_latency = operation.exchange.latency;
        }
        cost->launch_time = place->likely.launch;
        cost->peak_flops = place->peak.flops;
        cost->bound = place->roofline.bound;
        cost->assumed = place->likely.assumed;
    } else {
        RF_TRY(rf_op_evaluate(&request, NAN, &operation.scope, error));
    }
    cost->flops = rf_scope_value(scope, "flops", NAN);
    cost->bytes = rf_scope_value(scope, "read", NAN) + rf_scope_value(scope, "written", NAN);
    return ROOF_OK;
}

rf_op_cost rf_stream_cost(const roof_device *device, rf_precision precision, double flops,
                          double read, double written) {
    double size = rf_precisions[precision].bytes;
    rf_op_cost cost;
    roof_status status =
        rf_operator_cost(device, "elementwise", precision, ROOF_CORES_DEFAULT,
                         RF_OP_ARGUMENTS({"n", 1}, {"inputs", read / size},
                                         {"outputs", written / size}, {"flops_each", flops}),
                         &cost, NULL);
    return status == ROOF_OK ? cost : UNKNOWN_COST;
}
