format: 1
name: RTX 4070 Ti
aliases: [4070-ti]
extends: geforce-40
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 60
clock: 2610 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 48 MiB
link: PCIe 4.0 x16
