format: 1
name: RTX 3060 Ti
aliases: [3060-ti]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory and link agree with Wikipedia's table in
  voidful/gpu-info-api, and L2 with published deviceQuery output.
note: The GDDR6 card. The GDDR6X one has 608 GB/s.

sms: 38
clock: 1665 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 3 MiB
link: PCIe 4.0 x16
