format: 1
name: RTX 5060
aliases: [5060]
extends: geforce-50
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 30
clock: 2497 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 24 MiB
link: PCIe 5.0 x8
