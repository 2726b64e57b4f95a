format: 1
name: RTX 2070 SUPER
aliases: [2070-super]
extends: geforce-20
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 40
clock: 1770 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 4 MiB
link: PCIe 3.0 x16
