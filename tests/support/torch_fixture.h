/* Writes a PyTorch trace of an H100, operator by operator. Times are in microseconds. */
#ifndef TESTS_TORCH_FIXTURE_H
#define TESTS_TORCH_FIXTURE_H

#include "base/buffer.h"
#include "support/timeline_asking.h"

#define BF16 "\"c10::BFloat16\""
#define FP32 "\"float\""
#define TWO(type) type "," type
#define THREE(type) type "," type "," type

typedef struct trace {
    rf_buffer json;
    double host, gpu; /* how far each has come */
    int correlation, steps;
    double step_start;
} trace;

static inline trace trace_of_rank(int rank) {
    trace made = {.host = 1000};
    rf_buffer_printf(&made.json,
                     "{\"deviceProperties\": [{\"id\": 0, \"name\": \"NVIDIA H100 80GB HBM3\", "
                     "\"computeMajor\": 9, \"computeMinor\": 0, \"numSms\": 132}],\n"
                     "\"distributedInfo\": {\"rank\": %d, \"world_size\": 4}, \"traceEvents\": [{}",
                     rank);
    made.step_start = made.host;
    return made;
}

static inline void trace_event(trace *to, const char *category, const char *name, double start,
                               double length, const char *arguments) {
    rf_buffer_printf(
        &to->json,
        ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 7, \"tid\": 7, "
        "\"ts\": %.3f, \"dur\": %.3f, \"args\": {\"device\": 0, \"bytes\": 4, "
        "\"correlation\": %d%s}}",
        category, name, start, length, to->correlation, arguments);
}

/* The host takes 10 to launch it, and it starts as soon as the GPU is free. */
static inline void trace_launch(trace *to, const char *kernel, double length) {
    bool copy = rf_str_starts(rf_str_of(kernel), "Memcpy");
    to->correlation++;
    trace_event(to, "cuda_runtime", copy ? "cudaMemcpyAsync" : "cudaLaunchKernel", to->host + 4, 4,
                "");
    to->host += 10;
    to->gpu = to->gpu > to->host ? to->gpu : to->host;
    trace_event(to, copy ? "gpu_memcpy" : "kernel", kernel, to->gpu, length, "");
    to->gpu += length;
}

/* An operator around the next `launches`. `values` may be NULL. */
static inline void trace_around(trace *to, int launches, const char *name, const char *dims,
                                const char *types, const char *values) {
    rf_buffer arguments = {0};
    if (dims)
        rf_buffer_printf(&arguments,
                         ", \"Input Dims\": [%s], \"Input type\": [%s], \"Concrete Inputs\": [%s]",
                         dims, types, values ? values : "");
    trace_event(to, "cpu_op", name, to->host, 10 * launches - 1, rf_buffer_text(&arguments));
    rf_buffer_free(&arguments);
}

static inline void trace_operator(trace *to, const char *name, const char *dims, const char *types,
                                  const char *kernel, double length) {
    trace_around(to, 1, name, dims, types, NULL);
    trace_launch(to, kernel, length);
}

static inline void trace_wait(trace *to) {
    to->correlation++;
    trace_event(to, "cuda_runtime", "cudaStreamSynchronize", to->host, to->gpu + 2 - to->host, "");
    to->host = to->gpu + 2;
}

static inline void trace_step(trace *to) {
    char name[32];
    snprintf(name, sizeof name, "ProfilerStep#%d", ++to->steps);
    trace_event(to, "user_annotation", name, to->step_start, to->host - to->step_start, "");
    to->step_start = to->host;
}

static inline roof_input *trace_input(trace *from) {
    rf_buffer_puts(&from->json, "]}\n");
    roof_input *input = input_of(rf_buffer_text(&from->json));
    rf_buffer_free(&from->json);
    return input;
}

static inline roof_report *trace_answer(trace *from) {
    return answer(trace_input(from), NULL);
}

#endif
