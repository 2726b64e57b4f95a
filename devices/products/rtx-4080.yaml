format: 1
name: RTX 4080
aliases: [4080]
extends: geforce-40
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 76
clock: 2505 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 11200 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 4.0 x16
