format: 1
name: RTX A1000
extends: sm_86
source: >-
  NVIDIA's specifications as a language model recalls them. They are not checked against a source.

sms: 18
clock: 1462 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 2 MiB
link: PCIe 4.0 x8
gpu_link: none
