/* Groups the calls by operator and shape, and gives each group its cost. */
#include "timeline/torch/operators.h"

/* Clocks and rounding may put a measured time this far under its floor. */
static const double FLOOR_TOLERANCE = 1.05;

/* Calls with the same of these belong to the same row. It has no padding. */
typedef struct variant {
    double output_pixels;
    uint32_t signature, marks;
} variant;

typedef struct grouping {
    rf_op_table *table;
    const rf_torch_trace *trace;
    const rf_op_kind **kinds; /* by signature */
    rf_map variants, rows;
    RF_VECTOR(uint32_t) row_of_variant;
    rf_signature signature, next;
    rf_buffer shape, key;
} grouping;

static void read_signature(const grouping *groups, size_t event, unsigned marks,
                           rf_signature *signature) {
    const rf_torch_trace *trace = groups->trace;
    rf_signature_read(trace->signatures.keys.items[trace->operators.items[event].signature],
                      marks & RF_MARK_HALF, signature);
}

/* Before PyTorch 2.1 a convolution's stride was not recorded, but its output is the input of an
 * operator that follows. */
static double find_output(grouping *groups, size_t index) {
    enum { FOLLOWERS = 24 };
    const rf_operator_event *events = groups->trace->operators.items, *own = &events[index];
    const rf_op_kind *kind = groups->kinds[own->signature];
    if (!kind || kind->family != RF_FAMILY_CONVOLUTION)
        return 0;
    read_signature(groups, index, 0, &groups->signature);
    if (!rf_op_needs_output(kind, &groups->signature))
        return 0;
    double pixels = 0;
    for (size_t i = index + 1; i < groups->trace->operators.count && i < index + FOLLOWERS &&
                               events[i].thread == own->thread && pixels == 0;
         i++) {
        if (events[i].time.start < own->time.end)
            continue;
        read_signature(groups, i, 0, &groups->next);
        pixels = rf_op_output_in(&groups->signature, &groups->next);
    }
    return pixels;
}

static rf_op_usage describe(grouping *groups, const rf_op_call *call, variant key) {
    const rf_op_kind *kind = groups->kinds[key.signature];
    rf_signature *signature = &groups->signature;
    read_signature(groups, call->event, key.marks, signature);
    rf_op_usage op = {.tally = {signature->name},
                      .family = kind ? kind->family : RF_FAMILY_UNKNOWN};
    op.has_work = rf_op_work_of(kind, signature, key.output_pixels, &op.work) &&
                  rf_op_work_cost(NULL, &op.work, &op.cost);
    if (op.has_work && rf_family_is_matrix(op.family) && op.work.precision == RF_FP32 &&
        (key.marks & RF_MARK_TENSOR_CORES))
        op.work.precision = RF_TF32;
    if (!kind || !kind->read)
        op.status = RF_UNPLACED_NO_FORMULA;
    else
        op.status = signature->count ? RF_UNPLACED_SHAPES_FALL_SHORT : RF_UNPLACED_NO_SHAPES;
    rf_buffer_truncate(&groups->shape, 0);
    /* What follows a product's two matrices is its `out`, or scales. */
    bool product = op.family == RF_FAMILY_PRODUCT && op.has_work;
    rf_signature_show(signature, product ? (size_t)kind->first + 2 : RF_MAX_INPUTS, product,
                      &groups->shape);
    return op;
}

/* Variants that differ only in strides or in options that leave the work alone share a row. */
static bool add_variant(grouping *groups, const rf_op_call *call, variant key) {
    rf_op_table *table = groups->table;
    rf_op_usage op = describe(groups, call, key);
    const char *shape = rf_buffer_text(&groups->shape);
    rf_buffer_truncate(&groups->key, 0);
    rf_buffer_printf(&groups->key, "%s\n%s\n%s %d %d %.0f %.0f", op.tally.name, shape,
                     op.work.type ? op.work.type : "", (int)op.work.precision, op.work.transposes,
                     op.cost.flops, op.cost.bytes);
    size_t row = rf_map_add(&groups->rows, rf_buffer_str(&groups->key));
    uint32_t *place = rf_push(&groups->row_of_variant);
    if (row == RF_NOT_FOUND || !place || groups->key.failed || groups->shape.failed)
        return false;
    *place = (uint32_t)row;
    if (row < table->ops.count)
        return true;
    rf_op_usage *added = rf_push(&table->ops);
    op.shape = shape[0] ? rf_arena_copy(&table->arena, rf_str_of(shape)) : NULL;
    if (added)
        *added = op;
    return added && !table->arena.failed;
}

static bool add_call(grouping *groups, rf_op_call *call) {
    variant key = {find_output(groups, call->event),
                   groups->trace->operators.items[call->event].signature, call->marks};
    size_t index = rf_map_add(&groups->variants, RF_BYTES_OF(key));
    if (index == RF_NOT_FOUND ||
        (index == groups->row_of_variant.count && !add_variant(groups, call, key)))
        return false;
    call->op = groups->row_of_variant.items[index];
    rf_op_usage *op = &groups->table->ops.items[call->op];
    rf_tally_add(&op->tally, call->time);
    op->marks |= call->marks;
    op->forward_calls += !call->backward;
    return true;
}

double rf_op_profiled_time(const roof_device *device, const rf_op_cost *cost) {
    double shortest = device ? fmax(0, device->ceilings[RF_EMPTY_KERNEL_TIME].value) : 0;
    return fmax(cost->min_time, cost->likely_time - cost->launch_time + shortest);
}

/* What fits in L2 may come from there, and so may rightly beat the floor that DRAM sets. */
static bool beats_floor(const roof_device *device, const rf_op_usage *op) {
    double time = FLOOR_TOLERANCE * op->tally.total / op->tally.calls;
    double uncached = op->cost.bytes - fmax(0, 2 * device->l2_size);
    return op->cost.flops / op->cost.peak_flops > time || uncached / device->peak_bandwidth > time;
}

/* A time under the floor shows that a guess at what the trace leaves out was wrong. */
static void guess_again(const roof_device *device, rf_op_usage *op) {
    rf_op_work *work = &op->work;
    if (!work->formula)
        work->read = work->distinct_read;
    else if (work->precision == RF_FP32 && rf_device_has_tensor(device, RF_TF32) &&
             rf_family_is_matrix(op->family) && !(op->marks & RF_MARK_FP32_CORES))
        work->precision = RF_TF32;
    else if (op->family == RF_FAMILY_ATTENTION && work->assumed)
        *rf_op_work_argument(work, "causal") =
            *rf_op_work_argument(work, "seq") <= *rf_op_work_argument(work, "cache");
    rf_op_work_cost(device, work, &op->cost);
}

/* As torch.utils.flop_counter has it, a mask saves nothing. */
static double matrix_flops_of(const rf_op_usage *op) {
    rf_op_work work = op->work;
    rf_op_cost cost;
    if (op->family == RF_FAMILY_ATTENTION)
        *rf_op_work_argument(&work, "causal") = 0;
    return rf_family_is_matrix(op->family) && rf_op_work_cost(NULL, &work, &cost) ? cost.flops : 0;
}

static void place(const roof_device *device, rf_op_usage *op) {
    op->likely_time = NAN;
    if (!op->has_work)
        return;
    op->matrix_flops = matrix_flops_of(op);
    rf_op_work_cost(device, &op->work, &op->cost);
    if (!device || isnan(op->cost.min_time)) {
        op->status = RF_UNPLACED_NO_ROOF;
        return;
    }
    if (op->cost.min_time * op->tally.calls > FLOOR_TOLERANCE * op->tally.total)
        guess_again(device, op);
    /* Winograd's and the FFT's convolutions take fewer FLOPs than the formula counts. */
    if (isnan(op->cost.min_time) ||
        (beats_floor(device, op) && op->family != RF_FAMILY_CONVOLUTION))
        return;
    op->status = RF_PLACED;
    op->likely_time = rf_op_profiled_time(device, &op->cost);
}

static bool group_calls(grouping *groups, const rf_usage *usage) {
    const rf_map *signatures = &groups->trace->signatures;
    rf_op_table *table = groups->table;
    groups->kinds = rf_arena_new(&table->arena, const rf_op_kind *, signatures->keys.count + 1);
    if (!groups->kinds)
        return false;
    for (size_t i = 0; i < signatures->keys.count; i++)
        groups->kinds[i] = rf_op_kind_of(signatures->keys.items[i].data);
    if (!rf_op_table_link(table, usage, groups->kinds))
        return false;
    for (size_t i = 0; i < table->calls.count; i++)
        if (!add_call(groups, &table->calls.items[i]))
            return false;
    return true;
}

bool rf_op_table_measure(rf_op_table *table, const rf_usage *usage, const roof_device *device) {
    *table = (rf_op_table){.device = device};
    grouping *groups = rf_arena_new(&table->arena, grouping, 1);
    if (!groups)
        return false;
    groups->table = table;
    groups->trace = &usage->host->run->torch;
    bool done = group_calls(groups, usage);
    for (size_t i = 0; done && i < table->ops.count; i++) {
        rf_op_usage *op = &table->ops.items[i];
        place(device, op);
        table->times[op->status] += op->tally.total;
    }
    rf_map_free(&groups->variants);
    rf_map_free(&groups->rows);
    free(groups->row_of_variant.items);
    rf_buffer_free(&groups->shape);
    rf_buffer_free(&groups->key);
    return done;
}

void rf_op_table_free(rf_op_table *table) {
    free(table->ops.items);
    free(table->calls.items);
    rf_arena_free(&table->arena);
}
