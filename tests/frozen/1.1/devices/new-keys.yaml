# Invented, to state every key that release 1.1 added to format 1.
format: 1
extends: h100
gpu_link: NVLink 4
gpu_link_bandwidth: 4.05e+11
gpu_link_gpus: 8
measured:
  sm_read_bandwidth: 2.84e+13
  sm_write_bandwidth: 7.48e+12
  wgmma_flops: 8.38e+14
  sustained_gemm_flops: 6.46e+14
  h2d_uncached_bandwidth: 7.16e+09
  launch_round_trip: 9.81e-06s
  queued_launch_interval: 1.23e-06s
  kernel_load_time: 1.18e-05s
  module_load_time: 0.000322s
  context_time: 0.151s
  allocation_time: 8.97e-05s
  free_time: 9.63e-05s
  pinning_bandwidth: 1.3e+09
  page_fault_bandwidth: 4.33e+09
  l2_queue_delay: 11
  branch_latency: 18.9
  fence_latency: 606
  mbarrier_latency: 60.3
  bulk_copy_latency: 240
  tensor_copy_latency: 335
  tensor_row_interval: 0.901
  wgmma_latency: 78.7
  integer_atomic_interval: 1.31
  atomic_page_interval: 0.611
