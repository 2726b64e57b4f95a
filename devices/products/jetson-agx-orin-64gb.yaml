format: 1
name: Jetson AGX Orin 64GB
aliases: [agx-orin]
cuda_names: [Orin]
extends: sm_87
source: Published device properties; the RightNow GPU database; third parties' notes.
note: >-
  CUDA calls every Orin module "Orin". Smaller ones have fewer SMs, lower clocks and less bandwidth.

sms: 16
clock: 1300 MHz  # boost
memory_size: 64 GB  # as sold
memory_clock: 3200 MHz  # two transfers a cycle
memory_bus_bits: 256
peak_bandwidth: 204.8 GB/s
l2_size: 4 MiB
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.083 TFLOP/s
  fp32: 5.33 TFLOP/s
  fp16: 10.65 TFLOP/s
  tensor_fp16: 43 TFLOP/s
  tensor_fp16_acc16: 43 TFLOP/s
  tensor_bf16: 43 TFLOP/s
  tensor_int8: 85 TOP/s
