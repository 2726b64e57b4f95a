format: 1
name: V100 SXM3 32GB
aliases: [v100-sxm3]
cuda_names: [Tesla V100-SXM3-32GB]
extends: sm_70
source: Published deviceQuery output. Peaks follow from the SMs and the clock.

sms: 80
clock: 1597 MHz  # boost
memory_size: 32 GB  # as sold
memory_clock: 958 MHz  # two transfers a cycle
memory_bus_bits: 4096
l2_size: 6 MiB
link: PCIe 3.0 x16
gpu_link: NVLink 2
gpu_link_bandwidth: 150 GB/s  # one way
gpu_link_gpus: 16

ceiling_source: >-
  The FP32 matrix product is scaled from the V100 PCIe's, fitted to the PyTorch timings in
  sitar-lab/NeuSight. The rest are assumed from related GPUs.
assumed:
  gemm_fp32_flops: 97%
