format: 1
name: RTX A6000
aliases: [a6000]
extends: sm_86
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 84
clock: 1800 MHz  # boost
memory_size: 48 GB  # as sold
memory_clock: 8000 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
gpu_link: none
