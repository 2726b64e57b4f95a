format: 1
name: RTX 5000 Ada
cuda_names: [NVIDIA RTX 5000 Ada Generation]
extends: sm_89
source: >-
  NVIDIA's datasheet as quoted by third parties. L2 is not confirmed: Wikipedia's table in
  voidful/gpu-info-api has 72 MiB.

sms: 100
clock: 2550 MHz  # boost
memory_size: 32 GB  # as sold
memory_clock: 9000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 4.0 x16
gpu_link: none
