#include "model/answer.h"
#include "model/training.h"

static roof_value *at_mfu(roof_value *field, const rf_training *t) {
    return t->measured || t->stated ? field
                                    : rf_assumed(field, "no MFU or measured rate was given");
}

static void add_rates(const rf_model_job *job, roof_value *result, const rf_training *t) {
    double seconds = job->query->tokens / t->rate, gpu_hours = seconds * job->query->gpus / 3600;
    rf_number(result, "flops_per_token", "Work for a token", ROOF_UNIT_FLOPS, t->flops_per_token);
    rf_number(result, "peak_flops", "Peak of each GPU", ROOF_UNIT_FLOPS_PER_SECOND, t->peak);
    rf_remark(at_mfu(rf_number(result, "mfu", "MFU", ROOF_UNIT_SHARE, t->mfu), t), "%s",
              t->measured ? "measured"
              : t->stated ? "as given"
                          : "assumed");
    at_mfu(rf_rate_field(result, "tokens_per_second", "Tokens a second", t->rate), t);
    rf_rate_field(result, "max_tokens_per_second", "At the floor", t->max_rate);
    at_mfu(rf_number(result, "step_time", "Step", ROOF_UNIT_SECONDS, t->step_time), t);
    rf_number(result, "communication_time", t->link_time > 0 ? "Its communication" : NULL,
              ROOF_UNIT_SECONDS, t->link_time);
    rf_number(result, "tokens", NULL, ROOF_UNIT_COUNT, job->query->tokens);
    rf_optional(rf_number(result, "total_flops", "Work in all", ROOF_UNIT_FLOPS,
                          job->query->tokens * t->flops_per_token));
    at_mfu(rf_optional(rf_rate_field(result, "gpu_hours", "GPU-hours", gpu_hours)), t);
    at_mfu(rf_number(result, "training_time", NULL, ROOF_UNIT_SECONDS, seconds), t);
    rf_optional(rf_number(result, NULL, "Days", ROOF_UNIT_NUMBER, seconds / 86400));
}

static roof_value *add_result(const rf_model_job *job, const rf_training *t) {
    const rf_deployment *deployment = &t->plan.deployment;
    roof_value *result = rf_model_result(job, deployment);
    rf_training_plan whole = {*deployment, 0, t->plan.recompute};
    rf_training_memory once = rf_training_memory_of(&whole);
    rf_number(result, "zero", NULL, ROOF_UNIT_COUNT, t->plan.zero);
    rf_boolean(result, "recompute", NULL, t->plan.recompute);
    rf_remark(rf_number(result, "weight_bytes", "Weights", ROOF_UNIT_BYTES, once.weights), "%s",
              deployment->gpus > 1 ? "these three before sharding" : deployment->weights.label);
    rf_number(result, "gradient_bytes", "Gradients", ROOF_UNIT_BYTES, once.gradients);
    rf_number(result, "optimizer_bytes", "Optimiser", ROOF_UNIT_BYTES, once.optimizer);
    rf_number(result, "activation_bytes", "Activations on each GPU", ROOF_UNIT_BYTES,
              once.activations);
    rf_fit_fields(job, result, t->memory.total, t->usable);
    double room = rf_training_room(&t->plan);
    rf_number(result, "max_batch", "Largest batch", ROOF_UNIT_COUNT,
              floor(room / deployment->prompt));
    rf_number(result, "max_context", "Longest sequence", ROOF_UNIT_COUNT,
              isnan(room) ? room
                          : fmin(floor(room / deployment->batch), deployment->model->positions));
    rf_optional(rf_number(result, "min_gpus", "Fewest GPUs", ROOF_UNIT_COUNT,
                          rf_training_fewest_gpus(t->plan)));
    add_rates(job, result, t);
    rf_training_findings(result, t);
    rf_step(result,
            "FLOPs for a token = 6 × parameters in products + 12 × attention width over all layers "
            "× length = 6 × %.0f + 12 × %.0f × %.0f = %s",
            t->parameters, t->attention_width, deployment->prompt,
            RF_SHOW(t->flops_per_token, FLOPS));
    rf_step(
        result,
        "MFU = tokens a second × FLOPs for a token / (GPUs × peak) = %s × %s / (%.0f × %s) = %s",
        rf_rate_show(t->rate).text, RF_SHOW(t->flops_per_token, FLOPS), deployment->gpus,
        RF_SHOW(t->peak, FLOPS_PER_SECOND), RF_SHOW(t->mfu, SHARE));
    rf_step(result,
            "memory on each GPU = weights + gradients + optimiser + activations = %s + %s + %s + "
            "%s = %s",
            RF_SHOW(t->memory.weights, BYTES), RF_SHOW(t->memory.gradients, BYTES),
            RF_SHOW(t->memory.optimizer, BYTES), RF_SHOW(t->memory.activations, BYTES),
            RF_SHOW(t->memory.total, BYTES));
    if (t->rate > t->max_rate)
        rf_warn(job->report,
                "That rate is more than %s can reach at its peak. Check the number of GPUs, the "
                "sequence length and the precision.",
                rf_gpus_phrase(result, deployment));
    return result;
}

static const char *fit_phrase(const roof_value *front, const rf_training *t) {
    if (isnan(t->usable))
        return rf_phrase(front, "Training needs %s on each GPU.", RF_SHOW(t->memory.total, BYTES));
    return rf_phrase(front, "Training %s: it needs %s of the %s usable on each GPU.",
                     t->memory.total > t->usable ? "does not fit" : "fits",
                     RF_SHOW(t->memory.total, BYTES), RF_SHOW(t->usable, BYTES));
}

static void add_headline(const rf_model_job *job, roof_value *front, const rf_training *t,
                         const char *fit) {
    const char *gpus = rf_gpus_phrase(front, &t->plan.deployment), *total = "";
    double seconds = job->query->tokens / t->rate;
    if (!isnan(seconds))
        total = rf_phrase(front, " %s tokens take %s GPU-hours, or %s days.",
                          rf_billions(front, job->query->tokens),
                          rf_rate_show(seconds * job->query->gpus / 3600).text,
                          rf_rate_show(seconds / 86400).text);
    if (t->measured)
        rf_headline(front, "%s\nThe measured %s tokens a second are an MFU of %s.%s", fit,
                    rf_rate_show(t->rate).text, RF_SHOW(t->mfu, SHARE), total);
    else
        rf_headline(front, "%s\nAt an %sMFU of %s, the rate on %s is %s tokens a second.%s", fit,
                    t->stated ? "" : "assumed ", RF_SHOW(t->mfu, SHARE), gpus,
                    rf_rate_show(t->rate).text, total);
}

roof_status rf_training_report(const rf_model_job *job, roof_error *error) {
    static const char *const segments[] = {"weights", "gradients", "optimiser", "activations"};
    const rf_model_query *query = job->query;
    if (job->deployment.weights.bytes < 1 || job->deployment.weights.arithmetic == RF_INT8)
        return rf_fail(error, "--weights: training takes fp8 or a wider floating-point format");
    size_t count = job->device_count * query->batch_count;
    rf_fit_count fits = {0};
    roof_value *front = rf_summary(job->report), *result = NULL;
    rf_memory_bars *bars = NULL;
    rf_training best = {0};
    for (size_t i = 0; i < count; i++) {
        rf_training t = rf_training_of(query, rf_job_deployment(job, i));
        result = add_result(job, &t);
        bars = i ? bars : rf_memory_bars_add(count == 1 ? result : front, segments);
        rf_memory_bar(bars,
                      rf_phrase(front, "%s, batch %.0f", t.plan.deployment.device->name,
                                t.plan.deployment.batch),
                      (const double[]){t.memory.weights, t.memory.gradients, t.memory.optimizer,
                                       t.memory.activations},
                      t.usable);
        bool room = rf_training_fits(&t.plan);
        /* The fastest of those that fit or, while none does, of all. */
        if (!i || (room && !fits.fitting) || (room == (fits.fitting > 0) && t.rate > best.rate))
            best = t;
        rf_fit_count_add(&fits, t.memory.total, t.usable);
    }
    front = rf_model_front(job, result);
    rf_title(front, "Training %s in %s: %s tokens a sequence, ZeRO stage %.0f%s",
             job->deployment.model->name, job->deployment.weights.label,
             RF_SHOW(query->prompt, COUNT), query->zero, query->recompute ? ", recomputing" : "");
    add_headline(job, front, &best,
                 count == 1 ? fit_phrase(front, &best) : rf_fit_count_show(job, "Training", fits));
    rf_note(
        front,
        "Memory is for Adam with FP32 state, fused attention, and a batch on each GPU. The rate is "
        "not predicted: it follows from the MFU, which --mfu or --tokens-per-second sets.");
    if (job->view == RF_VIEW_COLUMN)
        rf_layout_side_by_side(job->report);
    else if (job->view == RF_VIEW_ROW)
        rf_layout_rows(job->report, "device batch activation_bytes memory_per_gpu fits step_time");
    return ROOF_OK;
}
