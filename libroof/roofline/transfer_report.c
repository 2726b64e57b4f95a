#include "report/bars.h"
#include "roofline/advice.h"
#include "roofline/section.h"
#include "roofline/transfer.h"

/* Under this share of the link a copy has a cause; a fix under this gain is not worth naming. */
static const double SLOW_SHARE = 0.5, WORTHWHILE = 1.05;

/* Pageable copies go at the pace of the host's memory, which differs severalfold between hosts. */
static const double SLOWEST_HOST = 6;

static const char *const DIRECTIONS[] = {"h2d", "d2h", NULL};

typedef enum cause { SMALL, PAGEABLE, SYNCHRONOUS, NO_CAUSE } cause;
static const char *const CAUSES[] = {"small", "pageable", "synchronous", NULL};

/* The size at which a copy spends as long moving bytes as starting. */
static double half_rate_size(rf_path path) {
    return path.latency * path.bandwidth;
}

/* A time that no kind of copy explains was spent waiting. A copy is small if its latency outweighs
 * its bytes, and pageable if that is said or pinned memory would have been faster. */
static cause likely_cause(const rf_copies *copies) {
    const roof_transfer *transfer = &copies->transfer;
    if (!(copies->cost.link_share < SLOW_SHARE) || isnan(copies->cost.likely_time))
        return NO_CAUSE;
    double each = transfer->time / transfer->count;
    if (each > SLOWEST_HOST * rf_path_time(copies->pageable, transfer->bytes))
        return SYNCHRONOUS;
    if (transfer->bytes < half_rate_size(copies->path))
        return SMALL;
    if (transfer->pageable || transfer->time > 1.25 * copies->cost.pinned_time)
        return PAGEABLE;
    return transfer->bytes < 4 * half_rate_size(copies->path) ? SMALL : NO_CAUSE;
}

static void note_cause(roof_value *section, const rf_copies *copies) {
    const roof_transfer *transfer = &copies->transfer;
    double pageable = transfer->count * rf_path_time(copies->pageable, transfer->bytes);
    switch (likely_cause(copies)) {
    case SMALL:
        rf_advice(
            section,
            "The likely cause is that the copy is small. Each costs %s before a byte moves, "
            "so only those well over %s come near the link's rate. Gather small copies into one.",
            RF_SHOW(copies->path.latency, SECONDS), RF_SHOW(half_rate_size(copies->path), BYTES));
        break;
    case PAGEABLE:
        rf_advice(
            section,
            "The likely cause is pageable memory, which the driver stages through a buffer and "
            "which takes about %s. Pin it with cudaMallocHost or cudaHostRegister.%s",
            RF_SHOW(pageable, SECONDS),
            transfer->pageable
                ? ""
                : " If it is pinned already, the slot is narrower or older than the GPU's link, "
                  "which nvidia-smi -q shows, or the time includes a wait for earlier work.");
        break;
    case SYNCHRONOUS:
        rf_advice(
            section,
            "The likely cause is a synchronous copy that waited for earlier work, since even "
            "pageable memory takes only about %s. Use cudaMemcpyAsync on a stream of its own, "
            "and time it with events. If that is so already, check the link's width with "
            "nvidia-smi -q.",
            RF_SHOW(pageable, SECONDS));
        break;
    case NO_CAUSE:
        break;
    }
}

static const char *saving(const roof_value *section, double before, double after) {
    return rf_phrase(section, "about %s in place of %s, which saves %s (%s)",
                     RF_SHOW(after, SECONDS), RF_SHOW(before, SECONDS),
                     RF_SHOW(before - after, SECONDS), RF_SHOW(before / after, FACTOR));
}

static void note_fixes(roof_value *section, const rf_copies *copies) {
    const roof_transfer_result *cost = &copies->cost;
    /* Copies that beat the model have that much less to save. */
    double now = fmin(cost->likely_time, copies->transfer.time);
    if (copies->transfer.pageable && now > WORTHWHILE * cost->pinned_time)
        rf_advice(section, "Pinned memory would take %s.", saving(section, now, cost->pinned_time));
    if (copies->transfer.count > 1 && now > WORTHWHILE * cost->batched_time)
        rf_advice(section, "One copy of %s would take %s.", RF_SHOW(copies->total_bytes, BYTES),
                  saving(section, now, cost->batched_time));
    else if (copies->transfer.count > 1 && !isnan(cost->likely_time))
        rf_advice(section, "Batching these copies would save little.");
    if (cost->serial_time > WORTHWHILE * cost->overlapped_time)
        rf_advice(
            section,
            "In %s chunks, copied from pinned memory with cudaMemcpyAsync on streams of their "
            "own, copies and kernel together would take %s.",
            RF_SHOW(cost->chunks, COUNT),
            saving(section, cost->serial_time, cost->overlapped_time));
    else if (!isnan(cost->overlapped_time))
        rf_advice(section, "Overlapping the copies with the kernel would save %s.",
                  cost->overlapped_time < cost->serial_time ? "little" : "nothing");
}

static roof_value *modelled(roof_value *result, const char *key, const char *label, double seconds,
                            bool assumed) {
    roof_value *field = rf_optional(rf_number(result, key, label, ROOF_UNIT_SECONDS, seconds));
    return assumed ? rf_assumed(field, "the link's ceilings were not measured on this product")
                   : field;
}

static void add_fields(roof_value *result, const rf_copies *copies) {
    const roof_transfer *transfer = &copies->transfer;
    const roof_transfer_result *cost = &copies->cost;
    const char *link = copies->device->link;
    bool assumed = copies->path.assumed;
    rf_text(result, "device", NULL, copies->device->name);
    rf_vocabulary(rf_text(result, "direction", NULL, DIRECTIONS[transfer->direction]), DIRECTIONS);
    rf_boolean(result, "pageable", NULL, transfer->pageable);
    rf_number(result, "bytes", NULL, ROOF_UNIT_BYTES, transfer->bytes);
    rf_number(result, "count", NULL, ROOF_UNIT_COUNT, transfer->count);
    rf_optional(rf_text(result, "link", "Link", link[0] ? link : NULL));
    rf_number(result, "peak_bandwidth", "Peak, one way", ROOF_UNIT_BYTES_PER_SECOND,
              cost->peak_bandwidth);
    rf_number(result, "min_time", "Least time", ROOF_UNIT_SECONDS, cost->min_time);
    rf_remark(modelled(result, "likely_time", "Likely time", cost->likely_time, assumed),
              "from %s rates", assumed ? "assumed" : "measured");
    rf_boolean(result, "ceilings_assumed", NULL, assumed);
    modelled(result, "latency", "Latency of a copy", copies->path.latency, assumed);
    rf_optional(rf_number(result, "likely_bandwidth", "Likely bandwidth",
                          ROOF_UNIT_BYTES_PER_SECOND, copies->total_bytes / cost->likely_time));
    bool impossible = cost->link_share > 1;
    rf_timed(result, "time", "Measured", ROOF_UNIT_SECONDS, transfer->time, impossible);
    rf_timed(result, "achieved_bandwidth", "Achieved bandwidth", ROOF_UNIT_BYTES_PER_SECOND,
             cost->achieved_bandwidth, impossible);
    rf_timed(result, "link_share", "Share of the link", ROOF_UNIT_SHARE, cost->link_share,
             impossible);
    rf_optional(rf_vocabulary(
        rf_text(result, "cause", "Likely cause", CAUSES[likely_cause(copies)]), CAUSES));
    modelled(result, "pinned_time", cost->pinned_time < cost->likely_time ? "If pinned" : NULL,
             cost->pinned_time, copies->pinned.assumed);
    modelled(result, "batched_time", transfer->count > 1 ? "As one copy" : NULL, cost->batched_time,
             assumed);
    rf_number(result, "kernel_time", NULL, ROOF_UNIT_SECONDS, transfer->kernel_time);
    modelled(result, "serial_time", "Copy, then kernel", cost->serial_time,
             assumed && isnan(transfer->time));
    modelled(result, "overlapped_time", "Overlapped", cost->overlapped_time,
             copies->pinned.assumed);
    roof_value *chunks =
        rf_optional(rf_number(result, "chunks", "Chunks", ROOF_UNIT_COUNT, cost->chunks));
    if (isnan(transfer->chunks))
        rf_remark(chunks, "chosen");
}

static void add_path_step(roof_value *result, const char *name, double count, rf_path path,
                          double bytes) {
    if (path.uncached_bandwidth < path.bandwidth && bytes > RF_HOST_CACHE_BYTES) {
        double mean = bytes / (rf_path_time(path, bytes) - path.latency);
        rf_step(result, "bandwidth = the first 8 MiB at %s and the rest at %s = %s",
                RF_SHOW(path.bandwidth, BYTES_PER_SECOND),
                RF_SHOW(path.uncached_bandwidth, BYTES_PER_SECOND),
                RF_SHOW(mean, BYTES_PER_SECOND));
        path = (rf_path){path.latency, mean, NAN};
    }
    rf_step(result, "%s = count × (latency + bytes / bandwidth) = %s × (%s + %s / %s) = %s", name,
            RF_SHOW(count, COUNT), RF_SHOW(path.latency, SECONDS), RF_SHOW(bytes, BYTES),
            RF_SHOW(path.bandwidth, BYTES_PER_SECOND),
            RF_SHOW(count * rf_path_time(path, bytes), SECONDS));
}

static void add_steps(roof_value *result, const rf_copies *copies) {
    const roof_transfer *transfer = &copies->transfer;
    const roof_transfer_result *cost = &copies->cost;
    rf_step(result, "floor = all the bytes / peak = %s / %s = %s",
            RF_SHOW(copies->total_bytes, BYTES), RF_SHOW(cost->peak_bandwidth, BYTES_PER_SECOND),
            RF_SHOW(cost->min_time, SECONDS));
    if (!isnan(transfer->time))
        rf_step(result, "share of the link = all the bytes / time / peak = %s / %s / %s = %s",
                RF_SHOW(copies->total_bytes, BYTES), RF_SHOW(transfer->time, SECONDS),
                RF_SHOW(cost->peak_bandwidth, BYTES_PER_SECOND), RF_SHOW(cost->link_share, SHARE));
    if (isnan(cost->likely_time))
        return;
    add_path_step(result, "likely time", transfer->count, copies->path, transfer->bytes);
    if (transfer->pageable)
        add_path_step(result, "if pinned", transfer->count, copies->pinned, transfer->bytes);
    if (transfer->count > 1)
        add_path_step(result, "as one copy", 1, copies->path, copies->total_bytes);
    if (isnan(cost->overlapped_time))
        return;
    double chunk = copies->total_bytes / cost->chunks,
           kernel = transfer->kernel_time / cost->chunks;
    double copy = rf_path_time(copies->pinned, chunk);
    add_path_step(result, "a chunk's copy", 1, copies->pinned, chunk);
    rf_step(
        result,
        "overlapped = its copy + its kernel + (chunks - 1) × the longer = %s + %s + %s × %s = %s",
        RF_SHOW(copy, SECONDS), RF_SHOW(kernel, SECONDS), RF_SHOW(cost->chunks - 1, COUNT),
        RF_SHOW(fmax(copy, kernel), SECONDS), RF_SHOW(cost->overlapped_time, SECONDS));
}

static void add_bars(roof_value *section, const rf_copies *copies) {
    const roof_transfer *transfer = &copies->transfer;
    const roof_transfer_result *cost = &copies->cost;
    const struct {
        const char *label;
        double time;
        rf_color color;
    } rows[] = {
        {"Measured", transfer->time, RF_ORANGE},
        {"Likely", cost->likely_time, RF_BLUE},
        {"If pinned", cost->pinned_time < cost->likely_time ? cost->pinned_time : ROOF_UNKNOWN,
         RF_GREEN},
        {"As one copy", transfer->count > 1 ? cost->batched_time : ROOF_UNKNOWN, RF_GREEN},
        {"At the peak", cost->min_time, RF_MUTED},
        {"Copy, then kernel", cost->serial_time, RF_BLUE},
        {"Overlapped", cost->overlapped_time, RF_GREEN},
    };
    rf_bars *bars = rf_bars_add(section, "Time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    for (size_t i = 0; i < RF_COUNT(rows); i++)
        if (!isnan(rows[i].time))
            rf_bar(bars, rows[i].label, rows[i].time, rows[i].color, NULL);
}

static const char *description_of(const roof_value *section, const roof_transfer *transfer) {
    const char *count = "";
    if (transfer->count > 1)
        count = rf_phrase(section, "%s copies of ", RF_SHOW(transfer->count, COUNT));
    return rf_phrase(section, "%s%s, %s, %s", count, RF_SHOW(transfer->bytes, BYTES),
                     transfer->direction == ROOF_HOST_TO_DEVICE ? "host to device"
                                                                : "device to host",
                     transfer->pageable ? "pageable" : "pinned (default)");
}

static void add_answer(roof_value *result, const rf_copies *copies) {
    const roof_transfer_result *cost = &copies->cost;
    const char *likely = "", *measured = "";
    if (!isnan(cost->likely_time))
        likely = rf_phrase(result, ", and likely %s", RF_SHOW(cost->likely_time, SECONDS));
    if (!isnan(cost->link_share))
        measured =
            rf_phrase(result, " The measured %s uses %s of the link.",
                      RF_SHOW(copies->transfer.time, SECONDS), RF_SHOW(cost->link_share, SHARE));
    rf_title(result, "%s, on %s", description_of(result, &copies->transfer), copies->device->name);
    rf_headline(result, "%s at least %s%s.%s",
                copies->transfer.count > 1 ? "The copies take" : "The copy takes",
                RF_SHOW(cost->min_time, SECONDS), likely, measured);
    note_cause(result, copies);
    note_fixes(result, copies);
    add_bars(result, copies);
}

static roof_status build(const roof_device *const *devices, size_t device_count,
                         const roof_transfer *transfer, roof_report *report, roof_error *error) {
    RF_TRY(rf_check_devices(devices, device_count, error));
    roof_value *summary = device_count > 1 ? rf_summary(report) : NULL;
    rf_bars *bars = rf_bars_add(summary, "Likely time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    rf_copies fastest = {.cost.likely_time = INFINITY};
    for (size_t i = 0; i < device_count; i++) {
        rf_copies copies;
        RF_TRY(rf_copies_compute(devices[i], transfer, &copies, error));
        roof_value *result = rf_result(report);
        add_fields(result, &copies);
        add_steps(result, &copies);
        if (copies.cost.link_share > 1)
            rf_warn(report,
                    "The copy is %s as fast as the link of %s allows. Likely reasons: the timer "
                    "did not wait for an asynchronous copy; a unit is wrong; the link is another.",
                    RF_SHOW(copies.cost.link_share, FACTOR), devices[i]->name);
        if (device_count == 1) {
            add_answer(result, &copies);
            break;
        }
        rf_title(result, "%s", devices[i]->name);
        rf_title(summary, "%s", description_of(summary, &copies.transfer));
        rf_bar(bars, devices[i]->name, copies.cost.likely_time, rf_series_color(i), NULL);
        fastest = copies.cost.likely_time < fastest.cost.likely_time ? copies : fastest;
    }
    if (fastest.device) {
        rf_headline(summary, "Copying is likely fastest on %s, where it takes %s.",
                    fastest.device->name, RF_SHOW(fastest.cost.likely_time, SECONDS));
        note_cause(summary, &fastest);
        note_fixes(summary, &fastest);
    }
    rf_layout_side_by_side(report);
    return ROOF_OK;
}

roof_status roof_transfer_report(const roof_device *const *devices, size_t device_count,
                                 const roof_transfer *transfer, roof_report **report,
                                 roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    roof_report *built = rf_report_new("transfer");
    return rf_report_finish(built, build(devices, device_count, transfer, built, error), report,
                            error);
}
