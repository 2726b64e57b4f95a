/* A query's accesses, and the requests that each makes over a launch. */
#ifndef RF_ACCESS_PATTERN_H
#define RF_ACCESS_PATTERN_H

#include "access/c/scope.h"
#include "access/warp.h"

enum {
    RF_MAX_ACCESSES = 64,
    RF_MAX_CONDITIONS = 64,
    RF_MAX_PIECES = 64,
    RF_MAX_BLOCK_THREADS = 1024,
};

typedef struct rf_access {
    const char *text; /* as given; NULL for a list of addresses */
    rf_str expanded;
    roof_access_kind kind;
    rf_c_place place;
    const rf_c_type *type; /* what a lane moves */
    /* An instruction moves no more than the type's alignment, so a float3 takes three. */
    uint32_t width, pieces;
} rf_access;

typedef enum rf_form { RF_FORM_EXPRESSION, RF_FORM_STRIDE, RF_FORM_ADDRESSES } rf_form;

typedef struct rf_pattern {
    roof_access_query query;
    rf_form form;
    bool shared;
    rf_c_scope scope;
    const rf_c_type *given_type; /* NULL if the query has neither a type nor a width */
    const rf_c_node *conditions[RF_MAX_CONDITIONS];
    roof_warp_access listed;
    rf_access *accesses;
    size_t access_count;
    const char *left_out; /* a statement's accesses to the other memory, or NULL */
} rf_pattern;

/* Free the pattern even if this fails. `error` also takes every later failure. */
roof_status rf_pattern_read(rf_pattern *pattern, const roof_access_query *query, bool shared,
                            roof_error *error);
void rf_pattern_free(rf_pattern *pattern);

roof_status rf_pattern_access(rf_pattern *pattern, const char *text, roof_access_kind kind,
                              rf_access *access);

/* The variables that decide an access's addresses and its active lanes. */
uint32_t rf_access_uses(const rf_pattern *pattern, const rf_access *access);

/* The values that a variable takes in a launch. */
int64_t rf_variable_extent(const rf_pattern *pattern, rf_c_variable variable);

typedef struct rf_warp_request {
    roof_warp_access warp; /* addresses count from the array's start, and may be negative */
    rf_c_warp variables;
    double weight; /* the requests of the launch that it stands for */
} rf_warp_request;

typedef void rf_request_visitor(const rf_warp_request *request, void *context);

/* Set the fields up to `context`; the rest say what was evaluated. */
typedef struct rf_sweep {
    const rf_pattern *pattern;
    const rf_access *access;
    roof_shape block;
    bool exchanged; /* threadIdx.y runs fastest, as if x and y had changed places */
    rf_request_visitor *visit;
    void *context;

    rf_c_outcome outcome;
    double requests;
    /* Those that matter to the access, and how many of them were evaluated. */
    double blocks, evaluated_blocks, iterations, evaluated_iterations;
} rf_sweep;

static inline rf_sweep rf_sweep_of(const rf_pattern *pattern, const rf_access *access,
                                   rf_request_visitor *visit, void *context) {
    return (rf_sweep){.pattern = pattern,
                      .access = access,
                      .block = pattern->query.block,
                      .visit = visit,
                      .context = context};
}

/* Visits every warp with an active lane, in all blocks and iterations or a spread of them. */
roof_status rf_sweep_run(rf_sweep *sweep, roof_error *error);

typedef struct rf_launch_point {
    char text[240];
} rf_launch_point;

/* " of block (1, 0, 0) at k=3", with only what the access depends on. */
rf_launch_point rf_launch_point_of(const rf_pattern *pattern, const rf_access *access,
                                   const rf_c_warp *variables);

#endif
