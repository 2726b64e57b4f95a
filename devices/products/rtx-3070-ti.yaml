format: 1
name: RTX 3070 Ti
aliases: [3070-ti]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 48
clock: 1770 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 9500 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 4 MiB
link: PCIe 4.0 x16
