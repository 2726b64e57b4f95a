format: 1
name: TITAN RTX
extends: sm_75
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.

sms: 72
clock: 1770 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 3.0 x16
gpu_link: none
