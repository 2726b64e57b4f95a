format: 1
name: RTX 3060 8GB
aliases: [3060-8gb]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api. L2 is not confirmed: the table has 3 MiB.

sms: 28
clock: 1777 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 7500 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 1.5 MiB
link: PCIe 4.0 x16
