format: 1
name: L4
cuda_names: [NVIDIA L4]
extends: sm_89
source: >-
  NVIDIA's product page as quoted by third parties; published device properties; the RightNow GPU
  database.

sms: 58
clock: 2040 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 6251 MHz  # two transfers a cycle
memory_bus_bits: 192
peak_bandwidth: 300 GB/s
l2_size: 48 MiB
link: PCIe 4.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.473 TFLOP/s
  fp32: 30.3 TFLOP/s
  fp16: 30.3 TFLOP/s
  tensor_tf32: 60 TFLOP/s
  tensor_fp16: 121 TFLOP/s
  tensor_fp16_acc16: 121 TFLOP/s
  tensor_bf16: 121 TFLOP/s
  tensor_fp8: 242.5 TFLOP/s
  tensor_fp8_acc16: 242.5 TFLOP/s
  tensor_int8: 242.5 TOP/s

ceiling_source: >-
  The FP32 matrix product is fitted to the PyTorch timings in sitar-lab/NeuSight. The rest are
  assumed from related GPUs.
measured:
  gemm_fp32_flops: 9.2 TFLOP/s
