format: 1
name: RTX 3090
aliases: [3090]
cuda_names: [NVIDIA GeForce RTX 3090]
extends: geforce-30
source: NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database.

sms: 82
clock: 1695 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 9750 MHz  # two transfers a cycle
memory_bus_bits: 384
peak_bandwidth: 936 GB/s
l2_size: 6 MiB
link: PCIe 4.0 x16

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.556 TFLOP/s
  fp32: 35.6 TFLOP/s
  fp16: 35.6 TFLOP/s
  tensor_tf32: 35.6 TFLOP/s
  tensor_fp16: 71.2 TFLOP/s
  tensor_fp16_acc16: 142.3 TFLOP/s
  tensor_bf16: 71.2 TFLOP/s
  tensor_int8: 284.7 TOP/s
