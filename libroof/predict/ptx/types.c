#include "predict/ptx/types.h"

#include "base/error.h"

static const struct {
    const char *name;
    rf_type type;
} types[] = {
    {"b32", {RF_BITS, 32, 1}},         {"u32", {RF_UNSIGNED, 32, 1}},
    {"s32", {RF_SIGNED, 32, 1}},       {"f32", {RF_FLOAT, 32, 1}},
    {"b64", {RF_BITS, 64, 1}},         {"u64", {RF_UNSIGNED, 64, 1}},
    {"s64", {RF_SIGNED, 64, 1}},       {"f64", {RF_FLOAT, 64, 1}},
    {"b16", {RF_BITS, 16, 1}},         {"u16", {RF_UNSIGNED, 16, 1}},
    {"s16", {RF_SIGNED, 16, 1}},       {"f16", {RF_FLOAT, 16, 1}},
    {"b8", {RF_BITS, 8, 1}},           {"u8", {RF_UNSIGNED, 8, 1}},
    {"s8", {RF_SIGNED, 8, 1}},         {"pred", {RF_PREDICATE, 1, 1}},
    {"b128", {RF_BITS, 128, 1}},       {"b1", {RF_BITS, 1, 1}},
    {"u4", {RF_UNSIGNED, 4, 1}},       {"s4", {RF_SIGNED, 4, 1}},
    {"u16x2", {RF_UNSIGNED, 32, 2}},   {"s16x2", {RF_SIGNED, 32, 2}},
    {"f16x2", {RF_FLOAT, 32, 2}},      {"f32x2", {RF_FLOAT, 64, 2}},
    {"bf16", {RF_BRAIN_FLOAT, 16, 1}}, {"bf16x2", {RF_BRAIN_FLOAT, 32, 2}},
    {"tf32", {RF_BRAIN_FLOAT, 32, 1}}, {"e2m1", {RF_FLOAT, 4, 1}},
    {"e4m3", {RF_FLOAT, 8, 1}},        {"e5m2", {RF_FLOAT, 8, 1}},
    {"e4m3x2", {RF_FLOAT, 16, 2}},     {"e5m2x2", {RF_FLOAT, 16, 2}},
    {"e2m1x2", {RF_FLOAT, 8, 2}},      {"e2m3x2", {RF_FLOAT, 16, 2}},
    {"e3m2x2", {RF_FLOAT, 16, 2}},     {"ue8m0x2", {RF_FLOAT, 16, 2}},
    {"e2m3", {RF_FLOAT, 8, 1}},        {"e3m2", {RF_FLOAT, 8, 1}},
    {"e4m3x4", {RF_FLOAT, 32, 4}},     {"e5m2x4", {RF_FLOAT, 32, 4}},
    {"e2m3x4", {RF_FLOAT, 32, 4}},     {"e3m2x4", {RF_FLOAT, 32, 4}},
    {"e2m1x4", {RF_FLOAT, 16, 4}},     {"texref", {RF_BITS, 64, 1}},
    {"samplerref", {RF_BITS, 64, 1}},  {"surfref", {RF_BITS, 64, 1}},
};

rf_type rf_type_named(rf_str name) {
    for (size_t i = 0; name.length > 0 && i < RF_COUNT(types); i++)
        if (name.data[0] == types[i].name[0] && rf_str_equals(name, types[i].name))
            return types[i].type;
    return (rf_type){RF_NO_TYPE, 0, 0};
}

rf_space rf_space_named(rf_str name) {
    static const char *const names[] = {[RF_SHARED] = "shared",
                                        [RF_LOCAL] = "local",
                                        [RF_CONSTANT] = "const",
                                        [RF_PARAMETER] = "param",
                                        [RF_GLOBAL] = "global"};
    name = rf_str_head(name, rf_str_find(name, "::"));
    for (size_t i = 0; i < RF_COUNT(names); i++)
        if (names[i] && rf_str_equals(name, names[i]))
            return (rf_space)i;
    return RF_GENERIC;
}

static double single_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t single_bits(double value) {
    float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

static double half_of(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31  ? (fraction > 0 ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(1024 + fraction, exponent - 25);
    return bits & 0x8000 ? -size : size;
}

static uint64_t half_bits(double value) {
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (!(size < 65520))
        return sign | (isnan(value) ? 0x7FFF : 0x7C00);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign | (((uint64_t)(exponent + 14) << 10) + (uint64_t)rint(ldexp(size, 10 - exponent)));
}

double rf_real_of(uint64_t bits, rf_type type) {
    double value;
    switch (type.parts > 1 ? type.bits / type.parts : type.bits) {
    case 64:
        memcpy(&value, &bits, sizeof value);
        return value;
    case 32:
        return single_of((uint32_t)bits);
    default:
        return type.kind == RF_BRAIN_FLOAT ? single_of((uint32_t)bits << 16) : half_of(bits);
    }
}

uint64_t rf_real_bits(double value, rf_type type) {
    uint64_t bits;
    switch (type.parts > 1 ? type.bits / type.parts : type.bits) {
    case 64:
        memcpy(&bits, &value, sizeof bits);
        return bits;
    case 32:
        return single_bits(value);
    default:
        if (type.kind != RF_BRAIN_FLOAT)
            return half_bits(value);
        bits = single_bits(value);
        return isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
}
