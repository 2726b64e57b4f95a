/* An operator's name and the inputs that the profiler recorded. It records no outputs. */
#ifndef RF_TIMELINE_TORCH_SIGNATURE_H
#define RF_TIMELINE_TORCH_SIGNATURE_H

#include "base/buffer.h"
#include "device/precision.h"

enum { RF_MAX_INPUTS = 48, RF_MAX_RANK = 12 };

/* As a run keeps it, a signature is the name and then each of these, after a NUL. They are lists as
 * rf_trace_text() gives them. */
enum {
    RF_SIGNATURE_DIMS,
    RF_SIGNATURE_STRIDES,
    RF_SIGNATURE_TYPES,
    RF_SIGNATURE_VALUES,
    RF_SIGNATURE_PARTS
};

typedef struct rf_element_type {
    const char *name; /* as the trace has it */
    double size;
    rf_precision precision; /* of arithmetic on it; FP32 stands in for the integers */
    const char *label;
} rf_element_type;

extern const char *const rf_element_labels[]; /* and "tf32"; ends in NULL */

/* One argument. */
typedef struct rf_torch_operand {
    const rf_element_type *type; /* NULL unless it is a tensor or a list of them */
    size_t tensors;              /* in a list, whose `rank` is 0; otherwise 0 */
    size_t rank;
    double dims[RF_MAX_RANK];
    double elements; /* over all of a list */
    double stored;   /* of those, the ones in memory: fewer for an expanded tensor */
    size_t inner;    /* the dimension whose stride is 1; RF_NOT_FOUND if not known */
    rf_str value;    /* of a whole number, a truth value or a list of them; else empty */
} rf_torch_operand;

typedef struct rf_signature {
    const char *name;
    size_t count; /* 0 if shapes were not recorded */
    rf_torch_operand inputs[RF_MAX_INPUTS];
} rf_signature;

/* The trace does not say what a list of tensors holds, so the caller does: FP32 or a half. */
void rf_signature_read(rf_str text, bool lists_are_half, rf_signature *signature);

/* Item `index` of an operand's value, with True as 1. A lone item stands for all. NaN if it was not
 * recorded. */
double rf_operand_value(const rf_torch_operand *operand, size_t index);

/* "8192x768, 768x50257": the tensors among the first `count` inputs. Unless `repeats`, a shape
 * that is the same as the one before is left out. */
void rf_signature_show(const rf_signature *signature, size_t count, bool repeats, rf_buffer *out);

bool rf_operands_match(const rf_torch_operand *a, const rf_torch_operand *b);

#endif
