/* A call's failure, and what it owns. */
#include "command/call.h"

#include "base/number.h"
#include "base/utf8.h"

struct rf_cmd_owned {
    void *object;
    void (*release)(void *);
    struct rf_cmd_owned *next;
};

roof_status rf_cmd_status(const rf_cmd_call *call) {
    return call->error.status;
}

roof_error *rf_cmd_error(rf_cmd_call *call) {
    return rf_cmd_status(call) == ROOF_OK ? &call->error : &call->later_error;
}

const roof_host *rf_cmd_host(const rf_cmd_call *call) {
    return call->host;
}

rf_progress rf_cmd_progress(const rf_cmd_call *call) {
    return (rf_progress){call->host->progress, call->host->context};
}

roof_status rf_cmd_fail(rf_cmd_call *call, const char *format, ...) {
    char message[sizeof call->error.message + RF_UTF8_MAX];
    va_list arguments;
    va_start(arguments, format);
    rf_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    rf_error_set(rf_cmd_error(call), ROOF_ERROR_INPUT, NULL, 0, "%s", message);
    return rf_cmd_status(call);
}

void rf_cmd_blame(rf_cmd_call *call, const char *option) {
    rf_error_prefix(&call->error, "--%s", option);
}

static void check_memory(rf_cmd_call *call) {
    if (call->arena.failed)
        (void)rf_fail_memory(rf_cmd_error(call));
}

void *rf_cmd_alloc(rf_cmd_call *call, size_t count, size_t size) {
    void *memory = rf_arena_alloc(&call->arena, count ? count : 1, size);
    check_memory(call);
    return memory;
}

void *rf_cmd_own(rf_cmd_call *call, void *object, void (*release)(void *)) {
    struct rf_cmd_owned *owned = object ? rf_cmd_alloc(call, 1, sizeof *owned) : NULL;
    if (owned) {
        *owned = (struct rf_cmd_owned){object, release, call->owned};
        call->owned = owned;
        return object;
    }
    if (object)
        release(object);
    return NULL;
}

const char *rf_cmd_printf(rf_cmd_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = rf_arena_vprintf(&call->arena, format, arguments);
    va_end(arguments);
    check_memory(call);
    return text;
}

void rf_cmd_tell_after(rf_cmd_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = rf_arena_vprintf(&call->arena, format, arguments);
    va_end(arguments);
    check_memory(call);
    call->closing_remarks =
        call->closing_remarks ? rf_cmd_printf(call, "%s\n%s", call->closing_remarks, line) : line;
}

void rf_cmd_tell(rf_cmd_call *call, const char *text) {
    char *line = call->host->tell ? rf_cmd_alloc(call, strlen(text) + 1, 1) : NULL;
    if (!line)
        return;
    /* File names and other programs' output must not steer a terminal. */
    rf_copy_printable(line, strlen(text) + 1, text);
    call->host->tell(call->host->context, line);
}

void rf_cmd_release(rf_cmd_call *call) {
    for (struct rf_cmd_owned *owned = call->owned; owned; owned = owned->next)
        owned->release(owned->object);
    free(call->inputs.items);
    free(call->outputs.items);
    rf_arena_free(&call->arena);
}
