/* The parts that mix tokens: attention, and the recurrences that stand in for it. */
#include "model/builder.h"

static void add_product(rf_model_builder *builder, const char *name, double n, double k,
                        rf_split split, double vectors) {
    rf_part_add(builder, (rf_part){name, n, k, vectors, .saved = k, .kind = RF_PART_PRODUCT,
                                   .module = RF_MODULE_MIXER, .split = split});
}

static void add_pointwise(rf_model_builder *builder, const char *name, double read, double written,
                          double vectors) {
    rf_part_add(builder, (rf_part){name, written, read, vectors, .kind = RF_PART_POINTWISE,
                                   .split = RF_SPLIT_BOTH});
}

bool rf_shares_cache(const rf_model_builder *builder) {
    return (double)builder->layer >= builder->model->layers - CFG(CACHE_SHARING_LAYERS);
}

/* DeepSeek's sparse attention scores every key with a few small heads, and attends to the best. */
static void add_indexer(rf_model_builder *builder) {
    double heads = CFG(INDEX_HEADS), dim = CFG(INDEX_DIM);
    add_product(builder, "indexer", heads * dim, CFG(Q_RANK), RF_SPLIT_NONE, 0);
    add_product(builder, "indexer", dim + heads, CFG(WIDTH), RF_SPLIT_NONE, 2 * dim);
    rf_part_add(builder, (rf_part){"indexer", .heads = heads, .kv_heads = 1, .dim = dim,
                                   .kind = RF_PART_ATTENTION});
}

/* Queries and keys come from narrow vectors, which every GPU computes and caches whole. Decoding
 * applies the keys' and the values' halves of the way up in separate products. */
static roof_status add_latent(rf_model_builder *builder, roof_error *error) {
    NEED(RF_CFG_NOPE_DIM, RF_CFG_VALUE_DIM);
    double heads = CFG(HEADS), rank = CFG(KV_RANK), q_rank = CFG(Q_RANK), rope = CFG(ROPE_DIM);
    double dim = CFG(NOPE_DIM) + rope, value_dim = CFG(VALUE_DIM), down = q_rank + rank + rope;
    const char *name = "QKV projection";
    add_product(builder, name, down, CFG(WIDTH), RF_SPLIT_NONE, CFG(QKV_BIAS) * down);
    add_pointwise(builder, "norms", down, down, q_rank + rank);
    add_product(builder, name, heads * dim, q_rank > 0 ? q_rank : CFG(WIDTH), RF_SPLIT_N, 0);
    add_product(builder, name, heads * CFG(NOPE_DIM), rank, RF_SPLIT_N, 0);
    add_product(builder, name, heads * value_dim, rank, RF_SPLIT_N, 0);
    add_pointwise(builder, "RoPE and cache", (heads + 1) * rope + rank, (heads + 1) * rope + rank,
                  0);
    if (CFG(INDEX_KEYS) > 0) {
        NEED(RF_CFG_INDEX_HEADS, RF_CFG_INDEX_DIM, RF_CFG_Q_RANK);
        add_indexer(builder);
    }
    rf_part_add(builder,
                (rf_part){"attention", rope, rank + rope, .heads = heads, .kv_heads = heads,
                          .dim = dim, .value_dim = value_dim, .window = CFG(INDEX_KEYS),
                          .saved = heads * (2 * dim + value_dim), .kind = RF_PART_LATENT,
                          .split = RF_SPLIT_N});
    rf_product_out(builder, "output projection", RF_MODULE_MIXER, heads * value_dim, CFG(QKV_BIAS));
    return ROOF_OK;
}

static double kv_heads_of(const rf_model_builder *builder, rf_layer layer) {
    if (layer.kv_heads > 0)
        return layer.kv_heads;
    double usual = CFG_OR(KV_HEADS, CFG(HEADS));
    if (CFG_OR(ONE_KV_HEAD, -1) >= 0 && CFG(NEW_FALCON) == 0)
        return CFG(ONE_KV_HEAD) > 0 ? 1 : CFG(HEADS);
    if (layer.windowed)
        return CFG_OR(LOCAL_KV_HEADS, usual);
    return CFG(KEYS_ARE_VALUES) > 0 ? CFG_OR(GLOBAL_KV_HEADS, usual) : usual;
}

static double qk_norm_weights(const rf_model_builder *builder, const rf_part *attention) {
    double spans[] = {[RF_ONE_HEAD] = attention->borrowed ? 1 : 2,
                      [RF_ALL_HEADS] = attention->heads + attention->kv_heads,
                      [RF_NO_WEIGHTS] = 0};
    return CFG(QK_NORM) * spans[(size_t)CFG(QK_NORM_SPAN)] * attention->dim;
}

static roof_status shape_attention(const rf_model_builder *builder, rf_layer layer, rf_part *part,
                                   roof_error *error) {
    const rf_config *config = builder->config;
    bool windowed = layer.windowed;
    double heads = CFG(HEADS), dim = CFG_OR(HEAD_DIM, floor(CFG(WIDTH) / heads));
    double window = !windowed ? 0 : CFG(CHUNK) > 0 ? CFG(CHUNK) : CFG(WINDOW);
    dim = windowed ? dim : CFG_OR(GLOBAL_HEAD_DIM, dim);
    *part = (rf_part){"attention",
                      .heads = heads,
                      .kv_heads = kv_heads_of(builder, layer),
                      .dim = dim,
                      .value_dim = CFG_OR(VALUE_DIM, dim),
                      .window = window,
                      .kept = window,
                      .kind = RF_PART_ATTENTION,
                      .split = RF_SPLIT_N,
                      .borrowed = rf_shares_cache(builder),
                      .chunked = window > 0 && CFG(CHUNK) > 0};
    if (window > 0)
        part->name = "windowed attention";
    part->vectors = CFG(SINKS) == 1 || (CFG(SINKS) == 2 && windowed) ? heads : 0;
    part->saved = heads * dim + part->kv_heads * (dim + part->value_dim);
    bool uneven = isnan(config->values[RF_CFG_HEAD_DIM]) && fmod(CFG(WIDTH), heads) != 0;
    if (!uneven && fmod(heads, part->kv_heads) == 0)
        return ROOF_OK;
    rf_setting divisor = uneven ? RF_CFG_HEADS : RF_CFG_KV_HEADS;
    rf_setting whole = uneven ? RF_CFG_WIDTH : RF_CFG_HEADS;
    return rf_fail_at(error, config->input->name, 0,
                      "%.*s is %.0f, which does not divide %.*s, %.0f",
                      RF_STR_ARGS(rf_setting_key(config, divisor)), uneven ? heads : part->kv_heads,
                      RF_STR_ARGS(rf_setting_key(config, whole)), config->values[whole]);
}

roof_status rf_attention_add(rf_model_builder *builder, rf_layer layer, roof_error *error) {
    NEED(RF_CFG_HEADS);
    if (CFG(KV_RANK) > 0)
        return add_latent(builder, error);
    rf_part attention;
    RF_TRY(shape_attention(builder, layer, &attention, error));
    double queries = attention.heads * attention.dim, out = attention.heads * attention.value_dim;
    bool own_values = layer.windowed || CFG(KEYS_ARE_VALUES) == 0;
    double keys_and_values =
        attention.borrowed
            ? 0
            : attention.kv_heads * (attention.dim + own_values * attention.value_dim);
    double qkv = queries + keys_and_values, bias = CFG_OR(QKV_BIAS, CFG(BIAS));
    rf_product_in(builder, "QKV projection", RF_MODULE_MIXER, qkv + CFG(OUTPUT_GATE) * out, bias);
    add_pointwise(builder, "RoPE and cache", qkv, qkv, qk_norm_weights(builder, &attention));
    rf_part_add(builder, attention);
    if (CFG(OUTPUT_GATE) > 0)
        add_pointwise(builder, "activations", 2 * out, out, 0);
    rf_product_out(builder, "output projection", RF_MODULE_MIXER, out, CFG_OR(OUT_BIAS, bias));
    return ROOF_OK;
}

/* Every recurrence is a product in, a short convolution, a scan, a gated norm and a product out. */
typedef struct recurrence {
    double in, convolved, inner, state; /* values of a token, and of a sequence */
    double vectors, bias;
    double low_rank, low_rank_in, low_rank_out; /* a pair of small products beside the scan */
} recurrence;

static recurrence mamba(const rf_model_builder *builder) {
    double inner = CFG_OR(EXPAND, 2) * CFG(WIDTH), state = CFG(STATE);
    double rank = CFG_OR(STEP_RANK, ceil(CFG(WIDTH) / 16));
    if (CFG(LAYOUT) == RF_RECURRENT_ONLY)
        inner = CFG_OR(MLP_WIDTH, inner);
    return (recurrence){2 * inner,
                        inner,
                        inner,
                        inner * state,
                        inner * (state + 2) + CFG(STEP_NORMS) * (rank + 2 * state),
                        CFG_OR(MAMBA_BIAS, CFG(BIAS)),
                        inner,
                        rank + 2 * state,
                        rank};
}

static recurrence mamba2(const rf_model_builder *builder) {
    double heads = CFG_OR(MAMBA_HEADS, CFG(HEADS)), state = CFG(STATE);
    double inner = CFG_OR(MAMBA_WIDTH, heads * CFG(MAMBA_HEAD_DIM));
    inner = inner > 0 ? inner : CFG_OR(EXPAND, 2) * CFG(WIDTH);
    double convolved = inner + 2 * CFG_OR(MAMBA_GROUPS, 1) * state;
    return (recurrence){inner + convolved + heads,
                        convolved,
                        inner,
                        inner * state,
                        3 * heads + CFG_OR(MAMBA_NORM, 1) * inner,
                        CFG_OR(MAMBA_BIAS, CFG(BIAS))};
}

static recurrence gated_delta(const rf_model_builder *builder) {
    double heads = CFG(LINEAR_HEADS), inner = heads * CFG(LINEAR_DIM);
    double convolved = 2 * CFG(LINEAR_KEY_HEADS) * CFG(LINEAR_KEY_DIM) + inner;
    return (recurrence){convolved + inner + 2 * heads, convolved, inner,
                        inner * CFG(LINEAR_KEY_DIM), 2 * heads + CFG(LINEAR_DIM)};
}

/* Its two gates each pass through a head's width. */
static recurrence kimi_delta(const rf_model_builder *builder) {
    double heads = CFG(LINEAR_HEADS), dim = CFG(LINEAR_DIM), inner = heads * dim;
    return (recurrence){3 * inner + heads,
                        3 * inner,
                        inner,
                        inner * dim,
                        inner + heads + dim,
                        .low_rank = CFG(WIDTH),
                        .low_rank_in = 2 * dim,
                        .low_rank_out = 2 * dim};
}

static recurrence lightning(const rf_model_builder *builder) {
    double dim = CFG_OR(HEAD_DIM, floor(CFG(WIDTH) / CFG(HEADS))), inner = CFG(HEADS) * dim;
    return (recurrence){4 * inner, 0, inner, inner * dim, inner};
}

static recurrence short_convolution(const rf_model_builder *builder) {
    return (recurrence){3 * CFG(WIDTH), CFG(WIDTH), CFG(WIDTH), .bias = CFG(TAP_BIAS)};
}

static const struct {
    recurrence (*shape)(const rf_model_builder *);
    rf_setting needs[5];
} RECURRENCES[] = {
    [RF_MAMBA] = {mamba, {RF_CFG_STATE}},
    [RF_MAMBA2] = {mamba2, {RF_CFG_STATE, RF_CFG_HEADS}},
    [RF_GATED_DELTA] = {gated_delta,
                        {RF_CFG_LINEAR_HEADS, RF_CFG_LINEAR_DIM, RF_CFG_LINEAR_KEY_HEADS,
                         RF_CFG_LINEAR_KEY_DIM}},
    [RF_KIMI_DELTA] = {kimi_delta, {RF_CFG_LINEAR_HEADS, RF_CFG_LINEAR_DIM}},
    [RF_LIGHTNING] = {lightning, {RF_CFG_HEADS}},
    [RF_SHORT_CONVOLUTION] = {short_convolution},
};

roof_status rf_recurrence_add(rf_model_builder *builder, roof_error *error) {
    rf_recurrence by_keys = CFG(LINEAR_HEADS) > 0  ? RF_GATED_DELTA
                            : CFG(MAMBA_HEADS) > 0 ? RF_MAMBA2
                                                   : RF_MAMBA;
    size_t kind = (size_t)CFG_OR(RECURRENCE, by_keys);
    RF_TRY(rf_config_need(builder->config, RECURRENCES[kind].needs, error));
    recurrence r = RECURRENCES[kind].shape(builder);
    const char *name = "recurrent projections";
    double taps = CFG_OR(TAPS, 4);
    rf_product_in(builder, name, RF_MODULE_MIXER, r.in, r.bias);
    if (r.convolved > 0)
        rf_part_add(builder, (rf_part){"convolution", r.convolved, r.convolved,
                                       r.convolved * (taps + CFG(TAP_BIAS)),
                                       .state = r.convolved * (taps - 1), .saved = r.convolved,
                                       .kind = RF_PART_POINTWISE, .split = RF_SPLIT_BOTH});
    if (r.low_rank > 0) {
        add_product(builder, name, r.low_rank_in, r.low_rank, RF_SPLIT_K, 0);
        add_product(builder, name, r.inner, r.low_rank_out, RF_SPLIT_N, 0);
    }
    if (r.state > 0)
        rf_part_add(builder,
                    (rf_part){"scan", r.inner, r.in - r.inner, .state = r.state, .saved = r.in,
                              .kind = RF_PART_SCAN, .split = RF_SPLIT_BOTH});
    add_pointwise(builder, "activations", 2 * r.inner, r.inner, r.vectors);
    rf_product_out(builder, name, RF_MODULE_MIXER, r.inner, r.bias);
    return ROOF_OK;
}
