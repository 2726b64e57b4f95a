format: 1
name: H20
cuda_names: [NVIDIA H20]
extends: sm_90
source: Published device properties; third parties' notes.
note: >-
  No vendor document was found. FP32 is worked out from SMs and clock: the 44 TFLOP/s that
  circulates is more than they allow. FP64 is cut to about 1 TFLOP/s, far under what its lanes would
  give.

sms: 78
clock: 1980 MHz  # boost
tensor_clock: 1853 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 96 GB  # as sold
memory_bus_bits: 6144
peak_bandwidth: 4000 GB/s
l2_size: 60 MiB
link: PCIe 5.0 x16
gpu_link: NVLink 4
gpu_link_bandwidth: 450 GB/s  # one way
gpu_link_gpus: 8

lanes:
  fp64: unknown
  fp16: unknown

flops_per_cycle:  # per SM; a quarter of the H100's
  tensor_fp64: unknown
  tensor_tf32: 512
  tensor_fp16: 1024
  tensor_fp16_acc16: 1024
  tensor_bf16: 1024
  tensor_fp8: 2048
  tensor_fp8_acc16: 2048
  tensor_int8: 2048

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1 TFLOP/s
  fp32: 39.5 TFLOP/s
  tensor_tf32: 74 TFLOP/s
  tensor_fp16: 148 TFLOP/s
  tensor_fp16_acc16: 148 TFLOP/s
  tensor_bf16: 148 TFLOP/s
  tensor_fp8: 296 TFLOP/s
  tensor_fp8_acc16: 296 TFLOP/s
  tensor_int8: 296 TOP/s
