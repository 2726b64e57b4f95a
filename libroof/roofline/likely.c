#include "roofline/likely.h"

#include "roofline/dram.h"

/* No arithmetic hides an SM's first loads and last stores: about one 128 x 128 tile of FP32. */
static const double RAMP_BYTES_PER_SM = 128 * 128 * 4;

/* Where whole tiles would leave more idle than this, a library cuts smaller pieces, which reuse
 * less. */
static const double SMALL_TILE_EFFICIENCY = 0.87;

/* The share of `dram_bandwidth` at which products in a graph read their weights, on an H100. */
static const double PRODUCT_BANDWIDTH_SHARE = 0.95;

/* Unlike fmax and fmin, these keep what is unknown unknown. */
static double longer(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

static double shorter(double a, double b) {
    return isnan(a) || a < b ? a : b;
}

/* No work needs no ceiling. */
static double time_at(double amount, rf_ceiling rate, rf_likely *likely) {
    if (amount == 0)
        return 0;
    likely->assumed |= !rate.measured;
    return amount / rate.value;
}

/* Tiles are read in short strided runs, which miss the best rate of a stream of reads. */
static void add_memory(const roof_device *device, const rf_effort *effort, rf_likely *likely) {
    double written = isnan(effort->written) ? 0 : effort->written;
    double read = effort->read + effort->refetched;
    double lingering = rf_dram_lingering(device, read, written);
    likely->dram_bytes = read + written - lingering;
    if (effort->matrix || isnan(effort->written))
        likely->dram_time =
            time_at(likely->dram_bytes, device->ceilings[RF_DRAM_BANDWIDTH], likely);
    else
        likely->dram_time = rf_dram_time(device, read, written - lingering, &likely->assumed);
    if (!isnan(device->ceilings[RF_L2_BANDWIDTH].value)) {
        likely->l2_bytes = effort->reread + lingering;
        likely->l2_time = time_at(likely->l2_bytes, device->ceilings[RF_L2_BANDWIDTH], likely);
    }
    likely->memory = longer(likely->dram_time + likely->l2_time, effort->cache_time);
    rf_ceiling scattered = device->ceilings[RF_L2_SCATTERED_READ_BANDWIDTH];
    if (!isnan(scattered.value))
        likely->scattered_time = time_at(effort->scattered, scattered, likely);
    likely->memory = longer(likely->memory, likely->scattered_time);
}

/* The last wave of tiles leaves SMs idle, and a product of very few pieces always does. */
static double busy_share(const roof_device *device, const rf_effort *effort) {
    if (!(effort->tiles > 0 && device->sms > 0))
        return 1;
    double waves = effort->tiles / device->sms;
    return fmax(waves / ceil(waves), SMALL_TILE_EFFICIENCY * fmin(1, effort->pieces / device->sms));
}

static void add_math(const roof_device *device, const rf_peak *peak, const rf_effort *effort,
                     rf_likely *likely) {
    rf_ceiling rate = effort->matrix && !isnan(peak->gemm.value) ? peak->gemm : peak->achievable;
    likely->rate = rate.value;
    likely->busy_share = busy_share(device, effort);
    /* Any instruction takes the slot of an FMA, which is two FLOPs. */
    likely->instruction_time =
        time_at(2 * effort->instructions, device->ceilings[RF_FP32_FLOPS], likely);
    likely->math =
        time_at(effort->flops, rate, likely) / likely->busy_share + likely->instruction_time;
}

rf_likely rf_likely_time(const roof_device *device, const rf_peak *peak, const rf_effort *effort,
                         double min_time) {
    rf_ceiling launch = device->ceilings[RF_LAUNCH_COST];
    rf_likely likely = {.launch = effort->launches * launch.value, .assumed = !launch.measured};
    add_memory(device, effort, &likely);
    add_math(device, peak, effort, &likely);
    if (effort->matrix && device->sms > 0) {
        double ramp = device->sms * RAMP_BYTES_PER_SM / device->peak_bandwidth;
        likely.ramp = shorter(shorter(likely.memory, likely.math), ramp);
    }
    likely.time =
        longer(likely.launch + longer(likely.memory, likely.math) + likely.ramp, min_time);
    return likely;
}

double rf_graph_latency(const roof_device *device, const rf_effort *effort) {
    double round_trip = device->ceilings[RF_DRAM_LATENCY].value / device->clock;
    double start = device->ceilings[RF_EMPTY_KERNEL_TIME].value;
    return effort->launches * (start + effort->round_trips * round_trip);
}

/* Near the ridge, loads and arithmetic hide each other only in part: products in a graph on an H100
 * take about 1.2 times the longer of the two where they are equal, which a norm of order 4 gives.
 */
static double overlapped(double a, double b) {
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

double rf_likely_graph_time(const roof_device *device, const rf_effort *effort,
                            const rf_likely *alone) {
    const rf_ceiling *ceilings = device->ceilings;
    double bytes = effort->read + effort->written + effort->refetched;
    double memory = bytes / ceilings[RF_DRAM_BANDWIDTH].value, math = alone->math;
    if (effort->matrix && !effort->contiguous)
        memory /= PRODUCT_BANDWIDTH_SHARE;
    if (!effort->matrix && bytes < ceilings[RF_L2_USABLE_SIZE].value)
        memory = effort->read / ceilings[RF_L2_BANDWIDTH].value +
                 effort->written / ceilings[RF_L2_WRITE_BANDWIDTH].value;
    double slowed = ceilings[RF_GEMM_BF16_FLOPS].value / ceilings[RF_SUSTAINED_GEMM_FLOPS].value;
    if (effort->matrix && slowed > 1)
        math *= slowed;
    return rf_graph_latency(device, effort) + overlapped(memory, math);
}
