#include "model/answer.h"

#include "roofline/advice.h"
#include "roofline/operator_links.h"

static const double MOST_TOKENS = 1e8, MOST_BATCH = 1e6, MOST_GPUS = 1e6;

const char *rf_gpus_phrase(const roof_value *section, const rf_deployment *deployment) {
    const char *name = deployment->device->name;
    return deployment->gpus > 1 ? rf_phrase(section, "%.0f x %s", deployment->gpus, name) : name;
}

const char *rf_billions(const roof_value *section, double count) {
    if (count >= 999.5e9)
        return rf_phrase(section, "%.3g trillion", count / 1e12);
    if (count >= 999.5e6)
        return rf_phrase(section, "%.3g billion", count / 1e9);
    return count >= 1e6 ? rf_phrase(section, "%.3g million", count / 1e6)
                        : rf_phrase(section, "%.0f", count);
}

rf_short_text rf_rate_show(double rate) {
    return rate >= 100 ? rf_quantity_show(round(rate), ROOF_UNIT_COUNT)
                       : rf_quantity_show(rate, ROOF_UNIT_NUMBER);
}

roof_value *rf_rate_field(roof_value *result, const char *key, const char *label, double rate) {
    roof_value *field = rf_number(result, key, label, ROOF_UNIT_NUMBER, rate);
    return isfinite(rate) ? rf_shown_as(field, rf_rate_show(rate).text) : field;
}

rf_deployment rf_job_deployment(const rf_model_job *job, size_t index) {
    rf_deployment deployment = job->deployment;
    deployment.device = job->devices[index / job->query->batch_count];
    deployment.batch = job->query->batches[index % job->query->batch_count];
    return deployment;
}

static void add_parameters(roof_value *result, const rf_model *model) {
    rf_shown_as(rf_number(result, "parameters", "Parameters", ROOF_UNIT_COUNT, model->parameters),
                rf_billions(result, model->parameters));
    bool sparse = model->active_parameters < model->parameters;
    rf_shown_as(rf_number(result, "active_parameters", sparse ? "Active for a token" : NULL,
                          ROOF_UNIT_COUNT, model->active_parameters),
                rf_billions(result, model->active_parameters));
}

roof_value *rf_model_result(const rf_model_job *job, const rf_deployment *deployment) {
    static const char *const formats[] = {"fp64", "fp32", "tf32",  "fp16", "bf16", "fp8",
                                          "fp4",  "int8", "mxfp4", "int1", "int2", "int3",
                                          "int4", "int5", "int6",  "int7", NULL};
    const rf_model *model = deployment->model;
    const roof_device *device = deployment->device;
    roof_value *result = rf_result(job->report);
    bool row = job->view == RF_VIEW_ROW;
    if (row)
        rf_title(result, "%s, batch %.0f", device->name, deployment->batch);
    else
        rf_title(result, "%s", device->name);
    rf_text(result, "model", NULL, model->name);
    rf_text(result, "family", NULL, model->family);
    rf_text(result, "device", row ? "Device" : NULL, device->name);
    rf_number(result, "gpus", NULL, ROOF_UNIT_COUNT, deployment->gpus);
    rf_number(result, "batch", row ? "Batch" : NULL, ROOF_UNIT_COUNT, deployment->batch);
    rf_number(result, "prompt", NULL, ROOF_UNIT_COUNT, deployment->prompt);
    rf_vocabulary(rf_text(result, "weights", NULL, deployment->weights.name), formats);
    if (!job->query->train) {
        rf_number(result, "output", NULL, ROOF_UNIT_COUNT, deployment->output);
        rf_vocabulary(rf_text(result, "kv", NULL, deployment->kv.name), formats);
    }
    rf_number(result, "layers", NULL, ROOF_UNIT_COUNT, model->layers);
    rf_text(result, "ceiling_source", NULL,
            *device->ceiling_source ? device->ceiling_source : NULL);
    add_parameters(result, model);
    return result;
}

void rf_fit_fields(const rf_model_job *job, roof_value *result, double needed, double usable) {
    bool row = job->view == RF_VIEW_ROW;
    roof_value *total = rf_number(result, "memory_per_gpu", row ? "Memory" : "Memory on each GPU",
                                  ROOF_UNIT_BYTES, needed);
    if (!isnan(usable) && !row)
        rf_remark(total, "of %s usable", RF_SHOW(usable, BYTES));
    rf_number(result, "usable_memory", NULL, ROOF_UNIT_BYTES, usable);
    if (isnan(usable))
        rf_text(result, "fits", "Fits", NULL);
    else
        rf_boolean(result, "fits", "Fits", needed <= usable);
}

void rf_fit_count_add(rf_fit_count *count, double needed, double usable) {
    count->all++;
    count->fitting += needed <= usable;
    count->unknown += isnan(usable) != 0;
}

const char *rf_fit_count_show(const rf_model_job *job, const char *subject, rf_fit_count count) {
    const roof_value *summary = rf_summary(job->report);
    bool row = job->view == RF_VIEW_ROW;
    if (count.unknown == count.all)
        return rf_phrase(summary, "%s may not fit, since the size of the memory is not known.",
                         subject);
    const char *share =
        count.fitting == 0 ? "none of the" : rf_phrase(summary, "%zu of", count.fitting);
    return rf_phrase(
        summary, "%s fits %s %s %zu %s%s.", subject, row ? "in" : "on",
        count.fitting == count.all ? "all" : share, count.all, row ? "cases" : "devices",
        count.unknown
            ? rf_phrase(summary, ", and for %zu the size of the memory is not known", count.unknown)
            : "");
}

static void warn_of_bf16(const rf_model_job *job, const roof_device *device) {
    rf_deployment deployment = job->deployment;
    deployment.device = device;
    if (deployment.weights.bytes == 2 && deployment.weights.arithmetic == RF_BF16 &&
        rf_activation_precision(&deployment) == RF_FP16)
        rf_warn(job->report,
                "%s has no tensor cores for BF16, so the model is taken to be converted to FP16. "
                "Its range is smaller, and some models overflow in it.",
                device->name);
}

roof_value *rf_model_front(const rf_model_job *job, roof_value *last_result) {
    const rf_model *model = job->deployment.model;
    roof_value *front = job->view == RF_VIEW_ALONE ? last_result : rf_summary(job->report);
    if (model->has_other_towers)
        rf_note(front, "Only the language model is counted, and no vision or audio encoder.");
    if (model->quantization_file)
        rf_note(front, "The checkpoint's quantisation is taken from %s.", model->quantization_file);
    double context = job->query->prompt + (job->query->train ? 0 : job->query->output);
    if (context > model->positions)
        rf_warn(job->report, "A context of %s tokens is longer than the %s that the config allows.",
                RF_SHOW(context, COUNT), RF_SHOW(model->positions, COUNT));
    for (size_t i = 0; i < job->device_count; i++)
        warn_of_bf16(job, job->devices[i]);
    for (size_t i = 0; i < job->device_count && job->query->gpus > 1; i++) {
        rf_exchange exchange = rf_exchange_route(job->devices[i], job->query->gpus);
        rf_exchange_warn(job->report, job->devices[i], &exchange);
    }
    return front;
}

static roof_status check_count(const char *name, double value, double most, roof_error *error) {
    if (value >= 1 && value <= most)
        return ROOF_OK;
    return rf_fail(error, "--%s is %.15g, but must be from 1 to %s", name, value,
                   RF_SHOW(most, COUNT));
}

static roof_status check_query(const rf_model_job *job, roof_error *error) {
    const rf_model_query *query = job->query;
    RF_TRY(rf_check_devices(job->devices, job->device_count, error));
    RF_TRY(check_count("prompt", query->prompt, MOST_TOKENS, error));
    RF_TRY(check_count("output", query->output, MOST_TOKENS, error));
    RF_TRY(check_count("gpus", query->gpus, MOST_GPUS, error));
    for (size_t i = 0; i < query->batch_count; i++)
        RF_TRY(check_count("batch", query->batches[i], MOST_BATCH, error));
    if (query->tokens_per_second <= 0)
        return rf_fail(error, "--tokens-per-second must be more than 0");
    if (query->mfu <= 0 || query->mfu > 1)
        return rf_fail(error, "--mfu must be above 0 and at most 100%%");
    if (!isnan(query->tokens_per_second) && job->view != RF_VIEW_ALONE)
        return rf_fail(error, "a measured rate belongs to one device and one batch");
    return ROOF_OK;
}

static roof_status read_format(const char *option, const char *name, rf_number_format *format,
                               roof_error *error) {
    roof_status status = name ? rf_number_format_parse(name, format, error) : ROOF_OK;
    if (status != ROOF_OK)
        rf_error_prefix(error, "--%s", option);
    return status;
}

static roof_status build(rf_model_job *job, rf_model *model, roof_error *error) {
    const rf_model_query *query = job->query;
    if (query->config)
        RF_TRY(rf_model_read(query->config, query->quantization, rf_report_ledger(job->report),
                             model, error));
    else
        RF_TRY(rf_model_builtin(query->name, model, error));
    RF_TRY(check_query(job, error));
    rf_deployment *deployment = &job->deployment;
    *deployment = rf_deployment_of(model, NULL);
    deployment->gpus = query->gpus;
    deployment->prompt = query->prompt;
    deployment->output = query->output;
    if (query->train)
        deployment->weights = model->plain;
    RF_TRY(read_format("weights", query->weights, &deployment->weights, error));
    RF_TRY(read_format("kv", query->kv, &deployment->kv, error));
    for (size_t i = 0; i < job->device_count; i++) {
        rf_deployment on_device = rf_job_deployment(job, i * query->batch_count);
        RF_TRY(rf_deployment_check(&on_device, error));
    }
    return query->train ? rf_training_report(job, error) : rf_inference_report(job, error);
}

roof_status rf_model_report(const roof_device *const *devices, size_t device_count,
                            const rf_model_query *query, roof_report **report, roof_error *error) {
    rf_view view = query->batch_count > 1 ? RF_VIEW_ROW
                   : device_count > 1     ? RF_VIEW_COLUMN
                                          : RF_VIEW_ALONE;
    rf_model_job job = {devices, device_count, query, .view = view,
                        .report = rf_report_new("model")};
    rf_model model;
    return rf_report_finish(job.report, build(&job, &model, error), report, error);
}

static roof_status list(roof_report *report, roof_error *error) {
    for (const rf_builtin_model *known = rf_builtin_models; known->name; known++) {
        rf_model model;
        RF_TRY(rf_model_builtin(known->name, &model, error));
        rf_deployment deployment = rf_deployment_of(&model, NULL);
        roof_value *result = rf_result(report);
        rf_text(result, "model", "Model", known->name);
        rf_number(result, "parameters", "Parameters", ROOF_UNIT_COUNT, model.parameters);
        rf_number(result, "active_parameters", "Active", ROOF_UNIT_COUNT, model.active_parameters);
        rf_text(result, "weights", "Stored as", model.weights.name);
        rf_number(result, "weight_bytes", "Weights", ROOF_UNIT_BYTES,
                  rf_memory_of(&deployment).weights);
        rf_number(result, "kv_bytes_per_token", "KV cache a token", ROOF_UNIT_BYTES,
                  rf_kv_bytes_per_token(&deployment));
    }
    rf_headline(rf_summary(report),
                "These models are built in. For any other, give the path of its config.json.");
    rf_layout_rows(report,
                   "model parameters active_parameters weights weight_bytes kv_bytes_per_token");
    return ROOF_OK;
}

roof_status rf_model_list_report(roof_report **report, roof_error *error) {
    roof_report *built = rf_report_new("model");
    return rf_report_finish(built, list(built, error), report, error);
}
