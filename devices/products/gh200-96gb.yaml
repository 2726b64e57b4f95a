format: 1
name: GH200 96GB
aliases: [gh200]
cuda_names: [NVIDIA GH200 480GB, NVIDIA GH200 120GB]
extends: sm_90
source: Published device properties; stas00/ml-engineering.

sms: 132
clock: 1980 MHz  # boost
tensor_clock: 1830 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 96 GB  # as sold
memory_clock: 2619 MHz  # two transfers a cycle
memory_bus_bits: 6144
peak_bandwidth: 4023 GB/s
l2_size: 60 MiB
link: NVLink-C2C
link_bandwidth: 450 GB/s  # one way
gpu_link: NVLink 4
gpu_link_bandwidth: 450 GB/s  # one way
gpu_link_gpus: 4

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 33.5 TFLOP/s
  fp32: 66.9 TFLOP/s
  fp16: 133.8 TFLOP/s
  tensor_fp64: 66.9 TFLOP/s
  tensor_tf32: 494.7 TFLOP/s
  tensor_fp16: 989.4 TFLOP/s
  tensor_fp16_acc16: 989.4 TFLOP/s
  tensor_bf16: 989.4 TFLOP/s
  tensor_fp8: 1978.9 TFLOP/s
  tensor_fp8_acc16: 1978.9 TFLOP/s
  tensor_int8: 1978.9 TOP/s

ceiling_source: >-
  The measured rates are from RRZE-HPC/gpu-benches. The rest are assumed from related GPUs.
measured:  # a percentage is of the peak
  dram_bandwidth: 94%
  dram_write_bandwidth: 98%
  l1_latency: 32 cycles
  l2_latency: 280 cycles
  dram_latency: 687 cycles
