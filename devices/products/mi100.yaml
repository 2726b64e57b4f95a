format: 1
name: MI100
cuda_names: [AMD Instinct MI100]
architecture: gfx908
family: CDNA
source: ROCm's documentation.

sms: 120  # compute units
clock: 1500 MHz  # peak
memory_size: 32 GB  # as sold
peak_bandwidth: 1228 GB/s
l2_size: 8 MiB
l1_size: 16 KiB  # per compute unit
gpu_link: none

lanes:  # FMAs per compute unit and cycle
  fp64: 32
  fp32: 64

flops_per_cycle:  # of matrix cores, per compute unit, dense
  tensor_fp64: none
  tensor_fp32: 256
  tensor_tf32: none
  tensor_fp16: 1024
  tensor_bf16: 512
  tensor_fp8: none
  tensor_int8: unknown
  tensor_fp4: none

peak_flops:  # dense
  fp64: 11.5 TFLOP/s
  fp32: 23.1 TFLOP/s
  tensor_fp32: 46.1 TFLOP/s
  tensor_fp16: 184.6 TFLOP/s
  tensor_bf16: 92.3 TFLOP/s

ceiling_source: RRZE-HPC/gpu-benches.
measured:  # a percentage is of the peak
  dram_bandwidth: 80%
  dram_copy_bandwidth: 79%
  dram_read_bandwidth: 73%
  dram_write_bandwidth: 89%
