format: 1
name: RTX 3080 10GB
aliases: [3080, 3080-10gb]
cuda_names: [NVIDIA GeForce RTX 3080]
extends: geforce-30
source: >-
  Recalled by a language model. The SMs, clock, memory, L2 and link agree with Wikipedia's table in
  voidful/gpu-info-api.
note: >-
  The card comes with another memory size too, which `roofcalc devices` also lists.

sms: 68
clock: 1710 MHz  # boost
memory_size: 10 GB  # as sold
memory_clock: 9500 MHz  # two transfers a cycle
memory_bus_bits: 320
l2_size: 5 MiB
link: PCIe 4.0 x16
