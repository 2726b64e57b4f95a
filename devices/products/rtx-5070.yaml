format: 1
name: RTX 5070
aliases: [5070]
extends: geforce-50
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 48
clock: 2512 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 48 MiB
link: PCIe 5.0 x16
