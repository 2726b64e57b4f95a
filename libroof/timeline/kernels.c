/* The kernels, and the hand-over to Nsight Compute and back. */
#include "timeline/sections.h"

#include "base/demangle.h"
#include "base/known.h"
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
    return rf_shortened(page->section, brief, LONGEST_NAME);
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

/* What a row says of a shape of launch. Neighbours with one shape share it. */
typedef struct launch_facts {
    rf_kernel_launch launch;
    double occupancy, waves;
    bool from_torch;
} launch_facts;

/* All that a row of the table holds. It lives in the report, as do its texts. */
typedef struct kernel_row {
    rf_time_tally tally;
    const launch_facts *facts;
    const char *command;
} kernel_row;

static void add_launch(roof_value *row, const launch_facts *facts) {
    const rf_kernel_launch *launch = &facts->launch;
    bool known = rf_shape_volume(launch->grid) > 0;
    rf_optional(rf_text(row, "grid", "Grid", known ? rf_shape_show(launch->grid).text : NULL));
    rf_optional(rf_text(row, "block", "Block", known ? rf_shape_show(launch->block).text : NULL));
    /* PyTorch records only the sum of the two kinds of shared memory, and on ROCm not even that. */
    bool sized = known && (launch->registers > 0 || !facts->from_torch),
         split = sized && !facts->from_torch;
    rf_number(row, "registers", NULL, ROOF_UNIT_COUNT,
              sized && launch->registers ? (double)launch->registers : NAN);
    rf_number(row, "static_shared", NULL, ROOF_UNIT_BINARY_BYTES,
              split ? (double)launch->static_shared : NAN);
    rf_number(row, "dynamic_shared", NULL, ROOF_UNIT_BINARY_BYTES,
              split ? (double)launch->dynamic_shared : NAN);
    if (facts->from_torch)
        rf_number(row, "shared", NULL, ROOF_UNIT_BINARY_BYTES,
                  sized ? (double)launch->dynamic_shared : NAN);
    rf_optional(
        rf_number(row, "theoretical_occupancy", "Occupancy", ROOF_UNIT_SHARE, facts->occupancy));
    rf_optional(rf_number(row, "waves", "Waves", ROOF_UNIT_NUMBER, facts->waves));
}

static void add_row(roof_value *row, const kernel_row *kernel, const char *shown_name) {
    rf_page_tally(row, "Kernel", shown_name, &kernel->tally);
    add_launch(row, kernel->facts);
    rf_text_kept(row, "ncu_command", NULL, kernel->command);
}

static void add_lazy_row(roof_value *row, const void *kernel) {
    add_row(row, kernel, NULL);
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
        if (!rf_str_same(rf_function_name(rf_str_of(profile->kernel)), kernel->function))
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

/* `last` is the row above's, or NULL. NULL if memory ran out. */
static const launch_facts *facts_of(const rf_page *page, const rf_kernel_usage *kernel,
                                    bool explain, const launch_facts *last) {
    rf_kernel_launch launch = launch_of(page, kernel);
    launch.kernel = 0;
    if (!explain && last && memcmp(&launch, &last->launch, sizeof launch) == 0)
        return last;
    double blocks = rf_shape_volume(launch.grid), sms = page->device ? page->device->sms : NAN;
    roof_occupancy_result occupancy = occupancy_of(page, &launch);
    double waves = rf_waves_of(blocks, sms, occupancy.blocks_per_sm).waves;
    if (explain && isfinite(waves))
        rf_step(page->section,
                "%s: %d blocks per SM, limited by %s; waves = %s / (%s SMs x %d) = %s",
                name_of(page, kernel), occupancy.blocks_per_sm,
                rf_limiters_show(occupancy.limiters).text, RF_SHOW(blocks, COUNT),
                RF_SHOW(sms, COUNT), occupancy.blocks_per_sm, RF_SHOW(waves, NUMBER));
    launch_facts *facts = rf_arena_new(rf_value_arena(page->section), launch_facts, 1);
    if (facts)
        *facts = (launch_facts){launch, occupancy.occupancy, waves, page->operators != NULL};
    return facts;
}

/* NULL if memory ran out. */
static const kernel_row *gather_rows(const rf_page *page, bool shown) {
    const rf_usage *usage = page->usage;
    rf_arena *arena = rf_value_arena(page->section);
    kernel_row *rows = rf_arena_new(arena, kernel_row, usage->kernel_count + 1);
    const launch_facts *facts = NULL;
    for (size_t i = 0; rows && i < usage->kernel_count; i++) {
        const rf_kernel_usage *kernel = &usage->kernels[i];
        if (!(facts = facts_of(page, kernel, shown && i < page->query->top, facts)))
            return NULL;
        rows[i] = (kernel_row){kernel->tally, facts, rf_page_ncu_command(page, kernel)};
        rows[i].tally.name = rf_arena_copy(arena, rf_str_of(kernel->tally.name));
    }
    return rows;
}

static void add_rows(const rf_page *page, roof_value *table, const kernel_row *rows) {
    const rf_timeline_extras *extras = page->extras;
    size_t count = page->usage->kernel_count;
    size_t eager = extras->kernel_row ? count : rf_page_eager_rows(page, count);
    for (size_t i = 0; i < eager; i++) {
        const rf_kernel_usage *kernel = &page->usage->kernels[i];
        roof_value *row = rf_record(table, NULL, NULL);
        add_row(row, &rows[i], i < page->query->top ? name_of(page, kernel) : NULL);
        if (extras->kernel_row)
            extras->kernel_row(extras->context, row, kernel->launch.kernel, kernel->launch_index);
    }
    rf_lazy_rows(table, add_lazy_row, rows + eager, count - eager, sizeof *rows);
}

static void suggest_profiling(const rf_page *page, const kernel_row *rows) {
    const rf_usage *usage = page->usage;
    const char *commands = "";
    for (size_t i = 0; i < usage->kernel_count && i < COMMANDS_SHOWN; i++) {
        const char *command = rows[i].command;
        bool profiled =
            page->query->profiles && profile_of(page->query->profiles, &usage->kernels[i]);
        if (command && !profiled && !strstr(commands, command) &&
            rows[i].tally.total >= usage->kernel_time / 20)
            commands = rf_phrase(page->section, "%s\n  %s", commands, command);
    }
    if (commands[0])
        rf_note(page->section,
                "To look inside the top kernels, run this and give the .ncu-rep to 'roofcalc "
                "diagnose', or add it to these files to rank the kernels by gain:%s",
                commands);
}

typedef struct gain {
    const rf_kernel_usage *kernel;
    const char *finding;
    double max_speedup, saving;
} gain;

static int by_saving(const void *left, const void *right) {
    return rf_larger_first(((const gain *)left)->saving, ((const gain *)right)->saving);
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
    const kernel_row *rows = gather_rows(page, shown);
    if (!rows)
        return;
    add_rows(page, table, rows);
    if (page->query->profiles || page->extras->kernel_gain)
        add_gains(page);
    if (!page->extras->simulated && !page->operators)
        suggest_profiling(page, rows);
}
