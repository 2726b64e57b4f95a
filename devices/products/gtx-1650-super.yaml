format: 1
name: GTX 1650 SUPER
aliases: [1650-super]
extends: geforce-16
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api, and L2 with published deviceQuery output.

sms: 20
clock: 1725 MHz  # boost
memory_size: 4 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 1 MiB
link: PCIe 3.0 x16
