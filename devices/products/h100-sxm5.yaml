format: 1
name: H100 SXM5
aliases: [h100, h100-sxm, h100-80gb, h100-sxm5-80gb, h100-sxm-80gb, h100-mega-80gb]
cuda_names: [NVIDIA H100 80GB HBM3]
extends: sm_90
source: NVIDIA's product page as quoted by third parties; OpenXLA's GPU specs; voidful/gpu-info-api.

sms: 132
clock: 1980 MHz  # boost
tensor_clock: 1830 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 80 GB  # as sold
memory_clock: 2619 MHz  # two transfers a cycle
memory_bus_bits: 5120
peak_bandwidth: 3352 GB/s
l2_size: 50 MiB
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

ceiling_source: >-
  The probe, with CUDA 13.0, driver 580.178 and unlocked clocks. The host link is a mean of two
  hosts, but for pinned copies to the device, which are the quieter host's.
measured:
  dram_bandwidth: 3077 GB/s
  dram_copy_bandwidth: 3041 GB/s
  dram_read_bandwidth: 3225 GB/s
  dram_write_bandwidth: 3310 GB/s
  dram_scattered_bandwidth: 2066 GB/s
  l2_usable_size: 40.5 MB
  l2_bandwidth: 8006 GB/s
  l2_broadcast_bandwidth: 17630 GB/s
  l2_write_bandwidth: 4156 GB/s
  l2_scattered_read_bandwidth: 4468 GB/s
  l2_scattered_write_bandwidth: 2090 GB/s
  sm_read_bandwidth: 31590 GB/s
  sm_write_bandwidth: 8314 GB/s
  l1_bandwidth: 32810 GB/s
  shared_bandwidth: 32840 GB/s
  atomic_bandwidth: 3286 GB/s
  fp64_flops: 33.43 TFLOP/s
  fp32_flops: 65.99 TFLOP/s
  fp16_flops: 131.5 TFLOP/s
  mma_sync_flops: 640.6 TFLOP/s
  wgmma_flops: 931.6 TFLOP/s
  gemm_fp64_flops: 62.27 TFLOP/s
  gemm_fp32_flops: 51.65 TFLOP/s
  gemm_tf32_flops: 420.8 TFLOP/s
  gemm_fp16_flops: 783.9 TFLOP/s
  gemm_bf16_flops: 809.5 TFLOP/s
  gemm_fp8_flops: 1503 TFLOP/s
  gemm_int8_flops: 1499 TFLOP/s
  sustained_gemm_flops: 718 TFLOP/s  # by tests/data/model/measure.py, at 700 W
  launch_cost: 3.589 us
  launch_interval: 3.414 us
  empty_kernel_time: 802.4 ns
  # Worksheets print times from the next two, so a change alters the sheet that a seed gives.
  h2d_bandwidth: 53.4 GB/s
  h2d_latency: 8.356 us
  d2h_bandwidth: 53.92 GB/s
  d2h_latency: 9.87 us
  h2d_pageable_bandwidth: 11.44 GB/s
  h2d_pageable_latency: 9.401 us
  d2h_pageable_bandwidth: 11.2 GB/s
  d2h_pageable_latency: 10.48 us
  h2d_uncached_bandwidth: 7.96 GB/s  # from 64 to 256 MiB, in three recordings
  shared_latency: 22.99 cycles
  l1_latency: 32.07 cycles
  l2_latency: 282.4 cycles
  dram_latency: 690.7 cycles
  dram_latency_spread: 100.9 cycles
  l2_queue_delay: 12.25 cycles
  dram_queue_delay: 91.78 cycles
  dram_mixed_queue_delay: 250.2 cycles
  fp32_latency: 4.062 cycles
  fp64_latency: 8.032 cycles
  int32_latency: 4.062 cycles
  sfu_latency: 17 cycles
  tensor_latency: 24.02 cycles
  shuffle_latency: 26 cycles
  barrier_latency: 28.07 cycles
  atomic_interval: 3.489 cycles
  branch_latency: 20.99 cycles
  fence_latency: 673.3 cycles
  mbarrier_latency: 67.01 cycles
  bulk_copy_latency: 267.1 cycles
  tensor_copy_latency: 371.8 cycles
  tensor_row_interval: 1.001 cycles
  wgmma_latency: 87.39 cycles
  integer_atomic_interval: 1.458 cycles
  atomic_page_interval: 0.6793 cycles
  shared_atomic_interval: 1.454 cycles
  block_latency: 304.4 cycles
  block_interval: 157 cycles
