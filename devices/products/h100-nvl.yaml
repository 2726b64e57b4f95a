format: 1
name: H100 NVL
cuda_names: [NVIDIA H100 NVL]
extends: sm_90
source: >-
  NVIDIA's product page as quoted by third parties; the RightNow GPU database; third parties' notes.
note: One GPU of the pair.

sms: 132
clock: 1785 MHz  # boost
tensor_clock: 1545 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 94 GB  # as sold
memory_clock: 2619 MHz  # two transfers a cycle
memory_bus_bits: 6016
peak_bandwidth: 3938 GB/s
l2_size: 60 MiB
link: PCIe 5.0 x16
gpu_link: NVLink 4 bridge
gpu_link_bandwidth: 300 GB/s  # one way
gpu_link_gpus: 2

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 30 TFLOP/s
  fp32: 60 TFLOP/s
  fp16: 120.6 TFLOP/s
  tensor_fp64: 60 TFLOP/s
  tensor_tf32: 417.5 TFLOP/s
  tensor_fp16: 835.5 TFLOP/s
  tensor_fp16_acc16: 835.5 TFLOP/s
  tensor_bf16: 835.5 TFLOP/s
  tensor_fp8: 1670.5 TFLOP/s
  tensor_fp8_acc16: 1670.5 TFLOP/s
  tensor_int8: 1670.5 TOP/s
