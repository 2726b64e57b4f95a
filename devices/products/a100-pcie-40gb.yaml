format: 1
name: A100 PCIe 40GB
aliases: [a100-pcie, a100-40gb-pcie]
cuda_names: [NVIDIA A100-PCIE-40GB]
extends: sm_80
source: >-
  NVIDIA's datasheet as quoted by third parties; published device properties; stas00/ml-engineering;
  the RightNow GPU database.

sms: 108
clock: 1410 MHz  # boost
memory_size: 40 GB  # as sold
memory_clock: 1215 MHz  # two transfers a cycle
memory_bus_bits: 5120
peak_bandwidth: 1555 GB/s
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

ceiling_source: >-
  The FP32 matrix product is fitted to the PyTorch timings in sitar-lab/NeuSight. The rest are
  assumed from related GPUs.
measured:
  gemm_fp32_flops: 16.2 TFLOP/s
