/* The launch's time: blocks queue for an SM's units, and memory answers later the busier it is. */
#include "predict/model/model.h"

enum { POINTS = 3 };

/* The typical block's cycles, as a delay is added to each access that goes as far as one level. */
typedef struct curve {
    double delays[POINTS], cycles[POINTS];
} curve;

typedef struct timer {
    const rf_placement *placement;
    const rf_traffic *traffic;
    rf_timing *timing;
    double demands[RF_STATION_COUNT]; /* of the average block, on the stations that it uses */
    double schedulers;                /* that a block uses */
    double per_sm;                    /* blocks, on the fullest SM */
    double to_mean, to_longest;       /* from the typical block's time */
    curve l2, dram;
    double queue_delay;
} timer;

static double extra_cycles(const curve *c, double delay) {
    size_t i = delay < c->delays[1] ? 0 : 1;
    double slope = (c->cycles[i + 1] - c->cycles[i]) / (c->delays[i + 1] - c->delays[i]);
    return fmax(c->cycles[i] - c->cycles[0] + slope * (delay - c->delays[i]), 0);
}

static double round_cycles(const timer *t, double alone, double blocks) {
    double each = blocks * t->schedulers / t->placement->device->limits.sub_partitions;
    double customers[RF_STATION_COUNT] = {ceil(each), ceil(each), blocks, blocks};
    return blocks > 0 ? rf_share_stations(alone, t->demands, customers) : 0;
}

/* The fullest SM's time, for a typical block of so many cycles. */
static double sm_time(const timer *t, double cycles) {
    const rf_placement *placement = t->placement;
    double full = floor(t->per_sm / placement->resident);
    double turnover = rf_ceiling_of(placement, RF_BLOCK_LATENCY);
    double alone = cycles * t->to_mean + turnover;
    double round = round_cycles(t, alone, placement->resident);
    double starts = fmin(placement->resident * rf_ceiling_of(placement, RF_BLOCK_INTERVAL), round);
    double total = full * rf_together(round, starts, 2 * RF_INTERFERENCE) +
                   round_cycles(t, alone, t->per_sm - full * placement->resident);
    return fmax(total, cycles * t->to_longest) / placement->device->clock;
}

static double queueing(double delay, double busy, double time) {
    double load = RF_SATURATION * busy / time;
    return delay * load / (1 - load);
}

static double solve(timer *t) {
    const double *limits = t->timing->limits;
    double low = 0;
    for (size_t i = 0; i < RF_LIMIT_LATENCY; i++)
        low = fmax(low, limits[i]);
    low = fmax(low, sm_time(t, t->l2.cycles[0]));
    double high = INFINITY;
    for (int step = 0; step < 40 && low > 0; step++) {
        double time = step == 0 ? low : (low + high) / 2;
        double l2_delay = queueing(RF_L2_QUEUEING * rf_ceiling_of(t->placement, RF_L2_LATENCY),
                                   limits[RF_LIMIT_L2], time);
        t->timing->memory_delay = queueing(t->queue_delay, limits[RF_LIMIT_DRAM], time);
        double needed = sm_time(t, t->l2.cycles[0] + extra_cycles(&t->l2, l2_delay) +
                                       extra_cycles(&t->dram, t->timing->memory_delay));
        if (step == 0)
            high = fmax(needed, low);
        else
            *(needed > time ? &low : &high) = time;
    }
    return low;
}

static void find_memory_limits(timer *t) {
    const rf_placement *p = t->placement;
    const rf_traffic *traffic = t->traffic;
    double *limits = t->timing->limits;
    /* Turning the bus between reads and writes costs most where they are equal. */
    double read = fmax(traffic->dram_read - traffic->scattered_read, 0);
    double written = fmax(traffic->dram_written - traffic->scattered_written, 0);
    double mixed = fmin(read, written);
    limits[RF_LIMIT_DRAM] = 2 * mixed / rf_ceiling_of(p, RF_DRAM_COPY_BANDWIDTH) +
                            (read - mixed) / rf_ceiling_of(p, RF_DRAM_READ_BANDWIDTH) +
                            (written - mixed) / rf_ceiling_of(p, RF_DRAM_WRITE_BANDWIDTH) +
                            traffic->scattered_accesses *
                                fmax(p->device->l2_fetch_size, RF_SECTOR_BYTES) /
                                rf_ceiling_of(p, RF_DRAM_SCATTERED_BANDWIDTH);
    double mix = mixed > 0 ? 2 * mixed / (traffic->dram_read + traffic->dram_written) : 0;
    t->queue_delay = (1 - mix) * rf_ceiling_of(p, RF_DRAM_QUEUE_DELAY) +
                     mix * rf_ceiling_of(p, RF_DRAM_MIXED_QUEUE_DELAY);
    /* Requests share the tags, and reads and writes each have their own wires. */
    double tags = traffic->l2_read_requests / rf_ceiling_of(p, RF_L2_SCATTERED_READ_BANDWIDTH) +
                  traffic->l2_write_requests / rf_ceiling_of(p, RF_L2_SCATTERED_WRITE_BANDWIDTH);
    double wires = fmax(traffic->l2_read_sectors / rf_ceiling_of(p, RF_L2_BANDWIDTH),
                        traffic->l2_write_sectors / rf_ceiling_of(p, RF_L2_WRITE_BANDWIDTH));
    limits[RF_LIMIT_L2] = RF_SECTOR_BYTES * fmax(tags, wires);
    limits[RF_LIMIT_ATOMICS] =
        fmax(traffic->atomic_sectors * RF_SECTOR_BYTES / rf_ceiling_of(p, RF_ATOMIC_BANDWIDTH),
             traffic->hottest * rf_ceiling_of(p, RF_ATOMIC_INTERVAL) / p->device->clock);
}

static void find_sm_limits(timer *t, const rf_service *services) {
    const rf_sample *sample = t->placement->sample;
    const roof_device *device = t->placement->device;
    double busy[RF_LIMIT_BLOCK_STARTS] = {0};
    rf_sm_load load = {0};
    for (size_t i = 0; i < sample->machine.program->code.count; i++) {
        double warps = rf_issued(sample, i).warps / sample->blocks;
        for (size_t k = 0; k < RF_LIMIT_BLOCK_STARTS; k++)
            busy[k] += warps * services[i].busy[k];
        rf_load_add(&load, &services[i], warps);
    }
    rf_station_demands(&load, t->demands);
    t->demands[RF_STATION_SCHEDULER] /= t->schedulers;
    t->demands[RF_STATION_TENSOR] /= t->schedulers;
    for (size_t k = 0; k < RF_LIMIT_BLOCK_STARTS; k++) {
        double seconds =
            busy[k] / (k >= RF_LIMIT_LSU ? 1 : device->limits.sub_partitions) / device->clock;
        t->timing->limits[k] = seconds * t->per_sm;
        t->timing->busy[k] = seconds * sample->blocks / device->sms;
    }
    t->timing->limits[RF_LIMIT_BLOCK_STARTS] =
        t->per_sm * rf_ceiling_of(t->placement, RF_BLOCK_INTERVAL) / device->clock;
}

static void trace_curves(timer *t, rf_path *path) {
    double latency = rf_ceiling_of(t->placement, RF_DRAM_LATENCY);
    t->l2 = t->dram = (curve){{0, latency, 5 * latency}, {rf_path_cycles(path, 0, 0, true)}};
    for (size_t i = 1; i < POINTS; i++) {
        t->l2.cycles[i] = rf_path_cycles(path, t->l2.delays[i], 0, true);
        t->dram.cycles[i] = rf_path_cycles(path, 0, t->dram.delays[i], true);
    }
}

void rf_model_time(const rf_placement *placement, const rf_traffic *traffic, rf_timing *timing,
                   rf_arena *arena) {
    const rf_sample *sample = placement->sample;
    const roof_device *device = placement->device;
    *timing = (rf_timing){0};
    const rf_service *services = rf_model_services(placement, traffic, arena);
    rf_path *path = services ? rf_path_make(placement, traffic, services, arena) : NULL;
    if (!path)
        return;

    timer t = {placement,
               traffic,
               timing,
               .schedulers = fmin(sample->machine.warp_count, device->limits.sub_partitions),
               .per_sm = ceil(sample->blocks / device->sms),
               .to_mean = sample->to_mean,
               .to_longest = sample->to_longest};
    find_sm_limits(&t, services);
    find_memory_limits(&t);
    trace_curves(&t, path);
    double unhindered = rf_path_cycles(path, 0, 0, false);
    timing->block_time = t.l2.cycles[0] / device->clock;
    timing->rounds = ceil(t.per_sm / placement->resident);
    timing->limits[RF_LIMIT_LATENCY] =
        fmax(timing->rounds * (unhindered * t.to_mean + rf_ceiling_of(placement, RF_BLOCK_LATENCY)),
             unhindered * t.to_longest) /
        device->clock;
    timing->limits[RF_LIMIT_LAUNCH] =
        rf_ceiling_of(placement, RF_EMPTY_KERNEL_TIME) +
        RF_COLD_MISSES * rf_ceiling_of(placement, RF_DRAM_LATENCY) / device->clock;
    double running = solve(&t);
    timing->time = running + timing->limits[RF_LIMIT_LAUNCH];
    for (size_t i = 0; i < RF_LIMIT_COUNT; i++)
        if (timing->limits[i] > timing->limits[timing->bottleneck])
            timing->bottleneck = (rf_limit)i;
    /* Where blocks end faster than they can be started, the SM never fills. */
    bool starved = timing->bottleneck == RF_LIMIT_BLOCK_STARTS;
    timing->resident = fmin(sample->blocks / device->sms, placement->resident) *
                       (starved ? fmin(timing->limits[RF_LIMIT_LATENCY] / running, 1) : 1);
    timing->resident = fmax(timing->resident, 1);
}
