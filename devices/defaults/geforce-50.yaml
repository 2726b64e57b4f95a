# What the GeForce RTX 50 cards have in common.
format: 1
name: geforce-50
extends: sm_120
gpu_link: none

flops_per_cycle:  # per SM; GeForce accumulates in FP32 at half rate
  tensor_tf32: 256
  tensor_fp16: 512
  tensor_bf16: 512
  tensor_fp8: 1024

ceiling_source: >-
  The rates of matrix products are from this generation's cards in
  zzc0721/torch-performance-test-data. The rest are assumed from related GPUs.
assumed:  # a percentage is of the peak, which the cards reach by running above their rated clock
  gemm_fp32_flops: 65%
  gemm_fp16_flops: 100%
  gemm_bf16_flops: 100%
