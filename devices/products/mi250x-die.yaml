format: 1
name: MI250X die
aliases: [mi250x-gcd]
cuda_names: [AMD Instinct MI250X/MI250]
extends: mi250x
note: What one kernel can use of an MI250X. Packed instructions double the FP32 peak.

sms: 110  # compute units
memory_size: 64 GB  # as sold
peak_bandwidth: 1638.5 GB/s
l2_size: 8 MiB
gpu_link_bandwidth: 150 GB/s  # one way, to other packages
gpu_link_gpus: 8
