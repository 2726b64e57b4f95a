format: 1
name: RTX 5070
aliases: [5070]
extends: geforce-50
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 48
clock: 2512 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 48 MiB
link: PCIe 5.0 x16
