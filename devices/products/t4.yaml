format: 1
name: T4
cuda_names: [Tesla T4]
extends: sm_75
source: >-
  NVIDIA's product page as quoted by third parties; published device properties; the RightNow GPU
  database; voidful/gpu-info-api.
note: The base clock is 585 MHz, and at 70 W the boost clock does not hold under load.

sms: 40
clock: 1590 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 5000 MHz  # two transfers a cycle
memory_bus_bits: 256
peak_bandwidth: 320 GB/s
l2_size: 4 MiB
link: PCIe 3.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.254 TFLOP/s
  fp32: 8.1 TFLOP/s
  fp16: 16.3 TFLOP/s
  tensor_fp16: 65 TFLOP/s
  tensor_fp16_acc16: 65 TFLOP/s
  tensor_int8: 130 TOP/s

ceiling_source: >-
  The FP32 matrix product is fitted to the PyTorch timings in sitar-lab/NeuSight. FP16's is from
  zzc0721/torch-performance-test-data. The rest are assumed from related GPUs.
measured:
  gemm_fp32_flops: 3.96 TFLOP/s
  gemm_fp16_flops: 42 TFLOP/s
