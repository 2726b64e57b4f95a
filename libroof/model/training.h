/* Training with Adam in mixed precision, data parallel over the GPUs. */
#ifndef RF_MODEL_TRAINING_H
#define RF_MODEL_TRAINING_H

#include "model/pass.h"
#include "model/report.h"

/* Large, well-tuned runs report about this: 38 to 43% for Llama 3, and 46% for PaLM. */
#define RF_USUAL_MFU 0.4

typedef struct rf_training_plan {
    rf_deployment deployment; /* its batch is each GPU's, and its GPUs are data parallel */
    double zero;
    bool recompute;
} rf_training_plan;

typedef struct rf_training_memory {
    double weights, gradients, optimizer, activations, total;
} rf_training_memory;

typedef struct rf_training {
    rf_training_plan plan;
    rf_training_memory memory; /* on each GPU */
    double usable, flops_per_token, peak;
    double mfu, rate;                   /* measured, stated or usual */
    double max_rate;                    /* at the floor */
    double step_time, link_time;        /* the second is the likely time of its communication */
    double parameters, attention_width; /* as `flops_per_token` counts them */
    bool measured, stated;
} rf_training;

rf_training rf_training_of(const rf_model_query *query, rf_deployment deployment);

/* On each GPU. */
rf_training_memory rf_training_memory_of(const rf_training_plan *p);

/* False if the device's memory is unknown. */
bool rf_training_fits(const rf_training_plan *p);

/* A power of two, or unknown if no number of them is enough. */
double rf_training_fewest_gpus(rf_training_plan p);

/* The tokens whose activations a GPU has room for. */
double rf_training_room(const rf_training_plan *p);

/* Adds `findings` to a result. */
void rf_training_findings(roof_value *result, const rf_training *t);

#endif
