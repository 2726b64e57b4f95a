#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define SPARSE_PEAK "You took the sparse peak: it holds only where half of a matrix is zeros."
#define PLAIN_PEAK "You took the FP32 peak, but this work runs on the tensor cores."

enum { NEEDS = RF_GIVEN_ROOFS | RF_GIVEN_COUNTING | RF_GIVEN_SIZES };

static bool tensor_ridge(rf_question *q) {
    double plain = 1e12 * rf_between(q, 20, 70, 5);
    double dense = plain * RF_PICK(q, 4, 6, 8, 12, 16);
    double bandwidth = 1e9 * rf_between(q, 800, 3200, 100);
    rf_place place;
    if (!rf_imagine_device(q, dense, bandwidth) || !rf_use_ridge(q, &place))
        return false;
    double answer = place.roofline.ridge;
    rf_ask(q, "The datasheet of another GPU reads:");
    rf_ask(q,
           "    FP32               %5.0f TFLOP/s\n"
           "    FP16 tensor cores  %5.0f TFLOP/s *\n"
           "    Memory bandwidth   %5.0f GB/s\n"
           "    * with 2:4 sparsity",
           plain / 1e12, 2 * dense / 1e12, bandwidth / 1e9);
    rf_ask(q, "Where is the ridge point for a product of dense FP16 matrices on its tensor cores, "
              "in FLOPs per byte?");
    rf_work(q, "2:4 sparsity doubles the quoted rate, so the dense peak is %s / 2 = %s",
            RF_SHOW(2 * dense, FLOPS_PER_SECOND), RF_SHOW(dense, FLOPS_PER_SECOND));
    rf_work(q, "ridge = peak / bandwidth = %s / %s = %s", RF_SHOW(dense, FLOPS_PER_SECOND),
            RF_SHOW(bandwidth, BYTES_PER_SECOND), RF_SHOW(answer, FLOPS_PER_BYTE));
    rf_work(q, "That is %.0f times FP32's ridge, so far more kernels are memory-bound.",
            dense / plain);
    rf_expect(q, answer);
    rf_expect_slip(q, 2 * answer, SPARSE_PEAK);
    rf_expect_slip(q, plain / bandwidth, PLAIN_PEAK);
    return answer > 80 && answer < 600;
}

static bool narrower(rf_question *q) {
    const rf_element *from = rf_any_element(q, RF_FLOAT, RF_DOUBLE), *to = from - 1;
    int millions = rf_between(q, 100, 400, 10);
    rf_place place;
    if (!rf_use_operator(q, "add", rf_words(q, "n=%de6", millions), to->precision, &place))
        return false;
    double time = place.roofline.min_time;
    rf_ask(q,
           "A memory-bound kernel computes z = x + y on arrays of %d million %s. All three arrays "
           "are changed to hold %s. What is its least time now, in ms?",
           millions, from->plural, to->plural);
    rf_work(q, "bytes = (2 read + 1 written) × %d million × %d = %s", millions, to->size,
            RF_SHOW(place.kernel.bytes, BYTES));
    rf_work(q, "least time = bytes / bandwidth = %s / %s = %s", RF_SHOW(place.kernel.bytes, BYTES),
            RF_SHOW(place.roofline.peak_bandwidth, BYTES_PER_SECOND), RF_SHOW(time, SECONDS));
    rf_work(q, "Half the bytes take half the time, whatever the peak of the narrower type.");
    rf_expect(q, time);
    rf_expect_slip(q, 2 * time, "You kept the old size of an element: the bytes have halved.");
    rf_expect_slip(q, time * 2 / 3, RF_FORGOT_STORE);
    return place.roofline.bound == ROOF_BOUND_MEMORY;
}

/* Asks about an m x n by n x n product, in a precision whose peak the sheet gives. */
static bool ask_product(rf_question *q, int m, int n, rf_place *place) {
    rf_precision precision = *RF_ONE_OF(q, rf_given_precisions);
    if (!(rf_given_peak(q->device, precision) > rf_given_peak(q->device, RF_FP32)) ||
        !rf_use_operator(q, "gemm", rf_words(q, "m=%d n=%d k=%d", m, n, n),
                         rf_precision_names[precision], place))
        return false;
    rf_ask(q,
           "The tensor cores multiply a dense %d × %d matrix by a dense %d × %d one. Both, and the "
           "result, are %s.",
           m, n, n, n, rf_precisions[precision].label);
    rf_work(q, "FLOPs = 2 × %d × %d × %d = %s", m, n, n, RF_SHOW(place->kernel.flops, FLOPS));
    rf_work(q, "bytes = (2 × %d × %d + %d × %d) × %g = %s", m, n, n, n,
            rf_precisions[precision].bytes, RF_SHOW(place->kernel.bytes, BYTES));
    return rf_is_clear_of_ridge(place);
}

static bool tensor_bound(rf_question *q) {
    int m = RF_PICK(q, 32, 48, 64, 96, 128, 384, 512, 768, 1024, 1536);
    int n = rf_between(q, 4000, 12000, 2000);
    rf_place place;
    if (!ask_product(q, m, n, &place))
        return false;
    rf_ask(q, "What bounds the product?");
    rf_work_bound(q, &place);
    rf_offer_bounds(q, &place);
    return true;
}

static bool tensor_time(rf_question *q) {
    int m = rf_between(q, 2000, 9000, 1000);
    int n = rf_between(q, 4000, 12000, 2000);
    rf_place place;
    if (!ask_product(q, m, n, &place))
        return false;
    double time = place.roofline.min_time;
    rf_ask(q, "What is the least time that the product can take, in ms?");
    rf_work_least_time(q, &place);
    rf_expect(q, time);
    rf_expect_slip(
        q, time / 2,
        rf_has_sparsity(q->device)
            ? "You took the sparse peak for dense matrices, or a multiply-add for one FLOP."
            : RF_FMA_AS_ONE);
    rf_expect_slip(q, place.kernel.flops / rf_given_peak(q->device, RF_FP32), PLAIN_PEAK);
    rf_expect_slip(q, place.roofline.memory_time,
                   "You took the memory time, but the arithmetic takes longer.");
    return place.roofline.bound == ROOF_BOUND_COMPUTE;
}

const rf_topic rf_precision_topic = {
    "precision",
    "Precision and tensor cores",
    {
        {"tensor-ridge", tensor_ridge, 0, "ridge", "FLOP/B"},
        {"narrower", narrower, NEEDS, "min_time", "s", "ms"},
        {"tensor-bound", tensor_bound, NEEDS | RF_GIVEN_TENSOR, "bound", RF_CHOICE},
        {"tensor-time", tensor_time, NEEDS | RF_GIVEN_TENSOR, "min_time", "s", "ms"},
    },
};
