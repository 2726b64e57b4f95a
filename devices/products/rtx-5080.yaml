format: 1
name: RTX 5080
aliases: [5080]
extends: geforce-50
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 84
clock: 2617 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 15000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 5.0 x16
