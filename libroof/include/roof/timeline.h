/* Where a whole run's time goes, from the output of Nsight Systems or of PyTorch's profiler. */
#ifndef ROOF_TIMELINE_H
#define ROOF_TIMELINE_H

#include <roof/device.h>
#include <roof/input.h>
#include <roof/profile.h>
#include <roof/report.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct roof_timeline_query {
    size_t size;
    /* Files of one run, in any order: a SQLite export, which is opened read-only, or what
     * `nsys stats` printed, as text or CSV. Files of different runs are refused. An .nsys-rep is
     * refused with the command that exports it. Or PyTorch traces, plain or gzipped, one for each
     * rank. At most 20 million events in a run. */
    const roof_input *const *inputs;
    size_t input_count;
    /* Nsight Compute's view of the same program, or NULL. With it, kernels are also ranked by what
     * the whole run would gain from fixing each. With no inputs, its launches stand for the run. */
    const roof_profiles *profiles;
    /* The program and its arguments, for the `ncu` commands. With none they say ./PROGRAM. */
    const char *const *program;
    size_t program_count;
    /* Keeps what starts between these times, counted as on the profiler's ruler. ROOF_UNKNOWN
     * leaves that end open. Summaries cannot be cut. */
    double from, to;
    /* How many rows of each table people see, from 1. JSON has them all. */
    size_t top;
    /* 1 to use the device only where the files name no GPU, as for a default; or 0. */
    int32_t device_is_fallback;
    int32_t reserved;
    /* The files of an earlier run, of the same kind as `inputs`, to compare with. */
    const roof_input *const *baseline;
    size_t baseline_count;
    /* Told now and then how far the reading of a trace is, from 0 to 1; or NULL. Returning other
     * than 0 cancels it. */
    int32_t (*progress)(void *context, const char *task, double share);
    void *progress_context;
} roof_timeline_query;

static inline roof_timeline_query roof_timeline_query_init(void) {
    roof_timeline_query query = {sizeof query, NULL, 0, NULL, NULL, 0, ROOF_UNKNOWN,
                                 ROOF_UNKNOWN, 5,    0, 0,    NULL, 0, NULL,
                                 NULL};
    return query;
}

/* A result for each GPU that did any work or, from summaries alone, one for the whole run.
 * `device_count` is 0 or 1: the device gives the roofs, the link's bandwidth and the limits of an
 * SM, in place of the GPU that the files name. docs/timeline.md lists the keys. */
ROOF_API roof_status roof_timeline_report(const roof_device *const *devices, size_t device_count,
                                          const roof_timeline_query *query, roof_report **report,
                                          roof_error *error);

#ifdef __cplusplus
}
#endif
#endif
