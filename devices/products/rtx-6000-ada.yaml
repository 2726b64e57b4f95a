format: 1
name: RTX 6000 Ada
cuda_names: [NVIDIA RTX 6000 Ada Generation]
extends: sm_89
source: >-
  NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database; voidful/gpu-info-api.

sms: 142
clock: 2505 MHz  # boost
memory_size: 48 GB  # as sold
memory_clock: 10000 MHz  # two transfers a cycle
memory_bus_bits: 384
peak_bandwidth: 960 GB/s
l2_size: 96 MiB
link: PCIe 4.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1.42 TFLOP/s
  fp32: 91.1 TFLOP/s
  fp16: 91.1 TFLOP/s
  tensor_tf32: 182.1 TFLOP/s
  tensor_fp16: 364 TFLOP/s
  tensor_fp16_acc16: 364 TFLOP/s
  tensor_bf16: 364 TFLOP/s
  tensor_fp8: 728.5 TFLOP/s
  tensor_fp8_acc16: 728.5 TFLOP/s
  tensor_int8: 728.5 TOP/s
