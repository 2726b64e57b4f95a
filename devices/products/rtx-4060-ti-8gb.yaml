format: 1
name: RTX 4060 Ti 8GB
aliases: [4060-ti, 4060-ti-8gb]
cuda_names: [NVIDIA GeForce RTX 4060 Ti]
extends: geforce-40
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.
note: >-
  The card comes with another memory size too, which `roofcalc devices` also lists.

sms: 34
clock: 2535 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 9000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 32 MiB
link: PCIe 4.0 x8
