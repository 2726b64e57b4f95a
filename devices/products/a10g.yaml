format: 1
name: A10G
extends: sm_86
source: >-
  Recalled by a language model. The SMs and L2 agree with published device properties, the tensor
  peaks with a measurement in zzc0721/torch-performance-test-data, and the bandwidth with a third
  party's table.

sms: 80
clock: 1710 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 6251 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 6 MiB
link: PCIe 4.0 x16
gpu_link: none

flops_per_cycle:  # per SM; half of what the architecture allows
  tensor_tf32: 256
  tensor_fp16: 512
  tensor_fp16_acc16: 512
  tensor_bf16: 512
  tensor_int8: 1024

ceiling_source: >-
  The rates of matrix products are from zzc0721/torch-performance-test-data. The rest are assumed
  from related GPUs.
measured:
  gemm_fp32_flops: 23.2 TFLOP/s
  gemm_tf32_flops: 34.1 TFLOP/s
  gemm_fp16_flops: 65.7 TFLOP/s
  gemm_bf16_flops: 66.6 TFLOP/s
