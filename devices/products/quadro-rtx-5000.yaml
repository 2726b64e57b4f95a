format: 1
name: Quadro RTX 5000
extends: sm_75
source: >-
  NVIDIA's specifications as a language model recalls them. The peak on CUDA cores agrees with
  Hugging Face's hardware list; the other figures are not checked.

sms: 48
clock: 1815 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 256
l2_size: 4 MiB
link: PCIe 3.0 x16
gpu_link: none
