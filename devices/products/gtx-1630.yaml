format: 1
name: GTX 1630
aliases: [1630]
extends: geforce-16
source: >-
  Recalled by a language model. The SMs, clock, memory and L2 agree with Wikipedia's table in
  voidful/gpu-info-api. The link is not confirmed: the table has 16 lanes.

sms: 8
clock: 1785 MHz  # boost
memory_size: 4 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 64
l2_size: 1 MiB
link: PCIe 3.0 x8
