/* The typical block's time, by replaying its trace against a scoreboard.
 *
 * Between two branches ptxas schedules freely: loads start as soon as their addresses are known and
 * registers allow, and independent chains overlap. Nothing moves across a branch or a barrier. */
#include "predict/model/model.h"

enum {
    MOST_IN_FLIGHT = 256, /* 32-bit words that a thread can be waiting for */
    GROUPS = 8,           /* of asynchronous operations that are remembered */
    MOST_STATE = 16 << 20,
};

typedef struct async_groups {
    double open, closed[GROUPS];
    uint32_t count;
} async_groups;

typedef struct warp_clock {
    double *ready;     /* by value */
    double fence;      /* before which nothing of the current region starts */
    double issue;      /* in program order, with the waits for global loads */
    double now;        /* the latest of all starts */
    double l1, tensor; /* when this warp's last use of each ends */
    double stored[2];  /* when its last store to shared memory started, and to any other */
    double arrivals[MOST_IN_FLIGHT];
    uint32_t words, trips;
    double lines;                 /* that this region has asked of DRAM */
    double waits, weighted_waits; /* regions of this phase that did so */
    async_groups copies, products;
    double phase_start, phase_time; /* since the last barrier; the second is weighted */
} warp_clock;

typedef struct block_load {
    rf_sm_load load;
    double least; /* cycles, for one warp */
} block_load;

struct rf_path {
    const rf_placement *placement;
    const rf_program *program;
    const rf_flow *flow;
    const rf_misses *misses;
    const rf_service *services;
    warp_clock *warps;
    uint32_t warp_count, state_count, window;
    bool *from_afar; /* by value: a global load writes it */
    block_load *loads;
    rf_sm_load phase;
    double spread;
    double l2_delay, dram_delay;
};

static double later(double a, double b) {
    return a > b ? a : b;
}

static bool goes_far(const rf_path *path, uint32_t index) {
    const rf_counts *counts = &path->placement->sample->machine.tally.counts[index];
    return counts->requests + counts->local_requests > 0;
}

rf_path *rf_path_make(const rf_placement *placement, const rf_traffic *traffic,
                      const rf_service *services, rf_arena *arena) {
    const rf_machine *machine = &placement->sample->machine;
    const rf_program *program = machine->program;
    rf_path *path = rf_arena_new(arena, rf_path, 1);
    if (!path)
        return NULL;
    *path = (rf_path){placement,          program,
                      machine->flow,      traffic->misses,
                      services,           rf_arena_new(arena, warp_clock, machine->warp_count),
                      machine->warp_count};
    /* Past the limit the warps share a scoreboard, which is right for those that run alike. */
    bool fits = machine->state_count * program->values.count * sizeof(double) < MOST_STATE;
    path->state_count = fits ? machine->state_count : 1;
    path->window =
        (uint32_t)fmin(fmax(placement->registers * RF_LOAD_REGISTERS, 8), MOST_IN_FLIGHT - 1);
    path->from_afar = rf_arena_new(arena, bool, program->values.count);
    path->loads = rf_arena_new(arena, block_load, machine->flow->block_count);
    for (uint32_t i = 0; !arena->failed && i < path->warp_count; i++)
        path->warps[i].ready = i < path->state_count
                                   ? rf_arena_new(arena, double, program->values.count)
                                   : path->warps[0].ready;
    for (uint32_t i = 0; !arena->failed && i < program->code.count; i++) {
        if (machine->flow->block_of[i] == RF_NONE)
            continue;
        rf_load_add(&path->loads[machine->flow->block_of[i]].load, &services[i], 1);
        for (uint32_t k = 0; goes_far(path, i) && k < program->code.items[i].outputs; k++)
            path->from_afar[rf_output(program, &program->code.items[i], k)] = true;
    }
    for (uint32_t b = 0; !arena->failed && b < machine->flow->block_count; b++) {
        double demands[RF_STATION_COUNT];
        rf_station_demands(&path->loads[b].load, demands);
        path->loads[b].least = later(demands[RF_STATION_SCHEDULER], demands[RF_STATION_L1]);
    }
    path->spread = RF_NEIGHBOUR_SPREAD * rf_ceiling_of(placement, RF_DRAM_LATENCY_SPREAD);
    return arena->failed ? NULL : path;
}

static void close_group(async_groups *groups) {
    groups->closed[groups->count++ % GROUPS] = groups->open;
}

/* When all but the latest `pending` groups are done. */
static double groups_done(const async_groups *groups, uint64_t pending) {
    return pending < groups->count && pending < GROUPS
               ? groups->closed[(groups->count - 1 - pending) % GROUPS]
               : 0;
}

static void raise_fence(warp_clock *warp, double time) {
    warp->fence = warp->issue = warp->now = later(time, later(warp->issue, warp->now));
}

static void run_effect(const rf_path *path, warp_clock *warp, const rf_instruction *instruction,
                       double latency) {
    uint64_t pending = path->program->values.items[rf_input(path->program, instruction, 0)].bits;
    switch (instruction->opcode) {
    case RF_OP_COPY_COMMIT:
        close_group(&warp->copies);
        break;
    case RF_OP_WGMMA_COMMIT:
        close_group(&warp->products);
        break;
    case RF_OP_COPY_WAIT:
        raise_fence(warp, groups_done(&warp->copies, pending));
        break;
    case RF_OP_WGMMA_WAIT:
        raise_fence(warp, groups_done(&warp->products, pending));
        break;
    case RF_OP_COPY_WAIT_ALL:
        raise_fence(warp, warp->copies.open);
        break;
    default:
        raise_fence(warp, later(warp->issue, warp->now) + latency);
    }
}

/* Returns when the result is there. */
static double run_access(const rf_path *path, warp_clock *warp, uint32_t index, double *start) {
    const rf_instruction *instruction = &path->program->code.items[index];
    const rf_service *service = &path->services[index];
    bool far = goes_far(path, index);
    uint32_t words = far && instruction->outputs ? (path->flow->lowered[index].width + 3) / 4 : 0;
    if (instruction->opcode == RF_OP_WMMA_LOAD && far)
        words = (uint32_t)service->busy[RF_LIMIT_ISSUE] % MOST_IN_FLIGHT;
    if (!RF_HAS(instruction, READ_ONLY) && instruction->opcode != RF_OP_COPY)
        *start = later(*start, warp->stored[far]);
    if (words > 0)
        *start = later(*start,
                       warp->arrivals[(warp->words + words - 1 - path->window) % MOST_IN_FLIGHT]);
    if (rf_stores(instruction) && instruction->opcode != RF_OP_COPY)
        warp->stored[far] = *start;
    double served = later(service->busy[RF_LIMIT_L1], service->port);
    double begin = instruction->outputs > 0 && far ? later(*start, warp->l1) : *start;
    if (instruction->outputs > 0 && far)
        warp->l1 = begin + served;
    double done = begin + served + service->latency;
    if (far && (instruction->outputs > 0 || service->overlaps)) {
        /* The last of n answers comes about ln n spreads after the average one. */
        rf_misses misses = path->misses[index];
        warp->lines += service->overlaps ? 0 : misses.past_l2 * later(service->lines, 1);
        done += misses.past_l1 * path->l2_delay +
                misses.past_l2 * (path->dram_delay + path->spread * log(later(warp->lines, 1)));
    }
    for (uint32_t i = 0; i < words; i++)
        warp->arrivals[warp->words++ % MOST_IN_FLIGHT] = done;
    if (instruction->opcode == RF_OP_COPY)
        warp->copies.open = later(warp->copies.open, done);
    return done;
}

static void run_instruction(const rf_path *path, warp_clock *warp, uint32_t index) {
    const rf_program *program = path->program;
    const rf_instruction *instruction = &program->code.items[index];
    const rf_service *service = &path->services[index];
    rf_family family = rf_family_of(instruction);
    double start =
        later(warp->fence, instruction->guard == RF_NONE ? 0 : warp->ready[instruction->guard]);
    for (uint32_t i = 0; i < instruction->inputs; i++) {
        uint32_t input = rf_input(program, instruction, i);
        start = later(start, warp->ready[input]);
        if (path->from_afar[input] && service->busy[RF_LIMIT_ISSUE] > 0)
            warp->issue = later(warp->issue, warp->ready[input]);
    }
    double done = start + service->latency;
    uint32_t leader = path->flow->lowered[index].leader;
    if (leader != RF_NONE) {
        done = later(start, warp->ready[rf_output(program, &program->code.items[leader], 0)]);
    } else if (family == RF_MEMORY && instruction->frame != RF_NONE) {
        done = warp->ready[instruction->frame] = later(start, warp->ready[instruction->frame]);
    } else if (family == RF_MEMORY && service->latency > 0) {
        done = run_access(path, warp, index, &start);
    } else if (family == RF_EFFECT) {
        run_effect(path, warp, instruction, service->latency);
    } else if (service->busy[RF_LIMIT_TENSOR] > 0) {
        bool waits = instruction->opcode != RF_OP_WGMMA;
        start = waits ? later(start, warp->tensor) : later(start, warp->issue);
        warp->tensor = later(start, warp->tensor) + service->busy[RF_LIMIT_TENSOR];
        warp->products.open = later(start + service->latency, warp->tensor);
        done = waits ? warp->products.open : start;
    }
    for (uint32_t i = 0; i < instruction->outputs; i++)
        warp->ready[rf_output(program, instruction, i)] = done;
    warp->issue += service->busy[RF_LIMIT_ISSUE] + service->stalls;
    /* A move that ptxas removes does not wait for its source. */
    if (service->busy[RF_LIMIT_ISSUE] > 0)
        warp->now = later(warp->now, start);
}

/* Whether the machine code has a branch at the end of this block, this time. */
static bool ends_region(const rf_path *path, warp_clock *warp, uint32_t index) {
    const rf_basic_block *block = &path->flow->blocks[index];
    if (block->predicated || (block->next != RF_NONE && path->flow->blocks[block->next].predicated))
        return false;
    if (block->loop == RF_NONE || path->flow->loops[block->loop].unroll == 1)
        return true;
    return ++warp->trips % path->flow->loops[block->loop].unroll == 0;
}

static void run_event(rf_path *path, rf_event event) {
    warp_clock *warp = &path->warps[event.warp];
    rf_span code = path->flow->blocks[event.block].code;
    const rf_sm_load *load = &path->loads[event.block].load;
    double before = later(warp->issue, warp->now);
    if (event.block == 0 && path->flow->blocks[0].loop == RF_NONE)
        memset(warp->ready, 0, path->program->values.count * sizeof *warp->ready);
    for (uint32_t i = code.first; !event.bypassed && i < code.end; i++)
        run_instruction(path, warp, i);
    if (event.bypassed)
        warp->issue += load->busy[RF_LIMIT_ISSUE];

    if (ends_region(path, warp, event.block)) {
        bool branches = path->program->code.items[code.end - 1].opcode == RF_OP_BRA;
        double least = before + path->loads[event.block].least;
        warp->waits += fmin(warp->lines, 1);
        warp->weighted_waits += event.weight * fmin(warp->lines, 1);
        warp->lines = 0;
        raise_fence(warp, later(least, later(warp->issue, warp->now)) +
                              branches * RF_BRANCH_DEPTH *
                                  rf_ceiling_of(path->placement, RF_INT32_LATENCY));
    }
    warp->phase_time += event.weight * (later(warp->issue, warp->now) - before);
    for (size_t i = 0; i < RF_LIMIT_BLOCK_STARTS; i++)
        path->phase.busy[i] += event.weight * load->busy[i];
    path->phase.port += event.weight * load->port;
}

/* The warps meet. Returns the weighted time since they last did. */
static double end_phase(rf_path *path, bool contention, double barrier) {
    double longest = 0;
    double total = 0;
    double waiting = 0;
    double lag = 0;
    for (uint32_t i = 0; i < path->warp_count; i++) {
        longest = later(longest, path->warps[i].phase_time);
        total += path->warps[i].phase_time;
        waiting += fmin(path->warps[i].waits, 1);
        lag = later(lag, path->warps[i].weighted_waits / sqrt(later(path->warps[i].waits, 1)));
    }
    double warps = total / longest;
    /* The slowest warp decides, and over many waits the warps' luck evens out. */
    longest += path->spread * lag * log(later(waiting, 1));
    double time = longest;
    if (contention && total > 0) {
        double each = fmax(warps / path->placement->device->limits.sub_partitions, 1);
        double customers[RF_STATION_COUNT] = {each, each, warps, warps};
        double demands[RF_STATION_COUNT];
        rf_station_demands(&path->phase, demands);
        for (size_t s = 0; s < RF_STATION_COUNT; s++)
            demands[s] /= warps;
        time = rf_share_stations(longest, demands, customers);
    }
    for (warp_clock *warp = path->warps; warp < path->warps + path->warp_count; warp++) {
        double stretch = warp->phase_time > 0 ? time / warp->phase_time : 1;
        raise_fence(warp, warp->phase_start +
                              (later(warp->issue, warp->now) - warp->phase_start) * stretch +
                              barrier);
        warp->phase_start = warp->fence;
        warp->phase_time = warp->waits = warp->weighted_waits = 0;
    }
    path->phase = (rf_sm_load){0};
    return time;
}

double rf_path_cycles(rf_path *path, double l2_delay, double dram_delay, bool contention) {
    const rf_machine *machine = &path->placement->sample->machine;
    double barrier = rf_ceiling_of(path->placement, RF_BARRIER_LATENCY);
    path->l2_delay = l2_delay;
    path->dram_delay = dram_delay;
    for (uint32_t i = 0; i < path->warp_count; i++)
        path->warps[i] = (warp_clock){.ready = path->warps[i].ready};
    double cycles = 0;
    double weight = 0;
    for (size_t i = 0; i < machine->events.count; i++) {
        rf_event event = machine->events.items[i];
        if (event.block == RF_NONE) {
            cycles += end_phase(path, contention, barrier) + weight * barrier;
        } else {
            run_event(path, event);
            weight = event.weight;
        }
    }
    return cycles + end_phase(path, contention, 0);
}
