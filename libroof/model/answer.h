/* What the files that write a model's report share. */
#ifndef RF_MODEL_ANSWER_H
#define RF_MODEL_ANSWER_H

#include "model/pass.h"
#include "model/report.h"
#include "roofline/section.h"

typedef struct rf_model_job {
    const roof_device *const *devices;
    size_t device_count;
    const rf_model_query *query;
    rf_deployment deployment; /* but for its device and batch */
    rf_view view;
    roof_report *report;
} rf_model_job;

/* That of the `index`-th result. The batches of one device follow each other. */
rf_deployment rf_job_deployment(const rf_model_job *job, size_t index);

/* Starts a result with the fields that inference and training share. */
roof_value *rf_model_result(const rf_model_job *job, const rf_deployment *deployment);

/* The summary, or the only result: where the title, the notes and the figures go. */
roof_value *rf_model_front(const rf_model_job *job, roof_value *last_result);

/* `fits` and the memory that it compares. */
void rf_fit_fields(const rf_model_job *job, roof_value *result, double needed, double usable);

/* Counts the results of a comparison by whether they fit. Starts as {0}. */
typedef struct rf_fit_count {
    size_t all, fitting, unknown;
} rf_fit_count;

void rf_fit_count_add(rf_fit_count *count, double needed, double usable);

/* "It fits on 2 of 3 devices.", where `subject` is "It". */
const char *rf_fit_count_show(const rf_model_job *job, const char *subject, rf_fit_count count);

/* "H100 SXM5" or "4 x H100 SXM5", and "8.03 billion". */
const char *rf_gpus_phrase(const roof_value *section, const rf_deployment *deployment);
const char *rf_billions(const roof_value *section, double count);

/* A rate of tokens, to three digits or as a whole number. */
rf_short_text rf_rate_show(double rate);
roof_value *rf_rate_field(roof_value *result, const char *key, const char *label, double rate);

roof_status rf_inference_report(const rf_model_job *job, roof_error *error);
roof_status rf_training_report(const rf_model_job *job, roof_error *error);

/* Inference on one device at one batch. */
typedef struct rf_serving {
    rf_deployment deployment;
    rf_pass prefill, decode;
    rf_memory_need memory;
    double usable, max_batch, max_context, min_gpus, compute_bound_batch;
    double measured_time; /* of a decode step, or unknown */
    roof_value *result;
} rf_serving;

/* The `operators` table, which people see if `shown`, and the worked steps. */
void rf_serving_breakdown(roof_report *report, roof_value *result, const rf_serving *serving,
                          bool shown);

void rf_serving_findings(roof_value *result, const rf_serving *serving);

/* Figures */

enum { RF_MEMORY_SEGMENTS = 4 };

typedef struct rf_memory_bars rf_memory_bars;

/* Stacked bars, each against its GPU's memory. `names` is static. */
rf_memory_bars *rf_memory_bars_add(roof_value *section,
                                   const char *const names[RF_MEMORY_SEGMENTS]);
void rf_memory_bar(rf_memory_bars *bars, const char *label, const double bytes[RF_MEMORY_SEGMENTS],
                   double usable);

/* Each operator of both phases at its likely rate, under the device's roofs. */
void rf_operators_chart(roof_value *section, const rf_serving *serving, size_t rows);

/* Throughput against the time of a token, with a path over the batches for each device. Where the
 * query has one batch, the path doubles up to the largest that fits. */
void rf_batches_chart(roof_value *section, const rf_model_job *job, const rf_serving *servings,
                      size_t rows);

#endif
