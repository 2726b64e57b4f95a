/* What the parts of a simulation share. Points in time are nanoseconds from the program's start. */
#ifndef RF_DRYRUN_SIMULATION_H
#define RF_DRYRUN_SIMULATION_H

#include <roof/transfer.h>

#include "dryrun/code_file.h"
#include "dryrun/dryrun.h"
#include "dryrun/protocol.h"
#include "predict/predict.h"
#include "timeline/run.h"

enum { RF_MOST_CONCURRENT_KERNELS = 128, RF_CACHED_PAGES = 4096, RF_CACHED_PAGE_BYTES = 16384 };

typedef struct rf_allocation {
    rf_recorded_memory memory;
    rf_memory_kind kind;
    uint64_t version; /* of the known contents: no two are equal, and 0 is for none */
    bool computed;    /* a kernel may have written some of it */
    bool of_node;     /* each launch of a graph allocates it again */
    bool migrated;    /* managed memory that is on the device now */
    double used_at;   /* the simulation's `bytes_through_l2` before its last use; NaN if none */
    uint64_t last_pointer; /* through which that was */
} rf_allocation;

enum { RF_COMPARED_WORDS = 32 };

/* One launch that was predicted, and stands for others. */
typedef struct rf_predicted_launch {
    uint32_t kernel;
    roof_shape grid, block;
    uint32_t dynamic_shared;
    bool warm;
    bool has_contents;   /* it rests on what the host copied in */
    double time;         /* NaN if it is not known */
    double total, count; /* over the launches that it stands for */
    roof_report *report; /* NULL if there is no prediction */
    const char *command;
    size_t turn;                      /* among its kernel's unlike launches, from 1 */
    int32_t words[RF_COMPARED_WORDS]; /* the first of its parameters that decide an address or a
                                         branch */
} rf_predicted_launch;

typedef struct rf_program_kernel {
    const char *symbol, *name;
    rf_code_file *file;
    const rf_function *function; /* NULL if it cannot be predicted */
    const char *obstacle;        /* why not */
    rf_program program;
    rf_flow flow;
    rf_effects effects;
    const roof_input *source;
    rf_compiled_kernel compiled; /* its registers are -1 without a cubin */
    rf_kernel_attributes attributes;
    roof_predict_query assembled; /* its logs and cubins from ptxas, if there are any */
    uint32_t in_run;              /* its index among the run's kernels, or RF_NONE */
    bool loaded, reads_contents;
    double footprint; /* bytes that it last moved to and from DRAM; NaN before that */
    RF_VECTOR(uint32_t) predictions;
    size_t unlike, next_predicted; /* counts of launches that were like none before */
} rf_program_kernel;

typedef enum rf_task_kind { RF_TASK_WORK, RF_TASK_RECORD, RF_TASK_WAIT } rf_task_kind;

/* Something put in a stream. */
typedef struct rf_task {
    rf_task_kind kind;
    uint32_t stream, event;
    rf_activity activity; /* without its time and stream */
    double duration;
    double share;        /* of the SMs; 0 for work of a copy engine */
    uint32_t prediction; /* of a kernel */
} rf_task;

typedef struct rf_graph {
    RF_VECTOR(rf_task) tasks;
} rf_graph;

typedef struct rf_stream_state {
    int64_t ready;    /* when all its work has ended */
    bool independent; /* of the default stream */
    size_t graph;     /* that it is being captured into, from 1; or 0 */
    size_t replay;    /* the launch of a graph that last used it */
} rf_stream_state;

typedef struct rf_marker {
    int64_t time; /* -1 until it is recorded */
    size_t graph; /* in whose capture it was */
} rf_marker;

typedef struct rf_running_kernel {
    int64_t end;
    double share;
    uint32_t stream;
} rf_running_kernel;

typedef struct rf_schedule {
    rf_map stream_handles, event_handles;
    RF_VECTOR(rf_stream_state) streams; /* the first is the default stream */
    RF_VECTOR(rf_marker) events;
    RF_VECTOR(rf_graph) graphs;
    size_t replays;
    int64_t all_ready, dependent_ready; /* the second leaves out independent streams */
    int64_t link_ready[2];              /* by roof_direction */
    rf_running_kernel running[RF_MOST_CONCURRENT_KERNELS];
    size_t running_count;
} rf_schedule;

typedef enum rf_incident_kind {
    RF_INCIDENT_FAILURE,     /* a call that the GPU would refuse */
    RF_INCIDENT_WARNING,     /* from a prediction */
    RF_INCIDENT_UNSERVED,    /* a call whose time is unknown */
    RF_INCIDENT_UNPREDICTED, /* such a kernel */
} rf_incident_kind;

typedef struct rf_incident {
    rf_incident_kind kind;
    const char *name, *text;
    const char *path; /* with `offset`, the place of the call; or NULL */
    uint64_t offset;
    size_t count;
} rf_incident;

struct rf_simulation {
    rf_dry_run_setup setup;
    const roof_device *device;
    rf_arena arena; /* its `failed` stands for any allocation */
    rf_run run;
    rf_schedule schedule;

    /* The call in hand. */
    rf_call_message call;
    rf_str payload;
    uint32_t stream, correlation;
    int64_t now; /* on the host */
    rf_reply_message reply;
    rf_buffer answer; /* the reply and its payload */
    roof_error *error;

    bool has_context, has_migrations, uses_threads;
    const char *unverified; /* a prediction's warning about the device, or NULL */
    size_t messages;
    size_t failed_calls, kept_incidents[RF_INCIDENT_UNPREDICTED + 1]; /* by kind */

    RF_VECTOR(rf_allocation) allocations; /* by falling address, as the system hands them out */
    rf_map variables;
    RF_VECTOR(uint64_t) variable_addresses;
    double device_bytes, small_bytes, pool_bytes, pooled_bytes, bytes_through_l2;
    uint64_t versions;
    char *pages; /* of the program's memory, for one prediction */
    uint64_t page_addresses[RF_CACHED_PAGES];

    RF_VECTOR(rf_code_file *) files;
    RF_VECTOR(rf_program_kernel *) kernels;
    RF_VECTOR(rf_predicted_launch) predictions;
    rf_map launches;                        /* by all that can change a launch's time */
    RF_VECTOR(uint32_t) launch_predictions; /* for each */
    size_t launch_count, sampled_count;

    rf_map incident_keys;
    RF_VECTOR(rf_incident) incidents;
};

static inline double rf_cost(const rf_simulation *s, rf_ceiling_id id) {
    return s->device->ceilings[id].value;
}

/* No step is longer than a day, so that no sum of them overflows. */
static inline int64_t rf_nanoseconds(double seconds) {
    return llround(fmin(fmax(seconds, 0), 86400) * 1e9);
}

static inline void rf_spend(rf_simulation *s, double seconds) {
    s->now += rf_nanoseconds(seconds);
}

/* Sets the arena's `failed` for NULL. */
static inline void *rf_checked(rf_simulation *s, void *item) {
    s->arena.failed |= !item;
    return item;
}

/* A handler answers one kind of message. It fails only if the simulation cannot go on: the status
 * for the program goes in the reply. */
typedef roof_status rf_handler(rf_simulation *s);

/* simulation.c */

/* Those of one kind with the same name, offset and `key` are counted together. */
void rf_incident_add(rf_simulation *s, rf_incident incident, rf_str key);
/* Refuses the call in hand, and tells the user why. */
roof_status rf_refuse(rf_simulation *s, int status, const char *format, ...) RF_PRINTF(3, 4);

/* attributes.c */
rf_handler rf_on_device;

/* memory.c */
rf_handler rf_on_allocate, rf_on_free, rf_on_reset, rf_on_pointer, rf_on_texture;

/* These are NULL for other memory. An address at the very end of an allocation belongs to it. */
rf_allocation *rf_allocation_at(const rf_simulation *s, uint64_t address);
rf_allocation *rf_variable_named(const rf_simulation *s, rf_str symbol);

void rf_contents_known(rf_simulation *s, rf_allocation *allocation, uint64_t address,
                       uint64_t bytes);
void rf_contents_unknown(rf_allocation *allocation);
bool rf_read_contents(rf_simulation *s, uint64_t address, void *to, size_t size);

/* copies.c */
rf_handler rf_on_copy, rf_on_set, rf_on_prefetch, rf_on_tensor_map;

/* Brings managed memory to the device by page faults, unless it is there. */
roof_status rf_migrate(rf_simulation *s, rf_allocation *allocation);

/* schedule.c */
rf_handler rf_on_new_stream, rf_on_sync_device, rf_on_sync_stream, rf_on_record, rf_on_wait,
    rf_on_sync_event, rf_on_elapsed, rf_on_begin_capture, rf_on_end_capture, rf_on_capturing,
    rf_on_launch_graph;

roof_status rf_stream_index(rf_simulation *s, uint64_t handle, uint32_t *index);
/* Puts a task in the call's stream, or in the graph that is being captured from it. */
roof_status rf_submit(rf_simulation *s, rf_task task);
/* Has the host wait for something that ends on the GPU at `time`. */
void rf_wait_until(rf_simulation *s, int64_t time);
/* Seconds for word to pass between the host and the GPU, either way. */
double rf_signal_time(const rf_simulation *s);
void rf_schedule_free(rf_schedule *schedule);

/* kernels.c */
rf_handler rf_on_kernel, rf_on_first_value, rf_on_attributes, rf_on_set_attribute, rf_on_occupancy;

/* The kernel of the call's first value; NULL, with the call refused, if there is none. */
rf_program_kernel *rf_called_kernel(rf_simulation *s);
roof_launch rf_kernel_resources(const rf_program_kernel *kernel, double threads,
                                double dynamic_shared);
void rf_kernels_free(rf_simulation *s);

/* report.c: whether a kernel is Thrust's or CUB's, so that its user cannot act on what is inside.
 */
bool rf_is_from_library(const char *name);

/* launches.c */
rf_handler rf_on_launch;

/* predictions.c: predicts the launch in hand, whose shapes are in `launch`, and adds it. */
roof_status rf_predict_launch(rf_simulation *s, rf_predicted_launch launch);

#endif
