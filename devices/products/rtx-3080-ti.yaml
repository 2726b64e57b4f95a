format: 1
name: RTX 3080 Ti
aliases: [3080-ti]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 80
clock: 1665 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 9500 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
