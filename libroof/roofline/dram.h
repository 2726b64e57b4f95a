/* The time that DRAM takes, for operators and for predicted kernels alike. */
#ifndef RF_ROOFLINE_DRAM_H
#define RF_ROOFLINE_DRAM_H

#include "device/device.h"

/* A kernel ends before its last writes reach DRAM. These are the bytes of `written` that L2 still
 * holds then, if the kernel read `read` bytes from DRAM at the same time. */
double rf_dram_lingering(const roof_device *device, double read, double written);

/* The seconds to stream these bytes; NaN if a ceiling is unknown. `*assumed`, which may be NULL, is
 * set if a ceiling that was used was not measured on this product, and is never cleared. */
double rf_dram_time(const roof_device *device, double read, double written, bool *assumed);

#endif
