format: 1
name: RTX 4080 SUPER
aliases: [4080-super]
extends: geforce-40
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list, and the cores and bandwidth with a third party's table; the other figures are not
  checked.

sms: 80
clock: 2550 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 11500 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 64 MiB
link: PCIe 4.0 x16
