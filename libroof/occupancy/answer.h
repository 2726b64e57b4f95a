/* One launch on one device, and the parts of a report that show it. */
#ifndef RF_OCCUPANCY_ANSWER_H
#define RF_OCCUPANCY_ANSWER_H

#include "occupancy/entries.h"
#include "occupancy/launch.h"

/* How a kernel differs from the baseline's. */
typedef enum rf_change {
    RF_LOWER_OCCUPANCY = 1,
    RF_BEGAN_TO_SPILL = 2,
    RF_SPILLS_MORE = 4,
    RF_LARGER_STACK = 8,
    RF_HIGHER_OCCUPANCY = 16,
    RF_SPILLS_LESS = 32,
    RF_NEW_KERNEL = 64,
    RF_REGRESSIONS = RF_HIGHER_OCCUPANCY - 1,
} rf_change;

typedef struct rf_answer {
    const rf_entry *entry;
    const roof_device *device; /* NULL if it is not known, and then so is `result` */
    roof_launch launch;        /* the entry's, with the block size settled */
    bool block_chosen;         /* none was given, so it is the best */
    int32_t best_block_size;
    roof_occupancy_result result;
    rf_waves waves;
    const struct rf_answer *before; /* the baseline's; NULL if it has none */
    uint32_t changes;               /* a set of rf_change */
} rf_answer;

typedef struct rf_answers {
    RF_VECTOR(rf_answer) list;
    roof_report *report;
} rf_answers;

/* Pairs each entry with the devices that apply to it, and works out the occupancy. The devices
 * that entries name are kept in the report's arena. The caller frees `list.items`. */
roof_status rf_answers_find(rf_answers *answers, const rf_entries *entries, roof_error *error);

static inline bool rf_answer_runs(const rf_answer *answer) {
    return answer->result.blocks_per_sm > 0;
}

/* The device's name, or else the architecture that the entry was built for; may be NULL. */
static inline const char *rf_answer_device_name(const rf_answer *answer) {
    return answer->device ? answer->device->name : answer->entry->target;
}

/* Whether the kernel's own bounds forbid the block size that was given. */
static inline bool rf_answer_is_out_of_bounds(const rf_answer *answer) {
    int32_t stated = answer->entry->stated_threads, threads = answer->launch.threads;
    return stated && (answer->entry->exact_threads ? threads != stated : threads > stated);
}

/* What a result rests on that may not be so; NULL if nothing. */
const char *rf_answer_assumption(const rf_answer *answer);

/* An integer that is unknown or stands for no limit is null. */
static inline double rf_known(int32_t value) {
    return value < 0 || value == ROOF_UNLIMITED ? ROOF_UNKNOWN : value;
}

/* How people see the results. */
typedef enum rf_occupancy_view { RF_VIEW_ONE, RF_VIEW_DEVICES, RF_VIEW_ROWS } rf_occupancy_view;

/* "gemm<…> on sm_90", for an answer that comes from a file. */
const char *rf_answer_title(const roof_value *section, const rf_answer *answer);

/* Says what is taken for the settings that no file gave. A compiler counts the barriers itself. */
void rf_note_settings(roof_value *section, const roof_launch *launch, bool with_barriers);

/* A result has its names first, and then its figures. */
void rf_answer_names(roof_value *result, const rf_answer *answer, rf_occupancy_view view);
void rf_answer_figures(roof_value *result, const rf_answer *answer, rf_occupancy_view view);
void rf_answer_limits_table(roof_value *result, const rf_answer *answer);
void rf_answer_headline(roof_value *result, const rf_answer *answer);
void rf_answer_advice(roof_value *section, const rf_answer *answer);
void rf_answer_steps(roof_value *section, const rf_answer *answer);

/* The limiters worth naming to people: a lone barrier ties with the block slots on some SMs. */
rf_clause rf_answer_limiters(const rf_answer *answer);

/* What to paste so that the compiler aims for the next block if it can without spilling, or else
 * keeps those that fit. Empty if the registers are not known, or if there is no safe bound. */
rf_clause rf_answer_launch_bounds(const rf_answer *answer);

/* A sentence, after a space, on what would fit another block; empty if no one resource would. */
const char *rf_answer_next_block(const roof_value *section, const rf_answer *answer);

/* A row for each answer. `typed` has what the options gave. */
void rf_occupancy_rows(roof_report *report, const rf_entry *typed, const rf_answer *answers,
                       size_t count, bool compared);

/* The lowest and highest occupancy among the answers that have one; NULL if none has. */
void rf_occupancy_extremes(const rf_answer *answers, size_t count, const rf_answer **lowest,
                           const rf_answer **highest);

/* Gives each answer the baseline's for the same kernel and device, which must outlive it. */
roof_status rf_baseline_pair(rf_answers *answers, const rf_answers *earlier, roof_error *error);
void rf_baseline_fields(roof_value *result, const rf_answer *answer);
void rf_baseline_summary(roof_value *summary, const rf_answer *answers, size_t count);

/* Occupancy against block size, registers and shared memory, with a line for each answer. */
void rf_occupancy_charts(roof_value *section, const rf_answer *answers, size_t count);

#endif
