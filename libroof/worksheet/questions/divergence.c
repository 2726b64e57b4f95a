#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define EFFICIENCY \
    "What percentage of a warp's 32 lanes is active, on average over the instructions that it " \
    "issues?"

static void draw_lanes(rf_question *q, const char *first, double active_first, const char *second,
                       double active_second) {
    rf_bars *bars = rf_bars_add(q->section, "Active lanes", ROOF_UNIT_COUNT, RF_WARP_SIZE);
    rf_bar(bars, first, active_first, RF_BLUE, NULL);
    rf_bar(bars, second, active_second, RF_ORANGE, NULL);
}

static bool split_warps(rf_question *q) {
    int period = RF_PICK(q, 64, 128, 256);
    int periods = rf_between(q, 2, 1024 / period, 1);
    int bound = rf_between(q, 4, period - 4, 4);
    int threads = period * periods, warps = threads / RF_WARP_SIZE;
    if (bound % RF_WARP_SIZE == 0)
        return false;
    rf_ask(q, "A block of %d threads runs:", threads);
    rf_ask(q, "    if (threadIdx.x %% %d < %d)\n      work();", period, bound);
    rf_ask(q, "How many of the block's warps diverge at this branch?");
    rf_work(q, "A warp diverges only if some of its 32 consecutive threads pass and some do not.");
    rf_work(q, "In each run of %d threads the condition changes at thread %d, inside one warp.",
            period, bound);
    rf_work(q, "divergent warps = %d / %d = %d", threads, period, periods);
    rf_expect(q, periods);
    rf_expect_slip(q, warps,
                   "You counted every warp, but one whose lanes all agree does not diverge.");
    rf_expect_slip(q, periods * ceil((double)bound / RF_WARP_SIZE),
                   "You counted the warps that take the branch, but a full warp does not diverge.");
    return true;
}

static bool image_edge(rf_question *q) {
    int x = RF_PICK(q, 8, 16, 32), y = 256 / x, rows = RF_WARP_SIZE / x;
    int width = rf_between(q, 100, 2000, 10);
    int height = rf_between(q, 100, 1200, 20);
    double warps = (double)height / rows;
    if (width % x == 0)
        return false;
    rf_ask(q,
           "Blocks of %d × %d threads cover an image %d pixels wide and %d high, a thread for "
           "each pixel:",
           x, y, width, height);
    rf_ask(q, "    if (col < width && row < height)\n      blur(row, col);");
    rf_ask(q, "threadIdx.x runs along a row. How many warps of the whole grid diverge?");
    rf_work(q, "A warp covers %d columns of %d row%s.", x, rows, rf_plural(rows));
    rf_work(q,
            "The width is no multiple of %d, so the right edge cuts through warps. The bottom "
            "edge falls between warps.",
            x);
    rf_work(q, "divergent warps = %d / %d = %g", height, rows, warps);
    rf_expect(q, warps);
    rf_expect_slip(q, height,
                   "You counted a warp for each row, but a warp covers several rows here.");
    rf_expect_slip(q, ceil((double)height / y),
                   "You counted blocks, but each block has several such warps.");
    return true;
}

static bool both_paths(rf_question *q) {
    int period = RF_PICK(q, 4, 8, 16);
    int taken = RF_WARP_SIZE / period * rf_between(q, 1, period / 2 - 1, 1);
    int rare = rf_between(q, 60, 200, 10);
    int usual = rf_between(q, 10, 50, 5);
    double useful = taken * rare + (RF_WARP_SIZE - taken) * usual;
    double issued = RF_WARP_SIZE * (rare + usual);
    rf_ask(q, "Every warp of a kernel runs:");
    rf_ask(q,
           "    if (threadIdx.x %% %d < %d)\n      slow();  // %d instructions\n"
           "    else\n      fast();  // %d instructions",
           period, taken * period / RF_WARP_SIZE, rare, usual);
    rf_ask(q, EFFICIENCY);
    rf_work(q, "The warp issues both paths in turn, %d lanes on one and %d on the other.", taken,
            RF_WARP_SIZE - taken);
    rf_work(q, "share = (%d × %d + %d × %d) / (32 × %d) = %s", taken, rare, RF_WARP_SIZE - taken,
            usual, rare + usual, RF_SHOW(useful / issued, SHARE));
    draw_lanes(q, "fast()", RF_WARP_SIZE - taken, "slow()", taken);
    rf_expect(q, useful / issued);
    rf_expect_slip(q, 0.5, "You weighed the two paths alike: the longer one counts for more.");
    rf_expect_slip(q, useful / (RF_WARP_SIZE * rare),
                   "You took the longer path's time, but the two paths do not run at once.");
    rf_expect_slip(q, 1 - useful / issued, "That is the share of idle lanes.");
    return true;
}

static bool uneven_loop(rf_question *q) {
    int slow = rf_between(q, 1, 6, 1);
    int most = rf_between(q, 100, 400, 20);
    int usual = rf_between(q, 10, 60, 5);
    double mean = (double)(slow * most + (RF_WARP_SIZE - slow) * usual) / RF_WARP_SIZE;
    rf_ask(q, "Each thread adds up one row of a sparse matrix:");
    rf_ask(q, "    for (int k = 0; k < length[row]; k++)\n      sum += term(row, k);");
    rf_ask(q, "In every warp, %d of the rows %s %d terms and the others have %d. " EFFICIENCY, slow,
           slow == 1 ? "has" : "have", most, usual);
    rf_work(q, "The warp stays in the loop until its longest row is done: %d trips.", most);
    rf_work(q, "share = (%d × %d + %d × %d) / (32 × %d) = %s", slow, most, RF_WARP_SIZE - slow,
            usual, most, RF_SHOW(mean / most, SHARE));
    draw_lanes(q, "first trips", RF_WARP_SIZE, "later trips", slow);
    rf_expect(q, mean / most);
    rf_expect_slip(q, (double)slow / RF_WARP_SIZE,
                   "You forgot the first trips, when all lanes work.");
    rf_expect_slip(q, (double)usual / most, "You forgot the work of the long rows' lanes.");
    rf_expect_slip(q, 1 - mean / most, "That is the share of idle lanes.");
    return true;
}

const rf_topic rf_divergence_topic = {
    "divergence",
    "Branch divergence",
    {
        {"split-warps", split_warps, 0, NULL, "warps", .exact = true},
        {"image-edge", image_edge, 0, NULL, "warps", .exact = true},
        {"both-paths", both_paths, 0, NULL, "share", "%"},
        {"uneven-loop", uneven_loop, 0, NULL, "share", "%"},
    },
};
