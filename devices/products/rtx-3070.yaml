format: 1
name: RTX 3070
aliases: [3070]
extends: geforce-30
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 46
clock: 1725 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 4 MiB
link: PCIe 4.0 x16
