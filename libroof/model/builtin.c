/* Models that can be named in place of a file, by the sizes in their published configs. */
#include "base/names.h"
#include "base/number.h"
#include "model/model.h"

/* clang-format off */
#define MODEL(type, layers, width, heads, kv_heads, mlp, vocabulary, positions, ...) \
    "{\"model_type\":\"" type "\",\"num_hidden_layers\":" #layers ",\"hidden_size\":" #width \
    ",\"num_attention_heads\":" #heads ",\"num_key_value_heads\":" #kv_heads \
    ",\"intermediate_size\":" #mlp ",\"vocab_size\":" #vocabulary \
    ",\"max_position_embeddings\":" #positions __VA_ARGS__ "}"
#define AND(key, value) ",\"" #key "\":" #value
#define TIED AND(tie_word_embeddings, true)
#define EXPERTS(all, active) AND(num_experts, all) AND(num_experts_per_tok, active)
#define MXFP4_EXPERTS ",\"quantization_config\":{\"quant_method\":\"mxfp4\",\"ignore\":[\"attn\"]}"
#define DEEPSEEK AND(kv_lora_rank, 512) AND(q_lora_rank, 1536) AND(qk_nope_head_dim, 128) \
    AND(qk_rope_head_dim, 64) AND(v_head_dim, 128) AND(moe_intermediate_size, 2048) \
    AND(n_shared_experts, 1) ",\"quantization_config\":{\"quant_method\":\"fp8\"}"

const rf_builtin_model rf_builtin_models[] = {
    {"gpt2", MODEL("gpt2", 12, 768, 12, 12, 3072, 50257, 1024, "")},
    {"llama-2-7b", MODEL("llama", 32, 4096, 32, 32, 11008, 32000, 4096, AND(dtype, "float16"))},
    {"llama-2-13b", MODEL("llama", 40, 5120, 40, 40, 13824, 32000, 4096, AND(dtype, "float16"))},
    {"llama-3-8b", MODEL("llama", 32, 4096, 32, 8, 14336, 128256, 8192, "")},
    {"llama-3-70b", MODEL("llama", 80, 8192, 64, 8, 28672, 128256, 8192, "")},
    {"llama-3.2-1b", MODEL("llama", 16, 2048, 32, 8, 8192, 128256, 131072, TIED)},
    {"llama-3.2-3b", MODEL("llama", 28, 3072, 24, 8, 8192, 128256, 131072, TIED)},
    {"llama-3.1-8b", MODEL("llama", 32, 4096, 32, 8, 14336, 128256, 131072, "")},
    {"llama-3.1-70b", MODEL("llama", 80, 8192, 64, 8, 28672, 128256, 131072, "")},
    {"llama-3.3-70b", MODEL("llama", 80, 8192, 64, 8, 28672, 128256, 131072, "")},
    {"llama-3.1-405b", MODEL("llama", 126, 16384, 128, 8, 53248, 128256, 131072, "")},
    {"llama-4-scout", MODEL("llama4", 48, 5120, 40, 8, 8192, 202048, 10485760, EXPERTS(16, 1))},
    {"mistral-7b", MODEL("mistral", 32, 4096, 32, 8, 14336, 32768, 32768, AND(sliding_window, null))},
    {"mixtral-8x7b", MODEL("mixtral", 32, 4096, 32, 8, 14336, 32000, 32768, EXPERTS(8, 2))},
    {"qwen2.5-1.5b", MODEL("qwen2", 28, 1536, 12, 2, 8960, 151936, 32768, TIED)},
    {"qwen2.5-7b", MODEL("qwen2", 28, 3584, 28, 4, 18944, 152064, 32768, "")},
    {"qwen2.5-72b", MODEL("qwen2", 80, 8192, 64, 8, 29568, 152064, 32768, "")},
    {"qwen3-0.6b", MODEL("qwen3", 28, 1024, 16, 8, 3072, 151936, 40960, TIED)},
    {"qwen3-8b", MODEL("qwen3", 36, 4096, 32, 8, 12288, 151936, 40960, "")},
    {"qwen3-32b", MODEL("qwen3", 64, 5120, 64, 8, 25600, 151936, 40960, "")},
    {"qwen3-30b-a3b", MODEL("qwen3_moe", 48, 2048, 32, 4, 768, 151936, 40960,
                            AND(head_dim, 128) EXPERTS(128, 8))},
    {"qwen3-235b-a22b", MODEL("qwen3_moe", 94, 4096, 64, 4, 1536, 151936, 40960,
                              AND(head_dim, 128) EXPERTS(128, 8))},
    {"gemma-3-1b", MODEL("gemma3", 26, 1152, 4, 1, 6912, 262144, 32768, AND(sliding_window, 512))},
    {"gemma-3-27b", MODEL("gemma3", 62, 5376, 32, 16, 21504, 262208, 131072,
                          AND(head_dim, 128) AND(sliding_window, 1024))},
    {"phi-4", MODEL("phi3", 40, 5120, 40, 10, 17920, 100352, 16384, "")},
    {"gpt-oss-20b", MODEL("gpt_oss", 24, 2880, 64, 8, 2880, 201088, 131072,
                          EXPERTS(32, 4) MXFP4_EXPERTS)},
    {"gpt-oss-120b", MODEL("gpt_oss", 36, 2880, 64, 8, 2880, 201088, 131072,
                           EXPERTS(128, 4) MXFP4_EXPERTS)},
    {"deepseek-v3", MODEL("deepseek_v3", 61, 7168, 128, 128, 18432, 129280, 163840,
                          DEEPSEEK EXPERTS(256, 8) AND(first_k_dense_replace, 3))},
    {"kimi-k2", MODEL("kimi_k2", 61, 7168, 64, 64, 18432, 163840, 131072,
                      DEEPSEEK EXPERTS(384, 8) AND(first_k_dense_replace, 1))},
    {0},
};
/* clang-format on */

/* "meta-llama/Llama-3.1-8B-Instruct" is "Llama-3.1-8B". */
static rf_str bare_name(const char *typed) {
    static const char *const suffixes[] = {"-hf", "-instruct", "-chat", "-it", "-base"};
    rf_str name = rf_str_of(rf_name_in_folder(typed));
    for (size_t i = 0; i < RF_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (name.length > length &&
            rf_str_equals_nocase(rf_str_skip(name, name.length - length), suffixes[i]))
            name.length -= length;
    }
    return name;
}

/* "llama-3.1-8b" is of the family "llama" and the series "llama-3.1-", and has 8 billions. */
typedef struct name_parts {
    rf_str family, series;
    double billions; /* NaN if the name does not say */
} name_parts;

static name_parts parts_of(rf_str name) {
    name_parts parts = {{name.data, 0}, name, NAN};
    while (parts.family.length < name.length && rf_is_letter(name.data[parts.family.length]))
        parts.family.length++;
    for (size_t start = 0, end = 0; end < name.length; end++) {
        char c = rf_lower(name.data[end]);
        rf_str number = {name.data + start, end - start};
        if (c == 'b' && rf_number_read(number, '.', &parts.billions)) {
            parts.series.length = start;
            return parts;
        }
        if (!rf_is_digit(c) && c != '.')
            start = end + 1;
    }
    parts.billions = NAN;
    return parts;
}

static bool mentions(rf_str name, rf_str family) {
    for (; name.length >= family.length; name = rf_str_skip(name, 1))
        if (rf_name_matches(rf_str_head(name, family.length), family))
            return true;
    return false;
}

/* Of the families that `typed` mentions or misspells, the model nearest in size, or NULL. `spelt`
 * is the name nearest in spelling, or NULL, and settles ties. */
static const char *nearest_model(rf_str typed, const char *spelt) {
    /* Distances are logarithms of the ratio of sizes. */
    static const double OTHER_SERIES = 0.2, NO_SIZE = 10, TIE = 0.001;
    name_parts wanted = parts_of(typed);
    const char *best = NULL;
    double least = INFINITY;
    for (const rf_builtin_model *known = rf_builtin_models; known->name; known++) {
        name_parts parts = parts_of(rf_str_of(known->name));
        if (!mentions(typed, parts.family) && !(spelt && mentions(rf_str_of(spelt), parts.family)))
            continue;
        double distance = fmin(fabs(log(parts.billions / wanted.billions)), NO_SIZE) +
                          (rf_name_matches(wanted.series, parts.series) ? 0 : OTHER_SERIES) +
                          (known->name == spelt ? 0 : TIE);
        if (distance < least) {
            least = distance;
            best = known->name;
        }
    }
    return best;
}

roof_status rf_model_builtin(const char *name, rf_model *model, roof_error *error) {
    rf_nearest nearest = {.typed = bare_name(name)};
    for (const rf_builtin_model *known = rf_builtin_models; known->name; known++) {
        rf_nearest_offer(&nearest, known->name);
        if (!rf_name_matches(nearest.typed, rf_str_of(known->name)))
            continue;
        roof_input *input;
        RF_TRY(roof_input_from_memory(known->name, known->config, strlen(known->config), &input,
                                      error));
        roof_status status = rf_model_read(input, NULL, NULL, model, error);
        model->name = known->name;
        roof_input_free(input);
        return status;
    }
    const char *best = nearest_model(nearest.typed, nearest.best);
    return rf_fail(error,
                   "'%.200s' is neither a file nor a built-in model%s%s; give the path of its "
                   "config.json, or run `roofcalc model` for the list",
                   name, best ? ", of which the nearest is " : "", best ? best : "");
}
