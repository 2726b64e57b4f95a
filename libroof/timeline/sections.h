/* The parts of a timeline's result. */
#ifndef RF_TIMELINE_SECTIONS_H
#define RF_TIMELINE_SECTIONS_H

#include "report/lazy.h"
#include "timeline/timeline.h"
#include "timeline/torch/operators.h"

/* A "page" is one GPU's result while it is written, with all that its parts read. */
typedef struct rf_page {
    roof_report *report;
    roof_value *section;
    const roof_timeline_query *query;
    const rf_timeline_extras *extras; /* never NULL */
    const rf_usage *usage;
    const roof_device *device; /* NULL if nothing is known of the GPU */
    bool device_is_given, device_is_substitute;
    const rf_op_table *operators; /* NULL unless the run is from PyTorch */
    const roof_value *baseline;   /* the results of an earlier run, or NULL */
    double link;                  /* bytes a second, one way; NaN if not known */
} rf_page;

/* result.c: fills the page's section. */
void rf_page_result(const rf_page *page);

/* device.c. `*is_substitute` tells that it is a product with the same SMs and memory, but not name.
 */
roof_status rf_run_device(const rf_run *run, const rf_traced_gpu *gpu, roof_device *device,
                          bool *is_substitute, roof_error *error);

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

/* ncu_command.c. NULL for a graph. */
const char *rf_page_ncu_command(const rf_page *page, const rf_kernel_usage *kernel);

/* torch/page.c */
void rf_page_steps(const rf_page *page);
void rf_page_operators(const rf_page *page);
const char *rf_page_operator_name(const roof_value *section, const char *name);

/* baseline.c: fills `table` from the finished section, and returns a sentence for the headline. */
const char *rf_page_baseline(const rf_page *page, roof_value *table);

/* ranks.c: adds a summary if the results are several ranks. */
void rf_compare_ranks(roof_report *report, roof_value *const *sections, size_t count,
                      bool one_file);

/* How many of a table's `count` rows are built at once. */
static inline size_t rf_page_eager_rows(const rf_page *page, size_t count) {
    size_t least = page->query->top > RF_EAGER_ROWS ? page->query->top : RF_EAGER_ROWS;
    return count < least ? count : least;
}

/* Whether Nsight Compute's report is the only input. */
static inline bool rf_page_is_of_profiles(const rf_page *page) {
    return page->query->input_count == 0 && page->query->profiles && !page->usage->gpu;
}

static inline double rf_number_at(const roof_value *value, const char *path) {
    return roof_value_number(roof_value_find(value, path));
}

static inline const char *rf_text_at(const roof_value *value, const char *path) {
    return roof_value_text(roof_value_find(value, path));
}

/* A result's time in communication of any library, and the part of it that nothing hides. */
static inline double rf_communication_of(const roof_value *result) {
    return rf_number_at(result, "communication_time") +
           rf_number_at(result, "other_communication_time");
}

static inline double rf_exposed_communication_of(const roof_value *result) {
    return rf_number_at(result, "exposed_communication_time") +
           rf_number_at(result, "exposed_other_communication_time");
}

/* caveats.c. The last is for a report that has all its results. */
void rf_page_caveats(const rf_page *page);

void rf_warn_of_profiles(const roof_profiles *profiles, roof_report *report);

/* records.c: warns of work that the files lack or hold twice, and sets `work_is_missing`. */
void rf_check_records(rf_host *host, roof_report *report);

/* strip.c */
void rf_page_strip(const rf_page *page);

#endif
