/* Runs one block of a launch, a warp at a time and 32 lanes an instruction.
 *
 * No buffer exists. A load from one gives a stand-in value, which is tainted, and the taint spreads
 * to all that is worked out from it. An address or a branch that it reaches is put in doubt. */
#ifndef RF_PREDICT_RUN_MACHINE_H
#define RF_PREDICT_RUN_MACHINE_H

#include "access/count.h"
#include "predict/run/arguments.h"

#define RF_ASSUMED_TRIPS 32 /* the most of a loop that only loaded data ends */

enum {
    RF_MACHINE_MAX_BYTES = 120 << 20, /* of the state of a block's warps */
    RF_MACHINE_MAX_TOUCHES = 600000,  /* that are recorded; more are dropped */
    RF_MACHINE_MAX_LOOK = 1000000,    /* steps of a block that is not being counted */
    RF_FEWEST_KEPT = 4,
    RF_SIMULTANEOUS = 64, /* instructions of one warp, which is about a batch of loads */
    RF_MAX_BUILT_MAPS = 32,
    RF_BARRIER_IDS = 17, /* the last is the cluster's */
};

/* The stand-ins for what a buffer holds. */
typedef enum rf_fill {
    RF_FILL_SCATTERED, /* random: integers below the longest buffer's length, reals from 0 to 1 */
    RF_FILL_ORDERED,   /* element i is i, or a real that rises from 0 to 1 */
    RF_FILL_ZERO,
    RF_FILL_COUNT
} rf_fill;

typedef struct rf_launch_setup {
    const rf_flow *flow;
    const rf_arguments *arguments;
    roof_shape grid, block;
    uint32_t dynamic_shared;
    rf_fill fill;
    double budget; /* of work, in steps of the interpreter */
} rf_launch_setup;

typedef enum rf_doubt {
    RF_LOADED_ADDRESS = 1,
    RF_LOADED_BRANCH = 2, /* or predicate */
    RF_UNMODELLED_ADDRESS = 4,
    RF_UNMODELLED_BRANCH = 8,
    RF_CAPPED_LOOP = 16,  /* it was ended after RF_ASSUMED_TRIPS */
    RF_POLLING_LOOP = 32, /* it was ended after one trip */
    RF_HELD_LOOP = 64,    /* trips were skipped although some values change irregularly */
    RF_UNKNOWN_MAP = 128, /* a tensor map that neither the arguments nor the kernel describe */
    RF_ASSERTED = 256,    /* loaded data could lead to a trap, and was taken not to */
    RF_REPORTED = 512,    /* the same for a printf */
    RF_UNKNOWN_TEXTURE = 1024,
    RF_GRID_BARRIER = 2048,
    RF_OUT_OF_BOUNDS = 4096, /* from here on they are warnings */
    RF_PARTIAL_BARRIER = 8192,
    RF_TRAPS = 16384,
} rf_doubt;

/* Totals for one instruction. Global and local accesses go through L1 alike. */
typedef struct rf_counts {
    double disabled_lanes; /* by its own predicate */
    double divergent;      /* executions of a branch in which the lanes part */
    double requests, sectors, ideal_sectors;
    double local_requests, local_sectors;
    double bytes;         /* that the lanes of those requests ask for */
    double l1_wavefronts; /* of those requests */
    double shared_requests, shared_wavefronts, shared_ideal_wavefronts;
    double replays;      /* of a constant load, or of an atomic for lanes with one address */
    double tensor_flops; /* where they follow from a descriptor */
} rf_counts;

typedef struct rf_visits {
    double warps, lanes;
    double bypassing_warps, bypassing_lanes; /* that only issue a predicated block */
} rf_visits;

typedef struct rf_tally {
    rf_counts *counts; /* by instruction */
    rf_visits *visits; /* by basic block */
    double *entries;   /* by loop */
} rf_tally;

typedef struct rf_stray {
    rf_space space;
    const rf_device_buffer *buffer; /* NULL if the address is in none */
    int64_t offset;
} rf_stray;

/* One warp's request to L1, and its bytes in one sector. */
typedef struct rf_request {
    uint32_t instruction, warp;
    double time; /* the warp's clock; in a sample, from 0 at its start to 1 at its end */
    float weight;
} rf_request;

typedef struct rf_touch {
    uint64_t address; /* of the sector */
    uint32_t request;
    uint32_t bytes; /* bit i for the sector's byte i */
} rf_touch;

/* The sectors of one line that a request touches. */
typedef struct rf_trace_line {
    uint64_t number;  /* its address over RF_LINE_BYTES */
    uint32_t sectors; /* bit i for sector i */
} rf_trace_line;

/* What one execution of an instruction did that its text does not say. */
typedef struct rf_trace_note {
    uint32_t instruction;
    rf_span lines;    /* of global or local memory */
    uint32_t barrier; /* an mbarrier's address, or a barrier's number */
    uint32_t value;   /* bytes, arrivals, a parity, a barrier's warps or FLOPs */
    uint32_t rows;    /* of a bulk copy; otherwise the lanes that take part */
} rf_trace_note;

/* A warp runs a basic block. */
typedef struct rf_trace_event {
    uint32_t warp, block;
    float weight;
    bool bypassed; /* only its predicated instructions are issued */
    rf_span notes;
} rf_trace_event;

/* A tensor map that the kernel writes itself. */
typedef struct rf_built_map {
    uint64_t address; /* generic */
    rf_tensor_map map;
} rf_built_map;

/* A shared access with bank conflicts, kept to work out its fix. */
typedef struct rf_conflict {
    uint32_t instruction, mask, width;
    roof_access_kind kind;
    uint64_t addresses[RF_WARP_SIZE];
} rf_conflict;

typedef enum rf_purpose {
    RF_TO_COUNT,  /* adds to `tally` and `doubts` */
    RF_TO_TRACE,  /* fills `events`, `notes` and `lines` */
    RF_TO_TOUCH,  /* fills `requests` and `touches` */
    RF_TO_LOCATE, /* fills `anchors` */
} rf_purpose;

/* Where one lane of `anchor_warp` first points an instruction. */
typedef struct rf_anchor_point {
    uint64_t address; /* 0 if the lane was idle */
    uint32_t lane;    /* RF_NONE until a run chooses one */
    bool reached;
} rf_anchor_point;

/* The low half of `taint` has the lanes that rest on loaded data, the high half those that rest on
 * an instruction that is not modelled. */
typedef struct rf_lanes {
    uint64_t of[RF_WARP_SIZE];
    uint64_t taint;
} rf_lanes;

typedef enum rf_trip_phase { RF_WATCHING, RF_WARMING, RF_MEASURING } rf_trip_phase;

typedef struct rf_loop_state {
    uint32_t again; /* lanes that wait for the next trip */
    bool bounded;   /* a comparison of known values will end it */
    bool tainted;   /* loaded data may end it */
    rf_trip_phase phase;
    uint32_t samples, chunks;
    uint64_t trips, wait; /* run so far, and left in this phase */
    uint64_t stretch, warming, measured;
    double outer_weight, clock, trip_clock, entry_work;
} rf_loop_state;

typedef struct rf_history {
    uint64_t last[RF_WARP_SIZE], step[RF_WARP_SIZE];
    bool steady; /* the last two steps were equal */
} rf_history;

typedef struct rf_warp {
    uint32_t index;
    uint32_t live;                      /* lanes that have not exited */
    uint32_t at;                        /* the next basic block to look at */
    uint32_t loop;                      /* the innermost one that is active, or RF_NONE */
    uint32_t barrier;                   /* the instruction that it waits at, or RF_NONE */
    uint32_t arrived;                   /* the lanes that do */
    uint32_t barrier_id, barrier_warps; /* the second is 0 where all warps take part */
    bool done, astray;                  /* astray: it has followed a stand-in value */
    double weight;                      /* how many executions each one stands for */
    double clock;                       /* instructions, the skipped ones included */
    double steps;                       /* that were run */
    rf_lanes *registers;
    uint32_t *pending; /* by basic block: the lanes that wait there */
    rf_loop_state *loops;
    rf_history *histories; /* by watch */
    uint8_t *local;
} rf_warp;

typedef struct rf_machine {
    rf_launch_setup launch;
    const rf_program *program;
    const rf_flow *flow;

    /* What the next run is for. */
    rf_purpose purpose;
    double weight;     /* how many blocks this one stands for */
    uint64_t keep;     /* about how many trips of a long loop are run */
    double hurry_at;   /* the work after which `keep` falls to RF_FEWEST_KEPT */
    double most_steps; /* of a block that is not being counted, and the most lines in its trace */
    uint32_t anchor_warp;
    uint32_t only_warp; /* that is counted, in a kernel with no barriers; RF_NONE for all */

    /* What runs have found. */
    double work;
    double effort; /* of the last block: its instructions and its sectors */
    rf_tally tally;
    uint16_t *doubts;                 /* by instruction: a set of rf_doubt */
    rf_stray *strays;                 /* by instruction, where it is out of bounds */
    bool skipped;                     /* some trips of some loop in the last block */
    RF_VECTOR(rf_conflict) conflicts; /* the first of each instruction */
    RF_VECTOR(rf_trace_event) events;
    RF_VECTOR(rf_trace_note) notes;
    RF_VECTOR(rf_trace_line) lines;
    RF_VECTOR(rf_request) requests;
    RF_VECTOR(rf_touch) touches;
    rf_anchor_point *anchors; /* by instruction */
    uint32_t anchors_left;

    roof_shape position;
    uint32_t warp_count, state_count; /* without barriers, the warps share one state */
    rf_warp *warps;
    uint32_t *slots; /* by value; those below `common_count` are the same for all warps */
    uint32_t common_count;
    rf_lanes *common;
    uint32_t *specials, special_count;
    float *block_issue;
    uint64_t shared_bytes, local_bytes; /* whose contents are followed */
    uint8_t *shared;                    /* the bytes, then a state for each; so is `local` */
    rf_built_map maps[RF_MAX_BUILT_MAPS];
    uint32_t map_count, mbarriers;
    bool cooperates; /* one warp's addresses may follow from what another has stored */
    uint32_t arrivals[RF_BARRIER_IDS]; /* warps that arrived without waiting */
    bool out_of_memory;
    rf_arena arena;
} rf_machine;

/* Free the machine even if this fails. */
roof_status rf_machine_make(const rf_launch_setup *launch, rf_machine *machine, roof_error *error);
void rf_machine_free(rf_machine *machine);
void rf_machine_clear_tally(rf_machine *machine);

/* Fails if the budget is spent. */
roof_status rf_machine_run(rf_machine *machine, roof_shape position, roof_error *error);

/* The rest is for the parts of the interpreter. */

/* For a loop over all lanes that the compiler can vectorise. */
#define RF_UNROLLED _Pragma("GCC unroll 4")

/* 1 << lane, as a table because a vector unit may lack a shift by lane. */
extern const uint64_t rf_lane_bits[RF_WARP_SIZE];

static const uint64_t RF_TAINT_LOADED = UINT32_MAX;
static const uint64_t RF_TAINT_UNMODELLED = (uint64_t)UINT32_MAX << 32;

static inline uint64_t rf_both_taints(uint32_t lanes) {
    return (uint64_t)lanes << 32 | lanes;
}

static inline uint32_t rf_tainted_lanes(uint64_t taint) {
    return (uint32_t)(taint | taint >> 32);
}

/* The taint of a result to which all of `lanes` contribute. */
static inline uint64_t rf_spread_taint(uint64_t taint, uint32_t lanes) {
    return (taint & lanes ? RF_TAINT_LOADED : 0) | (taint >> 32 & lanes ? RF_TAINT_UNMODELLED : 0);
}

static inline rf_lanes *rf_lanes_of(const rf_machine *machine, const rf_warp *warp,
                                    uint32_t value) {
    uint32_t slot = machine->slots[value];
    return slot < machine->common_count ? &machine->common[slot]
                                        : &warp->registers[slot - machine->common_count];
}

static inline rf_need rf_level_of(const rf_machine *machine) {
    return machine->purpose >= RF_TO_TOUCH && !machine->program->local_bytes ? RF_NEED_GLOBAL
                                                                             : RF_NEED_ALL;
}

/* For timing, the trips that ptxas unrolled into one count as one. */
static inline uint64_t rf_trips_kept(const rf_machine *machine, uint32_t loop, uint64_t keep) {
    uint32_t unroll = machine->purpose == RF_TO_TRACE ? machine->flow->loops[loop].unroll : 1;
    return keep * (keep <= RF_FEWEST_KEPT ? 1 : unroll < 4 ? unroll : 4);
}

static inline bool rf_is_finished(const rf_machine *machine) {
    return machine->work > machine->launch.budget ||
           (machine->purpose == RF_TO_LOCATE && machine->anchors_left == 0);
}

/* One instruction, for the lanes in `mask`. */
typedef struct rf_execution {
    rf_machine *machine;
    rf_warp *warp;
    const rf_instruction *instruction;
    uint32_t index, mask;
} rf_execution;

static inline const rf_lanes *rf_source(const rf_execution *e, uint32_t index) {
    return rf_lanes_of(e->machine, e->warp, rf_input(e->machine->program, e->instruction, index));
}

void rf_write(const rf_execution *e, uint32_t output, const rf_lanes *result);

/* The lanes in which a predicate holds. */
uint32_t rf_truth(const rf_lanes *predicate, bool negated);

/* Notes that `taint` reaches an address, or else a branch. */
void rf_note_taint(const rf_execution *e, uint64_t taint, bool address);

/* The totals that the instruction adds to; NULL unless the run is to count. */
rf_counts *rf_counts_of(const rf_execution *e, double *weight);

uint64_t rf_scramble(uint64_t key);

/* A new note, or NULL unless the run is to trace. */
rf_trace_note *rf_note_execution(const rf_execution *e);

/* Runs until the warp ends, or waits at a barrier, or the budget is spent. */
void rf_run_warp(rf_machine *machine, rf_warp *warp);
/* Narrows the mask to the lanes whose guard holds, and returns the guard's taint. */
uint64_t rf_apply_guard(rf_execution *e);

uint32_t rf_lanes_in_warp(const rf_machine *machine, uint32_t warp);
/* If a basic block ends in a barrier, the warp arrives there. */
void rf_arrive(rf_machine *machine, rf_warp *warp, uint32_t index, uint32_t mask);
/* Releases a barrier that is complete, or else the first at which a warp waits. False if none does.
 */
bool rf_release_barrier(rf_machine *machine);

void rf_evaluate(const rf_execution *e);
void rf_evaluate_real(const rf_execution *e, rf_lanes *result);
void rf_evaluate_comparison(const rf_execution *e, uint64_t taint);
void rf_evaluate_collective(const rf_execution *e);
void rf_access_memory(const rf_execution *e);
void rf_access_texture(const rf_execution *e);
void rf_copy_in_bulk(const rf_execution *e);
void rf_signal(const rf_execution *e);
/* Checks a run of bytes in global memory, or folds it into its buffer. Returns its address. */
uint64_t rf_confine_run(const rf_execution *e, uint64_t address, uint64_t taint, uint32_t bytes);

/* A quick way for a load of one of the kernel's parameters by name. False for any other. */
bool rf_load_parameter(const rf_execution *e);

/* Moves values between registers and one space, at addresses that are within it. */
void rf_move_values(const rf_execution *e, rf_space space, const rf_lanes *addresses);

/* Counts one request of `width` bytes a lane. */
void rf_request_global(const rf_execution *e, const uint64_t *addresses, uint32_t width);
void rf_request_local(const rf_execution *e, const uint64_t *addresses, uint32_t width);
void rf_request_shared(const rf_execution *e, const uint64_t *addresses, uint32_t width);
void rf_request_constant(const rf_execution *e, const uint64_t *addresses);
/* Counts a row of a bulk copy, whose note is the last. */
void rf_request_run(const rf_execution *e, uint64_t address, uint32_t bytes);

void rf_loop_enter(rf_machine *machine, rf_warp *warp, uint32_t loop);
/* Before each further trip: may skip trips, and sets the warp's weight. */
void rf_loop_repeat(rf_machine *machine, rf_warp *warp, uint32_t loop);

#endif
