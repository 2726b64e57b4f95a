format: 1
name: MI250X
cuda_names: [AMD Instinct MI250X]
architecture: gfx90a
family: CDNA 2
source: ROCm's documentation; stas00/ml-engineering.
note: >-
  Both dies together. One kernel runs on one die, which is mi250x-die. Packed instructions double
  the FP32 peak.

sms: 220  # compute units
clock: 1700 MHz  # peak
memory_size: 128 GB  # as sold
peak_bandwidth: 3277 GB/s
l2_size: 16 MiB
l1_size: 16 KiB  # per compute unit
gpu_link: Infinity Fabric
gpu_link_bandwidth: 300 GB/s  # one way
gpu_link_gpus: 4

lanes:  # FMAs per compute unit and cycle
  fp64: 64
  fp32: 64

flops_per_cycle:  # of matrix cores, per compute unit, dense
  tensor_fp64: 256
  tensor_fp32: 256
  tensor_tf32: none
  tensor_fp16: 1024
  tensor_bf16: 1024
  tensor_fp8: none
  tensor_int8: 1024
  tensor_fp4: none

peak_flops:  # dense
  fp64: 47.9 TFLOP/s
  fp32: 47.9 TFLOP/s
  tensor_fp64: 95.7 TFLOP/s
  tensor_fp32: 95.7 TFLOP/s
  tensor_fp16: 383 TFLOP/s
  tensor_bf16: 383 TFLOP/s
  tensor_int8: 383 TOP/s

ceiling_source: >-
  They are assumed from the MI100 in RRZE-HPC/gpu-benches.
assumed:  # a percentage is of the peak
  dram_bandwidth: 80%
  dram_copy_bandwidth: 79%
  dram_read_bandwidth: 73%
  dram_write_bandwidth: 89%
