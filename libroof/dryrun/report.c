/* A simulated run's result: a timeline's, with what the predictions found in each kernel. */
#include "dryrun/simulation.h"

#include "base/demangle.h"
#include "input/ledger.h"
#include "predict/tuning.h"
#include "report/bars.h"
#include "report/tree.h"
#include "timeline/timeline.h"

enum { KERNELS_EXPLAINED = 3, MOST_WORTH_EXPLAINING = 20, NAME_COLUMNS = 40 };
static const double WORTH_EXPLAINING = 0.05; /* of all kernels' time */
static const double WORTH_HEADING = 1.2;     /* as a speedup of the run */

typedef struct top_kernel {
    const rf_predicted_launch *launch;
    double saving; /* the most that its first finding allows */
} top_kernel;

typedef struct writer {
    rf_simulation *simulation;
    roof_report *report;
    int32_t exit_status;
    top_kernel top[MOST_WORTH_EXPLAINING];
    size_t top_count;
    double kernel_time;
} writer;

/* Of a kernel of the run, the prediction that stands for the most time. Adds up all of them. */
static const rf_predicted_launch *typical_launch(const rf_simulation *s, uint32_t kernel,
                                                 double *total, double *count) {
    const rf_predicted_launch *best = NULL;
    *total = *count = 0;
    for (size_t i = 0; i < s->predictions.count; i++) {
        const rf_predicted_launch *launch = &s->predictions.items[i];
        if (s->kernels.items[launch->kernel]->in_run != kernel || launch->count == 0)
            continue;
        best = !best || launch->total > best->total ? launch : best;
        *total += launch->total;
        *count += launch->count;
    }
    return best;
}

static const roof_value *predicted(const rf_predicted_launch *launch, const char *path) {
    return launch ? roof_value_find(roof_value_at(roof_report_results(launch->report), 0), path)
                  : NULL;
}

bool rf_is_from_library(const char *name) {
    rf_str rest = rf_str_of(name ? name : "");
    rf_str_take(&rest, "void ");
    return rf_str_starts(rest, "cub::") || rf_str_starts(rest, "thrust::");
}

static const char *name_of(const writer *w, const rf_predicted_launch *launch) {
    return w->simulation->kernels.items[launch->kernel]->name;
}

static int by_saving(const void *left, const void *right) {
    double a = ((const top_kernel *)left)->saving, b = ((const top_kernel *)right)->saving;
    return (a < b) - (a > b);
}

static void add_kernel(void *context, roof_value *row, uint32_t kernel, uint32_t shape) {
    static const char *const copied[] = {"bottleneck", "assumptions", "findings"};
    writer *w = context;
    double total, count;
    const rf_predicted_launch *launch = typical_launch(w->simulation, kernel, &total, &count);
    (void)shape;
    rf_number(row, "likely_time", NULL, ROOF_UNIT_SECONDS, total / count);
    for (size_t i = 0; i < RF_COUNT(copied); i++)
        rf_copy_predicted(row, copied[i], predicted(launch, copied[i]));
    rf_text(row, "predict_command", NULL, launch ? launch->command : NULL);
    if (!launch || w->top_count == MOST_WORTH_EXPLAINING ||
        total < WORTH_EXPLAINING * w->kernel_time)
        return;
    double speedup = fmax(roof_value_number(predicted(launch, "findings.0.max_speedup")), 1);
    w->top[w->top_count++] = (top_kernel){
        launch, rf_is_from_library(name_of(w, launch)) ? 0 : total * (1 - 1 / speedup)};
}

static bool give_gain(void *context, uint32_t kernel, const char **finding, double *max_speedup) {
    double total, count;
    const writer *w = context;
    const rf_predicted_launch *launch = typical_launch(w->simulation, kernel, &total, &count);
    *finding = roof_value_text(predicted(launch, "findings.0.id"));
    *max_speedup = roof_value_number(predicted(launch, "findings.0.max_speedup"));
    return launch && !rf_is_from_library(name_of(w, launch));
}

static const char *short_name(const roof_value *section, const char *name) {
    rf_str brief = rf_function_name(rf_str_of(name));
    return rf_phrase(section, "%.*s",
                     RF_STR_ARGS(rf_str_fit(brief.length ? brief : rf_str_of(name), NAME_COLUMNS)));
}

static const char *text_at(const rf_predicted_launch *launch, const char *path) {
    const char *text = roof_value_text(predicted(launch, path));
    return text ? text : "";
}

static void explain_kernel(const rf_predicted_launch *launch, const char *name, bool leads,
                           roof_value *section) {
    const char *found = "Nothing was found to fix.", *assumed = "";
    if (rf_is_from_library(name))
        found = "It is Thrust's or CUB's own, so gains come from giving it less work, or from "
                "fusing the steps around it with iterators.";
    else if (strcmp(text_at(launch, "bottleneck"), "printf") == 0)
        found = RF_PRINTF_ADVICE;
    else if (predicted(launch, "findings.0"))
        found = rf_phrase(
            section, "%s\nEvidence: %s\nAdvice: %s", text_at(launch, "findings.0.summary"),
            text_at(launch, "findings.0.evidence"), text_at(launch, "findings.0.advice"));
    if (predicted(launch, "assumptions.0"))
        assumed = rf_phrase(section, "The prediction rests on an assumption (%s). ",
                            text_at(launch, "assumptions.0"));
    (leads ? rf_advice
           : rf_note)(section, "Kernel %s: %s\n%sThis predicts the launch on its own, %s:\n  %s",
                      short_name(section, name), found, assumed,
                      launch->has_contents ? "but without the data that the host copied in"
                                           : "with the counts for each line",
                      launch->command);
}

static const char *ending_of(const roof_value *section, int32_t exit_status) {
    if (exit_status == INT32_MIN)
        return "the program was stopped when its --timeout had passed";
    if (exit_status < 0)
        return rf_phrase(section, "the program was ended by signal %d", -exit_status);
    return exit_status ? rf_phrase(section, "the program exited with status %d", exit_status)
                       : NULL;
}

static void warn_of(const writer *w, const roof_value *section, const rf_incident *incident) {
    const rf_dry_run_setup *setup = &w->simulation->setup;
    rf_ledger *ledger = rf_report_ledger(w->report);
    const char *name = incident->kind == RF_INCIDENT_FAILURE ? incident->name
                                                             : short_name(section, incident->name);
    const char *place =
        incident->path ? setup->locate(setup->context, incident->path, incident->offset) : NULL;
    const char *times =
        incident->count > 1 ? rf_phrase(section, " (%zu times)", incident->count) : "";
    if (incident->kind == RF_INCIDENT_FAILURE)
        rf_warn(w->report, "%s%s%s would fail on %s%s: %s", place ? place : "", place ? ": " : "",
                name, setup->device->name, times, incident->text);
    else if (incident->kind == RF_INCIDENT_WARNING)
        rf_warn(w->report, "%s (in %s)", incident->text, name);
    else if (incident->kind == RF_INCIDENT_UNSERVED)
        rf_ledger_gap(
            ledger, NULL, 0, rf_str_of(name),
            "these calls are not simulated, so their time is unknown and is not in the figures");
    else
        rf_ledger_gap(ledger, NULL, 0, RF_NO_ITEM,
                      "the time of %s is unknown and is not in the figures: %s", name,
                      incident->text);
}

static void add_incidents(const writer *w, roof_value *section) {
    const rf_simulation *s = w->simulation;
    roof_value *unknown = rf_optional(rf_list(section, "unknown", "Work whose time is unknown"));
    for (size_t i = 0; i < s->incidents.count; i++) {
        const rf_incident *incident = &s->incidents.items[i];
        warn_of(w, section, incident);
        if (incident->kind < RF_INCIDENT_UNSERVED)
            continue;
        roof_value *row = rf_record(unknown, NULL, NULL);
        rf_shown_as(rf_text(row, "name", "Function or kernel", incident->name),
                    short_name(section, incident->name));
        rf_number(row, "calls", "Calls", ROOF_UNIT_COUNT, (double)incident->count);
        rf_number(row, "total", NULL, ROOF_UNIT_SECONDS, NAN);
    }
    rf_number(section, "failed_calls", NULL, ROOF_UNIT_COUNT, (double)s->failed_calls);
}

static void add_caveats(const writer *w, roof_value *section) {
    const rf_simulation *s = w->simulation;
    bool estimated = false;
    for (size_t i = 0; i < s->kernels.count; i++)
        estimated |= s->kernels.items[i]->in_run != RF_NONE &&
                     s->kernels.items[i]->compiled.registers < 1 &&
                     s->kernels.items[i]->assembled.cubin_count == 0;
    if (s->sampled_count > 0)
        rf_note(section,
                "Of %s launches, %s were like none that was predicted, and take their time from "
                "the nearest one. Their accesses are not checked.",
                RF_SHOW(s->launch_count, COUNT), RF_SHOW(s->sampled_count, COUNT));
    if (s->has_migrations)
        rf_note(section, "Managed memory is taken to move to the GPU whole, when a kernel first "
                         "uses it. Pages that the host touches afterwards move back and forth too, "
                         "and that time is not counted.");
    if (s->uses_threads)
        rf_note(section, "Several host threads make CUDA calls. The simulation takes their calls "
                         "one after another, so it may show less overlap than the GPU would.");
    if (estimated)
        rf_note(section,
                "The program holds no machine code for %s, so its registers are estimated. Build "
                "it with -arch=%s.",
                s->device->name, s->device->architecture);
    if (s->unverified)
        rf_warn(w->report, "%s", s->unverified);
}

static const char NOTHING_COMPUTED[] = "No GPU was used, and the kernels computed nothing: the "
                                       "program's own check of its results will "
                                       "fail, and a loop that waits for a result may end early or "
                                       "never. The time between CUDA calls is this machine's.";

/* Where kernels keep the GPU busy, this is also the ceiling of that finding. */
static void head_with_gain(roof_value *section) {
    const roof_value *best = roof_value_find(section, "kernel_gains.0");
    const char *finding = roof_value_text(roof_value_find(best, "finding"));
    double speedup = roof_value_number(roof_value_find(best, "max_run_speedup"));
    if (finding && speedup >= WORTH_HEADING)
        rf_headline(section, "%s Fixing %s in the kernel %s would make the run at most %s faster.",
                    rf_details_of(section)->headline, finding,
                    short_name(section, roof_value_text(roof_value_find(best, "name"))),
                    RF_SHOW(speedup, FACTOR));
}

static void add_result(void *context, roof_value *section) {
    writer *w = context;
    const char *ending = ending_of(section, w->exit_status);
    rf_boolean(section, "partial", NULL, ending != NULL);
    rf_number(section, "exit_status", NULL, ROOF_UNIT_NUMBER,
              w->exit_status >= 0 ? (double)w->exit_status : NAN);
    rf_number(section, "predicted_launches", NULL, ROOF_UNIT_COUNT,
              (double)w->simulation->predictions.count);
    if (ending)
        rf_ledger_gap(rf_report_ledger(w->report), NULL, 0, RF_NO_ITEM,
                      "%s, so the answer covers its calls until then%s", ending,
                      w->exit_status > 0 && w->simulation->launch_count > 0
                          ? "; if a check of its results ended it, run it without that check"
                          : "");
    head_with_gain(section);
    add_incidents(w, section);
    if (!rf_sort(w->top, w->top_count, sizeof *w->top, by_saving))
        rf_report_out_of_memory(w->report);
    for (size_t i = 0; i < w->top_count && i < KERNELS_EXPLAINED; i++)
        explain_kernel(w->top[i].launch, name_of(w, w->top[i].launch), i == 0, section);
    if (!w->simulation->setup.is_compared)
        rf_note(section, "%s", NOTHING_COMPUTED);
    add_caveats(w, section);
}

static bool has_incident(const rf_simulation *s, rf_incident_kind kind) {
    for (size_t i = 0; i < s->incidents.count; i++)
        if (s->incidents.items[i].kind == kind)
            return true;
    return false;
}

static bool has_unknown_work(const rf_simulation *s) {
    return has_incident(s, RF_INCIDENT_UNSERVED) || has_incident(s, RF_INCIDENT_UNPREDICTED);
}

static const char *faults_of(const rf_simulation *s) {
    static const char *const words[2][2] = {
        {"", " A kernel may have a bug; see the warnings."},
        {" Some calls would fail; see the warnings.",
         " Some calls would fail, and a kernel may have a bug; see the warnings."}};
    return words[has_incident(s, RF_INCIDENT_FAILURE)][has_incident(s, RF_INCIDENT_WARNING)];
}

/* With nothing to lay out in time, the reasons are the answer. */
static void add_empty_result(writer *w) {
    roof_value *section = rf_result(w->report);
    const char *name = w->simulation->device->name;
    rf_title(section, "%s", name);
    rf_headline(section, "%s%s",
                has_unknown_work(w->simulation)
                    ? "The time of all the program's work on the GPU is unknown."
                    : "The program gave the GPU no work.",
                faults_of(w->simulation));
    rf_text(section, "device", NULL, name);
    rf_number(section, "span", NULL, ROOF_UNIT_SECONDS, NAN);
    rf_list(section, "kernels", NULL);
    rf_findings(section, NULL);
    add_result(w, section);
}

roof_status rf_simulation_report(rf_simulation *s, int32_t exit_status, roof_report *report,
                                 roof_error *error) {
    writer w = {s, report, exit_status};
    const char *ending = ending_of(rf_summary(report), exit_status);
    if (s->messages == 0)
        return rf_fail(error, "%s made no call to the CUDA runtime%s%s", s->setup.program[0],
                       ending ? ", and " : "", ending ? ending : "");
    for (size_t i = 0; i < s->predictions.count; i++)
        w.kernel_time += s->predictions.items[i].total;
    if (s->run.gpu.activities.count == 0) {
        add_empty_result(&w);
        return ROOF_OK;
    }
    roof_timeline_query query = roof_timeline_query_init();
    query.program = s->setup.program;
    query.program_count = s->setup.program_count;
    query.top = s->setup.top;
    const char *prefix = ending ? "This is a prediction, and a partial one."
                         : has_unknown_work(s)
                             ? "This is a prediction, without the work whose time is unknown."
                             : "This is a prediction.";
    rf_timeline_extras extras = {.kernel_row = add_kernel,
                                 .kernel_gain = give_gain,
                                 .result = add_result,
                                 .context = &w,
                                 .headline_prefix =
                                     rf_phrase(rf_summary(report), "%s%s", prefix, faults_of(s)),
                                 .simulated = true};
    return rf_timeline_add_results(report, &s->run, s->device, &query, &extras, error);
}

static size_t unknown_count(const roof_value *result) {
    return roof_value_count(roof_value_find(result, "unknown"));
}

/* Why a run did less work than the others, or NULL. */
static const char *why_unranked(const roof_value *result, size_t fewest_unknown) {
    if (roof_value_number(roof_value_find(result, "failed_calls")) > 0)
        return "some calls fail";
    if (isnan(roof_value_number(roof_value_find(result, "exit_status"))))
        return "did not finish";
    return unknown_count(result) > fewest_unknown ? "some work has no time" : NULL;
}

void rf_dry_run_compare(roof_report *report) {
    const roof_value *results = roof_report_results(report), *fastest = NULL;
    roof_value *summary = rf_summary(report);
    size_t fewest_unknown = SIZE_MAX;
    for (size_t i = 0; i < roof_value_count(results); i++)
        if (unknown_count(roof_value_at(results, i)) < fewest_unknown)
            fewest_unknown = unknown_count(roof_value_at(results, i));
    double least = INFINITY;
    rf_bars *bars = rf_bars_add(summary, "Span of the GPU's work", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    for (size_t i = 0; i < roof_value_count(results); i++) {
        const roof_value *result = roof_value_at(results, i);
        double span = roof_value_number(roof_value_find(result, "span"));
        const char *why = why_unranked(result, fewest_unknown);
        rf_bar(bars, roof_value_text(roof_value_find(result, "device")), span, RF_BLUE, why);
        fastest = !why && span < least ? result : fastest;
        least = fastest == result ? span : least;
    }
    rf_note(summary, "%s", NOTHING_COMPUTED);
    if (fastest)
        rf_headline(summary, "The run is likely fastest on %s, where the GPU's work spans %s%s.",
                    roof_value_text(roof_value_find(fastest, "device")), RF_SHOW(least, SECONDS),
                    fewest_unknown ? " without the work whose time is unknown" : "");
    else
        rf_headline(summary, "The devices cannot be ranked: on each, calls fail, the program does "
                             "not finish, or the time is unknown.");
}
