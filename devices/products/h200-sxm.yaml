format: 1
name: H200 SXM
aliases: [h200, h200-sxm5]
cuda_names: [NVIDIA H200]
extends: sm_90
source: >-
  Published device properties; stas00/ml-engineering; OpenXLA's GPU specs; the RightNow GPU
  database; third parties' notes.

sms: 132
clock: 1980 MHz  # boost
tensor_clock: 1830 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 141 GB  # as sold
memory_clock: 3201 MHz  # two transfers a cycle
memory_bus_bits: 6016
peak_bandwidth: 4800 GB/s
l2_size: 60 MiB
link: PCIe 5.0 x16
gpu_link: NVLink 4
gpu_link_bandwidth: 450 GB/s  # one way
gpu_link_gpus: 8

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 33.5 TFLOP/s
  fp32: 66.9 TFLOP/s
  fp16: 133.8 TFLOP/s
  tensor_fp64: 66.9 TFLOP/s
  tensor_tf32: 494.7 TFLOP/s
  tensor_fp16: 989.4 TFLOP/s
  tensor_fp16_acc16: 989.4 TFLOP/s
  tensor_bf16: 989.4 TFLOP/s
  tensor_fp8: 1978.9 TFLOP/s
  tensor_fp8_acc16: 1978.9 TFLOP/s
  tensor_int8: 1978.9 TOP/s

ceiling_source: The probe, with CUDA 13.0, driver 580.178 and unlocked clocks.
measured:
  dram_bandwidth: 4399 GB/s
  dram_copy_bandwidth: 4312 GB/s
  dram_read_bandwidth: 4622 GB/s
  dram_write_bandwidth: 4705 GB/s
  dram_scattered_bandwidth: 2543 GB/s
  l2_usable_size: 45.66 MB
  l2_bandwidth: 9626 GB/s
  l2_broadcast_bandwidth: 19050 GB/s
  l2_write_bandwidth: 4851 GB/s
  l2_scattered_read_bandwidth: 5211 GB/s
  l2_scattered_write_bandwidth: 2422 GB/s
  sm_read_bandwidth: 31710 GB/s
  sm_write_bandwidth: 8300 GB/s
  l1_bandwidth: 32800 GB/s
  shared_bandwidth: 32840 GB/s
  atomic_bandwidth: 3879 GB/s
  fp64_flops: 33.4 TFLOP/s
  fp32_flops: 65.98 TFLOP/s
  fp16_flops: 131.4 TFLOP/s
  mma_sync_flops: 635 TFLOP/s
  wgmma_flops: 918 TFLOP/s
  gemm_fp64_flops: 61.56 TFLOP/s
  gemm_fp32_flops: 51.28 TFLOP/s
  gemm_tf32_flops: 412.6 TFLOP/s
  gemm_fp16_flops: 773.4 TFLOP/s
  gemm_bf16_flops: 793.3 TFLOP/s
  gemm_fp8_flops: 1479 TFLOP/s
  gemm_int8_flops: 1511 TFLOP/s
  launch_cost: 3.104 us
  launch_interval: 3.475 us
  empty_kernel_time: 503.4 ns
  # Worksheets print times from the next two, so a change alters the sheet that a seed gives.
  h2d_bandwidth: 54.86 GB/s
  h2d_latency: 7.69 us
  d2h_bandwidth: 53.49 GB/s
  d2h_latency: 8.041 us
  h2d_pageable_bandwidth: 12.25 GB/s
  h2d_pageable_latency: 8.27 us
  d2h_pageable_bandwidth: 10.33 GB/s
  d2h_pageable_latency: 9.4 us
  h2d_uncached_bandwidth: 5.821 GB/s
  shared_latency: 22.99 cycles
  l1_latency: 32.07 cycles
  l2_latency: 281.1 cycles
  dram_latency: 670 cycles
  dram_latency_spread: 118.3 cycles
  l2_queue_delay: 16.2 cycles
  dram_queue_delay: 132.8 cycles
  dram_mixed_queue_delay: 264.1 cycles
  fp32_latency: 4.062 cycles
  fp64_latency: 8.032 cycles
  int32_latency: 4.062 cycles
  sfu_latency: 17 cycles
  tensor_latency: 24.02 cycles
  shuffle_latency: 26 cycles
  barrier_latency: 28.07 cycles
  atomic_interval: 3.49 cycles
  branch_latency: 20.99 cycles
  fence_latency: 394.7 cycles
  mbarrier_latency: 67.01 cycles
  bulk_copy_latency: 263.6 cycles
  tensor_copy_latency: 373.2 cycles
  tensor_row_interval: 1.003 cycles
  wgmma_latency: 94.27 cycles
  integer_atomic_interval: 1.454 cycles
  atomic_page_interval: 0.6896 cycles
  shared_atomic_interval: 1.456 cycles
  block_latency: 300.3 cycles
  block_interval: 157.1 cycles
assumed:
  sustained_gemm_flops: 72%  # as on an H100 SXM5, the same chip at the same 700 W
