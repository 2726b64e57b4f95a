/* From a report to printed text, files and a status. */
#include "command/call.h"
#include "command/commands.h"

/* An extension with no format is refused, since people would open the file and find it broken. */
static const struct {
    const char *extension, *format;
} EXTENSIONS[] = {
    {".json", "json"}, {".csv", "csv"},  {".md", "markdown"}, {".markdown", "markdown"},
    {".html", "html"}, {".htm", "html"}, {".svg", "svg"},     {".gift", "gift"},
    {".pdf", NULL},    {".png", NULL},   {".jpg", NULL},      {".xlsx", NULL},
    {".docx", NULL},   {".yaml", NULL},
};

static bool is(const char *text, const char *word) {
    return rf_str_equals_nocase(rf_str_of(text), word);
}

static const char *format_of_path(rf_cmd_call *call, const char *path, const char *fallback) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < RF_COUNT(EXTENSIONS); i++) {
        if (!is(extension, EXTENSIONS[i].extension))
            continue;
        if (EXTENSIONS[i].format)
            return EXTENSIONS[i].format;
        rf_cmd_fail(
            call,
            "cannot write %s: an answer is .txt, .json, .csv, .md or .html, and a figure .svg",
            path);
    }
    return fallback;
}

const char *rf_cmd_output_path(const rf_cmd_call *call) {
    static const rf_cmd_option output = {"output"};
    return rf_cmd_text(call, rf_cmd_hides(call->command, &output) ? "o" : "output", "-");
}

const char *rf_cmd_format(rf_cmd_call *call) {
    const char *format = rf_cmd_text(call, "format", NULL);
    if (rf_cmd_has(call, "json") && format && !is(format, "json"))
        rf_cmd_excludes(call, "json", "format");
    if (rf_cmd_has(call, "json"))
        return "json";
    if (format)
        return is(format, "md") ? "markdown" : format;
    return format_of_path(call, rf_cmd_output_path(call), "text");
}

static void release_text(void *text) {
    roof_text_free(text);
}

static const char *render_as(rf_cmd_call *call, const roof_report *report, const char *format,
                             uint32_t flags) {
    char *text = NULL;
    if (rf_cmd_status(call) == ROOF_OK)
        roof_report_render(report, format, flags, &text, rf_cmd_error(call));
    return rf_cmd_own(call, text, release_text);
}

const char *rf_cmd_render(rf_cmd_call *call, const roof_report *report, const char *format) {
    return render_as(call, report, format, 0);
}

/* As the user's options ask. */
static const char *render(rf_cmd_call *call, const roof_report *report, const char *format,
                          uint32_t flags) {
    flags |= rf_cmd_has(call, "explain") ? ROOF_RENDER_EXPLAIN : 0U;
    flags |= rf_cmd_has(call, "brief") ? ROOF_RENDER_BRIEF : 0U;
    return render_as(call, report, format, flags);
}

roof_status rf_cmd_write_report(rf_cmd_call *call, const char *path, const roof_report *report,
                                const char *format) {
    const char *text = render(call, report, format, 0);
    return text ? rf_cmd_write_file(call, path, text) : rf_cmd_status(call);
}

static void write_plot(rf_cmd_call *call, const roof_report *report) {
    const char *path = rf_cmd_text(call, "plot", NULL);
    if (!path || rf_cmd_status(call) != ROOF_OK)
        return;
    if (strcmp(format_of_path(call, path, "svg"), "svg") != 0)
        rf_cmd_fail(call, "a figure is SVG, so name it FILE.svg and not %s", path);
    if (rf_cmd_write_report(call, path, report, "svg") != ROOF_OK)
        rf_cmd_blame(call, "plot");
}

/* Gives a message for each requirement that is not met. */
static rf_cmd_words test_requirements(rf_cmd_call *call, const roof_report *report) {
    rf_cmd_words requirements = rf_cmd_texts(call, "require");
    const char **unmet = rf_cmd_alloc(call, requirements.count, sizeof *unmet);
    uint32_t flags = rf_cmd_has(call, "accept-assumptions") ? ROOF_REQUIRE_ACCEPT_ASSUMPTIONS : 0;
    size_t count = 0;
    for (size_t i = 0; i < requirements.count && rf_cmd_status(call) == ROOF_OK; i++) {
        roof_error error;
        roof_status status = roof_report_require(report, requirements.items[i], flags, &error);
        if (status == ROOF_UNMET)
            unmet[count++] = rf_cmd_printf(call, "%s", error.message);
        else if (status != ROOF_OK)
            *rf_cmd_error(call) = error;
    }
    return (rf_cmd_words){unmet, count};
}

static const char *render_for_host(rf_cmd_call *call, const roof_report *report,
                                   const char *format) {
    return call->host->print ? render(call, report, format, call->host->render_flags) : NULL;
}

static roof_status print(rf_cmd_call *call, const char *text) {
    if (text && rf_cmd_status(call) == ROOF_OK)
        call->host->print(call->host->context, text, rf_cmd_error(call));
    return rf_cmd_status(call);
}

roof_status rf_cmd_print(rf_cmd_call *call, const roof_report *report, const char *format) {
    return print(call, render_for_host(call, report, format));
}

static void tell_warnings(rf_cmd_call *call, const roof_report *report) {
    const roof_value *warnings = roof_report_warnings(report);
    for (size_t i = 0; i < roof_value_count(warnings); i++)
        rf_cmd_tell(
            call, rf_cmd_printf(call, "warning: %s", roof_value_text(roof_value_at(warnings, i))));
}

roof_status rf_cmd_deliver(rf_cmd_call *call, const roof_report *report) {
    if (!report)
        return rf_cmd_commit_files(call);
    const char *format = rf_cmd_format(call), *path = rf_cmd_output_path(call);
    bool to_file = strcmp(path, "-") != 0;
    rf_cmd_words unmet = test_requirements(call, report);
    const char *text = to_file ? NULL : render_for_host(call, report, format);
    if (to_file)
        rf_cmd_write_report(call, path, report, format);
    write_plot(call, report);
    RF_TRY(rf_cmd_commit_files(call));
    RF_TRY(print(call, text));
    /* Where the warnings are not in front of the user already. */
    if (to_file || is(format, "csv") || is(format, "svg"))
        tell_warnings(call, report);
    for (size_t i = 0; i < unmet.count; i++)
        rf_cmd_tell(call, unmet.items[i]);
    RF_TRY(rf_cmd_status(call));
    return unmet.count ? rf_fail_as(&call->error, ROOF_UNMET, "%s", unmet.items[0]) : ROOF_OK;
}
