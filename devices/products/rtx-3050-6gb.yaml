format: 1
name: RTX 3050 6GB
aliases: [3050-6gb]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api, and L2 with published deviceQuery output.

sms: 18
clock: 1470 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 96
l2_size: 1.5 MiB
link: PCIe 4.0 x8
