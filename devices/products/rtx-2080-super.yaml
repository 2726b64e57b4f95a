format: 1
name: RTX 2080 SUPER
aliases: [2080-super]
extends: geforce-20
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list; the other figures are not checked.

sms: 48
clock: 1815 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 7750 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 4 MiB
link: PCIe 3.0 x16
