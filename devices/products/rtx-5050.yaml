format: 1
name: RTX 5050
aliases: [5050]
extends: geforce-50
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 20
clock: 2572 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 10000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 24 MiB
link: PCIe 5.0 x8
