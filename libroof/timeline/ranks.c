/* Several ranks side by side, and the one that the others wait for. It reads their results' keys.
 */
#include "base/known.h"
#include "timeline/sections.h"

/* A rank that is behind by less than this share of a step is within the noise. */
static const double NOTICEABLE = 0.05;

/* Times are of one step where every rank has steps. */
typedef struct rank {
    roof_value *section;
    const char *name;
    double number; /* its rank, or else its GPU, or else its place among the files */
    double time, computing, communicating, exposed, idle;
    double lateness;
} rank;

static int by_number(const void *left, const void *right) {
    double a = ((const rank *)left)->number, b = ((const rank *)right)->number;
    return (a > b) - (a < b);
}

static int latest_first(const void *left, const void *right) {
    return rf_larger_first(((const rank *)left)->lateness, ((const rank *)right)->lateness);
}

static const char *file_name(const roof_value *section) {
    const char *path = rf_text_at(section, "file"), *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "";
}

static rank rank_of(roof_value *section, bool stepped, bool one_file, size_t place) {
    double steps = stepped ? rf_number_at(section, "step_count") : 1;
    double number = rf_number_at(section, "rank"), gpu = rf_number_at(section, "gpu");
    double exposed = rf_exposed_communication_of(section);
    const char *name = rf_phrase(section, "rank %.0f", number);
    if (one_file) {
        name = rf_phrase(section, "GPU %.0f", gpu);
        number = gpu;
    } else if (isnan(number)) {
        name = file_name(section);
        number = (double)place;
    }
    return (rank){section,
                  name,
                  number,
                  rf_number_at(section, stepped ? "step_time" : "span"),
                  (rf_number_at(section, "busy") - exposed) / steps,
                  rf_communication_of(section) / steps,
                  exposed / steps,
                  rf_number_at(section, "idle") / steps};
}

static void add_table(roof_value *summary, const rank *ranks, size_t count, bool stepped) {
    roof_value *table =
        rf_list(summary, "ranks", stepped ? "Each rank's time in one step" : "Each rank's time");
    for (const rank *one = ranks; one < ranks + count; one++) {
        roof_value *row = rf_record(table, NULL, NULL);
        rf_text(row, "name", "Rank", one->name);
        rf_number(row, "time", stepped ? "Step" : "Span", ROOF_UNIT_SECONDS, one->time);
        rf_number(row, "working", "Working", ROOF_UNIT_SECONDS, one->computing);
        rf_number(row, "communication_time", "Communication", ROOF_UNIT_SECONDS,
                  one->communicating);
        rf_number(row, "exposed_communication_time", "Exposed", ROOF_UNIT_SECONDS, one->exposed);
        rf_number(row, "idle", "Idle", ROOF_UNIT_SECONDS, one->idle);
        rf_text(row, "finding", "First finding", rf_text_at(one->section, "findings.0.id"));
    }
}

/* `ranks` is in the order of their numbers. */
static void warn_of_unstated_ranks(roof_report *report, const rank *ranks, size_t count) {
    for (const rank *one = ranks; one < ranks + count; one++) {
        bool repeats = one > ranks && one->number == one[-1].number &&
                       rf_number_at(one->section, "gpu") == rf_number_at(one[-1].section, "gpu");
        if (repeats || isnan(rf_number_at(one->section, "rank")))
            rf_warn(report,
                    "the traces are taken as the ranks of one run, but they do not each state a "
                    "rank of their own; to compare two runs, give one as --baseline");
    }
}

static void name_straggler(roof_value *summary, const rank *late, const rank *usual, size_t count,
                           bool communicate) {
    double more_work = late->computing - usual->computing, more_idle = late->idle - usual->idle;
    const char *sign =
        communicate
            ? rf_phrase(summary,
                        "the others wait for it in their collectives, which take %s against its %s",
                        TIME(usual->communicating), TIME(late->communicating))
            : rf_phrase(summary, "it takes %s against the others' %s", TIME(late->time),
                        TIME(usual->time));
    rf_headline(
        summary, "The straggler among these %zu is %s: %s. %s", count, late->name, sign,
        more_work > more_idle
            ? rf_phrase(summary, "Its GPU works for %s longer.", TIME(more_work))
            : rf_phrase(summary, "Its GPU is idle for %s longer.", TIME(fmax(0, more_idle))));
    rf_advice(
        summary, "%s",
        more_work > more_idle
            ? "Look for an uneven share of the work, such as longer sequences or busier "
              "experts, and for a GPU that is throttled. Giving another rank's file as "
              "--baseline shows where the two differ."
            : "Look at what its host does, such as loading data, logging or collecting garbage.");
}

/* Collectives make all ranks take equally long. The last to arrive is then the one whose
 * collectives are shortest, since it waits for nobody. */
static void judge(roof_value *summary, rank *ranks, size_t count, bool from_torch) {
    bool communicate = true;
    for (size_t i = 0; i < count; i++)
        communicate = communicate && ranks[i].communicating > 0;
    for (size_t i = 0; i < count; i++)
        ranks[i].lateness = communicate ? -ranks[i].communicating : ranks[i].time;
    bool sorted = rf_sort(ranks, count, sizeof *ranks, latest_first);
    const rank *usual = &ranks[count / 2];
    double delay = ranks->lateness - usual->lateness;
    bool straggles = sorted && delay > NOTICEABLE * usual->time;
    rf_text(summary, "straggler", NULL, straggles ? ranks->name : NULL);
    rf_number(summary, "straggler_delay", NULL, ROOF_UNIT_SECONDS, delay);
    if (straggles)
        name_straggler(summary, ranks, usual, count, communicate);
    else
        rf_headline(summary,
                    "None of these %zu ranks holds up the others by more than %s of the time.",
                    count, RF_SHOW(NOTICEABLE, SHARE));
    for (size_t i = 0; i < count; i++) {
        rf_boolean(ranks[i].section, "is_straggler", NULL, straggles && i == 0);
        if (from_torch && i > 0)
            rf_omit(ranks[i].section);
    }
    if (from_torch)
        rf_note(summary, "Only %s is shown in full; the JSON has every rank.", ranks->name);
}

void rf_compare_ranks(roof_report *report, roof_value *const *sections, size_t count,
                      bool one_file) {
    bool stepped = true, communicate = false;
    for (size_t i = 0; i < count; i++) {
        stepped = stepped && rf_number_at(sections[i], "step_count") > 0;
        communicate = communicate || rf_communication_of(sections[i]) > 0;
    }
    /* The GPUs of one file are ranks only if they communicate. */
    if (count < 2 || (one_file && !communicate))
        return;
    rank *ranks = calloc(count, sizeof *ranks);
    for (size_t i = 0; ranks && i < count; i++)
        ranks[i] = rank_of(sections[i], stepped, one_file, i);
    if (ranks && rf_sort(ranks, count, sizeof *ranks, by_number)) {
        roof_value *summary = rf_summary(report);
        add_table(summary, ranks, count, stepped);
        if (!one_file)
            warn_of_unstated_ranks(report, ranks, count);
        judge(summary, ranks, count, !one_file);
    } else {
        rf_report_out_of_memory(report);
    }
    free(ranks);
}
