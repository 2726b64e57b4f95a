format: 1
name: RTX A4500
aliases: [a4500]
extends: sm_86
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api. L2 is not confirmed: the table has 6 MiB.

sms: 56
clock: 1650 MHz  # boost
memory_size: 20 GB  # as sold
memory_clock: 8000 MHz  # two transfers a cycle
memory_bus_bits: 320
l2_size: 5 MiB
link: PCIe 4.0 x16
gpu_link: none
