/* Spills are not in the PTX, so they are put into it, as accesses to local memory. */
#include "predict/flow/flow.h"

enum { WORD = 4, MOST_SPILLS = 2048 /* of each kind in a basic block */ };

static uint32_t word_of(const rf_flow *flow) {
    return flow->spill_width > WORD ? flow->spill_width : WORD;
}

static uint32_t words_of(const rf_flow *flow, double bytes) {
    return (uint32_t)fmin(round(fmax(bytes, 0) / word_of(flow)), MOST_SPILLS);
}

/* Without the machine code, only the bytes of spill code are known. A value that is spilled in a
 * loop is also stored before it and loaded after it, so half of that code is taken to lie in the
 * loop that needs the most registers, and half around it. */
static void guess_places(rf_flow *flow, uint32_t index, rf_spills spills) {
    rf_basic_block *block = &flow->blocks[index], *before = block, *after = block;
    double unroll = 1;
    if (block->loop != RF_NONE) {
        const rf_loop *loop = &flow->loops[block->loop];
        before = loop->blocks.first > 0 ? &flow->blocks[loop->blocks.first - 1] : block;
        after = loop->blocks.end < flow->block_count ? &flow->blocks[loop->blocks.end] : block;
        unroll = loop->unroll;
    }
    block->spills = (rf_spills){spills.stores / 2 / unroll, spills.loads / 2 / unroll};
    before->spills.stores += spills.stores / 2;
    after->spills.loads += spills.loads / 2;
}

/* How many of a block's spill stores or loads come before instruction `index`. They are spread
 * evenly, the loads of one round together. */
static uint32_t words_before(const rf_flow *flow, const rf_basic_block *block, bool stores,
                             uint32_t index) {
    uint64_t words = words_of(flow, stores ? block->spills.stores : block->spills.loads);
    uint64_t rounds =
        stores || block->reload_rounds == 0 ? words : (uint64_t)ceil(block->reload_rounds);
    uint64_t begun = rounds * (index - block->code.first) / (block->code.end - block->code.first);
    return rounds > 0 ? (uint32_t)(words * begun / rounds) : 0;
}

static rf_instruction spill_beside(const rf_instruction *neighbour, bool stores, uint32_t uses,
                                   uint32_t word, uint64_t address) {
    static const char *const names[][2] = {{"ld.local.b32", "st.local.b32"},
                                           {"ld.local.b64", "st.local.b64"},
                                           {"ld.local.b128", "st.local.b128"}};
    rf_instruction spill = {.first = stores ? uses + 1 : uses,
                            .outputs = stores ? 0 : 1,
                            .inputs = stores ? 2 : 1,
                            .guard = RF_NONE,
                            .frame = RF_NONE,
                            .offsets = {(int64_t)address},
                            .ptx_line = neighbour->ptx_line,
                            .file = neighbour->file,
                            .line = neighbour->line,
                            .inner_file = neighbour->inner_file,
                            .inner_line = neighbour->inner_line};
    rf_decode_name(rf_str_of(names[word / (2 * WORD)][stores]), &spill);
    spill.suffixes |= RF_SUFFIX(SPILL) | (neighbour->suffixes & RF_SUFFIX(NO_UNROLL));
    return spill;
}

static void interleave(rf_program *program, const rf_flow *flow, uint32_t slots,
                       rf_instruction *code, uint32_t *moved) {
    uint32_t word = word_of(flow);
    uint64_t base = RF_LOCAL_START + (program->local_bytes + word - 1) / word * word;
    uint32_t uses = (uint32_t)program->uses.count - 3, count = 0;
    for (uint32_t i = 0; i < program->code.count; i++) {
        moved[i] = count;
        for (int stores = 0; stores < 2 && flow->block_of[i] != RF_NONE; stores++) {
            const rf_basic_block *block = &flow->blocks[flow->block_of[i]];
            uint32_t first = words_before(flow, block, stores, i);
            for (uint32_t k = first; k < words_before(flow, block, stores, i + 1); k++) {
                code[count] = spill_beside(&program->code.items[i], stores, uses, word,
                                           base + (uint64_t)word * (k % slots));
                bool follows = k > first && !stores && block->reload_rounds > 0;
                code[count++].suffixes |= follows ? RF_SUFFIX(SAME_ROUND) : 0;
            }
        }
        code[count++] = program->code.items[i];
    }
    for (uint32_t i = 0; i < count; i++)
        if (code[i].opcode == RF_OP_BRA)
            code[i].target = moved[code[i].target];
    free(program->code.items);
    program->code.items = code;
    program->code.count = program->code.capacity = count;
    program->local_bytes = base - RF_LOCAL_START + (uint64_t)word * slots;
}

bool rf_add_spills(rf_program *program, rf_flow *flow, rf_spills spills) {
    bool placed = false;
    for (uint32_t b = 0; b < flow->block_count; b++)
        placed |= flow->blocks[b].spills.stores + flow->blocks[b].spills.loads > 0;
    rf_pressure pressure = placed ? (rf_pressure){0} : rf_flow_pressure(flow);
    if (pressure.registers < 0)
        return false;
    if (!placed)
        guess_places(flow, pressure.block, spills);
    size_t count = program->code.count;
    uint32_t slots = 1;
    for (const rf_basic_block *block = flow->blocks; block < flow->blocks + flow->block_count;
         block++) {
        count += words_of(flow, block->spills.stores) + words_of(flow, block->spills.loads);
        slots = (uint32_t)fmax(slots, words_of(flow, block->spills.stores));
    }
    rf_instruction *code = malloc(count * sizeof *code);
    uint32_t *moved = malloc(program->code.count * sizeof *moved);
    bool room = code && moved &&
                rf_grow(&program->uses.items, &program->uses.capacity, program->uses.count + 3,
                        sizeof *program->uses.items);
    if (room) {
        static const uint32_t operands[] = {RF_SINK, RF_ZERO, RF_ZERO};
        memcpy(program->uses.items + program->uses.count, operands, sizeof operands);
        program->uses.count += 3;
        interleave(program, flow, slots, code, moved);
    } else {
        free(code);
    }
    free(moved);
    return room;
}
