format: 1
name: P100 PCIe 16GB
aliases: [p100-pcie]
cuda_names: [Tesla P100-PCIE-16GB]
extends: sm_60
source: Published device properties; voidful/gpu-info-api; the RightNow GPU database.

sms: 56
clock: 1303 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 715 MHz  # two transfers a cycle
memory_bus_bits: 4096
peak_bandwidth: 732 GB/s
l2_size: 4 MiB
link: PCIe 3.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 4.67 TFLOP/s
  fp32: 9.34 TFLOP/s
  fp16: 18.7 TFLOP/s

ceiling_source: >-
  The FP32 matrix product is fitted to the PyTorch timings in sitar-lab/NeuSight. The rest are
  assumed from related GPUs.
measured:
  gemm_fp32_flops: 7.31 TFLOP/s
