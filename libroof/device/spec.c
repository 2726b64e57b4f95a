#include "device/spec.h"

#include "base/names.h"

/* Far above any GPU, and low enough that no product of figures overflows. */
#define MOST_UNITS 65536.0
#define MOST_BYTES ((double)RF_SM_MAX_CAPACITY)
#define MOST_RATE 1e24

/* clang-format off */
#define AT(field) offsetof(roof_device, field)
#define TEXT(field, label, size) {#field, label, RF_SPEC_TEXT, ROOF_UNIT_NUMBER, AT(field), size}
#define NUMBER(field, label, unit, most) \
    {#field, label, RF_SPEC_NUMBER, ROOF_UNIT_##unit, AT(field), most}
#define LIMIT(field, label, unit, most) \
    {"limits." #field, label, RF_SPEC_LIMIT, ROOF_UNIT_##unit, AT(limits.field), most}
#define LANES(pipe, label) \
    {"lanes." #pipe, label, RF_SPEC_RATE, ROOF_UNIT_COUNT, AT(pipe##_lanes), MOST_UNITS}
#define RATE(group, unit, name, label, precision, pipe) \
    {#group "." name, label, RF_SPEC_RATE, ROOF_UNIT_##unit, \
     AT(group) + sizeof(double) * (RF_##precision * RF_PIPE_COUNT + RF_##pipe), MOST_RATE}
#define OTHER_RATES(group, unit) \
    RATE(group, unit, "bf16", "BF16", BF16, CUDA_CORES), \
    RATE(group, unit, "int8", "INT8", INT8, CUDA_CORES), \
    RATE(group, unit, "tensor_fp64", "FP64 tensor", FP64, TENSOR_CORES), \
    RATE(group, unit, "tensor_fp32", "FP32 tensor", FP32, TENSOR_CORES), \
    RATE(group, unit, "tensor_tf32", "TF32 tensor", TF32, TENSOR_CORES), \
    RATE(group, unit, "tensor_fp16", "FP16 tensor", FP16, TENSOR_CORES), \
    RATE(group, unit, "tensor_fp16_acc16", "FP16 tensor, FP16 sums", FP16, \
         TENSOR_CORES_FP16_ACCUMULATE), \
    RATE(group, unit, "tensor_bf16", "BF16 tensor", BF16, TENSOR_CORES), \
    RATE(group, unit, "tensor_fp8", "FP8 tensor", FP8, TENSOR_CORES), \
    RATE(group, unit, "tensor_fp8_acc16", "FP8 tensor, FP16 sums", FP8, \
         TENSOR_CORES_FP16_ACCUMULATE), \
    RATE(group, unit, "tensor_int8", "INT8 tensor", INT8, TENSOR_CORES), \
    RATE(group, unit, "tensor_fp4", "FP4 tensor", FP4, TENSOR_CORES)
#define CEILING_SPEC(id, key, unit, basis, meaning) \
    {key, meaning, RF_SPEC_CEILING, ROOF_UNIT_##unit, AT(ceilings[RF_##id]), MOST_RATE},
#define CEILING_INFO(id, key, unit, basis, meaning) \
    {key, ROOF_UNIT_##unit, RF_BASIS_##basis, meaning},

const rf_ceiling_info rf_ceilings[RF_CEILING_COUNT] = {RF_CEILINGS(CEILING_INFO)};

const rf_spec rf_specs[] = {
    TEXT(name, "Name", RF_NAME_SIZE),
    {"compute_capability", "Compute capability", RF_SPEC_VERSION, ROOF_UNIT_NUMBER,
     AT(compute_capability), 99},
    TEXT(architecture, "Architecture", RF_NAME_SIZE),
    TEXT(family, "Family", RF_NAME_SIZE),
    TEXT(source, "Source", RF_REMARK_SIZE),
    TEXT(note, "Note", RF_REMARK_SIZE),
    NUMBER(sms, "SMs", COUNT, MOST_UNITS),
    NUMBER(clock, "Clock", HERTZ, 1e12),
    NUMBER(tensor_clock, "Tensor clock", HERTZ, 1e12),
    NUMBER(memory_size, "Memory", BYTES, 1e18),
    NUMBER(memory_clock, "Memory clock", HERTZ, 1e12),
    NUMBER(memory_bus_bits, "Memory bus, bits", COUNT, 1e6),
    NUMBER(peak_bandwidth, "Peak bandwidth", BYTES_PER_SECOND, MOST_RATE),
    NUMBER(l2_size, "L2", BINARY_BYTES, 1e12),
    NUMBER(l2_fetch_size, "L2 fetch from DRAM", BINARY_BYTES, 4096),
    NUMBER(l1_size, "L1 per SM", BINARY_BYTES, MOST_BYTES),
    TEXT(link, "Host link", RF_NAME_SIZE),
    NUMBER(link_bandwidth, "Host link, one way", BYTES_PER_SECOND, MOST_RATE),
    TEXT(gpu_link, "GPU link", RF_NAME_SIZE),
    {"gpu_link_bandwidth", "GPU link, one way", RF_SPEC_RATE, ROOF_UNIT_BYTES_PER_SECOND,
     AT(gpu_link_bandwidth), MOST_RATE},
    NUMBER(gpu_link_gpus, "GPUs on the link", COUNT, MOST_UNITS),

    LIMIT(threads_per_block, "Threads per block", COUNT, RF_SM_MAX_BLOCK_WARPS * 32),
    LIMIT(threads_per_sm, "Threads per SM", COUNT, 8192),
    LIMIT(blocks_per_sm, "Blocks per SM", COUNT, 255),
    LIMIT(registers_per_sm, "Registers per SM", COUNT, 1048576),
    LIMIT(registers_per_block, "Registers per block", COUNT, 1048576),
    LIMIT(registers_per_thread, "Registers per thread", COUNT, RF_SM_MAX_REGISTERS),
    LIMIT(register_unit, "Register unit per warp", COUNT, MOST_UNITS),
    LIMIT(sub_partitions, "Sub-partitions", COUNT, 32),
    LIMIT(shared_per_sm, "Shared memory per SM", BINARY_BYTES, MOST_BYTES),
    LIMIT(shared_per_block, "Shared memory per block", BINARY_BYTES, MOST_BYTES),
    LIMIT(shared_reserved, "Reserved per block", BINARY_BYTES, MOST_BYTES),
    LIMIT(shared_per_block_opt_in, "Per block, with opt-in", BINARY_BYTES, MOST_BYTES),
    LIMIT(shared_unit, "Shared memory unit", BINARY_BYTES, MOST_UNITS),
    {"limits.carveouts", "Carveouts", RF_SPEC_CARVEOUTS, ROOF_UNIT_BINARY_BYTES,
     AT(limits.carveouts), MOST_BYTES},
    LIMIT(barriers_per_sm, "Barriers per SM", COUNT, MOST_UNITS),

    LANES(fp64, "FP64"),
    LANES(fp32, "FP32"),
    LANES(fp16, "FP16"),
    LANES(int32, "INT32"),
    LANES(sfu, "Special functions"),
    OTHER_RATES(flops_per_cycle, FLOPS),

    RATE(peak_flops, FLOPS_PER_SECOND, "fp64", "FP64", FP64, CUDA_CORES),
    RATE(peak_flops, FLOPS_PER_SECOND, "fp32", "FP32", FP32, CUDA_CORES),
    RATE(peak_flops, FLOPS_PER_SECOND, "fp16", "FP16", FP16, CUDA_CORES),
    OTHER_RATES(peak_flops, FLOPS_PER_SECOND),
    {"peak_flops", "Peak for every precision", RF_SPEC_NUMBER, ROOF_UNIT_FLOPS_PER_SECOND,
     AT(given_peak_flops), MOST_RATE},

    TEXT(ceiling_source, "Source of the ceilings", RF_REMARK_SIZE),
    RF_CEILINGS(CEILING_SPEC)
};
/* clang-format on */

const size_t rf_spec_count = RF_COUNT(rf_specs);

const rf_spec *rf_spec_find_after(const rf_spec *last, rf_str key) {
    for (const rf_spec *spec = last; key.length && spec < rf_specs + rf_spec_count; spec++)
        if (spec->key[0] == key.data[0] && rf_str_equals(key, spec->key))
            return spec;
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++)
        if (rf_name_matches(key, rf_str_of(spec->key)))
            return spec;
    return NULL;
}

const rf_spec *rf_spec_find(rf_str key) {
    return rf_spec_find_after(rf_specs, key);
}

roof_status rf_spec_unknown(const char *key, roof_error *error) {
    static const char *const OTHER_KEYS[] = {"format",     "extends",  "aliases",
                                             "cuda_names", "measured", "assumed"};
    static const char *const DRAM_KEYS[] = {"bandwidth", "memory_bandwidth", "mem_bandwidth",
                                            "hbm_bandwidth", NULL};
    rf_nearest nearest = {.typed = rf_str_of(key)};
    /* By spelling, "bandwidth" is nearer to "l2_bandwidth". */
    if (rf_name_index(nearest.typed, DRAM_KEYS) != RF_NOT_FOUND)
        return rf_fail(error, "unknown key '%s'; did you mean 'peak_bandwidth'?", key);
    for (size_t i = 0; i < RF_COUNT(OTHER_KEYS); i++)
        rf_nearest_offer(&nearest, OTHER_KEYS[i]);
    for (size_t i = 0; i < rf_spec_count; i++) {
        const char *dot = strchr(rf_specs[i].key, '.');
        if (dot && rf_name_matches(nearest.typed, rf_str_of(dot + 1)) &&
            !rf_str_starts(rf_str_of(rf_specs[i].key), "lanes") &&
            !rf_str_starts(rf_str_of(rf_specs[i].key), "flops_per_cycle"))
            return rf_fail(error, "'%s' belongs, indented, under '%.*s:'", key,
                           (int)(dot - rf_specs[i].key), rf_specs[i].key);
        rf_nearest_offer(&nearest, rf_specs[i].key);
    }
    if (nearest.best)
        return rf_fail(error, "unknown key '%s'; did you mean '%s'?", key, nearest.best);
    return rf_fail(error,
                   "unknown key '%s'; the common ones are name, extends, sms, clock, peak_flops "
                   "and peak_bandwidth",
                   key);
}

double rf_spec_number(const roof_device *device, const rf_spec *spec) {
    const void *field = rf_spec_field(device, spec);
    switch (spec->kind) {
    case RF_SPEC_NUMBER:
    case RF_SPEC_RATE:
        return *(const double *)field;
    case RF_SPEC_CEILING:
        return ((const rf_ceiling *)field)->value;
    case RF_SPEC_LIMIT:
    case RF_SPEC_VERSION: {
        int32_t value = *(const int32_t *)field;
        return value < 0 ? NAN : value / (spec->kind == RF_SPEC_VERSION ? 10.0 : 1.0);
    }
    default:
        return NAN;
    }
}

double roof_device_figure(const roof_device *device, const char *key) {
    const rf_spec *spec = device && key ? rf_spec_find(rf_str_of(key)) : NULL;
    return spec ? rf_spec_number(device, spec) : ROOF_UNKNOWN;
}

const char *roof_device_figure_key(size_t index) {
    for (size_t i = 0; i < rf_spec_count; i++)
        if (rf_specs[i].kind != RF_SPEC_TEXT && rf_specs[i].kind != RF_SPEC_CARVEOUTS && !index--)
            return rf_specs[i].key;
    return NULL;
}

rf_short_text rf_compute_capability_show(int32_t compute_capability) {
    rf_short_text shown;
    rf_format(shown.text, sizeof shown.text, "%d.%d", compute_capability / 10,
              compute_capability % 10);
    return shown;
}
