format: 1
name: RTX A400
extends: sm_86
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api. L2 is not confirmed: the table has 2 MiB.

sms: 6
clock: 1762 MHz  # boost
memory_size: 4 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 64
l2_size: 1 MiB
link: PCIe 4.0 x8
gpu_link: none
