format: 1
name: RTX 3080 10GB
aliases: [3080, 3080-10gb]
cuda_names: [NVIDIA GeForce RTX 3080]
extends: geforce-30
source: >-
  NVIDIA's specifications as a language model recalls them. The cores and bandwidth agree with a
  third party's table; the other figures are not checked.
note: >-
  The card comes with another memory size too, which `roofcalc devices` also lists.

sms: 68
clock: 1710 MHz  # boost
memory_size: 10 GB  # as sold
memory_clock: 9500 MHz  # two transfers a cycle
memory_bus_bits: 320
l2_size: 5 MiB
link: PCIe 4.0 x16
