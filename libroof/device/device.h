/* A device as the rest of the library reads it. */
#ifndef RF_DEVICE_DEVICE_H
#define RF_DEVICE_DEVICE_H

#include <roof/device.h>

#include "base/number.h"
#include "device/ceilings.h"
#include "device/precision.h"
#include "device/sm_tables.h"

enum { RF_NAME_SIZE = 128, RF_REMARK_SIZE = 512, RF_MAX_CARVEOUTS = 16 };

/* What bounds occupancy. Sizes are in bytes. */
typedef struct rf_sm_limits {
    int32_t warp_size, threads_per_block, threads_per_sm, warps_per_sm, blocks_per_sm;
    int32_t registers_per_sm, registers_per_block, registers_per_thread;
    int32_t register_unit; /* a warp's registers are rounded up to a multiple of this */
    int32_t sub_partitions;
    int32_t shared_per_sm, shared_per_block, shared_per_block_opt_in;
    int32_t shared_reserved; /* what the driver adds to each block */
    int32_t shared_unit;
    int32_t barriers_per_sm;             /* 0 where barriers do not limit blocks */
    int32_t carveout_count;              /* 1 where the size of shared memory is fixed */
    int32_t carveouts[RF_MAX_CARVEOUTS]; /* rising, up to shared_per_sm */
} rf_sm_limits;

/* It holds no pointers, so it may be copied and may live on the stack. An unknown text is empty, a
 * quantity NaN and an integer -1. */
struct roof_device {
    char name[RF_NAME_SIZE]; /* "A100 SXM4 40GB", "sm_86" */
    char id[RF_NAME_SIZE];   /* what --device takes: "a100-sxm4-40gb"; empty for a file */
    char base[RF_NAME_SIZE]; /* the id of the nearest built-in device that it is or extends */
    char architecture[RF_NAME_SIZE]; /* "sm_80", "gfx942" */
    char family[RF_NAME_SIZE];       /* "Ampere" */
    char link[RF_NAME_SIZE];         /* "PCIe 4.0 x16", "integrated" */
    char gpu_link[RF_NAME_SIZE];     /* to other GPUs: "NVLink 4", "Infinity Fabric" */
    char source[RF_REMARK_SIZE];     /* of the datasheet figures */
    char ceiling_source[RF_REMARK_SIZE];
    char note[RF_REMARK_SIZE];  /* what a user of its peaks should know */
    int32_t compute_capability; /* 86 for 8.6, 120 for 12.0 */

    bool has_limits; /* all of `limits` is known */
    rf_sm_limits limits;
    rf_sm_tables tables; /* follow from `limits` */

    /* Results per SM and cycle. An FMA is one result. */
    double fp32_lanes, fp64_lanes, fp16_lanes, int32_lanes, sfu_lanes;
    /* FLOPs per SM and cycle; 0 where the device lacks the unit. */
    double flops_per_cycle[RF_PRECISION_COUNT][RF_PIPE_COUNT];

    double sms;
    double clock, tensor_clock; /* at which the peaks hold; FP64 tensor cores use `clock` */
    double memory_size, memory_clock, memory_bus_bits;
    double l2_size;
    double l1_size;        /* per SM, with shared memory where they are one */
    double l2_fetch_size;  /* bytes that a miss in L2 reads from DRAM */
    double peak_bandwidth; /* of DRAM */
    double link_bandwidth; /* one way; unknown for an integrated GPU */
    /* One way, over all of a GPU's links. 0 where GPUs reach each other only through PCIe. */
    double gpu_link_bandwidth;
    double gpu_link_gpus; /* the most GPUs that the link joins in the usual system */
    bool integrated;

    /* Dense FLOP/s, 0 where the device lacks the unit. Read them with rf_device_peak(). */
    double peak_flops[RF_PRECISION_COUNT][RF_PIPE_COUNT];
    double given_peak_flops; /* if known, the peak for every precision */

    rf_ceiling ceilings[RF_CEILING_COUNT]; /* ceilings[RF_L2_BANDWIDTH].value */
};

/* DRAM moves the width of its bus twice in each cycle. */
static inline double rf_bus_bandwidth(double memory_clock, double bus_bits) {
    return memory_clock * 2 * bus_bits / 8;
}

/* Whether it is an architecture alone, with no size or clocks. */
bool rf_device_is_architecture(const roof_device *device);

/* "8.6". */
rf_short_text rf_compute_capability_show(int32_t compute_capability);

typedef struct rf_peak {
    double flops;
    rf_pipe pipe;
    /* Which peak this is: "BF16 tensor cores, dense, FP32 accumulation", "FP32 CUDA cores". */
    char label[80];
    /* What a loop of FMAs reaches, and what a library's large matrix product does. On tensor cores
     * they are the same. Either may be unknown. */
    rf_ceiling achievable, gemm;
} rf_peak;

/* Picks a peak as roof_device_peak() does. `accumulate` is RF_FP32 or RF_FP16. */
roof_status rf_device_peak(const roof_device *device, rf_precision precision, roof_cores cores,
                           rf_precision accumulate, rf_peak *peak, roof_error *error);

/* Whether it is known to have tensor cores for `precision`. */
bool rf_device_has_tensor(const roof_device *device, rf_precision precision);

/* Each fails, with what to do about it, unless the device has what a calculation needs. */
roof_status rf_device_need_bandwidth(const roof_device *device, roof_error *error);
roof_status rf_device_need_limits(const roof_device *device, roof_error *error);

/* For readers of files that name a GPU. These fill `*device` from the catalogue. A name or an
 * architecture that is not there is ROOF_ERROR_INPUT, with a message for the user. */

/* By any name that roof_device_open() takes, CUDA's too ("Tesla T4", "sm_90a"), but no path. */
roof_status rf_device_builtin(rf_str name, roof_device *device, roof_error *error);
/* The architecture alone: 86 for 8.6. */
roof_status rf_device_architecture(int32_t compute_capability, roof_device *device,
                                   roof_error *error);

/* What a file says about the GPU that it was made on. */
typedef struct rf_device_facts {
    rf_str name;                /* CUDA's */
    int32_t compute_capability; /* -1 if not known */
    double sms, clock, memory_clock, memory_bus_bits, peak_bandwidth, memory_size, l2_size;
    double fp32_lanes; /* used only where the architecture is not built in */
    bool integrated;
} rf_device_facts;

static inline rf_device_facts rf_device_facts_init(void) {
    return (rf_device_facts){{"", 0}, -1, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, false};
}

/* The product of that name, or else the architecture, or else nothing, with the facts that are
 * known laid over it and the peaks worked out from them. Fails only if memory runs out. */
roof_status rf_device_from_facts(const rf_device_facts *facts, roof_device *device,
                                 roof_error *error);

#endif
