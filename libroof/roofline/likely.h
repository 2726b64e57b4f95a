/* The time that tuned code takes, from what the device achieves rather than from its datasheet. */
#ifndef RF_ROOFLINE_LIKELY_H
#define RF_ROOFLINE_LIKELY_H

#include "device/device.h"

/* What an implementation does, which may be more than it must. */
typedef struct rf_effort {
    double launches;
    double read, written; /* DRAM bytes; if `written` is unknown, `read` is all of them */
    double reread;        /* bytes read again from L2, in a pass that waits for the first */
    double refetched;     /* the same from DRAM */
    double scattered;     /* bytes of the sectors that lanes read singly from L2 */
    double round_trips;   /* waits for DRAM, one after another, in a kernel with almost no work */
    double cache_time;    /* in the busiest cache, alongside DRAM */
    double flops;         /* with the padding of tiles */
    double instructions;  /* FP32 instructions of single threads, between matrix products */
    double tiles;         /* of a library's matrix product, for SMs to share; 0 for other work */
    double pieces;        /* the most that it could be cut into */
    bool matrix;          /* it runs at the rate of a matrix product, not of a loop of FMAs */
    bool contiguous;      /* though a matrix product, it reads long runs of memory */
} rf_effort;

/* time = launch + max(memory, math) + ramp, and never under the floor. */
typedef struct rf_likely {
    double time, launch, memory, math, ramp;
    double dram_bytes, dram_time, l2_bytes, l2_time, scattered_time; /* the parts of `memory` */
    double rate, busy_share, instruction_time;                       /* of `math` */
    bool assumed; /* a ceiling was not measured on this product */
} rf_likely;

rf_likely rf_likely_time(const roof_device *device, const rf_peak *peak, const rf_effort *effort,
                         double min_time);

/* The time as one of many kernels in a CUDA graph that runs for a while, whose small inputs the
 * kernel before it has left in L2. `alone` is the result of rf_likely_time(). */
double rf_likely_graph_time(const roof_device *device, const rf_effort *effort,
                            const rf_likely *alone);

/* The part of that which no amount of work changes. */
double rf_graph_latency(const roof_device *device, const rf_effort *effort);

#endif
