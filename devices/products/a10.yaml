format: 1
name: A10
cuda_names: [NVIDIA A10]
extends: sm_86
source: The RightNow GPU database; voidful/gpu-info-api.

sms: 72
clock: 1695 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 6252 MHz  # two transfers a cycle
memory_bus_bits: 384
peak_bandwidth: 600 GB/s
l2_size: 6 MiB
link: PCIe 4.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.488 TFLOP/s
  fp32: 31.2 TFLOP/s
  fp16: 31.2 TFLOP/s
  tensor_tf32: 62.5 TFLOP/s
  tensor_fp16: 125 TFLOP/s
  tensor_fp16_acc16: 125 TFLOP/s
  tensor_bf16: 125 TFLOP/s
  tensor_int8: 250 TOP/s
