/* The worked steps of a prediction. */
#include "predict/predict.h"

void rf_write_steps(const rf_prediction *prediction, const rf_forecast *forecast,
                    roof_value *result) {
    const rf_sample *sample = prediction->sample;
    const rf_launch_timing *timing = &forecast->timing;
    const rf_traffic *traffic = &forecast->traffic;
    const roof_device *device = forecast->device;
    rf_step(result, "counts: %s of %s blocks were run%s", RF_SHOW(sample->blocks_run, COUNT),
            RF_SHOW(sample->blocks, COUNT),
            sample->extrapolated ? ", and long loops were extrapolated from trips that behave alike"
                                 : "");
    rf_step(result, "typical block: (%u, %u, %u), which shares L1 with %s others and L2 with %s",
            sample->typical.x, sample->typical.y, sample->typical.z,
            RF_SHOW(forecast->placement.resident - 1, COUNT),
            RF_SHOW(forecast->placement.concurrent - 1, COUNT));
    rf_step(result, "machine instructions and the order of loads: %s",
            forecast->machine_code.count > 0 ? "read from ptxas's cubin"
                                             : "estimated from the PTX");
    if (prediction->unknown)
        return;
    rf_step(result, "DRAM limit = (%s read + %s written) / %s = %s",
            RF_SHOW(traffic->dram_read, BYTES), RF_SHOW(traffic->dram_written, BYTES),
            RF_SHOW((traffic->dram_read + traffic->dram_written) / timing->limits[RF_LIMIT_DRAM],
                    BYTES_PER_SECOND),
            RF_SHOW(timing->limits[RF_LIMIT_DRAM], SECONDS));
    rf_step(result, "L2 limit = %s, for %s sectors in %s requests",
            RF_SHOW(timing->limits[RF_LIMIT_L2], SECONDS),
            RF_SHOW(round(traffic->l2_read_sectors + traffic->l2_write_sectors), COUNT),
            RF_SHOW(round(traffic->l2_read_requests + traffic->l2_write_requests), COUNT));
    static const rf_limit on_sm[] = {RF_LIMIT_L1, RF_LIMIT_ISSUE};
    for (size_t i = 0; i < RF_COUNT(on_sm); i++)
        rf_step(result, "%s limit = %s on the fullest SM / %s = %s", rf_limit_labels[on_sm[i]],
                RF_SHOW(round(timing->limits[on_sm[i]] * device->clock), CYCLES),
                RF_SHOW(device->clock, HERTZ), RF_SHOW(timing->limits[on_sm[i]], SECONDS));
    rf_step(result,
            "%s of the fullest SM's %s blocks were simulated, and each takes %s among the others",
            RF_SHOW(timing->simulated, COUNT), RF_SHOW(timing->blocks, COUNT),
            RF_SHOW(timing->block_time, SECONDS));
    rf_step(result, "under this load, an access to DRAM takes %s more than on an idle GPU",
            RF_SHOW(round(timing->memory_delay), CYCLES));
    double longest = timing->limits[RF_LIMIT_PRINTF];
    for (size_t i = 0; i < RF_LIMIT_LAUNCH; i++)
        longest = fmax(longest, timing->limits[i]);
    double launch = timing->limits[RF_LIMIT_LAUNCH];
    rf_step(result, "likely time = %s for the tightest limit + %s of waiting + %s to launch = %s",
            RF_SHOW(longest, SECONDS), RF_SHOW(fmax(timing->time - launch - longest, 0), SECONDS),
            RF_SHOW(launch, SECONDS), RF_SHOW(timing->time, SECONDS));
}
