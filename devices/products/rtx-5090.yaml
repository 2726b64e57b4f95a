format: 1
name: RTX 5090
aliases: [5090]
cuda_names: [NVIDIA GeForce RTX 5090]
extends: geforce-50
source: NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database.

sms: 170
clock: 2407 MHz  # boost
memory_size: 32 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 512
peak_bandwidth: 1792 GB/s
l2_size: 96 MiB
link: PCIe 5.0 x16

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1.64 TFLOP/s
  fp32: 104.8 TFLOP/s
  fp16: 104.8 TFLOP/s
  tensor_tf32: 104.8 TFLOP/s
  tensor_fp16: 209.5 TFLOP/s
  tensor_fp16_acc16: 419 TFLOP/s
  tensor_bf16: 209.5 TFLOP/s
  tensor_fp8: 419 TFLOP/s
  tensor_fp8_acc16: 838 TFLOP/s
  tensor_int8: 838 TOP/s
  tensor_fp4: 1676 TFLOP/s
