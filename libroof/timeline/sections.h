/* The parts of a timeline's result. */
#ifndef RF_TIMELINE_SECTIONS_H
#define RF_TIMELINE_SECTIONS_H

#include "timeline/timeline.h"
#include "timeline/usage.h"

typedef struct rf_page {
    roof_report *report;
    roof_value *section;
    const roof_timeline_query *query;
    const rf_timeline_extras *extras; /* never NULL */
    const rf_usage *usage;
    const roof_device *device; /* NULL if nothing is known of the GPU */
    double link;               /* bytes a second, one way; NaN if not known */
} rf_page;

/* tables.c */
void rf_page_idle(const rf_page *page);
void rf_page_copies(const rf_page *page);
void rf_page_api(const rf_page *page);

/* Adds `name`, `total`, `calls` and `max` to a row. People see `shown` for the name. */
void rf_page_tally(roof_value *row, const char *label, const char *shown,
                   const rf_time_tally *tally);

/* kernels.c */
void rf_page_kernels(const rf_page *page);

/* A kernel's name cut down for a table. */
const char *rf_page_short_name(const rf_page *page, const char *name);

/* caveats.c. The last is for a report that has all its results. */
void rf_page_caveats(const rf_page *page);
void rf_warn_of_missing_work(const rf_host *host, roof_report *report);
void rf_warn_of_profiles(const roof_profiles *profiles, roof_report *report);

/* strip.c */
void rf_page_strip(const rf_page *page);

#endif
