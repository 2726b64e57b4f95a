format: 1
name: H200 NVL
extends: sm_90
source: >-
  NVIDIA's specifications as a language model recalls them. The clocks are the H100 NVL's, which has
  the same peaks, and the memory is the H200 SXM's.

sms: 132
clock: 1785 MHz  # boost
tensor_clock: 1545 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 141 GB  # as sold
memory_clock: 3201 MHz  # two transfers a cycle
memory_bus_bits: 6016
l2_size: 60 MiB
link: PCIe 5.0 x16
gpu_link: NVLink 4 bridge
gpu_link_bandwidth: 450 GB/s  # one way
gpu_link_gpus: 4
