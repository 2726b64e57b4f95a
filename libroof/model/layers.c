/* What each layer holds, from the many ways in which families say so. */
#include "model/config.h"

#define KIND_LISTS "layer_types|layers_block_type|attention_layers|hybrid_override_pattern"

const char rf_layer_list_keys[] =
    KIND_LISTS "|mlp_layer_types|moe_layer_freq|attn_type_list|hybrid_layer_pattern|no_rope_layers|"
               "attn_layer_indices|full_attn_idxs|linear_attn_config.full_attn_layers|moe_layers|"
               "mlp_only_layers|block_configs";

static const struct {
    const char *words;
    rf_layer layer;
} KINDS[] = {
    {"full_attention|attention|global|deepseek_sparse_attention|*", {.attends = true}},
    {"sliding_attention|chunked_attention|local", {.attends = true, .windowed = true}},
    {"linear_attention|mamba|conv|M", {.recurs = true}},
    {"mlp|dense|-", {.dense = true}},
    {"moe|sparse|E", {.sparse = true}},
};

static bool every(double period, double index, double offset) {
    return !(period > 0) || fmod(index, period) == offset;
}

/* What the layer at `index` holds where no list says otherwise. */
static rf_layer by_rule(const rf_config *config, double index) {
    rf_layer_layout layout = (rf_layer_layout)RF_CFG(config, LAYOUT);
    if (layout == RF_RECURRENT_ONLY)
        return (rf_layer){.recurs = true};
    double period = RF_CFG(config, WINDOW_PERIOD),
           last = rf_setting_or(config, RF_CFG_LAST_SPARSE, -1);
    rf_layer layer = {0};
    layer.attends =
        every(RF_CFG(config, ATTENTION_STEP), index + 1, 0) &&
        every(RF_CFG(config, ATTENTION_PERIOD), index, RF_CFG(config, ATTENTION_OFFSET));
    layer.recurs = !layer.attends || layout == RF_BOTH_MIXERS;
    layer.windowed = rf_setting_or(config, RF_CFG_USES_WINDOW, 1) > 0 &&
                     index >= RF_CFG(config, FIRST_WINDOWED) &&
                     !(period > 0 && every(period, index + 1, 0));
    layer.sparse = RF_CFG(config, EXPERTS) > 1 && index >= RF_CFG(config, FIRST_SPARSE) &&
                   (last < 0 || index <= last) &&
                   every(RF_CFG(config, SPARSE_STEP), index + 1, 0) &&
                   every(RF_CFG(config, SPARSE_PERIOD), index, RF_CFG(config, SPARSE_OFFSET));
    layer.dense = !layer.sparse;
    return layer;
}

typedef struct job {
    const rf_config *config;
    rf_layer *layers;
    size_t count;
    rf_str key; /* of the list in hand */
    roof_error *error;
} job;

static size_t length_of(const rf_json *list) {
    return list->kind == RF_JSON_STRING ? strlen(list->text) : list->count;
}

/* NULL for a list that is absent or empty. A pattern of letters is a list too. */
static const rf_json *find_list(job *j, const char *keys) {
    const rf_json *list = rf_config_find(j->config, keys, &j->key);
    return list && list->kind != RF_JSON_OBJECT && length_of(list) ? list : NULL;
}

static roof_status check_length(const job *j, const rf_json *list) {
    if (length_of(list) == j->count)
        return ROOF_OK;
    return rf_fail_at(j->error, j->config->input->name, 0, "%.*s lists %zu layers, but %.*s is %zu",
                      RF_STR_ARGS(j->key), length_of(list),
                      RF_STR_ARGS(rf_setting_key(j->config, RF_CFG_LAYERS)), j->count);
}

static void set_mixer(rf_layer *layer, rf_layer from) {
    *layer = (rf_layer){from.attends, from.windowed, from.recurs, layer->dense, layer->sparse};
}

static void set_sparse(rf_layer *layer, bool sparse) {
    layer->sparse = sparse;
    layer->dense = !sparse;
}

static roof_status apply_kinds(job *j, const char *keys) {
    const rf_json *list = find_list(j, keys);
    if (!list)
        return ROOF_OK;
    RF_TRY(check_length(j, list));
    bool whole = RF_CFG(j->config, LAYOUT) == RF_ONE_BLOCK_EACH || list->kind == RF_JSON_STRING;
    const rf_json *item = list->first;
    for (size_t i = 0; i < j->count; i++, item = item ? item->next : NULL) {
        rf_str word = item ? rf_str_of(item->text) : (rf_str){list->text + i, 1};
        size_t kind = 0;
        while (kind < RF_COUNT(KINDS) && !rf_str_is_one_of(word, KINDS[kind].words))
            kind++;
        if (kind == RF_COUNT(KINDS))
            return rf_fail_at(j->error, j->config->input->name, 0,
                              "%.*s has '%.*s', a kind of layer that cannot be counted",
                              RF_STR_ARGS(j->key), RF_STR_ARGS(rf_str_fit(word, 40)));
        rf_layer layer = KINDS[kind].layer;
        if (layer.windowed && RF_CFG(j->config, CHUNK) == 0)
            RF_TRY(RF_CONFIG_NEED(j->config, j->error, RF_CFG_WINDOW));
        if (whole)
            j->layers[i] = layer;
        else if (layer.dense || layer.sparse)
            set_sparse(&j->layers[i], layer.sparse);
        else
            set_mixer(&j->layers[i], layer);
    }
    return ROOF_OK;
}

static void set_attends(rf_layer *layer, bool attends) {
    set_mixer(layer, (rf_layer){attends, layer->windowed, !attends});
}

static void set_windowed(rf_layer *layer, bool windowed) {
    layer->windowed = windowed;
}

static void set_dense_if(rf_layer *layer, bool dense) {
    set_sparse(layer, layer->sparse && !dense);
}

enum { SWITCHES = -1 };

/* `first` is the number of the first layer in a list of layers, or SWITCHES for a 0 or 1 for each.
 */
static roof_status apply_numbers(job *j, const char *keys, int first,
                                 void (*set)(rf_layer *, bool)) {
    const rf_json *list = find_list(j, keys);
    if (!list)
        return ROOF_OK;
    if (list->kind != RF_JSON_ARRAY)
        return rf_fail_at(j->error, j->config->input->name, 0, "%.*s must be a list of numbers",
                          RF_STR_ARGS(j->key));
    if (first == SWITCHES)
        RF_TRY(check_length(j, list));
    bool chosen[RF_MAX_LAYERS] = {false};
    size_t place = 0;
    for (const rf_json *item = list->first; item; item = item->next, place++) {
        double index = first == SWITCHES ? (double)place : item->number - first;
        if (item->number != floor(item->number) || index < 0 || index >= (double)j->count)
            return rf_fail_at(j->error, j->config->input->name, 0,
                              "%.*s has '%.40s', which does not suit a model of %zu layers",
                              RF_STR_ARGS(j->key), item->text, j->count);
        chosen[(size_t)index] = first != SWITCHES || item->number > 0;
    }
    for (size_t i = 0; i < j->count; i++)
        set(&j->layers[i], chosen[i]);
    return ROOF_OK;
}

/* A search over architectures gave each layer of Llama-Nemotron its own attention and MLP, or none.
 */
static roof_status apply_blocks(job *j) {
    const rf_json *list = find_list(j, "block_configs");
    if (!list)
        return ROOF_OK;
    RF_TRY(check_length(j, list));
    rf_layer *layer = j->layers;
    for (const rf_json *block = list->first; block; block = block->next, layer++) {
        const rf_json *attention = rf_json_get(block, "attention"),
                      *mlp = rf_json_get(block, "ffn");
        double width = floor(2 * rf_json_number(mlp, "ffn_mult") * RF_CFG(j->config, WIDTH) / 3);
        *layer = (rf_layer){.attends = !rf_json_is_true(attention, "no_op"),
                            .dense = !rf_json_is_true(mlp, "no_op")};
        if (layer->attends)
            layer->kv_heads =
                RF_CFG(j->config, HEADS) / rf_json_number(attention, "n_heads_in_group");
        if (layer->dense)
            layer->mlp_width = 256 * ceil(width / 256);
        if (!(layer->kv_heads >= layer->attends && layer->kv_heads == floor(layer->kv_heads) &&
              layer->mlp_width >= layer->dense && layer->mlp_width + layer->kv_heads < 1e7) ||
            rf_json_is_true(attention, "replace_with_linear") ||
            rf_json_is_true(mlp, "replace_with_linear"))
            return rf_fail_at(j->error, j->config->input->name, 0,
                              "block_configs has a layer, number %zu, that cannot be counted",
                              (size_t)(layer - j->layers));
    }
    return ROOF_OK;
}

roof_status rf_config_layers(const rf_config *config, rf_layer *layers, size_t *count,
                             roof_error *error) {
    job j = {config, layers, (size_t)RF_CFG(config, LAYERS), .error = error};
    const rf_json *kinds = find_list(&j, KIND_LISTS);
    if (!j.count && kinds && length_of(kinds) <= RF_MAX_LAYERS)
        j.count = length_of(kinds);
    if (!j.count)
        return RF_CONFIG_NEED(config, error, RF_CFG_LAYERS);
    if (!kinds && RF_CFG(config, LAYOUT) == RF_ONE_BLOCK_EACH)
        return rf_fail_at(error, config->input->name, 0,
                          "hybrid_override_pattern is missing, so the layers are not known");
    if (RF_CFG(config, ACTIVE_EXPERTS) > 1 && isnan(config->values[RF_CFG_EXPERTS]) &&
        rf_setting_or(config, RF_CFG_EXPERTS_BESIDE_MLP, 1) > 0)
        return RF_CONFIG_NEED(config, error, RF_CFG_EXPERTS);
    *count = j.count;
    for (size_t i = 0; i < j.count; i++)
        layers[i] = by_rule(config, (double)i);
    RF_TRY(apply_numbers(&j, "attn_type_list", SWITCHES, set_attends));
    RF_TRY(apply_numbers(&j, "attn_layer_indices|full_attn_idxs", 0, set_attends));
    RF_TRY(apply_numbers(&j, "linear_attn_config.full_attn_layers", 1, set_attends));
    RF_TRY(apply_numbers(&j, "hybrid_layer_pattern", SWITCHES, set_windowed));
    if (RF_CFG(config, CHUNK) > 0)
        RF_TRY(apply_numbers(&j, "no_rope_layers", SWITCHES, set_windowed));
    RF_TRY(apply_numbers(&j, "moe_layer_freq", SWITCHES, set_sparse));
    RF_TRY(apply_numbers(&j, "moe_layers", 0, set_sparse));
    RF_TRY(apply_numbers(&j, "mlp_only_layers", 0, set_dense_if));
    RF_TRY(apply_blocks(&j));
    RF_TRY(apply_kinds(&j, "mlp_layer_types"));
    return RF_CFG(config, LAYOUT) == RF_RECURRENT_ONLY ? ROOF_OK : apply_kinds(&j, KIND_LISTS);
}
