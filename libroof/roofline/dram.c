#include "roofline/dram.h"

/* Counters on an H100 show 16 to 20 MB left in its 50 MiB of L2 after a copy, and 25 to 33 MB
 * after a kernel that only writes. */
static const double DIRTY_SHARE_OF_L2 = 2.0 / 3;

/* What is read takes its part of L2 too. */
double rf_dram_lingering(const roof_device *device, double read, double written) {
    if (!(device->l2_size > 0 && written > 0))
        return 0;
    return fmin(DIRTY_SHARE_OF_L2 * device->l2_size * sqrt(written / (read + written)), written);
}

/* A user's calibration may have measured the usual mix alone. No bytes need no ceiling. */
static double time_at(const roof_device *device, double bytes, rf_ceiling_id id, bool *assumed) {
    rf_ceiling own = device->ceilings[id], usual = device->ceilings[RF_DRAM_BANDWIDTH];
    rf_ceiling rate = isnan(own.value) || (usual.measured && !own.measured) ? usual : own;
    if (bytes == 0)
        return 0;
    if (assumed && !rate.measured)
        *assumed = true;
    return bytes / rate.value;
}

/* Turning the bus round costs time, so the bandwidth depends on the share of writes. The bytes are
 * split between the two measured mixes on either side of theirs. */
double rf_dram_time(const roof_device *device, double read, double written, bool *assumed) {
    static const struct {
        double writes;
        rf_ceiling_id id;
    } mixes[] = {{0, RF_DRAM_READ_BANDWIDTH},
                 {1.0 / 3, RF_DRAM_BANDWIDTH},
                 {0.5, RF_DRAM_COPY_BANDWIDTH},
                 {1, RF_DRAM_WRITE_BANDWIDTH}};
    double bytes = read + written, writes = bytes == 0 ? 0 : written / bytes;
    size_t i = 1;
    while (writes > mixes[i].writes)
        i++;
    double upper = bytes * (writes - mixes[i - 1].writes) / (mixes[i].writes - mixes[i - 1].writes);
    return time_at(device, bytes - upper, mixes[i - 1].id, assumed) +
           time_at(device, upper, mixes[i].id, assumed);
}
