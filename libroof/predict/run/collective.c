/* Instructions in which the lanes of a warp exchange values. */
#include "predict/run/machine.h"

/* The lane to read from, or RF_NONE if it lies outside the reader's segment. */
static uint32_t shuffle_source(const rf_instruction *instruction, int lane, int offset,
                               int limits) {
    int segment = limits >> 8 & 31;
    int bound = (lane & segment) | (limits & 31 & ~segment);
    int from = RF_HAS(instruction, UP)     ? lane - offset
               : RF_HAS(instruction, DOWN) ? lane + offset
               : RF_HAS(instruction, BFLY) ? lane ^ offset
                                           : (lane & segment) | (offset & ~segment);
    return (RF_HAS(instruction, UP) ? from >= bound : from <= bound) ? (uint32_t)from : RF_NONE;
}

static void shuffle(const rf_execution *e, rf_lanes *result, rf_lanes *flag) {
    const rf_lanes *values = rf_source(e, 0);
    const rf_lanes *offsets = rf_source(e, 1);
    const rf_lanes *limits = rf_source(e, 2);
    result->taint = flag->taint = offsets->taint | limits->taint;
    RF_EACH_LANE(lane, e->mask) {
        uint32_t from = shuffle_source(e->instruction, (int)lane, (int)(offsets->of[lane] & 31),
                                       (int)(limits->of[lane] & 0xFFFF));
        flag->of[lane] = from != RF_NONE;
        from = from == RF_NONE ? lane : from;
        result->of[lane] = values->of[from];
        result->taint |= (values->taint >> from & rf_both_taints(1)) << lane;
    }
}

static uint64_t reduce(const rf_execution *e, uint32_t members) {
    const rf_instruction *instruction = e->instruction;
    const uint64_t *values = rf_source(e, 0)->of;
    uint64_t sign = instruction->type.kind == RF_SIGNED ? UINT64_C(1) << 31 : 0;
    uint64_t total = values[__builtin_ctz(members)];
    RF_EACH_LANE(lane, members & (members - 1)) {
        uint64_t value = values[lane];
        bool less = rf_is_real(instruction->type) ? rf_real_of(value, instruction->type) <
                                                        rf_real_of(total, instruction->type)
                                                  : (value ^ sign) < (total ^ sign);
        total = RF_HAS(instruction, ADD)           ? total + value
                : RF_HAS(instruction, AND)         ? total & value
                : RF_HAS(instruction, OR)          ? total | value
                : RF_HAS(instruction, XOR)         ? total ^ value
                : RF_HAS(instruction, MIN) == less ? value
                                                   : total;
    }
    return total;
}

static uint32_t matching(const uint64_t *values, uint32_t members, uint32_t lane) {
    uint32_t same = 0;
    RF_EACH_LANE(other, members) {
        same |= (uint32_t)(values[other] == values[lane]) << other;
    }
    return same;
}

/* What `lane` gets from a vote, a match or a reduction among `members`. */
static uint64_t agree(const rf_execution *e, uint32_t members, uint32_t lane) {
    const rf_instruction *instruction = e->instruction;
    if (instruction->opcode == RF_OP_REDUX)
        return reduce(e, members);
    if (instruction->opcode == RF_OP_MATCH) {
        uint32_t same = matching(rf_source(e, 0)->of, members, lane);
        return RF_HAS(instruction, ANY) || same == members ? same : 0;
    }
    uint32_t ayes = rf_truth(rf_source(e, 0), instruction->negated & 1) & members;
    return RF_HAS(instruction, BALLOT) ? ayes
           : RF_HAS(instruction, ALL)  ? ayes == members
           : RF_HAS(instruction, ANY)  ? ayes != 0
                                       : ayes == 0 || ayes == members;
}

static void consult(const rf_execution *e, rf_lanes *result, rf_lanes *flag) {
    const rf_instruction *instruction = e->instruction;
    uint32_t last_members = 0;
    uint64_t answer = 0;
    RF_EACH_LANE(lane, e->mask) {
        uint32_t named = instruction->inputs > 1 ? (uint32_t)rf_source(e, 1)->of[lane] : UINT32_MAX;
        uint32_t members = (named & e->mask) | 1U << lane;
        if (members != last_members || instruction->opcode == RF_OP_MATCH) {
            answer = agree(e, members, lane);
            e->machine->work++;
        }
        last_members = members;
        result->of[lane] = answer;
        flag->of[lane] = answer != 0;
    }
    result->taint = flag->taint = rf_spread_taint(rf_source(e, 0)->taint, e->mask);
}

void rf_evaluate_collective(const rf_execution *e) {
    rf_lanes result = {0};
    rf_lanes flag = {0};
    rf_opcode opcode = e->instruction->opcode;
    uint32_t leader = (uint32_t)__builtin_ctz(e->mask);
    if (opcode == RF_OP_SHFL) {
        shuffle(e, &result, &flag);
    } else if (opcode == RF_OP_VOTE || opcode == RF_OP_MATCH || opcode == RF_OP_REDUX) {
        consult(e, &result, &flag);
    } else {
        for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
            result.of[lane] = opcode == RF_OP_ACTIVEMASK ? e->mask : leader;
        flag.of[leader] = 1;
    }
    rf_write(e, 0, &result);
    rf_write(e, 1, &flag);
    e->machine->work += 4;
}
