/* The facts of one launch. Every source fills this, and diagnosis reads nothing else. */
#ifndef RF_PROFILE_PROFILE_H
#define RF_PROFILE_PROFILE_H

#include <roof/profile.h>
#include <roof/quantity.h>

#include "base/memory.h"
#include "input/ledger.h"

enum { RF_PROFILE_MAX_LAUNCHES = 25000 };

/* Counts are totals for the launch. */
typedef enum rf_fact {
    RF_TIME,
    RF_SM_ACTIVE, /* the share of the time for which the average SM has any work */

    /* Shares of a unit's peak, over the whole time and all SMs, idle ones included. */
    RF_MEMORY_THROUGHPUT,  /* the busiest of DRAM, L2 and L1 */
    RF_COMPUTE_THROUGHPUT, /* the busiest of the issue slots and the pipes */
    RF_DRAM_THROUGHPUT,
    RF_L2_THROUGHPUT,
    RF_L1_THROUGHPUT,     /* global, local and shared accesses together */
    RF_SHARED_THROUGHPUT, /* the part of L1's that shared memory takes */
    RF_ISSUE_THROUGHPUT,
    RF_LSU_THROUGHPUT, /* the load/store pipe */
    RF_FMA_THROUGHPUT,
    RF_ALU_THROUGHPUT,
    RF_SFU_THROUGHPUT,
    RF_FP64_THROUGHPUT,
    RF_TENSOR_THROUGHPUT,

    RF_BLOCKS,
    RF_THREADS,   /* per block */
    RF_REGISTERS, /* per thread */
    RF_STATIC_SHARED,
    RF_DYNAMIC_SHARED,
    RF_BLOCKS_PER_SM,
    RF_WAVES,
    RF_THEORETICAL_OCCUPANCY,
    RF_ACHIEVED_OCCUPANCY, /* of an SM while it has work; the rules do without it */
    /* The blocks per SM that each resource allows. */
    RF_WARPS_LIMIT,
    RF_BLOCKS_LIMIT,
    RF_REGISTERS_LIMIT,
    RF_SHARED_LIMIT,
    RF_BARRIERS_LIMIT,

    RF_WARP_INSTRUCTIONS,
    RF_ACTIVE_LANES, /* of 32, in the average instruction; lanes predicated off count as active */
    RF_FP16_WORK,    /* FLOPs; the first three on CUDA cores */
    RF_FP32_WORK,
    RF_FP64_WORK,
    RF_TENSOR_WORK,

    RF_GLOBAL_LOAD_REQUESTS,
    RF_GLOBAL_LOAD_SECTORS,
    RF_GLOBAL_STORE_REQUESTS,
    RF_GLOBAL_STORE_SECTORS,
    RF_GLOBAL_SECTORS,       /* that all global requests touch */
    RF_GLOBAL_IDEAL_SECTORS, /* that they would touch if each one's bytes lay together */
    RF_SECTOR_RATIO,         /* the first over the second */
    RF_SHARED_WAVEFRONTS,
    RF_SHARED_IDEAL_WAVEFRONTS,
    RF_WAVEFRONT_RATIO,
    RF_SHARED_CONFLICTS, /* by the hardware's counter, which includes some noise */
    RF_LOCAL_REQUESTS,   /* warp instructions on local memory: spills and indexed arrays */
    RF_L1_BYTES,         /* between L1 and the registers, global and local */
    RF_L2_BYTES,         /* between L2 and L1 */
    RF_DRAM_BYTES,
    RF_DRAM_READ_BYTES,
    RF_DRAM_WRITE_BYTES,
    RF_L1_HIT_RATE,
    RF_L2_HIT_RATE,

    /* The GPU, at the clocks of this launch. */
    RF_SMS,
    RF_SM_CLOCK,
    RF_PEAK_BANDWIDTH,
    RF_PEAK_FP32_FLOPS,
    RF_PEAK_FP64_FLOPS,

    /* Signs of work that is done twice or in turn. */
    RF_DRAM_IDEAL_BYTES, /* each global sector read at most once and written at most once */
    RF_REPEATED_STORES,  /* global store requests to addresses that the warp has stored to before */
    RF_ATOMIC_REQUESTS,  /* warp instructions: atomics and reductions on global memory */
    RF_ATOMIC_QUEUE,     /* the share of the time for which the busiest line has atomics queued */
    RF_ASYNC_BYTES,      /* from global to shared memory, by cp.async, bulk and tensor copies */
    RF_ASYNC_STAGES,     /* groups of those copies that a block has in flight at once */
    RF_ASYNC_WAIT,       /* the share of the time for which a block can only wait for them */
    RF_SPILL_BYTES,      /* of spill stores in a thread's code, as ptxas counts them */

    RF_FACT_COUNT
} rf_fact;

/* Why a warp did not issue. */
typedef enum rf_stall {
    RF_STALL_LONG_SCOREBOARD,
    RF_STALL_SHORT_SCOREBOARD,
    RF_STALL_MIO_THROTTLE,
    RF_STALL_LG_THROTTLE,
    RF_STALL_TEX_THROTTLE,
    RF_STALL_MATH_PIPE_THROTTLE,
    RF_STALL_BARRIER,
    RF_STALL_MEMBAR,
    RF_STALL_WAIT,
    RF_STALL_NO_INSTRUCTION,
    RF_STALL_BRANCH_RESOLVING,
    RF_STALL_IMC_MISS,
    RF_STALL_DRAIN,
    RF_STALL_DISPATCH,
    RF_STALL_SLEEPING,
    RF_STALL_GMMA,
    RF_STALL_MISC,
    RF_STALL_NOT_SELECTED,
    RF_STALL_SELECTED,
    RF_STALL_COUNT
} rf_stall;

/* A line of source, or an instruction where the profile has no line information. */
typedef struct rf_source_line {
    const char *file, *text; /* NULL if unknown */
    int32_t line;            /* -1 if unknown */
    rf_stall stall;          /* the commonest; RF_STALL_COUNT if unknown */
    double samples;          /* of warps, which measure where the time goes */
    double warp_instructions;
    double global_sectors, global_ideal_sectors;
    double shared_wavefronts, shared_ideal_wavefronts;
    double local_sectors;
    double repeated_stores, atomic_requests;
    const char *bank_fix; /* a sentence or a command line that ends its conflicts; may be NULL */
} rf_source_line;

/* A path without its folders, on Linux or Windows. */
const char *rf_source_file_name(const char *path);

/* A line of which nothing is known. */
static inline rf_source_line rf_source_line_init(void) {
    return (rf_source_line){NULL, NULL, -1, RF_STALL_COUNT, NAN, NAN, NAN, NAN, NAN, NAN,
                            NAN,  NAN,  NAN};
}

/* What the profiler says of the GPU itself, whatever the launch's clocks; 0 where it does not. */
typedef struct rf_gpu_attributes {
    double clock, memory_clock, memory_bus_bits, memory_size, l2_size;
    bool integrated;
} rf_gpu_attributes;

/* Starts as {0}, with every fact missing. It owns nothing, and may be copied. */
typedef struct rf_profile {
    const char *kernel;      /* NULL if unknown */
    const char *device;      /* as CUDA names it; NULL if unknown */
    int32_t capability;      /* 90 for 9.0; 0 if unknown */
    roof_shape grid, block;  /* zeros if unknown */
    size_t invocations;      /* that a summary row averages; 0 for a single launch */
    const char *tensor_type; /* the precision of most tensor FLOPs; NULL if unknown */
    bool failed;             /* the launch did not run, or could not be measured */
    rf_gpu_attributes gpu;
    uint8_t origins[RF_FACT_COUNT];
    double values[RF_FACT_COUNT];
    double stalls[RF_STALL_COUNT]; /* shares of the warps' time; 0 where the profile has none */
    const rf_source_line *lines;
    size_t line_count;
} rf_profile;

static inline bool rf_profile_has(const rf_profile *profile, rf_fact fact) {
    return profile->origins[fact] != ROOF_ORIGIN_MISSING;
}

/* NaN if missing, so that any comparison with it is false. */
static inline double rf_profile_get(const rf_profile *profile, rf_fact fact) {
    return rf_profile_has(profile, fact) ? profile->values[fact] : ROOF_UNKNOWN;
}

/* The first value stays, and one that is negative or not finite is no value. */
static inline void rf_profile_set(rf_profile *profile, rf_fact fact, double value,
                                  roof_origin origin) {
    if (rf_profile_has(profile, fact) || !isfinite(value) || value < 0)
        return;
    profile->values[fact] = value;
    profile->origins[fact] = (uint8_t)origin;
}

/* Fills in the missing facts that follow from the others: blocks and threads from the shapes,
 * blocks per SM from the limits, waves, the ratios, the memory throughput from those of all three
 * levels, the compute throughput from the issue slots' and at least one pipe's. */
void rf_profile_derive(rf_profile *profile);

/* Whether the kernel's data is in double precision, by its parameters or else by its work. */
bool rf_profile_holds_doubles(const rf_profile *profile);

typedef struct rf_fact_info {
    const char *key;
    roof_unit unit;
} rf_fact_info;

extern const rf_fact_info rf_facts[RF_FACT_COUNT];
extern const char *const rf_fact_keys[RF_FACT_COUNT + 1]; /* the same keys, ending in NULL */

typedef struct rf_stall_info {
    const char *id;      /* "long_scoreboard", as in Nsight Compute's metrics */
    const char *name;    /* "long scoreboard" */
    const char *meaning; /* ends the sentence "The warp is ...", with no full stop */
    const char *advice;  /* whole sentences; NULL where the stall is no problem */
} rf_stall_info;

extern const rf_stall_info rf_stalls[RF_STALL_COUNT];

/* The ids for requirements, spelt with dashes as those of findings are. It ends in NULL. */
extern const char *const rf_stall_vocabulary[RF_STALL_COUNT + 1];

/* A kernel's name without its return type and parameters, which pages print or leave out at will.
 * Empty if it has none. */
rf_str rf_profile_stem(const rf_profile *profile);

struct roof_profiles {
    RF_VECTOR(rf_profile) launches;
    rf_ledger ledger; /* to be merged into the report of whoever uses the profiles */
    rf_arena arena;
};

#endif
