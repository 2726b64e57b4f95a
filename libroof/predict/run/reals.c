/* Floating-point instructions, conversions and comparisons. Results are rounded to nearest, and
 * the approximate functions are exact, which matters only to a branch on the last bit. */
#include "predict/run/machine.h"

static double evaluate_lane(rf_opcode opcode, double a, double b, double c) {
    static double (*const functions[RF_OPCODE_COUNT])(double) = {
        [RF_OP_ABS] = fabs, [RF_OP_SQRT] = sqrt, [RF_OP_SIN] = sin,   [RF_OP_COS] = cos,
        [RF_OP_LG2] = log2, [RF_OP_EX2] = exp2,  [RF_OP_TANH] = tanh,
    };
    switch (opcode) {
    case RF_OP_ADD:
        return a + b;
    case RF_OP_SUB:
        return a - b;
    case RF_OP_MUL:
        return a * b;
    case RF_OP_FMA:
    case RF_OP_MAD:
        return a * b + c;
    case RF_OP_DIV:
        return a / b;
    case RF_OP_NEG:
        return -a;
    case RF_OP_MIN:
        return fmin(a, b);
    case RF_OP_MAX:
        return fmax(a, b);
    case RF_OP_RCP:
        return 1 / a;
    case RF_OP_RSQRT:
        return 1 / sqrt(a);
    case RF_OP_COPYSIGN:
        return copysign(b, a);
    default:
        return functions[opcode] ? functions[opcode](a) : NAN;
    }
}

static double saturated(const rf_instruction *instruction, double value) {
    return RF_HAS(instruction, SAT) ? fmin(fmax(value, 0), 1) : value;
}

static double rounded(const rf_instruction *instruction, double value) {
    return RF_HAS(instruction, RNI)   ? rint(value)
           : RF_HAS(instruction, RZI) ? trunc(value)
           : RF_HAS(instruction, RMI) ? floor(value)
           : RF_HAS(instruction, RPI) ? ceil(value)
                                      : value;
}

/* The nearest value of an integer type; 0 for NaN. */
static uint64_t clamped(double value, rf_type type) {
    uint32_t bits = type.kind == RF_SIGNED ? type.bits - 1U : type.bits;
    double limit = ldexp(1, (int)bits);
    if (value >= limit)
        return rf_low_bits(bits);
    if (value > 0)
        return (uint64_t)value;
    return value < 0 && type.kind == RF_SIGNED ? (uint64_t)(int64_t)fmax(value, -limit) : 0;
}

static uint64_t extended(uint64_t bits, rf_type type) {
    uint32_t width = type.bits > 64 ? 64 : type.bits;
    return type.kind == RF_SIGNED ? (uint64_t)rf_sign_extend(bits, width)
                                  : bits & rf_low_bits(width);
}

static uint64_t convert(const rf_instruction *instruction, uint64_t bits) {
    rf_type from = instruction->source_type;
    double value = rf_is_real(from)         ? rounded(instruction, rf_real_of(bits, from))
                   : from.kind == RF_SIGNED ? (double)(int64_t)extended(bits, from)
                                            : (double)extended(bits, from);
    /* NaN converts to 0, but to the top bit alone where either side has 64 bits. */
    if (isnan(value) && !rf_is_real(instruction->type) &&
        (from.bits == 64 || instruction->type.bits == 64))
        return extended(UINT64_C(1) << (instruction->type.bits - 1), instruction->type);
    if (RF_HAS(instruction, FINITE) && rf_is_real(instruction->type) && !isnan(value)) {
        uint64_t infinity = rf_real_bits(INFINITY, instruction->type);
        double most = rf_real_of(infinity - 1, instruction->type);
        value = fmin(fmax(value, -most), most);
    }
    return rf_is_real(instruction->type)
               ? rf_real_bits(saturated(instruction, value), instruction->type)
               : clamped(value, instruction->type);
}

static void evaluate_conversion(const rf_execution *e, rf_lanes *result) {
    const rf_instruction *instruction = e->instruction;
    rf_type to = instruction->type;
    rf_type from = instruction->source_type;
    const uint64_t *a = rf_source(e, 0)->of;
    const uint64_t *b = rf_source(e, 1)->of;
    if (!rf_is_real(to) && !rf_is_real(from) && !RF_HAS(instruction, SAT)) {
        for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
            result->of[i] = extended(extended(a[i], from), to);
        return;
    }
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++) {
        result->of[i] = convert(instruction, a[i]);
        if (to.parts == 2)
            result->of[i] = result->of[i] << to.bits / 2 | convert(instruction, b[i]);
    }
    e->machine->work += 8;
}

static float single(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

/* Sums and products of floats, which are most of what decides a branch. */
static bool evaluate_singles(const rf_execution *e, const uint64_t *const in[3],
                             uint64_t *restrict out) {
    const rf_instruction *instruction = e->instruction;
    rf_opcode opcode = instruction->opcode;
    if (instruction->type.kind != RF_FLOAT || instruction->type.bits != 32 ||
        instruction->type.parts != 1 || instruction->source_type.bits != 32 || opcode < RF_OP_ADD ||
        opcode > RF_OP_FMA || RF_HAS(instruction, SAT))
        return false;
    bool sums = opcode == RF_OP_ADD || opcode == RF_OP_SUB;
    double sign = opcode == RF_OP_SUB ? -1 : 1;
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++) {
        double a = single(in[0][i]);
        double b = single(in[1][i]);
        float value = (float)(sums                  ? a + sign * b
                              : opcode == RF_OP_MUL ? a * b
                                                    : a * b + single(in[2][i]));
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        out[i] = bits;
    }
    e->machine->work++;
    return true;
}

void rf_evaluate_real(const rf_execution *e, rf_lanes *result) {
    const rf_instruction *instruction = e->instruction;
    rf_type type = instruction->type;
    if (instruction->opcode == RF_OP_CVT) {
        evaluate_conversion(e, result);
        return;
    }
    const uint64_t *in[] = {rf_source(e, 0)->of, rf_source(e, 1)->of, rf_source(e, 2)->of};
    if (evaluate_singles(e, in, result->of))
        return;
    /* The product of two doubles does not fit one, so only a real fma() keeps it whole. */
    bool fused = instruction->opcode == RF_OP_FMA && type.bits == 64;
    memset(result->of, 0, sizeof result->of);
    for (uint32_t shift = 0; shift < type.bits; shift += (uint32_t)type.bits / type.parts) {
        RF_EACH_LANE(i, e->mask) {
            /* In add.f32.f16 and fma.f32.f16, all inputs but the last are of the second type. */
            double a = rf_real_of(in[0][i] >> shift, instruction->source_type);
            double b = rf_real_of(in[1][i] >> shift,
                                  instruction->inputs > 2 ? instruction->source_type : type);
            double c = rf_real_of(in[2][i] >> shift, type);
            double value = fused ? fma(a, b, c) : evaluate_lane(instruction->opcode, a, b, c);
            result->of[i] |= rf_real_bits(saturated(instruction, value), type) << shift;
        }
        e->machine->work += __builtin_popcount(e->mask) / 4.0;
    }
}

static uint32_t compare_reals(const rf_execution *e, rf_type type) {
    const uint64_t *left = rf_source(e, 0)->of;
    const uint64_t *right = rf_source(e, 1)->of;
    bool is_single = type.bits == 32 && type.parts == 1;
    uint32_t holds = 0;
    RF_EACH_LANE(i, e->mask) {
        double a = is_single ? single(left[i]) : rf_real_of(left[i], type);
        double b = is_single ? single(right[i]) : rf_real_of(right[i], type);
        uint64_t outcome = a < b    ? RF_SUFFIX(LESS)
                           : a > b  ? RF_SUFFIX(GREATER)
                           : a == b ? RF_SUFFIX(EQUAL)
                                    : RF_SUFFIX(UNORDERED);
        if (!isnan(a))
            outcome |= isinf(a) ? RF_SUFFIX(INFINITE) : RF_SUFFIX(FINITE);
        holds |= (uint32_t)((e->instruction->suffixes & outcome) != 0) << i;
    }
    e->machine->work += __builtin_popcount(e->mask) / 8.0;
    return holds;
}

/* All ones if a < b: the borrow of a - b, which any vector unit can find. */
static uint64_t below(uint64_t a, uint64_t b) {
    return 0 - (((~a & b) | ((~a | b) & (a - b))) >> 63);
}

static uint32_t compare_integers(const rf_execution *e, rf_type type) {
    const uint64_t *left = rf_source(e, 0)->of;
    const uint64_t *right = rf_source(e, 1)->of;
    uint32_t bits = type.bits > 64 ? 64 : type.bits;
    uint64_t width = rf_low_bits(bits);
    uint64_t sign = type.kind == RF_SIGNED ? UINT64_C(1) << (bits - 1) : 0;
    uint64_t less = 0;
    uint64_t greater = 0;
    RF_UNROLLED
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++) {
        uint64_t a = (left[i] & width) ^ sign;
        uint64_t b = (right[i] & width) ^ sign;
        less |= below(a, b) & rf_lane_bits[i];
        greater |= below(b, a) & rf_lane_bits[i];
    }
    e->machine->work++;
    return (uint32_t)((RF_HAS(e->instruction, LESS) ? less : 0) |
                      (RF_HAS(e->instruction, GREATER) ? greater : 0) |
                      (RF_HAS(e->instruction, EQUAL) ? ~(less | greater) : 0));
}

void rf_evaluate_comparison(const rf_execution *e, uint64_t taint) {
    const rf_instruction *instruction = e->instruction;
    rf_type type = instruction->source_type;
    uint32_t holds = rf_is_real(type) ? compare_reals(e, type) : compare_integers(e, type);
    uint32_t other =
        instruction->inputs > 2 ? rf_truth(rf_source(e, 2), instruction->negated >> 2 & 1) : 0;
    uint64_t truth = instruction->opcode != RF_OP_SET ? 1
                     : rf_is_real(instruction->type)  ? rf_real_bits(1, instruction->type)
                                                      : UINT64_MAX;
    rf_lanes result;
    result.taint = taint;
    for (uint32_t output = 0; output < instruction->outputs && output < 2; output++) {
        uint32_t lanes = output == 0 ? holds : ~holds;
        lanes = RF_HAS(instruction, AND)  ? lanes & other
                : RF_HAS(instruction, OR) ? lanes | other
                                          : lanes ^ other;
        RF_UNROLLED
        for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
            result.of[i] = (0 - ((0 - (lanes & rf_lane_bits[i])) >> 63)) & truth;
        rf_write(e, output, &result);
    }
}
