/* The parts of `diagnose`'s report. */
#ifndef RF_DIAGNOSE_SECTION_H
#define RF_DIAGNOSE_SECTION_H

#include "diagnose/words.h"

/* A launch, diagnosed. */
typedef struct rf_case {
    rf_profile profile;
    rf_diagnosis diagnosis;
    const roof_device *device; /* may be NULL */
    size_t launch;             /* its place in the input */
} rf_case;

/* What ranks a launch among the others. */
typedef struct rf_standing {
    const rf_profile *profile, *baseline; /* the second may be NULL */
    size_t launch;
    roof_verdict verdict;
    rf_cause cause; /* the leading one; RF_CAUSE_COUNT if there is none */
    double max_speedup;
    double saving; /* the most time that its fix saves, over all the launches of a summary row */
    bool shown;    /* in full, to people */
    bool first;    /* the summary names it, so its finding comes first */
} rf_standing;

/* A name short enough for a title or a table. */
const char *rf_kernel_label(const roof_value *owner, const rf_profile *profile, size_t columns);

/* Fills a result. What only people see is left out unless it is `shown`. `before` may be NULL. */
void rf_case_add(roof_value *result, const rf_case *launch, const rf_case *before, bool shown);

/* Adds `baseline` and `speedup`, and says in the headline what changed. */
void rf_baseline_add(roof_value *result, const rf_case *after, const rf_case *before,
                     rf_buffer *headline);

/* Adds `missing` and `collect`, the command that would gather it. */
const char *rf_missing_throughputs(const rf_profile *profile);
void rf_missing_add(roof_value *result, const rf_case *launch, bool shown);

/* The table that opens a report on many launches. Marks the best launch of each of its first `top`
 * rows as shown. */
void rf_ranking_add(roof_report *report, rf_standing *standings, size_t count, size_t top);

#endif
