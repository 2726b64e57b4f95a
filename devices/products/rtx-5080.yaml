format: 1
name: RTX 5080
aliases: [5080]
extends: geforce-50
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 84
clock: 2617 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 15000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 5.0 x16
