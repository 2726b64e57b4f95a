format: 1
name: RTX 2080 Ti
aliases: [2080ti]
cuda_names: [NVIDIA GeForce RTX 2080 Ti]
extends: geforce-20
source: >-
  NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database; voidful/gpu-info-api.

sms: 68
clock: 1545 MHz  # boost
memory_size: 11 GB  # as sold
memory_clock: 7000 MHz  # two transfers a cycle
memory_bus_bits: 352
peak_bandwidth: 616 GB/s
l2_size: 5.5 MiB
link: PCIe 3.0 x16

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.42 TFLOP/s
  fp32: 13.45 TFLOP/s
  fp16: 26.9 TFLOP/s
  tensor_fp16: 53.8 TFLOP/s
  tensor_fp16_acc16: 107.6 TFLOP/s
  tensor_int8: 215.2 TOP/s
