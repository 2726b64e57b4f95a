/* The answers of `roofcalc model`. */
#ifndef RF_MODEL_REPORT_H
#define RF_MODEL_REPORT_H

#include <roof/device.h>
#include <roof/input.h>
#include <roof/report.h>

#include <stdbool.h>

enum { RF_MAX_MODEL_BATCHES = 64 };

typedef struct rf_model_query {
    const roof_input *config; /* or NULL, for the built-in model of this name */
    const char *name;
    const char *weights, *kv; /* NULL for the config's */
    double batches[RF_MAX_MODEL_BATCHES];
    size_t batch_count;
    double prompt, output, gpus;
    double tokens_per_second; /* measured over all GPUs, or unknown */

    bool train; /* `prompt` is then the sequence length, and a batch is each GPU's */
    bool recompute;
    double zero;
    double tokens, mfu; /* either may be unknown */

    const roof_input *quantization; /* the scheme's own file beside the config, or NULL */
} rf_model_query;

/* A result for each device and batch. */
roof_status rf_model_report(const roof_device *const *devices, size_t device_count,
                            const rf_model_query *query, roof_report **report, roof_error *error);

/* A result for each built-in model. */
roof_status rf_model_list_report(roof_report **report, roof_error *error);

#endif
