format: 1
name: RTX 4070 SUPER
aliases: [4070-super, rtx-4070s]
extends: geforce-40
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 56
clock: 2475 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 48 MiB
link: PCIe 4.0 x16
