#include "calibrate/calibrate.h"

#include "base/sized.h"
#include "calibrate/measurements.h"
#include "device/edit.h"
#include "input/input.h"

/* A kernel whose intensity is this many times off the ridge is taken to be on the nearer roof. */
static const double FAR_FROM_RIDGE = 4;
/* With no device, FLOP/B below and above which any machine is bound by the one or the other. */
static const double SURELY_MEMORY = 0.5, SURELY_COMPUTE = 2000;

/* More than any measurement has, and few enough to keep the saved file readable. */
enum { SAVED_DIGITS = 4 };

static const struct {
    rf_ceiling_id rate, fixed_cost;
} LINK_LATENCIES[] = {
    {RF_H2D_BANDWIDTH, RF_H2D_LATENCY},
    {RF_D2H_BANDWIDTH, RF_D2H_LATENCY},
    {RF_H2D_PAGEABLE_BANDWIDTH, RF_H2D_PAGEABLE_LATENCY},
    {RF_D2H_PAGEABLE_BANDWIDTH, RF_D2H_PAGEABLE_LATENCY},
};

const char *rf_why_not_fitted(const rf_fitted *fitted) {
    if (fitted->method == RF_BY_READINGS)
        return "it takes three readings that agree";
    if (fitted->method == RF_BY_INTERCEPT)
        return "it takes timings of several sizes, some of them very small";
    return fitted->outcome == RF_FIT_TOO_FEW
               ? "it takes three timings that are clearly bound by it"
               : "the times do not grow with the work; time larger sizes";
}

/* A value that is fitted replaces an earlier one; a failure does not. */
static void record(rf_fitted *fitted, const rf_estimate *estimate, rf_fit_method method) {
    rf_fitted made = {estimate->outcome,
                      method,
                      estimate->value,
                      estimate->value - estimate->margin,
                      estimate->value + estimate->margin,
                      estimate->scatter,
                      estimate->points,
                      estimate->outliers,
                      fitted->outcome == RF_FIT_OK};
    if (made.outcome == RF_FIT_OK && !(made.low > 0))
        made.outcome = RF_FIT_UNRESOLVED;
    if (made.outcome == RF_FIT_OK && made.points < RF_FIT_LEAST_POINTS)
        made.outcome = RF_FIT_TOO_FEW;
    if (made.outcome == RF_FIT_OK && method == RF_BY_SLOPE) {
        made.value = 1 / estimate->value;
        made.low = 1 / (estimate->value + estimate->margin);
        made.high = 1 / (estimate->value - estimate->margin);
    }
    if (made.outcome == RF_FIT_OK || (made.outcome != RF_FIT_ABSENT && !made.replaces))
        *fitted = made;
}

/* `fixed_cost` is NULL if it is not wanted. */
static roof_status fit_rates(const rf_timings *timings, rf_fitted *fixed_cost, rf_calibration *c,
                             roof_error *error) {
    rf_fit fit;
    RF_TRY(rf_fit_timings(timings->items, timings->count, true, &fit, error));
    bool any_work = false, any_rate = false;
    for (size_t i = 0; i < RF_CEILING_COUNT; i++) {
        record(&c->fitted[i], &fit.slopes[i], RF_BY_SLOPE);
        any_work |= fit.slopes[i].outcome != RF_FIT_ABSENT;
        any_rate |= fit.slopes[i].outcome == RF_FIT_OK;
    }
    /* With no rate to explain the work, the intercept has taken all of it. */
    if (any_work && !any_rate)
        fit.fixed_cost.outcome = RF_FIT_UNRESOLVED;
    if (fixed_cost)
        record(fixed_cost, &fit.fixed_cost, RF_BY_INTERCEPT);
    return ROOF_OK;
}

static void rule_out_far_roofs(rf_timings *kernels, const roof_device *base) {
    for (size_t i = 0; i < kernels->count; i++) {
        rf_timing *kernel = &kernels->items[i];
        if (kernel->rate[0] != RF_DRAM_BANDWIDTH || kernel->amount[0] == 0)
            continue;
        double ridge = NAN, intensity = kernel->amount[1] / kernel->amount[0];
        if (base)
            ridge =
                rf_device_basis(base, rf_ceilings[kernel->rate[1]].basis) / base->peak_bandwidth;
        if (intensity < (isnan(ridge) ? SURELY_MEMORY : ridge / FAR_FROM_RIDGE))
            kernel->amount[1] = 0;
        else if (intensity > (isnan(ridge) ? SURELY_COMPUTE : ridge * FAR_FROM_RIDGE))
            kernel->amount[0] = 0;
    }
}

/* L2 serves part of the traffic of a kernel of about its own size, which then seems to beat DRAM.
 * A far smaller kernel is all launch cost, and is kept for that. */
static bool is_near_l2_size(const rf_timing *kernel, const roof_device *base) {
    return kernel->rate[0] == RF_DRAM_BANDWIDTH && kernel->amount[1] == 0 &&
           kernel->amount[0] > base->l2_size / 25 && kernel->amount[0] < 3 * base->l2_size;
}

/* Gives how many it dropped, which is none unless enough larger kernels are left. */
static size_t drop_cached(rf_timings *kernels, const roof_device *base) {
    size_t larger = 0, all = kernels->count;
    for (size_t i = 0; i < all; i++)
        larger += kernels->items[i].rate[0] == RF_DRAM_BANDWIDTH &&
                  kernels->items[i].amount[1] == 0 &&
                  kernels->items[i].amount[0] >= 3 * base->l2_size;
    if (larger < RF_FIT_LEAST_POINTS)
        return 0;
    kernels->count = 0;
    for (size_t i = 0; i < all; i++)
        if (!is_near_l2_size(&kernels->items[i], base))
            kernels->items[kernels->count++] = kernels->items[i];
    return all - kernels->count;
}

static roof_status fit_all(rf_measurements *m, rf_calibration *c, roof_error *error) {
    for (rf_ceiling_id id = 0; id < RF_CEILING_COUNT; id++) {
        rf_fit fit;
        RF_TRY(rf_fit_timings(m->readings[id].items, m->readings[id].count, false, &fit, error));
        record(&c->fitted[id], &fit.slopes[id], RF_BY_READINGS);
    }
    for (rf_ceiling_id id = 0; id < RF_CEILING_COUNT; id++) {
        rf_fitted *latency = NULL;
        for (size_t i = 0; i < RF_COUNT(LINK_LATENCIES); i++)
            if (LINK_LATENCIES[i].rate == id)
                latency = &c->fitted[LINK_LATENCIES[i].fixed_cost];
        RF_TRY(fit_rates(&m->sweeps[id], latency, c, error));
    }
    rule_out_far_roofs(&m->kernels, c->has_base ? &c->base : NULL);
    if (c->has_base)
        c->cached = drop_cached(&m->kernels, &c->base);
    return fit_rates(&m->kernels, &c->fitted[RF_LAUNCH_COST], c, error);
}

static roof_status need_a_result(const rf_calibration *c, const char *name, roof_error *error) {
    const rf_fitted *failed = NULL;
    for (const rf_fitted *fitted = c->fitted; fitted < c->fitted + RF_CEILING_COUNT; fitted++) {
        if (fitted->outcome == RF_FIT_OK)
            return ROOF_OK;
        if (fitted->outcome != RF_FIT_ABSENT && !failed)
            failed = fitted;
    }
    if (!failed || c->measurements < RF_FIT_LEAST_POINTS)
        return rf_fail_at(error, name, 0, "a fit takes at least %d measurements, and there %s %zu",
                          RF_FIT_LEAST_POINTS, c->measurements == 1 ? "is" : "are",
                          c->measurements);
    return rf_fail_at(error, name, 0,
                      "no ceiling can be fitted. For %s, %s. Kernels of one intensity cannot tell "
                      "memory from compute: add a plain copy and a large matrix product",
                      rf_ceilings[failed - c->fitted].key, rf_why_not_fitted(failed));
}

static roof_status choose_base(const roof_device *given, const rf_measurements *m,
                               rf_calibration *c, roof_error *error) {
    c->has_base = given || m->probe;
    if (!given)
        return m->probe ? rf_device_from_facts(&m->gpu, &c->base, error) : ROOF_OK;
    c->base = *given;
    bool other_architecture = given->compute_capability > 0 && m->gpu.compute_capability > 0 &&
                              given->compute_capability != m->gpu.compute_capability;
    if (m->probe && (other_architecture || fabs(given->sms - m->gpu.sms) > 0))
        return rf_fail_at(error, m->probe->name, 0,
                          "the probe ran on %s, not on %s; leave out --device", m->gpu.name.data,
                          given->name);
    return ROOF_OK;
}

/* Where no peak is known, the best that was measured stands in for it. */
static roof_status fill_peaks(rf_edit *edit, roof_error *error) {
    static const struct {
        const char *key;
        rf_ceiling_id ceiling;
    } PEAKS[] = {
        {"peak_bandwidth", RF_DRAM_BANDWIDTH},
        {"peak_bandwidth", RF_DRAM_READ_BANDWIDTH},
        {"peak_bandwidth", RF_DRAM_WRITE_BANDWIDTH},
        {"link_bandwidth", RF_H2D_BANDWIDTH},
        {"link_bandwidth", RF_D2H_BANDWIDTH},
        {"peak_flops.fp64", RF_FP64_FLOPS},
        {"peak_flops.fp32", RF_FP32_FLOPS},
        {"peak_flops.fp16", RF_FP16_FLOPS},
        {"peak_flops.tensor_fp64", RF_GEMM_FP64_FLOPS},
        {"peak_flops.tensor_tf32", RF_GEMM_TF32_FLOPS},
        {"peak_flops.tensor_fp16", RF_GEMM_FP16_FLOPS},
        {"peak_flops.tensor_bf16", RF_GEMM_BF16_FLOPS},
        {"peak_flops.tensor_fp8", RF_GEMM_FP8_FLOPS},
        {"peak_flops.tensor_fp4", RF_GEMM_FP4_FLOPS},
        {"peak_flops.tensor_int8", RF_GEMM_INT8_FLOPS},
    };
    for (size_t i = 0; i < RF_COUNT(PEAKS); i++) {
        const rf_ceiling *ceiling = &edit->after.ceilings[PEAKS[i].ceiling];
        bool unknown = isnan(roof_device_figure(&edit->before, PEAKS[i].key)) &&
                       isnan(rf_device_basis(&edit->before, rf_ceilings[PEAKS[i].ceiling].basis));
        if (!unknown || !rf_edit_states(edit, ceiling))
            continue;
        double best = fmax(ceiling->value, roof_device_figure(&edit->after, PEAKS[i].key));
        RF_TRY(rf_edit_set(edit, PEAKS[i].key, best, error));
        rf_edit_describe(edit, "note",
                         "Where no peak was known, the best measured rate stands in.");
    }
    return ROOF_OK;
}

static roof_status make_device(const char *name, rf_calibration *c, roof_error *error) {
    rf_edit edit;
    rf_edit_begin(&edit, c->has_base ? &c->base : NULL);
    if (name)
        rf_edit_describe(&edit, "name", "%s", name);
    else if (!c->has_base)
        rf_edit_describe(&edit, "name", "calibrated device");
    else if (!rf_str_ends(rf_str_of(c->base.name), "(calibrated)"))
        rf_edit_describe(&edit, "name", "%s (calibrated)", c->base.name);
    rf_edit_describe(&edit, "ceiling_source", "Fitted by roofcalc calibrate to %zu measurements.%s",
                     c->measurements, c->has_base ? " The rest are inherited." : "");
    for (size_t i = 0; i < RF_CEILING_COUNT; i++)
        if (c->fitted[i].outcome == RF_FIT_OK)
            RF_TRY(rf_edit_set(&edit, rf_ceilings[i].key,
                               rf_number_round(c->fitted[i].value, SAVED_DIGITS), error));
    RF_TRY(fill_peaks(&edit, error));
    return rf_edit_finish(&edit, &c->device, error);
}

static roof_status run(const roof_device *base, const roof_calibrate_query *query,
                       rf_measurements *m, rf_calibration *c, roof_error *error) {
    rf_precision precision;
    RF_TRY(rf_precision_parse(query->precision, &precision, error));
    for (size_t i = 0; i < query->input_count; i++) {
        if (!query->inputs || !query->inputs[i])
            return rf_fail_null(error);
        RF_TRY(rf_measurements_read(m, query->inputs[i], precision, c->ledger, error));
    }
    if (query->precision && !m->kernels.count)
        return rf_fail(error, "a precision is only for a table of kernels, and none was given");
    c->measurements = m->count;
    RF_TRY(choose_base(base, m, c, error));
    RF_TRY(fit_all(m, c, error));
    RF_TRY(need_a_result(c, query->inputs[0]->name, error));
    return make_device(query->name, c, error);
}

roof_status rf_calibrate(const roof_device *base, const roof_calibrate_query *query,
                         rf_ledger *ledger, rf_calibration *calibration, roof_error *error) {
    roof_calibrate_query ours = roof_calibrate_query_init();
    RF_TRY(rf_sized_read(&ours, query, error));
    if (!ours.input_count)
        return rf_fail(error, "give the probe's output, or a table of flops, bytes and time");
    if (ours.name && !rf_str_trim(rf_str_of(ours.name)).length)
        return rf_fail(error, "the device's name is empty");
    memset(calibration, 0, sizeof *calibration);
    calibration->ledger = ledger;
    rf_measurements measurements = {0};
    roof_status status = run(base, &ours, &measurements, calibration, error);
    rf_measurements_free(&measurements);
    return status;
}

roof_status roof_calibrate_device(const roof_device *base, const roof_calibrate_query *query,
                                  roof_device **device, roof_error *error) {
    if (!device)
        return rf_fail_null(error);
    *device = NULL;
    rf_calibration calibration;
    RF_TRY(rf_calibrate(base, query, NULL, &calibration, error));
    return rf_device_store(&calibration.device, device, error);
}
