format: 1
name: GTX 1080 Ti
aliases: [1080-ti]
extends: sm_61
source: >-
  Recalled by a language model. The SMs, clock, memory and L2 agree with published deviceQuery
  output. The link is not checked.

sms: 28
clock: 1582 MHz  # boost
memory_size: 11 GB  # as sold
memory_clock: 5505 MHz  # two transfers a cycle
memory_bus_bits: 352
l2_size: 2.75 MiB
link: PCIe 3.0 x16
gpu_link: none
