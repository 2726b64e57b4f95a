/* Launches, and questions about kernels. */
#include "runtime.h"

#include <dlfcn.h>
#include <link.h>

typedef struct configuration {
    dim3 grid, block;
    size_t shared;
    handle stream;
} configuration;

enum { DEEPEST_LAUNCH = 8 }; /* the arguments of a launch may make launches of their own */

static _Thread_local struct {
    configuration shape;
    const void *caller;
} pushed[DEEPEST_LAUNCH], popped;
static _Thread_local size_t push_count;

/* Where a call was made, as the debug information of its file counts. */
static uint64_t offset_of(const void *caller) {
    static const void *last;
    static uint64_t offset;
    Dl_info info;
    struct link_map *file;
    if (caller != last)
        offset = dladdr1(caller, &info, (void **)&file, RTLD_DL_LINKMAP)
                     ? (uintptr_t)caller - file->l_addr - 1
                     : 0;
    last = caller;
    return offset;
}

static int launch(const char *name, const void *function, configuration c, void **arguments,
                  bool cooperative, const void *caller) {
    static char parameters[RF_MOST_PARAMETER_BYTES];
    enter();
    const kernel *k = find_kernel(function);
    caller = popped.caller ? popped.caller : caller;
    popped.caller = NULL;
    if (!k || (!arguments && k->place_count > 0))
        return leave(k ? RF_CUDA_INVALID_VALUE : RF_CUDA_INVALID_FUNCTION);
    size_t size = 0;
    for (size_t i = 0; i < k->place_count; i++) {
        memcpy(parameters + k->places[i].offset, arguments[i], k->places[i].bytes);
        size = k->places[i].offset + k->places[i].bytes;
    }
    return leave(ASK(name, RF_ASK_LAUNCH, c.stream,
                     {k->index, c.grid.x, c.grid.y, c.grid.z, c.block.x, c.block.y, c.block.z,
                      c.shared, cooperative, offset_of(caller)},
                     parameters, size));
}

int launch_node(const kernel_node *node, handle stream, const void *caller) {
    return launch(NULL, node->function,
                  (configuration){node->grid, node->block, node->shared, stream}, node->arguments,
                  false, caller);
}

#define CALLER __builtin_return_address(0)

/* NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names. */

API __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, handle stream) {
    if (push_count == DEEPEST_LAUNCH)
        return RF_CUDA_INVALID_CONFIGURATION;
    pushed[push_count].shape = (configuration){grid, block, shared, stream};
    pushed[push_count++].caller = CALLER;
    return 0;
}

API __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, handle *stream) {
    if (push_count == 0)
        return RF_CUDA_INVALID_CONFIGURATION;
    popped = pushed[--push_count];
    *grid = popped.shape.grid;
    *block = popped.shape.block;
    *shared = popped.shape.shared;
    *stream = popped.shape.stream;
    return 0;
}

API __cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared,
                       handle stream) {
    return launch("cudaLaunchKernel", function, (configuration){grid, block, shared, stream},
                  arguments, false, CALLER);
}
ALIAS(__cudaLaunchKernel, _ptsz);

/* NOLINTEND(bugprone-reserved-identifier) */

API cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared,
                     handle stream) {
    return launch(__func__, function, (configuration){grid, block, shared, stream}, arguments,
                  false, CALLER);
}
ALIAS(cudaLaunchKernel, _ptsz);

API cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                size_t shared, handle stream) {
    return launch(__func__, function, (configuration){grid, block, shared, stream}, arguments, true,
                  CALLER);
}
ALIAS(cudaLaunchCooperativeKernel, _ptsz);

typedef struct launch_attribute {
    int id, padding;
    int value[16];
} launch_attribute; /* cudaLaunchAttribute */

typedef struct extended_configuration {
    configuration shape;
    const launch_attribute *attributes;
    unsigned count;
} extended_configuration; /* cudaLaunchConfig_t */

API cudaLaunchKernelExC(const extended_configuration *c, const void *function, void **arguments) {
    enum { COOPERATIVE = 2 };
    bool cooperative = false;
    for (unsigned i = 0; i < c->count; i++)
        cooperative |= c->attributes[i].id == COOPERATIVE && c->attributes[i].value[0];
    return launch(__func__, function, c->shape, arguments, cooperative, CALLER);
}
ALIAS(cudaLaunchKernelExC, _ptsz);

/* The kernel's index becomes the first of the call's values. */
static int ask_of_kernel(const void *function, exchange *call) {
    enter();
    const kernel *k = find_kernel(function);
    call->values[0] = k ? k->index : 0;
    return leave(k ? ask(call) : RF_CUDA_INVALID_FUNCTION);
}

API cudaFuncGetAttributes(rf_kernel_attributes *attributes, const void *function) {
    exchange call = {NULL, RF_ASK_ATTRIBUTES};
    enter();
    int status = ask_of_kernel(function, &call);
    if (status == 0 && call.answer)
        memcpy(attributes, call.answer, /* older releases lack the fields on clusters */
               runtime_major < 12 ? offsetof(rf_kernel_attributes, clusters) : sizeof *attributes);
    return leave(status);
}

API cudaFuncSetAttribute(const void *function, int attribute, int value) {
    return ask_of_kernel(
        function,
        &(exchange){NULL, RF_ASK_SET_ATTRIBUTE, 0, {0, (uint64_t)attribute, (uint64_t)value}});
}

API cudaFuncGetName(const char **name, const void *function) {
    enter();
    const kernel *k = find_kernel(function);
    *name = k ? k->symbol : NULL;
    return leave(k ? 0 : RF_CUDA_INVALID_FUNCTION);
}

API cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads,
                                                  size_t shared) {
    exchange call = {NULL, RF_ASK_OCCUPANCY, 0, {0, (uint64_t)threads, shared}};
    int status = ask_of_kernel(function, &call);
    *blocks = (int)call.reply.values[0];
    return status;
}
ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessor, WithFlags);

IGNORED(cudaFuncSetCacheConfig)
IGNORED(cudaFuncSetSharedMemConfig)

/* The driver's tensor maps. Its status for an invalid value is the runtime's too. */
API cuTensorMapEncodeTiled(void *map, unsigned type, unsigned rank, void *address,
                           const uint64_t *sizes, const uint64_t *strides, const uint32_t *box) {
    enum { MOST_RANK = 5 };
    static const uint8_t element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4, 1, 1, 1};
    uint64_t lengths[3][MOST_RANK] = {0};
    if (rank == 0 || rank > MOST_RANK || type >= COUNT(element_bytes))
        return RF_CUDA_INVALID_VALUE;
    for (unsigned i = 0; i < rank; i++) {
        lengths[0][i] = sizes[i];
        lengths[1][i] = i > 0 ? strides[i - 1] : element_bytes[type];
        lengths[2][i] = box[i];
    }
    exchange call = {__func__, RF_ASK_TENSOR_MAP, 0, {(uintptr_t)address, rank},
                     lengths,  sizeof lengths};
    enter();
    int status = ask(&call);
    if (status == 0)
        memcpy(map, call.answer, call.answer_size);
    return leave(status);
}

API cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                            int *found) {
    (void)flags;
    enter();
    *function = function_or_stub(name);
    if (found && runtime_major >= 12)
        *found = 0;
    return leave(0);
}
ALIAS(cudaGetDriverEntryPoint, _ptsz);

API cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                     unsigned long long flags, int *found) {
    (void)version;
    return cudaGetDriverEntryPoint(name, function, flags, found);
}
ALIAS(cudaGetDriverEntryPointByVersion, _ptsz);
