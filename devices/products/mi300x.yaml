format: 1
name: MI300X
cuda_names: [AMD Instinct MI300X, AMD Instinct MI300X OAM, AMD Instinct MI300X VF]
architecture: gfx942
family: CDNA 3
source: ROCm's documentation; stas00/ml-engineering.
note: A 256 MiB cache lies between L2 and DRAM.

sms: 304  # compute units
clock: 2100 MHz  # peak
memory_size: 192 GB  # as sold
peak_bandwidth: 5300 GB/s
l2_size: 32 MiB
l1_size: 32 KiB  # per compute unit
gpu_link: Infinity Fabric
gpu_link_bandwidth: 448 GB/s  # one way
gpu_link_gpus: 8

lanes:  # FMAs per compute unit and cycle
  fp64: 64
  fp32: 128

flops_per_cycle:  # of matrix cores, per compute unit, dense
  tensor_fp64: 256
  tensor_fp32: 256
  tensor_tf32: 1024
  tensor_fp16: 2048
  tensor_bf16: 2048
  tensor_fp8: 4096
  tensor_int8: 4096
  tensor_fp4: none

peak_flops:  # dense
  fp64: 81.7 TFLOP/s
  fp32: 163.4 TFLOP/s
  tensor_fp64: 163.4 TFLOP/s
  tensor_fp32: 163.4 TFLOP/s
  tensor_tf32: 653.7 TFLOP/s
  tensor_fp16: 1307.4 TFLOP/s
  tensor_bf16: 1307.4 TFLOP/s
  tensor_fp8: 2614.9 TFLOP/s
  tensor_int8: 2614.9 TOP/s

ceiling_source: >-
  DRAM's rates are from RRZE-HPC/gpu-benches, and those of matrix products from
  stas00/ml-engineering.
measured:  # a percentage is of the peak
  dram_bandwidth: 75%
  dram_copy_bandwidth: 77%
  dram_read_bandwidth: 79%
  dram_write_bandwidth: 91%
  gemm_bf16_flops: 51%
assumed:
  gemm_fp16_flops: 51%
