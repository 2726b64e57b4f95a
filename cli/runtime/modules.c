/* The kernels and variables that nvcc's start-up code registers. */
#include "runtime.h"

#include <dlfcn.h>
#include <search.h>

typedef struct variable {
    const void *key; /* the host's copy */
    char *address;
    size_t bytes;
    const char *symbol, *path; /* the second is NULL once it has its first value */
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

/* Asks about a symbol of a file. */
static bool ask_by_name(const char *symbol, const char *path, exchange *call) {
    size_t length = strlen(symbol) + 1, size = length + strlen(path) + 1;
    char *names = malloc(size);
    if (!names)
        return false;
    memcpy(names, symbol, length);
    memcpy(names + length, path, size - length);
    call->payload = names;
    call->size = size;
    int status = ask(call);
    free(names);
    return status == 0;
}

/* Only the device's code holds the value that a variable is declared with. */
static void initialise(variable *v) {
    for (size_t at = 0; v->address && v->path && at < v->bytes; at += RF_MOST_VALUE_BYTES) {
        exchange call = {NULL, RF_ASK_FIRST_VALUE, 0, {at}};
        if (!ask_by_name(v->symbol, v->path, &call) || call.answer_size == 0 ||
            call.answer_size > v->bytes - at)
            break;
        memcpy(v->address + at, call.answer, call.answer_size);
    }
    v->path = NULL;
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

/* The host reads a managed variable without a call, so that cannot wait for its first value. */
static void *add_variable(variable v, rf_memory_kind kind) {
    void *address = NULL;
    enter();
    allocate(NULL, &address, v.bytes, kind, 0, v.symbol);
    v.key = v.key ? v.key : address;
    v.address = address;
    if (kind == RF_MEMORY_MANAGED)
        initialise(&v);
    keep(&variables, &v, sizeof v);
    leave(0);
    return address;
}

EXPORTED void __cudaRegisterVar(const char *path, const void *host, const char *unused,
                                const char *symbol, int external, size_t bytes) {
    (void)unused;
    if (!external)
        add_variable((variable){host, NULL, bytes, symbol, path}, RF_MEMORY_VARIABLE);
}

EXPORTED void __cudaRegisterManagedVar(const char *path, void **host, const char *unused,
                                       const char *symbol, int external, size_t bytes) {
    (void)unused;
    if (!external)
        *host = add_variable((variable){NULL, NULL, bytes, symbol, path}, RF_MEMORY_MANAGED);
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
    exchange call = {NULL, RF_ASK_KERNEL};
    if (ask_by_name(found->symbol, found->path, &call) &&
        (found->places = malloc(call.answer_size + 1))) {
        memcpy(found->places, call.answer, call.answer_size);
        found->place_count = call.answer_size / sizeof *found->places;
        found->index = call.reply.values[0];
    }
}

const kernel *find_kernel(const void *function) {
    kernel *found = look_up(&kernels, function);
    if (found && !found->places)
        introduce(found);
    return found && found->places ? found : NULL;
}

int find_variable(const void *symbol, size_t offset, size_t bytes, char **address) {
    enter();
    variable *found = look_up(&variables, symbol);
    if (!found || !found->address)
        return leave(RF_CUDA_INVALID_SYMBOL);
    if (offset > found->bytes || bytes > found->bytes - offset)
        return leave(RF_CUDA_INVALID_VALUE);
    initialise(found);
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
