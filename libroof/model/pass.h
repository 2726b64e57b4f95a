/* A model on GPUs: the memory that it needs, and the time of one pass through it. */
#ifndef RF_MODEL_PASS_H
#define RF_MODEL_PASS_H

#include <roof/roofline.h>

#include "device/device.h"
#include "model/model.h"

typedef struct rf_deployment {
    const rf_model *model;
    const roof_device *device;
    rf_number_format weights, kv;
    double gpus; /* tensor parallel */
    double batch, prompt, output;
} rf_deployment;

/* With the config's formats, on one GPU, for one sequence of 1,024 and then 256 tokens. */
rf_deployment rf_deployment_of(const rf_model *model, const roof_device *device);

/* Fails, with what to do about it, unless the device has the peaks that a pass needs. */
roof_status rf_deployment_check(const rf_deployment *deployment, roof_error *error);

rf_number_format rf_part_format(const rf_deployment *deployment, const rf_part *part);

/* What activations are kept and multiplied in. */
rf_precision rf_activation_precision(const rf_deployment *deployment);

/* One GPU's share of a part. Heads are whole, so with too few of them GPUs hold copies. */
rf_part rf_part_shard(const rf_part *part, double gpus);

/* Memory */

/* Engines take this share of a GPU's memory, and leave the rest to CUDA and to fragmentation. */
#define RF_USABLE_MEMORY_SHARE 0.9

typedef struct rf_memory_need {
    double weights, kv, state, activations; /* `state` is that of recurrent layers */
    double total;
} rf_memory_need;

/* On each GPU, once the batch has reached prompt + output tokens. */
rf_memory_need rf_memory_of(const rf_deployment *deployment);

/* The bytes that a token adds to the cache while no window is full, counted once. */
double rf_kv_bytes_per_token(const rf_deployment *deployment);

/* Unknown if the device's memory is. */
double rf_usable_memory(const roof_device *device);

/* Each changes one thing in the deployment. They give 0 if nothing fits, and the first two are
 * infinite if memory sets no limit. The GPUs are a power of two. */
double rf_largest_batch(rf_deployment deployment);
double rf_longest_context(rf_deployment deployment);
double rf_fewest_gpus(rf_deployment deployment);

/* Time */

typedef enum rf_inference_phase { RF_PREFILL, RF_DECODE } rf_inference_phase;

/* All the parts of one name, on one GPU. */
typedef struct rf_pass_operator {
    const char *name;
    rf_part_kind kind;
    double calls, flops, bytes;
    double compute_time;  /* at the peak */
    double memory_time;   /* likewise; for an all-reduce, at the link's peak */
    double time, latency; /* likely, and the part of that which no work changes */
} rf_pass_operator;

enum { RF_MAX_PASS_OPERATORS = 20 };

typedef struct rf_pass {
    rf_pass_operator operators[RF_MAX_PASS_OPERATORS];
    size_t count;
    double time, latency, link_time; /* likely */
    double flops;
    double model_bytes; /* the weights and the cache that it is expected to read */
    /* The floor is the longest of these three. It takes activations to stay on the chip, all tokens
     * to pick the same experts, and L2 to be full of weights. */
    double min_time, compute_floor, memory_floor, link_floor;
    double peak_flops; /* of the products with the most work */
    bool assumed;      /* a ceiling was not measured on this product */
} rf_pass;

/* The prompts of the batch, or one step at the mean context. */
rf_pass rf_pass_of(const rf_deployment *deployment, rf_inference_phase phase);

/* The least batch at which decoding's products with the weights are compute-bound, or unknown. */
double rf_compute_bound_batch(rf_deployment deployment);

#endif
