format: 1
name: V100 PCIe 32GB
cuda_names: [Tesla V100-PCIE-32GB]
extends: v100-pcie-16gb

memory_size: 32 GB  # as sold

ceiling_source: >-
  The FP32 matrix product is fitted to the PyTorch timings in sitar-lab/NeuSight. The other measured
  rates are from RRZE-HPC/gpu-benches. The rest are assumed from related GPUs.
measured:
  gemm_fp32_flops: 13.7 TFLOP/s
