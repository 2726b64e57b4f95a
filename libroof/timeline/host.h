/* The host's calls, indexed to tell what a thread was doing at any time. */
#ifndef RF_TIMELINE_HOST_H
#define RF_TIMELINE_HOST_H

#include "timeline/run.h"

/* Each process counts its correlations from 1, so a chain has a link for each process. */
enum { RF_LONGEST_CHAIN = 512 };

typedef struct rf_host {
    const rf_run *run;
    const rf_call *calls;      /* by thread and start; none lies inside another */
    size_t count;              /* 0 without a trace of the API */
    RF_VECTOR(rf_call) nested; /* the calls made from inside those */
    size_t *threads;           /* where each thread's calls begin, and then `count` */
    uint32_t *heads, *links;   /* chains of the calls that submit work, by correlation */
    size_t mask;
    bool work_is_missing; /* calls launched work that the files lack, so gaps may be false */
    rf_arena arena;
} rf_host;

/* `run` is in order. Nested calls are moved out of it. False if memory ran out. Free the host
 * either way. */
bool rf_host_index(rf_host *host, rf_run *run);
void rf_host_free(rf_host *host);

static inline const char *rf_call_name(const rf_host *host, const rf_call *call) {
    return host->run->host.functions.keys.items[call->function].data;
}

static inline rf_api_purpose rf_call_purpose(const rf_host *host, const rf_call *call) {
    return host->run->host.purposes.items[call->function];
}

static inline bool rf_call_launches_graph(const rf_host *host, const rf_call *call) {
    return strstr(rf_call_name(host, call), "GraphLaunch") != NULL;
}

/* Whether the trace of the calls ends before the one that submitted this. */
static inline bool rf_host_ends_before(const rf_host *host, const rf_activity *activity) {
    return activity->correlation > host->run->host.last_correlation;
}

/* The call that submitted an activity, or NULL. */
const rf_call *rf_host_submitter(const rf_host *host, const rf_activity *activity);

typedef struct rf_calls {
    const rf_call *first, *end;
} rf_calls;

/* A thread's calls, from the first that ends after `time`. `near` is NULL, or a call of that thread
 * that may be a little later. */
rf_calls rf_host_calls_from(const rf_host *host, size_t thread, int64_t time, const rf_call *near);

#endif
