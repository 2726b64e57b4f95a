format: 1
name: GTX 1080 Ti
aliases: [1080-ti]
extends: sm_61
source: >-
  NVIDIA's specifications as a language model recalls them. The peak on CUDA cores agrees with
  Hugging Face's hardware list; the other figures are not checked.

sms: 28
clock: 1582 MHz  # boost
memory_size: 11 GB  # as sold
memory_clock: 5505 MHz  # two transfers a cycle
memory_bus_bits: 352
l2_size: 2.75 MiB
link: PCIe 3.0 x16
gpu_link: none
