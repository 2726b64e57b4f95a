/* The kernels, and the hand-over to Nsight Compute and back. */
#include "timeline/sections.h"

#include "base/demangle.h"
#include "diagnose/diagnose.h"
#include "occupancy/occupancy.h"

enum { LONGEST_NAME = 28, COMMANDS_SHOWN = 3 };

const char *rf_page_short_name(const rf_page *page, const char *name) {
    rf_arena *arena = rf_value_arena(page->section);
    name =
        arena && rf_str_starts(rf_str_of(name), "_Z") ? rf_demangle(arena, rf_str_of(name)) : name;
    rf_str whole = rf_str_of(name), brief = name[0] == '[' ? whole : rf_function_name(whole);
    brief = brief.length > 0 ? brief : whole;
    /* Template arguments stay, to tell instances apart. */
    for (int depth = 0; brief.data[brief.length] && (depth > 0 || brief.data[brief.length] == '<');
         brief.length++)
        depth += (brief.data[brief.length] == '<') - (brief.data[brief.length] == '>');
    return rf_page_fit(page->section, rf_phrase(page->section, "%.*s", RF_STR_ARGS(brief)),
                       LONGEST_NAME);
}

static const char *name_of(const rf_page *page, const rf_kernel_usage *kernel) {
    return rf_page_short_name(page, kernel->tally.name);
}

/* Unknown unless the launch was recorded and fits: one that ran did, so the device is another. */
static roof_occupancy_result occupancy_of(const rf_page *page, const rf_kernel_launch *recorded) {
    roof_occupancy_result result = roof_occupancy_result_init();
    roof_launch launch = roof_launch_init();
    double threads = rf_shape_volume(recorded->block);
    if (!page->device || threads < 1 || threads > INT32_MAX || recorded->registers == 0 ||
        (recorded->registers | recorded->static_shared | recorded->dynamic_shared) > INT32_MAX)
        return result;
    launch.threads = (int32_t)threads;
    launch.registers = (int32_t)recorded->registers;
    launch.static_shared = (int32_t)recorded->static_shared;
    launch.dynamic_shared = (int32_t)recorded->dynamic_shared;
    bool fits = roof_occupancy_compute(page->device, &launch, &result, NULL) == ROOF_OK &&
                result.blocks_per_sm > 0;
    return fits ? result : roof_occupancy_result_init();
}

static void add_launch(const rf_page *page, roof_value *row, const rf_kernel_usage *kernel,
                       const rf_kernel_launch *launch, bool explain) {
    double blocks = rf_shape_volume(launch->grid), sms = page->device ? page->device->sms : NAN;
    bool known = blocks > 0;
    roof_occupancy_result occupancy = occupancy_of(page, launch);
    rf_waves waves = rf_waves_of(blocks, sms, occupancy.blocks_per_sm);
    rf_optional(rf_text(row, "grid", "Grid", known ? rf_shape_show(launch->grid).text : NULL));
    rf_optional(rf_text(row, "block", "Block", known ? rf_shape_show(launch->block).text : NULL));
    /* PyTorch records only the sum of the two kinds of shared memory, and on ROCm not even that. */
    bool sized = known && (launch->registers > 0 || !page->operators),
         split = sized && !page->operators;
    rf_number(row, "registers", NULL, ROOF_UNIT_COUNT,
              sized && launch->registers ? (double)launch->registers : NAN);
    rf_number(row, "static_shared", NULL, ROOF_UNIT_BINARY_BYTES,
              split ? (double)launch->static_shared : NAN);
    rf_number(row, "dynamic_shared", NULL, ROOF_UNIT_BINARY_BYTES,
              split ? (double)launch->dynamic_shared : NAN);
    if (page->operators)
        rf_number(row, "shared", NULL, ROOF_UNIT_BINARY_BYTES,
                  sized ? (double)launch->dynamic_shared : NAN);
    rf_optional(
        rf_number(row, "theoretical_occupancy", "Occupancy", ROOF_UNIT_SHARE, occupancy.occupancy));
    rf_optional(rf_number(row, "waves", "Waves", ROOF_UNIT_NUMBER, waves.waves));
    if (explain && isfinite(waves.waves))
        rf_step(page->section,
                "%s: %d blocks per SM, limited by %s; waves = %s / (%s SMs x %d) = %s",
                name_of(page, kernel), occupancy.blocks_per_sm,
                rf_limiters_show(occupancy.limiters).text, RF_SHOW(blocks, COUNT),
                RF_SHOW(sms, COUNT), occupancy.blocks_per_sm, RF_SHOW(waves.waves, NUMBER));
}

static bool same_shape(roof_shape a, roof_shape b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* The two tools spell template arguments differently, so instances of a template are told apart by
 * their registers and shapes. */
static const rf_profile *profile_of(const roof_profiles *profiles, const rf_kernel_usage *kernel) {
    const rf_profile *best = NULL;
    int best_score = 0;
    for (size_t i = 0; i < profiles->launches.count; i++) {
        const rf_profile *profile = &profiles->launches.items[i];
        double registers = rf_profile_get(profile, RF_REGISTERS);
        if (!profile->kernel || profile->failed ||
            (kernel->launch.registers > 0 && fabs(registers - kernel->launch.registers) > 0))
            continue;
        rf_str function = rf_function_name(rf_str_of(profile->kernel));
        if (function.length != kernel->function.length ||
            memcmp(function.data, kernel->function.data, function.length) != 0)
            continue;
        int score = 1 + same_shape(profile->grid, kernel->launch.grid) +
                    same_shape(profile->block, kernel->launch.block);
        if (score > best_score) {
            best = profile;
            best_score = score;
        }
    }
    return best;
}

static uint32_t whole_fact(const rf_profile *profile, rf_fact fact) {
    return (uint32_t)fmin(fmax(0, rf_profile_get(profile, fact)), INT32_MAX);
}

/* Where Nsight Compute's report is the only input, it tells the shape. */
static rf_kernel_launch launch_of(const rf_page *page, const rf_kernel_usage *kernel) {
    const rf_profile *profile =
        rf_page_is_of_profiles(page) ? profile_of(page->query->profiles, kernel) : NULL;
    if (!profile)
        return kernel->launch;
    return (rf_kernel_launch){0,
                              profile->grid,
                              profile->block,
                              whole_fact(profile, RF_REGISTERS),
                              whole_fact(profile, RF_STATIC_SHARED),
                              whole_fact(profile, RF_DYNAMIC_SHARED)};
}

/* The fields about a launch that were last written. */
typedef struct launch_fields {
    const roof_value *row;
    rf_kernel_launch launch;
    size_t count;
} launch_fields;

/* They are half of a row's memory, so neighbours with one shape of launch share them. */
static void add_or_share_launch(const rf_page *page, roof_value *row, const rf_kernel_usage *kernel,
                                bool explain, launch_fields *last) {
    rf_kernel_launch launch = launch_of(page, kernel);
    launch.kernel = 0;
    if (!explain && last->row && memcmp(&launch, &last->launch, sizeof launch) == 0) {
        rf_share_fields(row, last->row, RF_TALLY_FIELDS, last->count);
        return;
    }
    size_t before = roof_value_count(row);
    add_launch(page, row, kernel, &launch, explain);
    *last = (launch_fields){row, launch, roof_value_count(row) - before};
}

typedef struct gain {
    const rf_kernel_usage *kernel;
    const char *finding;
    double max_speedup, saving;
} gain;

static int by_saving(const void *left, const void *right) {
    double a = fmax(-1, ((const gain *)left)->saving), b = fmax(-1, ((const gain *)right)->saving);
    return (a < b) - (a > b);
}

/* False if there is neither a profile nor a prediction of the kernel. */
static bool find_gain(const rf_page *page, const rf_kernel_usage *kernel, gain *found) {
    const rf_timeline_extras *extras = page->extras;
    *found = (gain){kernel, NULL, NAN, NAN};
    if (extras->kernel_gain) {
        if (!extras->kernel_gain(extras->context, kernel->launch.kernel, &found->finding,
                                 &found->max_speedup))
            return false;
    } else {
        const rf_profile *profile = profile_of(page->query->profiles, kernel);
        if (!profile)
            return false;
        rf_diagnosis diagnosis = rf_diagnose(profile);
        if (diagnosis.count > 0) {
            found->finding = rf_cause_ids[diagnosis.findings[0].cause];
            found->max_speedup = diagnosis.findings[0].max_speedup;
        }
    }
    /* Launches that run side by side cannot save more than the time in which any kernel runs. */
    double time = fmin(kernel->tally.total, page->usage->kernel_busy);
    found->saving = time * (1 - 1 / found->max_speedup);
    return true;
}

static void add_gain(const rf_page *page, roof_value *row, const gain *found) {
    double span = page->usage->span, run_speedup = span / (span - found->saving);
    const char *name = name_of(page, found->kernel);
    rf_text(row, "name", NULL, found->kernel->tally.name);
    rf_text(row, NULL, "Kernel", name);
    rf_text(row, "finding", "Finding", found->finding);
    rf_number(row, "max_speedup", "Kernel gains", ROOF_UNIT_FACTOR, found->max_speedup);
    rf_number(row, "max_saving", "Saves", ROOF_UNIT_SECONDS, found->saving);
    rf_optional(rf_number(row, "max_run_speedup", "Run gains", ROOF_UNIT_FACTOR, run_speedup));
    if (isfinite(run_speedup))
        rf_step(page->section,
                "%s: saving = its time x (1 - 1 / %s) = %s; ceiling = %s / (%s - %s) = %s", name,
                RF_SHOW(found->max_speedup, FACTOR), RF_SHOW(found->saving, SECONDS),
                RF_SHOW(span, SECONDS), RF_SHOW(span, SECONDS), RF_SHOW(found->saving, SECONDS),
                RF_SHOW(run_speedup, FACTOR));
}

static void add_gains(const rf_page *page) {
    enum { JOINED_KERNELS = 200 };
    const rf_usage *usage = page->usage;
    gain gains[JOINED_KERNELS];
    size_t count = 0;
    for (size_t i = 0; i < usage->kernel_count && i < JOINED_KERNELS; i++)
        count += find_gain(page, &usage->kernels[i], &gains[count]);
    if (!rf_sort(gains, count, sizeof *gains, by_saving))
        rf_report_out_of_memory(page->report);
    roof_value *table =
        rf_list(page->section, "kernel_gains", "The most that fixing each kernel gains");
    rf_at_most(rf_optional(table), page->query->top);
    for (size_t i = 0; i < count; i++)
        add_gain(page, rf_record(table, NULL, NULL), &gains[i]);
}

void rf_page_kernels(const rf_page *page) {
    const rf_usage *usage = page->usage;
    /* Where operators account for nearly all the time, they say more than their kernels' names. */
    bool shown =
        !page->operators || page->operators->times[RF_PLACED] < 0.8 * page->operators->total;
    roof_value *table =
        usage->has_kernels ? rf_list(page->section, "kernels", shown ? "Kernels" : NULL) : NULL;
    if (!usage->has_kernels)
        rf_text(page->section, "kernels", NULL, NULL);
    rf_at_most(rf_optional(table), page->query->top);
    const char *commands = "";
    launch_fields last = {0};
    for (size_t i = 0; i < usage->kernel_count; i++) {
        const rf_kernel_usage *kernel = &usage->kernels[i];
        const char *command = rf_page_ncu_command(page, kernel);
        roof_value *row = rf_record(table, NULL, NULL);
        rf_page_tally(row, "Kernel", i < page->query->top ? name_of(page, kernel) : NULL,
                      &kernel->tally);
        add_or_share_launch(page, row, kernel, shown && i < page->query->top, &last);
        rf_text_kept(row, "ncu_command", NULL, command);
        if (page->extras->kernel_row)
            page->extras->kernel_row(page->extras->context, row, kernel->launch.kernel,
                                     kernel->launch_index);
        bool profiled = i < COMMANDS_SHOWN && page->query->profiles &&
                        profile_of(page->query->profiles, kernel);
        if (i < COMMANDS_SHOWN && command && !profiled && !strstr(commands, command) &&
            kernel->tally.total >= usage->kernel_time / 20)
            commands = rf_phrase(page->section, "%s\n  %s", commands, command);
    }
    if (page->query->profiles || page->extras->kernel_gain)
        add_gains(page);
    if (commands[0] && !page->extras->simulated && !page->operators)
        rf_note(page->section,
                "To look inside the top kernels, run this and give the .ncu-rep to 'roofcalc "
                "diagnose', or add it to these files to rank the kernels by gain:%s",
                commands);
}
