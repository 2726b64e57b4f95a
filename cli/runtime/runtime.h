/* A stand-in for the CUDA runtime, which roofcalc dry-run preloads into the user's program. It
 * keeps the program's device memory in ordinary memory, and passes each call on to the simulation.
 *
 * It declares the few types of CUDA's interface that it needs, so it builds without the toolkit. */
#ifndef CLI_RUNTIME_RUNTIME_H
#define CLI_RUNTIME_RUNTIME_H

#include "dryrun/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define EXPORTED __attribute__((visibility("default")))

/* A function of CUDA's that returns a cudaError_t. A definition may leave off parameters at the end
 * that it ignores, as the calling conventions of x86-64 and Arm allow. */
#define API EXPORTED int

/* Another name for one, as CUDA has for each version and for --default-stream per-thread. */
#define ALIAS(name, ending) EXPORTED __typeof__(name) name##ending __attribute__((alias(#name)))

/* A function that has nothing to do without a GPU. */
#define IGNORED(name) \
    API name(void) { \
        return 0; \
    }

typedef uintptr_t handle;

typedef struct dim3 {
    unsigned x, y, z;
} dim3;

typedef struct extent {
    size_t width, height, depth;
} extent;

typedef struct pitched {
    char *start;
    size_t pitch, width, height;
} pitched;

typedef struct channels {
    int x, y, z, w, kind; /* bits of each */
} channels;

typedef struct array {
    pitched memory;
    size_t element; /* bytes */
    channels format;
    extent size;
} array;

/* channel.c */

/* Between these two the simulated clock stands still, and other threads' calls wait. They nest.
 * leave() returns its status, which becomes the thread's last error. */
void enter(void);
int leave(int status);

typedef struct exchange {
    const char *function; /* NULL keeps it out of the timeline */
    rf_ask ask;
    handle stream;
    uint64_t values[10];
    const void *payload;
    size_t size;

    rf_reply_message reply;
    const void *answer; /* the reply's payload, which lasts until the outermost leave() */
    size_t answer_size;
} exchange;

/* Returns the reply's status. */
int ask(exchange *call);
#define ASK(...) ask(&(exchange){__VA_ARGS__})

handle new_handle(void);

/* clock.c */

/* Returns the simulated time. */
int64_t stop_clock(void);
void start_clock(int64_t time);

/* copies.c */

/* cudaMemcpy3DParms. Widths count elements where an array takes part, and otherwise bytes. */
typedef struct box_end {
    const array *array;
    size_t x, y, z;
    pitched memory;
} box_end;

typedef struct box_copy {
    box_end from, to;
    extent size;
    int kind;
} box_copy;

/* cudaMemsetParams */
typedef struct memset_node {
    char *to;
    size_t pitch;
    unsigned value, element; /* the second in bytes */
    size_t width, height;
} memset_node;

int copy_3d(const char *function, const box_copy *box, handle stream);
int set_node(const memset_node *set, handle stream);

/* errors.c */

extern _Thread_local int last_error;

/* imports.c: what the program's imports tell. */

extern int runtime_major;
extern bool default_stream_is_per_thread;

/* Leads each imported function of NVIDIA's that is not served to a stub that reports it. */
void redirect_imports(void);

/* The function of that name, or else a stub. */
void *function_or_stub(const char *name);

/* launch.c */

/* The start of cudaKernelNodeParams. */
typedef struct kernel_node {
    const void *function;
    dim3 grid, block;
    unsigned shared;
    void **arguments;
} kernel_node;

int launch_node(const kernel_node *node, handle stream, const void *caller);

/* memory.c */

int allocate(const char *function, void **pointer, size_t bytes, rf_memory_kind kind, handle stream,
             const char *symbol);
int release(const char *function, void *pointer, rf_memory_kind kind, handle stream);

/* modules.c */

typedef struct kernel {
    const void *key; /* the host's function */
    const char *symbol, *path;
    uint64_t index;
    rf_parameter_place *places; /* NULL until the simulation has been asked */
    size_t place_count;
} kernel;

/* The first is NULL, and the second fails, for what the program never registered. */
const kernel *find_kernel(const void *function);
int find_variable(const void *symbol, size_t offset, size_t bytes, char **address);

#endif
