format: 1
name: RTX 3050 8GB
aliases: [3050, 3050-8gb]
cuda_names: [NVIDIA GeForce RTX 3050]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.
note: >-
  The card comes with another memory size too, which `roofcalc devices` also lists.

sms: 20
clock: 1777 MHz  # boost
memory_size: 8 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 128
l2_size: 2 MiB
link: PCIe 4.0 x8
