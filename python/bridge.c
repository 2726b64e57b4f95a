/* What Python calls through ctypes, which releases the GIL meanwhile: the POSIX host, with inputs
 * from memory, built-in devices kept open, and Ctrl-C. */
#include "bridge.h"

#include "host/host.h"

#include <stdlib.h>

enum { KEPT_DEVICES = 64, LONGEST_KEPT_NAME = 63 };

/* From Python's stable ABI, so that one build serves every version and needs no headers. */
extern int PyGILState_Ensure(void), PyErr_CheckSignals(void);
extern void PyGILState_Release(int state);
extern void PyErr_Fetch(void **type, void **value, void **traceback);
extern void PyErr_Restore(void *type, void *value, void *traceback);

typedef struct python_host {
    cli_host host; /* first, so that one context serves both */
    const bridge_bytes *inputs;
    size_t input_count;
    pthread_t caller;
    bridge_outcome *outcome;
} python_host;

static roof_status open_input(void *context, const char *path, roof_input **input,
                              roof_error *error) {
    const python_host *python = context;
    for (size_t i = 0; i < python->input_count; i++)
        if (strcmp(python->inputs[i].name, path) == 0)
            return roof_input_from_memory(path, python->inputs[i].data, python->inputs[i].size,
                                          input, error);
    return cli_open(context, path, input, error);
}

static void tell(void *context, const char *line) {
    bridge_outcome *outcome = ((python_host *)context)->outcome;
    size_t length = outcome->remarks ? strlen(outcome->remarks) : 0;
    char *remarks = realloc(outcome->remarks, length + strlen(line) + 2);
    if (remarks) {
        snprintf(remarks + length, strlen(line) + 2, "%s\n", line);
        outcome->remarks = remarks;
    }
}

/* Python runs its signal handlers only when asked. What one raises is kept for bridge_raise(). */
static int32_t check_signals(void *context, const char *task, double share) {
    python_host *python = context;
    void **raised = python->outcome->raised;
    (void)task, (void)share;
    if (!pthread_equal(pthread_self(), python->caller))
        return 0;
    int state = PyGILState_Ensure();
    if (!raised[0] && PyErr_CheckSignals() != 0)
        PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    PyGILState_Release(state);
    return raised[0] != NULL;
}

/* Reading a device takes longer than most answers. Only built-in ones are kept, as files change. */
static const roof_device *kept_device(void *context, const char *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        char name[LONGEST_KEPT_NAME + 1];
        roof_device *device;
    } kept[KEPT_DEVICES];
    (void)context;
    if (strlen(name) > LONGEST_KEPT_NAME || strpbrk(name, "./"))
        return NULL;
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < KEPT_DEVICES && kept[i].device && strcmp(kept[i].name, name) != 0)
        i++;
    if (i < KEPT_DEVICES && !kept[i].device) {
        memcpy(kept[i].name, name, strlen(name) + 1);
        roof_device_open(name, &kept[i].device, NULL);
    }
    const roof_device *device = i < KEPT_DEVICES ? kept[i].device : NULL;
    pthread_mutex_unlock(&lock);
    return device;
}

roof_status bridge_command(const char *installed_at, const char *const *words, size_t word_count,
                           const bridge_bytes *inputs, size_t input_count,
                           bridge_outcome *outcome) {
    python_host python = {
        .inputs = inputs, .input_count = input_count, .caller = pthread_self(), .outcome = outcome};
    roof_host host = cli_host_open(&python.host);
    python.host.installed_at = installed_at;
    host.open = open_input;
    host.tell = tell;
    host.progress = check_signals;
    if (!host.device_path || !*host.device_path)
        host.kept_device = kept_device;
    roof_status status = roof_command(&host, words, word_count, &outcome->report, &outcome->error);
    cli_host_close(&python.host);
    return status;
}

void bridge_raise(bridge_outcome *outcome) {
    PyErr_Restore(outcome->raised[0], outcome->raised[1], outcome->raised[2]);
}

void bridge_free(void *memory) {
    free(memory);
}

roof_status bridge_blocks_per_sm(const char *name, const bridge_batch *batch, int32_t *blocks,
                                 roof_error *error) {
    const char *folders = getenv("ROOFCALC_DEVICE_PATH");
    const roof_device *kept = folders && *folders ? NULL : kept_device(NULL, name);
    roof_device *opened = NULL;
    roof_status status = kept ? ROOF_OK : roof_device_search(name, folders, &opened, error);
    if (status == ROOF_OK)
        status = bridge_run_batch(kept ? kept : opened, batch, blocks, error);
    roof_device_free(opened);
    return status;
}

/* GSL's own handler of a BLAS argument error is built for programs, and cannot go into a shared
 * library. The library passes no such argument. */
void bridge_blas_error(void) __asm__("__wrap_cblas_xerbla");
void bridge_blas_error(void) {
    abort();
}
