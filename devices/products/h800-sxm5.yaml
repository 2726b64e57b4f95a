format: 1
name: H800 SXM5
aliases: [h800-sxm, h800-80gb]
cuda_names: [NVIDIA H800]
extends: sm_90
source: >-
  Recalled by a language model. The SMs, boost clock, memory, FP16 tensor peak and NVLink agree with
  third parties' tables. L2 and FP64 are not checked.
note: An H100 with slower NVLink, and with FP64 cut to far under what its lanes would give.

sms: 132
clock: 1980 MHz  # boost
tensor_clock: 1830 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 80 GB  # as sold
memory_clock: 2619 MHz  # two transfers a cycle
memory_bus_bits: 5120
l2_size: 50 MiB
link: PCIe 5.0 x16
gpu_link: NVLink 4
gpu_link_bandwidth: 200 GB/s  # one way
gpu_link_gpus: 8

lanes:
  fp64: unknown

flops_per_cycle:
  tensor_fp64: unknown

peak_flops:
  fp64: 1 TFLOP/s

assumed:  # a percentage is of the peak
  sustained_gemm_flops: 72%  # as the H100 SXM5, which has the same chip and power limit
