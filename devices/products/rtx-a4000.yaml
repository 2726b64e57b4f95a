format: 1
name: RTX A4000
aliases: [a4000]
extends: sm_86
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 48
clock: 1560 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 4 MiB
link: PCIe 4.0 x16
gpu_link: none
