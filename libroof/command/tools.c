/* NVIDIA's tools, which the host runs. */
#include "command/call.h"
#include "input/input.h"

enum { QUOTED_BYTES = 700 };

bool rf_cmd_has_tool(const rf_cmd_call *call, const char *program) {
    const roof_host *host = call->host;
    return host->has_tool && host->scratch && host->run_tool &&
           host->has_tool(host->context, program);
}

const char *rf_cmd_as_operand(rf_cmd_call *call, const char *path) {
    return path[0] == '-' || path[0] == '@' ? rf_cmd_printf(call, "./%s", path) : path;
}

const char *rf_cmd_scratch_file(rf_cmd_call *call, const char *name, rf_str content) {
    const roof_host *host = call->host;
    const char *path = NULL;
    if (!host->scratch)
        rf_cmd_fail(call, "temporary files cannot be made here");
    else if (rf_cmd_status(call) == ROOF_OK)
        host->scratch(host->context, name, content.data, content.length, &path, rf_cmd_error(call));
    return rf_cmd_status(call) == ROOF_OK ? path : NULL;
}

const char *rf_cmd_scratch_path(rf_cmd_call *call, const char *name) {
    return rf_cmd_scratch_file(call, name, (rf_str){0});
}

static void fail_quoting(rf_cmd_call *call, const char *program, rf_str output) {
    rf_str tail = output, cut_line;
    while (tail.length && tail.data[tail.length - 1] == '\n')
        tail.length--;
    if (tail.length > QUOTED_BYTES) {
        tail = rf_str_skip(tail, tail.length - QUOTED_BYTES);
        if (rf_str_contains(tail, "\n"))
            rf_str_split(&tail, '\n', &cut_line);
    }
    rf_cmd_fail(call, "%s failed%s%.*s", program, tail.length ? ":\n" : "", RF_STR_ARGS(tail));
}

const roof_input *rf_cmd_run(rf_cmd_call *call, const char *const *argv, const char *name,
                             bool optional) {
    const roof_host *host = call->host;
    if (!host->run_tool && !optional)
        rf_cmd_fail(call, "%s cannot be run here", argv[0]);
    if (!host->run_tool || rf_cmd_status(call) != ROOF_OK)
        return NULL;
    roof_input *output = NULL;
    int32_t exit_status = 0;
    roof_error error;
    roof_status status = host->run_tool(host->context, argv, name, &output, &exit_status, &error);
    if (status != ROOF_OK &&
        (!optional || status == ROOF_ERROR_CANCELLED || status == ROOF_ERROR_MEMORY))
        *rf_cmd_error(call) = error;
    const roof_input *owned = rf_cmd_own_input(call, output);
    if (owned && exit_status && !optional)
        fail_quoting(call, argv[0], owned->text);
    return exit_status ? NULL : owned;
}
