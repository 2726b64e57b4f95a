/* From the trace of a block to each warp's operations. */
#include "predict/model/sm.h"

enum {
    GROUPS = 16,     /* of asynchronous operations that are remembered */
    MOST_ISSUE = 16, /* slots of one operation, after which another warp gets its turn */
    SLOT_SHIFT = 32, /* each resident block has its own local memory */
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
    result *results;   /* by value */
    uint32_t *numbers; /* an open table of lines, plus 1 */
    size_t table_size;
    RF_VECTOR(rf_region_slot) slots;
    /* The warp that is being built. */
    rf_warp_op open;
    double clock, opened_at;
    queue_state queues[RF_QUEUE_COUNT];
    uint32_t trips, reloaded, burst;
} rf_builder;

static size_t place_of(const rf_builder *b, uint64_t line) {
    size_t at = (size_t)(line * 0x9E3779B97F4A7C15U >> 32) & (b->table_size - 1);
    while (b->numbers[at] && b->workload->lines.items[b->numbers[at] - 1] != line)
        at = (at + 1) & (b->table_size - 1);
    return at;
}

/* Makes room for so many more lines and uses of them. */
static bool reserve_lines(rf_builder *b, size_t more) {
    rf_workload *w = b->workload;
    size_t needed = w->lines.count + more + 1, size = b->table_size ? b->table_size : 1024;
    if (!rf_grow(&w->lines.items, &w->lines.capacity, needed, sizeof *w->lines.items) ||
        !rf_grow(&w->uses.items, &w->uses.capacity, w->uses.count + more + 1,
                 sizeof *w->uses.items))
        return false;
    while (size < 2 * needed)
        size *= 4;
    if (size == b->table_size)
        return true;
    free(b->numbers);
    b->numbers = calloc(size, sizeof *b->numbers);
    b->table_size = b->numbers ? size : 0;
    for (uint32_t i = 0; b->numbers && i < w->lines.count; i++)
        b->numbers[place_of(b, w->lines.items[i])] = i + 1;
    return b->numbers != NULL;
}

static rf_span number_lines(rf_builder *b, rf_span lines) {
    rf_workload *w = b->workload;
    rf_span uses = {(uint32_t)w->uses.count, (uint32_t)w->uses.count + lines.end - lines.first};
    for (uint32_t i = lines.first; i < lines.end; i++) {
        rf_trace_line line = b->machine->lines.items[i];
        if (rf_buffer_at(line.number * RF_LINE_BYTES) ==
            b->machine->launch.arguments->buffers.count)
            line.number += (uint64_t)(w->blocks % (uint32_t)w->placement->resident) << SLOT_SHIFT;
        uint32_t *number = &b->numbers[place_of(b, line.number)];
        if (*number == 0) {
            w->lines.items[w->lines.count++] = line.number;
            *number = (uint32_t)w->lines.count;
        }
        w->uses.items[w->uses.count++] = (rf_line_use){*number - 1, line.sectors};
    }
    return uses;
}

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
        b->open.lines = number_lines(b, note->lines);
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

static void await_value(rf_builder *b, uint32_t value) {
    const result *input = &b->results[value];
    if (input->operation)
        await(b, input->queue, input->operation);
    b->clock = rf_later(b->clock, input->ready);
}

/* An instruction that ptxas removes passes on the latest of its inputs. */
static result pass_on(const rf_builder *b, uint32_t index) {
    const rf_program *program = b->machine->program;
    const rf_instruction *instruction = &program->code.items[index];
    uint32_t leader = b->machine->flow->lowered[index].leader;
    if (leader != RF_NONE)
        return b->results[rf_output(program, &program->code.items[leader], 0)];
    result latest = instruction->frame == RF_NONE ? (result){0} : b->results[instruction->frame];
    for (uint32_t i = 0; i < instruction->inputs; i++) {
        result input = b->results[rf_input(program, instruction, i)];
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
    if (RF_HAS(instruction, SPILL)) /* what was loaded back is soon used */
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
    if (slots > 0 && instruction->guard != RF_NONE)
        await_value(b, instruction->guard);
    for (uint32_t i = 0; slots > 0 && i < instruction->inputs; i++)
        await_value(b, rf_input(program, instruction, i));
    result made = slots > 0 ? start(b, slot) : pass_on(b, slot->instruction);
    for (uint32_t i = 0; i < instruction->outputs; i++)
        b->results[rf_output(program, instruction, i)] = made;
    if (instruction->frame != RF_NONE && instruction->outputs == 0)
        b->results[instruction->frame] = made;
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

static void add_slots(rf_builder *b, const rf_trace_event *event) {
    rf_span code = b->machine->flow->blocks[event->block].code;
    if (!rf_grow(&b->slots.items, &b->slots.capacity, b->slots.count + code.end - code.first,
                 sizeof(rf_region_slot))) {
        b->workload->arena.failed = true;
        return;
    }
    for (uint32_t i = code.first, note = event->notes.first; i < code.end; i++) {
        uint32_t first = note;
        while (note < event->notes.end && b->machine->notes.items[note].instruction == i)
            note++;
        b->slots.items[b->slots.count++] = (rf_region_slot){i, {first, note}, event->bypassed};
    }
}

static void issue_region(rf_builder *b, bool jumps) {
    uint32_t count = (uint32_t)b->slots.count;
    const uint32_t *order = count > 0 ? rf_order_region(b->scheduler, b->slots.items, count) : NULL;
    b->workload->arena.failed |= !order;
    for (uint32_t i = 0; order && i < count; i++)
        issue(b, &b->slots.items[order[i]]);
    if (jumps)
        b->clock += rf_ceiling_of(b->workload->placement, RF_BRANCH_LATENCY);
    b->open.region++;
    b->burst++;
    b->slots.count = b->trips = 0;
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
        add_slots(b, event);
        const rf_basic_block *block = &machine->flow->blocks[event->block];
        if (ends_region(b, event->block, next))
            issue_region(b, next && next->block != block->next);
        event = next;
    }
    b->clock++;
    close_operation(b);
}

void rf_workload_add(rf_workload *w, const rf_machine *machine) {
    if (!w->builder && (w->builder = rf_arena_new(&w->arena, rf_builder, 1)))
        *w->builder = (rf_builder){w, machine, rf_scheduler_make(w, &w->arena),
                                   rf_arena_new(&w->arena, result, machine->program->values.count)};
    w->arena.failed = w->arena.failed || !reserve_lines(w->builder, machine->lines.count);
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
        free(w->builder->numbers);
        free(w->builder->slots.items);
    }
    free(w->operations.items);
    free(w->ends.items);
    free(w->uses.items);
    free(w->lines.items);
    rf_arena_free(&w->arena);
}
