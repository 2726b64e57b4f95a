format: 1
name: RTX A5500
aliases: [a5500]
extends: sm_86
source: >-
  NVIDIA's specifications as a language model recalls them. They are not checked against a source.

sms: 80
clock: 1665 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 8000 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
gpu_link: none
