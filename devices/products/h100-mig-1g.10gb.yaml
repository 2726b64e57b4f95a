format: 1
name: H100 MIG 1g.10gb
cuda_names: [NVIDIA H100 80GB HBM3 MIG 1g.10gb]
extends: h100-sxm5
source: OpenXLA's GPU specs.
note: The smallest slice of an H100 SXM5 has 16 of its 132 SMs and an eighth of its memory system.

sms: 16
memory_size: 10 GB  # as sold
memory_bus_bits: 640
l2_size: 6.25 MiB
gpu_link: none

ceiling_source: >-
  They are scaled from the probe's run on a whole H100 SXM5.
