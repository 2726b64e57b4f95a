# What the GeForce RTX 20 cards have in common.
format: 1
name: geforce-20
extends: sm_75
gpu_link: none

flops_per_cycle:  # per SM; GeForce accumulates in FP32 at half rate
  tensor_fp16: 512

ceiling_source: >-
  The rates of matrix products are from this generation's cards in
  zzc0721/torch-performance-test-data. The rest are assumed from related GPUs.
assumed:  # a percentage is of the peak, which the cards reach by running above their rated clock
  gemm_fp32_flops: 92%
  gemm_fp16_flops: 97%
