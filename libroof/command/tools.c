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

/* Whole lines from the first that speaks of an error, which causes the rest; or else the last. */
static rf_str quoted_part(rf_str output) {
    size_t start = rf_str_find(output, "error");
    if (output.length <= QUOTED_BYTES)
        return output;
    if (start == RF_NOT_FOUND) {
        rf_str tail = rf_str_skip(output, output.length - QUOTED_BYTES);
        size_t first_end = rf_str_find(tail, "\n");
        return first_end == RF_NOT_FOUND ? tail : rf_str_skip(tail, first_end + 1);
    }
    while (start && output.data[start - 1] != '\n')
        start--;
    rf_str rest = rf_str_skip(output, start), part = rf_str_head(rest, QUOTED_BYTES);
    while (part.length && part.length < rest.length && rest.data[part.length] != '\n')
        part.length--;
    return part.length ? part : rf_str_head(rest, QUOTED_BYTES);
}

static void fail_quoting(rf_cmd_call *call, const char *program, rf_str output) {
    while (output.length && output.data[output.length - 1] == '\n')
        output.length--;
    rf_str part = quoted_part(output);
    rf_cmd_fail(call, "%s failed%s%.*s", program, part.length ? ":\n" : "", RF_STR_ARGS(part));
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
