/* The units that can each bind a kernel, and how much of each a launch uses. */
#ifndef RF_DIAGNOSE_ROOFS_H
#define RF_DIAGNOSE_ROOFS_H

#include "base/warp.h"
#include "diagnose/diagnose.h"

/* For the files of this folder, each of whose functions calls its launch `profile`. */
#define FACT(name) rf_profile_get(profile, RF_##name)

#define RF_BUSY 0.6 /* a throughput above this binds, by Nsight Compute's convention */
#define RF_ROOF 0.8 /* and from here on, little is left to gain */
/* Below this, starting and draining take a fifth of the time or more. */
#define RF_SHORT_TIME 1e-5

/* The share of the warps' time above which a stall is worth naming. */
#define RF_NOTABLE_STALL 0.1

/* A roof is named by its throughput, from RF_MEMORY_THROUGHPUT to RF_TENSOR_THROUGHPUT. The first
 * two stand in where the profile does not break them down. */
enum { RF_ROOF_END = RF_TENSOR_THROUGHPUT + 1 };

/* "lsu", and "the load/store pipe". The ids from RF_MEMORY_THROUGHPUT on end in NULL. */
extern const char *const rf_roof_ids[RF_ROOF_END + 1];
extern const char *const rf_roof_names[RF_ROOF_END];
#define RF_ROOF_VOCABULARY (&rf_roof_ids[RF_MEMORY_THROUGHPUT])

/* The share of each roof that is in use; NaN if unknown. */
typedef struct rf_load {
    double shares[RF_ROOF_END];
} rf_load;

rf_load rf_load_of(const rf_profile *profile);

/* The roof with the largest share, or RF_FACT_COUNT. */
rf_fact rf_load_peak(const rf_load *load);

/* The unit behind RF_MEMORY_THROUGHPUT or RF_COMPUTE_THROUGHPUT: `side` itself if unknown. */
rf_fact rf_unit_behind(const rf_profile *profile, rf_fact side);

/* The memory throughput or, without it, that of the busiest level if that alone is above 60%. */
double rf_memory_share(const rf_profile *profile);

/* The share of the block slots that the grid fills until its last blocks end: over its waves or,
 * within one wave, over the blocks of the fullest SM. */
double rf_grid_balance(const rf_profile *profile);

/* Of the requests to memory of all kinds, the share that goes to local memory. */
double rf_local_share(const rf_profile *profile);

/* The share of the warp instructions that full warps would need for the FLOPs on CUDA cores, with
 * none fused or packed, and for the global loads and stores. */
double rf_needed_instructions(const rf_profile *profile);

/* The stall with the largest share, leaving out those that mean a warp is ready; RF_STALL_COUNT if
 * none is above 10%, as when a profile lacks the ones that matter. */
rf_stall rf_main_stall(const rf_profile *profile);

#endif
