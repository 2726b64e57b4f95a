#include "model/config.h"

#include "base/number.h"

const char *const rf_setting_keys[RF_CFG_COUNT] = {"",
#define KEYS(id, least, most, keys) (keys),
                                                   RF_SETTINGS(KEYS)
#undef KEYS
};

static const struct {
    double least, most;
} RANGES[RF_CFG_COUNT] = {{0, 0},
#define RANGE(id, least, most, keys) {least, most},
                          RF_SETTINGS(RANGE)
#undef RANGE
};

static const rf_json *follow(const rf_json *object, rf_str path) {
    rf_str key;
    while (object && rf_str_split(&path, '.', &key)) {
        char name[64] = "";
        memcpy(name, key.data, rf_str_head(key, sizeof name - 1).length);
        object = rf_json_get(object, name);
    }
    return object;
}

/* A null gives way to a later key with a value. */
const rf_json *rf_config_find(const rf_config *config, const char *keys, rf_str *found) {
    rf_str rest = rf_str_of(keys), key;
    const rf_json *best = NULL;
    while ((!best || best->kind == RF_JSON_NULL) && rf_str_split(&rest, '|', &key)) {
        const rf_json *value = key.length ? follow(config->text, key) : NULL;
        best = value ? value : best;
        if (value && found)
            *found = key;
    }
    return best;
}

rf_str rf_setting_key(const rf_config *config, rf_setting id) {
    rf_str rest = rf_str_of(rf_setting_keys[id]), key = rest;
    rf_str_split(&rest, '|', &key);
    rf_config_find(config, rf_setting_keys[id], &key);
    return key;
}

roof_status rf_config_need(const rf_config *config, const rf_setting *ids, roof_error *error) {
    for (; *ids; ids++)
        if (!(config->values[*ids] > 0))
            return rf_fail_at(error, config->input->name, 0,
                              "%.*s is %s, and the model cannot be counted without it",
                              RF_STR_ARGS(rf_setting_key(config, *ids)),
                              isnan(config->values[*ids]) ? "missing" : "0");
    return ROOF_OK;
}

/* Some families give a list with the same number for each layer. */
static const rf_json *same_throughout(const rf_json *list) {
    for (const rf_json *item = list->first; item; item = item->next)
        if (item->number != list->first->number)
            return list;
    return list->first ? list->first : list;
}

static bool in_range(rf_setting id, double number) {
    return number >= RANGES[id].least && number <= RANGES[id].most && number == floor(number);
}

static roof_status read_setting(rf_config *config, rf_setting id, roof_error *error) {
    rf_str key;
    const rf_json *value = rf_config_find(config, rf_setting_keys[id], &key);
    if (!value)
        return ROOF_OK;
    bool is_list = value->kind == RF_JSON_ARRAY;
    if (value->kind == RF_JSON_NULL || strcmp(value->text, "auto") == 0 ||
        (is_list && rf_str_is_one_of(key, rf_layer_list_keys))) {
        config->values[id] = ROOF_UNKNOWN;
        return ROOF_OK;
    }
    value = is_list ? same_throughout(value) : value;
    double number = value->number, least = RANGES[id].least, most = RANGES[id].most;
    if (id == RF_CFG_WINDOW_PERIOD && value->kind == RF_JSON_STRING)
        number = (double)strlen(value->text); /* "LLLG" */
    bool is_switch = most == 1;
    if (in_range(id, number) && (is_switch || value->kind != RF_JSON_BOOLEAN || number == 0)) {
        config->values[id] = number;
        return ROOF_OK;
    }
    const char *quote = value->kind == RF_JSON_STRING ? "\"" : "";
    const char *seen = value->kind == RF_JSON_ARRAY    ? "a list of different values"
                       : value->kind == RF_JSON_OBJECT ? "an object"
                                                       : value->text;
    char wanted[64] = "true or false";
    if (!is_switch)
        rf_format(wanted, sizeof wanted, "a whole number from %.0f to %.0f", least, most);
    return rf_fail_at(error, config->input->name, 0, "%.*s is %s%.*s%s, but must be %s",
                      RF_STR_ARGS(key), quote, RF_STR_ARGS(rf_str_fit(rf_str_of(seen), 40)), quote,
                      wanted);
}

/* A nested config is saved without the values that equal its family's defaults. A plain one that
 * lacks one of these sizes is broken. */
static bool is_main_size(rf_setting id) {
    return id == RF_CFG_WIDTH || id == RF_CFG_LAYERS || id == RF_CFG_HEADS ||
           id == RF_CFG_MLP_WIDTH || id == RF_CFG_VOCABULARY;
}

static void apply_family(rf_config *config) {
    rf_str type = rf_str_of(config->type ? config->type : "?");
    if (rf_str_ends(type, "_text"))
        type.length -= strlen("_text");
    const rf_model_family *family = rf_families;
    while (family->types && !rf_str_is_one_of(type, family->types))
        family++;
    config->known_family = family->types != NULL;
    for (size_t i = 0; family->defaults[i].id; i++)
        if (config->text != config->root || !is_main_size(family->defaults[i].id))
            config->values[family->defaults[i].id] = family->defaults[i].value;
    const rf_json *function =
        rf_config_find(config, "hidden_act|hidden_activation|activation_function", NULL);
    if (!config->known_family && function)
        config->values[RF_CFG_PLAIN_MLP] =
            rf_str_is_one_of(rf_str_of(function->text), "relu|relu2|gelu|gelu_new");
}

/* Gemma 4 may give the sizes of its global layers for each of them. */
static void read_global_layers(rf_config *config) {
    const rf_json *layers = rf_json_get(config->text, "per_layer_config");
    if (!layers || !(RF_CFG(config, GLOBAL_HEAD_DIM) > 0))
        return;
    double dim = rf_json_number(layers->first, "head_dim");
    double kv_heads = rf_json_number(layers->first, "num_key_value_heads");
    if (in_range(RF_CFG_GLOBAL_HEAD_DIM, dim))
        config->values[RF_CFG_GLOBAL_HEAD_DIM] = dim;
    if (in_range(RF_CFG_GLOBAL_KV_HEADS, kv_heads))
        config->values[RF_CFG_GLOBAL_KV_HEADS] = kv_heads;
}

/* A model that also sees or hears keeps its language model in an object of its own. */
static const rf_json *language_part(const rf_json *root) {
    rf_str rest = rf_str_of("text_config|llm_config|language_config|thinker_config.text_config");
    for (rf_str path; rf_str_split(&rest, '|', &path);) {
        const rf_json *part = follow(root, path);
        if (part && part->kind == RF_JSON_OBJECT)
            return part;
    }
    return root;
}

static roof_status check_kind(const rf_config *config, roof_error *error) {
    static const struct {
        const char *keys, *reason;
    } refusals[] = {
        {"base_model_name_or_path", "this describes an adapter; give its base model's config.json"},
        {"weight_map", "this is a list of tensors; give the config.json beside it"},
        {"tokenizer_class", "this describes a tokenizer; give the config.json beside it"},
        {"do_sample|temperature", "this describes sampling; give the config.json beside it"},
        {"dim", "this is a params.json; give the config.json of the Hugging Face checkpoint"},
        {"_diffusers_version", "this is a diffusion model, not a language model"},
    };
    const char *name = config->input->name;
    if (config->root->kind != RF_JSON_OBJECT)
        return rf_input_refuse(config->input, "model", "a model's config.json", error);
    for (size_t i = 0; !config->type && i < RF_COUNT(refusals); i++)
        if (rf_config_find(config, refusals[i].keys, NULL))
            return rf_fail_at(error, name, 0, "%s", refusals[i].reason);
    const rf_json *encodes = rf_config_find(config, "is_encoder_decoder", NULL);
    if (encodes && encodes->number == 1)
        return rf_fail_at(error, name, 0,
                          "is_encoder_decoder is true, and only decoders can be counted");
    const char *encoders = "distilbert|modernbert|mpnet|vit|clip|clip_text_model";
    if (config->type && (rf_json_get(config->text, "type_vocab_size") ||
                         rf_str_is_one_of(rf_str_of(config->type), encoders)))
        return rf_fail_at(error, name, 0,
                          "model_type is %s, an encoder, and only decoders can be counted",
                          config->type);
    return ROOF_OK;
}

/* A config copied from a chat or a README comes between fences. Its lines keep their numbers. */
static rf_str unfenced(rf_str text) {
    if (!rf_str_starts(rf_str_trim(text), "```"))
        return text;
    text = rf_str_skip(text, rf_str_find(text, "\n"));
    return rf_str_head(text, rf_str_find(text, "```"));
}

roof_status rf_config_read(const roof_input *input, rf_arena *arena, rf_ledger *ledger,
                           rf_config *config, roof_error *error) {
    *config = (rf_config){input};
    rf_str text = rf_str_trim(input->text);
    if (rf_str_starts(text, "<"))
        return rf_fail_at(error, input->name, 0, "this is a web page; save the raw config.json");
    if (!rf_str_starts(text, "{") && !rf_input_is(input, "model-config") &&
        !rf_str_contains(text, "\"model_type\""))
        return rf_input_refuse(input, "model", "a model's config.json", error);
    RF_TRY(rf_json_parse(input->name, unfenced(input->text), arena, &config->root, error));
    config->text = language_part(config->root);
    config->type = rf_json_string(config->text, "model_type");
    if (!config->type)
        config->type = rf_json_string(config->root, "model_type");
    RF_TRY(check_kind(config, error));

    for (size_t id = 0; id < RF_CFG_COUNT; id++)
        config->values[id] = ROOF_UNKNOWN;
    apply_family(config);
    const rf_json *tied = rf_json_get(config->root, "tie_word_embeddings");
    if (tied && tied->kind == RF_JSON_BOOLEAN)
        config->values[RF_CFG_TIED] = tied->number;
    for (rf_setting id = 1; id < RF_CFG_COUNT; id++)
        RF_TRY(read_setting(config, id, error));
    read_global_layers(config);
    RF_TRY(RF_CONFIG_NEED(config, error, RF_CFG_WIDTH, RF_CFG_VOCABULARY));
    rf_config_account(config, ledger);
    return ROOF_OK;
}
