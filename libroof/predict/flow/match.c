/* Lays the machine code over the program, by lines of PTX. That shows how far ptxas unrolled each
 * loop, which loads it dropped and which wait for which, where it spilled, and how many
 * instructions each basic block became. */
#include "predict/flow/flow.h"

enum { MOST_UNROLLED = 128, WIDEST = 16 /* bytes of an access */ };

typedef struct line_entry {
    uint32_t line, instruction;
} line_entry;

/* A load's copies in the region that is being read. */
typedef struct load_copies {
    uint32_t region;
    rf_load_rounds here;
} load_copies;

typedef struct matcher {
    rf_flow *flow;
    const rf_machine_code *code;
    line_entry *lines;
    size_t line_count;
    uint32_t *sources; /* by machine instruction: the instruction that it came from */
    rf_span *loops; /* by loop: its longest copy in the machine code, which is the unrolled one */
} matcher;

static int compare_lines(const void *left, const void *right) {
    uint32_t a = ((const line_entry *)left)->line, b = ((const line_entry *)right)->line;
    return (a > b) - (a < b);
}

/* The first instruction on that line or after it. */
static uint32_t find_line(const matcher *m, uint32_t line) {
    size_t low = 0;
    for (size_t high = m->line_count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (m->lines[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return m->lines[low].instruction;
}

/* False where a line stands for several instructions, as in a function that is called twice. */
static bool find_sources(matcher *m) {
    const rf_flow *flow = m->flow;
    const rf_instruction *code = flow->program->code.items;
    for (uint32_t i = 0; i < flow->program->code.count; i++)
        if (flow->block_of[i] != RF_NONE &&
            !(code[i].suffixes & (RF_SUFFIX(SPILL) | RF_SUFFIX(MADE_UP))))
            m->lines[m->line_count++] = (line_entry){code[i].ptx_line, i};
    m->flow->arena.failed |= !rf_sort(m->lines, m->line_count, sizeof *m->lines, compare_lines);
    for (size_t i = 1; i < m->line_count; i++)
        if (m->lines[i].line == m->lines[i - 1].line &&
            rf_family_of(&code[m->lines[i].instruction]) == RF_MEMORY &&
            code[m->lines[i].instruction].name.data == code[m->lines[i - 1].instruction].name.data)
            return false;
    for (uint32_t i = 0; m->line_count > 0 && i < m->code->count; i++) {
        m->sources[i] = find_line(m, m->code->items[i].ptx_line);
        uint32_t loop = flow->blocks[flow->block_of[m->sources[i]]].loop,
                 length = m->code->items[i].loop_length;
        if (loop != RF_NONE && length > m->loops[loop].end - m->loops[loop].first)
            m->loops[loop] = (rf_span){i + 1 - length, i + 1};
    }
    return m->line_count > 0;
}

/* What ptxas moved out of a loop, and its copies for the last few trips, are left out. */
static bool runs_each_trip(const matcher *m, uint32_t index) {
    uint32_t loop = m->flow->blocks[m->flow->block_of[m->sources[index]]].loop;
    return loop == RF_NONE || m->loops[loop].end == 0 || rf_in_span(m->loops[loop], index);
}

static bool is_plain_load(const rf_instruction *instruction) {
    return instruction->opcode == RF_OP_LD && instruction->space == RF_GLOBAL &&
           !RF_HAS(instruction, TEXTURE);
}

/* A load with no machine code repeats another, unless ptxas joined loads or lost their lines. */
static void match_loads(matcher *m, load_copies *copies) {
    rf_flow *flow = m->flow;
    bool exact = true;
    for (uint32_t i = 0; i < m->code->count; i++) {
        rf_machine_instruction load = m->code->items[i];
        uint32_t index = m->sources[i];
        if (load.kind != RF_MACHINE_GLOBAL_LOAD)
            continue;
        bool is_load = flow->program->code.items[index].opcode == RF_OP_LD;
        exact &= is_load && load.bytes <= flow->lowered[index].width;
        if (copies[index].region != load.region + 1)
            copies[index] = (load_copies){load.region + 1};
        rf_load_rounds *here = &copies[index].here;
        if (is_load && here->copies < RF_MAX_COPIES)
            here->of[here->copies++] = (uint8_t)fmin(load.round, UINT8_MAX);
        if (here->copies > flow->rounds[index].copies && runs_each_trip(m, i))
            flow->rounds[index] = *here;
    }
    for (uint32_t i = 0; exact && i < flow->program->code.count; i++)
        if (is_plain_load(&flow->program->code.items[i]) && copies[i].region == 0)
            flow->lowered[i] = (rf_lowered){.leader = RF_NONE};
}

static void count_instruction(rf_basic_block *block, rf_machine_instruction instruction) {
    rf_machine_kind kind = instruction.kind;
    block->compiled[RF_UNIT_ISSUE] += (float)(kind != RF_MACHINE_RARE);
    block->compiled[RF_UNIT_ALU] += (float)(kind == RF_MACHINE_ALU);
    /* A product of 64 bits takes two turns. */
    block->compiled[RF_UNIT_IMAD] +=
        kind == RF_MACHINE_WIDE_IMAD ? 2.F : (float)(kind == RF_MACHINE_IMAD);

    block->compiled[RF_UNIT_SFU] += (float)(kind == RF_MACHINE_SFU);

    block->spills.loads += kind == RF_MACHINE_LOCAL_LOAD ? instruction.bytes : 0;
    block->spills.stores += kind == RF_MACHINE_LOCAL_STORE ? instruction.bytes : 0;
}

/* How local memory is used: in how many rounds of loads, and at which width for most bytes. */
static void match_spills(matcher *m) {
    rf_flow *flow = m->flow;
    rf_machine_instruction last = {0};
    uint32_t bytes[WIDEST + 1] = {0};
    for (uint32_t i = 0; i < m->code->count; i++) {
        rf_machine_instruction access = m->code->items[i];
        if (access.kind != RF_MACHINE_LOCAL_LOAD || !runs_each_trip(m, i))
            continue;
        flow->blocks[flow->block_of[m->sources[i]]].reload_rounds +=
            access.region != last.region || access.round != last.round;
        last = access;
        if ((bytes[access.bytes] += access.bytes) > bytes[flow->spill_width])
            flow->spill_width = access.bytes;
    }
}

/* Whether an instruction becomes exactly one of that kind. */
static bool is_landmark(const rf_flow *flow, uint32_t index, rf_machine_kind kind) {
    const rf_instruction *instruction = &flow->program->code.items[index];
    rf_opcode opcode = instruction->opcode;
    if (kind == RF_MACHINE_REAL)
        return (opcode == RF_OP_ADD || opcode == RF_OP_FMA) && rf_is_real(instruction->type);
    if (kind == RF_MACHINE_SFU)
        return RF_HAS(instruction, APPROX);
    bool moves = opcode == RF_OP_LD || opcode == RF_OP_ST || opcode == RF_OP_LDMATRIX ||
                 opcode == RF_OP_SHFL || rf_is_atomic(instruction);
    return moves && (kind == RF_MACHINE_ACCESS || kind == RF_MACHINE_GLOBAL_LOAD);
}

/* How many copies of a loop's body the machine code has, by the vote of its landmarks; 0 if there
 * are none. */
static uint32_t copies_of(const rf_flow *flow, uint32_t index, const uint32_t *landmarks) {
    const rf_loop *loop = &flow->loops[index];
    uint32_t votes[MOST_UNROLLED + 1] = {0}, best = 0;
    for (uint32_t b = loop->blocks.first; b < loop->blocks.end; b++) {
        rf_span code = flow->blocks[b].code;
        for (uint32_t i = code.first; i < code.end && flow->blocks[b].loop == index; i++)
            if (landmarks[i] > 0 && landmarks[i] <= MOST_UNROLLED &&
                ++votes[landmarks[i]] > votes[best])
                best = landmarks[i];
    }
    return best;
}

static void settle_block(rf_flow *flow, rf_basic_block *block) {
    double copies = block->loop == RF_NONE ? 1 : flow->loops[block->loop].compiled_unroll;
    for (size_t i = 0; i < RF_UNIT_COUNT; i++)
        block->compiled[i] = copies > 0 ? block->compiled[i] / (float)copies : 0;
    rf_spills own = {0};
    for (uint32_t i = block->code.first; i < block->code.end; i++) {
        const rf_instruction *instruction = &flow->program->code.items[i];
        if (instruction->space == RF_LOCAL && !RF_HAS(instruction, SPILL))
            *(rf_stores(instruction) ? &own.stores : &own.loads) += flow->lowered[i].width;
    }
    block->spills.stores = fmax(block->spills.stores / fmax(copies, 1) - own.stores, 0);
    block->spills.loads = fmax(block->spills.loads / fmax(copies, 1) - own.loads, 0);
    block->reload_rounds /= fmax(copies, 1);
}

void rf_flow_match(rf_flow *flow) {
    const rf_program *program = flow->program;
    rf_arena *arena = &flow->arena;
    flow->rounds = rf_arena_new(arena, rf_load_rounds, program->code.count);
    if (!program->machine_code || program->machine_code->count == 0)
        return;
    matcher m = {flow,
                 program->machine_code,
                 rf_arena_new(arena, line_entry, program->code.count),
                 0,
                 rf_arena_new(arena, uint32_t, program->machine_code->count),
                 rf_arena_new(arena, rf_span, flow->loop_count + 1)};
    load_copies *copies = rf_arena_new(arena, load_copies, program->code.count);
    uint32_t *landmarks = rf_arena_new(arena, uint32_t, program->code.count);
    if (arena->failed || !find_sources(&m))
        return;
    match_loads(&m, copies);
    match_spills(&m);
    for (uint32_t i = 0; i < m.code->count; i++) {
        if (!runs_each_trip(&m, i))
            continue;
        count_instruction(&flow->blocks[flow->block_of[m.sources[i]]], m.code->items[i]);
        landmarks[m.sources[i]] += is_landmark(flow, m.sources[i], m.code->items[i].kind);
    }
    for (uint32_t l = 0; l < flow->loop_count; l++)
        flow->loops[l].compiled_unroll = copies_of(flow, l, landmarks);
    for (uint32_t b = 0; b < flow->block_count; b++)
        settle_block(flow, &flow->blocks[b]);
}

/* A pipe's instructions go to those that were thought to use it, and a little to any. */
static float claim_of(const rf_lowered *lowered, rf_unit_kind unit) {
    return lowered->uses[unit] + lowered->uses[RF_UNIT_ISSUE] / 16;
}

void rf_flow_rescale(rf_flow *flow) {
    static const rf_unit_kind units[] = {RF_UNIT_ALU, RF_UNIT_IMAD, RF_UNIT_SFU, RF_UNIT_ISSUE};
    for (const rf_basic_block *block = flow->blocks; block < flow->blocks + flow->block_count;
         block++) {
        for (size_t u = 0; u < RF_COUNT(units) && block->compiled[RF_UNIT_ISSUE] > 0; u++) {
            float claims = 0;
            for (uint32_t i = block->code.first; i < block->code.end; i++)
                claims += claim_of(&flow->lowered[i], units[u]);
            for (uint32_t i = block->code.first; i < block->code.end && claims > 0; i++)
                flow->lowered[i].uses[units[u]] =
                    claim_of(&flow->lowered[i], units[u]) * block->compiled[units[u]] / claims;
        }
    }
}
