/* A language model as a list of parts, each of which is one operator of roofline/. */
#ifndef RF_MODEL_MODEL_H
#define RF_MODEL_MODEL_H

#include "device/precision.h"
#include "input/ledger.h"

/* How weights or a cache are stored. */
typedef struct rf_number_format {
    const char *name, *label; /* "int4", "INT4" */
    double bytes;             /* of an element, with its share of the scales */
    rf_precision arithmetic;  /* where the device has it; otherwise the activations' */
} rf_number_format;

/* A precision, "int4" or "mxfp4". */
roof_status rf_number_format_parse(const char *name, rf_number_format *format, roof_error *error);

typedef enum rf_part_kind {
    RF_PART_LOOKUP,    /* a table of n rows of k */
    RF_PART_PRODUCT,   /* k values of a token in, n out, through one matrix */
    RF_PART_EXPERTS,   /* the same through `active` of `experts` matrices */
    RF_PART_POINTWISE, /* k values of a token read, n written */
    RF_PART_ATTENTION,
    RF_PART_LATENT,    /* attention whose cache is k values a token, n of them for positions */
    RF_PART_SCAN,      /* k values of a token read and n written, through a `state` */
    RF_PART_ALLREDUCE, /* of n values of a token, between the GPUs */
} rf_part_kind;

/* The groups of matrices that a quantised checkpoint may leave unquantised. */
typedef enum rf_weight_module {
    RF_MODULE_NEVER, /* embeddings, routers and whatever is not a matrix */
    RF_MODULE_HEAD,
    RF_MODULE_MIXER,
    RF_MODULE_MLP,
    RF_MODULE_SHARED,
    RF_MODULE_EXPERTS,
} rf_weight_module;

/* What tensor parallelism divides between the GPUs. */
typedef enum rf_split { RF_SPLIT_NONE, RF_SPLIT_N, RF_SPLIT_K, RF_SPLIT_BOTH } rf_split;

typedef struct rf_part {
    const char *name; /* static; parts of one name are shown as one operator */
    double n, k;
    double vectors; /* parameters beside the matrix: biases, scales, taps */
    double experts, active;
    double heads, kv_heads, dim, value_dim;
    double window; /* keys that a query sees; 0 for all */
    double kept;   /* tokens that the cache holds; 0 for all */
    double state;  /* values that a sequence keeps, whatever its length */
    double saved;  /* values of a token that training keeps for the backward pass */
    rf_part_kind kind;
    rf_weight_module module;
    rf_split split;
    rf_number_format stored; /* as the checkpoint has its matrix */
    bool borrowed;           /* its matrix or its cache is another part's */
    bool chunked;            /* the window restarts every `window` tokens */
    bool last_token;         /* only the last token of a prompt goes through it */
    double count;            /* how many the model has */
} rf_part;

enum { RF_MAX_PARTS = 128 };

typedef struct rf_model {
    const char *name; /* the input's, or a built-in one */
    char family[32];
    rf_part parts[RF_MAX_PARTS];
    size_t part_count;
    double layers, width, vocabulary, heads;
    double positions; /* the longest context that it was made for, or unknown */
    double parameters, active_parameters;
    double lookup_parameters;            /* in tables that no product uses */
    rf_number_format weights, kv, plain; /* the config's; `plain` is of what is not quantised */
    const char *quantization_file;       /* that gave them, if the config did not */
    double state_bytes;                  /* of a value of a recurrent state */
    bool has_other_towers;               /* vision or audio, which is not counted */
} rf_model;

/* What is left out or not understood goes in `ledger`. `quantization` is the file in which some
 * checkpoints keep their scheme. Both may be NULL. */
roof_status rf_model_read(const roof_input *input, const roof_input *quantization,
                          rf_ledger *ledger, rf_model *model, roof_error *error);

typedef struct rf_builtin_model {
    const char *name, *config;
} rf_builtin_model;

extern const rf_builtin_model rf_builtin_models[]; /* ends in {0} */

roof_status rf_model_builtin(const char *name, rf_model *model, roof_error *error);

/* The elements of one of its matrices, over all experts; 0 if it has none. */
static inline double rf_part_matrix(const rf_part *part) {
    bool has_one = part->kind <= RF_PART_EXPERTS;
    return has_one ? part->n * part->k * (part->kind == RF_PART_EXPERTS ? part->experts : 1) : 0;
}

#endif
