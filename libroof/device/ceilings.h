/* What a GPU achieves, as against what its datasheet says. This one table serves device files,
 * calibration and reports: a new quantity is a row here and a function in devices/probe/. */
#ifndef RF_DEVICE_CEILINGS_H
#define RF_DEVICE_CEILINGS_H

#include <roof/quantity.h>

#include <stdbool.h>

/* ROW(ID, key, unit, basis, meaning). A ceiling scales with its basis when one device extends
 * another, and a file may give it as a share of that basis. */
/* clang-format off */
#define RF_CEILINGS(ROW) \
    ROW(DRAM_BANDWIDTH, "dram_bandwidth", BYTES_PER_SECOND, DRAM, "DRAM, two reads to a write") \
    ROW(DRAM_COPY_BANDWIDTH, "dram_copy_bandwidth", BYTES_PER_SECOND, DRAM, "DRAM, copying") \
    ROW(DRAM_READ_BANDWIDTH, "dram_read_bandwidth", BYTES_PER_SECOND, DRAM, "DRAM, reading") \
    ROW(DRAM_WRITE_BANDWIDTH, "dram_write_bandwidth", BYTES_PER_SECOND, DRAM, "DRAM, writing") \
    ROW(DRAM_SCATTERED_BANDWIDTH, "dram_scattered_bandwidth", BYTES_PER_SECOND, DRAM, \
        "DRAM, fetches for random reads") \
    ROW(L2_USABLE_SIZE, "l2_usable_size", BYTES, L2_SIZE, "L2, for data that all SMs read") \
    ROW(L2_BANDWIDTH, "l2_bandwidth", BYTES_PER_SECOND, SM_BYTES, "L2, reading") \
    ROW(L2_BROADCAST_BANDWIDTH, "l2_broadcast_bandwidth", BYTES_PER_SECOND, SM_BYTES, \
        "L2, all SMs reading the same lines") \
    ROW(L2_WRITE_BANDWIDTH, "l2_write_bandwidth", BYTES_PER_SECOND, SM_BYTES, "L2, writing") \
    ROW(L2_SCATTERED_READ_BANDWIDTH, "l2_scattered_read_bandwidth", BYTES_PER_SECOND, SM_BYTES, \
        "L2, reading a 32-byte sector per lane") \
    ROW(L2_SCATTERED_WRITE_BANDWIDTH, "l2_scattered_write_bandwidth", BYTES_PER_SECOND, SM_BYTES, \
        "L2, writing part of a sector per lane") \
    ROW(SM_READ_BANDWIDTH, "sm_read_bandwidth", BYTES_PER_SECOND, SM_BYTES, \
        "The SMs' ports to L2, reading") \
    ROW(SM_WRITE_BANDWIDTH, "sm_write_bandwidth", BYTES_PER_SECOND, SM_BYTES, \
        "The SMs' ports to L2, writing") \
    ROW(L1_BANDWIDTH, "l1_bandwidth", BYTES_PER_SECOND, SM_BYTES, "L1, reading") \
    ROW(SHARED_BANDWIDTH, "shared_bandwidth", BYTES_PER_SECOND, SM_BYTES, "Shared memory, reading") \
    ROW(ATOMIC_BANDWIDTH, "atomic_bandwidth", BYTES_PER_SECOND, SM_BYTES, \
        "Coalesced 4-byte atomic adds in L2") \
    ROW(FP64_FLOPS, "fp64_flops", FLOPS_PER_SECOND, FP64, "FP64 FMAs") \
    ROW(FP32_FLOPS, "fp32_flops", FLOPS_PER_SECOND, FP32, "FP32 FMAs") \
    ROW(FP16_FLOPS, "fp16_flops", FLOPS_PER_SECOND, FP16, "Packed FP16 FMAs") \
    ROW(MMA_SYNC_FLOPS, "mma_sync_flops", FLOPS_PER_SECOND, GEMM_FP16, "FP16 mma.sync") \
    ROW(WGMMA_FLOPS, "wgmma_flops", FLOPS_PER_SECOND, GEMM_FP16, "16-bit wgmma") \
    ROW(GEMM_FP64_FLOPS, "gemm_fp64_flops", FLOPS_PER_SECOND, GEMM_FP64, "FP64 matrix product") \
    ROW(GEMM_FP32_FLOPS, "gemm_fp32_flops", FLOPS_PER_SECOND, FP32, "FP32 matrix product") \
    ROW(GEMM_TF32_FLOPS, "gemm_tf32_flops", FLOPS_PER_SECOND, GEMM_TF32, "TF32 matrix product") \
    ROW(GEMM_FP16_FLOPS, "gemm_fp16_flops", FLOPS_PER_SECOND, GEMM_FP16, "FP16 matrix product") \
    ROW(GEMM_BF16_FLOPS, "gemm_bf16_flops", FLOPS_PER_SECOND, GEMM_BF16, "BF16 matrix product") \
    ROW(GEMM_FP8_FLOPS, "gemm_fp8_flops", FLOPS_PER_SECOND, GEMM_FP8, "FP8 matrix product") \
    ROW(GEMM_FP4_FLOPS, "gemm_fp4_flops", FLOPS_PER_SECOND, GEMM_FP4, "FP4 matrix product") \
    ROW(GEMM_INT8_FLOPS, "gemm_int8_flops", FLOPS_PER_SECOND, GEMM_INT8, "INT8 matrix product") \
    ROW(SUSTAINED_GEMM_FLOPS, "sustained_gemm_flops", FLOPS_PER_SECOND, GEMM_BF16, \
        "BF16 matrix products for a second") \
    ROW(LAUNCH_COST, "launch_cost", SECONDS, NONE, "A one-element kernel, timed by events") \
    ROW(LAUNCH_INTERVAL, "launch_interval", SECONDS, NONE, "Between launches, back to back") \
    ROW(EMPTY_KERNEL_TIME, "empty_kernel_time", SECONDS, NONE, "An empty kernel in a graph") \
    ROW(H2D_BANDWIDTH, "h2d_bandwidth", BYTES_PER_SECOND, LINK, "Host to device, pinned") \
    ROW(H2D_LATENCY, "h2d_latency", SECONDS, NONE, "Host to device, pinned, per copy") \
    ROW(D2H_BANDWIDTH, "d2h_bandwidth", BYTES_PER_SECOND, LINK, "Device to host, pinned") \
    ROW(D2H_LATENCY, "d2h_latency", SECONDS, NONE, "Device to host, pinned, per copy") \
    ROW(H2D_PAGEABLE_BANDWIDTH, "h2d_pageable_bandwidth", BYTES_PER_SECOND, NONE, \
        "Host to device, pageable") \
    ROW(H2D_PAGEABLE_LATENCY, "h2d_pageable_latency", SECONDS, NONE, \
        "Host to device, pageable, per copy") \
    ROW(D2H_PAGEABLE_BANDWIDTH, "d2h_pageable_bandwidth", BYTES_PER_SECOND, NONE, \
        "Device to host, pageable") \
    ROW(D2H_PAGEABLE_LATENCY, "d2h_pageable_latency", SECONDS, NONE, \
        "Device to host, pageable, per copy") \
    ROW(H2D_UNCACHED_BANDWIDTH, "h2d_uncached_bandwidth", BYTES_PER_SECOND, NONE, \
        "Host to device, pageable, past 8 MiB") \
    ROW(LAUNCH_ROUND_TRIP, "launch_round_trip", SECONDS, NONE, "An empty kernel and the wait for it") \
    ROW(QUEUED_LAUNCH_INTERVAL, "queued_launch_interval", SECONDS, NONE, \
        "Between empty kernels that are queued") \
    ROW(KERNEL_LOAD_TIME, "kernel_load_time", SECONDS, NONE, "Loading a kernel at its first use") \
    ROW(MODULE_LOAD_TIME, "module_load_time", SECONDS, NONE, "Loading a program's code at its first use") \
    ROW(CONTEXT_TIME, "context_time", SECONDS, NONE, "Creating the CUDA context") \
    ROW(ALLOCATION_TIME, "allocation_time", SECONDS, NONE, "A cudaMalloc of 64 MiB") \
    ROW(FREE_TIME, "free_time", SECONDS, NONE, "Its cudaFree") \
    ROW(PINNING_BANDWIDTH, "pinning_bandwidth", BYTES_PER_SECOND, NONE, "Allocating pinned memory") \
    ROW(PAGE_FAULT_BANDWIDTH, "page_fault_bandwidth", BYTES_PER_SECOND, NONE, \
        "Managed memory, moved by page faults") \
    ROW(SHARED_LATENCY, "shared_latency", CYCLES, NONE, "A load from shared memory") \
    ROW(L1_LATENCY, "l1_latency", CYCLES, NONE, "A load that hits L1") \
    ROW(L2_LATENCY, "l2_latency", CYCLES, NONE, "A load that hits L2") \
    ROW(DRAM_LATENCY, "dram_latency", CYCLES, NONE, "A load from DRAM") \
    ROW(DRAM_LATENCY_SPREAD, "dram_latency_spread", CYCLES, NONE, \
        "How loads from DRAM differ") \
    ROW(L2_QUEUE_DELAY, "l2_queue_delay", CYCLES, NONE, "Queueing for L2 at half load") \
    ROW(DRAM_QUEUE_DELAY, "dram_queue_delay", CYCLES, NONE, "Queueing for DRAM at half load, reading") \
    ROW(DRAM_MIXED_QUEUE_DELAY, "dram_mixed_queue_delay", CYCLES, NONE, \
        "Queueing for DRAM at half load, copying") \
    ROW(FP32_LATENCY, "fp32_latency", CYCLES, NONE, "A dependent FP32 FMA") \
    ROW(FP64_LATENCY, "fp64_latency", CYCLES, NONE, "A dependent FP64 FMA") \
    ROW(INT32_LATENCY, "int32_latency", CYCLES, NONE, "A dependent integer multiply-add") \
    ROW(SFU_LATENCY, "sfu_latency", CYCLES, NONE, "A dependent special function") \
    ROW(TENSOR_LATENCY, "tensor_latency", CYCLES, NONE, "A dependent FP16 mma.sync") \
    ROW(SHUFFLE_LATENCY, "shuffle_latency", CYCLES, NONE, "A dependent warp shuffle") \
    ROW(BARRIER_LATENCY, "barrier_latency", CYCLES, NONE, "A barrier of 256 threads") \
    ROW(BRANCH_LATENCY, "branch_latency", CYCLES, NONE, "A branch that is taken") \
    ROW(FENCE_LATENCY, "fence_latency", CYCLES, NONE, "A store and a device-wide fence") \
    ROW(MBARRIER_LATENCY, "mbarrier_latency", CYCLES, NONE, "An arrival and a wait on an mbarrier") \
    ROW(BULK_COPY_LATENCY, "bulk_copy_latency", CYCLES, NONE, "A bulk copy that hits L2") \
    ROW(TENSOR_COPY_LATENCY, "tensor_copy_latency", CYCLES, NONE, \
        "A tensor copy that hits L2, less its rows") \
    ROW(TENSOR_ROW_INTERVAL, "tensor_row_interval", CYCLES, NONE, \
        "Between the rows of a tensor copy") \
    ROW(WGMMA_LATENCY, "wgmma_latency", CYCLES, NONE, "From a wgmma's last step to its result") \
    ROW(ATOMIC_INTERVAL, "atomic_interval", CYCLES, NONE, "Between atomic adds to one address") \
    ROW(INTEGER_ATOMIC_INTERVAL, "integer_atomic_interval", CYCLES, NONE, \
        "Between lanes' integer atomics on one address") \
    ROW(ATOMIC_PAGE_INTERVAL, "atomic_page_interval", CYCLES, NONE, \
        "Between warps' atomic adds within 4 KiB") \
    ROW(SHARED_ATOMIC_INTERVAL, "shared_atomic_interval", CYCLES, NONE, \
        "Between warps' shared atomic adds") \
    ROW(BLOCK_LATENCY, "block_latency", CYCLES, NONE, "An empty block, alone on its SM") \
    ROW(BLOCK_INTERVAL, "block_interval", CYCLES, NONE, "Between block starts, on each SM")
/* clang-format on */

typedef enum rf_ceiling_id {
#define RF_CEILING_ID(id, ...) RF_##id,
    RF_CEILINGS(RF_CEILING_ID)
#undef RF_CEILING_ID
        RF_CEILING_COUNT,
} rf_ceiling_id;

typedef enum rf_basis {
    RF_BASIS_NONE,
    RF_BASIS_DRAM, /* the peak bandwidth */
    RF_BASIS_LINK, /* the host link's */
    RF_BASIS_L2_SIZE,
    RF_BASIS_SM_BYTES, /* a byte on each SM in each cycle */
    RF_BASIS_FP64,     /* the peaks of CUDA cores */
    RF_BASIS_FP32,
    RF_BASIS_FP16,
    RF_BASIS_GEMM_FP64, /* the peaks of tensor cores, or of CUDA cores where there are none */
    RF_BASIS_GEMM_TF32,
    RF_BASIS_GEMM_FP16,
    RF_BASIS_GEMM_BF16,
    RF_BASIS_GEMM_FP8,
    RF_BASIS_GEMM_FP4,
    RF_BASIS_GEMM_INT8,
} rf_basis;

typedef struct rf_ceiling_info {
    const char *key;
    roof_unit unit;
    rf_basis basis;
    const char *meaning;
} rf_ceiling_info;

extern const rf_ceiling_info rf_ceilings[RF_CEILING_COUNT];

typedef struct rf_ceiling {
    double value;  /* in its unit; NaN if not known */
    double share;  /* of its basis; NaN if there is none */
    bool measured; /* on this very product; otherwise assumed, from a relative */
} rf_ceiling;

#endif
