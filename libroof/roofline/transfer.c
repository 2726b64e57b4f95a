#include "roofline/transfer.h"

#include "base/sized.h"
#include "roofline/place.h"

enum { MOST_CHUNKS_TRIED = 64 };

/* By direction, and then pinned or pageable. */
static const struct {
    rf_ceiling_id latency, bandwidth;
} PATHS[2][2] = {
    {{RF_H2D_LATENCY, RF_H2D_BANDWIDTH}, {RF_H2D_PAGEABLE_LATENCY, RF_H2D_PAGEABLE_BANDWIDTH}},
    {{RF_D2H_LATENCY, RF_D2H_BANDWIDTH}, {RF_D2H_PAGEABLE_LATENCY, RF_D2H_PAGEABLE_BANDWIDTH}},
};

rf_path rf_path_of(const roof_device *device, roof_direction direction, bool pageable) {
    rf_ceiling latency = device->ceilings[PATHS[direction][pageable].latency];
    rf_ceiling bandwidth = device->ceilings[PATHS[direction][pageable].bandwidth];
    /* A ceiling taken from a relative with a faster link cannot outrun this one. */
    double limit =
        pageable ? rf_path_of(device, direction, false).bandwidth : device->link_bandwidth;
    /* A bandwidth that was measured without the slower one was fitted to all sizes. */
    rf_ceiling uncached = device->ceilings[RF_H2D_UNCACHED_BANDWIDTH];
    bool slows =
        pageable && direction == ROOF_HOST_TO_DEVICE && (uncached.measured || !bandwidth.measured);
    return (rf_path){latency.value, bandwidth.value > limit ? limit : bandwidth.value,
                     slows ? uncached.value : NAN, !latency.measured || !bandwidth.measured};
}

static roof_status check_positive(const char *name, double value, roof_error *error) {
    RF_TRY(rf_check_amount(name, value, error));
    return value > 0 ? ROOF_OK : rf_fail(error, "%s must be more than 0", name);
}

static roof_status check_whole(const char *name, double value, roof_error *error) {
    RF_TRY(check_positive(name, value, error));
    return value == floor(value) ? ROOF_OK : rf_fail(error, "%s must be a whole number", name);
}

static roof_status check_transfer(const roof_transfer *transfer, roof_error *error) {
    if (transfer->direction != ROOF_HOST_TO_DEVICE && transfer->direction != ROOF_DEVICE_TO_HOST)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "direction is not a roof_direction");
    RF_TRY(check_positive("bytes", transfer->bytes, error));
    RF_TRY(check_whole("count", transfer->count, error));
    if (!isnan(transfer->time))
        RF_TRY(check_positive("time", transfer->time, error));
    if (!isnan(transfer->kernel_time))
        RF_TRY(check_positive("kernel_time", transfer->kernel_time, error));
    if (isnan(transfer->chunks))
        return ROOF_OK;
    if (isnan(transfer->kernel_time))
        return rf_fail(error, "chunks needs a kernel_time to overlap with");
    return check_whole("chunks", transfer->chunks, error);
}

static roof_status need_link(const roof_device *device, roof_error *error) {
    if (device->integrated)
        return rf_fail(error, "%s shares its memory with the host, so no link lies between them",
                       device->name);
    if (!(device->link_bandwidth > 0))
        return rf_fail(error,
                       "the host link of %s is not known; name a product, or give link_bandwidth",
                       device->name);
    return ROOF_OK;
}

/* A pipeline of two stages: one chunk passes through both, and the slower paces the others. */
static double pipeline_time(const rf_copies *copies, double chunks) {
    double copy = rf_path_time(copies->pinned, copies->total_bytes / chunks);
    double kernel = copies->transfer.kernel_time / chunks;
    return copy + kernel + (chunks - 1) * fmax(copy, kernel);
}

/* Each chunk is a smaller kernel that fills the GPU less well, so a doubling must gain 2%. */
static double best_chunks(const rf_copies *copies) {
    double chunks = 1;
    while (chunks < MOST_CHUNKS_TRIED &&
           pipeline_time(copies, 2 * chunks) < 0.98 * pipeline_time(copies, chunks))
        chunks *= 2;
    return chunks;
}

static void add_overlap(rf_copies *copies) {
    const roof_transfer *transfer = &copies->transfer;
    roof_transfer_result *cost = &copies->cost;
    cost->serial_time =
        (isnan(transfer->time) ? cost->likely_time : transfer->time) + transfer->kernel_time;
    cost->chunks = transfer->chunks;
    if (isnan(cost->chunks) && !isnan(pipeline_time(copies, 1)))
        cost->chunks = best_chunks(copies);
    cost->overlapped_time = pipeline_time(copies, cost->chunks);
}

roof_status rf_copies_compute(const roof_device *device, const roof_transfer *transfer,
                              rf_copies *copies, roof_error *error) {
    if (!device)
        return rf_fail_null(error);
    *copies = (rf_copies){device, roof_transfer_init(), .cost = roof_transfer_result_init()};
    RF_TRY(rf_sized_read(&copies->transfer, transfer, error));
    transfer = &copies->transfer;
    RF_TRY(check_transfer(transfer, error));
    RF_TRY(need_link(device, error));

    copies->pinned = rf_path_of(device, transfer->direction, false);
    copies->pageable = rf_path_of(device, transfer->direction, true);
    copies->path = transfer->pageable ? copies->pageable : copies->pinned;
    copies->total_bytes = transfer->count * transfer->bytes;
    roof_transfer_result *cost = &copies->cost;
    cost->peak_bandwidth = device->link_bandwidth;
    cost->min_time = copies->total_bytes / cost->peak_bandwidth;
    cost->likely_time = transfer->count * rf_path_time(copies->path, transfer->bytes);
    cost->pinned_time = transfer->count * rf_path_time(copies->pinned, transfer->bytes);
    cost->batched_time = rf_path_time(copies->path, copies->total_bytes);
    cost->achieved_bandwidth = copies->total_bytes / transfer->time;
    cost->link_share = cost->achieved_bandwidth / cost->peak_bandwidth;
    add_overlap(copies);
    return ROOF_OK;
}

roof_status roof_transfer_compute(const roof_device *device, const roof_transfer *transfer,
                                  roof_transfer_result *cost, roof_error *error) {
    rf_copies copies;
    RF_TRY(rf_copies_compute(device, transfer, &copies, error));
    return rf_sized_write(cost, &copies.cost, error);
}
