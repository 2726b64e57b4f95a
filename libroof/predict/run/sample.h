/* What a launch does, on any device: counts from a sample of its blocks, and a close look at one
 * typical block and at how its addresses move from block to block. */
#ifndef RF_PREDICT_RUN_SAMPLE_H
#define RF_PREDICT_RUN_SAMPLE_H

#include <roof/predict.h>

#include "predict/run/machine.h"

/* How a stream's addresses in other blocks follow from those in the typical one. */
typedef enum rf_stream_kind {
    RF_PRIVATE,   /* no two blocks share any */
    RF_SHIFTED,   /* they are the same but for an offset */
    RF_SCATTERED, /* they are random within a range */
} rf_stream_kind;

typedef struct rf_shift {
    int64_t offset;
    uint32_t block; /* counted from the window's first */
} rf_shift;

/* A sector that the typical block touches, once or often. */
typedef struct rf_site {
    uint64_t address;
    uint32_t bytes, written; /* as in rf_touch */
    float first, last;       /* times */
    float weight, atomics;
    bool fetched; /* it is read before it is written */
} rf_site;

/* The accesses to one buffer that move together from block to block. */
typedef struct rf_access_stream {
    rf_stream_kind kind;
    size_t buffer;
    uint64_t signature;
    uint32_t leader;  /* the instruction whose anchor gives the shifts */
    rf_span touches;  /* by line, then by time */
    rf_span sites;    /* by address */
    rf_shift *shifts; /* by offset, then by block */
    uint32_t shift_count;
} rf_access_stream;

enum { RF_MAX_STREAMS = 64 };

typedef struct rf_sample {
    rf_machine machine; /* with the tally, the doubts, and the typical block's records */
    double blocks, blocks_run;
    double sampling_error; /* the standard error of the mean effort, as a share of it */
    bool extrapolated;     /* some trips of a loop were skipped */
    roof_shape typical;
    double work;       /* that it took */
    double issued;     /* machine instructions of the average block */
    double to_longest; /* the effort of the longest block, over the average */

    rf_access_stream streams[RF_MAX_STREAMS]; /* the first takes what fits no other */
    uint32_t stream_count;
    uint8_t *stream_of; /* by instruction */
    rf_site *sites;
    uint64_t window_first; /* the consecutive blocks whose shifts are known */
    uint32_t window_count;
    bool sloped;            /* every stream moves by a fixed amount along each axis of the grid */
    uint32_t typical_index; /* in the window */
    float simultaneous;     /* the time within which two requests count as simultaneous */
} rf_sample;

/* Free the sample even if this fails. */
roof_status rf_sample_take(const rf_launch_setup *launch, rf_sample *sample, roof_error *error);
void rf_sample_free(rf_sample *sample);

/* Its parts. */

/* An allowance of steps, stated for the default budget, under the budget in force. */
static inline double rf_allowed(const rf_machine *machine, double steps) {
    return steps * fmin(machine->launch.budget / roof_predict_query_init().budget, 1);
}

/* Sets the machine up to run the average block in about `allowance` steps, keeping at least
 * `fewest` trips of each loop. Returns the steps that it will take. */
double rf_sample_allow(rf_sample *sample, rf_purpose purpose, double blocks, double allowance,
                       uint64_t fewest);
roof_status rf_sample_footprint(rf_sample *sample, roof_error *error);
roof_status rf_sample_shifts(rf_sample *sample, roof_error *error);

static inline uint64_t rf_block_index(roof_shape grid, roof_shape at) {
    return ((uint64_t)at.z * grid.y + at.y) * grid.x + at.x;
}

static inline roof_shape rf_block_at(roof_shape grid, uint64_t index) {
    if (grid.x == 0 || grid.y == 0)
        return grid;
    return (roof_shape){(uint32_t)(index % grid.x), (uint32_t)(index / grid.x % grid.y),
                        (uint32_t)(index / grid.x / grid.y)};
}

/* The warps that issue an instruction, and their lanes, over the launch. Lanes that are predicated
 * off are among them. */
static inline rf_visits rf_issued(const rf_sample *sample, size_t instruction) {
    uint32_t block = sample->machine.flow->block_of[instruction];
    rf_visits visits = block == RF_NONE ? (rf_visits){0} : sample->machine.tally.visits[block];
    visits.warps += visits.bypassing_warps;
    visits.lanes += visits.bypassing_lanes;
    return visits;
}

/* The lanes that carry an instruction out. */
static inline double rf_enabled_lanes(const rf_sample *sample, size_t instruction) {
    rf_visits visits = rf_issued(sample, instruction);
    return fmax(visits.lanes - visits.bypassing_lanes -
                    sample->machine.tally.counts[instruction].disabled_lanes,
                0);
}

#endif
