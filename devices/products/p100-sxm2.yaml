format: 1
name: P100 SXM2
aliases: [p100]
cuda_names: [Tesla P100-SXM2-16GB]
extends: sm_60
source: >-
  NVIDIA's comparison table as quoted by third parties; the RightNow GPU database;
  voidful/gpu-info-api.

sms: 56
clock: 1480 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 715 MHz  # two transfers a cycle
memory_bus_bits: 4096
peak_bandwidth: 732 GB/s
l2_size: 4 MiB
link: PCIe 3.0 x16
gpu_link: NVLink 1
gpu_link_bandwidth: 80 GB/s  # one way
gpu_link_gpus: 8

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 5.3 TFLOP/s
  fp32: 10.6 TFLOP/s
  fp16: 21.2 TFLOP/s
