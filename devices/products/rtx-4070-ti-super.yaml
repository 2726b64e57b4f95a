format: 1
name: RTX 4070 Ti SUPER
aliases: [4070-ti-super, rtx-4070s-ti]
extends: geforce-40
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 66
clock: 2610 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 48 MiB
link: PCIe 4.0 x16
