format: 1
name: RTX 5880 Ada
cuda_names: [NVIDIA RTX 5880 Ada Generation]
extends: sm_89
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api. L2 is not confirmed: the table has 72 MiB.

sms: 110
clock: 2460 MHz  # boost
memory_size: 48 GB  # as sold
memory_clock: 10000 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 96 MiB
link: PCIe 4.0 x16
gpu_link: none
