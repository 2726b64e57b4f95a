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
    if (type && RF_HAS(type, "float") && (bits == 4 || bits == 8))
        format = bits == 8 ? format_of(RF_FP8) : size == 32 ? MXFP4 : NVFP4;
    else if (bits == 8)
        format.arithmetic = RF_INT8;
    if (isnan(rf_json_number(rf_json_get(group, "input_activations"), "num_bits")))
        format.arithmetic = RF_BF16;
    return format;
}

/* Its name is NULL if the scheme is not understood. `outer` may give the size of a group. */
static rf_number_format quantised_format(const rf_json *scheme, const rf_json *outer) {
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
    if (RF_HAS(method, "fp4")) {
        rf_number_format format = RF_HAS(method, "mxfp4") ? MXFP4 : NVFP4;
        format.arithmetic = RF_HAS(method, "a16") ? RF_BF16 : format.arithmetic;
        return format;
    }
    if (RF_HAS(method, "int4", "w4a"))
        bits = 4;
    else if (RF_HAS(method, "fp8", "int8", "w8a8"))
        return format_of(RF_HAS(method, "fp8") ? RF_FP8 : RF_INT8);
    double size =
        fmax(rf_json_number(scheme, "group_size"), rf_json_number(scheme, "q_group_size"));
    return integers(bits, isnan(size) ? rf_json_number(outer, "group_size") : size);
}

typedef struct job {
    rf_model_builder *builder;
    const rf_json *scheme;
    const roof_input *input; /* that holds it */
    rf_ledger *ledger;
} job;

/* Gives `format` to the matrices that `pattern` names. */
static void store(const job *j, const char *pattern, rf_number_format format) {
    rf_model_builder *builder = j->builder;
    uint8_t index = 0;
    while (index < RF_MAX_FORMATS && builder->formats[index].name &&
           !rf_same_format(builder->formats[index], format))
        index++;
    if (format.name && index < RF_MAX_FORMATS) {
        builder->formats[index] = format;
        if (rf_modules_store(builder, pattern, index))
            return;
    }
    rf_ledger_gap(j->ledger, j->input, 0, rf_str_of(pattern),
                  "modules that the quantisation singles out are not recognised, or their format "
                  "is not, so they are counted like the rest");
}

/* The groups of compressed-tensors. One for every Linear gives way to those that name modules. */
static void read_groups(const job *j, const rf_json *groups, bool general) {
    for (const rf_json *group = groups->first; group; group = group->next) {
        const rf_json *targets = rf_json_get(group, "targets");
        const rf_json every = {.text = "Linear"};
        for (const rf_json *item = targets && targets->first ? targets->first : &every; item;
             item = item->next)
            if ((strcmp(item->text, every.text) == 0) == general)
                store(j, item->text, format_of_group(group));
    }
}

/* GPTQ, AutoRound and ModelOpt give modules a scheme of their own. GPTQ's "-:" spares one. */
static void read_exceptions(const job *j) {
    static const char *const keys[] = {"dynamic", "extra_config", "quantized_layers"};
    for (size_t i = 0; i < RF_COUNT(keys); i++) {
        const rf_json *list = rf_json_get(j->scheme, keys[i]);
        for (const rf_json *item = list ? list->first : NULL; item; item = item->next)
            if (rf_str_starts(rf_str_of(item->key), "-:") || rf_json_number(item, "bits") >= 16)
                store(j, item->key, j->builder->model->plain);
            else if (rf_json_get(item, "bits") || rf_json_get(item, "quant_algo"))
                store(j, item->key, quantised_format(item, j->scheme));
    }
}

static void read_spared(const job *j) {
    static const char *const keys[] = {"modules_to_not_convert", "ignore", "ignored_layers",
                                       "exclude_modules", "llm_int8_skip_modules"};
    for (size_t i = 0; i < RF_COUNT(keys); i++) {
        const rf_json *list = rf_json_get(j->scheme, keys[i]);
        for (const rf_json *item = list ? list->first : NULL; item; item = item->next)
            store(j, item->text, j->builder->model->plain);
    }
}

/* The output matrix is quantised only where a scheme says so. */
static void read_weights(const job *j) {
    const rf_json *groups = rf_json_get(j->scheme, "config_groups");
    rf_number_format format = quantised_format(j->scheme, NULL);
    if (groups && groups->first) {
        read_groups(j, groups, true);
        read_groups(j, groups, false);
    } else if (format.name) {
        store(j, rf_json_is_true(j->scheme, "lm_head") ? "Linear|lm_head" : "Linear", format);
    } else if (!rf_json_get(j->scheme, "quantized_layers")) {
        rf_ledger_gap(j->ledger, j->input, 0, RF_NO_ITEM,
                      "%s is not understood, so the weights are counted as %s unless --weights "
                      "says otherwise",
                      j->scheme->key[0] ? j->scheme->key : "the quantisation",
                      j->builder->model->plain.label);
    }
    read_exceptions(j);
    read_spared(j);
    if (RF_CFG(j->builder->config, TIED) > 0)
        store(j, "lm_head", j->builder->model->plain);
}

static bool has_fp8_cache(const rf_json *scheme) {
    const rf_json *cache = rf_json_get(scheme, "kv_cache_scheme");
    const char *algorithm = rf_json_string(scheme, "kv_cache_quant_algo");
    return rf_json_number(cache, "num_bits") == 8 || (cache && RF_HAS(cache->text, "fp8")) ||
           (algorithm && RF_HAS(algorithm, "fp8"));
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
    if (rf_precision_parse(RF_HAS(name, "float8") ? "fp8" : name, precision, NULL) == ROOF_OK)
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
    builder->formats[0] = model->plain;
    job j = {builder, find(config, "quantization_config|compression_config|quantization"),
             config->input, ledger};
    if (rf_precisions[stored].bytes < 2)
        store(&j, "Linear", format_of(stored));
    if (!j.scheme && config->quantization) {
        const rf_json *inner = rf_json_get(config->quantization, "quantization");
        j.scheme = inner ? inner : config->quantization;
        j.input = config->quantization_input;
        model->quantization_file = j.input->name;
    }
    if (j.scheme && (j.scheme->kind != RF_JSON_OBJECT || j.scheme->count))
        read_weights(&j);
    if (rf_json_get(find(config, "quantization"), "bits"))
        rf_ledger_gap(ledger, config->input, 0, RF_NO_ITEM,
                      "quantization is MLX's, whose embeddings and mixed widths are not followed, "
                      "so the weights may take less than is counted");
    const rf_json *experts = find(config, "expert_dtype");
    if (experts && RF_HAS(experts->text, "fp4"))
        store(&j, "experts", MXFP4);
    if (has_fp8_cache(j.scheme))
        model->kv = format_of(RF_FP8);
    return ROOF_OK;
}

rf_number_format rf_main_format(const rf_model_builder *builder) {
    const rf_model *model = builder->model;
    rf_number_format best = model->plain;
    double most = 0;
    for (size_t i = 1; i < RF_MAX_FORMATS && builder->formats[i].name; i++) {
        double elements = 0;
        for (const rf_part *part = model->parts; part < model->parts + model->part_count; part++)
            if (rf_same_format(part->stored, builder->formats[i]))
                elements += part->count * rf_part_matrix(part);
        best = elements > most ? builder->formats[i] : best;
        most = fmax(most, elements);
    }
    return best;
}
