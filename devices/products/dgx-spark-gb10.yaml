format: 1
name: DGX Spark GB10
aliases: [dgx-spark]
cuda_names: [NVIDIA GB10]
extends: sm_121
source: Published device properties; the RightNow GPU database; third parties' notes.
note: The tensor peaks rest on one third party's measurements, and FP16 is taken to equal BF16.

sms: 48
clock: 2418 MHz  # boost
memory_size: 128 GB  # as sold
memory_clock: 4266 MHz  # two transfers a cycle
memory_bus_bits: 256
peak_bandwidth: 273 GB/s
l2_size: 24 MiB
gpu_link: none

flops_per_cycle:
  tensor_fp16: 1024

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.464 TFLOP/s
  fp32: 29.7 TFLOP/s
  fp16: 29.7 TFLOP/s
  tensor_bf16: 118.8 TFLOP/s
  tensor_fp8: 237.5 TFLOP/s
  tensor_fp4: 475.4 TFLOP/s

ceiling_source: >-
  The measured rates are from one third party's notes. The rest are assumed from related GPUs.
measured:
  dram_read_bandwidth: 245 GB/s
  dram_write_bandwidth: 175 GB/s
