/* ptxas makes one wide access of neighbouring shared ones, where it can prove them aligned. */
#include "predict/flow/flow.h"

enum { WIDEST = 16, ALIGNED = 4, MOST_APART = 256, MOST_LINKS = 16, MOST_TRIED = 10000 };

/* The low bits of each value that are known to be 0, up to ALIGNED. */
static uint8_t zeros_of(const rf_flow *flow, const uint8_t *zeros, const rf_instruction *writer) {
    const rf_program *program = flow->program;
    unsigned a = zeros[rf_input(program, writer, 0)];
    unsigned b = zeros[rf_input(program, writer, 1)];
    unsigned c = zeros[rf_input(program, writer, 2)];
    const rf_operand *amount = &program->values.items[rf_input(program, writer, 1)];
    unsigned count = 0;
    if (rf_is_real(writer->type) || RF_HAS(writer, HI) || writer->outputs != 1 ||
        writer->offsets[0] % WIDEST != 0)
        return 0;
    switch (writer->opcode) {
    case RF_OP_MOV:
    case RF_OP_CVT:
    case RF_OP_CVTA:
    case RF_OP_NEG:
        return (uint8_t)a;
    case RF_OP_ADD:
    case RF_OP_SUB:
    case RF_OP_OR:
    case RF_OP_XOR:
    case RF_OP_SELP:
        return (uint8_t)(a < b ? a : b);
    case RF_OP_AND:
        return (uint8_t)(a > b ? a : b);
    case RF_OP_MUL:
    case RF_OP_MAD:
        return (uint8_t)(a + b < c ? a + b : c); /* a missing input is zero */
    case RF_OP_SHL:
        count = a + (amount->role == RF_LITERAL ? (unsigned)(amount->bits & 63) : 0);
        return (uint8_t)(count < ALIGNED ? count : ALIGNED);
    default:
        return 0;
    }
}

/* Starts from the best case and lowers it until nothing changes. False if that takes too long. */
static bool find_zeros(const rf_flow *flow, uint8_t *zeros) {
    const rf_program *program = flow->program;
    for (size_t i = 0; i < program->values.count; i++) {
        const rf_operand *value = &program->values.items[i];
        zeros[i] = value->role == RF_SPECIAL ? 0 : (uint8_t)__builtin_ctzll(value->bits | WIDEST);
    }
    bool changed = true;
    for (int round = 0; changed && round < MOST_LINKS; round++) {
        changed = false;
        for (size_t i = 0; i < program->code.count; i++) {
            const rf_instruction *writer = &program->code.items[i];
            uint8_t count = zeros_of(flow, zeros, writer);
            for (uint32_t k = 0; k < writer->outputs; k++) {
                uint8_t *known = &zeros[rf_output(program, writer, k)];
                changed |= count < *known;
                *known = count < *known ? count : *known;
            }
        }
    }
    return !changed;
}

typedef struct place {
    uint32_t base;
    uint64_t offset;
} place;

static place place_of(const rf_flow *flow, const rf_instruction *access) {
    const rf_program *program = flow->program;
    place at = {rf_input(program, access, 0), (uint64_t)access->offsets[0]};
    for (int links = 0; links < MOST_LINKS; links++) {
        const rf_instruction *sum = rf_only_writer(flow, at.base);
        if (!sum || sum->opcode != RF_OP_ADD || !rf_is_literal(program, rf_input(program, sum, 1)))
            break;
        at.base = rf_input(program, sum, 0);
        at.offset += program->values.items[rf_input(program, sum, 1)].bits;
    }
    return at;
}

static bool can_merge(const rf_flow *flow, uint32_t index) {
    const rf_instruction *access = &flow->program->code.items[index];
    return (access->opcode == RF_OP_LD || access->opcode == RF_OP_ST) &&
           access->space == RF_SHARED && access->guard == RF_NONE && !RF_HAS(access, POLLS) &&
           flow->lowered[index].width > 0 && flow->lowered[index].width < WIDEST &&
           flow->lowered[index].leader == RF_NONE;
}

/* Whether an access cannot be moved up past `between`. */
static bool separates(const rf_flow *flow, const rf_instruction *access, uint32_t base,
                      const rf_instruction *between) {
    for (uint32_t i = 0; i < between->outputs; i++)
        if (rf_output(flow->program, between, i) == base)
            return true;
    bool may_alias = between->space == RF_SHARED || between->space == RF_GENERIC;
    return rf_family_of(between) >= RF_EFFECT || (rf_family_of(between) == RF_MEMORY && may_alias &&
                                                  rf_stores(between) != rf_stores(access));
}

/* Merges into the access at `first` those that fill the same aligned `width` bytes with it. */
static bool merge(rf_flow *flow, uint32_t first, uint32_t end, uint32_t width) {
    const rf_instruction *code = flow->program->code.items;
    place at = place_of(flow, &code[first]);
    uint32_t own = flow->lowered[first].width;
    uint32_t members[WIDEST];
    uint32_t count = 0;
    uint32_t filled = 0;
    for (uint32_t i = first; i < end && i < first + MOST_APART && count * own < width; i++) {
        if (i > first && separates(flow, &code[first], at.base, &code[i]))
            break;
        if (!can_merge(flow, i) || flow->lowered[i].width != own)
            continue;
        place other = place_of(flow, &code[i]);
        uint32_t bit = 1U << other.offset % width / own;
        if (other.base == at.base && other.offset / width == at.offset / width && !(filled & bit)) {
            filled |= bit;
            members[count++] = i;
        }
    }
    /* A load may fetch a word that nobody uses. */
    if (count < 2 || count * own < (rf_stores(&code[first]) ? width : width * 3 / 4))
        return false;
    for (uint32_t i = 1; i < count; i++)
        flow->lowered[members[i]] = (rf_lowered){.leader = first};
    flow->lowered[first].width = width;
    flow->lowered[first].shift = -(int32_t)(at.offset % width);
    return true;
}

void rf_flow_merge(rf_flow *flow) {
    const rf_program *program = flow->program;
    uint8_t *zeros = rf_arena_new(&flow->arena, uint8_t, program->values.count);
    if (!zeros || !find_zeros(flow, zeros))
        return;
    for (uint32_t i = 0, tried = 0; i < program->code.count && tried < MOST_TRIED; i++) {
        if (flow->block_of[i] == RF_NONE || !can_merge(flow, i))
            continue;
        tried++;
        uint32_t width = 1U << zeros[place_of(flow, &program->code.items[i]).base];
        while (width > flow->lowered[i].width &&
               !merge(flow, i, flow->blocks[flow->block_of[i]].code.end, width))
            width /= 2;
    }
}
