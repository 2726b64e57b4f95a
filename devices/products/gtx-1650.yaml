format: 1
name: GTX 1650
aliases: [1650]
extends: geforce-16
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.
note: The GDDR5 card. The GDDR6 one has 192 GB/s.

sms: 14
clock: 1665 MHz  # boost
memory_size: 4 GB  # as sold
memory_clock: 4000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 1 MiB
link: PCIe 3.0 x16
