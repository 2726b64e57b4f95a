format: 1
name: H200 NVL
extends: sm_90
source: >-
  Recalled by a language model. The SMs, boost clock and memory size agree with Wikipedia's table in
  voidful/gpu-info-api, and the bandwidth with a third party's table. The tensor clock is the H100
  NVL's, and L2 the H200 SXM's.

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
