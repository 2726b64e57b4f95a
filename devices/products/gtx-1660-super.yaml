format: 1
name: GTX 1660 SUPER
aliases: [1660-super]
extends: geforce-16
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list; the other figures are not checked.

sms: 22
clock: 1785 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 1.5 MiB
link: PCIe 3.0 x16
