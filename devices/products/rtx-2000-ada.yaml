format: 1
name: RTX 2000 Ada
cuda_names: [NVIDIA RTX 2000 Ada Generation]
extends: sm_89
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api. L2 is not confirmed: the table has 12 MiB.

sms: 22
clock: 2130 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 24 MiB
link: PCIe 4.0 x8
gpu_link: none
