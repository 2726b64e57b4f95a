/* From a config to the list of parts, as a good engine runs them: one product for Q, K and V, one
 * for the gate and the way up, and each residual sum fused with the norm after it. */
#include "base/number.h"
#include "model/builder.h"

static const double MOST_PARAMETERS = 1e15;

static bool same_part(const rf_part *a, const rf_part *b) {
    return a->n == b->n && a->k == b->k && a->vectors == b->vectors && a->kind == b->kind &&
           a->module == b->module && a->split == b->split && rf_same_format(a->stored, b->stored) &&
           a->borrowed == b->borrowed && a->window == b->window && a->dim == b->dim &&
           a->kv_heads == b->kv_heads && a->saved == b->saved && strcmp(a->name, b->name) == 0;
}

void rf_part_add(rf_model_builder *builder, rf_part part) {
    rf_model *model = builder->model;
    size_t slot = rf_matrix_slot(part.module, part.split == RF_SPLIT_K);
    part.stored = builder->formats[builder->stored[builder->layer][slot]];
    size_t i = 0;
    while (i < model->part_count && !same_part(&model->parts[i], &part))
        i++;
    if (i == RF_MAX_PARTS) {
        builder->overflowed = true;
        return;
    }
    if (i == model->part_count)
        model->parts[model->part_count++] = part;
    model->parts[i].count++;
}

void rf_product_in(rf_model_builder *builder, const char *name, rf_weight_module module, double n,
                   double bias) {
    rf_part_add(builder, (rf_part){name, n, CFG(WIDTH), bias * n, .saved = CFG(WIDTH),
                                   .kind = RF_PART_PRODUCT, .module = module, .split = RF_SPLIT_N});
}

void rf_product_out(rf_model_builder *builder, const char *name, rf_weight_module module, double k,
                    double bias) {
    rf_part_add(builder, (rf_part){name, CFG(WIDTH), k, bias * CFG(WIDTH), .saved = k,
                                   .kind = RF_PART_PRODUCT, .module = module, .split = RF_SPLIT_K});
}

/* It reads and writes the residual stream as well as its own values. */
static void add_norm(rf_model_builder *builder) {
    double width = CFG(WIDTH), vectors = CFG_OR(HAS_NORM_WEIGHTS, 1) * (1 + CFG(NORM_BIAS)) * width;
    rf_part_add(builder, (rf_part){"norms", 2 * width, 2 * width, vectors, .saved = width,
                                   .kind = RF_PART_POINTWISE});
}

static void add_all_reduce(rf_model_builder *builder) {
    rf_part_add(builder, (rf_part){"all-reduce", CFG(WIDTH), .kind = RF_PART_ALLREDUCE});
}

static double matrices_in(const rf_model_builder *builder) {
    return CFG(PLAIN_MLP) > 0 ? 1 : 2;
}

static void add_activation(rf_model_builder *builder, double width) {
    double read = matrices_in(builder) * width;
    rf_part_add(builder, (rf_part){"activations", width, read, CFG(MLP_SCALARS), .saved = read,
                                   .kind = RF_PART_POINTWISE, .split = RF_SPLIT_BOTH});
}

static void add_mlp(rf_model_builder *builder, const char *name, rf_weight_module module,
                    double width) {
    double bias = CFG_OR(MLP_BIAS, CFG(BIAS));
    rf_product_in(builder, name, module, matrices_in(builder) * width, bias);
    add_activation(builder, width);
    rf_product_out(builder, name, module, width, bias);
}

static roof_status add_dense(rf_model_builder *builder, rf_layer layer, roof_error *error) {
    double width = CFG_OR(DENSE_WIDTH, CFG_OR(MLP_WIDTH, CFG(MLP_RATIO) * CFG(WIDTH)));
    /* Granite without experts keeps the MLP that was its shared expert. */
    if (builder->config->values[RF_CFG_EXPERTS] == 0 && CFG(SHARED_WIDTH) > 0)
        width = CFG(SHARED_WIDTH);
    width = layer.mlp_width > 0 ? layer.mlp_width : width;
    if (width == 0)
        NEED(RF_CFG_MLP_WIDTH);
    if (CFG(SHRINKS_MLP) > 0)
        width = CFG_OR(MLP_MULTIPLE, 1) * ceil(floor(2 * width / 3) / CFG_OR(MLP_MULTIPLE, 1));
    if (CFG(DOUBLES_MLP) > 0 && rf_shares_cache(builder))
        width *= 2;
    add_mlp(builder, "MLP", RF_MODULE_MLP, width);
    return ROOF_OK;
}

static void add_whole_product(rf_model_builder *builder, const char *name, double n, double k,
                              double vectors) {
    rf_part_add(builder, (rf_part){name, n, k, vectors, .kind = RF_PART_PRODUCT});
}

/* One kernel picks each token's experts, one groups the tokens by expert, and one sums the results.
 */
static void add_routing(rf_model_builder *builder, double input) {
    double experts = CFG(EXPERTS), active = CFG(ACTIVE_EXPERTS);
    double vectors = CFG(ROUTER_BIAS) * experts + CFG(EXPERTS_BESIDE_MLP) * (CFG(WIDTH) + experts);
    add_whole_product(builder, "routing", experts, CFG(WIDTH), vectors);
    rf_part_add(builder, (rf_part){"routing", 2 * active, experts, .kind = RF_PART_POINTWISE});
    rf_part_add(builder, (rf_part){"routing", active, active, .kind = RF_PART_POINTWISE});
    rf_part_add(builder, (rf_part){"routing", input, active * input, .saved = active * input,
                                   .kind = RF_PART_POINTWISE});
}

static roof_status add_experts(rf_model_builder *builder, roof_error *error) {
    const rf_config *config = builder->config;
    NEED(RF_CFG_EXPERTS, RF_CFG_ACTIVE_EXPERTS,
         CFG(EXPERT_WIDTH) > 0 ? RF_CFG_EXPERT_WIDTH : RF_CFG_MLP_WIDTH);
    double experts = CFG(EXPERTS), active = CFG(ACTIVE_EXPERTS);
    if (active > experts)
        return rf_fail_at(error, config->input->name, 0, "%.*s is %.0f, more than %.*s, %.0f",
                          RF_STR_ARGS(rf_setting_key(config, RF_CFG_ACTIVE_EXPERTS)), active,
                          RF_STR_ARGS(rf_setting_key(config, RF_CFG_EXPERTS)), experts);
    double width = CFG_OR(EXPERT_WIDTH, CFG(MLP_WIDTH)), input = CFG_OR(EXPERT_INPUT, CFG(WIDTH));
    double up = matrices_in(builder) * width, bias = CFG(EXPERT_BIAS) * experts;
    add_routing(builder, input);
    if (CFG(EXPERT_INPUT) > 0) {
        add_whole_product(builder, "routing", input, CFG(WIDTH), 0);
        add_whole_product(builder, "routing", CFG(WIDTH), input, 0);
    }
    rf_part_add(builder, (rf_part){"experts", up, input, bias * up, experts, active,
                                   .saved = active * input, .kind = RF_PART_EXPERTS,
                                   .module = RF_MODULE_EXPERTS, .split = RF_SPLIT_N});
    add_activation(builder, active * width);
    rf_part_add(builder, (rf_part){"experts", input, width, bias * input, experts, active,
                                   .saved = active * width, .kind = RF_PART_EXPERTS,
                                   .module = RF_MODULE_EXPERTS, .split = RF_SPLIT_K});
    double shared = CFG_OR(SHARED_WIDTH, CFG(SHARED_EXPERTS) * width);
    if (shared > 0)
        add_mlp(builder, "shared experts", RF_MODULE_SHARED, shared);
    if (shared > 0 && CFG(SHARED_GATE) > 0)
        add_whole_product(builder, "routing", 1, CFG(WIDTH), 0);
    return ROOF_OK;
}

static int norms_in_layer(const rf_model_builder *builder, rf_layer layer) {
    double norms = CFG_OR(NORMS, (layer.attends || layer.recurs) + (layer.dense || layer.sparse));
    if (CFG(PARALLEL) > 0) /* the first Falcon has one norm, and the second has two */
        norms = CFG_OR(PARALLEL_NORMS, CFG_OR(NEW_FALCON, norms - 1) + 1);
    return (int)(norms + 3 * layer.sparse * CFG(EXPERTS_BESIDE_MLP) + (CFG(LAYER_INPUT_WIDTH) > 0));
}

static roof_status add_layer(rf_model_builder *builder, rf_layer layer, roof_error *error) {
    bool mixes = layer.attends || layer.recurs, has_mlp = layer.dense || layer.sparse;
    for (int i = norms_in_layer(builder, layer); i > 0; i--)
        add_norm(builder);
    if (layer.attends)
        RF_TRY(rf_attention_add(builder, layer, error));
    if (layer.recurs)
        RF_TRY(rf_recurrence_add(builder, error));
    if (layer.dense || (layer.sparse && CFG(EXPERTS_BESIDE_MLP) > 0))
        RF_TRY(add_dense(builder, layer, error));
    if (layer.sparse)
        RF_TRY(add_experts(builder, error));
    if (CFG(LAYER_INPUT_WIDTH) > 0) {
        add_whole_product(builder, "embedding", CFG(LAYER_INPUT_WIDTH), CFG(WIDTH), 0);
        add_whole_product(builder, "embedding", CFG(WIDTH), CFG(LAYER_INPUT_WIDTH), 0);
    }
    if (mixes || has_mlp)
        add_all_reduce(builder);
    if (mixes && has_mlp && CFG(PARALLEL) == 0)
        add_all_reduce(builder);
    return ROOF_OK;
}

static void add_lookup(rf_model_builder *builder, double rows, double width, bool borrowed) {
    rf_part_add(builder, (rf_part){"embedding", rows, width, .kind = RF_PART_LOOKUP,
                                   .split = RF_SPLIT_N, .borrowed = borrowed});
}

static void add_embeddings(rf_model_builder *builder) {
    double width = CFG(WIDTH), narrow = CFG_OR(EMBEDDING_WIDTH, width);
    double for_layers = builder->model->layers * CFG(LAYER_INPUT_WIDTH);
    add_lookup(builder, CFG(VOCABULARY), narrow, CFG(TIED) > 0);
    if (CFG(LEARNED_POSITIONS) > 0)
        add_lookup(builder, CFG(POSITIONS) + CFG(SPARE_POSITIONS), width, false);
    if (narrow != width) {
        add_whole_product(builder, "embedding", width, narrow, 0);
        add_whole_product(builder, "embedding", narrow, width, 0);
    }
    if (for_layers > 0) {
        add_lookup(builder, CFG_OR(LAYER_INPUT_VOCABULARY, CFG(VOCABULARY)), for_layers, false);
        add_whole_product(builder, "embedding", for_layers, width, CFG(LAYER_INPUT_WIDTH));
    }
    if (CFG(EMBEDDING_NORM) > 0)
        add_norm(builder);
}

static void add_head(rf_model_builder *builder) {
    double vocabulary = CFG(VOCABULARY), width = CFG_OR(EMBEDDING_WIDTH, CFG(WIDTH));
    if (CFG_OR(PRE_NORM, 1) > 0)
        add_norm(builder);
    rf_part_add(builder,
                (rf_part){"logits", vocabulary, width, CFG(HEAD_BIAS) * vocabulary, .saved = width,
                          .kind = RF_PART_PRODUCT, .module = RF_MODULE_HEAD, .split = RF_SPLIT_N,
                          .last_token = true});
    rf_part_add(builder,
                (rf_part){"logits", 1, vocabulary, .kind = RF_PART_POINTWISE, .last_token = true});
}

static void count_parameters(rf_model *model) {
    for (const rf_part *part = model->parts; part < model->parts + model->part_count; part++) {
        double own = part->count * (!part->borrowed * rf_part_matrix(part) + part->vectors);
        model->parameters += own;
        model->active_parameters += part->experts > 0 ? own / part->experts * part->active : own;
        model->lookup_parameters += part->kind == RF_PART_LOOKUP ? own : 0;
    }
}

/* YaRN is switched on by adding its keys, and leaves max_position_embeddings as it was. */
static double longest_context(const rf_config *config) {
    const rf_json *rope = rf_config_find(config, "rope_scaling|rope_parameters", NULL);
    const char *type = rf_json_string(rope, rf_json_get(rope, "rope_type") ? "rope_type" : "type");
    double stretched = floor(rf_json_number(rope, "factor") *
                             rf_json_number(rope, "original_max_position_embeddings"));
    double stated = config->values[RF_CFG_POSITIONS];
    return type && strcmp(type, "yarn") == 0 && stretched > stated ? stretched : stated;
}

static void describe(const rf_config *config, size_t layers, rf_model *model) {
    model->name = config->input->name;
    rf_format(model->family, sizeof model->family, "%s",
              config->known_family ? config->type : "unknown");
    model->layers = (double)layers;
    model->width = RF_CFG(config, WIDTH);
    model->vocabulary = RF_CFG(config, VOCABULARY);
    model->heads = config->values[RF_CFG_HEADS];
    model->positions = longest_context(config);
    model->has_other_towers =
        config->text != config->root || rf_json_get(config->root, "vision_config");
}

static roof_status build(const rf_config *config, rf_ledger *ledger, rf_model *model,
                         roof_error *error) {
    rf_layer layers[RF_MAX_LAYERS];
    size_t count = 0;
    RF_TRY(rf_config_layers(config, layers, &count, error));
    describe(config, count, model);
    rf_model_builder builder = {config, model};
    RF_TRY(rf_formats_read(&builder, ledger, error));
    add_embeddings(&builder);
    for (builder.layer = 0; builder.layer < count; builder.layer++)
        RF_TRY(add_layer(&builder, layers[builder.layer], error));
    builder.layer = 0;
    add_head(&builder);
    count_parameters(model);
    model->weights = rf_main_format(&builder);
    if (builder.overflowed)
        return rf_fail_limit(error, config->input->name, 0,
                             "the layers have more than %d different operators", RF_MAX_PARTS);
    if (model->parameters > MOST_PARAMETERS)
        return rf_fail_limit(error, config->input->name, 0,
                             "%.*s and the other sizes make %.3g parameters, over the limit of %g",
                             RF_STR_ARGS(rf_setting_key(config, RF_CFG_WIDTH)), model->parameters,
                             MOST_PARAMETERS);
    return ROOF_OK;
}

roof_status rf_model_read(const roof_input *input, const roof_input *quantization,
                          rf_ledger *ledger, rf_model *model, roof_error *error) {
    memset(model, 0, sizeof *model);
    rf_arena arena = {0};
    rf_config config;
    roof_status status = rf_config_read(input, &arena, ledger, &config, error);
    config.quantization_input = quantization;
    if (status == ROOF_OK && quantization)
        status = rf_json_parse(quantization->name, quantization->text, &arena, &config.quantization,
                               error);
    if (status == ROOF_OK)
        status = build(&config, ledger, model, error);
    rf_arena_free(&arena);
    return status;
}
