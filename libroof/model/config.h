/* A Hugging Face config.json, read into numbers whose meaning is the same in every family. */
#ifndef RF_MODEL_CONFIG_H
#define RF_MODEL_CONFIG_H

#include "input/json.h"
#include "input/ledger.h"

enum { RF_MAX_LAYERS = 1024 };

/* ROW(ID, least, most, keys). The first key that a config has counts; "a.b" is a key in an object.
 * A row without keys is a trait, which only a family's row can set. */
/* clang-format off */
#define RF_SETTINGS(ROW) \
    ROW(WIDTH, 1, 1e6, "hidden_size|n_embd|d_model|n_embed") \
    ROW(LAYERS, 1, RF_MAX_LAYERS, "num_hidden_layers|n_layer|n_layers|num_layers") \
    ROW(VOCABULARY, 1, 1e7, "padded_vocab_size|vocab_size") \
    ROW(POSITIONS, 1, 1e10, \
        "max_position_embeddings|n_positions|max_seq_len|seq_length|model_max_length|n_ctx") \
    ROW(TIED, 0, 1, "tie_word_embeddings|tie_embedding") \
    ROW(EMBEDDING_WIDTH, 1, 1e6, "word_embed_proj_dim") \
    ROW(LAYER_INPUT_WIDTH, 0, 1e6, "hidden_size_per_layer_input") \
    ROW(LAYER_INPUT_VOCABULARY, 0, 1e7, "vocab_size_per_layer_input") \
    ROW(HEAD_BIAS, 0, 1, "lm_head_bias") \
    ROW(BIAS, 0, 1, "use_bias|bias|enable_bias|add_bias_linear") \
    ROW(PARALLEL, 0, 1, "parallel_attn|use_parallel_residual") \
    ROW(PARALLEL_NORMS, 1, 2, "num_ln_in_parallel_attn") \
    ROW(NEW_FALCON, 0, 1, "new_decoder_architecture") \
    ROW(PRE_NORM, 0, 1, "do_layer_norm_before") \
    ROW(HAS_NORM_WEIGHTS, 0, 1, "layer_norm_elementwise_affine") \
    /* Attention */ \
    ROW(HEADS, 1, 1e4, "num_attention_heads|n_head|n_heads|num_heads") \
    ROW(KV_HEADS, 1, 1e4, "num_key_value_heads|num_kv_heads|n_head_kv|multi_query_group_num|" \
                          "attn_config.kv_n_heads") \
    ROW(ONE_KV_HEAD, 0, 1, "multi_query") \
    ROW(HEAD_DIM, 1, 1e5, "head_dim|kv_channels|attention_head_dim") \
    ROW(VALUE_DIM, 1, 1e5, "v_head_dim") \
    ROW(GLOBAL_HEAD_DIM, 1, 1e5, "global_head_dim") \
    ROW(GLOBAL_KV_HEADS, 1, 1e4, "num_global_key_value_heads") \
    ROW(KEYS_ARE_VALUES, 0, 1, "attention_k_eq_v") \
    ROW(LOCAL_KV_HEADS, 1, 1e4, "swa_num_key_value_heads") \
    ROW(CACHE_SHARING_LAYERS, 0, RF_MAX_LAYERS, "num_kv_shared_layers") \
    ROW(QKV_BIAS, 0, 1, "attention_bias|qkv_bias|use_qkv_bias|add_qkv_bias") \
    ROW(OUT_BIAS, 0, 1, "attention_out_bias") \
    ROW(OUTPUT_GATE, 0, 1, "attn_output_gate") \
    ROW(QK_NORM, 0, 1, "use_qk_norm|qk_layernorm|qk_norm") \
    ROW(WINDOW, 0, 1e10, "sliding_window|window_size|sliding_window_size") \
    ROW(USES_WINDOW, 0, 1, "use_sliding_window") \
    ROW(FIRST_WINDOWED, 0, 1e6, "max_window_layers") \
    ROW(WINDOW_PERIOD, 1, 1e6, "sliding_window_pattern|_sliding_window_pattern|layer_switch|" \
                               "global_attn_every_n_layers|no_rope_layer_interval") \
    ROW(CHUNK, 0, 1e10, "attention_chunk_size") \
    ROW(KV_RANK, 1, 1e6, "kv_lora_rank") \
    ROW(Q_RANK, 0, 1e6, "q_lora_rank") \
    ROW(NOPE_DIM, 0, 1e5, "qk_nope_head_dim") \
    ROW(ROPE_DIM, 0, 1e5, "qk_rope_head_dim") \
    ROW(INDEX_HEADS, 1, 1e4, "index_n_heads") \
    ROW(INDEX_DIM, 1, 1e5, "index_head_dim") \
    ROW(INDEX_KEYS, 1, 1e10, "index_topk") \
    /* MLPs and experts */ \
    ROW(MLP_WIDTH, 0, 1e7, "intermediate_size|n_inner|ffn_dim|ffn_hidden_size|block_ff_dim|" \
                           "ffn_config.ffn_hidden_size") \
    ROW(MLP_RATIO, 1, 100, "expansion_ratio") \
    ROW(SHRINKS_MLP, 0, 1, "block_auto_adjust_ff_dim") \
    ROW(MLP_MULTIPLE, 1, 1e6, "block_multiple_of") \
    ROW(DOUBLES_MLP, 0, 1, "use_double_wide_mlp") \
    ROW(DENSE_WIDTH, 1, 1e7, "intermediate_size_mlp|dense_intermediate_size") \
    ROW(MLP_BIAS, 0, 1, "mlp_bias") \
    ROW(EXPERTS, 0, 1e7, "num_local_experts|n_routed_experts|num_experts|moe_num_experts|" \
                         "ffn_config.moe_num_experts") \
    ROW(ACTIVE_EXPERTS, 0, 1e7, "num_experts_per_tok|experts_per_token|num_experts_per_token|" \
                                "moe_k|moe_topk|moe_top_k|top_k_experts|ffn_config.moe_top_k") \
    ROW(EXPERT_WIDTH, 1, 1e7, "moe_intermediate_size|expert_intermediate_size") \
    ROW(EXPERT_INPUT, 1, 1e6, "moe_latent_size") \
    ROW(SHARED_EXPERTS, 0, 1e4, "n_shared_experts|num_shared_experts|moe_num_shared_experts|" \
                                "num_shared_expert") \
    ROW(SHARED_WIDTH, 0, 1e7, "shared_expert_intermediate_size|shared_intermediate_size|" \
                              "moe_shared_expert_intermediate_size") \
    ROW(EXPERTS_BESIDE_MLP, 0, 1, "enable_moe_block") \
    ROW(FIRST_SPARSE, 0, 1e6, "first_k_dense_replace|moe_layer_start_index|num_dense_layers") \
    ROW(LAST_SPARSE, -1, 1e6, "moe_layer_end_index") \
    ROW(SPARSE_STEP, 1, 1e6, "decoder_sparse_step|interleave_moe_layer_step|moe_layer_interval") \
    ROW(SPARSE_PERIOD, 1, 1e6, "expert_layer_period|moe_layer_freq") \
    ROW(SPARSE_OFFSET, 0, 1e6, "expert_layer_offset") \
    /* Recurrent layers */ \
    ROW(ATTENTION_STEP, 1, 1e6, "full_attention_interval") \
    ROW(ATTENTION_PERIOD, 1, 1e6, "attn_layer_period") \
    ROW(ATTENTION_OFFSET, 0, 1e6, "attn_layer_offset") \
    ROW(STATE, 1, 1e6, "mamba_d_state|ssm_state_size|state_size|mamba_state_dim") \
    ROW(EXPAND, 1, 100, "mamba_expand|expand") \
    ROW(MAMBA_WIDTH, 1, 1e7, "mamba_d_ssm") \
    ROW(MAMBA_HEADS, 1, 1e5, "mamba_n_heads|mamba_num_heads") \
    ROW(MAMBA_HEAD_DIM, 1, 1e5, "mamba_d_head|mamba_head_dim") \
    ROW(MAMBA_GROUPS, 1, 1e5, "mamba_n_groups|n_groups|mamba_num_groups") \
    ROW(MAMBA_NORM, 0, 1, "mamba_rms_norm") \
    ROW(MAMBA_BIAS, 0, 1, "mamba_proj_bias") \
    ROW(STEP_RANK, 1, 1e6, "mamba_dt_rank|time_step_rank") \
    ROW(TAPS, 1, 1e4, "mamba_d_conv|conv_kernel|linear_conv_kernel_dim|conv_L_cache|" \
                      "linear_attn_config.short_conv_kernel_size") \
    ROW(TAP_BIAS, 0, 1, "mamba_conv_bias|use_conv_bias|conv_bias") \
    ROW(LINEAR_KEY_HEADS, 1, 1e4, "linear_num_key_heads") \
    ROW(LINEAR_KEY_DIM, 1, 1e5, "linear_key_head_dim") \
    ROW(LINEAR_HEADS, 1, 1e4, \
        "linear_num_value_heads|linear_num_heads|linear_attn_config.num_heads") \
    ROW(LINEAR_DIM, 1, 1e5, "linear_value_head_dim|linear_head_dim|linear_attn_config.head_dim") \
    /* Traits */ \
    ROW(PLAIN_MLP, 0, 0, "")         /* two matrices, with no gate */ \
    ROW(MLP_SCALARS, 0, 0, "")       /* learned constants of the activation function */ \
    ROW(NORMS, 0, 0, "")             /* in each layer */ \
    ROW(NORM_BIAS, 0, 0, "")         /* layer norm with a shift */ \
    ROW(EMBEDDING_NORM, 0, 0, "") \
    ROW(QK_NORM_SPAN, 0, 0, "")      /* an rf_qk_norm_span */ \
    ROW(LEARNED_POSITIONS, 0, 0, "") /* a table with a row for each position... */ \
    ROW(SPARE_POSITIONS, 0, 0, "")   /* ...and this many more */ \
    ROW(SINKS, 0, 0, "")             /* a logit for each head; 2 in windowed layers only */ \
    ROW(ROUTER_BIAS, 0, 0, "") \
    ROW(EXPERT_BIAS, 0, 0, "") \
    ROW(SHARED_GATE, 0, 0, "")       /* a learned gate on the shared experts */ \
    ROW(RECURRENCE, 0, 0, "")        /* an rf_recurrence */ \
    ROW(STEP_NORMS, 0, 0, "")        /* Mamba with norms on its step, B and C */ \
    ROW(LAYOUT, 0, 0, "")            /* an rf_layer_layout */
/* clang-format on */

typedef enum rf_setting {
    RF_CFG_NONE,
#define RF_SETTING_ID(id, ...) RF_CFG_##id,
    RF_SETTINGS(RF_SETTING_ID)
#undef RF_SETTING_ID
        RF_CFG_COUNT,
} rf_setting;

/* What the weights of the norms on queries and keys span. */
typedef enum rf_qk_norm_span { RF_ONE_HEAD, RF_ALL_HEADS, RF_NO_WEIGHTS } rf_qk_norm_span;

typedef enum rf_recurrence {
    RF_MAMBA = 1,
    RF_MAMBA2,
    RF_GATED_DELTA, /* Qwen3-Next's linear attention */
    RF_KIMI_DELTA,
    RF_LIGHTNING, /* MiniMax's linear attention */
    RF_SHORT_CONVOLUTION,
} rf_recurrence;

typedef enum rf_layer_layout {
    RF_MIXER_THEN_MLP,
    RF_RECURRENT_ONLY,
    RF_ONE_BLOCK_EACH, /* a layer is attention, a recurrence or an MLP, and no more */
    RF_BOTH_MIXERS,    /* attention and a recurrence side by side */
} rf_layer_layout;

enum { RF_MAX_FAMILY_DEFAULTS = 14 };

/* What a family's code assumes where its config is silent. */
typedef struct rf_model_family {
    const char *types; /* values of model_type: "qwen2|qwen2_vl" */
    struct {
        rf_setting id;
        double value;
    } defaults[RF_MAX_FAMILY_DEFAULTS + 1];
} rf_model_family;

extern const rf_model_family rf_families[]; /* ends in {0} */

typedef struct rf_config {
    const roof_input *input;
    const rf_json *root, *text; /* `text` is the language model's part, often the root itself */
    const roof_input *quantization_input; /* a file beside it, or NULL */
    const rf_json *quantization;
    const char *type; /* model_type, or NULL */
    bool known_family;
    double values[RF_CFG_COUNT]; /* unknown where nothing sets one */
} rf_config;

/* The config points into `arena`. Keys that are not understood go in `ledger`. */
roof_status rf_config_read(const roof_input *input, rf_arena *arena, rf_ledger *ledger,
                           rf_config *config, roof_error *error);

static inline double rf_setting_or(const rf_config *config, rf_setting id, double fallback) {
    return isnan(config->values[id]) ? fallback : config->values[id];
}

/* A setting by its short name, and 0 if it is unknown. */
#define RF_CFG(config, id) rf_setting_or(config, RF_CFG_##id, 0)

/* The key by which this config gives a setting, or else its usual one. */
rf_str rf_setting_key(const rf_config *config, rf_setting id);

/* Fails, naming the key, unless each of `ids`, which ends in RF_CFG_NONE, is above 0. */
roof_status rf_config_need(const rf_config *config, const rf_setting *ids, roof_error *error);
#define RF_CONFIG_NEED(config, error, ...) \
    rf_config_need(config, (const rf_setting[]){__VA_ARGS__, RF_CFG_NONE}, error)

/* The first of `keys` that the language model's part has, or NULL. `*found` may be NULL. */
const rf_json *rf_config_find(const rf_config *config, const char *keys, rf_str *found);

/* Enters each key that nothing reads and that is not known to be irrelevant. */
void rf_config_account(const rf_config *config, rf_ledger *ledger);

/* The keys of each setting, by rf_setting. */
extern const char *const rf_setting_keys[RF_CFG_COUNT];

/* What a layer holds. */
typedef struct rf_layer {
    bool attends, windowed, recurs, dense, sparse;
    double kv_heads, mlp_width; /* where each layer has its own; otherwise 0 */
} rf_layer;

/* The keys that list layers, which rf_config_layers() reads. */
extern const char rf_layer_list_keys[];

/* Fills `layers`, which has room for RF_MAX_LAYERS. */
roof_status rf_config_layers(const rf_config *config, rf_layer *layers, size_t *count,
                             roof_error *error);

#endif
