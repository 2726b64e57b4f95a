#include "command/ncu.h"
#include "input/input.h"

enum { PAGES = 2 };

static void release_profiles(void *profiles) {
    roof_profiles_free(profiles);
}

const roof_profiles *rf_cmd_own_profiles(rf_cmd_call *call, roof_profiles *profiles) {
    return profiles ? rf_cmd_own(call, profiles, release_profiles) : NULL;
}

static bool has_metrics(const roof_input *input) {
    roof_profiles *profiles = NULL;
    bool readable = input && roof_profiles_read(&input, 1, &profiles, NULL) == ROOF_OK;
    roof_profiles_free(profiles);
    return readable;
}

/* The page of lines is empty without -lineinfo, and both are without the source counters. */
static const roof_input *source_page(rf_cmd_call *call, const char *path, const char *name) {
    static const char *const views[] = {"cuda,sass", "sass"};
    for (size_t i = 0; i < RF_COUNT(views); i++) {
        const char *argv[] = {"ncu",   "--import",       path,     "--page", "source",
                              "--csv", "--print-source", views[i], NULL};
        const roof_input *page = rf_cmd_run(call, argv, name, true);
        if (has_metrics(page))
            return page;
    }
    return NULL;
}

/* Stores the pages that ncu prints of a report, and returns how many; 0 if it cannot. */
static size_t export_report(rf_cmd_call *call, const roof_input *report, const roof_input **pages) {
    const char *name = roof_input_name(report);
    if (rf_cmd_look(call, name) != ROOF_FILE_REGULAR || !rf_cmd_has_tool(call, "ncu"))
        return 0;
    const char *path = rf_cmd_as_operand(call, name);
    const char *argv[] = {"ncu",   "--import",      path,   "--page", "raw",
                          "--csv", "--print-units", "base", NULL};
    pages[0] = rf_cmd_run(call, argv, name, true);
    if (!has_metrics(pages[0]))
        return 0;
    pages[1] = source_page(call, path, name);
    return pages[1] ? 2 : 1;
}

const roof_profiles *rf_cmd_ncu_profiles(rf_cmd_call *call, const roof_input *const *inputs,
                                         size_t count) {
    const roof_input **pages = rf_cmd_alloc(call, PAGES * count, sizeof(const roof_input *));
    roof_profiles *profiles = NULL;
    if (rf_cmd_status(call) != ROOF_OK)
        return NULL;
    if (roof_profiles_read(inputs, count, &profiles, NULL) == ROOF_OK)
        return rf_cmd_own_profiles(call, profiles);

    /* A report that the library cannot read goes to ncu. If that fails too, the library says why.
     */
    size_t page_count = 0;
    for (size_t i = 0; i < count && rf_cmd_status(call) == ROOF_OK; i++) {
        bool unread = rf_input_is(inputs[i], "ncu-report") && !has_metrics(inputs[i]);
        size_t exported = unread ? export_report(call, inputs[i], pages + page_count) : 0;
        if (!exported)
            pages[page_count++] = inputs[i];
        page_count += exported;
    }
    if (rf_cmd_status(call) != ROOF_OK ||
        roof_profiles_read(pages, page_count, &profiles, rf_cmd_error(call)) != ROOF_OK)
        return NULL;
    return rf_cmd_own_profiles(call, profiles);
}
