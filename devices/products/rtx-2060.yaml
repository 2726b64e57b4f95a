format: 1
name: RTX 2060
aliases: [2060]
extends: geforce-20
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 30
clock: 1680 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 3 MiB
link: PCIe 3.0 x16
