format: 1
name: RTX A5000
aliases: [a5000]
extends: sm_86
source: >-
  NVIDIA's specifications as a language model recalls them. The FP32 peak agrees with Hugging Face's
  hardware list; the other figures are not checked.

sms: 64
clock: 1695 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 8000 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
gpu_link: none
