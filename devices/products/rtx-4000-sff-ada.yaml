format: 1
name: RTX 4000 SFF Ada
cuda_names: [NVIDIA RTX 4000 SFF Ada Generation]
extends: sm_89
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api. L2 is not confirmed: the table has 48 MiB.

sms: 48
clock: 1560 MHz  # boost
memory_size: 20 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 160
l2_size: 40 MiB
link: PCIe 4.0 x16
gpu_link: none
