#include "device/precision.h"

#include "base/names.h"

const rf_precision_info rf_precisions[RF_PRECISION_COUNT] = {
    {"FP64", 8}, {"FP32", 4}, {"TF32", 4},  {"FP16", 2},
    {"BF16", 2}, {"FP8", 1},  {"FP4", 0.5}, {"INT8", 1},
};

const char *const rf_precision_names[RF_PRECISION_COUNT + 1] = {
    "fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp4", "int8", NULL,
};

static const char *const OTHER_NAMES[RF_PRECISION_COUNT][7] = {
    [RF_FP64] = {"double", "float64", "f64"},
    [RF_FP32] = {"float", "single", "float32", "f32"},
    [RF_FP16] = {"half", "float16", "f16"},
    [RF_BF16] = {"bfloat16"},
    [RF_FP8] = {"float8", "e4m3", "e5m2", "f8", "float8_e4m3fn", "float8_e5m2"},
    [RF_FP4] = {"nvfp4", "mxfp4", "e2m1"},
    [RF_INT8] = {"i8", "s8"},
};

roof_status rf_precision_parse(const char *name, rf_precision *precision, roof_error *error) {
    *precision = RF_FP32;
    if (!name)
        return ROOF_OK;
    rf_str typed = rf_str_of(name);
    rf_str_take(&typed, "torch.");
    for (rf_precision p = 0; p < RF_PRECISION_COUNT; p++) {
        if (rf_name_matches(typed, rf_str_of(rf_precision_names[p])) ||
            rf_name_index(typed, OTHER_NAMES[p]) != RF_NOT_FOUND) {
            *precision = p;
            return ROOF_OK;
        }
    }
    return rf_fail_unknown(error, "precision", name, rf_precision_names);
}
