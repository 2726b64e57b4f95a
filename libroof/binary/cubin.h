/* What the compiler recorded about each kernel of a cubin. */
#ifndef RF_BINARY_CUBIN_H
#define RF_BINARY_CUBIN_H

#include "binary/elf.h"

/* Sizes are in bytes. */
typedef struct rf_cubin_kernel {
    rf_str name; /* mangled */
    int32_t registers, barriers;
    int32_t static_shared; /* without what the system reserves */
    /* The block sizes of __launch_bounds__ or .maxntid, and of .reqntid; -1 if not stated. */
    int32_t max_threads, required_threads;
    double frame;                     /* the kernel's own part of the stack */
    double stack;                     /* with the functions that it calls; NaN if they recurse */
    double spill_stores, spill_loads; /* as ptxas -v counts them; NaN if the cubin does not say */
} rf_cubin_kernel;

typedef struct rf_cubin {
    rf_elf elf; /* until `is_linked`, a kernel's figures leave out the functions that it calls */
    int32_t compute_capability;
    bool is_specific; /* built for an `a` target, such as sm_90a */
    RF_VECTOR(rf_cubin_kernel) kernels;
} rf_cubin;

/* The bytes of a linked kernel's shared section that the system reserves, as it does from sm_90 on.
 * Seen by comparing ptxas 13.0 with cuobjdump on sm_80 to sm_120. */
static inline int32_t rf_linked_reserve(int32_t compute_capability, int32_t section_size) {
    return compute_capability >= 90 && section_size >= 1024 ? 1024 : 0;
}

/* Of an open cubin. */
int32_t rf_cubin_capability(const rf_elf *elf);

/* The names point into `source` or the cubin. Close it even if this fails. */
roof_status rf_cubin_read(const rf_source *source, rf_cubin *cubin, roof_error *error);
void rf_cubin_close(rf_cubin *cubin);

#endif
