/* A prediction as a profile, so that it is diagnosed as a measured launch is. */
#include "base/demangle.h"
#include "predict/predict.h"

#define SET(fact, value) rf_profile_set(profile, RF_##fact, value, ROOF_ORIGIN_MODELLED)
#define GIVEN(fact, value) rf_profile_set(profile, RF_##fact, value, ROOF_ORIGIN_GIVEN)
#define TOTAL(id) \
    rf_if_known(prediction, rf_grounds_of(RF_TOTAL_##id), prediction->total.of[RF_TOTAL_##id])

static void set_launch(const rf_forecast *forecast, rf_profile *profile) {
    const roof_device *device = forecast->device;
    const roof_occupancy_result *occupancy = &forecast->occupancy;
    GIVEN(REGISTERS, forecast->launch.registers);
    GIVEN(SPILL_BYTES, forecast->spills.stores);
    GIVEN(STATIC_SHARED, forecast->launch.static_shared);
    GIVEN(DYNAMIC_SHARED, forecast->launch.dynamic_shared);
    SET(THEORETICAL_OCCUPANCY, occupancy->occupancy);
    SET(ACHIEVED_OCCUPANCY,
        occupancy->occupancy * forecast->timing.resident / occupancy->blocks_per_sm);
    SET(WARPS_LIMIT, occupancy->warps_limit);
    SET(BLOCKS_LIMIT, occupancy->blocks_limit);
    SET(REGISTERS_LIMIT, occupancy->registers_limit);
    SET(SHARED_LIMIT, occupancy->shared_limit);
    SET(BARRIERS_LIMIT, occupancy->barriers_limit);
    GIVEN(SMS, device->sms);
    GIVEN(SM_CLOCK, device->clock);
    GIVEN(PEAK_BANDWIDTH, device->peak_bandwidth);
    GIVEN(PEAK_FP32_FLOPS, device->peak_flops[RF_FP32][RF_CUDA_CORES]);
    GIVEN(PEAK_FP64_FLOPS, device->peak_flops[RF_FP64][RF_CUDA_CORES]);
}

static void set_counts(const rf_prediction *prediction, const rf_traffic *traffic,
                       rf_profile *profile) {
    SET(WARP_INSTRUCTIONS, TOTAL(WARPS));
    SET(ACTIVE_LANES, TOTAL(LANES) / prediction->total.of[RF_TOTAL_WARPS]);
    SET(FP16_WORK, TOTAL(FP16));
    SET(FP32_WORK, TOTAL(FP32));
    SET(FP64_WORK, TOTAL(FP64));
    SET(TENSOR_WORK, TOTAL(TENSOR));
    SET(GLOBAL_LOAD_REQUESTS, TOTAL(LOAD_REQUESTS));
    SET(GLOBAL_LOAD_SECTORS, TOTAL(LOAD_SECTORS));
    SET(GLOBAL_STORE_REQUESTS, TOTAL(STORE_REQUESTS));
    SET(GLOBAL_STORE_SECTORS, TOTAL(STORE_SECTORS));
    SET(GLOBAL_SECTORS, TOTAL(SECTORS));
    SET(GLOBAL_IDEAL_SECTORS, TOTAL(IDEAL_SECTORS));
    SET(SHARED_WAVEFRONTS, TOTAL(WAVEFRONTS));
    SET(SHARED_IDEAL_WAVEFRONTS, TOTAL(WAVEFRONTS) - TOTAL(EXCESS_WAVEFRONTS));
    SET(LOCAL_REQUESTS, TOTAL(LOCAL_REQUESTS));
    SET(ATOMIC_REQUESTS, TOTAL(ATOMIC_REQUESTS));
    SET(ASYNC_BYTES, TOTAL(ASYNC_BYTES));
    if (isnan(TOTAL(SECTORS)))
        return;
    double l2_bytes = RF_SECTOR_BYTES * (traffic->l2_read_sectors + traffic->l2_write_sectors);
    SET(REPEATED_STORES, round(traffic->repeated_stores));
    SET(DRAM_IDEAL_BYTES, round(traffic->ideal_bytes));
    SET(L1_BYTES, round(traffic->l1_bytes));
    SET(L2_BYTES, round(l2_bytes));
    SET(DRAM_READ_BYTES, round(traffic->dram_read));
    SET(DRAM_WRITE_BYTES, round(traffic->dram_written));
}

static void set_throughputs(const rf_prediction *prediction, const rf_forecast *forecast,
                            rf_profile *profile) {
    const rf_launch_timing *timing = &forecast->timing;
    const roof_device *device = forecast->device;
    double time = timing->time;
    double blocks_per_sm = prediction->sample->blocks / device->sms;
    SET(TIME, time);
    SET(ATOMIC_QUEUE, forecast->traffic.atomic_cycles / device->clock / time);
    SET(ASYNC_WAIT, timing->copy_wait);
    SET(SM_ACTIVE,
        blocks_per_sm / ceil(blocks_per_sm) * (1 - timing->limits[RF_LIMIT_LAUNCH] / time));
    SET(L2_THROUGHPUT, fmax(timing->limits[RF_LIMIT_L2], timing->limits[RF_LIMIT_ATOMICS]) / time);
    SET(L1_THROUGHPUT, timing->busy[RF_LIMIT_L1] / time);
    SET(ISSUE_THROUGHPUT, timing->busy[RF_LIMIT_ISSUE] / time);
    SET(LSU_THROUGHPUT, timing->busy[RF_LIMIT_LSU] / time);
    SET(FMA_THROUGHPUT, fmax(timing->busy[RF_LIMIT_FP32], timing->busy[RF_LIMIT_FP16]) / time);
    SET(ALU_THROUGHPUT, timing->busy[RF_LIMIT_INTEGER] / time);
    SET(SFU_THROUGHPUT, timing->busy[RF_LIMIT_SFU] / time);
    SET(FP64_THROUGHPUT, timing->busy[RF_LIMIT_FP64] / time);
    SET(TENSOR_THROUGHPUT, timing->busy[RF_LIMIT_TENSOR] / time);
}

rf_profile rf_predicted_profile(const rf_prediction *prediction, const rf_forecast *forecast) {
    rf_profile profile = {.kernel = prediction->name,
                          .device = forecast->device->name,
                          .capability = forecast->device->compute_capability,
                          .grid = prediction->setup.grid,
                          .block = prediction->setup.block,
                          .lines = prediction->source_lines,
                          .line_count = prediction->line_count};
    set_launch(forecast, &profile);
    set_counts(prediction, &forecast->traffic, &profile);
    if (!prediction->unknown)
        set_throughputs(prediction, forecast, &profile);
    rf_profile_derive(&profile);
    return profile;
}

roof_kernel rf_predicted_kernel(const rf_prediction *prediction, const rf_forecast *forecast) {
    static const struct {
        rf_fact work;
        rf_limit unit;
        rf_precision precision;
    } kinds[] = {{RF_FP32_WORK, RF_LIMIT_FP32, RF_FP32},
                 {RF_FP64_WORK, RF_LIMIT_FP64, RF_FP64},
                 {RF_FP16_WORK, RF_LIMIT_FP16, RF_FP16},
                 {RF_TENSOR_WORK, RF_LIMIT_TENSOR}};
    rf_profile profile = rf_predicted_profile(prediction, forecast);
    const double *limits = forecast->timing.limits;
    size_t best = 0;
    for (size_t i = 1; i < RF_COUNT(kinds); i++)
        if (rf_profile_get(&profile, kinds[i].work) > 0 &&
            (limits[kinds[i].unit] > limits[kinds[best].unit] ||
             rf_profile_get(&profile, kinds[best].work) == 0))
            best = i;
    bool tensor = kinds[best].unit == RF_LIMIT_TENSOR;
    roof_kernel kernel = roof_kernel_init();
    kernel.name = rf_arena_copy(prediction->arena, rf_function_name(rf_str_of(prediction->name)));
    kernel.precision =
        rf_precision_names[tensor ? prediction->tensor_precision : kinds[best].precision];
    kernel.accumulate =
        tensor && prediction->half_accumulators ? rf_precision_names[RF_FP16] : NULL;
    kernel.cores = tensor ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA;
    kernel.flops = rf_profile_get(&profile, kinds[best].work);
    kernel.bytes = rf_profile_get(&profile, RF_DRAM_BYTES);
    kernel.l2_bytes = rf_profile_get(&profile, RF_L2_BYTES);
    kernel.l1_bytes = rf_profile_get(&profile, RF_L1_BYTES);
    return kernel;
}
