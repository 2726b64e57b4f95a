format: 1
name: MI325X
cuda_names: [AMD Instinct MI325 OAM, AMD Instinct MI325X VF]
extends: mi300x
source: >-
  The MI300X, with the memory size in ROCm's documentation and the bandwidth in Wikipedia's table in
  jaeseok614/gpu-specs-kr.

memory_size: 256 GB  # as sold
peak_bandwidth: 6000 GB/s

ceiling_source: >-
  They are assumed from the MI300X in RRZE-HPC/gpu-benches and stas00/ml-engineering.
assumed:  # a percentage is of the peak
  gemm_bf16_flops: 51%
