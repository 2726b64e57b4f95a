format: 1
name: MI355X
cuda_names: [AMD Instinct MI355X, AMD Instinct MI355 OAM]
architecture: gfx950
family: CDNA 4
source: stas00/ml-engineering; third parties' notes.
note: A 256 MiB cache lies between L2 and DRAM.

sms: 256  # compute units
clock: 2400 MHz  # peak
memory_size: 288 GB  # as sold
peak_bandwidth: 8000 GB/s
l2_size: 32 MiB
l1_size: 32 KiB  # per compute unit
gpu_link: Infinity Fabric
gpu_link_bandwidth: 537.6 GB/s  # one way
gpu_link_gpus: 8

lanes:  # FMAs per compute unit and cycle
  fp64: 64
  fp32: 128

flops_per_cycle:  # of matrix cores, per compute unit, dense
  tensor_fp64: 128
  tensor_fp32: 256
  tensor_tf32: unknown
  tensor_fp16: 4096
  tensor_bf16: 4096
  tensor_fp8: 8192
  tensor_int8: 8192
  tensor_fp4: 16384

peak_flops:  # dense
  fp64: 78.6 TFLOP/s
  fp32: 157.3 TFLOP/s
  tensor_fp64: 78.6 TFLOP/s
  tensor_fp32: 157.3 TFLOP/s
  tensor_fp16: 2516.6 TFLOP/s
  tensor_bf16: 2516.6 TFLOP/s
  tensor_fp8: 5033.2 TFLOP/s
  tensor_int8: 5033.2 TOP/s
  tensor_fp4: 10066.3 TFLOP/s

ceiling_source: GEMM from stas00/ml-engineering, DRAM from the MI300X in RRZE-HPC/gpu-benches.
measured:
  gemm_bf16_flops: 1565 TFLOP/s
assumed:  # a percentage is of the peak
  dram_bandwidth: 75%
  dram_copy_bandwidth: 77%
  dram_read_bandwidth: 79%
  dram_write_bandwidth: 91%
  gemm_fp16_flops: 62%
