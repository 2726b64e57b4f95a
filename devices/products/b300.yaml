format: 1
name: B300
aliases: [b300-sxm6]
cuda_names: [NVIDIA B300 SXM6 AC]
extends: sm_103
source: >-
  OpenXLA's GPU specs. The tensor clock is solved from the peaks on NVIDIA's HGX page, as quoted by
  third parties.
note: The HGX part.

sms: 148
clock: 2032 MHz  # boost
tensor_clock: 1856 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 288 GB  # as sold
memory_clock: 3996 MHz  # two transfers a cycle
memory_bus_bits: 7680
l2_size: 126.5 MiB
link: PCIe 6.0 x16
gpu_link: NVLink 5
gpu_link_bandwidth: 900 GB/s  # one way
gpu_link_gpus: 8
