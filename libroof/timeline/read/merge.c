/* Several files of one run, and how to tell that they are not. */
#include "timeline/read/read.h"

/* Summaries in milliseconds or megabytes are rounded. */
static const double ROUNDING = 0.001;

/* Enough of a trace or a table to tell two runs apart. */
typedef struct fingerprint {
    const char *source;
    rf_time_tally all;
} fingerprint;

static fingerprint of_activities(const rf_gpu_trace *trace, bool copies) {
    fingerprint print = {trace->source, {0}};
    for (size_t i = 0; i < trace->activities.count; i++) {
        const rf_activity *activity = &trace->activities.items[i];
        if (copies ? rf_work_is_copy(activity->work) : activity->work == RF_WORK_KERNEL)
            rf_tally_add(&print.all, rf_duration(activity->time));
    }
    return print;
}

static fingerprint of_calls(const rf_host_trace *trace) {
    fingerprint print = {trace->source, {0}};
    for (size_t i = 0; i < trace->calls.count; i++)
        rf_tally_add(&print.all, rf_duration(trace->calls.items[i].time));
    return print;
}

static fingerprint of_sum(const rf_sum_table *sum) {
    fingerprint print = {sum->source, {0}};
    for (size_t i = 0; i < sum->rows.count; i++) {
        print.all.total += sum->rows.items[i].total;
        print.all.calls += sum->rows.items[i].calls;
    }
    return print;
}

static bool differ(fingerprint a, fingerprint b, double tolerance) {
    return a.source && b.source &&
           (a.all.calls != b.all.calls ||
            fabs(a.all.total - b.all.total) > tolerance * a.all.total);
}

/* A log may hold several runs, and is then read as its first. */
static roof_status agree(fingerprint ours, fingerprint theirs, double tolerance, const char *what,
                         roof_report *report, roof_error *error) {
    if (!differ(ours, theirs, tolerance))
        return ROOF_OK;
    if (ours.source != theirs.source)
        return rf_fail(error,
                       "%s and %s are from different runs: their %s differ; give the files "
                       "of one run at a time",
                       ours.source, theirs.source, what);
    rf_ledger_gap(rf_report_ledger(report), NULL, 0, RF_NO_ITEM,
                  "%s holds the tables of more than one run; only the first of each kind is read",
                  ours.source);
    return ROOF_OK;
}

static const char *const sum_names[RF_SUM_COUNT] = {"CUDA calls", "kernels", "copies", "copies"};

#define SWAP(type, a, b) \
    do { \
        type held = (a); \
        (a) = (b); \
        (b) = held; \
    } while (0)

static roof_status merge_traces(rf_run *run, rf_run *piece, roof_report *report,
                                roof_error *error) {
    static const double SUMMING = 1e-9;
    if (run->gpu.source && piece->gpu.source) {
        RF_TRY(agree(of_activities(&run->gpu, false), of_activities(&piece->gpu, false), SUMMING,
                     "kernels", report, error));
        RF_TRY(agree(of_activities(&run->gpu, true), of_activities(&piece->gpu, true), SUMMING,
                     "copies", report, error));
    }
    if (run->host.source && piece->host.source)
        RF_TRY(agree(of_calls(&run->host), of_calls(&piece->host), SUMMING, "CUDA calls", report,
                     error));
    if (!run->gpu.source)
        SWAP(rf_gpu_trace, run->gpu, piece->gpu);
    if (!run->host.source)
        SWAP(rf_host_trace, run->host, piece->host);
    if (run->nvtx.ranges.count == 0)
        SWAP(rf_nvtx_trace, run->nvtx, piece->nvtx);
    return ROOF_OK;
}

roof_status rf_run_merge(rf_run *run, rf_run *piece, roof_report *report, roof_error *error) {
    run->untimed += piece->untimed;
    for (size_t i = 0; i < RF_SUM_COUNT; i++) {
        RF_TRY(agree(of_sum(&run->sums[i]), of_sum(&piece->sums[i]), ROUNDING, sum_names[i], report,
                     error));
        if (!run->sums[i].source)
            SWAP(rf_sum_table, run->sums[i], piece->sums[i]);
    }
    return merge_traces(run, piece, report, error);
}

/* People trim summaries by hand, so one that disagrees with a trace only earns a warning. */
static void compare_with_trace(const rf_run *run, rf_sum sum, roof_report *report) {
    if (!run->sums[sum].source)
        return;
    fingerprint trace =
        sum == RF_SUM_API ? of_calls(&run->host) : of_activities(&run->gpu, sum != RF_SUM_KERNELS);
    if (differ(trace, of_sum(&run->sums[sum]), ROUNDING))
        rf_warn(report,
                "the %s of %s do not add up to the summary in %s, which may be of another "
                "run; the trace is used",
                sum_names[sum], trace.source, run->sums[sum].source);
}

static roof_status refuse_report(const roof_input *input, roof_error *error) {
    rf_buffer word = {0};
    rf_buffer_shell_word(&word, input->name);
    roof_status status =
        word.failed ? rf_fail_memory(error)
                    : rf_fail_at(error, input->name, 0,
                                 "only nsys can read this report; run 'nsys export --type sqlite "
                                 "%s' and give the .sqlite file",
                                 rf_buffer_text(&word));
    rf_buffer_free(&word);
    return status;
}

static roof_status read_one(rf_run *run, const roof_input *input, roof_report *report,
                            roof_error *error) {
    if (!input->binary_kind)
        return rf_read_stats(run, input, report, error);
    if (rf_input_is(input, "nsys-report"))
        return refuse_report(input, error);
    if (!rf_input_is(input, "sqlite"))
        return rf_input_refuse(input, "timeline", "Nsight Systems output or a PyTorch trace",
                               error);
    rf_run piece = {0};
    roof_status status = rf_read_export(&piece, input, error);
    if (status == ROOF_OK)
        status = rf_run_merge(run, &piece, report, error);
    rf_run_free(&piece);
    return status;
}

roof_status rf_run_read(rf_run *run, const roof_input *const *inputs, size_t count,
                        roof_report *report, roof_error *error) {
    /* An export knows more than a CSV of the same trace, so it goes first. */
    for (size_t i = 0; i < count; i++)
        if (inputs[i]->binary_kind)
            RF_TRY(read_one(run, inputs[i], report, error));
    for (size_t i = 0; i < count; i++)
        if (!inputs[i]->binary_kind)
            RF_TRY(read_one(run, inputs[i], report, error));
    compare_with_trace(run, RF_SUM_API, report);
    compare_with_trace(run, RF_SUM_KERNELS, report);
    compare_with_trace(run, RF_SUM_COPY_TIMES, report);
    return ROOF_OK;
}
