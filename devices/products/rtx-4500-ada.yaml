format: 1
name: RTX 4500 Ada
cuda_names: [NVIDIA RTX 4500 Ada Generation]
extends: sm_89
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 60
clock: 2580 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 9000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 48 MiB
link: PCIe 4.0 x16
gpu_link: none
