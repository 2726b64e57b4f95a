#include "model/training.h"

#include "roofline/operator_cost.h"

static const double MOST_GPUS = 1 << 20;

static double element_size(const rf_training_plan *p) {
    return fmax(2, p->deployment.weights.bytes);
}

/* Attention is fused and keeps no scores. The loss keeps the logits, and their softmax in FP32. */
static double activation_bytes(const rf_training_plan *p) {
    const rf_model *model = p->deployment.model;
    double saved = 0, size = element_size(p);
    for (size_t i = 0; i < model->part_count; i++)
        saved += model->parts[i].count * model->parts[i].saved;
    if (p->recompute) /* each layer's input, and one layer at work */
        saved = fmin(saved, model->layers * model->width + saved / model->layers);
    return p->deployment.batch * p->deployment.prompt *
           (saved * size + model->vocabulary * (size + 4));
}

/* Adam keeps two moments in FP32, and a master copy of narrower weights. Each stage of ZeRO shards
 * one more of the three. The last gathers the weights of a layer and of the next. */
rf_training_memory rf_training_memory_of(const rf_training_plan *p) {
    const rf_model *model = p->deployment.model;
    double size = element_size(p), gpus = p->deployment.gpus, bytes = model->parameters * size;
    rf_training_memory need = {
        p->zero >= 3 ? fmin(bytes, bytes / gpus + 2 * bytes / model->layers) : bytes,
        bytes / (p->zero >= 2 ? gpus : 1),
        model->parameters * (size < 4 ? 12 : 2 * size) / (p->zero >= 1 ? gpus : 1),
        activation_bytes(p),
    };
    need.total = need.weights + need.gradients + need.optimizer + need.activations;
    return need;
}

bool rf_training_fits(const rf_training_plan *p) {
    return rf_training_memory_of(p).total <= rf_usable_memory(p->deployment.device);
}

double rf_training_fewest_gpus(rf_training_plan p) {
    p.deployment.gpus = 1;
    while (p.deployment.gpus <= MOST_GPUS && !rf_training_fits(&p))
        p.deployment.gpus *= 2;
    return p.deployment.gpus <= MOST_GPUS ? p.deployment.gpus : ROOF_UNKNOWN;
}

/* Activations grow in step with both the batch and the length. */
double rf_training_room(const rf_training_plan *p) {
    rf_training_memory need = rf_training_memory_of(p);
    double room = rf_usable_memory(p->deployment.device) - (need.total - need.activations);
    return (room < 0 ? 0 : room) / need.activations * p->deployment.batch * p->deployment.prompt;
}

/* Over all layers. PaLM's count takes no mask or window into account. */
static double attention_width(const rf_model *model) {
    double width = 0;
    for (const rf_part *part = model->parts; part < model->parts + model->part_count; part++)
        if (part->value_dim > 0)
            width += part->count * part->heads * (part->dim + part->value_dim) / 2;
    return width;
}

/* Gradients are summed and scattered, and the new weights gathered. The last stage of ZeRO gathers
 * them for the forward pass and again for the backward pass. */
static double link_time(const rf_training_plan *p) {
    const rf_deployment *deployment = &p->deployment;
    rf_op_cost cost = {0};
    if (deployment->gpus > 1 &&
        rf_operator_cost(
            deployment->device, "allgather", rf_activation_precision(deployment),
            ROOF_CORES_DEFAULT,
            RF_OP_ARGUMENTS({"n", deployment->model->parameters}, {"gpus", deployment->gpus}),
            &cost, NULL) != ROOF_OK)
        return ROOF_UNKNOWN;
    return (p->zero >= 3 ? 3 : 2) * cost.likely_time;
}

rf_training rf_training_of(const rf_model_query *query, rf_deployment deployment) {
    rf_training t = {{deployment, query->zero, query->recompute}};
    rf_deployment one = t.plan.deployment;
    const rf_model *model = one.model;
    one.gpus = 1;
    rf_pass forward = rf_pass_of(&one, RF_PREFILL);
    t.memory = rf_training_memory_of(&t.plan);
    t.usable = rf_usable_memory(one.device);
    t.parameters = model->active_parameters - model->lookup_parameters;
    t.attention_width = attention_width(model);
    t.flops_per_token = 6 * t.parameters + 12 * t.attention_width * one.prompt;
    t.peak = forward.peak_flops;
    t.measured = !isnan(query->tokens_per_second);
    t.stated = !isnan(query->mfu);
    double at_peak = query->gpus * t.peak / t.flops_per_token;
    t.mfu = t.measured ? query->tokens_per_second / at_peak : t.stated ? query->mfu : RF_USUAL_MFU;
    t.rate = t.mfu * at_peak;
    t.step_time = deployment.gpus * one.batch * one.prompt / t.rate;
    /* The backward pass has twice the forward's work. A prefill has logits for one token only. */
    double logits = 2 * (one.prompt - 1) * one.batch * model->width * model->vocabulary / t.peak;
    double least_time = (3 + query->recompute) * forward.compute_floor + 3 * logits;
    t.max_rate = query->gpus * one.batch * one.prompt / least_time;
    t.link_time = link_time(&t.plan);
    return t;
}
