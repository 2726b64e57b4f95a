/* The timeline's results for a run that is in memory already, such as a simulated one. */
#ifndef RF_TIMELINE_TIMELINE_H
#define RF_TIMELINE_TIMELINE_H

#include <roof/timeline.h>

#include "report/report.h"
#include "timeline/run.h"

/* What the maker of a run adds to its results. Any pointer may be NULL. */
typedef struct rf_timeline_extras {
    /* Called for each row of `kernels`, with the index that rf_run_kernel() gave and, from
     * rf_run_launch(), that of the shape which took the most time. */
    void (*kernel_row)(void *context, roof_value *row, uint32_t kernel, uint32_t launch);
    /* For `kernel_gains`, in place of a profile: a kernel's first finding (NULL if it has none) and
     * that finding's ceiling. False if nothing is known of the kernel. */
    bool (*kernel_gain)(void *context, uint32_t kernel, const char **finding, double *max_speedup);
    /* Called for each result, once it is complete. */
    void (*result)(void *context, roof_value *section);
    void *context;
    const char *headline_prefix; /* whole sentences, put before the headline */
    bool simulated; /* leaves out the notes on how to record more with NVIDIA's tools */
} rf_timeline_extras;

/* Puts the run in order, and adds a result for each GPU. `device` and `extras` may be NULL. The
 * query's inputs are not read. */
roof_status rf_timeline_add_results(roof_report *report, rf_run *run, const roof_device *device,
                                    const roof_timeline_query *query,
                                    const rf_timeline_extras *extras, roof_error *error);

#endif
