/* Which of a device's peaks a question means. */
#include "device/spec.h"

static const rf_ceiling NO_CEILING = {NAN, NAN, false};

rf_ceiling_id rf_flops_ceiling(rf_precision precision, bool gemm) {
    static const rf_ceiling_id GEMMS[RF_PRECISION_COUNT] = {
        RF_GEMM_FP64_FLOPS, RF_GEMM_FP32_FLOPS, RF_GEMM_TF32_FLOPS, RF_GEMM_FP16_FLOPS,
        RF_GEMM_BF16_FLOPS, RF_GEMM_FP8_FLOPS,  RF_GEMM_FP4_FLOPS,  RF_GEMM_INT8_FLOPS,
    };
    if (gemm)
        return GEMMS[precision];
    return precision == RF_FP64   ? RF_FP64_FLOPS
           : precision == RF_FP16 ? RF_FP16_FLOPS
                                  : RF_FP32_FLOPS;
}

bool rf_device_has_tensor(const roof_device *device, rf_precision precision) {
    return device->peak_flops[precision][RF_TENSOR_CORES] > 0;
}

static double flops_basis(const roof_device *device, rf_precision precision, bool gemm) {
    if (!isnan(device->given_peak_flops))
        return device->given_peak_flops;
    const double *peaks = device->peak_flops[precision];
    return peaks[gemm && peaks[RF_TENSOR_CORES] != 0 ? RF_TENSOR_CORES : RF_CUDA_CORES];
}

double rf_device_basis(const roof_device *device, rf_basis basis) {
    static const rf_precision PRECISIONS[] = {
        [RF_BASIS_FP64] = RF_FP64,      [RF_BASIS_FP32] = RF_FP32,
        [RF_BASIS_FP16] = RF_FP16,      [RF_BASIS_GEMM_FP64] = RF_FP64,
        [RF_BASIS_GEMM_TF32] = RF_TF32, [RF_BASIS_GEMM_FP16] = RF_FP16,
        [RF_BASIS_GEMM_BF16] = RF_BF16, [RF_BASIS_GEMM_FP8] = RF_FP8,
        [RF_BASIS_GEMM_FP4] = RF_FP4,   [RF_BASIS_GEMM_INT8] = RF_INT8,
    };
    switch (basis) {
    case RF_BASIS_NONE:
        return NAN;
    case RF_BASIS_DRAM:
        return device->peak_bandwidth;
    case RF_BASIS_LINK:
        return device->link_bandwidth;
    case RF_BASIS_L2_SIZE:
        return device->l2_size;
    case RF_BASIS_SM_BYTES:
        return device->sms * device->clock;
    default: {
        double flops = flops_basis(device, PRECISIONS[basis], basis >= RF_BASIS_GEMM_FP64);
        return flops > 0 ? flops : NAN;
    }
    }
}

/* A ceiling that belongs to another peak gives this one the same share, as an assumption. */
static rf_ceiling ceiling_for(const roof_device *device, rf_ceiling_id id, double flops) {
    rf_ceiling ceiling = device->ceilings[id];
    if (rf_device_basis(device, rf_ceilings[id].basis) == flops)
        return ceiling;
    return isnan(ceiling.share) ? NO_CEILING
                                : (rf_ceiling){ceiling.share * flops, ceiling.share, false};
}

static void add_ceilings(const roof_device *device, rf_precision precision, rf_peak *peak) {
    bool tensor = peak->pipe != RF_CUDA_CORES;
    /* A precision's matrix product runs on tensor cores if there are any, so it says nothing about
     * its CUDA cores. FP32's does. */
    bool own_gemm = tensor || device->peak_flops[precision][RF_TENSOR_CORES] == 0;
    peak->achievable = ceiling_for(device, rf_flops_ceiling(precision, tensor), peak->flops);
    peak->gemm =
        ceiling_for(device, rf_flops_ceiling(own_gemm ? precision : RF_FP32, true), peak->flops);
}

bool rf_device_is_architecture(const roof_device *device) {
    return strcmp(device->name, device->architecture) == 0;
}

static roof_status fail_unknown(const roof_device *device, const char *what, const char *flag,
                                roof_error *error) {
    if (rf_device_is_architecture(device))
        return rf_fail(error,
                       "%s is an architecture, which has no %s; name a product (`roofcalc devices` "
                       "lists them) or give %s",
                       device->name, what, flag);
    return rf_fail(error, "the %s of %s is not known; give %s", what, device->name, flag);
}

static roof_status fail_peak(const roof_device *device, rf_precision precision, const rf_peak *peak,
                             roof_error *error) {
    const char *name = rf_precision_names[precision];
    bool tensor = peak->pipe != RF_CUDA_CORES;
    char text[128] = "";
    if (isnan(peak->flops)) {
        rf_format(text, sizeof text, "%s%s peak", name, tensor ? " tensor" : "");
        return fail_unknown(device, text, "--peak-flops", error);
    }
    if (!tensor)
        return rf_fail(error, "%s has no %s units", device->name, name);
    size_t length = 0;
    for (rf_precision p = 0; p < RF_PRECISION_COUNT; p++)
        if (rf_device_has_tensor(device, p))
            length += rf_format(text + length, sizeof text - length, "%s%s",
                                length ? ", " : ", only for ", rf_precision_names[p]);
    return rf_fail(error,
                   "%s has no tensor cores for %s%s; choose another precision or --cores cuda",
                   device->name, name, text);
}

static rf_pipe choose_pipe(const roof_device *device, rf_precision precision, roof_cores cores) {
    if (cores != ROOF_CORES_DEFAULT)
        return cores == ROOF_CORES_CUDA ? RF_CUDA_CORES : RF_TENSOR_CORES;
    /* A P100 has no tensor cores but does compute in FP16. */
    bool only_cuda =
        !rf_device_has_tensor(device, precision) &&
        device->peak_flops[precision][RF_CUDA_CORES] > 0 &&
        (device->peak_flops[precision][RF_TENSOR_CORES] == 0 || !device->architecture[0]);
    return precision == RF_FP64 || precision == RF_FP32 || only_cuda ? RF_CUDA_CORES
                                                                     : RF_TENSOR_CORES;
}

static roof_status check_accumulator(rf_precision precision, rf_precision accumulate, rf_pipe pipe,
                                     roof_error *error) {
    if (accumulate == RF_FP32)
        return ROOF_OK;
    if (accumulate != RF_FP16)
        return rf_fail(error, "accumulate is fp32 or fp16, not %s", rf_precision_names[accumulate]);
    if ((precision != RF_FP16 && precision != RF_FP8) || pipe == RF_CUDA_CORES)
        return rf_fail(error, "only fp16 and fp8 on tensor cores can accumulate in fp16");
    return ROOF_OK;
}

/* Named only for the precisions that have a choice. */
static const char *accumulation_of(rf_precision precision, rf_pipe pipe) {
    if (precision != RF_FP16 && precision != RF_FP8)
        return "";
    return pipe == RF_TENSOR_CORES ? ", FP32 accumulation" : ", FP16 accumulation";
}

static void label_peak(const roof_device *device, rf_precision precision, rf_precision taken,
                       rf_peak *peak) {
    bool cuda = device->compute_capability > 0;
    const char *label = rf_precisions[taken].label;
    if (!isnan(device->given_peak_flops))
        rf_format(peak->label, sizeof peak->label, "as given");
    else if (taken != precision)
        rf_format(peak->label, sizeof peak->label, "FP32 %s, as the %s rate is %s",
                  cuda ? "CUDA cores" : "vector units", rf_precisions[precision].label,
                  isnan(device->peak_flops[precision][RF_CUDA_CORES]) ? "not known" : "lower");
    else if (peak->pipe == RF_CUDA_CORES)
        rf_format(peak->label, sizeof peak->label, "%s %s", label,
                  cuda ? "CUDA cores" : "vector units");
    else
        rf_format(peak->label, sizeof peak->label, "%s %s cores, dense%s", label,
                  cuda ? "tensor" : "matrix", accumulation_of(precision, peak->pipe));
}

roof_status rf_device_peak(const roof_device *device, rf_precision precision, roof_cores cores,
                           rf_precision accumulate, rf_peak *peak, roof_error *error) {
    if (cores != ROOF_CORES_DEFAULT && cores != ROOF_CORES_CUDA && cores != ROOF_CORES_TENSOR)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "cores is not one of roof_cores");
    const double *peaks = device->peak_flops[precision];
    rf_pipe pipe = choose_pipe(device, precision, cores);
    RF_TRY(check_accumulator(precision, accumulate, pipe, error));
    if (accumulate == RF_FP16 && peaks[pipe] != 0)
        pipe = RF_TENSOR_CORES_FP16_ACCUMULATE;
    /* Libraries widen FP16 where its own units are slower than FP32's, as on a GTX 1080 Ti. */
    bool slower = peaks[pipe] > 0 && peaks[pipe] < device->peak_flops[RF_FP32][RF_CUDA_CORES] &&
                  device->compute_capability > 0;
    bool as_fp32 = pipe == RF_CUDA_CORES && precision != RF_FP64 && (isnan(peaks[pipe]) || slower);
    rf_precision taken = as_fp32 ? RF_FP32 : precision;
    *peak = (rf_peak){.flops = device->peak_flops[taken][pipe], .pipe = pipe};
    if (!isnan(device->given_peak_flops))
        peak->flops = device->given_peak_flops;
    if (!(peak->flops > 0))
        return fail_peak(device, taken, peak, error);
    label_peak(device, precision, taken, peak);
    add_ceilings(device, taken, peak);
    return ROOF_OK;
}

roof_status roof_device_peak(const roof_device *device, const char *precision, roof_cores cores,
                             const char *accumulate, double *flops, roof_error *error) {
    if (!device || !flops)
        return rf_fail_null(error);
    rf_precision type, sum;
    rf_peak peak;
    *flops = ROOF_UNKNOWN;
    RF_TRY(rf_precision_parse(precision, &type, error));
    RF_TRY(rf_precision_parse(accumulate, &sum, error));
    RF_TRY(rf_device_peak(device, type, cores, sum, &peak, error));
    *flops = peak.flops;
    return ROOF_OK;
}

roof_status rf_device_need_bandwidth(const roof_device *device, roof_error *error) {
    if (isnan(device->peak_bandwidth))
        return fail_unknown(device, "peak bandwidth", "--peak-bandwidth", error);
    return ROOF_OK;
}

roof_status rf_device_need_limits(const roof_device *device, roof_error *error) {
    if (device->has_limits)
        return ROOF_OK;
    if (device->compute_capability > 0)
        return rf_fail(error,
                       "the occupancy limits of %s (compute capability %s) are not known; give "
                       "them under 'limits:' in a device file",
                       device->name, rf_compute_capability_show(device->compute_capability).text);
    return rf_fail(error,
                   "%s has no CUDA occupancy limits; name an NVIDIA GPU, or an architecture such "
                   "as sm_90",
                   device->name);
}
