format: 1
name: RTX 3080 12GB
aliases: [3080-12gb]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 70
clock: 1710 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 9500 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
