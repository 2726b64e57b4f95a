/* A launch: whether it would run, which prediction stands for it, and what it does to memory. */
#include "dryrun/simulation.h"

#include "base/demangle.h"

enum {
    MOST_BUFFERS = 256,    /* of a launch, that are followed */
    ALL_PREDICTED = 12,    /* of a kernel's first unlike launches */
    MOST_PREDICTIONS = 96, /* of a kernel */
};
/* After those, one is predicted whenever their count has grown by this factor, or if its grid
 * differs by that much from all that were. */
static const double SAMPLING_STEP = 1.25;

typedef struct used_buffer {
    rf_allocation *allocation;
    uint64_t pointer;
    bool stored;
} used_buffer;

typedef struct launch {
    rf_program_kernel *kernel;
    rf_predicted_launch shape;
    double slots; /* blocks that run at once */
    double drift; /* seconds beyond the sample that stands for it */
    used_buffer buffers[MOST_BUFFERS];
    size_t buffer_count;
} launch;

static roof_shape shape_at(const uint64_t *values) {
    return (roof_shape){(uint32_t)values[0], (uint32_t)values[1], (uint32_t)values[2]};
}

#define REFUSAL(status, why, ...) ((void)rf_fail(why, __VA_ARGS__), (status))

/* Returns the status that CUDA would give, and the reason if that is not 0. */
static int check(const rf_simulation *s, launch *l, roof_error *why) {
    const rf_kernel_attributes *allowed = &l->kernel->attributes;
    const rf_function *function = l->kernel->function;
    double threads = rf_shape_volume(l->shape.block), blocks = rf_shape_volume(l->shape.grid);
    roof_launch resources = rf_kernel_resources(l->kernel, threads, (double)s->call.values[7]);
    roof_occupancy_result occupancy = roof_occupancy_result_init();
    if (threads == 0 || blocks == 0)
        return REFUSAL(
            RF_CUDA_INVALID_CONFIGURATION, why,
            s->launch_count == 0
                ? "its grid or its block is empty"
                : "its grid or its block is empty, unless a kernel was to compute its size");
    if (roof_launch_check_shapes(l->shape.grid, l->shape.block, why) != ROOF_OK)
        return RF_CUDA_INVALID_CONFIGURATION;
    if (threads > s->device->limits.threads_per_block)
        return REFUSAL(RF_CUDA_INVALID_CONFIGURATION, why, "a block has at most %d threads",
                       s->device->limits.threads_per_block);
    if (function && function->most_threads && threads > function->most_threads)
        return REFUSAL(RF_CUDA_INVALID_VALUE, why, "its launch bounds allow %u threads",
                       function->most_threads);
    if (resources.dynamic_shared > allowed->most_dynamic_shared)
        return REFUSAL(RF_CUDA_INVALID_VALUE, why,
                       "it asks for %d bytes of dynamic shared memory, and may have %d unless "
                       "cudaFuncSetAttribute raises that",
                       resources.dynamic_shared, allowed->most_dynamic_shared);
    if (roof_occupancy_compute(s->device, &resources, &occupancy, why) != ROOF_OK)
        return RF_CUDA_INVALID_VALUE;
    l->slots = occupancy.blocks_per_sm * s->device->sms;
    if (l->slots == 0)
        return REFUSAL(RF_CUDA_OUT_OF_RESOURCES, why, "%s",
                       rf_launch_obstacle(s->device, &resources).text);
    if (s->call.values[8] && blocks > l->slots)
        return REFUSAL(RF_CUDA_GRID_TOO_LARGE, why,
                       "a cooperative launch has at most %.0f of these blocks", l->slots);
    return 0;
}

static void note_failure(rf_simulation *s, const launch *l, const char *reason) {
    char name[256];
    rf_format(name, sizeof name, "%.*s<<<%s, %s>>>",
              RF_STR_ARGS(rf_function_name(rf_str_of(l->kernel->name))),
              rf_shape_show(l->shape.grid).text, rf_shape_show(l->shape.block).text);
    rf_incident_add(
        s,
        (rf_incident){RF_INCIDENT_FAILURE, name, reason, l->kernel->file->path, s->call.values[9]},
        rf_str_of(""));
}

static void use(launch *l, rf_allocation *allocation, uint64_t pointer, bool stored) {
    if (allocation && l->buffer_count < MOST_BUFFERS)
        l->buffers[l->buffer_count++] =
            (used_buffer){allocation, pointer, stored || l->kernel->effects.stores_anywhere};
}

static uint64_t word_at(const rf_simulation *s, size_t offset) {
    uint64_t word;
    memcpy(&word, s->payload.data + offset, sizeof word);
    return word;
}

/* The allocation that the word of the parameters at `offset` points into, if the kernel reads it.
 */
static rf_allocation *pointed_to(const rf_simulation *s, const launch *l, size_t offset) {
    bool read =
        offset % 8 == 0 && offset + 8 <= s->payload.length && l->kernel->effects.parameters[offset];
    return read ? rf_allocation_at(s, word_at(s, offset)) : NULL;
}

static void find_buffers(const rf_simulation *s, launch *l) {
    const rf_program *program = &l->kernel->program;
    const rf_effects *effects = &l->kernel->effects;
    for (size_t at = 0; at + 8 <= s->payload.length; at += 8)
        use(l, pointed_to(s, l, at), word_at(s, at), effects->parameters[at] & RF_BYTE_STORED);
    for (size_t i = 0; i < program->globals.count; i++)
        use(l, rf_variable_named(s, program->globals.items[i].declaration->name), 0,
            effects->stored_variables[i]);
}

/* The first use in the launch of the same allocation. */
static size_t first_use(const launch *l, size_t index) {
    size_t first = 0;
    while (l->buffers[first].allocation != l->buffers[index].allocation)
        first++;
    return first;
}

static double bytes_used(const launch *l) {
    double bytes = 0;
    for (size_t i = 0; i < l->buffer_count; i++)
        bytes += first_use(l, i) == i ? (double)l->buffers[i].allocation->memory.bytes : 0;
    return fmin(bytes, l->kernel->footprint);
}

/* L2 holds the buffers if less than its size has passed through it since each was used. Of one that
 * is larger, it holds the part at the same pointer. */
static bool is_warm(const rf_simulation *s, const launch *l) {
    double size = rf_cost(s, RF_L2_USABLE_SIZE);
    bool warm = l->buffer_count > 0 && bytes_used(l) <= size;
    for (size_t i = 0; warm && i < l->buffer_count; i++) {
        const rf_allocation *a = l->buffers[i].allocation;
        warm = s->bytes_through_l2 - a->used_at <= size &&
               ((double)a->memory.bytes <= size || first_use(l, i) < i ||
                a->last_pointer == l->buffers[i].pointer);
    }
    return warm;
}

static roof_status use_buffers(rf_simulation *s, const launch *l) {
    for (size_t i = l->buffer_count; i-- > 0;) {
        rf_allocation *a = l->buffers[i].allocation;
        a->used_at = s->bytes_through_l2;
        a->last_pointer = l->buffers[i].pointer;
        if (l->buffers[i].stored)
            rf_contents_unknown(a);
        RF_TRY(rf_migrate(s, a));
    }
    s->bytes_through_l2 += bytes_used(l);
    return ROOF_OK;
}

/* All that can change the launch's time. Buffers count by their sizes, and by their contents only
 * once the kernel is known to depend on any. */
static void describe(const rf_simulation *s, const launch *l, rf_buffer *key) {
    const rf_program_kernel *kernel = l->kernel;
    rf_buffer_truncate(key, 0);
    rf_buffer_add(key, (rf_str){(const char *)s->call.values, 8 * sizeof *s->call.values});
    rf_buffer_putc(key, l->shape.warm ? 'w' : 'c');
    for (size_t at = 0; at < s->payload.length; at++) {
        if (pointed_to(s, l, at))
            at += 7;
        else if (kernel->effects.parameters[at] & RF_BYTE_NEEDED)
            rf_buffer_add(key, (rf_str){s->payload.data + at, 1});
    }
    for (size_t i = 0; i < l->buffer_count; i++) {
        const rf_allocation *a = l->buffers[i].allocation;
        const rf_texture *texture = &a->memory.texture;
        uint64_t facts[] = {a->memory.bytes,
                            texture->sizes[0],
                            texture->pitch,
                            rf_texel_bytes(texture),
                            2U * texture->normalized + texture->filtered,
                            l->buffers[i].pointer ? l->buffers[i].pointer - a->memory.address
                                                  : a->memory.written,
                            first_use(l, i),
                            kernel->reads_contents ? a->version : a->version > 0};
        rf_buffer_add(key, RF_BYTES_OF(facts));
    }
    for (size_t i = 0; i < kernel->program.constants.count; i++) {
        const rf_allocation *a =
            rf_variable_named(s, kernel->program.constants.items[i].declaration->name);
        rf_buffer_add(key, a ? RF_BYTES_OF(a->version) : rf_str_of(""));
    }
}

static void find_words(const rf_simulation *s, launch *l) {
    size_t count = 0, size = sizeof *l->shape.words;
    for (size_t at = 0; at + size <= s->payload.length && count < RF_COMPARED_WORDS; at += size)
        if (l->kernel->effects.parameters[at] & RF_BYTE_NEEDED && !pointed_to(s, l, at / 8 * 8))
            memcpy(&l->shape.words[count++], s->payload.data + at, size);
}

static double factor_between(double a, double b) {
    return fmax(a / b, b / a);
}

/* How far a prediction is from the launch, as a factor. An argument may or may not be a size, so
 * one that has doubled counts as a grid that has grown by a quarter. */
static double distance(const rf_predicted_launch *a, const rf_predicted_launch *b) {
    double words = 1;
    for (size_t i = 0; i < RF_COMPARED_WORDS; i++)
        if (a->words[i] != b->words[i])
            words = fmax(words, factor_between(fmax(fabs((double)a->words[i]), 1),
                                               fmax(fabs((double)b->words[i]), 1)));
    bool alike = rf_shape_volume(a->block) == rf_shape_volume(b->block) &&
                 a->dynamic_shared == b->dynamic_shared && a->warm == b->warm;
    return fmax(factor_between(rf_shape_volume(a->grid), rf_shape_volume(b->grid)), cbrt(words)) *
           (alike ? 1 : 2);
}

/* The latest of the nearest predictions, or RF_NONE if the launch is to get its own. */
static uint32_t sample_for(const rf_simulation *s, const launch *l) {
    rf_program_kernel *kernel = l->kernel;
    uint32_t best = RF_NONE;
    double least = INFINITY;
    for (size_t i = 0; i < kernel->predictions.count; i++) {
        double far = distance(&s->predictions.items[kernel->predictions.items[i]], &l->shape);
        best = far <= least ? kernel->predictions.items[i] : best;
        least = fmin(far, least);
    }
    bool due = ++kernel->unlike <= ALL_PREDICTED || kernel->unlike >= kernel->next_predicted;
    if (kernel->predictions.count >= MOST_PREDICTIONS || (!due && least < SAMPLING_STEP))
        return best;
    kernel->next_predicted = (size_t)((double)kernel->unlike * SAMPLING_STEP);
    return RF_NONE;
}

/* What a launch takes beyond the kernel's latest prediction, if the last three lie on a line. A
 * sample comes before the launches that it stands for, so it lags behind a loop that grows. */
static double drift(const rf_simulation *s, const launch *l) {
    static const double STRAIGHT = 0.25; /* how far two slopes may differ */
    const rf_predicted_launch *last[3];
    size_t count = l->kernel->predictions.count;
    for (size_t i = 0; i < RF_COUNT(last); i++) {
        last[i] = &s->predictions.items[l->kernel->predictions.items[count - 1 - i]];
        if (rf_shape_volume(last[i]->grid) != rf_shape_volume(l->shape.grid))
            return 0;
    }
    double slopes[2], turn = (double)last[0]->turn;
    for (size_t i = 0; i < RF_COUNT(slopes); i++)
        slopes[i] =
            (last[i]->time - last[i + 1]->time) / (double)(last[i]->turn - last[i + 1]->turn);
    double ahead = fmin((double)l->kernel->unlike, turn * SAMPLING_STEP) - turn;
    return fabs(slopes[0] - slopes[1]) <= STRAIGHT * fabs(slopes[0]) ? slopes[0] * ahead : 0;
}

static roof_status find_prediction(rf_simulation *s, launch *l, rf_buffer *key, uint32_t *index) {
    describe(s, l, key);
    size_t known = rf_map_find(&s->launches, (rf_str){key->data, key->length});
    *index = known != RF_NOT_FOUND ? s->launch_predictions.items[known] : sample_for(s, l);
    bool sampled = known == RF_NOT_FOUND && *index != RF_NONE;
    s->sampled_count += sampled;
    if (sampled && *index == l->kernel->predictions.items[l->kernel->predictions.count - 1])
        l->drift = drift(s, l);
    if (*index != RF_NONE)
        return ROOF_OK;
    *index = (uint32_t)s->predictions.count;
    l->shape.turn = l->kernel->unlike;
    RF_TRY(rf_predict_launch(s, l->shape));
    describe(s, l, key);
    known = key->failed ? RF_NOT_FOUND : rf_map_add(&s->launches, (rf_str){key->data, key->length});
    if (known == RF_NOT_FOUND ||
        (known == s->launch_predictions.count && !rf_push(&s->launch_predictions)))
        return rf_fail_memory(s->error);
    s->launch_predictions.items[known] = *index;
    return ROOF_OK;
}

static roof_status submit(rf_simulation *s, const launch *l, uint32_t prediction) {
    rf_program_kernel *kernel = l->kernel;
    const rf_predicted_launch *predicted = &s->predictions.items[prediction];
    double blocks = rf_shape_volume(l->shape.grid),
           fixed = fmin(rf_cost(s, RF_EMPTY_KERNEL_TIME), predicted->time);
    /* Beyond the blocks that run at once, a sample's time goes with the size of the grid. */
    double scale = fmax(blocks, l->slots) / fmax(rf_shape_volume(predicted->grid), l->slots);
    rf_task task = {.activity = {.work = RF_WORK_KERNEL},
                    .duration = fixed + fmax(predicted->time + l->drift - fixed, 0) * scale,
                    .share = fmin(blocks / s->device->sms, 1),
                    .prediction = prediction};
    RF_TRY(rf_run_kernel(&s->run, rf_str_of(kernel->name), &kernel->in_run, s->error));
    rf_kernel_launch shape = {kernel->in_run,
                              l->shape.grid,
                              l->shape.block,
                              (uint32_t)kernel->attributes.registers,
                              (uint32_t)kernel->compiled.static_shared,
                              l->shape.dynamic_shared};
    RF_TRY(rf_run_launch(&s->run, &shape, &task.activity.launch, s->error));
    return rf_submit(s, task);
}

static roof_status leave_out(rf_simulation *s, const rf_program_kernel *kernel) {
    rf_incident_add(s, (rf_incident){RF_INCIDENT_UNPREDICTED, kernel->name, kernel->obstacle},
                    rf_str_of(""));
    rf_spend(s, rf_cost(s, RF_LAUNCH_INTERVAL));
    return ROOF_OK;
}

roof_status rf_on_launch(rf_simulation *s) {
    const uint64_t *values = s->call.values;
    launch l = {
        rf_called_kernel(s),
        {(uint32_t)values[0], shape_at(values + 1), shape_at(values + 4), (uint32_t)values[7]}};
    roof_error why;
    if (!l.kernel)
        return ROOF_OK;
    if ((s->reply.status = check(s, &l, &why)) != 0) {
        note_failure(s, &l, why.message);
        return ROOF_OK;
    }
    s->launch_count++;
    if (!l.kernel->function)
        return leave_out(s, l.kernel);
    if (s->payload.length != l.kernel->program.parameter_bytes)
        return rf_fail(s->error, "the program sent %zu bytes of parameters for %s",
                       s->payload.length, l.kernel->name);
    find_buffers(s, &l);
    find_words(s, &l);
    l.shape.warm = is_warm(s, &l);
    rf_buffer key = {0};
    uint32_t prediction;
    roof_status status = find_prediction(s, &l, &key, &prediction);
    rf_buffer_free(&key);
    RF_TRY(status);
    RF_TRY(use_buffers(s, &l));
    return isnan(s->predictions.items[prediction].time) ? leave_out(s, l.kernel)
                                                        : submit(s, &l, prediction);
}
