#include "model/answer.h"

static const char *const BOUNDS[] = {"memory", "compute", "link", NULL};

static rf_serving serve(const rf_model_job *job, size_t index, const rf_serving *before) {
    rf_deployment deployment = rf_job_deployment(job, index);
    bool same_device = before && before->deployment.device == deployment.device;
    return (rf_serving){
        deployment,
        rf_pass_of(&deployment, RF_PREFILL),
        rf_pass_of(&deployment, RF_DECODE),
        rf_memory_of(&deployment),
        rf_usable_memory(deployment.device),
        rf_largest_batch(deployment),
        rf_longest_context(deployment),
        rf_fewest_gpus(deployment),
        same_device ? before->compute_bound_batch : rf_compute_bound_batch(deployment),
        deployment.batch / job->query->tokens_per_second,
    };
}

static double rate_of(const rf_serving *serving) {
    return serving->deployment.batch / serving->decode.time;
}

static bool overflows(const rf_serving *serving) {
    return serving->memory.total > serving->usable;
}

/* Where the model is spread over GPUs, these are its sizes counted once. */
static void add_memory(const rf_model_job *job, roof_value *result, const rf_serving *serving) {
    rf_deployment whole = serving->deployment;
    whole.gpus = 1;
    rf_memory_need need = rf_memory_of(&whole);
    double per_token = rf_kv_bytes_per_token(&whole), positions = whole.model->positions;
    bool alone = job->view == RF_VIEW_ALONE;
    rf_remark(rf_number(result, "weight_bytes", "Weights", ROOF_UNIT_BYTES, need.weights), "%s",
              whole.weights.label);
    roof_value *kv = rf_number(result, "kv_bytes", "KV cache", ROOF_UNIT_BYTES, need.kv);
    if (alone)
        rf_remark(kv, "%s; %s a token", whole.kv.label, RF_SHOW(per_token, BYTES));
    rf_number(result, "kv_bytes_per_token", NULL, ROOF_UNIT_BYTES, per_token);
    rf_number(result, "state_bytes", need.state > 0 ? "Recurrent state" : NULL, ROOF_UNIT_BYTES,
              need.state);
    rf_number(result, "activation_bytes", "Activations", ROOF_UNIT_BYTES, need.activations);
    rf_fit_fields(job, result, serving->memory.total, serving->usable);
    rf_number(result, "max_batch", "Largest batch", ROOF_UNIT_COUNT, serving->max_batch);
    double longest = positions < serving->max_context ? positions : serving->max_context;
    roof_value *context =
        rf_number(result, "max_context", "Longest context", ROOF_UNIT_COUNT, longest);
    if (isinf(longest))
        rf_shown_as(context, "no limit");
    else if (alone && longest < serving->max_context)
        rf_remark(context, "the config's limit; memory holds %s",
                  isinf(serving->max_context) ? "any" : RF_SHOW(serving->max_context, COUNT));
    rf_number(result, "min_gpus", "Fewest GPUs", ROOF_UNIT_COUNT,
              serving->min_gpus > 0 ? serving->min_gpus : ROOF_UNKNOWN);
}

static const char *bound_of(const rf_pass *pass) {
    if (pass->link_floor >= pass->min_time && pass->link_floor > 0)
        return "link";
    double memory = 0;
    for (size_t i = 0; i < pass->count; i++)
        memory += pass->operators[i].kind == RF_PART_ALLREDUCE ? 0 : pass->operators[i].memory_time;
    return pass->compute_floor > memory ? "compute" : "memory";
}

static roof_value *likely(roof_value *field, const rf_pass *pass) {
    if (pass->link_time > 0)
        return rf_assumed(field, "the links between the GPUs were not measured");
    return pass->assumed
               ? rf_assumed(field, "the achievable rates were not measured on this product")
               : field;
}

static void add_times(const rf_model_job *job, roof_value *result, const rf_serving *serving) {
    const rf_pass *prefill = &serving->prefill, *decode = &serving->decode;
    bool alone = job->view == RF_VIEW_ALONE, row = job->view == RF_VIEW_ROW;
    double batch = serving->deployment.batch;
    roof_value *first =
        likely(rf_number(result, "prefill_time", row ? "First token" : "Time to first token",
                         ROOF_UNIT_SECONDS, prefill->time),
               prefill);
    rf_number(result, "min_prefill_time", alone ? NULL : "Its floor", ROOF_UNIT_SECONDS,
              prefill->min_time);
    roof_value *each =
        likely(rf_number(result, "decode_time", row ? "Each token" : "Time per token",
                         ROOF_UNIT_SECONDS, decode->time),
               decode);
    rf_number(result, "min_decode_time", alone ? NULL : "Its floor", ROOF_UNIT_SECONDS,
              decode->min_time);
    if (alone) {
        rf_remark(first, "%s-bound; the floor is %s", bound_of(prefill),
                  RF_SHOW(prefill->min_time, SECONDS));
        rf_remark(each, "%s-bound; the floor is %s", bound_of(decode),
                  RF_SHOW(decode->min_time, SECONDS));
    }
    rf_vocabulary(rf_text(result, "prefill_bound", NULL, bound_of(prefill)), BOUNDS);
    rf_vocabulary(rf_text(result, "decode_bound", row ? "Bound" : NULL, bound_of(decode)), BOUNDS);
    likely(rf_rate_field(result, "tokens_per_second", row ? "Tokens/s" : "Tokens a second",
                         rate_of(serving)),
           decode);
    rf_rate_field(result, "max_tokens_per_second", NULL, batch / decode->min_time);
    likely(rf_number(result, "request_time", "Whole request", ROOF_UNIT_SECONDS,
                     prefill->time + (serving->deployment.output - 1) * decode->time),
           decode);
    roof_value *ridge =
        rf_optional(rf_number(result, "compute_bound_batch", "Compute-bound from batch",
                              ROOF_UNIT_COUNT, serving->compute_bound_batch));
    if (alone)
        rf_remark(ridge, "for decoding's products with the weights");
}

/* At the measured rate if there is one, and otherwise at the likely one. */
static void add_utilisation(roof_value *result, const rf_serving *serving) {
    const rf_deployment *deployment = &serving->deployment;
    const rf_pass *decode = &serving->decode;
    bool measured = !isnan(serving->measured_time);
    double time = measured ? serving->measured_time : decode->time;
    rf_deployment whole = *deployment;
    whole.gpus = 1;
    double flops = deployment->gpus > 1 ? rf_pass_of(&whole, RF_DECODE).flops : decode->flops;
    rf_number(result, "flops_per_token", NULL, ROOF_UNIT_FLOPS, flops / deployment->batch);
    rf_optional(rf_rate_field(result, "measured_tokens_per_second", "Measured tokens a second",
                              deployment->batch / serving->measured_time));
    rf_optional(rf_number(result, "likely_share", "Share of the likely rate", ROOF_UNIT_SHARE,
                          decode->time / serving->measured_time));
    rf_optional(rf_number(result, "roof_share", "Share of the roof", ROOF_UNIT_SHARE,
                          decode->min_time / serving->measured_time));
    rf_number(result, "mfu", measured ? "Share of peak FLOP/s (MFU)" : NULL, ROOF_UNIT_SHARE,
              flops / deployment->gpus / time / decode->peak_flops);
    rf_number(result, "mbu", measured ? "Share of peak bandwidth (MBU)" : NULL, ROOF_UNIT_SHARE,
              decode->model_bytes / time / deployment->device->peak_bandwidth);
}

static void add_headline(roof_value *result, const rf_serving *serving) {
    const rf_pass *decode = &serving->decode;
    double needed = serving->memory.total, measured = serving->measured_time;
    const char *each = serving->deployment.gpus > 1 ? " on each GPU" : "";
    const char *fit = rf_phrase(result, "It needs %s%s.", RF_SHOW(needed, BYTES), each);
    if (!isnan(serving->usable))
        fit = rf_phrase(result, "It %s: it needs %s of the %s usable%s.",
                        overflows(serving) ? "does not fit" : "fits", RF_SHOW(needed, BYTES),
                        RF_SHOW(serving->usable, BYTES), each);
    const char *speed = rf_phrase(
        result, "It can generate at most %s tokens a second; the likely rate is not known.",
        rf_rate_show(serving->deployment.batch / decode->min_time).text);
    if (!isnan(decode->time))
        speed =
            rf_phrase(result, "%s %s tokens a second%s (%s a step), after %s for the first token.",
                      overflows(serving) ? "If it did, you could expect" : "Expect",
                      rf_rate_show(rate_of(serving)).text,
                      serving->deployment.batch > 1 ? " over the batch" : "",
                      RF_SHOW(decode->time, SECONDS), RF_SHOW(serving->prefill.time, SECONDS));
    const char *against = "";
    if (!isnan(measured))
        against = rf_phrase(
            result,
            "\nThe measured rate is %s of the likely rate, and %s of what the floor allows.",
            RF_SHOW(decode->time / measured, SHARE), RF_SHOW(decode->min_time / measured, SHARE));
    rf_headline(result, "%s\n%s%s", fit, speed, against);
}

static void warn(roof_report *report, const rf_serving *serving) {
    const rf_deployment *deployment = &serving->deployment;
    const roof_device *device = deployment->device;
    const char *gpus = rf_gpus_phrase(rf_summary(report), deployment);
    if (overflows(serving) && serving->max_batch == 0)
        rf_warn(report, "The model does not fit on %s. Its times are given as if it did.", gpus);
    else if (overflows(serving))
        rf_warn(report, "A batch above %s does not fit on %s. Its times are given as if it did.",
                RF_SHOW(serving->max_batch, COUNT), gpus);
    if (fmod(deployment->model->heads, deployment->gpus) > 0)
        rf_warn(report,
                "The %.0f heads do not divide among %.0f GPUs, which engines refuse for tensor "
                "parallelism.",
                deployment->model->heads, deployment->gpus);
    if (serving->measured_time < serving->decode.min_time)
        rf_warn(report,
                "The measured rate is more than the floor allows. Likely reasons: it counts "
                "prompt tokens too; the batch was larger; the weights were narrower; "
                "decoding was speculative.");
    rf_precision arithmetic = deployment->weights.arithmetic;
    if (deployment->weights.bytes < 2 && rf_precisions[arithmetic].bytes < 2 &&
        device->peak_flops[arithmetic][RF_TENSOR_CORES] == 0 &&
        strcmp(deployment->weights.name, "mxfp4") != 0)
        rf_warn(
            report,
            "%s has no tensor cores for %s, so the weights are widened before they are multiplied.",
            device->name, deployment->weights.label);
}

static roof_value *add_result(const rf_model_job *job, const rf_serving *serving) {
    roof_value *result = rf_model_result(job, &serving->deployment);
    add_memory(job, result, serving);
    add_times(job, result, serving);
    add_utilisation(result, serving);
    rf_serving_breakdown(job->report, result, serving, job->view == RF_VIEW_ALONE);
    rf_serving_findings(result, serving);
    if (job->view == RF_VIEW_ALONE)
        add_headline(result, serving);
    warn(job->report, serving);
    return result;
}

static void compare(const rf_model_job *job, const rf_serving *servings, size_t count) {
    roof_value *summary = rf_summary(job->report);
    const rf_serving *best = NULL;
    rf_fit_count fits = {0};
    size_t rated = 0;
    for (const rf_serving *serving = servings; serving < servings + count; serving++) {
        rf_fit_count_add(&fits, serving->memory.total, serving->usable);
        if (overflows(serving) || isnan(rate_of(serving)))
            continue;
        rated++;
        if (!best || rate_of(serving) > rate_of(best))
            best = serving;
    }
    const char *highest = "";
    if (best)
        highest = rf_phrase(
            summary,
            " The highest %srate%s is %s tokens a second, on %s at batch %.0f (%s a step).",
            rated < fits.fitting + fits.unknown ? "known " : "",
            fits.fitting + fits.unknown < count ? " of those" : "",
            rf_rate_show(rate_of(best)).text, rf_gpus_phrase(summary, &best->deployment),
            best->deployment.batch, RF_SHOW(best->decode.time, SECONDS));
    rf_feature((best ? best : servings)->result);
    rf_headline(summary, "%s%s", rf_fit_count_show(job, "It", fits), highest);
    if (job->view == RF_VIEW_COLUMN)
        rf_layout_side_by_side(job->report);
    else if (job->device_count > 1)
        rf_layout_rows(
            job->report,
            "device batch memory_per_gpu fits prefill_time decode_time tokens_per_second");
    else
        rf_layout_rows(
            job->report,
            "batch memory_per_gpu fits prefill_time decode_time tokens_per_second decode_bound");
}

static void add_figures(const rf_model_job *job, roof_value *front, const rf_serving *servings,
                        size_t count) {
    static const char *const segments[] = {"weights", "KV cache", "recurrent state", "activations"};
    bool row = job->view == RF_VIEW_ROW;
    if (row)
        rf_batches_chart(front, job, servings, RF_ROOFLINE_ROWS);
    rf_memory_bars *bars = rf_memory_bars_add(front, segments);
    for (const rf_serving *serving = servings; serving < servings + count; serving++) {
        const rf_memory_need *need = &serving->memory;
        const char *name = job->device_count > 1 || !row ? serving->deployment.device->name : "";
        rf_memory_bar(bars,
                      row ? rf_phrase(front, "%s%sbatch %.0f", name, *name ? ", " : "",
                                      serving->deployment.batch)
                          : name,
                      (const double[]){need->weights, need->kv, need->state, need->activations},
                      serving->usable);
    }
    if (count == 1)
        rf_operators_chart(front, servings, 0);
    if (!row)
        rf_batches_chart(front, job, servings, 0);
}

static void add_front(const rf_model_job *job, roof_value *front, const rf_serving *servings) {
    const rf_deployment *first = &servings->deployment;
    const char *where = job->device_count == 1
                            ? rf_phrase(front, " on %s", rf_gpus_phrase(front, first))
                        : first->gpus > 1 ? rf_phrase(front, " on %.0f GPUs", first->gpus)
                                          : "";
    rf_title(front, "%s in %s%s: %s%s + %s tokens", first->model->name, first->weights.label, where,
             job->view == RF_VIEW_ROW ? "" : rf_phrase(front, "batch %.0f, ", first->batch),
             RF_SHOW(first->prompt, COUNT), RF_SHOW(first->output, COUNT));
    bool sparse = first->model->active_parameters < first->model->parameters;
    rf_note(front,
            "Likely times are for an engine with fused kernels and CUDA graphs, such as vLLM, "
            "SGLang or TensorRT-LLM, with no scheduling and no other requests' prompts between "
            "steps.%s",
            sparse ? " Tokens are taken to pick their experts evenly; the floor takes them all to "
                     "pick the same."
                   : "");
    for (size_t i = 0; i < job->device_count; i++)
        if (servings[i * job->query->batch_count].decode.assumed &&
            *job->devices[i]->ceiling_source)
            rf_note(front, "Source of the achievable rates of %s: %s", job->devices[i]->name,
                    job->devices[i]->ceiling_source);
}

roof_status rf_inference_report(const rf_model_job *job, roof_error *error) {
    size_t count = job->device_count * job->query->batch_count;
    rf_serving *servings = calloc(count, sizeof *servings);
    if (!servings)
        return rf_fail_memory(error);
    roof_value *result = NULL;
    for (size_t i = 0; i < count; i++) {
        servings[i] = serve(job, i, i ? &servings[i - 1] : NULL);
        result = servings[i].result = add_result(job, &servings[i]);
    }
    roof_value *front = rf_model_front(job, result);
    add_front(job, front, servings);
    if (count > 1)
        compare(job, servings, count);
    add_figures(job, front, servings, count);
    free(servings);
    return ROOF_OK;
}
