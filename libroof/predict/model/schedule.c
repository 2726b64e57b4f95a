/* The order in which ptxas issues a region: each instruction as soon as its inputs allow, so that
 * loads start early and independent chains overlap. It holds back a load for which no register is
 * free, or that a store before it may change. */
#include "predict/model/sm.h"

enum { MOST_IN_FLIGHT = 256, REMEMBERED = 256, SHARED_WORDS = 32, FIRST_USES = 64 /* cycles */ };

typedef struct timed {
    double start;
    uint32_t slot;
} timed;

typedef struct known_order {
    uint64_t key;
    uint32_t *order;
} known_order;

/* The loads of one kind that are in flight, as the time at which each register is free again. */
typedef struct window {
    double free_at[MOST_IN_FLIGHT];
    uint32_t used, size;
    double stored, loaded; /* when the last store and the last load start */
} window;

struct rf_scheduler {
    const rf_workload *workload;
    const rf_flow *flow;
    rf_arena *arena;
    double *ready; /* by value; times only ever rise, so it needs no clearing */
    double region_start, fence, latest;
    uint32_t copy;     /* of an unrolled loop's body */
    window windows[2]; /* shared, then global */
    known_order known[REMEMBERED];
};

rf_scheduler *rf_scheduler_make(const rf_workload *workload, rf_arena *arena) {
    rf_scheduler *s = rf_arena_new(arena, rf_scheduler, 1);
    if (!s)
        return NULL;
    s->workload = workload;
    s->flow = workload->placement->sample->machine.flow;
    s->arena = arena;
    s->ready = rf_arena_new(arena, double, s->flow->program->values.count);
    return s->ready ? s : NULL;
}

static bool is_far(const rf_cost *cost) {
    return cost->action >= RF_ACT_LOAD && cost->action <= RF_ACT_BULK;
}

/* Loads of a later round come after the first uses of those before. */
static double round_start(rf_scheduler *s, uint32_t index, double latency) {
    const rf_load_rounds *rounds = &s->flow->rounds[index];
    uint32_t round = rounds->of[s->copy % rounds->copies];
    return s->region_start + (round - 1) * (latency + FIRST_USES);
}

static double order_access(rf_scheduler *s, uint32_t index, double start, double latency) {
    const rf_instruction *instruction = &s->flow->program->code.items[index];
    const rf_cost *cost = &s->workload->costs[index];
    window *w = &s->windows[is_far(cost)];
    if (rf_is_copy(instruction)) /* it is a store to shared memory */
        w = &s->windows[0];
    double free = start;
    if (!RF_HAS(instruction, READ_ONLY))
        start = rf_later(start, w->stored);
    if (rf_stores(instruction))
        return w->stored = rf_later(start, w->loaded);
    if (s->flow->rounds[index].copies > 0)
        return rf_later(free, round_start(s, index, latency));
    uint32_t words = instruction->outputs;
    words = words < w->size ? words : w->size;
    if (w->used + words > w->size)
        start = rf_later(start, w->free_at[(w->used + words - 1 - w->size) % MOST_IN_FLIGHT]);
    for (uint32_t i = 0; i < words; i++)
        w->free_at[w->used++ % MOST_IN_FLIGHT] = start + latency + 1;
    w->loaded = RF_HAS(instruction, READ_ONLY) ? w->loaded : rf_later(w->loaded, start);
    return start;
}

static double earliest(rf_scheduler *s, uint32_t index, double previous) {
    const rf_program *program = s->flow->program;
    const rf_instruction *instruction = &program->code.items[index];
    const rf_cost *cost = &s->workload->costs[index];
    rf_family family = rf_family_of(instruction);
    if (RF_HAS(instruction, SPILL))
        return previous;
    double start =
        rf_later(s->fence, instruction->guard == RF_NONE ? 0 : s->ready[instruction->guard]);
    for (uint32_t i = 0; i < instruction->inputs; i++)
        start = rf_later(start, s->ready[rf_input(program, instruction, i)]);
    double latency = cost->latency;
    if (is_far(cost))
        latency = rf_ceiling_of(s->workload->placement, RF_DRAM_LATENCY);
    uint32_t leader = s->flow->lowered[index].leader;
    if (leader != RF_NONE) {
        start = rf_later(start, s->ready[rf_output(program, &program->code.items[leader], 0)]);
        latency = 0;
    } else if (family == RF_MEMORY && cost->action != RF_ACT_NONE) {
        start = order_access(s, index, start, latency);
    } else if (family >= RF_EFFECT || cost->action == RF_ACT_WGMMA) {
        s->fence = start = rf_later(start, s->latest);
        latency = 0;
    } else if (family == RF_CONTROL) {
        start = rf_later(start, cost->action == RF_ACT_BARRIER ? s->latest : 0);
    }
    for (uint32_t i = 0; i < instruction->outputs; i++)
        s->ready[rf_output(program, instruction, i)] = start + latency;
    s->ready[RF_SINK] = 0;
    s->latest = rf_later(s->latest, start);
    return start;
}

static int compare_starts(const void *left, const void *right) {
    double a = ((const timed *)left)->start, b = ((const timed *)right)->start;
    return (a > b) - (a < b);
}

static uint32_t *find_order(rf_scheduler *s, const rf_region_slot *slots, uint32_t count) {
    uint32_t *order = rf_arena_new(s->arena, uint32_t, count);
    timed *times = order ? malloc(count * sizeof *times) : NULL;
    if (!times)
        return NULL;
    s->region_start = s->fence = s->latest += 1e5;
    s->copy = 0;
    /* Where the machine code does not say, loads get half of the registers. */
    s->windows[0] = (window){.size = SHARED_WORDS};
    s->windows[1] = (window){
        .size = (uint32_t)fmin(fmax(s->workload->placement->registers / 2, 1), MOST_IN_FLIGHT)};
    for (uint32_t i = 0; i < count; i++) {
        s->copy += i > 0 && slots[i].instruction == slots[0].instruction;
        times[i] = (timed){earliest(s, slots[i].instruction, i > 0 ? times[i - 1].start : 0), i};
    }
    times[count - 1].start = s->latest;
    bool sorted = rf_sort(times, count, sizeof *times, compare_starts);
    for (uint32_t i = 0; i < count; i++)
        order[i] = times[i].slot;
    free(times);
    return sorted ? order : NULL;
}

const uint32_t *rf_order_region(rf_scheduler *s, const rf_region_slot *slots, uint32_t count) {
    uint64_t key = rf_scramble((uint64_t)slots[0].instruction << 32 | count);
    key = rf_scramble(key + slots[count - 1].instruction);
    known_order *known = &s->known[key % REMEMBERED];
    for (size_t tries = 1; known->order && known->key != key && tries < 8; tries++)
        known = &s->known[(key + tries) % REMEMBERED];
    if (!known->order || known->key != key)
        *known = (known_order){key, find_order(s, slots, count)};
    return known->order;
}
