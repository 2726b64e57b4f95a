#include "profile/gpus.h"

#include "profile/profile.h"

static double known(double value) {
    return value > 0 ? value : NAN;
}

static rf_device_facts facts_of(const rf_profile *profile) {
    rf_device_facts facts = rf_device_facts_init();
    const rf_gpu_attributes *gpu = &profile->gpu;
    facts.name = rf_str_of(profile->device ? profile->device : "");
    facts.compute_capability = profile->capability ? profile->capability : -1;
    facts.sms = known(rf_profile_get(profile, RF_SMS));
    facts.clock = known(gpu->clock);
    facts.memory_clock = known(gpu->memory_clock);
    facts.memory_bus_bits = known(gpu->memory_bus_bits);
    facts.memory_size = known(gpu->memory_size);
    facts.l2_size = known(gpu->l2_size);
    facts.integrated = gpu->integrated;
    if (isnan(facts.memory_clock + facts.memory_bus_bits))
        facts.peak_bandwidth = known(rf_profile_get(profile, RF_PEAK_BANDWIDTH));
    return facts;
}

static bool same_gpu(const rf_device_facts *a, const rf_device_facts *b) {
    return rf_str_equals(a->name, b->name.data) && a->compute_capability == b->compute_capability &&
           !(fabs(a->sms - b->sms) > 0);
}

roof_status rf_ncu_gpus(const roof_input *input, rf_device_facts *facts, size_t capacity,
                        size_t *count, rf_arena *arena, roof_error *error) {
    roof_profiles *profiles = NULL;
    *count = 0;
    RF_TRY(roof_profiles_read(&input, 1, &profiles, error));
    for (size_t i = 0; i < profiles->launches.count && *count < capacity; i++) {
        rf_device_facts gpu = facts_of(&profiles->launches.items[i]);
        size_t twin = 0;
        while (twin < *count && !same_gpu(&facts[twin], &gpu))
            twin++;
        if (twin < *count || (!gpu.name.length && gpu.compute_capability < 0))
            continue;
        gpu.name = rf_str_of(rf_arena_copy(arena, gpu.name));
        facts[(*count)++] = gpu;
    }
    roof_profiles_free(profiles);
    return arena->failed ? rf_fail_memory(error) : ROOF_OK;
}
