format: 1
name: RTX 4090 D
aliases: [4090-d]
extends: geforce-40
source: >-
  NVIDIA's specifications as a language model recalls them. The cores and bandwidth agree with a
  third party's table; the other figures are not checked.

sms: 114
clock: 2520 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 72 MiB
link: PCIe 4.0 x16
