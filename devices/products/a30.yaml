format: 1
name: A30
extends: sm_80
source: >-
  Recalled by a language model. The SMs, clock, memory and FP16 tensor peak agree with Wikipedia's
  table in voidful/gpu-info-api. L2 and the link are not checked.

sms: 56
clock: 1440 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 1215 MHz  # two transfers a cycle
memory_bus_bits: 3072
l2_size: 24 MiB
link: PCIe 4.0 x16
gpu_link: none
