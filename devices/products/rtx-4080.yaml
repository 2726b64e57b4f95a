format: 1
name: RTX 4080
aliases: [4080]
extends: geforce-40
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 76
clock: 2505 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 11200 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 4.0 x16
