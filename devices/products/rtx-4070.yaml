format: 1
name: RTX 4070
aliases: [4070]
extends: geforce-40
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 46
clock: 2475 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 36 MiB
link: PCIe 4.0 x16
