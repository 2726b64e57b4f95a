/* What to fix first, and the most that the whole run can gain from it. */
#ifndef RF_TIMELINE_FINDINGS_H
#define RF_TIMELINE_FINDINGS_H

#include "report/report.h"
#include "timeline/torch/operators.h"

typedef enum rf_problem {
    /* These four take the operators of a PyTorch trace. */
    RF_TENSOR_CORES_UNUSED,
    RF_UNALIGNED_GEMM,
    RF_UNFUSED_ATTENTION,
    RF_UNFUSED_POINTWISE,
    RF_LAYOUT_CONVERSIONS,
    RF_EXPOSED_COMMUNICATION,
    RF_PAGEABLE_COPIES,
    RF_SMALL_COPIES,
    RF_NO_OVERLAP,
    RF_PAGE_FAULTS,
    RF_COPY_BOUND, /* copies take the time, with none of the faults above */
    RF_ALLOCATION_IN_LOOP,
    RF_EXCESS_SYNC,
    RF_LAUNCH_BOUND,
    RF_HOST_BOUND,
    RF_QUEUE_WAITS,
    /* The rest are no faults of the loop, and rank after those above. */
    RF_GPU_BOUND,
    RF_LATE_SETUP,
    RF_PROBLEM_COUNT
} rf_problem;

/* A pattern takes this many repeats, and a roof this share of the time. */
enum { RF_MANY = 8 };
#define RF_ROOF_SHARE 0.8

/* What a rule may read. Its texts go into the arena of `section`. */
typedef struct rf_run_case {
    const rf_usage *usage;
    const rf_op_table *operators; /* NULL unless the run is from PyTorch */
    roof_value *section;
    double link;                  /* bytes a second, one way; NaN if not known */
    bool found[RF_PROBLEM_COUNT]; /* by the rules before */
} rf_run_case;

/* What a rule concludes about its problem; {0} if it sees no sign of it. */
typedef struct rf_verdict {
    const char *evidence;
    double saving;       /* the most time that the fix can take off the run */
    const char *working; /* the sum that gives `saving`; NULL from summaries */
    bool unchecked;      /* the input cannot rule the problem out */
    bool has_fix;        /* ranks it by its saving, though its problem is no fault of the loop */
    const char *summary, *advice; /* NULL for the problem's usual ones */
    double launches_saved;        /* those that the fix does away with */
} rf_verdict;

typedef rf_verdict rf_run_rule(const rf_run_case *facts);

/* By problem. A NULL rule leaves its problem unchecked. */
extern rf_run_rule *const rf_trace_rules[RF_PROBLEM_COUNT];
extern rf_run_rule *const rf_summary_rules[RF_PROBLEM_COUNT];

/* copy_rules.c */
rf_run_rule rf_rule_pageable_copies, rf_rule_small_copies, rf_rule_no_overlap, rf_rule_page_faults;

/* torch/rules.c */
rf_run_rule rf_rule_tensor_cores_unused, rf_rule_unaligned_gemm, rf_rule_unfused_attention,
    rf_rule_unfused_pointwise;

/* Adds to the verdict that kernels keep the GPU busy what its operators could still gain. */
void rf_add_operator_losses(const rf_run_case *facts, rf_verdict *verdict);

/* torch/host_time.c: lowers the saving of a fix after which the host could not keep up. */
void rf_limit_by_host(const rf_run_case *facts, rf_verdict *verdict);

/* For a trace and for totals alike. */
rf_run_rule rf_rule_layout_conversions, rf_rule_exposed_communication;

/* The advice for a loop that allocates from a pool already; NULL for any other. */
const char *rf_pool_advice(const rf_usage *usage);

/* wording.c. The ids end in NULL. */
typedef struct rf_problem_words {
    const char *summary, *advice;
    const char *torch_advice, *simulated_advice; /* NULL where `advice` serves for them too */
} rf_problem_words;

extern const char *const rf_problem_ids[RF_PROBLEM_COUNT + 1];
extern const rf_problem_words rf_problem_wording[RF_PROBLEM_COUNT];

/* The time of which a fix must save a tenth: the span without set-up or, from summaries, the least
 * that the run can have taken. */
double rf_steady_time(const rf_usage *usage);

/* The idle time that goes when so many kernels do. */
double rf_gaps_of_kernels(const rf_usage *usage, double count);

/* Whether any rule from `first` up to, and without, `end` found its problem. */
bool rf_case_found(const rf_run_case *facts, rf_problem first, rf_problem end);

/* Adds `findings`, and returns the first one's summary and ceiling as a sentence. */
const char *rf_timeline_findings(roof_value *section, const rf_usage *usage,
                                 const rf_op_table *operators, double link);

#endif
