/* From an operator's recorded inputs to the arguments of its formula. */
#include "timeline/torch/work.h"

static bool is_tensor(const rf_torch_operand *operand, size_t least_rank) {
    return operand->type && !operand->tensors && operand->rank >= least_rank &&
           operand->elements > 0;
}

/* Counted from the last dimension, which is 0. */
static double dim_back(const rf_torch_operand *operand, size_t i) {
    return i < operand->rank ? operand->dims[operand->rank - 1 - i] : 1;
}

static double bytes_of(const rf_torch_operand *operand) {
    return operand->type ? operand->stored * operand->type->size : 0;
}

/* Takes the type and the size from the tensor that stands for the operator. */
static void describe(rf_op_work *work, const rf_torch_operand *main) {
    work->precision = main->type->precision;
    work->type = main->type->label;
    work->elements = main->elements;
    work->columns = dim_back(main, 0);
}

static bool use_formula(rf_op_work *work, const char *formula, const rf_op_argument *arguments) {
    work->formula = formula;
    for (size_t i = 0; i < RF_WORK_MAX_ARGUMENTS && arguments[i].name; i++)
        work->arguments[i] = arguments[i];
    return true;
}

/* Elementwise kernels compute in FP32, or in FP64. */
static bool use_amounts(rf_op_work *work, double flops, double read, double written) {
    work->precision = work->precision == RF_FP64 ? RF_FP64 : RF_FP32;
    work->flops = flops;
    work->read = work->distinct_read = read;
    work->written = written;
    return read + written > 0;
}

bool rf_read_product(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                     rf_op_work *work) {
    (void)output_pixels;
    const rf_torch_operand *a = &signature->inputs[kind->first], *b = a + 1;
    if (!is_tensor(a, 2) || !is_tensor(b, 1))
        return false;
    double k = dim_back(a, 0), n = b->rank > 1 ? dim_back(b, 0) : 1;
    /* A grouped product deals the rows of one matrix out to the groups. */
    double batch = fmax(a->elements / k / dim_back(a, 1), b->elements / k / n);
    describe(work, a);
    work->left_transposed = a->inner == a->rank - 2;
    work->k_is_strided = work->left_transposed && b->rank > 1 && b->inner == b->rank - 1;
    return dim_back(b, b->rank > 1) == k &&
           use_formula(work, "gemm",
                       RF_OP_ARGUMENTS({"m", a->elements / k / batch}, {"n", n},
                                       {"k", work->precision == RF_FP4 ? 2 * k : k},
                                       {"batch", batch}));
}

static double pixels_of(const rf_torch_operand *tensor) {
    return tensor->elements / tensor->dims[0] / tensor->dims[1];
}

/* Any number of dimensions is folded into the height. A transposed convolution is the same work
 * from its output to its input. */
static bool convolve(rf_op_work *work, double batch, double channels, double pixels,
                     const rf_torch_operand *filters, double output_pixels, bool both_gradients) {
    double groups = channels / filters->dims[1];
    work->depthwise = groups > 1 && filters->dims[1] == 1;
    return use_formula(work, "conv2d",
                       RF_OP_ARGUMENTS({"batch", batch}, {"in_channels", channels},
                                       {"out_channels", filters->dims[0]}, {"groups", groups},
                                       {"height", pixels}, {"width", 1},
                                       {"kernel", pixels_of(filters)}, {"kernel_width", 1},
                                       {"out_height", output_pixels}, {"out_width", 1},
                                       {"backward", both_gradients}));
}

enum { INPUT, FILTERS, BIAS, STRIDE, PADDING, DILATION, TRANSPOSED, OUTPUT_PADDING, GROUPS };

/* NaN where the arguments were not recorded. */
static double convolution_output(const rf_torch_operand *inputs) {
    double pixels = 1;
    for (size_t i = 0; i + 2 < inputs[INPUT].rank; i++) {
        double size = inputs[INPUT].dims[i + 2], stride = rf_operand_value(&inputs[STRIDE], i);
        double reach = rf_operand_value(&inputs[DILATION], i) * (inputs[FILTERS].dims[i + 2] - 1) -
                       2 * rf_operand_value(&inputs[PADDING], i);
        pixels *=
            rf_operand_value(&inputs[TRANSPOSED], 0) == 1
                ? (size - 1) * stride + reach + rf_operand_value(&inputs[OUTPUT_PADDING], i) + 1
                : floor((size - reach - 1) / stride) + 1;
    }
    return pixels;
}

static bool is_convolution(const rf_torch_operand *input, const rf_torch_operand *filters) {
    return is_tensor(input, 3) && is_tensor(filters, 3) && input->rank == filters->rank;
}

bool rf_op_needs_output(const rf_op_kind *kind, const rf_signature *signature) {
    const rf_torch_operand *inputs = signature->inputs;
    return kind && kind->read == rf_read_convolution &&
           is_convolution(&inputs[INPUT], &inputs[FILTERS]) && isnan(convolution_output(inputs));
}

double rf_op_output_in(const rf_signature *convolution, const rf_signature *next) {
    const rf_torch_operand *input = &convolution->inputs[INPUT], *output = &next->inputs[0];
    bool fits = is_tensor(output, 3) && output->rank == input->rank &&
                output->dims[0] == input->dims[0] &&
                output->dims[1] == convolution->inputs[FILTERS].dims[0];
    return fits ? pixels_of(output) : 0;
}

bool rf_read_convolution(const rf_op_kind *kind, const rf_signature *signature,
                         double output_pixels, rf_op_work *work) {
    (void)kind;
    const rf_torch_operand *inputs = signature->inputs, *x = &inputs[INPUT],
                           *filters = &inputs[FILTERS];
    if (!is_convolution(x, filters))
        return false;
    double pixels = output_pixels > 0 ? output_pixels : convolution_output(inputs);
    describe(work, x);
    work->assumed = output_pixels > 0;
    if (!(pixels >= 1 && pixels < 1e18))
        return false;
    if (rf_operand_value(&inputs[TRANSPOSED], 0) == 1)
        return convolve(work, x->dims[0], filters->dims[1] * rf_operand_value(&inputs[GROUPS], 0),
                        pixels, filters, pixels_of(x), false);
    return convolve(work, x->dims[0], x->dims[1], pixels_of(x), filters, pixels, false);
}

/* Either gradient alone costs what the forward pass does. */
bool rf_read_convolution_backward(const rf_op_kind *kind, const rf_signature *signature,
                                  double output_pixels, rf_op_work *work) {
    (void)output_pixels;
    enum { IS_TRANSPOSED = 7, IMAGE_CHANNELS = 4 };
    const rf_torch_operand *inputs = signature->inputs, *filters = &inputs[2];
    const rf_torch_operand *y = &inputs[kind->first], *x = &inputs[kind->second];
    if (!is_convolution(x, filters) || !is_convolution(y, filters))
        return false;
    double gradients =
        rf_operand_value(&inputs[kind->third], 0) + rf_operand_value(&inputs[kind->third], 1);
    double transposed = rf_operand_value(&inputs[IS_TRANSPOSED], 0);
    describe(work, x);
    /* Without the mask, every input but an image is taken to need its gradient. */
    work->assumed = isnan(gradients);
    bool both = work->assumed ? x->dims[1] > IMAGE_CHANNELS : gradients == 2;
    if (work->assumed ? y->dims[1] != filters->dims[0] : transposed == 1)
        return convolve(work, x->dims[0], y->dims[1], pixels_of(y), filters, pixels_of(x), both);
    return convolve(work, x->dims[0], x->dims[1], pixels_of(x), filters, pixels_of(y), both);
}

/* Sequences of several lengths come packed in three dimensions, and their lengths are not recorded.
 */
bool rf_read_attention(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                       rf_op_work *work) {
    (void)output_pixels;
    const rf_torch_operand *q = &signature->inputs[kind->first], *k = q + 1, *v = q + 2;
    if (!is_tensor(q, 4) || !is_tensor(k, 4) || !is_tensor(v, 4))
        return false;
    size_t heads = (size_t)kind->third, tokens = RF_HEADS_FIRST + RF_TOKENS_FIRST - heads;
    double causal = rf_operand_value(&signature->inputs[kind->second], 0);
    describe(work, q);
    work->assumed = isnan(causal);
    return use_formula(work, "attention",
                       RF_OP_ARGUMENTS({"batch", q->dims[0]}, {"heads", q->dims[heads]},
                                       {"seq", q->dims[tokens]}, {"dim", q->dims[3]},
                                       {"cache", k->dims[tokens]}, {"kv_heads", k->dims[heads]},
                                       {"value_dim", v->dims[3]},
                                       {"causal", causal > 0 && q->dims[tokens] <= k->dims[tokens]},
                                       {"backward", kind->first}));
}

bool rf_read_rows(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                  rf_op_work *work) {
    (void)output_pixels;
    const rf_torch_operand *x = &signature->inputs[0];
    if (!is_tensor(x, kind->second ? 2 : 1))
        return false;
    double columns = kind->second ? x->dims[1] : dim_back(x, 0);
    describe(work, x);
    work->on_images = kind->second && x->rank >= 4 && x->inner != 1;
    return use_formula(work, kind->formula,
                       RF_OP_ARGUMENTS({"rows", x->elements / columns}, {"cols", columns},
                                       {"backward", kind->first}));
}

/* The result has the shape to which the inputs broadcast. A tensor without dimensions is a Python
 * number, which does not widen it. */
bool rf_read_pointwise(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                       rf_op_work *work) {
    (void)output_pixels;
    const rf_torch_operand *inputs = signature->inputs, *end = inputs + kind->first, *widest = NULL;
    double read = 0, repeated = 0, elements = 1, columns = 1;
    for (const rf_torch_operand *x = inputs; x < end; x++) {
        if (!is_tensor(x, 0))
            continue;
        read += bytes_of(x);
        repeated +=
            x > inputs && x->type == x[-1].type && rf_operands_match(x, x - 1) ? bytes_of(x) : 0;
        if (!widest || (x->rank > 0 && (widest->rank == 0 || x->type->size > widest->type->size)))
            widest = x;
    }
    if (!widest)
        return false;
    for (size_t d = RF_MAX_RANK; d-- > 0;) {
        columns = 1;
        for (const rf_torch_operand *x = inputs; x < end; x++)
            columns = fmax(columns, is_tensor(x, 0) ? dim_back(x, d) : 1);
        elements *= columns;
    }
    bool in_place = rf_str_ends(rf_str_of(signature->name), "_") && is_tensor(inputs, 0);
    describe(work, in_place ? inputs : widest);
    double size = kind->second == RF_AS_BOOL ? 1 : (in_place ? inputs : widest)->type->size;
    work->elements = elements;
    work->columns = columns;
    for (const rf_torch_operand *x = inputs; x < end; x++)
        work->masks |=
            is_tensor(x, 2) && x->stored < elements && dim_back(x, 0) > 1 && dim_back(x, 1) > 1;
    use_amounts(work, elements, read, elements * size);
    work->distinct_read = read - repeated;
    return true;
}

/* The results are few beside the inputs, and are left out. */
bool rf_read_reduction(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                       rf_op_work *work) {
    (void)kind, (void)output_pixels;
    const rf_torch_operand *x = &signature->inputs[0];
    if (!is_tensor(x, 0))
        return false;
    describe(work, x);
    return use_amounts(work, x->elements, bytes_of(x), 0);
}

bool rf_read_copy(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                  rf_op_work *work) {
    (void)kind, (void)output_pixels;
    const rf_torch_operand *to = &signature->inputs[0], *from = to + 1;
    if (!is_tensor(to, 0) || !is_tensor(from, 0))
        return false;
    describe(work, to);
    work->converts = to->type != from->type;
    work->transposes = to->rank == from->rank && to->inner != from->inner &&
                       to->inner != RF_NOT_FOUND && from->inner != RF_NOT_FOUND;
    return use_amounts(work, 0, bytes_of(from), bytes_of(to));
}

bool rf_read_moves(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                   rf_op_work *work) {
    (void)output_pixels;
    enum { MOST_ARGUMENTS = 8 };
    double read = 0, written = 0;
    if (!signature->inputs[0].type)
        return false;
    describe(work, &signature->inputs[0]);
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        read += kind->first >> i & 1 ? bytes_of(&signature->inputs[i]) : 0;
        written += kind->second >> i & 1 ? bytes_of(&signature->inputs[i]) : 0;
    }
    work->assumed = signature->inputs[0].tensors > 0;
    work->on_images = strstr(signature->name, "pool") && signature->inputs[0].inner != 1;
    return use_amounts(work, 0, read, written);
}

/* Rows that are picked twice need not be read twice. */
bool rf_read_gather(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                    rf_op_work *work) {
    (void)output_pixels;
    const rf_torch_operand *table = &signature->inputs[0],
                           *indices = &signature->inputs[kind->first];
    double dim = kind->second ? rf_operand_value(&signature->inputs[kind->second], 0) : 0;
    dim += dim < 0 ? (double)table->rank : 0;
    if (!is_tensor(table, 1) || !is_tensor(indices, 0) || !(dim >= 0 && dim < (double)table->rank))
        return false;
    double written = indices->elements * bytes_of(table) / table->dims[(size_t)dim];
    describe(work, table);
    use_amounts(work, 0, fmin(written, bytes_of(table)) + bytes_of(indices), written);
    work->distinct_read = bytes_of(indices);
    return true;
}

/* Inductor passes every buffer, outputs last. Each moves at least once. The arithmetic is not
 * recorded, and counts as one FLOP for each element. */
bool rf_read_triton(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                    rf_op_work *work) {
    (void)kind, (void)output_pixels;
    double read = 0, written = 0;
    for (const rf_torch_operand *x = signature->inputs; x < signature->inputs + signature->count;
         x++) {
        if (!is_tensor(x, 0))
            continue;
        read += written;
        written = bytes_of(x);
        if (x->elements > work->elements)
            describe(work, x);
    }
    return use_amounts(work, work->elements, read, written);
}

bool rf_op_work_of(const rf_op_kind *kind, const rf_signature *signature, double output_pixels,
                   rf_op_work *work) {
    *work = (rf_op_work){.precision = RF_FP32};
    return kind && kind->read && kind->read(kind, signature, output_pixels, work);
}

double *rf_op_work_argument(rf_op_work *work, const char *name) {
    rf_op_argument *argument = work->arguments;
    while (argument->name && strcmp(argument->name, name) != 0)
        argument++;
    return &argument->value;
}

bool rf_op_work_cost(const roof_device *device, const rf_op_work *work, rf_op_cost *cost) {
    roof_cores cores = work->depthwise ? ROOF_CORES_CUDA : ROOF_CORES_DEFAULT;
    if (work->formula)
        return rf_operator_cost(device, work->formula, work->precision, cores, work->arguments,
                                cost, NULL) == ROOF_OK;
    *cost = rf_stream_cost(device, work->precision, work->flops, work->read, work->written);
    return isfinite(cost->bytes);
}
