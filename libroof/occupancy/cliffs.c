/* What lies around a launch: its cliffs, its waves, and why it cannot run. */
#include "base/quantity.h"
#include "occupancy/launch.h"

const char *const rf_limiter_names[RF_LIMITER_COUNT + 1] = {"warps",  "blocks",   "registers",
                                                            "shared", "barriers", NULL};

static void append(rf_clause *clause, const char *format, ...) RF_PRINTF(2, 3);
static void append(rf_clause *clause, const char *format, ...) {
    size_t length = strlen(clause->text);
    va_list arguments;
    va_start(arguments, format);
    rf_vformat(clause->text + length, sizeof clause->text - length, format, arguments);
    va_end(arguments);
}

rf_clause rf_limiters_show(uint32_t limiters) {
    static const char *const words[RF_LIMITER_COUNT] = {"warp slots", "block slots", "registers",
                                                        "shared memory", "barriers"};
    rf_clause clause = {""};
    for (unsigned i = 0; i < RF_LIMITER_COUNT; i++) {
        if (!(limiters >> i & 1))
            continue;
        const char *joint = limiters >> (i + 1) ? ", " : " and ";
        append(&clause, "%s%s", clause.text[0] ? joint : "", words[i]);
    }
    return clause;
}

roof_launch rf_launch_with(roof_launch launch, roof_limiter resource, int32_t amount) {
    if (resource == ROOF_LIMITER_WARPS) {
        launch.threads = amount;
    } else if (resource == ROOF_LIMITER_REGISTERS) {
        launch.registers = amount;
    } else {
        launch.static_shared = 0;
        launch.dynamic_shared = amount;
    }
    return launch;
}

int32_t rf_launch_amount(const roof_launch *launch, roof_limiter resource) {
    if (resource == ROOF_LIMITER_SHARED)
        return rf_saturate(rf_launch_shared(launch));
    return resource == ROOF_LIMITER_WARPS ? launch->threads : launch->registers;
}

static rf_cliff cliff_at(const roof_device *device, const roof_launch *launch,
                         roof_limiter resource, int32_t amount) {
    roof_launch changed = rf_launch_with(*launch, resource, amount);
    roof_occupancy_result there = rf_occupancy_of(device, &changed);
    return (rf_cliff){amount, there.blocks_per_sm, there.occupancy};
}

/* The most in [low, high] at which `blocks` fit, or low - 1. More of a resource never fits more. */
static int32_t most_that_fits(const roof_device *device, const roof_launch *launch,
                              roof_limiter resource, int32_t low, int32_t high, int32_t blocks) {
    if (cliff_at(device, launch, resource, low).blocks_per_sm < blocks)
        return low - 1;
    while (low < high) {
        int32_t middle = high - (high - low) / 2;
        roof_launch changed = rf_launch_with(*launch, resource, middle);
        if (rf_limit_of(device, &changed, resource) >= blocks)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

rf_cliffs rf_cliffs_of(const roof_device *device, const roof_launch *launch,
                       roof_limiter resource) {
    const rf_cliff none = {-1, -1, ROOF_UNKNOWN};
    rf_cliffs cliffs = {none, none};
    int32_t amount = rf_launch_amount(launch, resource);
    if (amount < 0)
        return cliffs;
    /* Shared memory past a block's limit is a cliff; the compiler never takes more registers. */
    bool registers = resource == ROOF_LIMITER_REGISTERS;
    int32_t low = registers ? 1 : 0;
    int32_t high = registers ? device->limits.registers_per_thread
                             : rf_most_shared(device, launch->opt_in) + 1;
    int32_t blocks = rf_occupancy_of(device, launch).blocks_per_sm;

    int32_t gain = most_that_fits(device, launch, resource, low, high, blocks + 1);
    if (gain >= low)
        cliffs.gain = cliff_at(device, launch, resource, gain);
    int32_t last = most_that_fits(device, launch, resource, low, high, blocks);
    if (last < high)
        cliffs.loss = cliff_at(device, launch, resource, last + 1);
    return cliffs;
}

static const char *noun(roof_limiter resource, int32_t count) {
    if (resource == ROOF_LIMITER_REGISTERS)
        return count == 1 ? "register" : "registers";
    return count == 1 ? "byte of shared memory" : "bytes of shared memory";
}

rf_clause rf_cliffs_show(const roof_device *device, const roof_launch *launch,
                         roof_limiter resource) {
    rf_cliffs cliffs = rf_cliffs_of(device, launch, resource);
    int32_t amount = rf_launch_amount(launch, resource);
    rf_clause clause = {""};
    if (cliffs.gain.at >= 0) {
        int32_t fewer = amount - cliffs.gain.at;
        append(&clause, "%s fewer %s (%s) would raise occupancy to %s", RF_SHOW(fewer, COUNT),
               noun(resource, fewer), RF_SHOW(cliffs.gain.at, COUNT),
               RF_SHOW(cliffs.gain.occupancy, SHARE));
    }
    if (cliffs.loss.at < 0)
        return clause;
    int32_t more = cliffs.loss.at - amount;
    if (clause.text[0])
        append(&clause, ", and %s more", RF_SHOW(more, COUNT));
    else
        append(&clause, "%s more %s", RF_SHOW(more, COUNT), noun(resource, more));
    if (amount > 0)
        append(&clause, " (%s)", RF_SHOW(cliffs.loss.at, COUNT));
    if (cliffs.loss.blocks_per_sm == 0)
        append(&clause, " would make the launch fail");
    else
        append(&clause, " would lower %s to %s", cliffs.gain.at >= 0 ? "it" : "occupancy",
               RF_SHOW(cliffs.loss.occupancy, SHARE));
    return clause;
}

rf_clause rf_launch_bounds(int32_t threads, int32_t blocks) {
    rf_clause clause = {""};
    append(&clause, "__launch_bounds__(%d, %d)", threads, blocks);
    return clause;
}

static void explain_registers(rf_clause *clause, const roof_device *device,
                              const roof_launch *launch) {
    const rf_sm_limits *limits = &device->limits;
    if (launch->registers > limits->registers_per_thread) {
        append(clause, "a thread may have at most %d registers, not %s",
               limits->registers_per_thread, RF_SHOW(launch->registers, COUNT));
        return;
    }
    const rf_sm_rules *rules = rf_rules_of(device, launch);
    int64_t warps = rf_round_up(rf_block_warps(launch->threads), rules->launch_warp_unit);
    int64_t needed = warps * rf_warp_registers(rules, launch->registers);
    append(clause, "%s threads of %d registers take %s%s, and a block may have %s",
           RF_SHOW(launch->threads, COUNT), launch->registers, RF_SHOW(needed, COUNT),
           needed == (int64_t)launch->threads * launch->registers ? "" : " once rounded up",
           RF_SHOW(rf_least(limits->registers_per_block, limits->registers_per_sm), COUNT));

    rf_register_fit fit = rf_register_fit_of(rules, launch->registers);
    int32_t threads = rf_least(fit.per_block, fit.per_sm) * RF_WARP_SIZE;
    roof_launch alone = rf_launch_with(*launch, ROOF_LIMITER_SHARED, 0);
    int32_t registers = rf_cliffs_of(device, &alone, ROOF_LIMITER_REGISTERS).gain.at;
    if (threads > 0 && registers > 0)
        append(clause, "; use at most %s threads, or at most %d registers", RF_SHOW(threads, COUNT),
               registers);
}

static void explain_shared(rf_clause *clause, const roof_device *device,
                           const roof_launch *launch) {
    int64_t asked = rf_launch_shared(launch);
    bool opt_in_helps = !launch->opt_in && asked <= rf_most_shared(device, true);
    append(clause, "a block may have %s bytes of shared memory%s, not %s",
           RF_SHOW(rf_most_shared(device, !opt_in_helps), COUNT),
           opt_in_helps ? " without an opt-in" : "", RF_SHOW(asked, COUNT));
    if (opt_in_helps)
        append(clause, "; raise cudaFuncAttributeMaxDynamicSharedMemorySize with "
                       "cudaFuncSetAttribute");
}

rf_clause rf_launch_obstacle(const roof_device *device, const roof_launch *launch) {
    roof_occupancy_result result = rf_occupancy_of(device, launch);
    rf_clause clause = {""};
    if (result.warps_limit == 0)
        append(&clause, "a block may have at most %s threads, not %s",
               RF_SHOW(rf_least(device->limits.threads_per_block,
                                device->limits.warps_per_sm * RF_WARP_SIZE),
                       COUNT),
               RF_SHOW(launch->threads, COUNT));
    else if (result.registers_limit == 0)
        explain_registers(&clause, device, launch);
    else if (result.shared_limit == 0)
        explain_shared(&clause, device, launch);
    else if (result.barriers_limit == 0)
        append(&clause, "an SM has %d barriers, and a block asks for %d",
               device->limits.barriers_per_sm, launch->barriers);
    return clause;
}

rf_waves rf_waves_of(double grid, double sms, double blocks_per_sm) {
    if (!(grid > 0 && sms > 0 && blocks_per_sm > 0))
        return (rf_waves){ROOF_UNKNOWN, ROOF_UNKNOWN, ROOF_UNKNOWN, ROOF_UNKNOWN};
    double wave_blocks = sms * blocks_per_sm, waves = grid / wave_blocks;
    return (rf_waves){wave_blocks, waves, fmod(grid, wave_blocks), waves / ceil(waves)};
}
