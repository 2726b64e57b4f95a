/* A new family is a row here: what its code does that no key says, and the defaults of the keys
 * that its configs may leave out. An empty row is Llama: RMS norms before attention and before a
 * gated MLP, no biases, and an output matrix of its own. "_text" is dropped from a model_type. */
#include "model/config.h"

/* clang-format off */
#define SET(id, value) {RF_CFG_##id, value}
#define ON(id) SET(id, 1)
#define OFF(id) SET(id, 0)

#define SEVEN_BILLION SET(WIDTH, 4096), SET(LAYERS, 32), SET(HEADS, 32), SET(VOCABULARY, 32000)
#define CLASSIC ON(PLAIN_MLP), ON(NORM_BIAS), SET(MLP_RATIO, 4)
#define GEMMA ON(TIED), SET(HEAD_DIM, 256)
#define QWEN2 ON(QKV_BIAS), OFF(OUT_BIAS), OFF(USES_WINDOW)
#define QWEN3 ON(QK_NORM), OFF(USES_WINDOW)
#define QWEN3_NEXT QWEN3, ON(OUTPUT_GATE), SET(HEAD_DIM, 256), SET(ATTENTION_STEP, 4), \
    SET(RECURRENCE, RF_GATED_DELTA), ON(SHARED_GATE)
#define FULL_QK_NORM ON(QK_NORM), SET(QK_NORM_SPAN, RF_ALL_HEADS)
#define COHERE ON(TIED), ON(PARALLEL), ON(NORMS), SET(QK_NORM_SPAN, RF_ALL_HEADS)
#define MAMBA(kind, state) SET(RECURRENCE, kind), SET(STATE, state), ON(TAP_BIAS)

const rf_model_family rf_families[] = {
    {"llama", {SEVEN_BILLION, SET(MLP_WIDTH, 11008)}},
    {"granite|granitemoe|granitemoeshared|internlm2|internlm3|smollm3|helium|solar_open|mixtral|"
     "ministral|ministral3|cwm|youtu|nemotron-nas|deci|exaone"},
    {"granite_swa|granitemoe_swa", {ON(SINKS)}},
    {"deepseek|deepseek_v2|deepseek_v3|deepseek_v32|kimi_k2|glm4_moe_lite|glm_moe_dsa|mistral4"},
    {"mistral", {SEVEN_BILLION, SET(MLP_WIDTH, 14336), SET(KV_HEADS, 8), SET(WINDOW, 4096)}},
    {"llama4", {SET(HEAD_DIM, 128), SET(CHUNK, 8192), SET(WINDOW_PERIOD, 4), ON(SHARED_EXPERTS),
                SET(QK_NORM_SPAN, RF_NO_WEIGHTS)}},

    {"qwen2|qwen2_vl|qwen2_5_vl|qwen2_5_omni|mimo", {QWEN2}},
    {"qwen2_moe", {QWEN2, ON(SHARED_GATE)}},
    {"qwen3|qwen3_vl", {QWEN3, SET(HEAD_DIM, 128)}},
    {"qwen3_moe|qwen3_vl_moe|qwen3_omni_moe|dots1", {QWEN3}},
    {"qwen3_next|qwen3_5|qwen3_5_moe", {QWEN3_NEXT}},

    {"gemma", {GEMMA, SET(VOCABULARY, 256000)}},
    {"gemma2", {GEMMA, SET(VOCABULARY, 256000), SET(NORMS, 4), SET(WINDOW, 4096),
                SET(WINDOW_PERIOD, 2)}},
    {"gemma3", {GEMMA, SET(VOCABULARY, 262208), SET(NORMS, 4), SET(WINDOW, 4096),
                SET(WINDOW_PERIOD, 6), ON(QK_NORM), SET(HEADS, 8), SET(KV_HEADS, 4),
                SET(POSITIONS, 131072)}},
    {"gemma4|gemma4_unified", {GEMMA, SET(VOCABULARY, 262144), SET(NORMS, 4), SET(WINDOW, 512),
                SET(WINDOW_PERIOD, 6), ON(QK_NORM), SET(GLOBAL_HEAD_DIM, 512)}},

    {"phi", {CLASSIC, ON(BIAS), ON(HEAD_BIAS), ON(PARALLEL), ON(NORMS)}},
    {"phi3|phi3_v"},
    {"phimoe", {ON(NORM_BIAS)}},

    {"gpt2|gpt-sw3", {CLASSIC, ON(BIAS), ON(TIED), ON(LEARNED_POSITIONS), SET(POSITIONS, 1024)}},
    {"gpt_bigcode", {CLASSIC, ON(BIAS), ON(TIED), ON(LEARNED_POSITIONS), ON(ONE_KV_HEAD)}},
    {"gpt_neo", {CLASSIC, ON(BIAS), OFF(QKV_BIAS), ON(OUT_BIAS), ON(TIED), ON(LEARNED_POSITIONS)}},
    {"gpt_neox", {CLASSIC, ON(BIAS), ON(PARALLEL)}},
    {"gptj|codegen", {CLASSIC, ON(MLP_BIAS), ON(HEAD_BIAS), ON(PARALLEL), ON(NORMS)}},
    {"gpt_oss", {ON(BIAS), ON(ROUTER_BIAS), ON(EXPERT_BIAS), ON(SINKS), SET(HEAD_DIM, 64),
                 SET(WINDOW, 128), SET(WINDOW_PERIOD, 2)}},
    {"opt", {CLASSIC, ON(BIAS), ON(TIED), ON(LEARNED_POSITIONS), SET(SPARE_POSITIONS, 2)}},
    {"bloom", {CLASSIC, ON(BIAS), ON(TIED), ON(EMBEDDING_NORM)}},
    {"falcon|RefinedWeb|RefinedWebModel",
     {CLASSIC, ON(TIED), ON(ONE_KV_HEAD), ON(PARALLEL), OFF(NEW_FALCON)}},
    {"mpt", {ON(PLAIN_MLP), SET(MLP_RATIO, 4), ON(TIED)}},
    {"dbrx"},
    {"starcoder2", {CLASSIC, ON(BIAS), ON(TIED)}},
    {"stablelm", {ON(NORM_BIAS), OFF(OUT_BIAS), SET(QK_NORM_SPAN, RF_ALL_HEADS),
                  ON(PARALLEL_NORMS)}},
    {"nemotron|jais2", {CLASSIC}},
    {"arcee", {ON(PLAIN_MLP)}},
    {"apertus", {ON(PLAIN_MLP), ON(QK_NORM), SET(MLP_SCALARS, 2)}},

    {"glm|chatglm", {ON(QKV_BIAS), OFF(OUT_BIAS), SET(HEAD_DIM, 128)}},
    {"glm4|glm4v", {ON(QKV_BIAS), OFF(OUT_BIAS), SET(HEAD_DIM, 128), SET(NORMS, 4)}},
    {"glm4_moe|glm4v_moe", {OFF(OUT_BIAS)}},
    {"seed_oss", {ON(QKV_BIAS), OFF(OUT_BIAS), SET(HEAD_DIM, 128)}},
    {"olmo", {OFF(HAS_NORM_WEIGHTS)}},
    {"olmo2|olmoe|flex_olmo|minimax_m2", {FULL_QK_NORM}},
    {"olmo3", {FULL_QK_NORM, SET(WINDOW, 4096), SET(WINDOW_PERIOD, 4)}},
    {"cohere", {COHERE}},
    {"cohere2", {COHERE, SET(WINDOW, 4096), SET(WINDOW_PERIOD, 4)}},
    {"exaone4|exaone_moe", {ON(QK_NORM), SET(WINDOW_PERIOD, 4)}},
    {"hunyuan_v1_dense|hy_v3|mellum", {ON(QK_NORM)}},
    {"hunyuan_v1_moe", {ON(QK_NORM), ON(SHARED_EXPERTS)}},
    {"ernie4_5", {ON(TIED), SET(HEAD_DIM, 128)}},
    {"ernie4_5_moe", {ON(TIED), ON(ROUTER_BIAS)}},
    {"minicpm|minicpm3", {ON(TIED)}},
    {"mimo_v2_flash", {SET(SINKS, 2), SET(LOCAL_KV_HEADS, 8)}},

    {"mamba|falcon_mamba", {MAMBA(RF_MAMBA, 16), ON(TIED), SET(LAYOUT, RF_RECURRENT_ONLY)}},
    {"mamba2", {MAMBA(RF_MAMBA2, 128), SET(MAMBA_GROUPS, 8), SET(LAYOUT, RF_RECURRENT_ONLY)}},
    {"jamba", {MAMBA(RF_MAMBA, 16), ON(STEP_NORMS), SET(ATTENTION_PERIOD, 8),
               SET(ATTENTION_OFFSET, 4), SET(SPARSE_PERIOD, 2), ON(SPARSE_OFFSET)}},
    {"bamba|granitemoehybrid", {MAMBA(RF_MAMBA2, 256), SET(ATTENTION_STEP, INFINITY)}},
    {"falcon_h1", {MAMBA(RF_MAMBA2, 256), OFF(MAMBA_NORM), SET(LAYOUT, RF_BOTH_MIXERS)}},
    {"nemotron_h", {MAMBA(RF_MAMBA2, 128), SET(MAMBA_GROUPS, 8), SET(LAYOUT, RF_ONE_BLOCK_EACH),
                    ON(PLAIN_MLP), SET(HEAD_DIM, 128)}},
    {"minimax|minimax_text_01|minimax_m1", {SET(RECURRENCE, RF_LIGHTNING), SET(ATTENTION_PERIOD, 2)}},
    {"kimi_linear", {SET(RECURRENCE, RF_KIMI_DELTA)}},
    {"lfm2|lfm2_moe", {SET(RECURRENCE, RF_SHORT_CONVOLUTION), ON(TIED), ON(QK_NORM), SET(TAPS, 3)}},
    {0},
};
/* clang-format on */
