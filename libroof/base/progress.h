/* Telling the host how far long work is, and hearing that it is no longer wanted. */
#ifndef RF_BASE_PROGRESS_H
#define RF_BASE_PROGRESS_H

#include "base/error.h"

/* {0} tells nobody. */
typedef struct rf_progress {
    int32_t (*report)(void *context, const char *task, double share);
    void *context;
} rf_progress;

/* `task` is a few words, such as "Reading the trace". `share` is from 0 to 1, or ROOF_UNKNOWN. Call
 * it some tens of times a second at most; the host decides when to show it. */
static inline roof_status rf_progress_tell(rf_progress progress, const char *task, double share,
                                           roof_error *error) {
    if (progress.report && progress.report(progress.context, task, share))
        return rf_fail_as(error, ROOF_ERROR_CANCELLED, "cancelled");
    return ROOF_OK;
}

#endif
