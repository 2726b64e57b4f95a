"""Prints configs of many families with random sizes and switches, each with the parameters that transformers builds.

python3 count.py SEED > families.jsonl
"""
import json
import random
import sys

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM

FAMILIES = """apertus arcee bamba bloom codegen cohere cohere2 deepseek_v2 deepseek_v3 deepseek_v32 dots1 ernie4_5 ernie4_5_moe
exaone4 exaone_moe falcon falcon_h1 falcon_mamba gemma gemma2 gemma3_text gemma4_text glm glm4 glm4_moe glm4_moe_lite gpt2
gpt_bigcode gpt_neo gpt_neox gpt_oss gptj granite granitemoe granitemoehybrid granitemoeshared hunyuan_v1_dense hunyuan_v1_moe
hy_v3 jais2 jamba kimi_linear lfm2 lfm2_moe llama llama4_text mamba mamba2 minicpm3 minimax minimax_m2 ministral3 mistral mixtral
mpt nemotron nemotron_h olmo olmo2 olmo3 olmoe opt phi phi3 phimoe qwen2 qwen2_moe qwen3 qwen3_5_moe_text qwen3_5_text qwen3_moe
qwen3_next seed_oss smollm3 stablelm starcoder2""".split()
SWITCHES = """tie_word_embeddings attention_bias mlp_bias use_bias bias use_qkv_bias qkv_bias use_qk_norm lm_head_bias multi_query
new_decoder_architecture mamba_conv_bias use_conv_bias mamba_rms_norm attention_k_eq_v enable_moe_block use_double_wide_mlp
do_layer_norm_before use_parallel_residual attention_out_bias""".split()
LAYER_KINDS = {"granitemoehybrid": ["mamba", "attention"], "lfm2": ["conv", "full_attention"], "lfm2_moe": ["conv", "full_attention"]}


def changes(family, defaults):
    pick = random.choice
    width, layers = pick([1024, 2048]), pick([8, 12])
    sizes = {
        "hidden_size n_embd d_model": width, "vocab_size": pick([300000, 310016]), "num_attention_heads n_head n_heads": 16,
        "num_hidden_layers n_layer n_layers": layers, "num_key_value_heads num_kv_heads": pick([2, 4]),
        "head_dim": pick([64, 128]), "intermediate_size ffn_dim n_inner": pick([1536, 2560]), "moe_intermediate_size": pick([256, 384]),
        "num_experts num_local_experts n_routed_experts moe_num_experts": pick([16, 32]), "num_experts_per_tok top_k_experts moe_topk": 2,
        "n_shared_experts num_shared_experts": pick([1, 2]), "first_k_dense_replace": pick([0, 2]), "q_lora_rank": pick([384, 512]),
        "decoder_sparse_step interleave_moe_layer_step": pick([1, 2]), "num_kv_shared_layers": pick([0, 2]),
        "word_embed_proj_dim": pick([512, width]), "moe_latent_size": pick([None, 256]), "attn_layer_indices": [1, 5],
        "hidden_size_per_layer_input": pick([0, 64]), "mamba_d_head": 2 * width // 128, "moe_layer_end_index": -1}
    chosen = {key: value for keys, value in sizes.items() for key in keys.split() if key in defaults}
    chosen |= {key: pick([False, True]) for key in SWITCHES if key in defaults}
    if "kv_lora_rank" in defaults:
        chosen.pop("head_dim", None)
        chosen["num_key_value_heads"] = 16
    if family in LAYER_KINDS:
        chosen["layer_types"] = [pick(LAYER_KINDS[family]) for _ in range(layers)]
    own = {"mamba2": {"num_heads": 2 * width // chosen.get("head_dim", 1)}, "falcon_h1": {"mamba_d_head": 8},
           "nemotron_h": {"hybrid_override_pattern": "M-M*EME-"}}
    return chosen | own.get(family, {})


transformers.logging.set_verbosity_error()
random.seed(int(sys.argv[1]))
for family in FAMILIES:
    try:
        config = AutoConfig.for_model(family, **changes(family, AutoConfig.for_model(family).to_dict()))
        saved = json.loads(config.to_json_string())
        with torch.device("meta"):
            model = AutoModelForCausalLM.from_config(config)
    except Exception as failure:
        print(family, repr(failure)[:100], file=sys.stderr)
        continue
    sizes = {key: value for key, value in saved.items() if not any(word in key for word in ("token_id", "rope_p", "drop", "eps", "init"))}
    print(json.dumps({"parameters": sum(each.numel() for each in model.parameters()), "config": sizes}, separators=(",", ":")))
