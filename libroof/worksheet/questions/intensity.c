#include "worksheet/calculate.h"
#include "worksheet/topics.h"

enum { NEEDS = RF_GIVEN_COUNTING | RF_GIVEN_SIZES };

/* One thread's work: it reads `inputs` elements and writes one. */
static bool use_elementwise(rf_question *q, const rf_element *type, int n, int inputs, int flops,
                            rf_place *place) {
    return rf_use_operator(q, "elementwise",
                           rf_words(q, "n=%de6 inputs=%d flops=%d", n, inputs, flops),
                           type->precision, place);
}

static void expect_intensity(rf_question *q, const rf_place *place, const rf_element *type,
                             int inputs, int flops) {
    double intensity = place->roofline.intensity;
    int bytes = (inputs + 1) * type->size;
    rf_work(q, "bytes = (%d read + 1 written) × %d = %d", inputs, type->size, bytes);
    rf_work(q, "intensity = %d / %d = %s", flops, bytes, RF_SHOW(intensity, FLOPS_PER_BYTE));
    rf_expect(q, intensity);
    rf_expect_slip(q, intensity * (inputs + 1) / inputs, RF_FORGOT_STORE);
    rf_expect_slip(q, intensity * type->size,
                   "You divided by elements, but intensity is FLOPs divided by bytes.");
}

static bool traffic(rf_question *q) {
    static const char *const UPDATES[] = {"y[i] += s * a[i];", "y[i] += a[i] * b[i];",
                                          "y[i] += a[i] * b[i] + c[i];"};
    const rf_element *type = rf_any_element(q, RF_HALF, RF_DOUBLE);
    int others = rf_between(q, 1, 3, 1);
    int millions = rf_between(q, 10, 90, 5);
    rf_place place;
    if (!use_elementwise(q, type, millions, others + 1, others < 3 ? 2 : 3, &place))
        return false;
    double bytes = place.kernel.bytes, array = millions * 1e6 * type->size;
    rf_ask(q,
           "A kernel runs this line once for each of %d million values of i. The arrays hold %s.",
           millions, type->plural);
    rf_ask(q, "    %s", UPDATES[others - 1]);
    rf_ask(q, "How many MB move to and from DRAM in all?");
    rf_work(q, "one array = %d million × %d bytes = %s", millions, type->size,
            RF_SHOW(array, BYTES));
    rf_work(q, "The += reads y as well as writing it, so %d arrays are read and 1 is written.",
            others + 1);
    rf_work(q, "bytes = %d × %s = %s MB", others + 2, RF_SHOW(array, BYTES),
            RF_SHOW(bytes / 1e6, NUMBER));
    rf_expect(q, bytes);
    rf_expect_slip(q, bytes - array, "You forgot the store, or the load of y: += does both.");
    rf_expect_slip(q, bytes / type->size, "You counted elements, not bytes.");
    rf_expect_slip(q, bytes * 1e6 / 0x1p20, "You gave MiB for MB: an MB is 1000^2 bytes.");
    return true;
}

static bool snippet(rf_question *q) {
    static const struct {
        const char *expression;
        int inputs, multiplies, adds;
    } LINES[] = {
        {"s * a[i] + b[i]", 2, 1, 1},
        {"s * a[i] + t * b[i]", 2, 2, 1},
        {"a[i] * b[i] + c[i]", 3, 1, 1},
        {"(a[i] + s) * (b[i] + t)", 2, 1, 2},
        {"s * a[i] * b[i] + t * c[i]", 3, 3, 1},
        {"s * a[i] + t * b[i] + c[i]", 3, 2, 2},
        {"a[i] * b[i] + c[i] * d[i]", 4, 2, 1},
        {"s * (a[i] + b[i]) * (c[i] + t) + s", 3, 2, 3},
        {"s * (a[i] + b[i] + c[i] + d[i])", 4, 1, 3},
        {"(s * a[i] + t) * (t * b[i] + s)", 2, 3, 2},
    };
    const rf_element *type = rf_any_element(q, RF_HALF, RF_DOUBLE);
    size_t line = rf_roll(q->dice, RF_COUNT(LINES));
    int inputs = LINES[line].inputs, flops = LINES[line].multiplies + LINES[line].adds;
    rf_place place;
    if (!use_elementwise(q, type, 100, inputs, flops, &place))
        return false;
    rf_ask(q, "Each thread runs this line on arrays of %s. Scalars stay in registers.",
           type->plural);
    rf_ask(q, "    y[i] = %s;", LINES[line].expression);
    rf_ask(q, "What is the arithmetic intensity, in FLOPs per byte?");
    rf_work(q, "FLOPs = multiplies + adds = %d + %d = %d", LINES[line].multiplies, LINES[line].adds,
            flops);
    expect_intensity(q, &place, type, inputs, flops);
    rf_expect_slip(q, 1 / place.roofline.intensity, RF_UPSIDE_DOWN);
    return true;
}

static bool loop(rf_question *q) {
    const rf_element *type = rf_any_element(q, RF_FLOAT, RF_DOUBLE);
    int rounds = rf_between(q, 6, 60, 2);
    rf_place place;
    if (!use_elementwise(q, type, 100, 2, 2 * rounds, &place))
        return false;
    rf_ask(q, "Each thread runs this code on arrays of %s.", type->plural);
    rf_ask(q,
           "    %s x = a[i], p = b[i];\n"
           "    for (int k = 0; k < %d; k++)\n"
           "        p = p * x + 1;\n"
           "    y[i] = p;",
           type->name, rounds);
    rf_ask(q, "What is the arithmetic intensity, in FLOPs per byte? Ignore the work on k.");
    rf_work(q, "FLOPs = %d rounds × 2 = %d, all on registers", rounds, 2 * rounds);
    expect_intensity(q, &place, type, 2, 2 * rounds);
    rf_expect_slip(q, place.roofline.intensity / 2, RF_FMA_AS_ONE);
    rf_expect_slip(q, 1 / place.roofline.intensity, RF_UPSIDE_DOWN);
    return true;
}

static bool matrix_product(rf_question *q) {
    const rf_element *type = rf_any_element(q, RF_HALF, RF_DOUBLE);
    int m = rf_between(q, 100, 900, 100);
    int n = rf_between(q, 1000, 8000, 1000);
    int k = rf_between(q, 100, 800, 100);
    rf_place place;
    if (!rf_use_operator(q, "gemm", rf_words(q, "m=%d n=%d k=%d", m, n, k), type->precision,
                         &place))
        return false;
    double intensity = place.roofline.intensity, flops = place.kernel.flops;
    rf_ask(q,
           "C = A B, where A is %d × %d, B is %d × %d, and all three hold %s. With perfect reuse, "
           "what is the arithmetic intensity, in FLOPs per byte?",
           m, k, k, n, type->plural);
    rf_work(q, "FLOPs = 2 × %d × %d × %d = %s", m, n, k, RF_SHOW(flops, FLOPS));
    rf_work(q, "bytes = (%d × %d + %d × %d + %d × %d) × %d = %s", m, k, k, n, m, n, type->size,
            RF_SHOW(place.kernel.bytes, BYTES));
    rf_work(q, "intensity = FLOPs / bytes = %s", RF_SHOW(intensity, FLOPS_PER_BYTE));
    rf_expect(q, intensity);
    rf_expect_slip(q, flops / (k * (m + n) * type->size), RF_FORGOT_STORE);
    rf_expect_slip(q, intensity / 2, RF_FMA_AS_ONE);
    rf_expect_slip(q, intensity * type->size,
                   "You divided by elements, but intensity is FLOPs divided by bytes.");
    return true;
}

const rf_topic rf_intensity_topic = {
    "intensity",
    "Arithmetic intensity",
    {
        {"traffic", traffic, NEEDS, "bytes", "B", "MB"},
        {"snippet", snippet, NEEDS, "intensity", "FLOP/B"},
        {"loop", loop, NEEDS, "intensity", "FLOP/B"},
        {"matrix-product", matrix_product, NEEDS, "intensity", "FLOP/B"},
    },
};
