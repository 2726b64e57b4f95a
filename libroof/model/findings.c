/* What would help inference. Each finding times the model again with one thing changed. */
#include "base/known.h"
#include "model/answer.h"
#include "roofline/operator_links.h"

static const char *const IDS[] = {"does-not-fit",        "slower-than-likely", "larger-batch",
                                  "narrower-weights",    "narrower-cache",     "more-gpus",
                                  "communication-bound", "launch-bound",       NULL};

static const double WORTH_SAYING = 1.1;

/* A larger batch is advised for as long as a token takes at most this many times as long. */
static const double BEARABLE_DELAY = 2, MOST_ADVISED_BATCH = 1024;

typedef struct job {
    roof_value *result;
    const rf_serving *now;
    rf_finding found[RF_COUNT(IDS)];
    size_t count;
} job;

typedef struct outcome {
    double prefill, decode;
    double gain; /* in whole requests a second */
} outcome;

/* A GPU whose memory is not known is taken to have enough. */
static bool fits(const rf_deployment *deployment) {
    return !(rf_memory_of(deployment).total > rf_usable_memory(deployment->device));
}

static outcome outcome_of(const job *j, const rf_deployment *changed) {
    const rf_serving *now = j->now;
    double prefill = rf_pass_of(changed, RF_PREFILL).time,
           decode = rf_pass_of(changed, RF_DECODE).time;
    double steps = changed->output - 1, before = now->prefill.time + steps * now->decode.time;
    return (outcome){prefill, decode,
                     before / (prefill + steps * decode) * changed->batch / now->deployment.batch};
}

static void add(job *j, const char *id, const char *summary, outcome after, const char *advice) {
    const char *evidence = rf_phrase(
        j->result, "A step would take %s in place of %s, and the first token %s in place of %s.",
        RF_SHOW(after.decode, SECONDS), RF_SHOW(j->now->decode.time, SECONDS),
        RF_SHOW(after.prefill, SECONDS), RF_SHOW(j->now->prefill.time, SECONDS));
    if (after.gain >= WORTH_SAYING)
        j->found[j->count++] = (rf_finding){id, summary, evidence, advice, after.gain};
}

/* The next narrower format, among those that the device runs well. False if there is none. */
static bool narrow(const roof_device *device, rf_number_format *format, bool weights) {
    const char *name = NULL;
    if (format->bytes > 2)
        name = "bf16";
    else if (format->bytes > 1.5)
        name = !weights || rf_device_has_tensor(device, RF_FP8) ? "fp8" : "int8";
    else if (format->bytes > 0.75 && weights)
        name = rf_device_has_tensor(device, RF_FP4) ? "fp4" : "int4";
    return name && rf_number_format_parse(name, format, NULL) == ROOF_OK;
}

static void offer(rf_buffer *ways, const char *way) {
    rf_buffer_printf(ways, "%s%s", ways->length ? ", or with " : "It would fit with ", way);
}

/* The narrowest weights, on fewer GPUs than the present ones would need. */
static void offer_both(const job *j, rf_buffer *ways, rf_deployment narrowed) {
    narrowed.gpus = j->now->min_gpus;
    rf_deployment fewer = narrowed;
    while ((fewer.gpus /= 2) >= 1 && fits(&fewer))
        narrowed = fewer;
    if (narrowed.gpus < j->now->min_gpus)
        offer(ways, rf_phrase(j->result, "%s weights on %.0f GPUs (--weights %s --gpus %.0f)",
                              narrowed.weights.label, narrowed.gpus, narrowed.weights.name,
                              narrowed.gpus));
}

static void does_not_fit(job *j) {
    const rf_serving *now = j->now;
    rf_buffer ways = {0};
    rf_deployment changed = now->deployment;
    if (now->min_gpus > 0)
        offer(&ways, rf_phrase(j->result, "%.0f GPUs (--gpus %.0f)", now->min_gpus, now->min_gpus));
    while (!fits(&changed) && narrow(changed.device, &changed.weights, true))
        continue;
    if (fits(&changed))
        offer(&ways, rf_phrase(j->result, "%s weights (--weights %s)", changed.weights.label,
                               changed.weights.name));
    else
        offer_both(j, &ways, changed);
    changed = now->deployment;
    if (narrow(changed.device, &changed.kv, false) && fits(&changed))
        offer(&ways,
              rf_phrase(j->result, "the cache in %s (--kv %s)", changed.kv.label, changed.kv.name));
    if (now->max_batch > 0)
        offer(&ways, rf_phrase(j->result, "a batch of at most %s", RF_SHOW(now->max_batch, COUNT)));
    if (now->max_context > 0)
        offer(&ways, rf_phrase(j->result, "a context of at most %s tokens",
                               RF_SHOW(now->max_context, COUNT)));
    rf_buffer_puts(&ways, ways.length ? "." : "Shorten the context and lower the batch.");
    const rf_memory_need *need = &now->memory;
    j->found[j->count++] = (rf_finding){
        "does-not-fit",
        rf_phrase(j->result, "The model needs %s more memory than a GPU has to give.",
                  RF_SHOW(need->total - now->usable, BYTES)),
        rf_phrase(j->result,
                  "Each GPU needs %s for weights, %s for the cache and %s for activations.",
                  RF_SHOW(need->weights, BYTES), RF_SHOW(need->kv + need->state, BYTES),
                  RF_SHOW(need->activations, BYTES)),
        rf_take_phrase(j->result, &ways), ROOF_UNKNOWN};
}

static void slower_than_likely(job *j) {
    double measured = j->now->measured_time, likely = j->now->decode.time;
    if (!(measured > 1.25 * likely))
        return;
    j->found[j->count++] = (rf_finding){
        "slower-than-likely", "The measured rate is well below what a good engine reaches.",
        rf_phrase(j->result, "A step took %s, where %s is likely and the floor is %s.",
                  RF_SHOW(measured, SECONDS), RF_SHOW(likely, SECONDS),
                  RF_SHOW(j->now->decode.min_time, SECONDS)),
        "Check that the batch was full and that the rate leaves out the prompts' time. Then use an "
        "engine with CUDA graphs and fused kernels; `roofcalc timeline` shows from a trace where "
        "the time goes.",
        measured / j->now->decode.min_time};
}

static void larger_batch(job *j) {
    const rf_serving *now = j->now;
    rf_deployment changed = now->deployment, next = changed;
    next.batch *= 2;
    while (fits(&next) && next.batch <= MOST_ADVISED_BATCH &&
           rf_pass_of(&next, RF_DECODE).time <= BEARABLE_DELAY * now->decode.time) {
        changed = next;
        next.batch *= 2;
    }
    if (changed.batch == now->deployment.batch)
        return;
    outcome after = outcome_of(j, &changed);
    add(j, "larger-batch", "More sequences could share each step's reading of the weights.", after,
        rf_phrase(j->result,
                  "If you have the requests, run %.0f at once (--batch %.0f), for %s tokens "
                  "a second. With the prompts' time counted, that serves %s as many requests, but "
                  "makes none faster.",
                  changed.batch, changed.batch, rf_rate_show(changed.batch / after.decode).text,
                  RF_SHOW(after.gain, FACTOR)));
}

static double decode_share(const job *j, rf_part_kind kind, rf_part_kind other) {
    const rf_pass *decode = &j->now->decode;
    double time = 0;
    for (const rf_pass_operator *op = decode->operators; op < decode->operators + decode->count;
         op++)
        time += op->kind == kind || op->kind == other ? op->time : 0;
    return time / decode->time;
}

static void narrower_weights(job *j) {
    rf_deployment changed = j->now->deployment;
    if (narrow(changed.device, &changed.weights, true))
        add(j, "narrower-weights",
            rf_phrase(j->result, "Products with the %s weights take %s of a step.",
                      j->now->deployment.weights.label,
                      RF_SHOW(decode_share(j, RF_PART_PRODUCT, RF_PART_EXPERTS), SHARE)),
            outcome_of(j, &changed),
            rf_phrase(j->result,
                      "Quantise the weights to %s (--weights %s), and check the model's accuracy "
                      "afterwards.",
                      changed.weights.label, changed.weights.name));
}

static void narrower_cache(job *j) {
    rf_deployment changed = j->now->deployment;
    if (narrow(changed.device, &changed.kv, false))
        add(j, "narrower-cache",
            rf_phrase(j->result, "Attention to the %s cache takes %s of a step.",
                      j->now->deployment.kv.label,
                      RF_SHOW(decode_share(j, RF_PART_ATTENTION, RF_PART_LATENT), SHARE)),
            outcome_of(j, &changed),
            rf_phrase(
                j->result,
                "Keep the KV cache in %s (--kv %s), which also leaves room for more sequences.",
                changed.kv.label, changed.kv.name));
}

static void more_gpus(job *j) {
    rf_deployment changed = j->now->deployment;
    changed.gpus *= 2;
    if (fmod(changed.model->heads, changed.gpus) > 0 ||
        rf_exchange_route(changed.device, changed.gpus).route == RF_ROUTE_NETWORK)
        return;
    add(j, "more-gpus", "More GPUs would each read a smaller part of the model.",
        outcome_of(j, &changed),
        rf_phrase(j->result,
                  "For lower latency, split the model over %.0f GPUs (--gpus %.0f). For "
                  "throughput alone, run a second copy of the model on the added GPUs instead.",
                  changed.gpus, changed.gpus));
}

/* For a cost that a request could at best lose entirely. */
static void overhead(job *j, rf_finding finding, double in_prefill, double in_decode) {
    const rf_serving *now = j->now;
    double steps = now->deployment.output - 1;
    double share =
        (in_prefill + steps * in_decode) / (now->prefill.time + steps * now->decode.time);
    finding.evidence = rf_phrase(
        j->result, "That is %s of a step's %s, and %s of the whole request.",
        RF_SHOW(in_decode, SECONDS), RF_SHOW(now->decode.time, SECONDS), RF_SHOW(share, SHARE));
    finding.max_speedup = 1 / (1 - share);
    if (share > 1.0 / 3)
        j->found[j->count++] = finding;
}

static void overheads(job *j) {
    const rf_pass *prefill = &j->now->prefill, *decode = &j->now->decode;
    overhead(j,
             (rf_finding){"communication-bound",
                          "The GPUs spend much of their time in all-reduces.",
                          .advice = "Split the model over as few GPUs as hold it, and run more "
                                    "copies; or split it by layers, which sends far less."},
             prefill->link_time, decode->link_time);
    overhead(j,
             (rf_finding){
                 "launch-bound",
                 "The kernels are so short that starting and ending them takes much of the time.",
                 .advice = "Give each step more tokens, with a larger batch or speculative "
                           "decoding, or fuse more kernels."},
             prefill->latency, decode->latency);
}

static int larger_gain_first(const void *left, const void *right) {
    return rf_larger_first(((const rf_finding *)left)->max_speedup,
                           ((const rf_finding *)right)->max_speedup);
}

/* What is wrong comes before what could be better. */
void rf_serving_findings(roof_value *result, const rf_serving *serving) {
    job j = {result, serving};
    bool room = fits(&serving->deployment);
    if (!room)
        does_not_fit(&j);
    slower_than_likely(&j);
    size_t faults = j.count;
    if (room) {
        larger_batch(&j);
        narrower_weights(&j);
        narrower_cache(&j);
        more_gpus(&j);
        overheads(&j);
    }
    if (!rf_sort(j.found + faults, j.count - faults, sizeof *j.found, larger_gain_first))
        rf_value_out_of_memory(result);
    roof_value *findings = rf_findings(result, IDS);
    for (size_t i = 0; i < j.count; i++)
        rf_finding_add(findings, &j.found[i]);
    if (isnan(serving->usable))
        rf_finding_unchecked(findings, "does-not-fit");
    if (isnan(serving->measured_time))
        rf_finding_unchecked(findings, "slower-than-likely");
    /* The ids after those two are of the findings that time the model again. */
    for (size_t i = 2; IDS[i] && (!room || isnan(serving->decode.time)); i++)
        rf_finding_unchecked(findings, IDS[i]);
}
