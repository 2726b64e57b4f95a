/* Basic blocks, their order, and loops. */
#include "predict/flow/flow.h"

typedef struct graph {
    rf_basic_block *blocks; /* in the order of the text */
    uint32_t count, reached;
    uint32_t *order, *position;       /* each the inverse of the other */
    uint32_t *first_source, *sources; /* the edges into each block */
    uint32_t *mark, *stack;
    size_t work;
} graph;

static void split(rf_flow *flow, graph *g) {
    const rf_program *program = flow->program;
    uint32_t count = (uint32_t)program->code.count;
    uint32_t *starts = flow->block_of;
    for (uint32_t i = 0; i + 1 < count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        starts[i + 1] |= rf_family_of(instruction) == RF_CONTROL;
        if (instruction->opcode == RF_OP_BRA)
            starts[instruction->target] = 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || starts[i])
            g->blocks[g->count++].code.first = i;
        g->blocks[g->count - 1].code.end = i + 1;
        flow->block_of[i] = g->count - 1;
    }
    for (uint32_t b = 0; b < g->count; b++) {
        const rf_instruction *last = &program->code.items[g->blocks[b].code.end - 1];
        bool leaves = rf_family_of(last) == RF_CONTROL && last->opcode != RF_OP_BAR;
        g->blocks[b].taken = last->opcode == RF_OP_BRA ? flow->block_of[last->target] : RF_NONE;
        g->blocks[b].next = leaves && last->guard == RF_NONE ? RF_NONE : b + 1;
    }
}

/* Reverse postorder, in which a block's fall-through comes before its target. */
static void search(graph *g) {
    uint32_t depth = 0;
    g->stack[depth++] = 0;
    g->mark[0] = RF_NONE;
    while (depth > 0) {
        const rf_basic_block *block = &g->blocks[g->stack[depth - 1]];
        bool fresh = block->taken != RF_NONE && !g->mark[block->taken];
        uint32_t to = fresh ? block->taken : block->next;
        if (to != RF_NONE && !g->mark[to]) {
            g->mark[to] = RF_NONE;
            g->stack[depth++] = to;
        } else {
            g->position[g->reached++] = g->stack[--depth];
        }
    }
    for (uint32_t i = 0; i < g->reached; i++)
        g->order[i] = g->position[g->reached - 1 - i];
    memset(g->position, 0xFF, g->count * sizeof *g->position);
    for (uint32_t i = 0; i < g->reached; i++)
        g->position[g->order[i]] = i;
}

static void find_sources(graph *g) {
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t edge = 0; edge < 2 * g->reached; edge++) {
            uint32_t from = g->order[edge / 2];
            uint32_t to = edge % 2 ? g->blocks[from].taken : g->blocks[from].next;
            if (to != RF_NONE && pass == 0)
                g->first_source[to]++;
            if (to != RF_NONE && pass == 1)
                g->sources[--g->first_source[to]] = from;
        }
        for (uint32_t b = 1; pass == 0 && b <= g->count; b++)
            g->first_source[b] += g->first_source[b - 1];
    }
}

/* Marks with `head` the blocks from that position on that lead back to it. Returns one past the
 * last one's position, or 0 if there is no loop. */
static uint32_t mark_loop(graph *g, uint32_t head) {
    uint32_t end = 0;
    uint32_t depth = 0;
    g->stack[depth++] = g->order[head];
    g->mark[g->order[head]] = head;
    while (depth > 0) {
        uint32_t block = g->stack[--depth];
        for (uint32_t i = g->first_source[block]; i < g->first_source[block + 1]; i++) {
            uint32_t from = g->sources[i];
            if (g->position[from] < head)
                continue;
            end = g->position[from] >= end ? g->position[from] + 1 : end;
            if (g->mark[from] != head)
                g->stack[depth++] = from;
            g->mark[from] = head;
        }
    }
    return end;
}

/* Moves the blocks that are not in the loop to after it, and returns the loop's new end. */
static uint32_t gather_loop(graph *g, uint32_t head, uint32_t end) {
    uint32_t inside = head;
    uint32_t outside = 0;
    for (uint32_t i = head; i < end; i++) {
        if (g->mark[g->order[i]] == head)
            g->order[inside++] = g->order[i];
        else
            g->stack[outside++] = g->order[i];
    }
    memcpy(&g->order[inside], g->stack, outside * sizeof *g->stack);
    for (uint32_t i = head; i < end; i++)
        g->position[g->order[i]] = i;
    g->work += end - head;
    return inside;
}

static void find_loops(rf_flow *flow, graph *g) {
    uint32_t loop = RF_NONE;
    for (uint32_t at = 0; at < g->reached && g->work < RF_FLOW_MAX_WORK; at++) {
        while (loop != RF_NONE && flow->loops[loop].blocks.end <= at)
            loop = flow->loops[loop].parent;
        uint32_t end = mark_loop(g, at);
        if (end > 0) {
            flow->loops[flow->loop_count] =
                (rf_loop){.blocks = {at, gather_loop(g, at, end)}, .parent = loop, .unroll = 1};
            loop = flow->loop_count++;
        }
        g->blocks[g->order[at]].loop = loop;
    }
}

static void renumber(rf_flow *flow, const graph *g) {
    flow->block_count = g->reached;
    for (uint32_t at = 0; at < g->reached; at++) {
        rf_basic_block *block = &flow->blocks[at];
        *block = g->blocks[g->order[at]];
        block->taken = block->taken == RF_NONE ? RF_NONE : g->position[block->taken];
        block->next = block->next == RF_NONE ? RF_NONE : g->position[block->next];
    }
    for (size_t i = 0; i < flow->program->code.count; i++)
        flow->block_of[i] = g->position[flow->block_of[i]];
}

static bool only_reports(const rf_program *program, rf_span code) {
    bool prints = false, works = false;
    for (uint32_t i = code.first; i < code.end; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        prints |= instruction->opcode == RF_OP_PRINTF;
        works |= rf_stores(instruction) && instruction->space == RF_GLOBAL;
    }
    return prints && !works;
}

/* A printf where paths meet runs whichever way they went. */
static void find_reports(rf_flow *flow, uint32_t *arrivals) {
    memset(arrivals, 0, flow->block_count * sizeof *arrivals);
    for (rf_basic_block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        block->reports =
            arrivals[block - flow->blocks] == 1 && only_reports(flow->program, block->code);
        if (block->next != RF_NONE)
            arrivals[block->next]++;
        if (block->taken != RF_NONE)
            arrivals[block->taken]++;
    }
}

static void find_traps(rf_flow *flow) {
    for (uint32_t b = flow->block_count; b-- > 0;) {
        rf_basic_block *block = &flow->blocks[b];
        const rf_instruction *last = &flow->program->code.items[block->code.end - 1];
        bool leads_on = block->next != RF_NONE || block->taken != RF_NONE;
        block->traps = last->opcode == RF_OP_TRAP && last->guard == RF_NONE;
        block->traps |= leads_on && last->opcode != RF_OP_EXIT &&
                        (block->next == RF_NONE || flow->blocks[block->next].traps) &&
                        (block->taken == RF_NONE || flow->blocks[block->taken].traps);
    }
}

roof_status rf_flow_order(rf_flow *flow, roof_error *error) {
    const rf_program *program = flow->program;
    size_t most = 2;
    for (size_t i = 0; i < program->code.count; i++)
        most += rf_family_of(&program->code.items[i]) == RF_CONTROL ? 2 : 0;
    rf_arena *arena = &flow->arena;
    graph g = {.blocks = rf_arena_new(arena, rf_basic_block, most)};
    uint32_t **arrays[] = {&g.order, &g.position, &g.first_source, &g.sources, &g.mark, &g.stack};
    for (size_t i = 0; i < RF_COUNT(arrays); i++)
        *arrays[i] = rf_arena_new(arena, uint32_t, 2 * most);
    flow->block_of = rf_arena_new(arena, uint32_t, program->code.count);
    flow->blocks = rf_arena_new(arena, rf_basic_block, most);
    flow->loops = rf_arena_new(arena, rf_loop, most);
    if (arena->failed)
        return rf_fail_memory(error);
    split(flow, &g);
    search(&g);
    find_sources(&g);
    find_loops(flow, &g);
    if (g.work >= RF_FLOW_MAX_WORK)
        return rf_fail_limit(error, program->module->input->name, program->kernel->body.line,
                             "the kernel's loops are nested too deeply to analyse");
    renumber(flow, &g);
    find_traps(flow);
    find_reports(flow, g.mark);
    return ROOF_OK;
}
