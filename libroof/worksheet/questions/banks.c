#include "worksheet/calculate.h"
#include "worksheet/topics.h"

enum { BANKS = 32, WORD = 4 };

#define HOW_MANY_WAYS "How many ways is the bank conflict? Answer 1 if there is none."

/* The banks that `count` words reach when they are `step` apart. */
static int banks_reached(int count, int step) {
    int reached = 1;
    while (reached < count && reached * step % BANKS != 0)
        reached++;
    return reached;
}

/* An odd number times a power of two, so that every degree of conflict is as likely. */
static int draw_step(rf_question *q, int most_power) {
    int odd = rf_between(q, 1, 9, 2);
    return odd << rf_between(q, 0, most_power, 1);
}

static bool bank_stride(rf_question *q) {
    int stride = draw_step(q, 5), reached = banks_reached(RF_WARP_SIZE, stride);
    roof_banks_result result;
    if (stride == 1 || stride > 100 ||
        !rf_use_banks(q, (rf_lane_pattern){WORD, RF_WARP_SIZE, stride},
                      rf_words(q, "--stride %d", stride), &result))
        return false;
    rf_ask(q, "Threads 0 to 31 load from an array of floats in shared memory:");
    rf_ask(q, "    x = s[%d * threadIdx.x];", stride);
    rf_ask(q, HOW_MANY_WAYS);
    rf_work(q, "Thread t reads bank (%d × t) mod 32, which repeats after 32 / gcd(%d, 32) = %d.",
            stride, stride, reached);
    rf_work(q, "ways = different words in one bank = 32 / %d = %g", reached, result.ways);
    rf_expect(q, result.ways);
    rf_expect_slip(q, stride, "You took the stride, but only its common factor with 32 matters.");
    rf_expect_slip(q, reached,
                   "That is the number of banks in use, not the number of words in each bank.");
    return true;
}

static bool broadcast(rf_question *q) {
    int group = RF_PICK(q, 2, 4, 8), words = RF_WARP_SIZE / group;
    int stride = draw_step(q, 5), reached = banks_reached(words, stride);
    roof_banks_result result;
    if (stride < 4 || stride > 100 ||
        !rf_use_banks(q, (rf_lane_pattern){WORD, group, 0, stride},
                      rf_words(q, "'s[tx/%d*%d]'", group, stride), &result))
        return false;
    rf_ask(q, "Threads 0 to 31 load from an array of floats in shared memory:");
    rf_ask(q, "    x = s[(threadIdx.x / %d) * %d];", group, stride);
    rf_ask(q, HOW_MANY_WAYS);
    rf_work(q, "Each group of %d threads reads one word, which is one broadcast and no conflict.",
            group);
    rf_work(q, "That leaves %d words, %d apart. Banks that they fall in: %d.", words, stride,
            reached);
    rf_work(q, "ways = different words in one bank = %d / %d = %g", words, reached, result.ways);
    rf_expect(q, result.ways);
    rf_expect_slip(
        q, result.ways * group,
        "You counted a broadcast as a conflict: threads that read one word share a pass.");
    rf_expect_slip(q, reached,
                   "That is the number of banks in use, not the number of words in each bank.");
    return true;
}

/* The first warp of a square block, reading t[threadIdx.x][threadIdx.y]. */
static rf_lane_pattern column_read(int side, int width) {
    return (rf_lane_pattern){WORD, side, width, 1};
}

static const char *column_arguments(rf_question *q, int side, int width) {
    return rf_words(q, "'t[tx][ty]' --array 'float t[%d][%d]' --block %dx%d", side, width, side,
                    RF_WARP_SIZE / side);
}

static void ask_column(rf_question *q, int side, const char *width) {
    rf_ask(q, "A block of %d × %d threads (x by y) reads a tile by columns:", side, side);
    rf_ask(q, "    __shared__ float t[%d][%s];\n    x = t[threadIdx.x][threadIdx.y];", side, width);
    rf_work(q, "The first warp has threadIdx.x from 0 to %d and threadIdx.y from 0 to %d.",
            side - 1, RF_WARP_SIZE / side - 1);
}

static bool tile_column(rf_question *q) {
    int side = RF_PICK(q, 8, 16);
    int width = 4 * draw_step(q, 3), reached = banks_reached(side, width);
    roof_banks_result result;
    if (width < side || width > 128 ||
        !rf_use_banks(q, column_read(side, width), column_arguments(q, side, width), &result))
        return false;
    ask_column(q, side, rf_words(q, "%d", width));
    rf_ask(q, "How many ways is the bank conflict in its first warp? Answer 1 if there is none.");
    rf_work(q, "Thread (x, y) reads bank (%d x + y) mod 32. Banks that one column falls in: %d.",
            width, reached);
    rf_work(q, "The other columns fall in the banks beside those, so ways = %d / %d = %g", side,
            reached, result.ways);
    rf_expect(q, result.ways);
    rf_expect_slip(q, rf_ways_of(column_read(RF_WARP_SIZE, width)),
                   "You took 32 values of threadIdx.x, but the warp spans several values of y.");
    rf_expect_slip(q, 1, "Reading by rows would be free of conflict, but this reads by columns.");
    return true;
}

static bool padding(rf_question *q) {
    int side = RF_PICK(q, 8, 16), columns = RF_WARP_SIZE / side;
    int width = rf_between(q, side, 64, 1), pad = 0;
    while (pad < BANKS && rf_ways_of(column_read(side, width + pad)) > 1)
        pad++;
    roof_banks_result result;
    if (pad == 0 || !rf_use_banks(q, column_read(side, width + pad),
                                  column_arguments(q, side, width + pad), &result))
        return false;
    ask_column(q, side, rf_words(q, "%d + PAD", width));
    rf_ask(q, "What is the smallest PAD that frees its first warp of bank conflicts?");
    rf_work(q,
            "Each row is read in %d neighbouring banks, so the %d rows must start at the %d "
            "multiples of %d, modulo 32.",
            columns, side, side, columns);
    rf_work(q, "They do if the width is an odd multiple of %d. The next from %d is %d: PAD = %d",
            columns, width, width + pad, pad);
    rf_expect(q, pad);
    rf_expect_slip(q, 1, "One float is enough only where the warp reads a single column.");
    rf_expect_slip(q, width + pad, "That is the padded width, not the padding.");
    return true;
}

const rf_topic rf_banks_topic = {
    "banks",
    "Bank conflicts and padding",
    {
        {"bank-stride", bank_stride, RF_GIVEN_BANKS, "ways", "ways", .exact = true},
        {"broadcast", broadcast, RF_GIVEN_BANKS, "ways", "ways", .exact = true},
        {"tile-column", tile_column, RF_GIVEN_BANKS, "ways", "ways", .exact = true},
        {"padding", padding, RF_GIVEN_BANKS, NULL, "floats", .exact = true},
    },
};
