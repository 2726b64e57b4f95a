#include "model/pass.h"

/* Engines cut a longer prefill into chunks of about this many tokens. */
static const double PREFILL_CHUNK = 8192;

static const double NO_LIMIT = 1e12, MOST_GPUS = 65536;

rf_deployment rf_deployment_of(const rf_model *model, const roof_device *device) {
    return (rf_deployment){model, device, model->weights, model->kv, 1, 1, 1024, 256};
}

/* What a checkpoint says of each matrix holds only while its main format is kept. */
rf_number_format rf_part_format(const rf_deployment *deployment, const rf_part *part) {
    const rf_model *model = deployment->model;
    rf_number_format weights = deployment->weights;
    if (weights.bytes >= 2)
        return weights;
    if (weights.bytes == model->weights.bytes)
        return part->stored.bytes == weights.bytes ? weights : part->stored;
    return part->module <= RF_MODULE_HEAD ? model->plain : weights;
}

rf_part rf_part_shard(const rf_part *part, double gpus) {
    rf_part shard = *part;
    if (part->split == RF_SPLIT_NONE)
        return shard;
    shard.heads = ceil(part->heads / gpus);
    shard.kv_heads = ceil(part->kv_heads / gpus);
    shard.state = ceil(part->state / gpus);
    shard.vectors = part->vectors / gpus;
    if (part->kind != RF_PART_LATENT && part->split != RF_SPLIT_K)
        shard.n = ceil(part->n / gpus);
    if (part->split != RF_SPLIT_N)
        shard.k = ceil(part->k / gpus);
    return shard;
}

static double cached_values(const rf_part *part) {
    if (part->kind == RF_PART_LATENT)
        return part->k;
    bool caches = part->kind == RF_PART_ATTENTION && !part->borrowed;
    return caches ? part->kv_heads * (part->dim + part->value_dim) : 0;
}

double rf_kv_bytes_per_token(const rf_deployment *deployment) {
    const rf_model *model = deployment->model;
    double values = 0;
    for (size_t i = 0; i < model->part_count; i++)
        values += model->parts[i].count * cached_values(&model->parts[i]);
    return values * deployment->kv.bytes;
}

/* The input and the output of the widest operator are alive together, beside the residual stream.
 */
rf_memory_need rf_memory_of(const rf_deployment *deployment) {
    const rf_model *model = deployment->model;
    double size = fmax(2, deployment->weights.bytes), batch = deployment->batch;
    double context = deployment->prompt + deployment->output, widest = 0;
    rf_memory_need need = {0};
    for (size_t i = 0; i < model->part_count; i++) {
        rf_part part = rf_part_shard(&model->parts[i], deployment->gpus);
        double matrix = part.borrowed ? 0 : rf_part_matrix(&part);
        double kept = part.kept > 0 ? fmin(part.kept, context) : context;
        need.weights +=
            part.count * (matrix * rf_part_format(deployment, &part).bytes + part.vectors * size);
        need.kv += part.count * batch * kept * cached_values(&part) * deployment->kv.bytes;
        need.state += part.count * batch * part.state *
                      (part.kind == RF_PART_SCAN ? model->state_bytes : size);
        if (part.kind != RF_PART_LOOKUP && !part.last_token)
            widest = fmax(widest, fmax(1, part.active) * (part.n + part.k));
    }
    double tokens = fmax(batch, fmin(batch * deployment->prompt, PREFILL_CHUNK));
    need.activations = tokens * (widest + 2 * model->width) * size + batch * model->vocabulary * 4;
    need.total = need.weights + need.kv + need.state + need.activations;
    return need;
}

/* A size that is sold in GB is built in GiB. One that was read from the GPU is exact. */
double rf_usable_memory(const roof_device *device) {
    double size = device->memory_size;
    return RF_USABLE_MEMORY_SHARE * (fmod(size, 1e9) == 0 ? size / 1e9 * (1 << 30) : size);
}

static bool fits(const rf_deployment *deployment) {
    return rf_memory_of(deployment).total <= rf_usable_memory(deployment->device);
}

/* `value` is a field of the deployment, and more of it never takes less memory. */
static double most_that_fits(rf_deployment *deployment, double *value) {
    if (isnan(deployment->device->memory_size))
        return ROOF_UNKNOWN;
    double low = 0, high = NO_LIMIT;
    *value = high;
    if (fits(deployment))
        return INFINITY;
    while (high - low > 1) {
        *value = floor((low + high) / 2);
        *(fits(deployment) ? &low : &high) = *value;
    }
    return low;
}

double rf_largest_batch(rf_deployment deployment) {
    return most_that_fits(&deployment, &deployment.batch);
}

double rf_longest_context(rf_deployment deployment) {
    deployment.output = 0;
    return most_that_fits(&deployment, &deployment.prompt);
}

double rf_fewest_gpus(rf_deployment deployment) {
    if (isnan(deployment.device->memory_size))
        return ROOF_UNKNOWN;
    deployment.gpus = 1;
    while (deployment.gpus <= MOST_GPUS && !fits(&deployment))
        deployment.gpus *= 2;
    return deployment.gpus <= MOST_GPUS ? deployment.gpus : 0;
}
