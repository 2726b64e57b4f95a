#include "worksheet/calculate.h"

#include <roof/operator.h>

#include "access/picture.h"
#include "occupancy/launch.h"
#include "report/bars.h"
#include "roofline/section.h"

const rf_element rf_elements[] = {
    [RF_HALF] = {"half", "halves", 2, "fp16"},
    [RF_FLOAT] = {"float", "floats", 4, "fp32"},
    [RF_DOUBLE] = {"double", "doubles", 8, "fp64"},
};

const rf_element *rf_any_element(rf_question *q, int first, int last) {
    return &rf_elements[rf_between(q, first, last, 1)];
}

bool rf_succeeded(rf_question *q, roof_status status) {
    q->arena->failed |= status == ROOF_ERROR_MEMORY;
    return status == ROOF_OK;
}

/* As it would be typed: 36e9. */
static rf_short_text typed(double number) {
    int exponent = 0;
    for (bool round = fmod(number, 1000) == 0; round && number >= 1000; exponent += 3)
        number /= 1000;
    rf_short_text out;
    rf_format(out.text, sizeof out.text, exponent ? "%.15ge%d" : "%.15g", number, exponent);
    return out;
}

static const char *time_flag(rf_question *q, const char *flag, double time) {
    if (isnan(time))
        return "";
    return rf_words(q, " --%s %.6g%s", flag, time * (time < 1e-3 ? 1e6 : 1e3),
                    time < 1e-3 ? "us" : "ms");
}

/* Rooflines */

bool rf_imagine_device(rf_question *q, double peak_flops, double peak_bandwidth) {
    static const char *const keys[] = {"peak_flops", "peak_bandwidth"};
    const double values[] = {peak_flops, peak_bandwidth};
    roof_device *made = NULL, *kept = rf_arena_new(q->arena, roof_device, 1);
    if (!kept ||
        !rf_succeeded(q, roof_device_derive(NULL, "this GPU", keys, values, 2, &made, NULL)))
        return false;
    *kept = *made;
    roof_device_free(made);
    q->device = kept;
    return true;
}

static bool place_kernel(rf_question *q, const roof_kernel *kernel, rf_place *place) {
    if (!rf_succeeded(q, rf_place_compute(q->device, kernel, place, NULL)))
        return false;
    if (q->section && kernel->flops > 0)
        rf_roofline_chart(q->section, place, 1, RF_ROOFLINE_ROWS);
    return true;
}

/* Only a built-in device is sure to have the same peaks where the command is run. */
static const char *roof_flags(rf_question *q, const rf_place *place) {
    if (*q->device->id)
        return rf_words(q, "-d %s", q->course->device_argument);
    return rf_words(q, "--peak-flops %s --peak-bandwidth %s",
                    typed(place->roofline.peak_flops).text,
                    typed(place->roofline.peak_bandwidth).text);
}

bool rf_use_roofline(rf_question *q, double flops, double bytes, double time, rf_place *place) {
    roof_kernel kernel = roof_kernel_init();
    kernel.flops = flops;
    kernel.bytes = bytes;
    kernel.time = time;
    if (!place_kernel(q, &kernel, place))
        return false;
    q->command = rf_words(q, "roofcalc %s --flops %s --bytes %s%s", roof_flags(q, place),
                          typed(flops).text, typed(bytes).text, time_flag(q, "time", time));
    return true;
}

/* Any kernel would do. A second's work at both peaks puts the picture's point on the ridge. */
bool rf_use_ridge(rf_question *q, rf_place *place) {
    return rf_use_roofline(q, rf_given_peak(q->device, RF_FP32), q->device->peak_bandwidth,
                           ROOF_UNKNOWN, place);
}

bool rf_use_operator(rf_question *q, const char *name, const char *shape, const char *precision,
                     rf_place *place) {
    roof_operator op = roof_operator_init();
    op.name = name;
    op.shape = shape;
    op.precision = precision;
    roof_operator_result cost = roof_operator_result_init();
    if (!rf_succeeded(q, roof_operator_compute(q->device, &op, &cost, NULL)))
        return false;
    roof_kernel kernel = roof_kernel_init();
    kernel.precision = precision;
    kernel.cores = cost.cores;
    kernel.flops = cost.flops;
    kernel.bytes = cost.bytes;
    if (!place_kernel(q, &kernel, place))
        return false;
    q->command = rf_words(q, "roofcalc op %s %s --precision %s %s", name, shape, precision,
                          roof_flags(q, place));
    return true;
}

bool rf_is_clear_of_ridge(const rf_place *place) {
    double ratio = place->roofline.intensity / place->roofline.ridge;
    return ratio < 0.8 || ratio > 1.25;
}

void rf_work_bound(rf_question *q, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    bool memory = r->bound == ROOF_BOUND_MEMORY;
    rf_work(q, "intensity = FLOPs / bytes = %s / %s = %s", RF_SHOW(place->kernel.flops, FLOPS),
            RF_SHOW(place->kernel.bytes, BYTES), RF_SHOW(r->intensity, FLOPS_PER_BYTE));
    rf_work(q, "ridge = peak / bandwidth = %s / %s = %s", RF_SHOW(r->peak_flops, FLOPS_PER_SECOND),
            RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND), RF_SHOW(r->ridge, FLOPS_PER_BYTE));
    rf_work(q, "The intensity is %s the ridge, so the kernel is %s-bound.",
            memory ? "below" : "above", rf_bound_names[r->bound]);
}

void rf_work_least_time(rf_question *q, const rf_place *place) {
    const roof_roofline_result *r = &place->roofline;
    rf_work(q, "compute time = FLOPs / peak = %s / %s = %s", RF_SHOW(place->kernel.flops, FLOPS),
            RF_SHOW(r->peak_flops, FLOPS_PER_SECOND), RF_SHOW(r->compute_time, SECONDS));
    rf_work(q, "memory time = bytes / bandwidth = %s / %s = %s",
            RF_SHOW(place->kernel.bytes, BYTES), RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(r->memory_time, SECONDS));
    rf_work(q, "The two overlap, so the least time is the longer: %s",
            RF_SHOW(r->min_time, SECONDS));
}

void rf_offer_bounds(rf_question *q, const rf_place *place) {
    static const rf_choice BOUNDS[] = {
        [ROOF_BOUND_MEMORY] = {"memory", "memory-bound",
                               "A kernel is memory-bound only if the intensity is below the ridge "
                               "of the cores that do the work.",
                               "mem|bandwidth|memory bandwidth|DRAM"},
        [ROOF_BOUND_COMPUTE] = {"compute", "compute-bound",
                                "A kernel is compute-bound only if the intensity is above the "
                                "ridge of the cores that do the work.",
                                "arithmetic|math|computation"},
    };
    rf_offer(q, BOUNDS, RF_COUNT(BOUNDS), place->roofline.bound);
}

/* Occupancy */

roof_launch rf_course_launch(const rf_question *q, int threads, int registers, int shared) {
    roof_launch launch = roof_launch_init();
    launch.threads = threads;
    launch.registers = registers;
    launch.static_shared = shared;
    launch.rules = (int32_t)q->course->rules;
    return launch;
}

static void draw_limits(rf_question *q, const roof_occupancy_result *result) {
    static const char *const LABELS[] = {"warp slots", "block slots", "registers", "shared memory"};
    const int32_t limits[] = {result->warps_limit, result->blocks_limit, result->registers_limit,
                              result->shared_limit};
    rf_bars *bars =
        rf_bars_add(q->section, "Blocks that each resource allows", ROOF_UNIT_COUNT, ROOF_UNKNOWN);
    for (size_t i = 0; i < RF_COUNT(limits); i++) {
        bool binds = limits[i] == result->blocks_per_sm;
        if (limits[i] != ROOF_UNLIMITED && (i < 3 || result->allocated_shared > 1024 || binds))
            rf_bar(bars, LABELS[i], limits[i], binds ? RF_ORANGE : RF_BLUE,
                   binds ? "the limit" : NULL);
    }
}

bool rf_use_occupancy(rf_question *q, const roof_launch *launch, int grid,
                      roof_occupancy_result *result) {
    *result = roof_occupancy_result_init();
    if (roof_occupancy_compute(q->device, launch, result, NULL) != ROOF_OK ||
        result->blocks_per_sm == 0)
        return false;
    const char *text = rf_words(q, "roofcalc occupancy -d %s --block %d",
                                q->course->device_argument, launch->threads);
    if (launch->registers >= 0)
        text = rf_words(q, "%s --registers %d", text, launch->registers);
    if (launch->static_shared)
        text = rf_words(q, "%s --shared %d", text, launch->static_shared);
    if (grid)
        text = rf_words(q, "%s --grid %d", text, grid);
    else
        draw_limits(q, result);
    q->command =
        rf_words(q, "%s%s", text, launch->rules == ROOF_RULES_TEXTBOOK ? " --rules textbook" : "");
    return true;
}

static void work_registers(rf_question *q, const roof_launch *launch, int warps, int blocks) {
    const rf_sm_rules *rules = rf_rules_of(q->device, launch);
    int per_sm = q->device->limits.registers_per_sm, asked = launch->registers * RF_WARP_SIZE;
    if (launch->rules == ROOF_RULES_TEXTBOOK) {
        rf_work(q, "by registers: a block takes %d × 32 × %d = %d, and floor(%d / %d) = %d", warps,
                launch->registers, warps * asked, per_sm, warps * asked, blocks);
        return;
    }
    int given = (int)rf_warp_registers(rules, launch->registers), parts = rules->sub_partitions;
    int held = rf_register_fit_of(rules, launch->registers).per_sm;
    rf_work(q, "registers of a warp = 32 × %d = %d%s", launch->registers, asked,
            given > asked ? rf_words(q, ", rounded up to %d", given) : "");
    rf_work(q, "by registers: %d parts × floor(%d / %d) = %d warps, and floor(%d / %d) = %d", parts,
            per_sm / parts, given, held, held, warps, blocks);
}

void rf_work_limits(rf_question *q, const roof_launch *launch,
                    const roof_occupancy_result *result) {
    const rf_sm_limits *sm = &q->device->limits;
    int warps = rf_block_warps(launch->threads), shared = launch->static_shared;
    int reserved = rf_rules_of(q->device, launch)->shared_reserved;
    rf_work(q, "by warp slots: a block has ceil(%d / 32) = %d warps, and floor(%d / %d) = %d",
            launch->threads, warps, sm->warps_per_sm, warps, result->warps_limit);
    if (launch->registers > 0)
        work_registers(q, launch, warps, result->registers_limit);
    if (shared)
        rf_work(q, "by shared memory: a block takes %d%s bytes%s, and floor(%d / %d) = %d", shared,
                reserved ? rf_words(q, " + %d", reserved) : "",
                result->allocated_shared > shared + reserved
                    ? rf_words(q, ", rounded up to %d", result->allocated_shared)
                    : "",
                sm->shared_per_sm, result->allocated_shared, result->shared_limit);
    rf_work(q, "blocks per SM = the least of these and the %d block slots = %d", sm->blocks_per_sm,
            result->blocks_per_sm);
}

/* Accesses */

static roof_warp_access warp_of(rf_lane_pattern lanes) {
    roof_warp_access warp = roof_warp_access_init();
    warp.width = (uint32_t)lanes.size;
    for (int i = 0; i < RF_WARP_SIZE; i++) {
        int element = i % lanes.row * lanes.step + i / lanes.row * lanes.row_step + lanes.offset;
        warp.addresses[i] = (uint64_t)element * warp.width;
    }
    return warp;
}

bool rf_use_coalesce(rf_question *q, rf_lane_pattern lanes, const char *arguments,
                     roof_coalesce_result *result) {
    roof_warp_access warp = warp_of(lanes);
    *result = roof_coalesce_result_init();
    if (roof_coalesce_compute(&warp, result, NULL) != ROOF_OK)
        return false;
    q->command = rf_words(q, "roofcalc coalesce %s", arguments);
    rf_sector_picture(q->section, "The warp's sectors", &warp);
    return true;
}

double rf_ways_of(rf_lane_pattern lanes) {
    roof_warp_access warp = warp_of(lanes);
    roof_banks_result result = roof_banks_result_init();
    return roof_banks_compute(&warp, &result, NULL) == ROOF_OK ? result.ways : ROOF_UNKNOWN;
}

bool rf_use_banks(rf_question *q, rf_lane_pattern lanes, const char *arguments,
                  roof_banks_result *result) {
    roof_warp_access warp = warp_of(lanes);
    *result = roof_banks_result_init();
    if (roof_banks_compute(&warp, result, NULL) != ROOF_OK)
        return false;
    q->command = rf_words(q, "roofcalc banks %s", arguments);
    rf_bank_picture(q->section, "The warp's banks", &warp);
    return true;
}

/* Transfers and profiles */

bool rf_use_transfer(rf_question *q, const roof_transfer *transfer, rf_copies *copies) {
    if (!rf_succeeded(q, rf_copies_compute(q->device, transfer, copies, NULL)))
        return false;
    q->command = rf_words(
        q, "roofcalc transfer -d %s --bytes %s%s%s%s%s", q->course->device_argument,
        typed(transfer->bytes).text,
        transfer->count > 1 ? rf_words(q, " --count %.0f", transfer->count) : "",
        time_flag(q, "time", transfer->time), time_flag(q, "kernel-time", transfer->kernel_time),
        isnan(transfer->chunks) ? "" : rf_words(q, " --chunks %.0f", transfer->chunks));
    return true;
}

bool rf_use_diagnosis(rf_question *q, const char *const *keys, const double *values, size_t count,
                      roof_diagnose_result *result) {
    roof_profiles *profiles = NULL;
    *result = roof_diagnose_result_init();
    bool done =
        rf_succeeded(q, roof_profiles_from_facts(NULL, keys, values, count, &profiles, NULL)) &&
        rf_succeeded(q, roof_diagnose_compute(NULL, profiles, 0, result, NULL));
    roof_profiles_free(profiles);
    return done;
}

bool rf_timeline_finds(rf_question *q, const rf_call_total *api, size_t api_count,
                       rf_call_total kernel, const char *finding) {
    bool found = false;
    return rf_succeeded(q, rf_totals_rank_first(api, api_count, kernel, finding, &found)) && found;
}
