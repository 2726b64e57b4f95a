/* How a checkpoint stores its weights and its cache: dtype and quantization_config. */
#include "base/names.h"
#include "model/builder.h"

/* A group of integers has a 16-bit scale and a zero point of their own width. */
#define GROUPED(bits, group) (((bits) + (16.0 + (bits)) / (group)) / 8)

static const rf_number_format INT4 = {"int4", "INT4", GROUPED(4, 128), RF_BF16},
                              MXFP4 = {"mxfp4", "MXFP4", 0.5 + 1.0 / 32, RF_FP4},
                              NVFP4 = {"fp4", "FP4", 0.5 + 1.0 / 16, RF_FP4};

static rf_number_format format_of(rf_precision precision) {
    if (precision == RF_FP4)
        return NVFP4;
    return (rf_number_format){rf_precision_names[precision], rf_precisions[precision].label,
                              rf_precisions[precision].bytes, precision};
}

roof_status rf_number_format_parse(const char *name, rf_number_format *format, roof_error *error) {
    static const char *const names[] = {"int4", "mxfp4", "fp4",  "fp8",  "int8", "bf16",
                                        "fp16", "tf32",  "fp32", "fp64", NULL};
    static const char *const kinds_of_fp8[] = {"fp8_e4m3", "fp8_e5m2", NULL};
    if (rf_name_index(rf_str_of(name), kinds_of_fp8) != RF_NOT_FOUND)
        name = "fp8";
    size_t index = rf_name_index(rf_str_of(name), names);
    rf_precision precision = RF_BF16;
    if (index > 1 && rf_precision_parse(name, &precision, NULL) != ROOF_OK)
        return rf_fail_unknown(error, "format", name, names);
    *format = index == 0 ? INT4 : index == 1 ? MXFP4 : format_of(precision);
    return ROOF_OK;
}

static bool has_any(const char *text, const char *const *words) {
    while (*words && rf_str_find_nocase(rf_str_of(text), *words) == RF_NOT_FOUND)
        words++;
    return *words != NULL;
}
#define HAS(text, ...) has_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* Integers that are widened before they are multiplied. */
static rf_number_format integers(double bits, double group) {
    static const char *const names[][2] = {{"int1", "INT1"}, {"int2", "INT2"}, {"int3", "INT3"},
                                           {"int4", "INT4"}, {"int5", "INT5"}, {"int6", "INT6"},
                                           {"int7", "INT7"}, {"int8", "INT8"}};
    if (!(bits >= 1 && bits <= 8 && bits == floor(bits)))
        return (rf_number_format){0};
    const char *const *name = names[(size_t)bits - 1];
    return (rf_number_format){name[0], name[1], group >= 1 ? GROUPED(bits, group) : bits / 8,
                              RF_BF16};
}

/* One of the config_groups of compressed-tensors. */
static rf_number_format format_of_group(const rf_json *group) {
    const rf_json *weights = rf_json_get(group, "weights");
    const char *type = rf_json_string(weights, "type");
    double bits = rf_json_number(weights, "num_bits"), size = rf_json_number(weights, "group_size");
    rf_number_format format = integers(bits, size);
    if (type && HAS(type, "float") && (bits == 4 || bits == 8))
        format = bits == 8 ? format_of(RF_FP8) : size == 32 ? MXFP4 : NVFP4;
    else if (bits == 8)
        format.arithmetic = RF_INT8;
    if (isnan(rf_json_number(rf_json_get(group, "input_activations"), "num_bits")))
        format.arithmetic = RF_BF16;
    return format;
}

/* Its name is NULL if the scheme is not understood. */
static rf_number_format quantised_format(const rf_json *scheme) {
    const rf_json *groups = rf_json_get(scheme, "config_groups");
    if (groups && groups->first) {
        rf_number_format format = format_of_group(groups->first);
        for (const rf_json *group = groups->first->next; group; group = group->next)
            if (format_of_group(group).bytes != format.bytes)
                return (rf_number_format){0};
        return format;
    }
    /* bitsandbytes scales blocks of 64 by an FP32, or by a byte with double quantisation. */
    if (rf_json_is_true(scheme, "load_in_4bit"))
        return (rf_number_format){
            "int4", "4-bit",
            0.5 + (rf_json_is_true(scheme, "bnb_4bit_use_double_quant") ? 1 : 4) / 64.0, RF_BF16};
    if (rf_json_is_true(scheme, "load_in_8bit"))
        return format_of(RF_INT8);
    double bits = fmax(rf_json_number(scheme, "bits"), rf_json_number(scheme, "w_bit"));
    const char *method = rf_json_string(scheme, "quant_algo");
    method = method ? method : rf_json_string(scheme, "quant_method");
    method = method ? method : "";
    if (HAS(method, "fp4"))
        return HAS(method, "mxfp4") ? MXFP4 : NVFP4;
    if (HAS(method, "int4", "w4a"))
        bits = 4;
    else if (HAS(method, "fp8", "int8", "w8a8"))
        return format_of(HAS(method, "fp8") ? RF_FP8 : RF_INT8);
    return integers(
        bits, fmax(rf_json_number(scheme, "group_size"), rf_json_number(scheme, "q_group_size")));
}

static unsigned both(rf_weight_module module) {
    return rf_spared_bit(module, false) | rf_spared_bit(module, true);
}

/* The matrices that a name, a glob or a regular expression stands for; false if that is not clear.
 * Matrices that run as one product go by the largest of them, so k_proj alone spares nothing. */
static bool spared_by(const char *name, unsigned *bits) {
    rf_str bare = rf_str_of(name);
    while (bare.length && strchr(".*$\\", bare.data[bare.length - 1]))
        bare.length--;
    *bits = 0;
    if (HAS(name, "vis", "audio", "multi_modal", "projector", "mtp", "embed", "norm", "router",
            "conv1d", "index", "e_score", "eh_proj", "in_proj_a", "in_proj_b", "latent", "A_log") ||
        HAS(name, "k_proj", "kv_a", "kv_b", "q_a_", "gate_proj", "dt_") ||
        (HAS(name, "v_proj") && !HAS(name, "qkv")) || rf_str_ends(bare, "gate"))
        return true;
    unsigned mlps = both(RF_MODULE_MLP) | both(RF_MODULE_SHARED) | both(RF_MODULE_EXPERTS);
    if (HAS(name, "lm_head", "output_layer"))
        *bits = both(RF_MODULE_HEAD);
    else if (HAS(name, "expert"))
        *bits = both(HAS(name, "shared") ? RF_MODULE_SHARED : RF_MODULE_EXPERTS);
    else if (HAS(name, "mlp", "feed_forward", "moe", "up_proj", "down_proj"))
        *bits = HAS(name, "proj") ? both(RF_MODULE_MLP) : mlps;
    else if (HAS(name, "attn", "attention", "mixer", "mamba", "q_proj", "o_proj"))
        *bits = both(RF_MODULE_MIXER);
    else if (HAS(name, "layers.") && bare.length && rf_is_digit(bare.data[bare.length - 1]))
        *bits = both(RF_MODULE_MIXER) | mlps;
    const unsigned ways_in = 0x5555, ways_out = 0xAAAA;
    bool in = HAS(name, "q_proj", "q_b_proj", "qkv", "in_proj", "up_proj");
    bool out = HAS(name, "o_proj", "out_proj", "down_proj");
    *bits &= in == out ? ways_in | ways_out : in ? ways_in : ways_out;
    return *bits != 0;
}

static void spare(rf_model_builder *builder, const char *name, rf_ledger *ledger) {
    unsigned bits;
    if (!spared_by(name, &bits))
        rf_ledger_gap(ledger, builder->config->input, 0, rf_str_of(name),
                      "modules that quantization_config spares are not recognised, and are counted "
                      "as quantised");
    const char *digits = strstr(name, "layers.");
    digits = digits ? digits + strlen("layers.") : "";
    size_t first = 0, end = RF_MAX_LAYERS;
    for (; rf_is_digit(*digits) && first < RF_MAX_LAYERS; digits++) {
        first = 10 * first + (size_t)(*digits - '0');
        end = first + 1;
    }
    for (size_t i = first; i < end && (double)i < builder->model->layers; i++)
        builder->spared[i] |= (uint16_t)bits;
}

/* The output matrix is quantised only where a scheme says so. */
static void read_spared(rf_model_builder *builder, const rf_json *scheme, rf_ledger *ledger) {
    static const char *const keys[] = {"modules_to_not_convert", "ignore", "ignored_layers",
                                       "exclude_modules", "llm_int8_skip_modules"};
    for (size_t i = 0; i < RF_COUNT(keys); i++) {
        const rf_json *list = rf_json_get(scheme, keys[i]);
        for (const rf_json *item = list ? list->first : NULL; item; item = item->next)
            spare(builder, item->text, ledger);
    }
    if (!rf_json_is_true(scheme, "lm_head") || RF_CFG(builder->config, TIED) > 0)
        builder->spared[0] |= (uint16_t)both(RF_MODULE_HEAD);
}

/* The language model's member, or else the whole model's. */
static const rf_json *find(const rf_config *config, const char *keys) {
    rf_config outer = *config;
    outer.text = config->root;
    const rf_json *member = rf_config_find(config, keys, NULL);
    member = member && member->kind != RF_JSON_NULL ? member : rf_config_find(&outer, keys, NULL);
    return member && member->kind != RF_JSON_NULL ? member : NULL;
}

static roof_status read_dtype(const rf_config *config, const char *keys, rf_precision *precision,
                              roof_error *error) {
    const rf_json *dtype = find(config, keys);
    if (!dtype || strcmp(dtype->text, "auto") == 0)
        return ROOF_OK;
    const char *name = dtype->text + (rf_str_starts(rf_str_of(dtype->text), "torch.") ? 6 : 0);
    if (rf_precision_parse(HAS(name, "float8") ? "fp8" : name, precision, NULL) == ROOF_OK)
        return ROOF_OK;
    return rf_fail_at(error, config->input->name, 0,
                      "%s is '%.*s', which is not a type such as bfloat16", dtype->key,
                      RF_STR_ARGS(rf_str_fit(rf_str_of(name), 40)));
}

roof_status rf_formats_read(rf_model_builder *builder, rf_ledger *ledger, roof_error *error) {
    const rf_config *config = builder->config;
    rf_model *model = builder->model;
    rf_precision stored = RF_BF16, state = RF_CFG(config, STATE) > 0 ? RF_BF16 : RF_FP32;
    RF_TRY(read_dtype(config, "dtype|torch_dtype", &stored, error));
    RF_TRY(read_dtype(config, "mamba_ssm_cache_dtype|mamba_ssm_dtype", &state, error));
    model->state_bytes = rf_precisions[state].bytes;
    /* Nobody serves a model in the FP32 that its checkpoint was saved in. */
    model->kv = model->plain = format_of(stored == RF_FP16 ? RF_FP16 : RF_BF16);
    model->weights = rf_precisions[stored].bytes < 2 ? format_of(stored) : model->plain;

    const rf_json *scheme = find(config, "quantization_config|compression_config|quantization");
    read_spared(builder, scheme, ledger);
    if (!scheme || (scheme->kind == RF_JSON_OBJECT && !scheme->count))
        return ROOF_OK;
    rf_number_format format = quantised_format(scheme);
    if (format.name)
        model->weights = format;
    else
        rf_ledger_gap(ledger, config->input, 0, RF_NO_ITEM,
                      "%s is not understood, so the weights are counted as %s unless --weights "
                      "says otherwise",
                      scheme->key, model->weights.label);
    const rf_json *cache = rf_json_get(scheme, "kv_cache_scheme");
    const char *algorithm = rf_json_string(scheme, "kv_cache_quant_algo");
    if (rf_json_number(cache, "num_bits") == 8 || (cache && HAS(cache->text, "fp8")) ||
        (algorithm && HAS(algorithm, "fp8")))
        model->kv = format_of(RF_FP8);
    return ROOF_OK;
}
