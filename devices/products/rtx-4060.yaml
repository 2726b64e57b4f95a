format: 1
name: RTX 4060
aliases: [4060]
extends: geforce-40
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 24
clock: 2460 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 8500 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 24 MiB
link: PCIe 4.0 x8
