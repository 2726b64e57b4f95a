/* What the files that turn a config into parts share. */
#ifndef RF_MODEL_BUILDER_H
#define RF_MODEL_BUILDER_H

#include "model/config.h"
#include "model/model.h"

/* Each module has two slots: for its matrices in, and for its matrix out. */
enum { RF_MATRIX_SLOTS = 2 * (RF_MODULE_EXPERTS + 1), RF_MAX_FORMATS = 16 };

typedef struct rf_model_builder {
    const rf_config *config;
    rf_model *model;
    size_t layer;                                   /* the one being added */
    rf_number_format formats[RF_MAX_FORMATS];       /* the first is the plain one */
    uint8_t stored[RF_MAX_LAYERS][RF_MATRIX_SLOTS]; /* which of them each matrix has */
    size_t choices;                                 /* spelt out of regular expressions so far */
    bool overflowed;                                /* more different parts than a model holds */
} rf_model_builder;

/* A setting or 0, a setting or a fallback, and a check that settings are there. They are for
 * functions whose arguments are called `builder` and `error`. */
#define CFG(id) RF_CFG(builder->config, id)
#define CFG_OR(id, fallback) rf_setting_or(builder->config, RF_CFG_##id, fallback)
#define NEED(...) RF_TRY(RF_CONFIG_NEED(builder->config, error, __VA_ARGS__))

static inline size_t rf_matrix_slot(rf_weight_module module, bool out) {
    return 2 * (size_t)module + out;
}

static inline bool rf_same_format(rf_number_format a, rf_number_format b) {
    return a.bytes == b.bytes && a.arithmetic == b.arithmetic;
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

/* Sets the builder's formats, and all of the model's but `weights`. */
roof_status rf_formats_read(rf_model_builder *builder, rf_ledger *ledger, roof_error *error);

/* The quantised format that most of the parts' weights have, or else the plain one. */
rf_number_format rf_main_format(const rf_model_builder *builder);

/* Gives one of the builder's formats to the matrices that a name, a glob or a regular expression
 * stands for. False if that is not clear. */
bool rf_modules_store(rf_model_builder *builder, const char *pattern, uint8_t format);

/* Whether `text` holds one of the words, in any letter case. */
bool rf_has_any(const char *text, const char *const *words);
#define RF_HAS(text, ...) rf_has_any(text, (const char *const[]){__VA_ARGS__, NULL})

#endif
