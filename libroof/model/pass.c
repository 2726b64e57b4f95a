/* Each part is an operator of roofline/, and a pass runs them one after another in a CUDA graph. */
#include "model/pass.h"

#include "roofline/operator_cost.h"
#include "roofline/operator_links.h"

static const double MOST_BATCH = 1 << 20;

typedef struct job {
    const rf_deployment *deployment;
    rf_precision activations;
    double size;         /* of an activation */
    double seq, context; /* a sequence's new tokens, and all that they see */
    double least_bytes, most_flops;
    rf_pass pass;
} job;

static bool computes_in(const roof_device *device, rf_precision precision) {
    rf_peak peak;
    return rf_device_peak(device, precision, ROOF_CORES_DEFAULT, RF_FP32, &peak, NULL) == ROOF_OK;
}

/* Before Ampere, models run in FP16. */
rf_precision rf_activation_precision(const rf_deployment *deployment) {
    rf_number_format weights = deployment->weights;
    rf_precision wanted = (weights.bytes >= 2 ? weights : deployment->model->plain).arithmetic;
    if (wanted == RF_BF16 && !computes_in(deployment->device, wanted))
        return RF_FP16;
    return wanted == RF_TF32 && !computes_in(deployment->device, wanted) ? RF_FP32 : wanted;
}

roof_status rf_deployment_check(const rf_deployment *deployment, roof_error *error) {
    const roof_device *device = deployment->device;
    rf_peak peak;
    RF_TRY(rf_device_need_bandwidth(device, error));
    return rf_device_peak(device, rf_activation_precision(deployment), ROOF_CORES_DEFAULT, RF_FP32,
                          &peak, error);
}

static rf_op_cost cost_of(const job *j, const char *name, rf_precision precision,
                          const rf_op_argument *arguments) {
    const roof_device *device = j->deployment->device;
    rf_op_cost cost;
    /* A failure leaves the cost unknown, and with it the pass's. */
    (void)rf_operator_cost(device, name, precision, ROOF_CORES_DEFAULT, arguments, &cost, NULL);
    return cost;
}

static rf_op_cost pointwise(const job *j, double tokens, double read, double written) {
    double bytes = tokens * j->size;
    return rf_stream_cost(j->deployment->device, j->activations, 0, bytes * read, bytes * written);
}

static rf_pass_operator *operator_named(rf_pass *pass, const char *name, rf_part_kind kind) {
    size_t i = 0;
    while (i < pass->count && strcmp(pass->operators[i].name, name) != 0)
        i++;
    if (i == pass->count && i < RF_MAX_PASS_OPERATORS)
        pass->operators[pass->count++] = (rf_pass_operator){name, kind};
    return &pass->operators[i < pass->count ? i : pass->count - 1];
}

static void add(job *j, const char *name, const rf_part *part, rf_op_cost cost) {
    rf_pass *pass = &j->pass;
    rf_pass_operator *op = operator_named(pass, name, part->kind);
    bool link = part->kind == RF_PART_ALLREDUCE;
    double calls = part->count, flops = link ? 0 : calls * cost.flops;
    op->calls += calls;
    op->flops += flops;
    op->bytes += calls * cost.bytes;
    op->compute_time += link ? 0 : flops / cost.peak_flops;
    op->memory_time +=
        calls * (link ? cost.min_time : cost.bytes / j->deployment->device->peak_bandwidth);
    op->time += calls * cost.graph_time;
    op->latency += calls * cost.graph_latency;
    pass->assumed |= cost.assumed && !link;
    if (flops > j->most_flops && part->kind <= RF_PART_EXPERTS) {
        j->most_flops = flops;
        pass->peak_flops = cost.peak_flops;
    }
}

static void add_model_bytes(job *j, const rf_part *part, double expected, double least) {
    j->pass.model_bytes += part->count * expected;
    j->least_bytes += part->count * least;
}

/* Narrow arithmetic needs narrow activations, which a kernel of their own makes. */
static void add_product(job *j, const rf_part *part, double tokens) {
    rf_number_format format = rf_part_format(j->deployment, part);
    bool narrow = rf_precisions[format.arithmetic].bytes < j->size &&
                  rf_device_has_tensor(j->deployment->device, format.arithmetic);
    rf_precision precision = narrow ? format.arithmetic : j->activations;
    double matrix = part->n * part->k * format.bytes;
    if (narrow) {
        rf_part conversion = {.kind = RF_PART_POINTWISE, .count = part->count};
        add(j, "quantising", &conversion,
            pointwise(j, tokens, part->k, part->k * format.bytes / j->size));
    }
    if (part->kind == RF_PART_PRODUCT) {
        add(j, part->name, part,
            cost_of(j, "gemm", precision,
                    RF_OP_ARGUMENTS({"m", tokens}, {"n", part->n}, {"k", part->k},
                                    {"weights", format.bytes})));
        add_model_bytes(j, part, matrix, matrix);
        return;
    }
    rf_op_cost cost = cost_of(j, "experts", precision,
                              RF_OP_ARGUMENTS({"tokens", tokens}, {"experts", part->experts},
                                              {"active", part->active}, {"n", part->n},
                                              {"k", part->k}, {"weights", format.bytes}));
    add(j, part->name, part, cost);
    double activations =
        tokens * (part->k + part->active * part->n) * rf_precisions[precision].bytes;
    add_model_bytes(j, part, cost.bytes - activations, part->active * matrix);
}

static void add_attention(job *j, const rf_part *part) {
    double batch = j->deployment->batch, seq = j->seq, context = j->context;
    double kv = j->deployment->kv.bytes;
    if (part->chunked && context > part->window) {
        double chunks = ceil(context / part->window);
        batch *= seq > 1 ? chunks : 1;
        context = seq > 1 ? floor(context / chunks) : context - (chunks - 1) * part->window;
        seq = fmin(seq, context);
    }
    double seen = part->window > 0 ? fmin(part->window, context) : context, values = part->k;
    if (part->kind == RF_PART_LATENT && seq == 1) {
        add(j, part->name, part,
            cost_of(j, "latent_attention", j->activations,
                    RF_OP_ARGUMENTS({"batch", batch}, {"heads", part->heads}, {"cache", seen},
                                    {"rank", part->k - part->n}, {"rope", part->n},
                                    {"kv_precision", kv})));
    } else {
        double heads = part->kv_heads * ceil(part->heads / part->kv_heads);
        values = part->kv_heads * (part->dim + part->value_dim);
        add(j, part->name, part,
            cost_of(j, "attention", j->activations,
                    RF_OP_ARGUMENTS({"batch", batch}, {"heads", heads},
                                    {"kv_heads", part->kv_heads}, {"seq", seq}, {"cache", context},
                                    {"dim", part->dim}, {"value_dim", part->value_dim},
                                    {"window", part->window}, {"causal", 1},
                                    {"kv_precision", kv})));
    }
    double cache = seq == 1 ? batch * seen * values * kv : 0;
    add_model_bytes(j, part, cache, cache);
}

static void add_scan(job *j, const rf_part *part) {
    double batch = j->deployment->batch, bytes = j->deployment->model->state_bytes;
    add(j, part->name, part,
        cost_of(j, "scan", j->activations,
                RF_OP_ARGUMENTS({"batch", batch}, {"seq", j->seq}, {"width", part->n},
                                {"inputs", part->k}, {"state", part->state},
                                {"state_precision", bytes})));
    add_model_bytes(j, part, 2 * batch * part->state * bytes, batch * part->state * bytes);
}

/* Within a machine's links, engines reduce with a kernel of their own. */
static void add_all_reduce(job *j, const rf_part *part, double tokens) {
    double gpus = j->deployment->gpus;
    bool direct = rf_exchange_route(j->deployment->device, gpus).route == RF_ROUTE_GPU_LINK;
    if (gpus > 1)
        add(j, part->name, part,
            cost_of(j, "allreduce", j->activations,
                    RF_OP_ARGUMENTS({"n", tokens * part->n}, {"gpus", gpus}, {"direct", direct})));
}

static void add_part(job *j, const rf_part *whole) {
    rf_part part = rf_part_shard(whole, j->deployment->gpus);
    double tokens = j->deployment->batch * (part.last_token ? 1 : j->seq);
    switch (part.kind) {
    case RF_PART_LOOKUP:
        add(j, part.name, &part, pointwise(j, tokens, part.k, part.k));
        break;
    case RF_PART_POINTWISE:
        add(j, part.name, &part, pointwise(j, tokens, part.k, part.n));
        break;
    case RF_PART_PRODUCT:
    case RF_PART_EXPERTS:
        add_product(j, &part, tokens);
        break;
    case RF_PART_ATTENTION:
    case RF_PART_LATENT:
        add_attention(j, &part);
        break;
    case RF_PART_SCAN:
        add_scan(j, &part);
        break;
    case RF_PART_ALLREDUCE:
        add_all_reduce(j, &part, tokens);
        break;
    }
}

static job job_for(const rf_deployment *deployment, rf_inference_phase phase) {
    rf_precision activations = rf_activation_precision(deployment);
    bool decodes = phase == RF_DECODE;
    return (job){deployment, activations, rf_precisions[activations].bytes,
                 decodes ? 1 : deployment->prompt,
                 deployment->prompt + (decodes ? floor(deployment->output / 2) : 0)};
}

rf_pass rf_pass_of(const rf_deployment *deployment, rf_inference_phase phase) {
    const roof_device *device = deployment->device;
    job j = job_for(deployment, phase);
    rf_pass *pass = &j.pass;
    for (size_t i = 0; i < deployment->model->part_count; i++)
        add_part(&j, &deployment->model->parts[i]);
    for (const rf_pass_operator *op = pass->operators; op < pass->operators + pass->count; op++) {
        bool link = op->kind == RF_PART_ALLREDUCE;
        pass->time += op->time;
        pass->flops += op->flops;
        pass->compute_floor += op->compute_time;
        pass->latency += link ? 0 : op->latency;
        pass->link_time += link ? op->time : 0;
        pass->link_floor += link ? op->memory_time : 0;
    }
    pass->memory_floor = fmax(0, j.least_bytes - fmax(0, device->l2_size)) / device->peak_bandwidth;
    pass->min_time = fmax(pass->compute_floor, fmax(pass->memory_floor, pass->link_floor));
    return *pass;
}

static bool products_are_compute_bound(const rf_deployment *deployment) {
    job j = job_for(deployment, RF_DECODE);
    const rf_part *parts = deployment->model->parts;
    for (size_t i = 0; i < deployment->model->part_count; i++)
        if (parts[i].kind == RF_PART_PRODUCT || parts[i].kind == RF_PART_EXPERTS)
            add_part(&j, &parts[i]);
    double margin = 0;
    for (const rf_pass_operator *op = j.pass.operators; op < j.pass.operators + j.pass.count; op++)
        margin += op->kind == RF_PART_POINTWISE ? 0 : op->compute_time - op->memory_time;
    return margin >= 0;
}

/* A large answer is found to within half a percent. */
double rf_compute_bound_batch(rf_deployment deployment) {
    double low = 0, high = MOST_BATCH;
    deployment.batch = high;
    if (!products_are_compute_bound(&deployment))
        return ROOF_UNKNOWN;
    while (high - low > fmax(1, high / 200)) {
        deployment.batch = fmax(low + 1, floor(sqrt(fmax(low, 1) * high)));
        *(products_are_compute_bound(&deployment) ? &high : &low) = deployment.batch;
    }
    return high;
}
