format: 1
name: RTX 4060
aliases: [4060]
extends: geforce-40
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 24
clock: 2460 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 8500 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 24 MiB
link: PCIe 4.0 x8
