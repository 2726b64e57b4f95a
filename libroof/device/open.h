/* Opening a device where the caller decides how files are read. */
#ifndef RF_DEVICE_OPEN_H
#define RF_DEVICE_OPEN_H

#include "device/device.h"

typedef struct rf_device_source {
    const char *search_path; /* may be NULL */
    /* Reads each file that the device comes from; NULL stands for roof_input_open(). The input is
     * freed here. */
    roof_status (*open)(void *context, const char *path, roof_input **input, roof_error *error);
    void *context;
} rf_device_source;

/* As roof_device_search() and roof_device_read(). */
roof_status rf_device_search(const char *name, const rf_device_source *source, roof_device **device,
                             roof_error *error);
roof_status rf_device_read(const roof_input *input, const rf_device_source *source,
                           roof_device **device, roof_error *error);

#endif
