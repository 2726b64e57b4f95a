/* How one GPU spent its time or, from summaries, as much of that as they tell. */
#ifndef RF_TIMELINE_USAGE_H
#define RF_TIMELINE_USAGE_H

#include "timeline/steps.h"

/* Below this a copy's fixed cost, some 10 us, exceeds its time on a PCIe 4 link. */
enum { RF_SMALL_COPY = 256 * 1024 };
/* The driver prefetches whole blocks of this size, so a smaller migration answers a fault. */
enum { RF_MANAGED_BLOCK = 2 * 1024 * 1024 };

/* A loop's bookkeeping, an interpreter's dispatch and the tracer's own cost all stay below this.
 * They go when the calls are batched, so only a longer stretch counts as the host's own problem. */
#define RF_LONG_PAUSE 50e-6
/* Python, PyTorch's dispatcher and its profiler together take up to this long to reach the next
 * launch, the hand-over to the backward pass included. */
#define RF_LONG_TORCH_PAUSE 500e-6

/* A time as text, for a message. */
#define TIME(value) RF_SHOW(value, SECONDS)

/* "Traffic" here is any activity, kernels included. Its kinds differ in what would make it cheaper.
 */
typedef enum rf_traffic_kind {
    RF_TRAFFIC_KERNELS,
    RF_TRAFFIC_SMALL,    /* small copies over the link */
    RF_TRAFFIC_PAGEABLE, /* the other copies over the link, from or to pageable memory */
    RF_TRAFFIC_PINNED,   /* and the rest of them */
    RF_TRAFFIC_FAULTS,   /* pages of unified memory, moved on demand */
    RF_TRAFFIC_LOCAL,    /* memsets, copies on and between GPUs, prefetches */
    RF_TRAFFIC_COUNT
} rf_traffic_kind;

rf_traffic_kind rf_traffic_of(const rf_activity *activity);

typedef struct rf_activity_sum {
    double count, time, bytes;
} rf_activity_sum;

typedef struct rf_traffic_usage {
    rf_activity_sum all, in, out;
    double exposed; /* the time in which nothing else ran */
    bool several_streams;
} rf_traffic_usage;

typedef struct rf_copy_usage {
    rf_work work;
    double count, time, bytes, pageable_bytes, pinned_bytes;
} rf_copy_usage;

typedef struct rf_kernel_usage {
    rf_time_tally tally;
    rf_str function; /* as `ncu --kernel-name` takes it; empty for a graph */
    bool cut;        /* `function` is only the start of the name */
    /* The shape of launch that took the most time, and how many launches of `function` came before
     * its first. All 0 from summaries. */
    rf_kernel_launch launch;
    uint32_t launch_index;
    double launch_time;
    size_t skip;
    /* The next kernel whose function has the same name, in a ring; NULL if there is none. */
    struct rf_kernel_usage *namesake;
} rf_kernel_usage;

typedef struct rf_call_usage {
    rf_time_tally tally;
    rf_api_purpose purpose;
    double startup, idle; /* its time before the span, and in the gaps; NaN without both traces */
} rf_call_usage;

/* What the host was doing while the GPU sat idle. */
typedef enum rf_idle_cause {
    RF_IDLE_ALLOCATING,
    RF_IDLE_LAUNCHING,
    RF_IDLE_SYNCHRONISING,
    RF_IDLE_COPYING,
    RF_IDLE_OTHER_CALLS,
    RF_IDLE_OWN_WORK,
    RF_IDLE_SETUP,
    RF_IDLE_QUEUED, /* it had already submitted the work */
    RF_IDLE_CAUSE_COUNT
} rf_idle_cause;

typedef struct rf_gap {
    rf_interval time;
    rf_idle_cause cause; /* the largest; RF_IDLE_CAUSE_COUNT if unknown */
    const rf_activity *next;
    const char *call, *range; /* the longest call in it, and its NVTX range; NULL if none */
    rf_thread thread;
} rf_gap;

/* The idle time that one fix would remove. A gap may count towards several. */
typedef struct rf_idle_share {
    double time, gaps;
} rf_idle_share;

enum { RF_LONGEST_GAPS = 5 };

typedef struct rf_idle {
    bool explained; /* the host's calls are known, and so are `causes` */
    double causes[RF_IDLE_CAUSE_COUNT];
    rf_gap longest[RF_LONGEST_GAPS];
    size_t longest_count;
    rf_idle_share setup, allocation, sync, launch, host, queue;
    double unjudged;       /* the gaps of which the files tell too little */
    double loading;        /* what of `host` lies in PyTorch's data loader */
    double before_uploads; /* what of `host` comes before a copy to the GPU */
    double between_graphs; /* what of `launch` comes before the launch of a CUDA graph */
    rf_idle_share beside[RF_TRAFFIC_COUNT]; /* the overhead in gaps before or after such traffic */
    double pauses_beside[RF_TRAFFIC_COUNT]; /* what of `host` lies in those gaps */
} rf_idle;

/* What a host thread has to do with a GPU. */
typedef enum rf_thread_role {
    RF_THREAD_UNRELATED, /* its process does not use the GPU */
    RF_THREAD_SAME_PROCESS,
    RF_THREAD_SUBMITS
} rf_thread_role;

/* Times that the input does not tell are NaN. */
typedef struct rf_usage {
    const rf_host *host;
    const rf_traced_gpu *gpu;     /* NULL from summaries, and then all below `copies` is unknown */
    rf_thread_role *thread_roles; /* by thread */
    size_t allocation_rounds;     /* how often a thread allocated, submitted work and freed */
    bool has_api, has_kernels, has_copies;
    bool from_torch, simulated;
    bool omits_graphs;             /* a summary that lacks the kernels of CUDA graphs */
    double kernel_time, copy_time; /* sums, which count concurrent work twice */
    double communication_time;     /* the part of `kernel_time` that is in collectives */
    double nccl_time;              /* and the part of that in those of NCCL or RCCL */
    rf_call_usage *api;            /* the tables are ranked by time */
    rf_kernel_usage *kernels;
    size_t api_count, kernel_count, copy_count;
    rf_copy_usage copies[RF_WORK_COUNT];

    const rf_activity *activities;
    size_t activity_count;
    rf_interval interval;
    double span, busy, kernel_busy, copy_busy; /* unions */
    double compute_busy;                       /* that of the kernels but for collectives */
    double exposed_communication;              /* the time in which only collectives run */
    double exposed_nccl;                       /* and that in which only those of NCCL or RCCL do */
    rf_steps steps;
    double startup, startup_calls;
    rf_traffic_usage traffic[RF_TRAFFIC_COUNT];
    double faulting_kernel_time; /* of the kernels during which pages came in */
    double fastest_copy;         /* bytes a second over the link */
    bool memory_unknown;         /* of some copy over the link: pageable or pinned */
    bool size_unknown;           /* of some copy over the link */
    rf_idle idle;
    rf_arena arena;
} rf_usage;

/* `gpu` has activities, or is NULL. False if memory ran out. Free `usage->arena` either way. */
bool rf_usage_measure(rf_usage *usage, const rf_host *host, const rf_traced_gpu *gpu);

/* Parts of the above. The tables come first, with the API's in the order of the functions. */
bool rf_usage_tally(rf_usage *usage);
bool rf_usage_explain_idle(rf_usage *usage);
bool rf_usage_rank(rf_usage *usage);

/* All calls for one purpose; `max` is the longest of any. */
rf_time_tally rf_usage_calls(const rf_usage *usage, rf_api_purpose purpose);

#endif
