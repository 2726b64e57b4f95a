format: 1
name: RTX 3060 12GB
aliases: [3060]
cuda_names: [NVIDIA GeForce RTX 3060]
extends: geforce-30
source: >-
  Published device properties; the RightNow GPU database; voidful/gpu-info-api. L2 from published
  deviceQuery output. Tensor peaks scaled from the RTX 3090.

sms: 28
clock: 1777 MHz  # boost
memory_size: 12 GB  # as sold
memory_clock: 7500 MHz  # two transfers a cycle
memory_bus_bits: 192
peak_bandwidth: 360 GB/s
l2_size: 2.25 MiB
link: PCIe 4.0 x16

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.199 TFLOP/s
  fp32: 12.74 TFLOP/s
  fp16: 12.74 TFLOP/s
  tensor_tf32: 12.74 TFLOP/s
  tensor_fp16: 25.5 TFLOP/s
  tensor_fp16_acc16: 50.9 TFLOP/s
  tensor_bf16: 25.5 TFLOP/s
  tensor_int8: 101.9 TOP/s
