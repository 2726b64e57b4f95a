#include "base/sized.h"
#include "command/call.h"
#include "command/manual/manual.h"

static void write_version(rf_buffer *out) {
    rf_buffer_printf(out, "roofcalc %s\n", roof_version());
}

/* Help is given whatever else the line says, and nothing else on it is done. */
static roof_status give_help(rf_cmd_call *call, roof_report **report) {
    RF_TRY(rf_cmd_help_report(call->command_named ? call->command : NULL,
                              rf_cmd_has(call, "version") ? write_version : NULL, report,
                              rf_cmd_error(call)));
    return rf_cmd_print(call, *report, "text");
}

static roof_status answer(rf_cmd_call *call, roof_report **report) {
    if (rf_cmd_has(call, "version") || rf_cmd_has(call, "help") ||
        (!call->command_named && !call->argument_count))
        return give_help(call, report);
    rf_cmd_needs(call, "accept-assumptions", "require");
    rf_cmd_excludes(call, "brief", "explain");
    rf_cmd_format(call);
    if (call->command->runs_program && !call->host->run_program)
        rf_cmd_fail(call, "%s runs a program, which cannot be done here; use the command line",
                    call->command->name);
    RF_TRY(rf_cmd_status(call));
    RF_TRY(call->command->run(call, report));
    RF_TRY(rf_cmd_status(call));
    return rf_cmd_deliver(call, *report);
}

roof_status roof_command(const roof_host *host, const char *const *words, size_t word_count,
                         roof_report **report, roof_error *error) {
    static const char *const NO_WORDS[] = {NULL};
    if (report)
        *report = NULL;
    if (!report || (word_count && !words))
        return rf_fail_null(error);
    for (size_t i = 0; i < word_count; i++)
        if (!words[i])
            return rf_fail_null(error);
    roof_host ours = roof_host_init();
    if (host)
        RF_TRY(rf_sized_read(&ours, host, error));

    rf_cmd_call call = {.host = &ours};
    roof_status status = rf_cmd_parse(&call, (rf_cmd_words){words ? words : NO_WORDS, word_count});
    if (status == ROOF_OK)
        status = answer(&call, report);
    if (status != ROOF_OK && status != ROOF_UNMET) {
        roof_report_free(*report);
        *report = NULL;
    } else if (call.closing_remarks) {
        rf_cmd_tell(&call, call.closing_remarks);
    }
    /* Written anew, since a host's message may quote a name that would steer a terminal. */
    if (status != ROOF_OK && error) {
        rf_error_set(error, status, NULL, 0, "%s", call.error.message);
        error->line = call.error.line;
        error->column = call.error.column;
    }
    rf_cmd_release(&call);
    return status;
}
