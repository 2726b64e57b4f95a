/* The work of one call of a PyTorch operator, in the terms of roofline/'s operators. */
#ifndef RF_TIMELINE_TORCH_WORK_H
#define RF_TIMELINE_TORCH_WORK_H

#include "roofline/operator_cost.h"
#include "timeline/torch/signature.h"

typedef enum rf_op_family {
    RF_FAMILY_PRODUCT,
    RF_FAMILY_CONVOLUTION,
    RF_FAMILY_ATTENTION,
    RF_FAMILY_SOFTMAX,
    RF_FAMILY_NORM,
    RF_FAMILY_POINTWISE,
    RF_FAMILY_REDUCTION,
    RF_FAMILY_COPY,
    RF_FAMILY_TRITON,
    RF_FAMILY_OTHER_STREAM, /* pooling, gathers, optimisers */
    RF_FAMILY_UNKNOWN
} rf_op_family;

static inline bool rf_family_is_matrix(rf_op_family family) {
    return family <= RF_FAMILY_ATTENTION;
}

enum { RF_WORK_MAX_ARGUMENTS = 12 };

typedef struct rf_op_work {
    rf_precision precision;
    const char *type; /* of its elements, for people; NULL if not recorded */
    /* An operator of roofline/ and its arguments or, where it is NULL, the three amounts. */
    const char *formula;
    rf_op_argument arguments[RF_WORK_MAX_ARGUMENTS + 1];
    double flops, read, written;
    double distinct_read; /* if inputs of one shape are one tensor, as in x * x */

    double elements, columns; /* of its largest tensor, and along the last dimension */
    bool assumed;             /* it rests on an argument that was not recorded */
    bool depthwise;           /* a convolution that is no matrix product */
    bool transposes;          /* a copy that changes which dimension is contiguous */
    bool converts;            /* a copy that changes the type */
    bool masks;               /* it applies one matrix to each of a batch of them */
    bool on_images;           /* a norm or a pooling of images whose channels come first */
    bool left_transposed;     /* a product whose m is contiguous */
    bool k_is_strided; /* one whose k is contiguous in neither matrix, as in a weight's gradient */
} rf_op_work;

/* A row of the table in operator_table.c. */
typedef struct rf_op_kind rf_op_kind;
typedef bool rf_op_reader(const rf_op_kind *kind, const rf_signature *signature,
                          double output_pixels, rf_op_work *work);

struct rf_op_kind {
    const char *names; /* separated by spaces, and without "aten::" or the "_" of in-place forms */
    rf_op_reader *read;
    rf_op_family family;
    int first, second, third; /* positions or counts of arguments, as each reader says */
    const char *formula;
};

/* NULL for an operator that has no formula. */
const rf_op_kind *rf_op_kind_of(const char *name);

/* Whether it never launches anything itself, as views and allocations do not. */
bool rf_operator_only_views(rf_str name);

/* False if the signature lacks what it takes. `output_pixels`, of one channel, stands in for a
 * convolution's stride and padding where those were not recorded; or it is 0. */
bool rf_op_work_of(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                   rf_op_work *work);

/* Whether it is a convolution that needs `output_pixels`. */
bool rf_op_needs_output(const rf_op_kind *kind, const rf_signature *signature);

/* The pixels of a channel, if the first input of `next` can be that convolution's output; or 0. */
double rf_op_output_in(const rf_signature *convolution, const rf_signature *next);

/* The argument of that name, which must be there. */
double *rf_op_work_argument(rf_op_work *work, const char *name);

/* The cost of one call, whose times are unknown without a device. False if the formula refuses it.
 */
bool rf_op_work_cost(const roof_device *device, const rf_op_work *work, rf_op_cost *cost);

/* The readers, in work.c. */
rf_op_reader rf_read_product, rf_read_convolution, rf_read_convolution_backward, rf_read_attention,
    rf_read_rows, rf_read_pointwise, rf_read_reduction, rf_read_copy, rf_read_moves, rf_read_gather,
    rf_read_triton;

enum { RF_HEADS_FIRST = 1, RF_TOKENS_FIRST = 2 }; /* the dimension of the heads, in attention */
enum { RF_AS_WIDEST, RF_AS_BOOL };                /* the type that a pointwise operator writes */

#endif
