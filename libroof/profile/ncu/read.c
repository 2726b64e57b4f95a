/* From inputs to profiles, or to the reason why there are none. */
#include "profile/merge.h"
#include "profile/ncu/reader.h"

/* What the profiler prints in place of metrics. */
static const struct {
    const char *sign, *reason;
} failure_signs[] = {
    {"ERR_NVGPUCTRPERM", "Nsight Compute had no permission to read the GPU's counters. Run it as "
                         "root, or load the driver with NVreg_RestrictProfilingToAdminUsers=0. "
                         "`roofcalc predict` works from PTX and needs no permission"},
    {"No kernels were profiled", "Nsight Compute profiled no kernels. Check its --kernel-name, and "
                                 "add --target-processes all if a child process launches them"},
    {"==PROF== Report:", "the metrics went to the .ncu-rep file that this log names; give that"},
    {"\"Line No\",\"Source\"\n", "this source page has no metrics; export it with --page source "
                                 "--csv --print-source cuda,sass"},
    {"\"Address\",\"Source\"\n", "this source page has no metrics; record the profile with --set "
                                 "full or --section SourceCounters"},
    {"\nKernel Name  ", "the source page is read only as CSV; export it with --page source --csv"},
};

static roof_status refuse(const rf_ncu *ncu) {
    const roof_input *input = ncu->input;
    for (size_t i = 0; i < RF_COUNT(failure_signs); i++)
        if (rf_str_contains(input->text, failure_signs[i].sign))
            return rf_fail_at(ncu->error, input->name, 0, "%s", failure_signs[i].reason);
    size_t at = rf_str_find(input->text, "==ERROR== ");
    if (at != RF_NOT_FOUND) {
        rf_str rest = rf_str_skip(input->text, at + strlen("==ERROR== "));
        rest = rf_str_fit(rf_str_head(rest, rf_str_find(rest, "\n")), 300);
        return rf_fail_at(ncu->error, input->name, 0, "no metrics, as Nsight Compute failed: %.*s",
                          RF_STR_ARGS(rest));
    }
    if (rf_input_is(input, "ncu"))
        return rf_fail_at(ncu->error, input->name, 0,
                          "no metrics; Nsight Compute prints them when the program ends, so the "
                          "file may be cut short, or a CSV may have lost its header. Typed figures "
                          "need a line each, as in 'Duration 4.1 ms'");
    return rf_input_refuse(input, "diagnose", "Nsight Compute output", ncu->error);
}

static void read_pages(rf_ncu *ncu) {
    ncu->profiles->launches.count = ncu->first_launch;
    ncu->line = ncu->cut_line = ncu->ambiguous_line = ncu->source_lines = 0;
    ncu->earlier_first_metric = NULL;
    ncu->shorter = false;
    rf_str rest = ncu->input->text;
    while (rest.length && ncu->status == ROOF_OK) {
        char delimiter = rf_ncu_csv_start(rf_str_trim(rf_str_head(rest, rf_str_find(rest, "\n"))));
        if (delimiter)
            rf_ncu_read_csv(ncu, &rest, delimiter);
        else
            rf_ncu_read_text(ncu, &rest);
    }
}

static void add_warnings(rf_ncu *ncu) {
    rf_ledger *ledger = &ncu->profiles->ledger;
    if (ncu->cut_line)
        rf_ledger_gap(ledger, ncu->input, ncu->cut_line, RF_NO_ITEM,
                      "the file is cut short, so its last launch may lack metrics");
    else if (ncu->shorter && !ncu->profile.failed)
        rf_ledger_gap(ledger, ncu->input, 0, RF_NO_ITEM,
                      "the last launch has fewer metrics than the one before, so the file seems "
                      "to be cut short");
    else if (ncu->input->text.length && !ncu->ends_whole && !rf_str_ends(ncu->input->text, "\n"))
        rf_ledger_doubt(ledger, ncu->input, ncu->line,
                        "its last line has no end, so it may be cut short");
    for (size_t i = ncu->first_launch; i < ncu->profiles->launches.count; i++)
        if (ncu->profiles->launches.items[i].failed)
            rf_ledger_skip(ledger, ncu->input, 0,
                           rf_profile_stem(&ncu->profiles->launches.items[i]),
                           "a launch failed, so nothing of it was measured (compute-sanitizer can "
                           "show why)");
}

/* A number such as 1,234 may come before the first that shows what the comma means. The text is
 * then read again, and what the first reading warned of is dropped. */
static roof_status read_text(rf_ncu *ncu) {
    rf_ledger earlier = ncu->profiles->ledger;
    ncu->profiles->ledger = (rf_ledger){0};
    ncu->decimal_mark = ncu->guessed_mark = 0;
    ncu->margin = rf_ncu_margin(ncu->input->text);
    read_pages(ncu);
    if (ncu->decimal_mark && ncu->guessed_mark && ncu->guessed_mark != ncu->decimal_mark) {
        earlier.failed |= ncu->profiles->ledger.failed;
        rf_ledger_free(&ncu->profiles->ledger);
        read_pages(ncu);
    }
    rf_ledger_merge(&earlier, &ncu->profiles->ledger);
    rf_ledger_free(&ncu->profiles->ledger);
    ncu->profiles->ledger = earlier;
    RF_TRY(ncu->status);
    if (ncu->ambiguous_line && !ncu->decimal_mark)
        return rf_fail_at(ncu->error, ncu->input->name, ncu->ambiguous_line,
                          "the comma in this number could be a decimal mark or could group "
                          "thousands; write it with a point, or without the comma");
    return ncu->profiles->launches.count == ncu->first_launch ? refuse(ncu) : ROOF_OK;
}

static roof_status read_input(rf_ncu *ncu, const roof_input *input) {
    if (!input)
        return rf_fail_as(ncu->error, ROOF_ERROR_ARGUMENT, "an input is NULL");
    ncu->input = input;
    ncu->first_launch = ncu->profiles->launches.count;
    /* A profile may quote source, or share its file with the log of the build. */
    if (rf_input_is(input, "ncu-report"))
        rf_ncu_read_report(ncu);
    else if (rf_input_is(input, "ncu") || rf_input_is(input, "text") ||
             rf_str_contains(input->text, "Instructions Executed") ||
             rf_str_contains(input->text, ", Stream "))
        ncu->status = read_text(ncu);
    else
        return refuse(ncu);
    RF_TRY(ncu->status);
    add_warnings(ncu);
    if (!rf_profiles_merge(ncu->profiles, ncu->first_launch) || ncu->profiles->arena.failed ||
        ncu->profiles->ledger.failed)
        return rf_fail_memory(ncu->error);
    if (ncu->profiles->launches.count > RF_PROFILE_MAX_LAUNCHES)
        return rf_fail_limit(ncu->error, input->name, 0, "more than %d launches in all",
                             RF_PROFILE_MAX_LAUNCHES);
    return ncu->status;
}

roof_status roof_profiles_read(const roof_input *const *inputs, size_t input_count,
                               roof_profiles **profiles, roof_error *error) {
    if (profiles)
        *profiles = NULL;
    if (!profiles || !inputs || !input_count)
        return rf_fail_null(error);
    rf_ncu ncu = {.profiles = calloc(1, sizeof *ncu.profiles), .error = error};
    if (!ncu.profiles)
        return rf_fail_memory(error);
    rf_ncu_index_metrics(&ncu);
    roof_status status = ncu.status;
    for (size_t i = 0; i < input_count && status == ROOF_OK; i++)
        status = read_input(&ncu, inputs[i]);
    rf_map_free(&ncu.names);
    rf_map_free(&ncu.tensor_names);
    free(ncu.metrics.items);
    free(ncu.lines.items);
    if (status != ROOF_OK) {
        roof_profiles_free(ncu.profiles);
        return status;
    }
    for (size_t i = 0; i < ncu.profiles->launches.count; i++)
        rf_profile_derive(&ncu.profiles->launches.items[i]);
    *profiles = ncu.profiles;
    return ROOF_OK;
}
