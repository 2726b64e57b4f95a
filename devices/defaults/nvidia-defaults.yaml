# What an NVIDIA GPU is assumed to achieve, where neither its own file nor its architecture's says.
format: 1
name: nvidia-defaults
l2_fetch_size: 64 B

ceiling_source: Scaled from the probe's run on an H100 SXM5.
assumed:  # a percentage is of the peak
  dram_bandwidth: 92%
  dram_copy_bandwidth: 91%
  dram_read_bandwidth: 96%
  dram_write_bandwidth: 99%
  dram_scattered_bandwidth: 62%
  l2_usable_size: 77%
  l2_bandwidth: 30.6 B/cycle/SM
  l2_broadcast_bandwidth: 30.6 B/cycle/SM
  l2_write_bandwidth: 15.9 B/cycle/SM
  l2_scattered_read_bandwidth: 17.1 B/cycle/SM
  l2_scattered_write_bandwidth: 8 B/cycle/SM
  sm_read_bandwidth: 121 B/cycle/SM
  sm_write_bandwidth: 31.8 B/cycle/SM
  l1_bandwidth: 126 B/cycle/SM
  shared_bandwidth: 126 B/cycle/SM
  atomic_bandwidth: 12.6 B/cycle/SM
  fp64_flops: 99%
  fp32_flops: 99%
  fp16_flops: 98%
  mma_sync_flops: 65%
  wgmma_flops: 94%
  gemm_fp64_flops: 93%
  gemm_fp32_flops: 77%
  gemm_tf32_flops: 85%
  gemm_fp16_flops: 79%
  gemm_bf16_flops: 82%
  gemm_fp8_flops: 76%
  gemm_fp4_flops: 76%
  gemm_int8_flops: 76%
  launch_cost: 3.59 us
  launch_interval: 3.41 us
  empty_kernel_time: 802 ns
  # Worksheets print times from the next two, so a change alters the sheet that a seed gives.
  h2d_bandwidth: 85%
  h2d_latency: 8.36 us
  d2h_bandwidth: 86%
  d2h_latency: 9.87 us
  h2d_pageable_bandwidth: 11.4 GB/s
  h2d_pageable_latency: 9.4 us
  d2h_pageable_bandwidth: 11.2 GB/s
  d2h_pageable_latency: 10.5 us
  h2d_uncached_bandwidth: 7.96 GB/s
  # The costs of calls are the probe's on an H200 SXM; module_load_time is from traces of an H100.
  launch_round_trip: 10.9 us
  queued_launch_interval: 1.37 us
  kernel_load_time: 13.1 us
  module_load_time: 358 us
  context_time: 168 ms
  allocation_time: 99.7 us
  free_time: 107 us
  pinning_bandwidth: 1.45 GB/s
  page_fault_bandwidth: 4.81 GB/s
  shared_latency: 23 cycles
  l1_latency: 32.1 cycles
  l2_latency: 282 cycles
  dram_latency: 691 cycles
  dram_latency_spread: 101 cycles
  l2_queue_delay: 12.2 cycles
  dram_queue_delay: 91.8 cycles
  dram_mixed_queue_delay: 250 cycles
  fp32_latency: 4.06 cycles
  fp64_latency: 8.03 cycles
  int32_latency: 4.06 cycles
  sfu_latency: 17 cycles
  tensor_latency: 24 cycles
  shuffle_latency: 26 cycles
  barrier_latency: 28.1 cycles
  atomic_interval: 3.49 cycles
  branch_latency: 21 cycles
  fence_latency: 673 cycles
  mbarrier_latency: 67 cycles
  bulk_copy_latency: 267 cycles
  tensor_copy_latency: 372 cycles
  tensor_row_interval: 1 cycles
  wgmma_latency: 87.4 cycles
  integer_atomic_interval: 1.46 cycles
  atomic_page_interval: 0.679 cycles
  shared_atomic_interval: 1.45 cycles
  block_latency: 304 cycles
  block_interval: 157 cycles
