/* The steps of a PyTorch trace, which are its ProfilerStep ranges, and its waits for batches. */
#ifndef RF_TIMELINE_STEPS_H
#define RF_TIMELINE_STEPS_H

#include "timeline/host.h"

/* The GPU lags behind the host, so a step is over once the work that it launched is too. */
typedef struct rf_step_usage {
    rf_interval host;
    const char *name;
    rf_union work;
    double time; /* from when the step before was over until this one is */
} rf_step_usage;

typedef struct rf_steps {
    rf_step_usage *items; /* in order */
    size_t count;
    size_t working;     /* how many launched any work */
    size_t warm_up;     /* how many of the first are far slower than the rest */
    int64_t warm_until; /* when those are over */
    double typical;     /* the median time of the other working steps; NaN if there are none */
    rf_interval *loads; /* the host's waits for the data loader, in order */
    size_t load_count;
} rf_steps;

/* For one GPU's activities, which are in order. False if memory ran out. */
bool rf_steps_measure(rf_steps *steps, const rf_host *host, const rf_activity *activities,
                      size_t count, rf_arena *arena);

/* The step in which the host was at `time`, or RF_NOT_FOUND. */
size_t rf_step_at(const rf_steps *steps, int64_t time);

/* Whether a wait for the data loader takes a good part of `time`. */
bool rf_steps_load_during(const rf_steps *steps, rf_interval time);

#endif
