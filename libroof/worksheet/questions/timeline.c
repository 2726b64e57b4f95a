#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define BOTH_WAYS "You added both directions of the link, but a copy uses only one."

static bool copy_time(rf_question *q) {
    double gibibytes = rf_between(q, 2, 24, 1) / 4.0;
    roof_transfer transfer = roof_transfer_init();
    transfer.bytes = gibibytes * 0x1p30;
    rf_copies copies;
    if (transfer.bytes > q->device->memory_size || !rf_use_transfer(q, &transfer, &copies))
        return false;
    double time = copies.cost.min_time;
    rf_ask(
        q,
        "A program copies %g GiB from pinned host memory to the GPU. What is the least time that "
        "the copy can take, in ms?",
        gibibytes);
    rf_work(q, "bytes = %g × 1024^3 = %s", gibibytes, RF_SHOW(transfer.bytes, BYTES));
    rf_work(q, "least time = bytes / link bandwidth = %s / %s = %s", RF_SHOW(transfer.bytes, BYTES),
            RF_SHOW(copies.cost.peak_bandwidth, BYTES_PER_SECOND), RF_SHOW(time, SECONDS));
    rf_expect(q, time);
    rf_expect_slip(q, time * 1e9 / 0x1p30, RF_GB_FOR_GIB);
    rf_expect_slip(q, time / 2, BOTH_WAYS);
    rf_expect_slip(q, transfer.bytes / q->device->peak_bandwidth,
                   "You took the bandwidth of DRAM, but the copy crosses the host link.");
    return true;
}

static bool link_share(rf_question *q) {
    roof_transfer transfer = roof_transfer_init();
    transfer.count = rf_between(q, 200, 900, 50);
    transfer.bytes = 1e3 * rf_between(q, 50, 800, 50);
    double total = transfer.count * transfer.bytes, share = rf_between(q, 10, 45, 1) / 100.0;
    transfer.time = rf_three_digits(total / q->device->link_bandwidth / share);
    rf_copies copies;
    if (!rf_use_transfer(q, &transfer, &copies))
        return false;
    const roof_transfer_result *cost = &copies.cost;
    rf_ask(q, "Nsight Systems sums up a run's copies from host to device:");
    rf_ask(q,
           "    Count              %6.0f\n"
           "    Average size (MB)  %6.2f\n"
           "    Total time (ms)    %6g",
           transfer.count, transfer.bytes / 1e6, transfer.time * 1e3);
    rf_ask(q, "What percentage of the link's bandwidth do they reach?");
    rf_work(q, "bandwidth = %.0f × %s / %s = %s", transfer.count, RF_SHOW(transfer.bytes, BYTES),
            RF_SHOW(transfer.time, SECONDS), RF_SHOW(cost->achieved_bandwidth, BYTES_PER_SECOND));
    rf_work(q, "share = %s / %s = %s", RF_SHOW(cost->achieved_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(cost->peak_bandwidth, BYTES_PER_SECOND), RF_SHOW(cost->link_share, SHARE));
    rf_work(q, "Fewer and larger copies, from pinned memory, would raise it.");
    rf_expect(q, cost->link_share);
    rf_expect_slip(q, cost->link_share / 2, BOTH_WAYS);
    rf_expect_slip(q, cost->link_share / transfer.count,
                   "You divided the size of one copy by the time of all the copies.");
    return true;
}

static void draw_overlap(rf_question *q, double serial, double overlapped) {
    rf_bars *bars = rf_bars_add(q->section, "Time in all", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    rf_bar(bars, "one after the other", serial, RF_BLUE, NULL);
    rf_bar(bars, "overlapped", overlapped, RF_ORANGE, NULL);
}

static bool overlap(rf_question *q) {
    roof_transfer transfer = roof_transfer_init();
    double chunks = transfer.chunks = rf_between(q, 3, 8, 1);
    transfer.bytes = chunks * 1e6 * rf_between(q, 100, 400, 50);
    double ratio = RF_PICK(q, 40, 50, 60, 150, 200, 250) / 100.0;
    double kernel = ceil(1e3 * ratio * transfer.bytes / chunks / q->device->link_bandwidth) / 1e3;
    transfer.kernel_time = chunks * kernel;
    rf_copies copies;
    if (!rf_use_transfer(q, &transfer, &copies))
        return false;
    double copy = rf_path_time(copies.pinned, transfer.bytes / chunks), slower = fmax(copy, kernel);
    double time = copies.cost.overlapped_time;
    /* The question rounds a copy's time, which must not change a digit of the answer. */
    if (rf_three_digits(rf_three_digits(copy) + (chunks - 1) * rf_three_digits(slower) + kernel) !=
        rf_three_digits(time))
        return false;
    rf_ask(q,
           "%s of input are cut into %.0f equal chunks. Copying a chunk to the GPU takes %s, and "
           "its kernel then takes %s. Streams let one copy and one kernel run at a time, and "
           "nothing is copied back. How long does it all take, in ms?",
           RF_SHOW(transfer.bytes, BYTES), chunks, RF_SHOW(copy, SECONDS),
           RF_SHOW(kernel, SECONDS));
    rf_work(q, "The first copy and the last kernel run alone. In between, the slower of the two "
               "sets the pace.");
    rf_work(q, "time = %s + %.0f × %s + %s = %s", RF_SHOW(copy, SECONDS), chunks - 1,
            RF_SHOW(slower, SECONDS), RF_SHOW(kernel, SECONDS), RF_SHOW(time, SECONDS));
    draw_overlap(q, copies.cost.serial_time, time);
    rf_expect(q, time);
    rf_expect_slip(q, chunks * (copy + kernel), "That would be the time with no overlap at all.");
    rf_expect_slip(q, chunks * slower, "You forgot that the first copy and last kernel run alone.");
    return q->scheme.slip_count == 2;
}

/* Any of the calls before FREE may be the one that takes the time. */
enum { MALLOC, MEMCPY, LAUNCH, SYNCHRONIZE, FREE, CALLS };

static const char *const CALL_NAMES[CALLS] = {"cudaMalloc", "cudaMemcpy", "cudaLaunchKernel",
                                              "cudaDeviceSynchronize", "cudaFree"};

/* Named by the finding that the timeline must rank first. */
static const rf_choice FIXES[FREE] = {
    {"allocation-in-loop", "Allocate once and reuse the buffers",
     "There are only a few allocations, and they take little of the time."},
    {"small-copies", "Merge the copies into fewer and larger ones",
     "There are only a few copies, and they take little of the time."},
    {"launch-bound", "Fuse the kernels, or launch them as a graph",
     "Launching takes little of the time."},
    {"gpu-bound", "Tune the kernels themselves, with Nsight Compute",
     "The kernels run for only a small part of the time."},
};

static const struct {
    int least, most; /* microseconds a call */
    const char *lesson;
} COSTS[FREE] = {
    {150, 400, "So many allocations mean that they are inside the loop."},
    {8, 14, "A copy that short is nearly all overhead."},
    {4, 8, "The host cannot launch kernels as fast as the GPU finishes them."},
    {20000, 60000, "That is only the host waiting: the kernels fill the time."},
};

typedef struct run {
    int calls[CALLS];
    double times[CALLS], kernel_time;
} run;

static run draw_run(rf_question *q, size_t lead) {
    run r;
    for (size_t i = 0; i < FREE; i++) {
        int each = rf_between(q, COSTS[i].least, COSTS[i].most, 1);
        int many = rf_between(q, 200000, 900000, 1000) / each;
        int few = i == LAUNCH ? rf_between(q, 100, 900, 100) : rf_between(q, 2, 6, 1);
        r.calls[i] = i == lead ? many : few;
        r.times[i] = r.calls[i] * (i == lead || i == MALLOC || i == LAUNCH ? each : 900) / 1e6;
    }
    r.calls[FREE] = r.calls[MALLOC];
    r.times[FREE] = r.times[MALLOC] * rf_between(q, 30, 60, 1) / 100;
    int percent = lead == SYNCHRONIZE ? 101 : rf_between(q, 6, 18, 1);
    r.kernel_time = ceil(10 * r.times[lead] * percent) / 1e3;
    return r;
}

static bool ranks_first(rf_question *q, const run *r, const char *finding) {
    rf_call_total api[CALLS], kernel = {"step", r->kernel_time, r->calls[LAUNCH]};
    for (size_t i = 0; i < CALLS; i++)
        api[i] = (rf_call_total){CALL_NAMES[i], r->times[i], r->calls[i]};
    return rf_timeline_finds(q, api, CALLS, kernel, finding);
}

static bool api_summary(rf_question *q) {
    size_t lead = rf_roll(q->dice, RF_COUNT(FIXES));
    run r = draw_run(q, lead);
    if (!ranks_first(q, &r, FIXES[lead].name))
        return false;
    rf_bars *bars = rf_bars_add(q->section, "Time in each call", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    rf_ask(q, "Nsight Systems sums up a run's CUDA API calls. Its kernels run for %.0f ms in all.",
           1e3 * r.kernel_time);
    rf_ask(q, "    %-21s %6s %9s", "Name", "Calls", "Time (ms)");
    for (size_t i = 0; i < CALLS; i++) {
        rf_ask(q, "    %-21s %6d %9.1f", CALL_NAMES[i], r.calls[i], 1e3 * r.times[i]);
        rf_bar(bars, CALL_NAMES[i], r.times[i], i == lead ? RF_ORANGE : RF_BLUE, NULL);
    }
    rf_ask(q, "What should be tried first?");
    rf_work(q, "%s takes %s, or %s a call, while the kernels run for %s.", CALL_NAMES[lead],
            RF_SHOW(r.times[lead], SECONDS), RF_SHOW(r.times[lead] / r.calls[lead], SECONDS),
            RF_SHOW(r.kernel_time, SECONDS));
    rf_work(q, "%s", COSTS[lead].lesson);
    rf_offer(q, FIXES, RF_COUNT(FIXES), lead);
    return true;
}

const rf_topic rf_timeline_topic = {
    "timeline",
    "Timelines, transfers and overlap",
    {
        {"copy-time", copy_time, RF_GIVEN_LINK | RF_GIVEN_SIZES, "min_time", "s", "ms"},
        {"link-share", link_share, RF_GIVEN_LINK, "link_share", "share", "%"},
        {"overlap", overlap, 0, "overlapped_time", "s", "ms"},
        {"api-summary", api_summary, 0, NULL, RF_CHOICE},
    },
};
