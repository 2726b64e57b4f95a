#include "predict/run/machine.h"

#include "base/quantity.h"

enum { MOST_SHARED = 1 << 20, MOST_LOCAL = 8192, BYTES_PER_STEP = 1024 };

static bool is_common(const rf_operand *value) {
    return value->role == RF_LITERAL ||
           (value->role == RF_SPECIAL && value->special != RF_TID && value->special != RF_WARPID);
}

/* Slot 0 takes the results that nothing needs, and slot 1 is zero. Returns a warp's slots. */
static uint32_t assign_slots(rf_machine *machine) {
    const rf_program *program = machine->program;
    uint32_t count = 2;
    for (int own = 0; own < 2; own++) {
        for (uint32_t i = 0; i < program->values.count; i++)
            if (machine->flow->values[i].needs && is_common(&program->values.items[i]) != own)
                machine->slots[i] = count++;
        if (!own)
            machine->common_count = count;
    }
    machine->slots[RF_ZERO] = 1;
    for (uint32_t i = 0; i < program->values.count; i++)
        if (machine->slots[i] && program->values.items[i].role == RF_SPECIAL)
            machine->specials[machine->special_count++] = i;
    return count - machine->common_count;
}

static bool has_opcode(const rf_program *program, rf_opcode opcode) {
    for (size_t i = 0; i < program->code.count; i++)
        if (program->code.items[i].opcode == opcode)
            return true;
    return false;
}

static void size_memories(rf_machine *machine) {
    const rf_program *program = machine->program;
    uint64_t shared = program->dynamic_start + machine->launch.dynamic_shared;
    if (machine->flow->values[RF_SHARED_CONTENTS].needs)
        machine->shared_bytes = shared < MOST_SHARED ? shared : MOST_SHARED;
    for (size_t i = 0; i < program->code.count; i++) {
        rf_space space = program->code.items[i].space;
        if (machine->flow->needs[i] && rf_stores(&program->code.items[i]) && space != RF_SHARED)
            machine->local_bytes =
                program->local_bytes < MOST_LOCAL ? program->local_bytes : MOST_LOCAL;
    }
}

static roof_status make_warps(rf_machine *machine, uint32_t slots, roof_error *error) {
    const rf_flow *flow = machine->flow;
    rf_arena *arena = &machine->arena;
    double each = (double)slots * sizeof(rf_lanes) + (double)flow->block_count * sizeof(uint32_t) +
                  (double)flow->loop_count * sizeof(rf_loop_state) +
                  (double)flow->watches.count * sizeof(rf_history) +
                  2.0 * RF_WARP_SIZE * (double)machine->local_bytes;
    if (each * machine->state_count + (double)machine->common_count * sizeof(rf_lanes) >
        RF_MACHINE_MAX_BYTES)
        return rf_fail_limit(error, flow->program->module->input->name, 0,
                             "following a block of this kernel would take more than %s",
                             RF_SHOW(RF_MACHINE_MAX_BYTES, BINARY_BYTES));
    machine->common = rf_arena_new(arena, rf_lanes, machine->common_count);
    for (uint32_t i = 0; i < machine->warp_count; i++) {
        rf_warp *warp = &machine->warps[i];
        if (i >= machine->state_count) {
            *warp = machine->warps[0];
            continue;
        }
        warp->registers = rf_arena_new(arena, rf_lanes, slots + 1);
        warp->pending = rf_arena_new(arena, uint32_t, flow->block_count);
        warp->loops = rf_arena_new(arena, rf_loop_state, flow->loop_count + 1);
        warp->histories = rf_arena_new(arena, rf_history, flow->watches.count + 1);
        warp->local = rf_arena_new(arena, uint8_t, 2 * RF_WARP_SIZE * machine->local_bytes + 1);
    }
    if (arena->failed)
        return rf_fail_memory(error);
    for (uint32_t i = 0; i < flow->program->values.count; i++)
        for (uint32_t lane = 0;
             machine->slots[i] && rf_is_literal(flow->program, i) && lane < RF_WARP_SIZE; lane++)
            machine->common[machine->slots[i]].of[lane] = flow->program->values.items[i].bits;
    return ROOF_OK;
}

roof_status rf_machine_make(const rf_launch_setup *launch, rf_machine *machine, roof_error *error) {
    const rf_flow *flow = launch->flow;
    const rf_program *program = flow->program;
    *machine = (rf_machine){.launch = *launch,
                            .program = program,
                            .flow = flow,
                            .most_steps = RF_MACHINE_MAX_LOOK,
                            .only_warp = RF_NONE};
    rf_arena *arena = &machine->arena;
    machine->warp_count = (uint32_t)ceil(rf_shape_volume(launch->block) / RF_WARP_SIZE);
    machine->state_count = has_opcode(program, RF_OP_BAR) ? machine->warp_count : 1;
    machine->cooperates = flow->values[RF_SHARED_CONTENTS].needs >> RF_NEED_GLOBAL & 1 ||
                          has_opcode(program, RF_OP_MAP_REPLACE);
    machine->warps = rf_arena_new(arena, rf_warp, machine->warp_count);
    machine->slots = rf_arena_new(arena, uint32_t, program->values.count);
    machine->specials = rf_arena_new(arena, uint32_t, program->values.count);
    machine->block_issue = rf_arena_new(arena, float, flow->block_count);
    machine->doubts = rf_arena_new(arena, uint16_t, program->code.count);
    machine->strays = rf_arena_new(arena, rf_stray, program->code.count);
    machine->anchors = rf_arena_new(arena, rf_anchor_point, program->code.count);
    machine->tally = (rf_tally){rf_arena_new(arena, rf_counts, program->code.count),
                                rf_arena_new(arena, rf_visits, flow->block_count),
                                rf_arena_new(arena, double, flow->loop_count + 1)};
    size_memories(machine);
    machine->shared = rf_arena_new(arena, uint8_t, 2 * machine->shared_bytes + 1);
    if (arena->failed)
        return rf_fail_memory(error);
    for (size_t i = 0; i < program->code.count; i++)
        if (flow->block_of[i] != RF_NONE)
            machine->block_issue[flow->block_of[i]] += flow->lowered[i].uses[RF_UNIT_ISSUE];
    return make_warps(machine, assign_slots(machine), error);
}

void rf_machine_free(rf_machine *machine) {
    free(machine->conflicts.items);
    free(machine->events.items);
    free(machine->notes.items);
    free(machine->lines.items);
    free(machine->requests.items);
    free(machine->touches.items);
    rf_arena_free(&machine->arena);
}

void rf_machine_clear_tally(rf_machine *machine) {
    rf_tally *tally = &machine->tally;
    memset(tally->counts, 0, machine->program->code.count * sizeof *tally->counts);
    memset(tally->visits, 0, machine->flow->block_count * sizeof *tally->visits);
    memset(tally->entries, 0, machine->flow->loop_count * sizeof *tally->entries);
}

static uint32_t along(roof_shape shape, uint64_t axis) {
    return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

static uint64_t special_value(const rf_machine *machine, const rf_operand *special, uint32_t warp,
                              uint32_t lane) {

    uint32_t own = 1U << lane;
    roof_shape cluster = machine->program->kernel->cluster, at = machine->position;
    switch (special->special) {
    case RF_NTID:
        return along(machine->launch.block, special->bits);
    case RF_CTAID:
        return along(machine->position, special->bits);
    case RF_NCTAID:
        return along(machine->launch.grid, special->bits);
    case RF_CLUSTERID:
        return along(at, special->bits) / along(cluster, special->bits);
    case RF_NCLUSTERID:
        return along(machine->launch.grid, special->bits) / along(cluster, special->bits);
    case RF_CLUSTER_CTAID:
        return along(at, special->bits) % along(cluster, special->bits);
    case RF_CLUSTER_NCTAID:
        return along(cluster, special->bits);
    case RF_CLUSTER_CTARANK:
        return ((uint64_t)(at.z % cluster.z) * cluster.y + at.y % cluster.y) * cluster.x +
               at.x % cluster.x;
    case RF_CLUSTER_NCTARANK:
        return (uint64_t)cluster.x * cluster.y * cluster.z;
    case RF_LANEID:
        return lane;
    case RF_WARPID:
        return warp;
    case RF_LANEMASK:
        return (special->bits & RF_SUFFIX(LESS) ? own - 1 : 0) |
               (special->bits & RF_SUFFIX(EQUAL) ? own : 0) |
               (special->bits & RF_SUFFIX(GREATER) ? ~(own - 1) & ~own : 0);
    case RF_DYNAMIC_SHARED_SIZE:
        return machine->launch.dynamic_shared;
    case RF_CLOCK:
        return rf_scramble(((uint64_t)at.y << 32 | at.x) + 1) >> 24;
    default:
        return 0;
    }
}

static void set_thread_index(roof_shape block, uint64_t axis, uint32_t warp, rf_lanes *lanes) {
    uint32_t first = warp * RF_WARP_SIZE;
    roof_shape at = {first % block.x, first / block.x % block.y, first / (block.x * block.y)};
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++) {
        lanes->of[lane] = along(at, axis);
        if (++at.x == block.x)
            at = at.y + 1 == block.y ? (roof_shape){0, 0, at.z + 1}
                                     : (roof_shape){0, at.y + 1, at.z};
    }
}

static void set_specials(rf_machine *machine, rf_warp *warp, bool common) {
    for (uint32_t i = 0; i < machine->special_count; i++) {
        const rf_operand *special = &machine->program->values.items[machine->specials[i]];
        if (is_common(special) != common)
            continue;
        rf_lanes *lanes = rf_lanes_of(machine, warp, machine->specials[i]);
        if (special->special == RF_TID) {
            set_thread_index(machine->launch.block, special->bits, warp->index, lanes);
        } else {
            bool varies = special->special == RF_LANEID || special->special == RF_LANEMASK;
            for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
                lanes->of[lane] = varies || lane == 0
                                      ? special_value(machine, special, warp->index, lane)
                                      : lanes->of[0];
        }
        lanes->taint = special->special == RF_UNMODELLED_SPECIAL ? RF_TAINT_UNMODELLED
                       : special->special == RF_CLOCK            ? RF_TAINT_LOADED
                                                                 : 0;
        machine->work += 2;
    }
}

static void start_warp(rf_machine *machine, rf_warp *warp) {
    const rf_flow *flow = machine->flow;
    size_t local = RF_WARP_SIZE * machine->local_bytes;
    memset(warp->pending, 0, flow->block_count * sizeof *warp->pending);
    memset(warp->loops, 0, flow->loop_count * sizeof *warp->loops);
    memset(warp->local + local, 0, local);
    warp->pending[0] = warp->live;
    set_specials(machine, warp, false);
    machine->work += 1 + (double)(local + flow->loop_count * sizeof *warp->loops) / BYTES_PER_STEP +
                     (double)flow->block_count / 16;
}

static roof_status fail_budget(const rf_machine *machine, const rf_warp *warp, roof_error *error) {
    const rf_flow *flow = machine->flow;
    const char *name = flow->program->module->input->name;
    uint32_t longest = warp->loop;
    for (uint32_t l = warp->loop; l != RF_NONE; l = flow->loops[l].parent)
        longest = warp->loops[l].trips > warp->loops[longest].trips ? l : longest;
    if (longest == RF_NONE)
        return rf_fail_limit(error, name, 0, "the budget of %s steps is spent; raise --budget",
                             RF_SHOW(machine->launch.budget, COUNT));
    uint32_t head = flow->blocks[flow->loops[longest].blocks.first].code.first;
    return rf_fail_limit(error, name, flow->program->code.items[head].ptx_line,
                         "this loop had run %s trips when the budget of %s steps was spent; if "
                         "it does end with these arguments, raise --budget",
                         RF_SHOW(warp->loops[longest].trips, COUNT),
                         RF_SHOW(machine->launch.budget, COUNT));
}

static void reset_warps(rf_machine *machine) {
    bool alone = machine->purpose == RF_TO_LOCATE && !machine->cooperates;
    for (uint32_t i = 0; i < machine->warp_count; i++) {
        rf_warp *warp = &machine->warps[i];
        warp->index = i;
        warp->live = rf_lanes_in_warp(machine, i);
        warp->at = 0;
        warp->loop = warp->barrier = RF_NONE;
        warp->done = alone ? i != machine->anchor_warp
                           : machine->only_warp != RF_NONE && i != machine->only_warp;
        warp->astray = false;
        warp->weight = 1;
        warp->clock = warp->steps = 0;
    }
    if (!alone) {
        memset(machine->shared + machine->shared_bytes, 0, machine->shared_bytes);
        machine->work += (double)machine->shared_bytes / BYTES_PER_STEP;
    }
}

roof_status rf_machine_run(rf_machine *machine, roof_shape position, roof_error *error) {
    machine->position = position;
    machine->effort = 0;
    machine->skipped = false;
    machine->map_count = machine->mbarriers = 0;
    machine->events.count = machine->notes.count = machine->lines.count = 0;
    memset(machine->arrivals, 0, sizeof machine->arrivals);
    reset_warps(machine);
    set_specials(machine, machine->warps, true);
    bool first = true;
    do {
        for (uint32_t i = 0; i < machine->warp_count; i++) {
            rf_warp *warp = &machine->warps[i];
            if (warp->done || warp->barrier != RF_NONE)
                continue;
            if (first)
                start_warp(machine, warp);
            rf_run_warp(machine, warp);
            if (machine->work > machine->launch.budget)
                return fail_budget(machine, warp, error);
        }
        first = false;
    } while (!rf_is_finished(machine) && rf_release_barrier(machine));
    if (machine->out_of_memory)
        return rf_fail_memory(error);
    return ROOF_OK;
}
