#include "roofline/operation.h"

/* The fast kernels of cuBLAS load the rows of a matrix in vectors of this size. */
enum { VECTOR_BYTES = 16 };

static void warn_of_cores(roof_report *report, const rf_op_request *request,
                          const rf_place *place) {
    rf_precision precision = request->precision;
    if (!request->shape.op->matrix || request->given.cores == ROOF_CORES_CUDA ||
        place->peak.pipe != RF_CUDA_CORES || precision == RF_FP32 || precision == RF_FP64 ||
        isnan(place->device->sms))
        return;
    rf_warn(report, "%s has no tensor cores for %s, so its CUDA cores do the work.%s",
            place->device->name, rf_precisions[precision].label,
            rf_device_has_tensor(place->device, RF_FP16) ? " It has them for --precision fp16."
                                                         : "");
}

/* With at most four rows or columns a product is a matrix-vector kernel, which has no such need. */
static void warn_of_alignment(roof_report *report, const rf_op_request *request,
                              const rf_operation *operation) {
    static const char *const contiguous[] = {"n", "k"};
    const rf_scope *scope = &operation->scope;
    if (strcmp(request->shape.op->name, "gemm") != 0 || operation->tiled ||
        operation->place.peak.pipe == RF_CUDA_CORES ||
        fmin(rf_scope_value(scope, "m", 0), rf_scope_value(scope, "n", 0)) <= 4)
        return;
    double multiple = VECTOR_BYTES / rf_precisions[request->precision].bytes;
    for (size_t i = 0; i < RF_COUNT(contiguous); i++) {
        double size = rf_scope_value(scope, contiguous[i], 0);
        if (size > multiple && fmod(size, multiple) > 0)
            rf_warn(report,
                    "Where %s is not a multiple of %.0f, libraries miss their fast kernels and can "
                    "take several times the likely time. Pad it to a multiple of 64.",
                    contiguous[i], multiple);
    }
}

/* The default keeps the size for an odd filter. An even one, as for patches, is seldom padded so.
 */
static void warn_of_padding(roof_report *report, const rf_op_shape *shape, const rf_scope *scope) {
    const rf_parameter *parameters = shape->op->parameters;
    for (size_t i = 0; i < RF_MAX_PARAMETERS && parameters[i].name; i++)
        if (strcmp(parameters[i].name, "padding") == 0 && isnan(shape->values[i]) &&
            !shape->swept[i] && fmod(rf_scope_value(scope, "kernel", 1), 2) == 0)
            rf_warn(report, "An even filter is padded by half its side, which enlarges the output. "
                            "For no padding, as in PyTorch's default, give padding=0.");
}

void rf_operation_warn(roof_report *report, const rf_op_request *request,
                       const rf_operation *operation) {
    const roof_device *device = operation->place.device;
    warn_of_cores(report, request, &operation->place);
    warn_of_alignment(report, request, operation);
    warn_of_padding(report, &request->shape, &operation->scope);
    /* A size is sold in GB and built in GiB, so only what passes both is sure not to fit. */
    if (operation->place.working_set > device->memory_size * (1 << 30) / 1e9)
        rf_warn(report, "The arrays%s do not fit in the %s of %s.",
                request->shape.sweeps ? " of the larger sizes" : "",
                RF_SHOW(device->memory_size, BYTES), device->name);
}
