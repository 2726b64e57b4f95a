#include "worksheet/calculate.h"
#include "worksheet/topics.h"

static bool sum_time(rf_question *q) {
    const rf_element *type = rf_any_element(q, RF_HALF, RF_FLOAT);
    int millions = rf_between(q, 200, 2000, 50);
    double count = millions * 1e6;
    rf_place place;
    if (!rf_use_roofline(q, count, count * type->size, ROOF_UNKNOWN, &place) ||
        place.roofline.bound != ROOF_BOUND_MEMORY)
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q, "A kernel adds up %d million %s into one number. What is its least time, in ms?",
           millions, type->plural);
    rf_work(q, "Each element is read once and takes one add, and almost nothing is written.");
    rf_work_least_time(q, &place);
    rf_expect(q, r->min_time);
    rf_expect_slip(q, 2 * r->min_time,
                   "You counted a store for each element, but only a sum is stored.");
    rf_expect_slip(q, r->compute_time, "That is the time of the adds; the loads take longer.");
    return true;
}

/* The warps with a lane that adds, where `active` lanes do so, `apart` threads from each other. */
static int warps_at_work(int active, int apart) {
    return apart >= RF_WARP_SIZE ? active : (active * apart + RF_WARP_SIZE - 1) / RF_WARP_SIZE;
}

static bool tree_steps(rf_question *q) {
    int threads = RF_PICK(q, 64, 128, 256, 512, 1024);
    bool interleaved = rf_roll(q->dice, 2);
    int total = 0, other = 0, steps = 0;
    const char *terms = "";
    for (int active = threads / 2; active >= 1; active /= 2, steps++) {
        int spread = warps_at_work(active, threads / active), packed = warps_at_work(active, 1);
        total += interleaved ? spread : packed;
        other += interleaved ? packed : spread;
        terms = rf_words(q, "%s%s%d", terms, steps ? " + " : "", interleaved ? spread : packed);
    }
    rf_ask(q, "A block of n = %d threads adds up an array in shared memory. t is threadIdx.x.",
           threads);
    rf_ask(q, "    %s {\n      if (%s)\n        x[t] += x[t + s];\n      __syncthreads();\n    }",
           interleaved ? "for (int s = 1; s < n; s *= 2)" : "for (int s = n / 2; s > 0; s /= 2)",
           interleaved ? "t % (2 * s) == 0" : "t < s");
    rf_ask(q, "Over all the steps, how many times does a warp issue the add?");
    rf_work(q, "A warp issues it in each step in which any of its lanes passes the test.");
    rf_work(q, "%s",
            interleaved ? "The lanes that add are spread out, so every warp keeps working "
                          "until they are more than 32 apart."
                        : "The lanes that add are side by side, so whole warps drop out.");
    rf_work(q, "warps at work, step by step: %s = %d", terms, total);
    rf_expect(q, total);
    rf_expect_slip(q, threads - 1, "That counts the adds of threads, not of warps.");
    rf_expect_slip(q, steps, "That is the number of steps; several warps work in the early ones.");
    rf_expect_slip(q, other, "That is for the other order of adding; see which lanes pass here.");
    return true;
}

static bool tree_conflict(rf_question *q) {
    int threads = RF_PICK(q, 256, 512, 1024);
    int step = RF_PICK(q, 1, 2, 4, 8, 16);
    roof_banks_result result;
    if (2 * step * RF_WARP_SIZE > threads ||
        !rf_use_banks(q, (rf_lane_pattern){sizeof(float), RF_WARP_SIZE, 2 * step},
                      rf_words(q, "--stride %d --block %d", 2 * step, threads), &result))
        return false;
    rf_ask(q, "A block of %d threads adds up as many floats in shared memory. Each step runs:",
           threads);
    rf_ask(q, "    int i = 2 * s * threadIdx.x;\n    if (i < blockDim.x)\n      x[i] += x[i + s];");
    rf_ask(q,
           "In the step with s = %d, how many ways is the bank conflict of the first warp's "
           "load of x[i]?",
           step);
    rf_work(q, "Neighbouring lanes are 2 × %d = %d words apart, so they reach %d banks.", step,
            2 * step, RF_WARP_SIZE / 2 / step);
    rf_work(q, "ways = 32 lanes / banks reached = %g", result.ways);
    rf_work(q, "Halving s from the top, with x[t] += x[t + s] for t < s, has no conflict.");
    rf_expect(q, result.ways);
    rf_expect_slip(q, step, "You took s for the stride, which is 2 × s.");
    rf_expect_slip(q, RF_WARP_SIZE / result.ways, "That is the number of banks in use.");
    return true;
}

static bool atomic_time(rf_question *q) {
    int millions = rf_between(q, 100, 900, 50);
    int threads = RF_PICK(q, 128, 256, 512);
    int each = RF_PICK(q, 2, 4, 8);
    int nanoseconds = rf_between(q, 2, 6, 1);
    bool by_warp = rf_roll(q->dice, 2);
    int group = by_warp ? RF_WARP_SIZE : threads;
    double atomics = millions * 1e6 / each / group, time = atomics * nanoseconds * 1e-9;
    rf_ask(q,
           "A kernel adds up %d million floats in blocks of %d threads. Each thread adds %d of "
           "them, and then each %s combines its sums and makes one atomicAdd to the total.",
           millions, threads, each, by_warp ? "warp" : "block");
    rf_ask(q,
           "Suppose that atomics on one address run one at a time and take %d ns each. How long "
           "do they take in all, in ms?",
           nanoseconds);
    rf_work(q, "atomics = %d million / (%d × %d threads) = %s", millions, each, group,
            RF_SHOW(atomics, NUMBER));
    rf_work(q, "time = %s × %d ns = %s", RF_SHOW(atomics, NUMBER), nanoseconds,
            RF_SHOW(time, SECONDS));
    rf_expect(q, time);
    rf_expect_slip(q, time * each, "You forgot that each thread first adds several elements.");
    rf_expect_slip(q, time * group, "You counted an atomic for each thread.");
    rf_expect_slip(q, time * group / (by_warp ? threads : RF_WARP_SIZE),
                   "You mixed up warps and blocks: see which of them makes the atomic.");
    return true;
}

static bool private_histogram(rf_question *q) {
    int millions = rf_between(q, 20, 400, 20);
    int bins = RF_PICK(q, 64, 128, 256, 1024);
    int blocks = rf_between(q, 200, 1000, 50);
    double values = millions * 1e6, factor = values / blocks / bins;
    rf_ask(q,
           "A kernel counts %d million values into %d bins, with one global atomicAdd for each "
           "value. It is changed so that each of its %d blocks counts in shared memory first, and "
           "then adds every bin to the global histogram once.",
           millions, bins, blocks);
    rf_ask(q, "By what factor does the number of global atomics fall?");
    rf_work(q, "global atomics after the change = %d blocks × %d bins = %d", blocks, bins,
            blocks * bins);
    rf_work(q, "factor = %d million / %d = %s", millions, blocks * bins, RF_SHOW(factor, FACTOR));
    rf_expect(q, factor);
    rf_expect_slip(q, values / blocks,
                   "You counted one atomic for a block, but it has one for each bin.");
    rf_expect_slip(q, values / bins,
                   "You counted one atomic for a bin, but every block makes one.");
    return true;
}

const rf_topic rf_reductions_topic = {
    "reductions",
    "Reductions and atomics",
    {
        {"sum-time", sum_time, RF_GIVEN_ROOFS | RF_GIVEN_SIZES, "min_time", "s", "ms"},
        {"tree-steps", tree_steps, 0, NULL, "times", .exact = true},
        {"tree-conflict", tree_conflict, RF_GIVEN_BANKS, "ways", "ways", .exact = true},
        {"atomic-time", atomic_time, 0, NULL, "s", "ms"},
        {"private-histogram", private_histogram, 0, NULL, "x"},
    },
};
