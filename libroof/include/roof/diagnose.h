/* What holds a kernel back, and the most that fixing it can gain. */
#ifndef ROOF_DIAGNOSE_H
#define ROOF_DIAGNOSE_H

#include <roof/device.h>
#include <roof/profile.h>
#include <roof/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Which of the memory and compute throughputs are above 60% of their peaks. Where both are, and
 * far apart, it is the higher one. */
typedef enum roof_verdict {
    ROOF_VERDICT_UNKNOWN = 0,
    ROOF_VERDICT_MEMORY = 1,
    ROOF_VERDICT_COMPUTE = 2,
    ROOF_VERDICT_LATENCY = 3,  /* neither */
    ROOF_VERDICT_BALANCED = 4, /* both, and within 10 points of each other */
} roof_verdict;

/* The strings are static. */
typedef struct roof_diagnose_result {
    size_t size;
    const char *busiest_unit; /* "dram", "l2", "l1", "issue", "fp64" and so on; NULL if unknown */
    const char *finding;      /* the id of the finding to act on first; NULL if there is none */
    double max_speedup;       /* its ceiling: the gain until the next roof stops it */
    int32_t verdict;          /* a roof_verdict */
    int32_t finding_count;
} roof_diagnose_result;

static inline roof_diagnose_result roof_diagnose_result_init(void) {
    roof_diagnose_result result = {sizeof result, NULL, NULL, ROOF_UNKNOWN, 0, 0};
    return result;
}

/* Diagnoses one launch. `device` may be NULL; it supplies what the profile does not say about the
 * GPU, such as its peak bandwidth and its number of SMs. */
ROOF_API roof_status roof_diagnose_compute(const roof_device *device, const roof_profiles *profiles,
                                           size_t launch, roof_diagnose_result *result,
                                           roof_error *error);

typedef struct roof_diagnose_query {
    size_t size;
    const roof_profiles *profiles;
    const roof_profiles *baseline; /* the same kernels before a change, or NULL */
    /* Picks the kernels of this name or, if there is none, those whose names contain it. NULL for
     * all. */
    const char *kernel;
    int32_t launch; /* picks one launch, counted from 0; -1 for all */
    int32_t top;    /* of many, how many with the most to gain people see in full; at most 1000 */
} roof_diagnose_query;

static inline roof_diagnose_query roof_diagnose_query_init(void) {
    roof_diagnose_query query = {sizeof query, NULL, NULL, NULL, -1, 1};
    return query;
}

/* A result for each launch, with every finding's evidence and advice. A profile was taken on one
 * GPU, so `device_count` is 0 or 1. A GPU that the profile names is used in preference. */
ROOF_API roof_status roof_diagnose_report(const roof_device *const *devices, size_t device_count,
                                          const roof_diagnose_query *query, roof_report **report,
                                          roof_error *error);

#ifdef __cplusplus
}
#endif
#endif
