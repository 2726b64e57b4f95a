format: 1
name: RTX 5060
aliases: [5060]
extends: geforce-50
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api, and L2 with published deviceQuery output.

sms: 30
clock: 2497 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 24 MiB
link: PCIe 5.0 x8
