/* From the trace of a block to each warp's operations. */
#include "predict/model/sm.h"

enum {
    GROUPS = 16,     /* of asynchronous operations that are remembered */
    MOST_ISSUE = 16, /* slots of one operation, after which another warp gets its turn */
};

/* When a value is there: at a time in the warp's own schedule, or when an operation completes. */
typedef struct result {
    double ready;
    uint32_t operation; /* plus 1 */
    rf_op_queue queue;
} result;

typedef struct queue_state {
    uint32_t last, awaited; /* operations, plus 1 */
    uint32_t groups[GROUPS], group_count;
} queue_state;

typedef struct rf_builder {
    rf_workload *workload;
    const rf_machine *machine;
    rf_scheduler *scheduler;
    /* The copies of an unrolled loop share registers in PTX but not in machine code, so a slot
     * reads what another slot made, in whatever order they issue. */
    RF_VECTOR(result) made;      /* by value as the region starts, and then by slot */
    RF_VECTOR(uint32_t) sources; /* in `made`: of each slot's guard or leader, then of its inputs */
    uint32_t *latest;            /* by value: its place in `made` */
    RF_VECTOR(rf_region_slot) slots;
    /* The warp that is being built. */
    rf_warp_op open;
    double clock, opened_at;
    queue_state queues[RF_QUEUE_COUNT];
    uint32_t trips, reloaded, burst;
} rf_builder;

/* Ends the open operation, unless nothing is in it yet. */
static void close_operation(rf_builder *b) {
    rf_workload *w = b->workload;
    b->open.cycles = (float)(b->clock - b->opened_at);
    if (b->open.cycles == 0 && b->open.action == RF_ACT_NONE && b->open.waits_for == RF_NONE)
        return;
    if (w->operations.count < w->operations.capacity ||
        rf_grow(&w->operations.items, &w->operations.capacity, w->operations.count + 1,
                sizeof b->open))
        w->operations.items[w->operations.count++] = b->open;
    else
        w->arena.failed = true;
    b->open =
        (rf_warp_op){.waits_for = RF_NONE, .region = b->open.region, .weight = b->open.weight};
    b->opened_at = b->clock;
}

static void await(rf_builder *b, rf_op_queue queue, uint32_t operation) {
    if (operation <= b->queues[queue].awaited)
        return;
    b->queues[queue].awaited = operation;
    close_operation(b);
    b->open.waits_for = operation - 1;
}

static void act(rf_builder *b, uint32_t index, const rf_trace_note *note) {
    const rf_cost *cost = &b->workload->costs[index];

    if (b->open.action != RF_ACT_NONE || b->clock > b->opened_at)
        close_operation(b);
    b->open.instruction = index;
    b->open.action = (uint8_t)cost->action;
    if (note) {
        b->open.lines = rf_number_lines(b->workload, b->machine, note->lines);
        b->open.barrier = note->barrier;
        b->open.value = note->value;
        b->open.rows = note->rows;
    }
    if (cost->action == RF_ACT_STORE) /* a burst is a run of a warp's stores */
        b->open.value = b->burst;
    else
        b->burst++;
    /* A copy that signals a barrier is in no group. */
    if (cost->action != RF_ACT_BULK || !note || note->barrier == RF_NONE)
        b->queues[cost->queue].last = (uint32_t)b->workload->operations.count + 1;
}

static void use_groups(rf_builder *b, const rf_instruction *instruction) {
    static const rf_op_queue queues[RF_OPCODE_COUNT] = {
        [RF_OP_COPY_COMMIT] = RF_QUEUE_COPY,   [RF_OP_COPY_WAIT] = RF_QUEUE_COPY,
        [RF_OP_COPY_WAIT_ALL] = RF_QUEUE_COPY, [RF_OP_WGMMA_COMMIT] = RF_QUEUE_TENSOR,
        [RF_OP_WGMMA_WAIT] = RF_QUEUE_TENSOR,  [RF_OP_BULK_COMMIT] = RF_QUEUE_BULK,
        [RF_OP_BULK_WAIT] = RF_QUEUE_BULK};
    const rf_program *program = b->machine->program;
    rf_op_queue queue = queues[instruction->opcode];
    queue_state *q = &b->queues[queue];
    if (queue == RF_QUEUE_NONE)
        return;
    if (instruction->inputs == 0)
        q->groups[q->group_count++ % GROUPS] = q->last;
    uint64_t pending = program->values.items[rf_input(program, instruction, 0)].bits;
    bool waits = instruction->inputs > 0 || instruction->opcode == RF_OP_COPY_WAIT_ALL;
    if (waits && pending < q->group_count && pending < GROUPS)
        await(b, queue, q->groups[(q->group_count - 1 - pending) % GROUPS]);
}

static const result *source_of(const rf_builder *b, const rf_region_slot *slot, uint32_t index) {
    return &b->made.items[b->sources.items[slot->sources + index]];
}

static void await_result(rf_builder *b, const result *input) {
    if (input->operation)
        await(b, input->queue, input->operation);
    b->clock = rf_later(b->clock, input->ready);
}

/* An instruction that ptxas removes passes on the latest of its inputs. */
static result pass_on(const rf_builder *b, const rf_region_slot *slot) {
    result latest = {0};
    for (uint32_t i = 0; i <= b->machine->program->code.items[slot->instruction].inputs; i++) {
        result input = *source_of(b, slot, i);
        double ready = rf_later(latest.ready, input.ready);
        latest = input.operation > latest.operation ? input : latest;
        latest.ready = ready;
    }
    return latest;
}

static result start(rf_builder *b, const rf_region_slot *slot) {
    uint32_t index = slot->instruction;
    const rf_instruction *instruction = &b->machine->program->code.items[index];
    const rf_cost *cost = &b->workload->costs[index];
    rf_family family = rf_family_of(instruction);
    if (family == RF_EFFECT)
        use_groups(b, instruction);
    bool fences = instruction->opcode == RF_OP_FENCE || instruction->opcode == RF_OP_MAP_COPY;
    if (fences && (instruction->guard == RF_NONE || slot->notes.first < slot->notes.end))
        b->clock += cost->latency;
    if (slot->notes.first < slot->notes.end)
        b->clock += cost->delay;
    /* What was loaded back is soon used. */
    if (RF_HAS(instruction, SPILL) && !RF_HAS(instruction, SAME_ROUND))
        await(b, RF_QUEUE_GLOBAL, b->reloaded);
    if (cost->action == RF_ACT_NONE)
        return (result){b->clock + cost->latency};
    if (cost->action == RF_ACT_WGMMA && b->workload->placement->serial_wgmma)
        await(b, RF_QUEUE_TENSOR, b->queues[RF_QUEUE_TENSOR].last);

    bool unnoted =
        cost->action == RF_ACT_SHARED || cost->action == RF_ACT_MMA || cost->action == RF_ACT_WGMMA;
    if (unnoted)
        act(b, index, NULL);
    for (uint32_t i = slot->notes.first; !unnoted && i < slot->notes.end; i++)
        act(b, index, &b->machine->notes.items[i]);
    if (RF_HAS(instruction, SPILL) && instruction->outputs > 0)
        b->reloaded = b->queues[RF_QUEUE_GLOBAL].last;
    bool acted = unnoted || slot->notes.first < slot->notes.end;
    if (!acted || cost->queue == RF_QUEUE_NONE || cost->action == RF_ACT_WGMMA)
        return (result){0};
    return (result){0, b->queues[cost->queue].last, cost->queue};
}

static void issue(rf_builder *b, const rf_region_slot *slot) {
    const rf_program *program = b->machine->program;
    const rf_instruction *instruction = &program->code.items[slot->instruction];
    const rf_cost *cost = &b->workload->costs[slot->instruction];

    float slots = cost->busy[RF_LIMIT_ISSUE];
    if (slot->bypassed) {
        b->open.pipes[RF_LIMIT_ISSUE] += slots;
        b->clock += slots;
        return;
    }
    for (uint32_t i = 0; slots > 0 && i <= instruction->inputs; i++)
        await_result(b, source_of(b, slot, i));
    b->made.items[program->values.count + (size_t)(slot - b->slots.items)] =
        slots > 0 ? start(b, slot) : pass_on(b, slot);
    if (slots == 0)
        return;
    for (size_t i = 0; i < RF_PIPES; i++)
        b->open.pipes[i] += cost->busy[i];
    b->open.pipes[RF_LIMIT_ISSUE] += cost->stalls;
    b->clock += slots + cost->stalls;
    if (b->open.pipes[RF_LIMIT_ISSUE] >= MOST_ISSUE)
        close_operation(b);
}

/* Whether the machine code has a branch or a barrier at the end of this block, this time. */
static bool ends_region(rf_builder *b, uint32_t index, const rf_trace_event *next) {
    const rf_flow *flow = b->machine->flow;
    const rf_basic_block *block = &flow->blocks[index];
    if (!next || next->weight != b->open.weight)
        return true;
    if (next->block == index + 1 && (block->predicated || flow->blocks[index + 1].predicated))
        return false;
    const rf_loop *loop = block->loop == RF_NONE ? NULL : &flow->loops[block->loop];
    bool repeats = loop && next->block == loop->blocks.first &&
                   flow->program->code.items[block->code.end - 1].opcode == RF_OP_BRA;
    return !repeats || ++b->trips >= loop->unroll;
}

/* The value that an instruction waits for besides its inputs. */
static uint32_t condition_of(const rf_flow *flow, uint32_t index) {
    const rf_instruction *code = flow->program->code.items;
    if (flow->lowered[index].leader != RF_NONE)
        return rf_output(flow->program, &code[flow->lowered[index].leader], 0);
    return code[index].guard != RF_NONE   ? code[index].guard
           : code[index].frame != RF_NONE ? code[index].frame
                                          : RF_ZERO;
}

static bool add_slot(rf_builder *b, rf_region_slot slot) {
    const rf_program *program = b->machine->program;
    const rf_instruction *instruction = &program->code.items[slot.instruction];
    uint32_t place = (uint32_t)(program->values.count + b->slots.count);
    if (!rf_grow(&b->sources.items, &b->sources.capacity,
                 b->sources.count + instruction->inputs + 1, sizeof(uint32_t)))
        return false;
    slot.sources = (uint32_t)b->sources.count;
    b->sources.items[b->sources.count++] =
        b->latest[condition_of(b->machine->flow, slot.instruction)];
    for (uint32_t i = 0; i < instruction->inputs; i++)
        b->sources.items[b->sources.count++] = b->latest[rf_input(program, instruction, i)];
    for (uint32_t i = 0; i < instruction->outputs && !slot.bypassed; i++)
        b->latest[rf_output(program, instruction, i)] = place;
    if (instruction->frame != RF_NONE && instruction->outputs == 0 && !slot.bypassed)
        b->latest[instruction->frame] = place;
    b->made.items[place] = (result){0};
    b->slots.items[b->slots.count++] = slot;
    return true;
}

static bool add_slots(rf_builder *b, const rf_trace_event *event) {
    rf_span code = b->machine->flow->blocks[event->block].code;
    size_t count = b->slots.count + code.end - code.first;
    bool room = rf_grow(&b->slots.items, &b->slots.capacity, count, sizeof(rf_region_slot)) &&
                rf_grow(&b->made.items, &b->made.capacity,
                        b->machine->program->values.count + count, sizeof(result));
    for (uint32_t i = code.first, note = event->notes.first; room && i < code.end; i++) {
        uint32_t first = note;
        while (note < event->notes.end && b->machine->notes.items[note].instruction == i)
            note++;
        room = add_slot(b, (rf_region_slot){i, {first, note}, 0, event->bypassed});
    }
    return room;
}

static void settle(rf_builder *b, uint32_t value) {
    b->made.items[value] = b->made.items[b->latest[value]];
    b->latest[value] = value;
}

static void issue_region(rf_builder *b, bool jumps) {
    uint32_t count = (uint32_t)b->slots.count;
    const uint32_t *order = count > 0 ? rf_order_region(b->scheduler, b->slots.items, count) : NULL;
    b->workload->arena.failed |= !order;
    for (uint32_t i = 0; order && i < count; i++)
        issue(b, &b->slots.items[order[i]]);
    const rf_program *program = b->machine->program;
    for (uint32_t i = 0; i < count; i++) {
        const rf_instruction *instruction = &program->code.items[b->slots.items[i].instruction];
        for (uint32_t k = 0; k < instruction->outputs; k++)
            settle(b, rf_output(program, instruction, k));
        settle(b, instruction->frame == RF_NONE ? RF_SINK : instruction->frame);
    }
    if (jumps)
        b->clock += rf_ceiling_of(b->workload->placement, RF_BRANCH_LATENCY);
    b->open.region++;
    b->burst++;
    b->sources.count = b->slots.count = b->trips = 0;
}

static const rf_trace_event *next_of(const rf_machine *machine, const rf_trace_event *event,
                                     uint32_t warp) {
    for (; event < machine->events.items + machine->events.count; event++)
        if (event->warp == warp)
            return event;
    return NULL;
}

static void add_warp(rf_builder *b, uint32_t warp) {
    const rf_machine *machine = b->machine;
    uint32_t first = (uint32_t)b->workload->operations.count;
    for (size_t i = 0; i < RF_QUEUE_COUNT; i++)
        b->queues[i] = (queue_state){first, first};
    b->burst++;
    b->opened_at = b->clock += 1e4; /* past whatever the last warp left pending */
    b->open = (rf_warp_op){.waits_for = RF_NONE, .weight = 1};
    const rf_trace_event *event = next_of(machine, machine->events.items, warp);
    while (event && !b->workload->arena.failed) {
        const rf_trace_event *next = next_of(machine, event + 1, warp);
        if (event->weight != b->open.weight)
            close_operation(b);
        b->open.weight = event->weight;
        b->workload->arena.failed |= !add_slots(b, event);
        const rf_basic_block *block = &machine->flow->blocks[event->block];
        if (ends_region(b, event->block, next))
            issue_region(b, next && next->block != block->next);
        event = next;
    }
    b->clock++;
    close_operation(b);
}

static rf_builder *make_builder(rf_workload *w, const rf_machine *machine) {
    size_t values = machine->program->values.count;
    rf_builder *b = rf_arena_new(&w->arena, rf_builder, 1);
    if (!b)
        return NULL;
    *b = (rf_builder){w,
                      machine,
                      rf_scheduler_make(w, &w->arena),
                      {calloc(values, sizeof(result)), 0, values},
                      .latest = rf_arena_new(&w->arena, uint32_t, values)};
    w->arena.failed |= !b->made.items;
    for (uint32_t i = 0; b->latest && i < values; i++)
        b->latest[i] = i;
    return b;
}

void rf_workload_add(rf_workload *w, const rf_machine *machine) {
    w->builder = w->builder ? w->builder : make_builder(w, machine);
    w->arena.failed = w->arena.failed || !rf_reserve_lines(w, machine->lines.count);
    for (uint32_t warp = 0; warp < w->warps_per_block && !w->arena.failed; warp++) {
        add_warp(w->builder, warp);
        uint32_t *end = rf_push(&w->ends);
        w->arena.failed |= !end;
        if (end)
            *end = (uint32_t)w->operations.count;
    }
    w->blocks++;
}

void rf_workload_free(rf_workload *w) {
    if (w->builder) {
        free(w->builder->made.items);
        free(w->builder->sources.items);
        free(w->builder->slots.items);
    }
    free(w->operations.items);
    free(w->ends.items);
    free(w->numbers);
    free(w->uses.items);
    free(w->lines.items);
    rf_arena_free(&w->arena);
}
