/* A transfer's cost, with the figures behind it. */
#ifndef RF_ROOFLINE_TRANSFER_H
#define RF_ROOFLINE_TRANSFER_H

#include <roof/transfer.h>

#include "device/device.h"

/* One kind of copy on one device. */
typedef struct rf_path {
    double latency, bandwidth;
    bool assumed; /* either was not measured on this product */
} rf_path;

rf_path rf_path_of(const roof_device *device, roof_direction direction, bool pageable);

static inline double rf_path_time(rf_path path, double bytes) {
    return path.latency + bytes / path.bandwidth;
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
