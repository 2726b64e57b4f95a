/* Whether the records of the host and of the GPU agree: none is missing, and none comes twice. */
#include "timeline/sections.h"

/* Whether the host called a function with `word` in its name. */
static bool was_called(const rf_host *host, const char *word) {
    const rf_map *functions = &host->run->host.functions;
    for (size_t i = 0; i < functions->keys.count; i++) {
        if (!rf_str_contains(functions->keys.items[i], word))
            continue;
        for (size_t call = 0; call < host->count; call++)
            if (host->calls[call].function == i)
                return true;
    }
    return false;
}

/* Whether it did, and none of the work is that function's. */
static bool work_is_missing(const rf_host *host, const char *word) {
    const rf_run *run = host->run;
    bool called = was_called(host, word);
    for (size_t i = 0; called && i < run->gpu.activities.count; i++) {
        const rf_activity *activity = &run->gpu.activities.items[i];
        const rf_call *call = rf_host_submitter(host, activity);
        if (call ? strstr(rf_call_name(host, call), word) != NULL
                 : activity->work == RF_WORK_KERNEL)
            return false;
    }
    return called && run->gpu.source;
}

/* Correlations rise through a run, so of two traces in text the one that stops sooner shows. */
static void compare_ends(const rf_host *host, rf_ledger *ledger) {
    const rf_run *run = host->run;
    uint32_t last = run->gpu.last_correlation;
    size_t orphans = 0, unanswered = 0;
    for (size_t i = 0; i < run->gpu.activities.count; i++)
        orphans += rf_host_ends_before(host, &run->gpu.activities.items[i]);
    for (size_t i = 0; run->gpu.is_text && i < host->count; i++) {
        const rf_call *call = &host->calls[i];
        unanswered += call->correlation > last && last > 0 &&
                      (rf_call_purpose(host, call) == RF_CALL_COPY ||
                       strstr(rf_call_name(host, call), "LaunchKernel"));
    }
    if (orphans > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the calls in %s end before the last %s activities of the GPU, so the idle "
                      "time among those is not explained; the file may be cut off",
                      run->host.source, RF_SHOW(orphans, COUNT));
    if (unanswered > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the GPU's work in %s ends before that of the last %s launches and copies; "
                      "the file may be cut off",
                      run->gpu.source, RF_SHOW(unanswered, COUNT));
}

/* Marks the calls that have the activity's correlation, of whichever process. Returns whether
 * several threads made such a call. */
static bool mark_calls(const rf_host *host, const rf_activity *activity, bool *has_work) {
    const rf_call *first = NULL;
    bool several = false;
    uint32_t link = host->heads[activity->correlation & host->mask];
    for (size_t step = 0; link && step < RF_LONGEST_CHAIN; step++, link = host->links[link]) {
        const rf_call *call = &host->calls[link - 1];
        if (call->correlation != activity->correlation)
            continue;
        has_work[link - 1] = true;
        several |= first && first->thread != call->thread;
        first = call;
    }
    return several;
}

typedef struct launch_count {
    size_t all, lost; /* the launches of kernels, and those of them whose kernel is not there */
    size_t ambiguous; /* activities that match the calls of several threads */
} launch_count;

/* A trace may begin and end with work under way, so only launches between two that have their
 * kernels count as lost. */
static void count_lost(const rf_host *host, const bool *has_work, launch_count *count) {
    size_t pending = 0;
    bool started = false;
    for (size_t i = 0; i < host->count; i++) {
        if (i > 0 && host->calls[i].thread != host->calls[i - 1].thread) {
            pending = 0;
            started = false;
        }
        if (rf_call_purpose(host, &host->calls[i]) != RF_CALL_LAUNCH)
            continue;
        if (has_work[i]) {
            count->all += pending + 1;
            count->lost += pending;
            pending = 0;
            started = true;
        } else {
            pending += started && strstr(rf_call_name(host, &host->calls[i]), "LaunchKernel");
        }
    }
}

static launch_count count_launches(const rf_host *host, roof_report *report) {
    const rf_gpu_trace *trace = &host->run->gpu;
    launch_count count = {0};
    bool *has_work = calloc(host->count + 1, sizeof *has_work);
    if (!has_work) {
        rf_report_out_of_memory(report);
        return count;
    }
    for (size_t i = 0; i < trace->activities.count; i++)
        if (trace->activities.items[i].correlation)
            count.ambiguous += mark_calls(host, &trace->activities.items[i], has_work);
    /* A launch that a graph captures runs nothing. */
    if (!was_called(host, "BeginCapture"))
        count_lost(host, has_work, &count);
    free(has_work);
    return count;
}

/* One stream cannot run a launch twice at once. The activities are in order. */
static size_t count_repeats(const rf_gpu_trace *trace) {
    size_t repeats = 0;
    for (size_t i = 1; i < trace->activities.count; i++) {
        const rf_activity *a = &trace->activities.items[i], *b = a - 1;
        repeats += a->time.start == b->time.start && a->time.end == b->time.end &&
                   a->time.end > a->time.start && a->stream == b->stream && a->correlation &&
                   a->correlation == b->correlation && a->work == RF_WORK_KERNEL &&
                   b->work == RF_WORK_KERNEL && a->launch == b->launch;
    }
    return repeats;
}

static void check_launches(rf_host *host, roof_report *report) {
    /* Fewer lost kernels than this share leave the other gaps worth judging. */
    static const double FEW = 0.02;
    const rf_run *run = host->run;
    rf_ledger *ledger = rf_report_ledger(report);
    launch_count count = count_launches(host, report);
    size_t repeats = count_repeats(&run->gpu);
    if (run->torch.source && count.ambiguous > run->gpu.activities.count / 10)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "%s seems to be merged from the traces of several processes, so its kernels "
                      "may be given to the wrong operators, steps and GPUs; give each rank's own "
                      "file instead",
                      run->gpu.source);
    else if (repeats > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "%s holds %s of its kernels twice, and the totals count both; was it joined "
                      "from files that overlap?",
                      run->gpu.source, RF_SHOW(repeats, COUNT));
    /* Work that starts after --to is left out on purpose. */
    if (count.lost <= run->untimed || run->window.end != INT64_MAX || host->work_is_missing)
        return;
    host->work_is_missing = (double)count.lost > FEW * (double)count.all;
    rf_ledger_gap(
        ledger, NULL, 0, RF_NO_ITEM,
        "the kernels of %s of %s launches are not in %s, so their time counts as idle; %s",
        RF_SHOW(count.lost, COUNT), RF_SHOW(count.all, COUNT), run->gpu.source,
        run->gpu.source == run->host.source
            ? "the file was filtered, the profiler dropped records, or those launches failed"
            : "was it filtered, and are the files of one run?");
}

/* The reports of `nsys stats` leave out a graph that was traced as a whole. */
void rf_check_records(rf_host *host, roof_report *report) {
    const rf_run *run = host->run;
    rf_ledger *ledger = rf_report_ledger(report);
    if (run->untimed > 0)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM, "events without valid times are left out: %s",
                      RF_SHOW(run->untimed, COUNT));
    bool graphs = work_is_missing(host, "GraphLaunch");
    bool kernels = run->window.end == INT64_MAX && work_is_missing(host, "LaunchKernel");
    host->work_is_missing = graphs || kernels;
    if (graphs)
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the host launches CUDA graphs whose work is not in %s, so their time counts "
                      "as idle; %s",
                      run->gpu.source,
                      run->torch.source
                          ? "record a few steps without graphs"
                          : "give the SQLite export, or record with --cuda-graph-trace=node");
    if (kernels)
        rf_ledger_gap(
            ledger, NULL, 0, RF_NO_ITEM,
            "the host launches kernels that are not in %s%s, so their time counts as idle",
            run->gpu.source,
            run->torch.source ? "" : " (in an export, the table CUPTI_ACTIVITY_KIND_KERNEL)");
    if (run->gpu.source && run->host.source && !run->torch.source && !host->work_is_missing)
        compare_ends(host, ledger);
    check_launches(host, report);
}
