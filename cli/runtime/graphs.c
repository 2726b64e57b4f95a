/* Graphs. One that is built node by node is captured when it is instantiated, with a stream for
 * each chain of nodes, so the simulation knows only one kind. */
#include "runtime.h"

/* In the handle of a node or of a built graph. A captured graph's is the simulation's number. */
static const handle BUILT = (handle)1 << 62;

typedef struct node node;
struct node {
    int (*submit)(const node *self, handle stream); /* NULL if it does no work */
    union {
        kernel_node kernel;
        box_copy copy;
        memset_node set;
    };
    const void *caller;
    handle next, last; /* a graph is an empty node, and the head of a list of its others */
    handle *dependencies;
    size_t dependency_count;

    /* Of the latest capture that reached it. */
    handle capture, event;
    handle stream; /* 0 once a node that depends on it has gone on in it */
};

static node *nodes;
static size_t node_count;

/* NULL for any other handle, such as one that a function which is not served left unset. */
static node *node_of(handle h) {
    return h >= BUILT && h - BUILT < node_count ? &nodes[h - BUILT] : NULL;
}

/* Makes room for one more. The capacity is the next power of two. */
static void *grown(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : realloc(items, (count ? 2 * count : 1) * size);
}

static int depend(node *later, handle earlier) {
    handle *list = grown(later->dependencies, later->dependency_count, sizeof *list);
    if (!list)
        return RF_CUDA_OUT_OF_MEMORY;
    list[later->dependency_count++] = earlier;
    later->dependencies = list;
    return 0;
}

static int append(handle *added, node item) {
    node *list = grown(nodes, node_count, sizeof *list);
    if (!list)
        return RF_CUDA_OUT_OF_MEMORY;
    nodes = list;
    *added = item.last = BUILT + node_count;
    nodes[node_count++] = item;
    return 0;
}

API cudaGraphCreate(handle *graph) {
    enter();
    return leave(append(graph, (node){0}));
}

/* A graph that was captured takes no more nodes. */
static int add(const char *function, handle *added, handle graph, const handle *dependencies,
               size_t count, node item) {
    enter();
    if (!node_of(graph))
        return leave(ASK(function, RF_ASK_UNSERVED));
    int status = append(added, item);
    if (status == 0)
        node_of(graph)->last = node_of(node_of(graph)->last)->next = *added;
    for (size_t i = 0; status == 0 && i < count; i++)
        status = depend(node_of(*added), dependencies[i]);
    return leave(status);
}

static int submit_kernel(const node *self, handle stream) {
    return launch_node(&self->kernel, stream, self->caller);
}

static int submit_copy(const node *self, handle stream) {
    return copy_3d(NULL, &self->copy, stream);
}

static int submit_set(const node *self, handle stream) {
    return set_node(&self->set, stream);
}

/* The program may reuse its arguments at once, so the node gets a copy after the list of them. */
static int keep_arguments(kernel_node *launch) {
    const kernel *k = find_kernel(launch->function);
    if (!k || (!launch->arguments && k->place_count > 0))
        return k ? RF_CUDA_INVALID_VALUE : RF_CUDA_INVALID_FUNCTION;
    size_t count = k->place_count;
    size_t bytes = count > 0 ? k->places[count - 1].offset + k->places[count - 1].bytes : 0;
    void **list = malloc(count * sizeof *list + bytes + 1);
    for (size_t i = 0; list && i < count; i++)
        list[i] = memcpy((char *)(list + count) + k->places[i].offset, launch->arguments[i],
                         k->places[i].bytes);
    launch->arguments = list;
    return list ? 0 : RF_CUDA_OUT_OF_MEMORY;
}

API cudaGraphAddKernelNode(handle *added, handle graph, const handle *dependencies, size_t count,
                           const kernel_node *launch) {
    node item = {submit_kernel, {.kernel = *launch}, __builtin_return_address(0)};
    enter();
    int status = keep_arguments(&item.kernel);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): nodes last as long as the program. */
    return leave(status ? status : add(__func__, added, graph, dependencies, count, item));
}

API cudaGraphAddMemcpyNode(handle *added, handle graph, const handle *dependencies, size_t count,
                           const box_copy *box) {
    return add(__func__, added, graph, dependencies, count, (node){submit_copy, {.copy = *box}});
}

API cudaGraphAddMemcpyNode1D(handle *added, handle graph, const handle *dependencies, size_t count,
                             void *to, void *from, size_t bytes, int kind) {
    box_copy box = {{.memory = {from}}, {.memory = {to}}, {bytes, 1, 1}, kind};
    return add(__func__, added, graph, dependencies, count, (node){submit_copy, {.copy = box}});
}

API cudaGraphAddMemsetNode(handle *added, handle graph, const handle *dependencies, size_t count,
                           const memset_node *set) {
    return add(__func__, added, graph, dependencies, count, (node){submit_set, {.set = *set}});
}

API cudaGraphAddEmptyNode(handle *added, handle graph, const handle *dependencies, size_t count) {
    return add(__func__, added, graph, dependencies, count, (node){0});
}

/* cudaMemAllocNodeParams */
typedef struct allocation_node {
    char pool_and_access[104];
    size_t bytes;
    void *address;
} allocation_node;

/* As in a capture, the memory is taken at once and stays for the graph's launches. */
API cudaGraphAddMemAllocNode(handle *added, handle graph, const handle *dependencies, size_t count,
                             allocation_node *memory) {
    int status = allocate(__func__, &memory->address, memory->bytes, RF_MEMORY_POOLED, 0, NULL);
    return status ? status : add(__func__, added, graph, dependencies, count, (node){0});
}

API cudaGraphAddMemFreeNode(handle *added, handle graph, const handle *dependencies, size_t count) {
    return add(__func__, added, graph, dependencies, count, (node){0});
}

API cudaGraphAddDependencies_v2(handle graph, const handle *from, const handle *to,
                                const void *edges, size_t count) {
    (void)edges;
    enter();
    int status = node_of(graph) ? 0 : ASK("cudaGraphAddDependencies", RF_ASK_UNSERVED);
    for (size_t i = 0; status == 0 && i < count; i++)
        status = node_of(to[i]) ? depend(node_of(to[i]), from[i]) : 0;
    return leave(status);
}

/* CUDA 13 put the edges' data before the count. */
API cudaGraphAddDependencies(handle graph, const handle *from, const handle *to, size_t count,
                             size_t count_from_13) {
    return cudaGraphAddDependencies_v2(graph, from, to, NULL,
                                       runtime_major >= 13 ? count_from_13 : count);
}

/* Captures a node after those that it depends on. Waiting for the event `start` draws a stream into
 * the capture. */
static int capture_node(node *n, handle start) {
    if (n->capture == start)
        return n->event ? 0 : RF_CUDA_INVALID_VALUE; /* it depends on itself */
    n->capture = start;
    n->event = n->stream = 0;
    int status = 0;
    for (size_t i = 0; status == 0 && i < n->dependency_count; i++) {
        node *earlier = node_of(n->dependencies[i]);
        status = earlier ? capture_node(earlier, start) : 0;
        if (earlier && !n->stream) {
            n->stream = earlier->stream;
            earlier->stream = 0;
        }
    }
    if (status == 0 && !n->stream)
        status = ASK(NULL, RF_ASK_WAIT, n->stream = new_handle(), {start});
    for (size_t i = 0; status == 0 && i < n->dependency_count; i++)
        if (node_of(n->dependencies[i]))
            status = ASK(NULL, RF_ASK_WAIT, n->stream, {node_of(n->dependencies[i])->event});
    if (status == 0 && n->submit)
        status = n->submit(n, n->stream);
    return status ? status : ASK(NULL, RF_ASK_RECORD, n->stream, {n->event = new_handle()});
}

/* Gives the simulation's number for either kind of graph. */
static int capture(handle graph, handle *number) {
    enter();
    *number = graph;
    if (!node_of(graph))
        return leave(0);
    handle start = new_handle();
    exchange end = {NULL, RF_ASK_END_CAPTURE, new_handle()};
    ASK(NULL, RF_ASK_BEGIN_CAPTURE, end.stream);
    int status = ASK(NULL, RF_ASK_RECORD, end.stream, {start});
    for (node *n = node_of(node_of(graph)->next); status == 0 && n; n = node_of(n->next))
        status = capture_node(n, start);
    ask(&end);
    *number = end.reply.values[0];
    return leave(status);
}

API cudaGraphClone(handle *clone, handle graph) {
    *clone = graph;
    return 0;
}

/* An executable graph is a cell that holds its graph, so that it can be updated. */
API cudaGraphInstantiate(handle **executable, handle graph) {
    *executable = malloc(sizeof **executable);
    if (!*executable)
        return last_error = RF_CUDA_OUT_OF_MEMORY;
    int status = capture(graph, *executable);
    return status ? status : ASK(__func__, RF_ASK_NOTHING);
}
ALIAS(cudaGraphInstantiate, WithFlags);
ALIAS(cudaGraphInstantiate, WithParams);
ALIAS(cudaGraphInstantiate, WithParams_ptsz);

API cudaGraphExecUpdate(handle *executable, handle graph, int *result) {
    *result = 0;
    return capture(graph, executable);
}

API cudaGraphLaunch(const handle *executable, handle stream) {
    if (!executable)
        return last_error = RF_CUDA_INVALID_VALUE;
    return ASK(__func__, *executable ? RF_ASK_LAUNCH_GRAPH : RF_ASK_UNSERVED, stream,
               {*executable});
}
ALIAS(cudaGraphLaunch, _ptsz);

API cudaGraphExecDestroy(handle *executable) {
    free(executable);
    return 0;
}

IGNORED(cudaGraphDestroy)
IGNORED(cudaGraphUpload)
ALIAS(cudaGraphUpload, _ptsz);
