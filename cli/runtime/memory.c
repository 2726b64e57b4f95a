/* Allocation. Device memory is mapped but not reserved, so it costs nothing until it is written. */
#include "runtime.h"

#include <sys/mman.h>

enum { PITCH = 512 };

/* One byte more keeps a pointer to the end of a buffer out of the next. */
int allocate(const char *function, void **pointer, size_t bytes, rf_memory_kind kind, handle stream,
             const char *symbol) {
    enter();
    if (!pointer)
        return leave(RF_CUDA_INVALID_VALUE);
    *pointer = NULL;
    if (bytes == 0)
        return leave(0);
    /* Pinned pages are present from the start, so their first use takes the host no time. */
    int flags =
        MAP_PRIVATE | MAP_ANONYMOUS | (kind == RF_MEMORY_PINNED ? MAP_POPULATE : MAP_NORESERVE);
    void *memory = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, flags, -1, 0);
    uintptr_t address = memory == MAP_FAILED ? 0 : (uintptr_t)memory;
    int status = ASK(function, RF_ASK_ALLOCATE, stream, {address, bytes, kind}, symbol,
                     symbol ? strlen(symbol) : 0);
    if (status == 0)
        *pointer = memory;
    else if (address)
        munmap(memory, bytes + 1);
    return leave(status);
}

int release(const char *function, void *pointer, rf_memory_kind kind, handle stream) {
    exchange call = {function, RF_ASK_FREE, stream, {(uintptr_t)pointer, kind}};
    enter();
    int status = ask(&call);
    if (status == 0 && call.reply.values[0] > 0 && kind != RF_MEMORY_REGISTERED)
        munmap(pointer, call.reply.values[0] + 1);
    return leave(status);
}

API cudaMalloc(void **pointer, size_t bytes) {
    return allocate(__func__, pointer, bytes, RF_MEMORY_DEVICE, 0, NULL);
}

API cudaMallocManaged(void **pointer, size_t bytes) {
    return allocate(__func__, pointer, bytes, RF_MEMORY_MANAGED, 0, NULL);
}

API cudaMallocHost(void **pointer, size_t bytes) {
    return allocate(__func__, pointer, bytes, RF_MEMORY_PINNED, 0, NULL);
}

API cudaHostAlloc(void **pointer, size_t bytes) {
    return allocate(__func__, pointer, bytes, RF_MEMORY_PINNED, 0, NULL);
}

API cudaMallocAsync(void **pointer, size_t bytes, handle stream) {
    return allocate(__func__, pointer, bytes, RF_MEMORY_POOLED, stream, NULL);
}
ALIAS(cudaMallocAsync, _ptsz);

API cudaMallocFromPoolAsync(void **pointer, size_t bytes, handle pool, handle stream) {
    (void)pool;
    return allocate(__func__, pointer, bytes, RF_MEMORY_POOLED, stream, NULL);
}
ALIAS(cudaMallocFromPoolAsync, _ptsz);

API cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    *pitch = (width + PITCH - 1) / PITCH * PITCH;
    return allocate(__func__, pointer, *pitch * height, RF_MEMORY_DEVICE, 0, NULL);
}

API cudaMalloc3D(pitched *result, extent size) {
    *result = (pitched){NULL, (size.width + PITCH - 1) / PITCH * PITCH, size.width, size.height};
    return allocate(__func__, (void **)&result->start, result->pitch * size.height * size.depth,
                    RF_MEMORY_DEVICE, 0, NULL);
}

API cudaHostRegister(void *pointer, size_t bytes) {
    return ASK(__func__, RF_ASK_ALLOCATE, 0, {(uintptr_t)pointer, bytes, RF_MEMORY_REGISTERED});
}

API cudaFree(void *pointer) {
    return release(__func__, pointer, RF_MEMORY_DEVICE, 0);
}

API cudaFreeHost(void *pointer) {
    return release(__func__, pointer, RF_MEMORY_PINNED, 0);
}

API cudaFreeAsync(void *pointer, handle stream) {
    return release(__func__, pointer, RF_MEMORY_POOLED, stream);
}
ALIAS(cudaFreeAsync, _ptsz);

API cudaHostUnregister(void *pointer) {
    return release(__func__, pointer, RF_MEMORY_REGISTERED, 0);
}

API cudaHostGetDevicePointer(void **device, void *host) {
    *device = host;
    return 0;
}

typedef struct pointer_attributes {
    int type, device; /* the first kinds of rf_memory_kind are those of cudaMemoryType */
    void *on_device, *on_host;
} pointer_attributes;

API cudaPointerGetAttributes(pointer_attributes *attributes, void *pointer) {
    exchange call = {NULL, RF_ASK_POINTER, 0, {(uintptr_t)pointer}};
    int status = ask(&call), kind = (int)call.reply.values[0];
    kind = kind == RF_MEMORY_REGISTERED ? RF_MEMORY_PINNED
           : kind > RF_MEMORY_MANAGED   ? RF_MEMORY_DEVICE
                                        : kind;
    *attributes = (pointer_attributes){kind, 0, kind == RF_MEMORY_PAGEABLE ? NULL : pointer,
                                       kind == RF_MEMORY_DEVICE ? NULL : pointer};
    return status;
}

typedef struct location {
    int type, id; /* type 1 is a device */
} location;

API cudaMemPrefetchAsync_v2(void *pointer, size_t bytes, location to, handle flags, handle stream) {
    (void)flags;
    return ASK("cudaMemPrefetchAsync", RF_ASK_PREFETCH, stream,
               {(uintptr_t)pointer, bytes, to.type != 1});
}
ALIAS(cudaMemPrefetchAsync_v2, _ptsz);

/* Before CUDA 13 it takes a device's number, which is negative for the host, and no flags. */
API cudaMemPrefetchAsync(void *pointer, size_t bytes, location to, handle flags, handle stream) {
    if (runtime_major < 13)
        return cudaMemPrefetchAsync_v2(pointer, bytes, (location){to.type >= 0}, 0, flags);
    return cudaMemPrefetchAsync_v2(pointer, bytes, to, flags, stream);
}
ALIAS(cudaMemPrefetchAsync, _ptsz);

API cudaMemPoolCreate(handle *pool) {
    *pool = new_handle();
    return 0;
}

API cudaDeviceGetDefaultMemPool(handle *pool) {
    *pool = 1;
    return 0;
}

API cudaDeviceGetMemPool(handle *pool) {
    return cudaDeviceGetDefaultMemPool(pool);
}

IGNORED(cudaDeviceSetMemPool)
IGNORED(cudaMemPoolDestroy)
IGNORED(cudaMemPoolSetAttribute)
IGNORED(cudaMemPoolSetAccess)
IGNORED(cudaMemPoolTrimTo)
IGNORED(cudaMemAdvise)
ALIAS(cudaMemAdvise, _v2);
IGNORED(cudaStreamAttachMemAsync)
ALIAS(cudaStreamAttachMemAsync, _ptsz);
