/* Each key of a config is read, known not to change a size, or named in a warning. */
#include "base/number.h"
#include "model/config.h"

/* Parts of the names of keys that only scale, initialise, sample or label. */
static const char IRRELEVANT_PARTS[] =
    "_beta|token_id|token_index|dropout|pdrop|layerdrop|_eps|epsilon|rope_|_rope|rotary|alibi|init|"
    "loss|softcap|multiplier|scale|scaling|scalar|_factor|summary_|time_step_|jitter|label|"
    "output_|return_|_in_fp32|fp32_|fusion|flash|_impl|cache_impl|"
    "topk_group|topk_method|norm_topk|_token|beam|penalty|logit|"
    "_name|_version|tokenizer|unsloth|swiglu_limit|router_|clip_qkv|sink_bias|_act|activation|_"
    "dtype";

/* A key with one of these may size something, whatever else its name holds: "ffn_multiplier". */
static const char SIZE_PARTS[] = "ffn_|expan|intermediate|_experts|_heads|_rank|_size|_gate|qkv_";

/* What is not the language model, or only predicts further tokens. */
static const char OTHER_TOWERS[] = "vision|visual|image|video|audio|img_|mm_|projector|mtp|nextn";

static const char IRRELEVANT_KEYS[] =
    "architectures|auto_map|model_type|dtype|use_cache|pretraining_tp|task_specific_params|"
    "is_encoder_decoder|is_decoder|torchscript|use_bfloat16|tf_legacy_loss|pruned_heads|prefix|"
    "chunk_size_feed_forward|max_length|min_length|do_sample|early_stopping|temperature|top_k|"
    "top_p|typical_p|no_repeat_ngram_size|encoder_no_repeat_ngram_size|bad_words_ids|"
    "num_return_sequences|remove_invalid_values|problem_type|finetuning_task|tie_encoder_decoder|"
    "gradient_checkpointing|ep_size|n_group|num_expert_group|scoring_func|score_function|seq_aux|"
    "moe_renormalize|use_grouped_topk|use_routing_bias|use_expert_bias|moe_norm_min|moe_gate|"
    "moe_use_aux_free|moe_capacity|moe_shared_expert_overlap|chunk_size|mamba_chunk_size|"
    "block_size|use_mamba_kernels|use_mambapy|use_associative_scan|mamba_norm_before_gate|"
    "norm_before_gate|rms_norm|fused_add_norm|d_inner|pad_vocab_size_multiple|ssm_cfg|qk_head_dim|"
    "original_max_position_embeddings|max_sequence_length|attn_temperature_tuning|"
    "for_llm_compressor|reorder_and_upcast_attn|n_special|slow_but_exact|skip_bias_add|"
    "skip_bias_add_qkv|offset_alibi|n_ctx|apply_residual_connection_post_layernorm|attention_types|"
    "position_embedding_type|normalization_function|norm_type|mlp_type|qk_norm_type|postnorm|"
    "shared_moe_mode|rmsnorm|post_layer_norm|multi_query_attention|is_llama_config|use_mup|"
    "dim_model_base|order_of_interleaved_layers|use_gated_activation|use_parallel_block|"
    "use_embedding_sharing|use_parallel_embedding|embedding_fraction|learned_pos_emb|verbose|"
    "attn_type|attn_uses_sequence_id|ffn_act_fn|moe_normalize_expert_weights|"
    "uniform_expert_assignment|_remove_final_layer_norm|_commit_hash|_from_model_config|"
    "inference_runner|validate_runner_input|pre_allocate_kv_cache|max_batch_size|pad_key_length|"
    "mla_use_nope|keys_to_ignore_at_inference|cross_attention_hidden_size|chat_template|"
    "generation_config|no_bias|mlp_expansion_factor|use_pos_enc|block_dim|block_use_swiglu|"
    "conv_dim|conv_dim_out|kda_layers|"
    "quantization_config|compression_config|quantization|talker_config|code2wav_config";

static bool is_read(const char *parent, const char *key) {
    char path[128];
    rf_format(path, sizeof path, "%s%s%s", parent, parent[0] ? "." : "", key);
    for (size_t id = 1; id < RF_CFG_COUNT; id++)
        if (strstr(rf_setting_keys[id], path) &&
            rf_str_is_one_of(rf_str_of(path), rf_setting_keys[id]))
            return true;
    return rf_str_is_one_of(rf_str_of(path), rf_layer_list_keys);
}

static bool holds_one_of(rf_str name, const char *parts) {
    rf_str rest = rf_str_of(parts), part;
    while (rf_str_split(&rest, '|', &part))
        for (size_t i = 0; i + part.length <= name.length; i++)
            if (name.data[i] == part.data[0] && memcmp(name.data + i, part.data, part.length) == 0)
                return true;
    return false;
}

static bool is_irrelevant(const rf_config *config, const rf_json *member) {
    rf_str name = rf_str_of(member->key);
    if (rf_str_is_one_of(name, IRRELEVANT_KEYS) || holds_one_of(name, OTHER_TOWERS))
        return true;
    if (rf_str_equals(name, "per_layer_config"))
        return RF_CFG(config, GLOBAL_HEAD_DIM) > 0;
    /* A windowed layer's size that only repeats the other layers'. */
    if (rf_str_starts(name, "swa_") &&
        member->number == rf_json_number(config->text, member->key + strlen("swa_")))
        return true;
    if (strcmp(member->text, "vision") == 0)
        return true;
    return holds_one_of(name, IRRELEVANT_PARTS) &&
           (member->number == 1 || !holds_one_of(name, SIZE_PARTS));
}

static bool is_off(const rf_json *value) {
    bool holds_items = value->kind == RF_JSON_ARRAY || value->kind == RF_JSON_OBJECT;
    return value->kind == RF_JSON_NULL || value->number == 0 || (holds_items && !value->count);
}

static void account(const rf_config *config, const rf_json *object, const char *parent,
                    rf_ledger *ledger) {
    for (const rf_json *member = object->first; member; member = member->next) {
        rf_str key = rf_str_of(member->key);
        if (!parent[0] && member->kind == RF_JSON_OBJECT &&
            rf_str_is_one_of(key, "attn_config|ffn_config|linear_attn_config"))
            account(config, member, member->key, ledger);
        else if (member->kind == RF_JSON_NULL || is_read(parent, member->key) ||
                 is_irrelevant(config, member))
            continue;
        else if (!is_off(member))
            rf_ledger_gap(ledger, config->input, 0, key,
                          "the answer leaves out keys that are not understood and may change it");
        else if (!rf_str_is_one_of(key, "add_cross_attention|use_bidirectional_attention|prefix_lm|"
                                        "qk_ln|projectors_bias|post_norm|use_cla|use_mla"))
            rf_ledger_skip(ledger, config->input, 0, key,
                           "keys that are not understood are taken to be switched off");
    }
}

void rf_config_account(const rf_config *config, rf_ledger *ledger) {
    account(config, config->text, "", ledger);
    if (config->known_family)
        return;
    const char *text = "the family is not known, so it is counted from its keys as if it were "
                       "built like Llama; biases, norms or an MLP that no key tells of may differ";
    rf_ledger_skip(ledger, config->input, 0, config->type ? rf_str_of(config->type) : RF_NO_ITEM,
                   "%s", text);
    rf_ledger_doubt(ledger, config->input, 0, "the model's family is not known");
}
