format: 1
name: H800 PCIe
extends: sm_90
source: >-
  Recalled by a language model. The SMs, memory size, bandwidth and FP8 tensor peak agree with third
  parties' tables. The clocks, L2 and FP64 are not checked.
note: An H100 with slower NVLink, and with FP64 cut to far under what its lanes would give.

sms: 114
clock: 1755 MHz  # boost
tensor_clock: 1620 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 80 GB  # as sold
memory_clock: 1593 MHz  # two transfers a cycle
memory_bus_bits: 5120
l2_size: 50 MiB
link: PCIe 5.0 x16
gpu_link: none

lanes:
  fp64: unknown

flops_per_cycle:
  tensor_fp64: unknown

peak_flops:
  fp64: 0.8 TFLOP/s
