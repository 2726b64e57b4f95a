/* Counters as a profiler gives them, to be read for a cause. */
#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

enum { SECTORS, WAVEFRONTS, LANES, SPILLS, SIGNS };

static bool counters(rf_question *q) {
    static const rf_choice FAULTS[SIGNS] = {
        {"uncoalesced-access", "Its global loads are not coalesced",
         "A request takes about 4 sectors, the ideal for 32 floats."},
        {"bank-conflicts", "It has bank conflicts",
         "A shared load takes about one wavefront, so there are no conflicts."},
        {"divergence", "Its warps diverge", "Nearly all 32 lanes run each instruction."},
        {"register-spills", "It spills registers", "It makes no requests to local memory."},
    };
    size_t right = rf_roll(q->dice, SIGNS);
    int global = rf_between(q, 200, 900, 1);
    int shared = rf_between(q, 200, 900, 1);
    int issued = rf_between(q, 6000, 9000, 1);
    int excess = rf_between(q, 30, 80, 1);
    double sectors = right == SECTORS ? 0.4 * excess : 4.02;
    double wavefronts = right == WAVEFRONTS ? 0.2 * excess : 1.01;
    double lanes = right == LANES ? 0.2 * excess : 31.8;
    int local = right == SPILLS ? global * excess / 20 : 0;
    rf_ask(q, "Each lane of a slow kernel loads one float at a time. Its profile has these counts, "
              "in thousands:");
    rf_ask(q,
           "    Global load requests      %7d\n    Global load sectors       %7.0f\n"
           "    Shared load instructions  %7d\n    Shared load wavefronts    %7.0f\n"
           "    Local memory requests     %7d\n    Warp instructions         %7d\n"
           "    Thread instructions       %7.0f",
           global, global * sectors, shared, shared * wavefronts, local, issued, issued * lanes);
    rf_ask(q, "What is wrong with it?");
    rf_work(q, "sectors per request = %s, and the ideal is 4", RF_SHOW(sectors, NUMBER));
    rf_work(q, "wavefronts per shared load = %s, and the ideal is 1", RF_SHOW(wavefronts, NUMBER));
    rf_work(q, "active lanes per instruction = %s, and the ideal is 32", RF_SHOW(lanes, NUMBER));
    rf_work(q, "%s",
            local ? "Local memory holds what does not fit in registers, and here it has "
                    "more requests than global memory."
                  : "Nothing goes to local memory, so nothing is spilled.");
    rf_offer(q, FAULTS, SIGNS, right);
    return true;
}

/* A warp stalls where it first uses a load's result, not at the load. */
static bool hot_line(rf_question *q) {
    static const char *const CODE[] = {"u = a[i];", "v = b[j];", "w = c[k];", "r = u*v + w;"};
    enum { COUNT = RF_COUNT(CODE), USE = COUNT - 1 };
    size_t right = rf_roll(q->dice, USE);
    int first = rf_between(q, 11, 80, 1);
    int ratio = rf_between(q, 4, 8, 1);
    int left = 100;
    rf_choice choices[COUNT];
    rf_bars *bars = rf_bars_add(q->section, "Stall samples", ROOF_UNIT_SHARE, 1);
    rf_ask(q, "The Source page shows each line's share of the stall samples, and its sectors over "
              "the ideal:");
    rf_ask(q, "    Line  Source        Stalls  Sectors");
    for (size_t i = 0; i < COUNT; i++) {
        int stalls = i == USE ? left : rf_between(q, 2, 9, 1);
        left -= stalls;
        rf_ask(q, "    %4zu  %-13s %5d%%%s", (size_t)first + i, CODE[i], stalls,
               i == USE ? "" : rf_words(q, "  %6dx", i == right ? ratio : 1));
        choices[i] = (rf_choice){rf_words(q, "line-%zu", (size_t)first + i),
                                 rf_words(q, "Line %zu", (size_t)first + i),
                                 i == USE ? "The warps wait there, but only for an earlier load."
                                          : "That load already takes the fewest sectors possible.",
                                 rf_words(q, "%zu", (size_t)first + i)};
        rf_bar(bars, choices[i].label, stalls / 100.0, i == USE ? RF_ORANGE : RF_BLUE, NULL);
    }
    rf_ask(q, "Which line should be changed?");
    rf_work(q, "A load does not wait for its data. The warp stalls at the first use, on line %d.",
            first + USE);
    rf_work(q,
            "The load that it waits longest for is on line %zu, with %d times the ideal sectors.",
            (size_t)first + right, ratio);
    rf_offer(q, choices, COUNT, right);
    return true;
}

static bool worth_fixing(rf_question *q) {
    double bytes = 1e7 * rf_between(q, 20, 140, 1);
    double share = rf_between(q, 20, 70, 1) / 100.0;
    int ways = RF_PICK(q, 8, 16, 32);
    double time = rf_three_digits(bytes / q->device->peak_bandwidth / share);
    rf_place place;
    if (!rf_use_roofline(q, 0, bytes, time, &place))
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q, "Bank conflicts hold a kernel back. Its profile shows:");
    rf_ask(q,
           "    Duration               us  %6g\n    dram__bytes.sum        MB  %6g\n"
           "    Shared wavefronts / ideal  %6d",
           time * 1e6, bytes / 1e6, ways);
    rf_ask(q, "It does little arithmetic. At most how many times as fast can it be without the "
              "conflicts?");
    rf_work(q, "The fix leaves the DRAM traffic as it is, and that takes at least %s / %s = %s.",
            RF_SHOW(bytes, BYTES), RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(r->min_time, SECONDS));
    rf_work(q, "speedup = %s / %s = %s", RF_SHOW(time, SECONDS), RF_SHOW(r->min_time, SECONDS),
            RF_SHOW(r->max_speedup, FACTOR));
    rf_expect(q, r->max_speedup);
    rf_expect_slip(q, ways,
                   "Only shared memory gets that much faster; DRAM becomes the limit first.");
    rf_expect_slip(q, r->roof_share,
                   "That is the share of DRAM's peak; the speedup is its reciprocal.");
    return true;
}

const rf_topic rf_profiles_topic = {
    "profiles",
    "What does this profile show?",
    {
        {"counters", counters, RF_GIVEN_SECTORS | RF_GIVEN_BANKS, NULL, RF_CHOICE},
        {"hot-line", hot_line, 0, NULL, RF_CHOICE},
        {"worth-fixing", worth_fixing, RF_GIVEN_ROOFS, "max_speedup", "x"},
    },
};
