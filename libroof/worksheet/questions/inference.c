#include "model/pass.h"
#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

/* Dense models whose layers are all alike, so that a few figures describe them. */
static const char *const MODELS[] = {
    "llama-2-7b",   "llama-2-13b", "llama-3.2-1b", "llama-3.2-3b", "llama-3.1-8b", "mistral-7b",
    "qwen2.5-1.5b", "qwen2.5-7b",  "qwen3-0.6b",   "qwen3-8b",     "qwen3-32b",    "phi-4",
};

typedef struct served_model {
    const char *name;
    const rf_part *attention;
    rf_deployment deployment;
} served_model;

/* Draws a model, with its weights and its cache in halves. */
static bool serve(rf_question *q, served_model *served) {
    served->name = *RF_ONE_OF(q, MODELS);
    rf_model *model = rf_arena_new(q->arena, rf_model, 1);
    if (!model || !rf_succeeded(q, rf_model_builtin(served->name, model, NULL)))
        return false;
    served->attention = NULL;
    for (size_t i = 0; i < model->part_count; i++)
        if (model->parts[i].kind == RF_PART_ATTENTION)
            served->attention = &model->parts[i];
    rf_deployment *deployment = &served->deployment;
    *deployment = rf_deployment_of(model, q->device);
    if (rf_number_format_parse("fp16", &deployment->weights, NULL) != ROOF_OK)
        return false;
    deployment->kv = deployment->weights;
    return served->attention && rf_deployment_check(deployment, NULL) == ROOF_OK;
}

static double billions(const served_model *served) {
    return rf_three_digits(served->deployment.model->parameters / 1e9);
}

static void draw_memory(rf_question *q, double weights, double cache) {
    rf_bars *bars = rf_bars_add(q->section, "Memory", ROOF_UNIT_BYTES, ROOF_UNKNOWN);
    rf_bar(bars, "weights", weights, RF_BLUE, NULL);
    rf_bar(bars, "KV cache", cache, RF_ORANGE, NULL);
}

static bool kv_cache(rf_question *q) {
    served_model served;
    if (!serve(q, &served))
        return false;
    rf_deployment *d = &served.deployment;
    const rf_part *attention = served.attention;
    d->batch = rf_between(q, 4, 64, 4);
    d->prompt = rf_between(q, 500, 3500, 500);
    d->output = 500;
    double tokens = d->prompt + d->output;
    rf_memory_need need = rf_memory_of(d);
    rf_ask(q,
           "A language model has %g layers. Each has %g query heads and %g heads of keys and "
           "values, all of %g elements. Its KV cache holds halves.",
           d->model->layers, attention->heads, attention->kv_heads, attention->dim);
    rf_ask(q, "How large is the cache for %g sequences of %g tokens, in GB?", d->batch, tokens);
    rf_work(q, "bytes per token = 2 (a key and a value) × %g layers × %g heads × %g × 2 bytes = %s",
            d->model->layers, attention->kv_heads, attention->dim,
            RF_SHOW(rf_kv_bytes_per_token(d), COUNT));
    rf_work(q, "cache = that × %g sequences × %g tokens = %s", d->batch, tokens,
            RF_SHOW(need.kv, BYTES));
    draw_memory(q, need.weights, need.kv);
    rf_expect(q, need.kv);
    rf_expect_slip(q, need.kv / 2, "You counted the keys alone: the values take as much again.");
    rf_expect_slip(q, need.kv * attention->heads / attention->kv_heads,
                   "You counted the query heads, but groups of them share their keys and values.");
    rf_expect_slip(q, need.kv / d->batch, "That is for one sequence; each has a cache of its own.");
    q->command = rf_words(
        q, "roofcalc model %s -d %s --weights fp16 --kv fp16 --batch %g --prompt %g --output %g",
        served.name, q->course->device_argument, d->batch, d->prompt, d->output);
    return true;
}

static bool batch_fits(rf_question *q) {
    served_model served;
    if (!serve(q, &served))
        return false;
    double memory = 1e9 * RF_PICK(q, 24, 40, 48, 80, 96);
    int tokens = rf_between(q, 2000, 16000, 2000);
    double weights = 2e9 * billions(&served);
    double per_token = rf_three_digits(rf_kv_bytes_per_token(&served.deployment));
    double room = (memory - weights) / (tokens * per_token), batch = floor(room);
    if (batch < 2 || batch > 99 || room - batch < 0.2 || room - batch > 0.8)
        return false;
    rf_ask(q,
           "A server has %s for a model's weights and its KV cache. The model has %g billion "
           "parameters, stored as halves, and each token takes %s of cache.",
           RF_SHOW(memory, BYTES), billions(&served), RF_SHOW(per_token, BYTES));
    rf_ask(q, "How many sequences of %d tokens fit at once?", tokens);
    rf_work(q, "weights = %g billion × 2 bytes = %s", billions(&served), RF_SHOW(weights, BYTES));
    rf_work(q, "one sequence's cache = %d × %s = %s", tokens, RF_SHOW(per_token, BYTES),
            RF_SHOW(tokens * per_token, BYTES));
    rf_work(q, "sequences = floor((%s - %s) / %s) = %g", RF_SHOW(memory, BYTES),
            RF_SHOW(weights, BYTES), RF_SHOW(tokens * per_token, BYTES), batch);
    draw_memory(q, weights, batch * tokens * per_token);
    rf_expect(q, batch);
    rf_expect_slip(q, batch + 1, "You rounded up, but the last sequence would not fit.");
    rf_expect_slip(q, floor(memory / (tokens * per_token)),
                   "You forgot the memory of the weights.");
    return true;
}

static bool decode_step(rf_question *q) {
    served_model served;
    if (!serve(q, &served))
        return false;
    int batch = rf_between(q, 2, 8, 1);
    int tokens = rf_between(q, 2000, 8000, 1000);
    double weights = 2e9 * billions(&served);
    double cache = rf_three_digits(tokens * rf_kv_bytes_per_token(&served.deployment));
    rf_place place;
    if (weights + batch * cache > q->device->memory_size ||
        !rf_use_roofline(q, 0, weights + batch * cache, ROOF_UNKNOWN, &place))
        return false;
    double time = place.roofline.min_time, bandwidth = place.roofline.peak_bandwidth;
    rf_ask(q,
           "A model of %g billion parameters, stored as halves, generates text for %d sequences at "
           "once. Each sequence has %s of KV cache.",
           billions(&served), batch, RF_SHOW(cache, BYTES));
    rf_ask(q, "A step gives each sequence one token, and is memory-bound. What is its least time, "
              "in ms?");
    rf_work(q, "A step reads the weights once for the whole batch, and every sequence's cache.");
    rf_work(q, "bytes = %s + %d × %s = %s", RF_SHOW(weights, BYTES), batch, RF_SHOW(cache, BYTES),
            RF_SHOW(place.kernel.bytes, BYTES));
    rf_work(q, "time = %s / %s = %s, which is %s tokens a second in all",
            RF_SHOW(place.kernel.bytes, BYTES), RF_SHOW(bandwidth, BYTES_PER_SECOND),
            RF_SHOW(time, SECONDS), RF_SHOW(batch / time, NUMBER));
    draw_memory(q, weights, batch * cache);
    rf_expect(q, time);
    rf_expect_slip(q, batch * (weights + cache) / bandwidth,
                   "You read the weights for each sequence, but the batch shares one reading.");
    rf_expect_slip(q, weights / bandwidth, "You forgot the KV cache, which every step reads too.");
    rf_expect_slip(q, (weights + cache) / bandwidth, "You counted the cache of only one sequence.");
    return true;
}

static bool prefill(rf_question *q) {
    served_model served;
    if (!serve(q, &served))
        return false;
    int tokens = rf_between(q, 1000, 4000, 250);
    double flops = 2e9 * billions(&served) * tokens, peak = rf_given_peak(q->device, RF_FP16);
    double time = flops / peak, reading = 2e9 * billions(&served) / q->device->peak_bandwidth;
    if (time < 1.25 * reading)
        return false;
    rf_ask(q,
           "A model of %g billion parameters, stored as halves, reads a prompt of %d tokens on the "
           "dense FP16 tensor cores. Count a multiply and an add for each parameter and token.",
           billions(&served), tokens);
    rf_ask(q, "What is the least time to the first token, in ms?");
    rf_work(q, "compute time = 2 × %g billion × %d / %s = %s", billions(&served), tokens,
            RF_SHOW(peak, FLOPS_PER_SECOND), RF_SHOW(time, SECONDS));
    rf_work(q, "Reading the weights once takes only %s, so the prompt is compute-bound.",
            RF_SHOW(reading, SECONDS));
    rf_expect(q, time);
    rf_expect_slip(q, time / 2, "You counted one FLOP for a parameter, or took the sparse peak.");
    rf_expect_slip(q, reading,
                   "That is the time to read the weights; the arithmetic takes longer.");
    rf_expect_slip(q, reading * tokens,
                   "You read the weights for each token, but a prompt shares them.");
    return true;
}

const rf_topic rf_inference_topic = {
    "inference",
    "Language model inference",
    {
        {"kv-cache", kv_cache, RF_GIVEN_SIZES, "kv_bytes", "B", "GB"},
        {"batch-fits", batch_fits, RF_GIVEN_SIZES, NULL, "sequences", .exact = true},
        {"decode-step", decode_step, RF_GIVEN_ROOFS | RF_GIVEN_SIZES, "min_time", "s", "ms"},
        {"prefill", prefill, RF_GIVEN_ROOFS | RF_GIVEN_TENSOR | RF_GIVEN_SIZES, NULL, "s", "ms"},
    },
};
