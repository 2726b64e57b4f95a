/* What the stand-in CUDA runtime and the simulation say to each other. They run on one machine, so
 * a message is a struct followed by its payload, and each call waits for its reply. */
#ifndef RF_DRYRUN_PROTOCOL_H
#define RF_DRYRUN_PROTOCOL_H

#include <stdint.h>

/* Each comment gives the message's `values` and payload and, after the arrow, the reply's. */
typedef enum rf_ask {
    RF_ASK_NOTHING,       /* a call that only takes its place in the timeline */
    RF_ASK_UNSERVED,      /* a call that the stand-in does not serve */
    RF_ASK_DEVICE,        /* -> total bytes, free bytes; an rf_device_message */
    RF_ASK_RESET,         /* frees everything */
    RF_ASK_ALLOCATE,      /* address, bytes, rf_memory_kind; a variable's symbol */
    RF_ASK_FREE,          /* address, the rf_memory_kind that the function is for -> bytes */
    RF_ASK_POINTER,       /* address -> rf_memory_kind */
    RF_ASK_COPY,          /* to, from, bytes, the span at each end, whether asynchronous, the
                           * cudaMemcpyKind, nanoseconds of page faults -> whether the bytes are worth moving
                           */
    RF_ASK_SET,           /* address, bytes, their span -> whether it is device memory */
    RF_ASK_PREFETCH,      /* address, bytes, whether to the host */
    RF_ASK_TENSOR_MAP,    /* address, rank; five each of sizes, strides and box -> ; the map */
    RF_ASK_KERNEL,        /* its symbol and its file's path -> index; rf_parameter_place for each */
    RF_ASK_ATTRIBUTES,    /* kernel -> ; an rf_kernel_attributes */
    RF_ASK_SET_ATTRIBUTE, /* kernel, cudaFuncAttribute, value */
    RF_ASK_OCCUPANCY,     /* kernel, threads, dynamic shared bytes -> blocks per SM */
    RF_ASK_LAUNCH,        /* kernel, grid x y z, block x y z, dynamic shared bytes, whether
                           * cooperative, the caller's offset in its file; the parameters */
    RF_ASK_NEW_STREAM,    /* whether it is independent of the default stream */
    RF_ASK_SYNC_DEVICE,
    RF_ASK_SYNC_STREAM, /* whether only to ask */
    RF_ASK_RECORD,      /* event */
    RF_ASK_WAIT,        /* event */
    RF_ASK_SYNC_EVENT,  /* event, whether only to ask */
    RF_ASK_ELAPSED,     /* two events -> nanoseconds */
    RF_ASK_BEGIN_CAPTURE,
    RF_ASK_END_CAPTURE,  /* -> graph */
    RF_ASK_CAPTURING,    /* -> graph, or 0 */
    RF_ASK_LAUNCH_GRAPH, /* graph */
    RF_ASK_TEXTURE,      /* address, three sizes, channels, the bytes of each, pitch, and whether it
                          * is normalized, wraps and is filtered */
    RF_ASK_FIRST_VALUE,  /* offset; a variable's symbol and its file's path -> ; the bytes from
                            there, up to RF_MOST_VALUE_BYTES */
    RF_ASK_COUNT
} rf_ask;

typedef enum rf_memory_kind {
    RF_MEMORY_PAGEABLE, /* anything that CUDA was not told of */
    RF_MEMORY_PINNED,
    RF_MEMORY_DEVICE,
    RF_MEMORY_MANAGED,
    RF_MEMORY_POOLED, /* of cudaMallocAsync */
    RF_MEMORY_VARIABLE,
    RF_MEMORY_REGISTERED,
    RF_MEMORY_KIND_COUNT
} rf_memory_kind;

/* Values of cudaError_t. */
enum {
    RF_CUDA_INVALID_VALUE = 1,
    RF_CUDA_OUT_OF_MEMORY = 2,
    RF_CUDA_NOT_INITIALISED = 3,
    RF_CUDA_INVALID_CONFIGURATION = 9,
    RF_CUDA_INVALID_SYMBOL = 13,
    RF_CUDA_INVALID_FUNCTION = 98,
    RF_CUDA_INVALID_DEVICE = 101,
    RF_CUDA_INVALID_HANDLE = 400,
    RF_CUDA_ILLEGAL_STATE = 401,
    RF_CUDA_NOT_READY = 600,
    RF_CUDA_OUT_OF_RESOURCES = 701,
    RF_CUDA_GRID_TOO_LARGE = 720,
    RF_CUDA_NOT_WHILE_CAPTURING = 900,
};

enum { RF_ATTRIBUTE_COUNT = 160, RF_MOST_PARAMETER_BYTES = 32768, RF_MOST_VALUE_BYTES = 65536 };

typedef struct rf_call_message {
    uint32_t ask, thread;
    int64_t time;    /* nanoseconds on the simulated clock */
    uint64_t stream; /* its handle; 0 for the default stream */
    uint64_t values[10];
    char function[64]; /* as the program called it; empty for the stand-in's own questions */
} rf_call_message;

typedef struct rf_reply_message {
    int64_t time; /* at which the call returns */
    uint64_t values[2];
    int64_t status; /* a cudaError_t */
} rf_reply_message;

typedef struct rf_device_message {
    char name[256];
    int32_t attributes[RF_ATTRIBUTE_COUNT]; /* by cudaDeviceAttr */
} rf_device_message;

typedef struct rf_parameter_place {
    uint32_t offset, bytes;
} rf_parameter_place;

/* The start of cudaFuncAttributes. */
typedef struct rf_kernel_attributes {
    uint64_t static_shared, constant_bytes, local_bytes;
    int32_t most_threads, registers, ptx_version, binary_version, caches_in_l1;
    int32_t most_dynamic_shared, carveout, clusters[7];
} rf_kernel_attributes;

#endif
