#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

/* Far enough from the 60% and 80% of the sheet that no reading of them changes an answer. */
static double draw_share(rf_question *q, bool high) {
    return (high ? rf_between(q, 680, 950, 1) : rf_between(q, 80, 480, 1)) / 1000.0;
}

static void draw_throughputs(rf_question *q, double compute, double memory) {
    rf_bars *bars = rf_bars_add(q->section, "Speed of light", ROOF_UNIT_SHARE, 1);
    rf_bar(bars, "compute", compute, compute > 0.6 ? RF_ORANGE : RF_BLUE, NULL);
    rf_bar(bars, "memory", memory, memory > 0.6 ? RF_ORANGE : RF_BLUE, NULL);
}

static void ask_throughputs(rf_question *q, double compute, double memory) {
    rf_ask(q, "Nsight Compute reports for a kernel:");
    rf_ask(q,
           "    Compute (SM) Throughput   %%  %5.1f\n"
           "    Memory Throughput         %%  %5.1f",
           100 * compute, 100 * memory);
    draw_throughputs(q, compute, memory);
}

static bool verdict(rf_question *q) {
    /* In the order of roof_verdict. */
    static const rf_choice VERDICTS[] = {
        {"memory", "memory-bound", "That needs a high memory throughput, well above compute.",
         "mem|bandwidth|memory bandwidth"},
        {"compute", "compute-bound", "That needs a high compute throughput, well above memory.",
         "arithmetic|math|computation"},
        {"latency", "latency-bound", "That needs both throughputs to be low."},
        {"balanced", "balanced between memory and compute",
         "That needs both to be high, and within 10 points.", "both"},
    };
    static const char *const KEYS[] = {"compute_throughput", "memory_throughput"};
    double compute = draw_share(q, rf_roll(q->dice, 2));
    double memory = draw_share(q, rf_roll(q->dice, 2));
    roof_diagnose_result result;
    if (!rf_use_diagnosis(q, KEYS, (double[]){compute, memory}, 2, &result) || !result.verdict)
        return false;
    size_t right = (size_t)(result.verdict - ROOF_VERDICT_MEMORY);
    ask_throughputs(q, compute, memory);
    rf_ask(q, "Which describes it best?");
    rf_work(q, "Compute, at %s, is %s 60%%, and memory, at %s, is %s it.", RF_SHOW(compute, SHARE),
            compute > 0.6 ? "above" : "below", RF_SHOW(memory, SHARE),
            memory > 0.6 ? "above" : "below");
    q->variety = VERDICTS[compute > 0.6 && memory > 0.6 ? RF_COUNT(VERDICTS) - 1 : right].label;
    if (compute > 0.6 && memory > 0.6)
        rf_work(q, "They are %.1f points apart, which is %s 10.", 100 * fabs(compute - memory),
                result.verdict == ROOF_VERDICT_BALANCED ? "within" : "more than");
    rf_work(q, "So the kernel is %s%s.", VERDICTS[right].label,
            result.verdict == ROOF_VERDICT_LATENCY ? ": its warps mostly wait" : "");
    rf_offer(q, VERDICTS, RF_COUNT(VERDICTS), right);
    q->command =
        rf_words(q, "roofcalc diagnose --compute %.1f --memory %.1f", 100 * compute, 100 * memory);
    return true;
}

static bool dram_share(rf_question *q) {
    double read = 1e7 * rf_between(q, 20, 95, 1);
    double written = 1e7 * rf_between(q, 10, 45, 1);
    double share = rf_between(q, 25, 92, 1) / 100.0, bytes = read + written;
    double time = rf_three_digits(bytes / q->device->peak_bandwidth / share);
    rf_place place;
    if (!rf_use_roofline(q, 0, bytes, time, &place))
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q, "Nsight Compute reports for a kernel:");
    rf_ask(q,
           "    Duration              us  %6g\n"
           "    dram__bytes_read.sum  MB  %6g\n"
           "    dram__bytes_write.sum MB  %6g",
           time * 1e6, read / 1e6, written / 1e6);
    rf_ask(q, "What percentage of the peak DRAM bandwidth does it reach?");
    rf_work(q, "bandwidth = (%s + %s) / %s = %s", RF_SHOW(read, BYTES), RF_SHOW(written, BYTES),
            RF_SHOW(time, SECONDS), RF_SHOW(r->achieved_bandwidth, BYTES_PER_SECOND));
    rf_work(q, "share = %s / %s = %s", RF_SHOW(r->achieved_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND), RF_SHOW(r->roof_share, SHARE));
    rf_expect(q, r->roof_share);
    rf_expect_slip(q, r->roof_share * read / bytes, RF_FORGOT_STORE);
    return true;
}

enum { COMPUTE, MEMORY, DRAM, OCCUPANCY, WAVES, SECTORS, WAVEFRONTS, METRICS };

/* Named by the finding that the diagnosis must rank first. */
static const rf_choice NEXT_STEPS[] = {
    {"uncoalesced-access", "Coalesce its global accesses",
     "Its sectors are close to the ideal, so the accesses are coalesced already.", "coalesce"},
    {"bank-conflicts", "Pad or swizzle its shared arrays",
     "Its wavefronts are close to the ideal, so there are no conflicts to remove.", "pad|padding"},
    {"low-occupancy", "Use fewer registers or less shared memory per block",
     "An SM's resources already allow enough warps."},
    {"small-grid", "Launch more blocks", "The grid already fills the GPU several times over."},
    {"at-roof", "Move fewer bytes, by fusing kernels or with a narrower type",
     "DRAM is far from its roof, so the number of bytes is not what holds it back."},
};

/* For each step: the range of its memory throughput, and the metric that gives it away. */
static const struct {
    int low, high;
    size_t metric;
    int least, most; /* in hundredths */
    const char *reason;
} SIGNS[] = {
    {66, 90, SECTORS, 300, 800, "It fetches several times the sectors that its data needs."},
    {82, 96, WAVEFRONTS, 400, 1600, "Shared memory makes several times the passes that it needs."},
    {15, 40, OCCUPANCY, 12, 25, "Both throughputs are low, and an SM may hold only a few warps."},
    {6, 24, WAVES, 8, 30, "Both throughputs are low, and the grid fills only part of one wave."},
    {86, 94, DRAM, 86, 94, "DRAM is at its roof and no access is wasteful: only fewer bytes help."},
};

static bool next_step(rf_question *q) {
    static const char *const KEYS[METRICS] = {"compute_throughput",
                                              "memory_throughput",
                                              "dram_throughput",
                                              "theoretical_occupancy",
                                              "waves",
                                              "sector_ratio",
                                              "wavefront_ratio"};
    size_t right = rf_roll(q->dice, RF_COUNT(NEXT_STEPS)), sign = SIGNS[right].metric;
    double v[METRICS];
    v[MEMORY] = rf_between(q, 10 * SIGNS[right].low, 10 * SIGNS[right].high, 1) / 1000.0;
    v[COMPUTE] = rf_between(q, 50, 240, 1) / 1000.0;
    v[DRAM] = rf_between(q, 50, 300, 1) / 1000.0;
    v[OCCUPANCY] = RF_PICK(q, 75, 100) / 100.0;
    v[WAVES] = rf_between(q, 1200, 6000, 1) / 100.0;
    v[SECTORS] = rf_between(q, 100, 104, 1) / 100.0;
    v[WAVEFRONTS] = rf_between(q, 100, 104, 1) / 100.0;
    v[sign] = rf_between(q, SIGNS[right].least, SIGNS[right].most, 1) / 100.0;
    if (sign == OCCUPANCY)
        v[OCCUPANCY] = ceil(16 * v[OCCUPANCY]) / 16;
    if (sign == DRAM || v[DRAM] > v[MEMORY])
        v[DRAM] = v[MEMORY];
    roof_diagnose_result result;
    if (!rf_use_diagnosis(q, KEYS, v, METRICS, &result) || !result.finding ||
        strcmp(result.finding, NEXT_STEPS[right].name) != 0)
        return false;
    ask_throughputs(q, v[COMPUTE], v[MEMORY]);
    rf_ask(q,
           "    DRAM Throughput           %%  %5.1f\n"
           "    Theoretical Occupancy     %%  %5.1f\n"
           "    Waves Per SM                 %5.2f\n"
           "    Global sectors / ideal       %5.2f\n"
           "    Shared wavefronts / ideal    %5.2f",
           100 * v[DRAM], 100 * v[OCCUPANCY], v[WAVES], v[SECTORS], v[WAVEFRONTS]);
    rf_ask(q, "What should be tried first?");
    rf_work(q, "Compute is at %s, memory at %s and DRAM itself at %s.", RF_SHOW(v[COMPUTE], SHARE),
            RF_SHOW(v[MEMORY], SHARE), RF_SHOW(v[DRAM], SHARE));
    rf_work(q, "%s", SIGNS[right].reason);
    rf_offer(q, NEXT_STEPS, RF_COUNT(NEXT_STEPS), right);
    return true;
}

const rf_topic rf_speed_of_light_topic = {
    "speed-of-light",
    "Reading a speed-of-light table",
    {
        {"verdict", verdict, RF_GIVEN_PROFILER, "verdict", RF_CHOICE},
        {"dram-share", dram_share, RF_GIVEN_ROOFS, "roof_share", "share", "%"},
        {"next-step", next_step, RF_GIVEN_PROFILER, NULL, RF_CHOICE},
    },
};
