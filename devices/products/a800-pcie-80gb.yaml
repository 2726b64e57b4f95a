format: 1
name: A800 PCIe 80GB
aliases: [a800-pcie]
cuda_names: [NVIDIA A800 80GB PCIe]
extends: sm_80
source: >-
  Recalled by a language model. The SMs, clock, memory size, bandwidth, L2, link and tensor peaks
  agree with third parties' tables.

sms: 108
clock: 1410 MHz  # boost
memory_size: 80 GB  # as sold
memory_clock: 1512 MHz  # two transfers a cycle
memory_bus_bits: 5120
l2_size: 40 MiB
link: PCIe 4.0 x16
gpu_link: none
