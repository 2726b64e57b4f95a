format: 1
name: V100 SXM2 16GB
aliases: [v100, v100-sxm2, v100-sxm, v100-16gb]
cuda_names: [Tesla V100-SXM2-16GB]
extends: sm_70
source: >-
  NVIDIA's datasheet and comparison table as quoted by third parties; the RightNow GPU database.

sms: 80
clock: 1530 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 877 MHz  # two transfers a cycle
memory_bus_bits: 4096
peak_bandwidth: 900 GB/s
l2_size: 6 MiB
link: PCIe 3.0 x16
gpu_link: NVLink 2
gpu_link_bandwidth: 150 GB/s  # one way
gpu_link_gpus: 8

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 7.8 TFLOP/s
  fp32: 15.7 TFLOP/s
  fp16: 31.3 TFLOP/s
  tensor_fp16: 125 TFLOP/s
  tensor_fp16_acc16: 125 TFLOP/s

ceiling_source: >-
  The FP32 matrix product is scaled from the V100 PCIe's, fitted to the PyTorch timings in
  sitar-lab/NeuSight. The rest are assumed from related GPUs.
assumed:
  gemm_fp32_flops: 97%
