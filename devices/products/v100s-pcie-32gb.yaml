format: 1
name: V100S PCIe 32GB
aliases: [v100s, v100s-pcie]
cuda_names: [Tesla V100S-PCIE-32GB]
extends: sm_70
source: Published device properties. Peaks follow from the SMs and the clock.

sms: 80
clock: 1597 MHz  # boost
memory_size: 32 GB  # as sold
memory_clock: 1107 MHz  # two transfers a cycle
memory_bus_bits: 4096
l2_size: 6 MiB
link: PCIe 3.0 x16
gpu_link: none

ceiling_source: >-
  The FP32 matrix product is scaled from the V100 PCIe's, fitted to the PyTorch timings in
  sitar-lab/NeuSight. The rest are assumed from related GPUs.
assumed:
  gemm_fp32_flops: 97%
