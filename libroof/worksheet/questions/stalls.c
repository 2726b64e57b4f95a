#include "profile/profile.h"
#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

/* The reasons that a first course covers, as Nsight Compute names them. */
static const struct {
    rf_stall stall;
    const char *metric;
} REASONS[] = {
    {RF_STALL_LONG_SCOREBOARD, "Long Scoreboard"},
    {RF_STALL_SHORT_SCOREBOARD, "Short Scoreboard"},
    {RF_STALL_BARRIER, "Barrier"},
    {RF_STALL_MATH_PIPE_THROTTLE, "Math Pipe Throttle"},
    {RF_STALL_NO_INSTRUCTION, "No Instruction"},
};

enum { REASON_COUNT = RF_COUNT(REASONS) };

/* Prints a table in which one reason stands out, and returns it. */
static size_t ask_stalls(rf_question *q) {
    size_t order[REASON_COUNT], lead = rf_roll(q->dice, REASON_COUNT);
    rf_shuffle(q->dice, order, REASON_COUNT);
    rf_ask(q, "Nsight Compute shows why a slow kernel's warps stall, in cycles per instruction:");
    rf_bars *bars =
        rf_bars_add(q->section, "Stall cycles per instruction", ROOF_UNIT_NUMBER, ROOF_UNKNOWN);
    for (size_t i = 0; i < REASON_COUNT; i++) {
        bool leads = order[i] == lead;
        double cycles = (leads ? rf_between(q, 90, 240, 1) : rf_between(q, 1, 19, 1)) / 10.0;
        rf_ask(q, "    Stall %-20s %5.1f", REASONS[order[i]].metric, cycles);
        rf_bar(bars, REASONS[order[i]].metric, cycles, leads ? RF_ORANGE : RF_BLUE, NULL);
        if (leads)
            rf_work(q, "%s leads with %.1f cycles, more than all the others together.",
                    REASONS[lead].metric, cycles);
    }
    rf_work(q, "It counts the cycles in which a warp is %s.",
            rf_stalls[REASONS[lead].stall].meaning);
    return lead;
}

/* `labels` go with REASONS. */
static void offer_reasons(rf_question *q, const char *const *labels, size_t right) {
    rf_choice choices[REASON_COUNT];
    for (size_t i = 0; i < REASON_COUNT; i++)
        choices[i] =
            (rf_choice){rf_stalls[REASONS[i].stall].id, labels[i],
                        rf_words(q, "That goes with %s, which is small here.", REASONS[i].metric)};
    rf_offer(q, choices, REASON_COUNT, right);
}

static bool stall_meaning(rf_question *q) {
    static const char *const CAUSES[REASON_COUNT] = {
        "Loads from global memory", "Shared memory or special functions",
        "Other warps of their block", "A busy arithmetic unit", "The instruction cache"};
    size_t lead = ask_stalls(q);
    rf_ask(q, "What do its warps mostly wait for?");
    offer_reasons(q, CAUSES, lead);
    return true;
}

static bool stall_remedy(rf_question *q) {
    static const char *const REMEDIES[REASON_COUNT] = {
        "Issue several global loads before using the first",
        "Remove bank conflicts and keep reused shared values in registers",
        "Share the work evenly among a block's warps",
        "Do less of the arithmetic that it does most", "Unroll and inline less"};
    size_t lead = ask_stalls(q);
    rf_ask(q, "Which change aims at the main cause?");
    rf_work(q, "%s", rf_stalls[REASONS[lead].stall].advice);
    offer_reasons(q, REMEDIES, lead);
    return true;
}

/* Little's law is a roofline with a measured time: the bytes in flight take one latency. */
static bool ask_in_flight(rf_question *q, int *loads, rf_place *place) {
    const rf_element *type = rf_any_element(q, RF_FLOAT, RF_DOUBLE);
    int warps = rf_between(q, 4, 24, 2);
    *loads = rf_between(q, 2, 3, 1);
    double latency = rf_between(q, 400, 700, 50) / 1e9, sms = q->device->sms;
    double bytes = sms * warps * 32 * *loads * type->size;
    if (!rf_use_roofline(q, 0, bytes, latency, place))
        return false;
    rf_ask(q,
           "A kernel keeps %d warps on every SM. Each thread loads %d %s from DRAM together, "
           "coalesced, waits %s for them, and then loads the next %d.",
           warps, *loads, type->plural, RF_SHOW(latency, SECONDS), *loads);
    rf_work(q, "bytes in flight = %.0f SMs × %d warps × 32 × %d × %d bytes = %s", sms, warps,
            *loads, type->size, RF_SHOW(bytes, BYTES));
    rf_work(q, "By Little's law, bandwidth = bytes in flight / latency = %s / %s = %s",
            RF_SHOW(bytes, BYTES), RF_SHOW(latency, SECONDS),
            RF_SHOW(place->roofline.achieved_bandwidth, BYTES_PER_SECOND));
    return place->roofline.roof_share < 0.7 && warps <= q->device->limits.warps_per_sm;
}

#define ONE_LOAD "You counted one load per thread, but several are in flight together."
#define ONE_SM "That is for one SM, and all of them load at once."
#define ONE_LANE "You counted one thread per warp: a warp has 32."

static bool in_flight(rf_question *q) {
    int loads = 0;
    rf_place place;
    if (!ask_in_flight(q, &loads, &place))
        return false;
    double bandwidth = place.roofline.achieved_bandwidth;
    rf_ask(q, "What bandwidth does the whole GPU reach, in GB/s?");
    rf_expect(q, bandwidth);
    rf_expect_slip(q, bandwidth / loads, ONE_LOAD);
    rf_expect_slip(q, bandwidth / q->device->sms, ONE_SM);
    rf_expect_slip(q, bandwidth / 32, ONE_LANE);
    rf_expect_slip(q, place.roofline.peak_bandwidth,
                   "That is the peak, which needs more in flight.");
    return true;
}

static bool hide_latency(rf_question *q) {
    int loads = 0;
    rf_place place;
    if (!ask_in_flight(q, &loads, &place))
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q, "If the latency stays the same, how many times as many bytes must be in flight to "
              "reach the peak bandwidth?");
    rf_work(q, "factor = peak / reached = %s / %s = %s, from more warps or more loads per thread",
            RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(r->achieved_bandwidth, BYTES_PER_SECOND), RF_SHOW(r->max_speedup, FACTOR));
    rf_expect(q, r->max_speedup);
    rf_expect_slip(q, r->max_speedup * loads, ONE_LOAD);
    rf_expect_slip(q, r->max_speedup * q->device->sms, ONE_SM);
    rf_expect_slip(q, r->max_speedup * 32, ONE_LANE);
    rf_expect_slip(q, r->roof_share,
                   "That is the share of the peak; the factor is its reciprocal.");
    return true;
}

enum { NEEDS = RF_GIVEN_ROOFS | RF_GIVEN_SMS | RF_GIVEN_SIZES };

const rf_topic rf_stalls_topic = {
    "stalls",
    "Stalls and latency hiding",
    {
        {"stall-meaning", stall_meaning, 0, NULL, RF_CHOICE},
        {"stall-remedy", stall_remedy, 0, NULL, RF_CHOICE},
        {"in-flight", in_flight, NEEDS, "achieved_bandwidth", "B/s", "GB/s"},
        {"hide-latency", hide_latency, NEEDS, "max_speedup", "x"},
    },
};
