format: 1
name: RTX A2000
aliases: [a2000]
extends: sm_86
source: NVIDIA's datasheet as quoted by third parties; Wikipedia's table in voidful/gpu-info-api.

sms: 26
clock: 1200 MHz  # boost
memory_size: 6 GB  # as sold
memory_clock: 6000 MHz  # two transfers a cycle
memory_bus_bits: 192
l2_size: 3 MiB
link: PCIe 4.0 x16
gpu_link: none
