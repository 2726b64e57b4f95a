/* What the files that turn a config into parts share. */
#ifndef RF_MODEL_BUILDER_H
#define RF_MODEL_BUILDER_H

#include "model/config.h"
#include "model/model.h"

typedef struct rf_model_builder {
    const rf_config *config;
    rf_model *model;
    size_t layer; /* the one being added */
    /* For each layer, two bits for each module: its matrices in, and its matrix out. */
    uint16_t spared[RF_MAX_LAYERS];
    bool overflowed; /* more different parts than a model holds */
} rf_model_builder;

static inline unsigned rf_spared_bit(rf_weight_module module, bool out) {
    return 1U << (2 * module + out);
}

/* Adds one, or counts it with an equal part. A part that is split by k is its module's way out. */
void rf_part_add(rf_model_builder *builder, rf_part part);

/* A product from the model's width to `n` values, and one from `k` values back. */
void rf_product_in(rf_model_builder *builder, const char *name, rf_weight_module module, double n,
                   double bias);
void rf_product_out(rf_model_builder *builder, const char *name, rf_weight_module module, double k,
                    double bias);

roof_status rf_attention_add(rf_model_builder *builder, rf_layer layer, roof_error *error);
roof_status rf_recurrence_add(rf_model_builder *builder, roof_error *error);

/* Whether the layer being added uses an earlier one's cache. */
bool rf_shares_cache(const rf_model_builder *builder);

/* Sets the model's formats, and the builder's `spared`. */
roof_status rf_formats_read(rf_model_builder *builder, rf_ledger *ledger, roof_error *error);

#endif
