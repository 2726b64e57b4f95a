format: 1
name: RTX 4080 SUPER
aliases: [4080-super, rtx-4080s]
extends: geforce-40
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 80
clock: 2550 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 11500 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 4.0 x16
