/* A recorded run, whichever files it came from. Points in time are nanoseconds on the profiler's
 * ruler; every `double` is in seconds or bytes. */
#ifndef RF_TIMELINE_RUN_H
#define RF_TIMELINE_RUN_H

#include "base/map.h"
#include "device/device.h"

enum {
    RF_RUN_MAX_EVENTS = 20000000,
    RF_RUN_MAX_GPUS = 256,
    RF_RUN_MAX_NAMES = 1000000, /* of each: kernels, shapes of launch, NVTX ranges, signatures */
    RF_RUN_MAX_LANES =
        65535, /* of each thing with a 16-bit index: streams, threads, CUDA functions */
};

typedef enum rf_work {
    RF_WORK_KERNEL,
    RF_WORK_GRAPH,      /* a CUDA graph that was traced as a whole */
    RF_WORK_COLLECTIVE, /* a kernel that communicates, once the run is in order */
    RF_WORK_H2D,
    RF_WORK_D2H,
    RF_WORK_D2D,
    RF_WORK_P2P,
    RF_WORK_H2H,
    RF_WORK_MANAGED_H2D, /* migrations of unified memory */
    RF_WORK_MANAGED_D2H,
    RF_WORK_MANAGED_D2D,
    RF_WORK_MEMSET,
    RF_WORK_OTHER_COPY,
    RF_WORK_COUNT
} rf_work;

typedef struct rf_work_info {
    const char *direction, *label;
    bool crosses_link, managed;
} rf_work_info;

extern const rf_work_info rf_works[RF_WORK_COUNT];

static inline bool rf_work_is_copy(rf_work work) {
    return work >= RF_WORK_H2D;
}

typedef enum rf_host_memory {
    RF_HOST_UNKNOWN,
    RF_HOST_PAGEABLE,
    RF_HOST_PINNED,
    /* Why managed memory moves. Only a simulation knows; in a trace the size has to tell. */
    RF_HOST_FAULTED,
    RF_HOST_PREFETCHED,
} rf_host_memory;

typedef struct rf_interval {
    int64_t start, end;
} rf_interval;

static inline double rf_seconds(int64_t nanoseconds) {
    return (double)nanoseconds / 1e9;
}

static inline double rf_duration(rf_interval time) {
    return rf_seconds(time.end - time.start);
}

/* The length that two intervals share. */
static inline int64_t rf_shared_time(rf_interval a, rf_interval b) {
    int64_t start = a.start > b.start ? a.start : b.start, end = a.end < b.end ? a.end : b.end;
    return end > start ? end - start : 0;
}

/* The length of a union of intervals, which are added in the order of their starts. */
typedef struct rf_union {
    int64_t reached, length;
} rf_union;

static inline rf_union rf_union_init(void) {
    return (rf_union){INT64_MIN, 0};
}

/* Returns the part of `time` that is new, which may be empty. */
static inline rf_interval rf_union_add(rf_union *covered, rf_interval time) {
    if (time.end <= covered->reached)
        return (rf_interval){time.end, time.end};
    time.start = time.start > covered->reached ? time.start : covered->reached;
    covered->length += time.end - time.start;
    covered->reached = time.end;
    return time;
}

/* Something that a GPU did. There are millions, so it is kept to 32 bytes. */
typedef struct rf_activity {
    rf_interval time;
    union {
        double bytes;    /* of a copy; NaN if not recorded */
        uint32_t launch; /* of a kernel or graph: an index into `launches` */
    };
    uint32_t correlation; /* shared with the call that submitted it; 0 if there is none */
    uint16_t stream;      /* an index into `streams` */
    uint8_t work;
    union {
        uint8_t host_memory;   /* of a copy */
        uint8_t communication; /* of a collective */
    };
} rf_activity;

/* A kernel with a shape of launch. What is not known is 0. */
typedef struct rf_kernel_launch {
    uint32_t kernel; /* an index into `kernels` */
    roof_shape grid, block;
    uint32_t registers, static_shared, dynamic_shared;
} rf_kernel_launch;

typedef struct rf_gpu_stream {
    uint32_t gpu;     /* an index into `gpus` */
    uint32_t process; /* 0 if not known */
    uint32_t id;
} rf_gpu_stream;

typedef struct rf_traced_gpu {
    uint32_t id, cuda_id; /* the system's number for it, and the program's */
    rf_device_facts facts;
    size_t first, count; /* its activities, once they are in order */
} rf_traced_gpu;

/* In both traces `source` is the file's name, and NULL while there is no trace. */
typedef struct rf_gpu_trace {
    const char *source;
    bool is_text;              /* and so may have lost its last lines */
    uint32_t last_correlation; /* the highest, also of what a window leaves out */
    RF_VECTOR(rf_activity) activities;
    RF_VECTOR(rf_traced_gpu) gpus;
    rf_map kernels;           /* of names */
    rf_map launches, streams; /* of the bytes of those structs */
    rf_arena arena;
} rf_gpu_trace;

/* What a CUDA function is for. */
typedef enum rf_api_purpose {
    RF_CALL_OTHER,
    RF_CALL_LAUNCH,
    RF_CALL_COPY,
    RF_CALL_ALLOCATE,
    RF_CALL_FREE,
    RF_CALL_SYNC,
    RF_CALL_SETUP,
    RF_PURPOSE_COUNT
} rf_api_purpose;

rf_api_purpose rf_purpose_of(const char *function);

typedef struct rf_call {
    rf_interval time;
    uint32_t correlation;
    uint16_t function, thread; /* indices into `functions` and `threads` */
} rf_call;

typedef struct rf_thread {
    uint32_t process, id; /* 0 if not known */
} rf_thread;

typedef struct rf_host_trace {
    const char *source;
    uint32_t last_correlation;
    RF_VECTOR(rf_call) calls;
    RF_VECTOR(rf_api_purpose) purposes; /* by function */
    rf_map functions;                   /* of names */
    rf_map threads;                     /* of the bytes of that struct */
} rf_host_trace;

/* A range of NVTX, or of PyTorch's record_function. */
typedef struct rf_nvtx_range {
    rf_interval time;
    rf_thread thread;
    uint32_t name;
} rf_nvtx_range;

typedef struct rf_nvtx_trace {
    RF_VECTOR(rf_nvtx_range) ranges;
    rf_map names;
} rf_nvtx_trace;

/* A call of a PyTorch operator. */
typedef struct rf_operator_event {
    rf_interval time;
    uint32_t signature; /* an index into `signatures` */
    uint16_t thread;
} rf_operator_event;

typedef struct rf_torch_trace {
    const char *source;      /* NULL unless the run is from a PyTorch trace */
    double rank, world_size; /* NaN if the trace has none */
    bool is_rocm;
    RF_VECTOR(rf_operator_event) operators;
    rf_map signatures; /* as torch/signature.h describes them */
} rf_torch_trace;

/* All calls of a function, or all launches of a kernel. */
typedef struct rf_time_tally {
    const char *name;
    double total, max, calls;
} rf_time_tally;

static inline void rf_tally_add(rf_time_tally *tally, double amount) {
    tally->total += amount;
    tally->max = amount > tally->max ? amount : tally->max;
    tally->calls++;
}

/* Whether the longest call stands far out from the others. */
bool rf_tally_has_outlier(const rf_time_tally *tally);

/* The summaries of `nsys stats`. Each is a list of tallies, in seconds but for the last. */
typedef enum rf_sum {
    RF_SUM_API,
    RF_SUM_KERNELS,
    RF_SUM_COPY_TIMES,
    RF_SUM_COPY_SIZES,
    RF_SUM_COUNT
} rf_sum;

typedef struct rf_sum_table {
    const char *source; /* NULL while there is no such table */
    RF_VECTOR(rf_time_tally) rows;
    rf_arena arena;
} rf_sum_table;

/* Starts as {0}. */
typedef struct rf_run {
    rf_gpu_trace gpu;
    rf_host_trace host;
    rf_nvtx_trace nvtx;
    rf_torch_trace torch;
    rf_sum_table sums[RF_SUM_COUNT];
    rf_interval window; /* to which rf_run_order() has cut it */
    size_t untimed;     /* events left out because their times make no sense */
} rf_run;

void rf_run_free(rf_run *run);

/* A struct without padding as a key of a map. */
#define RF_BYTES_OF(object) ((rf_str){(const char *)&(object), sizeof(object)})

/* For readers. A failure's message does not name the file. */

/* Fails if `more` events would take the run past its limit. */
roof_status rf_run_room(const rf_run *run, size_t more, roof_error *error);

/* Each stores the index of an item, which is added if it is new. */
roof_status rf_run_gpu(rf_run *run, uint32_t id, uint32_t *index, roof_error *error);
roof_status rf_run_stream(rf_run *run, rf_gpu_stream stream, uint16_t *index, roof_error *error);
roof_status rf_run_kernel(rf_run *run, rf_str name, uint32_t *index, roof_error *error);
roof_status rf_run_launch(rf_run *run, const rf_kernel_launch *launch, uint32_t *index,
                          roof_error *error);
roof_status rf_run_function(rf_run *run, rf_str name, uint16_t *index, roof_error *error);
roof_status rf_run_thread(rf_run *run, rf_thread thread, uint16_t *index, roof_error *error);

roof_status rf_run_add_activity(rf_run *run, const rf_activity *activity, roof_error *error);
roof_status rf_run_add_call(rf_run *run, const rf_call *call, roof_error *error);
roof_status rf_run_add_range(rf_run *run, rf_interval time, rf_thread thread, rf_str name,
                             roof_error *error);
roof_status rf_run_add_operator(rf_run *run, rf_interval time, uint16_t thread, rf_str signature,
                                roof_error *error);

/* Adds to the times of all events. */
void rf_run_shift(rf_run *run, int64_t nanoseconds);

/* The kind of copy that `nsys stats` calls "[CUDA memcpy HtoD]"; RF_WORK_KERNEL for other names. */
rf_work rf_work_named(rf_str name);
/* The same for a name that is known to be a copy's or a memset's. */
rf_work rf_copy_named(rf_str name);

typedef enum rf_communication {
    RF_COMMUNICATION_NONE,
    RF_COMMUNICATION_NCCL, /* or RCCL */
    RF_COMMUNICATION_OTHER
} rf_communication;

rf_communication rf_kernel_communication(rf_str name);
bool rf_kernel_converts_layout(rf_str name);

/* The ranges that PyTorch puts around a step, and around the wait for a batch. */
bool rf_is_step_name(rf_str name);
bool rf_is_loader_name(rf_str name);

/* For the analysis. */

/* Drops the events that start outside `window`. Then sorts the activities by GPU and start, and the
 * calls and operators by thread and start, and tells collectives from other kernels. False if
 * memory ran out. */
bool rf_run_order(rf_run *run, rf_interval window);

static inline rf_gpu_stream rf_stream_at(const rf_run *run, size_t index) {
    rf_gpu_stream stream;
    memcpy(&stream, run->gpu.streams.keys.items[index].data, sizeof stream);
    return stream;
}

static inline rf_thread rf_thread_at(const rf_run *run, size_t index) {
    rf_thread thread;
    memcpy(&thread, run->host.threads.keys.items[index].data, sizeof thread);
    return thread;
}

static inline rf_kernel_launch rf_launch_at(const rf_run *run, size_t index) {
    rf_kernel_launch launch;
    memcpy(&launch, run->gpu.launches.keys.items[index].data, sizeof launch);
    return launch;
}

#endif
