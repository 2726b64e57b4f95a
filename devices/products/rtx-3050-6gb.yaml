format: 1
name: RTX 3050 6GB
aliases: [3050-6gb]
extends: geforce-30
source: >-
  NVIDIA's specifications as a language model recalls them. The cores and bandwidth agree with a
  third party's table; the other figures are not checked.

sms: 18
clock: 1470 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 96
l2_size: 2 MiB
link: PCIe 4.0 x8
