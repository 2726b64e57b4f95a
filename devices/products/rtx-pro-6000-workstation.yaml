format: 1
name: RTX PRO 6000 Workstation
aliases: [rtx-pro-6000]
cuda_names: [NVIDIA RTX PRO 6000 Blackwell Workstation Edition]
extends: sm_120
source: NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database.

sms: 188
clock: 2617 MHz  # boost
memory_size: 96 GB  # as sold
memory_clock: 14000 MHz  # two transfers a cycle
memory_bus_bits: 512
peak_bandwidth: 1792 GB/s
l2_size: 128 MiB
link: PCIe 5.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1.97 TFLOP/s
  fp32: 126.0 TFLOP/s
  fp16: 126.0 TFLOP/s
  tensor_tf32: 251.9 TFLOP/s
  tensor_fp16: 503.8 TFLOP/s
  tensor_fp16_acc16: 503.8 TFLOP/s
  tensor_bf16: 503.8 TFLOP/s
  tensor_fp8: 1007.6 TFLOP/s
  tensor_fp8_acc16: 1007.6 TFLOP/s
  tensor_int8: 1007.6 TOP/s
  tensor_fp4: 2015.2 TFLOP/s
