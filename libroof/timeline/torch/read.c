/* What the events of a PyTorch trace add to a run. */
#include "timeline/read/read.h"
#include "base/integer.h"
#include "base/names.h"
#include "base/warp.h"
#include "timeline/read/memo.h"
#include "timeline/torch/file.h"
#include "timeline/torch/work.h"

typedef struct reader {
    const roof_input *input;
    rf_run *run;
    rf_ledger *ledger;
    rf_memo threads;
    rf_buffer signature;
    RF_VECTOR(rf_traced_gpu) gpus; /* all that the machine has */
    int64_t first;                 /* the earliest time */
} reader;

/* 0 if there is none. */
static uint64_t take_whole(rf_str *text) {
    uint64_t value = 0;
    while (text->length > 0 && !rf_is_digit(text->data[0]))
        *text = rf_str_skip(*text, 1);
    return rf_digits_take(text, 10, &value) ? value : 0;
}

/* An id may be a number, or a text such as "5555" or "stream 7". */
static uint32_t whole_in(const rf_trace_parser *event, rf_trace_field field) {
    rf_str text = rf_trace_text(event, field);
    return (uint32_t)take_whole(&text);
}

static bool has(const rf_trace_parser *event, rf_trace_field field) {
    return rf_trace_text(event, field).length > 0;
}

static double amount_in(const rf_trace_parser *event, rf_trace_field field) {
    rf_str text = rf_trace_text(event, field);
    double value = NAN;
    return rf_number_take(&text, &value) && value >= 0 && value < 1e18 ? value : NAN;
}

static roof_shape shape_in(const rf_trace_parser *event, rf_trace_field field) {
    rf_str text = rf_trace_text(event, field);
    roof_shape shape;
    shape.x = (uint32_t)take_whole(&text);
    shape.y = (uint32_t)take_whole(&text);
    shape.z = (uint32_t)take_whole(&text);
    return shape;
}

/* From microseconds. A double would lose the nanoseconds of a time since 1970. */
static bool read_time(rf_str text, int64_t *nanoseconds) {
    static const double LATEST = 4e15;
    rf_str rest = text;
    uint64_t whole = 0;
    if (rf_digits_take(&rest, 10, &whole) && (double)whole < LATEST) {
        *nanoseconds = (int64_t)whole * 1000;
        size_t at = rest.length > 0 && rest.data[0] == '.';
        for (int64_t unit = 100; at && at < rest.length && rf_is_digit(rest.data[at]); unit /= 10)
            *nanoseconds += unit * (rest.data[at++] - '0');
        if (at == rest.length)
            return true;
    }
    double value = 0;
    if (!rf_number_take(&text, &value) || text.length > 0 || fabs(value) >= LATEST)
        return false;
    *nanoseconds = llround(value * 1000);
    return true;
}

static rf_thread thread_in(const rf_trace_parser *event) {
    return (rf_thread){whole_in(event, RF_FIELD_PROCESS), whole_in(event, RF_FIELD_THREAD)};
}

static roof_status index_thread(reader *from, const rf_trace_parser *event, uint16_t *index,
                                roof_error *error) {
    rf_thread thread = thread_in(event);
    rf_memo_key key = {thread.process, thread.id};
    uint32_t known = 0;
    if (rf_memo_recall(&from->threads, key, &known)) {
        *index = (uint16_t)known;
        return ROOF_OK;
    }
    RF_TRY(rf_run_thread(from->run, thread, index, error));
    return rf_memo_remember(&from->threads, key, *index, error);
}

static rf_str name_in(const rf_trace_parser *event) {
    rf_str name = rf_trace_text(event, RF_FIELD_NAME);
    const char *zero = memchr(name.data, 0, name.length);
    name = zero ? rf_str_head(name, (size_t)(zero - name.data)) : name;
    return name.length ? name : rf_str_of("[unnamed]");
}

static roof_status add_activity(reader *from, const rf_trace_parser *event, rf_activity *activity,
                                roof_error *error) {
    uint32_t device =
        whole_in(event, has(event, RF_FIELD_DEVICE) ? RF_FIELD_DEVICE : RF_FIELD_PROCESS);
    rf_gpu_stream stream = {
        .id = whole_in(event, has(event, RF_FIELD_STREAM) ? RF_FIELD_STREAM : RF_FIELD_THREAD)};
    RF_TRY(rf_run_gpu(from->run, device, &stream.gpu, error));
    RF_TRY(rf_run_stream(from->run, stream, &activity->stream, error));
    activity->correlation = whole_in(event, RF_FIELD_CORRELATION);
    return rf_run_add_activity(from->run, activity, error);
}

static roof_status read_launched(reader *from, const rf_trace_parser *event, rf_interval time,
                                 roof_error *error) {
    rf_kernel_launch launch = {.grid = shape_in(event, RF_FIELD_GRID),
                               .block = shape_in(event, RF_FIELD_BLOCK),
                               .registers = whole_in(event, RF_FIELD_REGISTERS),
                               .dynamic_shared = whole_in(event, RF_FIELD_SHARED)};
    rf_activity activity = {.time = time, .work = RF_WORK_KERNEL};
    RF_TRY(rf_run_kernel(from->run, name_in(event), &launch.kernel, error));
    RF_TRY(rf_run_launch(from->run, &launch, &activity.launch, error));
    return add_activity(from, event, &activity, error);
}

/* The name reads "Memcpy HtoD (Pageable -> Device)" or "Memset (Device)". */
static roof_status read_copy(reader *from, const rf_trace_parser *event, rf_interval time,
                             roof_error *error) {
    rf_str name = name_in(event);
    rf_activity activity = {.time = time,
                            .bytes = amount_in(event, RF_FIELD_BYTES),
                            .work = (uint8_t)rf_copy_named(name)};
    if (rf_str_contains(name, "Pageable"))
        activity.host_memory = RF_HOST_PAGEABLE;
    else if (rf_str_contains(name, "Pinned"))
        activity.host_memory = RF_HOST_PINNED;
    return add_activity(from, event, &activity, error);
}

/* Older ROCm files its copies as kernels, and also the markers of its queues, which do no work. */
static roof_status read_kernel(reader *from, const rf_trace_parser *event, rf_interval time,
                               roof_error *error) {
    static const char *const copies[] = {"CopyHostToDevice", "CopyDeviceToHost",
                                         "CopyDeviceToDevice", NULL};
    rf_str name = name_in(event);
    if (rf_str_equals(name, "Marker"))
        return ROOF_OK;
    bool copies_data = name.data[0] == 'C' && rf_name_index(name, copies) != RF_NOT_FOUND;
    return (copies_data ? read_copy : read_launched)(from, event, time, error);
}

static roof_status read_call(reader *from, const rf_trace_parser *event, rf_interval time,
                             roof_error *error) {
    rf_call call = {.time = time, .correlation = whole_in(event, RF_FIELD_CORRELATION)};
    rf_str name = name_in(event);
    from->run->torch.is_rocm |= rf_str_starts(name, "hip");
    RF_TRY(rf_run_function(from->run, name, &call.function, error));
    RF_TRY(index_thread(from, event, &call.thread, error));
    return rf_run_add_call(from->run, &call, error);
}

static roof_status read_range(reader *from, const rf_trace_parser *event, rf_interval time,
                              roof_error *error) {
    return rf_run_add_range(from->run, time, thread_in(event), name_in(event), error);
}

static roof_status read_operator(reader *from, const rf_trace_parser *event, rf_interval time,
                                 roof_error *error) {
    static const rf_trace_field parts[RF_SIGNATURE_PARTS] = {
        [RF_SIGNATURE_DIMS] = RF_FIELD_DIMS,
        [RF_SIGNATURE_STRIDES] = RF_FIELD_STRIDES,
        [RF_SIGNATURE_TYPES] = RF_FIELD_TYPES,
        [RF_SIGNATURE_VALUES] = RF_FIELD_VALUES,
    };
    rf_str name = name_in(event);
    /* Until 2022 the user's ranges were operators too. */
    if (rf_is_step_name(name) || rf_is_loader_name(name))
        return read_range(from, event, time, error);
    if (rf_operator_only_views(name))
        return ROOF_OK;
    rf_buffer *signature = &from->signature;
    rf_buffer_truncate(signature, 0);
    rf_buffer_add(signature, name);
    for (size_t i = 0; i < RF_SIGNATURE_PARTS; i++) {
        rf_buffer_putc(signature, 0);
        rf_buffer_add(signature, rf_trace_text(event, parts[i]));
    }
    if (signature->failed)
        return rf_fail_memory(error);
    uint16_t thread = 0;
    RF_TRY(index_thread(from, event, &thread, error));
    return rf_run_add_operator(from->run, time, thread, rf_buffer_str(signature), error);
}

typedef roof_status event_reader(reader *from, const rf_trace_parser *event, rf_interval time,
                                 roof_error *error);

/* Those with a capital are of 2021. A category without a reader tells nothing that is used. */
static const struct {
    const char *name;
    event_reader *read;
} categories[] = {
    {"cpu_op", read_operator},
    {"python_function", NULL},
    {"cuda_runtime", read_call},
    {"kernel", read_kernel},
    {"cuda_driver", read_call},
    {"gpu_memcpy", read_copy},
    {"gpu_memset", read_copy},
    {"user_annotation", read_range},
    {"Operator", read_operator},
    {"Runtime", read_call},
    {"Kernel", read_kernel},
    {"Memcpy", read_copy},
    {"Memset", read_copy},
    {"gpu_user_annotation", NULL},
    {"Trace", NULL},
    {"cuda_sync", NULL},
    {"cuda_event", NULL},
    {"overhead", NULL},
    {"cuda_profiler_range", NULL},
    {"external_correlation", NULL},
};

/* What has a stream or a correlation may be work of the GPU, or its launch. */
static void leave_out(const reader *from, const rf_trace_parser *event) {
    static const char WORDS[] = "events of an unknown category or phase are left out";
    rf_str category = rf_str_fit(rf_trace_text(event, RF_FIELD_CATEGORY), 40);
    if (has(event, RF_FIELD_STREAM) || has(event, RF_FIELD_CORRELATION))
        rf_ledger_gap(from->ledger, from->input, 0, category,
                      "%s, though they may be the GPU's work", WORDS);
    else
        rf_ledger_skip(from->ledger, from->input, 0, category, "%s", WORDS);
}

static roof_status read_event(reader *from, const rf_trace_parser *event, roof_error *error) {
    rf_str phase = rf_trace_text(event, RF_FIELD_PHASE);
    rf_str category = rf_trace_text(event, RF_FIELD_CATEGORY);
    /* These phases are arrows, instants, counters and the names of rows. */
    if (phase.length + category.length == 0 ||
        (phase.length == 1 && strchr("sftiICMRc", phase.data[0])))
        return ROOF_OK;
    size_t i = 0;
    while (i < RF_COUNT(categories) && !rf_str_equals(category, categories[i].name))
        i++;
    if (i == RF_COUNT(categories) || (categories[i].read && !rf_str_equals(phase, "X"))) {
        leave_out(from, event);
        return ROOF_OK;
    }
    int64_t start = 0, duration = 0;
    bool timed = read_time(rf_trace_text(event, RF_FIELD_START), &start) &&
                 read_time(rf_trace_text(event, RF_FIELD_DURATION), &duration);
    if (timed && (start || duration) && start < from->first)
        from->first = start;
    if (!categories[i].read)
        return ROOF_OK;
    from->run->untimed += !timed;
    return timed ? categories[i].read(from, event, (rf_interval){start, start + duration}, error)
                 : ROOF_OK;
}

static roof_status read_gpu(reader *from, const rf_trace_parser *record, roof_error *error) {
    if (from->gpus.count == RF_RUN_MAX_GPUS)
        return ROOF_OK;
    rf_traced_gpu *gpu = rf_push(&from->gpus);
    rf_arena *arena = &from->run->gpu.arena;
    const char *name = rf_arena_copy(arena, rf_trace_text(record, RF_FIELD_NAME));
    if (!gpu || arena->failed)
        return rf_fail_memory(error);
    *gpu = (rf_traced_gpu){.id = whole_in(record, RF_FIELD_ID), .facts = rf_device_facts_init()};
    gpu->facts.name = rf_str_of(name);
    gpu->facts.sms = amount_in(record, RF_FIELD_SMS);
    gpu->facts.memory_size = amount_in(record, RF_FIELD_MEMORY);
    uint32_t major = whole_in(record, RF_FIELD_MAJOR), minor = whole_in(record, RF_FIELD_MINOR);
    if (major > 0 && major < 100 && minor < 10)
        gpu->facts.compute_capability = (int32_t)(major * 10 + minor);
    from->run->torch.is_rocm |= whole_in(record, RF_FIELD_WARP_SIZE) > RF_WARP_SIZE;
    return ROOF_OK;
}

static roof_status read_record(const rf_trace_parser *record, roof_error *error) {
    reader *from = record->context;
    if (record->part == RF_PART_GPUS)
        return read_gpu(from, record, error);
    if (record->part == RF_PART_EVENTS)
        return read_event(from, record, error);
    from->run->torch.rank = amount_in(record, RF_FIELD_RANK);
    from->run->torch.world_size = amount_in(record, RF_FIELD_WORLD_SIZE);
    return ROOF_OK;
}

/* ROCm reports compute capabilities too, which are not NVIDIA's. */
static void describe_gpus(const reader *from) {
    rf_gpu_trace *trace = &from->run->gpu;
    for (size_t i = 0; i < trace->gpus.count; i++) {
        rf_traced_gpu *gpu = &trace->gpus.items[i];
        for (size_t j = 0; j < from->gpus.count; j++)
            if (j == 0 || from->gpus.items[j].id == gpu->id)
                gpu->facts = from->gpus.items[j].facts;
        if (from->run->torch.is_rocm)
            gpu->facts.compute_capability = -1;
    }
}

static roof_status refuse_empty(const reader *from, bool saw_events, bool is_cut,
                                roof_error *error) {
    const char *cause =
        "this trace has no GPU activity; record it with "
        "torch.profiler.profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]), and "
        "see whether PyTorch warns that it could not start CUPTI";
    if (is_cut)
        cause = "the trace is cut off before the first GPU activity, which the profiler writes "
                "after the operators; copy or export it again";
    else if (!saw_events)
        cause = "this JSON has no list 'traceEvents'; give what export_chrome_trace() or "
                "tensorboard_trace_handler() wrote";
    return rf_fail_at(error, from->input->name, 0, "%s", cause);
}

static roof_status finish(reader *from, bool saw_events, bool is_cut, roof_error *error) {
    rf_run *run = from->run;
    if (run->gpu.activities.count == 0)
        return refuse_empty(from, saw_events, is_cut, error);
    if (is_cut)
        rf_ledger_gap(from->ledger, from->input, 0, RF_NO_ITEM,
                      "the trace is cut off, so the answer covers only the events that it holds");
    run->gpu.source = run->torch.source = from->input->name;
    run->host.source = run->host.calls.count ? from->input->name : NULL;
    describe_gpus(from);
    rf_run_shift(run, -from->first);
    return ROOF_OK;
}

roof_status rf_read_torch(rf_run *run, const roof_input *input, rf_progress progress,
                          roof_report *report, roof_error *error) {
    reader from = {input, run, rf_report_ledger(report), .first = INT64_MAX};
    rf_trace_parser parser = {.visit = read_record, .context = &from};
    bool is_cut = false;
    run->torch.rank = run->torch.world_size = NAN;
    roof_status status = rf_trace_parse(input, &parser, progress, &is_cut, error);
    if (status == ROOF_OK)
        status = finish(&from, parser.saw_events, is_cut, error);
    if (status == ROOF_ERROR_LIMIT && error &&
        !rf_str_starts(rf_str_of(error->message), input->name))
        rf_error_locate(error, input->name, 0);
    rf_trace_parser_free(&parser);
    rf_memo_free(&from.threads);
    rf_buffer_free(&from.signature);
    free(from.gpus.items);
    return status;
}
