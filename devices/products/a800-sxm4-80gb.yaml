format: 1
name: A800 SXM4 80GB
aliases: [a800, a800-sxm, a800-sxm4, a800-80gb]
extends: sm_80
source: >-
  NVIDIA's specifications as a language model recalls them. The FP16 tensor peak, the bandwidth and
  the link agree with a third party's table.
note: An A100 with slower NVLink.

sms: 108
clock: 1410 MHz  # boost
memory_size: 80 GB  # as sold
memory_clock: 1593 MHz  # two transfers a cycle
memory_bus_bits: 5120
l2_size: 40 MiB
link: PCIe 4.0 x16
gpu_link: NVLink 3
gpu_link_bandwidth: 200 GB/s  # one way
gpu_link_gpus: 8
