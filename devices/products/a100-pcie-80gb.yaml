format: 1
name: A100 PCIe 80GB
cuda_names: [NVIDIA A100 80GB PCIe]
extends: sm_80
source: >-
  NVIDIA's datasheet as quoted by third parties; stas00/ml-engineering; the RightNow GPU database.

sms: 108
clock: 1410 MHz  # boost
memory_size: 80 GB  # as sold
memory_clock: 1512 MHz  # two transfers a cycle
memory_bus_bits: 5120
peak_bandwidth: 1935 GB/s
l2_size: 40 MiB
link: PCIe 4.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 9.7 TFLOP/s
  fp32: 19.5 TFLOP/s
  fp16: 78 TFLOP/s
  tensor_fp64: 19.5 TFLOP/s
  tensor_tf32: 156 TFLOP/s
  tensor_fp16: 312 TFLOP/s
  tensor_fp16_acc16: 312 TFLOP/s
  tensor_bf16: 312 TFLOP/s
  tensor_int8: 624 TOP/s
