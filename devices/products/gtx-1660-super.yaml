format: 1
name: GTX 1660 SUPER
aliases: [1660-super]
extends: geforce-16
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 22
clock: 1785 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 1.5 MiB
link: PCIe 3.0 x16
