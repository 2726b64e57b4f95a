/* The launch's time. A few waves of one SM's blocks are simulated, and their steady state stands
 * for the rest. The other SMs load L2 and DRAM alike, so memory answers later the sooner the launch
 * ends, and the time is the one at which the two agree. */
#include "predict/model/sm.h"
#include "roofline/dram.h"

enum {
    TRACING = 250000, /* steps for all the simulated blocks, if one wave fits in them */
    MOST_TRACING = 3000000,
    WANTED_WAVES = 3, /* the first starts in step and the last runs out, so one is steady */
    MOST_WAVES = 8,
    WANTED_TRIPS = 16, /* of each loop, to fill a deep pipeline */
    MOST_RUNS = 4,
};

static const double AGREEMENT = 0.01, FULLEST = 0.98;

typedef struct timer {
    const rf_placed_launch *placement;
    rf_traffic *traffic;
    rf_launch_timing *timing;
    rf_workload workload;
    double issued, most_issued; /* by the simulated blocks, and by the one that issues most */
    uint32_t heaviest;
    double write_mix; /* 0 where DRAM only reads or only writes, and 1 where it does both alike */
} timer;

/* How many of the SM's blocks to simulate: whole waves, and the part of one that the launch ends
 * in. */
static uint32_t plan_blocks(timer *t) {
    const rf_placed_launch *placement = t->placement;
    rf_sample *sample = placement->sample;
    double all = t->timing->blocks, resident = placement->resident;
    double allowance = rf_allowed(&sample->machine, TRACING);
    double wanted = fmin(all, WANTED_WAVES * resident);
    double cost =
        rf_sample_allow(sample, RF_TO_TRACE, sample->blocks, allowance / wanted, WANTED_TRIPS);
    if (cost * resident > rf_allowed(&sample->machine, MOST_TRACING))
        cost = rf_sample_allow(sample, RF_TO_TRACE, sample->blocks, 0, RF_FEWEST_KEPT);
    sample->machine.hurry_at = INFINITY;
    sample->machine.most_steps = RF_MACHINE_MAX_LOOK / resident;
    double waves = fmin(fmax(floor(allowance / (cost * resident)), 1), MOST_WAVES);
    return (uint32_t)fmin(all, waves * resident + fmod(all, resident));
}

/* Blocks go to the SMs in turn at first, and later to whichever has room. The simulated waves are
 * spread over the launch, and the typical block is in the first. */
static roof_shape block_to_run(const timer *t, uint32_t index, uint32_t count) {
    const rf_sample *sample = t->placement->sample;
    roof_shape grid = sample->machine.launch.grid;
    double all = t->timing->blocks, resident = t->placement->resident;
    uint64_t sms = (uint64_t)fmax(t->placement->device->sms, 1);
    uint64_t typical = rf_block_index(grid, sample->typical);
    double waves = ceil(count / resident), skipped = ceil(all / resident) - waves;
    double wave = floor(index / resident);
    uint64_t turn = index + (uint64_t)(resident * floor(skipped * (wave + 0.5) / waves));
    uint64_t sm = count == all ? typical % sms : rf_scramble(index) % sms;
    if (index == 0 && count < all)
        return sample->typical;
    uint64_t block = turn * sms + sm, blocks = (uint64_t)sample->blocks;
    return rf_block_at(grid, block < blocks ? block : turn * sms + sm % (blocks - turn * sms));
}

static roof_status trace_blocks(timer *t, roof_error *error) {
    rf_machine *machine = &t->placement->sample->machine;
    machine->work =
        t->placement->sample->work; /* each device has what the sample left of the budget */
    uint32_t count = plan_blocks(t);
    double most = machine->work + rf_allowed(machine, 2 * MOST_TRACING);
    for (uint32_t i = 0; i < count && !t->workload.arena.failed; i++) {
        /* Past the allowance, the last block that was traced stands for the others. */
        bool large = t->workload.operations.count + t->workload.uses.count > RF_MACHINE_MAX_LOOK;
        if (i >= t->placement->resident && (large || machine->work >= most))
            break;
        if (i == 0 || machine->work < most)
            RF_TRY(rf_machine_run(machine, block_to_run(t, i, count), error));
        rf_workload_add(&t->workload, machine);
        t->issued += machine->effort;
        t->heaviest = machine->effort > t->most_issued ? i : t->heaviest;
        t->most_issued = fmax(t->most_issued, machine->effort);
    }
    t->timing->simulated = t->workload.blocks;
    return t->workload.arena.failed ? rf_fail_memory(error) : ROOF_OK;
}

/* The cycles of all the SM's blocks, from those that were simulated. */
static double extrapolate(timer *t, const rf_sm_outcome *outcome) {
    const rf_sample *sample = t->placement->sample;
    uint32_t count = t->workload.blocks, resident = (uint32_t)t->placement->resident;
    double slots[RF_MOST_RESIDENT] = {0}, simulated = 0, steady = 0, lives = 0;
    bool settles = count >= WANTED_WAVES * resident;
    rf_span middle = settles ? (rf_span){resident, count - resident} : (rf_span){0, resident};
    for (uint32_t i = 0; i < count; i++) {
        rf_block_times block = outcome->blocks[i];
        simulated =
            fmax(simulated, slots[block.slot % RF_MOST_RESIDENT] += block.wait + block.life);
        double wait = settles ? block.wait : rf_ceiling_of(t->placement, RF_BLOCK_LATENCY);
        steady += rf_in_span(middle, i) ? wait + block.life : 0;
        lives += rf_in_span(middle, i) ? block.life : 0;
    }
    double to_mean = t->issued > 0 ? sample->issued * count / t->issued : 1;
    double period = steady / (middle.end - middle.first) / resident;
    t->timing->block_time = lives / (middle.end - middle.first) / t->placement->device->clock;
    t->timing->resident = steady > 0 ? resident * lives / steady : 1;
    double longest = outcome->blocks[t->heaviest].life * sample->issued * sample->to_longest /
                     fmax(t->most_issued, 1);
    return fmax((simulated + (t->timing->blocks - count) * period) * to_mean, longest);
}

static void find_dram_limits(timer *t) {
    const rf_placed_launch *p = t->placement;
    const rf_traffic *traffic = t->traffic;
    double read = fmax(traffic->dram_read - traffic->scattered_read, 0);
    double written = fmax(traffic->dram_written - traffic->scattered_written, 0);
    t->timing->limits[RF_LIMIT_DRAM] = rf_dram_time(p->device, read, written, NULL) +
                                       traffic->scattered_accesses *
                                           fmax(p->device->l2_fetch_size, RF_SECTOR_BYTES) /
                                           rf_ceiling_of(p, RF_DRAM_SCATTERED_BANDWIDTH);
    double bytes = traffic->dram_read + traffic->dram_written;
    t->write_mix = bytes > 0 ? 2 * fmin(traffic->dram_read, traffic->dram_written) / bytes : 0;
    t->timing->limits[RF_LIMIT_ATOMICS] =
        fmax(traffic->atomic_sectors * RF_SECTOR_BYTES / rf_ceiling_of(p, RF_ATOMIC_BANDWIDTH),
             traffic->atomic_cycles / p->device->clock);
}

/* Scales what passed L1 in the simulation to the whole launch. An instruction that it did not run
 * is taken to miss. */
static void find_l2_limit(timer *t, const rf_sm_outcome *outcome) {
    const rf_placed_launch *p = t->placement;
    const rf_machine *machine = &p->sample->machine;
    rf_traffic *traffic = t->traffic;
    traffic->l2_read_sectors = traffic->l2_read_requests = 0;
    traffic->l2_write_sectors = traffic->l2_write_requests = 0;
    for (size_t i = 0; i < machine->program->code.count; i++) {
        const rf_instruction *instruction = &machine->program->code.items[i];
        rf_l1_counts l1 = outcome->l1[i].sectors > 0 ? outcome->l1[i] : (rf_l1_counts){4, 4, 1};
        double scale = (machine->tally.counts[i].sectors + machine->tally.counts[i].local_sectors) /
                       l1.sectors * (1 - traffic->beyond[i].merged);
        bool loads = rf_loads(instruction);
        *(loads ? &traffic->l2_read_sectors : &traffic->l2_write_sectors) += scale * l1.l2_sectors;
        *(loads || rf_is_atomic(instruction) ? &traffic->l2_read_requests
                                             : &traffic->l2_write_requests) +=
            scale * l1.l2_requests;
    }
    /* Requests share the tags, and reads and writes each have their own wires. */
    double tags = traffic->l2_read_requests / rf_ceiling_of(p, RF_L2_SCATTERED_READ_BANDWIDTH) +
                  traffic->l2_write_requests / rf_ceiling_of(p, RF_L2_SCATTERED_WRITE_BANDWIDTH);
    double wires = fmax(traffic->l2_read_sectors / rf_ceiling_of(p, RF_L2_BANDWIDTH),
                        traffic->l2_write_sectors / rf_ceiling_of(p, RF_L2_WRITE_BANDWIDTH));
    t->timing->limits[RF_LIMIT_L2] = RF_SECTOR_BYTES * fmax(tags, wires);
}

static void find_sm_limits(timer *t) {
    const rf_sample *sample = t->placement->sample;
    const roof_device *device = t->placement->device;
    rf_launch_timing *timing = t->timing;
    for (size_t i = 0; i < sample->machine.program->code.count; i++) {
        double warps = rf_issued(sample, i).warps;
        for (size_t k = 0; k < RF_LIMIT_BLOCK_STARTS; k++)
            timing->busy[k] += warps * t->workload.costs[i].busy[k];
    }
    for (size_t k = 0; k < RF_LIMIT_BLOCK_STARTS; k++) {
        timing->busy[k] /=
            (k >= RF_LIMIT_LSU ? 1 : device->limits.sub_partitions) * device->clock * device->sms;
        timing->limits[k] = timing->busy[k] * device->sms / sample->blocks * timing->blocks;
    }
    timing->limits[RF_LIMIT_BLOCK_STARTS] =
        timing->blocks * rf_ceiling_of(t->placement, RF_BLOCK_INTERVAL) / device->clock;
}

static double tightest(const timer *t) {
    double longest = 0;
    for (size_t i = 0; i < RF_LIMIT_LATENCY; i++)
        longest = fmax(longest, t->timing->limits[i]);
    return longest;
}

/* A queue at load u adds u / (1 - u) times its delay at half load. */
static double queueing(double load) {
    return load / (1 - load);
}

/* What memory is like if the launch takes `time`, which is no less than its limits. */
static rf_memory_load load_at(const timer *t, double time) {
    const rf_placed_launch *p = t->placement;
    const double *limits = t->timing->limits;
    /* A ceiling is reached with queues of finite length, at this share of what cannot be passed. */
    double full = fmin(p->device->ceilings[RF_DRAM_READ_BANDWIDTH].share, FULLEST);
    double dram = queueing(full * limits[RF_LIMIT_DRAM] / time);
    double reading = rf_ceiling_of(p, RF_DRAM_QUEUE_DELAY);
    double mixed = fmax(rf_ceiling_of(p, RF_DRAM_MIXED_QUEUE_DELAY) - reading, 0);
    double sharers = p->sample->blocks / t->timing->blocks * p->device->clock;
    double bytes = t->traffic->dram_read + t->traffic->dram_written;
    bool in_step = bytes > 0 && t->timing->blocks <= p->resident * WANTED_WAVES;
    return (rf_memory_load){rf_ceiling_of(p, RF_L2_QUEUE_DELAY) *
                                queueing(full * limits[RF_LIMIT_L2] / time),
                            reading * dram, t->write_mix * mixed * dram,
                            in_step ? sharers * limits[RF_LIMIT_DRAM] / bytes : 0,
                            sharers * RF_SECTOR_BYTES / rf_ceiling_of(p, RF_L2_BANDWIDTH)};
}

/* One run of the simulator: the mean delay that it added to a miss, and the time that came of it.
 */
typedef struct trial {
    double delay, time;
} trial;

static double mean_delay(rf_memory_load load, double dram_share) {
    return load.l2_delay + dram_share * (load.dram_delay + load.turnaround_delay);
}

/* The time at which the delays give that time again, on the line through two trials. */
static double meeting_point(const timer *t, trial a, trial b, double dram_share) {
    double slope = a.delay != b.delay ? fmax((a.time - b.time) / (a.delay - b.delay), 0) : 0;
    double low = tightest(t);
    double high = fmax(low, b.time + slope * (mean_delay(load_at(t, low), dram_share) - b.delay));
    for (int step = 0; step < 64 && high - low > 1e-4 * low; step++) {
        double time = (low + high) / 2;
        double delay = mean_delay(load_at(t, time), dram_share);
        *(b.time + slope * (delay - b.delay) > time ? &low : &high) = time;
    }
    return low;
}

static bool solve(timer *t) {
    const rf_placed_launch *p = t->placement;
    rf_launch_timing *timing = t->timing;
    double time = INFINITY, dram_share = 0;
    trial last = {0}, idle = {0};
    for (int run = 0; run < MOST_RUNS; run++) {
        rf_arena arena = {0};
        rf_sm_outcome outcome;
        rf_memory_load load = load_at(t, time);

        rf_simulate(&t->workload, load, &outcome, &arena);

        if (arena.failed) {
            rf_arena_free(&arena);
            return false;
        }
        if (run == 0)
            dram_share = outcome.l2_waits > 0 ? outcome.dram_waits / outcome.l2_waits : 0;
        trial now = {mean_delay(load, dram_share), extrapolate(t, &outcome) / p->device->clock};
        if (run == 0) { /* until more is known, half of the time is taken to be spent on misses */
            find_l2_limit(t, &outcome);
            idle = now;
            double latency = rf_ceiling_of(p, RF_L2_LATENCY) * (1 - dram_share) +
                             rf_ceiling_of(p, RF_DRAM_LATENCY) * dram_share;
            last = (trial){latency, 1.5 * now.time};
        }
        timing->copy_wait = outcome.warp_cycles > 0 ? outcome.copy_cycles / outcome.warp_cycles : 0;
        timing->stuck = outcome.stuck;
        rf_arena_free(&arena);

        double next = meeting_point(t, last, now, dram_share);
        bool agrees =
            fabs(next / time - 1) < AGREEMENT || (run == 0 && next < (1 + AGREEMENT) * now.time);

        time = next;
        last = now;
        if (agrees)
            break;
    }
    timing->time = time;
    timing->memory_delay = mean_delay(load_at(t, time), 1);
    timing->limits[RF_LIMIT_LATENCY] = idle.time;
    return true;
}

/* A kernel that touches one word takes this long beyond its one trip to DRAM. Timing it by events
 * adds about what an empty kernel takes. */
static double launch_time(const rf_placed_launch *p) {
    double empty = rf_ceiling_of(p, RF_EMPTY_KERNEL_TIME);
    return fmax(rf_ceiling_of(p, RF_LAUNCH_COST) - empty -
                    rf_ceiling_of(p, RF_DRAM_LATENCY) / p->device->clock,
                empty);
}

/* Latency is the bottleneck where no unit is busy for most of the time that the SM would take with
 * memory unloaded. */
static void name_bottleneck(rf_launch_timing *timing) {
    static const double BUSY = 0.6;
    for (size_t i = 0; i < RF_LIMIT_LATENCY; i++)
        if (timing->limits[i] > timing->limits[timing->bottleneck])
            timing->bottleneck = (rf_limit)i;
    double *latency = &timing->limits[RF_LIMIT_LATENCY],
           busiest = timing->limits[timing->bottleneck];
    double on_sm = 0;
    for (size_t i = 0; i <= RF_LIMIT_BLOCK_STARTS; i++)
        on_sm = fmax(on_sm, timing->limits[i]);
    if (on_sm > BUSY * *latency)
        *latency = fmax(*latency - on_sm, 0);
    *latency = fmin(*latency, timing->time);
    timing->bottleneck = *latency > busiest ? RF_LIMIT_LATENCY : timing->bottleneck;
    for (size_t i = RF_LIMIT_LAUNCH; i < RF_LIMIT_COUNT; i++)
        if (timing->limits[i] > timing->limits[timing->bottleneck])
            timing->bottleneck = (rf_limit)i;
}

roof_status rf_model_time(const rf_placed_launch *placement, rf_traffic *traffic,
                          rf_launch_timing *timing, roof_error *error) {
    const rf_sample *sample = placement->sample;
    *timing = (rf_launch_timing){.blocks = ceil(sample->blocks / placement->device->sms)};
    timer t = {placement, traffic, timing,
               .workload = {placement, NULL, traffic->beyond, sample->machine.warp_count}};
    t.workload.costs = rf_model_costs(placement, &t.workload.arena);
    roof_status status = trace_blocks(&t, error);
    if (status == ROOF_OK) {
        find_sm_limits(&t);
        find_dram_limits(&t);
        status = solve(&t) ? ROOF_OK : rf_fail_memory(error);
    }
    rf_workload_free(&t.workload);
    timing->limits[RF_LIMIT_LAUNCH] = launch_time(placement);
    timing->limits[RF_LIMIT_PRINTF] = rf_printf_cycles(sample) / placement->device->clock;
    double waiting = rf_grid_barrier_cycles(sample) / placement->device->clock;
    timing->limits[RF_LIMIT_LATENCY] += waiting;
    timing->time += waiting;
    name_bottleneck(timing);
    timing->time =
        fmax(timing->time, timing->limits[RF_LIMIT_PRINTF]) + timing->limits[RF_LIMIT_LAUNCH];
    timing->resident = fmax(fmin(timing->resident, sample->blocks / placement->device->sms), 1);
    return status;
}
