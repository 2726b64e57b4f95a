/* A kernel's profile without a GPU: counts for each source line, and a likely time, from its PTX
 * and its launch. docs/predict.md has the keys, the model and its measured accuracy. */
#ifndef ROOF_PREDICT_H
#define ROOF_PREDICT_H

#include <roof/device.h>
#include <roof/input.h>
#include <roof/quantity.h>
#include <roof/report.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct roof_predict_query {
    size_t size;
    const roof_input *ptx; /* from nvcc, clang, Triton or cuobjdump -ptx */
    /* A plain, mangled or demangled name. It may be NULL if there is one kernel. */
    const char *kernel;
    /* The arguments, separated by commas: "f32[1048576],_,4096,0.5". A buffer is `_`, or has a type
     * and a length; a struct is its members in braces. Pointers may be left off the end.
     * "n=4096" goes by name, where `source` or the debug information has the names. */
    const char *args;
    /* The kernel's source, to quote its lines; may be NULL. */
    const roof_input *source;
    /* Output of ptxas -v, for the registers. Each device takes its own architecture's, or else the
     * first. */
    const roof_input *const *compiler_logs;
    size_t compiler_log_count;
    roof_shape grid;
    roof_shape block;       /* zeros take the size that the kernel requires, if it states one */
    int32_t registers;      /* per thread; with -1 they come from a log, or else are estimated */
    int32_t dynamic_shared; /* bytes per block */
    /* Steps of the interpreter, after which the call gives ROOF_ERROR_LIMIT. */
    double budget;
    /* Bytes for each thread, as ptxas -v prints them; with -1 they come from a log, if any. */
    int32_t spill_stores, spill_loads;
    /* What ptxas -lineinfo made of this very PTX; each device takes its own architecture's. */
    const roof_input *const *cubins;
    size_t cubin_count;
    int32_t headers; /* 1 counts code from headers at the headers' own lines; or 0 */
    int32_t reserved;
} roof_predict_query;

static inline roof_predict_query roof_predict_query_init(void) {
    roof_predict_query query;
    memset(&query, 0, sizeof query);
    query.size = sizeof query;
    query.registers = -1;
    query.budget = 25e6;
    query.spill_stores = query.spill_loads = -1;
    return query;
}

/* A result for each device, which must be an NVIDIA product. A launch that cannot run on one of
 * them is ROOF_ERROR_INPUT, with the reason. A value that rests on loaded data is marked as
 * assumed, and one that rests on an instruction that is not modelled is unknown.
 *
 * With a grid of zeros there is instead a result for each kernel that `kernel` names, or for all:
 * its `symbol`, `target`, `parameters` and the `command` to fill in. `device_count` may then be 0.
 */
ROOF_API roof_status roof_predict_report(const roof_device *const *devices, size_t device_count,
                                         const roof_predict_query *query, roof_report **report,
                                         roof_error *error);

#ifdef __cplusplus
}
#endif
#endif
