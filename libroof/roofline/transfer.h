/* A transfer's cost, with the figures behind it. */
#ifndef RF_ROOFLINE_TRANSFER_H
#define RF_ROOFLINE_TRANSFER_H

#include <roof/transfer.h>

#include "device/device.h"

/* The driver stages pageable memory, and reads about this much of it from the host's caches. */
enum { RF_HOST_CACHE_BYTES = 8 << 20 };

/* One kind of copy on one device. */
typedef struct rf_path {
    double latency, bandwidth;
    double uncached_bandwidth; /* past RF_HOST_CACHE_BYTES */
    bool assumed;              /* either was not measured on this product */
} rf_path;

rf_path rf_path_of(const roof_device *device, roof_direction direction, bool pageable);

static inline double rf_path_time(rf_path path, double bytes) {
    double uncached =
        path.uncached_bandwidth < path.bandwidth ? fmax(bytes - RF_HOST_CACHE_BYTES, 0) : 0;
    return path.latency + (bytes - uncached) / path.bandwidth +
           (uncached > 0 ? uncached / path.uncached_bandwidth : 0);
}

typedef struct rf_copies {
    const roof_device *device;
    roof_transfer transfer;
    rf_path path; /* the one taken */
    rf_path pinned, pageable;
    double total_bytes;
    roof_transfer_result cost;
} rf_copies;

/* roof_transfer_compute(), with all that it found on the way. */
roof_status rf_copies_compute(const roof_device *device, const roof_transfer *transfer,
                              rf_copies *copies, roof_error *error);

#endif
