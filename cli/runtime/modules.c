/* The kernels and variables that nvcc's start-up code registers. */
#include "runtime.h"

#include <dlfcn.h>
#include <search.h>

typedef struct variable {
    const void *key; /* the host's copy */
    char *address;
    size_t bytes;
} variable;

static void *kernels, *variables; /* trees, by key */

static int by_key(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static void keep(void **tree, const void *item, size_t size) {
    void *copy = malloc(size);
    void **node = copy ? tsearch(memcpy(copy, item, size), tree, by_key) : NULL;
    if (node && *node != copy)
        memcpy(*node, item, size);
    if (!node || *node != copy)
        free(copy);
}

static void *look_up(void *const *tree, const void *key) {
    void **node = tfind((const void *)&key, tree, by_key);
    return node ? *node : NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names. */

/* The handle is the path of the file that holds the code. */
EXPORTED char *__cudaRegisterFatBinary(const void *wrapper) {
    static const void *last_file;
    static char *path;
    Dl_info info = {0};
    enter();
    if (dladdr(wrapper, &info) && info.dli_fbase != last_file) {
        redirect_imports(); /* it may have come by dlopen() */
        path = strchr(info.dli_fname, '/') ? realpath(info.dli_fname, NULL) : NULL;
        path = path ? path : realpath("/proc/self/exe", NULL);
        last_file = info.dli_fbase;
    }
    char *result = path;
    leave(0);
    return result;
}

IGNORED(__cudaRegisterFatBinaryEnd)
IGNORED(__cudaUnregisterFatBinary)
IGNORED(__cudaRegisterHostVar)
IGNORED(__cudaRegisterUnifiedTable)

EXPORTED char __cudaInitModule(void) {
    return 1;
}

EXPORTED void __cudaRegisterFunction(const char *path, const void *function, const char *unused,
                                     const char *symbol) {
    (void)unused;
    enter();
    keep(&kernels, &(kernel){function, symbol, path ? path : ""}, sizeof(kernel));
    leave(0);
}

static void *add_variable(const void *key, const char *symbol, size_t bytes, rf_memory_kind kind) {
    void *address = NULL;
    enter();
    allocate(NULL, &address, bytes, kind, 0, symbol);
    keep(&variables, &(variable){key ? key : address, address, bytes}, sizeof(variable));
    leave(0);
    return address;
}

EXPORTED void __cudaRegisterVar(const char *path, const void *host, const char *unused,
                                const char *symbol, int external, size_t bytes) {
    (void)path, (void)unused;
    if (!external)
        add_variable(host, symbol, bytes, RF_MEMORY_VARIABLE);
}

EXPORTED void __cudaRegisterManagedVar(const char *path, void **host, const char *unused,
                                       const char *symbol, int external, size_t bytes) {
    (void)path, (void)unused;
    if (!external)
        *host = add_variable(NULL, symbol, bytes, RF_MEMORY_MANAGED);
}

/* A cudaKernel_t is the host's function here. */
API __cudaGetKernel(const void **result, const void *function) {
    *result = function;
    return 0;
}

/* NOLINTEND(bugprone-reserved-identifier) */

API cudaGetKernel(const void **result, const void *function) {
    return __cudaGetKernel(result, function);
}

static void introduce(kernel *found) {
    size_t symbol = strlen(found->symbol) + 1, size = symbol + strlen(found->path) + 1;
    char *names = malloc(size);
    if (!names)
        return;
    memcpy(names, found->symbol, symbol);
    memcpy(names + symbol, found->path, size - symbol);
    exchange call = {NULL, RF_ASK_KERNEL, .payload = names, .size = size};
    if (ask(&call) == 0 && (found->places = malloc(call.answer_size + 1))) {
        memcpy(found->places, call.answer, call.answer_size);
        found->place_count = call.answer_size / sizeof *found->places;
        found->index = call.reply.values[0];
    }
    free(names);
}

const kernel *find_kernel(const void *function) {
    kernel *found = look_up(&kernels, function);
    if (found && !found->places)
        introduce(found);
    return found && found->places ? found : NULL;
}

int find_variable(const void *symbol, size_t offset, size_t bytes, char **address) {
    enter();
    const variable *found = look_up(&variables, symbol);
    if (!found || !found->address)
        return leave(RF_CUDA_INVALID_SYMBOL);
    if (offset > found->bytes || bytes > found->bytes - offset)
        return leave(RF_CUDA_INVALID_VALUE);
    *address = found->address + offset;
    return leave(0);
}

API cudaGetSymbolAddress(char **address, const void *symbol) {
    return find_variable(symbol, 0, 0, address);
}

API cudaGetSymbolSize(size_t *bytes, const void *symbol) {
    enter();
    const variable *found = look_up(&variables, symbol);
    *bytes = found ? found->bytes : 0;
    return leave(found ? 0 : RF_CUDA_INVALID_SYMBOL);
}
