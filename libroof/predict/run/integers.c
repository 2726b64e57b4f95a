/* Integer and bit instructions, and the way in to all arithmetic. */
#include "predict/run/machine.h"

/* One lane's inputs, each extended as the instruction's type says. */
typedef struct inputs {
    uint64_t a, b, c, d;
    uint32_t bits;
    bool is_signed;
} inputs;

static uint64_t extend(uint64_t value, uint32_t bits, bool is_signed) {
    return is_signed ? (uint64_t)rf_sign_extend(value, bits) : value & rf_low_bits(bits);
}

static uint64_t shift_right(uint64_t value, uint64_t count, bool is_signed) {
    uint64_t fill = is_signed && value >> 63 ? UINT64_MAX : 0;
    return count >= 64 ? fill : ((value ^ fill) >> count) ^ fill;
}

static bool less(uint64_t a, uint64_t b, bool is_signed) {
    return is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t high_product(inputs in) {
    if (in.bits < 64)
        return shift_right(in.a * in.b, in.bits, in.is_signed);
    uint64_t low = (in.a & UINT32_MAX) * (in.b & UINT32_MAX);
    uint64_t one = (in.a >> 32) * (in.b & UINT32_MAX) + (low >> 32);
    uint64_t other = (in.a & UINT32_MAX) * (in.b >> 32) + (one & UINT32_MAX);
    uint64_t high = (in.a >> 32) * (in.b >> 32) + (one >> 32) + (other >> 32);
    return in.is_signed ? high - (in.a >> 63 ? in.b : 0) - (in.b >> 63 ? in.a : 0) : high;
}

static uint64_t product(const rf_instruction *instruction, inputs in) {
    if (instruction->opcode == RF_OP_MUL24 || instruction->opcode == RF_OP_MAD24) {
        uint64_t whole = extend(in.a, 24, in.is_signed) * extend(in.b, 24, in.is_signed);
        return RF_HAS(instruction, HI) ? whole >> 16 : whole;
    }
    return RF_HAS(instruction, HI) ? high_product(in) : in.a * in.b;
}

static uint64_t quotient(inputs in) {
    if (in.b == 0)
        return UINT64_MAX;
    if (!in.is_signed)
        return in.a / in.b;
    return in.b == UINT64_MAX ? 0 - in.a : (uint64_t)((int64_t)in.a / (int64_t)in.b);
}

static uint64_t permute(inputs in) {
    uint64_t bytes = in.b << 32 | in.a;
    uint64_t result = 0;
    for (uint32_t i = 0; i < 4; i++) {
        uint64_t selector = in.c >> 4 * i;
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xFF;
        result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
}

static uint64_t look_up(inputs in) {
    uint64_t result = 0;
    for (uint32_t row = 0; row < 8; row++)
        if (in.d >> row & 1)
            result |=
                (row & 4 ? in.a : ~in.a) & (row & 2 ? in.b : ~in.b) & (row & 1 ? in.c : ~in.c);
    return result;
}

static uint64_t bit_length(uint64_t value) {
    return value ? 64U - (uint64_t)__builtin_clzll(value) : 0;
}

static uint64_t reversed(inputs in) {
    uint64_t result = 0;
    for (uint32_t i = 0; i < in.bits; i++)
        result = result << 1 | (in.a >> i & 1);
    return result;
}

static uint32_t count_of(const rf_instruction *instruction, uint64_t count) {
    return (uint32_t)(!RF_HAS(instruction, CLAMP) ? count & 31 : count > 32 ? 32 : count);
}

static uint64_t evaluate_bits(const rf_instruction *instruction, inputs in) {
    uint64_t joined = in.b << 32 | in.a;
    uint64_t top = bit_length(in.is_signed && in.a >> 63 ? ~in.a : in.a);
    uint32_t length = (uint32_t)((instruction->opcode == RF_OP_BFI ? in.d : in.c) & 0xFF);
    uint64_t field = (in.c & 0xFF) < 64 ? rf_low_bits(length) << (in.c & 0xFF) : 0;
    switch (instruction->opcode) {
    case RF_OP_SHF:
        return RF_HAS(instruction, LEFT) ? joined << count_of(instruction, in.c) >> 32
                                         : joined >> count_of(instruction, in.c);
    case RF_OP_BFE:
        return length == 0 ? 0
                           : extend(shift_right(in.a, in.b & 0xFF, in.is_signed),
                                    length > 64 ? 64 : length, in.is_signed);
    case RF_OP_BFI:
        return (in.b & ~field) | (in.a << (in.c & 63) & field);
    case RF_OP_BFIND:
        return top > 0 && RF_HAS(instruction, SHIFTAMT) ? in.bits - top : top - 1;
    case RF_OP_BMSK:
        return rf_low_bits(count_of(instruction, in.b)) << count_of(instruction, in.a);
    case RF_OP_SZEXT:
        length = count_of(instruction, in.b);
        return length == 0 ? 0 : extend(in.a, length, in.is_signed);
    case RF_OP_BREV:
        return reversed(in);
    case RF_OP_POPC:
        return (uint64_t)__builtin_popcountll(in.a);
    case RF_OP_CLZ:
        return in.bits - bit_length(in.a);
    case RF_OP_PRMT:
        return permute(in);
    default:
        return look_up(in);
    }
}

static uint64_t evaluate_lane(const rf_instruction *instruction, inputs in) {
    switch (instruction->opcode) {
    case RF_OP_MUL:
    case RF_OP_MUL24:
    case RF_OP_MAD:
    case RF_OP_MAD24:
        return product(instruction, in) + in.c;
    case RF_OP_DIV:
        return quotient(in);
    case RF_OP_REM:
        return in.a - quotient(in) * in.b;
    case RF_OP_ABS:
        return in.a >> 63 ? 0 - in.a : in.a;
    case RF_OP_MIN:
        return less(in.a, in.b, in.is_signed) ? in.a : in.b;
    case RF_OP_MAX:
        return less(in.a, in.b, in.is_signed) ? in.b : in.a;
    case RF_OP_SAD:
        return in.c + (less(in.a, in.b, in.is_signed) ? in.b - in.a : in.a - in.b);
    case RF_OP_CNOT:
        return in.a == 0;
    default:
        return evaluate_bits(instruction, in);
    }
}

/* add.cc, subc, madc and the like. The carry in, if any, is the last input. */
static void evaluate_carrying(const rf_execution *e, rf_lanes *result, uint32_t bits) {
    const rf_instruction *instruction = e->instruction;
    rf_opcode opcode = instruction->opcode;
    bool multiplies = opcode == RF_OP_MAD || opcode == RF_OP_MADC;
    bool subtracts = opcode == RF_OP_SUB || opcode == RF_OP_SUBC;
    bool is_signed = instruction->type.kind == RF_SIGNED;
    uint64_t width = rf_low_bits(bits);
    rf_lanes carry = {.taint = result->taint};
    memset(result->of, 0, sizeof result->of);
    RF_EACH_LANE(lane, e->mask) {
        inputs in = {extend(rf_source(e, 0)->of[lane], bits, is_signed),
                     extend(rf_source(e, 1)->of[lane], bits, is_signed), .bits = bits,
                     .is_signed = is_signed};
        uint64_t a = (multiplies ? product(instruction, in) : in.a) & width;
        uint64_t b = (multiplies ? rf_source(e, 2)->of[lane] : in.b) & width;
        uint64_t c = rf_source(e, multiplies ? 3 : 2)->of[lane] & 1;
        uint64_t sum = (subtracts ? a - b - c : a + b + c) & width;
        result->of[lane] = sum;
        carry.of[lane] = subtracts ? a < b || (c && a == b) : sum < a || (c && sum == a);
    }
    rf_write(e, 1, &carry);
}

#define EACH(expression) \
    RF_UNROLLED \
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++) \
        out[i] = (expression); \
    return true

/* The commonest instructions, each a loop that the compiler can vectorise. */
static __attribute__((noinline)) bool evaluate_common(const rf_execution *e, uint64_t *restrict out,
                                                      uint32_t bits) {
    const rf_instruction *instruction = e->instruction;
    const uint64_t *restrict a = rf_source(e, 0)->of;
    const uint64_t *restrict b = rf_source(e, 1)->of;
    const uint64_t *restrict c = rf_source(e, 2)->of;
    uint64_t width = rf_low_bits(bits);
    uint64_t sign = instruction->type.kind == RF_SIGNED ? UINT64_C(1) << (bits - 1) : 0;
    uint64_t count = b[0];
    bool by_literal = count < bits && rf_is_literal(e->machine->program,
                                                    rf_input(e->machine->program, instruction, 1));
    uint64_t window =
        RF_HAS(instruction, TO) ? 0 - rf_window(instruction->space) : rf_window(instruction->space);
    switch (instruction->opcode) {
    case RF_OP_MOV:
        EACH(a[i] + (uint64_t)instruction->offsets[0]);
    case RF_OP_CVTA:
        EACH(a[i] + window + (uint64_t)instruction->offsets[0]);
    case RF_OP_ISSPACEP:
        EACH(rf_space_at(a[i]) == instruction->space);
    case RF_OP_ADD:
        EACH(a[i] + b[i]);
    case RF_OP_SUB:
        EACH(a[i] - b[i]);
    case RF_OP_NEG:
        EACH(0 - a[i]);
    case RF_OP_AND:
        EACH(a[i] & b[i]);
    case RF_OP_OR:
        EACH(a[i] | b[i]);
    case RF_OP_XOR:
        EACH(a[i] ^ b[i]);
    case RF_OP_NOT:
        EACH(~a[i]);
    case RF_OP_SHL:
        if (by_literal) {
            EACH(a[i] << count);
        }
        EACH(b[i] < 64 ? a[i] << b[i] : 0);
    case RF_OP_SHR:
        if (by_literal) {
            EACH((((a[i] & width) ^ sign) >> count) - (sign >> count));
        }
        EACH(shift_right(((a[i] & width) ^ sign) - sign, b[i], sign != 0));
    case RF_OP_MUL:
    case RF_OP_MAD:
        if (RF_HAS(instruction, HI))
            return false;
        if (bits == 32 && !RF_HAS(instruction, WIDE)) {
            EACH((uint64_t)(uint32_t)a[i] * (uint32_t)b[i] + c[i]);
        }
        EACH((((a[i] & width) ^ sign) - sign) * (((b[i] & width) ^ sign) - sign) + c[i]);
    default:
        return false;
    }
}

/* add, min and max of two 16-bit integers. */
static void evaluate_halves(const rf_execution *e, rf_lanes *result) {
    bool is_signed = e->instruction->type.kind == RF_SIGNED;
    memset(result->of, 0, sizeof result->of);
    for (uint32_t i = 0; i < 2 * RF_WARP_SIZE; i++) {
        uint32_t shift = i % 2 * 16;
        inputs in = {extend(rf_source(e, 0)->of[i / 2] >> shift, 16, is_signed),
                     extend(rf_source(e, 1)->of[i / 2] >> shift, 16, is_signed), .bits = 16,
                     .is_signed = is_signed};
        uint64_t half =
            e->instruction->opcode == RF_OP_ADD ? in.a + in.b : evaluate_lane(e->instruction, in);
        result->of[i / 2] |= (half & UINT16_MAX) << shift;
    }
    e->machine->work += 4;
}

static void evaluate_integer(const rf_execution *e, rf_lanes *result) {
    const rf_instruction *instruction = e->instruction;
    rf_opcode opcode = instruction->opcode;
    uint32_t bits = instruction->type.bits > 64 ? 64 : instruction->type.bits;
    bool is_signed = instruction->type.kind == RF_SIGNED;
    if (RF_HAS(instruction, CC) || (opcode >= RF_OP_ADDC && opcode <= RF_OP_MADC)) {
        evaluate_carrying(e, result, bits);
        return;
    }
    if (instruction->type.parts == 2) {
        evaluate_halves(e, result);
        return;
    }
    if (evaluate_common(e, result->of, bits))
        return;
    const rf_lanes *in[] = {rf_source(e, 0), rf_source(e, 1), rf_source(e, 2), rf_source(e, 3)};
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
        result->of[i] =
            evaluate_lane(instruction, (inputs){extend(in[0]->of[i], bits, is_signed),
                                                extend(in[1]->of[i], bits, is_signed), in[2]->of[i],
                                                in[3]->of[i], bits, is_signed});
    e->machine->work += 4;
}

/* mov between a register and a vector of its parts. */
static void evaluate_packing(const rf_execution *e, rf_lanes *result) {
    const rf_instruction *instruction = e->instruction;
    uint32_t parts = instruction->inputs > 1 ? instruction->inputs : instruction->outputs;
    uint32_t bits = instruction->type.bits / parts;
    const rf_lanes whole = *rf_source(e, 0);
    memset(result->of, 0, sizeof result->of);
    for (uint32_t part = 0; part < parts && part * bits < 64; part++) {
        const uint64_t *source = rf_source(e, part)->of;
        for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
            result->of[i] = instruction->inputs > 1
                                ? result->of[i] | (source[i] & rf_low_bits(bits)) << part * bits
                                : whole.of[i] >> part * bits;
        if (instruction->inputs == 1 || part + 1 == parts)
            rf_write(e, instruction->inputs > 1 ? 0 : part, result);
    }
}

static void evaluate_selection(const rf_execution *e, rf_lanes *result) {
    const rf_instruction *instruction = e->instruction;
    const rf_lanes *in[] = {rf_source(e, 0), rf_source(e, 1), rf_source(e, 2)};
    uint32_t first = rf_truth(in[2], instruction->negated >> 2 & 1);
    for (uint32_t i = 0; instruction->opcode == RF_OP_SLCT && i < RF_WARP_SIZE; i++) {
        bool holds = rf_is_real(instruction->source_type)
                         ? rf_real_of(in[2]->of[i], instruction->source_type) >= 0
                         : rf_sign_extend(in[2]->of[i], 32) >= 0;
        first = (first & ~(1U << i)) | (uint32_t)holds << i;
    }
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
        result->of[i] = in[!rf_lane_active(first, i)]->of[i];
    result->taint = in[2]->taint | (in[0]->taint & rf_both_taints(first)) |
                    (in[1]->taint & rf_both_taints(~first));
}

static bool is_worked_out(const rf_instruction *instruction) {
    rf_type type = instruction->type;
    bool narrow = (rf_is_real(type) && type.bits < 16 * type.parts) ||
                  (rf_is_real(instruction->source_type) &&
                   instruction->source_type.bits < 16 * instruction->source_type.parts);
    return rf_family_of(instruction) == RF_ARITHMETIC && !RF_HAS(instruction, ODD_FORM) &&
           !narrow && type.bits <= 64 &&
           (rf_is_real(type) || type.parts == 1 || instruction->inputs == 2);
}

void rf_evaluate(const rf_execution *e) {
    const rf_instruction *instruction = e->instruction;
    rf_opcode opcode = instruction->opcode;
    rf_lanes result;
    result.taint = 0;
    if (!is_worked_out(instruction)) {
        /* A matrix product or a packed conversion is data, as a load is. */
        result =
            (rf_lanes){.taint = opcode == RF_OP_UNMODELLED ? RF_TAINT_UNMODELLED : RF_TAINT_LOADED};
        for (uint32_t i = 0; i < instruction->outputs; i++)
            rf_write(e, i, &result);
        e->machine->work += instruction->outputs;
        return;
    }
    for (uint32_t i = 0; i < instruction->inputs; i++)
        result.taint |= rf_source(e, i)->taint;
    if (opcode == RF_OP_SETP || opcode == RF_OP_SET || opcode == RF_OP_TESTP) {
        rf_evaluate_comparison(e, result.taint);
        return;
    }
    if (opcode == RF_OP_MOV && instruction->inputs + instruction->outputs > 2) {
        evaluate_packing(e, &result);
        return;
    }
    if (opcode == RF_OP_SELP || opcode == RF_OP_SLCT)
        evaluate_selection(e, &result);
    else if (opcode == RF_OP_CVT || (rf_is_real(instruction->type) && opcode != RF_OP_MOV))
        rf_evaluate_real(e, &result);
    else
        evaluate_integer(e, &result);
    rf_write(e, 0, &result);
}
