#include "diagnose/gpu.h"

#include "base/sized.h"
#include "diagnose/roofs.h"

static bool alike(double a, double b) {
    return isnan(a) ? isnan(b) : fabs(a - b) <= 0.02 * a;
}

static bool same_gpu(const rf_device_facts *a, const rf_device_facts *b) {
    return strcmp(a->name.data, b->name.data) == 0 &&
           a->compute_capability == b->compute_capability && alike(a->sms, b->sms) &&
           alike(a->clock, b->clock) && alike(a->peak_bandwidth, b->peak_bandwidth);
}

static double positive(double value) {
    return value >= 1 ? value : NAN;
}

static roof_status describe(rf_gpu *gpu, const rf_profile *profile, roof_error *error) {
    rf_device_facts facts = rf_device_facts_init();
    facts.name = rf_str_of(profile->device ? profile->device : "");
    facts.compute_capability = profile->capability ? profile->capability : -1;
    facts.sms = positive(FACT(SMS));
    facts.clock = positive(FACT(SM_CLOCK));
    facts.peak_bandwidth = positive(FACT(PEAK_BANDWIDTH));
    if (!gpu->described || !same_gpu(&facts, &gpu->facts)) {
        gpu->described = false;
        RF_TRY(rf_device_from_facts(&facts, &gpu->description, error));
        gpu->facts = facts;
        gpu->described = true;
    }
    gpu->device = &gpu->description;
    return ROOF_OK;
}

static bool contradicts(const rf_profile *profile, const roof_device *device) {
    return (profile->capability && device->compute_capability > 0 &&
            profile->capability != device->compute_capability) ||
           fabs(FACT(SMS) - device->sms) > 0;
}

/* At the launch's own clock, which the profiler holds below the boost clock by default. */
static double peak_of(const rf_profile *profile, const roof_device *device, rf_precision type) {
    rf_peak peak;
    if (rf_device_peak(device, type, ROOF_CORES_CUDA, RF_FP32, &peak, NULL) != ROOF_OK)
        return NAN;
    double speed = FACT(SM_CLOCK) / device->clock;
    return isnan(speed) ? peak.flops : peak.flops * speed;
}

roof_status rf_gpu_apply(rf_gpu *gpu, rf_profile *profile, roof_error *error) {
    const roof_device *given = gpu->given;
    bool own = profile->device || (profile->capability && (!given || contradicts(profile, given)));
    gpu->device = given;
    if (own)
        RF_TRY(describe(gpu, profile, error));
    const roof_device *device = gpu->device;
    if (!device)
        return ROOF_OK;
    gpu->given_overruled |= own && given && strcmp(given->name, device->name) != 0;

    rf_profile_set(profile, RF_SMS, device->sms, ROOF_ORIGIN_GIVEN);
    rf_profile_set(profile, RF_PEAK_BANDWIDTH, device->peak_bandwidth, ROOF_ORIGIN_GIVEN);
    rf_profile_set(profile, RF_PEAK_FP32_FLOPS, peak_of(profile, device, RF_FP32),
                   ROOF_ORIGIN_GIVEN);
    rf_profile_set(profile, RF_PEAK_FP64_FLOPS, peak_of(profile, device, RF_FP64),
                   ROOF_ORIGIN_GIVEN);
    rf_profile_derive(profile);
    return ROOF_OK;
}

roof_status roof_diagnose_compute(const roof_device *device, const roof_profiles *profiles,
                                  size_t launch, roof_diagnose_result *result, roof_error *error) {
    if (!profiles || !result)
        return rf_fail_null(error);
    if (launch >= profiles->launches.count)
        return rf_fail(error, "there is no launch %zu; they are 0 to %zu", launch,
                       profiles->launches.count - 1);
    rf_profile profile = profiles->launches.items[launch];
    rf_gpu gpu = {.given = device};
    RF_TRY(rf_gpu_apply(&gpu, &profile, error));
    rf_diagnosis diagnosis = rf_diagnose(&profile);

    roof_diagnose_result ours = roof_diagnose_result_init();
    ours.verdict = (int32_t)diagnosis.verdict;
    ours.finding_count = (int32_t)diagnosis.count;
    if (diagnosis.busiest != RF_FACT_COUNT)
        ours.busiest_unit = rf_roof_ids[diagnosis.busiest];
    if (diagnosis.count) {
        ours.finding = rf_cause_ids[diagnosis.findings[0].cause];
        ours.max_speedup = diagnosis.findings[0].max_speedup;
    }
    return rf_sized_write(result, &ours, error);
}
