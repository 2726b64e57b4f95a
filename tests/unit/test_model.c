#include "model/pass.h"
#include "model/report.h"
#include "support/support.h"

static roof_device *round_gpu, *h100;
static roof_error error;

/* 2 layers of width 8, 4 heads of 2 with 2 for keys, an MLP of 16 and 10 words. A layer has 8 x 16
 * for QKV, 8 x 8 out, 3 x 8 x 16 in its MLP and 2 x 8 in norms. */
#define SIZES \
    "\"hidden_size\":8,\"num_hidden_layers\":2,\"num_attention_heads\":4," \
    "\"num_key_value_heads\":2,\"intermediate_size\":16,\"vocab_size\":10"
#define CONFIG(type, more) "{\"model_type\":\"" type "\"," SIZES more "}"
#define LLAMA(more) CONFIG("llama", more)
#define QUANTISED(scheme) LLAMA(",\"quantization_config\":{" scheme "}")
#define SPARING(pattern) QUANTISED("\"quant_method\":\"fp8\",\"ignore\":[\"" pattern "\"]")
#define GROUP(target, bits) "{\"targets\":[\"" target "\"],\"weights\":{\"num_bits\":" bits "}}"

enum { MIXER = 128 + 64, MLP = 384, MATRICES = 2 * (MIXER + MLP), REST = 2 * 16 + 8 + 2 * 80 };

static int open_devices(void **state) {
    return roof_device_open("tests/data/roofline/round.yaml", &round_gpu, NULL) != ROOF_OK ||
           roof_device_open("h100", &h100, NULL) != ROOF_OK;
}

static int close_devices(void **state) {
    roof_device_free(round_gpu);
    roof_device_free(h100);
    return 0;
}

static rf_model_query query_for(const char *name) {
    return (rf_model_query){.name = name,
                            .batches = {1},
                            .batch_count = 1,
                            .prompt = 1024,
                            .output = 256,
                            .gpus = 1,
                            .tokens_per_second = NAN,
                            .zero = 3,
                            .tokens = NAN,
                            .mfu = NAN};
}

/* A name that starts with a brace is a config. */
static roof_status try_asking(rf_model_query query, size_t device_count, roof_report **report,
                              roof_error *failure) {
    const roof_device *devices[] = {h100, round_gpu};
    roof_input *input = NULL;
    *report = NULL;
    if (query.name[0] == '{')
        RF_TRY(roof_input_from_memory("test", query.name, strlen(query.name), &input, failure));
    query.config = input;
    roof_status status = rf_model_report(devices, device_count, &query, report, failure);
    roof_input_free(input);
    return status;
}

static double answer(rf_model_query query, const char *path) {
    roof_report *report;
    assert_ok(try_asking(query, 1, &report, &error));
    double value = number_at(report, path);
    roof_report_free(report);
    return value;
}

static void assert_says(rf_model_query query, const char *words, bool wanted) {
    roof_report *report;
    assert_ok(try_asking(query, 1, &report, &error));
    char *text = rendered(report, "json");
    check_contains(text, words, wanted, __FILE__, __LINE__);
    free(text);
    roof_report_free(report);
}

static void built_in_models_have_their_published_sizes(void **state) {
    static const struct {
        const char *name;
        double parameters;
    } cases[] = {{"gpt2", 124439808},
                 {"meta-llama/Llama-3.1-8B-Instruct", 8030261248},
                 {"llama-4-scout", 107769861120},
                 {"mixtral-8x7b", 46702792704},
                 {"qwen3-0.6b", 596049920},
                 {"gemma-3-27b", 27009346304},
                 {"gpt-oss-120b", 116829156672},
                 {"deepseek-v3", 671026404352}};
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_near(answer(query_for(cases[i].name), "0.parameters"), cases[i].parameters, 0);
    assert_near(answer(query_for("mixtral-8x7b"), "0.active_parameters"), 12.88e9, 1e-3);
    for (const rf_builtin_model *known = rf_builtin_models; known->name; known++)
        assert_says(query_for(known->config), "understood", false);
}

typedef struct size_case {
    const char *config, *path;
    double value;
} size_case;

static void assert_sizes(const size_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double got = answer(query_for(cases[i].config), cases[i].path);
        if (got != cases[i].value)
            fail_msg("%s of %s is %g, not %g", cases[i].path, cases[i].config, got, cases[i].value);
    }
}

static void sizes_are_those_counted_by_hand(void **state) {
    static const size_case cases[] = {
        {LLAMA(""), "0.parameters", MATRICES + REST},
        {LLAMA(",\"torch_dtype\":\"float32\""), "0.weight_bytes", 2 * (MATRICES + REST)},
        {LLAMA(",\"tie_word_embeddings\":true"), "0.parameters", MATRICES + REST - 80},
        {"{\"tie_word_embeddings\":true,\"text_config\":" LLAMA("") "}", "0.parameters",
         MATRICES + REST - 80},
        {"{\"text_config\":{\"model_type\":\"llama\"}}", "0.parameters", 6738415616},
        {CONFIG("new", ",\"hidden_act\":\"relu2\""), "0.parameters", MATRICES + REST - 2 * 128},
        {LLAMA(",\"block_configs\":[{\"attention\":{\"no_op\":true},\"ffn\":{\"ffn_mult\":1}},"
               "{\"attention\":{\"n_heads_in_group\":2},\"ffn\":{\"no_op\":true}}]"),
         "0.parameters", 3 * 8 * 256 + MIXER + REST - 16},
        /* A token has 16 bytes in a layer's cache. */
        {LLAMA(""), "0.kv_bytes", 32 * 1280},
        {LLAMA(",\"sliding_window\":100"), "0.kv_bytes", 32 * 100},
        {LLAMA(",\"sliding_window\":100"), "0.kv_bytes_per_token", 32},
        {CONFIG("qwen2", ",\"sliding_window\":100"), "0.kv_bytes", 32 * 1280},
        {CONFIG("qwen2",
                ",\"sliding_window\":100,\"use_sliding_window\":true,\"max_window_layers\":1"),
         "0.kv_bytes", 16 * 1380},
        {CONFIG("gemma2", ",\"head_dim\":2,\"sliding_window\":100"), "0.kv_bytes", 16 * 1380},
        {CONFIG("mistral", ",\"sliding_window\":null"), "0.kv_bytes", 32 * 1280},
        {LLAMA(
             ",\"kv_lora_rank\":5,\"qk_rope_head_dim\":1,\"qk_nope_head_dim\":2,\"v_head_dim\":2"),
         "0.kv_bytes_per_token", 2 * 6 * 2},
        {CONFIG("jamba", ",\"attn_layer_period\":2,\"attn_layer_offset\":1"), "0.state_bytes",
         2 * 16 * (16 + 3)},
        {LLAMA(",\"max_position_embeddings\":2000,\"rope_scaling\":{\"type\":\"yarn\",\"factor\":4,"
               "\"original_max_position_embeddings\":2000}"),
         "0.max_context", 8000},
    };
    assert_sizes(cases, RF_COUNT(cases));
}

static void each_matrix_has_the_format_that_its_scheme_gives(void **state) {
    static const size_case cases[] = {
        {QUANTISED("\"quant_method\":\"fp8\""), "0.weight_bytes", MATRICES + 2 * REST},
        {QUANTISED("\"quant_method\":\"awq\",\"bits\":4,\"group_size\":20"), "0.weight_bytes",
         MATRICES * 0.625 + 2 * REST},
        {QUANTISED("\"quant_algo\":\"FP8\",\"kv_cache_quant_algo\":\"FP8\""),
         "0.kv_bytes_per_token", 16},
        {QUANTISED("\"quant_method\":\"fp8\",\"ignore\":[\"re:.*self_attn.*\",\"lm_head\"]"),
         "0.weight_bytes", MATRICES + 2 * MIXER + 2 * REST},
        {QUANTISED("\"quant_method\":\"fp8\",\"ignore\":[\"model.layers.1.mlp.down_proj\"]"),
         "0.weight_bytes", MATRICES + 128 + 2 * REST},
        {SPARING("re:model\\\\.layers\\\\.(0|7)\\\\.mlp.*"), "0.weight_bytes",
         MATRICES + MLP + 2 * REST},
        {SPARING("re:.*layers.[1-5]?\\\\d.self_attn.(q|k|v)_proj"), "0.weight_bytes",
         MATRICES + 2 * 128 + 2 * REST},
        {SPARING("re:.*layers.[0-9]+.mlp.(gate|down)_proj|lm_head"), "0.weight_bytes",
         MATRICES + 2 * 128 + 2 * REST},
        {QUANTISED("\"bits\":8,\"dynamic\":{\"-:.*attn.*\":{},\"+:.*down_proj\":{\"bits\":4}}"),
         "0.weight_bytes", MATRICES + 2 * MIXER - 128 + 2 * REST},
        {QUANTISED("\"bits\":8,\"extra_config\":{\"model.layers.0.mlp\":{\"bits\":16}}"),
         "0.weight_bytes", MATRICES + MLP + 2 * REST},
        {QUANTISED("\"config_groups\":{\"a\":" GROUP("re:.*mlp.*", "8") "}"), "0.weight_bytes",
         MATRICES + 2 * MIXER + 2 * REST},
        {QUANTISED("\"config_groups\":{\"a\":" GROUP("re:.*mlp.*", "4") ",\"b\":" GROUP("Linear",
                                                                                        "8") "}"),
         "0.weight_bytes", MATRICES - MLP + 2 * REST},
        {QUANTISED("\"quant_algo\":\"MIXED_PRECISION\",\"quantized_layers\":{"
                   "\"model.layers.0.mlp.up_proj\":{\"quant_algo\":\"NVFP4\"},"
                   "\"lm_head\":{\"quant_algo\":\"FP8\"}}"),
         "0.weight_bytes", 2 * (MATRICES + REST) - 256 * (2 - 0.5625) - 80},
    };
    assert_sizes(cases, RF_COUNT(cases));
}

static void broken_configs_are_refused_by_key(void **state) {
    static const char *const cases[][2] = {
        {"{\"model_type\":\"llama\"}", "hidden_size is missing"},
        {LLAMA(",\"hidden_size\":\"8\""), "hidden_size is \"8\""},
        {LLAMA(",\"hidden_size\":true"), "hidden_size is true"},
        {LLAMA(",\"num_hidden_layers\":1e9"), "num_hidden_layers is 1e9"},
        {LLAMA(",\"num_attention_heads\":0"), "num_attention_heads is 0"},
        {LLAMA(",\"num_key_value_heads\":3"), "num_key_value_heads is 3, which does not divide"},
        {LLAMA(",\"intermediate_size\":null"), "intermediate_size is missing"},
        {LLAMA(",\"intermediate_size\":[16,32]"), "a list of different values"},
        {LLAMA(",\"num_experts\":2"), "num_experts_per_tok is missing"},
        {LLAMA(",\"num_experts\":2,\"num_experts_per_tok\":3"), "more than num_experts"},
        {LLAMA(",\"num_experts_per_tok\":2"), "is missing"},
        {LLAMA(",\"layer_types\":[\"attention\"]"), "layer_types lists 1 layers"},
        {LLAMA(",\"layer_types\":[\"attention\",\"fourier\"]"), "layer_types has 'fourier'"},
        {LLAMA(",\"layer_types\":[\"attention\",\"sliding_attention\"]"),
         "sliding_window is missing"},
        {LLAMA(",\"dtype\":\"half-ish\""), "dtype is 'half-ish'"},
        {LLAMA(",\"is_encoder_decoder\":true"), "only decoders"},
        {"{\"dim\":8,\"n_layers\":2}", "params.json"},
        {"{\"base_model_name_or_path\":\"x\"}", "adapter"},
        {"{\"model_type\":\"llama\",", "cut off"},
        {"llama-2-70b", "the nearest is llama-3-70b"},
        {"llama-3-7b", "the nearest is llama-3-8b"},
        {"qwen-7b", "the nearest is qwen2.5-7b"},
        {"deepseek-ai/DeepSeek-R1-Distill-Qwen-32B", "the nearest is qwen3-32b"},
        {"phi-3-mini", "the nearest is phi-4"},
        {"bert", "built-in model; give"},
        {"lama-3.1-8b", "the nearest is llama-3.1-8b"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_report *report;
        assert_refused(try_asking(query_for(cases[i][0]), 1, &report, &error), cases[i][1]);
    }
}

static void nothing_is_ignored_in_silence(void **state) {
    assert_says(query_for(LLAMA(",\"rope_theta\":1e4,\"bos_token_id\":1")), "understood", false);
    assert_says(query_for(LLAMA(",\"num_loops\":4")), "'num_loops'", true);
    assert_says(query_for(LLAMA(",\"ffn_multiplier\":1.5")), "'ffn_multiplier'", true);
    assert_says(query_for(CONFIG("new", "")), "the family is not known", true);
    assert_says(query_for(QUANTISED("\"quant_method\":\"aqlm\"")),
                "quantization_config is not understood", true);
    assert_says(query_for(QUANTISED("\"bits\":4,\"ignore\":[\"odd\"]")), "'odd'", true);
    assert_says(query_for(SPARING("re:(?!.*mlp).*")), "are not recognised", true);
    assert_says(query_for(LLAMA(",\"swa_vocab_size\":10")), "understood", false);
    assert_says(query_for(LLAMA(",\"swa_vocab_size\":11")), "'swa_vocab_size'", true);
}

static void the_limits_are_where_it_stops_fitting(void **state) {
    rf_model model;
    assert_ok(rf_model_builtin("gemma-3-27b", &model, &error));
    rf_deployment deployment = rf_deployment_of(&model, h100), longest = deployment;
    double usable = rf_usable_memory(h100);
    assert_near(usable, 72.0 * (1 << 30), 1e-12);
    deployment.batch = rf_largest_batch(deployment);
    longest.prompt = rf_longest_context(longest) - longest.output;
    assert_true(rf_memory_of(&deployment).total <= usable &&
                rf_memory_of(&longest).total <= usable);
    deployment.batch++;
    longest.prompt++;
    assert_true(rf_memory_of(&deployment).total > usable && rf_memory_of(&longest).total > usable);
    assert_near(rf_fewest_gpus(deployment), 2, 0);
}

/* Eight heads of keys fill eight GPUs, and a latent cache is never split. */
static void gpus_hold_copies_of_a_cache_that_cannot_be_split(void **state) {
    static const struct {
        const char *name;
        double gpus, share;
    } cases[] = {{"llama-3.1-70b", 4, 0.25}, {"llama-3.1-70b", 16, 0.125}, {"deepseek-v3", 8, 1}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        rf_model model;
        assert_ok(rf_model_builtin(cases[i].name, &model, &error));
        rf_deployment deployment = rf_deployment_of(&model, h100);
        double whole = rf_memory_of(&deployment).kv;
        deployment.gpus = cases[i].gpus;
        assert_near(rf_memory_of(&deployment).kv, cases[i].share * whole, 0);
    }
}

/* Two tokens miss an expert of Mixtral's with a chance of 9 in 16. */
static void a_batch_reads_the_experts_that_it_touches(void **state) {
    rf_model model;
    assert_ok(rf_model_builtin("mixtral-8x7b", &model, &error));
    rf_deployment one = rf_deployment_of(&model, round_gpu), two = one;
    two.batch = 2;
    rf_pass first = rf_pass_of(&one, RF_DECODE), second = rf_pass_of(&two, RF_DECODE);
    double expert = 32.0 * 3 * 4096 * 14336 * 2, cache = 131072.0 * 1152;
    assert_near(second.model_bytes - first.model_bytes, 1.5 * expert + cache, 1e-9);
    assert_near(second.min_time - first.min_time, cache / 1e12, 1e-9);
}

static void findings_follow_the_case(void **state) {
    static const struct {
        const char *name, *first;
        double batch, prompt, rate;
    } cases[] = {{"llama-3.1-8b", "larger-batch", 1, 1024, NAN},
                 {"llama-3.1-70b", "does-not-fit", 1, 1024, NAN},
                 {"llama-3.1-8b", "slower-than-likely", 1, 1024, 40}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        rf_model_query query = query_for(cases[i].name);
        query.tokens_per_second = cases[i].rate;
        roof_report *report;
        assert_ok(try_asking(query, 1, &report, &error));
        assert_string_equal(text_at(report, "0.findings.0.id"), cases[i].first);
        roof_report_free(report);
    }
    rf_model_query query = query_for("llama-3.1-8b");
    assert_says(query, "narrower-cache", false);
    query.batches[0] = 256;
    assert_says(query, "narrower-cache", true);
    query.weights = "int4";
    assert_says(query, "narrower-weights", false);
    query.tokens_per_second = 1e6;
    assert_says(query, "more than the floor allows", true);
}

static void training_follows_the_textbook(void **state) {
    static const double bytes_a_parameter[] = {16, 4 + 12 / 8.0, 2 + 14 / 8.0, 16 / 8.0 + 4 / 32.0};
    rf_model_query query = query_for("llama-2-7b");
    query.train = true;
    query.prompt = 4096;
    query.gpus = 8;
    query.tokens_per_second = 80000;
    query.tokens = 2e12;
    double flops = 6 * (6738415616.0 - 32000 * 4096) + 12.0 * 32 * 4096 * 4096;
    assert_near(answer(query, "0.flops_per_token"), flops, 0);
    assert_near(answer(query, "0.mfu"), 10000 * flops / 989.4e12, 1e-9);
    assert_near(answer(query, "0.gpu_hours"), 2e12 / 10000 / 3600, 1e-9);
    for (int zero = 0; zero < 4; zero++) {
        query.zero = zero;
        assert_near(answer(query, "0.memory_per_gpu") - answer(query, "0.activation_bytes"),
                    6738415616 * bytes_a_parameter[zero], 1e-9);
    }
    /* Korthikanti et al. count 34 bytes for each token, layer and unit of width, 2 of them
     * dropout's. */
    query.name = "gpt2";
    query.prompt = 1;
    assert_near(answer(query, "0.activation_bytes"), 32 * 768 * 12 + 4 * 768 + 6 * 50257, 0);
    query.recompute = true;
    assert_near(answer(query, "0.activation_bytes"), (24 + 32) * 768 + 6 * 50257, 1e-3);
}

static roof_status scenario_of(const void *kind, roof_report **report, roof_error *failure) {
    rf_model_query query = query_for(CONFIG("new", ",\"odd\":1"));
    query.train = *(const char *)kind == 't';
    query.batches[1] = 2;
    query.batch_count = *(const char *)kind == 's' ? 2 : 1;
    return try_asking(query, query.batch_count, report, failure);
}

static void reports_are_robust(void **state) {
    assert_robust(scenario_of, "one");
    assert_robust(scenario_of, "sweep");
    assert_robust(scenario_of, "train");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_models_have_their_published_sizes),
        cmocka_unit_test(sizes_are_those_counted_by_hand),
        cmocka_unit_test(each_matrix_has_the_format_that_its_scheme_gives),
        cmocka_unit_test(broken_configs_are_refused_by_key),
        cmocka_unit_test(nothing_is_ignored_in_silence),
        cmocka_unit_test(the_limits_are_where_it_stops_fitting),
        cmocka_unit_test(gpus_hold_copies_of_a_cache_that_cannot_be_split),
        cmocka_unit_test(a_batch_reads_the_experts_that_it_touches),
        cmocka_unit_test(findings_follow_the_case),
        cmocka_unit_test(training_follows_the_textbook),
        cmocka_unit_test(reports_are_robust),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
