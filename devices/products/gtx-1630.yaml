format: 1
name: GTX 1630
aliases: [1630]
extends: geforce-16
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list; the other figures are not checked.

sms: 8
clock: 1785 MHz  # boost
memory_size: 4 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 64
l2_size: 1 MiB
link: PCIe 3.0 x8
