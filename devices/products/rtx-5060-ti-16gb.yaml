format: 1
name: RTX 5060 Ti 16GB
aliases: [5060-ti, 5060-ti-16gb]
cuda_names: [NVIDIA GeForce RTX 5060 Ti]
extends: geforce-50
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.
note: >-
  The card comes with another memory size too, which `roofcalc devices` also lists.

sms: 36
clock: 2572 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 32 MiB
link: PCIe 5.0 x8
