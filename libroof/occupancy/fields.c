/* The keys of a result, and the table of its limits. */
#include "occupancy/answer.h"

static const char MIXED_LINES[] = "the log mixes this kernel's lines with another's";

static const char *unless_empty(const char *text) {
    return text[0] ? text : NULL;
}

/* A field's label in each rf_occupancy_view; NULL where people do not see it. */
#define LABEL(view, one, devices, rows) ((const char *[]){one, devices, rows}[view])

const char *rf_answer_title(const roof_value *section, const rf_answer *answer) {
    const char *name = answer->entry->names.brief;
    const char *device = rf_answer_device_name(answer);
    return device ? rf_phrase(section, "%s on %s", name, device) : name;
}

void rf_answer_names(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    const rf_entry *entry = answer->entry;
    rf_text(result, "device", LABEL(view, NULL, NULL, "Device"), rf_answer_device_name(answer));
    rf_text_kept(result, "kernel", NULL, entry->kernel);
    roof_value *name =
        rf_text_kept(result, "name", LABEL(view, NULL, NULL, entry->kernel ? "Kernel" : "Launch"),
                     entry->names.full);
    if (entry->names.brief != entry->names.full)
        rf_shown_as(name, entry->names.brief);
    rf_optional(
        rf_text_kept(result, "built_for", "Built for", entry->compiled ? entry->target : NULL));
}

/* What the figures are shown against: the baseline's if the kernel changed, or else its own. */
static const rf_answer *earlier(const rf_answer *answer) {
    return answer->before && answer->changes ? answer->before : answer;
}

/* People see "40 → 72" in place of a number that was another before. */
static roof_value *show_change(roof_value *field, roof_unit unit, double before) {
    double now = roof_value_number(field);
    if (before < now || before > now)
        rf_shown_as(field, rf_phrase(field, "%s → %s", rf_quantity_show(before, unit).text,
                                     rf_quantity_show(now, unit).text));
    return field;
}

static roof_value *remark_default(roof_value *field, const rf_answer *answer, rf_launch_field which,
                                  bool is_default) {
    return is_default && !(answer->entry->from_file >> which & 1) ? rf_remark(field, "default")
                                                                  : field;
}

static void add_launch(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    const roof_launch *launch = &answer->launch;
    bool rows = view == RF_VIEW_ROWS;
    roof_value *threads = rf_number(result, "threads", rows ? "Block" : "Threads per block",
                                    ROOF_UNIT_COUNT, rf_known(launch->threads));
    roof_value *registers = rf_number(result, "registers", rows ? "Regs" : "Registers per thread",
                                      ROOF_UNIT_COUNT, rf_known(launch->registers));
    roof_value *fixed = rf_number(result, "static_shared", rows ? "Shared" : "Static shared memory",
                                  ROOF_UNIT_BINARY_BYTES, launch->static_shared);
    roof_value *dynamic =
        rf_number(result, "dynamic_shared", rows ? "Dynamic" : "Dynamic shared memory",
                  ROOF_UNIT_BINARY_BYTES, launch->dynamic_shared);
    rf_number(result, "barriers", NULL, ROOF_UNIT_COUNT, launch->barriers);
    /* CUDA's whole percentage and not a share, so that a CSV of results reads back as launches. */
    rf_number(result, "carveout", NULL, ROOF_UNIT_COUNT, rf_known(launch->carveout));
    rf_boolean(result, "opt_in", NULL, launch->opt_in);
    rf_vocabulary(rf_text(result, "rules", NULL, rf_rules_names[launch->rules]), rf_rules_names);
    const roof_launch *before = &earlier(answer)->launch;
    show_change(threads, ROOF_UNIT_COUNT, rf_known(before->threads));
    show_change(registers, ROOF_UNIT_COUNT, rf_known(before->registers));
    show_change(fixed, ROOF_UNIT_BINARY_BYTES, before->static_shared);
    show_change(dynamic, ROOF_UNIT_BINARY_BYTES, before->dynamic_shared);
    if (rows)
        return;
    if (answer->block_chosen)
        rf_remark(threads, "%s", view == RF_VIEW_ONE ? "the best size, as none was given" : "best");
    else if (launch->threads == answer->entry->stated_threads)
        rf_remark(threads, "from its launch bounds");
    if (launch->registers < 0)
        rf_remark(registers, "not counted");
    remark_default(fixed, answer, RF_FIELD_STATIC_SHARED, launch->static_shared == 0);
    remark_default(dynamic, answer, RF_FIELD_DYNAMIC_SHARED, launch->dynamic_shared == 0);
}

const char *rf_answer_assumption(const rf_answer *answer) {
    if (answer->launch.registers < 0)
        return "registers were not counted";
    if (rf_answer_is_out_of_bounds(answer))
        return "the block size is outside the kernel's launch bounds";
    if (answer->entry->unlinked)
        return "the code is not linked yet";
    return answer->entry->doubtful ? MIXED_LINES : NULL;
}

static roof_value *qualify(roof_value *field, const rf_answer *answer) {
    return rf_answer_assumption(answer) ? rf_assumed(field, rf_answer_assumption(answer)) : field;
}

static void add_occupancy(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    const roof_occupancy_result *found = &answer->result;
    roof_value *occupancy =
        rf_number(result, "occupancy", LABEL(view, NULL, "Occupancy", "Occupancy"), ROOF_UNIT_SHARE,
                  found->occupancy);
    qualify(show_change(occupancy, ROOF_UNIT_SHARE, earlier(answer)->result.occupancy), answer);
    qualify(rf_number(result, "blocks_per_sm", LABEL(view, NULL, "Blocks per SM", "Blocks"),
                      ROOF_UNIT_COUNT, rf_known(found->blocks_per_sm)),
            answer);
    qualify(rf_number(result, "warps_per_sm", LABEL(view, NULL, "Warps per SM", NULL),
                      ROOF_UNIT_COUNT, rf_known(found->warps_per_sm)),
            answer);
    const char *label = LABEL(view, NULL, "Limited by", "Limited by");
    roof_value *limiters = answer->device ? rf_list(result, "limiters", label)
                                          : rf_text(result, "limiters", label, NULL);
    for (unsigned i = 0; i < RF_LIMITER_COUNT; i++)
        if (found->limiters >> i & 1)
            rf_text(limiters, NULL, NULL, rf_limiter_names[i]);
    if (answer->device)
        rf_shown_as(limiters, rf_phrase(result, "%s", rf_answer_limiters(answer).text));
    qualify(rf_vocabulary(limiters, rf_limiter_names), answer);
}

static void add_limits(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    const roof_occupancy_result *found = &answer->result;
    const struct {
        const char *key, *label;
        roof_unit unit;
        int32_t value;
    } limits[] = {
        {"warps_limit", "Limit by warp slots", ROOF_UNIT_COUNT, found->warps_limit},
        {"blocks_limit", "Limit by block slots", ROOF_UNIT_COUNT, found->blocks_limit},
        {"registers_limit", "Limit by registers", ROOF_UNIT_COUNT, found->registers_limit},
        {"shared_limit", "Limit by shared memory", ROOF_UNIT_COUNT, found->shared_limit},
        {"barriers_limit", answer->launch.barriers > 1 ? "Limit by barriers" : NULL,
         ROOF_UNIT_COUNT, found->barriers_limit},
        {"allocated_registers", NULL, ROOF_UNIT_COUNT, found->allocated_registers},
        {"allocated_shared", NULL, ROOF_UNIT_BINARY_BYTES, found->allocated_shared},
    };
    for (size_t i = 0; i < RF_COUNT(limits); i++)
        rf_optional(rf_number(result, limits[i].key, LABEL(view, NULL, limits[i].label, NULL),
                              limits[i].unit, rf_known(limits[i].value)));
}

static void add_best(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    double best = ROOF_UNKNOWN, occupancy = ROOF_UNKNOWN;
    if (answer->best_block_size > 0) {
        best = answer->best_block_size;
        roof_launch launch =
            rf_launch_with(answer->launch, ROOF_LIMITER_WARPS, answer->best_block_size);
        occupancy = rf_occupancy_of(answer->device, &launch).occupancy;
    }
    const char *label = answer->block_chosen ? NULL : "Best block size";
    roof_value *size = rf_number(result, "best_block_size", label, ROOF_UNIT_COUNT, best);
    if (view == RF_VIEW_ONE && !isnan(best))
        rf_remark(size,
                  occupancy > answer->result.occupancy ? "for %s occupancy"
                                                       : "which gives the same %s",
                  RF_SHOW(occupancy, SHARE));
    qualify(rf_optional(size), answer);
    qualify(rf_number(result, "best_occupancy", NULL, ROOF_UNIT_SHARE, occupancy), answer);
}

static void add_cliffs(roof_value *result, const rf_answer *answer) {
    rf_cliffs registers = {{.at = -1}, {.at = -1}}, shared = registers;
    rf_clause bounds = {""}, obstacle = {""};
    if (answer->device) {
        registers = rf_cliffs_of(answer->device, &answer->launch, ROOF_LIMITER_REGISTERS);
        shared = rf_cliffs_of(answer->device, &answer->launch, ROOF_LIMITER_SHARED);
        bounds = rf_answer_launch_bounds(answer);
        obstacle = rf_launch_obstacle(answer->device, &answer->launch);
    }
    rf_number(result, "registers_to_gain", NULL, ROOF_UNIT_COUNT, rf_known(registers.gain.at));
    rf_number(result, "registers_to_lose", NULL, ROOF_UNIT_COUNT, rf_known(registers.loss.at));
    rf_number(result, "shared_to_gain", NULL, ROOF_UNIT_BINARY_BYTES, rf_known(shared.gain.at));
    rf_number(result, "shared_to_lose", NULL, ROOF_UNIT_BINARY_BYTES, rf_known(shared.loss.at));
    rf_text(result, "launch_bounds", NULL, unless_empty(bounds.text));
    rf_text(result, "cannot_run", NULL, unless_empty(obstacle.text));
}

static void add_spills(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    const rf_entry *entry = answer->entry, *before = earlier(answer)->entry;
    enum { STORES, LOADS, STACK };
    roof_value *fields[] = {
        rf_number(result, "spill_store_bytes",
                  LABEL(view, "Spill stores", "Spill stores", "Spills"), ROOF_UNIT_BYTES,
                  entry->spill_stores),
        rf_number(result, "spill_load_bytes", "Spill loads", ROOF_UNIT_BYTES, entry->spill_loads),
        rf_number(result, "stack_bytes", "Stack", ROOF_UNIT_BYTES, entry->stack),
    };
    show_change(fields[STORES], ROOF_UNIT_BYTES, before->spill_stores);
    show_change(fields[STACK], ROOF_UNIT_BYTES, before->stack);
    for (size_t i = 0; entry->doubtful && i < RF_COUNT(fields); i++)
        rf_assumed(fields[i], MIXED_LINES);
    rf_optional(fields[LOADS]);
    if (!entry->compiled)
        rf_optional(fields[STORES]);
    if (!entry->from_binary)
        rf_optional(fields[STACK]);
}

static void add_waves(roof_value *result, const rf_answer *answer) {
    const rf_waves *waves = &answer->waves;
    rf_optional(
        rf_number(result, "grid", "Blocks in the grid", ROOF_UNIT_COUNT, answer->entry->grid));
    qualify(rf_optional(rf_number(result, "waves", "Waves", ROOF_UNIT_NUMBER, waves->waves)),
            answer);
    qualify(rf_optional(rf_number(result, "tail_blocks", "Blocks in the tail", ROOF_UNIT_COUNT,
                                  waves->tail_blocks)),
            answer);
    qualify(rf_optional(rf_number(result, "wave_efficiency", "Block slots used", ROOF_UNIT_SHARE,
                                  waves->efficiency)),
            answer);
}

void rf_note_settings(roof_value *section, const roof_launch *launch, bool with_barriers) {
    const char *barriers = with_barriers ? rf_phrase(section, " use %d barrier%s, to",
                                                     launch->barriers, rf_plural(launch->barriers))
                                         : "";
    const char *carveout =
        launch->carveout < 0 ? "no preferred carveout"
                             : rf_phrase(section, "a preferred carveout of %d%%", launch->carveout);
    rf_note(
        section,
        "By default a kernel is taken to%s have %s, and %s more than 48 KiB of shared memory.%s",
        barriers, carveout, launch->opt_in ? "to opt in to" : "not to opt in to",
        launch->rules == ROOF_RULES_TEXTBOOK ? " The textbook's rules are used." : "");
}

static const char *settings_in_brief(const roof_value *section, const roof_launch *launch) {
    const char *carveout = launch->carveout < 0
                               ? "no carveout"
                               : rf_phrase(section, "a carveout of %d%%", launch->carveout);
    return rf_phrase(section, "%d barrier%s, %s, opt-in %s, %s rules", launch->barriers,
                     rf_plural(launch->barriers), carveout, launch->opt_in ? "on" : "off",
                     rf_rules_names[launch->rules]);
}

static void add_settings(roof_value *result, const rf_answer *answer) {
    const roof_launch *launch = &answer->launch;
    roof_value *settings = rf_text(result, NULL, "Settings", settings_in_brief(result, launch));
    remark_default(settings, answer, RF_FIELD_BARRIERS,
                   launch->barriers == 1 && launch->carveout < 0 && launch->opt_in &&
                       launch->rules == ROOF_RULES_HARDWARE);
}

void rf_answer_figures(roof_value *result, const rf_answer *answer, rf_occupancy_view view) {
    add_occupancy(result, answer, view);
    add_launch(result, answer, view);
    if (view == RF_VIEW_ONE)
        add_settings(result, answer);
    add_spills(result, answer, view);
    add_limits(result, answer, view);
    add_best(result, answer, view);
    add_waves(result, answer);
    add_cliffs(result, answer);
    int32_t stated = answer->entry->stated_threads;
    rf_number(result, "max_threads", NULL, ROOF_UNIT_COUNT, stated ? stated : ROOF_UNKNOWN);
}

void rf_answer_limits_table(roof_value *result, const rf_answer *answer) {
    const rf_sm_limits *sm = &answer->device->limits;
    const roof_launch *launch = &answer->launch;
    const roof_occupancy_result *found = &answer->result;
    const struct {
        const char *resource;
        int32_t block_takes, sm_has, limit;
    } rows[RF_LIMITER_COUNT] = {
        {"Warp slots", rf_block_warps(launch->threads), sm->warps_per_sm, found->warps_limit},
        {"Block slots", 1, sm->blocks_per_sm, found->blocks_limit},
        {"Registers", found->allocated_registers, sm->registers_per_sm, found->registers_limit},
        {"Shared bytes", found->allocated_shared,
         rf_shared_pool(answer->device, launch, found->allocated_shared), found->shared_limit},
        {"Barriers", launch->barriers, sm->barriers_per_sm, found->barriers_limit},
    };
    roof_value *table = rf_list(result, NULL, "Limits");
    for (unsigned i = 0; i < RF_LIMITER_COUNT; i++) {
        if (rows[i].limit == ROOF_UNLIMITED)
            continue;
        roof_value *row = rf_record(table, NULL, NULL);
        rf_text(row, "resource", "Resource", rows[i].resource);
        rf_number(row, "block_takes", "A block takes", ROOF_UNIT_COUNT, rows[i].block_takes);
        rf_number(row, "sm_has", "An SM has", ROOF_UNIT_COUNT, rows[i].sm_has);
        rf_number(row, "blocks", "Blocks that fit", ROOF_UNIT_COUNT, rows[i].limit);
        rf_text(row, "binds", "", found->limiters >> i & 1 ? "← the limit" : "");
    }
}
