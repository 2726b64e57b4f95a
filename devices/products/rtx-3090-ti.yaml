format: 1
name: RTX 3090 Ti
aliases: [3090-ti]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 84
clock: 1860 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
