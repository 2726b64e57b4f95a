format: 1
name: RTX A1000
extends: sm_86
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 18
clock: 1462 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 2 MiB
link: PCIe 4.0 x8
gpu_link: none
