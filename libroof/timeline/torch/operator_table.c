/* Which formula each of PyTorch's operators has. An operator that is here takes the kernels of all
 * that it calls. Those that only pass work on, such as linear, matmul and to, are left out. */
#include "timeline/torch/work.h"

#define PRODUCT rf_read_product, RF_FAMILY_PRODUCT
#define ATTENTION rf_read_attention, RF_FAMILY_ATTENTION
#define POINTWISE rf_read_pointwise, RF_FAMILY_POINTWISE
#define MOVES rf_read_moves, RF_FAMILY_OTHER_STREAM
#define ARGUMENT(i) (1 << (i))

static const rf_op_kind kinds[] = {
    /* The position of the left matrix. */
    {"mm bmm mv _int_mm _scaled_mm _scaled_mm_v2 _grouped_mm _scaled_grouped_mm", PRODUCT, 0},
    {"addmm baddbmm addbmm addmv _addmm_activation", PRODUCT, 1},

    {"convolution _convolution", rf_read_convolution, RF_FAMILY_CONVOLUTION},
    /* The positions of the output's gradient, of the input, and of the mask of gradients. */
    {"convolution_backward", rf_read_convolution_backward, RF_FAMILY_CONVOLUTION, 0, 1, 10},
    {"cudnn_convolution_backward miopen_convolution_backward cudnn_convolution_transpose_backward",
     rf_read_convolution_backward, RF_FAMILY_CONVOLUTION, 1, 0, RF_MAX_INPUTS - 1},

    /* The position of the queries, which is 1 in a backward pass; that of is_causal; the layout. */
    {"_scaled_dot_product_flash_attention", ATTENTION, 0, 4, RF_HEADS_FIRST},
    {"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention", ATTENTION, 0, 6,
     RF_HEADS_FIRST},
    {"_scaled_dot_product_flash_attention_backward "
     "_scaled_dot_product_efficient_attention_backward",
     ATTENTION, 1, 11, RF_HEADS_FIRST},
    {"_scaled_dot_product_cudnn_attention_backward", ATTENTION, 1, 14, RF_HEADS_FIRST},
    {"_flash_attention_forward", ATTENTION, 0, 8, RF_TOKENS_FIRST},
    {"_efficient_attention_forward", ATTENTION, 0, 9, RF_TOKENS_FIRST},
    {"flash_attn::_flash_attn_forward", ATTENTION, 0, 5, RF_TOKENS_FIRST},
    {"_flash_attention_backward flash_attn::_flash_attn_backward", ATTENTION, 1, 11,
     RF_TOKENS_FIRST},
    {"_efficient_attention_backward", ATTENTION, 1, 14, RF_TOKENS_FIRST},

    /* 1 for a backward pass; 1 where the scale has an element for each channel. */
    {"_softmax _log_softmax _safe_softmax _masked_softmax", rf_read_rows, RF_FAMILY_SOFTMAX, 0, 0,
     0, "softmax"},
    {"_softmax_backward_data _log_softmax_backward_data", rf_read_rows, RF_FAMILY_SOFTMAX, 1, 0, 0,
     "softmax"},
    {"native_layer_norm", rf_read_rows, RF_FAMILY_NORM, 0, 0, 0, "layernorm"},
    {"native_layer_norm_backward", rf_read_rows, RF_FAMILY_NORM, 1, 0, 0, "layernorm"},
    {"_fused_rms_norm", rf_read_rows, RF_FAMILY_NORM, 0, 0, 0, "rmsnorm"},
    {"_fused_rms_norm_backward", rf_read_rows, RF_FAMILY_NORM, 1, 0, 0, "rmsnorm"},
    {"native_batch_norm cudnn_batch_norm miopen_batch_norm _native_batch_norm_legit "
     "_native_batch_norm_legit_no_training _batch_norm_with_update native_group_norm",
     rf_read_rows, RF_FAMILY_NORM, 0, 1, 0, "layernorm"},
    {"native_batch_norm_backward cudnn_batch_norm_backward miopen_batch_norm_backward "
     "batch_norm_backward native_group_norm_backward",
     rf_read_rows, RF_FAMILY_NORM, 1, 1, 0, "layernorm"},

    /* How many arguments it reads, which leaves out an `out`; and what it writes. */
    {"abs neg exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sin cos tan atan tanh erf "
     "erfinv sigmoid relu leaky_relu gelu silu mish elu softplus hardtanh hardswish hardsigmoid "
     "threshold clamp clamp_min clamp_max floor ceil round trunc sign sgn nan_to_num bitwise_not "
     "native_dropout _fused_dropout tril triu",
     POINTWISE, 1},
    {"add sub rsub mul div pow maximum minimum remainder fmod floor_divide atan2 bitwise_and "
     "bitwise_or bitwise_xor masked_fill threshold_backward gelu_backward silu_backward "
     "sigmoid_backward tanh_backward leaky_relu_backward mish_backward softplus_backward "
     "hardtanh_backward hardswish_backward hardsigmoid_backward native_dropout_backward "
     "_masked_scale",
     POINTWISE, 2},
    {"where addcmul addcdiv lerp", POINTWISE, 3},
    {"isnan isinf isneginf isposinf logical_not", POINTWISE, 1, RF_AS_BOOL},
    {"eq ne lt le gt ge logical_and logical_or", POINTWISE, 2, RF_AS_BOOL},

    {"sum nansum mean amax amin argmax argmin var std var_mean std_mean prod all any norm "
     "linalg_vector_norm logsumexp",
     rf_read_reduction, RF_FAMILY_REDUCTION},
    {"copy", rf_read_copy, RF_FAMILY_COPY},

    /* The arguments that it reads, and those whose like it writes. */
    {"fill zero normal uniform bernoulli random", MOVES, 0, ARGUMENT(0)},
    {"cat _cat cumsum flip roll constant_pad_nd", MOVES, ARGUMENT(0), ARGUMENT(0)},
    {"dot", MOVES, ARGUMENT(0) | ARGUMENT(1), 0},
    {"max min max_pool2d_with_indices max_pool3d_with_indices avg_pool2d avg_pool3d "
     "_adaptive_avg_pool2d upsample_nearest2d_backward upsample_bilinear2d_backward",
     MOVES, ARGUMENT(0), 0},
    {"avg_pool2d_backward avg_pool3d_backward _adaptive_avg_pool2d_backward nll_loss_backward",
     MOVES, ARGUMENT(0), ARGUMENT(1)},
    {"max_pool2d_with_indices_backward", MOVES, ARGUMENT(0) | ARGUMENT(7), ARGUMENT(1)},
    {"_fused_adam _fused_adamw", MOVES, ARGUMENT(0) | ARGUMENT(1) | ARGUMENT(2) | ARGUMENT(3),
     ARGUMENT(0) | ARGUMENT(2) | ARGUMENT(3)},
    {"_fused_sgd", MOVES, ARGUMENT(0) | ARGUMENT(1) | ARGUMENT(2), ARGUMENT(0) | ARGUMENT(2)},
    {"_foreach_norm", MOVES, ARGUMENT(0), 0},
    {"_foreach_zero", MOVES, 0, ARGUMENT(0)},
    {"_foreach_copy", MOVES, ARGUMENT(1), ARGUMENT(0)},

    /* The position of the indices, and that of the dimension, if there is one. */
    {"embedding", rf_read_gather, RF_FAMILY_OTHER_STREAM, 1},
    {"index_select", rf_read_gather, RF_FAMILY_OTHER_STREAM, 2, 1},
};

static const rf_op_kind any_foreach = {NULL, MOVES, ARGUMENT(0) | ARGUMENT(1) | ARGUMENT(2),
                                       ARGUMENT(0)};
static const rf_op_kind triton = {NULL, rf_read_triton, RF_FAMILY_TRITON};
/* Inductor's templates are products or attention, whose shapes its arguments do not tell. */
static const rf_op_kind triton_template = {NULL, NULL, RF_FAMILY_PRODUCT};

static bool is_among(rf_str name, const char *names) {
    for (rf_str rest = rf_str_of(names), word; rf_str_word(&rest, &word);)
        if (rf_str_same(word, name))
            return true;
    return false;
}

const rf_op_kind *rf_op_kind_of(const char *whole_name) {
    rf_str name = rf_str_of(whole_name);
    if (rf_str_starts(name, "triton_"))
        return rf_str_starts(name, "triton_tem") ? &triton_template : &triton;
    if (!rf_str_take(&name, "aten::") && !rf_str_starts(name, "flash_attn::"))
        return NULL;
    name.length -= rf_str_ends(name, "_");
    for (const rf_op_kind *kind = kinds; kind < kinds + RF_COUNT(kinds); kind++)
        if (is_among(name, kind->names))
            return kind;
    return rf_str_starts(name, "_foreach_") ? &any_foreach : NULL;
}

bool rf_operator_only_views(rf_str name) {
    static const char *const views[] = {
        "as_strided", "empty",  "view",    "transpose",     "t",          "reshape",
        "slice",      "select", "narrow",  "empty_strided", "empty_like", "resize_",
        "unsqueeze",  "expand", "permute", "_unsafe_view",  "detach",     "squeeze",
    };
    if (!rf_str_take(&name, "aten::") || name.length == 0)
        return false;
    for (size_t i = 0; i < RF_COUNT(views); i++)
        if (views[i][0] == name.data[0] && rf_str_equals(name, views[i]))
            return true;
    return false;
}
