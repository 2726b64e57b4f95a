#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define ADDED_TIMES "You added the two times: they overlap, so the longer one counts."
#define SHORTER_TIME "You took the shorter of the two times, but the longer one is the limit."

/* The FLOPs that put `bytes` at about `percent` of the way to the ridge. */
static double flops_at(const rf_question *q, double bytes, int percent) {
    double ridge = rf_given_peak(q->device, RF_FP32) / q->device->peak_bandwidth;
    return rf_three_digits(bytes * ridge * percent / 100);
}

static bool ridge(rf_question *q) {
    int sms = rf_between(q, 40, 140, 4);
    int lanes = RF_PICK(q, 64, 128);
    int megahertz = rf_between(q, 1200, 2400, 100);
    double bandwidth = 1e9 * rf_between(q, 400, 2000, 50);
    double peak = 2e6 * sms * lanes * megahertz;
    rf_place place;
    if (!rf_imagine_device(q, peak, bandwidth) || !rf_use_ridge(q, &place))
        return false;
    double answer = place.roofline.ridge;
    rf_ask(q,
           "Another GPU has %d SMs of %d FP32 cores. Each core finishes one fused multiply-add a "
           "cycle at %g GHz, and DRAM delivers %s. Where is the ridge point, in FLOPs per byte?",
           sms, lanes, megahertz / 1e3, RF_SHOW(bandwidth, BYTES_PER_SECOND));
    rf_work(q, "peak = %d × %d × 2 FLOPs × %g GHz = %s", sms, lanes, megahertz / 1e3,
            RF_SHOW(peak, FLOPS_PER_SECOND));
    rf_work(q, "ridge = peak / bandwidth = %s / %s = %s", RF_SHOW(peak, FLOPS_PER_SECOND),
            RF_SHOW(bandwidth, BYTES_PER_SECOND), RF_SHOW(answer, FLOPS_PER_BYTE));
    rf_expect(q, answer);
    rf_expect_slip(q, answer / 2, RF_FMA_AS_ONE);
    rf_expect_slip(q, 1 / answer, RF_UPSIDE_DOWN);
    return answer > 8 && answer < 100;
}

static bool bound(rf_question *q) {
    double bytes = 1e8 * rf_between(q, 2, 40, 1);
    double flops = flops_at(q, bytes, RF_PICK(q, 20, 35, 50, 65, 150, 200, 300, 500));
    rf_place place;
    if (!rf_use_roofline(q, flops, bytes, ROOF_UNKNOWN, &place))
        return false;
    rf_ask(q, "An FP32 kernel does %s and moves %s to and from DRAM. What bounds it?",
           RF_SHOW(flops, FLOPS), RF_SHOW(bytes, BYTES));
    rf_work_bound(q, &place);
    rf_offer_bounds(q, &place);
    return rf_is_clear_of_ridge(&place);
}

static bool attainable(rf_question *q) {
    int bytes = rf_between(q, 8, 48, 4);
    double flops = round(flops_at(q, bytes, rf_between(q, 5, 75, 1)));
    rf_place place;
    if (flops < 2 || !rf_use_roofline(q, flops * 1e8, bytes * 1e8, ROOF_UNKNOWN, &place))
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q,
           "Each thread of a large FP32 kernel does %.0f FLOPs and moves %d bytes to and from "
           "DRAM. What is the highest rate that the kernel can reach, in TFLOP/s?",
           flops, bytes);
    rf_work(q, "intensity = %.0f / %d = %s", flops, bytes, RF_SHOW(r->intensity, FLOPS_PER_BYTE));
    rf_work(q, "rate = min(peak, intensity × bandwidth) = min(%s, %s × %s) = %s",
            RF_SHOW(r->peak_flops, FLOPS_PER_SECOND), RF_SHOW(r->intensity, NUMBER),
            RF_SHOW(r->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(r->attainable_flops, FLOPS_PER_SECOND));
    rf_expect(q, r->attainable_flops);
    rf_expect_slip(q, r->peak_flops, "You took the peak, but below the ridge DRAM sets the roof.");
    rf_expect_slip(q, r->peak_bandwidth / r->intensity, RF_UPSIDE_DOWN);
    return r->bound == ROOF_BOUND_MEMORY && rf_is_clear_of_ridge(&place);
}

static bool least_time(rf_question *q) {
    int inputs = rf_between(q, 2, 4, 1);
    double gibibytes = rf_between(q, 2, 12, 1) / 4.0;
    double bytes = (inputs + 1) * gibibytes * 0x1p30;
    double flops = flops_at(q, bytes, rf_between(q, 20, 60, 5));
    rf_place place;
    if (bytes > q->device->memory_size || !rf_use_roofline(q, flops, bytes, ROOF_UNKNOWN, &place))
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q,
           "An FP32 kernel reads %d arrays of %g GiB each, does %s, and writes one more array of "
           "that size. What is the least time that it can take, in ms?",
           inputs, gibibytes, RF_SHOW(flops, FLOPS));
    rf_work(q, "bytes = (%d + 1) × %g × 1024^3 = %s", inputs, gibibytes, RF_SHOW(bytes, BYTES));
    rf_work_least_time(q, &place);
    rf_expect(q, r->min_time);
    rf_expect_slip(q, r->min_time * 1e9 / 0x1p30, RF_GB_FOR_GIB);
    rf_expect_slip(q, r->min_time * inputs / (inputs + 1), RF_FORGOT_STORE);
    rf_expect_slip(q, r->compute_time + r->memory_time, ADDED_TIMES);
    rf_expect_slip(q, r->compute_time, SHORTER_TIME);
    return q->scheme.slip_count == RF_MOST_SLIPS;
}

static bool headroom(rf_question *q) {
    double bytes = 1e8 * rf_between(q, 5, 60, 1);
    int percent = RF_PICK(q, 25, 40, 60, 160, 250, 400);
    double flops = flops_at(q, bytes, percent);
    double slowness = rf_between(q, 14, 70, 1) / 10.0 * fmax(1, percent / 100.0);
    double time = rf_three_digits(slowness * bytes / q->device->peak_bandwidth);
    rf_place place;
    if (!rf_use_roofline(q, flops, bytes, time, &place))
        return false;
    const roof_roofline_result *r = &place.roofline;
    rf_ask(q,
           "An FP32 kernel does %s, moves %s to and from DRAM, and is measured at %s. A colleague "
           "sets out to tune it without changing either count. At most how many times faster can "
           "it get?",
           RF_SHOW(flops, FLOPS), RF_SHOW(bytes, BYTES), RF_SHOW(time, SECONDS));
    rf_work_least_time(q, &place);
    rf_work(q, "speedup = measured / least = %s / %s = %s", RF_SHOW(time, SECONDS),
            RF_SHOW(r->min_time, SECONDS), RF_SHOW(r->max_speedup, FACTOR));
    rf_expect(q, r->max_speedup);
    rf_expect_slip(q, time / fmin(r->compute_time, r->memory_time), SHORTER_TIME);
    rf_expect_slip(q, time / (r->compute_time + r->memory_time), ADDED_TIMES);
    rf_expect_slip(q, r->roof_share,
                   "That is the share of the roof; the speedup is its reciprocal.");
    return true;
}

const rf_topic rf_roofline_topic = {
    "roofline",
    "Ridge point and bound",
    {
        {"ridge", ridge, RF_GIVEN_COUNTING, "ridge", "FLOP/B"},
        {"bound", bound, RF_GIVEN_ROOFS, "bound", RF_CHOICE},
        {"attainable", attainable, RF_GIVEN_ROOFS, "attainable_flops", "FLOP/s", "TFLOP/s"},
        {"least-time", least_time, RF_GIVEN_ROOFS | RF_GIVEN_SIZES, "min_time", "s", "ms"},
        {"headroom", headroom, RF_GIVEN_ROOFS, "max_speedup", "x"},
    },
};
