format: 1
name: RTX 2060
aliases: [2060]
extends: geforce-20
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list; the other figures are not checked.

sms: 30
clock: 1680 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 3 MiB
link: PCIe 3.0 x16
